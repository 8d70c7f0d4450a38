"""What the pages of `segments` say alike of a label and of a measurement."""

from collections.abc import Iterator
from typing import Any

from ruleproof.model.segments import SegmentList
from ruleproof.views.blocks import Block, Line
from ruleproof.views.figures import INK, new_figure

NOTHING_STANDS_OUT = Line("Nothing stands out: the search found no segment beyond what chance could give.", "title")
_SMALLEST_P = 1e-300
_FIGURE_INCHES = (7.5, 4.2)


def p_text(p_value: float) -> str:
    return f"{p_value:.1g}" if p_value > _SMALLEST_P else f"< {_SMALLEST_P:g}"


def cautions(listed: SegmentList) -> Iterator[Block]:
    yield Line("A segment is an association, not a cause.")
    for at, segment in enumerate(listed.segments, 1):
        yield from (
            Line(f"In {at}, these rows cannot tell {twin.condition} from {twin.other}.") for twin in segment.twins
        )


def how_it_went(listed: SegmentList, *, is_proved: bool) -> Iterator[Block]:
    if not listed.nothing_else and not listed.segments:
        yield Line("The search ended before any segment was found; raise --time-limit.", "unknown", "UNKNOWN")
    elif not listed.nothing_else and not listed.cut_short:
        yield Line("There may be more; raise --limit.")
    if listed.sampled is not None:
        yield Line(f"The search used a sample of {listed.sampled:,} rows. The counts are over all.", "dim")
    if listed.untried:
        yield Line("Only the most promising conditions were tried; the correction covers them all.", "dim")
    if listed.cut_short and (listed.segments or listed.nothing_else) and not is_proved:
        yield Line("The search was cut short; a longer --time-limit may do better.", "warning", "Note:")


def axes_by_size(listed: SegmentList, heights: list[float], overall: float) -> Any:
    """With the whole table's height, and each segment's number beside its own."""
    axes = new_figure(*_FIGURE_INCHES).add_subplot()
    from matplotlib.ticker import StrMethodFormatter

    axes.axhline(overall, color=INK, linestyle="--", linewidth=1, label="the whole table")
    for at, (segment, height) in enumerate(zip(listed.segments, heights, strict=True), 1):
        axes.annotate(str(at), (segment.rows, height), (7, 3), textcoords="offset points", fontweight="bold")
    smallest = min([listed.rows, *(each.rows for each in (*listed.segments, *listed.detectable))])
    axes.set(xscale="log", xlim=(smallest / 2, listed.rows * 1.5), xlabel="rows")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    axes.spines[["top", "right"]].set_visible(False)
    return axes
