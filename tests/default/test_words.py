"""`contains`, on free text and lists."""

import json
import random
import sys
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from naive import SEEDS
from naive_rich import VALUES, needles
from tampering import edited, statuses

import ruleproof
from ruleproof import DataError, OptionError, limits
from ruleproof.conditions.containing import Containing, ContainsOp
from ruleproof.model.rules.conditions import Condition
from ruleproof.sources import gathering
from ruleproof.table import arrays
from ruleproof.table.contents import Contents
from ruleproof.table.tokens import words_in

AMPLE = 60  # seconds, so that a search ends by its work and not by a busy machine's clock


def messages(rows, seed=0, flipped=0.0):
    """One is escalated if it says timeout, or refund on the free plan."""
    draw, table = random.Random(seed), []
    for _ in range(rows):
        words = [f"w{int(draw.paretovariate(0.4)) % 3000}" for _ in range(8)]
        marks = [word for word in ("timeout", "refund", "timeouts") if draw.random() < 0.15]
        words += [draw.choice([word, word.upper(), f"({word})"]) for word in marks]
        plan = draw.choice(["free", "team"])
        label = "timeout" in marks or ("refund" in marks and plan == "free")
        table.append((" ".join(draw.sample(words, len(words))), plan, label != (draw.random() < flipped)))
    return pd.DataFrame(table, columns=["message", "plan", "y"])


