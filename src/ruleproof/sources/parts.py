"""A table too large for memory, as parts that can each be loaded anywhere."""

import glob
import os
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ruleproof.errors import DataError, listing
from ruleproof.table.numbers import Array
from ruleproof.table.options import ReadOptions
from ruleproof.table.places import Places
from ruleproof.table.raw import RawTable
from ruleproof.table.readers import read_head
from ruleproof.table.readers.delimited import decode, find_separator, split_rows
from ruleproof.table.readers.frames import nullable_column, read_frame
from ruleproof.table.readers.grid import find_layout
from ruleproof.table.readers.records import INTEGER_TYPES, connect, first_line, quoted, readable, sql_literal

PART_CELLS = 3_000_000
_MOST_NAMED_ROWS = 2000  # past this, loading the whole part is quicker than naming rows in SQL
POSITION = "ruleproof position"
_TEXT_ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
_PARQUET_ENDINGS = (".parquet", ".pq")


@dataclass(frozen=True)
class ParquetFile:
    path: str
    name: str  # as the user knows it; a text file is copied to Parquet first
    types: dict[str, str]
    rows: int
    first: int = 0

    def query(self, sql: str, columns: Sequence[str] | None = None) -> dict[str, Any]:
        """Run SQL in which `rows` stands for the file, with each row's position in the whole table."""
        import duckdb

        chosen = [readable(name, self.types[name]) for name in (self.types if columns is None else columns)]
        source = (
            f"SELECT {', '.join(chosen)}, file_row_number AS {quoted(POSITION)} FROM read_parquet(?, "
            "file_row_number = true, hive_partitioning = false, can_have_nan = true)"  # statistics leave NaN out
        )
        try:
            with connect() as connection:
                arrays: dict[str, Any] = connection.execute(
                    f"WITH rows AS ({source}) {sql}", [glob.escape(self.path)]
                ).fetchnumpy()
                return arrays
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except duckdb.Error as error:
            raise DataError(f"{self.name} cannot be read: {first_line(error)}") from None

    def footer_facts(self) -> dict[str, tuple[float, float, int]]:
        """The least value, the greatest and the count of each integer column whose row groups all state them."""
        stated = (
            "count(*) = count(stats_min_value) AND count(*) = count(stats_max_value) AND count(*) = "
            "count(stats_null_count)"
        )
        facts = (
            "min(TRY_CAST(stats_min_value AS DOUBLE)), max(TRY_CAST(stats_max_value AS DOUBLE)), sum(stats_null_count)"
        )
        with connect() as connection:
            query = f"SELECT path_in_schema, {facts} FROM parquet_metadata(?) GROUP BY 1 HAVING {stated}"
            found = connection.execute(query, [glob.escape(self.path)]).fetchall()
        return {
            name: (low, high, self.rows - nulls)
            for name, low, high, nulls in found
            if self.types.get(name) in INTEGER_TYPES and None not in (low, high)
        }

    def select(self, where: str, places: Places, columns: Sequence[str] | None = None) -> RawTable:
        arrays = self.query(f"SELECT * FROM rows WHERE {where}", columns)
        positions = np.asarray(arrays.pop(POSITION)) + self.first
        names = [name.strip() for name in (self.types if columns is None else columns)]
        return RawTable(
            names, [nullable_column(cells) for cells in arrays.values()], len(positions), places, positions=positions
        )


def _rows_at(raw: RawTable, positions: Array) -> RawTable:
    """In the table's order, which a query with a join does not keep."""
    held = np.asarray(raw.positions)
    rows = np.flatnonzero(np.isin(held, positions))
    return raw.take(rows[np.argsort(held[rows])])


