"""Telling a rule from chance where it removes few errors.

A label may be common on some rows and still be the minority there. No rule then errs less than a constant on new rows,
but among those rows many a narrow range has a majority by chance, and seems to pay for its length. So a weak rule must
also beat the *tendency*: the two rates of the broad rule that balanced errors would give.
"""

from dataclasses import dataclass, replace

import numpy as np

from ruleproof.model.rules import Dnf, Rule
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.candidates import Searcher, plainly_written
from ruleproof.selection.description import DescriptionLength
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, Mask

_BROAD_LITERALS = 4
_UNITS = 2**40  # that each label weighs
_CERTAIN = 1e-12  # no rate is taken to be nearer to 0 or 1


def _rate(rows: Examples, among: Mask) -> float:
    return float(rows.weights[among & rows.labels].sum() / max(1, rows.weights[among].sum()))


def _nats(rows: Examples, rates: Array | float, mdl: DescriptionLength) -> float:
    """To write down the labels, given each row's chance of being positive."""
    chances = np.clip(np.where(rows.labels, rates, 1 - rates), _CERTAIN, None)
    return float(-(rows.weights * np.log(chances)).sum() * mdl.rows / mdl.total)


def evidence_for(rule: Rule, rows: Examples, mdl: DescriptionLength) -> float:
    """The nats saved by giving the rows that it accepts one rate, and the rest another."""
    accepted = rule.evaluate(rows.table)
    rates = np.where(accepted, _rate(rows, accepted), _rate(rows, ~accepted))
    return _nats(rows, _rate(rows, accepted | ~accepted), mdl) - _nats(rows, rates, mdl)


@dataclass(frozen=True)
class Tendency:
    """Where the rule holds the rarer label is commoner, and still the minority."""

    rule: Rule
    of_positives: bool  # whether those are the rarer
    inside: float
    outside: float

    def explains(self, rule: Rule, rows: Examples, mdl: DescriptionLength) -> bool:
        """Whether the rows that the rule gives the rarer label are no more surprising than it is long."""
        picked = rule.evaluate(rows.table) == self.of_positives
        examples = (rows if self.of_positives else rows.complement()).take(picked)
        expected = np.where(self.rule.evaluate(examples.table), self.inside, self.outside)
        surprise = _nats(examples, expected, mdl) - _nats(examples, _rate(examples, np.ones(len(examples), bool)), mdl)
        shared = tuple(condition for condition in self.rule.conditions if condition in rule.conditions)
        return surprise < mdl.rule(rule) - mdl.rule(Dnf((shared,)))


def tendency_in(rows: Examples, mdl: DescriptionLength, searcher: Searcher, budget: Budget) -> Tendency | None:
    weights = rows.label_weights
    if not all(weights.values()):
        return None
    of_positives = weights[True] <= weights[False]
    rarer = rows if of_positives else rows.complement()
    factors = np.where(rows.labels, _UNITS / weights[True], _UNITS / weights[False])
    balanced = replace(rarer, weights=np.ceil(rows.weights * factors).astype(np.int64), complement_of=None)
    dnf = replace(searcher.forms[0], rich=None)
    if not of_positives:
        dnf = replace(dnf, increasing=dnf.decreasing, decreasing=dnf.increasing)
    quick = replace(searcher, forms=(dnf,), most_literals=_BROAD_LITERALS)
    found = quick.search(balanced, None, POLICY.tendency_effort, budget)
    savings = {rule: evidence_for(rule, rarer, mdl) - mdl.rule(rule) for rule in plainly_written(found.rules)}
    best = max(savings, key=savings.__getitem__)
    accepted = best.evaluate(rows.table)
    inside, outside = _rate(rarer, accepted), _rate(rarer, ~accepted)
    is_tendency = best.size.literals and savings[best] > 0 and outside < inside < 1 / 2
    return Tendency(best, of_positives, inside, outside) if is_tendency else None
