"""From bounds that take the rows to be independent, to the promise that the table supports.

A bound is only ever widened here, or withheld. docs/derivations/related-rows.md gives the reasons.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ruleproof.guarantees.change import Rise, is_sorted_by_its_cells, latest_rate, rise_in
from ruleproof.guarantees.methods import FIXED_RULE, HELD_OUT, OCCAM, error_of_guessing, rounded_up
from ruleproof.guarantees.outcomes import Classifier, Figures, Outcomes, outcomes_in, outcomes_of
from ruleproof.guarantees.past import dated_in, from_now_on, is_time
from ruleproof.guarantees.splitting import Split
from ruleproof.guarantees.widening import limit_over_rows, limit_over_units, no_tighter_than
from ruleproof.model.findings import Guarantee
from ruleproof.model.rules import Dnf, Halfspace
from ruleproof.model.rules.quantities import Derivation
from ruleproof.sources.base import RowSource
from ruleproof.table.clustering import Clustering, clustering, clustering_in_time, in_spells, spell_length
from ruleproof.table.numbers import Array, Mask
from ruleproof.wording import rate

_RISE_LEVEL = 0.01
_BUNCHING_LEVEL = 0.001  # lower, as most files are in no order at all
_FEWEST_ERRORS_TO_BUNCH = 5
_FEWEST_ERRORS_TO_TEST = 30
_HIGH_CORRELATION = 0.2  # of the labels of one unit
_CLEAR_GAP = 3  # standard errors
_CYCLES = (Derivation.WEEKDAY, Derivation.HOUR)


class Promise(NamedTuple):
    guarantee: Guarantee | None = None
    withheld: str | None = None  # why there is none, if the rows show a reason


def _do_small_units_err_more(units: Figures) -> bool:
    """Then a new unit errs more than a new row does. The test for clustering looks mostly at the large units."""
    pooled, mean = units.errors.sum() / units.rows.sum(), np.mean(units.errors / units.rows)
    variance = pooled * (1 - pooled) * (np.mean(1 / units.rows) / len(units.rows) - 1 / units.rows.sum())
    return bool(variance > 0 and mean - pooled > _CLEAR_GAP * math.sqrt(variance))


def _in_spells(periods: Figures) -> Figures:
    if not len(periods.rows):
        return periods
    return Figures(*in_spells(np.array(periods), spell_length(periods.errors, periods.rows)))


@dataclass(frozen=True, eq=False)
class Behaviour:
    """How a classifier's errors go with the table's units, time and order."""

    classifier: Classifier
    source: RowSource

    @cached_property
    def _from_now_on(self) -> Classifier:
        """It counts only the rows after the dates that the rules test, as there they act as they will from now on."""
        later = dict.fromkeys(map(from_now_on, dated_in(self.classifier.rules, self.source.schema)))
        return replace(self.classifier, among=tuple(Dnf(((condition,),)) for condition in later))

    @cached_property
    def outcomes(self) -> Outcomes:
        return outcomes_of(self._from_now_on, self.source)

    @property
    def _has_time(self) -> bool:
        return self.source.schema.relations.time is not None

    @cached_property
    def _errors_by_unit(self) -> Clustering:
        units = self.outcomes.units
        return Clustering() if units is None else clustering(units.errors, units.rows)

    @cached_property
    def _errors_by_period(self) -> Clustering:
        periods = self.outcomes.periods
        return clustering_in_time(periods.errors, periods.rows) if self._has_time else Clustering()

    @property
    def design_effect(self) -> float:
        return max(self._errors_by_unit.design_effect, self._errors_by_period.design_effect)

    @cached_property
    def _units_matter(self) -> bool:
        """A rule that has memorised its units makes no errors on them, so the labels are tested too."""
        if (units := self.outcomes.units) is None:
            return False
        if len(units.rows) < 2 or self._errors_by_unit.is_beyond_chance:
            return True
        if _do_small_units_err_more(units):
            return True
        labels, has_few_errors = clustering(units.positives, units.rows), units.errors.sum() < _FEWEST_ERRORS_TO_TEST
        return labels.is_beyond_chance and (labels.correlation >= _HIGH_CORRELATION or bool(has_few_errors))

    @cached_property
    def _periods_matter(self) -> bool:
        """Two dates in a rule mark a spell that is over, and there may be another. A weekly round is no spell."""
        if not self._has_time:
            return False
        if self._errors_by_period.is_beyond_chance or len(self._from_now_on.among) > 1:
            return True
        conditions = (condition for rule in self.classifier.rules for condition in rule.conditions)
        if any(condition.derived in _CYCLES for condition in conditions):
            return False
        labels = clustering(self.outcomes.periods.positives, self.outcomes.periods.rows)
        return labels.is_beyond_chance and labels.correlation >= _HIGH_CORRELATION

    def change(self) -> str | None:
        """Why the next rows may be unlike these."""
        sums = (rule for rule in self.classifier.rules if isinstance(rule, Halfspace))
        if any(is_time(name, self.source.schema) for rule in sums for name in rule.columns):
            return "the rule weighs the time itself, so it will act differently later"
        periods = self.outcomes.periods
        if not self.outcomes.total.rows.sum():
            return "the rule tests a date that no row comes after, so it may act differently from now on"
        if (rise := self._rise(periods.errors, periods.rows)) is None:
            return None
        rates = f"{rate(rise.later)}, against {rate(rise.earlier)} before"
        if self._has_time:
            return f"the latest rows err more than the earlier ones ({rates}), so the source seems to be changing"
        return f"the errors bunch at the end of the table ({rates}); if its order means nothing, give --independent"

    def _rise(self, wrong: Array, among: Array) -> Rise | None:
        level = _RISE_LEVEL if self._has_time else _BUNCHING_LEVEL
        rise = rise_in(wrong, among, self._errors_by_unit.design_effect, level)
        return None if rise is None or (not self._has_time and is_sorted_by_its_cells(self.source)) else rise

    def _for_the_next_period(self, stated: Guarantee) -> Guarantee:
        """Precision or recall may fall while the error stays level, as when the label grows rarer."""
        periods = self.outcomes.periods
        if self._rise(periods.false_alarms, periods.picked) is not None:
            stated = replace(stated, precision_at_least=None)
        if self._rise(periods.misses, periods.positives) is not None:
            stated = replace(stated, recall_at_least=None)
        return no_tighter_than(stated, latest_rate, periods) if self._has_time else stated

    def _tested(self, stated: Guarantee, split: Split | None, rows: Callable[[Split], Mask | None]) -> Outcomes:
        """On the rows that back the bound."""
        if stated.method != HELD_OUT or split is None or (is_tested := rows(split)) is None:
            return self.outcomes
        table_rows = self.source.rows + len(self.source.left_out)
        return outcomes_in(self._from_now_on, self.source.schema, table_rows, split.drawn.take(is_tested))

    def widened(self, stated: Guarantee, split: Split | None) -> Guarantee | None:
        """None for a bound from rows dealt at random, where such rows are no fair test."""
        is_plain = not (self._units_matter or self._periods_matter or self._from_now_on.among)
        if stated.method not in (OCCAM, HELD_OUT, FIXED_RULE):
            return stated if is_plain else None
        pointed_at = self.source.rows - stated.rows if stated.method == OCCAM else 0
        design_effect = max(
            1.0 if self._units_matter else self._errors_by_unit.design_effect,
            1.0 if self._periods_matter else self._errors_by_period.design_effect,
        )
        if design_effect > 1 or self._from_now_on.among:
            total = self._tested(stated, split, lambda split: split.is_held_out).total
            stated = no_tighter_than(stated, partial(limit_over_rows, stated, design_effect, pointed_at), total)
        over_units = partial(limit_over_units, stated, pointed_at)
        if self._units_matter and (units := self._tested(stated, split, lambda split: split.is_of_new_unit).units):
            stated = replace(no_tighter_than(stated, over_units, units), unit="group", units=len(units.rows))
        if self._periods_matter:
            periods = _in_spells(self._tested(stated, split, lambda split: split.is_latest).periods)
            wider = no_tighter_than(stated, over_units, periods)
            is_the_wider = stated.unit == "row" or wider.error_at_most > stated.error_at_most
            stated = replace(wider, unit="period", units=len(periods.rows)) if is_the_wider else wider
        return self._for_the_next_period(stated)

    def _why_useless(self) -> str:
        if self._periods_matter and not self._units_matter:
            return "the rows of one period go together, and the bound over periods is no better than guessing"
        if self._units_matter:
            return "the rows of one unit go together, and the bound over units is no better than guessing"
        return "the rule tests a date, and too few rows come after it" if self._from_now_on.among else ""

    def promise(self, bounds: Iterable[Guarantee | None], errors: int, split: Split | None = None) -> Promise:
        """The best of the bounds, which hold together. `errors` are the classifier's on the table."""
        schema = self.source.schema
        guarantees = [replace(bound, units=bound.rows) for bound in bounds if bound is not None]
        is_related = schema.relations.has_units or self._has_time
        if not schema.relations.independent and (is_related or (guarantees and errors >= _FEWEST_ERRORS_TO_BUNCH)):
            if (change := self.change()) is not None:
                return Promise(withheld=change)
            useless = error_of_guessing(2 if self.classifier.fallback is None else len(schema.labels))
            widened = filter(None, [self.widened(guarantee, split) for guarantee in guarantees])
            guarantees = [
                each for each in widened if each.error_at_most < (1 if each.method == FIXED_RULE else useless)
            ]
            if not guarantees and is_related:
                return Promise(withheld=self._why_useless() or None)
        best = min(guarantees, key=lambda guarantee: guarantee.error_at_most, default=None)
        if best is not None and best.error_at_most < errors / self.source.rows:  # as the test rows were lucky
            best = replace(best, error_at_most=rounded_up(errors / self.source.rows))
        return Promise(best)
