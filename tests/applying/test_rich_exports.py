"""Rich conditions select the same rows in `predict`, the checker, SQL and Python, as their definitions do."""

from datetime import datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import sqlglot
from databases import database, postgresql  # noqa: F401
from naive_rich import holds

import ruleproof

TIMES = [
    datetime(2024, 2, 29), datetime(2024, 3, 1), datetime(2024, 3, 2, 18), datetime(2024, 3, 2, 17, 59, 59, 999_999),
    datetime(2024, 3, 3, 12), datetime(1900, 1, 31, 5), datetime(1969, 12, 31, 23, 30), None,
]  # fmt: skip
DAYS = [datetime(2024, 2, 29) + timedelta(days=at) for at in range(4)]
COLUMNS = {
    "a": ("DOUBLE PRECISION", [5.0, 0.4, 0.3, 0.12, 2.0, -1.0, 0.0, 4.9999999, float("nan"), None]),
    "b": ("DOUBLE PRECISION", [12.5, 0.1, 0.3, 5.0, 1.0, 0.0, -2.5, None]),
    "n": ("INTEGER", [2, 5, 0, -(2**31) + 1, 2**31 - 1, None]),
    "m": ("INTEGER", [5, 2, 0, 2**31 - 1]),
    "cash": ("DECIMAL(9, 2)", [Decimal("0.30"), Decimal("0.12"), Decimal("12.50"), None]),
    "t": ("TIMESTAMP", TIMES),
    "u": ("TIMESTAMP", TIMES),
    "d": ("DATE", [day.date() for day in DAYS]),
    "kind": ("TEXT", ["HAZ-1", "haz-1", "HAZ_2", "HAZ", "N/A", "N/B", "é x", "it's %", "", None]),
    "kind2": ("TEXT", ["HAZ-1", "HAZ", "other", "NA", None]),
    "p": ("BOOLEAN", [True, False, None]),
    "q": ("TEXT", ["yes", "no", None]),
}
CONDITIONS = [
    *(f"a / b {op} 0.4" for op in (">", ">=", "<", "<=", "=", "!=")),
    *(f"a - b {op} 0.3" for op in (">", ">=", "<", "<=")),
    *(f"t - u {op} 0.75" for op in (">", ">=", "<", "<=")),
    "n / m > 0.4", "n / m >= 1", "n - m >= -3", "cash / b <= 0.4", "a / cash > -0.5", "a > b", "n <= a",
    "a / b is missing", "a same as b", "n same as a", "t > u", "t >= d", "t - d > 1.0000001", "d - u >= 45000",
    "t same as d", "t same as u", "weekday(t) >= Sat", "weekday(t) in {Wed, Sun, missing}", "weekday(d) = Thu",
    "hour(t) < 18", "hour(d) = 0", "hour(t) in {5, 23}", "month(t) = 2", "month(t) > 2", "day(t) >= 29",
    "day(d) != 1", "kind in {HAZ, 'é x'}", "kind in {HAZ, missing}", "kind starts with 'HAZ-'",
    "kind starts with 'N/'", "kind starts with 'é '", 'kind starts with "it\'s %"', "kind starts with 'HAZ_'",
    "kind same as kind2", "p same as q", "n = 2", "n != 2", "t = 2024-03-01",
]  # fmt: skip


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    return [{name: cells[random.integers(len(cells))] for name, (_, cells) in COLUMNS.items()} for _ in range(300)]


@pytest.fixture(scope="module")
def results(rows):
    texts = [text for condition in CONDITIONS for text in (condition, f"not ({condition})")]
    labels = np.arange(len(rows)) % 2
    return {text: ruleproof.check(text, rows, labels, time_limit=1e-9) for text in texts}


def plain_cell(cell):
    if cell != cell or cell in ("", "NA", "N/A"):
        return None
    return {"yes": True, "no": False}.get(cell, pd.Timestamp(cell).to_pydatetime() if hasattr(cell, "year") else cell)


def test_predict_the_checker_and_python_follow_the_definitions(results, rows):
    plain = [{name: plain_cell(cell) for name, cell in row.items()} for row in rows]
    for text, result in results.items():
        expected, scope = [any(all(holds(own, row) for own in term) for term in result.rule.terms) for row in plain], {}
        exec(result.export("python"), scope)
        assert result.predict(rows).tolist() == expected == [scope["predict"](row) for row in rows], text
        assert ruleproof.verify(result, rows, np.arange(len(rows)) % 2)


