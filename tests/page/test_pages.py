"""The page gives what the library gives, and goes on working whatever it is sent."""

import io
import json
import os
import re
import shlex
import sqlite3
import threading
from html import unescape

import pandas as pd
import pytest
from browsing import User, coin_flips, customers, file_of

import ruleproof
from ruleproof import limits
from ruleproof.runtime import runner
from ruleproof.sources import gathering

PAGES = ["/", "/answer", "/edit", "/try", "/segments", "/new-file", "/take-away", "/progress"]
APPLES = "color,size,tasty\ngreen,small,no\ngreen,large,yes\nred,small,yes\nred,large,yes\n"


@pytest.fixture
def user():
    return User()


@pytest.fixture
def answered(user):
    return user.upload(customers(), "customers.csv").learn()


def command_on(user):
    return shlex.split(unescape(re.search(r'<pre id="command"[^>]*>(.*?)</pre>', user.get("/take-away").html, re.S)[1]))


def test_every_page_opens_before_there_is_a_table(user):
    assert {user.get(page).status for page in PAGES} == {200}
    assert user.get("/answer").path == "/" and user.get("/nothing").status == 404


def test_the_columns_say_how_they_were_read_and_why_they_are_left_out(user):
    text = user.upload(customers()).text
    assert "600 rows and 6 columns" in text and "3 categories" in text and "dates" in text
    assert re.search(r"customer id .* left out of rules column 'customer id' is an identifier", text)


def test_corrections_reach_the_search_and_the_command_repeats_it(user, cli, write, monkeypatch):
    user.upload(customers(), "my customers.csv").choose(role_3="ignore", role_4="time", role_1="categorical")
    assert "left out, as you chose" in user.text and "the time, which orders the rows" in user.text
    found = user.learn(positive="0", miss_cost="2", max_conditions="3").space.answer.found
    assert (found.positive, found.time, found.miss_cost) == ("no", "joined", 2) and "calls" not in found.rule.columns
    monkeypatch.chdir(os.path.dirname(write(customers(), "my customers.csv")))
    program, *arguments = command_on(user)
    assert program == "ruleproof" and json.loads(cli(*arguments, "--json").out)["text"] == found.text


def test_another_outcome_forgets_the_value_chosen_for_the_last(user):
    user.upload(customers()).choose(positive="0").choose(column="1")
    assert user.space.question.choices.positive is None and "Each of them" in user.text


def test_a_condition_can_be_the_outcome(user):
    assert "is a measurement" in user.upload(customers()).choose(column="2").text
    assert "--categorical is “Categories”, beside the column" in user.text
    assert user.choose(column="3", role_3="categorical").space.question.choices.roles == {"calls": "categorical"}
    assert user.choose(role_3="").learn(condition="calls > 5").space.answer.found.target == "calls > 5"


@pytest.mark.parametrize(
    ("content", "line"),
    [(b"", "bad.csv: the file is empty"), (b"%PDF-1.4", "bad.csv: this is a PDF document"), (b"PK\3\4x", "bad.csv: ")],
)
def test_a_bad_file_gets_one_line_and_loses_no_answer(answered, content, line):
    found = answered.space.answer.found
    assert line in answered.upload(content, "bad.csv").text and answered.space.private.path not in answered.html
    assert answered.learn().path == "/" and answered.space.answer.found is found
    assert "This is about customers.csv" in answered.get("/answer").text


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        ({"max_conditions": "many"}, "'Most conditions' takes a whole number, not 'many'"),
        ({"max_share": "150"}, "above 0 and at most 100, not '150'"),
        ({"time_limit": "-1"}, "the time limit is a number of seconds above 0"),
        ({"encoding": "nonsense"}, "nonsense"),
        ({"role_1": "group", "role_3": "group"}, "is for one column"),
        ({"column": "1", "miss_cost": "3"}, "speak of one label"),
    ],
)
def test_a_bad_option_gets_one_line_and_can_be_taken_back(user, fields, line):
    assert line in user.upload(customers(80)).learn(**fields).text and user.path == "/"
    assert user.learn(**{name: "5" if name == "column" else "" for name in fields}).path == "/answer"


def test_a_reading_option_mends_an_ambiguous_file(user):
    dates = "day,y\n" + "".join(f"0{day}/0{month}/2024,{day > 5}\n" for day in range(1, 10) for month in (1, 2))
    assert "--date-order" in user.upload(dates).text
    assert user.choose(date_order="mdy").space.question.reading.fault is None


def test_a_form_about_another_table_is_refused(user):
    mark = user.upload(customers(80)).space.question.mark
    assert "out of date" in user.upload(APPLES).post("/", {"mark": mark, "column": "0"}).text


