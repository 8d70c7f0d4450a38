"""Telling a rule that explains its rows from one that lists them."""

from ruleproof.model.rules import Rule

# A rule shorter than both of these is never said to memorise.
_MANY_LITERALS = 8
_MANY_TERMS = 3
# For each row
_LITERALS_A_ROW = 0.3
_TERMS_A_ROW = 0.5


def lists_rows(rule: Rule, rows: int) -> bool:
    """Whether the rule is nearly as long as so many rows."""
    terms, literals = rule.size
    by_literals = literals >= _MANY_LITERALS and literals > _LITERALS_A_ROW * rows
    by_terms = terms >= _MANY_TERMS and terms > _TERMS_A_ROW * rows
    return rule.memorises or by_literals or by_terms


def memorises(rule: Rule, rows: int, positives: int) -> bool:
    """Whether it is nearly as long as the rows of the rarer label, or of the only one."""
    return lists_rows(rule, min(positives, rows - positives) or rows)
