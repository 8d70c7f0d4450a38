"""The risk model of a noisy answer: how well it ranks, whether its chances come true, and how its bands read."""

import numpy as np
import pandas as pd
import pytest
from naive import SEEDS
from sklearn.metrics import log_loss, roc_auc_score
from tampering import document_of, edited, loaded, statuses
from uncertain import AMPLE, borrowers, coin_tosses, diagnosed

import ruleproof
from ruleproof.selection import risk_fitting, sampling
from ruleproof.sources import parts


@pytest.fixture(scope="module")
def table():
    return borrowers(0, 6000)[:2]


@pytest.fixture(scope="module")
def result(table):
    return ruleproof.learn(*table, time_limit=AMPLE)


def bands_on(column, result):
    return [band for band in result.risk_model.bands if band.subject == column]


def test_a_risk_that_varies_leads_where_no_rule_beats_a_constant(result):
    text = str(result)
    assert result.literals == 0 and not result.no_pattern and "No pattern" not in text
    assert text.index("The risk of") < text.index("As a yes or no")
    assert 4 < result.risk_model.literals <= 20 and result.to_dict()["risk_model"]["text"] == result.risk_model.text


def test_it_ranks_new_rows_nearly_as_the_truth_does_and_as_it_says(result):
    frame, labels, risk = borrowers(1, 20_000)
    chances = result.predict_proba(frame)
    assert np.allclose(chances.sum(axis=1), 1)
    auc = roc_auc_score(labels, chances[:, 1])
    assert auc > roc_auc_score(labels, risk) - 0.025 and result.risk_model.auc == pytest.approx(auc, abs=0.05)
    assert log_loss(labels, chances) < log_loss(labels, risk) + 0.008


def test_its_chances_come_true_on_new_rows(result):
    frame, _, risk = borrowers(2, 20_000)
    said = result.predict_proba(frame)[:, 1]
    for fifth in np.array_split(np.argsort(said), 5):
        assert said[fifth].mean() == pytest.approx(risk[fifth].mean(), rel=0.25)


@pytest.mark.parametrize("rule_class", ["auto", "scorecard", "depth-2-tree"])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow_beyond(3)
def test_coin_tosses_get_no_confident_risks(seed, rule_class):
    result = ruleproof.learn(*coin_tosses(seed, 80), rule_class=rule_class, time_limit=2)
    assert np.abs(result.predict_proba(coin_tosses(99, 500)[0]) - 0.5).max() < 0.25


def test_noise_has_no_risk_model_and_nor_has_an_exact_rule():
    frame, labels = coin_tosses(0, 1000)
    noise = ruleproof.learn(frame, labels, time_limit=AMPLE)
    assert noise.no_pattern and noise.risk_model is None
    exact, positives = ruleproof.learn(frame, frame.x0 > 70), int((frame.x0 > 70).sum())
    assert exact.risk_model is None
    smoothed = [1 / (1000 - positives + 2), (positives + 1) / (positives + 2)]
    assert exact.predict_proba({"x0": [0, 99]})[:, 1] == pytest.approx(smoothed)


def test_points_go_one_way_and_no_band_is_a_sliver(result, table):
    for column, direction in (("used", 1), ("income", -1)):
        ordered = [band for band in bands_on(column, result) if band.name != "missing"]
        assert len(ordered) > 2 and (direction * np.diff([band.points[0] for band in ordered]) > 0).all()
        assert min(sum(band.counts) for band in ordered) >= 0.03 * len(table[0])
        assert sum(sum(band.counts) for band in bands_on(column, result)) == len(table[0])


def test_missing_cells_are_a_band_of_their_own(result, table):
    frame, labels = table
    *ordered, missing = bands_on("income", result)
    assert (missing.name, missing.counts[1]) == ("missing", labels[frame.income.isna()].sum())
    assert missing.points[0] > np.median([band.points[0] for band in ordered])


def test_points_turn_where_the_rows_clearly_do():
    random = np.random.default_rng(0)
    age = random.integers(18, 90, 4000)
    labels = random.random(4000) < np.where((age < 28) | (age > 75), 0.3, 0.05)
    young, middle, old = ruleproof.learn({"age": age}, labels).predict_proba({"age": [20, 50, 85]})[:, 1]
    assert middle < 0.08 and min(young, old) > 0.22


def test_it_keeps_to_the_directions_that_were_asked_for(table):
    result = ruleproof.learn(*table, decreasing="used", time_limit=AMPLE)
    assert result.risk_model.literals and not bands_on("used", result)


