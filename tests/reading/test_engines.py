"""Memory, DuckDB and Dask give the same answers."""

import os

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client
from naive import CLASSES

import ruleproof
from ruleproof import limits
from ruleproof.selection import sampling
from ruleproof.solve import core
from ruleproof.sources import gathering, parts


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(core, "FIRST_CORE", 20)
    monkeypatch.setattr(parts, "PART_CELLS", 500)


def table(mixed):
    """A decimal, a missing cell and a category each first appear in the last rows."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": random.integers(0, 6, 200), "flag": random.random(200) < 0.5, "count": random.integers(0, 2, 200)}
    )
    frame.loc[199, "count"] = 2
    if mixed:
        frame = frame.astype({"x": float}).assign(kind=["a", "b"] * 99 + ["late", "a"])
        frame.loc[[196, 197], "x"] = 2.5, np.nan
    return frame.assign(y=(frame.x > 2) & frame.flag | (frame["count"] == 2))


def folder(frame, path, ending):
    path.mkdir()
    for at, part in enumerate((frame[:120], frame[120:])):
        getattr(part, f"to_{ending}")(path / f"part-{at}.{ending}", index=False)
    return path


def answer(result):
    return result.verdict, result.terms, result.literals, result.lower_bounds, result.fingerprint


@pytest.mark.parametrize("rule_class", CLASSES)
@pytest.mark.slow_beyond(8)
def test_engines_agree(rule_class, tmp_path):
    frame = table(mixed=CLASSES.index(rule_class) % 3 == 0)
    expected = answer(ruleproof.learn(frame, rule_class=rule_class))
    for data in (folder(frame, tmp_path / "data", "parquet"), dd.from_pandas(frame, 3)):
        result = ruleproof.learn(data, rule_class=rule_class, time_limit=120)
        assert answer(result) == expected
        assert all(claim.status == "confirmed" for claim in ruleproof.verify(result, data).claims)


def test_text_files_globs_and_relations_stream(tmp_path, monkeypatch):
    frame = table(mixed=True)
    path = folder(frame, tmp_path / "data", "csv")
    expected = ruleproof.learn(frame, rule_class="dnf")
    monkeypatch.setattr(gathering, "STREAMED_BYTES", 100)
    frame.to_csv(tmp_path / "one.csv", sep=";", decimal=",", index=False)
    for data in (path, str(path / "*.csv"), tmp_path / "one.csv", duckdb.from_arrow(pa.table(frame))):
        result = ruleproof.learn(data, rule_class="dnf", time_limit=120)
        assert answer(result) == answer(expected) and ruleproof.evaluate(result, data).errors == 0
        assert (expected.predict(data) == frame.y).all()


def test_a_flipped_label_is_named_by_file_and_row(tmp_path):
    frame = table(mixed=False)
    frame.loc[150, "y"] ^= True
    result = ruleproof.learn(
        folder(frame, tmp_path / "data", "parquet"), rule_class="2-term-dnf", best_fit=True, time_limit=120
    )
    assert 150 in result.witness.rows and "part-1.parquet row 31" in result.witness.reason
    assert (result.errors, result.lower_bounds.errors, result.exceptions.rows) == (1, 1, (150,))


def test_faults_name_their_file(tmp_path, monkeypatch):
    path = folder(frame := table(mixed=False), tmp_path / "data", "parquet")
    with monkeypatch.context() as patch, pytest.raises(ruleproof.DataError, match="in memory"):
        patch.setattr(limits, "CORE_ROWS", 20)
        ruleproof.learn(path, rule_class="lookup")
    frame.drop(columns="flag").to_parquet(path / "part-2.parquet")
    with pytest.raises(ruleproof.DataError, match=r"part-2\.parquet.*'flag'"):
        ruleproof.learn(path)
    (path / "part-2.parquet").write_bytes(b"PAR1 cut short")
    with pytest.raises(ruleproof.DataError, match=r"part-2\.parquet"):
        ruleproof.learn(path)


@pytest.mark.slow
def test_a_worker_that_dies_changes_nothing(tmp_path):
    frame, calls = table(mixed=True), tmp_path / "calls"

    def dying(part):
        """Ends its worker's process once, in the middle of the second pass."""
        with calls.open("a") as file:
            file.write(".")
        if calls.stat().st_size >= 6 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return part

    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50) as client:
        lazy = dd.from_pandas(frame, 4)
        result = ruleproof.learn(lazy.map_partitions(dying, meta=lazy._meta), rule_class="dnf", time_limit=120)
        from_files = ruleproof.learn(
            folder(frame, tmp_path / "data", "parquet"), rule_class="dnf", time_limit=120, client=client
        )
    assert (tmp_path / "died").exists()
    assert answer(result) == answer(from_files) == answer(ruleproof.learn(frame, rule_class="dnf"))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("cells", "labels", "text"),
    [
        ([1, 2, np.nan, 8, 9], [0, 0, 1, 1, 1], "(x > 5 or missing)"),
        ([1, 2, np.nan, 8, 9], [0, 0, 0, 1, 1], "x > 5"),
        ([0, 1, np.nan, 0, 1], [0, 0, 1, 0, 0], "x is missing"),
    ],
)
def test_nan_in_streamed_parquet_is_missing(dtype, cells, labels, text, tmp_path):
    stored = pa.table({"x": np.array(cells * 10, dtype), "y": labels * 10})
    pq.write_table(stored, tmp_path / "part.parquet", row_group_size=7)
    result = ruleproof.learn(tmp_path, rule_class="conjunction")
    assert (result.text, result.errors) == (text, 0) and ruleproof.verify(result, tmp_path)


