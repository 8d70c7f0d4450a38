"""`evaluate` as validation and monitoring."""

import io
import json
import math
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tampering import document_of, loaded, table_of

import ruleproof
from ruleproof.sources import parts


def loans(rows=1000, seed=0, flips=0.05):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "income": random.normal(50_000, 15_000, rows).round(2),
            "region": random.choice(["north", "south", "west"], rows),
            "debt": random.normal(9000, 2000, rows).round(2),
            "branch": random.choice(["a", "b"], rows),
        }
    )
    return frame.assign(bad=((frame.income < 40_000) | (frame.region == "west")) != (random.random(rows) < flips))


@pytest.fixture(scope="module")
def model():
    return loaded(document_of(ruleproof.learn(loans(), time_limit=3)))


def test_new_rows_get_a_guarantee_and_keep_the_promise(model):
    for seed in range(1, 20):
        tested = ruleproof.evaluate(model, loans(300, seed))
        assert (tested.overlap, tested.promise_kept) == (False, True) and tested.guarantee is not None


@pytest.mark.parametrize("columns", [slice(None), ["bad", "region", "income"]], ids=["all", "used"])
@pytest.mark.parametrize("seen", [999, 100, 20])
def test_rows_that_were_learned_from_give_no_guarantee(model, seen, columns, write):
    mixed = pd.concat([loans()[:seen], loans(150, seed=1)]).loc[:, columns].sample(frac=1, random_state=0)
    tested = ruleproof.evaluate(model, write(mixed.to_csv(index=False, sep=";", decimal=",")))
    assert tested.overlap and tested.guarantee is None and "learned from" in " ".join(str(tested).split())


def test_part_of_a_table_that_is_larger_than_its_sketch_is_known():
    frame = loans(60_000)
    result = ruleproof.check("income < 40000", frame, time_limit=0.01)
    assert (
        ruleproof.evaluate(result, frame[5000:7000]).overlap
        and not ruleproof.evaluate(result, loans(60_000, 1)).overlap
    )


@pytest.mark.parametrize("values", [3, 8, 15])
def test_the_repeats_of_coarse_columns_are_no_overlap(values):
    def draw(rows, seed):
        frame = pd.DataFrame(np.random.default_rng(seed).integers(0, values, (rows, 3)), columns=list("abc"))
        return frame.assign(y=frame.a > 1)

    result = ruleproof.check("a > 1", draw(1000, 0).sort_values(["a", "b"]))
    assert not any(ruleproof.evaluate(result, draw(800, seed)).overlap for seed in range(1, 10))


