"""A guarantee for new rows, recomputed from the rule and the table."""

import math
from dataclasses import replace

from ruleproof.checkers import format_1, format_2
from ruleproof.checkers.blocks import check_compression, check_parts_were_seen, check_test_set, tested_labels
from ruleproof.checkers.claims import NotChecked, Refuted, require
from ruleproof.checkers.figures import confusion_of
from ruleproof.checkers.held_out import redrawn
from ruleproof.checkers.recount import Recount, recount_on
from ruleproof.checkers.related import for_related_rows
from ruleproof.guarantees.binomial import error_bound
from ruleproof.guarantees.blocks import choices_in_nats
from ruleproof.guarantees.methods import (
    COMPRESSION,
    FIXED_RULE,
    HELD_OUT,
    LABEL_CHOICES,
    OCCAM,
    TEST_SET,
    rounded_up,
    share_of,
)
from ruleproof.guarantees.occam import held_out_share, nats_of_rank
from ruleproof.guarantees.outcomes import Classifier
from ruleproof.guarantees.prior import PRIORS
from ruleproof.guarantees.rates import with_rates
from ruleproof.guarantees.splitting import Split
from ruleproof.model.findings import Confusion, Finding, Guarantee
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask

_NATS_TOLERANCE = 1e-6
_BOUND_TOLERANCE = 1e-9


def guarantee_text(guarantee: Guarantee) -> str:
    if guarantee.method == HELD_OUT:
        return "the guarantee follows from the held-out rows; that the candidates never saw them is trusted"
    if guarantee.method == FIXED_RULE:
        return "the guarantee follows from the rule's errors; that it was written without these rows is trusted"
    if guarantee.method == TEST_SET:
        return "the guarantee follows from the rows of the test set; that the rule was learned without them is trusted"
    return "the guarantee follows from the rule and its errors"


def _same_nats(stated: Guarantee, nats: float) -> bool:
    return abs(stated.nats - nats) <= _NATS_TOLERANCE


def check_description(stated: Guarantee, nats: float, rows: int, mistakes: int) -> None:
    require(_same_nats(stated, nats), "the rule's length is another")
    require((stated.rows, stated.errors) == (rows, mistakes), "its rows or errors are others")


def _nats_for_sharing(stated: Guarantee, *, auto: bool) -> float:
    if stated.share is None and stated.method in (OCCAM, HELD_OUT):
        return -math.log(format_1.AUTO_SHARE) if auto else 0.0
    is_of_format_2 = auto and stated.units is None
    share = format_2.AUTO_SHARES.get(stated.method, 0.0) if is_of_format_2 else share_of(stated.method, auto=auto)
    require(share and stated.share == share, "its share of the chance of failure is another")
    return -math.log(share)


def _check_occam(stated: Guarantee, rule: Rule, mistakes: int, source: RowSource, *, auto: bool) -> None:
    if stated.prior is None or stated.prior not in PRIORS:
        raise NotChecked("this release does not know its prior")
    nats, pointers = PRIORS[stated.prior](rule, source.schema.width, source.rows)
    check_description(stated, nats + _nats_for_sharing(stated, auto=auto), source.rows - pointers, mistakes)


def _held_out_nats(stated: Guarantee, finding: Finding, split: Split, source: RowSource) -> float:
    if stated.units is None:  # earlier releases gave all candidates equal shares
        candidates = stated.candidates or 0
        unseen = [point for point in finding.tradeoff if point.stand_in is None and not point.exact]
        require(candidates >= max(1, len(unseen)), "more rules were tried than that")
        return math.log(candidates * LABEL_CHOICES) + _nats_for_sharing(stated, auto=True)
    require(stated.rank is not None, "its rule has no rank among the candidates")
    share = held_out_share(source.schema, split.training.labels)
    require(stated.share == share, "its share of the chance of failure is another")
    return nats_of_rank(stated.rank or 1) - math.log(share)