def test_it_borrows_a_term_that_no_sum_of_columns_could_give():
    frame, _ = coin_tosses(1, 1000, columns=3)
    truth = (frame.x0 > 50) ^ (frame.x1 > 50)
    labels = truth ^ (np.random.default_rng(2).random(1000) < 0.1)
    result = ruleproof.learn(frame, labels, time_limit=AMPLE)
    assert result.risk_model.auc > 0.85 and result.risk_model.literals == 4
    assert np.abs(result.predict_proba(frame)[:, 1] - np.where(truth, 0.9, 0.1)).mean() < 0.03


def test_a_rule_that_lists_its_rows_lends_only_its_shortest_terms(monkeypatch):
    frame, labels = coin_tosses(1, 300, columns=6)
    rule = ruleproof.learn(frame, labels, rule_class="dnf", prefer="any").rule
    monkeypatch.setattr(risk_fitting, "_MOST_PARTS", 5)
    lent = [part.size.literals for part in risk_fitting._parts_of(rule) if part != rule]
    assert len(rule.parts) > 5 and lent == sorted(map(len, rule.parts))[:5]


def test_a_customers_own_luck_is_not_taken_for_a_risk():
    frame, labels = coin_tosses(0, 60)
    months = frame.assign(customer_id=[f"c{at}" for at in range(60)], y=labels).loc[np.repeat(range(60), 20)]
    result = ruleproof.learn(months, time_limit=AMPLE)
    assert np.abs(result.predict_proba(coin_tosses(1, 300)[0]) - 0.5).max() < 0.25


def test_a_table_of_counts_gets_the_risks_of_its_rows_and_no_auc():
    counts = pd.DataFrame({"plan": list("aabbcc"), "left": [1, 0] * 3, "n": [20, 980, 100, 900, 300, 700]})
    result = ruleproof.learn(counts, "left", sample_weight="n")
    assert result.predict_proba({"plan": list("abc")})[:, 1] == pytest.approx([0.02, 0.1, 0.3], abs=0.015)
    assert result.risk_model.auc is None and ruleproof.verify(result, counts)


def test_a_streamed_sample_gives_chances_for_the_whole_table(table, tmp_path, monkeypatch):
    frame, labels = table
    frame.assign(bad=labels).to_parquet(path := tmp_path / "table.parquet")
    monkeypatch.setattr(parts, "PART_CELLS", 6000)
    thinned = sampling.sample_by_label
    monkeypatch.setattr(sampling, "sample_by_label", lambda *given: thinned(*given[:3], 1500))
    result = ruleproof.learn(path, time_limit=AMPLE)
    risks = result.predict_proba(path)[:, 1]
    assert risks.mean() == pytest.approx(labels.mean(), rel=0.02) and roc_auc_score(labels, risks) > 0.7
    assert statuses(result, path)["risk model"] == "confirmed"


def test_it_is_saved_whole_and_verifies(result, table):
    again = loaded(document_of(result))
    assert again.risk_model == result.risk_model
    assert (again.predict_proba(table[0]) == result.predict_proba(table[0])).all()
    claims = statuses(again, *table)
    assert claims["risk model"] == claims["risk auc"] == "confirmed"


@pytest.mark.parametrize(
    ("key", "value", "claim"),
    [
        ("auc", 0.9, "risk auc"),
        ("stand_in", None, "risk auc"),
        ("literals", 3, "risk model"),
        ("text", "points {1 if used > 5}", "risk model"),
        ("step", 1.0, "risk model"),
        ("offsets", [0.0], "risk model"),
        ("bands.0.counts", [1, 1], "risk model"),
        ("bands.0.points", [9], "risk model"),
        ("totals.3.positives", 77, "risk model"),
        ("totals.3.risk", 0.5, "risk model"),
    ],
)
def test_a_forged_figure_is_refuted(key, value, claim, result, table):
    assert statuses(edited(result, {f"risk_model.{key}": value}), *table)[claim] == "refuted"


def test_points_that_are_not_those_printed_are_not_applied(result, table):
    with pytest.raises(ruleproof.ModelError, match="damaged"):
        edited(result, {"risk_model.points.factors.0.points": [99]}).predict_proba(table[0])


