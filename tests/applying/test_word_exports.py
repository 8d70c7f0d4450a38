"""`contains` and bands select the same rows in every export."""

import json

import pytest
import sqlglot
from databases import database, mariadb, postgresql  # noqa: F401

import ruleproof
from ruleproof import OptionError
from ruleproof.export.sql.dialects import DIALECTS

TEXTS = [
    "Timeout!", "timeouts", "a TIMEOUT", "no_timeout", "étimeout", "«timeout»", "❤\ufe0ftimeout", "超timeout时",
    "time out", "time -- OUT", "time 1 out", "out time", "overtime out", "time\nout", "Straße", "STRASSE 5", "CAFÉ",
    "cafe\u0301", "cafe", "连接超时", "超，时", "时超", "超a时", "Ошибка сети", "İZMİR", "हिन्दी", "हिन्दीभाषा",
    "", "NA", None, "it's 100%", "None", "300 \u212a", "50 \u2126",
]  # fmt: skip
WORDS = [
    "timeout",
    "time out",
    "strasse",
    "café",
    "cafe",
    "超",
    "超时",
    "timeout 时",
    "ошибка",
    "izmir",
    "हिन्दी",
    "na",
    "it's",
    "none",
    "k",
    "ω",
]
ITEMS = [["Milk"], ["oat milk", "tea"], ["tea", " MILK "], ["oat  milk"], ["50%"], ["505"], ["it's"], ["Café"], None]
SOUGHT = ["milk", "oat milk", "50%", "it's", "café"]
BANDS = ["< 1 year", "1-2 years", "3-5 YEARS", "6+ years", "Unknown", None]


def containing(needles):
    return [f"c {op} {json.dumps(needle)}" for needle in needles for op in ("contains", "does not contain")]


CASES = {
    "words": (TEXTS, [*containing(WORDS), "c is missing"], {"text": "c"}),
    "separated": ([items and " ;  ".join(items) for items in ITEMS], containing(SOUGHT), {"lists": "c"}),
    "arrays": ([items and json.dumps(items) for items in ITEMS] + ["[]", "NA"], containing(SOUGHT), {"lists": "c"}),
    "bands": (BANDS, ['c > "1-2 years"', 'c < "< 1 year" or missing', "band(c) is not missing"], {}),
}


def checked(case):
    cells, rules, options = CASES[case]
    table = {"c": cells, "y": [at % 2 for at in range(len(cells))]}
    for rule in rules:
        result = ruleproof.check(rule, table, **options)
        yield result, [bool(label) for label in result.predict(table)]


@pytest.mark.parametrize("case", CASES)
def test_python(case):
    for result, expected in checked(case):
        exec(result.export("python"), names := {})
        assert [names["predict"]({"c": cell}) for cell in CASES[case][0]] == expected, result.text


@pytest.mark.parametrize("case", CASES)
def test_sql(case, database):  # noqa: F811
    (dialect, select), rows = database, [{"c": cell} for cell in CASES[case][0]]
    for result, expected in checked(case):
        for named in [dialect] if case in ("words", "arrays") else [dialect, None]:
            assert select(result.export("sql", dialect=named), {"c": "TEXT"}, rows) == expected, result.text


@pytest.mark.parametrize("case", ["words", "separated", "bands"])
def test_mysql(case, mariadb):  # noqa: F811
    mariadb.execute("CREATE OR REPLACE TABLE t (c TEXT, place INT)")
    mariadb.executemany("INSERT INTO t VALUES (%s, %s)", [(cell, at) for at, cell in enumerate(CASES[case][0])])
    for result, expected in checked(case):
        mariadb.execute(f"SELECT {result.export('sql', dialect='mysql')} FROM t ORDER BY place")
        assert [answer for (answer,) in mariadb.fetchall()] == expected, result.text


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake"])
def test_the_other_dialects_parse(dialect):
    for case in ("words", "separated"):
        sql = next(checked(case))[0].export("sql", dialect=dialect)
        assert sqlglot.parse_one(f"SELECT 1 FROM t WHERE {sql}", read=DIALECTS[dialect].name).args["where"]


@pytest.mark.parametrize(("case", "dialect"), [("words", None), ("words", "sqlserver"), ("arrays", "mysql")])
def test_sql_that_cannot_say_it_is_refused(case, dialect):
    with pytest.raises(OptionError, match="which this SQL cannot"):
        next(checked(case))[0].export("sql", dialect=dialect)


@pytest.mark.parametrize("last", ["", "it is fine"], ids=["with a gap", "with none"])
def test_a_cell_that_pandas_would_lose_is_refused_only_where_it_matters(write, last):
    path = write(f"c,y\nNone,1\nnone of it works,1\nall of it works,0\n{last},0\n")
    for rule in ('c contains "none"', "c is missing"):
        with pytest.raises(OptionError, match="keep_default_na=False"):
            ruleproof.check(rule, path, text="c").export("python")
    assert "works" in ruleproof.check('c contains "works"', path, text="c").export("python")
    assert "none" in ruleproof.check('c contains "none"', path, text="c", missing=["None"]).export("python")
