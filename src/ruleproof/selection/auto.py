"""`auto`: recommend the rule that best explains the table, whatever its class.

Short rules are sought first, so that there is a good answer at every moment. The classes' verdicts follow, and an exact
rule among them wins if it is a shorter description than the best short rule with its exceptions.
"""

from dataclasses import dataclass, replace

from ruleproof import limits
from ruleproof.guarantees.memorising import memorises
from ruleproof.model.classes import Restrictions, class_named
from ruleproof.model.evidence import Verdict
from ruleproof.model.findings import Guarantee, HeldOut, Tradeoff
from ruleproof.model.rules import Halfspace, Rule
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.candidates import Candidate
from ruleproof.selection.precision import Reached, highest_recall
from ruleproof.selection.tendencies import Tendency
from ruleproof.selection.tradeoff import ShortRules
from ruleproof.selection.verdicts import Verdicts
from ruleproof.solve import Answer, Problem, Request, solve
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask


@dataclass(frozen=True)
class Recommendation:
    answer: Answer
    tried: tuple[Answer, ...] = ()
    tradeoff: tuple[Tradeoff, ...] = ()
    draw: HeldOut | None = None
    tested: Guarantee | None = None  # from rows that the rule never saw
    ended: bool = True  # the search for short rules did, of itself
    searched_rows: int | None = None
    best_precision: float | None = None  # that was seen, where the precision asked for was not reached
    may_be_chance: bool = False  # the rule that reached it is longer than its evidence
    tendency: Tendency | None = None

    def exchanged(self, answer: Answer, tested: Guarantee) -> "Recommendation":
        """For an exact rule of the same size. The one that it replaces stands in for it on the held-out rows."""
        rule = answer.best.rule if answer.best else None
        tradeoff = (
            replace(row, rule=rule, stand_in=row.stand_in or row.rule) if row.chosen and row.rule != rule else row
            for row in self.tradeoff
        )
        tried = (answer if own is self.answer else own for own in self.tried)
        return replace(self, answer=answer, tried=tuple(tried), tradeoff=tuple(tradeoff), tested=tested)


def _for_precision(answer: Answer, reached: Reached) -> Recommendation:
    return Recommendation(
        answer,
        ended=reached.ended,
        searched_rows=reached.searched_rows,
        best_precision=reached.best_precision,
        may_be_chance=reached.may_be_chance and answer.best is not None and answer.best.cost > 0,
    )


def most_precise_of_class(problem: Problem, request: Request, budget: Budget) -> Recommendation:
    """For `min_precision` with a named class. An exact rule has the highest recall of all."""
    problem = replace(problem, best_fit=False)
    reached = highest_recall(problem.source, problem.task.label, request, budget.child(POLICY.precision_search))
    answer = solve(problem, budget.child(POLICY.deciding_for_precision))
    if answer.verdict is not Verdict.FOUND and reached.rule is not None:
        answer = solve(replace(problem, known_rule=reached.rule, earlier=answer), budget.child(work=0))
    return _for_precision(answer, reached)


