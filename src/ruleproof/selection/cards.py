"""`--class scorecard` on a sample of rows: the exact card if it explains them, and otherwise a card of risks."""

from dataclasses import replace

import numpy as np

from ruleproof import limits
from ruleproof.families.scorecards.rule import Scorecard
from ruleproof.model.classes import RuleClass
from ruleproof.model.evidence import Verdict
from ruleproof.model.points import Points
from ruleproof.model.risk import RiskFormula, RiskModel
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.certifying import certified
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.frontier import screen
from ruleproof.selection.hold_out import HoldOut
from ruleproof.selection.question import Question, Recommendation
from ruleproof.selection.risk import RiskStudy
from ruleproof.selection.risk_fitting import Hints, RiskFitter
from ruleproof.selection.verdicts import Verdicts
from ruleproof.solve.solver import Solver
from ruleproof.table.examples import Examples


def card_of_risks(question: Question, hold_out: HoldOut, most: int | None, budget: Budget) -> RiskModel:
    """With no size stated, its conditions pay for themselves. Its points are all for single conditions."""

    def recipe(fitter: RiskFitter) -> RiskFormula:
        return fitter.paying(limits.POINTS) if most is None else fitter.ranking(limits.POINTS)

    is_basic = question.request.conditions == "basic"
    hints = Hints() if is_basic else Hints(derived=screen(question, hold_out, budget).searcher.derived)
    study = RiskStudy(question.source, question.task.label, question.request, (hold_out.split, hold_out.draw), most)
    model, is_real = study.model(hints, lambda: hints, budget, recipe)
    return model if is_real else study.flat(Points((), (0,)) if most is None else model.points, budget)


def within_share(model: RiskModel, most_share: float) -> Scorecard:
    """The card that flags the highest totals, for as long as they fit."""
    room, needed = most_share * sum(risk.rows for risk in model.totals), model.totals[-1].total + 1
    for risk in reversed(model.totals):
        if (room := room - risk.rows) < 0:
            break
        needed = risk.total
    return Scorecard.of(model.points, needed)


def _with_best_total(model: RiskModel, question: Question) -> Scorecard:
    on_negatives, on_positives = question.task.factors
    gains = [risk.positives * on_positives - (risk.rows - risk.positives) * on_negatives for risk in model.totals]
    return Scorecard.with_best_total(model.points, np.array([risk.total for risk in model.totals]), np.array(gains))


def _is_nearly_exact(card: Scorecard, rows: Examples) -> bool:
    return rows.cost(card.evaluate(rows.table)) <= POLICY.near_an_exact_card * min(rows.label_weights.values())


def _is_better_exactly(solver: Solver, card: Scorecard, verdicts: Verdicts, hold_out: HoldOut, budget: Budget) -> bool:
    """Whether a card fits every row, and is within the size stated or else the shorter description.

    An exact card is sought at length only where the card of risks comes near to being one.
    """
    question, rows = verdicts.question, hold_out.rows
    cost, mdl = rows.cost(card.evaluate(rows.table)), DescriptionLength.of(rows)
    is_near = _is_nearly_exact(card, rows)
    if is_near:
        solver.decide(budget.child(POLICY.deciding_before_best_fit))
    if solver.answer.verdict is not Verdict.FOUND:
        return False
    is_size_stated, length = question.request.restrictions.max_conditions is not None, mdl.length(card, cost)
    if is_size_stated or is_near or mdl.rule(solver.answer.rule) <= POLICY.hopeless * length:
        solver.simplify(budget)
    return is_size_stated or not cost or mdl.rule(solver.answer.rule) <= length


def _may_fit_by_chance(exact: Rule, rows: Examples) -> bool:
    """Then new rows will not all follow it, and its two answers say too little of their risks."""
    mdl = DescriptionLength.of(rows)
    return mdl.rule(exact) > POLICY.doubtful_card * mdl.exceptions(min(rows.label_weights.values()))


def best_card(question: Question, rule_class: RuleClass, budget: Budget) -> Recommendation:
    hold_out, verdicts = HoldOut.of(question), Verdicts(question, budget)
    model = card_of_risks(question, hold_out, question.request.restrictions.max_conditions, budget)
    card = _with_best_total(model, question)
    is_hopeless = question.request.restrictions.max_conditions is not None and not _is_nearly_exact(card, hold_out.rows)
    solver = verdicts.decided(
        rule_class, POLICY.deciding_a_noisy_card_work if is_hopeless else POLICY.deciding_a_card_work
    )
    if _is_better_exactly(solver, card, verdicts, hold_out, budget):
        is_graded = (
            _may_fit_by_chance(solver.answer.rule, hold_out.rows) and 0 < model.literals <= limits.RISK_CONDITIONS
        )
        return replace(certified(solver, question.request, budget), risk_model=model if is_graded else None)
    solver = verdicts.holding(card, rule_class)
    is_graded = bool(card.awards) and solver.answer.rule == card and model.literals <= limits.RISK_CONDITIONS
    found = certified(solver, question.request, budget)
    return replace(found, tried=verdicts.answers, risk_model=model if is_graded else None)
