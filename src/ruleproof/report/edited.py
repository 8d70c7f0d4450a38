"""A changed rule beside the one that it was made from."""

from collections.abc import Iterator

from ruleproof.model.findings import Model, Outcome, has_rule
from ruleproof.model.row_sets import Among, Rows
from ruleproof.report.merits import fit_of
from ruleproof.views.blocks import Block, Grid, Line, Tone
from ruleproof.wording import counted, figure, rate

_LINES_OF_COUNTS = 2  # which come before the shares
_ERRORS = 1  # the place of that line


def _figures(model: Model) -> dict[str, float | None]:
    fit = fit_of(model) if has_rule(model) else None
    figures = {"conditions": model.literals, "errors": fit and fit.wrong, "right on": fit and fit.right}
    if isinstance(model, Outcome):
        figures[f"{model.positive} found (recall)"] = model.recall
        figures["right among those picked (precision)"] = model.precision
    return figures


def _change(before: float | None, after: float | None, *, is_count: bool) -> str:
    if before is None or after is None or before == after:
        return ""
    sign, size = "+" if after > before else "-", abs(after - before)
    return sign + (figure(size) if is_count else rate(size).replace("%", " points"))


def change_blocks(found: Model, edited: Model, rows_changed: int) -> Iterator[Block]:
    rows, tones = [], list[Tone]()
    for at, ((name, after), before) in enumerate(zip(_figures(edited).items(), _figures(found).values(), strict=True)):
        is_count = at < _LINES_OF_COUNTS
        shown = ("" if each is None else figure(each) if is_count else rate(each) for each in (before, after))
        rows.append((name, *shown, _change(before, after, is_count=is_count)))
        has_risen = (after or 0) > (before or 0)
        tones.append("none" if has_risen == is_count else "found")
    links = {(_ERRORS, 2): Rows(Among.WRONG)}
    yield Grid(("", "found", "yours", "change"), rows, "wrrr", tones, toned_column=3, links=links)
    if rows_changed:
        yield Line(f"The edit changes the answer for {counted(rows_changed, 'row')}.", rows=Rows(Among.CHANGED))
