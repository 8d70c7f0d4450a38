"""`check`: how a rule that someone wrote fares on a table."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple, Unpack

import numpy as np

from ruleproof.api import options as given
from ruleproof.api.findings import given_finding
from ruleproof.api.keeping import named_parts
from ruleproof.api.labels import as_line, check_suits_several_labels, joint_finding, together
from ruleproof.api.options import CheckOptions
from ruleproof.api.policies import text_or_model
from ruleproof.api.result import MultiResult, Result, fresh_result
from ruleproof.errors import OptionError, listing
from ruleproof.export.formats import to_text
from ruleproof.families.joint import rule_for
from ruleproof.guarantees.occam import test_bound
from ruleproof.guarantees.outcomes import Classifier
from ruleproof.guarantees.promising import Behaviour
from ruleproof.guarantees.rates import with_rates
from ruleproof.language.parsing import LabelList, for_one_label, parse
from ruleproof.manual import with_options_listed
from ruleproof.model.classes import TYPED
from ruleproof.model.findings import Finding, LabelsFinding, Outcome
from ruleproof.model.joint import LabelPoints, LabelTree
from ruleproof.model.rules import Dnf, Rule
from ruleproof.model.rules.conditions import Op
from ruleproof.model.rules.quantities import Derivation
from ruleproof.queries.reviewing import reviewed
from ruleproof.runtime import runner
from ruleproof.runtime.budget import Budget
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.listing import input_files
from ruleproof.sources.rows_left import rows_left
from ruleproof.sources.targets import possible_names
from ruleproof.table.label_names import Label
from ruleproof.table.labels import choose_positive
from ruleproof.table.schema import Batch
from ruleproof.wording import counted

_NEVER, _ALWAYS = Dnf(()), Dnf(((),))


def _with_promise(finding: Finding, source: RowSource, request: Request) -> Finding:
    if source.schema.weight is None and finding.confusion is not None and finding.rule is not None:
        errors = finding.exceptions.count if finding.exceptions else 0
        bound = with_rates(test_bound(errors, source.rows, request.confidence), finding.confusion)
        classifier = Classifier.of(finding.rule, source.task(finding.positive).label)
        promise = Behaviour(classifier, source).promise([bound], errors)
        finding = replace(finding, guarantee=promise.guarantee, withheld=promise.withheld)
    return finding


def _line_by_line(typed: LabelList, source: RowSource, request: Request) -> dict[Label, Finding] | None:
    """Each label's figures on the rows that reach it. None if that is not what the text says, or no row does."""
    rules = dict(typed.lines)
    if typed.fallback in rules or not all(rule.size.literals for rule in rules.values()):
        return None
    rules |= {label: _NEVER for label in source.schema.labels if label not in (*rules, typed.fallback)}
    left, findings = source, {}
    for label, rule in (rules | {typed.fallback: _ALWAYS}).items():
        if not left.rows:
            return None
        findings[label] = as_line(given_finding(rule, label, left, request), source)
        if rule.size.literals:
            left = rows_left(left, rule)
    return findings


def _check_has_no_aim(source: RowSource, request: Request) -> None:
    check_suits_several_labels(source.schema, request)
    if request.balanced:
        raise OptionError(
            f"--balanced speaks of one label; choose it with --positive from {listing(source.schema.labels)}"
        )


def _several_labels(typed: LabelList, source: RowSource, request: Request) -> LabelsFinding:
    _check_has_no_aim(source, request)
    labels, findings = source.schema.labels, _line_by_line(typed, source, request)
    if findings is None:
        rules = dict(typed.lines)
        findings = {
            label: given_finding(rules.get(label), label, source, request) for label in dict.fromkeys([*rules, *labels])
        }
    order = list(map(labels.index, findings))
    return together(source, [findings[label] for label in labels], order, labels.index(typed.fallback), request)


def _not_positive(names: list[str], batch: Batch) -> list[int]:
    return [int(np.count_nonzero(batch.table.cells(name).astype(float) <= 0)) for name in names]


def _ratio_notes(rules: list[Rule], source: RowSource) -> Iterator[str]:
    conditions = [condition for rule in rules for condition in rule.conditions if condition.derived is Derivation.RATIO]
    if names := list(dict.fromkeys(condition.columns[-1] for condition in conditions)):
        counts = np.sum(list(source.narrowed(names).map(partial(_not_positive, names))), axis=0).tolist()
        for name, count in zip(names, counts, strict=True):
            if count:
                yield f"column {name!r} is 0 or less on {counted(count, 'row')}, where a ratio by it is missing"


