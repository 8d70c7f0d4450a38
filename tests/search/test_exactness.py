"""Numbers that floats get wrong, minima that need the heavier proofs, and the limits of time."""

import _thread
import itertools
import random
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from naive import PLANES, Case

import ruleproof
from ruleproof.cli.demo import tic_tac_toe
from ruleproof.families.dnfs import smallest_cover
from ruleproof.runtime.budget import Budget
from ruleproof.solvers.exact import alternative


@pytest.mark.parametrize("rule_class", PLANES)
@pytest.mark.parametrize("seed", range(25))
def test_thin_margins_and_far_scales(rule_class, seed):
    draw = random.Random(seed)
    xs = [draw.randint(-4, 4) for _ in range(6)]
    ys = [f"{x * 10**12 + draw.choice([-1, 0, 0, 1])}e{(6, -12)[seed % 2]}" for x in xs]
    case = Case(
        {"size0": [float(f"{x}e-12") for x in xs], "size1": list(map(float, ys))}, [draw.random() < 0.5 for _ in xs]
    )
    result = ruleproof.learn(case.columns, case.labels, rule_class=rule_class, **case.options)
    assert (result.verdict == "found") == case.fits(rule_class)
    assert result.rule is None or case.accepted_by(result.rule) == case.positives
    assert all(claim.status == "confirmed" for claim in ruleproof.verify(result, case.columns, case.labels).claims)


def test_the_exact_simplex_always_gives_a_certificate():
    kinds = set()
    for seed in range(60):
        rows = np.random.default_rng(seed).integers(-2, 3, (6, 3))
        strict = np.arange(6) % 2 == 0
        multipliers, point = alternative(rows.tolist(), strict.tolist(), Budget())
        kinds.add(multipliers is None)
        if multipliers is None:
            assert (rows @ point >= strict).all()
        else:
            assert min(multipliers) >= 0 and multipliers @ strict > 0 and not (multipliers @ rows).any()
    assert kinds == {True, False}


@pytest.mark.parametrize("rule_class", ["box", "halfspace", "lookup"])
@pytest.mark.parametrize(
    "cells",
    [[2**53, 2**53 + 1], [10**30, 10**30 + 1], [0.1, 0.10000000000000002], [-1.7e308, 1.7e308], [5e-324, 1e-323]],
)
def test_neighbouring_numbers_stay_apart(rule_class, cells, write, tmp_path):
    path = write([("x", "y"), (cells[0], "no"), (cells[1], "yes")])
    ruleproof.learn(path, rule_class=rule_class).save(tmp_path / "model.json")
    model = ruleproof.load(tmp_path / "model.json")
    assert list(model.predict(path)) == ["no", "yes"] and ruleproof.verify(model, path)


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        ([1.9, 3.0], "x > 2.4"),
        ([17, 18], "x > 17"),
        ([17, 19], "x > 18"),
        ([17, 18.5], "x > 18"),
        ([0.5, 1], "x > 0.8"),
        (["2024-01-01", "2024-01-02"], "x > 2024-01-01"),
        ([2e-7, 3e-7], "x > 2.5e-07"),
        ([-4, 5], "x > 0"),
        (["2024-01-01", "2024-01-09"], "x > 2024-01-05"),
    ],
)
def test_thresholds_are_short_and_central(cells, text):
    assert ruleproof.learn({"x": cells}, [0, 1], rule_class="conjunction").text == text


