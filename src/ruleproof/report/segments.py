"""The page of `segments`."""

import math
from collections.abc import Iterator
from typing import Any

from ruleproof.model.rules.words import name_text
from ruleproof.model.segments import Segment, SegmentList
from ruleproof.report.trust import relation_lines
from ruleproof.views.blocks import Block, Grid, Heading, Line, Picture
from ruleproof.views.figures import INK, POSITIVE, as_plain_text, new_figure
from ruleproof.wording import counted, figure, rate

_SMALLEST_P = 1e-300
_SMALL = 0.1
_SAME_SCORE = 1e-6
_FIGURE_INCHES = (7.5, 4.2)


def _subject(listed: SegmentList) -> str:
    return f"{name_text(listed.target)} = {listed.positive}"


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
    return segment.positives * listed.rows < listed.positives * segment.rows


def _table(listed: SegmentList, *, below_average: bool) -> Grid:
    rows = [
        (
            f"{at}.",
            segment.text,
            figure(segment.rows),
            _rate(segment.rate),
            _rate(_rounded_down(segment.rate_at_least)),
            _lift(segment),
            _rate(segment.share),
        )
        for at, segment in enumerate(listed.segments, 1)
        if _is_below_average(segment, listed) == below_average
    ]
    header = ("", "", "rows", "rate", "at least", "lift", "share")
    return Grid(header, rows, "rwrrrrr", ["rule"] * len(rows), toned_column=1)


def _nothing_more(listed: SegmentList) -> Iterator[Block]:
    rows = listed.rows - sum(segment.rows for segment in listed.segments)
    positives = listed.positives - sum(segment.positives for segment in listed.segments)
    if listed.segments:
        yield Line(
            "Nothing else was found to stand out. "
            f"The rate on the {counted(rows, 'row')} left is {_rate(positives / rows)}."
        )
    else:
        yield Line("Nothing stands out: the search found no segment beyond what chance could give.", "title")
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
        p_value = f"{segment.p_value:.1g}" if segment.p_value > _SMALLEST_P else f"< {_SMALLEST_P:g}"
        rows.append((f"{at}.", figure(segment.positives), p_value, f"{segment.score:,.1f}", ceiling))
    rivals = f"rivals of up to {counted(listed.max_conditions, 'condition')}"
    return Grid(("", "positives", "corrected p", "score", rivals), rows, "rrrrl")


def _found(listed: SegmentList) -> Iterator[Block]:
    yield from (_table(listed, below_average=False), Line())
    if (lesser := _table(listed, below_average=True)).rows:
        overall = _rate(listed.positives / listed.rows)
        yield from (Line(f"Raised among the rows left, but below the whole table's {overall}", "title"), lesser, Line())
    later = (
        " Each segment and its lift count only the rows that the earlier ones leave."
        if len(listed.segments) > 1
        else ""
    )
    yield Line(
        f"'At least' has {100 * listed.confidence:g}% confidence, allowing for the search. Lift is over the other "
        f"rows, and share is of all {counted(listed.positives, 'positive')}.{later}",
        "dim",
    )
    yield Line("A segment is an association, not a cause.")
    for at, segment in enumerate(listed.segments, 1):
        yield from (
            Line(f"In {at}, these rows cannot tell {twin.condition} from {twin.other}.") for twin in segment.twins
        )


def _how_it_went(listed: SegmentList) -> Iterator[Block]:
    if listed.sampled is not None:
        yield Line(f"The search used a sample of {listed.sampled:,} rows. The counts are over all.", "dim")
    if listed.untried:
        yield Line("Only the most promising rich conditions were tried; the correction covers them all.", "dim")
    is_proved = listed.nothing_else and listed.segments and all(map(_is_best, listed.segments))
    if listed.cut_short and (listed.segments or listed.nothing_else) and not is_proved:
        yield Line("The search was cut short; a longer --time-limit may do better.", "warning", "Note:")


def segments_blocks(listed: SegmentList, *, whole: bool = False) -> list[Block]:
    """`whole` lays out a page."""
    blocks: list[Block] = []
    if whole and listed.segments:
        held, rows = sum(segment.share for segment in listed.segments), sum(segment.rows for segment in listed.segments)
        which = f"{counted(len(listed.segments), 'segment')}, with {_rate(rows / listed.rows)} of the rows"
        blocks.append(Line(f"{_rate(min(1, held))} of {_subject(listed)} lies in {which}.", "summary"))
    overall = f"{figure(listed.positives)} of {counted(listed.rows, 'row')} ({_rate(listed.positives / listed.rows)})"
    blocks += [
        Line(f"Target {name_text(listed.target)}: positive label {listed.positive}, on {overall}.", "dim"),
        *relation_lines(listed.group, listed.time, has_copies=listed.has_copies),
        Line(),
    ]
    if listed.segments and not whole:  # a page has it as its heading
        blocks.append(Line(heading_of(listed), "title"))
    if listed.segments:
        blocks += _found(listed)
    if listed.nothing_else:
        blocks += _nothing_more(listed)
    elif not listed.segments:
        blocks.append(Line("The search ended before any segment was found; raise --time-limit.", "unknown", "UNKNOWN"))
    elif not listed.cut_short:
        blocks.append(Line("There may be more; raise --limit."))
    blocks += [*_how_it_went(listed), Picture("segments")]
    return [*blocks, Heading("Evidence"), _evidence(listed)] if listed.segments else blocks


def segments_figure(listed: SegmentList) -> Any:
    """Rate against size."""
    from matplotlib.ticker import PercentFormatter, StrMethodFormatter

    picture = new_figure(*_FIGURE_INCHES)
    axes, found = picture.add_subplot(), listed.segments
    axes.axhline(listed.positives / listed.rows, color=INK, linestyle="--", linewidth=1, label="the whole table")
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
    for at, segment in enumerate(found, 1):
        axes.annotate(str(at), (segment.rows, segment.rate), (7, 3), textcoords="offset points", fontweight="bold")
    if listed.detectable:
        points = [smallest.rows for smallest in listed.detectable], [smallest.rate for smallest in listed.detectable]
        axes.plot(*points, ":.", color="#888888", label="what could have been seen in the rows left")
    smallest = min(
        [listed.rows, *(segment.rows for segment in found), *(smallest.rows for smallest in listed.detectable)]
    )
    axes.set(xscale="log", xlim=(smallest / 2, listed.rows * 1.5), ylim=(0, None), xlabel="rows")
    axes.set_ylabel(f"rate of {as_plain_text(_subject(listed))}")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(fontsize=8)
    return picture
