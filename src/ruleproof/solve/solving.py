"""`solve`, and the order of its steps."""

from dataclasses import replace
from typing import assert_never

from ruleproof.model.evidence import Verdict
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.solve import exact, inexact, questions
from ruleproof.solve.answer import Answer, CountedRule
from ruleproof.solve.problem import Agreement, BestAtEachSize, Problem, Rivals, Substitutes
from ruleproof.solve.reductions import Duality, for_untried_conditions
from ruleproof.solve.search import Best, Search


def _search_for(problem: Problem) -> Search:
    if problem.earlier is None:
        return Search(problem)
    earlier = problem.earlier.search
    if earlier.rule_class == problem.rule_class and earlier.core.task == problem.task:
        return earlier
    return Search(problem, earlier)


def _fit_exactly(search: Search, problem: Problem, budget: Budget) -> None:
    if problem.best_fit:
        inexact.guess_first(search, budget)
    deciding = budget.child(POLICY.deciding_before_best_fit) if problem.best_fit else budget
    exact.decide(search, deciding, specific=problem.prefer == "specific")
    if search.fits_exactly:
        if problem.prefer == "simplest":
            exact.simplify(search, budget, problem.pointless_below)
        return
    if problem.shrink_witness:
        exact.shrink_witness(search, budget.child(POLICY.witness_before_best_fit) if problem.best_fit else budget)
    if problem.best_fit and (search.best is None or not budget.over):
        inexact.fit_best(search, inexact.Aim(None, simplest=problem.prefer == "simplest"), budget)


def _find_witness(search: Search, problem: Problem, budget: Budget) -> None:
    """For a `none` that rests on a bound on the errors."""
    if not problem.allowed:
        learner = search.core.learner
        if pair := learner.contradiction():
            exact.refute(search, learner, replace(pair, irreducible=search.rule_class.unrestricted))
        exact.decide(search, budget)
        exact.shrink_witness(search, budget)
    if search.witness is None:
        witness = inexact.witness_beyond(search, problem.possibly_within, budget)
        # With rounded weights, a row may be needed to clear the margin and not to clear the allowance.
        search.witness = witness if problem.possibly_within == problem.allowed else replace(witness, irreducible=False)


def _settle(search: Search, problem: Problem, budget: Budget) -> Answer:
    if problem.allowed:
        allowed = None if problem.best_fit else problem.possibly_within
        inexact.fit_best(search, inexact.Aim(allowed, simplest=problem.prefer == "simplest"), budget)
    else:
        _fit_exactly(search, problem, budget)
    if problem.known_rule is not None and search.consider(problem.known_rule, problem.allowed) > 0:
        inexact.count_forced_errors(search)
    if search.verdict(problem) is Verdict.NONE and search.witness is None:
        _find_witness(search, problem, budget)
    return search.answer(problem)


def _answered(problem: Problem, budget: Budget) -> Answer:
    search, question = _search_for(problem), problem.question
    match question:
        case None:
            return _settle(search, problem, budget)
        case Rivals():
            answer = _settle(search, problem, budget)
            if answer.verdict is Verdict.NONE and not problem.best_fit:
                return answer
            return replace(answer, rivals=questions.rivals(answer, question, budget))
        case Substitutes():
            answer = _settle(search, problem, budget)
            return replace(answer, substitutes=questions.substitutes(answer, question))
        case BestAtEachSize():
            return replace(search.answer(problem), by_size=questions.best_at_each_size(search.core, question, budget))
        case Agreement():
            return replace(search.answer(problem), agreement=questions.agreement(search.core, question, budget))
        case _:
            assert_never(question)


def solve(problem: Problem, budget: Budget) -> Answer:
    """The best answer that the budget allows. All that it states is true, wherever the budget stops it."""
    rule_class = problem.rule_class
    if rule_class.dual:
        duality = Duality(problem)
        return duality.invert(solve(duality.apply(), budget))
    if rule_class.rich is not None and rule_class.rich.untried and not isinstance(problem.question, BestAtEachSize):
        return for_untried_conditions(_answered(replace(problem, shrink_witness=False), budget))
    return _answered(problem, budget)


def with_rule(answer: Answer, rule: Rule) -> Answer | None:
    """The answer with another rule of its class in place of its exact one. None unless that fits as well."""
    problem, search = answer.problem, answer.search
    tally = problem.source.tally(rule, problem.task)
    if tally.cost:
        return None
    size = problem.rule_class.size(rule)
    search.best = Best(Duality(problem).negated(rule) if problem.rule_class.dual else rule, size, cost=0)
    return replace(answer, best=CountedRule(rule, size, tally))
