"""Cells that may mean different things stay apart, and each means what its writer saw."""

import json
import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from tampering import document_of, loaded

import ruleproof
from ruleproof.table import centuries
from ruleproof.table.numbers import widened


def test_a_narrow_float_is_widened_to_its_shortest_decimal():
    random = np.random.default_rng(0)
    any_bits = random.integers(0, 2**32, 100_000, np.uint32).view(np.float32)
    powers = [2.0 ** np.arange(-149, 128), 10.0 ** np.arange(-45, 39)]
    narrow = np.concatenate([any_bits[np.isfinite(any_bits)], *powers, random.normal(size=9999).round(2)], dtype="f4")
    assert widened(narrow).tolist() == [float(str(cell)) for cell in narrow]


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize(
    "table",
    [lambda x: {"column1": x}, lambda x: x[:, None], lambda x: pa.table({"column1": x}), lambda x: [[c] for c in x]],
)
def test_a_narrow_float_equals_the_decimal_that_was_typed(table, dtype):
    cells = table(np.array([1.8, 1.9, 2.1], dtype))
    assert ruleproof.check("column1 = 1.9", cells, [0, 1, 0]).errors == 0
    assert ruleproof.learn(cells, [0, 1, 0], categorical=["column1"]).text == "column1 = 1.9"


SPANS = {
    "months": pd.PeriodIndex(["2024-01", "2024-02", "2024-03", None], freq="M"),
    "intervals": pd.arrays.IntervalArray.from_tuples([(0, 1), (1, 2), (2, 3), None]),
}


@pytest.mark.parametrize("kind", SPANS)
def test_periods_and_intervals_mean_the_same_in_a_file(kind, tmp_path):
    frame = pd.DataFrame({"x": SPANS[kind], "y": [1, 0, 0, 0]})
    frame.to_parquet(path := tmp_path / "table.parquet")
    text = ruleproof.learn(frame, rule_class="conjunction").text
    assert str(frame.x[0]) in text and ruleproof.learn(pa.table(frame), rule_class="conjunction").text == text
    fresh = [
        sys.executable,
        "-m",
        "ruleproof",
        "learn",
        path,
        "--class",
        "conjunction",
        "--json",
    ]  # without pandas loaded
    assert json.loads(subprocess.check_output(fresh))["text"] == text


def test_the_bins_of_pandas_keep_their_names_and_order():
    frame = pd.DataFrame({"x": pd.cut([1, 7, 15, 30], [0, 5, 10, 20, 40]), "y": [0, 0, 1, 1]})
    assert ruleproof.learn(frame, rule_class="box", ordered=["x"]).text == 'x > "(5, 10]"'


def test_the_categories_of_polars_come_through_arrow():
    frame = pl.DataFrame({"x": pl.Series(["a", "b", None], dtype=pl.Enum(["b", "a"])), "y": [1, 0, 0]})
    views = pa.DictionaryArray.from_arrays(pa.array([0, 1, None], pa.uint32()), pa.array(["a", "b"], pa.string_view()))
    for table in (pa.table(frame), pa.table({"x": views, "y": [1, 0, 0]})):
        assert ruleproof.learn(table, rule_class="conjunction").text == "x = a"


