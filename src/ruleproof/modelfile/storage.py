"""The model file: JSON with a format version. docs/model-file.md describes it."""

import json
import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ruleproof import limits
from ruleproof.errors import ModelError, RuleproofError
from ruleproof.model.classes import check_directed_columns, class_named
from ruleproof.model.findings import FORMAT_VERSION, Finding, LabelsOutcome, Model, Outcome, findings_in
from ruleproof.model.rules import Rule
from ruleproof.modelfile import format_1, format_2
from ruleproof.modelfile.schema import StoredFinding, StoredLabels, StoredLabelsOutcome, StoredOutcome
from ruleproof.modelfile.sharing import to_share
from ruleproof.modelfile.stored import Stored
from ruleproof.runtime.files import write_atomically
from ruleproof.table import dates
from ruleproof.table.table import Column, Kind

Document = dict[str, Any]
_HEADING = {"format": "ruleproof", "format_version": FORMAT_VERSION}
_MIGRATIONS = {1: format_1.migrated, 2: format_2.migrated}  # each brings its format up to the next
_DATE_TICKS = (dates.FLOAT_DAYS, dates.MICROSECONDS, dates.NANOSECONDS)
_KEYS_SHOWN = 6  # of the path to a damaged value


def _document(stored: type[Stored], model: Model) -> Document:
    return stored.model_validate(model).model_dump(mode="json", by_alias=True)


def to_document(model: Model) -> Document:
    return _HEADING | _document(StoredOutcome if isinstance(model, Outcome) else StoredLabelsOutcome, model)


def _without_evidence(document: Document) -> Document:
    nested = {key: list(map(_without_evidence, document[key])) for key in ("classes", "labels") if document.get(key)}
    return {key: value for key, value in (document | nested).items() if key != "evidence"}


def to_summary(model: Model) -> Document:
    """What `--json` prints: the model less the parts that only `predict` and `verify` read."""
    findings = _document(StoredFinding if isinstance(model, Outcome) else StoredLabels, model)
    return _HEADING | _without_evidence(findings) | {"notes": list(model.notes)}


def save(model: Model, path: str | os.PathLike[str]) -> None:
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in to_document(to_share(model)).items()]
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    if len(text) > limits.MODEL_BYTES:
        raise ModelError(f"the model is larger than the limit of {limits.MODEL_BYTES >> 20} MB")
    write_atomically(path, text)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def _read(path: Path) -> Document:
    try:
        if path.stat().st_size > limits.MODEL_BYTES:
            raise ModelError(f"larger than the limit of {limits.MODEL_BYTES >> 20} MB for a model")
        data = path.read_bytes()
    except OSError as error:
        raise ModelError(f"cannot be read: {error.strerror}") from None
    try:
        document = json.loads(data, parse_constant=_refuse_constant)
    except RecursionError:
        raise ModelError("nested too deeply to be a model") from None
    except ValueError as error:
        raise ModelError(f"not a ruleproof model, or a damaged one: {error}") from None
    if not isinstance(document, dict) or document.get("format") != "ruleproof":
        raise ModelError("not a ruleproof model; write one with learn --save")
    if type(version := document.get("format_version")) is not int or version < 1:
        raise ModelError("damaged model: it has no format version")
    if version > FORMAT_VERSION:
        raise ModelError(f"format version {version} is newer than this release's {FORMAT_VERSION}; upgrade ruleproof")
    return document


def _check_rule(rule: Rule | None, columns: dict[str, Column]) -> None:
    if rule is None:
        return
    if absent := [name for name in rule.columns if name not in columns]:
        raise ValueError(f"the rule uses column {absent[0]!r}, which the model does not have")
    if any(columns[name].level_order for name in rule.columns):
        raise ValueError("the rule uses a column whose levels the model withholds")
    if fault := rule.fault(columns):
        raise ValueError(fault)


def _check_finding(finding: Finding, columns: dict[str, Column]) -> None:
    check_directed_columns(finding.asked_class.increasing + finding.asked_class.decreasing, list(columns.values()))
    if finding.conditions == "rich" and not finding.asked_class.takes_rich:
        raise ValueError(f"a {finding.rule_class} has no rich conditions")
    _check_rule(finding.rule, columns)
    for point in finding.tradeoff:
        class_named(point.rule_class)
        _check_rule(point.rule, columns)
        _check_rule(point.stand_in, columns)
    for tried in finding.classes or ():
        _check_finding(tried, columns)


def _check(model: Model) -> None:
    """What the types of the keys do not ensure, and applying the model needs."""
    schema = model.schema
    columns = {column.name: column for column in schema.columns}
    if len(schema.labels) != len(schema.counts) or len(columns) != len(schema.columns):
        raise ValueError("its schema is incomplete")
    for column in schema.columns:
        if column.spelling not in ((None, "dmy", "mdy") if column.kind is Kind.DATE else (None, ".", ",")):
            raise ValueError(f"column {column.name!r} has an unknown spelling")
        if column.ticks_a_day not in (_DATE_TICKS if column.kind is Kind.DATE else (dates.FLOAT_DAYS,)):
            raise ValueError(f"column {column.name!r} has an unknown unit of time")
        if column.levels and (column.kind is not Kind.NUMBER or len(set(column.levels)) < len(column.levels)):
            raise ValueError(f"the levels of column {column.name!r} do not suit its kind")
        categories = column.categories
        lists_as_it_should = bool(categories) == (column.kind is Kind.CATEGORICAL) or (
            column.withheld and not categories
        )
        if sorted(column.level_order) != list(range(len(column.level_order))):
            raise ValueError(f"the order of the levels of column {column.name!r} is none")
        if not lists_as_it_should or len(set(categories)) < len(categories):
            raise ValueError(f"the categories of column {column.name!r} do not suit its kind")
    for finding in findings_in(model):
        _check_finding(finding, columns)
    if isinstance(model, LabelsOutcome):
        every = list(range(len(model.labels)))
        if sorted(model.order) != every or model.fallback not in every or len(every) != len(schema.labels):
            raise ValueError("its order of labels does not match its rules")
        if model.label_weights and (len(model.label_weights) != len(every) or sum(model.label_weights) <= 0):
            raise ValueError("its labels' weights do not match its labels")


def _parse(document: Document) -> Model:
    try:
        for version in range(document["format_version"], FORMAT_VERSION):
            document = _MIGRATIONS[version](document)
        model: Model = (
            (StoredLabelsOutcome if "labels" in document else StoredOutcome).model_validate(document).record()
        )
        _check(model)
    except ValidationError as error:
        first = error.errors()[0]
        raise ModelError(f"damaged model: {'.'.join(map(str, first['loc'][:_KEYS_SHOWN]))}: {first['msg']}") from None
    except KeyError as error:
        raise ModelError(f"damaged model: it lacks the key {error}") from None
    except (ValueError, IndexError, TypeError, AttributeError, OverflowError, RecursionError, RuleproofError) as error:
        raise ModelError(f"damaged model: {error}") from None
    return model


def load(path: str | os.PathLike[str]) -> Model:
    try:
        return _parse(_read(Path(path)))
    except ModelError as error:
        raise ModelError(f"{os.fspath(path)}: {error}") from None
