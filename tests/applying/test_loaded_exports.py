"""Exports select the rows that `predict` does on a table as the usual loaders store it, or are refused."""

import csv
import sqlite3
from contextlib import closing
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from databases import database, mariadb, postgresql  # noqa: F401
from tampering import document_of, loaded

import ruleproof

CODES = {"categorical": ["x"]}
# A rule, the cells of its column, and any options.
READABLE = [
    ("x = t", ["t", "f", ""], {}),
    ("x != F", ["T", "F"], {}),
    ("x", ["01", "00"], {}),
    ("not x", ["Yes", "no", "NA"], {}),
    ('x = "9:30"', ["9:30", "10:00", "11:15"], {}),
    ("x in {1, 3}", ["1", "2", "3", ""], CODES),
    ("x = 02139", ["02139", "10001", ""], CODES),
    ("x = 3.10", ["3.10", "3.9", "3.12"], {}),
    ("x is missing", ["1", "-999", ""], CODES | {"missing": ["-999"]}),
    ("x = 2024-01-02", ["2024-01-02", "2024-01-03"], CODES),
    ('x = "13/01/2024"', ["13/01/2024", "14/01/2024"], CODES),
    ('x = "2024-01-02T10:30"', ["2024-01-02T10:30", "2024-01-02T11:30"], CODES),
    ("x = a", ["a\t", "\u00a0a", "b"], {}),
    ("x = a", ["a", "A", "b"], {}),
    ("x = None", ["None", "Mild", "Severe"], {}),
    ("x in {None, Mild}", ["None", "Mild", "Severe"], {}),
    ("x > 6", ["01", "02", "09", "11"], {}),
    ("x > 40", ["+44", "+33"], {}),
    ("x = 10.2.11", ["10.1.12", "10.2.11", "11.3.10"], {}),
    ("x = 10.2.11", ["10.13.12", "10.2.11"], {}),
    ("x = 1.2.13", ["1.2.13", "1.3.14"], {}),
    ("x = 0x1F", ["0x10", "0x1F"], {}),
    ("x = Éclair", ["Éclair", "tarte"], {}),
    ("x = na", ["na", "NA", "b"], {}),
    ("x > 1000", ["$999.99", "$1,000.01", "-$5,000", "NA"], {}),
    ("x > 18", ["18%", "18.5 %", "?"], {}),
    ("x > 36", ["1 month", "36 months", "60 Months"], {}),
    ("x > 5", ["4 EUR", "6 €", "5"], {}),
    ("x > 5", ["4 m²", "6 m²"], {}),
    ("x > 0.3", ["0.3", "0.3000000000000004", "NA", "null"], {}),
    ("x is missing", ["5", "99", "n/a"], {"missing": {"x": ["99"]}}),
    ("x - z > 0.1", ["2.1", "2.2", "?"], {}),
    ("2*x - 1*z >= 1.2", ["$1.60", "$1.59", "?"], {}),
    ("x > 2024-01-02", ["2024-01-02", "2024-01-03", "?"], {}),
    ('x starts with "HAZ-"', [f"{kind}-{at}" for at in range(6) for kind in ("HAZ", "STD")], {}),
]


def in_duckdb(path, sql):
    return [answer for (answer,) in duckdb.execute(f"SELECT {sql} FROM read_csv(?)", [path]).fetchall()]


def in_sqlite(frame, sql):
    with closing(sqlite3.connect(":memory:")) as connection:
        frame.to_sql("t", connection, index=False)
        return [answer for (answer,) in connection.execute(f"SELECT {sql} FROM t")]


def in_python(result, rows):
    exec(result.export("python"), scope := {})
    return [scope["predict"](row) == result.positive for row in rows]


def checked(rule, cells, options, write, names=("x", "z")):
    path = write([(*names, "y"), *((cell, 2, at % 2) for at, cell in enumerate(cells))])
    result = loaded(document_of(ruleproof.check(rule, path, positive="1", **options)))
    return result, path, (result.predict(path) == "1").tolist()


