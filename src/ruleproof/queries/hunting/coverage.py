"""Runs that together show every combination of a few values: a covering array, built a run at a time.

Combinations are held as an array with an axis for each value, so each stands there in every order.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from itertools import combinations, permutations

import numpy as np

from ruleproof.queries.hunting.regions import Clash, Region
from ruleproof.queries.hunting.space import Box, Run, Space
from ruleproof.table.numbers import Array, Mask

_STARTS = 2  # of the search for a run that shows the most
_SWEEPS = 3


def _along(array: Array, axes: Sequence[int], dimensions: int) -> Array:
    return np.expand_dims(array, tuple(axis for axis in range(dimensions) if axis not in axes))


def combinations_in(space: Space, box: Box, strength: int) -> Mask:
    """Of its values, each from another option."""
    differ = (space.option_of[:, None] != space.option_of) & box & box[:, None]
    pairs = (_along(differ, axes, strength) for axes in combinations(range(strength), 2))
    return reduce(np.logical_and, pairs) if strength > 1 else box.copy()


class Sightings:
    """For each combination, how many of some runs have it."""

    def __init__(self, space: Space, strength: int) -> None:
        self.strength = strength
        self._counts = np.zeros((len(space.everything),) * strength, np.uint16)
        self._runs: set[Run] = set()

    def of(self, runs: Collection[Run]) -> Array:
        """It is quick where they differ little from the last."""
        for run in set(runs) - self._runs:
            self._counts[np.ix_(*[run] * self.strength)] += 1
        for run in self._runs.difference(runs):
            self._counts[np.ix_(*[run] * self.strength)] -= 1
        self._runs = set(runs)
        return self._counts


def _gains(wanted: Mask, values: Array, run: Array) -> Array:
    """For each value, the wanted combinations that it makes with those of the run's other options."""
    wanted = wanted[values]
    for axis in range(1, wanted.ndim):
        wanted = wanted.take(run, axis)
    return wanted.reshape(len(values), -1).sum(axis=1)


def gain_of(wanted: Mask, run: Sequence[int] | Array) -> int:
    return int(_gains(wanted, np.asarray(run), np.asarray(run)).sum())


def improved(start: Run, wanted: Mask, region: Region, random: np.random.Generator, kept: Sequence[int] = ()) -> Run:
    """By changing one option at a time. It stays in the region, and has the values `kept` still."""
    run = np.array(start)
    free = [option for option, value in enumerate(start) if value not in kept]
    for _ in range(_SWEEPS):
        before = run.copy()
        for option in random.permutation(free).tolist():
            if len(choices := region.choices(run, option)) > 1:
                run[option] = choices[(_gains(wanted, choices, run) + random.random(len(choices)) / 2).argmax()]
        if (run == before).all():
            break
    return tuple(run.tolist())


class Coverage:
    """The combinations that the runs of a region can have."""

    def __init__(self, region: Region, strength: int) -> None:
        self.region = region
        self._possible = combinations_in(region.space, region.box, strength)

    def _rule_out(self, clash: Clash, wanted: Mask) -> None:
        for axes in permutations(range(wanted.ndim), len(clash.values)):
            values = dict(zip(axes, clash.values, strict=True))
            place = tuple(values.get(axis, slice(None)) for axis in range(wanted.ndim))
            self._possible[place] = wanted[place] = False

    def _starts(self, wanted: Mask, random: np.random.Generator) -> Iterator[tuple[Run, list[int]]]:
        """Runs, each with the wanted combination that it was built around."""
        while wanted.any():
            values: list[int] = []
            while len(values) < wanted.ndim:
                rest = wanted[tuple(values)]
                values.append(int(random.choice(np.flatnonzero(rest.reshape(len(rest), -1).any(axis=1)))))
            found = self.region.run_with(values, self.region.space.random_run(random))
            if isinstance(found, Clash):
                self._rule_out(found, wanted)
            else:
                yield found, values

    def next_run(self, unseen: Mask, random: np.random.Generator) -> Run | None:
        """One with many of the unseen combinations. None only if no run of the region has any."""
        wanted = self._possible & unseen
        starts = zip(range(_STARTS), self._starts(wanted, random), strict=False)
        runs = [improved(start, wanted, self.region, random, kept) for _, (start, kept) in starts]
        return max(runs, key=lambda run: gain_of(wanted, run), default=None)


def least_unseen(space: Space, runs: Collection[Run], strength: int) -> Iterator[tuple[int, ...]]:
    """The combinations that none of the runs has, though some run has each smaller part of them."""
    smaller = np.array(True)
    for size in range(1, strength + 1):
        seen = Sightings(space, size).of(runs) > 0
        unseen = combinations_in(space, space.everything, size) & ~seen
        for axis in range(size):
            unseen &= np.expand_dims(smaller, axis)
        yield from (tuple(values) for values in np.argwhere(unseen).tolist() if values == sorted(values))
        smaller = seen