def test_several_files_are_one_table_and_other_formats_are_read(user):
    user.post("/upload", {"table": [file_of(APPLES, "a.csv"), file_of(APPLES, "b.csv")]})
    assert "8 rows and 3 columns" in user.text and "green" in user.text
    frame = pd.read_csv(io.StringIO(APPLES))
    frame.to_excel(workbook := io.BytesIO(), index=False)
    libsvm = "1 1:1 3:1\n0 2:1\n1 1:1\n0 3:1\n"
    for content, name in ((workbook.getvalue(), "a.xlsx"), (frame.to_parquet(), "a.parquet"), (libsvm, "a.svm")):
        assert user.upload(content, name).learn().space.answer.found.rows == 4


def test_uploads_stay_in_a_private_folder_and_go_once_they_are_replaced(user):
    private = user.space.private.path
    first = user.upload(APPLES, "../../up[1]*.csv").space.question.file.path
    assert os.path.dirname(os.path.dirname(first)) == private and "4 rows" in user.text
    assert os.stat(private).st_mode & 0o077 == 0
    user.upload(APPLES)
    assert not os.path.exists(first)


def test_moving_the_size_shows_that_rule_with_no_guarantee(answered):
    found = answered.space.answer.found
    assert "With 95% confidence" in answered.text
    for at, point in enumerate(found.tradeoff):
        model = answered.post("/size", {"size": at}).space.answer.model
        assert (model.text, model.errors) == (str(point.rule), point.errors)
        assert ("With 95% confidence" in answered.text) == point.chosen


def test_each_cut_off_flags_the_rows_that_it_says(answered):
    shown = answered.space.answer
    risks = shown.found.predict_proba(shown.question.file.path)[:, 1]
    assert len(shown.cutoffs) > 2
    for at, cutoff in enumerate(shown.cutoffs):
        links = answered.post("/cut-off", {"cutoff": at}).links_to_rows
        rows = answered.rows_at(next(address for address, _ in links if "flagged" in address))
        assert len(rows) == (risks >= cutoff.risk - 1e-9).sum() == round(600 * cutoff.share)
        assert sum(row["left"] == "yes" for row in rows) == round(len(rows) * cutoff.precision)


def test_an_edited_rule_has_the_figures_of_check_and_no_guarantee(answered, cli, write, tmp_path, monkeypatch):
    text, table = 'calls > 4 or\r\nplan = "gold plan"', write(customers(), "customers.csv")
    checked, found = ruleproof.check(text, table), answered.space.answer.found
    changed = (checked.predict(table) != found.predict(table)).sum()
    page = answered.post("/edit", {"rule": text}).text
    assert f"errors {found.errors} {checked.errors} +{checked.errors - found.errors}" in page
    assert f"changes the answer for {changed} rows" in page and "confidence" not in page
    assert "confidence" not in answered.get("/answer").text + answered.get("/report.html").text
    (saved := tmp_path / "model.json").write_text(answered.get("/model.json").html)
    model = ruleproof.load(saved)
    assert model.guarantee is None and model.rule == checked.rule and ruleproof.verify(model, table).confirmed
    monkeypatch.chdir(os.path.dirname(table))
    assert json.loads(cli(*command_on(answered)[1:], "--json").out)["errors"] == checked.errors


def test_an_edited_list_of_labels_has_no_guarantee(user):
    user.upload(customers()).learn(column="1")
    page = user.post("/edit", {"rule": "plan = basic if calls > 2 else plan = plus"}).text
    assert "changed while looking at these rows" in page and user.space.answer.model.guarantee is None


def test_the_found_rule_typed_again_keeps_its_guarantee(answered):
    found = answered.space.answer.found
    answered.post("/edit", {"rule": "calls > 1"}).post("/edit", {"rule": f" {found.text} "})
    assert answered.space.answer.model is found and "With 95% confidence" in answered.text


def test_a_mistake_is_marked_and_the_last_good_rule_stays(answered):
    answered.post("/edit", {"rule": "calls > 4"}).post("/edit", {"rule": "calls > 4\r\nand plann = basic"})
    assert "and <mark>plann</mark> = basic" in answered.get("/edit").html and "line 2, character 5" in answered.text
    assert answered.space.answer.model.text == "calls > 4"
    assert "calls > 4\nand plann = basic</textarea>" in unescape(answered.html)


def test_an_edit_outlives_other_searches(answered):
    answered.post("/edit", {"rule": "calls > 2"}).learn(column="1").learn(column="5", max_conditions="1")
    assert answered.space.answer.model.literals == 1 and "calls &gt; 2</textarea>" in answered.get("/edit").html


def test_the_editor_reads_no_file(answered, write):
    path = write("calls > 4", "rule.txt")
    for text in (f"@{path}", str(path)):
        assert answered.post("/edit", {"rule": text}).space.answer.edited is None


