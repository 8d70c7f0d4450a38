"""A model saved in any format opens whole, and verifies as it did."""

import json
from pathlib import Path

import pytest
from tampering import document_of, edited, loaded, statuses, table_of

import ruleproof
from ruleproof.modelfile.storage import to_document

SAMPLES = Path(__file__).parents[1] / "samples"
MODELS = sorted(SAMPLES.glob("format-*/*.json"))
each_model = pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")


MIGRATED = ("evidence", "format_version", "single_quotes", "normalise", "keep_types")


def contains(whole, part):
    """A later format only adds keys, but for those that are migrated."""
    if isinstance(part, dict):
        return all(key in MIGRATED or (key in whole and contains(whole[key], value)) for key, value in part.items())
    return len(whole) == len(part) and all(map(contains, whole, part)) if isinstance(part, list) else whole == part


def test_every_format_has_samples():
    current = document_of(ruleproof.learn({"x": [0, 1], "y": [0, 1]}))["format_version"]
    assert {json.loads(path.read_text())["format_version"] for path in MODELS} == set(range(1, current + 1))


@each_model
def test_a_sample_opens_whole_and_can_be_saved_again(path):
    model = ruleproof.load(path)
    assert contains(to_document(model), json.loads(path.read_text())) and loaded(to_document(model)) == model
    again, table = loaded(document_of(model)), table_of(model)
    assert again.text == model.text and statuses(again, table) == statuses(model, table)


@each_model
def test_a_sample_verifies(path):
    model = ruleproof.load(path)
    unconfirmed = {name: status for name, status in statuses(model, table_of(model)).items() if status != "confirmed"}
    lacks_rules = any(point.rule is None for point in getattr(model, "tradeoff", ()))
    assert unconfirmed == ({"tradeoff": "not checked"} if lacks_rules else {})


def test_format_1_did_not_record_its_seed():
    model = ruleproof.load(SAMPLES / "format-1" / "held-out.json")
    assert model.guarantee.method == "held-out"
    assert statuses(edited(model, {"held_out.seed": 1}), table_of(model))["guarantee"] == "not checked"


def test_format_1_vouches_only_for_the_head_of_its_table():
    model = ruleproof.load(SAMPLES / "format-1" / "cnf.json")
    assert "first million cells" in ruleproof.verify(model, table_of(model)).claims[0].text


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("readings/*.json")), ids=lambda path: path.stem)
def test_a_model_reads_its_table_as_it_did_when_it_was_learned(path):
    """Each is named for its table and class. All are of earlier formats, and their tables are now read otherwise."""
    model, table = ruleproof.load(path), path.with_name(Path(path.stem).stem)
    assert set(statuses(model, table).values()) == {"confirmed"}
    assert ruleproof.verify(loaded(document_of(model)), table)
    assert ruleproof.evaluate(model, table).errors == 0
    assert list(model.predict(table)).count(model.positive) == model.positives
