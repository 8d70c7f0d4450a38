"""The classes' verdicts under `auto`, from simple to rich, and the shortest exact rule among them."""

import math
from collections.abc import Callable
from dataclasses import replace

from ruleproof.model.classes import Restrictions, RuleClass, class_named
from ruleproof.model.evidence import Verdict
from ruleproof.model.rules import Cnf, Dnf, Rule
from ruleproof.runtime.budget import Allowance, Budget, even_share
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.candidates import MOST_HALFSPACE_FEATURES, in_narrowest_class
from ruleproof.selection.ladder import LADDER, RESTRICTED_LADDER, implied
from ruleproof.selection.question import Question
from ruleproof.selection.rich import around
from ruleproof.solve.answer import Answer
from ruleproof.solve.solver import Solver

_WITHIN_ALLOWANCE = ("conjunction", "disjunction", "dnf")  # the classes tried under `max_errors`
# A class that is known to fit is still searched, for a shorter rule, unless one of these fits.
_SHORTER_THAN = {
    "dnf": ("conjunction", "disjunction", "2-term-dnf"),
    "cnf": ("conjunction", "disjunction", "2-clause-cnf"),
}
_MAIN_CLASSES = ("conjunction", "disjunction", "halfspace", "dnf")
_FEW_LITERALS = 6
_SHORT_RULE_TERMS = 100
_CONDITIONS_A_WEIGHT = 2
_CONTENDER_FACTOR = 3  # an exact rule is simplified if it is at most so many times as long as the shortest,
_CONTENDER_LITERALS = 12  # and so many literals more
_PROMISING_DNF_LITERALS = 40


def _length(solver: Solver) -> float:
    if (best := solver.answer.best) is None:
        return math.inf
    return _CONDITIONS_A_WEIGHT * best.size.literals if solver.problem.rule_class.family.linear else best.size.literals


def _plainness(solver: Solver) -> tuple[float, bool, bool, int]:
    """The shortest first. Among equals a plain OR of few ANDs reads best, then an AND of ORs, then the other forms."""
    rule_class, rule = solver.problem.rule_class, solver.answer.rule
    is_and_of_ors = rule_class.dual and not rule_class.one_term
    return _length(solver), not isinstance(rule, Dnf | Cnf), is_and_of_ors, rule.size.terms


def _is_short(solver: Solver) -> bool:
    best = solver.answer.best
    return best is not None and best.size.terms <= _SHORT_RULE_TERMS