def test_a_made_up_row_is_typed_as_the_rule_is(answered):
    answered.post("/edit", {"rule": '"monthly fee" > 60'})
    for fee, label in (("61.500", "yes"), ("1.500", "no"), ("", "no")):
        assert f"The rule says {label}" in answered.post("/try", {"cell-1": fee}).text
    assert "lots" in re.search('class="fault" role="alert">(.*)<', answered.post("/try", {"cell-1": "lots"}).html)[1]


def test_a_made_up_row_has_its_risk_and_reasons(answered):
    found, row = answered.space.answer.found, {"plan": "plus", "monthly fee": 20, "calls": 8, "joined": "2024-03-14"}
    text = answered.post("/try", {f"cell-{at}": str(cell) for at, cell in enumerate(row.values())}).text
    chance = found.predict_proba({name: [cell] for name, cell in row.items()})[0, 1]
    assert f"The chance of yes is {chance:.1%}" in text and "calls is above 5" in text


def test_what_is_taken_away_is_what_the_commands_give(answered, cli, write, tmp_path):
    table, model = write(customers(), "customers.csv"), tmp_path / "model.json"
    model.write_text(answered.get("/model.json").html)
    assert cli("verify", model, table).status == 0
    assert answered.get("/predictions.csv").html == cli("predict", model, table, "--explain", "--risk").out
    assert "K0" not in answered.get("/report.html").text and "Appendix" in answered.text


def test_sql_is_given_for_a_database_or_refused_as_by_export(answered):
    assert "could differ" in answered.post("/take-away", {"dialect": "sqlite"}).text
    assert "Download the SQL" not in answered.text and answered.get("/rule.sql").status == 400
    assert "could differ" in answered.post("/take-away", {"dialect": "sqlite", "accept_changes": "on"}).text
    assert "`monthly fee`" in answered.get("/rule.sql").html and answered.status == 200
    sql = answered.post("/edit", {"rule": "calls > 5"}).get("/rule.sql").html
    query = f"SELECT {sql} FROM (SELECT 8 AS calls UNION ALL SELECT 2)"
    assert sqlite3.connect(":memory:").execute(query).fetchall() == [(1,), (0,)]


def test_a_saved_model_is_tested_on_a_new_file_with_no_table(answered, write):
    found, later, other = answered.space.answer.found, customers(300, seed=1), User()
    model = answered.get("/model.json").html
    other.post("/new-file", {"model": file_of(model, "m.json"), "table": file_of(later, "later.csv")})
    errors = ruleproof.evaluate(found, write(later)).errors
    assert f"{errors} errors on 300 rows" in other.text and "With 95% confidence" in other.text
    links = other.links_to_rows
    assert [len(other.rows_at(address)) for address, _ in links] == [int(count) for _, count in links] != []
    assert len(other.records("/new-file/predictions.csv")) == 300 and other.get("/new-file.html").status == 200
    assert "m.json" in other.post("/new-file", {"model": file_of("{", "m.json")}).text and other.space.tested is None


def test_a_rule_changed_after_a_test_gets_no_guarantee_from_the_same_rows(answered):
    def has_guarantee(table, **more):
        text = answered.post("/new-file", {"table": file_of(table, "later.csv"), **more}).text
        assert ("With 95% confidence" in text) != ("no fair test" in text)
        return "With 95% confidence" in text

    later = customers(300, seed=1)
    assert has_guarantee(later) and has_guarantee(later)
    saved = answered.post("/edit", {"rule": "calls > 5"}).get("/model.json").html
    assert not has_guarantee(later + "\n") and not has_guarantee(customers(200, seed=1))
    assert has_guarantee(customers(300, seed=2))
    assert not has_guarantee(later, model=file_of(saved, "model.json"))


def test_a_rule_found_after_a_test_gains_no_guarantee_by_being_saved(answered):
    later = customers(300, seed=1)
    answered.post("/new-file", {"table": file_of(later, "later.csv")})
    saved = answered.learn(max_conditions="1").get("/model.json").html
    answered.post("/new-file", {"table": file_of(later, "later.csv"), "model": file_of(saved, "model.json")})
    assert "no fair test" in answered.text and "With 95% confidence" not in answered.text


def test_an_edit_that_is_carried_to_another_table_gets_no_guarantee_from_the_first(answered):
    answered.post("/edit", {"rule": "calls > 5"}).upload(customers(seed=1)).learn().post("/edit", {"rule": "calls > 5"})
    assert "no fair test" in answered.post("/new-file", {"table": file_of(customers(), "first.csv")}).text


def test_a_size_that_is_searched_for_again_has_no_guarantee(user):
    found = user.upload(customers()).learn(column="5", rule_class="scorecard").space.answer.found
    assert "Search again" in user.text and "With 95% confidence" in user.text
    assert "confidence" not in user.post("/most-conditions", {"most": "1"}).text and "Search again" in user.text
    assert user.space.answer.model.literals == 1 and user.space.answer.found is found


