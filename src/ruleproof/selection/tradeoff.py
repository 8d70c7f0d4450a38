"""The table of size against errors that goes with a chosen rule."""

from dataclasses import replace

from ruleproof import limits
from ruleproof.model.amounts import amount
from ruleproof.model.classes import RuleClass
from ruleproof.model.findings import Tradeoff
from ruleproof.model.rules import Rule
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.candidates import in_narrowest_class
from ruleproof.selection.choosing import Choice
from ruleproof.selection.counting import costs_on
from ruleproof.solve.problem import Problem
from ruleproof.solve.solver import Solver
from ruleproof.table.examples import Examples


def _error_share(rule: Rule, rows: Examples) -> float:
    return rows.cost(rule.evaluate(rows.table)) / int(rows.weights.sum())


def _exact_stand_in(choice: Choice) -> Rule | None:
    """An exact rule of the same class, learned without the held-out rows."""
    problem = choice.solver.problem
    solver = Solver(Problem.on(choice.frontier.hold_out.training, problem.rule_class, problem.seed))
    best = solver.find_rule(choice.verdicts.budget_for(POLICY.stand_in_work)).best
    return best.rule if best else None


def size_against_errors(choice: Choice) -> tuple[Tradeoff, ...]:
    """The chosen rule takes the place of the candidates that are as long and no better."""
    frontier, hold_out, answer = choice.frontier, choice.frontier.hold_out, choice.solver.answer
    if hold_out.draw is None or (best := answer.best) is None:
        return ()
    exact_stand_in = None
    if best.cost == 0 and best.size.literals > limits.SHORT_RULE:  # no short rule is like it
        exact_stand_in = _exact_stand_in(choice)
        if exact_stand_in is None:
            return ()
    unseen_costs = costs_on(frontier.unseen, hold_out.training)
    are_counts = hold_out.schema.weight is not None and hold_out.schema.weight_places <= 0

    def row(rule: Rule, rule_class: RuleClass, cost: int, *, chosen: bool) -> Tradeoff:
        no_longer = [unseen for unseen in unseen_costs if unseen.size.literals <= rule.size.literals]
        stand_in = exact_stand_in if chosen and exact_stand_in else min(no_longer, key=unseen_costs.__getitem__)
        judged = rule if rule in unseen_costs else stand_in
        return Tradeoff(
            rule_class.name,
            *rule_class.size(rule),
            training_error=_error_share(judged, hold_out.training),
            held_out_error=None if are_counts else _error_share(judged, hold_out.held_out),
            chosen=chosen,
            exact=cost == 0,
            rule=rule,
            errors=amount(cost, answer.problem.task.unit) if frontier.counted_all or chosen else None,
            stand_in=None if judged is rule else stand_in,
        )

    rows = [row(best.rule, answer.problem.rule_class, best.cost, chosen=True)]
    for candidate in frontier.candidates:
        if candidate.literals < best.size.literals or (candidate.literals > best.size.literals and best.cost):
            rows.append(row(candidate.rule, in_narrowest_class(candidate.rule)[1], candidate.cost, chosen=False))
    return tuple(sorted(rows, key=lambda row: row.literals))


def with_chosen_rule(table: tuple[Tradeoff, ...], rule: Rule) -> tuple[Tradeoff, ...]:
    """For an exact rule of the same size. The one that it replaces stands in for it on the held-out rows."""
    return tuple(
        replace(row, rule=rule, stand_in=row.stand_in or row.rule) if row.chosen and row.rule != rule else row
        for row in table
    )
