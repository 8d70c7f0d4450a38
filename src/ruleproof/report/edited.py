"""A changed rule beside the one that it was made from."""

from collections.abc import Iterator

from ruleproof.model.findings import Model, Outcome, has_rule
from ruleproof.model.row_sets import Among, Rows
from ruleproof.report.merits import fit_of
from ruleproof.views.blocks import Block, Grid, Line, Tone
from ruleproof.wording import counted, figure, rate

_COST = "cost of the errors"
_COUNTS = ("conditions", "errors", _COST)  # the other lines are shares
_ERRORS = 1  # the place of that line


def _figures(model: Model, *, has_costs: bool) -> dict[str, float | None]:
    fit = fit_of(model) if has_rule(model) else None
    figures = {"conditions": model.literals, "errors": fit and fit.wrong}
    if has_costs:
        figures[_COST] = model.errors
    figures["right on"] = fit and fit.right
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
    has_costs = isinstance(found, Outcome) and found.miss_cost is not None
    of_found, of_edited = (_figures(model, has_costs=has_costs) for model in (found, edited))
    for (name, after), before in zip(of_edited.items(), of_found.values(), strict=True):
        is_count = name in _COUNTS
        shown = ("" if each is None else figure(each) if is_count else rate(each) for each in (before, after))
        rows.append((name, *shown, _change(before, after, is_count=is_count)))
        has_risen = (after or 0) > (before or 0)
        tones.append("none" if has_risen == is_count else "found")
    links = {(_ERRORS, 2): Rows(Among.WRONG)}
    yield Grid(("", "found", "yours", "change"), rows, "wrrr", tones, toned_column=3, links=links)
    if rows_changed:
        yield Line(f"The edit changes the answer for {counted(rows_changed, 'row')}.", rows=Rows(Among.CHANGED))


def broken_aims(found: Model, changed: Model) -> Iterator[Block]:
    """Of those that the search was given."""
    if not isinstance(found, Outcome) or not isinstance(changed, Outcome) or changed.confusion is None:
        return
    if found.max_share is not None and (share := changed.confusion.flagged_share) > found.max_share:
        yield Line(f"It flags {rate(share)}, which is more rows than you allowed.", "warning", "Warning:")
    if found.min_precision is not None and changed.precision is not None and changed.precision < found.min_precision:
        yield Line(
            f"It is less precise than the {rate(found.min_precision)} that you asked for.", "warning", "Warning:"
        )