def _check_held_out(
    stated: Guarantee, rule: Rule, finding: Finding, split: Split, source: RowSource, task: BinaryTask
) -> Recount:
    rows = task.examples(split.held_out)
    counts = recount_on(rule, rows)
    recounted = (stated.rows, stated.errors) == (len(rows), counts.mistakes)
    if not recounted and finding.held_out is not None and finding.held_out.checksum is None:
        raise NotChecked("the model does not hold the seed that drew the held-out rows")
    require(recounted, "the held-out rows, or the rule's errors on them, are others")
    chosen = [point for point in finding.tradeoff if point.chosen]
    require(all(point.stand_in is None for point in chosen), "the model says that its rule saw the held-out rows")
    require(_same_nats(stated, _held_out_nats(stated, finding, split, source)), "it underpays for the rules tried")
    return counts


def check_arithmetic(stated: Guarantee, mistakes: int, source: RowSource) -> Guarantee:
    """Returns the bound as it would be over independent rows."""
    require(source.schema.weight is None, "weighted rows are not independent draws")
    sensible = 0 < stated.confidence < 1 and 0 <= stated.errors < stated.rows <= source.rows and stated.nats >= 0
    require(sensible, "its figures make no sense")
    require(stated.error_at_most >= mistakes / source.rows, "the rule errs more than that on this table")
    bound = error_bound(stated.errors, stated.rows, stated.confidence, stated.nats)
    require(stated.error_at_most >= bound * (1 - _BOUND_TOLERANCE), "the bound does not follow from its figures")
    return replace(
        stated,
        error_at_most=min(stated.error_at_most, bound if stated.method == FIXED_RULE else rounded_up(bound)),
        unit="row",
    )


def _check_blocks(
    stated: Guarantee, rule: Rule, finding: Finding, source: RowSource, task: BinaryTask, budget: Budget, *, auto: bool
) -> Confusion:
    if (blocks := stated.blocks) is None:
        raise Refuted("it does not say which rows the rule follows from")
    if stated.method == TEST_SET:
        check_test_set(blocks, finding)
        check_parts_were_seen(blocks, rule, source, task, budget)
    else:
        check_compression(blocks, rule, finding, source, task, budget)
    labels = tested_labels(blocks, source, task, budget)
    nats = choices_in_nats(stated.method, blocks, auto=auto) + _nats_for_sharing(stated, auto=auto)
    check_description(stated, nats, len(labels), mistakes=0)
    return Confusion.of(labels, labels)


def check_guarantee(
    stated: Guarantee,
    rule: Rule,
    finding: Finding,
    counts: Recount,
    source: RowSource,
    task: BinaryTask,
    budget: Budget,
    *,
    auto: bool,
) -> None:
    """`counts` and `task` weigh every row alike."""
    over_rows = check_arithmetic(stated, counts.mistakes, source)
    confusion, split = confusion_of(counts, task.unit), None
    if stated.method == OCCAM:
        _check_occam(stated, rule, counts.mistakes, source, auto=auto)
    elif stated.method == HELD_OUT:
        require(auto, "only auto holds rows out, and this rule is of a named class")
        split = redrawn(finding.held_out, source)
        confusion = confusion_of(_check_held_out(stated, rule, finding, split, source, task), task.unit)
    elif stated.method in (TEST_SET, COMPRESSION):
        require(not counts.mistakes and not finding.is_typed, "it holds only for a learned rule that fits every row")
        confusion = _check_blocks(stated, rule, finding, source, task, budget, auto=auto)
    elif stated.method == FIXED_RULE:
        require(finding.is_typed, "the rule was learned from these rows")
        check_description(stated, 0.0, source.rows, counts.mistakes)
    else:
        raise NotChecked("this release does not know its method")
    over_rows, classifier = with_rates(over_rows, confusion), Classifier.of(rule, task.label)
    recomputed = for_related_rows(stated, over_rows, classifier, counts.mistakes, source, split)
    require(stated.precision_at_least in (None, recomputed.precision_at_least), "the bound on precision is another")
    require(stated.recall_at_least in (None, recomputed.recall_at_least), "the bound on recall is another")
