"""A column that names or counts the rows stays out of rules, but for its prefix."""

import numpy as np
import pandas as pd
import pytest
from tampering import document_of, loaded

import ruleproof
from ruleproof.sklearn import RuleClassifier

ROWS = 60
SORTED = pd.DataFrame({"seen": np.arange(1, ROWS + 1), "age": np.arange(ROWS) % 7, "y": np.arange(ROWS) // 30})


def columns_of(result):
    return [column.name for column in result.schema.columns]


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("form", ["frame", "floats", "csv", "parquet"])
def test_a_count_of_the_rows_is_an_identifier_whatever_its_name(form, first, tmp_path):
    table = SORTED.assign(seen=np.arange(first, first + ROWS, dtype=float if form == "floats" else int))
    if form in ("csv", "parquet"):
        for at in (0, 1):
            getattr(table[30 * at : 30 * at + 30], f"to_{form}")(tmp_path / f"{at}.{form}", index=False)
        table = tmp_path
    result = ruleproof.learn(table)
    assert (columns_of(result), result.schema.identifier) == (["age"], "seen") and "--ordered" in result.notes[0]


def test_a_shuffled_count_needs_the_name_of_one():
    shuffled = SORTED.sample(frac=1, random_state=0)
    assert columns_of(ruleproof.learn(shuffled.rename(columns={"seen": "No."}))) == ["age"]
    assert ruleproof.learn(shuffled).text == "seen > 30"


def test_where_a_count_is_kept():
    X, y = SORTED[["seen", "age"]], SORTED.y
    results = [
        ruleproof.learn(SORTED, ordered=["seen"]),
        ruleproof.learn(SORTED, ignore=["age"]),
        ruleproof.learn(SORTED, rule_class="box"),
        ruleproof.learn(SORTED[:49]),
        ruleproof.learn(X.to_numpy(object), y),
        RuleClassifier().fit(X, y).result_,
    ]
    assert all(result.text.endswith(" > 30") for result in results)


def parcels(rows, spelling="{kind}-{at:05}"):
    kinds = np.random.default_rng(0).choice(["HAZ", "STD", "FOO"], rows)
    codes = [spelling.format(kind=kind, at=at) for at, kind in enumerate(kinds)]
    return pd.DataFrame({"sku": codes, "kg": np.arange(rows) % 7, "y": kinds == "HAZ"})


@pytest.mark.parametrize(
    ("rows", "spelling", "prefix"), [(300, "EU/{kind}_{at}", "EU/HAZ_"), (25_000, "{kind}-{at}-x", "HAZ-")]
)
def test_the_prefix_of_an_identifier_is_found(rows, spelling, prefix):
    table = parcels(rows, spelling)
    result = loaded(document_of(ruleproof.learn(table)))
    assert result.text == f'sku starts with "{prefix}"' and ruleproof.verify(result, table)
    assert ruleproof.check(result.text, table).rule == result.rule
    (answers,) = result.predictions({"sku": [f"{prefix}new", "other", None]})
    assert answers.labels.tolist() == [True, False, False] and answers.identifiers[0] == f"{prefix}new"


def test_only_the_prefix_of_an_identifier_can_be_typed():
    table = parcels(300)
    assert ruleproof.check('sku starts with "H"', table).errors == 0
    for rule in ("sku = HAZ-00003", 'sku starts with "HAZ-0"'):
        with pytest.raises(ruleproof.RuleproofError, match="--categorical"):
            ruleproof.check(rule, table)
        assert ruleproof.check(rule, table, categorical=["sku"]).rule is not None
    assert columns_of(ruleproof.learn(table, conditions="basic")) == ["kg"]


def test_a_named_count_with_rows_deleted_is_an_identifier():
    numbers = [at for at in range(1, 200) if at % 9]
    result = ruleproof.learn({"No": numbers, "a": [at % 3 for at in numbers], "y": [at > 100 for at in numbers]})
    assert [column.name for column in result.schema.columns] == ["a"]
