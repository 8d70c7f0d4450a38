"""Drawing the held-out rows again, and recounting the table of size against errors on them."""

import math
from typing import NamedTuple

from ruleproof.checkers.claims import NotChecked, Refuted, require
from ruleproof.checkers.families import size_in_class
from ruleproof.checkers.recount import recount_on
from ruleproof.guarantees.splitting import split_rows
from ruleproof.model.classes import class_named
from ruleproof.model.findings import Finding, HeldOut
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.examples import Examples


class Split(NamedTuple):
    training: Examples
    held_out: Examples


def redrawn(stated: HeldOut | None, source: RowSource, task: BinaryTask) -> Split:
    if stated is None:
        raise NotChecked("the model does not say which rows were held out")
    require(0 < stated.drawn <= source.rows, "the table has fewer rows than were drawn")
    rows = split_rows(source.rows, stated.drawn, stated.seed)
    if stated.checksum not in (None, rows.checksum):
        raise NotChecked("the model's seed does not draw the same rows here")
    training, held_out = (task.examples(source.fetch(source.positions(ranks))) for ranks in rows)
    return Split(training, held_out)


def _errs_on_share(rule: Rule, rows: Examples, share: float) -> bool:
    total = int(rows.weights.sum())
    return total > 0 and math.isclose(recount_on(rule, rows).cost / total, share, rel_tol=1e-12)


def check_tradeoff(finding: Finding, source: RowSource, task: BinaryTask, budget: Budget) -> None:
    rules = [point.rule for point in finding.tradeoff if point.rule is not None]
    if len(rules) < len(finding.tradeoff):
        raise NotChecked("the model does not hold their rules")
    split = redrawn(finding.held_out, source, task)
    for point, rule in zip(finding.tradeoff, rules, strict=True):
        budget.check()
        rule_class = class_named(point.rule_class)
        size = size_in_class(rule, rule_class, source.schema.columns)
        require(size == (point.terms, point.literals), f"one rule's size is {size.terms} and {size.literals}")
        if not _errs_on_share(rule, split.training, point.training_error):
            raise Refuted(f"the rule of {point.literals} conditions errs otherwise on the rows learned from")
        if not _errs_on_share(rule, split.held_out, point.held_out_error):
            raise Refuted(f"the rule of {point.literals} conditions errs otherwise on the held-out rows")
        if point.chosen:  # an exact rule has seen all rows, so one learned like it stands in for it
            same = point.rule_class == finding.rule_class if point.exact else rule == finding.rule
            require(same, "the rule marked as chosen is not the model's")
