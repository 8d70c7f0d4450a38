"""`segments`: the best score against brute force, what is listed, and what is not."""

import json
import math
import random

import dask.dataframe
import numpy as np
import pandas as pd
import pytest
from naive import SEEDS, Case
from naive_rich import RichCase
from scipy.stats import beta, hypergeom

import ruleproof
from ruleproof import DataError, OptionError
from ruleproof.features.cuts import Literal
from ruleproof.guarantees.significance import Counts, conditions_on, log_fisher
from ruleproof.model.classes import DerivedConditions
from ruleproof.queries.segments import listing, proof
from ruleproof.queries.segments.space import NOTHING, SegmentSpace
from ruleproof.runtime.budget import Budget
from ruleproof.sources.opening import Resources, open_source
from ruleproof.table.options import ReadOptions
from ruleproof.table.roles import Roles
from ruleproof.table.table import Column, Kind

AMPLE = 60  # seconds, so that a search ends by its work and not by a busy machine's clock


def score(p, n, positives, rows):
    def f(p, n):
        return p * math.log(p / n) + (n - p) * math.log(1 - p / n) if 0 < p < n else 0

    return f(p, n) + f(positives - p, rows - n) - f(positives, rows) if p * rows > positives * n else 0


def weight_of(case, rows):
    return sum(weight for row, weight in enumerate(case.weights) if rows >> row & 1)


def best_score(case, most, left):
    whole = weight_of(case, left & case.positives), weight_of(case, left)
    terms = case.terms(set(case.conditions().values()), most)
    return max(
        score(weight_of(case, rows & left & case.positives), weight_of(case, rows & left), *whole) for rows in terms
    )


@pytest.mark.parametrize("kind", [Case, RichCase])
def test_the_ceiling_is_the_best_score_among_the_rows_left(kind):
    checked = 0
    for seed in SEEDS:
        case, most = kind.random(seed, "segments", rows=(8, 10), weighted=True), 1 + seed % 4
        case.weights = [60 * weight + row for row, weight in enumerate(case.weights)]
        options = {"conditions": "basic"} | case.options
        result = ruleproof.segments(
            case.columns, case.labels, sample_weight=case.weights, max_conditions=most, **options
        )
        left = case.everyone
        for segment in result.segments:
            rows = left & case.accepted_by(segment.rule)
            assert segment.score_at_most == pytest.approx(best_score(case, most, left)), vars(case)
            assert (segment.positives, segment.rows) == (weight_of(case, rows & case.positives), weight_of(case, rows))
            assert segment.score == pytest.approx(
                score(segment.positives, segment.rows, weight_of(case, left & case.positives), weight_of(case, left))
            )
            assert segment.literals <= most and (
                kind is RichCase or segment.score == pytest.approx(segment.score_at_most)
            )
            left, checked = left & ~rows, checked + 1
    assert checked > len(SEEDS)


def random_space(seed, rich=None):
    draw = np.random.default_rng(seed)
    x = np.where(draw.random(150) < 0.1, np.nan, draw.integers(0, 25, 150))
    columns = {
        "x": x,
        "y": draw.integers(0, 20, 150),
        "kind": draw.choice(list("abcdef"), 150),
        "flag": draw.random(150) < 0.5,
    }
    labels = draw.random(150) < np.where((x > 8) & (columns["y"] < 12) & np.isin(columns["kind"], ["a", "d"]), 0.8, 0.2)
    source = open_source(columns, Roles(labels), ReadOptions(), Resources())
    space = SegmentSpace(source.task(True).examples(source.batch), rich)
    space.take_away(draw.random(150) < 0.1)
    return space


def every_literal(space):
    return [Literal(feature, cut) for feature, top in enumerate(space.features.top) for cut in range(top)]


@pytest.mark.parametrize("seed", range(4))
def test_the_best_cut_on_each_feature_is_that_of_trying_each(seed):
    space, given = random_space(seed), [Literal(0, 15)]
    best, cuts = space.best_cuts(np.flatnonzero(space.rows_of(given)), space.statistics, space.criterion)
    for feature, top in enumerate(space.features.top):
        scores = [space.scored([*given, Literal(feature, cut)]).score for cut in range(top)]
        assert best[feature] == pytest.approx(max(scores)) == scores[cuts[feature]]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("sets", [False, True])
def test_branch_and_bound_with_no_first_guess_and_wide_spans(seed, sets, monkeypatch):
    monkeypatch.setattr(proof, "_SPANS_A_FEATURE", 2)
    space = random_space(seed, DerivedConditions() if sets else None)
    singles = np.array([space.passing(own) & space.left for own in every_literal(space)])
    kinds = space.examples.table.cells("kind")
    pairs = [(np.isin(kinds, [a, b]) & space.left) for a in range(6) for b in range(a)] if sets else []
    counts = set()
    for first in [*(one & other for at, one in enumerate(singles) for other in singles[: at + 1]), *pairs]:
        rows = singles & first
        counts |= set(zip((rows & space.examples.labels).sum(axis=1).tolist(), rows.sum(axis=1).tolist(), strict=True))
    best = max(score(*own, *space.whole) for own in counts)
    searched = proof.Proof(space, 3, NOTHING)
    assert not searched.aim_at(0, Budget(work=1e-9)) and searched.ceiling >= best
    assert searched.aim_at(best + 2, Budget(work=9)) and searched.ceiling == best + 2
    assert searched.aim_at(0, Budget(work=9)) and searched.best.score == pytest.approx(best) == searched.ceiling


