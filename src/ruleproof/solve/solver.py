"""The search for one class on one table."""

import math
from dataclasses import replace
from itertools import islice

from ruleproof.model.evidence import Verdict
from ruleproof.model.findings import Preference
from ruleproof.model.rules import Rule, Size
from ruleproof.model.rules.conditions import Condition
from ruleproof.runtime.budget import Allowance, Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.outlook import Headway
from ruleproof.solve import exact, inexact
from ruleproof.solve.agreement import agreement
from ruleproof.solve.alternatives import SimplestRules, simplest_rules
from ruleproof.solve.answer import Answer
from ruleproof.solve.problem import Problem
from ruleproof.solve.reductions import Duality, for_untried_conditions
from ruleproof.solve.search import Search
from ruleproof.table.examples import Examples

_MOST_LITERALS_SUBSTITUTED = 30
_FEW_ROWS = 300  # in a table so small, the witness is worth as much as the best fit


class Solver:
    """It keeps what it has found, so each call goes on from the last.

    Each returns the best answer so far. All that an answer states is true, wherever the budget stopped the search.
    """

    def __init__(self, problem: Problem, *, shares_rows_with: "Solver | None" = None) -> None:
        """The other solver has the same table and task, and its work on the rows is not done again."""
        self.problem = problem
        self._duality = Duality(problem.rule_class, problem.source.schema.columns)
        self._primal = self._duality.problem(problem)
        self._search: Search = Search(self._primal, shares_rows_with._search if shares_rows_with else None)
        self.answer: Answer = self._search.answer(problem)

    def _renew_answer(self) -> Answer:
        answer = self._search.answer(self._primal)
        if answer.is_untried:
            answer = for_untried_conditions(answer, self._search.core.rows)
        self.answer = replace(answer, problem=self.problem, best=answer.best and self._duality.counted(answer.best))
        return self.answer

    def solve(self, budget: Budget) -> Answer:
        """All that the problem asks: the verdict, an irreducible witness, and the rule that it prefers."""
        return self._settle(budget, self.problem.prefer, shrinks_witness=True)

    def decide(self, budget: Budget, *, longest_wanted: float = math.inf) -> Answer:
        """Any rule that fits, or any witness. It may give up if the rule would have more literals than are wanted."""
        self._search.core.longest_wanted = longest_wanted
        answer = self._settle(budget, "any", shrinks_witness=False)
        self._search.core.longest_wanted = math.inf
        return answer

    def find_rule(self, budget: Budget, *, pointless_below: Size | None = None) -> Answer:
        """The rule that the problem prefers, with no care for the witness. An exact rule below that size ends it."""
        least = pointless_below or Size(0, 0)
        return self._settle(
            budget, self.problem.prefer, shrinks_witness=False, is_pointless=lambda best: best.size < least
        )

    def simplify(self, budget: Budget, *, longest_wanted: float = math.inf, patience: float = math.inf) -> Answer:
        """Like `solve`, for the simplest rule. It ends once that is proved to have more literals than are wanted, or
        after so much work without headway.
        """
        headway = Headway(budget, patience)

        def is_pointless(best: Incumbent) -> bool:
            is_too_long = (best.least_literals if best.has_fewest_terms else best.least_terms) > longest_wanted
            return is_too_long or headway.has_stalled(best)

        return self._settle(budget, "simplest", shrinks_witness=True, is_pointless=is_pointless)

    def shrink_witness(self, budget: Budget) -> Answer:
        if self.answer.is_untried or self.answer.witness is None:
            return self.answer
        exact.shrink_witness(self._search, budget)
        return self._renew_answer()

    def offer(self, rule: Rule) -> Answer:
        """Count a rule of the class that was found elsewhere, and keep it if it is the best."""
        if self._search.consider(self._duality.rule(rule), self.problem.allowed) > 0:
            inexact.count_forced_errors(self._search)
        self._back_verdict(Budget(seconds=0))
        return self._renew_answer()

    def exchange(self, rule: Rule) -> bool:
        """Put another rule of the class in the place of its exact one, if that fits as well."""
        if self.problem.source.tally(rule, self.problem.task).cost:
            return False
        self._search.keep_exact(self._duality.rule(rule))
        self._renew_answer()
        return True

    @property
    def share_of_rows(self) -> float:
        """Of the table's, that its learner sees."""
        return len(self._search.core.rows) / self.problem.source.rows

    def has_contradiction(self) -> bool:
        """Whether the table is known to have two equal rows with different labels, which no class fits."""
        core = self._search.core
        return core.whole and core.rows.contradiction() is not None

    def substitutes(self, limit: int) -> tuple[tuple[Condition, Condition], ...]:
        """Conditions of its exact rule, each with one on another column that could take its place."""
        best, core, turned = self._search.best, self._search.core, self._duality.condition
        if best is None or best.cost or best.size.literals > _MOST_LITERALS_SUBSTITUTED or not core.whole:
            return ()
        pairs = islice(core.learner.substitutes(best.rule), limit)
        return tuple((turned(condition), turned(substitute)) for condition, substitute in pairs)

    def alternatives(self, limit: int, budget: Budget) -> SimplestRules:
        """After `simplify`: up to so many rules that are as simple as its best."""
        rules, complete = simplest_rules(self._search.answer(self._primal), self._search.core, limit, budget)
        return SimplestRules(tuple(map(self._duality.rule, rules)), complete and not self.answer.is_untried)

    def agreement(self, rows: Examples, budget: Budget, *, until_first_doubt: bool = False) -> tuple[bool, ...]:
        """For as many of these new rows as there is time for: whether every rule that fits gives it its label."""
        return agreement(self._search.core, self._duality.examples(rows), budget, until_first_doubt=until_first_doubt)

    def _settle(
        self,
        budget: Budget,
        prefer: Preference,
        *,
        shrinks_witness: bool,
        is_pointless: exact.IsPointless | None = None,
    ) -> Answer:
        search, problem = self._search, self._primal
        if problem.allowed:
            allowed = None if problem.best_fit else problem.possibly_within
            self._fit_best(inexact.Aim(allowed, simplest=prefer == "simplest"), budget)
        else:
            self._decide_exactly(budget, prefer)
            if not search.fits_exactly:
                self._without_exact_rule(budget, prefer, shrinks_witness=shrinks_witness and not problem.is_untried)
            elif prefer == "simplest":
                exact.simplify(search, budget, is_pointless)
        self._back_verdict(budget)
        return self._renew_answer()

    def _decide_exactly(self, budget: Budget, prefer: Preference) -> None:
        if self.problem.best_fit:
            inexact.guess_first(self._search, budget)
            budget = budget.child(POLICY.deciding_before_best_fit)
        exact.decide(self._search, budget, specific=prefer == "specific")

    def _without_exact_rule(self, budget: Budget, prefer: Preference, *, shrinks_witness: bool) -> None:
        search, best_fit = self._search, self.problem.best_fit
        if shrinks_witness:
            is_slow = search.core.learner_kind.slow_witness and len(search.core.rows) > _FEW_ROWS
            allowance = POLICY.slow_witness_before_best_fit if is_slow else POLICY.witness_before_best_fit
            exact.shrink_witness(search, budget.child(allowance) if best_fit else budget)
        if best_fit and (search.best is None or not budget.over):
            self._fit_best(inexact.Aim(None, simplest=prefer == "simplest"), budget)

    def _fit_best(self, aim: inexact.Aim, budget: Budget) -> None:
        with budget.child(Allowance(f"fewest errors of {self.problem.rule_class.name}")) as fitting:
            inexact.fit_best(self._search, aim, fitting)

    def _back_verdict(self, budget: Budget) -> None:
        """A `none` that rests on a bound on the errors still needs its witness."""
        search, problem = self._search, self._primal
        if search.verdict(problem) is not Verdict.NONE or search.witness is not None:
            return
        if not problem.allowed:
            learner = search.core.learner
            if pair := learner.contradiction():
                exact.refute(search, learner, replace(pair, irreducible=search.rule_class.unrestricted))
            exact.decide(search, budget)
            exact.shrink_witness(search, budget)
        if search.witness is None:
            witness = inexact.witness_beyond(search, problem.possibly_within, budget)
            # With rounded weights, a row may be needed to clear the margin and not to clear the allowance.
            is_rounded = problem.possibly_within != problem.allowed
            search.witness = replace(witness, irreducible=False) if is_rounded else witness
