"""Exports agree with `predict`, and users' text stays text."""

import os
import re
import shutil
import sqlite3
import subprocess
from datetime import datetime, timedelta

import duckdb
import numpy as np
import pandas as pd
import pytest

import ruleproof
from ruleproof.cli.demo import apples

ODD = 'it\'s "[red]"\n<b>'


def table(seed, rows, words):
    random = np.random.default_rng(seed)
    values = {
        ODD: [*words, None],
        "tiny": [1e-7, 2e-7, 3.5e-7, None],
        "flag": [True, False, None],
        "day": [datetime(2024, 1, 1) + timedelta(hours=12 * at) for at in range(4)],
    }
    return [{name: cells[random.integers(len(cells))] for name, cells in values.items()} for _ in range(rows)]


@pytest.mark.parametrize(
    "rule_class", ["dnf", "cnf", "3-decision-list", "halfspace", "lookup", "conjunction", "tree", "scorecard"]
)
@pytest.mark.parametrize("labels", [["no", "y'es"], ["a", "b", "c"]], ids=["two", "three"])
@pytest.mark.filterwarnings("ignore:SQL adds in floats")
def test_exports_agree_with_predict(rule_class, labels):
    training = table(0, 18, ["O'Neil", "x\\"])
    fresh = table(1, 200, ["O'Neil", "x\\", "unseen"])
    ignore = ["day"] * (rule_class == "halfspace")
    result = ruleproof.learn(
        training, (labels * 9)[:18], rule_class=rule_class, best_fit=True, ignore=ignore, time_limit=1
    )
    expected, scope = list(result.predict(fresh)), {}
    exec(result.export("python"), scope)
    assert [scope["predict"](row) for row in fresh] == expected and len(set(expected)) > 1
    expected = expected if len(labels) > 2 else [label == result.positive for label in expected]
    for connection in (duckdb.connect(), sqlite3.connect(":memory:")):
        connection.execute('CREATE TABLE t ("it\'s ""[red]""\n<b>" VARCHAR, tiny DOUBLE, flag BOOLEAN, day TIMESTAMP)')
        connection.executemany(
            "INSERT INTO t VALUES (?, ?, ?, ?)", [[*list(row.values())[:3], str(row["day"])] for row in fresh]
        )
        assert [
            answer for (answer,) in connection.execute(f"SELECT {result.export('sql')} FROM t").fetchall()
        ] == expected


@pytest.mark.parametrize("rule_class", ["dnf", "cnf", "halfspace", "lookup", "tree", "scorecard"])
def test_an_exported_pla_is_the_same_function(rule_class, write):
    points = np.array(list(np.ndindex(2, 2, 2, 2)), bool)
    result = ruleproof.learn(points, labels := points @ [2, 1, 1, 0] >= 2, rule_class=rule_class)
    assert (
        ruleproof.learn(write(result.export("pla"), "rule.pla"), rule_class="lookup").predict(points).tolist()
        == labels.tolist()
    )


def test_sql_agrees_on_rows_that_lie_on_the_plane(recwarn):
    frame = pd.DataFrame({"x": [0.1, -0.1, 0], "y": [0.3, -0.3, -1]})
    on_plane = ruleproof.learn(frame, [1, 1, 0], rule_class="homogeneous-halfspace")
    selected = duckdb.sql(f"SELECT {on_plane.export('sql', dialect='duckdb')} FROM frame").fetchall()
    assert selected == [(True,), (True,), (False,)] and not recwarn


def test_explanations_name_the_term_or_what_failed():
    result = ruleproof.learn({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}, [0, 0, 0, 1], rule_class="dnf")
    assert result.explain({"a": [1, 1], "b": [1, 0]}) == [
        "term 1: a and b",
        "nothing fired; nearest is term 1: a and b; failed: b",
    ]


