"""`auto`: decide the classes from simple to rich, then recommend the rule that should predict best."""

import math
from dataclasses import dataclass, replace

from ruleproof.guarantees import occam
from ruleproof.guarantees.memorising import memorises
from ruleproof.model.classes import RuleClass, class_named
from ruleproof.model.evidence import Verdict
from ruleproof.model.findings import Guarantee, HeldOut, Tradeoff
from ruleproof.runtime.budget import Budget
from ruleproof.selection.ladder import LADDER, implied
from ruleproof.selection.tradeoff import FEWEST_ROWS, Candidate, Split, table_of
from ruleproof.solve import Answer, Problem, Request, solve
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask

_MOST_HALFSPACE_FEATURES = 1000
_WITHIN_ALLOWANCE = ("conjunction", "disjunction", "dnf")  # the classes tried under `max_errors`
# A class that is known to fit is still searched, for a shorter rule, unless one of these fits.
_SHORTER_THAN = {
    "dnf": ("conjunction", "disjunction", "2-term-dnf"),
    "cnf": ("conjunction", "disjunction", "2-clause-cnf"),
}
_SHORT_RULE_TERMS = 100
_CONDITIONS_A_WEIGHT = 2
_CONTENDER_FACTOR = 3  # an exact rule is simplified if it is at most so many times as long as the shortest,
_CONTENDER_LITERALS = 12  # and so many literals more
_PROMISING_DNF_LITERALS = 40
# An exact rule needs no rivals if it is so short, or is guaranteed to do so well.
_TRUSTED_LITERALS = 2
_TRUSTED_ERROR = 0.03
_TRUSTED_CONFIDENCE = 0.95
_NEARLY_PERFECT = 0.02  # a held-out error at which a tie goes to the exact rule, however long it is
# Work, as shares of the time limit. The clock steps in only at some times as much, on a slow machine or a huge table.
_DECIDING = 0.025
_DECIDING_MAIN = {"conjunction": 0.08, "dnf": 0.08}
_DECIDING_CONTRADICTION = 0.1
_DECIDING_CANDIDATE = 0.05
_SHRINKING = 0.5  # of the share for deciding
_SIMPLIFYING = 0.02
_SIMPLIFYING_PROMISING_DNF = 0.1
_STAND_IN = 0.06
_CANDIDATES_A_CLASS = 0.17
_CANDIDATES_TIME = 0.8  # of the time left
_CLOCK_FACTOR_IN_MEMORY = 2
_CLOCK_FACTOR_STREAMED = 8
_LONGEST_LIMIT = 1e6


@dataclass(frozen=True)
class Recommendation:
    answer: Answer
    tried: tuple[Answer, ...] = ()
    tradeoff: tuple[Tradeoff, ...] = ()
    draw: HeldOut | None = None
    held_out_guarantee: Guarantee | None = None


def _length(answer: Answer) -> float:
    if answer.best is None:
        return math.inf
    literals = answer.best.size.literals
    return _CONDITIONS_A_WEIGHT * literals if answer.problem.rule_class.traits.linear else literals


def _plainness(answer: Answer) -> tuple[float, bool, bool, int]:
    """The shortest first. Among equals a plain OR of few ANDs reads best, then an AND of ORs, then the other forms."""
    rule_class, best = answer.problem.rule_class, answer.best
    is_formula = best is not None and best.rule.form in ("dnf", "cnf")
    return (
        _length(answer),
        not is_formula,
        rule_class.dual and not rule_class.one_term,
        best.rule.size.terms if best else 0,
    )


def _is_short(answer: Answer) -> bool:
    return answer.best is not None and answer.best.size.terms <= _SHORT_RULE_TERMS


