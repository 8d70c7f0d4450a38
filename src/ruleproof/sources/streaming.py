"""Row sources that hold one part at a time: read here through DuckDB, or on the workers of a Dask cluster."""

import copy
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from ruleproof.model.findings import Digested, Fingerprint
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.progress import Progress, Stage, Status
from ruleproof.sources.base import RowSource, joined_batches
from ruleproof.sources.parts import FilePart, FramePart, Parts
from ruleproof.table.batches import read_batch
from ruleproof.table.numbers import Array
from ruleproof.table.places import Places
from ruleproof.table.raw import RawTable
from ruleproof.table.roles import Roles
from ruleproof.table.schema import Batch, Schema

T = TypeVar("T")
_SAMPLED_PARTS = 4
_WAVE = 8  # parts in flight for each worker thread, after the first few


def _on_part(
    function: Callable[[RawTable], T], places: Places, positions: Array | None, part: FilePart | FramePart
) -> T:
    return function(part.load(places, positions))


class Runner:
    """Applies a function to parts, in order: in this process, or as Dask tasks, which Dask reruns if a worker dies."""

    def __init__(self, parts: Parts, client: Any = None, progress: Progress | None = None) -> None:
        self.parts, self.client, self.progress, self.passes = parts, client, progress, 0
        self.distributed = client is not None or not parts.files

    def start_pass(self, detail: str = "") -> None:
        self.passes += 1
        self.report(detail)

    def report(self, detail: str) -> None:
        if self.progress is not None:
            self.progress(Status(f"pass {self.passes} over {self.parts.rows:,} rows", Stage.SCANNING, detail))

    def _wave(self, task: Callable[[Any], T], parts: Sequence[Any]) -> Sequence[T]:
        if not self.distributed:
            return [task(part) for part in parts]
        import dask

        results: Sequence[T] = dask.compute(
            *(dask.delayed(task, pure=False)(part) for part in parts), scheduler=self.client
        )
        return results

    def _holding(self, positions: Array) -> Sequence[FilePart | FramePart]:
        parts = self.parts.parts
        places = np.searchsorted([part.first for part in parts], positions, side="right") - 1
        return [parts[at] for at in np.unique(places).tolist() or [0]]

    def map(
        self, function: Callable[[RawTable], T], budget: Budget | None = None, positions: Array | None = None
    ) -> Iterator[T]:
        """Over all rows, which is a pass, or only those at `positions`."""
        parts = self.parts.parts if positions is None else self._holding(positions)
        threads = sum(self.client.nthreads().values()) if self.client is not None else 2
        if positions is None:
            self.passes += 1
        done = 0
        while done < len(parts):
            if budget is not None:
                budget.check()
            if positions is None:
                self.report(f"{done / len(parts):.0%}")
            size = max(1, threads) * (_WAVE if done else 1) if self.distributed else 1
            yield from self._wave(partial(_on_part, function, self.parts.places, positions), parts[done : done + size])
            done += size

    def total(self, function: Callable[[RawTable], T]) -> T:
        return reduce(operator.add, self.map(function))


def _typed(function: Callable[[Batch], T], read: Callable[[RawTable], Batch], raw: RawTable) -> T:
    return function(read(raw))


class StreamSource(RowSource):
    def __init__(
        self, runner: Runner, schema: Schema, roles: Roles, notes: Sequence[str], surveyed: bool, closed: bool = False
    ) -> None:
        self.runner = runner
        self.schema = schema
        self.rows = runner.parts.rows
        self.notes = list(notes)
        self.read = partial(read_batch, schema=schema, roles=roles, surveyed=surveyed, closed=closed)

    @property
    def passes(self) -> int:
        return self.runner.passes

    def map(self, function: Callable[[Batch], T], budget: Budget | None = None) -> Iterator[T]:
        return self.runner.map(partial(_typed, function, self.read), budget)

    def fetch(self, positions: Sequence[int] | Array) -> Batch:
        wanted = np.unique(np.asarray(positions, np.int64))
        return joined_batches(list(self.runner.map(self.read, positions=wanted)))

    def later_fingerprint(self) -> Callable[[], Fingerprint] | None:
        """Digesting every cell costs more than most searches, so it waits until a model is saved or verified.

        If the files have changed by then, only the digest of their head, taken now, speaks of the table learned from.
        """
        parts = self.runner.parts
        if not parts.files:
            return None
        stamps, head = parts.stamps(), self.fingerprint(Digested.HEAD)
        here = copy.copy(self)
        here.runner = Runner(parts, progress=self.runner.progress)  # a cluster may be gone by then
        here.runner.passes = self.runner.passes
        return lambda: here.fingerprint() if parts.stamps() == stamps else head

    def sample(self, size: int, seed: int) -> Batch:
        """From a few parts spread over the table, so that it costs far less than a pass."""
        parts = self.runner.parts.parts
        count = max(_SAMPLED_PARTS, -(-2 * size * len(parts) // self.rows))
        chosen = [parts[at] for at in np.unique(np.linspace(0, len(parts) - 1, count).astype(int))]
        rows = np.concatenate([np.arange(part.first, part.first + part.rows) for part in chosen])
        return self.fetch(np.random.default_rng(seed).choice(rows, min(size, len(rows)), replace=False))
