"""Raw rows as a batch of typed cells, labels and weights."""

import numpy as np

from ruleproof.errors import DataError
from ruleproof.table.convert import convert, convert_column
from ruleproof.table.kinds import SpellingClues
from ruleproof.table.labels import label_codes
from ruleproof.table.numbers import EXACT_FLOAT, Array
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import profile
from ruleproof.table.raw import RawColumn, RawTable
from ruleproof.table.roles import Roles, role_cells
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.table import Column, Kind

_FLOAT_NOISE = 1e-14


def read_weights(raw: RawTable, role: str | RawColumn, options: ReadOptions) -> Array:
    name, cells = role_cells(raw, role, "weight")
    seen = profile(raw, cells, options.missing)
    values = convert_column(raw, Column(name, Kind.NUMBER), cells, seen, SpellingClues.of([], options))[1].astype(
        np.float64
    )
    if (bad := ~((values == 0) | ((values >= 1e-100) & (values <= 1e100)))).any():
        raise DataError(f"the weight at {raw.place(int(bad.argmax()))} is missing, negative or beyond 1e±100")
    return values


def read_batch(raw: RawTable, schema: Schema, roles: Roles, surveyed: bool, closed: bool = False) -> Batch:
    table = convert(raw, schema.columns, schema.reading, schema.identifier, surveyed)
    name, cells = role_cells(raw, roles.target, "label")
    labels = label_codes(raw, name, cells, schema.reading.missing, schema.labels, closed)
    if roles.weight is None:
        return Batch(table, labels, None)
    with np.errstate(over="ignore"):
        units = read_weights(raw, roles.weight, schema.reading) * np.float64(10) ** schema.weight_places
    if (tiny := (units > 0) & (units < 1 - 1e-9)).any():
        raise DataError(
            f"the weight at {raw.place(int(tiny.argmax()))} is under 1e-12 of the total; raise it or make it 0"
        )
    whole = np.ceil(np.minimum(units, EXACT_FLOAT) * (1 - _FLOAT_NOISE))
    return Batch(table, labels, whole.astype(np.int64), rounded=whole > units * (1 + _FLOAT_NOISE))
