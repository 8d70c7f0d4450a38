"""An export that would select other rows than `predict` is refused, with the cause and the way out."""

import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruleproof.errors import OptionError
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import Condition, uses_in
from ruleproof.table.aliases import nulls_of
from ruleproof.table.raw import default_names
from ruleproof.table.schema import Schema
from ruleproof.table.table import Column
from ruleproof.table.traits import Trait

_CALLER = 3  # the frame that called `export`
_KEEP_NULL_WORDS = "load it with keep_default_na=False"


class Obstacle(NamedTuple):
    cause: str
    way_out: str

    def of(self, column: Column) -> "Obstacle":
        return self._replace(cause=f"column {column.name!r} {self.cause}")


class Export(NamedTuple):
    code: str
    obstacles: list[Obstacle]

    def unless_refused(self, *, accept_changes: bool) -> str:
        """With `accept_changes`, each obstacle is only a warning of what the code takes for granted."""
        for cause, way_out in dict.fromkeys(self.obstacles):
            if not accept_changes:
                raise OptionError(
                    f"the export could differ from predict, as {cause}; {way_out}. --accept-changes exports it as it is"
                )
            warnings.warn(f"{cause}; {way_out}", stacklevel=_CALLER)
        return self.code


def conditions_by_column(rules: Sequence[Rule], schema: Schema) -> list[tuple[Column, list[Condition]]]:
    """Of those that the rules use."""
    columns = schema.columns_by_name()
    tests: dict[str, list[Condition]] = {name: [] for rule in rules for name in rule.columns}
    for rule in rules:
        for condition in rule.as_conditions(columns).conditions:
            for name in condition.columns:
                tests[name].append(condition)
    return [(columns[name], on_column) for name, on_column in tests.items()]


def in_any_language(column: Column, tests: list[Condition], schema: Schema) -> Iterator[Obstacle]:
    repeated = {stored.strip() for name, stored in schema.stored_names.items() if name != stored.strip()}
    if (name := schema.stored_names.get(column.name, column.name).strip()) in repeated:
        cause = f"is one of several named {name!r}, which each loader tells apart in its own way"
        yield Obstacle(cause, f"name it {column.name!r}")
    defaults = default_names(len(schema.names))
    stand_ins = {given for given, default in zip(schema.names, defaults, strict=True) if given == default}
    if schema.named and schema.is_from_text and column.name in stand_ins and schema.names[0] not in stand_ins:
        yield Obstacle("has no name in the file, and each loader gives it another", f"name it {column.name!r}")
    if not schema.is_from_text or not uses_in(tests)[column.name].tests_nulls:
        return
    if confusable := nulls_of(column.categories).confusable:
        yield Obstacle(
            f"holds {confusable[0]!r}, which pandas cannot tell from its missing cells",
            f"{_KEEP_NULL_WORDS}, or learn with --missing {column.name}={confusable[0]}",
        )
    elif Trait.NULL_WORD in schema.traits_of(column.name):
        yield Obstacle("has cells such as 'None' or 'n/a', which pandas reads as missing", _KEEP_NULL_WORDS)
