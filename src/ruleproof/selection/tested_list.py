"""A list that is learned without the held-out rows, so that they can bound its error."""

from collections.abc import Hashable
from typing import NamedTuple

from ruleproof.guarantees import occam
from ruleproof.guarantees.outcomes import Classifier
from ruleproof.guarantees.splitting import Split
from ruleproof.model.findings import Guarantee
from ruleproof.model.held_out import HeldOut
from ruleproof.model.rules import Cnf, Dnf
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.hold_out import as_source, split_with_draw
from ruleproof.selection.label_lines import ListLine, classifier_of
from ruleproof.selection.label_list import ListSearch
from ruleproof.selection.question import SearchStatus
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.table.schema import Schema


def _shape(classifier: Classifier) -> Hashable:
    """Equal for lists of formulas that differ only in their thresholds."""
    lines = ((label, rule) for label, rule in classifier.lines if rule.size.literals)
    shapes = tuple((label, rule.form, rule.shape if isinstance(rule, Dnf | Cnf) else rule) for label, rule in lines)
    return shapes, classifier.fallback


class ListTest(NamedTuple):
    unseen: Classifier  # the list that was learned without the held-out rows
    split: Split
    draw: HeldOut

    def bound(self, classifier: Classifier, schema: Schema, confidence: float) -> Guarantee | None:
        """None unless it is that list, or that list with other thresholds."""
        if _shape(classifier) != _shape(self.unseen):
            return None
        held_out, rules = self.split.held_out, [rule for rule in classifier.rules if rule.size.literals]
        errors, rows = int(classifier.figures(held_out).errors.sum()), held_out.table.rows
        if rules == self.unseen.rules:
            return occam.held_out_of_list(errors, rows, schema, confidence)
        return occam.held_out_of_moved_list(rules, errors, rows, schema, confidence)


class LearnedList(NamedTuple):
    lines: list[ListLine]
    status: SearchStatus
    test: ListTest | None = None


def list_from_all_rows(source: RowSource, request: Request, budget: Budget) -> LearnedList:
    search = ListSearch(source, request, budget)
    search.complete()
    return LearnedList(search.lines, SearchStatus(search.ended, search.searched_rows))


def _is_worth_the_bound(
    search: ListSearch, unseen: list[ListLine], tested: Guarantee | None, source: RowSource
) -> bool:
    """Whether the list from all rows is clearly better than the one that was tested, or better and about as sure."""
    saving = search.length(unseen) - search.length(search.lines)
    cost, cost_of_unseen = search.table.cost(search.lines), search.table.cost(unseen)
    if tested is None or saving <= 0:
        return tested is None
    if saving >= POLICY.clear_saving and cost <= POLICY.much_better * cost_of_unseen:
        return True
    errors = round(source.rows * cost / int(search.table.rows.weights.sum()))
    by_length = occam.occam_of_list(
        classifier_of(search.lines).rules, errors, source.rows, source.schema, tested.confidence
    )
    enough = max(tested.error_at_most + POLICY.nearly_as_sure, POLICY.convincing if cost == 0 < cost_of_unseen else 0)
    return by_length is not None and by_length.error_at_most <= enough


def tested_list(source: RowSource, request: Request, budget: Budget) -> LearnedList:
    """The search goes on with all rows where that may pay: if the list is nearly exact, or came from a sample."""
    split, draw = split_with_draw(source, request.seed)
    if draw is None:
        return list_from_all_rows(source, request, budget)
    with budget.child(POLICY.list_without_held_out_rows) as first:
        search = ListSearch(as_source(split.training, source.schema), request, first, discount=POLICY.list_discount)
        search.complete()
    test = ListTest(classifier_of(search.lines), split, draw)
    bound = test.bound(test.unseen, source.schema, request.confidence)
    unseen = LearnedList(search.lines, SearchStatus(search.ended, draw.drawn), test)
    if bound is not None and not search.is_nearly_exact and draw.drawn == source.rows:
        return unseen
    with budget.child(POLICY.list_on_all_rows) as second:
        search.go_on_with(source, request, second)
    if not _is_worth_the_bound(search, unseen.lines, bound, source):
        return unseen
    return LearnedList(search.lines, SearchStatus(search.ended, search.searched_rows), test)
