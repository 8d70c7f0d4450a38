"""Whether a category starts with some text."""

import json
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ruleproof.conditions.basic import python_cell
from ruleproof.model.rules.code_lengths import BIT, Description, count_nats
from ruleproof.model.rules.conditions import Condition, ConditionKind, Op, Operator
from ruleproof.model.rules.words import name_text, quoted_text
from ruleproof.table.aliases import aliases_of
from ruleproof.table.changes import Use
from ruleproof.table.numbers import Mask
from ruleproof.table.stems import STEM_MARK
from ruleproof.table.table import Column, Kind, Table

if TYPE_CHECKING:
    from ruleproof.export.sql.expression import Writer
    from ruleproof.export.sql.nodes import Node
    from ruleproof.language.conditions import Reader
    from ruleproof.language.syntax import SyntaxNode


class PrefixOp(Operator):
    STARTS = "starts with"
    NOT_STARTS = "does not start with"


def prefixes_of(column: Column) -> list[str]:
    """One that picks a single category, or all of them, says no more than a basic condition."""
    words = [category for category in column.categories if category is not None]
    counts = Counter(word[:end] for word in words for end, letter in enumerate(word, 1) if not letter.isalnum())
    return sorted(prefix for prefix, count in counts.items() if 1 < count < len(words))


class Prefixes(ConditionKind):
    name = "prefix"
    opposites = ((PrefixOp.STARTS, PrefixOp.NOT_STARTS),)
    grammar = r"""
        %extend predicate: (STARTS_WITH | DOES_NOT_START_WITH | NOT? LIKE) value -> prefix
        STARTS_WITH.2: /(?ai:starts\s*with)\b/
        DOES_NOT_START_WITH.2: /(?ai:does\s+not\s+start\s+with)\b/
        LIKE.2: /(?ai:like)\b/
    """

    def passes(self, condition: Condition, table: Table) -> Mask:
        categories, prefix = table.column(condition.column).categories, str(condition.value)
        starts = [category is not None and category.startswith(prefix) for category in categories]
        return np.array(starts)[table.cells(condition.column)]

    def suits(self, condition: Condition, column_named: Callable[[str], Column]) -> bool:
        is_categorical = column_named(condition.column).kind is Kind.CATEGORICAL
        return is_categorical and isinstance(condition.value, str) and condition.other is None

    def text(self, condition: Condition) -> str:
        return f"{name_text(condition.column)} {condition.op} {quoted_text(condition.value)}"

    def read(self, reader: "Reader", subject: "SyntaxNode", predicate: "SyntaxNode") -> Condition:
        *keywords, value = reader.tokens(predicate)
        if keywords[-1].type == "LIKE":
            pattern = reader.unquoted(value)
            if not pattern.endswith("%") or "%" in pattern[:-1] or "_" in pattern:
                reader.refuse(value, "'like' takes only a prefix with no _ in it, as in 'HAZ-%'; see 'starts with'")
            value = value.update("QUOTED", json.dumps(pattern[:-1]))
        op = PrefixOp.NOT_STARTS if keywords[0].type in ("NOT", "DOES_NOT_START_WITH") else PrefixOp.STARTS
        if (column := reader.column_tested(subject, op)).kind is not Kind.CATEGORICAL:
            reader.refuse(subject, f"'{op}' takes categories; --categorical makes column {column.name!r} so")
        prefix = reader.words.prefix(column, value)
        if column.stem_parts and prefix + STEM_MARK in column.categories:
            return Condition(column.name, Op.EQ if op is PrefixOp.STARTS else Op.NE, prefix + STEM_MARK)
        return Condition(column.name, op, prefix)

    def python(self, condition: Condition, columns: Mapping[str, Column]) -> str:
        cell, prefix = python_cell(condition.column), str(condition.value)
        if aliases_of(columns[condition.column].categories).has_other_case(prefix):
            return f"({cell} is not None and {cell}.startswith({prefix!r}))"
        return f"({cell} is not None and {cell}.casefold().startswith({prefix.casefold()!r}))"

    def sql(self, condition: Condition, writer: "Writer") -> "Node":
        return writer.starts_with(writer.columns[condition.column], str(condition.value))

    def use(self, condition: Condition, use: Use) -> Use:
        return super().use(condition, use)._replace(prefixes=(*use.prefixes, str(condition.value)))

    def formula(self, condition: Condition, row: Any, policy: Any) -> Any:
        return row.on_value(policy, condition)

    def prior(self, condition: Condition, columns: int) -> Description:
        """It is the category in the row pointed at, up to so many separators."""
        separators = sum(not letter.isalnum() for letter in str(condition.value))
        return Description(math.log(columns) + BIT + count_nats(separators), 1)

    def candidates(self, columns: Sequence[Column], denominators: Collection[str]) -> Iterator[Condition]:
        return (Condition(column.name, PrefixOp.STARTS, prefix) for column in columns for prefix in prefixes_of(column))
