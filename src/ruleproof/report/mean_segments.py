"""The page of `segments`, for a measurement."""

from collections.abc import Iterator
from typing import Any

from ruleproof.model.row_sets import Among, Rows
from ruleproof.model.rules.words import target_text
from ruleproof.model.segments import MeanSegment, SegmentList
from ruleproof.report.segment_notes import NOTHING_STANDS_OUT, axes_by_size, cautions, how_it_went, p_text
from ruleproof.report.trust import relation_lines
from ruleproof.views.blocks import Block, Grid, Line, Picture
from ruleproof.views.figures import POSITIVE, axis_name
from ruleproof.wording import counted, figure, rate

_WHOLE_FROM = 1000


def heading_of(listed: SegmentList) -> str:
    return f"Where {target_text(listed.target)} is high"


def _mean(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= _WHOLE_FROM else f"{value:.4g}"


def _line(at: int, segment: MeanSegment) -> tuple[str, ...]:
    lift = "" if segment.lift is None else f"{segment.lift:.3g}x"
    share = (
        "" if segment.share_of_total is None or not 0 <= segment.share_of_total <= 1 else rate(segment.share_of_total)
    )
    means = _mean(segment.mean), _mean(segment.mean_elsewhere)
    return f"{at}.", segment.text, figure(segment.rows), *means, lift, share, p_text(segment.p_value)


def _found(listed: SegmentList) -> Iterator[Block]:
    rows = [_line(at, segment) for at, segment in enumerate(listed.segments, 1)]
    header = ("", "", "rows", "mean", "elsewhere", "lift", "share of total", "corrected p")
    links = {(at, 2): Rows.of(Among.SEGMENT, at) for at in range(len(rows))}
    yield from (Grid(header, rows, "rwrrrrrr", ["rule"] * len(rows), toned_column=1, links=links), Line())
    later = " Each segment counts only the rows that the earlier ones leave." if len(rows) > 1 else ""
    capping = "The most extreme values are capped for the search and the test, so a few of them cannot make a segment."
    yield Line(capping + later, "dim")
    for at, segment in enumerate(listed.segments, 1):
        if segment.mean <= segment.mean_elsewhere:
            yield Line(f"Segment {at} is high only with the extreme values capped. With them, its mean is not.")
    yield from cautions(listed)


def segments_blocks(listed: SegmentList, *, whole: bool = False) -> list[Block]:
    """`whole` lays out a page, which has the heading already."""
    overall = f"a mean of {_mean(listed.mean or 0)} over {counted(listed.rows, 'row')}"
    blocks: list[Block] = [
        Line(f"Target {target_text(listed.target)}: a measurement, with {overall}.", "summary" if whole else "dim"),
        *relation_lines(listed.group, listed.time, has_copies=listed.has_copies),
        Line(),
    ]
    if listed.segments:
        blocks += [*([] if whole else [Line(heading_of(listed), "title")]), *_found(listed)]
    if listed.nothing_else:
        blocks.append(Line("Nothing else was found to stand out.") if listed.segments else NOTHING_STANDS_OUT)
    return [*blocks, *how_it_went(listed, is_proved=False), Picture("segments")]


def segments_figure(listed: SegmentList) -> Any:
    """Mean against size."""
    means = [segment.mean for segment in listed.segments]
    axes = axes_by_size(listed, means, listed.mean or 0)
    axes.plot([segment.rows for segment in listed.segments], means, "o", color=POSITIVE, label="a segment")
    axes.update_datalim([(listed.rows, 0)])
    axes.autoscale(axis="y")
    axes.set_ylabel(axis_name(f"mean of {listed.target}"))
    axes.legend(fontsize=8)
    return axes.figure
