"""Files as people save them read like the clean one, or are refused with the cause."""

import gzip
import io
import json
from datetime import date

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import ruleproof

ROWS = [
    ("Zürich", 1.5, "2024-01-13", "yes", "no"),
    ("Köln", 2.5, "2024-02-01", "no", "no"),
    ("Zürich", 1200.25, "2024-03-02", "yes", "yes"),
    ("Köln", None, "2024-04-30", "no", "yes"),
]
NAMES = ["city", "size", "day", "member", "ok"]
CLEAN = "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in [NAMES, *ROWS])
FRAME = pd.DataFrame(ROWS, columns=NAMES)


def dated(pattern):
    return FRAME.assign(day=pd.to_datetime(FRAME.day).dt.strftime(pattern)).to_csv(index=False)


def workbook():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["notes"])
    sheet = book.create_sheet("data")
    for row in [
        ["Members"],
        [],
        NAMES,
        *((*row[:2], date.fromisoformat(row[2]), row[3] == "yes", row[4]) for row in ROWS),
    ]:
        sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def memorised(data, **options):
    return ruleproof.learn(data, rule_class="lookup", **options)


SPELLINGS = {
    "crlf and bom": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "thousands": CLEAN.replace("1200.25", '"$1,200.25"'),
    "title and blank rows": "Members, 2024\n\n" + CLEAN.replace("\nKöln", "\n,,,,\n\nKöln"),
    "padded title": "Members,,,,\n" + CLEAN,
    "sep line": "sep=|\n" + CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "letter case": CLEAN.replace("yes,no", "TRUE,no").replace("no,yes", "No,Yes ").replace(",,", ",null,"),
    "R": FRAME.to_csv(na_rep="NA", quoting=2),
    "R table": FRAME.to_csv(sep=" ", na_rep="NA", index_label=False, quoting=2),
    "day first": dated("%d/%m/%Y"),
    "month first": dated("%m/%d/%y"),
    "month names": dated("%b %d, %Y"),
    "gzip": gzip.compress(CLEAN.encode()),
    "excel": workbook(),
    "parquet": FRAME.assign(day=pd.to_datetime(FRAME.day)).to_parquet(),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "json lines with cr": FRAME.to_json(orient="records", lines=True).replace("\n", "\r"),
    "arff": (
        "% c\n@RELATION r\n@attribute 'city' {Köln, Zürich}\n@attribute size real\n@attribute day "
        "date\n@attribute member {yes,no}\n@attribute ok {yes,no}\n@data\n"
    )
    + CLEAN.partition("\n")[2].replace(",,", ",\t?,"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_is_the_same_table(spelling, write):
    clean, other = memorised(write(CLEAN)), memorised(write(SPELLINGS[spelling], "other"))
    assert [column.kind for column in other.schema.columns] == ["categorical", "number", "date", "boolean"]
    assert (other.rule, other.fingerprint) == (clean.rule, clean.fingerprint)


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame.copy,
        pd.DataFrame.convert_dtypes,
        pl.from_pandas,
        pa.table,
        lambda f: f.to_dict("records"),
        lambda frame: duckdb.from_arrow(pa.table(frame)),
    ],
)
def test_frames_are_the_same_table(convert, write):
    assert memorised(convert(FRAME)).fingerprint == memorised(write(CLEAN)).fingerprint


@pytest.mark.parametrize("word", ["Daë Mîsô-Niçfübé", "滥盗懊烘", "Role 👩‍🎨 ✅"])
def test_utf_8_is_never_taken_for_another_encoding(word, write):
    assert memorised(write(f"a,y\n{word},1\nb,0\n")).rule.rows == ((word,),)


def test_a_missing_mark_matches_as_a_number(write):
    assert ruleproof.learn(write("v,y\n-999.0,1\n1.5,0\n"), missing=["-999"]).text == "v is missing"


def test_no_header_and_standard_input(write, cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.partition("\n")[2].encode())))
    done = cli("learn", "-", "--class", "lookup", "--json")
    assert (json.loads(done.out)["rows"], json.loads(done.out)["target"]) == (4, "column5") and "--header" in done.err


