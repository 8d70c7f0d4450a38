"""Which answers get a risk model, and what it may take from their rules."""

from functools import partial

from ruleproof import limits
from ruleproof.guarantees.memorising import lists_rows, memorises
from ruleproof.model.evidence import Verdict
from ruleproof.model.findings import LabelsFinding
from ruleproof.model.joint import Highest, LabelPoints
from ruleproof.model.points import Points
from ruleproof.model.risk import RiskModel
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.candidates import Searcher, pareto_front, worth_reading
from ruleproof.selection.counting import costs_on
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.hold_out import HoldOut
from ruleproof.selection.question import Question, Recommendation
from ruleproof.selection.risk import RiskStudy, is_a_sample
from ruleproof.selection.risk_fitting import Hints
from ruleproof.selection.tested_list import LearnedLabels
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource


def _hints_without_held_out_rows(question: Question, found: Recommendation, budget: Budget) -> Hints:
    """With a rule like the one found. If the search left none, a quick one supplies it."""
    if chosen := [row.stand_in or row.rule for row in found.tradeoff if row.chosen]:
        return Hints(tuple(filter(None, chosen)), found.derived)
    rows = HoldOut.of(question).rows_to_learn_from(question)
    mdl, request = DescriptionLength.of(rows), question.request
    searcher = Searcher((found.answer.problem.rule_class,), limits.RISK_CONDITIONS, request.seed)
    rules = searcher.search(rows, mdl, POLICY.stand_in_effort, budget).rules
    return Hints((worth_reading(pareto_front(costs_on(rules, rows), mdl)).rule,) if rules else ())


def risk_model_for(question: Question, found: Recommendation, budget: Budget) -> RiskModel | None:
    """None where the rule says all that the rows do: it is exact, or it is a constant and the risk does not vary."""
    source, request, best = question.source, question.request, found.answer.best
    is_shown = found.answer.verdict is not Verdict.NONE or request.best_fit or found.status is not None
    if best is None or not is_shown or found.complete or budget.root.interrupted:
        return None
    positives = source.rows_of(question.task)
    is_exact = best.cost == 0 and not memorises(best.rule, source.rows, positives)
    if is_exact or positives in (0, source.rows) or not is_a_sample(source):
        return None
    study = RiskStudy(source, question.task.label, request, found.split)
    model, is_real = study.model(
        Hints((best.rule,), found.derived),
        partial(_hints_without_held_out_rows, question, found, budget),
        budget,
        is_pattern_known=request.seeks_description and bool(best.size.literals and best.cost),
    )
    if is_real:
        return model
    return study.flat(Points((), (0,)), budget) if best.size.literals else None


def risk_model_for_labels(
    source: RowSource, request: Request, whole: LabelsFinding, learned: LearnedLabels | None, budget: Budget
) -> RiskModel | None:
    """`learned` is None where each label has a rule against the rest. Those lend the model no terms."""
    in_order = (whole.labels[at].rule for at in whole.order)
    rules, test = [rule for rule in in_order if rule is not None and rule.size.literals], learned and learned.test
    if budget.root.interrupted or not is_a_sample(source):
        return None
    is_exact = not whole.errors
    if is_exact and not any(lists_rows(rule, source.rows - max(source.schema.counts)) for rule in rules):
        return None
    study = RiskStudy(source, None, request, test and (test.split, test.draw))
    can_lend = (
        learned is not None and not isinstance(learned.joint, LabelPoints) and (test is not None or study.draw is None)
    )
    model, is_real = study.model(
        Hints(tuple(rules) if can_lend else ()),
        lambda: Hints(tuple(rule for rule in test.unseen.rules if not isinstance(rule, Highest)) if test else ()),
        budget,
        is_pattern_known=learned is not None and bool(rules) and not is_exact,
        plain_stand_in=learned and learned.points,
    )
    if is_real:
        return model
    return study.flat(Points((), (0,) * len(source.schema.labels)), budget) if rules else None
