"""`auto` with rich conditions: it finds them where they are real, and only there."""

import math
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from naive import SEEDS

import ruleproof
from ruleproof.api.pictures import figures_of
from ruleproof.cli.demo import orders
from ruleproof.conditions.prefixes import PrefixOp
from ruleproof.conditions.sameness import SamenessOp
from ruleproof.features.criteria import information
from ruleproof.features.pairs import pair_ranks
from ruleproof.guarantees.prior import PRIORS
from ruleproof.model.rules import Dnf
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op
from ruleproof.model.rules.quantities import CALENDAR, Derivation, Quantity
from ruleproof.selection import screening
from ruleproof.sklearn import RuleClassifier
from ruleproof.table.table import Column, Kind, Table

AMPLE = 60  # seconds, so that a search ends by its work and not by a busy machine's clock
FLIPPED = (3, 40, 41, 200, 333)


def shipments(seed, rows):
    random = np.random.default_rng(seed)
    ordered = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 365 * 24, rows), "h")
    return pd.DataFrame(
        {
            "ordered": ordered,
            "shipped": ordered + pd.to_timedelta(random.integers(0, 8 * 24, rows), "h"),
            "debt": random.integers(0, 60, rows) * 500,
            "income": random.integers(20, 100, rows) * 1000,
            "billing": random.choice(list("ABCDEFGHIJKL"), rows),
            "delivery": random.choice(list("ABCD"), rows),
            "sku": [
                f"{kind}-{number}"
                for kind, number in zip(
                    random.choice(["HAZ", "TOY", "ELE"], rows), random.integers(0, 40, rows), strict=True
                )
            ],
        }
    )


PLANTED = [
    "debt / income > 0.4",
    "shipped - ordered > 5",
    "billing same as delivery",
    'sku starts with "HAZ-" and debt > 10000',
    "billing in {A, F, K} and income > 50000",
    "weekday(ordered) >= Sat and hour(ordered) >= 12",
    "weekday(ordered) in {Mon, Wed, Sun} or debt > 20000",
]


def labelled_by(text, frame):
    return ruleproof.check(text, frame, np.arange(len(frame)) % 2).predict(frame)


@pytest.mark.parametrize("text", PLANTED)
@pytest.mark.slow_beyond(1)
def test_a_planted_rich_rule_and_its_flipped_rows_come_back(text):
    frame, fresh = shipments(0, 1500), shipments(1, 1500)
    labels = labelled_by(text, frame)
    labels[list(FLIPPED)] ^= 1
    result = ruleproof.learn(frame, labels, time_limit=AMPLE)
    assert (result.conditions, result.exceptions.rows) == ("rich", FLIPPED)
    assert result.literals == ruleproof.check(text, frame, labels).literals
    assert np.mean(result.predict(fresh[list(result.rule.columns)]) == labelled_by(text, fresh)) > 0.995
    assert all(tried.conditions == "basic" for tried in result.classes)
    assert ruleproof.verify(result, frame, labels)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow_beyond(1)
def test_a_plain_rule_stays_plain_and_noise_stays_noise(seed):
    frame, random = shipments(seed, 800), np.random.default_rng(seed)
    noise = random.random(800) < 0.15
    plain = ruleproof.learn(frame, ((frame.debt > 12000) & (frame.income <= 70000)) ^ noise, time_limit=AMPLE)
    assert (plain.conditions, plain.literals) == ("basic", 2) and ruleproof.learn(frame, noise).no_pattern


def test_a_named_class_and_a_request_for_basic_conditions_keep_to_those():
    frame = shipments(0, 300)
    labels = labelled_by(PLANTED[0], frame)
    for options in ({"rule_class": "dnf", "prefer": "any"}, {"conditions": "basic"}):
        result = RuleClassifier(time_limit=2, **options).fit(frame, labels).result_
        assert result.rule.is_basic and result.conditions == "basic"


@pytest.mark.parametrize("aim", [{"max_errors": 5}, {"min_precision": 0.95}, {"max_conditions": 1}, {"balanced": True}])
@pytest.mark.slow_beyond(1)
def test_every_aim_of_auto_has_rich_conditions(aim):
    frame = shipments(0, 600)
    labels = labelled_by(PLANTED[2], frame)
    labels[list(FLIPPED)] ^= 1
    result = ruleproof.learn(frame, labels, time_limit=4, **aim)
    assert PLANTED[2] in result.text and not ruleproof.verify(result, frame, labels, time_limit=5).refuted


@pytest.mark.slow
def test_a_ratio_is_found_among_many_columns():
    x = np.random.default_rng(0).lognormal(size=(1000, 60)).round(2) + 0.01
    result = ruleproof.learn(x, x[:, 41] / x[:, 7] > 0.4001, time_limit=AMPLE)
    assert (result.literals, result.errors, set(result.rule.columns)) == (1, 0, {"column42", "column8"})
    assert result.untried and "most promising" in str(result)


def test_a_streamed_table_gives_the_same_rule(tmp_path):
    frame = shipments(0, 900)
    frame["late"] = labelled_by(PLANTED[0], frame)
    for at in range(3):
        frame[300 * at : 300 * (at + 1)].to_parquet(tmp_path / f"{at}.parquet", index=False)
    for options in ({}, {"rule_class": "conjunction", "conditions": "rich"}):
        result = ruleproof.learn(tmp_path, time_limit=AMPLE, **options)
        assert (result.text, result.errors) == (PLANTED[0], 0) and ruleproof.verify(result, tmp_path)


