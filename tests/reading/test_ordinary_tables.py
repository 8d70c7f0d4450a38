"""Tables as they come are read, with a note, and any advice works when it is followed."""

import json
import re

import numpy as np
import pytest
from tampering import edited, statuses

import ruleproof
from ruleproof import limits
from ruleproof.solve import core
from ruleproof.sources import gathering


def learn(data, target=None, **options):
    return ruleproof.learn(data, target, **{"rule_class": "conjunction"} | options)


def noted(result, *words):
    return any(all(word in note for word in words) for note in result.notes)


@pytest.fixture(params=["in memory", "streamed"])
def engine(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(gathering, "STREAMED_BYTES", 0)
        monkeypatch.setattr(core, "FIRST_CORE", 2)


def test_rows_with_no_label_are_left_out_and_keep_their_positions(engine, write):
    path = write("x,y\nsoon,\n1,no\n5,NA\n5,yes\n9,no\n7,\n")
    result = learn(path, rule_class="halfspace", best_fit=True)
    assert (result.rows, result.witness.rows) == (3, (1, 3, 4)) and noted(result, "3 rows", "line 2")
    assert set(statuses(result, path).values()) == {"confirmed"} and ruleproof.evaluate(result, path).rows == 3
    assert statuses(edited(result, {"witness.rows": [1, 2, 4]}), path)["verdict"] == "refuted"


def test_rows_are_held_out_among_those_with_a_label(engine, write):
    random = np.random.default_rng(0)
    rows = [(x, "" if random.random() < 0.3 else int((x > 50) != (random.random() < 0.1))) for x in range(100)] * 6
    result = ruleproof.learn(path := write([("x", "y"), *rows]))
    assert result.held_out.drawn == result.rows < 500 and "refuted" not in statuses(result, path).values()


def test_weights_given_apart_follow_their_rows():
    result = learn({"x": [1, 1, 1, 9]}, [None, "no", "yes", "no"], sample_weight=[50, 2, 7, 1], best_fit=True)
    assert (result.errors, result.exceptions.rows) == (2, (1,))


def test_a_dont_care_label(write, cli):
    path = write("a,y\n0,0\n1,1\n2,-\n")
    advice = re.search(r"--missing\S*", cli("learn", path, "--class", "dnf").err)[0]
    assert json.loads(cli("learn", path, "--class", "dnf", "--json", advice).out)["rows"] == 2


@pytest.mark.parametrize(
    ("above", "first"),
    [
        ("years,kind,flag\n", "{at}"),
        ("\nyears,kind,flag\n", "{at}"),
        ("c,d,d\n,,class\n", "{at}"),
        ("d,d,d\n,,class\n", "deck {parity}"),
        ("How old?,Which?,Saved?\n", "{at}"),
    ],
)
def test_more_header_rows_are_pointed_out(above, first, engine, write, cli):
    body = "".join(f"{first.format(at=at, parity=at % 2)},{'ab'[at % 2]},{at % 2}\n" for at in range(20))
    path = write("age,group,saved\n" + above + body)
    advice = re.search(r"--header-rows \d", cli("learn", path, "--class", "dnf").err)[0]
    followed = cli("learn", path, "--class", "dnf", "--json", *advice.split())
    assert (json.loads(followed.out)["rows"], json.loads(followed.out)["literals"]) == (20, 1)


def test_a_blank_header_row_counts(write):
    assert learn(write("x,y\nc,d\n,\n1,0\n9,1\n"), header_rows=3).rows == 2


def test_columns_of_too_many_values_go_together(engine, write):
    rows = [(f"u{at // 2}", f"/{at // 2}", f"r{at}", at % 2, at % 2) for at in range(25_000)]
    path = write([("user", "url", "request", "x", "y"), *rows])
    result = learn(path)
    assert (result.text, result.schema.identifier) == ("x", "request") and noted(result, "'user', 'url'")
    with pytest.raises(ruleproof.DataError, match="too many for --categorical"):
        learn(path, categorical=["url"])


@pytest.mark.parametrize(
    ("name", "is_identifier"), [("id", True), ("order_id", True), ("PatientID", True), ("paid", False)]
)
def test_numbers_named_like_an_identifier(name, is_identifier, engine, write):
    path = write([(name, "x", "y"), *((at, at % 3, int(at > 5)) for at in range(12))])
    named = learn(path)
    assert name in named.text and noted(named, name, "--ignore") == is_identifier
    assert (name in ruleproof.learn(path).text) != is_identifier
    assert name in ruleproof.learn(path, ordered=[name]).text


def test_versions_keep_their_spelling(engine, write):
    path = write("python,y\n3.9,0\n3.10,1\n3.11,0\n")
    assert learn(path).text == learn(path, categorical=["python"]).text == "python = 3.10"
    assert not learn(write("price,y\n3.90,0\n3.10,1\n")).notes


def test_mixed_currencies_are_refused(engine, write):
    path = write("price,y\n$10,1\n€10,0\n$5,0\n")
    with pytest.raises(ruleproof.DataError, match=r"'price' mixes the units or currencies.*--categorical"):
        learn(path)
    assert learn(path, categorical=["price"]).verdict == "found"


def test_percentages_are_not_taken_for_shares(write):
    shares, percentages = {"rate": [0.01, 0.09], "y": [0, 1]}, write("rate,y\n1%,0\n9%,1\n")
    with pytest.raises(ruleproof.DataError, match="written with %"):
        learn(shares).predict(percentages)
    with pytest.raises(ruleproof.DataError, match=r"0\.05 may mean 5% or 0\.05%"):
        learn(percentages).predict(shares)


def test_accents_are_the_same_however_stored():
    composed, apart = "Besan\u00e7on", "Besanc\u0327on"
    result = learn({apart: [composed, apart, "Lyon", "Nice"], "y": [apart, composed, "no", "no"]}, positive=composed)
    assert result.literals == 1 and result.predict({composed: [apart]}).tolist() == [apart]


@pytest.mark.parametrize(
    ("text", "categories"),
    [("x,y\n'a,b','no'\n'it''s','yes'\n", ("a,b", "it's")), ("x,y\n'tis,no\n'em',yes\n", ("'em'", "'tis"))],
)
def test_single_quotes_are_quoting_only_around_every_cell(text, categories, write):
    assert learn(write(text)).schema.columns[0].categories == categories


def test_separation_takes_grouped_counts(write, cli):
    path = write("dose,count,died\n1,0,1\n1,10,0\n2,3,0\n2,4,1\n3,9,1\n3,0,0\n")
    answers = (cli("separation", path, "--json", flag, "count").out for flag in ("--weight", "--ignore"))
    assert [json.loads(answer)["separation"] for answer in answers] == ["quasi-complete", "none"]


def test_a_folder_says_what_it_passes_over(write, tmp_path):
    (tmp_path / "_temporary").mkdir()
    for name in ("a.csv", "_temporary/b.csv", "c.txt"):
        write("x,y\n1,0\n9,1\n", name)
    write("", "d.csv"), write("", "_SUCCESS")
    result = learn(tmp_path)
    assert result.rows == 2 and noted(result, "'_temporary/b.csv', 'c.txt':") and noted(result, "no rows", "d.csv")
    assert learn(str(tmp_path / "**" / "*.*")).rows == 4


def test_files_with_no_header_keep_their_empty_columns_in_line(write, tmp_path):
    write(",1,0\n,2,0\n", "a.csv"), write("8,,1\n9,,1\n", "b.csv")
    assert [column.has_missing for column in learn(tmp_path, header=False).schema.columns] == [True, True]


def test_new_rows_are_spelled_alike_in_every_part(write, tmp_path):
    result = learn({"day": ["2024-01-05", "2024-01-31", "2024-02-02"], "y": [0, 0, 1]})
    write("day,x\n01/03/2024,1\n", "a.csv"), write("day,x\n01/13/2024,1\n", "b.csv")
    assert result.predict(tmp_path).tolist() == [0, 0]


def test_long_cells(write):
    assert learn(write(f"t,x,y\n{'9' * 140_000}x,1,0\nb,9,1\nc,1,0\n"), ignore=["x"]).text == "t = b"


@pytest.mark.parametrize("line", [".ilb CS# WE# # pins", ".ilb CS#\n WE#", ".title gate\n.ilb CS# WE#"])
def test_pla_as_espresso_reads_it(line, write):
    assert learn(write(f".i 2\n.o 1\n{line}\n11 1\n.e\n", "t.pla")).text == '"CS#" and "WE#"'


@pytest.mark.parametrize(
    "content", [b"\x89PNG\r\n\x1a\n\0\0\0\r", b"%PDF-1.4\n", b"BZh91AY&SY", b"<!DOCTYPE html>", b"SQLite format 3\0"]
)
def test_a_file_that_is_no_table_is_not_told_to_try_an_encoding(content, write, cli):
    done = cli("learn", write(content))
    assert done.status == 2 and "encoding" not in done.err and done.err.count("\n") == 1


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_the_advice_on_utf_16_works(encoding, write, cli):
    path = write("x,y\né,0\nb,1\n".encode(encoding))
    assert cli("learn", path, *re.search(r"--encoding \S+", cli("learn", path).err)[0].split()).status == 0


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MEMORY_CELLS", "".join(f'{{"k{at}": 1}}\n' for at in range(9))),
        (
            "MEMORY_CELLS",
            "@relation r\n" + "".join(f"@attribute a{at} real\n" for at in range(9)) + "@data\n" + "{}\n" * 9,
        ),
        ("COLUMNS", "a," * 30 + "y\n"),
        ("ROW_BYTES", "a,y\n" + "1" * 99),
        ("FILE_BYTES", '{"a": 1}\n' * 9),
    ],
)
def test_input_past_a_limit_is_refused(limit, content, write, monkeypatch):
    monkeypatch.setattr(limits, limit, 20)
    with pytest.raises(ruleproof.DataError, match="limit"):
        learn(write(content))


