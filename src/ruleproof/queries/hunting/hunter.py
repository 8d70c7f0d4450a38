"""Which run to make next. That depends only on the outcomes so far, so a hunt can go on from its log."""

from collections.abc import Collection, Iterator, Sequence

from ruleproof.queries.hunting.causes import explains, simplest_boxes
from ruleproof.queries.hunting.evidence import Evidence
from ruleproof.queries.hunting.refuting import Ground, Refutation
from ruleproof.queries.hunting.regions import Region
from ruleproof.queries.hunting.space import Box, Run

_WORK_FOR_A_GUESS = 0.02
_WORK_FOR_THE_ANSWER = 0.5
_TRIES_OF_KNOWN_FAILURE = 6


def _are_same(boxes: Sequence[Box], others: Sequence[Box]) -> bool:
    return {box.tobytes() for box in boxes} == {box.tobytes() for box in others}


class Hunter:
    def __init__(self, ground: Ground, known_failure: Box | None = None) -> None:
        self.ground, self.space, self.known_failure = ground, ground.space, known_failure
        self.refutation = Refutation(ground, [])
        self._has_guessed = False

    @property
    def causes(self) -> Sequence[Box]:
        """The best guess."""
        return self.refutation.causes

    def _fit(self, evidence: Evidence, *, afresh: bool) -> bool:
        """Whether the guess has changed. Unless afresh, only where the evidence goes against it."""
        work = _WORK_FOR_THE_ANSWER if afresh else _WORK_FOR_A_GUESS
        causes, skipping = self.causes, self.refutation.skipping
        if afresh or not explains(self.space, causes, evidence.failing, evidence.passing):
            causes = simplest_boxes(self.space, evidence.failing, evidence.passing, work)
        if afresh or not explains(self.space, skipping, evidence.skipped, evidence.completed):
            skipping = simplest_boxes(self.space, evidence.skipped, evidence.completed, work)
        if _are_same(causes, self.causes) and _are_same(skipping, self.refutation.skipping):
            return False
        self.refutation = Refutation(self.ground, causes, skipping)
        return True

    def guess(self, evidence: Evidence) -> None:
        """The first is made as the last is, so that a finished hunt needs no more runs when it is resumed."""
        self._fit(evidence, afresh=not self._has_guessed)
        self._has_guessed = True

    def _known_failures(self, evidence: Evidence, pending: Collection[Run]) -> Iterator[Run]:
        """Until something fails. The options that were not named are drawn anew each time."""
        if self.known_failure is None or evidence.failing:
            return
        tried = self.space.holds([self.known_failure], [*(run for run, _ in evidence.outcomes), *pending]).sum()
        if tried < _TRIES_OF_KNOWN_FAILURE:
            near = self.space.random_run(self.ground.random) if tried else self._plainest
            yield from filter(None, [Region(self.space, self.known_failure, self.ground.excluded).run_near(near)])

    @property
    def _plainest(self) -> Run:
        """Each option's first value is taken for its default."""
        return tuple(self.space.firsts.tolist())

    def smallest_failure(self, evidence: Evidence) -> Run | None:
        """Of those that were seen, the one with the most options at their first value."""
        return min(evidence.failing, key=lambda run: (_distance(run, self._plainest), run), default=None)

    def nearest_pass(self, evidence: Evidence) -> Run | None:
        failure = self.smallest_failure(evidence) or self._plainest
        return min(evidence.passing, key=lambda run: (_distance(run, failure), run), default=None)

    def _examples(self, evidence: Evidence) -> Iterator[Run]:
        """A failing run with little in it but its cause, and a passing one next to that."""
        refutation, tried = self.refutation, {run for run, _ in evidence.outcomes}
        by_option = (self.causes[0][self.space.values_of(option)] for option in range(len(self.space)))
        wished = tuple((self.space.firsts + [marks.argmax() for marks in by_option]).tolist())
        smallest = refutation.region(self.causes[0], refutation.skipping, but_for=0).run_near(wished)
        if smallest is not None and smallest not in tried:
            yield smallest
        elif (failure := self.smallest_failure(evidence)) and (passing := self.nearest_pass(evidence)):
            nearest = refutation.region(self.space.everything, refutation.skipping).run_near(failure)
            if (
                nearest is not None
                and nearest not in tried
                and _distance(nearest, failure) < _distance(passing, failure)
            ):
                yield nearest

    def _candidates(self, evidence: Evidence, pending: Collection[Run]) -> Iterator[Run]:
        yield from evidence.unsettled
        yield from self._known_failures(evidence, pending)
        refutation = self.refutation
        for at in range(len(self.causes)):
            yield from refutation.bisecting(at, evidence)
        for at in range(len(self.causes)):
            yield from refutation.inside(at, evidence, pending)
            yield from refutation.edges(at, evidence, pending)
            yield from refutation.against_rivals(at, evidence, pending)
        yield from refutation.outside(evidence, pending)
        if self.causes:
            yield from self._examples(evidence)
        elif not evidence.is_flaky:  # a failure that comes only now and then may have had just one chance
            yield from (run for run in evidence.passing if not evidence.is_sure(run))

    def next_run(self, evidence: Evidence, pending: Collection[Run] = ()) -> Run | None:
        """None if no run is wanted, or none until those under way have ended."""
        self.guess(evidence)
        run = next((run for run in self._candidates(evidence, pending) if run not in pending), None)
        if run is None and not pending and self._fit(evidence, afresh=True):
            return next(self._candidates(evidence, ()), None)
        return run


def _distance(run: Run, other: Run) -> int:
    return sum(one != another for one, another in zip(run, other, strict=True))
