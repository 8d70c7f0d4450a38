"""Sparse tables."""

import numpy as np
import pandas as pd
import pytest
from naive import SEEDS
from scipy import sparse
from tampering import statuses

import ruleproof
from ruleproof import DataError, OptionError
from ruleproof.features.criteria import label_statistics
from ruleproof.features.storage.sparse import SparseFlags
from ruleproof.guarantees.splitting import split_of
from ruleproof.sklearn import RuleClassifier
from ruleproof.table.ragged import Ragged

AMPLE = 60  # seconds, so that a search ends by its work and not by a busy machine's clock
WIDTH = 60_000


def planted(seed=0, rows=600):
    """Positive where column 8 is above 2, or column 50,001 is set."""
    random = np.random.default_rng(seed)
    at = random.integers(0, rows, 100 * rows), 2 * random.integers(5, WIDTH // 2, 100 * rows) + 1
    matrix = sparse.coo_array((np.ones(100 * rows, int), at), (rows, WIDTH)).tolil()
    counts, flags = random.integers(0, 5, rows) * (random.random(rows) < 0.5), random.random(rows) < 0.15
    matrix[:, [7]], matrix[:, [50_000]] = counts[:, None], flags[:, None]
    return matrix.tocsr(), (counts > 2) | flags


def test_sparse_sums_are_those_of_the_dense_matrix():
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        dense, labels, weights = random.random((12, 9)) < 0.3, random.integers(0, 3, 12), random.random(12)
        flags, rows = SparseFlags(Ragged.of(dense.sum(axis=1), np.nonzero(dense)[1]), 9), random.permutation(12)[:8]
        sums = flags.sums(rows, labels, weights, fewest_rows=2)
        statistics = label_statistics(labels, weights, labels.max() + 1)[:, rows]
        assert sums.feature.tolist() == np.flatnonzero(dense[rows].sum(axis=0) >= 2).tolist()
        assert np.allclose(sums.inside, statistics @ dense[rows][:, sums.feature])
        assert np.allclose(sums.whole, statistics.sum(axis=1)) and (flags.holds(4) == dense[:, 4]).all()


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.dok_array])
def test_a_small_one_is_its_dense_table(kind):
    dense = np.random.default_rng(0).integers(0, 3, (60, 8))
    labels = (dense[:, 1] > 1) & (dense[:, 4] == 0)
    result, expected = ruleproof.learn(kind(dense), labels), ruleproof.learn(dense, labels)
    assert (result.text, result.fingerprint, result.lower_bounds) == (
        expected.text,
        expected.fingerprint,
        expected.lower_bounds,
    )


def test_a_wide_one_gives_its_rule_for_rows_in_any_storage(tmp_path):
    (matrix, labels), (fresh, fresh_labels) = planted(), planted(seed=1, rows=50)
    ruleproof.learn(matrix, labels, time_limit=AMPLE).save(tmp_path / "model.json")
    model = ruleproof.load(tmp_path / "model.json")
    assert set(map(str, model.rule.conditions)) == {"column8 > 2", "column50001"} and model.schema.width == WIDTH
    assert model.untried and model.lower_bounds.literals <= 1 and ruleproof.verify(model, matrix, labels).confirmed
    assert all((model.predict(rows) == fresh_labels).all() for rows in (fresh, fresh.tocoo(), fresh.toarray()))
    with pytest.raises(DataError, match=r"has 55,000 columns.*learned on 60,000"):
        model.predict(fresh[:, :55_000])


@pytest.mark.parametrize("rule_class", ["auto", "conjunction", "dnf", "halfspace", "depth-2-tree"])
def test_nothing_is_claimed_of_columns_that_were_not_read(rule_class):
    """Each row has a column of its own, so a DNF fits any labels, though the columns read have equal rows."""
    matrix, labels = sparse.eye_array(400, WIDTH, k=5, dtype=bool), np.random.default_rng(0).random(400) < 0.5
    result = ruleproof.learn(matrix, labels, rule_class=rule_class, best_fit=True, time_limit=2)
    for finding in (result, *(result.classes or ())):
        assert (finding.verdict, finding.lower_bounds.errors, finding.forced_errors) == ("unknown", 0, 0)
    assert "refuted" not in statuses(result, matrix, labels).values()


