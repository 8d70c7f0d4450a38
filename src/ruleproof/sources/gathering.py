"""From whatever the user passed to raw rows: one table in memory, or parts."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from ruleproof.errors import DataError, EmptyTable, first_line, listing
from ruleproof.sources import parts as stored
from ruleproof.sources.listing import files_at, folder_cells, names_several
from ruleproof.sources.parts import FolderPart, FramePart, ParquetPart, PartitionMark, Parts, parquet_parts
from ruleproof.sources.spool import Spool, SpooledPart
from ruleproof.sources.stored_numbers import ParquetFile
from ruleproof.table.options import Hints, ReadOptions
from ruleproof.table.places import Places
from ruleproof.table.raw import RawColumn, RawTable, distinct_names
from ruleproof.table.readers import STANDARD_INPUT, OpenFile, about, is_path, open_file
from ruleproof.table.readers.arrow import paths_in, read_arrow
from ruleproof.table.readers.delimited import DelimitedFile, RecordBlock
from ruleproof.table.readers.frames import read_frame
from ruleproof.table.readers.parquet import ParquetReader
from ruleproof.table.readers.sparse import SparseTable, sparse_table
from ruleproof.table.roles import Roles, index_name
from ruleproof.table.text import Text

STREAMED_BYTES = 300 << 20  # of text in memory, with four a cell for where it starts
STREAMED_CELLS = 10_000_000
_WIDE_INTEGERS = ("bignum", "varint", "hugeint", "uhugeint")  # DuckDB's, which Arrow has no type for


class Streaming(Enum):
    IF_LARGE = auto()
    ALWAYS = auto()
    IF_SEVERAL = auto()  # one file is held in memory whatever its size


@dataclass
class _File:
    """One file in parts, with positions that start from 0."""

    outline: RawTable
    parts: list[ParquetPart] | list[SpooledPart]
    parquet: ParquetFile | None = None
    text: DelimitedFile | None = None  # while its empty columns are still among those of its parts


def _bare(outline: RawTable) -> RawTable:
    """What a part needs of it."""
    return RawTable(outline.names, [], 0, typed=outline.typed)


@dataclass
class Gatherer:
    options: ReadOptions
    hints: Hints
    streaming: Streaming = Streaming.IF_LARGE
    jobs: int = 1
    spool: Spool = field(default_factory=Spool)

    def _spooled_text(self, text: DelimitedFile, blocks: Iterable[RecordBlock]) -> _File:
        parts, first = [], 0
        for block in blocks:
            parts.append(self.spool.write([Text(cells) for cells in block.columns], first, block.rows))
            first += block.rows
        return _File(text.outline()[0], parts, text=text)

    def _in_parts(self, path: str, name: str, file: OpenFile) -> _File:
        if isinstance(file, ParquetReader):
            return _File(file.outline, parquet_parts(path, name, file), ParquetFile.of(path, name, file))
        if isinstance(file, DelimitedFile):
            return self._spooled_text(file, file.blocks(self.jobs))
        if isinstance(file, SparseTable):
            raise DataError("a LIBSVM file is read alone, and not in a folder or on a cluster")
        part = self.spool.write(file.columns, 0, file.rows).with_columns(_bare(file), range(len(file.names)))
        return _File(replace(file, columns=[]), [part])

    def _joined(self, files: dict[str, _File], notes: list[str]) -> Parts:
        """Files with no header must agree on which columns are empty, or the others would shift."""
        unnamed = [file.text.filled for file in files.values() if file.text and not file.outline.named]
        filled = np.any(unnamed, axis=0) if len({len(part_names) for part_names in unnamed}) == 1 else None
        parts: list[stored.Part] = []
        firsts, parquets, rows = [], [], 0
        for name, file in files.items():
            file_parts: Iterable[ParquetPart | SpooledPart] = file.parts
            if file.text is not None:
                file.outline, kept = file.text.outline(None if file.outline.named else filled)
                bare = _bare(file.outline)
                file_parts = [part.with_columns(bare, kept) for part in file.parts if isinstance(part, SpooledPart)]
            moved = [replace(part, first=part.first + rows) for part in file_parts]
            cells = folder_cells(name) if self.options.reads.unpacks else {}
            cells = {key: cell for key, cell in cells.items() if file.outline.find(key) is None}
            parts += [FolderPart(part, cells) for part in moved] if cells else moved
            file.outline = _with_names_first(file.outline, list(cells))
            parquets += [] if file.parquet is None else [replace(file.parquet, first=rows)]
            firsts.append(rows)
            rows += file.outline.rows
        outline = _shared_outline({name: file.outline for name, file in files.items()})
        places = Places.of_files(list(files), [file.outline.places for file in files.values()], firsts)
        outline = replace(outline, rows=rows, places=places, notes=outline.notes + notes)
        return Parts(outline, parts, parquets, self.spool)

    def _several(self, path: str) -> Parts:
        """Later files are read as the first was: with its names in their header, or with none."""
        paths, notes = files_at(path)
        if not paths:
            raise DataError(f"{path}: no CSV or Parquet file is there")
        options, hints, files, empty = self.options, self.hints, dict[str, _File](), []
        for name, own_path in paths.items():
            try:
                with about(name), open_file(own_path, options, hints) as opened:
                    file = self._in_parts(own_path, name, opened)
            except EmptyTable:
                empty.append(name)
                continue
            if not file.outline.rows:
                empty.append(name)
                continue
            if not files:
                options = replace(options, header=file.outline.named)
                hints = replace(hints, names=tuple(file.outline.names)) if file.outline.named else hints
            files[name] = file
        if not files:
            raise DataError(f"{path}: there are no rows of data")
        return self._joined(files, notes + ([f"no rows are in {listing(empty, 5)}"] if empty else []))

    def _text(self, path: str, text: DelimitedFile) -> RawTable | _File:
        blocks = text.blocks(self.jobs)
        if self.streaming is Streaming.IF_SEVERAL:
            return text.table(blocks)
        if os.path.isfile(path) and os.path.getsize(path) > STREAMED_BYTES:
            return self._spooled_text(text, blocks)
        held, size = [], 0
        for block in blocks:
            held.append(block)
            size += block.bytes
            if size > STREAMED_BYTES:
                return self._spooled_text(text, chain(_drained(held), blocks))
        return text.table(held)

    def _one(self, path: str) -> RawTable | Parts | SparseTable:
        name = "standard input" if path == STANDARD_INPUT else path
        with about(name), open_file(path, self.options, self.hints) as opened:
            file: RawTable | _File
            if isinstance(opened, SparseTable) and opened.rows:
                return opened
            if isinstance(opened, SparseTable):
                raise EmptyTable("there are no rows of data")
            if self.streaming is Streaming.ALWAYS:
                file = self._in_parts(path, name, opened)
            elif isinstance(opened, DelimitedFile):
                file = self._text(path, opened)
            elif isinstance(opened, ParquetReader):
                streams = self.streaming is Streaming.IF_LARGE and opened.rows * len(opened.paths) > STREAMED_CELLS
                file = self._in_parts(path, name, opened) if streams else opened.whole()
            else:
                file = opened
            if not (file if isinstance(file, RawTable) else file.outline).rows:
                raise EmptyTable("there are no rows of data")
        return file if isinstance(file, RawTable) else self._joined({"": file}, [])

    def _relation(self, relation: Any) -> Parts:
        """A query promises no order, so its rows get their positions by being written down once."""
        import duckdb

        outline = RawTable(relation.columns, [], 0)
        enums = [at for at, kind in enumerate(relation.types) if kind.id == "enum"]
        keeps_digits = self.options.reads.as_written
        wide = [at for at, kind in enumerate(relation.types) if kind.id in _WIDE_INTEGERS and keeps_digits]
        parts, step = [], max(1, stored.PART_CELLS // len(outline.names))
        try:
            for batch in pa.RecordBatchReader.from_stream(_with_digits(relation, wide)):
                for some in (batch.slice(start, step) for start in range(0, batch.num_rows, step)):
                    raw = read_arrow(_compact(some, enums, relation.columns), self.options)
                    places = (at for at, _ in paths_in(some.schema, self.options))
                    columns = [
                        _as_numbers(cells) if at in wide else cells
                        for at, cells in zip(places, raw.columns, strict=True)
                    ]
                    if raw.paths:
                        outline = replace(raw, columns=[], rows=outline.rows)
                    part = self.spool.write(columns, outline.rows, some.num_rows)
                    parts.append(part.with_columns(_bare(outline), range(len(columns))))
                    outline.rows += some.num_rows
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            raise DataError(f"the relation cannot be read: {first_line(error)}") from None
        return Parts(outline, parts, spool=self.spool)

    def _dask_frame(self, frame: Any) -> Parts:
        import dask

        with dask.config.set({"dataframe.shuffle.method": "tasks"}):  # the others give rows in the order of arrival
            partitions, names = frame.to_delayed(), list(map(str, frame.columns))
        try:
            marks = dask.compute(*map(dask.delayed(PartitionMark.of), partitions))
        except (OSError, ValueError, KeyError) as error:
            raise DataError(f"the Dask frame cannot be read: {first_line(error)}") from None
        parts, first = [], 0
        for partition, mark in zip(partitions, marks, strict=True):
            if mark.rows:
                parts.append(FramePart(partition, self.options, first, mark, tuple(distinct_names(names))))
            first += mark.rows
        return Parts(RawTable(names, [], first), parts, in_dask=True)

    def gather(self, data: Any) -> RawTable | Parts | SparseTable:
        table: RawTable | Parts
        if is_path(data):
            return self._several(path) if names_several(path := os.fspath(data)) else self._one(path)
        if (sparse := sparse_table(data, self.options)) is not None:
            if not sparse.rows or not sparse.width:
                raise DataError(f"the table has no {'columns' if sparse.rows else 'rows'}")
            return sparse
        if type(data).__name__ == "DuckDBPyRelation":
            table = self._relation(data)
        elif hasattr(data, "to_delayed") and hasattr(data, "columns"):
            table = self._dask_frame(data)
        else:
            table = read_frame(data, self.options)
        outline = table if isinstance(table, RawTable) else table.outline
        if not outline.rows or not outline.names:
            raise DataError(f"the table has no {'columns' if outline.rows else 'rows'}")
        return table


def _with_names_first(outline: RawTable, names: list[str]) -> RawTable:
    """So that the last column is still the label. An unnamed index stays the very first."""
    if not names:
        return outline
    index = 0 if index_name(outline, Roles()) != outline.names[0] else 1
    return replace(outline, names=[*outline.names[:index], *names, *outline.names[index:]])


def _drained(blocks: list[RecordBlock]) -> Iterator[RecordBlock]:
    """So that each is freed once it is used."""
    while blocks:
        yield blocks.pop(0)


def _with_digits(relation: Any, wide: list[int]) -> Any:
    """With the columns at these places as text."""
    cells = (f"CAST(#{at + 1} AS VARCHAR)" if at in wide else f"#{at + 1}" for at in range(len(relation.columns)))
    return relation.project(", ".join(f"{cell} AS c{at}" for at, cell in enumerate(cells))) if wide else relation


def _as_numbers(digits: RawColumn) -> RawColumn:
    return replace(digits, stored=np.ones(len(digits), bool)) if isinstance(digits, Text) else digits


def _compact(batch: Any, enums: list[int], names: list[str]) -> Any:
    """A slice would be written with all that it was cut from. An ENUM's order is the database's own."""
    columns = [pa.concat_arrays([cells]) for cells in batch.columns]
    for at in enums:
        columns[at] = pa.DictionaryArray.from_arrays(columns[at].indices, columns[at].dictionary, ordered=True)
    return pa.RecordBatch.from_arrays(columns, names)


def _shared_outline(outlines: dict[str, RawTable]) -> RawTable:
    """That of the first file, less any saved index that another lacks, and with the notes of all."""
    first_name, first = next(iter(outlines.items()))
    notes: dict[str, list[str]] = {}
    absent: set[str] = set()
    for name, outline in outlines.items():
        differing = first.index.keys() ^ outline.index.keys()
        if odd := sorted(differing.difference(first.aside, outline.aside)):
            columns = "columns" if odd[1:] else "column"
            raise DataError(f"{name} and {first_name} disagree on the {columns} {listing(odd)}")
        absent |= differing
        for note in outline.notes:
            notes.setdefault(note, []).append(name)
    return replace(
        first,
        names=[name for name in first.names if name not in absent],
        row_names=None if first.row_names in absent else first.row_names,
        notes=[
            note if len(names) == len(outlines) else f"{listing(names, 3)}: {note}" for note, names in notes.items()
        ],
    )