def test_a_remembered_decimal_comma_holds_without_the_column_that_showed_it(write):
    result = learn(write("price;share;y\n1.000;0,5;0\n9.000;0,5;1\n"))
    assert result.text == "price > 5000" and result.predict(write("price\n7.000\n")).tolist() == ["1"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("#N/A,9,0\n#N/A,1,0\n3,1,0\n4,9,1\n", 4),
        ("# made today\n#,x,y\n#1,1,0\n#2,9,1\n3,8,1\n", 3),
        ("# of kids,y\n#1,0\n#2,1\n", 2),
        ("colour,y\n#f00,cat\n#0f0,dog\n", 2),
        ("#f00,cat\n#0f0,dog\n#00f,cat\n#fff,dog\n", 4),
        ("# a,b\n#x,y\n1,0\n9,1\n", 2),
        ("a,,\nb,1,0\na,9,1\nb,2,0\n", 3),
    ],
)
def test_first_rows_of_data_are_not_taken_for_comments_or_titles(text, rows, write):
    result = learn(write(text))
    assert result.rows == rows and not noted(result, "title")


def test_new_rows_may_come_without_the_further_header_rows(write):
    result = learn(write("x,y\ncm,flag\n1,0\n9,1\n"), header_rows=2)
    for text in ("x\n9\n1\n", "x\ncm\n9\n1\n"):
        assert result.predict(write(text)).tolist() == ["1", "0"]
    assert result.predict(write("x\nmm\n9\n"), header_rows=2).tolist() == ["1"]


def test_a_byte_order_mark_before_text_that_is_not_utf_8(write):
    assert learn(write(b'\xef\xbb\xbf"x, mm",c,y\n1,\xe9,0\n9,\xe9,1\n')).text == '"x, mm" > 5'


@pytest.mark.parametrize("rows_before", [1, 2000])
def test_an_apostrophe_inside_single_quotes(rows_before, write):
    assert learn(write("x,y\n" + "'a','no'\n'b','no'\n" * rows_before + "'O'Neil','yes'\n")).text == 'x = "O\'Neil"'


def test_line_ends_inside_a_cell_stay_as_they_are(write):
    assert learn(write('x,y\r\r\n"a\r\r\nb",1\r\r\n"a\r\nb",0\r\r\n')).verdict == "found"