PLANTED = {'message contains "timeout"', 'message contains "refund"', "plan = free"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Time-out, user_id 42!", ["time", "out", "user_id", "42"]),
        ("STRAßE Cafe\u0301 İzmir", ["strasse", "café", "izmir"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("连接超时ok", ["连", "接", "超", "时", "ok"]),
        ("❤\ufe0fhelp", ["help"]),
    ],
)
def test_words_are_unicode_words(text, words):
    assert words_in(text) == words


@pytest.mark.parametrize(("name", "layout"), [("note", "words"), ("tags", ";")])
def test_contents_are_those_of_each_cell_however_the_rows_are_cut_and_joined(name, layout):
    every = set().union(*(needles(name, cell) for cell in VALUES[name]), ["absent"])
    for seed in SEEDS:
        draw = random.Random(seed)
        cells = [draw.choices([*VALUES[name], None], k=6) for _ in range(2)]
        one, other = (Contents.of(arrays.strings(part), layout) for part in cells)
        rows = np.array(draw.choices(range(6), k=4))
        joined = Contents.stacked([one.take(rows), one.take(slice(2, 5)), *([other] if seed % 2 else [])])
        expected = [needles(name, cell) for cell in [*(cells[0][row] for row in rows), *cells[0][2:5], *cells[1]]]
        expected = expected[: len(joined.tokens)]
        assert all(joined.holds(needle).tolist() == [needle in found for found in expected] for needle in every)
        by_row = (joined.needles.by_row.take(np.array([row])).values for row in range(len(expected)))
        assert [{joined.needle(number).lower() for number in row} for row in by_row] == expected


def test_the_default_finds_a_rule_over_words_and_promises_what_new_rows_bear_out(tmp_path):
    table, fresh = messages(3000, flipped=0.02), messages(3000, seed=1, flipped=0.02)
    result = ruleproof.learn(table, time_limit=AMPLE)
    assert set(map(str, result.rule.conditions)) == PLANTED and "free text" in result.notes[0]
    assert result.untried and result.verdict == "unknown" and result.lower_bounds.literals <= 1
    result.save(tmp_path / "model.json")
    model = ruleproof.load(tmp_path / "model.json")
    assert np.mean(model.predict(fresh) != fresh.y) < model.guarantee.error_at_most < 0.05
    assert "refuted" not in statuses(model, table).values()
    assert not any(message in (tmp_path / "model.json").read_text() for message in table.message)
    changed = table.assign(message=["other words here", *table.message[1:]])
    assert statuses(model, changed)["table"] == "refuted"


def test_words_of_noise_give_no_rule_and_no_segment():
    table = messages(1500, flipped=0.5)
    assert ruleproof.learn(table, time_limit=AMPLE).literals == 0
    assert not ruleproof.segments(table, time_limit=AMPLE).segments


def test_a_segment_pays_for_every_word_and_pair():
    table = messages(400)
    few = table.assign(message=np.where(table.message.str.contains(r"(?i)\btimeout\b"), "timeout", "fine"))
    many, one = (ruleproof.segments(each, text="message", limit=1).segments[0] for each in (table, few))
    assert many.text == 'message contains "timeout"' and (many.rows, many.score) == (one.rows, one.score)
    assert many.p_value > 500 * one.p_value > 0


def test_two_words_in_a_row_are_found_where_neither_tells():
    draw = random.Random(0)
    cells = [" ".join(draw.sample(["not", "working", "is", "it", "now"], 5)) for _ in range(300)]
    result = ruleproof.learn({"m": cells}, ["not working" in cell for cell in cells], text="m")
    assert result.text == 'm contains "not working"' and result.verdict == "found"


def test_a_streamed_table_gives_the_same_rule_and_digest(write, monkeypatch):
    path = write(messages(1500).to_csv(index=False))
    held = ruleproof.learn(path, time_limit=AMPLE)
    monkeypatch.setattr(gathering, "STREAMED_BYTES", 1000)
    monkeypatch.setattr("ruleproof.table.readers.decoding.BLOCK_BYTES", 20_000)
    streamed = ruleproof.learn(path, time_limit=AMPLE)
    assert set(map(str, streamed.rule.conditions)) == PLANTED and not streamed._source.in_memory
    assert streamed.fingerprint.digest == held.fingerprint.digest


def test_with_words_untried_only_equal_texts_conflict(monkeypatch):
    monkeypatch.setattr(limits, "DERIVED", 5)
    table = messages(300, flipped=0.3)
    result = ruleproof.learn(table, rule_class="dnf", conditions="rich", best_fit=True)
    assert (result.verdict, result.forced_errors, result.lower_bounds.errors) == ("unknown", 0, 0)
    twice = pd.concat([table, table[:1].assign(y=not table.y[0])])
    result = ruleproof.learn(twice, rule_class="dnf", conditions="rich")
    assert (result.verdict, result.witness.rows) == ("none", (0, 300)) and ruleproof.verify(result, twice).confirmed


def test_a_basic_none_is_refuted_where_a_word_would_fit():
    table = {"m": ["free prize now", "see you now", "a free gift", "see a film"], "y": [1, 0, 1, 0]}
    found = ruleproof.learn(table)
    assert found.text == 'm contains "free"' and found.lower_bounds.literals == 1
    assert statuses(edited(found, {"conditions": "basic"}), table)["verdict"] == "refuted"


CITIES = ["Lyon, France", "Paris, France", "Turin, Italy", "Rome, Italy", "Singapore"]
ANSWERS = ["Yes, all of the time", "Yes, some of the time", "No, not at all"]
PEOPLE = [f"Family{at}, Mr. Given{at} Middle" for at in range(40)]


@pytest.mark.parametrize(
    ("cells", "layout"),
    [
        (["mail;chat", "chat", "mail", "app;mail"], ";"),
        (["Bus, Bike", "Bike", "Car, Bus", "Bus"], ","),
        (["a|b", "b", "a"], "|"),
        (['["a", "b"]', "[]", "['c']"], "array"),
        ([f"order {at} is late, again" for at in range(40)], "words"),
        ([f"订单{at}号连接超时" for at in range(40)], "words"),
        (["[blue, red]", "[red]", "[]"], "array"),
        (["LHR|JFK", "JFK|LHR", "CDG|JFK"], None),
        (["[deleted]", "[removed]"], None),
        ([f"Mon Jan {at} 10:00:00 UTC 2024" for at in range(30)], None),
        (CITIES, None),
        (ANSWERS, None),
        (["[0, 10]", "[5, 20]"], None),
    ],
)
def test_text_and_lists_are_told_from_categories(cells, layout):
    table = {"c": (cells * 40)[:40], "x": [0, 1] * 20, "y": [0, 1] * 20}
    assert ruleproof.learn(table).schema.columns[0].layout == layout
    assert ruleproof.learn(table, categorical="c").schema.columns[0].layout is None
    assert all(column.layout is None for column in ruleproof.learn(table, rule_class="dnf").schema.columns)


def test_names_stay_identifiers_unless_they_are_called_text():
    table = {"name": PEOPLE, "x": [0, 1] * 20, "y": [0, 1] * 20}
    assert ruleproof.learn(table).schema.identifier == "name"
    assert ruleproof.learn(table, text="name", rule_class="dnf").schema.columns[0].layout == "words"
    with pytest.raises(OptionError, match="both --categorical and --text"):
        ruleproof.learn(table, text="name", categorical="name")


BASKETS = {"items": ["Milk;eggs", "eggs", "milk", "oat milk;eggs", None, "eggs; MILK"], "y": [1, 0, 1, 0, 0, 1]}


def test_an_item_is_whole_and_a_missing_cell_contains_nothing():
    assert ruleproof.learn(BASKETS).text == 'items contains "Milk"'
    lacking = ruleproof.check("items does not contain milk", BASKETS)
    assert lacking.predict(BASKETS).tolist() == [0, 1, 0, 1, 1, 0]
    assert ruleproof.check(lacking.text, BASKETS).rule == lacking.rule


def test_new_lists_may_be_arrays_but_not_have_another_separator():
    result = ruleproof.learn(BASKETS)
    assert result.predict({"items": [["tea", "milk"], ["tea"], []]}).tolist() == [1, 0, 0]
    with pytest.raises(DataError, match="'tea, milk', but was learned as lists with ';'"):
        result.predict({"items": ["tea, milk", "tea"]})


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('message contains "one two three"', "one word, or two in a row"),
        ('message contains "!"', "one word, or two in a row"),
        ('message contains "C++"', "would test for 'c'"),
        ('message does not contain "$100"', "would test for '100'"),
        ("plan contains free", "--text or --list"),
        ("message = timeout", "which 'contains' tests"),
        ("message same as plan", "two columns of one kind"),
    ],
)
def test_a_test_that_does_not_suit_its_column_is_refused(rule, message):
    with pytest.raises(OptionError, match=message):
        ruleproof.check(rule, messages(50))


