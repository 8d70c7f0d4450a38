"""A lookup, as it is printed."""

from lark import Token

from ruleproof.families.lookups.rule import Lookup
from ruleproof.language.conditions import Reader, lone_value, nodes_in, values_in
from ruleproof.language.syntax import Mistake, SyntaxNode, unquoted
from ruleproof.language.vocabulary import is_missing_word
from ruleproof.table import spellings
from ruleproof.table.numbers import plain
from ruleproof.table.table import Cell, Column, Kind

GRAMMAR = r"""
%extend primary: LEFT formula (_COMMA formula)* _RIGHT _IN _LEFT_BRACE (row (_COMMA row)*)? _RIGHT_BRACE -> lookup
row: LEFT _values _RIGHT
"""


def _listed_cell(column: Column, token: Token) -> Cell:
    if is_missing_word(token):
        return None
    word = unquoted(token)
    number = None if column.kind is Kind.CATEGORICAL or token.type == "QUOTED" else spellings.number(word)
    return word if number is None else plain(number)


def read(tree: SyntaxNode, reader: Reader) -> Lookup | None:
    if tree.data != "lookup":
        return None
    columns, rows = list[Column](), []
    for part in nodes_in(tree):
        if part.data == "row" and len(values_in(part)) == len(columns):
            rows.append(tuple(map(_listed_cell, columns, values_in(part))))
        elif part.data == "row":
            raise Mistake(part, f"this row does not have {len(columns)} cells")
        elif (name := lone_value(part)) is not None:
            columns.append(reader.words.column(name))
        else:
            raise Mistake(part, "a column should stand here")
    rule = Lookup(tuple(column.name for column in columns), tuple(rows))
    if fault := rule.fault(reader.words.columns):
        raise Mistake(tree, fault)
    return rule