@pytest.mark.parametrize(("kind", "high"), [("BIGNUM", 10**50), ("UHUGEINT", 2**128 - 1), ("HUGEINT", 2**127 - 1)])
def test_the_widest_integers_of_duckdb_are_numbers(kind, high):
    table = duckdb.sql(f"FROM (VALUES ('{high - 1}'::{kind}, 0), ('{high}'::{kind}, 1), (NULL, 0)) t(x, y)")
    assert ruleproof.learn(table, rule_class="box").predict({"x": [1, high - 1, high]}).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    "names",
    [
        ("AA", "Aa", "aa"),
        ("AABB", "aabb"),
        ("M", "m"),
        ("PbS", "PBS"),
        ("1.1", "1.2", "1.10"),
        ("042", "42"),
        ("$1", "€1"),
    ],
    ids=" ".join,
)
def test_labels_that_may_differ_stay_apart(names, write):
    labels = [name for name in names for _ in range(4)]
    path = write([("x", "y"), *enumerate(labels)])
    result = loaded(document_of(ruleproof.learn(path, rule_class="box")))
    assert result.predict(path).tolist() == labels and "count as different labels" in result.notes[0]
    assert ruleproof.evaluate(result, path).errors == 0 and ruleproof.verify(result, path)
    for name in names:
        alone = ruleproof.learn(path, rule_class="box", positive=name)
        assert (alone.positive, alone.positives, alone.errors) == (name, 4, 0)


@pytest.mark.parametrize(
    "labels",
    [
        ["No", "NO", "Yes", "yes"],
        ["n", "N", "Y", "y"],
        ["ham", "HAM", "Spam mail", "spam Mail"],
        ["0", "0.0", "1.0", "1"],
        ["0", "False", "1", "TRUE"],
    ],
    ids=" ".join,
)
def test_spellings_of_one_label_are_merged(labels):
    result = ruleproof.learn({"x": [1, 2, 8, 9], "y": labels}, rule_class="box")
    assert (result.text, result.positive) == ("x > 5", labels[2])


def test_a_label_stored_as_numbers_in_one_part_and_as_truth_values_in_another(tmp_path):
    pd.DataFrame({"x": [1, 9], "y": [0, 1]}).to_parquet(tmp_path / "1.parquet")
    pd.DataFrame({"x": [2, 8], "y": [False, True]}).to_parquet(tmp_path / "2.parquet")
    result = ruleproof.learn(tmp_path, rule_class="box")
    assert (result.text, result.positives) == ("x > 5", 2) and ruleproof.verify(result, tmp_path)


@pytest.mark.parametrize(
    "missing", [{"age": ["99"], "job": "none"}, ["AGE=99", "job=none"], {"age": 99, "job": ["none"]}]
)
@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_word_for_missing_in_one_column(missing, form, tmp_path):
    frame = pd.DataFrame({"age": [30, 70, 99], "score": [99, 50, 99], "job": ["none", "a", "NA"], "y": [0, 1, 0]})
    getattr(frame, f"to_{form}")(tmp_path / f"t.{form}", index=False)
    result = loaded(document_of(ruleproof.check("age > 60", tmp_path, missing=missing)))
    assert [column.has_missing for column in result.schema.columns] == [True, False, True]
    assert list(map(int, result.predict({"Age": [99, 98]}))) == [0, 1] and ruleproof.verify(result, frame)
    assert ruleproof.check("job is missing", frame, missing=missing).confusion.false_positives == 2


def test_a_word_for_missing_that_has_an_equals_sign():
    table = {"x": ["a=b", "<=5", "c"], "y": [1, 1, 0]}
    assert ruleproof.check("x is missing", table, missing=["*=a=b", "<=5"]).errors == 0
    with pytest.raises(ruleproof.OptionError, match=r"no column 'a'.*\*=WORD"):
        ruleproof.learn(table, missing=["a=b"])


