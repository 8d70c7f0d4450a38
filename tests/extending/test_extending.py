"""A family or a kind of condition works everywhere once it has its line in the registry."""

import json
import sqlite3
from itertools import product

import pandas as pd
import pytest

import ruleproof
from ruleproof import registry
from ruleproof.registry import Listing

VOTES = Listing("votes.family:Votes", "toy_checkers:VoteChecker")
SUFFIXES = Listing("suffixes:Suffixes", "toy_checkers:SuffixChecker")

BALLOTS = pd.DataFrame(product((0, 1), repeat=4), columns=list("abcd")).assign(y=lambda t: t.a + t.b + t.d >= 2)
PARTS = pd.DataFrame(
    [(stem + letter, size, letter == "x" and size > 2) for stem, letter, size in product("klmnp", "xyz", range(5))],
    columns=["part", "size", "y"],
)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setattr(registry, "FAMILIES", (*registry.FAMILIES, VOTES))
    monkeypatch.setattr(registry, "CONDITIONS", (*registry.CONDITIONS, SUFFIXES))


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
    exec(model.export("python"), code := {})
    assert [code["predict"](row) for row in table.to_dict("records")] == labels
    database = sqlite3.connect(":memory:")
    table.to_sql("t", database)
    assert [row[0] for row in database.execute(f"SELECT {model.export('sql', dialect='sqlite')} FROM t")] == labels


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
