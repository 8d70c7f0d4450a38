"""What the runs so far have shown, and how sure that is if the test is flaky.

Once some run has both passed and failed, each run is taken to be good or bad, and to give the other outcome at some
rate. The two rates may differ, as a race fails only now and then, and only where it can.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ruleproof.queries.hunting.space import Run
from ruleproof.table.numbers import Array

Outcome = bool | None  # whether a run failed; None if it was skipped
MOST_SKIPS = 3  # after which a run or a combination is not tried again
_SETTLED = math.log(50)  # the odds at which a run counts as evidence,
_SURE = math.log(3000)  # and at which a rule may hang on it
_ROUNDS = 30
_LARGEST_LOG_ODDS = 30
# Imagined outcomes and runs, which keep the estimates sensible while there are few real ones
_IMAGINED_OUTCOMES = 12
_IMAGINED_FALSE_FAILURES = 0.6
_IMAGINED_BAD_RUNS = 0.5
_MOST_FALSE_FAILURES = 0.3
_MOST_FALSE_PASSES = 0.55


def _refitted(odds: Array, fails: Array, passes: Array) -> Array:
    """One round of expectation and maximisation. Until bad runs show otherwise, they err as often as good ones."""
    share_bad = (np.count_nonzero(odds > _SETTLED / 2) + _IMAGINED_BAD_RUNS) / (len(odds) + 1)
    bad = 1 / (1 + (1 - share_bad) / share_bad * np.exp(-odds.clip(-_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS)))
    good, times = 1 - bad, fails + passes
    false_failures = (good @ fails + _IMAGINED_FALSE_FAILURES) / (good @ times + _IMAGINED_OUTCOMES)
    false_passes = (bad @ passes + false_failures * _IMAGINED_OUTCOMES) / (bad @ times + _IMAGINED_OUTCOMES)
    false_failures, false_passes = min(_MOST_FALSE_FAILURES, false_failures), min(_MOST_FALSE_PASSES, false_passes)
    of_a_failure = math.log((1 - false_passes) / false_failures)
    return fails * of_a_failure + passes * math.log(false_passes / (1 - false_failures))


@dataclass(frozen=True, eq=False)
class Evidence:
    outcomes: tuple[tuple[Run, Outcome], ...] = field(default=())

    def after(self, run: Run, outcome: Outcome) -> "Evidence":
        return Evidence((*self.outcomes, (run, outcome)))

    @cached_property
    def _counts(self) -> Counter[tuple[Run, Outcome]]:
        return Counter(self.outcomes)

    @cached_property
    def completed(self) -> list[Run]:
        """The different runs that have passed or failed, in the order in which they came."""
        return list(dict.fromkeys(run for run, outcome in self.outcomes if outcome is not None))

    @cached_property
    def skipped(self) -> list[Run]:
        """Those that have done nothing else."""
        completed = set(self.completed)
        return list(dict.fromkeys(run for run, _ in self.outcomes if run not in completed))

    @cached_property
    def is_flaky(self) -> bool:
        return any(self._counts[run, True] and self._counts[run, False] for run in self.completed)

    @cached_property
    def _log_odds(self) -> dict[Run, float]:
        """That each run is bad, from its outcomes alone."""
        fails, passes = (np.array([self._counts[run, how] for run in self.completed], float) for how in (True, False))
        odds = np.where(fails > passes, _SETTLED, -_SETTLED)
        for _ in range(_ROUNDS if self.is_flaky else 0):
            odds = _refitted(odds, fails, passes)
        return dict(zip(self.completed, odds.tolist(), strict=True))

    @cached_property
    def failing(self) -> list[Run]:
        return [run for run, odds in self._log_odds.items() if odds >= _SETTLED]

    @cached_property
    def passing(self) -> list[Run]:
        return [run for run, odds in self._log_odds.items() if odds <= -_SETTLED]

    def _may_repeat(self, run: Run) -> bool:
        """One that has begun to skip may never do anything else."""
        return self._counts[run, None] < MOST_SKIPS + self._counts[run, True] + self._counts[run, False]

    @property
    def unsettled(self) -> list[Run]:
        """The likeliest to be bad come first."""
        runs = (run for run, odds in self._log_odds.items() if abs(odds) < _SETTLED and self._may_repeat(run))
        return sorted(runs, key=self._log_odds.__getitem__, reverse=True)

    def is_sure(self, run: Run) -> bool:
        """While no flakiness has shown, it is enough that it came out the same way twice."""
        if not self._may_repeat(run):
            return True
        if self.is_flaky:
            return abs(self._log_odds[run]) >= _SURE
        return self._counts[run, True] + self._counts[run, False] > 1

    @property
    def wrong_share(self) -> float:
        """Of the outcomes, those that go against what their run is taken to be."""
        wrong = sum(self._counts[run, odds < 0] for run, odds in self._log_odds.items())
        return wrong / max(1, sum(outcome is not None for _, outcome in self.outcomes))
