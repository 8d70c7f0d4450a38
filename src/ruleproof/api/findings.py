"""From a finished search to the frozen finding: counts on all rows, the guarantee, and the witness in words."""

from dataclasses import asdict, replace
from typing import Any

from ruleproof.guarantees import occam
from ruleproof.model.evidence import Verdict, Witness
from ruleproof.model.findings import Confusion, Coverage, Exceptions, Finding, Guarantee, LowerBounds, amount
from ruleproof.model.rules import Rule
from ruleproof.report import witness as explain
from ruleproof.runtime.budget import Budget
from ruleproof.solve.core import Search
from ruleproof.solve.request import Request, search_class
from ruleproof.sources.base import RowSource
from ruleproof.table.labels import Label, negative_label


def _typed(finding: Finding) -> Finding:
    from ruleproof.modelfile import format_1
    from ruleproof.modelfile.certificates import StoredEvidence

    def record(document: Any) -> Any:
        return StoredEvidence.model_validate(document).record()

    old = {name: value for name, value in asdict(replace(finding, rule=None)).items() if name != "guarantee"}
    new = format_1.migrated_finding(old, 1)
    witness = finding.witness
    if witness is not None and witness.evidence is not None:
        witness = replace(witness, evidence=record({"certificate": new["witness"]["evidence"]}).certificate)
    return replace(finding, witness=witness, evidence={name: record(item) for name, item in new["evidence"].items()})


def _explained(search: Search, witness: Witness, finding: Finding) -> Witness:
    batch = search.source.fetch(witness.rows)
    reason = explain.reason(
        search.rule_class, batch, search.task.label, finding.positive, finding.negative, finding.max_errors
    )
    shown = batch.take(slice(0, explain.SHOWN_ROWS))
    return replace(
        witness, reason=reason, excerpt=explain.excerpt(shown, search.source.schema, explain.telling_columns(shown))
    )


def _with_rule(finding: Finding, search: Search, rule: Rule, request: Request, held_out: Guarantee | None) -> Finding:
    source, unit = search.source, search.task.unit
    tally = source.tally(rule, search.task)
    if finding.verdict is Verdict.FOUND and tally.cost > request.allowed(search.task):
        raise AssertionError("a rule that was found to fit does not")
    (true_negatives, false_positives), (false_negatives, true_positives) = tally.weights.tolist()
    confusion = Confusion(
        *(amount(n, unit) for n in (true_positives, false_positives, false_negatives, true_negatives))
    )
    bounds = [
        held_out,
        occam.occam(
            rule,
            tally.mistakes,
            source.rows,
            len(source.schema.names),
            request.confidence,
            1 + (request.rule_class is None),
        ),
    ]
    bounds = [bound for bound in bounds if bound and bound.error_at_most >= tally.mistakes / source.rows]
    guarantee = min((bound for bound in bounds if bound), key=lambda bound: bound.error_at_most, default=None)
    exceptions = None
    if tally.mistakes:
        shown = explain.excerpt(source.fetch(tally.wrong[: explain.SHOWN_ROWS]), source.schema, rule.columns)
        exceptions = Exceptions(tally.mistakes, tuple(tally.wrong.tolist()), shown)
    terms, literals = search.rule_class.size(rule)
    return replace(
        finding,
        rule=rule,
        text=str(rule),
        terms=terms,
        literals=literals,
        errors=amount(tally.cost, unit),
        lower_bounds=replace(finding.lower_bounds, terms=search.bounds["terms"], literals=search.bounds["literals"]),
        guarantee=guarantee if source.schema.weight is None else None,
        precision=confusion.precision,
        recall=confusion.recall,
        confusion=confusion,
        coverage=tuple(Coverage(*part) for part in tally.coverage.tolist()),
        exceptions=exceptions,
        close_rows=tally.close,
        evidence=dict(search.bounds.evidence),
    )


def finding_of(search: Search, positive: Label, request: Request, held_out: Guarantee | None = None) -> Finding:
    schema, task = search.source.schema, search.task
    finding = Finding(
        verdict=search.verdict,
        rule_class=search.rule_class.name,
        target=schema.target,
        positive=positive,
        negative=negative_label(schema.labels, positive),
        rows=search.source.rows,
        positives=sum(schema.counts[task.label : task.label + 1]),
        lower_bounds=LowerBounds(errors=amount(search.bounds["errors"], task.unit)),
        forced_errors=amount(search.forced, task.unit),
        evidence={name: evidence for name, evidence in search.bounds.evidence.items() if name == "errors"},
        prefer=request.prefer,
        max_errors=request.max_errors,
        best_fit=request.best_fit,
        balanced=request.balanced,
        remarks=tuple(dict.fromkeys(search.remarks)),
    )
    if search.witness is not None:
        finding = replace(finding, witness=_explained(search, search.witness, finding))
    return _typed(finding if search.rule is None else _with_rule(finding, search, search.rule, request, held_out))


def find(source: RowSource, positive: Label, request: Request, budget: Budget, seconds: float) -> Finding:
    task = source.task(positive, request.balanced)
    if request.rule_class is not None:
        search = search_class(source, task, request.rule_class, request, budget)
        finding = finding_of(search, positive, request)
    else:
        from ruleproof.selection.auto import Auto

        choice = Auto(source, task, request, budget, seconds).choose()
        finding = finding_of(search := choice.search, positive, request, choice.held_out)
        finding = replace(finding, held_out=choice.draw)
        classes = tuple(finding if other is search else finding_of(other, positive, request) for other in choice.tried)
        finding = replace(finding, classes=classes, tradeoff=choice.tradeoff)
    if request.prefer == "simplest" and finding.errors == 0:
        from ruleproof.queries.swaps import swap_remarks

        if swaps := list(swap_remarks(search)):
            finding = replace(finding, remarks=(*finding.remarks, *swaps, "'alternatives' lists every simplest rule."))
    return finding
