"""The model file: JSON with a format version. docs/model-file.md describes it."""

import json
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from ruleproof import limits
from ruleproof.errors import ModelError, RuleproofError
from ruleproof.model.classes import class_named
from ruleproof.model.findings import Finding, LabelsOutcome, Outcome
from ruleproof.runtime.files import write_atomically
from ruleproof.table.table import Column, Kind

FORMAT_VERSION = 1
_FOR_THE_FILE_ONLY = ("schema", "fingerprint", "evidence")
Document = dict[str, Any]


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def _each_finding(document: Document, change: Callable[[Document], Document]) -> Document:
    nested = {
        key: [_each_finding(item, change) for item in document[key]]
        for key in ("classes", "labels", "tradeoff")
        if isinstance(document.get(key), list)
    }
    return change(document | nested)


def _renamed(document: Document, old: str, new: str) -> Document:
    return _each_finding(document, lambda item: {new if key == old else key: value for key, value in item.items()})


def dump(record: Any) -> Any:
    """Any record of this package as JSON values."""
    kind: Any = type(record)
    return _adapter(kind).dump_python(record, mode="json")


def to_document(outcome: Outcome | LabelsOutcome) -> Document:
    kind = Outcome if isinstance(outcome, Outcome) else LabelsOutcome
    document = _renamed(_adapter(kind).dump_python(outcome, mode="json"), "rule_class", "class")
    columns = document["schema"]["columns"]
    document["schema"]["columns"] = [dict(zip(Column._fields, column, strict=True)) for column in columns]
    return {"format": "ruleproof", "format_version": FORMAT_VERSION} | document


def to_summary(outcome: Outcome | LabelsOutcome) -> Document:
    """What `--json` prints: the model less the parts that only `predict` and `verify` read."""
    return _each_finding(
        to_document(outcome), lambda item: {k: v for k, v in item.items() if k not in _FOR_THE_FILE_ONLY}
    )


def save(outcome: Outcome | LabelsOutcome, path: str | os.PathLike[str]) -> None:
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in to_document(outcome).items()]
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


def findings_in(outcome: Finding | LabelsOutcome) -> list[Finding]:
    return list(outcome.labels) if isinstance(outcome, LabelsOutcome) else [outcome]


def _check(outcome: Outcome | LabelsOutcome) -> None:
    columns = {column.name: column for column in outcome.schema.columns}
    if (
        not columns
        or len(outcome.schema.labels) != len(outcome.schema.counts)
        or abs(outcome.schema.weight_places) > 330
    ):
        raise ValueError("its schema is incomplete")
    for column in columns.values():
        if column.spelling not in ((None, "dmy", "mdy") if column.kind is Kind.DATE else (None, ".", ",")):
            raise ValueError(f"column {column.name!r} has an unknown spelling")
    for top in findings_in(outcome):
        for finding in (top, *(top.classes or ())):
            class_named(finding.rule_class)
            if finding.rule is None:
                continue
            if absent := [name for name in finding.rule.columns if name not in columns]:
                raise ValueError(f"the rule uses column {absent[0]!r}, which the model does not have")
            if fault := finding.rule.fault(columns):
                raise ValueError(fault)
    if isinstance(outcome, LabelsOutcome):
        every = list(range(len(outcome.labels)))
        if sorted(outcome.order) != every or outcome.fallback not in every or len(every) != len(outcome.schema.labels):
            raise ValueError("its order of labels does not match its rules")


def _parse(document: Document) -> Outcome | LabelsOutcome:
    from pydantic import ValidationError

    try:
        outcome: Outcome | LabelsOutcome = _adapter(LabelsOutcome if "labels" in document else Outcome).validate_python(
            _renamed(document, "class", "rule_class")
        )
        _check(outcome)
    except ValidationError as error:
        first = error.errors()[0]
        raise ModelError(f"damaged model: {'.'.join(map(str, first['loc'][:6]))}: {first['msg']}") from None
    except (ValueError, TypeError, AttributeError, RecursionError, RuleproofError) as error:
        raise ModelError(f"damaged model: {error}") from None
    return outcome


def load(path: str | os.PathLike[str]) -> Outcome | LabelsOutcome:
    try:
        return _parse(_read(Path(path)))
    except ModelError as error:
        raise ModelError(f"{os.fspath(path)}: {error}") from None
