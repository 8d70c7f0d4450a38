"""Telling whether some rows or units were learned from, by sketches of those."""

import base64
import operator
from collections.abc import Iterator, Sequence
from functools import partial, reduce

import numpy as np

from ruleproof.guarantees.binomial import error_bound
from ruleproof.model.portrait import Sketch
from ruleproof.sources.base import RowSource
from ruleproof.sources.related import compared_columns, with_relations_read
from ruleproof.table.clustering import KeyedSums
from ruleproof.table.keys import NO_KEY, lots, row_keys
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch, Schema

_BITS_A_KEY = 9
_FEWEST_BYTES = 16
_HASHES = 3
_SURE_OF_REPEATS = 0.99
_SURE_OF_OVERLAP = 0.999
_MOST_REPEATS = 0.5  # with more, the columns are too coarse to tell one row from another
_REPEATS_PLACES = 4


def _places(keys: Array, bits: int) -> Array:
    return np.array([lots(keys, seed) % np.uint64(bits) for seed in range(_HASHES)], np.int64)


def _keys(columns: Sequence[str], batch: Batch) -> Array:
    if columns:
        return row_keys(batch.table, columns)
    return np.zeros(0, np.int64) if batch.units is None else batch.units[batch.units != NO_KEY]


def _sketch(batch: Batch, columns: Sequence[str], *, repeat_by_chance: bool) -> Sketch:
    """A new row equals one of these about as often as one of these equals another. Such rows come in pairs."""
    keys, counts = np.unique(_keys(columns, batch), return_counts=True)
    bits = np.zeros(8 * max(_FEWEST_BYTES, -(-len(keys) * _BITS_A_KEY // 8)), bool)
    bits[_places(keys, len(bits))] = True
    repeats = 0.0
    if repeat_by_chance:
        repeats = error_bound(-(-int(counts[counts > 1].sum()) // 2), batch.table.rows // 2, _SURE_OF_REPEATS)
    return Sketch(
        tuple(columns), base64.b64encode(np.packbits(bits).tobytes()).decode(), round(repeats, _REPEATS_PLACES)
    )


def sketches_of(batch: Batch, schema: Schema, used: set[str]) -> Iterator[Sketch]:
    """Of a uniform sample: by all its columns, by those that the rules use, and of its units."""
    every = [name for name in compared_columns(schema) if not batch.table.column(name).levels]
    for columns in dict.fromkeys([tuple(every), tuple(name for name in every if name in used)]):
        are_copies = schema.relations.has_copies and len(columns) == len(every)
        if columns and (sketch := _sketch(batch, columns, repeat_by_chance=not are_copies)).repeats <= _MOST_REPEATS:
            yield sketch
    if batch.units is not None:
        yield _sketch(batch, (), repeat_by_chance=False)


def _distinct_keys(columns: Sequence[str], batch: Batch) -> KeyedSums:
    keys = _keys(columns, batch)
    return KeyedSums.of(keys, [np.ones(len(keys))])


def overlaps(sketch: Sketch, source: RowSource) -> bool:
    """Whether clearly more of the rows or units are in the sketch than chance puts there."""
    parts = with_relations_read(source, sketch.columns).map(partial(_distinct_keys, sketch.columns))
    keys = reduce(operator.add, parts).keys
    bits = np.unpackbits(np.frombuffer(base64.b64decode(sketch.bits), np.uint8)).view(bool)
    strangers = int(np.count_nonzero(~bits[_places(keys, len(bits))].all(axis=0)))
    mistaken = float(bits.mean()) ** _HASHES
    return 1 - error_bound(strangers, len(keys), _SURE_OF_OVERLAP) > mistaken + (1 - mistaken) * sketch.repeats


def sketch_of_rows(sketches: Sequence[Sketch], source: RowSource) -> Sketch | None:
    """The first whose columns the table has."""
    names = source.schema.columns_by_name()
    return next((each for each in sketches if each.columns and all(name in names for name in each.columns)), None)
