"""Local search for short DNFs that may err. It keeps the best rule at each number of literals.

Each rule that is kept is grown and cut back greedily, so a sound rule is there after a few steps. Once that gains
nothing, rules are mutated at random.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ruleproof.families.terms.moves import DnfMoves, PartialDnf, canonical, length
from ruleproof.features.encoding import Encoding
from ruleproof.runtime import costs
from ruleproof.search.incumbent import SolutionSink
from ruleproof.search.portfolio import Steps

_UNLIMITED = 1 << 30
_MUTATE_LONGEST = 0.25
_PROMISING_EXCESS = 2  # a draft is worth polishing if it beats the kept rule that is so many literals shorter


class Kept(NamedTuple):
    cost: int
    dnf: PartialDnf


class ParetoFront:
    def __init__(
        self, encoding: Encoding, moves: DnfMoves, sink: SolutionSink, found: Callable[[PartialDnf, int], None]
    ) -> None:
        """`found` hears each rule that is kept, and its cost. The keeper says how long a rule may be."""
        self.encoding = encoding
        self.moves = moves
        self.sink = sink
        self.found = found
        self.best: dict[int, Kept] = {}  # by literals
        self._to_grow: set[int] = set()
        self._to_cut: set[int] = set()

    @property
    def _most_literals(self) -> int:
        limits = (self.sink.most_literals, self.encoding.rule_class.max_literals)
        return min((most for most in limits if most is not None), default=_UNLIMITED)

    def _cost_within(self, literals: int) -> int:
        """Of the best rule that is no longer, or else of the best constant."""
        return min(kept.cost for size, kept in self.best.items() if size <= max(0, literals))

    def _consider(self, dnf: PartialDnf) -> None:
        """Keep it unless a shorter rule is as good, or one as long is better. Equals replace, to cross plateaus."""
        literals, cost = length(dnf), self.moves.cost(dnf)
        if literals > self._most_literals or not (dnf or self.encoding.has_empty_rule):
            return
        if any(kept.cost <= cost for size, kept in self.best.items() if size < literals):
            return
        rival = self.best.get(literals)
        if rival is not None and ((rival.cost, len(rival.dnf)) < (cost, len(dnf)) or rival.dnf == dnf):
            return
        if rival is None or cost < rival.cost:
            self._to_grow.add(literals)
            self._to_cut.add(literals)
        self.best = {size: kept for size, kept in self.best.items() if size < literals or kept.cost < cost}
        self.best[literals] = Kept(cost, dnf)
        self.found(dnf, cost)

    def _try(self, dnf: PartialDnf) -> None:
        """If it is too long but promising, it is cut back first."""
        moves = self.moves
        if moves.cost(dnf) > self._cost_within(length(dnf) - _PROMISING_EXCESS):
            return
        dnf = moves.settled(canonical(dnf))
        while length(dnf) > self._most_literals:
            dnf = min(filter(lambda candidate: length(candidate) < length(dnf), moves.shorter(dnf)), key=moves.cost)
        self._consider(canonical(dnf))

    def _best_of_each_length(self, dnfs: Iterable[PartialDnf]) -> list[PartialDnf]:
        worst_first = sorted(dnfs, key=self.moves.cost, reverse=True)
        return [dnf for _, dnf in sorted({length(dnf): dnf for dnf in worst_first}.items())]

    def _step(self) -> None:
        moves, most = self.moves, self._most_literals
        self._to_grow &= {literals for literals in self.best if literals < most}
        self._to_cut &= self.best.keys()
        if self._to_grow:
            self._to_grow.remove(literals := min(self._to_grow))
            dnfs = self._best_of_each_length(moves.longer(self.best[literals].dnf if literals else ()))
        elif self._to_cut:
            self._to_cut.remove(literals := max(self._to_cut))
            dnfs = self._best_of_each_length(moves.shorter(self.best[literals].dnf))
        else:
            lengths = sorted(literals for literals in self.best if literals <= most)
            at = -1 if moves.random.random() < _MUTATE_LONGEST else moves.random.integers(len(lengths))
            dnfs = [moves.mutated(self.best[lengths[at]].dnf)]
        for dnf in dnfs:
            self._try(dnf)

    def _work(self) -> float:
        return self.moves.literals.spent() + costs.STEP

    def steps(self, starts: Iterable[PartialDnf] = ()) -> Steps[None]:
        """The first step offers the constants, the best single literal, and `starts` as they are."""
        self._consider(((),))
        self._consider(())
        if not len(self.encoding.features):
            return
        if (literal := self.moves.literals.best(self.moves.literals.everyone).literal) is not None:
            self._consider(((literal,),))
        starts = [canonical(dnf) for dnf in starts]
        for dnf in starts:
            self._consider(dnf)
        yield self._work()
        for dnf in starts:
            self._try(dnf)
            yield self._work()
        while True:
            self._step()
            yield self._work()
