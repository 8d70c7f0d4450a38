"""A random table, written in any format and layout, comes back as the same typed table from every engine."""

import gzip
import io
import json
import random
from datetime import datetime, timedelta

import dask.dataframe as dd
import duckdb
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from naive import SEEDS

from ruleproof.sources import gathering, parts
from ruleproof.sources.opening import Resources, open_source
from ruleproof.sources.reopening import reopen_source
from ruleproof.table import dates
from ruleproof.table.batches import Purpose
from ruleproof.table.options import ReadOptions
from ruleproof.table.readers import decoding, delimited
from ruleproof.table.roles import Roles
from ruleproof.table.table import Kind

WORDS = ["red", "New\u00a0York", "Zürich", 'say "hi"', "a,b;c", "two\nlines", "it's", "5'' pipe", "#1", "none"]
MAKERS = {
    "flag": (Kind.BOOLEAN, lambda chance: chance.random() < 0.5),
    "count": (Kind.NUMBER, lambda chance: chance.randint(-5, 3000)),
    "size": (Kind.NUMBER, lambda chance: chance.choice([1.125, 0.5, 1234.25, round(chance.uniform(-9, 9), 2)])),
    "kind": (Kind.CATEGORICAL, lambda chance: chance.choice(WORDS)),
    "day": (Kind.DATE, lambda chance: datetime(2024, 1, 1) + timedelta(days=chance.randint(0, 400))),
    "time": (Kind.DATE, lambda chance: datetime(2024, 1, 1) + timedelta(seconds=chance.randint(0, 10**8))),
}
# So that no column of a file leaves its decimal mark, its order of day and month, or its kind open.
TELLING = {
    "flag": True,
    "count": 2,
    "size": 0.5,
    "kind": "red",
    "day": datetime(2024, 1, 13),
    "time": datetime(2024, 1, 13, 8),
}


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(parts, "PART_CELLS", 60)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 256)
    monkeypatch.setattr(delimited, "_FEWEST_BLOCK_LINES", 1)
    monkeypatch.setattr(delimited, "HEAD_LINES", 50)


def random_table(chance):
    names = chance.sample(list(MAKERS), chance.randint(2, len(MAKERS)))
    gaps = {name: chance.choice([0, 0, 0.15]) for name in [*names, "y"]}
    rows = []
    for _ in range(chance.randint(12, 300)):
        row = {name: MAKERS[name][1](chance) for name in names} | {"y": chance.choice(["cat", "dog"])}
        row = {name: None if chance.random() < gaps[name] else cell for name, cell in row.items()}
        if any(cell is not None for cell in row.values()):
            rows.append(row)
    telling = {name: TELLING[name] for name in names} | {"y": "cat"}
    return [*rows, telling, telling]


def delimited_text(rows, chance, style):
    """`style` is what the files of one folder share."""
    separator, mark, day_form = style
    quote, quote_all = chance.choice([('"', False), ('"', False), ('"', True), ("'", True)])
    line_end, missing = chance.choice(["\n", "\r\n", "\r", "\r\r\n"]), chance.choice(["", "NA", "?", "#N/A"])
    pad = "" if separator == " " else chance.choice(["", "", "  "])
    truths = chance.choice([("0", "1"), ("false", "TRUE"), ("No", "yes")])

    def spelled(cell):
        if isinstance(cell, bool):
            return truths[cell]
        if isinstance(cell, datetime):
            return cell.strftime(day_form + (" %H:%M:%S" if cell.time() != datetime.min.time() else ""))
        return missing if cell is None else cell if isinstance(cell, str) else repr(cell).replace(".", mark)

    def line(cells):
        words = [spelled(cell) for cell in cells]
        needs = [
            quote_all or any(sign in word for sign in f'{separator}"\n') or (not word and separator == " ")
            for word in words
        ]
        quoted = [
            quote + word.replace(quote, 2 * quote) + quote if need else word
            for word, need in zip(words, needs, strict=True)
        ]
        return f"{pad}{separator}{pad}".join(quoted)

    lines = [line(rows[0]), *(line(row.values()) for row in rows)]
    for extra in chance.sample(["", "  ", lines[0], separator * (len(rows[0]) - 1)], chance.randint(0, 2)):
        lines.insert(chance.randint(2, len(lines)), extra)
    if separator != " " and chance.random() < 0.2:
        lines = [own + separator if own.strip() else own for own in lines]
    above = chance.choice([[], [], ["# exported"], ["Survey", ""]])
    return line_end.join(above + lines) + chance.choice([line_end, ""])


