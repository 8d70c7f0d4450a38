"""A tighter guarantee for an exact rule: if some of the rows alone give a rule as good, the others have tested it."""

import numpy as np

from ruleproof.guarantees.blocks import bound_on_other_blocks, is_learned_from, test_set_parts
from ruleproof.guarantees.methods import TEST_SET
from ruleproof.model.classes import RuleClass, class_named
from ruleproof.model.findings import Guarantee
from ruleproof.model.rules import Cnf, Dnf, Halfspace, Rule
from ruleproof.model.rules.conditions import Op
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.ladder import LADDER
from ruleproof.solve.answer import Answer
from ruleproof.solve.problem import Problem, Request
from ruleproof.solve.solver import Solver
from ruleproof.table.alone import standing_alone
from ruleproof.table.examples import Examples

_THRESHOLDS = (Op.LT, Op.LE, Op.GE, Op.GT)


def _reads_as_well(rule: Rule, other: Rule) -> bool:
    """A threshold belongs in the middle of its gap among all rows, and `=` is plainer than `!=`."""
    if isinstance(rule, Halfspace):
        return rule == other
    has_its_thresholds = {condition for condition in rule.conditions if condition.op in _THRESHOLDS} <= set(
        other.conditions
    )
    own_negations, its_negations = (
        [condition for condition in each.conditions if condition.op is Op.NE] for each in (rule, other)
    )
    return has_its_thresholds and len(own_negations) <= len(its_negations)


def _class_to_relearn(answer: Answer, rule: Rule, request: Request) -> RuleClass | None:
    """Under `auto` it is one of a few, as the choice must be paid for."""
    rule_class = answer.problem.rule_class
    if rule_class.rich is not None:
        return None
    if request.rule_class is not None:
        return rule_class
    if rule_class.name in LADDER:
        return class_named(rule_class.name).under(request.restrictions)
    return class_named(rule.form).under(request.restrictions) if isinstance(rule, Dnf | Cnf) else None


def _relearned(rule: Rule, rule_class: RuleClass, part: Examples, seed: int, budget: Budget) -> Rule | None:
    """Only a search that finishes counts, as where it stops would depend on the other rows."""
    alone = Examples(standing_alone(part.table), part.labels, np.ones(len(part), np.int64))
    answer = Solver(Problem.on(alone, rule_class, seed)).find_rule(budget, pointless_below=rule_class.size(rule))
    return answer.rule if answer.is_simplest and not budget.over else None


def _tested(solver: Solver, rows: Examples, request: Request, to_beat: float, budget: Budget) -> Guarantee | None:
    rule, auto = solver.answer.rule, request.rule_class is None
    rule_class = _class_to_relearn(solver.answer, rule, request)
    for blocks in test_set_parts(request.seed):
        guarantee = bound_on_other_blocks(TEST_SET, blocks, rows.labels, request.confidence, auto=auto)
        if rule_class is None or guarantee is None or guarantee.error_at_most >= to_beat or budget.over:
            return None
        part = rows.take(is_learned_from(blocks, len(rows)))
        again = _relearned(rule, rule_class, part, request.seed, budget) if len(part) else None
        if again is not None and again.size == rule.size and _reads_as_well(again, rule) and solver.exchange(again):
            return guarantee
    return None


def retested(solver: Solver, request: Request, known: Guarantee | None, budget: Budget) -> Guarantee | None:
    """A guarantee that is tighter than the one known. The solver then holds its rule, which is as good as the old."""
    answer, problem, to_beat = solver.answer, solver.problem, known.error_at_most if known else 1.0
    is_exact = answer.best is not None and not answer.best.cost and not problem.allowed
    is_plain = problem.source.in_memory and problem.source.schema.weight is None
    if problem.source.schema.untried_columns:  # the other rows helped to choose the columns
        return None
    if not (is_exact and is_plain and answer.rule.size.literals) or to_beat <= POLICY.tight_enough:
        return None
    rows = problem.task.examples(problem.source.all_rows())
    if request.prefer == "simplest" and answer.is_simplest:
        work = POLICY.retesting_least_work + POLICY.retesting_effort * budget.root.spent
        with budget.child(POLICY.retesting, work=work) as retesting:
            return _tested(solver, rows, request, to_beat, retesting)
    if request.prefer == "specific" and request.rule_class is not None and not answer.missed_specific:
        from ruleproof.selection.compression import compressed

        rule, guarantee = compressed(answer.rule, problem.rule_class, rows, request.confidence)
        if guarantee is not None and guarantee.error_at_most < to_beat and solver.exchange(rule):
            return guarantee
    return None
