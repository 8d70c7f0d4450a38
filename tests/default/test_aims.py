"""The user's own aim, against brute force: limits on size, directions, the cost of a miss, and precision."""

import random
from fractions import Fraction

import numpy as np
import pytest
from naive import BOOLEAN_CLASSES, LISTED, SEEDS, WEIGHTED, Case, feasible
from tampering import edited, statuses

import ruleproof
from ruleproof import OptionError
from ruleproof.checkers.families import conjunctions
from ruleproof.sklearn import RuleClassifier

XOR = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]}
DIRECTED_CLASSES = [name for name in BOOLEAN_CLASSES if "list" not in name and "monotone" not in name]
FEW_SEEDS = SEEDS[: len(SEEDS) // 2]


def learn(case, rule_class, **options):
    return ruleproof.learn(case.columns, case.labels, rule_class=rule_class, time_limit=60, **case.options, **options)


def check_against(sizes, case, result, sizes_on):
    """`sizes` has every rule that was allowed. `sizes_on` gives the same for a part of the table."""
    fewest = min(map(case.cost, sizes))
    simplest = min(size for rows, size in sizes.items() if case.cost(rows) == fewest)
    assert result.verdict == ("none" if fewest else "found")
    assert case.accepted_by(result.rule) in sizes
    assert (result.errors, result.lower_bounds.errors) == (fewest, fewest)
    assert (result.terms, result.literals) == simplest == (result.lower_bounds.terms, result.lower_bounds.literals)
    if fewest:
        rows = result.witness.rows
        assert result.witness.irreducible and case.take(rows).positives not in sizes_on(case.take(rows))
        for dropped in rows if len(rows) > 1 else ():
            rest = case.take([row for row in rows if row != dropped])
            assert rest.positives in sizes_on(rest)
    assert set(statuses(result, case.columns, case.labels).values()) == {"confirmed"}


@pytest.mark.parametrize("rule_class", [name for name in LISTED if name != "monotone-disjunction"])
@pytest.mark.slow_beyond(7)
def test_a_limit_on_conditions(rule_class):
    for seed in FEW_SEEDS:
        case, most = Case.random(seed, rule_class, rows=(5, 9)), seed % 4
        result = learn(case, rule_class, best_fit=True, max_conditions=most)
        check_against(
            case.rules_within(rule_class, most),
            case,
            result,
            lambda part, most=most: part.rules_within(rule_class, most),
        )


def test_the_rule_within_a_limit_may_need_more_terms_than_the_simplest():
    """One term fits, with three literals. Two terms fit with one each."""
    x = np.array([[1, 0, 1, 1, 1], [0, 1, 1, 1, 1], [0, 0, 0, 1, 1], [0, 0, 1, 0, 1], [0, 0, 1, 1, 0]])
    sizes = [
        ruleproof.learn(x, [1, 1, 0, 0, 0], rule_class="dnf", max_conditions=most).rule.size for most in (None, 3, 2)
    ]
    assert sizes == [(1, 3), (1, 3), (2, 2)]


@pytest.mark.parametrize("rule_class", WEIGHTED)
def test_a_limit_on_weights(rule_class):
    for seed in FEW_SEEDS:
        case, most = Case.random(seed, rule_class, rows=(4, 6)), seed % 3
        result = learn(case, rule_class, best_fit=True, max_conditions=most)
        fits = case.fits(rule_class) and case.fewest_weights(rule_class) <= most
        assert result.verdict == ("found" if fits else "none") and result.literals <= most
        verification = ruleproof.verify(result, case.columns, case.labels)
        assert verification.confirmed and result.errors == result.lower_bounds.errors


@pytest.mark.parametrize("rule_class", ["conjunction", "disjunction", "monotone-conjunction"])
def test_branching_over_short_terms_agrees_with_brute_force(rule_class, monkeypatch):
    monkeypatch.setattr(conjunctions, "_FEW_ERRORS", -1)
    for seed in FEW_SEEDS:
        case, most = Case.random(seed, rule_class, rows=(6, 10), weighted=True), seed % 3
        result = learn(case, rule_class, best_fit=True, max_conditions=most, sample_weight=case.weights)
        table = case.columns, case.labels
        assert set(statuses(result, *table, sample_weight=case.weights).values()) == {"confirmed"}
        forged = edited(result, {"rule": None, "lower_bounds.errors": result.errors + 1, "evidence": {}})
        assert statuses(forged, *table, sample_weight=case.weights)["errors"] == "refuted"


def with_directions(case, seed):
    draw = random.Random(seed)
    case.directions = {name: draw.choice([1, -1]) for name in case.columns if not name.startswith("kind")}
    return {
        way: [name for name, own in case.directions.items() if own == sign]
        for way, sign in (("increasing", 1), ("decreasing", -1))
    }


@pytest.mark.parametrize("rule_class", DIRECTED_CLASSES)
def test_directions(rule_class):
    for seed in FEW_SEEDS:
        case = Case.random(seed, rule_class, rows=(5, 9))
        result = learn(case, rule_class, best_fit=True, **with_directions(case, seed))
        check_against(case.rules(rule_class), case, result, lambda part: part.rules(rule_class))


def test_directions_of_a_scorecard():
    """With every condition's points at 0 or above, the rows can be fitted just if some card that complies fits."""
    verdicts = set()
    for seed in SEEDS:
        case = Case.random(seed, "scorecard", rows=(4, 6))
        result = learn(case, "scorecard", best_fit=True, **with_directions(case, seed))
        allowed = sorted(case.splits() - {0, case.everyone})
        signs = [1 if label else -1 for label in case.labels]
        fitting = [
            ((*(sign * (rows >> row & 1) for rows in allowed), sign), sign < 0) for row, sign in enumerate(signs)
        ]
        not_negative = [((*(int(own == rows) for own in allowed), 0), False) for rows in allowed]
        assert (result.verdict == "found") == feasible(frozenset(fitting + not_negative)), vars(case)
        for award in result.rule.awards:
            passing = case.passing(award.condition)
            assert (passing if award.points > 0 else case.everyone ^ passing) in allowed
        assert set(statuses(result, case.columns, case.labels).values()) == {"confirmed"}
        verdicts.add(result.verdict)
    assert verdicts == {"found", "none"}


def test_a_model_that_drops_or_breaks_its_restrictions_is_refuted():
    directed = ruleproof.learn(XOR, rule_class="dnf", increasing="a")
    short = ruleproof.learn(XOR, rule_class="dnf", max_conditions=3)
    free = ruleproof.learn(XOR, rule_class="dnf")
    assert (directed.verdict, short.verdict, free.verdict) == ("none", "none", "found")
    forgeries = [
        edited(directed, {"increasing": []}),
        edited(short, {"max_conditions": 4}),
        edited(free, {"max_conditions": 3}),
        edited(free, {"decreasing": ["b"]}),
    ]
    assert [statuses(forged, XOR)["verdict"] for forged in forgeries] == ["refuted"] * 4


@pytest.mark.parametrize("cost", [3, 0.25, 1.1])
@pytest.mark.parametrize("rule_class", ["conjunction", "2-clause-cnf", "dnf", "depth-2-tree"])
def test_the_cost_of_a_miss(rule_class, cost):
    for seed in FEW_SEEDS:
        case = Case.random(seed, rule_class, rows=(5, 9), weighted=True)
        weights = case.weights
        result = learn(case, rule_class, best_fit=True, miss_cost=cost, sample_weight=weights)
        hits = sum(
            weight for row, weight in enumerate(weights) if (case.accepted_by(result.rule) & case.positives) >> row & 1
        )
        case.weights = [
            w * (Fraction(str(cost)) if label else 1) for w, label in zip(weights, case.labels, strict=True)
        ]
        assert result.errors == result.lower_bounds.errors == float(case.fewest_errors(rule_class))
        assert result.confusion.true_positives == hits
        assert set(statuses(result, case.columns, case.labels, sample_weight=weights).values()) == {"confirmed"}


def test_a_cost_of_many_digits_is_rounded_and_says_so():
    table = {"x": [0] * 5 + [1] * 5, "y": [0] * 9 + [1]}
    result = ruleproof.learn(table, rule_class="conjunction", best_fit=True, miss_cost=40 / 9, balanced=True)
    assert result.text == "x" and result.errors == pytest.approx(4 * 5 / 9) and 0 < result.rounding < 1e-9
    assert set(statuses(result, table).values()) == {"confirmed"}


@pytest.mark.parametrize("options", [{"balanced": True}, {"miss_cost": 20}, {"balanced": True, "miss_cost": 2}])
def test_precision_counts_rows_whatever_errors_cost(options):
    table = {"x": [1] * 100 + [0] * 900, "y": [1] * 10 + [0] * 990}
    result = ruleproof.learn(table, rule_class="conjunction", best_fit=True, **options)
    assert (result.precision, result.recall, result.confusion.false_positives) == (0.1, 1, 90)
    assert ruleproof.verify(result, table) and statuses(edited(result, {"precision": 0.9}), table)["rule"] == "refuted"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule_class": "2-decision-list", "increasing": "a"}, "2-decision-list takes neither"),
        ({"rule_class": "tree", "decreasing": "a"}, "tree takes neither"),
        ({"rule_class": "lookup", "max_conditions": 3}, "lookup .* --max-conditions"),
        ({"rule_class": "lookup", "min_precision": 0.5}, "lookup takes no --min-precision"),
        ({"rule_class": "monotone-conjunction", "decreasing": "a"}, "no --decreasing"),
        ({"increasing": "a", "decreasing": ["a"]}, "both"),
        ({"increasing": "aa"}, "'aa'"),
        ({"increasing": "a", "categorical": "a"}, "holds categories"),
        ({"max_conditions": -1}, "from 0 up"),
        ({"miss_cost": 0}, "cost of a miss"),
        ({"min_precision": 90}, "at most 1"),
        ({"min_precision": 0.9, "max_errors": 1}, "two aims"),
        ({"max_conditions": 2, "prefer": "specific"}, "specific"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(options, message):
    with pytest.raises(OptionError, match=message):
        ruleproof.learn(XOR, **options)


@pytest.fixture
def graded():
    """Of each grade's 100 rows, these many are positive."""
    positives = {"a": 95, "b": 80, "c": 40, "d": 5}
    return {
        "grade": [grade for grade in positives for _ in range(100)],
        "y": [row < count for count in positives.values() for row in range(100)],
    }


@pytest.mark.parametrize("rule_class", ["auto", "dnf", "conjunction", "tree", "scorecard"])
@pytest.mark.parametrize(("least", "found"), [(0.95, 95), (0.875, 175), (0.7, 215), (0.3, 220)])
def test_the_highest_recall_at_a_precision(rule_class, least, found, graded):
    result = ruleproof.learn(graded, positive=True, rule_class=rule_class, min_precision=least)
    assert result.precision >= least and result.confusion.true_positives == found
    assert statuses(result, graded)["precision"] == "confirmed"
    assert statuses(edited(result, {"min_precision": 0.99}), graded)["precision"] == "refuted"


def test_a_precision_out_of_reach_gives_false_and_the_best_seen(graded):
    result = ruleproof.learn(graded, positive=True, min_precision=0.99)
    assert result.text == "false" and "95" in result.remarks[0] and not result.no_pattern


@pytest.mark.parametrize(
    ("aim", "accepted"),
    [({}, "ab"), ({"max_conditions": 1}, "abc"), ({"miss_cost": 0.1}, "a"), ({"min_precision": 0.9}, "a")],
)
def test_the_estimator_takes_the_aims(aim, accepted, graded):
    model = RuleClassifier(**aim).fit([[grade] for grade in graded["grade"]], graded["y"])
    assert model.predict([[grade] for grade in "abcd"]).tolist() == [grade in accepted for grade in "abcd"]


def test_auto_keeps_to_directions():
    x = np.random.default_rng(0).integers(0, 10, (500, 2))
    labels = (x[:, 0] > 3) & (x[:, 0] < 9) & (x[:, 1] < 6)
    model = RuleClassifier(increasing=["column1"], decreasing=["column2"]).fit(x, labels)
    assert model.result_.text == "column1 > 3 and column2 <= 5"
