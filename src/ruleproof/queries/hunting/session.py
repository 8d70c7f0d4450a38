"""Making the runs that a hunter asks for, several at once."""

from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial

from ruleproof.queries.hunting.evidence import Evidence, Outcome
from ruleproof.queries.hunting.hunter import Hunter
from ruleproof.queries.hunting.log import Log
from ruleproof.queries.hunting.space import Run
from ruleproof.runtime import runner
from ruleproof.runtime.budget import Budget

_MOST_SKIPS_ALONE = 120  # new ones, with no run that did not skip


def _first_to_end(futures: Collection[Future[Outcome]]) -> set[Future[Outcome]]:
    """A wait with no timeout sleeps through a Ctrl-C that reaches another thread."""
    while True:
        if ended := wait(futures, runner.WATCH_SECONDS, FIRST_COMPLETED).done:
            return ended


@dataclass
class Session:
    hunter: Hunter
    test: Callable[[Run], Outcome]
    evidence: Evidence
    log: Log | None
    on_progress: Callable[["Session"], None]
    from_log: int = 0  # the runs that an earlier hunt made
    is_finished: bool = False
    is_interrupted: bool = False

    def _next_run(self, pending: list[Run]) -> Run | None:
        """On a thread of its own, as Ctrl-C must not land inside a solver."""
        if not self.evidence.completed and len(self.evidence.outcomes) - self.from_log >= _MOST_SKIPS_ALONE:
            return None
        run = runner.run(partial(self.hunter.next_run, self.evidence, pending), budget := Budget())
        if budget.interrupted:
            raise KeyboardInterrupt
        self.on_progress(self)
        return run

    def _record(self, run: Run, outcome: Outcome) -> None:
        if self.log is not None:
            self.log.add(run, outcome)
        self.evidence = self.evidence.after(run, outcome)

    def _one_at_a_time(self, most_runs: int) -> None:
        """On the caller's own thread."""
        while (run := self._next_run([])) is not None and len(self.evidence.outcomes) < most_runs:
            self._record(run, self.test(run))
        self.is_finished = run is None

    def _side_by_side(self, most_runs: int, jobs: int) -> None:
        pool, pending = ThreadPoolExecutor(jobs), dict[Future[Outcome], Run]()
        try:
            while True:
                run = self._next_run(list(pending.values())) if len(pending) < jobs else None
                has_room = len(self.evidence.outcomes) + len(pending) < most_runs
                if run is not None and has_room:
                    pending[pool.submit(self.test, run)] = run
                elif not pending:
                    self.is_finished = run is None
                    return
                may_start_more = run is not None and has_room
                for future in wait(pending, 0).done if may_start_more else _first_to_end(pending):
                    self._record(pending.pop(future), future.result())
        finally:
            pool.shutdown(wait=False)
            for future in (future for future in pending if future.done() and future.exception() is None):
                self._record(pending[future], future.result())

    def go(self, most_runs: int, jobs: int) -> None:
        """Ctrl-C ends it, with all the runs that had ended."""
        try:
            if jobs == 1:
                self._one_at_a_time(most_runs)
            else:
                self._side_by_side(most_runs, jobs)
        except KeyboardInterrupt:
            self.is_interrupted = True
        runner.run(partial(self.hunter.guess, self.evidence), Budget())
