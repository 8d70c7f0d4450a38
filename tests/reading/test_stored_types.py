"""A value that its format stores with a type keeps it."""

import json
from datetime import date, datetime, timedelta
from decimal import Decimal

import dask.dataframe as dd
import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tampering import document_of, loaded, statuses

import ruleproof

LABELS = [0, 0, 1, 1]


def learn(data, target=None, **options):
    return ruleproof.learn(data, target, **{"rule_class": "conjunction"} | options)


def carriers(table, tmp_path):
    """An Arrow table, and the same as a file and as a folder of two."""
    (tmp_path / "parts").mkdir()
    pq.write_table(table, tmp_path / "whole.parquet")
    pq.write_table(table[:2], tmp_path / "parts" / "a.parquet")
    pq.write_table(table[2:], tmp_path / "parts" / "b.parquet")
    return table, tmp_path / "whole.parquet", tmp_path / "parts"


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def arff(write, kind, rows):
    return write(f"@relation r\n@attribute x {kind}\n@attribute y {{no,yes}}\n@data\n{rows}\n", "t.arff")


COLUMNS = {
    "decimals": (pa.array(map(Decimal, ["1.125", "2", "7.125", "8"])), "x > 5"),
    "whole decimals": (pa.array([1, 2**53, 2**53 + 1, 2**54], pa.decimal128(38, 9)), "x >= 9007199254740993"),
    "wide decimals": (pa.array([1, 10**45, 10**45 + 1, 10**46], pa.decimal256(50, 0)), f"x >= {10**45 + 1}"),
    "narrow integers": (pa.array([1, None, 8, 9], pa.int8()), "x > 4"),
    "the least integer": (pa.array([-(2**63), None, 2**60 + 1, 2**60 + 2]), "x > -4e+18"),
    "unsigned": (pa.array([2**63, None, 2**63 + 1, 2**63 + 2], pa.uint64()), f"x >= {2**63 + 1}"),
    "durations": (pa.array([1000, 2000, 8000, 9000], pa.duration("ms")), "x > 5"),
    "zoned": (pa.array([0, 0, 7200, 7200], pa.timestamp("s", "Asia/Tokyo")), "x > 1970-01-01 01:00:00"),
    "nanoseconds": (pa.array([None, 1, 2, 3], pa.timestamp("ns", "UTC")), "x >= 1970-01-01 00:00:00.000000002"),
    "the last day": (pa.array([date(9999, 12, 29), None, date.max, date.max]), "x > 9999-12-30"),
    "the last moment": (
        pa.array([None, datetime.max - timedelta(microseconds=1), datetime.max, datetime.max]),
        "x >= 9999-12-31 23:59:59.999999",
    ),
    "infinity": (pa.array([-(2**31) + 1, 5, 2**31 - 1, 2**31 - 1], pa.date32()), "x >= infinity"),
    "categories of digits": (pa.array(["1", "3", "2", "2"]).dictionary_encode(), "x = 2"),
    "a category named NA": (pa.array([None, "EU", "NA", "NA"]).dictionary_encode(), "x = NA"),
    "bytes": (pa.array([b"b", b"\xff", b"a", b"a"]), "x = a"),
    "bytes of text": (pa.array([b"a", b"c", b"b", b"b"]), "x = b"),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_arrow_and_parquet(kind, tmp_path):
    cells, text = COLUMNS[kind]
    every = carriers(pa.table({"x": cells, "note": ["1,5", "2,5", "1,5", "2,5"], "y": LABELS}), tmp_path)
    for data in every:
        result = loaded(document_of(learn(data)))
        assert result.text == text and result.predict(every[0]).tolist() == LABELS
        assert set(statuses(result, every[-1]).values()) == {"confirmed"}


def test_stored_numbers_are_not_read_again_with_a_decimal_comma(write, tmp_path):
    names, rows = ["w", "note", "y"], [[1.125, "1,5", 0], ["2,0", "2,5", 0], [7.125, "1,5", 1], [8, "2,5", 1]]
    records = [dict(zip(names, row, strict=True)) for row in rows]
    lines = write("\n".join(map(json.dumps, records)), "t.jsonl")
    assert {learn(data).text for data in (workbook(tmp_path / "t.xlsx", [names, *rows]), lines, records)} == {"w > 5"}


@pytest.mark.parametrize("dtype", [pl.Int8, pl.UInt32, pl.Int128, pl.Float32, pl.Decimal(10, 2)])
def test_polars_numbers_with_a_null(dtype):
    assert learn(pl.DataFrame({"x": pl.Series([1, None, 8, 9]).cast(dtype), "y": LABELS})).text == "x > 4"


@pytest.mark.parametrize("dtype", ["i1", "f4", "m8[s]", "M8[D]"])
def test_masked_arrays(dtype):
    cells = np.ma.masked_array(np.array([1, 8, 8, 9]).astype(dtype), [False, True, False, False])
    result = learn({"x": cells, "y": LABELS})
    assert result.text == ("x > 1970-01-05" if dtype == "M8[D]" else "x > 4") and result.schema.columns[0].has_missing


def test_a_missing_mark_matches_a_narrow_float():
    table = {"x": np.array([1.5, 2.5, -999.9, -999.9], np.float32), "y": LABELS}
    assert learn(table, missing=["-999.9"]).text == "x is missing"


def test_labels_with_a_null_keep_their_type():
    result = learn(pa.table({"x": [1, 2, 8, 9], "y": [0, None, 1, 1]}))
    assert [type(label) for label in result.schema.labels] == [int, int]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("to_seconds(i)", "x > 5"),
        ("(9007199254740991 + i)::HUGEINT", "x > 9007199254740996"),
        ("CASE WHEN i > 5 THEN 'infinity' ELSE '2024-01-01' END::TIMESTAMP", "x >= infinity"),
        ("(i > 5)::INT::TEXT::ENUM('0', '1', '2')", "x"),
        ("TIME '01:00' + to_hours((i > 5)::INT)", 'x = "02:00:00"'),
    ],
)
def test_duckdb_and_the_parquet_that_it_writes(cell, text, tmp_path):
    relation = duckdb.sql(f"SELECT {cell} AS x, i > 5 AS y FROM (VALUES (1), (2), (8), (9)) AS t(i)")
    relation.write_parquet(path := str(tmp_path / "t.parquet"))
    for data in (relation,) if "HUGEINT" in cell else (relation, path):
        assert learn(data, rule_class="monotone-conjunction").text == text


