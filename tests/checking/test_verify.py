"""Saved models: tampering is refuted, and damage is refused."""

import json
from functools import reduce
from operator import getitem

import numpy as np
import pytest
from tampering import edited, statuses

import ruleproof
from ruleproof.cli.demo import apples
from ruleproof.guarantees.blocks import choices_in_nats, is_learned_from
from ruleproof.guarantees.blocks import test_set_parts as parts_to_test_on
from ruleproof.guarantees.methods import TEST_SET, share_of

XOR = "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n0,1,1\n"
STEP = "x,y\n" + "".join(f"{x},{int(x > 40) ^ (x == 7)}\n" for x in range(300))


@pytest.mark.parametrize(
    ("table", "flags", "key", "value", "claim"),
    [
        (XOR, ["dnf"], "rule.terms.0", [], "verdict"),
        (XOR, ["dnf"], "class", "conjunction", "verdict"),
        (XOR, ["dnf"], "class", "1-dnf", "verdict"),
        (XOR, ["dnf"], "verdict", "none", "verdict"),
        (XOR, ["dnf"], "text", "a", "rule"),
        (XOR, ["dnf"], "literals", 5, "rule"),
        (XOR, ["dnf"], "positives", 1, "table"),
        (XOR, ["dnf"], "lower_bounds.terms", 3, "terms"),
        (XOR, ["dnf"], "lower_bounds.errors", 1, "errors"),
        (apples(), ["dnf", "--prefer", "specific"], "lower_bounds.terms", 3, "terms"),
        (apples(), ["dnf", "--prefer", "specific"], "lower_bounds.literals", 3, "literals"),
        (XOR, ["conjunction"], "witness.rows", [0, 1], "verdict"),
        (XOR, ["conjunction"], "witness.rows", [0, 1, 99], "verdict"),
        (XOR, ["conjunction"], "witness.rows", [0, 1, 2, 3], "irreducibility"),
        (XOR, ["conjunction"], "class", "2-term-dnf", "verdict"),
        (XOR, ["conjunction"], "class", "2-decision-list", "verdict"),
        (XOR, ["conjunction"], "verdict", "found", "verdict"),
        (XOR, ["halfspace"], "witness.multipliers.0", "2", "verdict"),
        (XOR, ["halfspace"], "lower_bounds.errors", 2, "errors"),
        (STEP, ["conjunction"], "lower_bounds.errors", 2, "errors"),
        (STEP, ["conjunction", "--best-fit"], "errors", 0, "rule"),
        (STEP, ["conjunction", "--best-fit"], "guarantee.error_at_most", 0.01, "guarantee"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_tampering_is_refuted(table, flags, key, value, claim, write, cli, tmp_path):
    path, model = write(table), tmp_path / "model.json"
    cli("learn", path, "--class", *flags, "--save", model)
    assert cli("verify", model, path).status == 0
    document = json.loads(model.read_text())
    (*parents, last) = [int(part) if part.isdigit() else part for part in key.split(".")]
    reduce(getitem, parents, document)[last] = value
    model.write_text(json.dumps(document))
    done = cli("verify", model, path, "--json")
    assert done.status == 1 and claim in [c["name"] for c in json.loads(done.out)["claims"] if c["status"] == "refuted"]


def test_another_table_is_noticed_but_another_spelling_is_not(write):
    result = ruleproof.learn(write(XOR), rule_class="dnf")
    assert ruleproof.verify(result, write("y;b;a\n0;no;no\n1;yes;no\n1;no;yes\n0;yes;yes\n1;yes;no\n"))
    assert ruleproof.verify(result, write(XOR[:-6] + "1,0,1\n")).refuted
    assert ruleproof.verify(result, write(XOR[:-6])).refuted


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[" * 200_000, "nested"),
        (lambda text: "{}", "not a ruleproof model"),
        (lambda text: text.replace('"format_version": 3', '"format_version": 99'), "newer"),
        (lambda text: text.replace('"op": "is true"', '"op": "<="'), "no test"),
        (lambda text: text.replace('"column": "a"', '"column": "z"'), "'z'"),
        (lambda text: text.replace('"errors": 0}', '"errors": 1e999}'), "finite"),
        (lambda text: text.replace('"op": "is true"', '"op": "is false"', 1), "its text states"),
        (lambda text: json.dumps(json.loads(text) | {"schema": None}), "no schema"),
        (lambda text: text.replace('"verdict": "found"', '"verdict": 3'), "verdict"),
    ],
)
def test_a_damaged_model_gets_one_line(damage, cause, write, cli, tmp_path):
    ruleproof.learn(path := write(XOR), rule_class="dnf").save(model := tmp_path / "model.json")
    model.write_text(damage(model.read_text()))
    done = cli("predict", model, path)
    assert done.status == 2 and cause in done.err and done.err.count("\n") == 1


@pytest.mark.parametrize(
    ("method", "prefer", "status"),
    [
        ("held-out", "any", "refuted"),
        ("test-set", "any", "refuted"),
        ("test-set", "simplest", "not checked"),
        ("novel", "any", "not checked"),
    ],
)
def test_a_guarantee_made_up_for_memorised_noise_does_not_pass(method, prefer, status, write, cli, tmp_path):
    random = np.random.default_rng(0)
    table = write([[*"abc", "y"], *([*random.normal(size=3), random.integers(2)] for _ in range(24))])
    result = ruleproof.learn(table, rule_class="dnf", prefer=prefer, time_limit=60)
    blocks = parts_to_test_on(0)[0]
    rows = 6 if method == "held-out" else int((~is_learned_from(blocks, 24)).sum())
    share = share_of(TEST_SET, auto=False)
    nats = np.log(4) if method == "held-out" else choices_in_nats(TEST_SET, blocks, auto=False) - np.log(share)
    guarantee = {"method": method, "error_at_most": 0.99, "confidence": 0.95, "rows": rows, "errors": 0, "nats": nats}
    guarantee |= {"share": share, "candidates": 1, "blocks": vars(blocks)}
    forged = edited(result, {"guarantee": guarantee, "held_out": {"seed": 0, "drawn": 24, "checksum": None}})
    assert statuses(forged, table)["guarantee"] == status and not ruleproof.verify(forged, table).confirmed
    forged.save(path := tmp_path / "model.json")
    assert cli("verify", path, table).status == (1 if status == "refuted" else 3)
