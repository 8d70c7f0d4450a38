"""Telling a rule that explains its rows from one that lists them."""

from ruleproof.model.rules import Lookup, Rule

# A rule shorter than both of these is never said to memorise.
_MANY_LITERALS = 8
_MANY_TERMS = 3
# Per row of the rarer label
_LITERALS_A_ROW = 0.3
_TERMS_A_ROW = 0.5


def memorises(rule: Rule, rows: int, positives: int) -> bool:
    """Whether the rule is nearly as long as the rows of the rarer label."""
    terms, literals = rule.size
    rarer = min(positives, rows - positives)
    by_literals = literals >= _MANY_LITERALS and literals > _LITERALS_A_ROW * rarer
    by_terms = terms >= _MANY_TERMS and terms > _TERMS_A_ROW * rarer
    return isinstance(rule, Lookup) or by_literals or by_terms
