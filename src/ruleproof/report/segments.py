"""The page of `segments`, for a label."""

import math
from collections.abc import Iterator
from typing import Any

from ruleproof.model.row_sets import Among, Rows
from ruleproof.model.rules.words import target_text
from ruleproof.model.segments import Segment, SegmentList
from ruleproof.report.segment_notes import NOTHING_STANDS_OUT, axes_by_size, cautions, how_it_went, p_text
from ruleproof.report.trust import relation_lines
from ruleproof.views.blocks import Block, Grid, Heading, Line, Picture
from ruleproof.views.figures import POSITIVE, axis_name
from ruleproof.wording import counted, figure, rate

_SMALL = 0.1
_SAME_SCORE = 1e-6


def _subject(listed: SegmentList) -> str:
    return f"{target_text(listed.target)} = {listed.positive}"


def _positives(listed: SegmentList) -> int:
    return listed.positives or 0


def _overall(listed: SegmentList) -> float:
    return _positives(listed) / listed.rows


def heading_of(listed: SegmentList) -> str:
    return f"Where {_subject(listed)} concentrates"


def _rate(share: float) -> str:
    """With three digits, however rare."""
    return rate(share) if share >= _SMALL or not share else f"{100 * share:#.3g}%"


def _rounded_down(share: float) -> float:
    scale = 1000 if share >= _SMALL or share <= 0 else 10 ** (2 - math.floor(math.log10(share)))
    return math.floor(share * scale) / scale


def _lift(segment: Segment) -> str:
    if segment.lift is None:
        return "all"
    return f"{segment.lift:,.0f}x" if segment.lift >= 100 else f"{segment.lift:.3g}x"


def _is_below_average(segment: Segment, listed: SegmentList) -> bool:
    """A later segment is judged among the rows left, whose rate is lower."""
    return segment.rate < _overall(listed)


def _table(listed: SegmentList, *, below_average: bool) -> Grid:
    shown = {at: each for at, each in enumerate(listed.segments) if _is_below_average(each, listed) == below_average}
    rows = [
        (
            f"{at + 1}.",
            segment.text,
            figure(segment.rows),
            _rate(segment.rate),
            _rate(_rounded_down(segment.rate_at_least)),
            _lift(segment),
            _rate(segment.share),
        )
        for at, segment in shown.items()
    ]
    links = {(row, 2): Rows.of(Among.SEGMENT, at) for row, at in enumerate(shown)}
    header = ("", "", "rows", "rate", "at least", "lift", "share")
    return Grid(header, rows, "rwrrrrr", ["rule"] * len(rows), toned_column=1, links=links)


def _nothing_more(listed: SegmentList) -> Iterator[Block]:
    rows = listed.rows - sum(segment.rows for segment in listed.segments)
    positives = _positives(listed) - sum(segment.positives for segment in listed.segments)
    if listed.segments:
        yield Line(
            "Nothing else was found to stand out. "
            f"The rate on the {counted(rows, 'row')} left is {_rate(positives / rows)}."
        )
    else:
        yield NOTHING_STANDS_OUT
    if listed.detectable:
        effects = ", or ".join(
            f"{_rate(smallest.rate)} on {counted(smallest.rows, 'row')}" for smallest in listed.detectable
        )
        yield Line(f"A segment of one typical condition would have been seen at a rate of {effects}.")
    elif listed.labels_cluster:
        yield Line(
            "The label comes in clusters, by unit or by period, so the rows are less evidence than their number."
        )
    elif 0 < positives < rows:
        yield Line("With so few rows, no segment of up to a fifth of them could have been told from chance.")


def _is_best(segment: Segment) -> bool:
    return segment.score_at_most - segment.score < _SAME_SCORE


def _evidence(listed: SegmentList) -> Grid:
    rows = []
    for at, segment in enumerate(listed.segments, 1):
        ceiling = "none scores more" if _is_best(segment) else f"none above {math.ceil(segment.score_at_most):,}"
        rows.append((f"{at}.", figure(segment.positives), p_text(segment.p_value), f"{segment.score:,.1f}", ceiling))
    rivals = f"rivals of up to {counted(listed.max_conditions, 'condition')}"
    return Grid(("", "positives", "corrected p", "score", rivals), rows, "rrrrl")


def _found(listed: SegmentList) -> Iterator[Block]:
    yield from (_table(listed, below_average=False), Line())
    if (lesser := _table(listed, below_average=True)).rows:
        overall = _rate(_overall(listed))
        yield from (Line(f"Raised among the rows left, but below the whole table's {overall}", "title"), lesser, Line())
    later = (
        " Each segment and its lift count only the rows that the earlier ones leave."
        if len(listed.segments) > 1
        else ""
    )
    yield Line(
        f"'At least' has {100 * listed.confidence:g}% confidence, allowing for the search. Lift is over the other "
        f"rows, and share is of all {counted(_positives(listed), 'positive')}.{later}",
        "dim",
    )
    yield from cautions(listed)


def segments_blocks(listed: SegmentList, *, whole: bool = False) -> list[Block]:
    """`whole` lays out a page."""
    blocks: list[Block] = []
    if whole and listed.segments:
        held, rows = sum(segment.share for segment in listed.segments), sum(segment.rows for segment in listed.segments)
        which = f"{counted(len(listed.segments), 'segment')}, with {_rate(rows / listed.rows)} of the rows"
        blocks.append(Line(f"{_rate(min(1, held))} of {_subject(listed)} lies in {which}.", "summary"))
    overall = f"{figure(_positives(listed))} of {counted(listed.rows, 'row')} ({_rate(_overall(listed))})"
    blocks += [
        Line(f"Target {target_text(listed.target)}: positive label {listed.positive}, on {overall}.", "dim"),
        *relation_lines(listed.group, listed.time, has_copies=listed.has_copies),
        Line(),
    ]
    if listed.segments and not whole:  # a page has it as its heading
        blocks.append(Line(heading_of(listed), "title"))
    if listed.segments:
        blocks += _found(listed)
    if listed.nothing_else:
        blocks += _nothing_more(listed)
    is_proved = listed.nothing_else and bool(listed.segments) and all(map(_is_best, listed.segments))
    blocks += [*how_it_went(listed, is_proved=is_proved), Picture("segments")]
    return [*blocks, Heading("Evidence"), _evidence(listed)] if listed.segments else blocks


def segments_figure(listed: SegmentList) -> Any:
    """Rate against size."""
    found = listed.segments
    axes = axes_by_size(listed, [segment.rate for segment in found], _overall(listed))
    from matplotlib.ticker import PercentFormatter

    if found:
        below = [segment.rate - segment.rate_at_least for segment in found]
        sizes, rates = [segment.rows for segment in found], [segment.rate for segment in found]
        axes.errorbar(
            sizes,
            rates,
            [below, [0] * len(found)],
            fmt="o",
            color=POSITIVE,
            capsize=4,
            label="a segment, and its lower limit",
        )
    if listed.detectable:
        points = [smallest.rows for smallest in listed.detectable], [smallest.rate for smallest in listed.detectable]
        axes.plot(*points, ":.", color="#888888", label="what could have been seen in the rows left")
    axes.set(ylim=(0, None), ylabel=axis_name(f"rate of {_subject(listed)}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(fontsize=8)
    return axes.figure