@pytest.mark.parametrize(("rule", "cells", "options"), READABLE, ids=lambda value: str(value)[:24])
def test_what_a_loader_respells_is_still_selected(rule, cells, options, write):
    result, path, expected = checked(rule, cells, options, write)
    assert len(set(expected)) == 2
    for dialect in ("duckdb", None):
        assert in_duckdb(path, result.export("sql", dialect=dialect)) == expected
    for dialect in ("sqlite", None):
        assert in_sqlite(pd.read_csv(path), result.export("sql", dialect=dialect)) == expected
    with open(path, newline="", encoding="utf-8") as file:
        assert in_python(result, csv.DictReader(file)) == expected
    assert in_python(result, duckdb.read_csv(path).df().to_dict("records")) == expected
    assert in_python(result, pd.read_csv(path).to_dict("records")) == expected


def test_new_rows_in_another_letter_case(database):  # noqa: F811
    dialect, select = database
    result = ruleproof.check("x = Éclair or x = Straße", {"x": ["Éclair", "Straße", "tarte"], "y": [1, 1, 0]})
    rows = [{"x": word} for word in ("ÉCLAIR", "éclair", "STRASSE", "straße", "eclair", "TARTE")]
    expected = [True, True, True, True, False, False]
    assert result.predict(rows).tolist() == in_python(result, rows) == expected
    assert select(result.export("sql", dialect=dialect), {"x": "TEXT"}, rows) == expected


@pytest.mark.parametrize("cells", [["1.234,5", "999,5", "(2.000,0)"], ["1 234", "999", "−2 000"]])
def test_python_reads_any_spelling_of_a_number(cells, write):
    result, _, expected = checked("x > 1000", cells, {}, write)
    assert in_python(result, [{"x": cell} for cell in cells]) == expected == [True, False, False]


def test_a_word_that_pandas_read_as_missing_is_missing_to_other_loaders_too(write):
    path = write([("x", "y"), ("None", 1), ("Mild", 0)])
    result = ruleproof.check("x is missing", pd.read_csv(path))
    assert result.predict(path).tolist() == in_duckdb(path, result.export("sql", dialect="duckdb")) == [1, 0]
    assert in_python(result, [{"x": "None"}, {"x": "Mild"}]) == [True, False]


def test_dates_stored_as_text_with_blanks():
    frame = pd.DataFrame({"x": ["2024-01-05", "2024-02-01", ""], "y": [1, 0, 0]})
    result = ruleproof.check("x <= 2024-01-18", frame)
    assert in_sqlite(frame, result.export("sql")) == [1, 0, 0]
    frame = frame.astype({"x": object})  # older DuckDB does not know pandas' own type for text
    assert duckdb.sql(f"SELECT {result.export('sql', dialect='duckdb')} FROM frame").fetchall() == [(1,), (0,), (0,)]


def test_flags_that_are_compared_with_other_words_are_refused(write):
    result = ruleproof.check("a same as b", write([("a", "b", "y"), ("T", "T", 1), ("F", "U", 0)]))
    with pytest.raises(ruleproof.OptionError, match="store it as text"):
        result.export("sql", dialect="duckdb")


def test_a_name_with_spaces_around_it(write):
    result, path, expected = checked("x > 5", [1, 9], {}, write, names=(" x ", "z"))
    assert in_duckdb(path, result.export("sql", dialect="duckdb")) == expected
    assert in_sqlite(pd.read_csv(path), result.export("sql", dialect="sqlite")) == expected
    assert in_python(result, pd.read_csv(path).to_dict("records")) == expected
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        in_sqlite(pd.DataFrame({"other": [1]}), result.export("sql", dialect="sqlite"))


