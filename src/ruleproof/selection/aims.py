"""The way from each aim that a user can have to the search for it."""

from dataclasses import replace

from ruleproof import limits
from ruleproof.errors import OptionError
from ruleproof.model.classes import RuleClass
from ruleproof.model.evidence import Verdict
from ruleproof.model.findings import Confusion
from ruleproof.model.risk import RiskModel
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.auto import best_description
from ruleproof.selection.cards import best_card, card_of_risks, within_share
from ruleproof.selection.certifying import certified
from ruleproof.selection.choosing import adopted
from ruleproof.selection.completeness import lists_every_combination
from ruleproof.selection.frontier import screen, search_frontier
from ruleproof.selection.grading import risk_model_for
from ruleproof.selection.hold_out import HoldOut
from ruleproof.selection.question import Question, Recommendation, SearchStatus
from ruleproof.selection.recall import highest_recall
from ruleproof.selection.rich import with_conditions
from ruleproof.selection.risk import is_a_sample, seconds_before_risks
from ruleproof.selection.verdicts import Verdicts
from ruleproof.solve.solver import Solver
from ruleproof.sources.task import plain_task


def _of_class(question: Question, rule_class: RuleClass, budget: Budget) -> Recommendation:
    solver = Solver(question.problem(rule_class))
    best = solver.solve(budget).best
    is_exact = best is not None and best.cost == 0
    complete = is_exact and question.source.in_memory and lists_every_combination(question.source)
    return certified(solver, question.request, budget, complete=complete)


def _card_for_a_share(question: Question, budget: Budget) -> RiskModel | None:
    """Points rank the rows best, so they are the likeliest way to fill a share."""
    request, source = question.request, question.source
    is_free = request.rule_class is None and not request.without_sums
    takes_a_card = is_free or (request.rule_class is not None and request.rule_class.family.name == "scorecard")
    has_both_labels = 0 < source.rows_of(question.task) < source.rows
    if request.max_share is None or not takes_a_card or not has_both_labels or not is_a_sample(source):
        return None
    most = min(limits.RISK_CONDITIONS, request.restrictions.max_conditions or 0)
    model = card_of_risks(question, HoldOut.of(question), most, budget)
    return model if model.step else None


def _holding(rule: Rule | None, verdicts: Verdicts, budget: Budget) -> Solver:
    """One whose best is the rule, or else an exact rule, which has the highest recall of all."""
    question = verdicts.question
    if (rule_class := question.request.rule_class) is None:
        if rule is None:
            raise AssertionError("the constant false is always among the rules seen")
        return verdicts.for_rule(rule).adopted(rule)
    solver = Solver(replace(question.problem(rule_class), best_fit=False))
    if solver.solve(budget.child(POLICY.deciding_for_precision)).verdict is not Verdict.FOUND and rule is not None:
        solver.offer(rule)
    return solver


def _most_caught(question: Question, budget: Budget) -> Recommendation:
    request, verdicts, is_complete = (
        question.request,
        Verdicts(question, budget),
        lists_every_combination(question.source),
    )
    with budget.child(POLICY.precision_search) as searching:
        model = _card_for_a_share(question, searching)
        cards = [] if model is None else [within_share(model, request.max_share or 1)]
        reached = highest_recall(question, cards, searching, is_complete=is_complete)
    solver = _holding(reached.rule, verdicts, budget)
    is_exact, best = solver.answer.verdict is Verdict.FOUND, solver.answer.best
    status = SearchStatus(reached.ended, reached.searched_rows)
    if best is not None and best.rule != reached.rule and request.max_share is not None:
        counts = question.source.tally(best.rule, plain_task(question.source.schema, question.task.label)).weights
        if Confusion.of_counts(counts).flagged_share > request.max_share:
            if reached.rule is None:
                raise OptionError(f"no {solver.problem.rule_class.name} was found that flags so few rows")
            return Recommendation(solver.answer, status=status, capped=reached.rule)
    return replace(
        certified(solver, request, budget, complete=request.rule_class is None and is_exact and is_complete),
        status=status,
        tried=verdicts.answers,
        best_precision=reached.best_precision,
        may_be_chance=reached.may_be_chance and not is_exact and best is not None,
        risk_model=model if best is not None and best.rule in cards else None,
    )


def _within_allowance(question: Question, budget: Budget, *, complete: bool) -> Recommendation:
    """A rich rule that pays for itself is taken if it is within the allowance and the shorter description."""
    request, verdicts = question.request, Verdicts(question, budget)
    if request.conditions == "basic":
        solver = verdicts.within_allowance()
    else:
        hold_out = HoldOut.of(question)
        with budget.child(POLICY.frontier_within_errors) as searching:
            frontier = search_frontier(question, hold_out, screen(question, hold_out, searching), searching)
        within = [each.rule for each in frontier.candidates if each.cost <= request.allowed(question.task)]
        rich = adopted(verdicts, within[0], frontier.mdl) if within and not within[0].is_basic else None
        plain = verdicts.within_allowance()
        fitting = [each for each in (plain, rich) if each is not None and each.answer.verdict is Verdict.FOUND]
        solver = min(fitting, key=lambda each: frontier.mdl.rule(each.answer.rule), default=plain)
    return replace(certified(solver, request, budget, complete=complete), status=SearchStatus(), tried=verdicts.answers)


def _wants_a_card_of_risks(question: Question, rule_class: RuleClass) -> bool:
    request, source = question.request, question.source
    has_no_other_aim = request.best_fit and request.max_errors is None and request.prefer == "simplest"
    if (
        rule_class.family.name != "scorecard"
        or not has_no_other_aim
        or source.rows_of(question.task) in (0, source.rows)
    ):
        return False
    is_whole_function = (
        lists_every_combination(source) and question.task.examples(source.all_rows()).contradiction() is None
    )
    return is_a_sample(source) and not is_whole_function


def recommend(question: Question, budget: Budget) -> Recommendation:
    request = question.request
    if request.rule_class is not None:
        question = with_conditions(question, budget)
    if request.seeks_recall:
        return _most_caught(question, budget)
    if request.rule_class is not None:
        learn = best_card if _wants_a_card_of_risks(question, request.rule_class) else _of_class
        return learn(question, request.rule_class, budget)
    complete = lists_every_combination(question.source)
    if request.allowed(question.task):
        return _within_allowance(question, budget, complete=complete)
    return best_description(question, budget, complete=complete)


def recommend_with_risks(question: Question, budget: Budget) -> Recommendation:
    takes_all_the_time = question.request.rule_class is not None and question.request.best_fit
    found = recommend(question, budget.child(seconds=seconds_before_risks(budget)) if takes_all_the_time else budget)
    return (
        found
        if found.risk_model or found.capped
        else replace(found, risk_model=risk_model_for(question, found, budget))
    )


def solver_for(question: Question, budget: Budget) -> Solver:
    """For the class that was named, or else for the one with the shortest rule that fits."""
    question = with_conditions(question, budget)
    if question.request.rule_class is not None:
        return Solver(question.problem(question.request.rule_class))
    return Verdicts(question, budget).shortest_fit()
