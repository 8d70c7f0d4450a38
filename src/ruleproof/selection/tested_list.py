"""A list, tree or points for several labels, learned without the held-out rows, so that they can bound its error."""

from collections.abc import Hashable, Sequence
from itertools import takewhile
from typing import NamedTuple

from ruleproof import limits
from ruleproof.guarantees import occam
from ruleproof.guarantees.outcomes import Classifier
from ruleproof.guarantees.splitting import Split
from ruleproof.model.findings import Guarantee
from ruleproof.model.held_out import HeldOut
from ruleproof.model.joint import Joint
from ruleproof.model.risk import RiskFormula
from ruleproof.model.rules import Cnf, Dnf
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.hold_out import as_source, split_with_draw
from ruleproof.selection.label_forms import Rival, classifier_for, weighed
from ruleproof.selection.label_lines import ListLine, classifier_of
from ruleproof.selection.label_list import ListSearch
from ruleproof.selection.question import SearchStatus
from ruleproof.selection.risk import assured_work, for_ranking, is_a_sample
from ruleproof.selection.risk_fitting import GradedLabels, Hints, RiskFitter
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
        if rules == [rule for rule in self.unseen.rules if rule.size.literals]:
            return occam.held_out_of_list(errors, rows, schema, confidence)
        return occam.held_out_of_moved_list(rules, errors, rows, schema, confidence)


class LearnedLabels(NamedTuple):
    lines: list[ListLine]
    status: SearchStatus
    test: ListTest | None = None
    joint: Joint | None = None  # where that is a shorter description than the lines
    points: RiskFormula | None = None  # that were fitted without the held-out rows
    is_noisy: bool = False  # the best tree or points err much

    @property
    def classifier(self) -> Classifier:
        return classifier_of(self.lines) if self.joint is None else classifier_for(self.joint, len(self.lines))


def _learned(search: ListSearch, rivals: Sequence[Rival]) -> LearnedLabels:
    rival = search.shorter_rival(rivals)
    status = SearchStatus(search.ended, search.searched_rows)
    return LearnedLabels(search.lines, status, joint=rival and rival.joint, is_noisy=search.is_noisy)


def _completed(search: ListSearch, points: Sequence[RiskFormula]) -> LearnedLabels:
    """The rivals come first, as they are quick, and show how much a list deserves."""
    rivals = search.rivals(points, search.budget)
    search.complete(min(rivals, key=lambda rival: rival.length, default=None))
    return _learned(search, rivals)


def _points_of_each_size(source: RowSource, request: Request, budget: Budget) -> list[RiskFormula]:
    """The last is the longest."""
    with budget.child(POLICY.label_points, assured_work=assured_work(budget)) as fitting:
        graded = GradedLabels.of(source.schema, None)
        fitter = RiskFitter(source, graded, request, Hints(), fitting, graded.most_conditions)
        longest = for_ranking(fitter)
        shorter = takewhile(lambda _: not budget.root.interrupted, fitter.on_the_way(limits.RISK_POINTS))
        return [*shorter, longest]


def list_from_all_rows(source: RowSource, request: Request, budget: Budget) -> LearnedLabels:
    """Always a list, though a tree may have put it in order."""
    search = ListSearch(source, request, budget)
    search.complete()
    return _learned(search, search.rivals((), budget))._replace(joint=None)


def shortest_from_all_rows(source: RowSource, request: Request, budget: Budget) -> LearnedLabels:
    points = _points_of_each_size(source, request, budget) if is_a_sample(source) else []
    return _completed(ListSearch(source, request, budget), points)


def _cost_and_length(learned: LearnedLabels, search: ListSearch) -> tuple[int, float]:
    if learned.joint is None:
        return search.table.cost(learned.lines), search.length(learned.lines)
    rival = weighed(learned.joint, search.table, search.mdl)
    return rival.cost, rival.length


def _is_worth_the_bound(
    search: ListSearch, learned: LearnedLabels, unseen: LearnedLabels, tested: Guarantee | None, source: RowSource
) -> bool:
    """Whether what all rows gave is clearly better than what was tested, or better and about as sure."""
    (cost, length), (cost_of_unseen, length_of_unseen) = (_cost_and_length(each, search) for each in (learned, unseen))
    saving = length_of_unseen - length
    if tested is None or saving <= 0:
        return tested is None
    if saving >= POLICY.clear_saving and cost <= POLICY.much_better * cost_of_unseen:
        return True
    errors = round(source.rows * cost / int(search.table.rows.weights.sum()))
    by_length = occam.occam_of_list(learned.classifier.rules, errors, source.rows, source.schema, tested.confidence)
    is_newly_exact = cost == 0 < cost_of_unseen and saving >= POLICY.convincing_saving
    enough = max(tested.error_at_most + POLICY.nearly_as_sure, POLICY.convincing if is_newly_exact else 0)
    return by_length is not None and by_length.error_at_most <= enough


def shortest_tested(source: RowSource, request: Request, budget: Budget) -> LearnedLabels:
    """The search goes on with all rows where that may pay: if it is nearly exact, or a list came from a sample."""
    split, draw = split_with_draw(source, request.seed)
    if draw is None:
        return shortest_from_all_rows(source, request, budget)
    training = as_source(split.training, source.schema)
    points = _points_of_each_size(training, request, budget)
    with budget.child(POLICY.list_without_held_out_rows) as first:
        search = ListSearch(training, request, first, discount=POLICY.list_discount)
        unseen = _completed(search, points)
    test = ListTest(unseen.classifier, split, draw)
    unseen = unseen._replace(status=SearchStatus(search.ended, draw.drawn), test=test, points=points[-1])
    bound = test.bound(test.unseen, source.schema, request.confidence)
    has_seen_enough = draw.drawn == source.rows or unseen.joint is not None
    if budget.root.interrupted:
        return unseen
    if bound is not None and has_seen_enough and not search.is_slight(_cost_and_length(unseen, search)[0]):
        return unseen
    with budget.child(POLICY.list_on_all_rows) as second:
        search.go_on_with(source, request, second)
    learned = _learned(search, search.rivals(points, budget))._replace(test=test, points=points[-1])
    return learned if _is_worth_the_bound(search, learned, unseen, bound, source) else unseen
