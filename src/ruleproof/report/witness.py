"""Putting a witness into words, and rows into text."""

from collections.abc import Sequence

from ruleproof.model.classes import Family, RuleClass
from ruleproof.model.evidence import Excerpt, ShownRow
from ruleproof.table.labels import Label
from ruleproof.table.schema import Batch, Schema

SHOWN_ROWS = 40
_SHOWN_COLUMNS = 40


def excerpt(batch: Batch, schema: Schema, names: Sequence[str]) -> Excerpt:
    batch, names = batch.take(slice(0, SHOWN_ROWS)), tuple(names[:_SHOWN_COLUMNS])
    table = batch.table
    cells = [[table.column(name).text(cell) for cell in table.cell_list(name)] for name in names]
    rows = (
        ShownRow(
            position,
            table.places.name(position),
            None if table.identifiers is None else table.identifiers[row],
            tuple(column[row] for column in cells),
            str(schema.labels[batch.labels[row]]),
        )
        for row, position in enumerate(table.positions.tolist())
    )
    return Excerpt(names, tuple(rows))


def telling_columns(batch: Batch) -> list[str]:
    """The columns in which the rows differ; if they are all alike, every column."""
    names = [column.name for column in batch.table.columns[: 50 * _SHOWN_COLUMNS]]
    return [name for name in names if len(set(batch.table.cell_list(name))) > 1] or names


def _places(names: Sequence[str], adjective: str) -> str:
    if len(names) > 6:
        return f"the {len(names):,} {adjective} rows"
    if len(names) == 1:
        return names[0]
    units, numbers = zip(*(name.rsplit(" ", 1) for name in names), strict=True)
    parts, start = (numbers, f"{units[0]}s ") if len(set(units)) == 1 else (tuple(names), "")
    return f"{start}{', '.join(parts[:-1])} and {parts[-1]}"


def reason(rule_class: RuleClass, batch: Batch, label: int, positive: Label, negative: Label, allowed: object) -> str:
    table, name = batch.table, rule_class.name
    places = [table.places.name(position) for position in table.positions.tolist()]
    inside = (batch.labels == label) != rule_class.dual
    words = [str(negative), str(positive)][:: -1 if rule_class.dual else 1]
    ins, outs = (
        [place for place, side in zip(places, inside, strict=True) if side == wanted] for wanted in (True, False)
    )
    covered = _places(ins, f"'{words[1]}'") if ins else ""
    others = _places(outs, f"'{words[0]}'") if outs else ""
    verb = "rejects" if rule_class.dual else "holds"
    if allowed:
        return (
            f"Every {name} makes more than {allowed} error{'s' * (allowed != 1)} on these {len(places):,} rows alone."
        )
    if len(places) == 2 and ins and outs and all(len(set(table.cell_list(c.name))) == 1 for c in table.columns):
        text = (
            f"{_places(places, '')} are equal in every column but differ in label, so no rule of any class fits both."
        )
    elif not ins:
        text = f"every {name} {verb} {others}, which is labelled '{words[0]}'."
    elif rule_class.family is Family.CONJUNCTION:
        why = (
            "each condition that it meets is met by one of them"
            if rule_class.dual
            else "it meets every condition that they share"
        )
        text = f"any {name} that {verb} {covered} also {verb} {others}: {why}."
    elif rule_class.homogeneous:
        text = (
            f"a weighted average of {others} is a sum of positive multiples of {covered}, so a half-space through "
            "the origin that holds the latter holds one of the former."
        )
    elif rule_class.family is Family.HALFSPACE:
        text = (
            f"a weighted average of {covered} equals a weighted average of {others}. No plane can have that point "
            "on both sides."
        )
    elif rule_class.family is Family.LIST:
        text = (
            f"every test of at most {rule_class.max_width} condition{'s' * (rule_class.max_width != 1)} that "
            "picks out some of these rows picks both labels, so a list has no first entry."
        )
    elif rule_class.max_terms is None:
        text = (
            f"any {rule_class.part} of at most {rule_class.max_width} "
            f"condition{'s' * (rule_class.max_width != 1)} that {verb} {covered} also {verb} "
            f"{'one of ' * (len(outs) > 1)}{others}."
        )
    else:
        text = (
            f"however {covered} are shared among {rule_class.max_terms} "
            f"{rule_class.part}{'s' * (rule_class.max_terms != 1)}, one of these also {verb} "
            f"{'one of ' * (len(outs) > 1)}{others}."
        )
    return text if table.places.files and text.startswith(places[0]) else text[0].upper() + text[1:]
