"""Separation, alternatives, abstaining and suggestions against enumeration."""

import itertools
from datetime import date

import formulaic
import numpy as np
import pandas as pd
import pytest
from naive import LISTED, WEIGHTED, Case, feasible

import ruleproof


@pytest.mark.parametrize("seed", range(40))
def test_separation(seed):
    random = np.random.default_rng(seed)
    x, labels = random.integers(-1, 2, (7, 2)) * [1, 3], random.random(7) < 0.5
    rows = [tuple(row) for row in (np.column_stack([x, np.ones(7, int)]) * np.where(labels, 1, -1)[:, None]).tolist()]

    def reaches(vector):
        return feasible(frozenset([*((row, False) for row in rows), (tuple(vector), True)]))

    answer = ruleproof.separation({"a": x[:, 0], "b": x[:, 1]}, labels, positive=True)
    assert answer.separated == tuple(at for at, row in enumerate(rows) if reaches(row))
    assert answer.separation == {0: "none", 7: "complete"}.get(len(answer.separated), "quasi-complete")
    direction = [int((answer.direction or {}).get(name, 0)) for name in ("a", "b", "Intercept")]
    assert np.sign(np.dot(rows, direction)).tolist() == [int(at in answer.separated) for at in range(7)]
    if not answer.collinear:
        signs = {
            name: (reaches(unit.tolist()), reaches((-unit).tolist()))
            for name, unit in zip(("a", "b", "Intercept"), np.eye(3, dtype=int), strict=True)
        }
        assert answer.infinite == {
            name: "?" if up and down else "+" if up else "-" for name, (up, down) in signs.items() if up or down
        }


def test_separation_of_frames_and_design_matrices():
    frame = pd.DataFrame({"g": list("aaaabbb"), "x": [1, 2, 3, 4, 1, 3, None], "y": [0, 1, 0, 1, 1, 1, 0]})
    answer = ruleproof.separation(frame.assign(twice=2 * frame.x), "y")
    assert (answer.separated, answer.infinite, answer.columns, answer.collinear) == (
        (4, 5),
        {"g=b": "+"},
        ("g",),
        ("twice",),
    )
    assert answer.notes == ("dropped 1 row with missing cells",)
    labels, design = formulaic.model_matrix("y ~ g + x", frame)
    answer = ruleproof.separation(design, labels)
    assert (answer.infinite, answer.finite, answer.collinear) == ({"g[T.b]": "+"}, ("Intercept", "x"), ())


def boolean_case(seed, rows):
    random = np.random.default_rng(seed)
    points = random.permutation(list(itertools.product([0, 1], repeat=4)))[:rows]
    return Case({f"flag{at}": points[:, at].tolist() for at in range(4)}, [at % 2 == 0 for at in range(rows)])


@pytest.mark.parametrize("seed", range(25))
def test_alternatives_are_all_the_simplest_dnfs(seed):
    case = boolean_case(seed, 3 + seed % 3)
    literals = case.conditions()
    terms = {}
    for size in (1, 2, 3):
        for keys in itertools.combinations(literals, size):
            if (rows := int(np.bitwise_and.reduce([literals[key] for key in keys]))) and not rows & ~case.positives:
                terms[frozenset((name, form == "true") for name, form, _ in keys)] = rows
    count, size = case.rules("dnf")[case.positives]
    wanted = {
        frozenset(some)
        for some in itertools.combinations(terms, count)
        if sum(map(len, some)) == size and np.bitwise_or.reduce([terms[t] for t in some]) == case.positives
    }
    answer = ruleproof.alternatives(case.columns, case.labels, rule_class="dnf", limit=500)
    assert answer.complete and answer.count == len(wanted)
    assert {
        frozenset(frozenset((c.column, c.op == "is true") for c in term) for term in rule.terms)
        for rule in answer.rules
    } == wanted


@pytest.mark.parametrize("rule_class", ["conjunction", "halfspace", "scorecard", "auto"])
def test_twin_causes_are_reported(rule_class):
    columns = {"a": [0, 1, 0, 1], "load": [2, 9, 3, 9], "b": [0, 0, 1, 1]}
    labels = [0, 0, 0, 1]
    answer = ruleproof.alternatives(columns, labels, rule_class=rule_class)
    assert (answer.count, answer.complete, answer.shared, len(answer.interchangeable)) == (2, True, ("b",), 1)
    assert not ruleproof.alternatives(columns, labels, rule_class=rule_class, limit=1).complete
    assert "cannot tell" in str(ruleproof.learn(columns, labels, rule_class="conjunction"))


def split_rows(whole, known, rule_class):
    """The later rows on which rules that fit the first `known` disagree."""
    rows = range(known, len(whole.labels))
    trials = [
        Case(whole.take([*range(known), row]).columns, [*whole.labels[:known], label])
        for row in rows
        for label in (False, True)
    ]
    return [trials[2 * at].fits(rule_class) and trials[2 * at + 1].fits(rule_class) for at in range(len(rows))]


@pytest.mark.parametrize("rule_class", [*LISTED, *WEIGHTED])
@pytest.mark.slow_beyond(8)
def test_abstaining_and_suggesting_match_enumeration(rule_class):
    seen = set()
    for seed in range(24):
        whole = Case.random(seed, rule_class, rows=(9, 9))
        if not (case := whole.take(range(5))).fits(rule_class):
            continue
        fresh, uncertain = whole.take(range(5, 9)).columns, split_rows(whole, 5, rule_class)
        result = ruleproof.learn(case.columns, case.labels, rule_class=rule_class, **case.options)
        assert [answer == "uncertain" for answer in result.predict(fresh, abstain=True)] == uncertain, vars(whole)
        suggestion = ruleproof.suggest(case.columns, case.labels, pool=fresh, rule_class=rule_class, **case.options)
        assert suggestion.determined == (not any(uncertain))
        if not suggestion.determined:
            row = 1 << 5 + suggestion.position
            accepted = [
                whole.accepted_by(rule) & (case.everyone | row) for rule in (suggestion.accepting, suggestion.rejecting)
            ]
            assert accepted == [case.positives | row, case.positives]
        seen.update(uncertain)
    assert seen == {True, False}