@pytest.mark.slow
def test_the_demo_recovers_its_list(write):
    result = ruleproof.learn(write(orders()), time_limit=AMPLE)
    assert (result.literals, result.errors) == (7, 6) and "debt / income > 0.4" in result.text
    assert result.guarantee.error_at_most < 0.02


def test_the_report_draws_what_the_rule_tests(tmp_path):
    frame = shipments(0, 300)
    result = ruleproof.check(" or ".join(PLANTED[:3] + PLANTED[4:6]), frame, labelled_by(PLANTED[0], frame))
    titles = [axes.get_title("left") for axes in figures_of(result, result._source, show_rows=True)["columns"].axes]
    assert titles == [
        "debt / income",
        "shipped - ordered",
        "billing same as delivery",
        "billing",
        "income",
        "weekday(ordered)",
        "hour(ordered)",
    ]
    result.report(tmp_path / "page.html", show_rows=True)
    assert (tmp_path / "page.html").read_text().count("<svg") + (tmp_path / "page.html").read_text().count("<img") == 2


POOLS = [
    [0.1, 0.2, 0.3, 0.4, 5, 12.5, -1, 0, math.nan],
    [0.1 + 0.2, 0.3, 1 / 3, 1, 3, 0.4 * 3, 1e-320, 2e-320, 1e300, -1e300],
    [2**62, 2**62 + 1, 3, -(2**62), 1],
    [10**30, 10**30 + 1, 0.5, 2 * 10**30 + 2],
]


@pytest.mark.parametrize("derived", [Derivation.DIFFERENCE, Derivation.RATIO])
def test_pairs_are_ranked_as_their_fractions_are(derived):
    for seed in SEEDS:
        draw = random.Random(seed)
        cells = [
            np.array(draw.choices(pool, k=40), object if 10**30 in pool else None) for pool in draw.choices(POOLS, k=2)
        ]
        table = Table((Column("a", Kind.NUMBER), Column("b", Kind.NUMBER)), cells, 40)
        values = []
        for a, b in zip(cells[0].tolist(), cells[1].tolist(), strict=True):
            if a != a or b != b or (derived is Derivation.RATIO and b <= 0):
                values.append(None)
            else:
                a, b = Fraction(repr(a)), Fraction(repr(b))
                values.append(a / b if derived is Derivation.RATIO else a - b)
        in_order = [*sorted(set(values) - {None}), None]
        codes, rows = pair_ranks(Quantity("a", derived, "b"), table)
        assert (
            codes.tolist() == [in_order.index(value) for value in values]
            and [values[row] for row in rows] == in_order[:-1]
        )


@pytest.mark.parametrize("seed", range(6))
def test_the_best_split_is_that_of_trying_each(seed):
    random = np.random.default_rng(seed)
    bins, is_coded = random.integers(0, 5, (7, 60)).astype(np.uint8), random.random(7) < 0.5
    columns = tuple(Column(f"x{at}", Kind.BOOLEAN if coded else Kind.NUMBER) for at, coded in enumerate(is_coded))
    rows, among = (
        screening.Labelled(Table(columns, bins, 60), random.integers(0, 3, 60), random.uniform(1, 2, 60)),
        random.permutation(60)[:40],
    )

    def nats(chosen):
        weights = [rows.weights[chosen][rows.labels[chosen] == label].sum() for label in range(3)]
        return -sum(weight * math.log(weight / sum(weights)) for weight in weights if weight)

    def gain(own, first, last):
        inside = (own[among] >= first) & (own[among] <= last)
        return nats(among) - nats(among[inside]) - nats(among[~inside])

    binned = screening._BinnedCandidates(bins, [Quantity(column.name) for column in columns], rows, 5)
    sums = binned.sums(among)
    gains = binned.best_gains(sums, sums.scores(information))
    for at, own in enumerate(bins):
        best = max(gain(own, first, last) for last in range(5) for first in ({0, last} if is_coded[at] else {0}))
        assert gains[at] == pytest.approx(best)


def test_the_prior_of_single_rich_conditions_adds_up_to_less_than_its_share():
    """A pointer stands for any of the rows, of which there is one here."""
    conditions = [Condition(a, op, other=b) for a in "ab" for b in "ab" for op in (SamenessOp.SAME, SamenessOp.DIFFERS)]
    for column, (part, values) in ((column, own) for column in "ab" for own in CALENDAR.items()):
        for value in values:
            tests = [(op, gaps) for op in COMPARISONS for gaps in (False, True)] + [(Op.EQ, False), (Op.NE, False)]
            conditions += [Condition.on(Quantity(column, part), op, value, or_missing=gaps) for op, gaps in tests]
    conditions += [
        Condition(column, op, "x-" * count)
        for column in "ab"
        for op in (PrefixOp.STARTS, PrefixOp.NOT_STARTS)
        for count in range(1, 50)
    ]
    one_condition = 1 / 4 / 6 / 6  # the form, one term, and one literal
    total = sum(math.exp(-PRIORS[2](Dnf(((own,),)), 2, 1).nats) for own in conditions) / one_condition
    assert 0.05 < total < 0.09 and PRIORS[1](Dnf(((conditions[0],),)), 2, 1).nats == math.inf
