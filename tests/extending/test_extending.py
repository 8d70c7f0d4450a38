"""A family or a kind of condition works everywhere once it has its line in the registry."""

import json
import sqlite3
from itertools import permutations, product

import pandas as pd
import pytest

import ruleproof
from ruleproof import registry
from ruleproof.registry import Listing

VOTES = Listing("votes.family:Votes", "toy_checkers:VoteChecker")
SUFFIXES = Listing("suffixes:Suffixes", "toy_checkers:SuffixChecker")
BOTH_WORDS = Listing("both_words:BothWords", "toy_checkers:BothWordsChecker")

BALLOTS = pd.DataFrame(product((0, 1), repeat=4), columns=list("abcd")).assign(y=lambda t: t.a + t.b + t.d >= 2)
PARTS = pd.DataFrame(
    [(stem + letter, size, letter == "x" and size > 2) for stem, letter, size in product("klmnp", "xyz", range(5))],
    columns=["part", "size", "y"],
)
NOTES = pd.DataFrame(
    [
        (" ".join(words), "late" in words and "refund" in words)
        for words in permutations(["late", "refund", "parcel", "thanks", "box", "today"], 4)
    ],
    columns=["note", "y"],
)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setattr(registry, "FAMILIES", (*registry.FAMILIES, VOTES))
    monkeypatch.setattr(registry, "CONDITIONS", (*registry.CONDITIONS, BOTH_WORDS, SUFFIXES))


def assert_exports_give(labels, model, table):
    exec(model.export("python"), code := {})
    assert [code["predict"](row) for row in table.to_dict("records")] == labels
    database = sqlite3.connect(":memory:")
    table.to_sql("t", database)
    assert [row[0] for row in database.execute(f"SELECT {model.export('sql', dialect='sqlite')} FROM t")] == labels


@pytest.mark.parametrize(
    ("table", "options", "text", "shown"),
    [
        (BALLOTS, {"rule_class": "vote"}, "votes {a, b, d} >= 2", "when 2 of these are true: a, b, d"),
        (PARTS, {"rule_class": "dnf", "conditions": "rich"}, 'size > 2 and part ends with "x"', 'part ends with "x"'),
    ],
    ids=["family", "condition"],
)
def test_it_is_learned_shown_typed_saved_verified_and_exported(table, options, text, shown, tmp_path):
    result, labels = ruleproof.learn(table, **options), table.y.tolist()
    assert (result.text, result.lower_bounds.literals) == (text, result.literals) and shown in str(result)
    assert ruleproof.check(text, table).rule == result.rule
    result.save(tmp_path / "model.json")
    result.report(tmp_path / "page.html")
    model = ruleproof.load(tmp_path / "model.json")
    assert model.rule == result.rule and model.predict(table).tolist() == labels and all(model.explain(table))
    claims = {claim.name: claim.status for claim in ruleproof.verify(model, table).claims}
    assert claims["verdict"] == claims["rule"] == claims["literals"] == "confirmed"
    assert_exports_give(labels, model, table)


def test_the_family_has_witnesses_and_best_fits():
    table = BALLOTS.assign(y=BALLOTS.a > BALLOTS.b)
    result = ruleproof.learn(table, rule_class="vote", best_fit=True)
    assert (result.verdict, len(result.witness.rows), result.errors, result.lower_bounds.errors) == ("none", 2, 4, 4)
    assert ruleproof.verify(result, table).confirmed


def test_the_checker_counts_the_new_kind_among_the_rivals(monkeypatch):
    with monkeypatch.context() as without:
        without.setattr(registry, "CONDITIONS", registry.CONDITIONS[:-1])
        result = ruleproof.learn(PARTS, rule_class="2-dnf", conditions="rich")
        assert result.terms == 5 and ruleproof.verify(result, PARTS).confirmed
    assert ruleproof.verify(result, PARTS).refuted


def test_auto_finds_the_condition():
    assert 'part ends with "x"' in ruleproof.learn(pd.concat([PARTS] * 4)).text


def test_a_model_of_an_unknown_family_is_refused(monkeypatch, tmp_path):
    ruleproof.learn(BALLOTS, rule_class="vote").save(path := tmp_path / "model.json")
    assert json.loads(path.read_text())["rule"] == {"columns": ["a", "b", "d"], "needed": 2, "form": "vote"}
    monkeypatch.setattr(registry, "FAMILIES", registry.FAMILIES[:-1])
    with pytest.raises(ruleproof.ModelError, match="no form of rule named 'vote'"):
        ruleproof.load(path)


def test_a_condition_on_free_text_is_typed_saved_verified_and_exported(tmp_path):
    text, labels = 'note has both "late refund"', NOTES.y.tolist()
    ruleproof.check(text, NOTES).save(tmp_path / "model.json")
    model = ruleproof.load(tmp_path / "model.json")
    assert (model.text, model.errors, model.predict(NOTES).tolist()) == (text, 0, labels)
    assert ruleproof.verify(model, NOTES).confirmed
    assert_exports_give(labels, model, NOTES)


def test_a_condition_on_free_text_can_be_the_target():
    table = NOTES.rename(columns={"y": "flagged"})
    assert ruleproof.learn(table, target='note has both "late refund"').text == "flagged"


def test_a_condition_with_a_formula_is_compared_without_a_table():
    both = 'note has both "late refund"'
    assert ruleproof.compare(both, 'note contains "refund" and note contains "late"').relation == "equivalent"
    assert ruleproof.compare(both, 'note contains "late refund"').relation == "wider"


def test_a_condition_without_a_formula_is_not_compared():
    with pytest.raises(ruleproof.OptionError, match="'ends with' can be judged only on the rows of a table"):
        ruleproof.compare('part ends with "x" and part != x', "false")
