"""Targets that are not plain labels: a typed condition, and a measurement."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError, OptionError
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import ConditionKind, condition_kinds
from ruleproof.model.rules.quantities import is_plain_number
from ruleproof.model.rules.words import name_text
from ruleproof.table.convert import convert
from ruleproof.table.deciding import column_named
from ruleproof.table.numbers import Array, number_text, plain
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import RawColumn, RawTable
from ruleproof.table.roles import Computed, RawRows, Roles, Worked, role_cells
from ruleproof.table.schema import Schema
from ruleproof.table.survey import Passes
from ruleproof.table.table import ANY_CELL, Column, Table

_OPERATOR = re.compile(r"[<>=≤≥≠]|\s(?:is|in|and|or|between|like)\s|^not\s", re.IGNORECASE)
_OF_MISSING_CELLS = re.compile(r"\b(?:missing|null)\b", re.IGNORECASE)
_SAMPLED_AMOUNTS = 20_000  # of each part of a table
_HIGH_SHARE = 1 / 3
_APART = Roles().target_name  # of a target that is given beside the table


def _kinds_named_in(text: str) -> list[ConditionKind]:
    """Those with an operator of their own that stands in it."""
    words = f" {' '.join(text.lower().split())} "
    with_own_words = (kind for kind in condition_kinds() if kind.grammar)
    return [kind for kind in with_own_words if any(f" {op} " in words for pair in kind.opposites for op in pair)]


def is_typed(target: object, outline: RawTable) -> bool:
    """Whether it is a condition, and no column has it as its name."""
    if not isinstance(target, str) or outline.find(target) is not None:
        return False
    return _OPERATOR.search(target) is not None or bool(_kinds_named_in(target))


def possible_names(text: object) -> list[str]:
    """The words that may name columns, if it is a typed rule."""
    from ruleproof.language.syntax import words_in

    with suppress(OptionError):
        return words_in(text) if isinstance(text, str) else []
    return []


def target_schema(columns: Sequence[Column], options: ReadOptions) -> Schema:
    """Of the columns that a typed target reads."""
    return Schema(tuple(columns), tuple(column.name for column in columns), "", (), (), reading=options)


@contextmanager
def _blaming_the_target() -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        raise OptionError(f"no column has the target's name, and as {error}") from None


def _rule_of(text: str, schema: Schema) -> tuple[Rule, tuple[str, ...]]:
    from ruleproof.language.parsing import parse

    with _blaming_the_target():
        rule, notes, _ = parse(text, schema)
    if not isinstance(rule, Rule) or not rule.columns:
        raise OptionError(f"a typed target is a condition on some column, such as 'cost > 500', not {text!r}")
    return rule, notes


def _by_rule(text: str, rule: Rule, read: Callable[[RawTable], Table], raw: RawTable) -> Worked:
    """A row has no label if it lacks a cell, unless the text says what becomes of that column's missing cells."""
    table, is_missing, settled = read(raw), np.zeros(raw.rows, bool), set[str]()
    for test in rule.conditions if _OF_MISSING_CELLS.search(text) else ():  # `not` alone takes them in unasked
        if test.speaks_of_missing:
            settled.update(test.columns)
    for name in set(rule.columns) - settled:
        is_missing |= table.missing(name)
    return Worked(rule.evaluate(table), is_missing)


def _converted(columns: Sequence[Column], options: ReadOptions, raw: RawTable) -> Table:
    return convert(raw, columns, options)


def _as_saved(column: Column, rule: Rule) -> Column:
    """With no categories but those that the rule names, as it is kept in the model."""
    named = {value for test in rule.conditions for value in test.members or (test.value,)} | {ANY_CELL}
    kept = tuple(category for category in column.categories if category is None or category in named)
    return column._replace(categories=kept, withheld=kept != column.categories)


