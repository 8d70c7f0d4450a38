"""How often the guarantee fails where rows belong together, on sources whose true error is known.

In each source the label is `x > 50` or `level > 50`, flipped on some rows. `x` and `noise` vary freely. `level` and
`mark` belong to the unit or the day, so a rule could memorise units by them.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import ruleproof

Table = dict[str, Any]
_NEW_UNITS = 20_000
_TRIALS = {"learn": 100, "check": 400}
_DAYS = 120
_DRIFT = (0.05, 0.3)


def _rows(random: Any, sizes: Any, flip_rates: Any, cause: str = "x") -> Table:
    """Each unit has its size, and the chance that a label of its is flipped."""
    unit = np.repeat(np.arange(len(flip_rates)), sizes)
    table = {name: random.integers(0, 100, len(unit)) for name in ("x", "noise")}
    table |= {name: random.integers(0, 100, len(flip_rates))[unit] for name in ("level", "mark")}
    return {"customer_id": unit, **table, "y": (table[cause] > 50) != (random.random(len(unit)) < flip_rates[unit])}


def _varying(random: Any, units: int, correlation: float, mean: float = 0.15) -> Any:
    spread = 1 / correlation - 1
    return random.beta(mean * spread, (1 - mean) * spread, units)


def _without_ids(table: Table) -> Table:
    return {name: cells for name, cells in table.items() if name != "customer_id"}


def _by_day(table: Table) -> Table:
    return {"date": np.datetime64("2024-01-01") + table["customer_id"], **_without_ids(table)}


def _taken(table: Table, rows: Any) -> Table:
    return {name: cells[rows] for name, cells in table.items()}


def few_large_units(random: Any, *, new: bool) -> Table:
    return _rows(random, 1 if new else 60, _varying(random, _NEW_UNITS if new else 40, 0.2))


def many_small_units(random: Any, *, new: bool) -> Table:
    return _rows(random, 1 if new else 3, random.random(_NEW_UNITS if new else 500) < 0.15, "level")


def unequal_sizes(random: Any, *, new: bool) -> Table:
    """The larger units err more, and the truth is the error over the rows of new units."""
    sizes = np.ceil(random.lognormal(1.5, 1, _NEW_UNITS // 4 if new else 200)).astype(int)
    return _rows(random, sizes, _varying(random, len(sizes), 0.2, 0.08) + 0.15 * (sizes > 10))


def faintly_related_units(random: Any, *, new: bool) -> Table:
    """The test for clustering finds it only now and then."""
    return _rows(random, 1 if new else 20, _varying(random, _NEW_UNITS if new else 60, 0.02))


def copies(random: Any, *, new: bool) -> Table:
    table = _without_ids(_rows(random, 1, np.full(_NEW_UNITS if new else 300, 0.15)))
    return table if new else _taken(table, random.permutation(np.repeat(np.arange(300), 5)))


def oversampled_minority(random: Any, *, new: bool) -> Table:
    """The truth is the error on rows that are not oversampled."""
    table = _without_ids(_rows(random, 1, np.zeros(_NEW_UNITS if new else 1000)))
    table["y"] = (table["x"] > 85) != (random.random(len(table["x"])) < 0.05)
    return table if new else _taken(table, random.permutation(np.repeat(np.arange(1000), np.where(table["y"], 5, 1))))


def bursts_by_day(random: Any, *, new: bool) -> Table:
    flip_rates = np.where(random.random(_NEW_UNITS if new else _DAYS) < 0.15, 0.5, 0.03)
    return _as_next_day(_rows(random, 1, flip_rates)) if new else _by_day(_rows(random, 15, flip_rates))


def drift(random: Any, *, new: bool) -> Table:
    if new:
        return _as_next_day(_rows(random, 1, np.full(_NEW_UNITS, _DRIFT[-1])))
    return _by_day(_rows(random, 15, np.linspace(*_DRIFT, _DAYS)))


def steady_source(random: Any, *, new: bool) -> Table:
    """With dates and customers that make no difference."""
    table = _rows(random, 1 if new else 15, np.full(_NEW_UNITS if new else _DAYS, 0.15))
    return {"customer_id": random.integers(0, 300, len(table["y"])), **(_as_next_day if new else _by_day)(table)}


def _as_next_day(table: Table) -> Table:
    return _by_day(table | {"customer_id": np.full(len(table["y"]), _DAYS)})


SOURCES = (
    few_large_units,
    many_small_units,
    unequal_sizes,
    faintly_related_units,
    copies,
    oversampled_minority,
    bursts_by_day,
    drift,
    steady_source,
)
_TYPED = {many_small_units: "level > 50", oversampled_minority: "x > 85"}


class Trial(NamedTuple):
    bound: float | None
    error: float

    @property
    def failed(self) -> bool:
        return self.bound is not None and self.error > self.bound


def trial(source: Callable[..., Table], command: str, seed: int, **options: Any) -> Trial:
    random = np.random.default_rng(seed)
    table, later = source(random, new=False), source(random, new=True)
    if command == "check":
        result = ruleproof.check(
            _TYPED.get(source, "x > 50"), table, "y", time_limit=0.01, conditions="basic", **options
        )
    else:
        result = ruleproof.learn(table, "y", time_limit=0.5, **options)
    error = float(np.mean(result.predict(later, accept_changes=True) != later["y"]))
    return Trial(result.guarantee and result.guarantee.error_at_most, error)


def run() -> Iterator[str]:
    from benchmarks.common import header, row

    yield from header("source", "command", "failed", "withheld", "slack", "failed with --independent")
    for source in SOURCES:
        for command, count in _TRIALS.items():
            trials = [trial(source, command, seed) for seed in range(count)]
            unaware = [trial(source, command, seed, independent=True) for seed in range(count)]
            slacks = [each.bound - each.error for each in trials if each.bound is not None]
            yield row(
                source.__name__.replace("_", " "),
                command,
                f"{np.mean([each.failed for each in trials]):.1%}",
                f"{1 - len(slacks) / count:.1%}",
                f"{np.mean(slacks):.3f}" if slacks else "",
                f"{np.mean([each.failed for each in unaware]):.1%}",
            )
