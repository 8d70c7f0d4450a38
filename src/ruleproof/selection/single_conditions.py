"""The single conditions that catch most within a share or at a precision, found by trying every cut.

Local search prices errors, and so can pass over them.
"""

from collections.abc import Iterator
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from ruleproof.features.criteria import label_statistics
from ruleproof.features.encoding import Encoding
from ruleproof.features.space import FeatureSpace
from ruleproof.features.storage.histograms import Histograms
from ruleproof.model.classes import DerivedConditions, RuleClass, class_named
from ruleproof.model.findings import Confusion
from ruleproof.model.rules import Dnf, Rule
from ruleproof.model.rules.conditions import Condition
from ruleproof.runtime.budget import Budget
from ruleproof.selection.precision import SURENESS, PrecisionJudge
from ruleproof.solve.problem import Problem
from ruleproof.solve.solver import Solver
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array

_FEATURES_JUDGED = 20
_CUTS_JUDGED = 100  # of each, once a rough limit has let them through


def _rough_limit(hits: Array, rows: Array) -> Array:
    """Wilson's lower limit on a precision, which is a little above the exact one."""
    spread, share = NormalDist().inv_cdf(SURENESS) ** 2 / rows, (hits / rows).clip(0)
    return (share + spread / 2 - np.sqrt(spread * share * (1 - share) + spread**2 / 4)) / (1 + spread)


class SingleConditions:
    def __init__(self, rows: Examples, rule_class: RuleClass, rich: DerivedConditions | None) -> None:
        """Those that the class may use."""
        kinds = {name: getattr(rule_class, name) for name in ("ordered_only", "increasing", "decreasing")}
        conjunctions = class_named("monotone-conjunction" if rule_class.monotone else "conjunction")
        self._rows, self._everyone = rows, np.arange(len(rows))
        self._space = FeatureSpace(Encoding(rows, replace(conjunctions, rich=rich, **kinds)), Histograms)
        self._sums = self._space.storage.sums(self._everyone, label_statistics(rows.labels, rows.weights))
        self._alarms, self._hits = self._sums.inside
        self._flagged = self._alarms + self._hits

    def _condition(self, place: int) -> Condition:
        return self._space.condition(self._sums.literal(place), self._everyone)

    def _meeting(self, most_share: float, least_precision: float) -> Array:
        """Their places. Those that catch most come first, and of those the ones with fewest false alarms."""
        is_within = self._flagged <= most_share * self._sums.whole.sum()
        places = np.flatnonzero(is_within & (self._hits > 0) & (self._hits >= least_precision * self._flagged))
        return places[np.lexsort((self._alarms[places], -self._hits[places]))]

    def best(self, most_share: float, least_precision: float) -> list[Condition]:
        """On these rows. The list is empty if none meets both."""
        return [self._condition(place) for place in self._meeting(most_share, least_precision)[:1].tolist()]

    def surely_precise(self, most_share: float, judge: PrecisionJudge) -> Iterator[Condition]:
        """On each of the leading features, the best that the judge is sure of, or else the one that comes nearest."""
        meeting, a_unit = self._meeting(most_share, judge.least), judge.total / judge.mdl.total
        for feature in list(dict.fromkeys(self._sums.feature[meeting].tolist()))[:_FEATURES_JUDGED]:
            places = meeting[self._sums.feature[meeting] == feature]
            rule = Dnf(((self._condition(int(places[0])),),))  # every cut on it is as long to write
            hits, alarms = self._hits[places] * a_unit, self._alarms[places] * a_unit
            in_rows = judge.rows / judge.total
            limits = _rough_limit((hits - judge.hidden_alarms(rule)) * in_rows, (hits + alarms) * in_rows)
            likely = np.flatnonzero(limits >= judge.least)[:_CUTS_JUDGED].tolist()
            sure = (at for at in likely if judge.is_sure(rule, Confusion(hits[at], alarms[at], 0, 0)))
            yield self._condition(int(places[next(sure, limits.argmax())]))


def in_class(condition: Condition, rows: Examples, rule_class: RuleClass, budget: Budget) -> Rule | None:
    """A rule of the class that accepts the same of these rows, if it has one."""
    table = rows.table.only({*condition.columns, *rule_class.increasing, *rule_class.decreasing})
    if rule_class.rich is not None:
        derived = tuple(each for each in rule_class.rich.derived if set(each.columns) <= set(condition.columns))
        rule_class = replace(rule_class, rich=replace(rule_class.rich, derived=derived))
    answers = Examples(table, condition.evaluate(table), np.ones(len(rows), np.int64))
    best = Solver(Problem.on(answers, rule_class, 0)).solve(budget).best
    return best.rule if best is not None and not best.cost else None
