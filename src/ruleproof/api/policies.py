"""From what someone gives as a rule (text, a file, or a model) to a policy."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ruleproof.api import applying
from ruleproof.api import options as given
from ruleproof.api.options import CompareOptions
from ruleproof.api.result import as_result
from ruleproof.errors import OptionError, listing
from ruleproof.export.formats import fallback, rules_in_order
from ruleproof.families.joint import rule_for
from ruleproof.language.files import read_rule
from ruleproof.language.parsing import LabelList, parse
from ruleproof.language.usage import Usage
from ruleproof.model.findings import LabelsOutcome, Model, Outcome
from ruleproof.model.rules import Rule
from ruleproof.queries.logic.policies import Policy, is_same_label
from ruleproof.sources.opening import Resources, columns_named_in
from ruleproof.sources.reopening import unlabelled
from ruleproof.table.label_names import Label
from ruleproof.table.options import ReadOptions
from ruleproof.table.schema import Schema
from ruleproof.table.table import Column, Table

Given = str | Model
_AS_WRITTEN = ReadOptions(missing=("",), respells=False)
_HEAD_BYTES = 64
_MODEL_NAME = re.compile(r"[^\s=<>]+\.json", re.IGNORECASE)  # and not a test, such as file = a.json


def _is_model_file(path: str | os.PathLike[str]) -> bool:
    """No rule starts with a brace."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(_HEAD_BYTES).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")


def text_or_model(rule: Any) -> Given:
    """A path or `@FILE` names a file of either. So does the bare name of a model's file."""
    from ruleproof.modelfile import storage

    if isinstance(rule, str) and (rule.startswith("@") or _MODEL_NAME.fullmatch(rule) or _is_model_file(rule)):
        rule = Path(rule.removeprefix("@"))
    if isinstance(rule, os.PathLike):
        rule = as_result(storage.load(rule)) if _is_model_file(rule) else read_rule(rule)
    elif isinstance(rule, str) and os.path.isfile(rule) and Path(rule).suffix:
        raise OptionError(f"{rule} is a file; write @{rule} to read a rule from it")
    if isinstance(rule, Outcome | LabelsOutcome):
        applying.check_is_whole(rule)
        return rule
    return str(rule)


def _read(
    schema: Schema, rules: Sequence[Rule], resources: Resources, data: Any, columns: Sequence[Column]
) -> Iterator[Table]:
    return unlabelled(data, schema, columns, resources, applying.purpose_of(rules, accept_changes=True)).tables


def policy_of(lines: Sequence[tuple[Label, Rule]], otherwise: Label, schema: Schema, resources: Resources) -> Policy:
    return Policy(tuple(lines), otherwise, schema, partial(_read, schema, [rule for _, rule in lines], resources))


def _schema_for(texts: Sequence[str], models: Sequence[Model], data: Any, options: CompareOptions) -> Schema:
    """Kinds come from the table, or else from a model, or else from use."""
    usage, labels = Usage(texts), [label for model in models for label in model.schema.labels]
    if data is not None:
        roles, resources = given.roles(None, options), given.resources(options)
        schema = columns_named_in(texts, data, roles, given.reading(options), resources)
    else:
        schema = models[0].schema if models else Schema((), (), "", (), (), reading=_AS_WRITTEN)
        known = [column for column in schema.columns if not column.level_order]
        columns = (*known, *usage.columns_beyond(known))
        schema = replace(
            schema, columns=columns, names=tuple(column.name for column in columns), weight=None, named=True
        )
    columns = tuple(
        each._replace(has_missing=True) if usage.may_be_missing(each.name) else each for each in schema.columns
    )
    labels += sorted(label for label in usage.labels if not any(is_same_label(other, label) for other in labels))
    return replace(schema, columns=columns, target=usage.target, labels=tuple(labels), target_columns=())


def _of_model(model: Model, options: CompareOptions) -> Policy:
    lines = [(finding.positive, rule) for finding, rule in rules_in_order(model)]
    schema = replace(model.schema, reading=given.reading(options, model.schema.reading))
    policy = policy_of(lines, fallback(model), schema, given.resources(options))
    return policy.with_gaps_in({name for test in policy.conditions if test.speaks_of_missing for name in test.columns})


def _of_text(text: str, schema: Schema, resources: Resources) -> tuple[Policy, tuple[str, ...]]:
    parsed = parse(text, schema)
    if isinstance(typed := parsed.rule, Rule):
        return policy_of([(True, typed)], False, schema, resources), parsed.notes
    if isinstance(typed, LabelList):
        return policy_of(typed.lines, typed.fallback, schema, resources), parsed.notes
    lines = [(label, rule_for(typed, at)) for at, label in enumerate(schema.labels)]
    return policy_of(lines, schema.labels[0], schema, resources), parsed.notes


def _with_gaps_of(data: Any, policy: Policy) -> Policy:
    """A model's columns may also be missing where the table shows that."""
    gapped = {
        column.name
        for table in (policy.read(data, policy.columns) if policy.columns else ())
        for column in table.columns
        if table.missing(column.name).any()
    }
    return policy.with_gaps_in(gapped)


def policies_of(rules: Sequence[Given], data: Any, options: CompareOptions) -> tuple[list[Policy], list[str]]:
    """And the notes. With no table, a category that a rule names is no slip."""
    texts, models = (
        [each for each in rules if isinstance(each, str)],
        [each for each in rules if not isinstance(each, str)],
    )
    schema = _schema_for(texts, models, data, options) if texts else None
    policies, notes = [], list[str]()
    for rule in rules:
        if not isinstance(rule, str):
            policies.append(_of_model(rule, options) if data is None else _with_gaps_of(data, _of_model(rule, options)))
        elif schema is not None:
            policy, own_notes = _of_text(rule, schema, given.resources(options))
            policies.append(policy)
            notes += own_notes if data is not None else ()
    return policies, notes


def is_plain(policy: Policy, rule: Given) -> bool:
    """Whether it is a typed rule that is true or false."""
    return isinstance(rule, str) and policy.answers == [True, False] and isinstance(policy.fallback, bool)


def for_label(policy: Policy, positive: object) -> Policy:
    """True where it gives that label."""
    if not any(is_same_label(label, positive) for label in (*policy.answers, *policy.schema.labels)):
        raise OptionError(f"there is no label {positive!r}; the labels are {listing(dict.fromkeys(policy.answers))}")
    *answers, otherwise = (is_same_label(answer, positive) for answer in policy.answers)
    lines = tuple((answer, rule) for answer, (_, rule) in zip(answers, policy.lines, strict=True))
    return replace(policy, lines=lines, fallback=otherwise)


def label_meant(policy: Policy, rule: Given) -> Label | None:
    """That a rule of two labels is taken to accept: a model's positive one, or the one that reads as true."""
    if isinstance(rule, Outcome):
        return rule.positive
    labels = dict.fromkeys(policy.answers)
    return next((label for label in labels if is_same_label(label, True)), None) if len(labels) <= 2 else None


def as_true_or_false(policy: Policy, rule: Given, positive: object) -> tuple[Policy, list[str]]:
    """And a note on the label that it accepts."""
    if is_plain(policy, rule):
        return policy, []
    if (label := label_meant(policy, rule) if positive is None else positive) is None:
        raise OptionError(
            f"say which label the rule accepts, with --positive: {listing(dict.fromkeys(policy.answers))}"
        )
    return for_label(policy, label), [f"to accept a row is to give it the label {label!r}"]