@dataclass(frozen=True)
class FilePart:
    file: ParquetFile
    start: int
    stop: int

    @property
    def first(self) -> int:
        return self.file.first + self.start

    @property
    def rows(self) -> int:
        return self.stop - self.start

    def load(self, places: Places, positions: Array | None = None) -> RawTable:
        """All its rows, or those at these positions in the whole table."""
        where = f"{quoted(POSITION)} >= {self.start} AND {quoted(POSITION)} < {self.stop}"
        if positions is None:
            return self.file.select(where, places)
        own = positions[(positions >= self.first) & (positions < self.first + self.rows)]
        if 0 < len(own) <= _MOST_NAMED_ROWS:
            where += f" AND {quoted(POSITION)} IN (SELECT unnest({(own - self.file.first).tolist()}))"
        return _rows_at(self.file.select(where, places), own)


@dataclass(frozen=True)
class FramePart:
    """A partition of a Dask frame. Dask puts the pandas frame in `frame` before `load` runs."""

    frame: Any
    first: int
    rows: int
    names: tuple[str, ...]

    def load(self, places: Places, positions: Array | None = None) -> RawTable:
        raw = read_frame(self.frame)
        if set(raw.names) != set(self.names) or raw.rows != self.rows:
            raise DataError(
                f"the partition at {places.name(self.first)} differs in columns from the first, or has changed"
            )
        raw = replace(raw, places=places, positions=np.arange(self.first, self.first + self.rows))
        return raw if positions is None else _rows_at(raw, positions)


@dataclass
class Parts:
    parts: list[FilePart] | list[FramePart]
    names: list[str]
    places: Places
    files: list[ParquetFile] = field(default_factory=list)
    named: bool = True
    notes: list[str] = field(default_factory=list)
    scratch: "Scratch | None" = None

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    def stamps(self) -> list[tuple[int, ...]] | None:
        """Numbers that change when a file does. None if one is gone."""
        try:
            facts = [os.stat(file.path) for file in self.files]
        except OSError:
            return None
        return [(fact.st_ino, fact.st_size, fact.st_mtime_ns) for fact in facts]


class Scratch:
    """A temporary folder that lasts as long as this object."""

    def __init__(self) -> None:
        self.path = tempfile.mkdtemp(prefix="ruleproof-")
        weakref.finalize(self, shutil.rmtree, self.path, True)


def files_at(path: str) -> list[str]:
    if os.path.isdir(path):
        found = [
            str(file)
            for file in Path(path).rglob("*")
            if file.name.lower().endswith(_TEXT_ENDINGS + _PARQUET_ENDINGS) and file.name[0] not in "._"
        ]
    else:
        found = [path] if os.path.exists(path) else glob.glob(path, recursive=True)
    if not (found := [file for file in found if os.path.isfile(file)]):
        raise DataError(f"{path}: no CSV or Parquet file is there")
    return sorted(found)


def parquet_file(path: str, name: str) -> ParquetFile:
    import duckdb

    try:
        with connect() as connection:
            relation = connection.read_parquet(glob.escape(path), hive_partitioning=False)
            return ParquetFile(
                os.path.abspath(path),
                name,
                dict(zip(relation.columns, map(str, relation.types), strict=True)),
                len(relation),
            )
    except duckdb.Error as error:
        raise DataError(f"{name} is not a readable Parquet file: {first_line(error)}") from None


