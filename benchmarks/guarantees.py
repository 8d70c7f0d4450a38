"""How often the guarantee fails, on finite worlds where the true error can be summed exactly."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

import ruleproof

CLASSES = ("conjunction", "2-term-dnf", "1-decision-list", "depth-3-tree", "scorecard", "halfspace", "auto")
NOISES = (0.0, 0.05, 0.15)


def trial(
    rule_class: str, noise: float, seed: int, rows: int = 1500, seconds: float = 0.3
) -> tuple[float | None, float]:
    """The guarantee, and the rule's true error. Odd seeds draw from a skewed distribution, even ones from a uniform."""
    random = np.random.default_rng([seed, int(100 * noise)])
    x, y, flag, colour = np.array(list(product(range(20), range(20), range(2), range(3)))).T
    world: dict[str, Any] = {"x": x, "y": y, "flag": flag, "colour": np.array(["red", "green", "blue"])[colour]}
    truth = (x > 6) & (colour != 1)
    if rule_class in ("2-term-dnf", "auto"):
        truth |= (y < 5) & (flag == 1)
    elif rule_class == "halfspace":
        truth = 2 * x - y + 5 * flag >= 12
    chances = random.dirichlet(np.full(len(x), 0.3 if seed % 2 else 1000.0))
    drawn = random.choice(len(x), rows, p=chances)
    labels = truth[drawn] != (random.random(rows) < noise)
    result = ruleproof.learn(
        {name: cells[drawn] for name, cells in world.items()},
        labels,
        rule_class=rule_class,
        best_fit=True,
        time_limit=seconds,
        seed=seed,
    )
    error = float(chances @ np.where(result.predict(world) == truth, noise, 1 - noise))
    return result.guarantee and result.guarantee.error_at_most, error


def run() -> Iterator[str]:
    from benchmarks.common import header, row

    yield from header(
        "class", "trials", "failed", "no guarantee", *(f"true error, bound at {noise:.0%} noise" for noise in NOISES)
    )
    for name in CLASSES:
        trials = np.array([[trial(name, noise, seed) for seed in range(12)] for noise in NOISES], float)
        means = (f"{error:.3f}, {bound:.3f}" for bound, error in np.nanmean(trials, axis=1))
        yield row(
            name, trials[..., 0].size, (trials[..., 1] > trials[..., 0]).sum(), np.isnan(trials[..., 0]).sum(), *means
        )
