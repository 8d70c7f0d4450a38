"""Promises on tables whose rows belong together: units, time and copies."""

import math
from itertools import permutations

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.model_selection import GroupKFold, cross_validate
from tampering import document_of, edited, loaded, statuses

import ruleproof
from benchmarks import related
from ruleproof.guarantees.betting import mean_bound, stakes_for
from ruleproof.guarantees.splitting import split_of
from ruleproof.sklearn import RuleClassifier
from ruleproof.sources import parts
from ruleproof.table import clustering as clusters
from ruleproof.table.clustering import KeyedSums, clustering

QUICK = {"time_limit": 2}


def visits(patients=200, each=8, *, signal=True, seed=0, first=0):
    random = np.random.default_rng(seed)
    own = pd.DataFrame(
        {
            "patient_id": [f"P{first + at:05}" for at in range(patients)],
            "age": random.integers(20, 90, patients),
            "height": random.integers(150, 200, patients),
        }
    )
    own["ill"] = (own.age > 55) != (random.random(patients) < (0.1 if signal else 0.5))
    frame = own.loc[own.index.repeat(each)].reset_index(drop=True)
    frame.insert(3, "pulse", random.integers(50, 110, len(frame)))
    return frame


def log(flip_rates, each=20, seed=0):
    random, day = np.random.default_rng(seed), np.arange(len(flip_rates)).repeat(each)
    x = random.integers(0, 100, len(day))
    flips = random.random(len(day)) < np.asarray(flip_rates)[day]
    return pd.DataFrame({"date": np.datetime64("2024-01-01") + day, "x": x, "y": (x > 50) != flips})


def relations(frame, **options):
    return ruleproof.check("true", frame, time_limit=0.01, **options).schema.relations


@pytest.mark.parametrize("seed", range(5))
def test_the_betting_bound_is_where_the_mean_wealth_reaches_its_goal(seed):
    rates = np.random.default_rng(seed).beta(1, 4, 30 + seed).round(1)
    bound = mean_bound(rates, 0.95, nats=seed)
    wealths = [
        math.prod(1 + stake * (bound - rate) / (1 - bound) for rate in rates) for stake in stakes_for(len(rates))
    ]
    assert np.mean(wealths) == pytest.approx(20 * math.exp(seed), rel=1e-6) and bound > rates.mean()


@pytest.mark.parametrize("shape", [0.05, 1, 20])
def test_the_betting_bound_holds(shape):
    random = np.random.default_rng(0)
    assert np.mean([mean_bound(random.beta(shape, 4 * shape, 25), 0.9) < 0.2 for _ in range(200)]) <= 0.1


@pytest.mark.parametrize("seed", range(5))
def test_the_design_effect_is_the_spread_over_its_mean_when_the_hits_are_shuffled(seed):
    sizes, hits = np.array([1, 2, 4]), np.random.default_rng(seed).permutation([1, 1, 1, 0, 0, 0, 0])

    def by_unit(cells):
        return np.bincount(np.arange(3).repeat(sizes), cells)

    def spread(cells):
        return ((by_unit(cells) - 3 / 7 * sizes) ** 2).sum()

    shuffled = np.mean([spread(cells) for cells in set(permutations(hits))]) * 6 / 7
    assert clustering(by_unit(hits), sizes).design_effect == pytest.approx(max(1, spread(hits) / shuffled))


@pytest.mark.parametrize(("units", "size", "rate"), [(20, 100, 0.2), (500, 3, 0.2), (300, 5, 0.005)])
def test_independent_rows_seldom_seem_to_cluster(units, size, rate):
    random, rows = np.random.default_rng(0), np.full(units, size)
    assert sum(clustering(random.binomial(rows, rate), rows).is_beyond_chance for _ in range(1000)) <= 20


def test_the_sums_of_parts_are_those_of_the_whole_even_where_keys_are_drawn(monkeypatch):
    monkeypatch.setattr(clusters, "MOST_KEYS", 30)
    keys, figure = np.random.default_rng(0).integers(0, 100, (2, 500))
    added = KeyedSums.of(keys[:200], [figure[:200]]) + KeyedSums.of(keys[200:], [figure[200:]])
    assert added.keys.tolist() == KeyedSums.of(keys, [figure]).keys.tolist() and len(added.keys) == 30
    assert added.sums[0].tolist() == [figure[keys == key].sum() for key in added.keys]


