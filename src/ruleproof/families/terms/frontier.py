"""Local search for short DNFs that may err. It keeps the best rule at each number of literals.

Each rule that is kept is grown and cut back greedily, so a sound rule is there after a few steps. Once that gains
nothing, rules are mutated at random.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ruleproof.families.terms.drafts import Draft, Drafter, canonical, length
from ruleproof.features.encoding import Encoding
from ruleproof.runtime import costs
from ruleproof.search.incumbent import Keeper
from ruleproof.search.portfolio import Steps

_UNLIMITED = 1 << 30
_MUTATE_LONGEST = 0.25
_PROMISING_EXCESS = 2  # a draft is worth polishing if it beats the kept rule that is so many literals shorter


class Kept(NamedTuple):
    cost: int
    draft: Draft


class Frontier:
    def __init__(
        self, encoding: Encoding, drafter: Drafter, keeper: Keeper, found: Callable[[Draft, int], None]
    ) -> None:
        """`found` hears each rule that is kept, and its cost. The keeper says how long a rule may be."""
        self.encoding = encoding
        self.drafter = drafter
        self.keeper = keeper
        self.found = found
        self.best: dict[int, Kept] = {}  # by literals
        self._to_grow: set[int] = set()
        self._to_cut: set[int] = set()

    @property
    def _most_literals(self) -> int:
        limits = (self.keeper.most_literals, self.encoding.rule_class.max_literals)
        return min((most for most in limits if most is not None), default=_UNLIMITED)

    def _cost_within(self, literals: int) -> int:
        """Of the best rule that is no longer, or else of the best constant."""
        return min(kept.cost for own, kept in self.best.items() if own <= max(0, literals))

    def _consider(self, draft: Draft) -> None:
        """Keep it unless a shorter rule is as good, or one as long is better. Equals replace, to cross plateaus."""
        literals, cost = length(draft), self.drafter.cost(draft)
        if literals > self._most_literals or not (draft or self.encoding.has_empty_rule):
            return
        if any(kept.cost <= cost for own, kept in self.best.items() if own < literals):
            return
        rival = self.best.get(literals)
        if rival is not None and ((rival.cost, len(rival.draft)) < (cost, len(draft)) or rival.draft == draft):
            return
        if rival is None or cost < rival.cost:
            self._to_grow.add(literals)
            self._to_cut.add(literals)
        self.best = {own: kept for own, kept in self.best.items() if own < literals or kept.cost < cost}
        self.best[literals] = Kept(cost, draft)
        self.found(draft, cost)

    def _try(self, draft: Draft) -> None:
        """If it is too long but promising, it is cut back first."""
        drafter = self.drafter
        if drafter.cost(draft) > self._cost_within(length(draft) - _PROMISING_EXCESS):
            return
        draft = drafter.settled(canonical(draft))
        while length(draft) > self._most_literals:
            draft = min(filter(lambda own: length(own) < length(draft), drafter.shorter(draft)), key=drafter.cost)
        self._consider(canonical(draft))

    def _best_of_each_length(self, drafts: Iterable[Draft]) -> list[Draft]:
        worst_first = sorted(drafts, key=self.drafter.cost, reverse=True)
        return [draft for _, draft in sorted({length(draft): draft for draft in worst_first}.items())]

    def _step(self) -> None:
        drafter, most = self.drafter, self._most_literals
        self._to_grow &= {literals for literals in self.best if literals < most}
        self._to_cut &= self.best.keys()
        if self._to_grow:
            self._to_grow.remove(literals := min(self._to_grow))
            drafts = self._best_of_each_length(drafter.longer(self.best[literals].draft if literals else ()))
        elif self._to_cut:
            self._to_cut.remove(literals := max(self._to_cut))
            drafts = self._best_of_each_length(drafter.shorter(self.best[literals].draft))
        else:
            lengths = sorted(literals for literals in self.best if literals <= most)
            at = -1 if drafter.random.random() < _MUTATE_LONGEST else drafter.random.integers(len(lengths))
            drafts = [drafter.mutated(self.best[lengths[at]].draft)]
        for draft in drafts:
            self._try(draft)

    def _work(self) -> float:
        work, self.drafter.literals.work = self.drafter.literals.work, 0.0
        return work + costs.STEP

    def steps(self, starts: Iterable[Draft] = ()) -> Steps[None]:
        """The first step offers the constants, the best single literal, and `starts` as they are."""
        self._consider(((),))
        self._consider(())
        if not len(self.encoding.features):
            return
        if (literal := self.drafter.literals.best(self.drafter.literals.everyone).literal) is not None:
            self._consider(((literal,),))
        starts = [canonical(draft) for draft in starts]
        for draft in starts:
            self._consider(draft)
        yield self._work()
        for draft in starts:
            self._try(draft)
            yield self._work()
        while True:
            self._step()
            yield self._work()