def _copy_text(
    path: str, copy: str, options: ReadOptions, expected: Sequence[str]
) -> tuple[list[str], bool, list[str]]:
    """Copy a CSV file to Parquet, as text. Returns its column names, whether it gave them, and notes."""
    import duckdb

    head = read_head(path, 1 << 20)
    text, _ = decode(head[: head.rfind(b"\n") + 1] if len(head) == 1 << 20 else head, options.encoding or "utf-8")
    rows, lines = split_rows(text, separator := find_separator(text, options.separator), most=400)
    if not rows:
        raise DataError("there are no rows of data")
    layout = find_layout(rows, options, expected, Places("line", numbers=np.array(lines)))
    RawTable(layout.names, [], 0)  # refuses a repeated name
    columns = {f"c{at}": "VARCHAR" for at in range(len(layout.names))}
    skip = lines[layout.first] - 1 if layout.first < len(lines) else lines[-1]
    try:
        with connect() as connection:
            reader = (
                "read_csv(?, columns = ?, delim = ?, skip = ?, encoding = ?, header = false, auto_detect = "
                "false, quote = '\"', escape = '\"', hive_partitioning = false)"
            )
            filled = " OR ".join(f"TRIM({name}) <> ''" for name in columns)
            named = ", ".join(f"c{at} AS {quoted(name or ' ' * (at + 1))}" for at, name in enumerate(layout.names))
            connection.execute(
                f"COPY (SELECT {named} FROM {reader} WHERE {filled}) TO {sql_literal(copy)}",
                [glob.escape(path), columns, separator, skip, options.encoding or "utf-8"],
            )
    except duckdb.Error as error:
        raise DataError(
            " ".join(line for line in str(error).splitlines()[:3] if not line.startswith("Original"))
        ) from None
    return layout.names, layout.named, layout.notes


def _in_parts(files: list[ParquetFile], scratch: Scratch, places: Places | None = None) -> Parts:
    names, placed, first = [name.strip() for name in files[0].types], [], 0
    for file in files:
        if odd := set(files[0].types) ^ set(file.types):
            raise DataError(
                f"{file.name} and {files[0].name} disagree on the column{'s' * (len(odd) > 1)} {listing(sorted(odd))}"
            )
        if file.rows:
            placed.append(replace(file, first=first))
        first += file.rows
    step = max(1, PART_CELLS // len(names))
    parts = [
        FilePart(file, start, min(start + step, file.rows)) for file in placed for start in range(0, file.rows, step)
    ]
    places = places or Places("row", 1, None, tuple(file.name for file in placed), tuple(file.first for file in placed))
    return Parts(parts, names, places, placed, scratch=scratch)


def file_parts(path: str, options: ReadOptions, expected: Sequence[str]) -> Parts:
    scratch, files, named, notes = Scratch(), [], True, list[str]()
    for at, file in enumerate(files_at(path)):
        name, stored = os.path.relpath(file, path) if os.path.isdir(path) else file, file
        try:
            if read_head(file, 4) != b"PAR1" and not file.lower().endswith(_PARQUET_ENDINGS):
                _, named, notes = _copy_text(
                    file, stored := os.path.join(scratch.path, f"{at}.parquet"), options, expected
                )
        except DataError as error:
            raise DataError(f"{name}: {error}") from None
        files.append(parquet_file(stored, name))
    if keys := sorted({part.partition("=")[0] for file in files for part in Path(file.name).parts[:-1] if "=" in part}):
        notes = [*notes, f"folder names are not read as columns, so rules cannot use {listing(keys)}"]
    return replace(_in_parts(files, scratch), named=named, notes=notes)


def relation_parts(relation: Any) -> Parts:
    """A query promises no order, so its rows get their positions by being written down once."""
    import duckdb

    scratch = Scratch()
    try:
        relation.write_parquet(path := os.path.join(scratch.path, "relation.parquet"))
    except duckdb.Error as error:
        raise DataError(f"the relation cannot be read: {first_line(error)}") from None
    return _in_parts([parquet_file(path, "the relation")], scratch, Places())


def frame_parts(frame: Any) -> Parts:
    import dask

    partitions, names = frame.to_delayed(), [str(name).strip() for name in frame.columns]
    try:
        sizes = dask.compute(*map(dask.delayed(len), partitions))
    except (OSError, ValueError, KeyError) as error:
        raise DataError(f"the Dask frame cannot be read: {first_line(error)}") from None
    firsts = np.cumsum([0, *sizes]).tolist()
    parts = [FramePart(*part, tuple(names)) for part in zip(partitions, firsts, sizes, strict=False) if part[2]]
    return Parts(parts, names, Places())
