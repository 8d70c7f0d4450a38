"""How often the guarantees fail, on finite worlds where the true error, precision and recall can be summed exactly."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

import ruleproof

CLASSES = ("conjunction", "2-term-dnf", "dnf", "1-decision-list", "depth-3-tree", "scorecard", "halfspace", "auto")
SPECIFIC = ("box", "halfspace")
_NOISES = (0.0, 0.0, 0.0, 0.05, 0.15)
_TRIALS_EACH = 100
_ROWS = (300, 1500)
_SKEWS = (1000.0, 0.3, 0.03)  # of the Dirichlet distribution from which a world's chances are drawn


class Trial(NamedTuple):
    guarantee: Any
    error: float
    precision: float
    recall: float

    @property
    def failures(self) -> tuple[bool, bool, bool]:
        bound = self.guarantee
        return (
            self.error > bound.error_at_most,
            self.precision < (bound.precision_at_least or 0),
            self.recall < (bound.recall_at_least or 0),
        )


def _planted(rule_class: str, prefer: str, seed: int) -> tuple[dict[str, Any], np.ndarray]:
    """A world and its rule. In every other one, a rule of several terms has one that a table may well miss."""
    if prefer == "specific":
        points = np.random.default_rng(seed).random((20_000, 4)).round(4)
        inside = (np.abs(points - 0.5) < 0.4).all(axis=1) if rule_class == "box" else points @ [3, -1, 2, 1] > 2.5
        return dict(zip("abcd", points.T, strict=True)), inside
    x, y, flag, colour = np.array(list(product(range(20), range(20), range(2), range(3)))).T
    world = {"x": x, "y": y, "flag": flag, "colour": np.array(["red", "green", "blue"])[colour]}
    truth = 2 * x - y + 5 * flag >= 12 if rule_class == "halfspace" else (x > 6) & (colour != 1)
    if rule_class in ("2-term-dnf", "dnf", "auto"):
        truth |= (x == 0) & (y < 3) & (flag == 1) if seed % 2 else (y < 5) & (flag == 1)
    return world, truth


def trial(rule_class: str, noise: float, seed: int, rows: int, prefer: str = "simplest", seconds: float = 1) -> Trial:
    random = np.random.default_rng([seed, int(100 * noise)])
    world, truth = _planted(rule_class, prefer, seed)
    chances = random.dirichlet(np.full(len(truth), _SKEWS[seed % len(_SKEWS)]))
    drawn = random.choice(len(truth), rows, p=chances)
    labels = truth[drawn] != (random.random(rows) < noise)
    table = {name: cells[drawn] for name, cells in world.items()}
    options: dict[str, Any] = {"rule_class": rule_class, "prefer": prefer, "time_limit": seconds, "seed": seed}
    result = ruleproof.learn(table, labels, positive=True, best_fit=True, **options)
    accepted, positive = result.predict(world).astype(bool), chances * np.where(truth, 1 - noise, noise)
    hits = positive[accepted].sum()
    error = chances[accepted].sum() + positive.sum() - 2 * hits
    return Trial(result.guarantee, error, hits / (chances[accepted].sum() or 1), hits / positive.sum())


def _trials() -> Iterator[Trial]:
    for seed in range(_TRIALS_EACH):
        noise, rows = _NOISES[seed % len(_NOISES)], _ROWS[seed * len(_ROWS) // _TRIALS_EACH]
        yield from (trial(name, noise, seed, rows, seconds=0.3 if noise else 1) for name in CLASSES)
        yield from (trial(name, 0, seed, rows, "specific") for name in SPECIFIC)


def run() -> Iterator[str]:
    from benchmarks.common import header, row

    by_method = defaultdict(list)
    for each in _trials():
        by_method[each.guarantee.method if each.guarantee else None].append(each)
    yield from header("bound quoted", "trials", "failed on error", "precision", "recall", "true error", "bound")
    for method in sorted(filter(None, by_method)):
        trials = by_method[method]
        means = np.mean([(own.error, own.guarantee.error_at_most) for own in trials], axis=0)
        yield row(method, len(trials), *np.sum([own.failures for own in trials], axis=0).tolist(), *means.tolist())
    yield row("none", len(by_method[None]), "", "", "", "", "")
