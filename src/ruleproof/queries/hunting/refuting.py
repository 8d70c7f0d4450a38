"""The runs that could contradict one guess at the causes. When none is left, the guess has stood up to all of them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ruleproof.queries.hunting.coverage import Coverage, Sightings, improved
from ruleproof.queries.hunting.evidence import MOST_SKIPS, Evidence
from ruleproof.queries.hunting.regions import Region
from ruleproof.queries.hunting.space import Box, Run, Space
from ruleproof.table.numbers import Mask


@dataclass(frozen=True, eq=False)
class Ground:
    """What stays the same from one guess to the next."""

    space: Space
    excluded: Sequence[Box]
    random: np.random.Generator
    passes: Sightings
    skips: Sightings

    @classmethod
    def of(cls, space: Space, excluded: Sequence[Box], strength: int, seed: int) -> "Ground":
        strength = min(strength, len(space))
        return cls(space, excluded, np.random.default_rng(seed), Sightings(space, strength), Sightings(space, strength))


class Refutation:
    """`skipping` is a guess at where runs are skipped. Each method gives runs in the order in which to make them."""

    def __init__(self, ground: Ground, causes: Sequence[Box], skipping: Sequence[Box] = ()) -> None:
        self.ground, self.space, self.causes, self.skipping = ground, ground.space, causes, skipping
        self._coverages: dict[tuple[int | None, int], Coverage] = {}
        self._failures: dict[int, tuple[Sightings, Sightings]] = {}
        self._empty: set[bytes] = set()

    def region(self, box: Box, avoided: Sequence[Box] = (), but_for: int | None = None) -> Region:
        """Less what is excluded, and all the causes but one."""
        causes = [cause for at, cause in enumerate(self.causes) if at != but_for]
        return Region(self.space, box, [*self.ground.excluded, *causes, *avoided])

    def only_in(self, at: int | None, runs: Collection[Run]) -> list[Run]:
        """Those that lie in this cause and in no other, or with None in no cause at all."""
        others = self.space.holds([cause for place, cause in enumerate(self.causes) if place != at], runs)
        return list(compress(runs, ~others & self.space.holds([self._box(at)], runs)))

    def _box(self, at: int | None) -> Box:
        return self.space.everything if at is None else self.causes[at]

    def _covering(self, at: int | None, unseen: Mask, skips: Sightings, skipped: Sequence[Run]) -> Iterator[Run]:
        """First away from the skips. What only they can show is then tried among them, a few times."""
        for is_among_skips in (False, True) if skipped or self.skipping else (False,):
            key = at, 1 + len(skipped) if is_among_skips else 0
            if key not in self._coverages:
                avoided = list(map(self.space.around, skipped)) if is_among_skips else self.skipping
                self._coverages = {old: each for old, each in self._coverages.items() if old[0] != at or not old[1]}
                self._coverages[key] = Coverage(self.region(self._box(at), avoided, but_for=at), unseen.ndim)
            wanted = unseen & (skips.of(skipped) < MOST_SKIPS) if is_among_skips else unseen
            if (run := self._coverages[key].next_run(wanted, self.ground.random)) is not None:
                yield run

    def _unseen_passes(self, evidence: Evidence, pending: Collection[Run]) -> Mask:
        return self.ground.passes.of(self.only_in(None, [*evidence.passing, *pending])) == 0

    def outside(self, evidence: Evidence, pending: Collection[Run]) -> Iterator[Run]:
        """Every combination that the guess lets pass must be seen to."""
        return self._covering(None, self._unseen_passes(evidence, pending), self.ground.skips, evidence.skipped)

    def inside(self, at: int, evidence: Evidence, pending: Collection[Run]) -> Iterator[Run]:
        """A cause must fail beside every combination of one value fewer, as one of those might cure it."""
        if at not in self._failures:
            strength = self.ground.passes.strength
            strength = max(1, strength - 1) if self.space.options_in(self.causes[at]) else strength
            self._failures[at] = Sightings(self.space, strength), Sightings(self.space, strength)
        failures, skips = self._failures[at]
        unseen = failures.of(self.only_in(at, [*evidence.failing, *pending])) == 0
        return self._covering(at, unseen, skips, self.only_in(at, evidence.skipped))

    def _one_pass_in(self, box: Box, evidence: Evidence, pending: Collection[Run]) -> Iterator[Run]:
        if box.tobytes() in self._empty or self.space.holds([box], [*evidence.passing, *pending]).any():
            return
        skipped = list(compress(evidence.skipped, self.space.holds([box], evidence.skipped)))
        for avoided in [self.skipping, *([list(map(self.space.around, skipped))] if len(skipped) < MOST_SKIPS else [])]:
            region, random = self.region(box, avoided), self.ground.random
            if (run := region.run_near(self.space.random_run(random))) is not None:
                yield improved(run, self._unseen_passes(evidence, pending), region, random)
                return
        self._empty.add(box.tobytes())

    def edges(self, at: int, evidence: Evidence, pending: Collection[Run]) -> Iterator[Run]:
        """Each value that a cause leaves out must pass beside the cause's other conditions."""
        space, cause = self.space, self.causes[at]
        for value in np.flatnonzero(~cause).tolist():
            option = int(space.option_of[value])
            edge = space.with_values(cause, option, space.around([value])[space.values_of(option)])
            yield from self._one_pass_in(edge, evidence, pending)

    def rivals(self, at: int, evidence: Evidence) -> Iterator[Box]:
        """The cause with one condition exchanged for another that all its failures meet, where no pass forbids that."""
        space, cause = self.space, self.causes[at]
        hull = space.around(value for run in self.only_in(at, evidence.failing) for value in run)
        for new in space.options_in(hull | ~cause):
            for old in (option for option in space.options_in(cause) if option != new):
                rival = space.with_values(cause, old, np.ones(space.sizes[old], bool))
                rival = space.with_values(rival, new, hull[space.values_of(new)])
                if not space.holds([rival], evidence.passing).any():
                    yield rival

    def against_rivals(self, at: int, evidence: Evidence, pending: Collection[Run]) -> Iterator[Run]:
        for rival in self.rivals(at, evidence):
            yield from self._one_pass_in(rival, evidence, pending)

    def _halfway(self, at: int, option: int, failing: Run, passing: Run, hull: Box) -> Run | None:
        """With the passing run's value of this option, and of half the others that no failure has cleared."""
        space = self.space
        suspects = [other for other in range(len(space)) if other != option and not hull[passing[other]]]
        taken = {option, *suspects[: len(suspects) // 2]}
        wished = tuple(passing[each] if each in taken else failing[each] for each in range(len(space)))
        between = space.around([*passing, *(value for each, value in enumerate(failing) if each != option)])
        return self.region(between, [*self.skipping, space.around(passing)], but_for=at).run_near(wished)

    def bisecting(self, at: int, evidence: Evidence) -> Iterator[Run]:
        """Each condition must be shown to matter, by a failing and a passing run that differ in nothing else."""
        space, cause = self.space, self.causes[at]
        failing = space.matrix(own := self.only_in(at, evidence.failing))
        if not any(map(evidence.is_sure, own)):
            yield own[0]
            return
        passing, hull = space.matrix(evidence.passing), space.around(failing.ravel().tolist())
        misses = ~cause[passing]
        for option in space.options_in(cause):
            near = passing[misses[:, option] & (misses.sum(axis=1) == 1)]
            if not len(near):  # which `edges` sees to
                continue
            distances = (near[:, None] != failing).sum(axis=2)
            nearest, nearest_failing = np.unravel_index(distances.argmin(), distances.shape)
            good, bad = tuple(near[nearest].tolist()), own[nearest_failing]
            doubted = [run for run in (bad, good) if evidence.is_flaky and not evidence.is_sure(run)]
            halfway = None if doubted or distances.min() == 1 else self._halfway(at, option, bad, good, hull)
            yield from doubted or ([halfway] if halfway else [] if evidence.is_sure(good) else [good])