def test_the_tail_is_the_hypergeometric_one():
    draw = random.Random(0)
    for _ in range(200):
        rows = draw.choice([20, 1000, 10**6])
        positives, inside = draw.randint(1, rows - 1), draw.randint(1, rows - 1)
        least = positives * inside // rows + 1
        hits = min(positives, inside, least + draw.randrange(40))
        exact = hypergeom.logsf(hits - 1, rows, positives, inside)
        assert log_fisher(Counts(hits, inside), Counts(positives, rows)) == pytest.approx(exact, abs=1e-6)


def test_each_column_is_priced_for_all_its_conditions():
    for seed in SEEDS:
        case = Case.random(seed, "prices")
        for name, cells in case.columns.items():
            kind = {"kind": Kind.CATEGORICAL, "flag": Kind.BOOLEAN, "size": Kind.NUMBER}[name[:4]]
            column = Column(name, kind, None in cells, tuple(set(cells)) if kind is Kind.CATEGORICAL else ())
            different = {rows for key, rows in case.conditions().items() if key[0] == name} - {0, case.everyone}
            assert len(different) <= conditions_on(column, len(set(cells) - {None}))


def requests(seed, rows, *, planted=True):
    draw = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "version": draw.choice(["4.9", "4.10.1", "5.0-rc"], rows),
            "region": draw.choice(list("abcdefgh"), rows),
            "payload": draw.lognormal(5, 1, rows).round(1),
            "retries": draw.integers(0, 4, rows),
        }
    )
    causes = [(frame.version == "5.0-rc") & (frame.region == "c"), frame.payload > 800]
    return frame.assign(failed=draw.random(rows) < (np.select(causes, [0.45, 0.2], 0.02) if planted else 0.05))


@pytest.fixture(scope="module")
def frame():
    return requests(0, 12_000)


@pytest.fixture(scope="module")
def result(frame):
    return ruleproof.segments(frame, time_limit=AMPLE)


def check_both_causes(result, frame):
    first, second = result.segments
    assert first.text == "version = 5.0-rc and region = c" and second.rule.columns == ("payload",)
    assert second.literals == 1 and 700 < second.rule.conditions[0].value < 900 and result.nothing_else
    taken = (frame.version == "5.0-rc") & (frame.region == "c")
    for segment, rows in ((first, taken), (second, ~taken & (frame.payload > second.rule.conditions[0].value))):
        assert (segment.rows, segment.positives) == (rows.sum(), frame.failed[rows].sum())


def test_each_cause_is_listed_once(result, frame):
    check_both_causes(result, frame)
    first = result.segments[0]
    assert first.lift == pytest.approx(first.rate / ((result.positives - first.positives) / (result.rows - first.rows)))
    assert first.share == first.positives / frame.failed.sum() and "an association, not a cause" in str(result)


def test_the_p_value_and_the_lower_limit_pay_for_the_search(frame):
    small = frame[:1500]
    first = ruleproof.segments(small, conditions="basic", max_conditions=3, confidence=0.9, limit=1).segments[0]
    share = 2 / 3 / (4 * 6) / (4 * 16)  # two orders, one of three sizes, and of four columns one with 6 or 16 tests
    assert first.p_value == pytest.approx(
        hypergeom.sf(first.positives - 1, 1500, small.failed.sum(), first.rows) / share
    )
    assert first.rate_at_least == pytest.approx(
        beta.ppf(0.1 * share, first.positives, first.rows - first.positives + 1)
    )


def test_noise_gives_nothing_and_says_what_could_have_been_seen():
    results = [ruleproof.segments(requests(seed, 600, planted=False), time_limit=2) for seed in range(20)]
    assert sum(bool(result.segments) for result in results) <= 1
    assert "Nothing stands out" in str(results[0]) and [own.rows for own in results[0].detectable] == [6, 30, 120]


@pytest.mark.parametrize("fewer", [0, 1])
def test_the_smallest_effect_is_just_enough(fewer):
    flag, labels = np.arange(1000) < 50, np.arange(1000) % 10 == 0
    needed = round(50 * ruleproof.segments({"flag": flag}, labels).detectable[1].rate) - fewer
    labels = (np.arange(1000) < needed) | (np.arange(1000) >= 900 + needed)
    assert len(ruleproof.segments({"flag": flag}, labels).segments) == 1 - fewer


def test_a_value_of_a_set_must_be_significant_too():
    positives = {"h3": 9, "h17": 9, "h9": 4}  # of ten rows each; h9 adds to the score, but chance could give it
    hosts = [f"h{at}" for at in range(30) for _ in range(10)]
    labels = [at % 10 < positives.get(host, 1 if at % 20 < 10 else 0) for at, host in enumerate(hosts)]
    (segment,) = ruleproof.segments({"host": hosts}, labels).segments
    assert segment.rule.conditions[0].members == ("h17", "h3") and segment.score < segment.score_at_most


