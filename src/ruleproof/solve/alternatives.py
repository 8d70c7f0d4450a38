"""The rules that are as simple as the simplest."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ruleproof.errors import OptionError
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget, TimeUp, TooLarge
from ruleproof.search.bounds import Measure
from ruleproof.solve.answer import Answer
from ruleproof.solve.core import Core


class SimplestRules(NamedTuple):
    rules: tuple[Rule, ...] = ()
    complete: bool = False


def simplest_rules(answer: Answer, core: Core, limit: int, budget: Budget) -> SimplestRules:
    """Rules count as one if they have the same shape and label the table alike."""
    best = answer.best
    tolerated = answer.problem.tolerated(best.cost if best else 0)
    if tolerated and not (core.whole and core.learner_kind.lists_alternatives_that_err):
        raise OptionError(
            "alternatives that err are not listed for half-spaces, scorecards, lookups or tables of millions of cells"
        )
    if best is None:
        return SimplestRules()
    if best.size != (answer.at_least(Measure.TERMS), answer.at_least(Measure.LITERALS)):
        return SimplestRules((best.rule,))

    def identity(rule: Rule) -> Hashable:
        return rule.shape, rule.evaluate(core.rows.table).tobytes() if tolerated else None

    def on_core() -> Iterator[Rule]:
        if not tolerated:
            return core.learner.alternatives(best.size, 0, budget)
        rows, forced = core.rows.netted(keep_ties=True)  # a tie costs nothing, but two rules can label it differently
        return core.learner_on(rows).alternatives(best.size, tolerated - forced, budget)

    found, complete = {identity(best.rule): best.rule}, False
    with suppress(TimeUp, TooLarge):
        while not complete:
            complete = True
            for rule in on_core():
                if (key := identity(rule)) in found:
                    continue
                if not core.passes_scan(rule, budget):  # the core has grown, so start again
                    complete = False
                    break
                if len(found) == limit:
                    return SimplestRules(tuple(found.values()))
                found[key] = rule
                budget.report(f"{len(found)} simplest rules so far")
        return SimplestRules(tuple(found.values()), complete=True)
    return SimplestRules(tuple(found.values()))