def test_durations_are_seconds_everywhere(tmp_path):
    waits = [timedelta(seconds=seconds) for seconds in (1, 2, 8, 9)]
    table = {"x": waits, "y": LABELS}
    sheet = workbook(tmp_path / "t.xlsx", [list(table), *zip(waits, LABELS, strict=True)])
    assert {learn(data).text for data in (table, pd.DataFrame(table), pl.DataFrame(table), sheet)} == {"x > 5"}


def test_ordered_categories_keep_their_order(write, tmp_path):
    levels = ["low", "mid", "high", "top"]
    frame = pd.DataFrame({"x": pd.Categorical(levels, levels, ordered=True), "y": LABELS})
    nominal = arff(write, "{low,mid,high,top}", "top,yes\nlow,no\nhigh,yes\nmid,no")
    relation = duckdb.from_arrow(pa.table(frame)).select(f"x::ENUM{tuple(levels)} AS x, y")
    enum = pl.DataFrame({"x": pl.Series(levels, dtype=pl.Enum(levels)), "y": LABELS})
    for data in (frame, *carriers(pa.table(frame), tmp_path), relation, enum, nominal):
        result = loaded(document_of(learn(data, ordered=["x"])))
        assert result.text == "x > mid" and ruleproof.verify(result, data)
        assert list(result.predict({"x": ["high", "low"]}) == result.positive) == [True, False]
    with pytest.raises(ruleproof.DataError, match=r"'huge'.*one of 'low'"):
        result.predict({"x": ["huge"]})
    with pytest.raises(ruleproof.DataError, match="no stored order"):
        learn({"x": levels, "y": LABELS}, ordered=["x"])


def test_a_saved_index_is_neither_label_nor_feature(tmp_path):
    frame = pd.DataFrame({"x": [5, 1, 7, 2, 8, 3, 9, 9], "y": [0, 0, 0, 0, 1, 1, 1, 1]}).iloc[[0, 1, 2, 3, 5, 7]]
    frame.to_parquet(tmp_path / "t.parquet")
    dd.from_pandas(frame, 2).to_parquet(tmp_path / "parts")
    for data in (tmp_path / "t.parquet", tmp_path / "parts", pa.table(frame)):
        result = learn(data)
        assert (result.target, result.verdict, result.fingerprint) == ("y", "none", learn(frame).fingerprint)


def test_parts_that_store_a_column_differently(tmp_path):
    pq.write_table(pa.table({"x": [1, 2, 1], "y": [0, 1, 0]}), tmp_path / "a.parquet")
    pq.write_table(pa.table({"x": ["a", "b", "a"], "y": [0, 0, 0]}), tmp_path / "b.parquet")
    assert learn(tmp_path).schema.columns[0].categories == ("1", "2", "a", "b")


