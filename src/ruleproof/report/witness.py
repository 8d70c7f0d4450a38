"""Putting a witness into words, and rows into text."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ruleproof.model.classes import RuleClass
from ruleproof.model.evidence import Excerpt, ShownRow
from ruleproof.model.findings import Finding, LabelsOutcome
from ruleproof.sources.base import RowSource
from ruleproof.table.schema import Batch, Schema
from ruleproof.wording import counted

Shown = TypeVar("Shown", bound=Finding | LabelsOutcome)
SHOWN_ROWS = 40
_SHOWN_COLUMNS = 40
_SHOWN_LETTERS = 80  # of free text or a list


def _clipped(text: str) -> str:
    return text if len(text) <= _SHOWN_LETTERS else text[: _SHOWN_LETTERS - 1] + "…"


def excerpt(batch: Batch, schema: Schema, names: Sequence[str]) -> Excerpt:
    batch, names = batch.take(slice(0, SHOWN_ROWS)), tuple(names[:_SHOWN_COLUMNS])
    table = batch.table
    cells = [list(map(_clipped, table.texts(name))) if name in table.contents else table.texts(name) for name in names]
    rows = (
        ShownRow(
            position,
            table.places.name(position),
            None if table.identifiers is None else table.identifiers[row].as_py(),
            tuple(column[row] for column in cells),
            str(schema.labels[batch.labels[row]]),
        )
        for row, position in enumerate(table.positions.tolist())
    )
    return Excerpt(names, tuple(rows))


def with_cells(shown: Shown, source: RowSource) -> Shown:
    """For a saved model, whose excerpts have only the places of their rows."""
    changes: dict[str, Any] = {}
    for key in ("witness", "exceptions"):
        if (part := getattr(shown, key, None)) is not None and part.excerpt is not None:
            batch = source.fetch([row.position for row in part.excerpt.rows])
            changes[key] = replace(part, excerpt=excerpt(batch, source.schema, part.excerpt.columns))
    if isinstance(shown, LabelsOutcome):
        changes["labels"] = tuple(with_cells(finding, source) for finding in shown.labels)
    return replace(shown, **changes)


def telling_columns(batch: Batch) -> list[str]:
    """The columns in which the rows differ; if they are all alike, every column."""
    names = [column.name for column in batch.table.columns[: 50 * _SHOWN_COLUMNS]]
    return [name for name in names if len(set(batch.table.texts(name))) > 1] or names


def _places(names: Sequence[str], adjective: str) -> str:
    if len(names) > 6:
        return f"the {len(names):,} {adjective} rows"
    if len(names) == 1:
        return names[0]
    units, numbers = zip(*(name.rsplit(" ", 1) for name in names), strict=True)
    parts, start = (numbers, f"{units[0]}s ") if len(set(units)) == 1 else (tuple(names), "")
    return f"{start}{', '.join(parts[:-1])} and {parts[-1]}"


def reason(rule_class: RuleClass, batch: Batch, label: int, finding: Finding, *, irreducible: bool) -> str:
    """Why no rule of the class fits these rows. The usual arguments hold only of rows that cannot be fewer."""
    table = batch.table
    places = [table.places.name(position) for position in table.positions.tolist()]
    if finding.max_errors:
        errors = counted(finding.max_errors, "error")
        return f"Every {rule_class.described} makes more than {errors} on these {len(places):,} rows alone."
    inner, outer = (finding.negative, finding.positive) if rule_class.dual else (finding.positive, finding.negative)
    is_covered = (batch.labels == label) != rule_class.dual
    covered = [place for place, inside in zip(places, is_covered, strict=True) if inside]
    others = [place for place, inside in zip(places, is_covered, strict=True) if not inside]
    if len(covered) == len(others) == 1 and all(len(set(table.texts(c.name))) == 1 for c in table.columns):
        text = (
            f"{_places(places, '')} are equal in every column that rules may use, but differ in label. So no rule over "
            "those columns fits both."
        )
    elif not irreducible or rule_class.max_literals is not None:
        text = f"no {rule_class.described} fits these {len(places):,} rows."
    elif rule_class.directed and len(covered) == len(others) == 1:
        positive, negative = (*others, *covered) if rule_class.dual else (*covered, *others)
        text = (
            f"in the directions given, {negative} meets every condition that {positive} meets, so it cannot be "
            f"'{finding.negative}' while that is '{finding.positive}'."
        )
    elif not covered:
        verb = "rejects" if rule_class.dual else "holds"
        text = f"every {rule_class.name} {verb} {_places(others, repr(str(outer)))}, which is labelled '{outer}'."
    else:
        named = _places(covered, f"'{inner}'"), _places(others, f"'{outer}'")
        one_of_others = f"one of {named[1]}" if len(others) > 1 else named[1]
        text = rule_class.family.why_none_fits(rule_class, *named, one_of_others)
    return text if table.places.names_files and text.startswith(places[0]) else text[0].upper() + text[1:]
