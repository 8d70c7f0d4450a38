"""The model file: JSON with a format version. docs/reference/model-file.md describes it."""

import json
import os
from pathlib import Path

from ruleproof import limits
from ruleproof.errors import ModelError, RuleproofError
from ruleproof.model.findings import FORMAT_VERSION, Finding, LabelsFinding, LabelsOutcome, Model, Outcome
from ruleproof.model.stored import read_as
from ruleproof.modelfile import format_1, format_2
from ruleproof.modelfile.records import Document, dump_as
from ruleproof.modelfile.sharing import to_share
from ruleproof.modelfile.validation import check_model
from ruleproof.runtime.files import write_atomically

_HEADING = {"format": "ruleproof", "format_version": FORMAT_VERSION}
_MIGRATIONS = {1: format_1.migrated, 2: format_2.migrated}  # each brings its format up to the next
_KEYS_SHOWN = 6  # of the path to a damaged value


def to_document(model: Model) -> Document:
    return _HEADING | dump_as(Outcome if isinstance(model, Outcome) else LabelsOutcome, model)


def _without_evidence(document: Document) -> Document:
    nested = {key: list(map(_without_evidence, document[key])) for key in ("classes", "labels") if document.get(key)}
    return {key: value for key, value in (document | nested).items() if key != "evidence"}


def to_summary(model: Model) -> Document:
    """What `--json` prints: the model less the parts that only `predict` and `verify` read."""
    findings = dump_as(Finding if isinstance(model, Outcome) else LabelsFinding, model)
    return (
        _HEADING | _without_evidence(findings) | {"group": model.group, "time": model.time, "notes": list(model.notes)}
    )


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


def _require_keys(document: Document) -> None:
    """Those whose defaults suit a new model, and would change what a saved one means."""
    if not isinstance(schema := document["schema"], dict):
        raise ValueError("it has no schema")
    places = [(document, "first_format"), (schema["reading"], "edition"), (schema["reading"], "missing")]
    for place, key in [*places, *((column, "ticks_a_day") for column in schema["columns"])]:
        if key not in place:
            raise KeyError(key)


def _parse(document: Document) -> Model:
    from pydantic import ValidationError

    try:
        for version in range(document["format_version"], FORMAT_VERSION):
            document = _MIGRATIONS[version](document)
        _require_keys(document)
        model: Model = read_as(LabelsOutcome if "labels" in document else Outcome, document)
        check_model(model)
    except ValidationError as error:
        first = error.errors()[0]
        keys = [key for key in first["loc"] if isinstance(key, str)][:_KEYS_SHOWN]
        raise ModelError(f"damaged model: {'.'.join(keys)}: {first['msg']}") from None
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