@pytest.mark.parametrize("source", related.SOURCES, ids=lambda source: source.__name__)
def test_a_typed_rule_keeps_its_promise_on_each_kind_of_source(source):
    trials = [related.trial(source, "check", seed) for seed in range(20)]
    withheld = sum(trial.bound is None for trial in trials)
    assert sum(trial.failed for trial in trials) <= 2
    assert withheld == len(trials) if source is related.drift else withheld <= 1


@pytest.mark.parametrize("source", related.SOURCES, ids=lambda source: source.__name__)
def test_a_learned_rule_keeps_its_promise_on_each_kind_of_source(source):
    trials = [related.trial(source, "learn", seed) for seed in range(2)]
    assert not any(trial.failed for trial in trials)
    assert all(trial.bound is None for trial in trials) == (source is related.drift)


def test_the_simulation_fails_where_the_rows_are_taken_to_be_independent():
    assert sum(related.trial(related.few_large_units, "check", seed, independent=True).failed for seed in range(20)) > 2


@pytest.mark.parametrize("name", ["patient", "Customer", "userid", "Order ID", "accountNumber", "case_no", "device"])
@pytest.mark.parametrize("spell", [int, "U{}".format])
def test_units_are_found_by_name(name, spell):
    frame = visits(30, 4).drop(columns="patient_id")
    frame.insert(0, name, [spell(at // 4) for at in range(120)])
    assert relations(frame).group == relations(frame, ignore=[name]).group == name
    assert relations(frame, categorical=[name]).group is relations(frame, independent=True).group is None
    assert relations(frame[:76]).group is None


@pytest.mark.parametrize(
    "name", ["patient_age", "account_length", "paid", "calls_number", "visit_no", "purchase_number"]
)
def test_a_measure_or_a_count_is_no_unit(name):
    random = np.random.default_rng(0)
    assert relations({name: random.poisson(30, 3000), "y": random.random(3000) < 0.5}).group is None


@pytest.mark.parametrize("spell", [float, str])
def test_a_column_of_fractions_is_no_unit(spell):
    shares = np.random.default_rng(0).random(3000).round(2)
    assert relations({"char_freq_#": [spell(share) for share in shares], "y": shares > 0.5}).group is None


def test_of_several_columns_the_labels_choose_and_finer_units_go_too():
    frame = visits(signal=False)
    frame.insert(0, "store_id", np.random.default_rng(0).integers(0, 30, len(frame)))
    frame.insert(0, "order_no", np.arange(len(frame)) // 2 + 5000)
    result = ruleproof.learn(frame, **QUICK)
    assert result.group == "patient_id" and set(result.schema.columns_by_name()) == {
        "store_id",
        "age",
        "height",
        "pulse",
    }


@pytest.mark.parametrize(
    ("name", "shuffled", "found"),
    [("when", True, True), ("sold_at", True, True), ("d", False, True), ("month_end", False, True), ("d", True, False)]
    + [(name, False, False) for name in ("date_of_birth", "due_date", "ExpiryDate", "end_date")],
)
def test_time_is_found_by_name_or_by_order(name, shuffled, found):
    frame = log([0.1] * 30).rename(columns={"date": name})
    assert relations(frame.sample(frac=1, random_state=0) if shuffled else frame).time_name == (name if found else None)


def test_a_time_that_is_ignored_counts_and_one_with_gaps_does_not():
    frame = log([0.1] * 30)
    assert relations(frame, ignore=["date"]).time_name == "date"
    assert relations(frame.assign(date=frame.date.where(frame.x > 20))).time is None


def test_copies_are_told_from_the_repeats_of_coarse_columns():
    random = np.random.default_rng(0)
    fine = pd.DataFrame(random.normal(size=(80, 4)).round(2)).assign(y=random.random(80) < 0.5)
    coarse = pd.DataFrame(random.integers(0, 4, (2000, 3)), columns=list("abc"))
    assert relations(pd.concat([fine] * 5)).has_copies and not relations(pd.concat([fine, fine[:3]])).has_copies
    stamped = pd.concat([fine] * 5).assign(loaded_at=pd.date_range("2024-01-01", periods=400))
    assert relations(stamped, target="y").has_copies
    for frame in (coarse, pd.get_dummies(coarse.astype(str))):
        assert not relations(frame.assign(y=coarse.a > coarse.b)).has_copies


def test_a_rule_does_not_memorise_units_or_copies():
    frame = visits(40, 25, signal=False)
    for table in (frame, frame.drop(columns=["patient_id", "pulse"]).assign(z=frame.age * frame.height % 97)):
        result = ruleproof.learn(table, "ill", **QUICK)
        assert result.no_pattern and (result.guarantee is None or result.guarantee.error_at_most > 0.45)
    assert ruleproof.learn(frame, independent=True, ignore=["patient_id"], **QUICK).literals > 5


def test_a_column_that_varies_within_units_loses_no_evidence():
    frame, random = visits(24, 100), np.random.default_rng(1)
    chances = np.where(frame.pulse > 100, 0.85, random.uniform(0, 0.45, 24).repeat(100))
    assert ruleproof.learn(frame.assign(ill=random.random(2400) < chances), **QUICK).rule.columns == ("pulse",)


def test_a_named_class_keeps_the_units_and_promises_nothing_for_memorising_them():
    result = ruleproof.learn(visits(30, 20, signal=False)[["patient_id", "ill"]], rule_class="dnf", prefer="any")
    assert result.rule.columns == ("patient_id",) and result.guarantee is None and "over units" in result.withheld


def test_a_group_takes_part_only_by_its_prefix():
    frame = visits(120, 4)
    frame["ward"] = [f"{'ICU' if ill else 'GEN'}-{name}" for name, ill in zip(frame.patient_id, frame.ill, strict=True)]
    result = ruleproof.learn(frame.drop(columns="patient_id"), group="ward", **QUICK)
    assert (result.target, result.errors) == ("ill", 0) and "starts with" in result.text
    assert result.predict({"ward": ["ICU-new", "GEN-new"]}).tolist() == [True, False]


def test_whole_units_and_the_latest_rows_are_held_out():
    frame = visits(200, 8).assign(date=np.datetime64("2024-01-01") + np.tile(np.arange(8) * 30, 200))
    split = split_of(ruleproof.learn(frame, "ill", **QUICK)._source, len(frame), seed=0)
    new, training = frame[split.is_of_new_unit], frame[~split.is_held_out]
    assert new.patient_id.nunique() == 50 and not set(new.patient_id) & set(training.patient_id)
    assert training.date.max() < frame[split.is_latest].date.min() and split.is_latest.mean() == 1 / 4


def test_the_guarantee_speaks_of_units_and_verify_recounts_it():
    frame = visits(1200, 3)
    result = ruleproof.learn(frame, **QUICK)
    guarantee, summary = result.guarantee, result.to_dict()
    assert (guarantee.unit, guarantee.units, summary["group"], summary["time"]) == ("group", 300, "patient_id", None)
    assert "patient_id are one unit" in "".join(str(result).splitlines()[:2])
    assert statuses(loaded(document_of(result)), frame)["guarantee"] == "confirmed"
    for key, value in (("error_at_most", guarantee.error_at_most - 0.02), ("units", 400), ("units", None), ("rank", 9)):
        assert statuses(edited(result, {f"guarantee.{key}": value}), frame)["guarantee"] == "refuted"
    assert statuses(result, frame.drop(columns="patient_id"))["guarantee"] == "not checked"


def test_a_missing_group_is_a_unit_of_its_own():
    frame = visits(100, 4)
    frame.loc[:39, "patient_id"] = None
    assert ruleproof.check("age > 55", frame).guarantee.units == 90 + 40


def test_rows_that_behave_independently_get_nearly_the_bound_over_rows():
    frame = log([0.1] * 100).assign(customer=np.random.default_rng(1).integers(0, 200, 2000))
    aware, unaware = (ruleproof.check("x > 50", frame, "y", independent=each).guarantee for each in (False, True))
    assert aware.unit == "row" and unaware.error_at_most <= aware.error_at_most <= unaware.error_at_most + 0.005


def test_with_units_and_time_the_wider_bound_is_given():
    random = np.random.default_rng(0)
    frame = log(np.where(random.random(40) < 0.2, 0.5, 0.02), each=100).assign(customer=np.tile(np.arange(100), 40))
    frame.loc[frame.customer < 10, "y"] ^= True
    both, by_unit = (
        ruleproof.check("x > 50", table, "y").guarantee
        for table in (frame, frame.drop(columns="date").sample(frac=1, random_state=0))
    )
    assert (both.unit, by_unit.unit) == ("period", "group") and both.error_at_most > by_unit.error_at_most


def test_errors_that_rise_withhold_the_guarantee_and_verify_refutes_one():
    frame = log([0.03] * 80 + [0.4] * 20)
    assert ruleproof.learn(frame, **QUICK).guarantee is None
    assert "the latest rows err more" in " ".join(str(ruleproof.check("x > 50", frame)).split())
    claimed = document_of(ruleproof.check("x > 50", frame, independent=True))["guarantee"]
    assert statuses(edited(ruleproof.check("x > 50", frame), {"guarantee": claimed}), frame)["guarantee"] == "refuted"


def test_errors_at_the_end_of_a_file_withhold_it_unless_the_file_is_sorted():
    frame = log([0.03] * 90 + [0.6] * 10).drop(columns="date")
    assert "bunch at the end" in ruleproof.check("x > 50", frame).withheld
    assert ruleproof.check("x > 50", frame, independent=True).guarantee is not None
    assert ruleproof.check("x > 50", frame.assign(row=range(2000)), "y").guarantee is None
    assert ruleproof.check("x > 50", frame.assign(shop=np.arange(2000) // 200), "y").guarantee is not None
    assert ruleproof.check("false", frame.sort_values("y").assign(y=np.arange(2000) > 1800)).guarantee is not None


def test_a_spell_that_is_over_is_marked_and_promises_no_recall():
    frame = log([0.0] * 60, each=50)
    frame["y"] = frame.date.between("2024-02-05", "2024-02-10")
    result = ruleproof.learn(frame, **QUICK)
    assert not result.errors and result.remarks[0].startswith(f"Past only: {result.text} can never hold again")
    assert result.guarantee is None or result.guarantee.recall_at_least is None


def test_a_policy_that_changed_is_judged_on_the_rows_since():
    frame = log([0.0] * 200, each=25)
    frame["y"] = np.where(frame.date < "2024-03-01", frame.x > 30, frame.x > 70)
    result = ruleproof.check("(date < 2024-03-01 and x > 30) or x > 70", frame)
    assert result.guarantee.error_at_most == pytest.approx(1 - 0.05 ** (1 / (140 * 25)), rel=1e-3)


@pytest.mark.parametrize(
    ("test", "is_past"), [("<= 2024-01-30", True), ("= 2024-01-30", True), ("< 2024-02-03", False)]
)
def test_a_rule_that_expires_with_the_table_promises_nothing(test, is_past):
    result = ruleproof.check(f"x > 50 and date {test}", log([0.0] * 30))
    assert "no row comes after" in result.withheld and bool(result.remarks) == is_past


def test_precision_that_falls_while_the_error_stays_level_is_not_promised():
    frame, random = log([0.0] * 100, each=60), np.random.default_rng(1)
    y = random.random(6000) < np.linspace(0.5, 0.05, 6000)
    guarantee = ruleproof.check(
        "x > 0", frame.assign(x=y != (random.random(6000) < 0.15), y=y).astype({"x": int}), ordered=["x"]
    ).guarantee
    assert guarantee.precision_at_least is None and guarantee.recall_at_least > 0.8 and guarantee.error_at_most < 0.18


def test_where_small_units_err_more_the_bound_is_over_units():
    random, sizes = np.random.default_rng(0), np.array([1] * 60 + [100] * 30)
    x, user = random.integers(0, 100, sizes.sum()), random.permutation(np.arange(90).repeat(sizes))
    flips = random.random(len(x)) < np.where(user < 60, 0.3, 0.05)
    guarantee = ruleproof.check("x > 50", {"user": user, "x": x, "y": (x > 50) != flips}).guarantee
    assert guarantee.unit == "group" and guarantee.error_at_most > 0.22


def test_of_nested_units_the_coarser_is_taken():
    frame = visits(40, 20, signal=False).assign(account_id=np.arange(800) // 5)
    frame["ill"] ^= (np.random.default_rng(1).random(160) < 0.05).repeat(5)
    assert relations(frame, target="ill").group == "patient_id"


def test_the_date_of_a_row_goes_before_that_of_its_customer():
    frame = log([0.1] * 30).sample(frac=1, random_state=0)
    assert relations(frame.assign(signup_date=np.sort(frame.date)), target="y").time_name == "date"
    assert relations(frame.assign(date=frame.date.dt.strftime("%Y%m%d").astype(int))).time_name == "date"


def test_a_number_can_be_the_time_and_a_word_cannot():
    frame = log(np.linspace(0, 0.4, 24), each=100).drop(columns="date").assign(wave=np.arange(24).repeat(100), kind="a")
    assert "latest rows" in ruleproof.check("x > 50", frame.sample(frac=1, random_state=0), "y", time="wave").withheld
    for options in ({"time": "kind"}, {"time": "y"}, {"group": "nobody"}, {"group": "wave", "independent": True}):
        with pytest.raises(ruleproof.OptionError):
            ruleproof.learn(frame, "y", **options)


def test_streaming_and_dask_give_the_same_promise(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PART_CELLS", 2000)
    frame = visits().assign(date=np.datetime64("2024-01-01") + np.tile(np.arange(8) * 30, 200))
    frame = frame.sample(frac=1, random_state=0).reset_index(drop=True)
    (tmp_path / "parts").mkdir()
    for at in range(2):
        frame[800 * at : 800 * (at + 1)].to_csv(tmp_path / "parts" / f"{at}.csv", index=False)
    expected = ruleproof.learn(frame, "ill", time_limit=20)
    for data in (tmp_path / "parts", dd.from_pandas(frame, 3)):
        result = ruleproof.learn(data, "ill", time_limit=20)
        assert (result.group, result.time, result.guarantee) == ("patient_id", "date", expected.guarantee)
        assert statuses(expected, data)["guarantee"] == "confirmed" and ruleproof.evaluate(result, data).overlap


def test_the_classifier_takes_groups_also_by_routing():
    frame = visits(120, 6)
    x, y, groups = frame[["age", "height", "pulse"]], frame.ill, frame.patient_id
    result = RuleClassifier(time_limit=1).fit(x, y, groups=groups).result_
    assert (result.guarantee.unit, result.guarantee.units) == ("group", 30)
    assert statuses(result, x, y, group=groups)["guarantee"] == "confirmed"
    with sklearn.config_context(enable_metadata_routing=True):
        model = RuleClassifier(time_limit=1).set_fit_request(groups=True)
        folds = cross_validate(model, x, y, cv=GroupKFold(2), params={"groups": groups}, return_estimator=True)
    assert all(fold.result_.schema.relations.has_units for fold in folds["estimator"])


def test_related_rows_are_no_evidence_for_a_segment():
    noise = visits(40, 25, signal=False)
    assert not ruleproof.segments(noise, **QUICK).segments
    assert ruleproof.segments(noise, independent=True, ignore=["patient_id"], **QUICK).segments
    (segment,) = ruleproof.segments(visits(), **QUICK).segments
    assert segment.rule.columns == ("age",) and segment.rate_at_least < segment.rate - 0.1


def test_a_segment_may_name_a_unit_or_a_spell_that_stands_out():
    random, frame = np.random.default_rng(0), visits(40, 100)
    frame["ill"] = random.random(4000) < np.where(frame.patient_id == "P00007", 0.5, 0.02)
    assert [each.text for each in ruleproof.segments(frame, **QUICK).segments] == ["patient_id = P00007"]
    dated = log([0.0] * 60, each=100)
    dated["y"] = random.random(6000) < np.where(
        dated.date.isin(pd.to_datetime(["2024-01-20", "2024-02-14"])), 0.5, 0.02
    )
    assert [(each.rule.columns, each.rows) for each in ruleproof.segments(dated, **QUICK).segments] == [
        (("date",), 100)
    ] * 2


def test_a_cause_within_units_is_found_beside_their_differences():
    frame, random = visits(24, 100), np.random.default_rng(1)
    chances = random.uniform(0, 0.6, 24).repeat(100) + 0.3 * (frame.pulse > 100)
    found = ruleproof.segments(frame.assign(ill=random.random(2400) < chances), **QUICK).segments
    assert [each.rule.columns for each in found] == [("pulse",)]


def test_a_rule_does_not_memorise_the_days_on_which_it_errs():
    tables = (related.bursts_by_day(np.random.default_rng(seed), new=False) for seed in (0, 4))
    assert [ruleproof.learn(table, "y", time_limit=1).text for table in tables] == ["x > 50"] * 2
