"""The prior behind the Occam bound. docs/derivations/guarantees.md lists its factors, which sum to at most 1.

A saved guarantee names the version of its prior, and `verify` recomputes it. So a released version must never change: a
new form of rule or kind of condition needs a version of its own, with the weights shared out anew.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

from ruleproof.model.rules import Dnf, Rule
from ruleproof.model.rules.code_lengths import Description, count_nats
from ruleproof.model.rules.conditions import COMPARISONS, Condition
from ruleproof.model.rules.quantities import CALENDAR

# The share of each form, by version
_LATER_FORMS = {"dnf": 1 / 4, "cnf": 1 / 4, "list": 1 / 8, "halfspace": 1 / 8, "tree": 1 / 8, "scorecard": 1 / 8}
_FORMS = {1: {"dnf": 1 / 4, "cnf": 1 / 4, "list": 1 / 4, "halfspace": 1 / 4}, 2: _LATER_FORMS, 3: _LATER_FORMS}
# The share of each kind of condition. Sets of the parts of dates count among the latter.
_KINDS = {
    2: {"basic": 0.8, "difference": 0.04, "ratio": 0.04}
    | dict.fromkeys(["calendar", "sameness", "prefix", "set"], 0.03),
    3: {"basic": 0.8, "difference": 0.03, "ratio": 0.03, "containing": 0.04}
    | dict.fromkeys(["calendar", "sameness", "prefix", "set", "band"], 0.02),
}


def _form(rule: Rule, version: int) -> float:
    return -math.log(_FORMS[version][rule.form]) if rule.form in _FORMS[version] else math.inf


def _description(rule: Rule, version: int, columns: int, rows: int) -> Description:
    """But for the kinds of its conditions."""
    conditions = [condition.kind.prior(condition, columns) for condition in rule.conditions]
    pointers = 1 + sum(condition.pointers for condition in conditions)
    nats = _form(rule, version) + rule.structure_nats(columns) + sum(condition.nats for condition in conditions)
    return Description(nats + pointers * math.log(rows), pointers)


def _kind_nats(condition: Condition, version: int) -> float:
    share = _KINDS[version].get("calendar" if condition.derived in CALENDAR else condition.kind.name)
    return math.inf if share is None else -math.log(share)


def _version_1(rule: Rule, columns: int, rows: int) -> Description:
    return _description(rule, 1, columns, rows) if rule.is_basic else Description(math.inf, 0)


def _with_kinds(version: int, rule: Rule, columns: int, rows: int) -> Description:
    of_kinds = sum(_kind_nats(condition, version) for condition in rule.conditions)
    if of_kinds == math.inf:
        return Description(math.inf, 0)
    nats, pointers = _description(rule, version, columns, rows)
    return Description(nats + of_kinds, pointers)


PRIORS: dict[int, Callable[[Rule, int, int], Description]] = {1: _version_1} | {
    version: partial(_with_kinds, version) for version in _KINDS
}
LATEST_PRIOR = max(PRIORS)


def list_description(version: int, rules: Sequence[Rule], columns: int, rows: int) -> Description:
    """The number of lines, and each one's rule with its label. The last is the fallback, and lines of `false` go."""
    lines = [PRIORS[version](rule, columns, rows) for rule in rules if rule != Dnf(())]
    return Description(count_nats(len(lines)) + sum(line.nats for line in lines), sum(line.pointers for line in lines))


def threshold_nats(version: int, rules: Sequence[Rule], columns: int) -> float:
    """To write each of their comparisons anew. One that must point at a row cannot be."""
    nats = 0.0
    for condition in (condition for rule in rules for condition in rule.conditions if condition.op in COMPARISONS):
        own, pointers = condition.kind.prior(condition, columns)
        nats += math.inf if pointers else own + _kind_nats(condition, version)
    return nats
