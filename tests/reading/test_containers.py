"""Nested records, partitioned folders, archives, LIBSVM and the files of statistical packages."""

import io
import json
import sys
import zipfile

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import ruleproof
from ruleproof import DataError, RuleproofError, limits
from ruleproof.sources import gathering

EVENTS = [
    {"user": {"plan": plan, "home": {"seats": seats}}, "items": [{"sku": sku} for sku in skus], "tags": tags}
    for plan, seats in (("free", 2), ("team", 9), ("free", 9))
    for skus in ([], ["A7"], ["B1", "A7"], ["B1"])
    for tags in (["proxy"], [], ["new", "proxy"])
]
EVENTS = [each | {"y": each["user"]["plan"] == "free" and {"sku": "A7"} in each["items"]} for each in EVENTS]
RULE = 'user.plan = free and items.sku contains "A7"'


def parquet(write):
    pq.write_table(pa.Table.from_pylist(EVENTS), path := write("", "t.parquet"), row_group_size=7)
    return path


NESTED = {
    "lines": lambda write: write("\n".join(map(json.dumps, EVENTS)), "t.jsonl"),
    "array": lambda write: write(json.dumps(EVENTS, indent=2), "t.json"),
    "wrapped": lambda write: write(json.dumps({"count": 36, "data": EVENTS}, indent=2), "t.json"),
    "parquet": parquet,
    "parquet by pandas": lambda write: pd.read_parquet(parquet(write)),
    "duckdb": lambda write: duckdb.read_parquet(parquet(write)),
    "pandas": lambda write: pd.DataFrame(EVENTS),
    "polars": lambda write: pl.DataFrame(EVENTS),
    "arrow": lambda write: pa.Table.from_pylist(EVENTS),
    "arrow columns": lambda write: {name: pa.array([each[name] for each in EVENTS]) for name in EVENTS[0]},
}


@pytest.mark.parametrize("storage", NESTED)
def test_nested_records_are_one_table_however_they_are_stored(storage, write):
    result = ruleproof.learn(NESTED[storage](write))
    assert {*result.schema.names} == {"user.plan", "user.home.seats", "items.sku", "tags", "y"} and result.text == RULE
    assert result.fingerprint.digest == ruleproof.learn(EVENTS).fingerprint.digest


def test_nested_parquet_streams(write, monkeypatch):
    monkeypatch.setattr(gathering, "STREAMED_CELLS", 1)
    result = ruleproof.check(RULE, parquet(write))
    assert not result._source.in_memory and result.errors == 0


def test_one_nested_record_can_be_predicted_and_exported_code_reads_it(write):
    result, names = ruleproof.learn(EVENTS), {}
    assert result.predict(write(json.dumps(EVENTS[3]), "one.json")).tolist() == [True]
    exec(result.export("python"), names)
    assert [names["predict"](each) for each in EVENTS] == [each["y"] for each in EVENTS]
    typed = ruleproof.check("user.plan = free and tags contains proxy", EVENTS)
    selected = duckdb.read_parquet(parquet(write)).project(typed.export("sql", dialect="duckdb")).fetchall()
    assert [answer for (answer,) in selected] == typed.predict(EVENTS).tolist()
    with pytest.raises(RuleproofError, match="lies in nested records"):
        typed.export("sql", dialect="sqlite")


def test_a_null_record_has_missing_fields():
    rows = [{"user": None, "y": 1}, {"user": {"age": 3}, "y": 0}, {"y": 1}]
    result = ruleproof.learn(rows, rule_class="dnf")
    assert result.schema.names == ("user.age", "y") and result.text == "user.age is missing"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": ' * 30 + "1" + "}" * 30 + "\n{}", "nested more than 20 deep"),
        ('{"a": ' * 100_000 + "1" + "}" * 100_000, "nested more than 20 deep"),
        ('{"a.b": 1, "a": {"b": 2}, "y": 0}\n{"y": 1}', "both be the column 'a.b'"),
        ('{"x": {"0": 1, "1": 2}, "y": {"0": 0, "1": 1}}', "it is one JSON object"),
    ],
    ids=["deep", "far too deep", "one name twice", "by columns"],
)
def test_json_that_is_no_table_is_refused(text, message, write):
    with pytest.raises(DataError, match=message):
        ruleproof.learn(write(text, "t.json"))


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_folder_names_are_columns_before_the_label(kind, tmp_path):
    rows = [
        (year, town, x, year > 2022 and town == "St Ives")
        for year in range(2020, 2026)
        for town in ("St Ives", "Bath", None)
        for x in range(3)
    ]
    frame = pd.DataFrame(rows, columns=["founded", "town", "x", "y"])
    duckdb.from_arrow(pa.Table.from_pandas(frame)).query(
        "t", f"COPY t TO '{tmp_path / 't'}' (FORMAT {kind}, PARTITION_BY (founded, town))"
    )
    result = ruleproof.learn(tmp_path / "t", rule_class="conjunction")
    assert result.text == 'founded > 2022 and town = "St Ives"' and result.schema.columns[1].has_missing
    assert ((result.predict(frame) == result.positive) == frame.y).all()


