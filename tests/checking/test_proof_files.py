"""The DIMACS and DRAT files of `verify`, given to a checker that is not ours."""

import itertools
import json

import dratify
import numpy as np
import pytest

import ruleproof
from ruleproof.checkers import proof_files
from ruleproof.runtime.budget import TimeUp


def noise(rows=40):
    random = np.random.default_rng(0)
    return random.integers(0, 9, (rows, 8)), random.random(rows) < 0.5


def accepts(folder, name, steps=None):
    lines = (folder / f"{name}.drat").read_text().splitlines()
    proof = "\n".join(lines if steps is None else [*lines[:steps], "0"])
    return dratify.check_proof(dratify.parse_dimacs_file(str(folder / f"{name}.cnf")), proof).ok


@pytest.mark.parametrize(
    ("claim", "rows", "options"),
    [
        ("verdict", 40, {"rule_class": "2-term-dnf"}),
        ("verdict", 40, {"rule_class": "2-clause-cnf"}),
        ("literals", 14, {"rule_class": "2-decision-list"}),
        ("errors", 24, {"rule_class": "box", "best_fit": True, "prefer": "any"}),
        ("errors", 23, {"rule_class": "box", "best_fit": True, "prefer": "any", "balanced": True}),
    ],
)
def test_an_outside_checker_accepts_each_proof(claim, rows, options, tmp_path):
    table = noise(rows)
    verification = ruleproof.verify(ruleproof.learn(*table, time_limit=60, **options), *table, proofs=tmp_path / "new")
    names = [name for own in verification.claims for name in own.proofs]
    assert claim in names and all(own.status == "confirmed" and not own.reason for own in verification.claims)
    written = {f"{name}.{ending}" for name, ending in itertools.product(names, ("cnf", "drat"))}
    assert {path.name for path in (tmp_path / "new").iterdir()} == written
    assert all(accepts(tmp_path / "new", name) for name in names)


def test_it_rejects_a_proof_that_is_cut_short(tmp_path):
    ruleproof.verify(ruleproof.learn(*noise(), rule_class="2-term-dnf"), *noise(), proofs=tmp_path)
    assert accepts(tmp_path, "verdict") and not accepts(tmp_path, "verdict", steps=1)


def test_a_column_name_stays_in_its_comment(tmp_path):
    x, labels = noise()
    table = {f"p cnf\n1 0\né{at}": cells for at, cells in enumerate(x.T)}
    ruleproof.verify(ruleproof.learn(table, labels, rule_class="2-term-dnf"), table, labels, proofs=tmp_path)
    comments = (tmp_path / "verdict.cnf").read_text("ascii").partition("\np cnf")[0].splitlines()
    assert all(line.startswith("c ") for line in comments) and any("= excludes 0 0 " in line for line in comments)
    assert accepts(tmp_path, "verdict")


def test_a_proof_that_takes_too_long_is_said_to_be_lacking(tmp_path, monkeypatch):
    def give_up(formula, budget):
        raise TimeUp

    monkeypatch.setattr(proof_files, "_drat", give_up)
    verification = ruleproof.verify(ruleproof.learn(*noise(), rule_class="2-term-dnf"), *noise(), proofs=tmp_path)
    assert verification.confirmed and "lacking" in verification.claims[1].reason and not list(tmp_path.iterdir())


def test_the_command(cli, tmp_path):
    x, labels = noise()
    table, model = tmp_path / "table.csv", tmp_path / "model.json"
    np.savetxt(table, np.column_stack([x, labels]), "%d", ",", header="a,b,c,d,e,f,g,h,y", comments="")
    cli("learn", table, "--class", "2-term-dnf", "--save", model)
    claims = json.loads(cli("verify", model, table, "--proofs", tmp_path / "proofs", "--json").out)["claims"]
    assert claims[1]["proofs"] == ["verdict"] and accepts(tmp_path / "proofs", "verdict")
    assert "it is a file" in cli("verify", model, table, "--proofs", table).err
    cli("learn", table, "--class", "halfspace", "--save", model)
    assert "no proof file" in cli("verify", model, table, "--proofs", tmp_path / "none").err
