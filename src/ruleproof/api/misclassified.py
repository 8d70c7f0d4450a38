"""Every row of the training table that a model gets wrong, as CSV."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ruleproof.api.applying import answers
from ruleproof.export.formats import rules_in_order
from ruleproof.export.spreadsheet import csv_lines
from ruleproof.model.findings import Model, Outcome
from ruleproof.model.rules import Rule
from ruleproof.model.rules.base import first_firing
from ruleproof.sources.base import RowSource
from ruleproof.table.label_names import find_label
from ruleproof.table.numbers import Mask
from ruleproof.table.schema import Batch, Schema


def _right_answers(model: Model, schema: Schema) -> Mask:
    """For each label and each result of `first_firing`, whether the answer is right."""
    if isinstance(model, Outcome):  # the negative answer stands for every other label
        is_positive = np.arange(len(schema.labels)) == find_label(schema.labels, model.positive)
        return np.column_stack([is_positive, ~is_positive])
    return np.array([[label == answer for answer in answers(model)] for label in schema.labels])


def _lines(rules: Sequence[Rule], said: Sequence[str], right: Mask, schema: Schema, batch: Batch) -> str:
    fired = first_firing(rules, batch.table)
    is_wrong = ~right[batch.labels, fired]
    if batch.weights is not None:
        is_wrong &= batch.weights > 0
    if not is_wrong.any():
        return ""
    wrong = batch.take(is_wrong)
    table = wrong.table
    columns = [[table.places.name(position) for position in table.positions.tolist()]]
    if table.identifiers is not None:
        columns.append([name or "" for name in table.identifiers.to_pylist()])
    columns.append([str(schema.labels[label]) for label in wrong.labels.tolist()])
    columns.append([said[at] for at in fired[is_wrong].tolist()])
    columns += [table.texts(column.name) for column in table.columns if not column.stem_parts]
    return csv_lines(columns)


def _unlike(name: str, taken: Sequence[str]) -> str:
    while name in taken:
        name = f"_{name}"
    return name


def exceptions_csv(model: Model, source: RowSource) -> Iterator[str]:
    """Each row's place, any identifier, its label, the prediction, and its cells."""
    schema, rules = source.schema, [rule for _, rule in rules_in_order(model)]
    identifier = [] if source.first_rows(1).table.identifiers is None else [schema.identifier or "row"]
    needed = [*identifier, schema.target, *(column.name for column in schema.columns if not column.stem_parts)]
    header = [
        _unlike("place", needed),
        *identifier,
        schema.target,
        _unlike("prediction", needed),
        *needed[len(identifier) + 1 :],
    ]
    yield csv_lines([[name] for name in header])
    said = [str(answer) for answer in answers(model)]
    yield from source.map(partial(_lines, rules, said, _right_answers(model, schema), schema))