@pytest.mark.parametrize(
    ("rule", "cells", "names", "to", "cause"),
    [
        ("x > 2", ["1,5", "2,5"], "xz", "duckdb", "store it as numbers"),
        ("x > 2024-01-13", ["13/01/2024", "14/01/2024"], "xz", "sqlite", "ISO"),
        ("x > 2024-01-13", ["13/01/2024", "14/01/2024"], "xz", "python", "ISO"),
        ("x = 3.10", ["3.10", "3.1"], "xz", "duckdb", "makes one number"),
        ("hour(x) > 5", ["2024-01-13T04:00-05:00", "2024-01-13T06:00-05:00"], "xz", "duckdb", "offsets"),
        ("x > 2024-01-13", ["2024-01-13T00:00Z", "2024-01-14T00:00Z"], "xz", "mysql", "time zones"),
        ("x > 2024-01-13", ["2024-01-13 00:00:00.000000001", "2024-01-12"], "xz", "postgresql", "nanoseconds"),
        ("X > 1", [0, 1], "xX", "duckdb", "letter case"),
        ("x", [0, 1], "xx", "python", "several named"),
        ("column2 > 1", [0, 1], ("x", ""), "sqlite", "no name"),
        ("x = None", ["None", "", "Mild"], "xz", "sqlite", "keep_default_na"),
        ("x = a", ["a\t", "b"], "xz", "mysql", "white space"),
    ],
)
def test_what_cannot_be_had_is_refused(rule, cells, names, to, cause, write, cli, tmp_path):
    checked(rule, cells, {}, write, names=tuple(names))[0].save(model := tmp_path / "model.json")
    flags = ["--to", "python"] if to == "python" else ["--to", "sql", "--dialect", to]
    refused, forced = cli("export", model, *flags), cli("export", model, *flags, "--accept-changes")
    assert (refused.status, refused.out, refused.err.count("\n")) == (2, "", 1) and cause in refused.err
    assert forced.status == 0 and forced.out and cause in forced.err


def test_durations_and_a_file_with_no_header_are_refused(write):
    with pytest.raises(ruleproof.OptionError, match="seconds"):
        ruleproof.learn({"x": np.array([1, 9], "m8[s]"), "y": [0, 1]}, rule_class="box").export("sql")
    with pytest.raises(ruleproof.OptionError, match="no header"):
        ruleproof.learn(write("1,5,0\n1,9,1\n"), rule_class="box").export("sql", dialect="duckdb")


LONG_WEIGHTS = ["a / b > 0.3333333333333333", "0.123456789123*a - 1e-3*b >= 0"]
ARITHMETIC = ["a - b > 0.5", "a - b <= 0.1", "a / b >= 0.4", "1*a + 1*b >= 0.8", *LONG_WEIGHTS]


def near_ties(count):
    """For each of the rules: exact ties, ties in floats, and the floats next to those."""
    random = np.random.default_rng(0)
    firsts = [lambda b: b + 0.5, lambda b: b + 0.1, lambda b: 0.4 * b, lambda b: b / 3, lambda b: 0.8 - b]
    firsts.append(lambda b: b / 123.456789123)
    rows = [{"a": 0.1, "b": 0.7}, {"a": 1700000000.500001, "b": 1700000000.0}, {"a": 0.5, "b": 1e-25}]
    for _ in range(count):
        b = round(random.random() * 10.0 ** random.integers(-3, 11), random.integers(1, 18))
        a = firsts[random.integers(len(firsts))](b)
        rows.append({"a": float(random.choice([a, float(f"{a:.13g}"), *np.nextafter(a, [-np.inf, np.inf])])), "b": b})
    return [*rows, {"a": None, "b": 0.8}]


@pytest.mark.parametrize("rule", ARITHMETIC)
def test_sums_are_exact_on_new_rows_at_a_threshold(rule, database):  # noqa: F811
    dialect, select = database
    result, rows = ruleproof.check(rule, {"a": [0.5, 2], "b": [2, 0.5], "y": [0, 1]}), near_ties(150)
    kinds = dict.fromkeys("ab", "DOUBLE PRECISION")
    assert select(result.export("sql", dialect=dialect), kinds, rows) == result.predict(rows).tolist()
    shorter = [*rows[:2], *({name: cell and float(f"{cell:.14g}") for name, cell in row.items()} for row in rows[3:])]
    if rule not in LONG_WEIGHTS:
        assert select(result.export("sql"), kinds, shorter) == result.predict(shorter).tolist()


