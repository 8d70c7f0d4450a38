"""The rule with the fewest errors found at each number of literals. Nothing is proved of these rules."""

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.search.incumbent import BestBySize
from ruleproof.search.learner import learner_for
from ruleproof.solve.core import as_seen_by, new_learner
from ruleproof.solve.reductions import Duality, Netting
from ruleproof.table.examples import Examples

_STALLED = 1 / 4  # of its patience; a search that was idle so long when it was stopped had little more to give


class Goal(NamedTuple):
    most_literals: int
    patience: int  # steps in a row that improve no rule worth its length, after which the search ends
    objective: Callable[[int, int], float]  # of a rule's literals and cost; it says what a length is worth
    starts: tuple[Rule, ...] = ()  # of the class
    toll: float = 0.0  # the share of the errors that a literal must remove to be worth reading


class RulesBySize(NamedTuple):
    rules: tuple[Rule, ...]
    ended: bool  # of itself, and not for want of time or work
    least_objective: float


def best_at_each_size(examples: Examples, rule_class: RuleClass, goal: Goal, seed: int, budget: Budget) -> RulesBySize:
    """By the same search that supplies the rules for the fewest errors. Its first step is taken whatever the budget."""
    rule_class.check_columns(examples.table.columns)
    duality, rule_class = Duality(rule_class, examples.table.columns), rule_class.primal
    rows = as_seen_by(rule_class, duality.examples(examples))
    if learner_for(rule_class).merges_rows:
        netting = Netting(rows, rule_class)
        learner, forced = netting.learner(seed), netting.forced
    else:
        learner, forced = new_learner(rule_class, rows, seed), 0
    starts = tuple(map(duality.rule, goal.starts))
    sink = BestBySize(
        goal.most_literals,
        starts,
        objective=lambda literals, cost: goal.objective(literals, cost + forced),
        reading=lambda literals, cost: (cost + forced) * (1 + goal.toll) ** literals,
    )
    progress, idle, ended = 0, 0, True
    with closing(learner.approximate(sink, budget)) as steps:
        for work in steps:
            budget.charge(work)
            idle = idle + 1 if sink.progress == progress else 0
            progress = sink.progress
            if idle >= goal.patience:
                break
            if budget.over:
                ended = idle >= _STALLED * goal.patience
                break
    return RulesBySize(tuple(map(duality.rule, sink.rules())), ended, sink.least_objective)