def test_several_labels(write, cli, tmp_path):
    path = write("x,y\n1,low\n2,low\n5,mid\n6,mid\n9,high\n")
    model = tmp_path / "model.json"
    assert (
        "one rule for each of 3 labels"
        in cli("learn", path, "--class", "conjunction", "--save", model, "--report", tmp_path / "r.html").out
    )
    assert cli("predict", model, path).out.split()[1:] == ["low", "low", "mid", "mid", "high"]
    assert cli("verify", model, path).status == 0
    assert "1 error on 2 rows" in cli("evaluate", model, write("x,y\n0,low\n10,mid\n", "test.csv")).out
    assert set(ruleproof.learn(path, positive="MID", rule_class="box").predict(path)) == {"mid", "not mid"}


def test_terminal_text_is_plain_when_piped_and_fits_a_terminal(write, cli, monkeypatch):
    path = write([("[red]\x1b[2J", "y"), *((f"[/b] {'long ' * 30}{at % 2}", at % 2) for at in range(4))])
    assert "\x1b" not in (piped := cli("learn", path).out) and '"[red]\\u001b[2J" = "[/b] long' in piped
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "80")
    from rich.text import Text

    shown = cli("learn", path).out
    assert "\x1b[2J" not in shown and max(map(len, Text.from_ansi(shown).plain.splitlines())) <= 80


@pytest.mark.slow
def test_the_demo_finds_one_rule_and_refutes_another(cli):
    out = cli("demo").out
    assert "also holds line" in out and "8 terms, 24 conditions: proved" in out and out.endswith("$ ruleproof open\n")
    assert out.count(" = x") == 24 and "!= o" not in out


@pytest.mark.parametrize(
    "rule_class", ["conjunction", "dnf", "cnf", "halfspace", "1-decision-list", "tree", "scorecard"]
)
def test_plots_draw_every_row(rule_class, write):
    axes = ruleproof.learn(write(apples()), rule_class=rule_class).plot().axes[0]
    assert [len(points.get_offsets()) for points in axes.collections[:2]] == [2, 10]


def test_the_report_shows_markup_as_text_in_a_browser(tmp_path):
    attack = "<script>document.title='run'</script>$\\x$"
    frame = pd.DataFrame({attack: [1.0, 2, 3], "y": ["no", attack, "no"]})
    result = ruleproof.learn(frame, rule_class="halfspace", best_fit=True)
    result.report(page := tmp_path / "report.html", show_rows=True)
    assert (
        "<script" not in page.read_text() + result._repr_html_()
        and "http" not in page.read_text().partition("base64")[0]
    )
    if (browser := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not installed")
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    dom = subprocess.run(
        [browser, *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", page.as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
    ).stdout
    assert (
        "<title>ruleproof: A rule for y</title>" in dom
        and "&lt;script&gt;" in dom
        and "No halfspace fits" in dom
        and "<img" in dom
    )


def test_explaining_a_sum_that_overflows_warns_of_nothing(recwarn):
    result = ruleproof.learn({"a": [1, 3, 3], "b": [3, 1, 3], "y": [0, 0, 1]}, rule_class="halfspace")
    assert result.explain({"a": [1.7e308], "b": [1.7e308]})[0].startswith("score inf >=") and not recwarn


def test_class_names_and_methods_wait_for_verbose_unless_the_rule_is_exact(cli, write):
    rows = [(at % 10, at % 7, (at % 10 > 6 or at % 7 == 0) != (at % 23 == 0)) for at in range(280)]
    noisy = write([("a", "b", "y"), *rows])
    jargon = re.compile(r"Which classes|Occam|dnf|cnf|disjunction|conjunction|halfspace")
    plain, verbose = cli("learn", noisy), cli("learn", noisy, "--verbose")
    assert not jargon.search(plain.out) and "What to try next" in plain.out and "frontier" not in plain.err
    assert "Which classes" in verbose.out and re.search(r"frontier: [0-9.]+ s of", verbose.err)
    exact = write([("a", "b", "y"), *((a, b, a > 6) for a, b, _ in rows)])
    assert "Which classes" in cli("learn", exact).out