def test_too_large_a_vocabulary_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "VOCABULARY", 20)
    with pytest.raises(DataError, match="'message' holds over 20 different words"):
        ruleproof.learn(messages(50))


def test_the_prior_of_all_needles_is_at_most_one():
    def share(needle):
        return np.exp(-Containing().prior(Condition("m", ContainsOp.CONTAINS, needle), 1).nats)

    one_more = (26 * share("a") + (sys.maxunicode + 1 - 26) * share("é")) / share("")
    assert 0.99 < 2 * share("") / (1 - one_more) <= 1


def test_the_python_export_parts_words_at_the_same_characters():
    letters = [chr(code) for code in range(33, 0x20100, 7) if unicodedata.category(chr(code)) not in ("Cn", "Cs")]
    table = {"m": [f"x{letter}y" for letter in letters], "y": [at % 2 for at in range(len(letters))]}
    result, names = ruleproof.check("m contains y", table, text="m"), {}
    exec(result.export("python"), names)
    assert [names["predict"]({"m": cell}) for cell in table["m"]] == result.predict(table).tolist()


def test_a_page_shows_words_as_text_and_no_message(tmp_path):
    table = messages(400, flipped=0.03).assign(tags=[json.dumps(["<b>"] if at % 2 else []) for at in range(400)])
    result = ruleproof.check('message contains timeout and tags contains "<b>"', table, "y")
    result.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "&lt;b&gt;" in page and not any(message in page for message in table.message)


@pytest.mark.parametrize(
    ("cell", "other"),
    [
        ("['red' 'big one' '3']", "['red']"),
        ("[red, big one, 3]", "[red]"),
        ('{red,"big one",3,NULL}', "{}"),
        ("('red', 'big one', '3')", "()"),
        (("red", "big one", "3"), ("red",)),
        ({"red", "big one", 3}, set()),
        (["red", "big one", 3.0, None], ["red", 3.5]),
    ],
)
def test_a_list_has_the_same_items_however_it_is_printed(cell, other):
    table = {"c": [cell, other], "y": [1, 0]}
    for item in ("big one", "3"):
        result, names = ruleproof.check(f'c contains "{item}"', table, lists="c"), {}
        exec(result.export("python"), names)
        assert result.errors == 0 and [names["predict"]({"c": each}) for each in table["c"]] == [1, 0]