def archive(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as written:
        for name, content in files.items():
            written.writestr(name, content)
    return data.getvalue()


CSV = "x,y\n1,0\n2,0\n8,1\n9,1\n"


def test_an_archive_gives_its_one_table(write):
    files = {"data/": "", "data/t.csv": CSV, "README.csv": "a", "notes.pdf": "b", "__MACOSX/data/._t.csv": "c"}
    assert ruleproof.learn(write(archive(files), "t.zip")).fingerprint == ruleproof.learn(write(CSV)).fingerprint


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (archive({"a.csv": CSV, "b.csv": CSV}), "holds 'a.csv', 'b.csv'"),
        (archive({"inner.zip": archive({"a.csv": CSV})}), "another archive"),
        (archive({"a.csv": CSV * 500}), "over the limit"),
        (archive({"a.csv": CSV}).replace(b"a.csv", b"b.csv", 1), "not a readable ZIP"),
    ],
    ids=["two", "nested", "large", "damaged"],
)
def test_other_archives_are_refused(data, message, write, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(DataError, match=message):
        ruleproof.learn(write(data, "t.zip"))


def test_libsvm_keeps_its_numbers_and_lines_and_absent_cells_are_zero(write):
    path = write("# made up\n+1 1:0.5 7:3\n-1 2:1\n\n-1\n+1 2:1 7:5 # note\n", "train")
    result = ruleproof.learn(path)
    assert result.rule.columns == ("column7",) and result.positives == 2
    assert result.predict(write("0 1:1 2:1\n", "test")).tolist() == [-1]
    assert [row.place for row in ruleproof.check("column2", path).exceptions.excerpt.rows] == ["line 2", "line 3"]


SURVEY = pd.DataFrame({"size": [3.0, 1.0, 2.0, 9.0] * 5, "age": [20.0, 30.0, 40.0, 99.0] * 5, "y": [1, 0, 1, 0] * 5})
LABELS = {"size": {1: "small", 2: "medium", 3: "large", 9: "refused"}, "age": {99: "99 or older"}}


def test_spss_has_its_labels_in_order_and_its_declared_missing_values(write):
    pyreadstat.write_sav(SURVEY, path := write("", "t.sav"), variable_value_labels=LABELS, missing_ranges={"size": [9]})
    size, age = ruleproof.learn(path).schema.columns
    assert size.categories == ("large", "medium", "small", None) and age.kind == "number"
    assert ruleproof.learn(path, ordered="size", ignore="age").text == "size > small"


def test_stata_has_its_labels_and_its_lettered_missing_values(write):
    table, path = SURVEY.astype({"size": object}).replace({"size": {9.0: "a"}}), write("", "t.dta")
    labels = {"size": {1: "small", 2: "medium", 3: "large"}}
    pyreadstat.write_dta(table, path, variable_value_labels=labels, missing_user_values={"size": ["a"]})
    assert ruleproof.learn(path).schema.columns[0].categories == ("large", "medium", "small", None)


@pytest.mark.parametrize("kind", ["xport", "por", "sav", "dta"])
def test_each_package_gives_the_table_or_one_line_if_it_is_cut_short(kind, write, tmp_path):
    getattr(pyreadstat, f"write_{kind}")(SURVEY, path := write("", "table"))
    assert ruleproof.learn(path).fingerprint.digest == ruleproof.learn(SURVEY).fingerprint.digest
    with pytest.raises(DataError, match="not a readable file of SPSS"):
        ruleproof.learn(write((tmp_path / "table").read_bytes()[:150], "short"))


@pytest.mark.parametrize(
    ("module", "content", "extra"),
    [("pyreadstat", "$FL2@(#) SPSS", "stats"), ("sklearn.datasets", "1 1:2 3:4", "sklearn")],
)
def test_a_missing_extra_is_named(module, content, extra, write, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(RuleproofError, match=rf"\[{extra}\]"):
        ruleproof.learn(write(content))


def test_a_narrow_float_of_stata_is_its_shortest_decimal(write):
    pd.DataFrame({"x": [0.1, 0.2, 0.3], "y": [0, 1, 0]}).astype("float32").to_stata(
        path := write(""), write_index=False
    )
    assert ruleproof.check("x = 0.2", path).errors == 0