def one_column(cells, name="x", *, in_parts=None):
    """The first cell is the positive one."""
    rows = [(cell, int(cell == cells[0])) for cell in cells for _ in range(2)]
    if in_parts is None:
        return [dict(zip([name, "y"], row, strict=True)) for row in rows]
    for at in range(0, len(rows), 2):
        pd.DataFrame(rows[at : at + 2], columns=[name, "y"]).to_csv(in_parts / f"{at:03}.csv", index=False)
    return in_parts


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["042", "42", "250"]),
        ("x", ["00", "0", "7", "null"]),
        ("x", ["3.10", "3.1", "4"]),
        ("x", ["3.10", "3.9", "3.11"]),
        ("x", ["1.2.3", "1.2", "1.3", "1.4", "1.5"]),
        ("python", ["3.11", "3.9"]),
        ("icd code", ["250.50", "250.5", "401.91"]),
    ],
    ids=str,
)
def test_codes_and_versions_keep_their_spelling(name, cells, streamed, tmp_path):
    table = one_column(cells, name, in_parts=tmp_path if streamed else None)
    result = ruleproof.learn(table, rule_class="conjunction")
    assert [own.value for own in result.rule.conditions] == cells[:1] and ruleproof.verify(result, table)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["1.5", "1.50", "2.99"]),
        ("price", ["1.1", "1.10", "2.2"]),
        ("x", ["01", "02", "11"]),
        ("x", ["0.10", "0.25"]),
    ],
    ids=str,
)
def test_numbers_that_are_spelled_unevenly_are_still_numbers(name, cells):
    assert ruleproof.learn(one_column(cells, name), rule_class="lookup").schema.columns[0].kind == "number"


def test_versions_can_be_ordered_or_read_as_numbers():
    table = {"v": ["3.8", "3.9", "3.10", "3.11"], "y": [0, 0, 1, 1]}
    assert ruleproof.learn(table, rule_class="box", ordered=["v"]).text == "v > 3.9"
    assert ruleproof.learn(table, rule_class="box", decimal=".").text.startswith("v <= 3.")


@pytest.mark.parametrize(
    "spelling", ["{} kg", "{}kg", "{}\u00a0KG", "{}.00 EUR", "CHF {}", "₹{}", "{},0 °C", "{} Stück", "{} km/h", "{}m²"]
)
def test_numbers_that_share_a_unit_are_numbers(spelling):
    cells = [*(spelling.format(value) for value in range(40, 130, 2)), "NA"]
    table = {"x": cells, "y": [*(value > 85 for value in range(40, 130, 2)), False]}
    result = loaded(document_of(ruleproof.learn(table, rule_class="box")))
    assert result.text == "x > 85" and result.schema.columns[0].unit in spelling and ruleproof.verify(result, table)
    assert result.predict({"x": [spelling.format(value) for value in (9, 85, 501)]}).tolist() == [False, False, True]


def test_a_unit_may_be_plural_and_may_be_typed():
    table = {"term": ["1 month", "36 months", "60 Months"], "y": [0, 1, 0]}
    assert ruleproof.check('term = "36 months"', table).text == "term = 36"


@pytest.mark.parametrize(
    "cells",
    [
        ["1st", "2nd"],
        ["12", "12A"],
        ["12", "12 bis"],
        ["2D", "3D"],
        ["Q1", "Q2"],
        ["5 mW", "5 MW"],
        ["1 year", "10+ years"],
    ],
    ids=" ".join,
)
def test_other_words_with_digits_are_categories(cells):
    assert ruleproof.learn(one_column(cells), rule_class="lookup").schema.columns[0].categories == tuple(sorted(cells))


@pytest.mark.parametrize(("odd", "cause"), [("5 lb", "mixes the units"), ("heavy", "but for 'heavy'")])
def test_a_measurement_with_another_unit_or_a_word_is_refused(odd, cause):
    with pytest.raises(ruleproof.DataError, match=cause):
        ruleproof.learn(one_column([*(f"{value} kg" for value in range(60)), odd]))


def test_a_fraction_among_percentages_is_refused():
    with pytest.raises(ruleproof.DataError, match="'%', 'a fraction'"):
        ruleproof.learn(one_column(["18%", "0.18", "0"]))


@pytest.fixture
def in_2026(monkeypatch):
    monkeypatch.setattr(centuries, "this_year", lambda: 2026)


def read_years(years, name="day", spelling="16-Mar-{:02}", **options):
    table = {name: [spelling.format(year % 100) for year in years], "y": [1] * len(years)}
    result = ruleproof.learn(table, rule_class="box", prefer="specific", **options)
    assert ruleproof.verify(loaded(document_of(result)), table)
    return [int(condition.value[:4]) for condition in result.rule.conditions]