class Verdicts:
    """A solver for each class that has been tried."""

    def __init__(self, question: Question, budget: Budget, longest_wanted: float = math.inf) -> None:
        """On a noisy table, an exact rule of more literals than are wanted would only memorise its rows."""
        self.longest_wanted = longest_wanted
        self._is_aside = longest_wanted < math.inf
        self.question = question
        self.request = question.request
        self.budget = budget
        self._solvers: dict[str, Solver] = {}

    @property
    def answers(self) -> tuple[Answer, ...]:
        """But for a search that came to nothing, if its class's verdict follows from another's."""
        verdicts = self._verdicts

        def adds_nothing(name: str, answer: Answer) -> bool:
            is_empty = answer.verdict is Verdict.UNKNOWN and answer.best is None
            return is_empty and not self._is_restricted and implied(name, verdicts) is not None

        return tuple(solver.answer for name, solver in self._solvers.items() if not adds_nothing(name, solver.answer))

    @property
    def _verdicts(self) -> dict[str, Verdict]:
        return {name: solver.answer.verdict for name, solver in self._solvers.items()}

    def budget_for(self, work: float) -> Budget:
        """So much of the plan."""
        factor = POLICY.clock_factor_in_memory if self.question.source.in_memory else POLICY.clock_factor_streamed
        planned = max(work * self.budget.plan, POLICY.deciding_work * self.budget.root.plan)
        return self.budget.child(Allowance(work=work), seconds=factor * planned)

    def _solver(self, rule_class: RuleClass) -> Solver:
        if rule_class.name not in self._solvers:
            problem = replace(self.question.problem(rule_class), prefer="any", best_fit=False)
            self._solvers[rule_class.name] = Solver(problem, shares_rows_with=next(iter(self._solvers.values()), None))
        return self._solvers[rule_class.name]

    def _longest_wanted_of(self, solver: Solver) -> float:
        """With no limit on its terms' width, a greedy rule is often twice as long as it need be."""
        name, on_its_rows = solver.problem.rule_class.name, self.longest_wanted * solver.share_of_rows
        least = POLICY.least_dnf_literals if name == "dnf" else POLICY.least_exact_literals
        return max(least, on_its_rows * (POLICY.greedy_excess if name in ("dnf", "cnf") else 1))

    def decided(self, rule_class: RuleClass, work: float | None = None) -> Solver:
        """By default with the work that a candidate's class gets."""
        solver = self._solver(rule_class)
        work = work or (POLICY.deciding_aside_work if self._is_aside else POLICY.deciding_candidate_work)
        solver.decide(self.budget_for(work), longest_wanted=self._longest_wanted_of(solver))
        shrinking = POLICY.shrinking_aside_work if self._is_aside else POLICY.shrinking_share * work
        solver.shrink_witness(self.budget.child(POLICY.shrinking._replace(work=shrinking)))
        return solver

    @property
    def _exact(self) -> list[Solver]:
        return [solver for solver in self._solvers.values() if solver.answer.verdict is Verdict.FOUND]

    def shortest_exact(self, accepts: Callable[[Rule], bool] = lambda rule: True) -> Solver | None:
        return min((solver for solver in self._exact if accepts(solver.answer.rule)), key=_plainness, default=None)

    @property
    def _is_restricted(self) -> bool:
        return self.request.restrictions != Restrictions()

    def _is_worth_deciding(self, name: str) -> bool:
        if not self._solvers:
            return True  # one class is tried, however little time there is
        if self.budget.over or class_named(name).refusal(self.request.restrictions):
            return False
        if self.request.rich is not None and not class_named(name).takes_rich:
            return False
        is_wide = name == "halfspace" and self.question.source.schema.one_hot_columns > MOST_HALFSPACE_FEATURES
        if is_wide or (name == "halfspace" and self.request.without_sums):
            return False
        is_wide = len(self.question.source.schema.columns) > POLICY.wide_table
        if is_wide and name not in _MAIN_CLASSES and any(_length(each) <= _FEW_LITERALS for each in self._exact):
            return False  # each class is dear there, and none could do much better
        has_long_dnf = "dnf" in self._solvers and not _is_short(self._solvers["dnf"])
        if name == "cnf" and has_long_dnf and not self._is_restricted and not self._is_aside:
            return False
        verdicts = self._verdicts
        inference = None if self._is_restricted else implied(name, verdicts)
        if inference is None and not self._is_restricted:
            return True
        if inference is not None and (inference.verdict is Verdict.NONE or name not in _SHORTER_THAN):
            return False
        return all(verdicts.get(simpler) is not Verdict.FOUND for simpler in _SHORTER_THAN.get(name, ()))

    def climb(self) -> None:
        """Decide the classes from simple to rich, but for those whose verdict follows from another's."""
        for name in RESTRICTED_LADDER if self._is_restricted or self.request.rich is not None else LADDER:
            if name == "halfspace" and self._solvers["conjunction"].has_contradiction():
                self.decided(class_named("dnf"), POLICY.deciding_contradiction_work)  # which shows that no class fits
                return
            if self._is_worth_deciding(name):
                self.decided(class_named(name), self._work_for(name))

    def _work_for(self, name: str) -> float:
        if name in _MAIN_CLASSES:
            return POLICY.deciding_main_class_work
        if self._is_aside and class_named(name).max_terms:  # local search would have found a rule of so few terms
            return POLICY.refuting_few_terms_work
        return POLICY.deciding_work

    def simplify_contenders(self, share: float = 1.0) -> None:
        """With this share of the usual work."""
        if self.request.prefer == "any":
            return
        for solver in sorted(self._exact, key=_plainness):
            rule_class, shortest = solver.problem.rule_class, min(map(_length, self._exact))
            contends = _is_short(solver) and _length(solver) <= _CONTENDER_FACTOR * shortest + _CONTENDER_LITERALS
            if contends or rule_class.family.linear:
                promising = rule_class.name == "dnf" and _length(solver) <= _PROMISING_DNF_LITERALS
                work = POLICY.simplifying_promising_work if promising else POLICY.simplifying_work
                solver.simplify(self.budget_for(share * work), longest_wanted=shortest)

    def as_preferred(self, exact: Solver, budget: Budget, *, patience: float = math.inf) -> Solver:
        rule_class = exact.problem.rule_class
        if self.request.prefer == "simplest":
            exact.simplify(budget, patience=patience)
        elif self.request.prefer == "specific":
            specific = Solver(replace(exact.problem, prefer="specific", best_fit=False))
            if specific.solve(budget).best is not None:
                self._solvers[rule_class.name] = specific
                return specific
        return exact

    def speak_of(self, rule: Rule) -> bool:
        return rule.is_basic or self.request.rich is not None

    def for_rule(self, rule: Rule) -> "Verdicts":
        """These, or if they are over basic conditions and the rule is not, fresh ones over rich conditions."""
        if self.speak_of(rule):
            return self
        return Verdicts(around(rule, self.question, self.budget), self.budget, self.longest_wanted)

    def adopted(self, rule: Rule) -> Solver:
        """One whose best is the rule, or else an exact rule that is no longer.

        The verdict `found` goes only with a rule that fits. So if its narrowest class has a longer rule that does, the
        class is narrowed further, to rules of this length.
        """
        rule, rule_class = in_narrowest_class(rule)
        if self._solver(rule_class).offer(rule).verdict is not Verdict.FOUND:
            self.decided(rule_class)
        return self._no_longer_than(rule, rule_class)

    def holding(self, rule: Rule, rule_class: RuleClass) -> Solver:
        """The same, for a class that has been decided."""
        self._solver(rule_class).offer(rule)
        return self._no_longer_than(rule, rule_class)

    def _no_longer_than(self, rule: Rule, rule_class: RuleClass) -> Solver:
        solver = self._solver(rule_class)
        if solver.answer.rule.size.literals <= rule.size.literals:
            return solver
        self._solver(limited := rule_class.limited_to(rule.size.literals)).offer(rule)
        return self.decided(limited)

    def within_allowance(self) -> Solver:
        for done, name in enumerate(_WITHIN_ALLOWANCE):
            solver = self._solvers[name] = Solver(self.question.problem(class_named(name)))
            solver.solve(self.budget.child(even_share(len(_WITHIN_ALLOWANCE) - done)))
        return self.shortest_exact() or self._solvers[_WITHIN_ALLOWANCE[-1]]

    def shortest_fit(self) -> Solver:
        """The class with the shortest rule that is within the allowance, or else the last one tried."""
        if self.request.allowed(self.question.task):
            return self.within_allowance()
        self.climb()
        self.simplify_contenders()
        exact = self.shortest_exact()
        return self.as_preferred(exact, self.budget) if exact else list(self._solvers.values())[-1]