def as_csv(rows, chance, style):
    data = delimited_text(rows, chance, style).encode(chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(data) if chance.random() < 0.2 else data


def as_parquet(rows, chance, style):
    pq.write_table(pa.Table.from_pylist(rows), buffer := io.BytesIO(), row_group_size=chance.choice([3, 40, 1000]))
    return buffer.getvalue()


def as_json(rows, chance, style):
    return "\n".join(json.dumps(row, default=str) for row in rows).encode()


def as_workbook(rows, chance, style):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [list(rows[0]), *(list(row.values()) for row in rows)]:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


def as_arff(rows, chance, style):
    types = {"flag": "{false,true}", "kind": "string", "day": 'date "dd.MM.yy HH:mm:ss"', "y": "{cat,dog}"}
    types["time"] = types["day"]

    def spelled(cell):
        if isinstance(cell, str | datetime):
            text = cell if isinstance(cell, str) else cell.strftime("%d.%m.%y %H:%M:%S")
            return "'" + text.replace("'", "\\'").replace("\n", "\\n") + "'"
        return "?" if cell is None else str(cell).lower()

    head = [f"@attribute {name} {types.get(name, 'numeric')}" for name in rows[0]]
    body = [",".join(map(spelled, row.values())) + chance.choice(["", " % checked"]) for row in rows]
    return "\n".join(["@relation r", *head, "@data", *body]).encode()


def typed_rows(source):
    """By position."""
    batch = source.all_rows()
    table, cells = batch.table, {}
    for column in table.columns:
        own = table.cell_list(column.name)
        if column.kind is Kind.DATE:
            own = [
                cell and datetime.fromisoformat(dates.date_text(dates.from_ticks(cell, column.ticks_a_day)))
                for cell in own
            ]
        cells[column.name] = own
    cells["y"] = [source.schema.labels[label] for label in batch.labels]
    return {
        position: {name: own[at] for name, own in cells.items()} for at, position in enumerate(table.positions.tolist())
    }


def check(data, rows):
    memory = open_source(rows, Roles(), ReadOptions(), Resources())
    source = open_source(data, Roles(), ReadOptions(), Resources(jobs=2))
    assert typed_rows(source) == {at: row for at, row in enumerate(rows) if row["y"] is not None}
    assert [column.kind for column in source.schema.columns] == [MAKERS[name][0] for name in rows[0] if name != "y"]
    assert source.fingerprint() == memory.fingerprint()
    assert reopen_source(data, memory.schema, Roles("y"), Resources(), Purpose()).fingerprint() == memory.fingerprint()
    return source


WRITERS = [*[as_csv] * 6, as_parquet, as_json, as_workbook, as_arff]


@pytest.mark.parametrize("seed", range(max(len(SEEDS), 6 * len(WRITERS))))
@pytest.mark.slow_beyond(20)
def test_files(seed, tmp_path, monkeypatch):
    chance = random.Random(seed)
    rows, writer = random_table(chance), WRITERS[seed % len(WRITERS)]
    separator = chance.choice(",,;\t| ")
    style = (
        separator,
        chance.choice(".," if separator == ";" else "."),
        chance.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"]),
    )
    (path := tmp_path / "whole").write_bytes(writer(rows, chance, style))
    in_memory = check(path, rows)

    monkeypatch.setattr(gathering, "STREAMED_BYTES", 0)
    monkeypatch.setattr(gathering, "STREAMED_CELLS", 0)
    streamed = check(path, rows)
    assert streamed.in_memory == (writer not in (as_csv, as_parquet))
    assert (streamed.schema, streamed.notes) == (in_memory.schema, in_memory.notes)
    last = [source.fetch([len(rows) - 1]).table.places.name(len(rows) - 1) for source in (in_memory, streamed)]
    assert last[0] == last[1]

    cut = chance.randint(6, len(rows) - 6)
    for name, some in (("part-1", rows[:cut]), ("part-2", rows[cut:])):
        (tmp_path / name).write_bytes(writer(some, chance, style))
    check(str(tmp_path / "part-*"), rows)


def objects(rows):
    return pd.DataFrame(rows, dtype=object)


FRAMES = {
    "pandas": pd.DataFrame,
    "objects": objects,
    "nullable": lambda rows: objects(rows).convert_dtypes(),
    "arrow": pa.Table.from_pylist,
    "polars": lambda rows: pl.from_arrow(pa.Table.from_pylist(rows)),
    "duckdb": lambda rows: duckdb.from_arrow(pa.Table.from_pylist(rows)),
    "dask": lambda rows: dd.from_pandas(objects(rows).convert_dtypes(), 3),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", FRAMES)
def test_frames(kind, seed):
    rows = random_table(random.Random(seed))
    check(FRAMES[kind](rows), rows)


@pytest.mark.parametrize("writer", [as_csv, as_parquet])
def test_a_folder_on_a_cluster(writer, tmp_path):
    from distributed import Client

    chance = random.Random(0)
    rows = random_table(chance)
    for name, some in (("a.csv", rows[:8]), ("b.csv", rows[8:])):
        (tmp_path / name).write_bytes(writer(some, chance, (",", ".", "%d/%m/%Y")))
    with Client(processes=False, n_workers=1, dashboard_address=None, silence_logs=50) as client:
        source = open_source(tmp_path, Roles(), ReadOptions(), Resources(client=client))
        assert typed_rows(source) == typed_rows(check(tmp_path, rows))
