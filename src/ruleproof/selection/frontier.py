"""The frontier of size against errors: the best short rule at each size that pays for its length.

Rules are first learned without the held-out rows, which then show how such rules fare on new ones. Where that may pay,
the search goes on with all rows, or with a sample of a large table that keeps the rare label and the exceptions whole.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ruleproof import limits
from ruleproof.guarantees.outcomes import Classifier
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Allowance, Budget, TimeUp
from ruleproof.runtime.policy import POLICY
from ruleproof.selection import sampling
from ruleproof.selection.bounds import occam_bound
from ruleproof.selection.candidates import (
    EVERY_FORM,
    Candidate,
    Searcher,
    in_narrowest_class,
    pareto_front,
    plainly_written,
    uses_derived,
    worth_reading,
)
from ruleproof.selection.counting import ErrorCounts, costs_on, counts_on_table
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.hold_out import HoldOut
from ruleproof.selection.labelled import Labelled
from ruleproof.selection.question import Question, SearchStatus
from ruleproof.selection.ranking import ending_at_the_first, in_rank_order
from ruleproof.selection.readability import without_needless_weights
from ruleproof.selection.rich import promising
from ruleproof.selection.tendencies import Tendency, tendency_in
from ruleproof.sources.task import BinaryTask
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch


@dataclass(frozen=True, eq=False)
class Screened:
    """The rows that are not held out, and a searcher over the conditions that promise most on them."""

    rows: Examples
    mdl: DescriptionLength
    searcher: Searcher


@dataclass(frozen=True, eq=False)
class Frontier:
    hold_out: HoldOut
    candidates: list[Candidate]  # by size; the first is a constant
    unseen: list[Rule]  # all the rules that never saw the held-out rows, the most promising first
    mdl: DescriptionLength
    status: SearchStatus
    counted_all: bool  # whether the candidates' costs are those on all rows
    tendency: Tendency | None = None


def screen(question: Question, hold_out: HoldOut, budget: Budget) -> Screened:
    source, request = question.source, question.request
    rows = hold_out.rows_to_learn_from(question)
    mdl = DescriptionLength.of_sample(rows, sampling.whole(hold_out.training_batch), source.schema, question.task.label)
    most_literals = max(limits.SHORT_RULE, request.restrictions.max_conditions or 0)
    searcher = Searcher.of(EVERY_FORM, Labelled.evenly(rows, rows.labels), request, most_literals, budget)
    rich = promising(source, searcher.narrowed(rows), rows.labels, mdl, request, budget)
    return Screened(rows, mdl, searcher.over(rich))


def _label_and_mistake(rule: Rule, task: BinaryTask, batch: Batch) -> Array:
    labels = batch.labels == task.label
    return 2 * labels + (rule.evaluate(batch.table) != labels)


def _second_rows(
    question: Question, hold_out: HoldOut, rule: Rule | None, budget: Budget
) -> tuple[Examples, sampling.WeightedSample]:
    """All rows, or a sample: one that keeps the rule's mistakes, or with no rule the one that was drawn."""
    source, task = question.source, question.task
    if hold_out.drawn.table.rows == source.rows:
        return hold_out.rows, sampling.whole(hold_out.drawn)
    sample = sampling.uniform(source, hold_out.drawn)
    if rule is not None and not budget.root.over:
        with suppress(TimeUp):
            strata = partial(_label_and_mistake, rule, task)
            sample = sampling.stratified(source, strata, rule.columns, question.request.seed, budget)
    return task.examples(sample.weighted), sample


def _has_seen_enough(question: Question, hold_out: HoldOut, front: Sequence[Candidate]) -> bool:
    """Whether the first search's rule errs so much that more rows would not give one worth the loss of its bound."""
    best, source = worth_reading(front), question.source
    if hold_out.draw is None or source.schema.weight is not None or best.cost <= POLICY.noisy * front[0].cost:
        return False
    if hold_out.drawn.table.rows == source.rows:
        return best.literals > 0
    return int(np.bincount(hold_out.rows.labels, minlength=2).min()) >= POLICY.enough_of_a_label


def _second_searcher(screened: Screened, costs: Mapping[Rule, int]) -> Searcher:
    """For the formulas, and the other families whose rules came near the shortest description."""
    lengths = {rule: screened.mdl.length(rule, cost) for rule, cost in costs.items()}
    longest = POLICY.competing_excess * min(lengths.values())
    families = {in_narrowest_class(rule)[1].family.name for rule, length in lengths.items() if length <= longest}
    if "halfspace" in families:  # as a scorecard is preferred where it does about as well
        families.add("scorecard")
    derives = any(uses_derived(candidate.rule) for candidate in pareto_front(costs, screened.mdl))
    return screened.searcher.with_formulas_and(families).with_derived(wanted=derives)


def _counts_on_all_rows(question: Question, rules: Sequence[Rule], budget: Budget) -> ErrorCounts | None:
    """None if there is no time to read the table."""
    with suppress(TimeUp):
        return counts_on_table(
            rules, question.source, question.task, budget.root if question.source.in_memory else budget
        )
    return None


