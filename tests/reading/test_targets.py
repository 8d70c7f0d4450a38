"""Targets that are not plain labels: a typed condition, and a measurement."""

import json

import numpy as np
import pandas as pd
import pytest
from tampering import document_of, loaded, statuses

import ruleproof
from ruleproof.sklearn import RuleClassifier
from ruleproof.sources import parts


@pytest.fixture
def claims():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.integers(18, 80, 300), "plan": random.choice(["basic", "full"], 300)})
    return frame.assign(cost=np.where(frame.age > 60, 600, 100) + random.integers(0, 300, 300))


def test_a_typed_target_is_the_label_and_its_columns_leave_the_rules(claims):
    result = ruleproof.learn(claims, "cost > 500")
    assert (result.text, result.target, result.positives) == ("age > 60", "cost > 500", (claims.cost > 500).sum())
    both = ruleproof.learn(claims, "cost > 500 and plan = full")
    assert both.positives == ((claims.cost > 500) & (claims.plan == "full")).sum() and both.rule.columns == ("age",)
    with pytest.raises(ruleproof.OptionError, match="the target is made from 'cost'"):
        ruleproof.check("cost > 400", claims, "cost > 500")


def test_a_typed_target_with_quotes_is_shown_as_it_was_typed(claims):
    target = '"claim cost" > 500'
    shown = str(ruleproof.learn(claims.rename(columns={"cost": "claim cost"}), target))
    assert f"Target `{target}`:" in shown and f"`{target}` = True when" in shown


def test_a_saved_model_works_its_target_out_again(claims):
    model = loaded(document_of(ruleproof.learn(claims, "cost > 500")))
    assert set(statuses(model, claims).values()) == {"confirmed"}
    later = claims.assign(cost=claims.cost + 200)
    assert ruleproof.evaluate(model, later).errors == ((later.cost > 500) != (later.age > 60)).sum() > 0
    assert statuses(model, later)["table"] == "refuted"
    assert model.predict({"age": [30, 70]}).tolist() == [False, True]


def test_a_row_that_lacks_the_targets_cell_has_no_label(claims):
    claims.loc[:9, "cost"] = None
    result = ruleproof.learn(claims, "cost > 500")
    assert (result.rows, result.errors) == (290, 0)
    assert ruleproof.learn(claims, "not cost > 500").rows == 290
    assert ruleproof.learn(claims, "cost > 500 or cost is missing").rows == 300


def test_a_column_of_that_name_comes_first(claims):
    result = ruleproof.learn(claims.assign(**{"cost > 500": claims.plan == "full"}), "cost > 500")
    assert result.text in ("plan = full", "plan != basic")


def test_a_streamed_table_takes_both_kinds_of_target(claims, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PART_CELLS", 200)
    claims.to_parquet(path := tmp_path / "claims.parquet")
    assert ruleproof.learn(path, "cost > 500").text == "age > 60"
    assert ruleproof.segments(path).segments[0].mean == pytest.approx(claims.cost[claims.age > 60].mean())


@pytest.mark.parametrize(("target", "said"), [("price > 500", "price"), ("cost > ", "target"), ("cost > abc", "abc")])
def test_a_mistyped_target_gets_one_line(target, said, claims, write, cli):
    done = cli("learn", write(claims.to_csv(index=False)), "--target", target)
    assert done.status == 2 and said in done.err and len(done.err.strip().splitlines()) == 1


def test_learn_refuses_a_measurement_and_names_the_ways_out(claims, write, cli):
    done = cli("learn", path := write(claims.to_csv(index=False)))
    assert done.status == 2 and all(way in done.err for way in ("segments", "--target 'cost > ", "--categorical"))
    suggested = done.err.split("--target '")[1].split("'")[0]
    assert json.loads(cli("learn", path, "--target", suggested, "--json", "--time-limit", 1).out)["positives"] > 0


def test_numbers_are_labels_if_they_are_few_or_the_user_says_so():
    x = np.arange(210)

    def labels_of(count, **options):
        return ruleproof.learn({"x": x, "y": x * count // 210}, rule_class="box", ordered="x", **options)

    assert len(labels_of(20).labels) == 20 and len(labels_of(21, categorical="y").labels) == 21
    assert labels_of(21, positive=3).errors == 0
    with pytest.raises(ruleproof.DataError, match="measurement"):
        labels_of(21)
    assert len(RuleClassifier("box").fit(x[:, None], x // 10).classes_) == 21


def test_the_files_other_numbers_settle_how_the_targets_are_spelled(write):
    lines = [f"{at},5;{'2.500' if at > 30 else 900 + at}" for at in range(60)]
    path = write("\n".join(["weight;cost", *lines]))
    assert ruleproof.learn(path, "cost > 1000").positives == 29
    assert ruleproof.segments(path).segments[0].mean == 2500


def test_a_typed_name_may_be_in_another_letter_case(claims):
    result = ruleproof.check("AGE > 60", claims, "Cost > 500")
    assert (result.text, result.errors) == ("age > 60", 0)
    assert ruleproof.evaluate(loaded(document_of(result)), claims.rename(columns=str.upper)).errors == 0