@pytest.mark.parametrize(
    ("table", "options", "text"),
    [
        ({"a": [1, 9, 1, 9], "A": [1, 2, 8, 9]}, {}, "A > 5"),
        ({"file_row_number": [1, 2, 8, 9]}, {}, "file_row_number > 5"),
        ({" f": [False, False, True, True]}, {"ordered": ["f"]}, "f > 0"),
    ],
)
def test_names_and_types_that_duckdb_would_trip_on(table, options, text, tmp_path):
    assert {learn(data, **options).text for data in carriers(pa.table(table | {"y": LABELS}), tmp_path)} == {text}


def test_dates_are_exact():
    """The middle row is exactly halfway between the others, which thirds of a day in floats are not."""
    table = {"t": [f"2024-01-01 {hour}:00:00" for hour in ("00", "08", "16")], "x": [0, 1, 2], "y": [1, 0, 1]}
    result = learn(table, rule_class="halfspace")
    assert result.verdict == "none" and ruleproof.verify(result, table)


@pytest.mark.parametrize("rule_class", ["halfspace", "lookup", "dnf"])
def test_far_and_fine_dates_in_every_form_of_rule(rule_class):
    times = ["-infinity", "2500-01-01 00:00:00.000001", "2500-01-01 00:00:00.000002", "infinity"]
    result, scope = loaded(document_of(learn({"t": times, "y": LABELS}, rule_class=rule_class))), {}
    exec(result.export("python"), scope)
    assert result.predict({"t": times}).tolist() == [scope["predict"]({"t": time}) for time in times] == LABELS
    assert set(statuses(result, {"t": times, "y": LABELS}).values()) == {"confirmed"}


def test_a_half_space_weighs_a_date_as_its_days():
    assert (
        learn({"t": ["1970-01-02", "1970-01-03", "1970-01-09", "1970-01-10"], "y": LABELS}, rule_class="halfspace").text
        == "1*t >= 5"
    )


def test_new_rows_may_be_finer_than_the_table():
    result = learn({"t": ["2024-01-01", "2024-01-03"], "y": [0, 1]})
    assert result.predict({"t": ["2024-01-02 00:00:00", "2024-01-02 00:00:00.000000001"]}).tolist() == [0, 1]


def test_a_date_past_the_year_9999_is_refused():
    with pytest.raises(ruleproof.DataError, match="years 1 to 9999 at row 1"):
        learn({"t": np.array([0, 10**15], "M8[D]"), "y": [0, 1]})


@pytest.mark.parametrize(
    ("kind", "rows", "text"),
    [
        ("numeric", "1,no\n2,no % checked\n8\tyes\n{0 9,1 yes} % was 0 20", "x > 5"),
        ('date "yy-MM-dd"', "22-01-30,no\n22-02-01,yes", "x > 2022-01-31"),
        ("{NA,EU}", "NA,yes\n?,no\nEU,no", "x = NA"),
        ("{'?','5%'}", "'?',yes\n?,no\n'5%',no", 'x = "?"'),
        ("string", "007,no\n7,yes\n8,no", "x = 7"),
        ("string", "'a\\nb',yes\n'anb',no\nc,no", 'x = "a\\nb"'),
    ],
)
def test_arff(kind, rows, text, write):
    assert learn(arff(write, kind, rows)).text == text


def test_arff_weights_are_offered(write):
    path = arff(write, "numeric", "{0 1},{5}\n1,yes\n1,yes,{1}\n9,yes")
    assert "--weight 'instance weight'" in learn(path).notes[0]
    assert learn(path, best_fit=True, sample_weight="instance weight").text == "x > 5"


@pytest.mark.parametrize(("cell", "cause"), [("#DIV/0!", "#DIV/0! at A3"), ("=A2*9", "no stored value")])
def test_workbook_cells_that_hold_no_value_get_a_note(cell, cause, tmp_path):
    path = workbook(tmp_path / "t.xlsx", [["x", "y"], [1, 0], [cell, 1], ["#N/A", 1]])
    assert [cause in note and "1 " in note for note in learn(path).notes] == [True]


def test_the_sheet_is_the_first_with_the_target(tmp_path):
    legend = [["column", "meaning"], ["x", "the size"], ["y", "the outcome"]]
    assert learn(workbook(tmp_path / "t.xlsx", legend, [["x", "y"], [2, 0], [8, 1]]), "Y").text == "x > 5"


def test_a_cell_in_a_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ruleproof.DataError, match="limit"):
        learn(tmp_path / "t.xlsx")


def test_parquet_does_not_keep_the_order_of_numeric_categories(tmp_path):
    pd.DataFrame({"x": pd.Categorical([3, 1], [3, 1], ordered=True), "y": [0, 1]}).to_parquet(tmp_path / "t.parquet")
    assert "ordered as numbers" in learn(tmp_path / "t.parquet", ordered=["x"]).notes[0]