class Auto:
    def __init__(self, source: RowSource, task: BinaryTask, request: Request, budget: Budget, seconds: float) -> None:
        """`seconds` is the time limit as given, from which the shares of work are cut."""
        self.source = source
        self.task = task
        self.request = request
        self.budget = budget
        self.seconds = min(seconds, _LONGEST_LIMIT)
        self.answers: dict[str, Answer] = {}
        self.with_halfspaces = source.schema.one_hot_columns <= _MOST_HALFSPACE_FEATURES

    def _part(self, share: float) -> Budget:
        factor = _CLOCK_FACTOR_IN_MEMORY if self.source.in_memory else _CLOCK_FACTOR_STREAMED
        return self.budget.part(self.seconds * share * factor, self.seconds * share)

    def _problem(self, rule_class: RuleClass) -> Problem:
        """Just the verdict. It resumes the class's search, or else shares the first class's work on the rows."""
        earlier = self.answers.get(rule_class.name) or next(iter(self.answers.values()), None)
        problem = self.request.problem(self.source, self.task, rule_class)
        return replace(problem, prefer="any", best_fit=False, earlier=earlier)

    def _solved(self, problem: Problem, budget: Budget) -> Answer:
        answer = self.answers[problem.rule_class.name] = solve(problem, budget)
        return answer

    def _decided(self, rule_class: RuleClass, share: float) -> Answer:
        answer = self._solved(replace(self._problem(rule_class), shrink_witness=False), self._part(share))
        if answer.witness is not None and not answer.witness.irreducible:
            answer = self._solved(self._problem(rule_class), self._part(_SHRINKING * share))
        return answer

    def _simplified(self, answer: Answer, budget: Budget) -> Answer:
        return self._solved(replace(self._problem(answer.problem.rule_class), prefer="simplest"), budget)

    @property
    def _exact(self) -> list[Answer]:
        return [answer for answer in self.answers.values() if answer.verdict is Verdict.FOUND]

    def _is_worth_deciding(self, name: str) -> bool:
        if not self.answers:
            return True  # one class is tried, however little time there is
        if self.budget.over:
            return False
        if name == "halfspace" and not self.with_halfspaces:
            return False
        if name == "cnf" and "dnf" in self.answers and not _is_short(self.answers["dnf"]):
            return False
        verdicts = {other: answer.verdict for other, answer in self.answers.items()}
        inference = implied(name, verdicts)
        if inference is None:
            return True
        if inference.verdict is Verdict.NONE or name not in _SHORTER_THAN:
            return False
        return all(verdicts.get(simpler) is not Verdict.FOUND for simpler in _SHORTER_THAN[name])

    def _has_contradiction(self) -> bool:
        return next(iter(self.answers.values())).has_contradiction()

    def _climb_ladder(self) -> None:
        for name in LADDER:
            if name == "halfspace" and self._has_contradiction():  # then no class fits, which one verdict shows
                self._decided(class_named("dnf"), _DECIDING_CONTRADICTION)
                return
            if self._is_worth_deciding(name):
                self._decided(class_named(name), _DECIDING_MAIN.get(name, _DECIDING))

    def _simplify_contenders(self) -> None:
        for answer in sorted(self._exact, key=_plainness):
            rule_class, shortest = answer.problem.rule_class, min(map(_length, self._exact))
            contends = _is_short(answer) and _length(answer) <= _CONTENDER_FACTOR * shortest + _CONTENDER_LITERALS
            if contends or rule_class.traits.linear:
                promising = rule_class.name == "dnf" and _length(answer) <= _PROMISING_DNF_LITERALS
                self._simplified(answer, self._part(_SIMPLIFYING_PROMISING_DNF if promising else _SIMPLIFYING))

    def _shortest_exact(self) -> Answer | None:
        self._climb_ladder()
        if self.request.prefer != "any":
            self._simplify_contenders()
        return min(self._exact, key=_plainness, default=None)

    def _is_trusted(self, exact: Answer) -> bool:
        if exact.best is None or exact.best.size.literals <= _TRUSTED_LITERALS:
            return True
        rule, rows = exact.best.rule, self.source.rows
        if rows < FEWEST_ROWS:
            return not memorises(rule, rows, self.source.rows_of(self.task))
        bound = occam.occam(rule, 0, rows, len(self.source.schema.names), _TRUSTED_CONFIDENCE)
        return bound is not None and bound.error_at_most <= _TRUSTED_ERROR

    def _as_preferred(self, exact: Answer) -> Answer:
        if self.request.prefer == "simplest":
            return self._simplified(exact, self.budget)
        if self.request.prefer == "specific":
            problem = self.request.problem(self.source, self.task, exact.problem.rule_class)
            specific = solve(replace(problem, best_fit=False), self.budget)
            if specific.best is not None:
                self.answers[problem.rule_class.name] = specific
                return specific
        return exact

    def _adopted(self, candidate: Candidate) -> Answer | None:
        """The candidate as the answer for its class, unless the class turns out to fit exactly."""
        if self._decided(candidate.rule_class, _DECIDING_CANDIDATE).verdict is Verdict.FOUND:
            return None
        problem = replace(self._problem(candidate.rule_class), known_rule=candidate.rule)
        return self._solved(problem, self.budget.part(work=0))

    def _weigh(self, exact: Answer | None) -> Recommendation:
        split = Split(self.source, self.task, self.request.seed, balanced=self.request.balanced)
        stand_in = None
        if exact is not None and split.draw is not None and _is_short(exact):
            stand_in = split.stand_in(exact.problem.rule_class, self._part(_STAND_IN))
        budget, work = self.budget.share(_CANDIDATES_TIME), _CANDIDATES_A_CLASS * self.seconds
        candidates = split.candidates(budget, work, with_halfspaces=self.with_halfspaces)
        every = [*candidates, stand_in] if stand_in else candidates

        def beats(one: Candidate, other: Candidate) -> bool:
            if one.held_out_error > other.held_out_error:
                return False
            return one.held_out_error <= _NEARLY_PERFECT or split.score(one) <= split.score(other)

        for candidate in sorted(candidates, key=lambda each: (split.score(each), each.rule.size.terms)):
            if exact is not None and stand_in is not None and beats(stand_in, candidate):
                return Recommendation(self._as_preferred(exact), tradeoff=table_of(every, stand_in), draw=split.draw)
            answer = self._adopted(candidate)
            if answer is None:
                if candidate.training_error == 0 and candidate.held_out_error == 0:
                    break
                continue
            if split.draw is None:
                return Recommendation(answer)
            confidence = self.request.confidence
            guarantee = occam.held_out(candidate.held_out_mistakes, len(split.held_out), len(candidates), confidence)
            tradeoff = table_of(every, candidate)
            return Recommendation(answer, tradeoff=tradeoff, draw=split.draw, held_out_guarantee=guarantee)
        return Recommendation(self._as_preferred(min(self._exact, key=_plainness)))

    def _within_allowance(self) -> Answer:
        for done, name in enumerate(_WITHIN_ALLOWANCE):
            problem = self.request.problem(self.source, self.task, class_named(name))
            self._solved(problem, self.budget.share(1 / (len(_WITHIN_ALLOWANCE) - done)))
        return min(self._exact, key=_plainness, default=self.answers[_WITHIN_ALLOWANCE[-1]])

    def _recommendation(self) -> Recommendation:
        if self.request.allowed(self.task):
            return Recommendation(self._within_allowance())
        exact = self._shortest_exact()
        if exact is not None and (self.budget.interrupted or self._is_trusted(exact)):
            return Recommendation(self._as_preferred(exact))
        return self._weigh(exact)

    def recommend(self) -> Recommendation:
        recommendation = self._recommendation()
        return replace(recommendation, tried=tuple(self.answers.values()))

    def shortest_fit(self) -> Answer:
        """The class with the shortest rule that is within the allowance, or else the last one tried."""
        if self.request.allowed(self.task):
            return self._within_allowance()
        exact = self._shortest_exact()
        return self._as_preferred(exact) if exact else list(self.answers.values())[-1]
