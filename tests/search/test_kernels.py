"""Each kernel against plain NumPy on the dense ranks that the bit planes stand for."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from naive import SEEDS

import ruleproof
from ruleproof.checkers.branching import shows_heavier
from ruleproof.families.conjunctions.branching import BoxSearch
from ruleproof.families.dnfs.covering import LocalSearch, greedy_cover
from ruleproof.families.dnfs.primes import Weighting
from ruleproof.families.terms.growing import narrow_term
from ruleproof.families.terms.incompatible import incompatible_positives
from ruleproof.families.terms.literals import Literals
from ruleproof.features import decoding
from ruleproof.features.encoding import Encoding
from ruleproof.features.packing import row_set, unpack
from ruleproof.linear.design import Design
from ruleproof.model.classes import class_named
from ruleproof.model.rules.halfspace import features_of
from ruleproof.runtime.budget import Budget
from ruleproof.search.hitting import hitting_set
from ruleproof.search.portfolio import drain
from ruleproof.sources.opening import Resources, open_source
from ruleproof.sources.scanning import scan
from ruleproof.table.options import ReadOptions
from ruleproof.table.roles import Roles


@pytest.fixture(params=range(6))
def world(request):
    """An encoding of several words a side, and the ranks of its positives and negatives computed without it."""
    random = np.random.default_rng(request.param)
    x, y = random.integers(0, 7, 900).astype(float), random.integers(0, 5, 900)
    x[random.random(900) < 0.1 * (request.param % 2)] = np.nan
    columns = {"x": x, "y": y, "kind": random.choice(["a", "b", "c"], 900), "flag": random.random(900) < 0.5}
    labels = (np.nan_to_num(x) + y + 3 * columns["flag"] + 2 * (columns["kind"] == "b")) % 7 < 3
    source = open_source(columns, Roles(labels), ReadOptions(), Resources())
    encoding = Encoding(source.task(True).examples(source.batch).distinct, class_named("dnf"))
    features = encoding.features
    codes = features.variables.codes()
    ranks = np.array(
        [features.ranks(feature, codes[:, slot]) for feature, slot in enumerate(features.code_column)], int
    ).T
    return encoding, ranks[encoding.pos.rows], ranks[encoding.neg.rows], random


def held(ranks, term):
    return (ranks <= term).all(axis=1)


def is_prime(term, top, negatives):
    looser = (term + np.eye(len(top), dtype=int))[term < top]
    return not held(negatives, term).any() and all(held(negatives, other).any() for other in looser)


def test_levels_closure_selection_and_decoding(world):
    encoding, positives, _, random = world
    assert (encoding.pos.ranks(np.arange(len(positives))) == positives).all()
    for _ in range(20):
        rows = random.choice(len(positives), 3)
        bits = encoding.split(encoding.pos.rows[rows])[0]
        term = encoding.pos.closure(bits)
        assert (term == positives[rows].max(axis=0)).all()
        assert encoding.pos.lowest(0, bits) == positives[rows, 0].min()
        assert (unpack(encoding.pos.covered(term), len(positives)) == held(positives, term)).all()
        for threshold in decoding.Threshold:
            accepted = decoding.dnf(encoding, [term], threshold).evaluate(encoding.examples.table)
            assert (accepted[encoding.pos.rows] == held(positives, term)).all()


def test_greedy_and_local_search_keep_an_irredundant_cover_of_primes(world):
    encoding, positives, negatives, _ = world
    first = drain(greedy_cover(encoding, Budget(), 0), Budget())
    local = LocalSearch(encoding, first, 0)
    local.run(0.01, 0, Budget().stop)
    assert local.size == encoding.size(local.terms) <= encoding.size(first)
    for terms in (first, local.terms):
        covers = np.array([held(positives, term) for term in terms])
        assert all(is_prime(term, encoding.top, negatives) for term in terms)
        assert covers.any(axis=0).all() and covers[:, covers.sum(axis=0) == 1].any(axis=1).all()


@pytest.mark.parametrize("width", [1, 3, 4])
def test_narrow_terms_match_trying_every_choice_of_chains(world, width):
    encoding, positives, negatives, _ = world
    for row in range(0, len(positives), 9):
        ways = negatives > positives[row]
        exists = any(
            ways[:, features].any(axis=1).all() for features in itertools.combinations(range(len(encoding.top)), width)
        )
        term, _ = narrow_term(encoding.pos, encoding.neg, row, encoding.neg.all, width, Budget())
        assert (term is not None) == exists
        assert term is None or (
            encoding.width(term) <= width and held(positives, term)[row] and not held(negatives, term).any()
        )


def test_listing_finds_every_valuable_prime(world):
    encoding, positives, negatives, random = world
    rows, weights = random.choice(len(positives), 12, replace=False), random.integers(1, 9, 12)

    def value(term):
        return weights[held(positives[rows], term)].sum() - encoding.width(term)

    listed, _, complete = Weighting(encoding, rows, weights, 1).primes(2, 10**7, 5000, Budget())
    assert complete and all(is_prime(term, encoding.top, negatives) and value(term) >= 2 for term in listed)
    primes = [encoding.neg.prime(positives[row]) for row in range(len(positives))]
    assert {term.tobytes() for term in primes if value(term) >= 2} <= {term.tobytes() for term in listed} != set()


def test_incompatible_positives_share_no_pure_term(world):
    encoding, positives, negatives, random = world
    rows, between = drain(
        incompatible_positives(encoding, np.arange(len(positives)), encoding.neg.all, random, 50), Budget()
    )
    assert len(rows) > 2
    assert all(
        held(negatives[between], positives[[a, b]].max(axis=0)).any() for a, b in itertools.combinations(rows, 2)
    )


def test_the_histogram_picks_the_best_literal(world):
    encoding, positives, negatives, random = world
    ranks = np.empty((len(encoding.examples), len(encoding.top)), int)
    ranks[encoding.pos.rows], ranks[encoding.neg.rows] = positives, negatives
    rows, literals = random.random(len(ranks)) < 0.3, Literals(encoding)
    gains = np.where(encoding.examples.labels, 1.5, -1) * encoding.examples.weights
    literal, kept, whole = literals.best_among(row_set(rows), literals.every_variable, 1.5)
    every = [gains[rows & (ranks[:, c] <= t)].sum() for c, top in enumerate(encoding.top) for t in range(top)]
    passing = rows if literal is None else rows & (ranks[:, literal.feature] <= literal.cut)
    assert kept == max(*every, whole) == gains[passing].sum() and whole == gains[rows].sum()


@pytest.mark.parametrize("edge", [0, 1, 17, 700, 1501, 2990, 2998])
@pytest.mark.parametrize("above", [False, True])
def test_bins_only_propose_and_the_cut_is_exact(edge, above):
    x = np.append(np.random.default_rng(edge).permutation(3000), [np.nan] * 5)
    labels = x > edge if above else ~(x > edge)
    source = open_source({"x": x}, Roles(labels), ReadOptions(), Resources())
    literals = Literals(Encoding(source.task(True).examples(source.batch), class_named("dnf")))
    assert literals.passing(literals.best(literals.everyone).literal) == row_set(labels)


@pytest.mark.parametrize("values", [[0.5, 1, 2.5, np.nan], [0, 1, np.nan], [False, True], [-3, 0, 7]], ids=str)
def test_the_array_scan_matches_the_rule(values):
    random = np.random.default_rng(0)
    block, labels = random.choice(values, (700, 6)), random.random(700) < 0.5
    table = open_source(block, Roles(labels), ReadOptions(), Resources()).batch.table
    for prefer in ("any", "specific"):
        rule = ruleproof.learn(block[:25], labels[:25], rule_class="dnf", prefer=prefer, best_fit=True).rule
        accepted, coverage = scan(rule, table, labels, jobs=2)
        assert (accepted == rule.evaluate(table)).all()
        assert coverage.tolist() == [[rows.sum(), (rows & labels).sum()] for rows in rule.decided(table)]


@pytest.mark.parametrize("width", [1, 2])
def test_branch_and_bound_finds_the_term_with_the_fewest_errors(world, width):
    encoding, positives, negatives, _ = world
    top, weights = encoding.top, encoding.examples.weights

    def cost(term):
        missed, let_in = encoding.pos.rows[~held(positives, term)], encoding.neg.rows[held(negatives, term)]
        return weights[missed].sum() + weights[let_in].sum()

    literals = [np.where(np.arange(len(top)) == at, cut, top) for at in range(len(top)) for cut in range(top[at])]
    fewest = min(cost(np.min(chosen, axis=0)) for chosen in itertools.product([top, *literals], repeat=width))
    search, best = BoxSearch(encoding, width, to_beat=weights.sum() + 1), None
    while not search.finished:
        assert search.least_cost <= fewest
        better = search.advance(weights.sum() + 1, Budget())
        best = best if better is None else better
    assert cost(best) == search.least_cost == fewest and encoding.width(best) <= width


@pytest.mark.parametrize("seed", range(6))
def test_a_sparse_design_acts_as_its_dense_matrix(seed):
    random = np.random.default_rng(seed)
    columns = {
        "kind": random.choice(["a", "b", "c", "d", ""], 60),
        "x": np.where(random.random(60) < 0.2, np.nan, random.integers(-5, 5, 60)),
        "shade": random.choice(["light", "dark", "grey"], 60),
        "flag": random.random(60) < 0.5,
    }
    table = open_source(columns, Roles(random.random(60) < 0.5), ReadOptions(), Resources()).batch.table
    features = [feature for feature in features_of(table.columns) if random.random() < 0.8]
    rows = np.sort(random.choice(60, 5, replace=False))
    design = Design.of(table, features).take(rows)
    dense = np.column_stack([feature.floats(table) for feature in features]).astype(float)[rows]
    weights, support = random.normal(size=len(features)), random.permutation(len(features))[:4]
    is_category = np.array([feature.column in ("kind", "shade") for feature in features])
    assert np.allclose(design @ weights, dense @ weights)
    assert np.array_equal(design.dense(support), dense[:, support])
    assert np.array_equal(design.extremes(stride=1), [dense.min(axis=0), dense.max(axis=0)])
    assert np.array_equal(design.totals_of_categories(rows), np.where(is_category, rows @ dense, 0))
    assert np.array_equal(design.present(), np.flatnonzero(dense.any(axis=0) | ~is_category))


@pytest.mark.parametrize("heaviest", [1, 9, 10**15])
def test_the_cheapest_hitting_set_and_the_proof_of_its_bound(heaviest):
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        sets = [random.choice(10, random.integers(2, 4), replace=False) for _ in range(random.integers(1, 25))]
        costs, most = random.integers(1, heaviest + 1, 10), int(random.integers(2, 7))
        choices = [
            np.flatnonzero(bits) for bits in np.ndindex(*[2] * 10) if all(any(bits[at] for at in own) for own in sets)
        ]
        cheapest = min(costs[items].sum() for items in choices)
        few = min((costs[items].sum() for items in choices if len(items) <= most), default=np.inf)
        assert hitting_set(sets, costs, Budget(), most_items=most).bound == few
        assert hitting_set(sets, costs, Budget(), most_cost=cheapest - 1).bound == np.inf
        for nodes in (1, 3, 10_000):
            found = hitting_set(sets, costs, Budget(), nodes=nodes, with_proof=True)
            table = dict(enumerate(map(set, sets))), dict(enumerate(range(10))), costs.tolist(), Budget()
            assert shows_heavier(found.proof, found.bound - 1, *table) and not shows_heavier(
                found.proof, cheapest, *table
            )
            assert not shows_heavier(replace(found.proof, steps=found.proof.steps[:-1]), found.bound - 1, *table)
        assert found.bound == cheapest == costs[found.items].sum()
