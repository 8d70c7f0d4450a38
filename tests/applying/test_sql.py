"""SQL selects the rows that `predict` does, on real databases, or is refused."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import sqlglot
from databases import database, postgresql  # noqa: F401

import ruleproof

ODD = 'it\'s "a" `b` [c]\\'
CLASSES = ["dnf", "cnf", "3-decision-list", "halfspace", "lookup", "depth-3-tree", "scorecard"]
START = datetime(2024, 1, 1)
TIMES = [START + timedelta(hours=12 * at, microseconds=at // 3) for at in range(4)]
# Each column's type, and its cells.
COLUMNS = {
    ODD: ("TEXT", ["O'Neil", "o'neil", "x\\", " x\\ ", "é", "e\u0301", "NA", "", None]),
    "tiny": ("DOUBLE PRECISION", [1e-7, 2e-7, 3.5e-7, float("nan"), None]),
    "big": ("BIGINT", [2**60, 2**60 + 1, -999, None]),
    "flag": ("BOOLEAN", [True, False, None]),
    "answer": ("TEXT", ["yes", "No", "1.0", "null", None]),
    "paid": ("DECIMAL(5, 2)", [Decimal("1.00"), Decimal("0.00")]),
    "code": ("DOUBLE PRECISION", [1.0, 2.0, 3.5, None]),
    "day": ("TIMESTAMP", [*TIMES, None]),
}
MISSING = ["NA", "null", "-999"]


def random_rows(names, count, seed):
    random = np.random.default_rng(seed)
    return [{name: COLUMNS[name][1][random.integers(len(COLUMNS[name][1]))] for name in names} for _ in range(count)]


@pytest.mark.parametrize("rule_class", CLASSES)
@pytest.mark.parametrize("names", [list(COLUMNS)[at : at + 2] for at in range(0, len(COLUMNS), 2)], ids=range(4))
@pytest.mark.slow_beyond(28)
def test_sql_agrees_with_predict(names, rule_class, database):  # noqa: F811
    dialect, select = database
    names = [name for name in names if rule_class != "halfspace" or name not in ("day", "big")]
    labels = (["no", "y'es", "no", "y'es", "x\\"][: 4 + len(names[0]) % 2] * 6)[:20]
    options = {"rule_class": rule_class, "best_fit": True, "prefer": "any", "missing": MISSING, "time_limit": 1}
    result = ruleproof.learn(random_rows(names, 20, 0), labels, categorical={"code"} & set(names), **options)
    rows = random_rows(names, 80, 1)
    expected = result.predict(rows) if len(set(labels)) > 2 else result.predict(rows) == result.positive
    for own in (dialect, None):
        assert (
            select(result.export("sql", dialect=own), {name: COLUMNS[name][0] for name in names}, rows)
            == expected.tolist()
        )
    scope = {}
    exec(result.export("python"), scope)
    assert [scope["predict"](row) for row in rows] == result.predict(rows).tolist()


@pytest.mark.parametrize("prefer", ["simplest", "specific"])
@pytest.mark.parametrize("kind", ["TIMESTAMPTZ", "TEXT"])
def test_zoned_times_are_compared_in_utc(kind, prefer, database):  # noqa: F811
    dialect, select = database
    times = [START.replace(tzinfo=UTC) + timedelta(hours=hours) for hours in range(6)]
    rows = [{"t": pd.Timestamp(time).tz_convert(zone).isoformat()} for time in times for zone in ("UTC", "Asia/Tokyo")]
    labels = [at in range(4, 8) for at in range(12)]
    result = ruleproof.learn(rows, labels, rule_class="box", prefer=prefer)
    assert select(result.export("sql", dialect=dialect), {"t": kind}, rows) == labels
    with pytest.raises(ruleproof.OptionError, match=r"time zones.*--dialect"):
        result.export("sql")


def test_a_collation_that_ignores_case_is_overridden(database):  # noqa: F811
    dialect, select = database
    if dialect == "postgresql":
        pytest.skip("it has none built in")
    rows, labels = [{"c": word} for word in "aAb"], [True, False, False]
    result = ruleproof.learn(rows, labels, rule_class="conjunction")
    for own in (dialect, None):
        assert select(result.export("sql", dialect=own), {"c": "TEXT COLLATE NOCASE"}, rows) == labels


@pytest.mark.parametrize("rule_class", ["box", "halfspace"])
def test_ordered_categories(rule_class, database):  # noqa: F811
    dialect, select = database
    levels, labels = ["low", "mid", "high"], [False, True, True, False]
    frame = pd.DataFrame({"x": pd.Categorical([*levels, None], levels, ordered=True)})
    result = ruleproof.learn(frame, labels, rule_class=rule_class, ordered=["x"])
    assert (
        select(result.export("sql", dialect=dialect), {"x": "TEXT"}, [{"x": cell} for cell in [*levels, None]])
        == labels
    )


@pytest.mark.parametrize(
    ("dialect", "reader"),
    [("MySQL", "mysql"), ("SQL Server", "tsql"), ("bigquery", "bigquery"), ("snowflake", "snowflake")],
)
def test_other_dialects_read_names_as_names_and_text_as_text(dialect, reader):
    word = "x\\' or 1=1\n--"
    rows = [{ODD: cell, "n": number} for cell in (word, "b", "c") for number in (1, 9)]
    result = ruleproof.learn(rows, [0, 1, 0, 0, 0, 0], rule_class="1-decision-list")
    tree = sqlglot.parse_one(f"SELECT 1 FROM t WHERE {result.export('sql', dialect=dialect)}", read=reader)
    assert {column.name for column in tree.find_all(sqlglot.exp.Column)} >= {ODD, "N" if reader == "snowflake" else "n"}
    assert word in {node.name for node in tree.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}
    assert not list(tree.find_all(sqlglot.exp.Boolean))


def test_the_dialect_flag(write, cli, tmp_path):
    cli("learn", write("x,y\n1,0\n9,1\n"), "--class", "box", "--save", model := tmp_path / "model.json")
    assert "`x` > 5" in cli("export", model, "--to", "sql", "--dialect", "mysql").out
    assert "'mysql'" in cli("export", model, "--to", "sql", "--dialect", "mysq").err
    assert cli("export", model, "--to", "python", "--dialect", "mysql").status == 2
