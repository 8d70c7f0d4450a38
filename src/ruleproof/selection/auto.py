"""`auto`: decide the classes from simple to rich, then recommend the rule that should predict best."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from ruleproof.guarantees import occam
from ruleproof.guarantees.memorising import memorises
from ruleproof.model.classes import Family, RuleClass, class_named
from ruleproof.model.evidence import Verdict
from ruleproof.model.findings import Guarantee, HeldOut, Tradeoff
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.search.hints import Evidence
from ruleproof.search.incumbent import Incumbent, drain
from ruleproof.search.learner import InfeasibleSubset
from ruleproof.selection.ladder import LADDER, implied
from ruleproof.selection.tradeoff import FEWEST_ROWS, Candidate, Split, table_of
from ruleproof.solve.core import Search
from ruleproof.solve.inexact import adopt, fit_best
from ruleproof.solve.request import Request, search_class
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.examples import Examples

_TRUSTED_ERROR = 0.03  # an exact rule guaranteed to do so well needs no rivals
_MOST_HALFSPACE_FEATURES = 1000
_SHORTER_THAN = {
    "dnf": ("conjunction", "disjunction", "2-term-dnf"),
    "cnf": ("conjunction", "disjunction", "2-clause-cnf"),
}


@dataclass
class Choice:
    search: Search
    tried: list[Search] = field(default_factory=list)
    tradeoff: tuple[Tradeoff, ...] = ()
    held_out: Guarantee | None = None
    draw: HeldOut | None = None


def _length(search: Search) -> tuple[int, bool, bool, int]:
    """Fewest literals first, a weight counting as two; among equals a plain OR of few ANDs reads best."""
    family = search.rule_class.family
    (terms, literals) = search.rule.size if search.rule else (0, 1 << 60)
    return (
        literals * (1 + (family is Family.HALFSPACE)),
        family in (Family.HALFSPACE, Family.LIST),
        search.rule_class.dual and family is Family.DNF,
        terms,
    )


class Auto:
    def __init__(self, source: RowSource, task: BinaryTask, request: Request, budget: Budget, seconds: float) -> None:
        """`seconds` is the time limit as given, from which the shares of work are cut."""
        self.source = source
        self.task = task
        self.request = request
        self.budget = budget
        self.seconds = min(seconds, 1e6)
        self.searches: dict[str, Search] = {}
        self.core: Examples | None = None
        self.features = sum(len(column.categories) or 1 for column in source.schema.columns)

    def _part(self, share: float) -> Budget:
        """Work is the usual limit; the clock only steps in on a slow machine or a huge table."""
        return self.budget.part(self.seconds * share * (2 if self.source.in_memory else 8), self.seconds * share)

    def _decided(self, rule_class: RuleClass, share: float) -> Search:
        if (search := self.searches.get(rule_class.name)) is None:
            shared = self.core if Search.takes_all(self.source, rule_class) else None
            search = self.searches[rule_class.name] = Search(
                self.source, self.task, rule_class, self.request.seed, shared
            )
            self.core = search.core if search.whole and rule_class.family is not Family.HALFSPACE else self.core
        search.decide(self._part(share))
        search.shrink(self._part(share / 2))
        return search

    def _climb(self) -> None:
        for name in LADDER:
            verdicts = {other: search.verdict for other, search in self.searches.items()}
            if name == "halfspace" and self.core is not None and self.core.contradiction():
                self._decided(class_named("dnf"), 0.1)
                return
            known = implied(name, verdicts)
            may_be_shorter = name in _SHORTER_THAN and Verdict.FOUND not in map(verdicts.get, _SHORTER_THAN[name])
            if name == "cnf" and "dnf" in self.searches and not self._is_short(self.searches["dnf"]):
                continue
            if self.searches and (self.budget.over or (known and not (known[0] is Verdict.FOUND and may_be_shorter))):
                continue
            if name != "halfspace" or self.features <= _MOST_HALFSPACE_FEATURES:
                self._decided(class_named(name), 0.08 if name in ("conjunction", "dnf") else 0.025)

    def _is_short(self, search: Search) -> bool:
        return search.rule is not None and search.rule.size[0] <= 100

    def _shortest_exact(self) -> Search | None:
        found = sorted((s for s in self.searches.values() if s.verdict is Verdict.FOUND), key=_length)
        if self.request.prefer != "any":
            for search in found:
                if search.rule_class.family is Family.HALFSPACE or (
                    self._is_short(search) and _length(search)[0] <= 3 * min(map(_length, found))[0] + 12
                ):
                    search.simplify(
                        self._part(0.1 if search.rule_class.name == "dnf" and _length(search)[0] <= 40 else 0.02)
                    )
        return min(found, key=_length, default=None)

    def _trusted(self, exact: Search) -> bool:
        schema, rows = self.source.schema, self.source.rows
        if exact.rule is None or exact.rule.size[1] <= 2:
            return True
        if rows < FEWEST_ROWS:
            return not memorises(exact.rule, rows, sum(schema.counts[self.task.label : self.task.label + 1]))
        bound = occam.occam(exact.rule, 0, rows, len(schema.names), 0.95)
        return bound is not None and bound.error_at_most <= _TRUSTED_ERROR

    def _stand_in(self, exact: Search, split: Split) -> Candidate | None:
        """The exact rule has seen every row, so judge one that was learned the same way without the held-out ones."""
        learner = type(exact.learner)(exact.rule_class, split.training.distinct, self.request.seed)
        budget = self._part(0.06)
        incumbent = Incumbent(cost=0)
        with suppress(TimeUp):
            if not isinstance(rule := learner.decide(budget), InfeasibleSubset):
                incumbent.offer(exact.rule_class.size(rule), lambda: rule)
                drain(learner.simplify(incumbent, budget), budget)
        return split.judge(incumbent.build(), exact.rule_class) if incumbent.build else None

    def _finish(self, exact: Search) -> Search:
        if self.request.prefer == "simplest":
            exact.simplify(self.budget)
        elif self.request.prefer == "specific":
            search = search_class(self.source, self.task, exact.rule_class, self.request, self.budget)
            exact = self.searches[exact.rule_class.name] = search if search.rule is not None else exact
        return exact

    def _adopted(self, candidate: Candidate) -> Search | None:
        """The candidate as the answer for its class, unless the class turns out to fit exactly."""
        search = self._decided(candidate.rule_class, 0.05)
        if search.verdict is Verdict.FOUND:
            return None
        if adopt(search, candidate.rule) == 0:
            search.verdict = Verdict.FOUND
        search.prove_the_obvious(search.cost)
        search.thin()
        search.forced = search.core.netted()[1]
        search.bounds.prove("errors", search.forced, Evidence)
        search.anchor()
        return search

    def _weigh(self, exact: Search | None) -> Choice:
        split = Split(next(iter(self.searches.values())))
        stand_in = (
            self._stand_in(exact, split) if exact is not None and split.is_split and self._is_short(exact) else None
        )
        with_halfspaces = self.features <= _MOST_HALFSPACE_FEATURES
        candidates = split.candidates(self.budget.share(0.8), 0.17 * self.seconds, with_halfspaces)
        ranked = sorted(candidates, key=lambda c: (split.score(c), c.rule.size[0]))
        every = candidates + ([stand_in] if stand_in else [])
        for candidate in ranked:
            if (
                exact is not None
                and stand_in is not None
                and stand_in.held_out_error <= candidate.held_out_error
                and (stand_in.held_out_error <= 0.02 or split.score(stand_in) <= split.score(candidate))
            ):
                return Choice(self._finish(exact), tradeoff=table_of(every, stand_in), draw=split.draw)
            if (search := self._adopted(candidate)) is not None:
                if not split.is_split:
                    return Choice(search)
                bound = occam.held_out(
                    candidate.held_out_mistakes, len(split.held_out), len(candidates), self.request.confidence
                )
                return Choice(search, tradeoff=table_of(every, candidate), held_out=bound, draw=split.draw)
            if candidate.training_error == 0 and candidate.held_out_error == 0:
                break
        return Choice(self._finish(min((s for s in self.searches.values() if s.verdict is Verdict.FOUND), key=_length)))

    def _within_allowance(self) -> Choice:
        names = ("conjunction", "disjunction", "dnf")
        for left, name in zip((3, 2, 1), names, strict=True):
            self.searches[name] = search_class(
                self.source, self.task, class_named(name), self.request, self.budget.share(1 / left)
            )
        found = [search for search in self.searches.values() if search.verdict is Verdict.FOUND]
        if not found and self.searches["dnf"].rule is None:
            fit_best(self.searches["dnf"], self.budget, simplest=False)
        return Choice(min(found, key=_length, default=self.searches["dnf"]))

    def choose(self, exact_only: bool = False) -> Choice:
        if self.request.allowed(self.task):
            choice = self._within_allowance()
        else:
            self._climb()
            exact = self._shortest_exact()
            if exact is not None and (exact_only or self.budget.interrupted or self._trusted(exact)):
                choice = Choice(self._finish(exact))
            else:
                choice = Choice(list(self.searches.values())[-1]) if exact_only else self._weigh(exact)
        return replace(choice, tried=list(self.searches.values()))
