"""A model reads new rows rightly or refuses them, and answers for every record."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from tampering import document_of, loaded

import ruleproof
from ruleproof.sklearn import RuleClassifier


def model_of(rule, cells, **options):
    return loaded(document_of(ruleproof.check(rule, {"x": cells, "z": cells}, np.arange(len(cells)) % 2, **options)))


PERCENTS = [f"{value}%" for value in range(20)]
CODES = {"categorical": ["x"]}


@pytest.mark.parametrize(
    ("rule", "learned", "options", "given", "expected"),
    [
        ("x = female", ["female", "male"], {}, ["Female", "FEMALE", "Male"], [1, 1, 0]),
        ("x = a", ["a", "A", "b"], {}, ["a", "A", "B"], [1, 0, 0]),
        ("x = 02139", ["02139", "K1A0B1"], {}, [2139, 21390], [1, 0]),
        ("x = 02139", ["02139", "K1A0B1"], {}, ["2139", "2139.0"], [1, 1]),
        ("x = 1", ["1", "2"], CODES, ["1.0", "2.0"], [1, 0]),
        ("x = 3.10", ["3.10", "3.9"], {}, [3.1, 3.9], [1, 0]),
        ("x = t", ["t", "f"], {}, [True, False], [1, 0]),
        ("x = Y", ["Y", "N", "U"], {}, ["Yes", "No", "U"], [1, 0, 0]),
        ("x = None", ["None", "Mild"], {}, [None, "Mild"], [1, 0]),
        ('x = "9:30"', ["9:30", "10:00"], {}, ["09:30:00", "10:00:00"], [1, 0]),
        ("x = 2024-01-02", ["2024-01-02", "2024-01-03"], CODES, pd.to_datetime(["2024-01-02", "2024-01-03"]), [1, 0]),
        ("x > 10", PERCENTS, {}, [18, 0.5], [1, 0]),
        ("x > 10", ["€5", "€20"], {}, ["11 EUR", "9"], [1, 0]),
        ("x > 10", ["5 kg", "20 kg"], {}, [11, 9], [1, 0]),
        ("x > 10", [5, 20], {}, [None] * 19, [0] * 19),
        ("x > 10", [*[None] * 38, 5, 20], {}, [None] * 30, [0] * 30),
    ],
)
def test_another_spelling_is_read_rightly(rule, learned, options, given, expected):
    assert model_of(rule, learned, **options).predict({"x": given}).tolist() == expected


@pytest.mark.parametrize(
    ("rule", "learned", "given", "cause"),
    [
        ("x > 10", PERCENTS, [0.18], "learned with %"),
        ("x > 10", ["5%", "250%"], [2.5], "learned with %"),
        ("x > 10", PERCENTS, ["5%", "0.18"], "a fraction"),
        ("x > 10", [5, 20], ["18%"], "written with %"),
        ("x > 10", ["$5", "$20"], ["¥150"], "in ¥"),
        ("x > 10", ["5 kg", "20 kg"], ["15 lb"], "in lb"),
        ("x > 10", [5, 20], ["15 lb"], "in lb"),
        ("x > 10", ["5 Mb", "20 Mb"], ["15 MB"], "in MB"),
        ("x = None", ["None", "", "a"], [None, "a"], "keep_default_na"),
        ("hour(x) > 5", ["2024-01-06 01:00+02:00"] * 2, pd.Series(pd.to_datetime(["2024-01-06 01:00Z"])), "zone UTC"),
        ("x > 10", [5, 20, None], [None] * 20, "empty"),
        ("x", [0, 1], [""] * 20, "empty"),
        ("x = a", ["a", "b"], [None] * 20, "empty"),
        ("x = female", ["female", "male"], ["F", "M"] * 10, "none of the categories"),
        ("x = 042", ["042", "42"], [42], "any of '042', '42'"),
        ("x = 042", ["042", "a"], ["042", "42"], "may or may not"),
        ("x = 3.10", ["3.10", "3.9"], ["3.1"], "may or may not"),
        ('x starts with "HAZ-"', ["HAZ-1", "STD-1"], ["haz-2"], "start with"),
        ('x starts with "02"', ["02139", "K1A0B1"], [2140], "start with"),
        ("x same as z", ["a", "b"], ["A"], "may or may not"),
    ],
)
def test_a_column_that_has_plainly_changed_is_refused(rule, learned, given, cause):
    result, table = model_of(rule, learned), {"x": given, "z": ["a"] * len(given)}
    with pytest.raises(ruleproof.DataError, match=f"'x' .*{cause}.*--accept-changes"):
        result.predict(table)
    assert len(result.predict(table, accept_changes=True)) == len(given)
    assert any(cause in note for note in ruleproof.evaluate(result, table, [1] * len(given)).notes)


def test_changes_are_seen_in_streamed_files_and_by_the_estimator(write, cli, tmp_path):
    frame = pd.DataFrame({"x": [1.0, 9.0] * 20})
    estimator = RuleClassifier("box").fit(frame, [0, 1] * 20)
    estimator.result_.save(model := tmp_path / "model.json")
    for at in range(4):
        (frame[:5] * np.nan).to_parquet(tmp_path / f"{at}.parquet")
    refused = cli("predict", model, tmp_path / "*.parquet")
    assert (refused.status, refused.out) == (2, "") and "empty in all 20 rows" in refused.err
    assert cli("predict", model, tmp_path / "*.parquet", "--accept-changes").out.split() == ["prediction", *"0" * 20]
    assert "stands twice" in cli("predict", model, write("x,x\n1,9\n")).err
    with pytest.raises(ruleproof.DataError, match="empty"):
        estimator.predict(frame * np.nan)
    assert not estimator.set_params(accept_changes=True).predict(frame * np.nan).any()


def sheet(rows):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        'x\n""\n15\n""\n15\n',
        "x\n\n15\n\n15\n",
        "x,z\n,\n15,a\n\n , \n15,b\n\n",
        "x\tz\r\n\t\r\n15\ta\r\n\t\r\n15\tb\r\n",
        '{"x": null}\n{"x": 15}\n{}\n{"x": 15}\n',
        sheet([["x", "z"], [], [15, "a"], [], [15, "b"]]),
    ],
    ids=lambda content: repr(content[:12]) if isinstance(content, str) else "workbook",
)
def test_a_blank_record_gets_an_answer(content, write):
    assert model_of("x > 10", [5, 20]).predict(write(content)).tolist() == [0, 1, 0, 1]


def test_a_blank_first_record_with_no_header(write):
    result = ruleproof.learn(write("1,5,0\n1,20,1\n"), rule_class="box")
    assert result.predict(write(",\n1,20\n")).tolist() == ["0", "1"]


def test_evaluate_weighs_rows_as_the_model_did():
    result = ruleproof.learn({"x": [1, 9], "n": [3, 2], "y": [0, 1]}, sample_weight="n", rule_class="box")
    test = {"x": [2, 8, 9], "y": [0, 1, 0]}
    weighed = ruleproof.evaluate(result, test | {"n": [0.25, 0.25, 2]})
    assert (weighed.rows, weighed.errors, weighed.guarantee) == (3, 2, None) and weighed.accuracy == pytest.approx(0.2)
    assert weighed.confusion["0"] == {"0": 0.25, "1": 2} and weighed.precision == 1 / 9
    assert ruleproof.evaluate(result, test, sample_weight=[1, 1, 8]).errors == 8
    plain = ruleproof.evaluate(result, test)
    assert plain.errors == 1 and plain.guarantee is not None and "counts once" in plain.notes[0]


def test_percentages_after_fractions_are_refused():
    result = ruleproof.learn({"rate": [0.05, 0.18, 0.6, 0.9], "y": [0, 0, 1, 1]})
    assert result.predict({"rate": [0.1, 1.2]}).tolist() == [0, 1]
    with pytest.raises(ruleproof.DataError, match="fractions"):
        result.predict({"rate": [5, 60]})
