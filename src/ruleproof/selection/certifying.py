"""What goes with the rule that was chosen: its guarantee, and what else the rows could not tell from it."""

from dataclasses import replace

from ruleproof.guarantees.promising import Promise
from ruleproof.model.evidence import Verdict
from ruleproof.model.rules.conditions import Condition
from ruleproof.runtime.budget import Budget
from ruleproof.selection.bounds import promise_for
from ruleproof.selection.choosing import Choice
from ruleproof.selection.question import Question, Recommendation, SearchStatus
from ruleproof.selection.retesting import retested
from ruleproof.selection.tradeoff import size_against_errors, with_chosen_rule
from ruleproof.solve.problem import Request
from ruleproof.solve.solver import Solver

_SUBSTITUTES_SHOWN = 2


def certified(
    solver: Solver, request: Request, budget: Budget, *, promise: Promise | None = None, complete: bool = False
) -> Recommendation:
    """`promise` is given if some rows never saw the rule. The rule may be exchanged for one that is as good."""
    promise = promise or promise_for(solver.answer, request)
    are_rows_alike = promise.withheld is None and (promise.guarantee is None or promise.guarantee.unit == "row")
    if not complete and are_rows_alike and (tighter := retested(solver, request, promise.guarantee, budget)):
        promise = promise_for(solver.answer, request, tighter)
    answer = solver.answer
    is_exact = answer.best is not None and answer.best.cost == 0
    return Recommendation(answer, promise, substitutes=substitutes(solver, request), complete=complete and is_exact)


def substitutes(solver: Solver, request: Request) -> tuple[tuple[Condition, Condition], ...]:
    """A cheap sign that the rows cannot tell two causes apart."""
    return solver.substitutes(_SUBSTITUTES_SHOWN) if request.prefer == "simplest" else ()


def certify(question: Question, choice: Choice, budget: Budget, *, complete: bool) -> Recommendation:
    frontier, rule = choice.frontier, choice.solver.answer.rule
    is_whole_function = complete and choice.solver.answer.verdict is Verdict.FOUND
    table = () if is_whole_function else size_against_errors(choice)
    is_tested = choice.is_from_frontier or bool(table)
    tested = frontier.hold_out.bound(rule, frontier.unseen, question.request.confidence) if is_tested else None
    promise = promise_for(choice.solver.answer, question.request, tested, frontier.hold_out.split)
    found = certified(choice.solver, question.request, budget, promise=promise, complete=complete)
    return replace(
        found,
        status=frontier.status if choice.is_from_frontier else SearchStatus(),
        tried=choice.verdicts.answers,
        tradeoff=with_chosen_rule(table, found.answer.rule),
        draw=frontier.hold_out.draw if is_tested else None,
        tendency=frontier.tendency if choice.is_from_frontier else None,
    )
