"""Every claim of a model, checked against a table."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ruleproof.checkers.audit import Audit
from ruleproof.checkers.claims import VERDICT, Check, Refuted, Verification, settle_all
from ruleproof.checkers.format_1 import tasks_of
from ruleproof.checkers.labels import LabelsAudit
from ruleproof.checkers.proof_files import ProofFolder
from ruleproof.checkers.risks import RiskAudit
from ruleproof.checkers.table import TableAudit, TableFacts, table_facts
from ruleproof.model.findings import Finding, LabelsOutcome, Model
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource

_NOT_OF_A_CLASS = ("remarks", "interrupted", "cut_short", "complete", "risk_model")


def _checks_of(finding: Finding, model: Model, source: RowSource, facts: TableFacts) -> Iterator[Check]:
    """Its own, then those of each class that `auto` tried. The class chosen is among those, and is checked once."""
    audit_of = partial(
        Audit, source=source, tasks=tasks_of(finding, model, source), facts=facts, first_format=model.first_format
    )
    audit = audit_of(finding, auto=finding.classes is not None)
    yield from audit.checks()
    as_tried = replace(finding, classes=None, tradeoff=())
    for tried in finding.classes or ():
        same = all(getattr(as_tried, key) == value for key, value in vars(tried).items() if key not in _NOT_OF_A_CLASS)
        for check in (audit if same else audit_of(tried, auto=True)).checks():
            if not same or check.name not in ("tradeoff", "complete"):
                yield Check(f"{tried.rule_class} {check.name}", f"[{tried.rule_class}] {check.text}", check.run)


def _no_rows(budget: Budget) -> None:
    raise Refuted("no row reaches this label")


def _checks_of_labels(model: LabelsOutcome, source: RowSource, facts: TableFacts) -> Iterator[Check]:
    audit = LabelsAudit(model, source, facts)
    for label, finding in enumerate(model.labels):
        rows = audit.reaching[label]
        own_facts = facts if rows is source else table_facts(rows, Budget())
        checks = _checks_of(finding, model, rows, own_facts) if rows.rows else [Check(VERDICT, "its verdict", _no_rows)]
        yield from (replace(check, text=f"{finding.positive}: {check.text}") for check in checks)
    yield from audit.checks()


def verify_model(model: Model, source: RowSource, budget: Budget, proofs: ProofFolder | None = None) -> Verification:
    table = TableAudit(model, source)
    claim = table.check.claim(table.check.settled(budget))
    if claim.status != "confirmed":
        return Verification((claim,))
    if isinstance(model, LabelsOutcome):
        checks = list(_checks_of_labels(model, source, table.facts))
    else:
        checks = list(_checks_of(model, model, source, table.facts))
    if model.risk_model is not None:
        checks += RiskAudit(model, model.risk_model, source).checks()
    if model.review is not None or (not isinstance(model, LabelsOutcome) and model.parts):
        from ruleproof.checkers.typed import ReviewAudit

        checks += ReviewAudit(model, source).checks()
    if proofs is None:
        return Verification((claim, *settle_all(checks, budget)))
    claims = settle_all(list(map(proofs.watching, checks)), budget)
    return Verification((claim, *proofs.with_proofs(claims, budget)))
