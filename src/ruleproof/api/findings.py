"""From an answer to the finding that users see: in their units, with a guarantee, and with the witness in words."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ruleproof.families.scorecards.rule import Scorecard
from ruleproof.guarantees.past import ended_conditions
from ruleproof.guarantees.promising import Promise
from ruleproof.model.amounts import amount
from ruleproof.model.bands import Band
from ruleproof.model.classes import CAPPED, TYPED
from ruleproof.model.evidence import Verdict, Witness
from ruleproof.model.findings import Confusion, Coverage, Exceptions, Finding, LowerBounds
from ruleproof.model.risk import RiskModel
from ruleproof.model.rules import Rule
from ruleproof.report import remarks
from ruleproof.report import witness as explain
from ruleproof.search.bounds import Measure
from ruleproof.selection import band_counts
from ruleproof.selection.bounds import promise_for
from ruleproof.selection.question import Recommendation
from ruleproof.selection.risk_fitting import GradedLabels
from ruleproof.solve.answer import Answer, CountedRule
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask, plain_task
from ruleproof.table.label_names import Label
from ruleproof.table.labels import negative_label
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch
from ruleproof.views.rules import view_of


def _explained(answer: Answer, witness: Witness, finding: Finding) -> Witness:
    problem = answer.problem
    batch = problem.source.fetch(witness.rows)
    reason = explain.reason(problem.rule_class, batch, problem.task.label, finding, irreducible=witness.irreducible)
    shown = batch.take(slice(0, explain.SHOWN_ROWS))
    excerpt = explain.excerpt(shown, problem.source.schema, explain.telling_columns(shown))
    return replace(witness, reason=reason, excerpt=excerpt)


def _confusion(best: CountedRule, source: RowSource, task: BinaryTask) -> Confusion:
    """In rows times their own weights, whatever the errors on each label were made to cost."""
    if source.schema.weight is None:
        counts = best.tally.rows
    elif task.factors == (1, 1):
        counts = best.tally.weights
    else:
        counts = source.tally(best.rule, plain_task(source.schema, task.label)).weights
    return Confusion.of_counts(counts, source.schema.weight_unit)


def _weights_by_part(rule: Rule, task: BinaryTask, batch: Batch) -> Array:
    examples = task.examples(batch)
    parts = [
        (examples.weights[rows].sum(), examples.weights[rows & examples.labels].sum())
        for rows in rule.decided(examples.table)
    ]
    return np.array(parts, np.int64).reshape(-1, 2)


def _coverage(best: CountedRule, source: RowSource, task: BinaryTask) -> tuple[Coverage, ...]:
    by_rows, schema = best.tally.coverage.tolist(), source.schema
    if schema.weight is None:
        return tuple(Coverage(*part) for part in by_rows)
    by_weight = np.sum(list(source.map(partial(_weights_by_part, best.rule, plain_task(schema, task.label)))), axis=0)
    return tuple(
        Coverage(*rows, *(amount(units, schema.weight_unit) for units in weights))
        for rows, weights in zip(by_rows, by_weight.tolist(), strict=True)
    )


def _bands(rule: Rule, source: RowSource, task: BinaryTask) -> tuple[Band, ...]:
    if not isinstance(rule, Scorecard):
        return ()
    return band_counts.counted(rule.points, source, GradedLabels.of(source.schema, task.label), with_totals=False).bands


def with_figures(finding: Finding, counted: CountedRule, source: RowSource, task: BinaryTask) -> Finding:
    """Those of a rule, however it was come by."""
    rule, tally, confusion = counted.rule, counted.tally, _confusion(counted, source, task)
    exceptions = None
    if tally.mistakes:
        shown = explain.excerpt(source.fetch(tally.wrong[: explain.SHOWN_ROWS]), source.schema, rule.columns)
        exceptions = Exceptions(tally.mistakes, tuple(tally.wrong.tolist()), shown)
    return replace(
        finding,
        rule=rule,
        text=str(rule),
        terms=counted.size.terms,
        literals=counted.size.literals,
        errors=amount(tally.cost, task.unit),
        precision=confusion.precision,
        recall=confusion.recall,
        confusion=confusion,
        coverage=_coverage(counted, source, task),
        bands=_bands(rule, source, task),
        exceptions=exceptions,
        close_rows=tally.close,
        remarks=(*finding.remarks, *remarks.on_the_past(rule, ended_conditions(rule, source))),
    )


def _with_rule(finding: Finding, answer: Answer, best: CountedRule) -> Finding:
    bounds = {"terms": answer.bound(Measure.TERMS), "literals": answer.bound(Measure.LITERALS)}
    return replace(
        with_figures(finding, best, answer.problem.source, answer.problem.task),
        lower_bounds=replace(
            finding.lower_bounds, terms=answer.at_least(Measure.TERMS), literals=answer.at_least(Measure.LITERALS)
        ),
        evidence=finding.evidence | {name: bound.evidence for name, bound in bounds.items() if bound},
    )


def _finding(
    answer: Answer, positive: Label, request: Request, *, promise: Promise, recommended: bool = False
) -> Finding:
    """A rule that is not within the allowance is shown only if the best fit was asked for, or `auto` recommends it."""
    source, task, rich = answer.problem.source, answer.problem.task, answer.problem.rule_class.rich
    bounds = {"errors": answer.bound(Measure.ERRORS), "forced_errors": answer.forced}
    finding = Finding(
        verdict=answer.verdict,
        rule_class=answer.problem.rule_class.name,
        target=source.schema.target,
        positive=positive,
        negative=negative_label(source.schema.labels, positive),
        rows=source.rows,
        positives=source.rows_of(task),
        lower_bounds=LowerBounds(errors=amount(answer.at_least(Measure.ERRORS), task.unit)),
        rounding=amount(task.overstated, task.unit),
        forced_errors=amount(answer.forced.at_least if answer.forced else 0, task.unit),
        evidence={name: bound.evidence for name, bound in bounds.items() if bound},
        conditions="basic" if rich is None else "rich",
        untried=answer.is_untried,
        prefer=request.prefer,
        max_errors=request.max_errors,
        best_fit=request.best_fit,
        balanced=request.balanced,
        max_conditions=request.restrictions.max_conditions,
        miss_cost=request.miss_cost,
        min_precision=request.min_precision,
        max_share=request.max_share,
        increasing=request.restrictions.increasing,
        decreasing=request.restrictions.decreasing,
        remarks=(remarks.MISSED_SPECIFIC,) if answer.missed_specific else (),
    )
    if answer.witness is not None:
        finding = replace(finding, witness=_explained(answer, answer.witness, finding))
    if answer.best is None or not (answer.verdict is not Verdict.NONE or request.best_fit or recommended):
        return finding
    finding = _with_rule(finding, answer, answer.best)
    on_form = view_of(answer.best.rule).remarks(answer.best.rule, finding.errors, source.schema)
    return replace(
        finding, guarantee=promise.guarantee, withheld=promise.withheld, remarks=(*finding.remarks, *on_form)
    )


def _remarks(choice: Recommendation, finding: Finding, request: Request) -> Iterator[str]:
    if request.min_precision is not None and not finding.recall:
        yield remarks.on_precision(request.min_precision, choice.best_precision)
    else:
        yield from finding.remarks
    if choice.may_be_chance:
        yield remarks.MAY_BE_CHANCE
    if (tendency := choice.tendency) is not None:
        label = finding.positive if tendency.of_positives else finding.negative
        yield remarks.on_tendency(label, tendency.rule, tendency.inside, tendency.outside)


def _promise_of_a_class(tried: Answer, request: Request) -> Promise:
    """Only a rule that is shown gets one, and only where that takes no pass over a streamed table."""
    source = tried.problem.source
    is_quick = source.in_memory or not (source.schema.relations.names or source.schema.relations.has_copies)
    is_shown = tried.verdict is not Verdict.NONE or request.best_fit
    is_exact = tried.best is not None and not tried.best.cost
    return promise_for(tried, request) if is_shown and is_quick and (source.in_memory or is_exact) else Promise()


def finding_of(choice: Recommendation, positive: Label, request: Request) -> Finding:
    if choice.capped is not None:
        capped = given_finding(choice.capped, positive, choice.answer.problem.source, request, CAPPED)
        said = (
            *capped.remarks,
            remarks.on_a_rule_that_flags_more(choice.answer.rule, exact=choice.answer.verdict is Verdict.FOUND),
        )
        return replace(
            capped, best_fit=True, remarks=said, min_precision=request.min_precision, max_share=request.max_share
        )
    status = choice.status
    finding = _finding(choice.answer, positive, request, promise=choice.promise, recommended=status is not None)
    if status is not None:
        is_chosen_constant = finding.literals == 0 and bool(finding.errors) and request.seeks_description
        finding = replace(
            finding,
            held_out=choice.draw,
            cut_short=not status.ended,
            no_pattern=is_chosen_constant and (status.ended or request.restrictions.max_conditions == 0),
            sampled=None if status.searched_rows == finding.rows else status.searched_rows,
            remarks=tuple(_remarks(choice, finding, request)),
        )
    if request.rule_class is None:
        classes = (
            finding
            if tried is choice.answer
            else _finding(tried, positive, request, promise=_promise_of_a_class(tried, request))
            for tried in choice.tried
        )
        finding = replace(finding, classes=tuple(classes), tradeoff=choice.tradeoff)
    elif exact := [tried for tried in choice.tried if tried.verdict is Verdict.FOUND and tried is not choice.answer]:
        finding = replace(finding, remarks=(*finding.remarks, remarks.on_a_long_exact_rule(exact[0].rule)))
    said = (*finding.remarks, *remarks.on_substitutes(choice.substitutes), *remarks.on_leak(choice.leak))
    return replace(finding, remarks=said, complete=choice.complete)


def with_risk_model(finding: Finding, model: RiskModel | None) -> Finding:
    """A risk that varies is a pattern, though no rule may beat a constant."""
    return replace(finding, risk_model=model, no_pattern=finding.no_pattern and model is None)


def given_finding(
    rule: Rule | None, positive: Label, source: RowSource, request: Request, origin: str = TYPED
) -> Finding:
    """Of a rule that has no class. The verdict is `found` if the rule fits. Otherwise it is `unknown`."""
    schema = source.schema
    task = request.task(source, positive)
    finding = Finding(
        verdict=Verdict.UNKNOWN,
        rule_class=origin,
        target=schema.target,
        positive=positive,
        negative=negative_label(schema.labels, positive),
        rows=source.rows,
        positives=source.rows_of(task),
        rounding=amount(task.overstated, task.unit),
        conditions=request.conditions,
        balanced=request.balanced,
        miss_cost=request.miss_cost,
    )
    if rule is None:
        return finding
    tally = source.tally(rule, task)
    finding = with_figures(finding, CountedRule(rule, rule.size, tally), source, task)
    return finding if tally.cost else replace(finding, verdict=Verdict.FOUND)
