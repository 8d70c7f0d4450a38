"""Some rows of a table as text: a page at a time, or all as CSV."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ruleproof.api.row_sets import Answering
from ruleproof.export.spreadsheet import csv_lines
from ruleproof.model.findings import Model
from ruleproof.sources.base import RowSource
from ruleproof.table.numbers import Array, Mask, number_text
from ruleproof.table.schema import Batch, Schema

_ROWS_FETCHED = 100_000  # at a time, for a sorted file


class _Field(NamedTuple):
    heading: str
    texts: Callable[[Batch], Sequence[str]]
    keys: Callable[[Batch], Array] | None = None  # to sort by, if not the texts. They are masked where missing


def _places(batch: Batch) -> list[str]:
    return [batch.table.places.name(position) for position in batch.table.positions.tolist()]


def _positions(batch: Batch) -> Array:
    return batch.table.positions


def _identifiers(batch: Batch) -> list[str]:
    assert batch.table.identifiers is not None
    return [name or "" for name in batch.table.identifiers.to_pylist()]


def _labels(schema: Schema, batch: Batch) -> list[str]:
    if batch.amounts is not None:
        return list(map(number_text, batch.amounts.tolist()))
    return [str(schema.labels[label]) for label in batch.labels.tolist()]


def _label_keys(batch: Batch) -> Array:
    return batch.labels if batch.amounts is None else batch.amounts


def _cell_texts(name: str, batch: Batch) -> list[str]:
    return batch.table.texts(name)


def _cell_keys(name: str, batch: Batch) -> Array:
    return np.ma.masked_array(batch.table.cells(name), batch.table.missing(name))


def _unlike(name: str, taken: Sequence[str]) -> str:
    while name in taken:
        name = f"_{name}"
    return name


def _fields(source: RowSource, said: Answering | None, leading: Collection[str]) -> list[_Field]:
    """Each row's place, any identifier, its label, any prediction, and its cells."""
    schema, has_identifiers = source.schema, source.first_rows(1).table.identifiers is not None
    first = [_Field(schema.identifier or "row", _identifiers)] if has_identifiers else []
    first.append(_Field(schema.target, partial(_labels, schema), _label_keys))
    cells = [
        _Field(each.name, partial(_cell_texts, each.name), None if each.layout else partial(_cell_keys, each.name))
        for each in sorted(schema.columns, key=lambda column: column.name not in leading)
        if not each.stem_parts
    ]
    taken = [field.heading for field in (*first, *cells)]
    predictions = [] if said is None else [_Field(_unlike("prediction", taken), said.texts)]
    return [_Field(_unlike("place", taken), _places, _positions), *first, *predictions, *cells]


def _lines(fields: Sequence[_Field], holds: Callable[[Batch], Mask], batch: Batch) -> str:
    if not (is_kept := holds(batch)).any():
        return ""
    kept = batch.take(is_kept)
    return csv_lines([field.texts(kept) for field in fields])


@dataclass
class RowListing:
    """In the table's order, or sorted by one of the `headings` with the missing cells last."""

    source: RowSource
    holds: Callable[[Batch], Mask]
    said: Answering | None = None
    sort_by: str | None = None
    descending: bool = False
    leading: Collection[str] = ()  # columns that come before the others

    @cached_property
    def _fields(self) -> list[_Field]:
        return _fields(self.source, self.said, self.leading)

    @property
    def headings(self) -> list[str]:
        return [field.heading for field in self._fields]

    @cached_property
    def positions(self) -> Array:
        field = next((field for field in self._fields if field.heading == self.sort_by), self._fields[0])

        def positions_and_keys(batch: Batch) -> tuple[Array, Array]:
            kept = batch.take(self.holds(batch))
            if field.keys is not None:
                return kept.table.positions, field.keys(kept)
            texts = np.array(field.texts(kept), object)
            return kept.table.positions, np.ma.masked_array(texts, texts == "")

        of_batches = list(self.source.map(positions_and_keys))
        positions = np.concatenate([positions for positions, _ in of_batches])
        keys = np.ma.concatenate([keys for _, keys in of_batches])
        is_missing = np.ma.getmaskarray(keys)
        _, ranks = np.unique(np.ma.compressed(keys), return_inverse=True)
        order = np.argsort(-ranks if self.descending else ranks, kind="stable")
        return np.concatenate([positions[~is_missing][order], positions[is_missing]])

    def columns(self, start: int, stop: int, most: int | None = None) -> list[Sequence[str]]:
        """The texts of these rows of the listing, in the `most` first columns."""
        if not len(positions := self.positions[start:stop]):
            return [[] for _ in self._fields[:most]]
        batch = self.source.fetch(positions)
        batch = batch.take(np.searchsorted(batch.table.positions, positions))
        return [field.texts(batch) for field in self._fields[:most]]

    def csv(self) -> Iterator[str]:
        yield csv_lines([[heading] for heading in self.headings])
        if self.sort_by is None:
            yield from self.source.map(partial(_lines, self._fields, self.holds))
            return
        for start in range(0, len(self.positions), _ROWS_FETCHED):
            yield csv_lines(self.columns(start, start + _ROWS_FETCHED))


def exceptions_csv(model: Model, source: RowSource) -> Iterator[str]:
    said = Answering.of(model, source.schema)
    return RowListing(source, said.is_wrong, said).csv()
