"""A guarantee for new rows, recomputed from the rule and the table."""

import math

from ruleproof.checkers.claims import NotChecked, require
from ruleproof.checkers.held_out import redrawn
from ruleproof.checkers.recount import Recount, recount_on
from ruleproof.guarantees.binomial import error_bound
from ruleproof.guarantees.occam import AUTO_BOUNDS, FIXED_RULE, HELD_OUT, LABEL_CHOICES, OCCAM
from ruleproof.guarantees.prior import PRIORS
from ruleproof.model.findings import Finding, Guarantee
from ruleproof.model.rules import Rule
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask

_NATS_TOLERANCE = 1e-6
_BOUND_TOLERANCE = 1e-9


def guarantee_text(guarantee: Guarantee) -> str:
    if guarantee.method == HELD_OUT:
        return "the guarantee follows from the held-out rows; that the candidates never saw them is trusted"
    if guarantee.method == FIXED_RULE:
        return "the guarantee follows from the rule's errors; that it was written without these rows is trusted"
    return "the guarantee follows from the rule and its errors"


def _same_nats(stated: Guarantee, nats: float) -> bool:
    return abs(stated.nats - nats) <= _NATS_TOLERANCE


def check_description(stated: Guarantee, nats: float, rows: int, mistakes: int) -> None:
    require(_same_nats(stated, nats), "the rule's length is another")
    require((stated.rows, stated.errors) == (rows, mistakes), "its rows or errors are others")


def _check_occam(stated: Guarantee, rule: Rule, mistakes: int, source: RowSource, bounds: int) -> None:
    if stated.prior is None or stated.prior not in PRIORS:
        raise NotChecked("this release does not know its prior")
    nats, pointers = PRIORS[stated.prior](rule, len(source.schema.names), source.rows)
    check_description(stated, nats + math.log(bounds), source.rows - pointers, mistakes)


def _check_held_out(stated: Guarantee, rule: Rule, finding: Finding, source: RowSource, task: BinaryTask) -> None:
    rows = redrawn(finding.held_out, source, task).held_out
    recounted = (stated.rows, stated.errors) == (len(rows), recount_on(rule, rows).mistakes)
    if not recounted and finding.held_out is not None and finding.held_out.checksum is None:
        raise NotChecked("the model does not hold the seed that drew the held-out rows")
    require(recounted, "the held-out rows, or the rule's errors on them, are others")
    candidates = stated.candidates or 0
    unseen = [point for point in finding.tradeoff if point.stand_in is None and not point.exact]
    require(candidates >= max(1, len(unseen)), "more rules were tried than that")
    chosen = [point for point in finding.tradeoff if point.chosen]
    require(all(point.stand_in is None for point in chosen), "the model says that its rule saw the held-out rows")
    require(_same_nats(stated, math.log(candidates * AUTO_BOUNDS * LABEL_CHOICES)), "it underpays for the rules tried")


def check_arithmetic(stated: Guarantee, mistakes: int, source: RowSource) -> None:
    require(source.schema.weight is None, "weighted rows are not independent draws")
    sensible = 0 < stated.confidence < 1 and 0 <= stated.errors < stated.rows <= source.rows and stated.nats >= 0
    require(sensible, "its figures make no sense")
    require(stated.error_at_most >= mistakes / source.rows, "the rule errs more than that on this table")
    bound = error_bound(stated.errors, stated.rows, stated.confidence, stated.nats)
    require(stated.error_at_most >= bound * (1 - _BOUND_TOLERANCE), "the bound does not follow from its figures")


def check_guarantee(
    stated: Guarantee, rule: Rule, finding: Finding, counts: Recount, source: RowSource, task: BinaryTask, *, auto: bool
) -> None:
    check_arithmetic(stated, counts.mistakes, source)
    if stated.method == OCCAM:
        _check_occam(stated, rule, counts.mistakes, source, AUTO_BOUNDS if auto else 1)
    elif stated.method == HELD_OUT:
        _check_held_out(stated, rule, finding, source, task)
    elif stated.method == FIXED_RULE:
        require(finding.is_typed, "the rule was learned from these rows")
        check_description(stated, 0.0, source.rows, counts.mistakes)
    else:
        raise NotChecked("this release does not know its method")
