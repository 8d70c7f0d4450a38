"""Telling a rule that explains its rows from one that lists them."""

from ruleproof.model.rules import Lookup, Rule


def memorises(rule: Rule, rows: int, positives: int) -> bool:
    """Whether the rule is nearly as long as the rows of the rarer label."""
    terms, literals = rule.size
    rarer = min(positives, rows - positives)
    return isinstance(rule, Lookup) or (literals >= 8 and literals > 0.3 * rarer) or (terms >= 3 and 2 * terms > rarer)
