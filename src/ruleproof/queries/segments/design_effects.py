"""How many rows of a segment are as much evidence as one, where rows belong together."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ruleproof.guarantees.outcomes import Classifier, Figures, Outcomes, outcomes_of
from ruleproof.guarantees.past import is_dated
from ruleproof.model.rules import Dnf
from ruleproof.model.rules.conditions import Op
from ruleproof.model.rules.formulas import Term
from ruleproof.selection.description import effective_rows
from ruleproof.sources.base import RowSource
from ruleproof.sources.rows_left import rows_left
from ruleproof.sources.sparse import COPIES
from ruleproof.table.clustering import Clustering, clustering, clustering_in_time, in_spells, spell_length

_FEWEST_UNITS = 3  # a segment whose positives lie in fewer whole units is only another name for them
_MOST_OF_A_UNIT = 0.5
_ORDINARY_PERIODS = 0.9  # the quantile of their rates above which a period may be an outage of its own


def _effect(units: Figures, labels: Clustering) -> float:
    """Moulton's factor: it grows with how the labels go with the units, and with how the segment does."""
    if not labels.is_beyond_chance:
        return 1.0
    return 1 + labels.correlation * (clustering(units.picked, units.rows).design_effect - 1)


def _effect_on_a_pattern(units: Figures) -> float:
    labels, hits = clustering(units.positives, units.rows), units.picked - units.false_alarms
    has_few_units = effective_rows(hits.sum(), (hits**2).sum()) < _FEWEST_UNITS
    takes_them_whole = (hits * units.picked / units.rows).sum() >= _MOST_OF_A_UNIT * hits.sum()
    return _effect(units, labels._replace(correlation=1.0) if has_few_units and takes_them_whole else labels)


def _effect_on_a_name(units: Figures, highest_quantile: float = 1.0) -> float:
    """A unit or a spell that is named must stand out among the others, so only those show how much units differ."""
    others, rates = units.picked == 0, units.positives / units.rows
    if others.mean() <= 1 / 2:
        return _effect_on_a_pattern(units)
    others &= rates <= np.quantile(rates[others], highest_quantile)
    return _effect(units, clustering(units.positives[others], units.rows[others]))


def _effect_of_copies(units: Figures) -> float:
    """A segment takes all the copies of a row or none, and one label may have been copied more than the other."""
    hits = units.picked - units.false_alarms
    return float((hits**2).sum() / hits.sum()) if hits.any() else 1.0


def _with_rows(figures: Figures) -> Figures:
    """A unit may have only rows of no weight."""
    return Figures(*np.array(figures)[:, figures.rows > 0])


@dataclass(frozen=True)
class DesignEffects:
    source: RowSource
    label: int
    earlier: Dnf  # the segments whose rows are taken

    @cached_property
    def _left(self) -> RowSource:
        return rows_left(self.source, self.earlier) if self.earlier.terms else self.source

    def _outcomes(self, inside: Term, among: Term, source: RowSource) -> Outcomes:
        classifier = replace(Classifier.of(Dnf((inside,)), self.label), among=(Dnf((among,)),), by_weight=True)
        return outcomes_of(classifier, source)

    @cached_property
    def do_labels_cluster(self) -> bool:
        """Among the rows left."""
        relations = self.source.schema.relations
        if not relations.has_units and relations.time is None:
            return False
        outcomes = self._outcomes((), (), self._left)
        units, periods = outcomes.units, outcomes.periods
        by_unit = units is not None and clustering(units.positives, units.rows).is_beyond_chance
        return by_unit or (
            relations.time is not None and clustering_in_time(periods.positives, periods.rows).is_beyond_chance
        )

    def of(self, inside: Term, among: Term = ()) -> float:
        """For the test of these conditions, among the rows that pass those."""
        if not self.do_labels_cluster:
            return 1.0
        schema, outcomes, effects = self.source.schema, self._outcomes(inside, among, self._left), [1.0]
        if outcomes.units is not None:
            names_units = any(each.column == schema.relations.group and each.op in (Op.EQ, Op.IN) for each in inside)
            effects.append((_effect_on_a_name if names_units else _effect_on_a_pattern)(_with_rows(outcomes.units)))
            if schema.relations.has_copies or schema.relations.group == COPIES:
                effects.append(_effect_of_copies(outcomes.units))
        if schema.relations.time is not None and len((periods := _with_rows(outcomes.periods)).rows):
            if any(is_dated(condition, schema) for condition in inside):
                effects.append(_effect_on_a_name(periods, _ORDINARY_PERIODS))
            else:
                spells = in_spells(np.array(periods), spell_length(periods.positives, periods.rows))
                effects.append(_effect_on_a_pattern(Figures(*spells)))
        return max(effects)
