"""`check`: how a typed rule fares, its idle conditions, and its best edit."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from naive import SEEDS, Case
from scipy.stats import beta
from tampering import as_saved, document_of, edited, loaded, statuses

import ruleproof
from ruleproof import OptionError
from ruleproof.queries import reviewing

POLICY = "country in {NO, CH} and amount > 200"


@pytest.fixture(scope="module")
def orders():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "country": random.choice(["NO", "CH", "SE", "DK", "FI"], 3000),
            "amount": random.uniform(0, 400, 3000).round(2),
            "items": random.integers(1, 20, 3000),
        }
    )
    return frame.assign(held=frame.country.isin(["NO", "CH"]) & (frame.amount > 200))


def test_a_rule_that_fits_is_found_and_has_no_edit(orders):
    result = ruleproof.check(POLICY, orders)
    assert (result.verdict, result.errors, result.literals) == ("found", 0, 3)
    assert (result.review.idle, result.review.edit) == ((), None)


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("country in {NO, CH} and amount > 250", "amount > 200 instead of 250"),
        ("country in {NO, CH} and amount >= 150", "amount >= 200 instead of 150"),
        ("country in {NO, CH} and amount < 200", "amount >= 200 instead of amount < 200"),
        ("country in {NO, SE} and amount > 200", "country = CH instead of SE"),
        ("country in {NO, CH, SE} and amount > 200", "dropping country = SE"),
        ("country = NO and amount > 200", "adding 'or country = CH' to country = NO"),
        ("country in {NO, CH}", "adding 'and amount > 200' to country in {NO, CH}"),
        ("country in {NO, CH} and items > 5", "amount > 200 instead of items > 5"),
        (f"{POLICY} and items > 5", "dropping items > 5"),
    ],
)
def test_the_edit_that_restores_the_policy_is_named(text, change, orders):
    result = ruleproof.check(text, orders)
    edit = result.review.edit
    assert edit.errors == 0 and ruleproof.check(edit.text, orders).errors == 0
    assert edit.change.startswith(change)
    assert f"would mend {result.errors:,} rows" in str(result) and ruleproof.verify(result, orders)


def test_no_single_edit_does_better_than_the_one_named():
    for seed in SEEDS:
        case, draw = Case.random(seed, "dnf", rows=(9, 12), weighted=seed % 2 == 0), random.Random(seed)
        weights = case.weights if seed % 2 == 0 else None
        other = [draw.random() < 0.5 for _ in case.labels]
        rule = ruleproof.learn(case.columns, other, rule_class="2-term-dnf", best_fit=True, **case.options).rule
        if rule.size.literals:
            terms = [[case.passing(own) for own in term] for term in rule.terms]

            def accepted(terms, case=case):
                return int(np.bitwise_or.reduce([np.bitwise_and.reduce([case.everyone, *term]) for term in terms]))

            rivals = [terms, *([*terms, [new]] for new in case.conditions().values())]
            for at, term in enumerate(terms):
                rest = terms[:at] + terms[at + 1 :]
                for kept in [term, *(term[:place] + term[place + 1 :] for place in range(len(term)))]:
                    rivals += [[*rest, [*kept, new]] for new in [case.everyone, 0, *case.conditions().values()]]
            result = ruleproof.check(
                rule, case.columns, case.labels, conditions="basic", sample_weight=weights, **case.options
            )
            reached = result.review.edit.errors if result.review.edit else result.errors
            assert reached <= min(case.cost(accepted(own)) for own in rivals), (vars(case), rule)
            assert ruleproof.verify(result, case.columns, case.labels, sample_weight=weights)


@pytest.mark.parametrize(
    ("text", "idle"),
    [
        (f"{POLICY} and amount > 100", ["amount > 100"]),
        (f"{POLICY} and amount > 200", ["amount > 200"]),
        ("country in {NO, CH, XX} and amount > 200", ["country = XX"]),
        (f"{POLICY} or (country = NO and amount > 300)", ["(country = NO and amount > 300)"]),
        (f"if items > 99 then false else if {POLICY} then true else false", ["items > 99"]),
    ],
)
def test_idle_conditions_can_all_go_together(text, idle, orders):
    review = ruleproof.check(text, orders).review
    shortened = ruleproof.check(review.without_idle, orders)
    assert (list(review.idle), shortened.errors, shortened.literals) == (idle, 0, 3)


def test_a_halfspace_gets_a_better_bound(orders):
    labels = orders.amount + 10 * orders["items"] >= 300
    review = ruleproof.check("amount + 10*items + 0.000000001*[country = NO] >= 250", orders.iloc[:, :3], labels).review
    assert review.edit.errors == 0 and review.idle == ("the weight on [country = NO]",)


def test_the_bound_is_that_of_a_fixed_rule_and_says_when_it_holds(orders):
    result = ruleproof.check("amount > 200", orders, confidence=0.99)
    assert result.guarantee.error_at_most == pytest.approx(beta.ppf(0.99, result.errors + 1, 3000 - result.errors))
    assert "only if the rule was made without these rows" in " ".join(str(result).split())
    learned = ruleproof.learn(orders, rule_class="conjunction")
    claimed = document_of(ruleproof.check(learned.text, orders))["guarantee"]
    assert statuses(edited(learned, {"guarantee": claimed}), orders)["guarantee"] == "refuted"


NESTED = "(country = NO or (country = CH and (items > 0 or amount < 0))) and amount > 250"


def test_a_checked_rule_saves_predicts_explains_and_exports(orders, tmp_path):
    result, scope = loaded(document_of(fresh := ruleproof.check(NESTED, orders))), {}
    expected = (orders.country.isin(["NO", "CH"]) & (orders.amount > 250)).tolist()
    exec(result.export("python"), scope)
    assert result == as_saved(fresh) and result.rule.form == "nested" and result.export("text") == NESTED
    assert result.predict(orders).tolist() == expected == [scope["predict"](row) for row in orders.to_dict("records")]
    assert result.explain([{"country": "NO", "amount": 9, "items": 1}])[0].endswith("failed: amount > 250")
    assert ruleproof.evaluate(result, orders).errors == result.errors
    fresh.report(tmp_path / "page.html")
    assert "amount &gt; 200 instead of 250" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    "forgery",
    [
        {"verdict": "found"},
        {"errors": 1},
        {"review.edit.errors": 1},
        {"review.edit.text": "amount >"},
        {"review.without_idle": "amount > 250"},
        {"lower_bounds.errors": 1},
        {"guarantee.rows": 2999},
    ],
)
def test_a_forged_check_is_refuted(forgery, orders):
    assert ruleproof.verify(edited(ruleproof.check(NESTED, orders), forgery), orders).refuted


def test_a_list_may_give_a_label_more_than_once(orders):
    labels = np.select(
        [orders.amount > 300, orders["items"] > 15, orders.country == "NO", orders.amount < 9], list("abca"), "c"
    )
    text = "if amount > 300 then a else if items > 15 then b elif country = NO then c else if amount < 9 then a else c"
    result = ruleproof.check(text, orders.iloc[:, :3], labels)
    assert result.errors == 0 and ruleproof.verify(loaded(document_of(result)), orders.iloc[:, :3], labels)
    assert [ruleproof.check(text, orders.iloc[:, :3], labels, positive=label).errors for label in "abc"] == [0, 0, 0]
    with pytest.raises(OptionError, match="--positive"):
        ruleproof.check("amount > 3", orders.iloc[:, :3], labels)


def test_a_large_table_is_reviewed_on_a_sample_and_counted_whole(orders, monkeypatch, tmp_path):
    monkeypatch.setattr(reviewing, "_MOST_CELLS", 100)
    monkeypatch.setattr("ruleproof.selection.sampling._MOST_ROWS", 1000)
    for at in range(3):
        orders[at::3].to_parquet(tmp_path / f"{at}.parquet", index=False)
    result = ruleproof.check("country in {NO, CH} and amount > 250", tmp_path)
    assert (
        result.sampled <= 1000 and result.review.edit.errors < 10 < result.errors and ruleproof.verify(result, tmp_path)
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_reads_a_rule_from_a_file(encoding, orders, write, cli):
    table, rule = (
        write(orders.to_csv(index=False)),
        write(f"{POLICY}\r\n or country = é\r\n".encode(encoding), "rule.txt"),
    )
    done = cli("check", f"@{rule}", table, "--json")
    assert (done.status, json.loads(done.out)["errors"]) == (0, 0) and "no category 'é'" in done.err
    assert cli("check", f"@{rule}", table, "--save", rule).status == cli("check", "@nowhere", table).status == 2


def test_basic_conditions_refuse_a_rich_one(orders):
    with pytest.raises(OptionError, match="rich condition"):
        ruleproof.check("amount / items > 3", orders, conditions="basic")


@pytest.mark.parametrize(("rows", "columns", "untried"), [(12_000, 18, False), (500, 60, True)])
def test_an_edit_finds_the_right_pair_among_many(rows, columns, untried):
    x = np.random.default_rng(0).integers(1, 1000, (rows, columns))
    review = ruleproof.check("column3 > column1", x, x[:, 2] > x[:, 1], time_limit=60).review
    assert (review.edit.text, review.edit.errors, review.untried) == ("column3 > column2", 0, untried)


def test_the_cost_that_an_edit_leaves_is_not_called_a_count_of_errors():
    table = {"x": list(range(12)), "y": [1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1]}
    assert "and leave 1 error:" in " ".join(str(ruleproof.check("x > 9", table)).split())
    assert "and leave 2 weighted errors:" in " ".join(str(ruleproof.check("x > 9", table, miss_cost=2)).split())