@pytest.mark.parametrize("dialect", ["duckdb", None])
def test_duckdb_gives_its_answers_in_the_order_of_the_rows(dialect):
    frame = pd.DataFrame({"a": np.arange(9000) % 7, "b": np.arange(9000) % 11 + 1})
    result = ruleproof.check("a / b > 0.4", frame, frame.a > 3, time_limit=1e-9)
    answers = duckdb.from_df(frame).project(result.export("sql", dialect=dialect)).fetchall()
    assert [answer for (answer,) in answers] == result.predict(frame).tolist()


@pytest.mark.parametrize("rule", ["x >= 1.9", "x > 0.1", "x = 1.9", "x - z >= 1.8", "x / z <= 19", "x > w", "c = 0.1"])
def test_narrow_floats(rule):
    x = np.float32([1.9, 0.1, 1.8999999, 1.9000001, 0.3])
    frame = pd.DataFrame({"x": x, "z": np.float32([0.1] * 5), "w": [0.1, 0.1, 2, 2, 0.3], "c": x})
    result = ruleproof.check(rule, frame, [1, 0, 0, 1, 1], categorical=["c"])
    expected = (result.predict(frame) == 1).tolist()
    assert in_python(result, frame.to_dict("records")) == expected
    assert in_sqlite(frame, result.export("sql", dialect="sqlite")) == expected
    for dialect in ("duckdb", None):
        assert duckdb.from_df(frame).project(result.export("sql", dialect=dialect)).fetchall() == [
            (own,) for own in expected
        ]


def test_unsigned_numbers_are_subtracted():
    now = 2**63 + 17
    table = pa.table(
        {name: pa.array(cells, pa.uint64()) for name, cells in {"a": [now, now + 6], "b": [now + 9, now]}.items()}
    )
    sql = ruleproof.check("a - b > 5", table, [0, 1]).export("sql", dialect="duckdb")
    assert duckdb.from_arrow(table).project(sql).fetchall() == [(False,), (True,)]


def test_dates_as_categories_in_python():
    table = pa.table({"x": pa.array(pd.date_range("2024-01-01", periods=3)).dictionary_encode(), "y": [0, 1, 0]})
    assert in_python(ruleproof.learn(table, rule_class="conjunction"), table.to_pylist()) == [False, True, False]


def test_snowflake_gets_the_names_of_an_ordinary_table():
    sql = ruleproof.check('age > 5 and "net pay" > 5', {"age": [1, 9], "net pay": [1, 9], "y": [0, 1]}).export(
        "sql", dialect="snowflake"
    )
    assert '"AGE" > 5' in sql and '"net pay" > 5' in sql


def test_mysql(mariadb):  # noqa: F811
    kinds = {"a": "DOUBLE", "b": "DOUBLE", "flag": "BIT(1)", "n": "BIGINT UNSIGNED", "m": "BIGINT UNSIGNED"}
    kinds |= {"cash": "DECIMAL(9, 2)", "word": "TEXT", "price": "TEXT"}
    rows = near_ties(150)
    for at, row in enumerate(rows):
        row |= {"flag": at % 2, "n": 2**63 + at % 11, "m": 2**63 + 3, "cash": Decimal(at % 4) / 10}
        row |= {"word": ["a", "A", "É", "e"][at % 4], "price": ["$1,200.5", "$900", "NA"][at % 3]}
    mariadb.execute(f"CREATE TABLE t ({', '.join(map(' '.join, kinds.items()))}, place SERIAL)")
    mariadb.executemany(
        f"INSERT INTO t ({', '.join(kinds)}) VALUES ({', '.join(f'%({name})s' for name in kinds)})", rows
    )
    for rule in [*ARITHMETIC, "flag", "not flag", "n - m > 5", "3*cash >= 0.6", "word in {a, É}", "price > 1000"]:
        result = ruleproof.check(rule, rows, np.arange(len(rows)) % 2, time_limit=1e-9)
        mariadb.execute(f"SELECT {result.export('sql', dialect='mysql')} FROM t ORDER BY place")
        assert [answer for (answer,) in mariadb.fetchall()] == result.predict(rows).tolist(), rule
