"""The classes' verdicts under `auto`, from simple to rich, and the shortest exact rule among them."""

import math
from collections.abc import Callable
from dataclasses import replace

from ruleproof.model.classes import Restrictions, RuleClass, class_named
from ruleproof.model.evidence import Verdict
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Allowance, Budget, even_share
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.candidates import MOST_HALFSPACE_FEATURES, in_narrowest_class
from ruleproof.selection.ladder import LADDER, RESTRICTED_LADDER, implied
from ruleproof.selection.rich import around
from ruleproof.solve import Answer, Problem, Request, solve
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask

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


class Verdicts:
    def __init__(self, source: RowSource, task: BinaryTask, request: Request, budget: Budget) -> None:
        self.source = source
        self.task = task
        self.request = request
        self.budget = budget
        self.answers: dict[str, Answer] = {}

    def part(self, share: float) -> Budget:
        factor = POLICY.clock_factor_in_memory if self.source.in_memory else POLICY.clock_factor_streamed
        return self.budget.child(Allowance(work=share), seconds=factor * share * self.budget.plan)

    def _problem(self, rule_class: RuleClass) -> Problem:
        """Just the verdict. It resumes the class's search, or else shares the first class's work on the rows."""
        earlier = self.answers.get(rule_class.name) or next(iter(self.answers.values()), None)
        problem = self.request.problem(self.source, self.task, rule_class)
        return replace(problem, prefer="any", best_fit=False, earlier=earlier)

    def _solved(self, problem: Problem, budget: Budget) -> Answer:
        answer = self.answers[problem.rule_class.name] = solve(problem, budget)
        return answer

    def decided(self, rule_class: RuleClass, share: float = POLICY.deciding_candidate_work) -> Answer:
        answer = self._solved(replace(self._problem(rule_class), shrink_witness=False), self.part(share))
        if answer.witness is not None and not answer.witness.irreducible:
            answer = self._solved(self._problem(rule_class), self.part(POLICY.shrinking_share * share))
        return answer

    def _simplified(self, answer: Answer, budget: Budget) -> Answer:
        return self._solved(replace(self._problem(answer.problem.rule_class), prefer="simplest"), budget)

    @property
    def shortest_exact(self) -> Answer | None:
        return min(self._exact, key=_plainness, default=None)

    def shortest_exact_that(self, accepts: Callable[[Rule], bool]) -> Answer | None:
        accepted = (answer for answer in self._exact if answer.best and accepts(answer.best.rule))
        return min(accepted, key=_plainness, default=None)

    @property
    def _exact(self) -> list[Answer]:
        return [answer for answer in self.answers.values() if answer.verdict is Verdict.FOUND]

    @property
    def _is_restricted(self) -> bool:
        return self.request.restrictions != Restrictions()

    def _is_worth_deciding(self, name: str) -> bool:
        if not self.answers:
            return True  # one class is tried, however little time there is
        if self.budget.over or class_named(name).refusal(self.request.restrictions):
            return False
        if name == "halfspace" and self.source.schema.one_hot_columns > MOST_HALFSPACE_FEATURES:
            return False
        if name == "cnf" and "dnf" in self.answers and not self._is_restricted and not _is_short(self.answers["dnf"]):
            return False
        verdicts = {other: answer.verdict for other, answer in self.answers.items()}
        inference = None if self._is_restricted else implied(name, verdicts)
        if inference is None and not self._is_restricted:
            return True
        if inference is not None and (inference.verdict is Verdict.NONE or name not in _SHORTER_THAN):
            return False
        return all(verdicts.get(simpler) is not Verdict.FOUND for simpler in _SHORTER_THAN.get(name, ()))

    def climb(self) -> None:
        for name in RESTRICTED_LADDER if self._is_restricted else LADDER:
            if name == "halfspace" and self.answers["conjunction"].has_contradiction():
                self.decided(
                    class_named("dnf"), POLICY.deciding_contradiction_work
                )  # no class fits, which one verdict shows
                return
            if self._is_worth_deciding(name):
                self.decided(
                    class_named(name),
                    POLICY.deciding_main_class_work if name in ("conjunction", "dnf") else POLICY.deciding_work,
                )

    def simplify_contenders(self) -> None:
        if self.request.prefer == "any":
            return
        for answer in sorted(self._exact, key=_plainness):
            rule_class, shortest = answer.problem.rule_class, min(map(_length, self._exact))
            contends = _is_short(answer) and _length(answer) <= _CONTENDER_FACTOR * shortest + _CONTENDER_LITERALS
            if contends or rule_class.traits.linear:
                promising = rule_class.name == "dnf" and _length(answer) <= _PROMISING_DNF_LITERALS
                self._simplified(
                    answer, self.part(POLICY.simplifying_promising_work if promising else POLICY.simplifying_work)
                )

    def as_preferred(self, exact: Answer, budget: Budget) -> Answer:
        if self.request.prefer == "simplest":
            return self._simplified(exact, budget)
        if self.request.prefer == "specific":
            problem = self.request.problem(self.source, self.task, exact.problem.rule_class)
            specific = solve(replace(problem, best_fit=False), budget)
            if specific.best is not None:
                self.answers[problem.rule_class.name] = specific
                return specific
        return exact

    def _with_rule(self, rule: Rule, rule_class: RuleClass) -> Answer:
        return self._solved(replace(self._problem(rule_class), known_rule=rule), self.budget.child(work=0))

    def for_rule(self, rule: Rule) -> "Verdicts":
        """These, or for a rule that is not basic, fresh ones over rich conditions."""
        if rule.is_basic:
            return self
        return Verdicts(self.source, self.task, around(rule, self.source, self.request, self.budget), self.budget)

    def adopted(self, rule: Rule) -> Answer:
        """The rule as the answer for a class, or else an exact rule that is no longer.

        The verdict `found` goes only with a rule that fits. So if its narrowest class has a longer rule that does, the
        class is narrowed further, to rules of this length.
        """
        rule, rule_class = in_narrowest_class(rule)
        answer = self._with_rule(rule, rule_class)
        if answer.verdict is not Verdict.FOUND:
            answer = self.decided(rule_class)
        if answer.best is not None and answer.best.size.literals > rule.size.literals:
            rule_class = class_named(f"{rule.size.literals}-condition-{rule_class.name}")
            self._with_rule(rule, rule_class)
            answer = self.decided(rule_class)
        return answer

    def within_allowance(self) -> Answer:
        for done, name in enumerate(_WITHIN_ALLOWANCE):
            problem = self.request.problem(self.source, self.task, class_named(name))
            self._solved(problem, self.budget.child(even_share(len(_WITHIN_ALLOWANCE) - done)))
        return self.shortest_exact or self.answers[_WITHIN_ALLOWANCE[-1]]

    def shortest_fit(self) -> Answer:
        """The class with the shortest rule that is within the allowance, or else the last one tried."""
        if self.request.allowed(self.task):
            return self.within_allowance()
        self.climb()
        self.simplify_contenders()
        exact = self.shortest_exact
        return self.as_preferred(exact, self.budget) if exact else list(self.answers.values())[-1]
