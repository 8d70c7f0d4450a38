"""Drawing the held-out rows again, and recounting the table of size against errors on them."""

import math
from dataclasses import replace

from ruleproof.checkers.claims import NotChecked, Refuted, require
from ruleproof.checkers.families import size_in_class
from ruleproof.checkers.recount import recount, recount_on
from ruleproof.checkers.related import LACKS_GROUPS
from ruleproof.guarantees.splitting import Split, split_of
from ruleproof.model.amounts import amount
from ruleproof.model.classes import DerivedConditions, class_named
from ruleproof.model.findings import Finding
from ruleproof.model.held_out import HeldOut
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.examples import Examples


def redrawn(stated: HeldOut | None, source: RowSource) -> Split:
    if stated is None:
        raise NotChecked("the model does not say which rows were held out")
    require(0 < stated.drawn <= source.rows, "the table has fewer rows than were drawn")
    split = split_of(source, stated.drawn, stated.seed)
    if source.schema.relations.group is not None and split.drawn.units is None:
        raise NotChecked(LACKS_GROUPS)
    if stated.checksum not in (None, split.checksum):
        raise NotChecked("the model's seed does not draw the same rows here")
    return split


def _errs_on_share(rule: Rule, rows: Examples, share: float) -> bool:
    total = int(rows.weights.sum())
    return total > 0 and math.isclose(recount_on(rule, rows).cost / total, share, rel_tol=1e-12)


def check_tradeoff(
    finding: Finding, source: RowSource, task: BinaryTask, rich: DerivedConditions, budget: Budget
) -> None:
    rules = [point.rule for point in finding.tradeoff if point.rule is not None]
    if len(rules) < len(finding.tradeoff):
        raise NotChecked("the model does not hold their rules")
    split = redrawn(finding.held_out, source)
    training, held_out = task.examples(split.training), task.examples(split.held_out)
    for point, rule in zip(finding.tradeoff, rules, strict=True):
        budget.check()
        directions = replace(finding.restrictions, max_conditions=None)
        rule_class = replace(class_named(point.rule_class).under(directions), rich=rich)
        size = size_in_class(rule, rule_class, source.schema.columns)
        require(size == (point.terms, point.literals), f"one rule's size is {size.terms} and {size.literals}")
        judged = point.stand_in or rule
        if not _errs_on_share(judged, training, point.training_error):
            raise Refuted(f"the rule of {point.literals} conditions errs otherwise on the rows learned from")
        if point.held_out_error is not None and not _errs_on_share(judged, held_out, point.held_out_error):
            raise Refuted(f"the rule of {point.literals} conditions errs otherwise on the held-out rows")
        if point.errors is not None:
            errors = amount(recount(rule, source.narrowed(rule.columns), task, budget).cost, task.unit)
            require(point.errors == errors, f"the rule of {point.literals} conditions makes {errors:,} errors")
            require(point.exact == (errors == 0), f"the rule of {point.literals} conditions is wrongly marked")
        require(not point.chosen or rule == finding.rule, "the rule marked as chosen is not the model's")