@pytest.mark.parametrize("spelling", ["16-Mar-{:02}", "16/03/{:02} 10:15", "March 16th, {:02}"])
@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("day", range(1940, 2000)),
        ("day", range(1915, 1971)),
        ("day", range(1935, 2009)),
        ("day", range(2019, 2025)),
        ("day", range(2024, 2032)),
        ("day", [1952, 2005]),
        ("date of birth", range(1922, 1946)),
    ],
    ids=str,
)
def test_two_digit_years_are_kept_together(name, years, spelling, in_2026):
    assert read_years(years, name, spelling) == [years[0], years[-1]]


@pytest.mark.parametrize("years", [range(2030, 2046), range(1995, 2051), range(1920, 2020)], ids=str)
def test_two_digit_years_that_fit_two_centuries_need_the_latest_year(years, in_2026):
    with pytest.raises(ruleproof.DataError, match="--latest-year"):
        read_years(years)
    assert read_years(years, latest_year=years[-1]) == [years[0], years[-1]]


def test_a_model_keeps_its_century(in_2026, write):
    arff = "@relation r\n@attribute day date dd-MM-yy\n@attribute y {0,1}\n@data\n16-03-58,1\n16-03-75,0\n"
    result = ruleproof.learn(write(arff), rule_class="box")
    assert result.predict({"day": ["16-Mar-31", "16-Mar-01"]}).tolist() == ["1", "0"]


NIGHTS = pd.date_range("2024-03-08", periods=96, freq="h", tz="America/New_York")  # the clocks change on the way


@pytest.mark.parametrize(
    "times",
    [
        NIGHTS,
        NIGHTS.as_unit("ns").tz_convert("+05:30"),
        [time.isoformat() for time in NIGHTS],
        [time.strftime("%d %b %Y %I:%M %p %z") for time in NIGHTS],
        list(NIGHTS.to_pydatetime()),
    ],
    ids=["a named zone", "a fixed one", "iso", "spelled", "datetimes"],
)
def test_the_parts_of_a_time_are_those_that_were_written(times):
    local = [pd.Timestamp(time) for time in times]
    table = pd.DataFrame({"t": times, "y": [time.hour >= 22 or time.day == 9 for time in local]})
    result = loaded(document_of(ruleproof.check("hour(t) >= 22 or day(t) = 9", table)))
    assert result.errors == 0 and ruleproof.verify(result, table)
    assert ruleproof.verify(result, table.assign(t=pd.to_datetime(local, utc=True))).refuted


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rule_class": "dnf", "conditions": "rich"},
        {"rule_class": "dnf", "best_fit": True},
        {"rule_class": "tree", "best_fit": True, "conditions": "rich"},
        {"rule_class": "dnf", "best_fit": True, "conditions": "rich", "increasing": ["t"]},
    ],
    ids=str,
)
def test_one_moment_in_two_zones_differs_only_in_its_parts(options, seed):
    random = np.random.default_rng(seed)
    zones = ["UTC", "+09:00", "-05:00", "-04:30"]
    times = [NIGHTS[random.integers(8)].tz_convert(random.choice(zones)) for _ in range(30)]
    table = {"t": [time.isoformat() for time in times], "y": [time.hour >= 9 for time in times]}
    result = ruleproof.learn(table, time_limit=30, **options)
    has_parts = options.get("conditions", "basic" if options else "rich") == "rich" and "increasing" not in options
    assert (result.errors == 0) == has_parts and {own.status for own in ruleproof.verify(result, table).claims} == {
        "confirmed"
    }


def test_codes_of_diagnoses_stay_apart():
    table = {"diag_1": ["250", "250.0", "250.00", "401.9"], "y": [0, 1, 0, 0]}
    assert ruleproof.learn(table, rule_class="dnf").text == "diag_1 = 250.0"