@pytest.mark.parametrize("grouped", [False, True])
def test_the_held_out_rows_do_not_help_to_choose_the_columns(grouped):
    matrix, labels = planted()
    options = {"group": np.arange(600) // 3} if grouped else {}
    first = ruleproof.learn(matrix, labels, **options)
    is_held_out = split_of(first._source, first.held_out.drawn, first.held_out.seed).is_held_out
    telling = matrix.tolil()
    telling[:, [2]] = (labels & is_held_out)[:, None]
    assert ruleproof.learn(telling, labels, **options).schema.names == first.schema.names


def test_bounds_and_p_values_pay_for_every_column():
    matrix, labels = planted()
    narrow = matrix[:, [7, 50_000]]
    wide, few = (ruleproof.learn(each, labels, rule_class="dnf").guarantee for each in (matrix, narrow))
    assert wide.method == "occam" and wide.error_at_most > few.error_at_most and wide.nats > 2 * np.log(WIDTH)
    wide, few = (ruleproof.segments(each, labels, limit=1).segments[0] for each in (matrix, narrow))
    assert wide.score == few.score and wide.p_value > 1000 * few.p_value > 0


def test_a_typed_rule_may_name_any_column():
    matrix, labels = planted()
    result = ruleproof.check("column8 > 2 or column50001 or column3", matrix, labels)
    assert result.errors == 0 and result.review.idle == ("column3",) and result.review.untried


def test_a_sparse_frame_keeps_its_names_and_dense_columns():
    matrix, _ = planted()
    frame = pd.DataFrame.sparse.from_spmatrix(matrix[:, :20_000], columns=[f"g{at}" for at in range(20_000)])
    frame["site"] = ["north", "south"] * 300
    frame["y"] = (matrix[:, [7]].toarray().ravel() > 0) & (frame.site == "north")
    result = ruleproof.learn(frame, time_limit=AMPLE)
    assert result.rule.columns == ("g7", "site") and result.schema.untried_columns
    assert (result.predict(frame) == frame.y).all()


def test_the_estimator_takes_one():
    (matrix, labels), fresh = planted(), planted(seed=1)
    assert RuleClassifier(time_limit=AMPLE).fit(matrix, labels).score(*fresh) == 1


def test_what_needs_every_column_is_refused():
    matrix, labels = planted()
    with pytest.raises(DataError, match="needs every column"):
        ruleproof.separation(matrix, labels)
    with pytest.raises(OptionError, match="tests every column"):
        ruleproof.learn(matrix, labels, rule_class="conjunction", prefer="specific")
    with pytest.raises(OptionError, match="too many columns"):
        ruleproof.learn(matrix, labels).predict(matrix, abstain=True)
    with pytest.raises(DataError, match="limit for a sparse one"):
        ruleproof.learn(sparse.csr_array((4, 10**9)), [0, 1, 0, 1])


def test_copied_rows_are_one_unit():
    matrix, labels = planted(rows=200)[0], np.random.default_rng(5).random(200) < 0.5
    matrix, labels = sparse.vstack([matrix] * 8), np.tile(labels, 8)
    result = ruleproof.learn(matrix, labels, time_limit=AMPLE)
    assert result.group == "(copied rows)" and (result.guarantee is None or result.guarantee.error_at_most > 0.45)
    assert "refuted" not in statuses(result, matrix, labels).values()
    assert (result.predict(matrix.tocsr()[:9].toarray()) == result.predict(matrix)[:9]).all()


def test_a_model_of_a_matrix_does_not_guess_how_a_libsvm_file_counts(write):
    with pytest.raises(DataError, match="may count from 0 or 1"):
        ruleproof.learn(sparse.eye_array(3), [1, 0, 0]).predict(write("1 1:1 2:1\n0 2:1 3:1\n"))
