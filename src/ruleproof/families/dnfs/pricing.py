"""Lower bounds and optimal covers from the linear relaxation of set cover over all prime terms, by column generation.

Give each positive row a weight, and let a term's *value* be the weight it covers less a price for each literal. The
terms of a fitting rule with L literals are together worth at least total weight - price * L. So if no term is worth
more than v, which is 0 or more, each term of a rule with at most K terms is worth at least

    total weight - price * L - (K - 1) * v.

If that exceeds v there is no such rule. Otherwise few terms are worth so much: list them and solve the cover exactly.
The weights come from a floating-point program, but the values are whole numbers, and any weights give a true bound.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ruleproof.families.dnfs.primes import Weighting
from ruleproof.features.encoding import CutVector, Encoding, Members
from ruleproof.features.packing import bits_at, distinct_lines, unpack
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.search.bounds import EXACT_RULES, Measure, Scope
from ruleproof.search.covers import cheapest_cover
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.portfolio import Steps
from ruleproof.solvers.highs import INFINITY, Program, SolverTrouble
from ruleproof.table.numbers import Array

MOST_FEATURES = 20_000
_UNIT = 1 << 20  # a dual weight of 1, as a whole number
_TOLERANCE = 64  # by which a term's value must beat the relaxation's, beyond a unit of rounding for each row
_IN_USE = 1e-9
_COVERED = 1 - 1e-4
_ROWS_EXAMINED = 2000
_ROWS_ADDED = 20  # and an eighth of those already in
_FIRST_NODES = 2000
_MOST_NODES = 1 << 40
_MOST_IMPROVING = 200
_TERMS_ADDED = 20
_FEWEST_LISTED = 1000
_MOST_LISTED_CELLS = 20_000_000
_WORK_BEFORE_GUESSING = 0.2


class _Duals(NamedTuple):
    weighting: Weighting
    most_value: int  # a term that is worth more would improve the relaxation


class _Master:
    """The relaxation over the terms and rows seen so far: of the terms, or of the literals within `most_terms`."""

    def __init__(self, encoding: Encoding, most_terms: int | None) -> None:
        self.encoding = encoding
        self.most_terms = most_terms
        self.program = Program(presolve="off")
        self.program.add_rows(np.zeros((1, 0)), -INFINITY, INFINITY if most_terms is None else most_terms)
        self.members = np.zeros(0, np.int64)
        self.covers = np.zeros((0, len(encoding.pos.all)), np.uint64)
        self.terms: dict[bytes, CutVector] = {}

    def costs_of(self, terms: Array) -> Array:
        return np.ones(len(terms), np.int64) if self.most_terms is None else (terms < self.encoding.top).sum(axis=1)

    def add_terms(self, terms: list[CutVector]) -> int:
        fresh = {term.tobytes(): term.copy() for term in terms if term.tobytes() not in self.terms}
        if fresh:
            self.terms |= fresh
            covers = np.array([self.encoding.pos.covered(term) for term in fresh.values()])
            entries = np.hstack([np.ones((len(fresh), 1), bool), bits_at(covers, self.members)])
            self.program.add_columns(self.costs_of(np.array(list(fresh.values()))), 0, INFINITY, entries)
            self.covers = np.concatenate([self.covers, covers])
        return len(fresh)

    def add_rows(self, members: Members) -> None:
        self.program.add_rows(np.ascontiguousarray(bits_at(self.covers, members).T), 1)
        self.members = np.concatenate([self.members, members])

    def _least_covered(self) -> Members:
        """Positives that the fractional solution covers less than once, no two of them by the same terms."""
        values = self.program.values
        in_use = values > _IN_USE
        coverage = values[in_use].astype(np.float32) @ unpack(self.covers[in_use], len(self.encoding.pos))
        short = np.flatnonzero(coverage < _COVERED)
        if not len(short):
            return short
        short = short[np.argsort(coverage[short], kind="stable")[:_ROWS_EXAMINED]]
        firsts = distinct_lines(bits_at(self.covers, short).T)
        return short[np.sort(firsts)[: _ROWS_ADDED + len(self.members) // 8]]

    def solve(self, budget: Budget) -> Steps[_Duals]:
        while True:
            if not self.program.solve(budget):
                raise SolverTrouble
            yield self.program.work + costs.MASTER_ROUND
            short = self._least_covered()
            if not len(short):
                break
            self.add_rows(short)
        duals = np.rint(self.program.duals * _UNIT).astype(np.int64)
        on_count, weights = duals[0], duals[1:]
        heavy = np.flatnonzero(weights > 0)
        price, worth = (0, _UNIT) if self.most_terms is None else (_UNIT, max(0, -int(on_count)))
        weighting = Weighting(self.encoding, self.members[heavy], weights[heavy], price)
        return _Duals(weighting, worth + _TOLERANCE + len(heavy))


def _rounded_up(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


@dataclass
class CoverProof:
    encoding: Encoding
    incumbent: Incumbent
    best_terms: Callable[[], list[CutVector]]
    offer: Callable[[list[CutVector]], None]
    budget: Budget
    _nodes: int = _FIRST_NODES

    def steps(self) -> Steps[None]:
        with suppress(SolverTrouble):
            of_terms = _Master(self.encoding, None)
            yield from self._close_gap(of_terms)
            if self.incumbent.has_fewest_terms and not self.encoding.has_sets:  # a set can be shorter than any prime
                of_literals = _Master(self.encoding, self.incumbent.size.terms)
                of_literals.add_terms(list(of_terms.terms.values()))
                of_literals.add_rows(of_terms.members)
                yield from self._close_gap(of_literals)

    def _gap(self, master: _Master) -> range:
        """The counts, of terms or literals, that are neither ruled out nor reached."""
        if master.most_terms is None:
            return range(self.incumbent.least_terms, self.incumbent.size.terms)
        return range(self.incumbent.least_literals, self.incumbent.size.literals)

    def _prove(self, master: _Master, at_least: int, weighting: Weighting) -> None:
        if master.most_terms is None:
            self.incumbent.bounds.prove(Measure.TERMS, at_least, EXACT_RULES, weighting.evidence)
        else:
            scope = Scope(most_errors=0, most_terms=master.most_terms)
            self.incumbent.bounds.prove(Measure.LITERALS, at_least, scope, weighting.evidence)

    def _close_gap(self, master: _Master) -> Steps[None]:
        self._nodes = _FIRST_NODES
        duals = yield from self._generate_columns(master)
        if duals is not None:
            yield from self._enumerate(master, duals)

    def _generate_columns(self, master: _Master) -> Steps[_Duals | None]:
        """Add valuable terms until none improves the relaxation. Then no term is worth more than is returned."""
        while self._gap(master) and self._nodes <= _MOST_NODES:
            master.add_terms(self.best_terms())
            weighting, most_value = yield from master.solve(self.budget)
            least = most_value + 1
            better = weighting.rising(least, _FIRST_NODES, _MOST_IMPROVING, self.budget, cheapest_first=True)
            yield better.work
            if not better.complete and not len(better.terms):
                better = weighting.rising(least, self._nodes, _MOST_IMPROVING, self.budget, cheapest_first=False)
                yield better.work
            if better.complete:
                if len(better.terms):
                    most_value = weighting.value(better.terms[-1])
                if master.most_terms is None:  # total <= K * v
                    self._prove(master, _rounded_up(weighting.total, most_value), weighting)
                else:  # total - price * L <= K * v
                    spare = weighting.total - master.most_terms * most_value
                    self._prove(master, _rounded_up(spare, weighting.price), weighting)
            if not master.add_terms(list(better.terms[-_TERMS_ADDED:])):
                if better.complete:
                    return _Duals(weighting, most_value)
                self._nodes *= 4
        return None

    def _enumerate(self, master: _Master, duals: _Duals) -> Steps[None]:
        """For each count from the bound up, list every term that a rule of that count could have, and try to cover."""
        weighting, guessed = duals.weighting, False
        most = max(_FEWEST_LISTED, _MOST_LISTED_CELLS // max(1, len(self.encoding.top), len(self.encoding.pos.all)))
        while self._gap(master) and self._nodes <= _MOST_NODES:
            target = self._gap(master).start
            terms = target if master.most_terms is None else master.most_terms
            least = weighting.total - weighting.price * target - (terms - 1) * duals.most_value
            listed = weighting.primes(least, self._nodes, most, self.budget)
            yield listed.work
            if listed.complete:
                covered = yield from self._cover(master, listed.terms, target)
                if not covered:
                    self._prove(master, target + 1, weighting)
                continue
            too_many = len(listed.terms) == most
            if not guessed and (too_many or listed.work > _WORK_BEFORE_GUESSING):
                guessed = True  # a better rule may be among the terms at hand
                yield from self._cover(master, np.array(list(master.terms.values())), self._gap(master).stop - 1)
            if too_many:
                return
            self._nodes *= 3

    def _cover(self, master: _Master, terms: Array, target: int) -> Steps[bool]:
        """Offer the best cover by these terms that costs at most `target`, and say whether there is one."""
        pos = self.encoding.pos
        covers = np.array([pos.covered(term) for term in terms], np.uint64).reshape(-1, len(pos.all))
        yield costs.TERM_COVER * len(terms)
        chosen = yield from cheapest_cover(
            covers, len(pos), master.costs_of(terms), self.budget, most_items=master.most_terms, most_cost=target
        )
        if chosen is not None:
            self.offer(list(terms[chosen]))
        return chosen is not None
