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
from ruleproof.solve import Answer, Problem, Request, solve, with_rule
from ruleproof.sources.memory import source_of_examples
from ruleproof.table.alone import standing_alone
from ruleproof.table.examples import Examples

_THRESHOLDS = (Op.LT, Op.LE, Op.GE, Op.GT)


def _reads_as_well(rule: Rule, other: Rule) -> bool:
    """A threshold belongs in the middle of its gap among all rows, and `=` is plainer than `!=`."""
    if isinstance(rule, Halfspace):
        return rule == other
    has_its_thresholds = {own for own in rule.conditions if own.op in _THRESHOLDS} <= set(other.conditions)
    own_negations, its_negations = ([own for own in each.conditions if own.op is Op.NE] for each in (rule, other))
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


def _relearned(answer: Answer, rule_class: RuleClass, part: Examples, budget: Budget) -> Rule | None:
    """Only a search that finishes counts, as where it stops would depend on the other rows."""
    source, task = source_of_examples(Examples(standing_alone(part.table), part.labels, np.ones(len(part), np.int64)))
    problem = Problem(
        source=source,
        task=task,
        rule_class=rule_class,
        seed=answer.problem.seed,
        shrink_witness=False,
        pointless_below=answer.best.size if answer.best else None,
    )
    own = solve(problem, budget)
    return own.best.rule if own.best is not None and own.is_simplest and not budget.over else None


def _tested(
    answer: Answer, rule: Rule, rows: Examples, request: Request, to_beat: float, budget: Budget
) -> tuple[Answer, Guarantee] | None:
    rule_class = _class_to_relearn(answer, rule, request)
    for blocks in test_set_parts(request.seed):
        auto = request.rule_class is None
        guarantee = bound_on_other_blocks(TEST_SET, blocks, rows.labels, request.confidence, auto=auto)
        if rule_class is None or guarantee is None or guarantee.error_at_most >= to_beat or budget.over:
            return None
        part = rows.take(is_learned_from(blocks, len(rows)))
        own = _relearned(answer, rule_class, part, budget) if len(part) else None
        is_as_good = own is not None and own.size == rule.size and _reads_as_well(own, rule)
        if own is not None and is_as_good and (exchanged := with_rule(answer, own)) is not None:
            return exchanged, guarantee
    return None


def retested(
    answer: Answer, request: Request, known: Guarantee | None, budget: Budget
) -> tuple[Answer, Guarantee] | None:
    """The answer, perhaps with another rule that is as good, and a guarantee that is tighter than the one known."""
    problem, to_beat = answer.problem, known.error_at_most if known else 1.0
    is_exact = answer.best is not None and not answer.best.cost and not problem.allowed
    is_plain = problem.source.in_memory and problem.source.schema.weight is None
    if (
        answer.best is None
        or not (is_exact and is_plain and answer.best.size.literals)
        or to_beat <= POLICY.tight_enough
    ):
        return None
    rows, found = problem.task.examples(problem.source.all_rows()), None
    if request.prefer == "simplest" and answer.is_simplest:
        work = POLICY.retesting_least_work + POLICY.retesting_effort * budget.spent
        with budget.child(POLICY.retesting, work=work) as retesting:
            found = _tested(answer, answer.best.rule, rows, request, to_beat, retesting)
    elif request.prefer == "specific" and request.rule_class is not None and not answer.missed_specific:
        from ruleproof.selection.compression import compressed

        found = compressed(answer, rows, request.confidence)
    return found if found is not None and found[1].error_at_most < to_beat else None
