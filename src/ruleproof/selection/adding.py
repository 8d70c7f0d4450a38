"""What to add to a rule that is kept: the answer to the same question, on the rows that it does not accept."""

from dataclasses import replace
from typing import NamedTuple

from ruleproof.errors import OptionError
from ruleproof.features.derivable import derived_in
from ruleproof.model.amounts import amount
from ruleproof.model.findings import Confusion
from ruleproof.model.parts import Added, Unseen
from ruleproof.model.rules import Dnf, Rule
from ruleproof.runtime.budget import Budget, even_share
from ruleproof.selection.aims import recommend
from ruleproof.selection.hold_out import HoldOut, as_source
from ruleproof.selection.question import Question
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.rows_left import rows_left
from ruleproof.sources.task import plain_task, tally_of
from ruleproof.table.label_names import Label
from ruleproof.wording import percent

NOTHING = Dnf(())


class Addition(NamedTuple):
    rule: Rule
    figures: Added


def _for_the_rest(request: Request, kept: Confusion) -> Request | None:
    """The aim is for the whole table, of which the kept rule has spent a part. None if it has spent all."""
    request = replace(request, without_sums=True)
    positives, negatives = kept.true_positives + kept.false_negatives, kept.false_positives + kept.true_negatives
    if request.balanced:
        balance = negatives / positives if positives and negatives else 1
        request = replace(request, balanced=False, miss_cost=float(f"{balance * (request.miss_cost or 1):.3g}"))
    if request.max_errors is not None:
        if kept.false_positives > request.max_errors:
            raise OptionError(f"the kept rule alone has {kept.false_positives:,} false alarms, more than --max-errors")
        request = replace(request, max_errors=request.max_errors - kept.false_positives)
    if request.max_share is not None:
        if kept.flagged_share > request.max_share:
            raise OptionError(f"the kept rule alone flags {percent(kept.flagged_share)}, more than --max-share")
        if kept.flagged_share == request.max_share:
            return None
        request = replace(request, max_share=(request.max_share - kept.flagged_share) / (1 - kept.flagged_share))
    return request if request.rule_class is None else replace(request, best_fit=request.max_errors is None)


def _learned(source: RowSource, positive: Label, request: Request, budget: Budget) -> Rule:
    question = Question.of(source, positive, request)
    if not source.rows_of(question.task):
        return NOTHING
    found = recommend(question, budget)
    return found.capped or (NOTHING if found.answer.best is None else found.answer.rule)


def addition_to(kept: Rule, source: RowSource, positive: Label, request: Request, budget: Budget) -> Addition:
    """It is learned twice: without the held-out rows, for their figures, and then from all."""
    if request.rule_class is not None and request.rule_class.is_a_sum:
        raise OptionError(f"a {request.rule_class.name} cannot be added to a rule with 'or'; a dnf or a tree can")
    if request.max_errors is not None and request.has_own_costs:
        raise OptionError("--keep takes --max-errors or the costs of --miss-cost and --balanced, but not both")
    directed = set(request.restrictions.directed)
    tests = (condition for condition in kept.conditions if directed.isdisjoint(condition.columns))
    request = replace(request, in_use=tuple(dict.fromkeys(filter(None, map(derived_in, tests)))))
    task = plain_task(source.schema, source.task(positive).label)
    asked, left = (
        _for_the_rest(request, Confusion.of_counts(source.tally(kept, task).weights, task.unit)),
        rows_left(source, kept),
    )
    if asked is None or not left.rows or not left.rows_of(task):
        return Addition(NOTHING, Added(str(NOTHING), 0, 0, 0, None))
    hold_out, stand_in, unseen = HoldOut.of(Question(left, task, asked)), None, None
    if hold_out.draw is not None:
        stand_in = _learned(
            as_source(hold_out.training_batch, left.schema), positive, asked, budget.child(even_share(2))
        )
    rule = _learned(left, positive, asked, budget)
    if stand_in is not None:
        counts = tally_of(stand_in, hold_out.held_out).weights
        figures = counts.sum(), counts[1].sum(), counts[:, 1].sum(), counts[1, 1]
        rows, positives, accepted, caught = (amount(int(units), task.unit) for units in figures)
        unseen = Unseen(rows, positives, accepted, caught, by_stand_in=stand_in != rule)
    (_, alarms), (_, hits) = left.tally(rule, task).weights.tolist()
    accepted, caught = amount(alarms + hits, task.unit), amount(hits, task.unit)
    return Addition(rule, Added(str(rule), rule.size.literals, accepted, caught, unseen))