def test_a_second_search_warns_against_picking_by_the_figures(answered):
    assert "searched this table before" not in answered.learn().text
    assert "searched this table before" in answered.learn(max_conditions="2").text
    assert "searched this table before" in answered.upload(customers(), "again.csv").learn(max_conditions="3").text
    assert "searched this table before" not in answered.upload(customers(500, seed=1)).learn().text


@pytest.mark.parametrize(
    ("aim", "warning"), [({"max_share": "20"}, "more rows than you allowed"), ({"min_precision": "80"}, "less precise")]
)
def test_an_edit_that_breaks_the_aim_says_so(user, aim, warning):
    assert warning not in user.upload(customers()).learn(**aim).get("/edit").text
    assert warning in user.post("/edit", {"rule": "calls > 0"}).text and warning in user.get("/answer").text


def test_an_edit_shows_the_change_in_cost_where_misses_cost_more(user):
    shown = user.upload(customers()).learn(miss_cost="3").post("/edit", {"rule": "calls > 7"}).space.answer
    assert f"cost of the errors {shown.found.errors} {shown.model.errors}" in user.text


def test_the_held_out_error_of_another_rule_is_not_shown_beside_an_edited_one(answered):
    assert "errs on" in answered.text
    assert "errs on" not in answered.post("/edit", {"rule": "calls > 1"}).get("/answer").text


def test_the_first_cut_off_keeps_within_the_share_allowed(user):
    shown = user.upload(customers()).learn(max_share="20").space.answer
    assert 0 < shown.cutoffs[shown.cutoff_at].share <= 0.2 and "than you allowed" not in user.text
    assert "than you allowed" in user.post("/cut-off", {"cutoff": 0}).text


def test_links_from_an_earlier_rule_are_refused(answered):
    rows = answered.links_to_rows[0][0]
    model = re.search(r'href="(/model.json[^"]*)"', answered.get("/take-away").html)[1]
    assert answered.get(rows).status == answered.get(model).status == 200
    answered.upload(customers(500, seed=3)).learn()
    assert "out of date" in answered.get(rows).text and "out of date" in answered.get(model).text


@pytest.mark.parametrize("column", ["5", "2"], ids=["label", "measurement"])
def test_segments_lead_to_their_rows(user, column):
    links = user.upload(customers(3000)).choose(column=column).post("/segments", {"limit": "3"}).links_to_rows
    _, listed = user.space.segments
    assert [len(user.rows_at(address)) for address, _ in links] == [each.rows for each in listed.segments] != []


def test_a_witness_leads_to_its_rows(user):
    links = user.upload(APPLES).learn(rule_class="conjunction").links_to_rows
    assert "No AND of conditions fits all 4 rows" in user.text
    assert [row["place"] for row in user.rows_at(links[0][0])] == ["line 2", "line 3", "line 4"]
    assert {user.get(page).status for page in PAGES} == {200}
    assert "errors 0" in user.post("/edit", {"rule": "color = red or size = large"}).text


def test_a_streamed_table_has_the_same_rows(answered, monkeypatch):
    address, order = "/rows/edited/wrong", "sort=monthly+fee&down=1"
    held = answered.post("/edit", {"rule": "calls > 5"}).rows_at(address, order)
    monkeypatch.setattr(gathering, "STREAMED_BYTES", 1000)
    streamed = User().upload(customers()).learn().post("/edit", {"rule": "calls > 5"})
    assert not streamed.space.answer.source.in_memory and streamed.rows_at(address, order) == held != []


def test_users_text_stays_text_on_every_page(user):
    markup = "<img src=x>'{{7*7}}"
    rows = [f"=cmd|{markup}{at % 3},{at % 7},{markup if at % 3 else 'no'}" for at in range(90)]
    user.upload("\n".join([f"{markup},n,y{markup}", *rows]), f"{markup}.csv").learn().post("/segments", {"limit": "2"})
    user.post("/edit", {"rule": f"</textarea>{markup}"})
    for page in (*PAGES, "/rows/found/all", "/report.html"):
        assert user.get(page).status == 200 and "<img src=x" not in user.html
    assert user.rows_at("/rows/found/all")[0][markup].startswith("'=cmd")


def test_a_wide_table_lists_some_columns_and_its_last(user, monkeypatch):
    monkeypatch.setattr(limits, "COLUMNS_ON_PAGE", 3)
    assert "Only 3 of the columns are listed" in user.upload(customers(80)).text
    assert user.learn().space.answer.found.target == "left"


def test_a_search_can_be_stopped_from_another_thread(write):
    (stop := threading.Event()).set()
    with runner.stopped_by(stop):
        stopped = ruleproof.learn(write(coin_flips()), rule_class="dnf", time_limit=600)
    assert stopped.interrupted and not ruleproof.learn(write(APPLES)).interrupted
