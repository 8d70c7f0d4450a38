"""The pages of `compare` and `simplify`."""

from collections.abc import Iterator

from ruleproof.model.answers import Row
from ruleproof.model.compared import Compared, Simplified
from ruleproof.views.blocks import Block, Grid, Heading, Line, Tone
from ruleproof.wording import counted

_ROWS_SHOWN = 10
_VERDICTS: dict[str, tuple[str, Tone]] = {
    "equivalent": ("The two give the same answer on every possible row.", "found"),
    "narrower": ("The first accepts less: all that it accepts, the second does too.", "none"),
    "wider": ("The first accepts more: all that the second accepts, it does too.", "none"),
    "different": ("Each accepts some row that the other does not.", "none"),
    "unknown": ("Time ran out, or they differ only on rows that no table can hold exactly.", "unknown"),
}


def _example(heading: str, row: Row | None) -> Iterator[Block]:
    if row is not None:
        yield Heading(heading)
        cells = [(name, "(missing)" if value is None else _text(value)) for name, value in row.items()]
        yield Grid(("", ""), cells, "lw") if cells else Line("  any row")


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _in_the_table(found: Compared) -> Iterator[Block]:
    yield Heading("In the table")
    sides = (
        f": only the first accepts {found.rows_only_first:,}, and only the second {found.rows_only_second:,}"
        if found.rows_changed and not found.by_label
        else ""
    )
    yield Line(f"{found.rows_changed:,} of {counted(found.rows or 0, 'row')} get another answer{sides}.")
    if shown := found.changed[:_ROWS_SHOWN]:
        rows = [(row.place, _text(row.first), _text(row.second), *row.cells.values()) for row in shown]
        yield Grid(("", "first", "second", *shown[0].cells), rows, "l" * len(rows[0]), fixed=3)
    if (more := (found.rows_changed or 0) - len(shown)) > 0:
        yield Line(f"  ... and {counted(more, 'more row')}; --json lists up to 1,000", "dim")


def comparison_blocks(found: Compared) -> list[Block]:
    text, tone = _VERDICTS[found.relation]
    is_of_labels = found.by_label and found.relation == "different"
    blocks: list[Block] = [
        Line("They give some row different labels." if is_of_labels else text, tone, found.relation.upper())
    ]
    if is_of_labels:
        blocks += _example(f"The first says {found.labels[0]} and the second {found.labels[1]} for", found.only_first)
    else:
        blocks += _example("Only the first accepts", found.only_first)
        blocks += _example("Only the second accepts", found.only_second)
    return blocks if found.rows is None else [*blocks, *_in_the_table(found)]


def simplification_blocks(found: Simplified) -> list[Block]:
    terms = counted(found.terms, "term" if found.form == "dnf" else "clause")
    size = f"{terms} and {counted(found.literals, 'condition')}"
    proof = "which is proved the smallest" if found.smallest else "which is not proved the smallest"
    return [Line(found.text, "rule"), Line(), Line(f"It says the same as a {found.form.upper()} of {size}, {proof}.")]