@pytest.mark.parametrize(("rule_class", "options"), [("conjunction", 20), ("2-dnf", 4)])
def test_identify_recovers_a_planted_rule(rule_class, options):
    found = ruleproof.identify(
        np.zeros((1, options), bool),
        [False],
        label=lambda row: row["column2"] and not row["column4"],
        rule_class=rule_class,
    )
    assert found.determined and found.result.text == "column2 and not column4" and len(found.asked) < 70


def test_a_saved_model_asks_for_its_training_table(write, cli, tmp_path):
    path = write("x,y\n1,no\n5,yes\n9,yes\n")
    new = write("x\n0\n3\n7\n", "new.csv")
    model = tmp_path / "model.json"
    cli("learn", path, "--class", "box", "--save", model)
    assert "--training" in cli("predict", model, new, "--abstain").err
    assert cli("predict", model, new, "--abstain", "--training", path).out.split()[1:] == ["no", "uncertain", "yes"]


@pytest.mark.parametrize(("rule_class", "label", "text"), [("conjunction", 0, "a and b"), ("disjunction", 1, "a or b")])
def test_alternatives_leave_out_a_constant_that_the_class_lacks(rule_class, label, text):
    table = {"a": [label, label, 1 - label], "b": [label, 1 - label, label], "y": [label] * 3}
    answer = ruleproof.alternatives(table, rule_class=f"monotone-{rule_class}", positive=1)
    assert ([str(rule) for rule in answer.rules], answer.complete) == ([text], True)


@pytest.mark.parametrize("rule_class", ["conjunction", "disjunction", "dnf", "cnf"])
@pytest.mark.parametrize("seed", range(12))
def test_alternatives_with_errors_allowed_are_all_the_simplest(rule_class, seed):
    case, allowed = boolean_case(seed, 3 + seed % 3), 1 + seed % 2
    dual = rule_class in ("disjunction", "cnf")
    count, size = min(size for rows, size in case.rules(rule_class).items() if case.cost(rows) <= allowed)
    literals = {(name, form == "true"): rows for (name, form, _), rows in case.conditions().items()}
    parts = [frozenset(keys) for width in (1, 2, 3) for keys in itertools.combinations(literals, width)]

    def accepted(rule):
        inner, outer = (np.bitwise_or, np.bitwise_and) if dual else (np.bitwise_and, np.bitwise_or)
        return int(outer.reduce([inner.reduce([literals[key] for key in part]) for part in rule]))

    answer = ruleproof.alternatives(case.columns, case.labels, rule_class=rule_class, max_errors=allowed, limit=500)
    assert answer.complete and answer.count == len(answer.rules)
    assert all(case.cost(case.accepted_by(rule)) <= allowed for rule in answer.rules)
    if size:
        rules = (rule for rule in itertools.combinations(parts, count) if sum(map(len, rule)) == size)
        wanted = {frozenset(rule) for rule in rules if case.cost(accepted(rule)) <= allowed}
        listed = [
            frozenset(frozenset((c.column, c.op == "is true") for c in part) for part in rule.parts)
            for rule in answer.rules
        ]
        assert len(listed) == len(wanted) and set(listed) == wanted


def test_thresholds_that_label_the_rows_differently_are_different_alternatives():
    answer = ruleproof.alternatives({"x": [1, 2, 3, 4]}, [0, 1, 0, 1], rule_class="conjunction", max_errors=1)
    assert answer.complete and sorted(map(str, answer.rules)) == ["x > 1", "x > 3"]


@pytest.mark.parametrize("has_pool", [False, True])
def test_identify_asks_about_the_users_own_values(has_pool):
    space = {"v": ["3.10", "3.11", "3.12"], "cache": ["Yes", "No"], "shard": ["007", "010"], "day": [date(2024, 1, 2)]}
    pool = [dict(zip(space, values, strict=True)) for values in itertools.product(*space.values())]
    runs, asked = [pool[0], pool[5], pool[9]], []

    def fails(run):
        asked.append(run)
        return run["v"] == "3.10" and run["cache"] == "Yes"

    found = ruleproof.identify(
        runs, [True, False, False], rule_class="conjunction", pool=pool if has_pool else None, label=fails
    )
    assert found.determined and asked and all(run in pool for run in asked)
    assert found.result.predict(pool).tolist() == [True, True, *[False] * 10]


@pytest.mark.parametrize("values", [("3.1", "3.9", "3.10", "4.2"), ("-o", "-g", "-O", "-s"), ("042", "a", "42", "b")])
def test_values_that_only_the_pool_tells_apart_stay_apart(values):
    pool = [{"v": value} for value in values]
    found = ruleproof.identify([pool[0], pool[1]], [True, False], rule_class="dnf", pool=pool, label=lambda run: False)
    assert found.determined and [run for run, _ in found.asked] in (pool[2:], pool[:1:-1])


def test_a_suggestion_from_a_file_has_numbers_unless_their_spelling_would_be_lost(write):
    answer = ruleproof.suggest(write("n,shard,y\n1,007,0\n2,010,1\n"), rule_class="conjunction")
    assert answer.row in ({"n": 1, "shard": "010"}, {"n": 2, "shard": "007"})
