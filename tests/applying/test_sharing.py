"""A saved model and a page give away no row of the table, and the model still does all that it did."""

import numpy as np
import pandas as pd
import pytest
from tampering import document_of, loaded, statuses

import ruleproof
from ruleproof.report import html

ROWS = 120
AGES = np.random.default_rng(0).integers(20, 80, ROWS)
PATIENTS = pd.DataFrame(
    {
        "name": [f"secret{at}" for at in range(ROWS)],
        "email": [f"secret{at % 110}@example" for at in range(ROWS)],
        "ward": pd.Categorical(
            ["secret low", "secret high"] * (ROWS // 2), ["secret low", "secret", "secret high"], True
        ),
        "smokes": ["secret", *["yes", "no"] * (ROWS // 2)][:ROWS],
        "age": AGES,
        "ill": (AGES > 50) ^ (np.arange(ROWS) % 30 == 7),
    }
)
ASKED = {
    "auto": lambda: ruleproof.learn(PATIENTS, ordered=["ward"]),
    "none": lambda: ruleproof.learn(PATIENTS, rule_class="conjunction", ignore=["email"]),
    "typed": lambda: ruleproof.check("age > 50", PATIENTS),
    "labels": lambda: ruleproof.learn(
        PATIENTS.assign(ill=np.where(AGES < 30, "young", PATIENTS.ill)), ignore=["email"]
    ),
}


@pytest.fixture(scope="module", params=ASKED)
def result(request):
    return ASKED[request.param]()


@pytest.fixture
def drawn(monkeypatch):
    """The texts in the figures of a page, and whether any figure has a point for each row."""
    texts, points = [], []

    def image(figure, name):
        texts.extend(own.get_text() for own in figure.findobj(lambda artist: hasattr(artist, "get_text")))
        points.extend(len(own.get_offsets()) > 1 for axes in figure.axes for own in axes.collections)
        return ""

    monkeypatch.setattr(html, "_image", image)
    return texts, points


def test_nothing_of_single_rows_or_unused_columns_is_shared(result, tmp_path, drawn):
    result.save(tmp_path / "model.json")
    result.report(tmp_path / "page.html")
    assert "secret" in str(result.to_dict())
    assert "secret" not in " ".join([*(path.read_text() for path in tmp_path.iterdir()), *drawn[0]])
    assert not any(drawn[1])


def test_the_saved_model_verifies_and_can_show_its_rows_again(result, tmp_path):
    table = (
        PATIENTS
        if result.schema.labels == (False, True)
        else PATIENTS.assign(ill=np.where(AGES < 30, "young", PATIENTS.ill))
    )
    saved = loaded(document_of(result))
    assert set(statuses(saved, table).values()) <= set(statuses(result, table).values())
    assert ruleproof.verify(saved, table.assign(smokes=table.smokes.replace("secret", "sometimes"))).refuted
    result.report(tmp_path / "fresh.html", show_rows=True)
    saved.report(tmp_path / "saved.html", table, show_rows=True)
    assert "(secret" in (tmp_path / "fresh.html").read_text() and "(secret" in (tmp_path / "saved.html").read_text()


def test_a_column_in_use_keeps_its_common_categories_and_those_that_its_rule_needs(drawn, tmp_path):
    towns = [*["Paris"] * 3, *["Rome", "Oslo"] * 9, "PARIS", "haz-secret", *(f"secret{at}" for at in range(20))]
    table = {"town": towns, "y": [town == "Paris" for town in towns]}
    fresh = ruleproof.check('town = Paris or town starts with "HAZ-"', table)
    saved = loaded(document_of(fresh))
    assert set(saved.schema.columns[0].categories) == {"Paris", "PARIS", "Rome", "Oslo", "haz-"}
    assert saved.predict(table).tolist() == table["y"] and ruleproof.verify(saved, table)
    fresh.report(tmp_path / "page.html")
    assert "Rome" in drawn[0] and "secret" not in " ".join(drawn[0])


def test_a_saved_model_abstains_as_a_fresh_one():
    table = {"c": list("aabb"), "x": [0, 1, 0, 1], "y": [0, 1, 0, 1]}
    fresh, rows = ruleproof.learn(table, rule_class="conjunction"), {"c": ["b", "z"], "x": [1, 1]}
    answers = loaded(document_of(fresh)).predict(rows, abstain=True, training=table)
    assert answers.tolist() == fresh.predict(rows, abstain=True).tolist()
