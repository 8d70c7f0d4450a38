"""Predictions as CSV."""

from collections.abc import Sequence

from ruleproof.export.spreadsheet import csv_lines
from ruleproof.model.answers import Predictions
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Schema

_RISK_DIGITS = 12
_NO_HEADINGS = ("prediction", "explanation", "risk", "score", "reasons", "__null_dask_index__")


def _risk_texts(risks: Array) -> list[str]:
    return [f"{risk:.{_RISK_DIGITS}g}" for risk in risks.tolist()]


def _predicted_columns(part: Predictions, schema: Schema) -> dict[str, Sequence[str]]:
    columns: dict[str, Sequence[str]] = {}
    identifier, risks = schema.identifier, part.risks
    if part.identifiers is not None:
        columns["row" if not identifier or identifier in _NO_HEADINGS else identifier] = part.identifiers.tolist()
    labels = part.labels.tolist()
    texts = {label: str(label) for label in set(labels)}
    columns["prediction"] = [texts[label] for label in labels]
    if risks is not None:
        columns |= {"risk": _risk_texts(risks.risk), "score": list(map(str, risks.score.tolist()))}
        if risks.chances.shape[1] > 2:
            by_label = zip(schema.labels, risks.chances.T, strict=True)
            columns |= {f"risk of {label}": _risk_texts(chances) for label, chances in by_label}
    if part.explanations is not None:
        columns["explanation"] = part.explanations
    if risks is not None and risks.reasons is not None:
        columns["reasons"] = risks.reasons
    return columns


def predicted_csv(part: Predictions, schema: Schema, *, with_header: bool, on_terminal: bool = False) -> str:
    columns = _predicted_columns(part, schema)
    header = csv_lines([[name] for name in columns], on_terminal=on_terminal) if with_header else ""
    return header + csv_lines(list(columns.values()), on_terminal=on_terminal)