def _refuse_rich(rules: list[Rule]) -> None:
    for condition in (condition for rule in rules for condition in rule.conditions):
        if not condition.is_basic and (condition.derived or condition.op not in (Op.AT, Op.NOT_AT)):
            raise OptionError(f"{condition} is a rich condition, and --conditions is basic")


class TypedFinding(NamedTuple):
    finding: Finding | LabelsFinding
    notes: list[str]
    typed: Rule | LabelList | None = None  # if it is of a form that can be reviewed
    parts: Mapping[str, Rule] = MappingProxyType({})


def _rules_of(typed: Rule | LabelList) -> list[Rule]:
    return [rule for _, rule in typed.lines] if isinstance(typed, LabelList) else [typed]


def counted_on(source: RowSource, text: str, wanted: object, request: Request) -> TypedFinding:
    """`wanted` is the positive label, if one was asked for. Nothing is yet promised of a rule of one label."""
    schema = source.schema
    typed, notes, parts = parse(text, schema)
    if isinstance(typed, LabelList) and wanted is None and len(schema.labels) <= 2:
        wanted = typed.lines[0][0] if typed.lines else typed.fallback
    positive = choose_positive(schema.labels, schema.counts, wanted)
    if isinstance(typed, LabelTree | LabelPoints):
        if request.conditions == "basic":
            _refuse_rich([Dnf((typed.conditions,))])
        if positive is None:
            _check_has_no_aim(source, request)
            return TypedFinding(joint_finding(typed, source, request, TYPED), list(notes))
        if isinstance(typed, LabelPoints):
            raise OptionError("points for each label cannot be checked for one label alone; leave out --positive")
        typed = rule_for(typed, source.task(positive).label)
    if isinstance(typed, LabelList) and positive is not None:
        typed = for_one_label(typed, positive)
    rules = _rules_of(typed)
    if request.conditions == "basic":
        _refuse_rich(rules)
    finding: Finding | LabelsFinding
    if isinstance(typed, LabelList):
        finding = _several_labels(typed, source, request)
    elif positive is None:
        raise OptionError(f"this rule is true or false; choose its label with --positive from {listing(schema.labels)}")
    else:
        finding = given_finding(typed, positive, source, request)
    return TypedFinding(finding, [*notes, *_ratio_notes(rules, source)], typed, parts)


def _checked(
    text: str, source: RowSource, request: Request, options: CheckOptions, budget: Budget
) -> tuple[Finding | LabelsFinding, list[str]]:
    """And the notes."""
    finding, notes, typed, parts = counted_on(source, text, options.get("positive"), request)
    if typed is None:
        return finding, [*source.notes, *notes]
    positive = finding.positive if isinstance(finding, Finding) else None
    if isinstance(finding, Finding):
        finding = replace(_with_promise(finding, source, request), interrupted=budget.interrupted)
        finding = replace(finding, parts=named_parts(parts, source, finding.positive))
    reviewing = budget.child(seconds=given.budget(options).plan)
    review, sampled = reviewed(typed, _rules_of(typed), positive, source, request, reviewing)
    return replace(finding, review=review, sampled=sampled, cut_short=budget.was_cut_short), [*source.notes, *notes]


@with_options_listed(CheckOptions.__annotations__)
def check(rule: Any, data: Any, target: Any = None, **options: Unpack[CheckOptions]) -> Result | MultiResult:
    """Count a rule's errors, and find its idle conditions and the one edit that would do most for your aim.

    `rule` is its text, a result or its rule, or a `pathlib.Path` to either. The result is used like a learned one.
    """
    given.check_names(options, CheckOptions)
    request = given.request(options)
    typed = text_or_model(rule)
    text = typed if isinstance(typed, str) else to_text(typed)
    if isinstance(typed, Outcome) and options.get("positive") is None:
        options = {**options, "positive": typed.positive}
    roles = replace(given.related(given.roles(target, options), options), is_rich=request.conditions == "rich")
    source = given.opened_to_search(data, roles, request, options, possible_names(text))
    source.files += input_files(rule) if isinstance(rule, os.PathLike) else ()
    budget = Budget(jobs=given.resources(options).jobs)  # the time limit is for the review alone
    budget.plan = given.DEFAULT_SECONDS
    finding, notes = runner.run(
        partial(_checked, text, source, request, options, budget), budget, options.get("progress")
    )
    return fresh_result(finding, source, notes)
