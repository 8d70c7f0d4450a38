"""A segment on all rows: its counts, and what is left of it once the conditions that chance explains are dropped."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ruleproof.guarantees.significance import Counts, Prices, score
from ruleproof.model.rules import Dnf
from ruleproof.model.rules.conditions import Condition, set_test
from ruleproof.model.rules.formulas import Term, all_hold
from ruleproof.queries.segments.design_effects import DesignEffects
from ruleproof.queries.segments.outcomes import Outcome
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.schema import Batch


class Atom(NamedTuple):
    """One literal: a condition, or one value of a set. `place` is the condition's in the segment."""

    place: int
    test: Condition


def atoms_of(term: Term) -> list[Atom]:
    return [Atom(place, test) for place, condition in enumerate(term) for test in condition.by_member or (condition,)]


def _patterns(atoms: Sequence[Atom], earlier: Dnf, outcome: Outcome, batch: Batch) -> tuple[Array, Array]:
    """For each combination of the atoms' truths, its weight at each level, and the sum of any amounts."""
    patterns, levels = np.zeros(batch.table.rows, np.uint16), len(outcome.shares)
    for bit, atom in enumerate(atoms):
        patterns |= atom.test.evaluate(batch.table).astype(np.uint16) << bit
    left, count = ~earlier.evaluate(batch.table), 1 << len(atoms)
    patterns, weights = patterns[left].astype(np.int64), None if batch.weights is None else batch.weights[left]
    by_level = np.bincount(patterns * levels + outcome.levels(batch)[left], weights, count * levels)
    amounts: Array = np.zeros(count)
    if batch.amounts is not None:
        amounts = np.bincount(patterns, batch.amounts[left] * (1 if weights is None else weights), count)
    return by_level.astype(np.int64).reshape(count, levels), amounts


def _differing(terms: Sequence[Term], earlier: Dnf, task: BinaryTask, batch: Batch) -> Array:
    """For each term, the rows left that it selects otherwise than the first does."""
    table = task.examples(batch).table
    left, rows = ~earlier.evaluate(table), [all_hold(term, table) for term in terms]
    return np.array([np.count_nonzero(left & (row != rows[0])) for row in rows])


class Part(NamedTuple):
    """Some rows of the table."""

    counts: Counts  # as the search has them
    rows: int
    amount: float  # the sum of a measurement


class Judged(NamedTuple):
    term: Term
    inside: Part
    whole: Part  # the rows that the earlier segments leave
    price: float
    is_whole: bool  # whether no condition was dropped
    design_effect: float
    log_p: float  # corrected

    @property
    def score(self) -> float:
        return score(self.inside.counts, self.whole.counts)


class _Patterns:
    """All that is needed to count any segment made of some of these atoms."""

    def __init__(self, atoms: list[Atom], weights: Array, amounts: Array, outcome: Outcome) -> None:
        self.atoms = atoms
        self.weights = weights
        self.amounts = amounts
        self.outcome = outcome

    def holding(self, atoms: Sequence[Atom]) -> Mask:
        patterns, holds = np.arange(len(self.weights)), np.ones(len(self.weights), bool)
        for place in {atom.place for atom in atoms}:
            holds &= patterns & sum(1 << self.atoms.index(atom) for atom in atoms if atom.place == place) != 0
        return holds

    def part(self, patterns: Mask) -> Part:
        by_level = self.weights[patterns].sum(axis=0)
        return Part(self.outcome.counts(by_level), int(by_level.sum()), float(self.amounts[patterns].sum()))

    def log_p_of(self, inside: Mask, among: Mask, design_effect: float) -> float:
        return self.outcome.log_p(self.weights[inside].sum(axis=0), self.weights[among].sum(axis=0), design_effect)

    def log_p(self, atom: Atom, atoms: Sequence[Atom], design_effect: float) -> float:
        """Among the rows that the other conditions pass, less those that other values of its set take."""
        elsewhere = [other for other in atoms if other.place != atom.place]
        fellows = [other for other in atoms if other.place == atom.place and other != atom]
        among = self.holding(elsewhere) & ~self.holding(fellows) if fellows else self.holding(elsewhere)
        return self.log_p_of(among & self.holding([atom]), among, design_effect)


def _term_of(term: Term, atoms: Sequence[Atom]) -> Term:
    conditions = []
    for place, condition in enumerate(term):
        tests = [atom.test for atom in atoms if atom.place == place]
        members = [member for member, test in zip(condition.members, condition.by_member, strict=True) if test in tests]
        if tests:
            conditions.append(set_test(condition.quantity, members) if members else condition)
    return tuple(conditions)


@dataclass(frozen=True)
class SignificanceTest:
    source: RowSource
    task: BinaryTask  # of a measurement, whether it is high
    outcome: Outcome
    prices: Prices
    confidence: float
    earlier: Dnf  # the segments whose rows are taken

    def _narrowed(self, terms: Sequence[Term]) -> RowSource:
        return self.source.narrowed(Dnf((*self.earlier.terms, *terms)).columns)

    @cached_property
    def design_effects(self) -> DesignEffects:
        return DesignEffects(self.source, self.task.label, self.earlier)

    def _effect_at(self, place: int, term: Term, atoms: Sequence[Atom]) -> float:
        own = _term_of(term, [atom for atom in atoms if atom.place == place])
        return self.design_effects.of(own, _term_of(term, [atom for atom in atoms if atom.place != place]))

    def _patterns(self, term: Term) -> _Patterns:
        atoms, unit = atoms_of(term), int(self.task.unit)
        parts = self._narrowed([term]).map(partial(_patterns, atoms, self.earlier, self.outcome))
        weights, amounts = (np.sum(of_batches, axis=0) * unit for of_batches in zip(*parts, strict=True))
        return _Patterns(atoms, weights, amounts, self.outcome)

    def rows_left(self) -> Part:
        patterns = self._patterns(())
        return patterns.part(patterns.holding([]))

    def judged(self, term: Term) -> Judged | None:
        """Its weakest literal is dropped for as long as that is not significant. None if what is left is not."""
        atoms, log_level = atoms_of(term), math.log1p(-self.confidence)
        patterns = self._patterns(term)
        while atoms:
            effects = {place: self._effect_at(place, term, atoms) for place in {atom.place for atom in atoms}}
            corrected = {
                atom: patterns.log_p(atom, atoms, effects[atom.place]) + self.prices.of_one_more(atom.test)
                for atom in atoms
            }
            weakest = max(corrected, key=corrected.__getitem__)
            if corrected[weakest] <= log_level:
                break
            atoms.remove(weakest)
        if not (kept := _term_of(term, atoms)):
            return None
        inside, whole, effect = patterns.holding(atoms), patterns.holding([]), self.design_effects.of(kept)
        price = self.prices.of_segment([atom.test for atom in atoms])
        if (log_p := patterns.log_p_of(inside, whole, effect) + price) > log_level:
            return None
        return Judged(
            kept,
            patterns.part(inside),
            patterns.part(whole),
            price,
            is_whole=atoms == patterns.atoms,
            design_effect=effect,
            log_p=log_p,
        )

    def select_alike(self, term: Term, others: Sequence[Term]) -> list[bool]:
        terms = [term, *others]
        differing = np.sum(list(self._narrowed(terms).map(partial(_differing, terms, self.earlier, self.task))), axis=0)
        return (differing[1:] == 0).tolist()