def columns_in(text: str, outline: RawTable, passes: Passes, roles: Roles, options: ReadOptions) -> list[Column]:
    """Those that a rule may name. Each takes a pass."""
    from ruleproof.language.syntax import words_in

    categorical, ordered, free_text, lists = (tuple(map(outline.spelled, names)) for names in roles.kinds.values())
    is_rich = roles.is_rich or any(kind.tests_contents for kind in _kinds_named_in(text))
    kinds = Roles(categorical=categorical, ordered=ordered, text=free_text, lists=lists, is_rich=is_rich)
    names = dict.fromkeys(outline.spelled(word) for word in words_in(text) if outline.find(word) is not None)
    found = {name: column_named(name, passes, kinds, options, outline.names) for name in names}
    if roles.is_rich:  # an identifier is kept, as the rule names it
        left_out = tuple(name for name, column in found.items() if not isinstance(column, Column))
        kinds = replace(kinds, categorical=(*categorical, *left_out))
        found |= {name: column_named(name, passes, kinds, options, outline.names) for name in left_out}
    return [column for column in found.values() if isinstance(column, Column)]


def typed_target(text: str, outline: RawTable, passes: Passes, roles: Roles, options: ReadOptions) -> Computed:
    with _blaming_the_target():
        columns = columns_in(text, outline, passes, replace(roles, is_rich=False), options)
    if not columns:
        raise OptionError(f"the target {text!r} is no column, and names none that a condition can test")
    rule, notes = _rule_of(text, target_schema(columns, options))
    outline.notes.extend(notes)
    used = [column for column in columns if column.name in rule.columns]
    work_out = partial(_by_rule, text, rule, partial(_converted, used, options))
    return Computed(text, tuple(_as_saved(column, rule) for column in used), work_out)


def typed_again(schema: Schema, outline: RawTable, read: Callable[[RawTable], Table]) -> Computed:
    """A model's typed target, on a table whose target columns `read` converts."""
    rule, _ = _rule_of(schema.target, target_schema(schema.target_columns, schema.reading))
    columns = tuple(column._replace(name=outline.spelled(column.name)) for column in schema.target_columns)
    return Computed(schema.target, columns, partial(_by_rule, schema.target, rule, read))


def _own_table(target: str | RawColumn, raw: RawTable) -> RawTable:
    if isinstance(target, str):
        return raw
    return RawTable([_APART], [role_cells(raw, target, "label")], raw.rows, raw.places)


def _amounts(target: str | RawColumn, column: Column, options: ReadOptions, raw: RawTable) -> Array:
    return convert(_own_table(target, raw), [column], options).cells(column.name).astype(float)


def _some_amounts(amounts_of: Callable[[RawTable], Array], rows: RawRows) -> list[Array]:
    amounts = amounts_of(rows.raw)
    return [amounts[:: len(amounts) // _SAMPLED_AMOUNTS + 1]]


def _by_amount(amounts_of: Callable[[RawTable], Array], threshold: float, raw: RawTable) -> Worked:
    amounts = amounts_of(raw)
    return Worked(amounts > threshold, np.isnan(amounts), amounts)


def measured_target(
    target: str | RawColumn, outline: RawTable, passes: Passes, options: ReadOptions
) -> tuple[Computed, float] | None:
    """None if it is no column of numbers. Its labels say whether a number is above one that about a third exceed."""
    if isinstance(target, str):
        name, column = target, column_named(target, passes, Roles(), options, outline.names)
    else:
        apart = RawRows(_own_table(target, outline))
        name, column = _APART, column_named(_APART, lambda function, names: function(apart), Roles(), options)
    if not isinstance(column, Column) or not is_plain_number(column):
        return None
    amounts_of = partial(_amounts, target, column, options)
    some = np.concatenate(passes(partial(_some_amounts, amounts_of), [name] if isinstance(target, str) else []))
    values, rows = np.unique(some[~np.isnan(some)], return_counts=True)
    if not len(values):
        return None
    threshold = float(
        values[np.abs(rows.sum() * (1 - _HIGH_SHARE) - rows.cumsum())[: max(1, len(values) - 1)].argmin()]
    )
    columns = (column,) if isinstance(target, str) else ()
    return Computed(name, columns, partial(_by_amount, amounts_of, threshold)), threshold


def no_label(name: str, typical: float) -> DataError:
    example = f"{name_text(name)} > {number_text(plain(float(f'{typical:.2g}')))}"
    return DataError(
        f"column {name!r} holds more than {limits.NUMBERS_AS_LABELS} different numbers, so it is a measurement and no "
        f"label. 'ruleproof segments' shows where it is high, --target {example!r} makes a label of it, and "
        f"--categorical takes each number for one"
    )
