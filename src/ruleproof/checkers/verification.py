"""Every claim of a model, checked against a table."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ruleproof.checkers.audit import Audit
from ruleproof.checkers.claims import Check, Verification, require, settle_all
from ruleproof.checkers.evaluation import evaluate
from ruleproof.checkers.table import TableAudit, TableFacts
from ruleproof.checkers.weighing import tasks_of
from ruleproof.model.findings import Finding, LabelsOutcome, Model, amount, findings_in
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource
from ruleproof.table.schema import Batch

_NOT_OF_A_CLASS = ("remarks", "interrupted", "cut_short", "complete")


def _joint_cost(rules: list[tuple[int, Rule]], fallback: int, batch: Batch) -> int:
    predicted = np.full(batch.table.rows, fallback)
    for label, rule in reversed(rules):  # an earlier rule overwrites a later one
        predicted[evaluate(rule, batch.table, batch.labels == label).accepted] = label
    wrong = predicted != batch.labels
    return int(wrong.sum() if batch.weights is None else batch.weights[wrong].sum())


def _check_labels(model: LabelsOutcome, source: RowSource, budget: Budget) -> None:
    require(model.target == model.schema.target, "the model names two label columns")
    require(tuple(finding.positive for finding in model.labels) == model.schema.labels, "they are for other labels")
    rules = [(label, rule) for label in model.order if (rule := model.labels[label].rule) is not None]
    errors = amount(sum(source.map(partial(_joint_cost, rules, model.fallback), budget)), model.schema.weight_unit)
    require(errors == model.errors, f"they make {errors:,}")


def _checks_of(finding: Finding, model: Model, source: RowSource, facts: TableFacts) -> Iterator[Check]:
    """Its own, then those of each class that `auto` tried. The class chosen is among those, and is checked once."""
    tasks = tasks_of(finding, model, source)
    audit = Audit(finding, source, tasks, facts, auto=finding.classes is not None)
    yield from audit.checks()
    as_tried = replace(finding, classes=None, tradeoff=())
    for tried in finding.classes or ():
        same = all(getattr(as_tried, key) == value for key, value in vars(tried).items() if key not in _NOT_OF_A_CLASS)
        for check in (audit if same else Audit(tried, source, tasks, facts, auto=True)).checks():
            if not same or check.name not in ("tradeoff", "complete"):
                yield Check(f"{tried.rule_class} {check.name}", f"[{tried.rule_class}] {check.text}", check.run)


def verify_model(model: Model, source: RowSource, budget: Budget) -> Verification:
    table = TableAudit(model, source)
    claim = table.check.claim(table.check.settled(budget))
    if claim.status != "confirmed":
        return Verification((claim,))
    checks: list[Check] = []
    for finding in findings_in(model):
        label = f"{finding.positive}: " if isinstance(model, LabelsOutcome) else ""
        checks += [replace(check, text=label + check.text) for check in _checks_of(finding, model, source, table.facts)]
    if isinstance(model, LabelsOutcome):
        text = f"together the rules make {model.errors} errors"
        checks.append(Check("labels", text, partial(_check_labels, model, source)))
    return Verification((claim, *settle_all(checks, budget)))