def test_numbers_in_a_list_are_their_shortest_decimals():
    narrow = pa.array([[1.9, 3], [2, None]], pa.list_(pa.float32()))
    for cells in (narrow, narrow.to_pandas(), ["[1.9 3. ]", "[ 2. nan]"]):
        assert ruleproof.check("c contains 1.9 and c contains 3", {"c": cells}, [1, 0], lists="c").errors == 0


def test_a_rule_that_uses_no_word_gets_no_claim_that_a_word_would_break():
    result = ruleproof.learn(messages(1500, flipped=0.5), time_limit=AMPLE)
    for finding in (result, *result.classes):
        assert (finding.verdict, finding.forced_errors, finding.lower_bounds.errors) == ("unknown", 0, 0)


def test_two_common_words_are_found_where_each_alone_says_nothing():
    draw = random.Random(0)
    marks = [[word for word in ("red", "fox") if draw.random() < 0.5] for _ in range(1500)]
    cells = [" ".join([text, *words]) for text, words in zip(messages(1500).message, marks, strict=True)]
    assert ruleproof.learn({"m": cells}, [len(words) == 1 for words in marks], time_limit=AMPLE).errors == 0


def test_copied_messages_are_one_unit_though_they_are_the_only_column():
    table = messages(150, flipped=0.5).drop(columns="plan")
    result = ruleproof.learn(pd.concat([table] * 4), time_limit=AMPLE)
    assert result.schema.relations.has_copies and (result.guarantee is None or result.guarantee.error_at_most > 0.45)


def test_copying_the_rarer_label_makes_no_segment():
    for seed in range(3):
        draw = random.Random(seed)
        cells = [" ".join(f"w{draw.randrange(200)}" for _ in range(20)) for _ in range(440)]
        table = {"m": cells[:400] + cells[400:] * 10, "y": [0] * 400 + [1] * 400}
        assert not ruleproof.segments(table, time_limit=AMPLE).segments


def test_a_short_exact_rule_is_not_given_up_for_a_long_one_of_fewer_terms():
    """One term fits too, by listing each word that comes before a bare 'good'."""
    draw = random.Random(0)
    fillers = words_in("we need help with the job and code for our team now please")
    verdicts = draw.choices(["not good", "good", "not bad", "bad"], k=200)
    texts = [" ".join([*draw.choices(fillers, k=4), verdict, *draw.choices(fillers, k=3)]) for verdict in verdicts]
    table = {"review": texts, "is_unhappy": [verdict in ("not good", "bad") for verdict in verdicts]}
    result = ruleproof.learn(table, time_limit=AMPLE)
    assert (result.verdict, result.errors) == ("found", 0) and result.literals <= 4
    assert ruleproof.verify(result, table).confirmed


def test_needles_that_differ_only_in_their_signs_are_not_equivalent():
    assert ruleproof.compare('skills contains "C++"', 'skills contains "C#"').relation != "equivalent"
    assert ruleproof.compare('note contains "E-Mail"', 'note contains "e mail"').relation == "equivalent"


def test_a_frame_that_has_lost_the_word_none_is_refused(write):
    path = write("c,y\nNone,1\nnone of it works,1\nall of it works,0\n")
    result = ruleproof.check('c contains "none"', path, text="c")
    assert result.predict(pd.read_csv(path, keep_default_na=False)).tolist() == ["1", "1", "0"]
    with pytest.raises(DataError, match="keep_default_na=False"):
        result.predict(pd.read_csv(path))


def test_a_first_gap_in_free_text_is_no_new_category():
    result = ruleproof.check('c contains "works"', {"c": ["it works", "it fails"], "y": [1, 0]}, text="c")
    (said,) = result.predictions({"c": ["works", None]})
    assert [note.rpartition("; ")[2] for note in said.notes] == ["they contain nothing"]