def _keeps_unseen(question: Question, frontier: Frontier, unseen: Candidate) -> bool:
    """Only the first search's rules have a held-out guarantee, so the second's must be clearly better or as sure."""
    source, request, hold_out = question.source, question.request, frontier.hold_out
    best, constant = worth_reading(frontier.candidates), frontier.candidates[0]
    are_related = bool(frontier.mdl.surcharges)  # so a bound by length is far wider than it seems over rows
    is_nearly_exact = best.cost <= POLICY.all_but_exact * constant.cost and not are_related
    is_clearly_shorter = best.literals <= unseen.literals or unseen.length - best.length >= POLICY.clear_saving
    if is_clearly_shorter and (is_nearly_exact or best.cost <= POLICY.much_better * unseen.cost):
        return False
    tested = hold_out.bound(unseen.rule, frontier.unseen, request.confidence)
    if tested is None or source.schema.weight is not None or not unseen.literals:
        return False
    error = float(np.mean(best.rule.evaluate(hold_out.rows.table) != hold_out.rows.labels))
    by_length = occam_bound(best.rule, round(source.rows * error), source, request)
    leeway = POLICY.as_sure * (tested.error_at_most - tested.errors / tested.rows)
    return are_related or by_length is None or by_length.error_at_most > tested.error_at_most + leeway


def _without_chance_rules(
    question: Question, frontier: Frontier, rows: Examples, searcher: Searcher, budget: Budget
) -> Frontier:
    constant, *others = frontier.candidates
    if question.request.has_own_costs or worth_reading(frontier.candidates).cost <= POLICY.weak * constant.cost:
        return frontier
    with budget.child(Allowance("tell a weak rule from chance")) as looking:
        tendency = tendency_in(rows, frontier.mdl, searcher, looking)
    if tendency is None:
        return frontier
    beyond_chance = [other for other in others if not tendency.explains(other.rule, rows, frontier.mdl)]
    return replace(frontier, candidates=[constant, *beyond_chance], tendency=tendency)


def search_frontier(question: Question, hold_out: HoldOut, screened: Screened, budget: Budget) -> Frontier:
    with budget.child(POLICY.first_search) as searching:
        first = screened.searcher.search(screened.rows, screened.mdl, POLICY.first_effort, searching)
    unseen = plainly_written(first.rules)
    first_costs = costs_on(unseen, screened.rows)

    schema, label = question.source.schema, question.task.label
    leading = Classifier.of(in_rank_order(first_costs, screened.mdl)[0], label)
    ranked = in_rank_order(
        first_costs, screened.mdl.with_errors_of(leading, sampling.whole(hold_out.training_batch), schema)
    )

    has_seen_enough = _has_seen_enough(question, hold_out, pareto_front(first_costs, screened.mdl))
    rows, sample = _second_rows(question, hold_out, None if has_seen_enough else ranked[0], budget)
    mdl = DescriptionLength.of_sample(rows, sample, schema, label).with_errors_of(
        Classifier.of(ranked[0], label), sample, schema
    )
    second = first
    if not has_seen_enough:
        with budget.child(POLICY.second_search) as searching:
            second = _second_searcher(screened, first_costs).search(rows, mdl, POLICY.second_effort, searching, first)

    rules = plainly_written([*unseen, *second.rules])
    costs, counted_all = costs_on(rules, rows), hold_out.drawn.table.rows == question.source.rows
    if has_seen_enough and not counted_all:  # the sample tells which of so noisy rules are worth a count on all rows
        front = pareto_front(without_needless_weights(costs, mdl), mdl)
        rules = list(dict.fromkeys([*(each.rule for each in front), *(rule for rule in ranked[:1] if rule in costs)]))
    is_worth_a_count = not counted_all and (question.source.in_memory or not has_seen_enough)
    if is_worth_a_count and (counts := _counts_on_all_rows(question, rules, budget)) is not None:
        costs, counted_all = dict(zip(rules, counts.costs, strict=True)), True
        mdl = mdl.for_more_rows(counts.total, counts.squares)
    costs = without_needless_weights(costs, mdl)

    status = SearchStatus(second.ended, sample.batch.table.rows)
    frontier = Frontier(hold_out, pareto_front(costs, mdl), ranked, mdl, status, counted_all)
    unseen_front = pareto_front({rule: costs[rule] for rule in unseen if rule in costs}, mdl)
    if _keeps_unseen(question, frontier, worth_reading(unseen_front)):
        request, rule = question.request, ranked[0]
        if request.restrictions.max_conditions is None and not request.has_own_costs and rule in costs:
            leader = Candidate(rule, costs[rule], mdl.length(rule, costs[rule]))
            unseen_front = ending_at_the_first(unseen_front, leader, ranked, hold_out, request.confidence)
        frontier = replace(frontier, candidates=unseen_front, status=replace(status, ended=first.ended))
    return _without_chance_rules(question, frontier, rows, screened.searcher, budget)