def test_held_out_rows_come_from_every_part(tmp_path, monkeypatch):
    """The rows are independent draws, stored one file a month, and two months in the middle are far noisier."""
    monkeypatch.setattr(sampling, "_MOST_ROWS", 1000)
    monkeypatch.setattr(parts, "PART_CELLS", 10_000)
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"month": random.integers(1, 13, 12_000), "x": random.integers(0, 100, 12_000)})
    frame["y"] = (frame.x > 50) != (random.random(12_000) < np.where(frame.month.isin([6, 7]), 0.45, 0.002))
    for month, part in frame.groupby("month"):
        part.to_parquet(tmp_path / f"{month:02}.parquet", index=False)
    result = ruleproof.learn(tmp_path, time_limit=60)
    assert result.guarantee.error_at_most > result.errors / result.rows > 0.06


@pytest.mark.parametrize("mixing", ["merge", "shuffle"])
def test_a_dask_frame_keeps_one_order_after_a_shuffle(mixing):
    random = np.random.default_rng(0)
    table = pd.DataFrame({name: random.integers(0, 100, 20_000) for name in "abk"})
    frame = dd.from_pandas(table.assign(y=(table.a > 50) | (table.b == 7)), npartitions=6)
    other = dd.from_pandas(pd.DataFrame({"k": range(100), "z": np.arange(100) % 7}), npartitions=4)
    mixed = frame.merge(other, on="k") if mixing == "merge" else frame.shuffle("k")
    result = ruleproof.learn(mixed, "y", rule_class="dnf", prefer="any", time_limit=60)
    assert result.errors == 0 and ruleproof.verify(result, mixed)


def test_a_dask_frame_that_differs_between_passes_is_refused():
    frame = dd.from_pandas(pd.DataFrame({"a": range(500), "y": np.arange(500) > 99}), npartitions=2)
    with pytest.raises(ruleproof.DataError, match="persist"):
        ruleproof.learn(frame.map_partitions(lambda part: part.sample(frac=1)), rule_class="box")


def many_row_groups(folder, flipped_share):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, 20, (30_000, 4))).add_prefix("c")
    planted = (frame.c0 > 13) & (frame.c1 <= 5) | (frame.c2 > 17)
    frame.assign(y=planted ^ (random.random(len(frame)) < flipped_share)).to_parquet(
        folder / "t.parquet", row_group_size=1000
    )
    return folder


def passes_in(path, **options):
    """After the survey."""
    seen = set()
    result = ruleproof.learn(path, progress=seen.add, time_limit=120, **options)
    return result, len({text.split()[1] for text in seen if text.startswith("pass")}) - 1


def test_an_exact_rule_takes_one_pass_as_its_mistakes_are_first_sought_in_a_few_parts(tmp_path):
    result, passes = passes_in(many_row_groups(tmp_path, 0), rule_class="2-term-dnf")
    assert (result.errors, result.literals, passes) == (0, 3, 1)


def test_the_default_takes_three_passes_over_noisy_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "_MOST_ROWS", 12_000)
    path = many_row_groups(tmp_path, 0.1)
    result, passes = passes_in(path, conditions="basic")
    assert (result.literals, passes) == (3, 3)
    assert result.confusion == ruleproof.check(result.text, pd.read_parquet(path)).confusion


def test_counts_are_not_pieced_together_from_two_versions_of_a_file(tmp_path):
    path = many_row_groups(tmp_path, 0)

    def rewrite(status):
        if status.startswith("pass 2"):
            many_row_groups(path, 0.5)

    with pytest.raises(ruleproof.DataError, match="changed while it was being read"):
        ruleproof.learn(path, rule_class="2-term-dnf", progress=rewrite)