def test_conditions_that_the_rows_cannot_tell_apart_are_named(frame):
    twinned = frame.assign(rack=np.where((frame.region == "c") | (frame.version == "4.9"), "r1", "r2"))
    result = ruleproof.segments(twinned, "failed", limit=1, time_limit=2)
    assert [{twin.condition, twin.other} for twin in result.segments[0].twins] == [{"region = c", "rack = r1"}]
    assert "cannot tell" in str(result) and "raise --limit" in str(result)


def test_weights_count_rows(frame):
    few = frame[["version", "region", "failed"]]
    grouped = few.value_counts().reset_index()
    by_rows, by_counts = ruleproof.segments(few), ruleproof.segments(grouped, "failed", sample_weight="count")
    assert by_rows.to_dict() == by_counts.to_dict() and by_rows.segments
    with pytest.raises(DataError, match="whole numbers"):
        ruleproof.segments(few, sample_weight=np.full(len(few), 0.5))


@pytest.mark.parametrize("engine", ["memory", "parquet", "dask"])
def test_a_sampled_table_is_counted_whole(engine, frame, tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "_FEWEST_CELLS", 0)
    monkeypatch.setattr(listing, "_MOST_CELLS", 0)
    monkeypatch.setattr("ruleproof.selection.sampling._MOST_ROWS", 3000)
    for at in range(3):
        frame[4000 * at : 4000 * (at + 1)].to_parquet(tmp_path / f"{at}.parquet", index=False)
    data = {"memory": frame, "parquet": tmp_path, "dask": dask.dataframe.from_pandas(frame, npartitions=3)}[engine]
    result = ruleproof.segments(data, "failed", time_limit=AMPLE)
    check_both_causes(result, frame)
    assert result.sampled <= 3000 and result.rows == len(frame)


def test_a_segment_can_be_checked_and_exported(result, frame):
    first = result.segments[0]
    checked = ruleproof.check(first.text, frame)
    assert checked.coverage[0].rows == first.rows and "5.0-rc" in checked.export("sql", dialect="duckdb")


def test_the_command(frame, write, cli, tmp_path):
    path = write(frame.rename(columns={"region": "<b>region</b>"}).to_csv(index=False))
    done = cli("segments", path, "--limit", 1, "--max-conditions", 2, "--json", "--report", tmp_path / "page.html")
    document, page = json.loads(done.out), (tmp_path / "page.html").read_text()
    assert (done.status, document["rows"], len(document["segments"])) == (0, len(frame), 1)
    assert {
        "text",
        "rule",
        "literals",
        "rows",
        "positives",
        "rate",
        "lift",
        "p_value",
        "score",
        "score_at_most",
    } <= document["segments"][0].keys()
    assert "<img" in page and "<b>region" not in page and "&lt;b&gt;region" in page


def test_a_notebook_shows_the_page(result):
    assert "<img" in result._repr_html_() and "region = c" in result._repr_html_()


def test_no_time_is_never_nothing(cli, write):
    done = cli("segments", write(requests(0, 600, planted=False).to_csv(index=False)), "--time-limit", 1e-9)
    assert done.status == 3 and "Nothing" not in done.out


@pytest.mark.parametrize("labels", [[1, 1, 1], [0, 0, 0], [0, 1, 0]])
def test_a_tiny_table_has_nothing(labels):
    assert ruleproof.segments({"x": [1, 2, 3]}, labels).nothing_else


def test_several_labels_ask_which():
    with pytest.raises(OptionError, match="--positive"):
        ruleproof.segments({"x": [1, 2, 3]}, ["a", "b", "c"])


def test_learn_points_here_where_it_misses_most_of_a_rare_label(frame):
    assert "'ruleproof segments'" in str(ruleproof.learn(frame[:3000], time_limit=2))
    assert "segments" not in str(ruleproof.learn(frame[:3000].assign(failed=frame.payload[:3000] > 800), time_limit=2))


@pytest.mark.parametrize("seed", range(3))
def test_a_short_outage_is_found_as_a_band(seed):
    frame = requests(seed, 12_000, planted=False).assign(time=pd.date_range("2024-01-01", periods=12_000, freq="41min"))
    frame.loc[5000:5024, "failed"] = True
    (segment,) = ruleproof.segments(frame, "failed", time_limit=3).segments
    assert segment.rule.columns == ("time",) and segment.rule.is_basic and 25 <= segment.positives <= segment.rows < 40


@pytest.mark.parametrize("seed", range(3))
def test_one_cell_of_two_categories_is_found(seed):
    draw = np.random.default_rng(seed)
    table = {name: draw.choice([f"{name}{at}" for at in range(30)], 20_000) for name in "abc"}
    labels = (draw.random(20_000) < 0.2) | ((table["a"] == "a7") & (table["b"] == "b9"))
    assert [own.text for own in ruleproof.segments(table, labels, time_limit=3).segments] == ["a = a7 and b = b9"]
