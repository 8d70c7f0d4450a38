"""A segment on all rows: its counts, and what is left of it once the conditions that chance explains are dropped."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ruleproof.guarantees.significance import Counts, Prices, log_fisher, score
from ruleproof.model.rules import Dnf
from ruleproof.model.rules.conditions import Condition, set_test
from ruleproof.model.rules.formulas import Term, all_hold
from ruleproof.queries.segments.design_effects import DesignEffects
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


def _patterns(atoms: Sequence[Atom], earlier: Dnf, task: BinaryTask, batch: Batch) -> Array:
    """For each combination of the atoms' truths, the weight of its negatives and of its positives."""
    examples = task.examples(batch)
    patterns = examples.labels.astype(np.uint16)
    for bit, atom in enumerate(atoms, 1):
        patterns |= atom.test.evaluate(examples.table).astype(np.uint16) << bit
    left = ~earlier.evaluate(examples.table)
    weights = None if batch.weights is None else examples.weights[left]
    return np.bincount(patterns[left], weights, 2 << len(atoms)).astype(np.int64).reshape(-1, 2)


def _differing(terms: Sequence[Term], earlier: Dnf, task: BinaryTask, batch: Batch) -> Array:
    """For each term, the rows left that it selects otherwise than the first does."""
    table = task.examples(batch).table
    left, rows = ~earlier.evaluate(table), [all_hold(term, table) for term in terms]
    return np.array([np.count_nonzero(left & (row != rows[0])) for row in rows])


class Judged(NamedTuple):
    term: Term
    inside: Counts
    whole: Counts
    price: float
    is_whole: bool  # whether no condition was dropped
    design_effect: float

    @property
    def score(self) -> float:
        return score(self.inside, self.whole)

    @property
    def log_p(self) -> float:
        """Corrected."""
        return min(0.0, log_fisher(self.inside, self.whole, self.design_effect) + self.price)


class _Patterns:
    """All that is needed to count any segment made of some of these atoms."""

    def __init__(self, atoms: list[Atom], weights: Array) -> None:
        self.atoms = atoms
        self.weights = weights

    def holding(self, atoms: Sequence[Atom]) -> Mask:
        patterns, holds = np.arange(len(self.weights)), np.ones(len(self.weights), bool)
        for place in {atom.place for atom in atoms}:
            holds &= patterns & sum(1 << self.atoms.index(atom) for atom in atoms if atom.place == place) != 0
        return holds

    def counts(self, patterns: Mask) -> Counts:
        negatives, positives = self.weights[patterns].sum(axis=0).tolist()
        return Counts(positives, positives + negatives)

    def log_p(self, atom: Atom, atoms: Sequence[Atom], design_effect: float) -> float:
        """Among the rows that the other conditions pass, less those that other values of its set take."""
        elsewhere = [other for other in atoms if other.place != atom.place]
        fellows = [other for other in atoms if other.place == atom.place and other != atom]
        among = self.holding(elsewhere) & ~self.holding(fellows) if fellows else self.holding(elsewhere)
        return log_fisher(self.counts(among & self.holding([atom])), self.counts(among), design_effect)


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
    task: BinaryTask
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

    def judged(self, term: Term) -> Judged | None:
        """Its weakest literal is dropped for as long as that is not significant. None if what is left is not."""
        atoms, log_level = atoms_of(term), math.log1p(-self.confidence)
        weights = np.sum(list(self._narrowed([term]).map(partial(_patterns, atoms, self.earlier, self.task))), axis=0)
        patterns = _Patterns(list(atoms), weights * int(self.task.unit))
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
        inside, whole = patterns.counts(patterns.holding(atoms)), patterns.counts(patterns.holding([]))
        price = self.prices.of_segment([atom.test for atom in atoms])
        if not (kept := _term_of(term, atoms)):
            return None
        judged = Judged(
            kept, inside, whole, price, is_whole=atoms == patterns.atoms, design_effect=self.design_effects.of(kept)
        )
        return judged if judged.log_p <= log_level else None

    def select_alike(self, term: Term, others: Sequence[Term]) -> list[bool]:
        terms = [term, *others]
        differing = np.sum(list(self._narrowed(terms).map(partial(_differing, terms, self.earlier, self.task))), axis=0)
        return (differing[1:] == 0).tolist()