class Auto:
    def __init__(self, source: RowSource, task: BinaryTask, request: Request, budget: Budget) -> None:
        self.source = source
        self.task = task
        self.request = request
        self.budget = budget
        self.verdicts = Verdicts(source, task, request, budget)

    def _exact_length(self, short: ShortRules) -> float:
        exact = self.verdicts.shortest_exact
        return short.mdl.rule(exact.best.rule) if exact and exact.best else float("inf")

    def _is_plain_to_see(self, exact: Answer | None) -> bool:
        """A handful of rows is an exercise and no sample, and its exact rule is wanted unless that only lists them."""
        if exact is None or exact.best is None or self.source.rows >= POLICY.fewest_rows_to_hold_out:
            return False
        return not memorises(exact.best.rule, self.source.rows, self.source.rows_of(self.task))

    def _exact_choice(self, short: ShortRules, candidate: Candidate, *, complete: bool) -> Answer | None:
        verdicts = self.verdicts
        verdicts.climb()
        fits_plainly = candidate.cost == 0 and candidate.rule.is_basic
        if fits_plainly:
            verdicts.adopted(candidate.rule)
        if (
            complete
            and candidate.cost
            and verdicts.shortest_exact is None
            and self.request.restrictions.max_conditions is None
        ):
            verdicts.decided(class_named("dnf"), POLICY.deciding_truth_table_work)
        is_small = self.source.rows < POLICY.fewest_rows_to_hold_out
        if (
            ((complete or is_small) and candidate.cost)
            or fits_plainly
            or self._exact_length(short) <= POLICY.hopeless * candidate.length
        ):
            verdicts.simplify_contenders()
        exact = verdicts.shortest_exact
        if fits_plainly or (candidate.cost and (complete or self._is_plain_to_see(exact))):
            return exact

        def is_better(rule: Rule) -> bool:
            """`b - a > 500` reads better than the half-space that says the same."""
            reads_worse = isinstance(rule, Halfspace) and not candidate.cost and rule.size.literals > candidate.literals
            return short.mdl.rule(rule) < candidate.length and not reads_worse

        return verdicts.shortest_exact_that(is_better)

    def _table(self, short: ShortRules, answer: Answer) -> tuple[Tradeoff, ...]:
        if short.draw is None or (best := answer.best) is None:
            return ()
        stand_in = None
        if best.cost == 0 and best.size.literals > limits.SHORT_RULE:  # no short rule is like it
            stand_in = short.exact_stand_in(answer.problem, self.verdicts.part(POLICY.stand_in_work))
            if stand_in is None:
                return ()
        name = answer.problem.rule_class.name
        return short.table(short.row(best.rule, name, best.cost, chosen=True, stand_in=stand_in))

    def _adopted(self, short: ShortRules, rule: Rule) -> Answer:
        """Among so many conditions, a smaller exact rule may be chance. It must be a shorter description too."""
        verdicts = self.verdicts.for_rule(rule)
        answer = verdicts.adopted(rule)
        if verdicts is self.verdicts or answer.verdict is not Verdict.FOUND:
            return answer
        simplest = verdicts.as_preferred(answer, verdicts.part(POLICY.simplifying_promising_work))
        is_shorter = simplest.best is not None and short.mdl.rule(simplest.best.rule) <= short.mdl.rule(rule)
        return simplest if is_shorter else answer

    def _best_description(self, *, complete: bool) -> Recommendation:
        short = ShortRules(self.source, self.task, self.request)
        wants_exact = complete and self.request.restrictions == Restrictions() and not short.has_contradiction
        short.search(self.budget.child(POLICY.frontier_of_a_truth_table if wants_exact else POLICY.frontier))
        candidate = short.choice(self.budget)
        exact = self._exact_choice(short, candidate, complete=complete)
        if exact is not None:
            is_long = exact.best is not None and exact.best.size.literals > limits.SHORT_RULE
            budget = self.budget.child(POLICY.simplifying_long_rule) if is_long and not complete else self.budget
            answer = self.verdicts.as_preferred(exact, budget)
            tradeoff = () if complete else self._table(short, answer)
            if not tradeoff or answer.best is None:
                return Recommendation(answer)
            tested = short.held_out_guarantee(answer.best.rule)
            return Recommendation(answer, tradeoff=tradeoff, draw=short.draw, tested=tested)
        answer = self._adopted(short, candidate.rule)
        tradeoff = () if complete and not candidate.cost else self._table(short, answer)
        return Recommendation(
            answer,
            tradeoff=tradeoff,
            draw=short.draw,
            tested=short.held_out_guarantee(answer.best.rule) if answer.best else None,
            ended=short.ended,
            searched_rows=short.searched_rows,
            tendency=short.tendency,
        )

    def _most_precise(self) -> Recommendation:
        budget = self.budget.child(POLICY.precision_search)
        reached = highest_recall(self.source, self.task.label, self.request, budget)
        if reached.rule is None:
            raise AssertionError("the constant false is always among the rules seen")
        return _for_precision(self.verdicts.for_rule(reached.rule).adopted(reached.rule), reached)

    def _within_allowance(self) -> Recommendation:
        """A rich rule that pays for itself is taken if it is within the allowance and the shorter description."""
        if self.request.conditions == "basic":
            return Recommendation(self.verdicts.within_allowance())
        short = ShortRules(self.source, self.task, self.request)
        short.search(self.budget.child(POLICY.frontier_within_errors))
        within = [each.rule for each in short.candidates if each.cost <= self.request.allowed(self.task)]
        rich = self._adopted(short, within[0]) if within and not within[0].is_basic else None
        plain = self.verdicts.within_allowance()
        fitting = [
            (short.mdl.rule(own.best.rule), own)
            for own in (plain, rich)
            if own and own.best and own.verdict is Verdict.FOUND
        ]
        return Recommendation(min(fitting, key=lambda pair: pair[0])[1] if fitting else plain)

    def recommend(self, *, complete: bool) -> Recommendation:
        """`complete` says that the table lists every combination, so that only an exact rule explains it."""
        if self.request.allowed(self.task):
            recommendation = self._within_allowance()
        elif self.request.min_precision is not None:
            recommendation = self._most_precise()
        else:
            recommendation = self._best_description(complete=complete)
        return replace(recommendation, tried=tuple(self.verdicts.answers.values()))
