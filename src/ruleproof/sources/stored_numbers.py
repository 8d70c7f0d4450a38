"""The columns of a Parquet file that hold plain numbers, on which DuckDB's answers are exactly ruleproof's."""

import glob
import os
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from pyarrow import types

from ruleproof.errors import DataError, first_line
from ruleproof.table.readers.parquet import ParquetReader

ROW_NUMBER = "file_row_number"  # DuckDB's name for it


class Stored(Enum):
    WHOLE = auto()
    BOOLEAN = auto()
    DOUBLE = auto()


class PlainColumn(NamedTuple):
    place: int  # DuckDB ignores letter case in names, so columns go by their places
    stored: Stored
    stored_name: str


@cache
def _database(process: int) -> Any:
    import duckdb

    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET enable_external_file_cache = false")  # it would hold on to a large file's pages
    return connection


def _connect() -> Any:
    """A connection of the caller's own. Opening a database costs far more, so each process has one."""
    connection = _database(os.getpid()).cursor()
    connection.execute("SET enable_progress_bar = false")
    return connection


def _stored(kind: Any) -> Stored | None:
    if types.is_boolean(kind):
        return Stored.BOOLEAN
    return Stored.WHOLE if types.is_integer(kind) else Stored.DOUBLE if types.is_float64(kind) else None


def _selected(column: PlainColumn) -> str:
    cell = f"#{column.place + 1}"
    if column.stored is Stored.DOUBLE:  # to ruleproof NaN is missing, and to DuckDB the largest number
        return f"CASE WHEN isnan({cell}) THEN NULL ELSE {cell} END"
    return f"CAST({cell} AS TINYINT)" if column.stored is Stored.BOOLEAN else cell


@dataclass(frozen=True)
class ParquetFile:
    path: str
    name: str  # as the user knows it
    plain: dict[str, PlainColumn]
    rows: int
    first: int = 0

    @classmethod
    def of(cls, path: str, name: str, reader: ParquetReader) -> "ParquetFile":
        plain = {}
        if ROW_NUMBER not in map(str.lower, reader.schema.names):
            for place, column in enumerate(reader.schema):
                if (stored := _stored(column.type)) and column.name not in reader.facts.categorical:
                    plain[column.name.strip()] = PlainColumn(place, stored, column.name)
        return cls(os.path.abspath(path), name, plain, reader.rows)

    def _run(self, sql: str) -> Any:
        import duckdb

        try:
            with _connect() as connection:
                return list(connection.execute(sql, [glob.escape(self.path)]).fetchnumpy().values())
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except duckdb.Error as error:
            raise DataError(f"{self.name} cannot be read: {first_line(error)}") from None

    def query(self, sql: str, names: Sequence[str]) -> Any:
        """The columns of a query in which `rows` is the file, and c0, c1, ... are the columns named."""
        chosen = ", ".join(f"{_selected(self.plain[name])} AS c{at}" for at, name in enumerate(names))
        options = f"{ROW_NUMBER} = true, hive_partitioning = false, can_have_nan = true"  # statistics leave NaN out
        return self._run(f"WITH rows AS (SELECT {chosen}, {ROW_NUMBER} FROM read_parquet(?, {options})) {sql}")

    def footer_facts(self) -> dict[str, tuple[float, float, int]]:
        """The least value, the greatest and the count of each integer column whose row groups all state them."""
        low, high = "TRY_CAST(stats_min_value AS DOUBLE)", "TRY_CAST(stats_max_value AS DOUBLE)"
        stated = " AND ".join(f"count(*) = count({fact})" for fact in (low, high, "stats_null_count"))
        facts = f"min({low}), max({high}), sum(stats_null_count)::BIGINT"
        found = self._run(f"SELECT path_in_schema, {facts} FROM parquet_metadata(?) GROUP BY 1 HAVING {stated}")
        whole = {column.stored_name: name for name, column in self.plain.items() if column.stored is Stored.WHOLE}
        return {
            whole[path]: (float(least), float(most), self.rows - int(nulls))
            for path, least, most, nulls in zip(*found, strict=True)
            if path in whole
        }