def test_the_specific_halfspace_has_the_widest_margin():
    rule = ruleproof.learn(
        {"x": [0, -3, 2, 5], "y": [0, 0, 4, 5]}, [0, 0, 1, 1], rule_class="halfspace", prefer="specific"
    ).rule
    assert [float(item.weight / rule.bound) for item in rule.weights] == pytest.approx([0.2, 0.4], rel=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_the_cover_proof_alone_matches_brute_force(seed, monkeypatch):
    monkeypatch.setattr(smallest_cover, "smallest", lambda *_: (0.0 for _ in ()))
    draw = random.Random(seed)
    rows = draw.sample(list(itertools.product([0, 1], repeat=4)), 11)
    case = Case({f"flag{at}": [row[at] for row in rows] for at in range(4)}, [at % 2 == 0 for at in range(11)])
    result = ruleproof.learn(case.columns, case.labels, rule_class="dnf")
    assert (
        (result.terms, result.literals)
        == (result.lower_bounds.terms, result.lower_bounds.literals)
        == case.rules("dnf")[case.positives]
    )
    assert all(claim.status == "confirmed" for claim in ruleproof.verify(result, case.columns, case.labels).claims)


def test_tic_tac_toe_has_the_same_minimum_on_any_threads(write):
    boards = tic_tac_toe()
    assert len(boards) == 959
    path = write(boards)
    with ThreadPoolExecutor(2) as pool:
        one, two = pool.map(lambda jobs: ruleproof.learn(path, rule_class="dnf", n_jobs=jobs, time_limit=120), (1, 2))
    assert one.text == two.text and (one.terms, one.literals, one.lower_bounds.literals) == (8, 24, 24)


@pytest.fixture
def hard():
    random = np.random.default_rng(0)
    return random.random((600, 8)), random.random(600) < 0.5


def test_a_timeout_is_unknown_and_never_none(hard):
    result = ruleproof.learn(*hard, rule_class="30-term-dnf", time_limit=1e-6)
    assert (result.verdict, result.rule, result.witness) == ("unknown", None, None)


@pytest.fixture
def ctrl_c():
    """A job in the background starts with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_returns_the_best_rule_so_far(hard, ctrl_c):
    sent = []

    def interrupt_once(status):
        if "at least" in status and not sent:
            sent.append(status)
            _thread.interrupt_main()

    result = ruleproof.learn(*hard, rule_class="dnf", time_limit=600, progress=interrupt_once)
    assert result.interrupted and result.verdict == "found" and result.lower_bounds.terms < result.terms
    assert (result.predict(hard[0]) == hard[1]).all() and "memorises" in str(result)


@pytest.mark.parametrize("rule_class", ["2-cnf", "3-dnf", "2-decision-list", "3-term-dnf", "conjunction", "halfspace"])
def test_witnesses_from_many_rows_are_irreducible(rule_class, hard):
    result = ruleproof.learn(
        bits := np.random.default_rng(1).random((600, 30)) < 0.5, hard[1], rule_class=rule_class, time_limit=120
    )
    assert result.witness.irreducible and len(result.witness.rows) > 1
    assert all(claim.status == "confirmed" for claim in ruleproof.verify(result, bits, hard[1]).claims)


def test_mushroom(public):
    result = ruleproof.learn(public / "tables/mushroom.csv", rule_class="dnf", time_limit=120)
    assert (result.positive, result.terms, result.literals, result.lower_bounds.literals) == ("poisonous", 3, 9, 9)


def test_a_threshold_between_whole_values_is_not_whole_in_a_column_of_decimals():
    assert ruleproof.learn({"x": [0.25, 2, 3]}, [0, 0, 1], rule_class="conjunction").text == "x > 2.5"


@pytest.mark.parametrize("rule_class", ["conjunction", "disjunction", "dnf", "cnf", "2-term-dnf", "2-decision-list"])
@pytest.mark.parametrize("seed", range(4))
def test_of_two_equally_short_rules_the_plainer_is_written(rule_class, seed):
    """Blank squares come only where the other column settles the label, so `!= o` fits as well as `= x`."""
    is_and = rule_class not in ("disjunction", "cnf")
    table = {"square": ["x", "o", "x", "o", "blank"], "on": [1, 1, 0, 0, int(not is_and)]}
    labels = [1, 0, 0, 0, 0] if is_and else [1, 1, 1, 0, 1]
    assert "!=" not in ruleproof.learn(table, labels, positive=1, rule_class=rule_class, seed=seed).text
