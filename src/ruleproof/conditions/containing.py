"""Whether free text has a word, or two in a row, and whether a list has an item."""

import math
import string
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ruleproof.export.python_contents import CONTAINS
from ruleproof.model.rules.code_lengths import BIT, Description
from ruleproof.model.rules.conditions import Condition, ConditionKind, Operator
from ruleproof.model.rules.words import name_text, quoted_text
from ruleproof.table.aliases import NULL_WORDS
from ruleproof.table.changes import Use
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Column, Table
from ruleproof.table.text import normalised
from ruleproof.table.tokens import is_worded, tidied, tokens_sought, words_in

if TYPE_CHECKING:
    from lark import Token

    from ruleproof.export.sql.expression import Writer
    from ruleproof.export.sql.nodes import Node
    from ruleproof.language.conditions import Reader
    from ruleproof.language.syntax import SyntaxNode
    from ruleproof.language.usage import Usage

_MOST_WORDS = 2
# The prior spells a needle out. Its end, each letter from a to z and any other character have these shares.
_END = 1 / 8
_LETTER = 1 / 36
_OTHER = (1 - _END - len(string.ascii_lowercase) * _LETTER) / 0x110000


class ContainsOp(Operator):
    CONTAINS = "contains"
    LACKS = "does not contain"


def containing(table: Table, name: str, number: int) -> Condition:
    """For one of the needles of a column."""
    return Condition(name, ContainsOp.CONTAINS, table.contents[name].needle(number))


class Containing(ConditionKind):
    name = "containing"
    opposites = ((ContainsOp.CONTAINS, ContainsOp.LACKS),)
    grammar = r"""
        %extend predicate: (CONTAINS | DOES_NOT_CONTAIN | NOT CONTAINS) value -> containing
        CONTAINS.2: /(?ai:contains)\b/
        DOES_NOT_CONTAIN.2: /(?ai:does\s+not\s+contain)\b/
    """
    python_helper = CONTAINS
    tests_contents = True

    def passes(self, condition: Condition, table: Table) -> Mask:
        return table.contents[condition.column].holds(str(condition.value))

    def suits(self, condition: Condition, column_named: Callable[[str], Column]) -> bool:
        layout, needle = column_named(condition.column).layout, condition.value
        if layout is None or not isinstance(needle, str) or condition.other is not None:
            return False
        tokens = tokens_sought(needle, layout)
        return 1 <= len(tokens) <= _MOST_WORDS and all(tokens)

    def text(self, condition: Condition) -> str:
        return f"{name_text(condition.column)} {condition.op} {quoted_text(condition.value)}"

    def read(self, reader: "Reader", subject: "SyntaxNode", predicate: "SyntaxNode") -> Condition:
        keyword, *_, value = reader.tokens(predicate)
        op = ContainsOp.CONTAINS if keyword.type == "CONTAINS" else ContainsOp.LACKS
        if (column := reader.column_tested(subject, op)).layout is None:
            reader.refuse(subject, f"'{op}' takes free text or lists; --text or --list makes column {column.name!r} so")
        needle = normalised(tidied(reader.unquoted(value)))
        if column.layout == "words":
            words = " ".join(tokens_sought(needle, column.layout))
            if words and not is_worded(needle):
                reader.refuse(value, f"'{op}' sees only the words of free text, so this would test for {words!r}")
            needle = words
        condition = Condition(column.name, op, needle)
        if not self.suits(condition, reader.words.columns.__getitem__) or self._has_separator(needle, column):
            wanted = "one word, or two in a row" if column.layout == "words" else "one item"
            reader.refuse(value, f"'{op}' takes {wanted}; join several tests with 'and'")
        return condition

    def _has_separator(self, needle: str, column: Column) -> bool:
        return column.layout not in ("words", "array") and str(column.layout) in needle

    def python(self, condition: Condition, columns: Mapping[str, Column]) -> str:
        layout = columns[condition.column].layout
        assert layout is not None
        return f"contains({condition.column!r}, {layout!r}, {tokens_sought(str(condition.value), layout)!r})"

    def sql(self, condition: Condition, writer: "Writer") -> "Node":
        return writer.contains(writer.columns[condition.column], str(condition.value))

    def imply(self, usage: "Usage", name: "Token", predicate: "SyntaxNode") -> None:
        needle = usage.value_in(predicate)
        is_words = is_worded(needle) and len(words_in(needle)) <= _MOST_WORDS
        usage.contents(name, "words" if is_words else "array")

    def use(self, condition: Condition, use: Use) -> Use:
        needle = str(condition.value)
        finds_a_null = any(set(words_in(needle)) <= set(words_in(word)) for word in NULL_WORDS)
        return use._replace(needles=(*use.needles, needle), tests_nulls=use.tests_nulls or finds_a_null)

    def formula(self, condition: Condition, row: Any, policy: Any) -> Any:
        return row.cells[condition.column].has(str(condition.value))

    def prior(self, condition: Condition, columns: int) -> Description:
        shares = (_LETTER if letter in string.ascii_lowercase else _OTHER for letter in str(condition.value))
        return Description(math.log(columns) + BIT - math.log(_END) - sum(map(math.log, shares)), 0)

    def candidates_in(self, table: Table, columns: Sequence[Column]) -> Iterator[Condition]:
        for name in (column.name for column in columns if column.layout is not None):
            yield from (containing(table, name, number) for number in range(table.contents[name].needles.count))
