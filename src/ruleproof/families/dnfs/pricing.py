"""Lower bounds and optimal covers from the linear relaxation of set cover over all prime terms.

Give each positive row a weight, and let a term's *value* be the weight it covers less a price for each literal. If no
term is worth more than v, each term of a rule with K terms and L literals is worth at least

    total weight - price * L - (K - 1) * v.

If that exceeds v there is no such rule. Otherwise few terms are worth so much: list them and solve the cover exactly.
The weights come from a floating-point program by column generation, but every bound is computed from whole numbers.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ruleproof.families.dnfs.kernels.primes import list_terms
from ruleproof.features.encoding import Cuts, Encoding, unpack
from ruleproof.runtime.budget import Budget
from ruleproof.search.covers import bits_at, cheapest_cover
from ruleproof.search.hints import Evidence
from ruleproof.search.incumbent import Incumbent, Steps
from ruleproof.solvers.highs import INFINITY, Program, SolverTrouble
from ruleproof.table.numbers import Array

_UNIT = 1 << 20
_TOLERANCE = 64
_MOST_LISTED_CELLS = 20_000_000
MOST_FEATURES = 20_000


class Weighting:
    """Weights on some positive rows, and the search for the terms that they make valuable."""

    def __init__(self, encoding: Encoding, rows: Array, weights: Array, price: int) -> None:
        self.encoding, self.rows, self.weights, self.price = encoding, rows, weights, price
        ranks = encoding.pos.ranks(rows).T
        self._order = np.ascontiguousarray(np.argsort(-ranks, axis=1, kind="stable"))
        self._heights = np.ascontiguousarray(np.take_along_axis(ranks, self._order, axis=1))
        self.total = int(weights.sum())
        self.node_work = 2e-7 + 4e-10 * len(encoding.neg.planes) * (len(encoding.neg.all) + 4) + 2e-10 * ranks.size

    def terms(
        self, least: int, nodes: int, most: int, budget: Budget, rising: bool = False, any_rows: bool = False
    ) -> tuple[Array, float, bool]:
        """Prime terms worth `least` or more, the work, and whether these are all."""
        encoding = self.encoding
        found = np.empty((most, len(encoding.top)), np.int64)
        positives = np.zeros_like(encoding.pos.all) if any_rows else encoding.pos.all
        count, visited, complete = list_terms(
            *encoding.arrays,
            positives,
            encoding.neg.all,
            self._order,
            self._heights,
            self.weights,
            self.price,
            least,
            encoding.rule_class.max_width or len(encoding.top),
            rising,
            nodes,
            budget.stop,
            found,
        )
        return found[:count], 2e-4 + visited * self.node_work, complete

    def evidence(self) -> Evidence:
        positions = self.encoding.examples.positions(self.encoding.pos.rows[self.rows])
        return Evidence(weights=tuple(zip(positions, self.weights.tolist(), strict=True)), price=self.price)


class _Master:
    """The relaxation over the terms and rows seen so far: of the number of terms, or of literals given `slots`
    terms.
    """

    def __init__(self, encoding: Encoding, slots: int | None) -> None:
        self.encoding, self.slots = encoding, slots
        self.program = Program(presolve="off")
        self.program.add_rows(np.zeros((1, 0)), -INFINITY, INFINITY if slots is None else slots)
        self.rows = np.zeros(0, np.int64)
        self.covers = np.zeros((0, len(encoding.pos.all)), np.uint64)
        self.terms: dict[bytes, Cuts] = {}

    def add_terms(self, terms: list[Cuts]) -> int:
        fresh = {term.tobytes(): term.copy() for term in terms if term.tobytes() not in self.terms}
        if fresh:
            self.terms |= fresh
            covers = np.array([self.encoding.pos.covered(term) for term in fresh.values()])
            costs = np.array([1 if self.slots is None else self.encoding.width(term) for term in fresh.values()])
            self.program.add_columns(
                costs, 0, INFINITY, np.hstack([np.ones((len(fresh), 1), bool), bits_at(covers, self.rows)])
            )
            self.covers = np.concatenate([self.covers, covers])
        return len(fresh)

    def add_rows(self, rows: Array) -> None:
        self.program.add_rows(np.ascontiguousarray(bits_at(self.covers, rows).T), 1)
        self.rows = np.concatenate([self.rows, rows])

    def solve(self, budget: Budget) -> Steps[tuple[Weighting, int]]:
        """The dual weights, and the value that a term must beat to improve the relaxation."""
        while True:
            if not self.program.solve(budget):
                raise SolverTrouble
            yield self.program.work + 5e-4
            values = self.program.values
            held = unpack(self.covers[values > 1e-9], len(self.encoding.pos))
            coverage = values[values > 1e-9].astype(np.float32) @ held
            if not len(short := np.flatnonzero(coverage < 1 - 1e-4)):
                break
            short = short[np.argsort(coverage[short], kind="stable")[:2000]]
            patterns = np.ascontiguousarray(np.packbits(bits_at(self.covers, short).T, axis=1))
            distinct = np.sort(np.unique(patterns.view(f"V{patterns.shape[1]}").ravel(), return_index=True)[1])
            self.add_rows(short[distinct[: 20 + len(self.rows) // 8]])
        duals = np.rint(self.program.duals * _UNIT).astype(np.int64)
        heavy = np.flatnonzero(duals[1:] > 0)
        weighting = Weighting(self.encoding, self.rows[heavy], duals[1:][heavy], 0 if self.slots is None else _UNIT)
        return weighting, (_UNIT if self.slots is None else max(0, -int(duals[0]))) + _TOLERANCE + len(heavy)


@dataclass
class CoverProof:
    encoding: Encoding
    incumbent: Incumbent
    best_terms: Callable[[], list[Cuts]]
    offer: Callable[[list[Cuts]], None]
    budget: Budget

    def steps(self) -> Steps[None]:
        try:
            master = _Master(self.encoding, None)
            yield from self._close(master, "terms", 0)
            if self.incumbent.fewest_terms:
                literals = _Master(self.encoding, self.incumbent.size[0])
                literals.add_terms(list(master.terms.values()))
                literals.add_rows(master.rows)
                yield from self._close(literals, "literals", 1)
        except SolverTrouble:
            return

    def _cover(self, terms: Array, master: _Master, target: int) -> Steps[bool]:
        """Offer the best cover by these terms that costs at most `target`, if there is one."""
        covers = np.array([self.encoding.pos.covered(term) for term in terms], np.uint64).reshape(
            -1, len(self.encoding.pos.all)
        )
        costs = np.ones(len(terms), np.int64) if master.slots is None else (terms < self.encoding.top).sum(axis=1)
        yield 3e-6 * len(terms)
        chosen = yield from cheapest_cover(
            covers, len(self.encoding.pos), costs, self.budget, lambda *_: None, master.slots, target
        )
        if chosen is not None:
            self.offer(list(terms[chosen]))
        return chosen is not None

    def _close(self, master: _Master, name: str, part: int) -> Steps[None]:
        bounds, nodes = self.incumbent.bounds, 2000

        def is_open() -> bool:
            return bounds[name] < self.incumbent.size[part]

        while is_open():
            master.add_terms(self.best_terms())
            weighting, worth = yield from master.solve(self.budget)
            better, work, complete = weighting.terms(worth + 1, nodes, 200, self.budget, rising=True)
            yield work
            if complete:
                if len(better):
                    held = (self.encoding.pos.ranks(weighting.rows) <= better[-1]).all(axis=1)
                    worth = int(weighting.weights[held].sum()) - weighting.price * self.encoding.width(better[-1])
                spare, each = (
                    (weighting.total, worth)
                    if master.slots is None
                    else (weighting.total - master.slots * worth, _UNIT)
                )
                bounds.prove(name, -(-spare // each), weighting.evidence)
            if not master.add_terms(list(better[-20:])):
                if complete:
                    break
                nodes *= 2
        most = max(1000, _MOST_LISTED_CELLS // max(1, len(self.encoding.top), len(self.encoding.pos.all)))
        guessed = False
        while is_open():
            target = bounds[name]
            least = weighting.total - weighting.price * target - ((master.slots or target) - 1) * worth
            listed, work, complete = weighting.terms(least, nodes, most, self.budget)
            yield work
            if complete and not (yield from self._cover(listed, master, target)):
                bounds.prove(name, target + 1, weighting.evidence)
            elif not complete:
                if not guessed and (work > 0.2 or len(listed) == most):  # a better rule may be among those at hand
                    guessed = True
                    yield from self._cover(np.array(list(master.terms.values())), master, self.incumbent.size[part] - 1)
                if len(listed) == most or nodes > 1 << 40:
                    return
                nodes *= 3