def test_units_that_were_learned_from_give_no_guarantee_however_they_are_stored():
    def visits(seed, first):
        return loans(600, seed).assign(customer_id=first + np.arange(600) // 6)

    result = loaded(document_of(ruleproof.learn(visits(0, 0), "bad", time_limit=2)))
    again = ruleproof.evaluate(result, visits(1, 80).astype({"customer_id": float}).astype({"customer_id": str}))
    assert again.overlap and "units" in again.withheld and again.group == "customer_id"
    assert ruleproof.evaluate(result, visits(1, 1000)).guarantee is not None


def test_evaluate_finds_units_and_copies_that_the_model_never_had(model):
    frame = loans(100, seed=1)
    once, copied = (ruleproof.evaluate(model, table).guarantee for table in (frame, pd.concat([frame] * 10)))
    assert (copied.unit, copied.units) == ("group", 100) and copied.error_at_most >= once.error_at_most
    named = pd.concat([frame.assign(client=range(100), debt=at) for at in range(10)])
    assert ruleproof.evaluate(model, named).group == "client"
    assert ruleproof.evaluate(model, named, independent=True).guarantee.error_at_most < once.error_at_most


def test_a_broken_promise_is_said(model):
    tested = ruleproof.evaluate(model, loans(seed=1, flips=0.25))
    assert tested.promise_kept is False and "PROMISE BROKEN" in str(tested)
    weighted = ruleproof.learn(loans(), sample_weight=np.arange(1000) % 3 + 1, time_limit=1)
    assert ruleproof.evaluate(weighted, loans(seed=1)).promise_kept is None


def test_a_promise_of_recall_can_be_broken_alone(model):
    later = loans(20_000, seed=1, flips=0)
    later = later[~later.bad].assign(bad=lambda frame: np.arange(len(frame)) % 50 == 0)
    tested = ruleproof.evaluate(model, later)
    assert 1 - tested.accuracy < model.guarantee.error_at_most and tested.promise_kept is False


def test_drift_is_the_stability_index_of_each_used_column(model):
    later = loans(2000, seed=1)
    later["income"] = (later.income + 12_000).mask(np.arange(2000) < 200)
    later.loc[:99, "region"] = "east"
    drift = {each.column: each for each in ruleproof.evaluate(model, later).drift}
    assert drift.keys() == {"income", "region"} and drift["income"].psi > 0.25
    assert (drift["income"].missing, drift["region"].unseen, drift["region"].missing) == (0.1, 0.05, 0)
    before, now = (frame.region.value_counts(normalize=True) for frame in (loans(), later))
    by_hand = sum(
        (now[name] - before.get(name, 1e-4)) * math.log(now[name] / before.get(name, 1e-4)) for name in now.index
    )
    assert drift["region"].psi == pytest.approx(by_hand, abs=1e-3)
    assert all(each.psi < 0.001 for each in ruleproof.evaluate(model, loans()).drift)


def test_the_baseline_holds_no_cell_of_a_single_row(model):
    (edges,) = (each.edges for each in model.fingerprint.baselines if each.column == "income")
    assert len(edges) == 9 and not set(edges) & set(loans().income)


def test_without_labels_only_the_drift_is_given(model, cli, tmp_path, monkeypatch):
    model.save(tmp_path / "model.json")
    text = loans(300, seed=1).drop(columns="bad").to_csv(index=False)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    done = cli("evaluate", tmp_path / "model.json", "-", "--json")
    answer = json.loads(done.out)
    assert (done.status, answer["rows"], answer["accuracy"], answer["guarantee"]) == (0, 300, None, None)
    assert len(answer["drift"]) == 2 and "lacks the label column" in done.err


@pytest.mark.parametrize("by", ["branch", "REGION", "bad", "seen", "size"])
@pytest.mark.parametrize("streamed", [False, True])
def test_figures_by_a_column_are_those_of_its_rows(model, by, streamed, tmp_path, monkeypatch):
    later = loans(600, seed=1).assign(
        seen=pd.date_range("2024-01-15", periods=600, freq="4h"), size=[10, 9, None] * 200
    )
    monkeypatch.setattr(parts, "PART_CELLS", 1000)
    later[:250].to_csv(tmp_path / "1.csv", index=False), later[250:].to_csv(tmp_path / "2.csv", index=False)
    found = ruleproof.evaluate(model, tmp_path if streamed else later, by=by).by
    keys = later.seen.dt.strftime("%Y-%m") if by == "seen" else later[by.lower()]
    groups = [rows for _, rows in later.groupby(keys, dropna=False)]
    assert [(each.rows, each.errors) for each in found] == [
        (len(rows), (model.predict(rows) != rows.bad).sum()) for rows in groups
    ]
    assert found[0].precision == ruleproof.evaluate(model, groups[0]).precision
    assert by != "seen" or [each.value for each in found] == ["2024-01", "2024-02", "2024-03", "2024-04"]


def test_a_column_that_cannot_divide_the_rows_is_refused(model):
    later = loans(1500, seed=1).assign(name=[f"n{at}" for at in range(1500)])
    for by in ("debt", "name", "nowhere"):
        with pytest.raises(ruleproof.OptionError, match=by):
            ruleproof.evaluate(model, later, by=by)


def test_a_fault_in_an_unused_column_does_not_matter(model):
    assert ruleproof.evaluate(model, loans(seed=1).assign(debt="unknown")).guarantee is not None


def test_the_page_has_its_plots_and_keeps_text_as_text(model, cli, write, tmp_path):
    model.save(tmp_path / "model.json")
    path = write(loans(seed=1).replace({"branch": {"a": "<b>$a$"}}).to_csv(index=False))
    assert (
        cli("evaluate", tmp_path / "model.json", path, "--by", "branch", "--report", tmp_path / "page.html").status == 0
    )
    page = (tmp_path / "page.html").read_text()
    assert page.count("<img") == 3 and "&lt;b&gt;$a$" in page and "<b>" not in page
    assert cli("evaluate", tmp_path / "model.json", path, "--report", path).status == 2


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_model_has_no_baseline_and_still_knows_its_table(version):
    models = map(ruleproof.load, sorted((Path(__file__).parents[1] / "samples" / f"format-{version}").glob("*.json")))
    old = next(each for each in models if each.literals and each.guarantee)
    tested = ruleproof.evaluate(old, table_of(old))
    assert tested.overlap and tested.drift and all(each.psi is None for each in tested.drift)


def test_one_bad_unit_does_not_refute_a_promise_over_units():
    def customers(count, seed, flips):
        frame = loans(20 * count, seed, flips=0).assign(customer=np.arange(count).repeat(20) + 1000 * seed)
        return frame.assign(bad=frame.bad != np.repeat(flips, 20))

    result = ruleproof.check("income < 40000 or region = west", customers(100, 0, np.arange(100) % 10 == 0), "bad")
    one, many = customers(1, 1, [True]), customers(30, 1, np.arange(30) % 4 > 0)
    assert (
        ruleproof.evaluate(result, one).promise_kept
        and ruleproof.evaluate(result, one.drop(columns="customer")).promise_kept
    )
    assert ruleproof.evaluate(result, many).promise_kept is False


def test_the_time_is_read_although_another_unused_column_has_a_fault():
    def dated(seed):
        return loans(seed=seed).assign(sold=pd.date_range("2024-01-01", periods=1000).astype(str))

    result = ruleproof.check("income < 40000 or region = west", dated(0), "bad")
    assert ruleproof.evaluate(result, dated(1).assign(debt="unknown")).time == "sold"