def test_a_saved_model_names_no_rare_category():
    frame, labels, _ = borrowers(0, 2000)
    towns = np.where(frame.home == "rent", "big town", [f"town {at % 14}" for at in range(2000)]).astype(object)
    towns[[*np.flatnonzero(labels)[:2], *np.flatnonzero(~labels)[:2]]] = "hamlet"
    result = ruleproof.learn(frame.assign(home=towns), labels, time_limit=AMPLE)
    assert "big town" in result.risk_model.text and "hamlet" not in str(document_of(result))


def test_several_labels_each_get_a_chance():
    frame, labels = diagnosed(0, 2000)
    result = ruleproof.learn(frame, labels, time_limit=AMPLE)
    new, truth = diagnosed(1, 5000)
    order = [finding.positive for finding in result.labels]
    chances = result.predict_proba(new)[:, np.argsort(order)]
    auc = roc_auc_score(truth, chances, multi_class="ovr")
    assert auc > 0.94 and result.risk_model.auc == pytest.approx(auc, abs=0.02) and result.risk_model.literals <= 40
    is_right = np.array(sorted(order))[chances.argmax(axis=1)] == truth
    assert chances.max(axis=1).mean() == pytest.approx(is_right.mean(), abs=0.03)
    assert set(statuses(result, frame, labels).values()) == {"confirmed"}


@pytest.mark.parametrize("rule_class", ["scorecard", "depth-2-tree"])
def test_cards_and_shallow_trees_imply_the_best_fit(rule_class):
    frame, _, risk = borrowers(0, 400)
    labels = np.random.default_rng(0).random(400) < 4 * risk
    doubled = pd.concat([frame, frame[:1]]), np.append(labels, not labels[0])  # so that no rule fits
    result = ruleproof.learn(*doubled, rule_class=rule_class, time_limit=2)
    assert result.verdict == "none" and 0 < result.errors < min(labels.sum(), (~labels).sum())
    assert ruleproof.learn(*doubled, rule_class=rule_class, max_errors=0).rule is None


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_a_card_of_no_stated_size_has_only_conditions_that_pay(seed):
    frame, _, risk = borrowers(seed, 1500)
    noise, _ = coin_tosses(seed + 100, 1500)
    labels = np.random.default_rng(seed + 200).random(1500) < 3 * risk
    card = ruleproof.learn(frame.join(noise), labels, rule_class="scorecard", time_limit=2).rule
    assert "used" in card.columns and not set(card.columns) & {"shoe size", *noise}


def test_points_for_several_labels_do_not_zigzag_over_noise():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(2000, 4)).round(2), columns=["x", "z", "noise", "more noise"])
    labels = np.argmax(np.column_stack([frame.x, frame.z, np.zeros(2000)]) + random.gumbel(size=(2000, 3)), axis=1)
    result = ruleproof.learn(frame, labels, max_conditions=0, time_limit=AMPLE)
    assert len(bands_on("noise", result)) + len(bands_on("more noise", result)) <= 5
    leads = [band.points[0] - band.points[2] for band in bands_on("x", result)]
    assert len(leads) > 3 and leads == sorted(leads)


def test_a_card_that_fits_few_rows_exactly_still_grades_them():
    frame, _ = coin_tosses(0, 60, columns=3)
    result = ruleproof.learn(frame, frame.x0 + frame.x1 > 100, rule_class="scorecard", max_conditions=12, time_limit=3)
    assert result.errors == 0 and len(set(result.predict_proba(frame)[:, 1])) > 4


def dated_claims(seed, *, early_lift):
    """The chance is `early_lift` times as high in the first half of the days."""
    random, rows = np.random.default_rng(seed), 3000
    day, amount = np.sort(random.integers(0, 300, rows)), random.integers(0, 1000, rows)
    chance = np.where(amount > 900, 0.2, 0.01) * np.where(day < 150, early_lift, 1)
    return pd.DataFrame(
        {"date": np.datetime64("2024-01-01") + day, "amount": amount, "y": random.random(rows) < chance}
    )


@pytest.mark.parametrize("aim", [{}, {"max_share": 0.05}], ids=["default", "within a share"])
def test_a_date_that_does_not_matter_gets_no_points(aim):
    for seed in range(8):
        result = ruleproof.learn(dated_claims(seed, early_lift=1), conditions="basic", time_limit=AMPLE, **aim)
        assert "date" not in result.risk_model.points.columns, seed


def test_a_date_that_matters_gets_points_and_a_warning():
    result = ruleproof.learn(dated_claims(0, early_lift=4), time_limit=AMPLE)
    assert "date" in result.risk_model.points.columns and "The points depend on date" in str(result)
