"""SQL selects the rows that `predict` does, on real databases, or says where it may not."""

import glob
import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import warnings
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pytest
import sqlglot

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


@pytest.fixture(scope="module")
def postgresql():
    """A server of the test's own, on loopback."""
    path = os.pathsep.join([*glob.glob("/usr/lib/postgresql/*/bin"), os.environ["PATH"]])
    if (initdb := shutil.which("initdb", path=path)) is None:
        pytest.skip("PostgreSQL is not installed")
    user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [os.path.join(os.path.dirname(initdb), program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--no-sync", "--auth=trust", "--username=tester", "--encoding=UTF8", "--locale=C")
        run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "--wait", "start")
        try:
            with psycopg.connect(
                host="127.0.0.1", port=port, user="tester", dbname="postgres", autocommit=True
            ) as server:
                yield server
        finally:
            run("pg_ctl", "--mode=immediate", "stop")


@pytest.fixture(params=["duckdb", "sqlite", "postgresql"])
def database(request):
    """Its dialect, and a function that says what an expression gives on some rows."""
    name = request.param
    connect = {"duckdb": duckdb.connect, "sqlite": lambda: sqlite3.connect(":memory:")}
    connection = connect[name]() if name in connect else request.getfixturevalue("postgresql")
    if name != "sqlite":
        connection.execute("SET TimeZone = 'America/New_York'")

    def bound(cell):
        return str(cell) if name == "sqlite" and isinstance(cell, datetime | Decimal) else cell

    def select(sql, types, rows):
        connection.execute("DROP TABLE IF EXISTS t")
        declared = ", ".join('"' + column.replace('"', '""') + f'" {kind}' for column, kind in types.items())
        connection.execute(f"CREATE TABLE t ({declared}, place INTEGER)")
        slots = ", ".join(["%s" if name == "postgresql" else "?"] * (len(types) + 1))
        for place, row in enumerate(rows):
            connection.execute(f"INSERT INTO t VALUES ({slots})", [*(bound(row[column]) for column in types), place])
        return [answer for (answer,) in connection.execute(f"SELECT {sql} FROM t ORDER BY place").fetchall()]

    return name, select


def exported(result, dialect=None):
    """The SQL, and its caveats as one text."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        return result.export("sql", dialect=dialect), " ".join(str(warning.message) for warning in caught)


def random_rows(names, count, seed):
    random = np.random.default_rng(seed)
    return [{name: COLUMNS[name][1][random.integers(len(COLUMNS[name][1]))] for name in names} for _ in range(count)]


@pytest.mark.parametrize("rule_class", CLASSES)
@pytest.mark.parametrize("names", [list(COLUMNS)[at : at + 2] for at in range(0, len(COLUMNS), 2)], ids=range(4))
def test_sql_agrees_with_predict(names, rule_class, database):
    dialect, select = database
    names = [name for name in names if rule_class != "halfspace" or name not in ("day", "big")]
    labels = (["no", "y'es", "no", "y'es", "x\\"][: 4 + len(names[0]) % 2] * 6)[:20]
    options = {"rule_class": rule_class, "best_fit": True, "prefer": "any", "missing": MISSING, "time_limit": 1}
    result = ruleproof.learn(random_rows(names, 20, 0), labels, categorical={"code"} & set(names), **options)
    rows = random_rows(names, 80, 1)
    expected = result.predict(rows) if len(set(labels)) > 2 else result.predict(rows) == result.positive
    for own in (dialect, None):
        assert select(exported(result, own)[0], {name: COLUMNS[name][0] for name in names}, rows) == expected.tolist()
    scope = {}
    exec(result.export("python"), scope)
    assert [scope["predict"](row) for row in rows] == result.predict(rows).tolist()


@pytest.mark.parametrize("prefer", ["simplest", "specific"])
@pytest.mark.parametrize("kind", ["TIMESTAMPTZ", "TEXT"])
def test_zoned_times_are_compared_in_utc(kind, prefer, database):
    dialect, select = database
    times = [START.replace(tzinfo=UTC) + timedelta(hours=hours) for hours in range(6)]
    rows = [{"t": pd.Timestamp(time).tz_convert(zone).isoformat()} for time in times for zone in ("UTC", "Asia/Tokyo")]
    labels = [at in range(4, 8) for at in range(12)]
    result = ruleproof.learn(rows, labels, rule_class="box", prefer=prefer)
    assert select(exported(result, dialect)[0], {"t": kind}, rows) == labels
    assert "time zones" in exported(result)[1]


def test_a_collation_that_ignores_case_is_overridden(database):
    dialect, select = database
    if dialect == "postgresql":
        pytest.skip("it has none built in")
    rows, labels = [{"c": word} for word in "aAb"], [True, False, False]
    result = ruleproof.learn(rows, labels, rule_class="conjunction")
    sql, caveats = exported(result, dialect)
    assert select(sql, {"c": "TEXT COLLATE NOCASE"}, rows) == labels and not caveats
    assert "'a' and 'A'" in exported(result)[1]


@pytest.mark.parametrize("rule_class", ["box", "halfspace"])
def test_ordered_categories(rule_class, database):
    dialect, select = database
    levels, labels = ["low", "mid", "high"], [False, True, True, False]
    frame = pd.DataFrame({"x": pd.Categorical([*levels, None], levels, ordered=True)})
    result = ruleproof.learn(frame, labels, rule_class=rule_class, ordered=["x"])
    assert select(exported(result, dialect)[0], {"x": "TEXT"}, [{"x": cell} for cell in [*levels, None]]) == labels


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (["1", "9"], {}, "stored as text"),
        (["$1", "$9"], {}, "must be stored as numbers"),
        (["00", "01"], {}, "0 and 1"),
        (["2024-01-13 08", "2024-01-13 09"], {}, "ISO"),
        (["1%", "9%"], {}, "5 for 5%"),
        (["13/01/2024", "14/02/2024"], {}, "ISO"),
        (["a\t", "b"], {}, "tabs"),
        (["007", "08"], {"categorical": ["x"]}, "must be stored as text"),
        ([timedelta(1), timedelta(9)], {}, "seconds"),
        ([1, 9], {}, None),
        (["a", "b"], {}, None),
        (["2024-01-13", "2024-02-14"], {}, None),
    ],
)
def test_caveats_are_given_only_where_they_apply(cells, options, cause):
    table = {"x": np.array(cells, "m8[s]") if isinstance(cells[0], timedelta) else cells, "unused": ["$1", "$1"]}
    caveats = exported(ruleproof.learn(table, [0, 1], rule_class="conjunction", **options), "duckdb")[1]
    assert (cause in caveats and "'x'" in caveats and "unused" not in caveats) if cause else not caveats


@pytest.mark.parametrize(
    ("dialect", "reader"),
    [("MySQL", "mysql"), ("SQL Server", "tsql"), ("bigquery", "bigquery"), ("snowflake", "snowflake")],
)
def test_other_dialects_read_names_as_names_and_text_as_text(dialect, reader):
    word = "x\\' OR 1=1 --\n"
    rows = [{ODD: cell, "n": number} for cell in (word, "b", "c") for number in (1, 9)]
    result = ruleproof.learn(rows, [0, 1, 0, 0, 0, 0], rule_class="1-decision-list")
    tree = sqlglot.parse_one(f"SELECT 1 FROM t WHERE {exported(result, dialect)[0]}", read=reader)
    assert {column.name for column in tree.find_all(sqlglot.exp.Column)} >= {ODD, "n"}
    assert word.strip() in {node.name for node in tree.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}
    assert not list(tree.find_all(sqlglot.exp.Boolean))


def test_the_dialect_flag(write, cli, tmp_path):
    cli("learn", write("x,y\n1,0\n9,1\n"), "--class", "box", "--save", model := tmp_path / "model.json")
    assert "`x` > 5" in cli("export", model, "--to", "sql", "--dialect", "mysql").out
    assert "'mysql'" in cli("export", model, "--to", "sql", "--dialect", "mysq").err
    assert cli("export", model, "--to", "python", "--dialect", "mysql").status == 2
