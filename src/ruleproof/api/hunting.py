"""`hunt`."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ruleproof import limits
from ruleproof.api import options as given
from ruleproof.errors import DataError, OptionError
from ruleproof.model.answers import Row
from ruleproof.model.hunted import Hunted
from ruleproof.modelfile.records import dump_as
from ruleproof.queries.hunting.causes import rule_of
from ruleproof.queries.hunting.concluding import concluded
from ruleproof.queries.hunting.declaring import Declared
from ruleproof.queries.hunting.evidence import Evidence, Outcome
from ruleproof.queries.hunting.hunter import Hunter
from ruleproof.queries.hunting.log import Log
from ruleproof.queries.hunting.refuting import Ground
from ruleproof.queries.hunting.regions import Region
from ruleproof.queries.hunting.session import Session
from ruleproof.queries.hunting.space import Box, Run
from ruleproof.report.hunted import hunt_blocks
from ruleproof.runtime import runner
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.runner import Progress
from ruleproof.table.numbers import Mask
from ruleproof.wording import counted


def _rows_in(rows: Any) -> Iterable[Mapping[str, Any]]:
    import narwhals as nw

    if isinstance(frame := nw.from_native(rows, pass_through=True), nw.DataFrame):
        return frame.iter_rows(named=True)
    if isinstance(rows, Mapping):
        return (dict(zip(rows, cells, strict=True)) for cells in zip(*rows.values(), strict=True))
    listed = list(rows) if isinstance(rows, Iterable) else [rows]
    if not all(isinstance(row, Mapping) for row in listed):
        raise DataError("rows are a list of dicts, a dict of columns or a data frame")
    return listed


class Hunt(Hunted):
    """Which combinations fail. The keys of `hunt --json` are its attributes."""

    _declared: Declared

    def predict(self, rows: Any) -> Mask:
        """Whether each row fails, by the rule. Rows are dicts, or a data frame, of the values that were declared."""
        return self.rule.evaluate(self._declared.space.table(map(self._declared.run_of, _rows_in(rows))))

    def to_dict(self) -> dict[str, Any]:
        """What `hunt --json` prints."""
        return dump_as(Hunted, self)

    def __str__(self) -> str:
        from ruleproof.report.terminal import plain

        return plain(hunt_blocks(self))

    def __repr__(self) -> str:
        return f"<Hunt {self.status} after {counted(self.runs, 'run')}: {self.text}>"


def _outcome(fails: Callable[[Row], object], declared: Declared, run: Run) -> Outcome:
    if (answer := fails(declared.row(run))) is None:
        return None
    if not isinstance(answer, bool | np.bool_ | int | np.integer) or answer not in (0, 1):
        raise OptionError(f"the test returned {answer!r}; it must return True if a run fails, False or None")
    return bool(answer)


def _known_failure(failing: Mapping[str, Any] | None, declared: Declared, excluded: list[Box]) -> Box | None:
    space = declared.space
    if Region(space, space.everything, excluded).run_near(()) is None:
        raise OptionError("the exclusions leave no run")
    if failing is None:
        return None
    if not isinstance(failing, Mapping):
        raise OptionError("the failing run is some options, each with one value")
    box = space.around(declared.number_of(name, value) for name, value in failing.items())
    if Region(space, box, excluded).run_near(()) is None:
        raise OptionError("the failing run is excluded")
    return box


def _show_progress(progress: Progress | None, session: Session) -> None:
    if progress is not None:
        outcomes, causes = [outcome for _, outcome in session.evidence.outcomes], session.hunter.causes
        guess = f"; best guess: {rule_of(session.hunter.space, causes)}" if causes else ""
        progress(f"{counted(len(outcomes), 'run')}, {outcomes.count(True):,} failed{guess}")


def hunt(
    options: Mapping[str, Iterable[Any]],
    fails: Callable[[Row], object],
    *,
    exclude: Iterable[str] = (),
    failing: Mapping[str, Any] | None = None,
    jobs: int = 1,
    max_runs: int = 500,
    strength: int = 3,
    log: str | os.PathLike[str] | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Hunt:
    """Run experiments until the combinations of options that fail are known.

    `options` has a list of values for each name. `fails` is given a dict of one value for each, and returns True,
    False, or None to skip the run. With several `jobs` it is called on several threads. `exclude` has typed rules for
    runs that must not be made, and `failing` is a run that is known to fail, or part of one. Each run is added to the
    CSV file `log`, from which a later hunt goes on. Ctrl-C returns the best guess so far.
    """
    declared = Declared(options)
    space, strength = declared.space, min(given.whole("the strength", strength, 1), len(declared.names))
    jobs, max_runs = (
        given.whole("the number of jobs", jobs, 1, limits.HUNT_JOBS),
        given.whole("the most runs", max_runs, 1),
    )
    if len(declared.words) ** strength > limits.HUNT_CELLS or strength > limits.HUNT_STRENGTH:
        raise OptionError(
            f"{len(declared.words):,} values are too many to combine {strength} at a time; lower --strength"
        )
    excluded = [
        box for text in ([exclude] if isinstance(exclude, str) else exclude) for box in declared.boxes_for(text)
    ]
    known_failure = runner.run(partial(_known_failure, failing, declared, excluded), Budget())
    ground = Ground.of(space, excluded, strength, given.whole("the seed", seed, 0))
    opened = None if log is None else Log(log, declared)
    earlier = [
        (run, outcome) for run, outcome in (opened.resume() if opened else ()) if not space.holds(excluded, [run])[0]
    ]
    test = partial(_outcome, fails, declared)
    session = Session(
        Hunter(ground, known_failure), test, Evidence(tuple(earlier)), opened, partial(_show_progress, progress)
    )
    session.from_log = len(earlier)
    session.go(max_runs, jobs)
    found = Hunt(**vars(runner.run(partial(concluded, session, declared), Budget())))
    vars(found)["_declared"] = declared
    return found
