"""A scorecard, as people type it."""

import re

from lark import Token

from ruleproof.families.scorecards.rule import Award, Scorecard
from ruleproof.language.conditions import Reader, nodes_in, op_of, tokens_in, values_in
from ruleproof.language.syntax import Mistake, SyntaxNode
from ruleproof.model.rules.conditions import Op

GRAMMAR = r"""
%extend primary: POINTS award (_COMMA award)* _RIGHT_BRACE COMPARISON WORD -> scorecard
award: WORD _IF formula
POINTS.2: /(?ai:points)\s*\{/
"""


def _whole_number(token: Token) -> int:
    if re.fullmatch(r"[-+]?[0-9]{1,300}", text := token.replace("−", "-")) is None:
        raise Mistake(token, "a scorecard's points are whole numbers")
    return int(text)


def read(card: SyntaxNode, reader: Reader) -> Scorecard | None:
    if card.data != "scorecard":
        return None
    awards = [
        Award(reader.one_condition(nodes_in(node)[0], "a scorecard"), _whole_number(values_in(node)[0]))
        for node in nodes_in(card)
    ]
    (comparison,), (total,) = tokens_in(card, "COMPARISON"), values_in(card)
    if op_of(comparison) not in (Op.GE, Op.GT):
        raise Mistake(comparison, "a scorecard's total is compared with >= or >")
    needed = _whole_number(total) if op_of(comparison) is Op.GE else _whole_number(total) + 1
    return Scorecard(tuple(award for award in awards if award.points), needed)