@pytest.mark.parametrize(
    ("content", "flags", "causes"),
    [
        ("", [], ["empty"]),
        ("a,b\n", [], ["no rows"]),
        ("a,y\n1,0\n\n1,0,1\n2,1\n", [], ["line 4", "3 cells"]),
        ("a,b,y\n1,2,0\n1,0\n2,1,1\n", [], ["line 3", "2 cells"]),
        ('a,y\n"x,0\nz,1\n', [], ["line 2", "quote"]),
        ("a,y\n1,\n2,\n", [], ["every label", "--target"]),
        ("a,y\n1,0\n-inf,1\n", [], ["infinite", "line 3"]),
        ("a,y\n1,0\n2,1\n3,0\n4O,1\n", [], ["'4O'", "line 5", "--categorical"]),
        ("a;y\n1,234;0\n2,500;1\n", [], ["1,234", "--decimal"]),
        ("a,y\n01/02/2024,0\n03/04/2024,1\n", [], ["01/02/2024", "--date-order"]),
        ("1 1:0.5 2:1\n" * 30 + "-1 1:2 3:x\n", [], ["LIBSVM", "line 31"]),
        (".i 40\n.o 1\n" + "1" * 40 + " 1\n", [], ["limit"]),
        (b"PAR1\x15 broken", [], ["Parquet"]),
        (b"PK\x03\x04 broken", [], ["workbook"]),
        (CLEAN, ["--target", "citty"], ["'city'"]),
        (CLEAN, ["--positive", "yse"], ["'yes'", "'no'"]),
        (CLEAN, ["--class", "dfn"], ["'dnf'"]),
        (CLEAN, ["--class", "99-cnf"], ["1 to 20"]),
        (CLEAN, ["--class", "box"], ["'city'"]),
        (CLEAN, ["--time-limit", "soon"], ["--time-limit"]),
        (CLEAN, ["--weight", "size"], ["weight", "line 5"]),
        (CLEAN, ["--save", "no/such/folder.json"], ["folder"]),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_input_gets_one_line(content, flags, causes, write, cli):
    done = cli("learn", write(content), *flags)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1) and all(cause in done.err for cause in causes)


def test_options_settle_what_is_ambiguous_and_the_model_remembers(write):
    result = ruleproof.learn(
        write("a;d;y\n1,234;01/02/2024;0\n2,500;03/04/2024;1\n"),
        rule_class="box",
        prefer="specific",
        decimal=",",
        date_order="mdy",
    )
    assert result.text == "a >= 2.5 and a <= 2.5 and d >= 2024-03-04 and d <= 2024-03-04"
    assert list(result.predict(write("d;a\n03/04/2024;2,500\n04/03/2024;2,500\n"))) == ["1", "0"]


@pytest.mark.parametrize(("kind", "rows", "positives"), [("f", 4, 2), ("fd", 3, 2), ("fr", 3, 2), ("fdr", 3, 2)])
def test_pla_types(kind, rows, positives, write):
    text = f".i 2\n.o 2\n.ilb a b\n.ob f g\n.type {kind}\n1- 10 # on\n01|-1\n00 00\n.e\n"
    result = ruleproof.learn(write(text, "t.pla"), "f", rule_class="dnf")
    assert (result.rows, result.positives, result.text) == (rows, positives, "a")


def test_identifiers_name_rows_and_stay_out_of_rules():
    result = ruleproof.learn({"name": list("abcdefghij"), "x": [0, 1] * 5}, [0, 1] * 4 + [1, 1], rule_class="dnf")
    assert [row.identifier for row in result.witness.excerpt.rows] == ["a", "i"] and "identifier" in result.notes[0]


@pytest.mark.parametrize(
    ("labels", "positive"),
    [(["-", "+", "+"], "+"), ([0, 1, 1], 1), (["cat", "dog", "dog"], "cat"), (["a", "b"], "b"), (["No"], "yes")],
)
def test_the_default_positive_label(labels, positive):
    assert memorised(np.arange(len(labels))[:, None], target=labels).positive == positive


def test_predict_matches_names_and_notes_novelty(write, cli, tmp_path):
    model = tmp_path / "model.json"
    cli("learn", write("c,f,y\nred,1,=A1\nblue,1,plain\nred,0,plain\n"), "--class", "conjunction", "--save", model)
    done = cli("predict", model, write("f,extra,c\nyes,1,red\n1,1,pink\n,1,red\n"))
    assert (
        done.out.split() == ["prediction", "'=A1", "plain", "plain"] and "'pink'" in done.err and "line 4" in done.err
    )
    assert "after line 2" in cli("predict", model, write("c,f\nred,1\n\nred,0\n")).err
    assert "'f'" in cli("predict", model, write("c,g\nred,1\n")).err
    assert "'2' at line 3" in cli("predict", model, write("c,f\nred,1\nred,2\n")).err


@pytest.mark.parametrize("name", ["PAR1", "FEA1", "ARROW1", "SQLite format 3"])
def test_a_column_may_be_named_like_the_start_of_another_format(name, write):
    assert memorised(write(f"{name},y\n1,0\n2,1\n")).rule.columns == (name,)


@pytest.mark.parametrize("form", ["csv", "pandas", "arrow"])
def test_repeated_names_are_told_apart(form, write):
    names, rows = ["a", " a", "a.1", "a", "y"], [[1, 5, 1, 1, 0], [1, 9, 1, 2, 1], [2, 5, 2, 2, 0]]
    table = {
        "csv": write([names, *rows]),
        "pandas": pd.DataFrame(rows, columns=names),
        "arrow": pa.table(list(zip(*rows, strict=True)), names),
    }[form]
    result = ruleproof.learn(table, rule_class="box")
    assert result.schema.names == ("a", "a.2", "a.1", "a.3", "y") and "'a.2', 'a.3'" in result.notes[0]
    assert result.rule.columns == ("a.2",) and list(map(int, result.predict(table))) == [0, 1, 0]
    assert [column.name for column in memorised(table, ignore=["a"]).schema.columns] == ["a.1"]


def test_a_stray_word_is_not_blamed_on_decimal_commas(write, cli):
    prices = [*(f"${at}.99" for at in range(200)), "Family"]
    assert "but for 'Family' at line 202" in cli("learn", write([("price", "y"), *((own, 1) for own in prices)])).err
    assert "points and commas" in cli("learn", write("price;y\n1.5;0\n2,5;1\n3.5;1\n")).err


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("who,tools,,,,ok\n,wok,pan,pot,urn,reply\n", ("who", "tools", "column3", "column4", "column5", "ok")),
        ("Survey,,,,,\nwho,wok,pan,pot,urn,ok\n", ("who", "wok", "pan", "pot", "urn", "ok")),
        ("Survey,,,,,\nwho,wok,pan,pot,urn,ok\nid,n,n,n,n,reply\n", ("who", "wok", "pan", "pot", "urn", "ok")),
    ],
    ids=["blanks above options", "a title that was counted", "a title that was not"],
)
def test_two_header_rows_never_take_in_a_row_of_data(head, names, write):
    path = write(head + "".join(f"{at},1,2,3,4,{'yes' if at > 2 else 'no'}\n" for at in range(6)))
    result = memorised(path, header_rows=2)
    assert (result.schema.names, result.rows, len(result.predict(path))) == (names, 6, 6)
