"""`hunt` on planted causes, beside delta debugging and a covering array."""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import ruleproof
from benchmarks.common import header, row

SEEDS = 20
CAUSE_SIZE = 3
ROWS_TO_JUDGE = 5000
MOST_RUNS = 2000
Run = dict[str, str]
Judge = Callable[[list[Run]], list[bool]]


class Case(NamedTuple):
    name: str
    options: int
    values: int
    causes: int
    flipped: float = 0


CASES = (
    Case("30 flags, one cause", 30, 2, 1),
    Case("30 flags, two causes", 30, 2, 2),
    Case("30 flags, one cause, a tenth flipped", 30, 2, 1, 0.1),
    Case("15 options of 3 values, one cause", 15, 3, 1),
    Case("10 options of 4 values, two causes", 10, 4, 2),
    Case("100 flags, one cause", 100, 2, 1),
)


@dataclass
class Planted:
    case: Case
    chance: random.Random
    runs: int = 0
    options: dict[str, list[str]] = field(init=False)
    causes: list[Run] = field(init=False)

    def __post_init__(self) -> None:
        self.options = {f"option{at}": list("abcd"[: self.case.values]) for at in range(self.case.options)}
        names = [self.chance.sample(list(self.options), CAUSE_SIZE) for _ in range(self.case.causes)]
        self.causes = [{name: self.chance.choice(self.options[name]) for name in some} for some in names]

    def any_run(self) -> Run:
        return {name: self.chance.choice(values) for name, values in self.options.items()}

    def is_bad(self, run: Run) -> bool:
        return any(cause.items() <= run.items() for cause in self.causes)

    def fails(self, run: Run) -> bool:
        self.runs += 1
        return self.is_bad(run) != (self.chance.random() < self.case.flipped)

    def is_right(self, judge: Judge) -> bool:
        runs = [self.any_run() for _ in range(ROWS_TO_JUDGE)]
        return list(judge(runs)) == list(map(self.is_bad, runs))


def _hunt(planted: Planted) -> Any:
    found = ruleproof.hunt(planted.options, planted.fails, max_runs=MOST_RUNS)
    return None if found.status == "undecided" else found.predict


def _ddmin(changes: list[str], fails_with: Callable[[list[str]], bool]) -> list[str]:
    """Zeller and Hildebrandt's algorithm."""
    pieces = 2
    while len(changes) > 1:
        parts = [changes[at * len(changes) // pieces : (at + 1) * len(changes) // pieces] for at in range(pieces)]
        rests = [[name for name in changes if name not in part] for part in parts]
        if (part := next(filter(fails_with, parts), None)) is not None:
            changes, pieces = part, 2
        elif (rest := next(filter(fails_with, rests), None)) is not None:
            changes, pieces = rest, max(2, pieces - 1)
        elif pieces < len(changes):
            pieces = min(len(changes), 2 * pieces)
        else:
            break
    return changes


def _delta_debugging(planted: Planted) -> Judge:
    """Between the first random run that passes and the first that fails. No run is made twice."""
    firsts: dict[bool, Run] = {}
    while len(firsts) < 2:
        run = planted.any_run()
        firsts.setdefault(planted.fails(run), run)
    good, bad, known = firsts[False], firsts[True], {}

    def fails_with(names: list[str]) -> bool:
        if tuple(names) not in known:
            known[tuple(names)] = planted.fails(good | {name: bad[name] for name in names})
        return known[tuple(names)]

    blamed = _ddmin([name for name in bad if bad[name] != good[name]], fails_with)
    return lambda runs: [all(run[name] == bad[name] for name in blamed) for run in runs]


@cache
def _array_for(case: Case) -> list[Run]:
    """The different runs of a hunt in which nothing fails."""
    seen: dict[tuple[str, ...], Run] = {}

    def passes(run: Run) -> bool:
        seen[tuple(run.values())] = run
        return False

    ruleproof.hunt(Planted(case, random.Random(0)).options, passes, max_runs=MOST_RUNS)
    return list(seen.values())


def _covering_array(planted: Planted) -> Judge:
    """The simplest DNF of its outcomes."""
    runs = _array_for(planted.case)
    outcomes = list(map(planted.fails, runs))
    return ruleproof.learn(runs, outcomes, rule_class="dnf", positive=True, time_limit=1).predict


def _trials(case: Case, method: Callable[[Planted], Judge | None]) -> tuple[float, str, float]:
    """The median runs; how many answers were right, of those given; and the milliseconds for each run."""
    runs, verdicts, seconds = [], [], 0.0
    for seed in range(SEEDS):
        planted, started = Planted(case, random.Random(seed)), time.process_time()
        judge = method(planted)
        seconds += time.process_time() - started
        runs.append(planted.runs)
        if judge is not None:
            verdicts.append(planted.is_right(judge))
    return statistics.median(runs), f"{sum(verdicts)} of {len(verdicts)}", 1000 * seconds / sum(runs)


def run() -> Iterator[str]:
    _hunt(Planted(CASES[0], random.Random(0)))  # compiles the kernels
    yield from header(
        "space", "hunt: runs", "right", "ms a run", "delta debugging: runs", "right", "covering array: runs", "right"
    )
    for case in CASES:
        peers = (cell for method in (_delta_debugging, _covering_array) for cell in _trials(case, method)[:2])
        yield row(case.name, *_trials(case, _hunt), *peers)