def test_the_rows_fall_on_both_sides(results, rows):
    assert [text for text in CONDITIONS if len(set(results[text].predict(rows))) < 2] == ["hour(d) = 0"]


def test_not_is_the_plain_complement(results, rows):
    for text in CONDITIONS:
        assert (results[text].predict(rows) != results[f"not ({text})"].predict(rows)).all()


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.slow_beyond(2)
def test_sql_agrees_with_predict(portable, results, rows, database):  # noqa: F811
    dialect, select = database
    stored = [row | {"d": str(row["d"])} for row in rows] if dialect == "sqlite" else rows
    exports = (own.export("sql", dialect=None if portable else dialect) for own in results.values())
    digits = [f"CASE WHEN {sql} THEN '1' WHEN NOT {sql} THEN '0' END" for sql in exports]
    answers = select(" || ".join(digits), {name: kind for name, (kind, _) in COLUMNS.items()}, stored)
    for at, (text, result) in enumerate(results.items()):
        assert [int(answer[at]) for answer in answers] == result.predict(rows).tolist(), text


@pytest.mark.parametrize("kind", ["TIMESTAMPTZ", "TEXT"])
def test_the_parts_of_a_zoned_time_are_those_that_were_written(kind, database):  # noqa: F811
    dialect, select = database
    times = pd.date_range("2024-03-30 20:00", periods=30, freq="h", tz="Europe/Paris")  # the clocks change
    rows, labels = [{"t": time.isoformat()} for time in times], [time.day == 31 and time.hour >= 5 for time in times]
    result = ruleproof.check(
        "weekday(t) = Sun and hour(t) >= 5", rows if kind == "TEXT" else {"t": times.to_series()}, labels
    )
    exec(result.export("python"), scope := {})
    assert result.errors == 0 and [scope["predict"](row) for row in rows] == labels
    assert select(result.export("sql", dialect=dialect), {"t": kind}, rows) == labels


@pytest.mark.parametrize(
    ("dialect", "name"),
    [("mysql", "mysql"), ("sqlserver", "tsql"), ("bigquery", "bigquery"), ("snowflake", "snowflake")],
)
def test_the_other_dialects_parse(dialect, name, results):
    for result in results.values():
        tree = sqlglot.parse_one(f"SELECT 1 FROM t WHERE {result.export('sql', dialect=dialect)}", read=name)
        assert {own.name.lower() for own in tree.find_all(sqlglot.exp.Column) if own.this.quoted} == set(
            result.rule.columns
        )


def test_pla_lists_the_points_of_a_rich_rule():
    result = ruleproof.check("a differs from b", {"a": [0, 0, 1], "b": [0, 1, 0], "y": [0, 1, 1]})
    assert {"10 1", "01 1", ".p 2"} <= set(result.export("pla").splitlines())


def test_large_whole_numbers_are_subtracted_exactly(database):  # noqa: F811
    dialect, select = database
    rows = [{"a": 17 * 10**17 + 1000 * at, "b": 17 * 10**17 + 1000 * at + 490 + at % 20} for at in range(200)]
    labels = [row["b"] - row["a"] > 500 for row in rows]
    result = ruleproof.learn(rows, labels, ordered=["a", "b"])
    sql = result.export("sql", dialect=dialect)
    assert result.text == "b - a > 500" and select(sql, {"a": "BIGINT", "b": "BIGINT"}, rows) == labels


def test_a_database_with_no_exact_arithmetic_is_refused_rows_that_it_would_take_for_ties():
    table = {"a": [0.1 + 0.2, 0.3, 0.9], "b": [0.2, 0.2, 0.2], "y": [1, 0, 1]}
    result = ruleproof.check("a - b > 0.1", table)
    assert result.errors == 0 and ruleproof.verify(result, table)
    with pytest.raises(ruleproof.OptionError, match="1 row"):
        result.export("sql", dialect="snowflake")


def test_python_reads_a_large_float_as_its_shortest_decimal():
    scope = {}
    exec(ruleproof.check("a >= 1e23", {"a": [1e23, 1e22], "y": [1, 0]}).export("python"), scope)
    assert scope["predict"]({"a": 1e23}) == 1
