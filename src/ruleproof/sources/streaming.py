"""Row sources that hold one part at a time: read here, or on the workers of a Dask cluster."""

import copy
import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, Generic, TypeVar

import numpy as np

from ruleproof.model.findings import Digested, Fingerprint
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.clock import WAITS
from ruleproof.runtime.runner import Progress
from ruleproof.sources.base import RowSource, joined_batches, wrong_rows
from ruleproof.sources.parts import Part, Parts
from ruleproof.sources.task import BinaryTask, Tally
from ruleproof.table.batches import BatchReader, Reading
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.places import Places
from ruleproof.table.raw import RawTable
from ruleproof.table.roles import Labelling, RawRows
from ruleproof.table.schema import Batch, Relations

T = TypeVar("T")
_SAMPLED_PARTS = 4
_SMALL_SHARE = 1 / 5  # of the rows
_WAVE = 8  # parts in flight for each worker thread, after the first few


@dataclass(frozen=True)
class _Task(Generic[T]):
    """What is done with each part."""

    function: Callable[[RawTable], T]
    names: list[str]
    stored_names: list[str]
    places: Places
    positions: Array | None  # in order

    def results(self, part: Part) -> Iterator[T]:
        wanted = self.positions
        if wanted is not None:
            wanted = wanted[slice(*np.searchsorted(wanted, [part.first, part.first + part.rows]))]
        for raw in part.load(self.stored_names, wanted):
            raw = replace(raw, names=self.names, places=self.places)
            if wanted is None:
                yield self.function(raw)
                continue
            rows = wanted - raw.position(0)
            if len(inside := rows[(rows >= 0) & (rows < raw.rows)]) or not len(wanted):
                yield self.function(raw if len(inside) == raw.rows else raw.take(inside))
            if not (rows >= raw.rows).any():
                return


def _listed(task: _Task[T], part: Part) -> list[T]:
    return list(task.results(part))


class Runner:
    """Applies a function to parts, in order: in this process, or as Dask tasks, which Dask reruns if a worker dies."""

    def __init__(self, parts: Parts, client: Any = None, progress: Progress | None = None) -> None:
        self.parts, self.client, self.progress, self.passes = parts, client, progress, 0
        self.distributed = client is not None or parts.in_dask

    def start_pass(self) -> None:
        self.passes += 1
        WAITS.info(self._status)
        self.report()

    @property
    def _status(self) -> str:
        return f"pass {self.passes} over {self.parts.rows:,} rows"

    def report(self, detail: str = "") -> None:
        if self.progress is not None:
            self.progress(f"{self._status}: {detail}" if detail else self._status)

    def _wave(self, task: _Task[T], parts: Sequence[Part]) -> Iterable[T]:
        if not self.distributed:
            return (result for part in parts for result in task.results(part))
        import dask

        delayed = dask.delayed(partial(_listed, task), pure=False)
        return [result for of_part in dask.compute(*map(delayed, parts), scheduler=self.client) for result in of_part]

    def _holding(self, positions: Array) -> Sequence[Part]:
        parts = self.parts.parts
        places = np.searchsorted([part.first for part in parts], positions, side="right") - 1
        return [parts[at] for at in np.unique(places).tolist() or [0]]

    def map(
        self,
        function: Callable[[RawTable], T],
        names: Sequence[str],
        budget: Budget | None = None,
        positions: Array | None = None,
    ) -> Iterator[T]:
        """On these columns of all rows, which is a pass, or only of those at `positions`."""
        names = list(dict.fromkeys(names)) or self.parts.outline.names[:1]
        stored_names = [self.parts.stored_names.get(name, name) for name in names]
        task = _Task(function, names, stored_names, self.parts.outline.places, positions)
        parts = self.parts.parts if positions is None else self._holding(positions)
        threads = sum(self.client.nthreads().values()) if self.client is not None else 2
        if positions is None:
            self.passes += 1
        done = 0
        while done < len(parts):
            if positions is None:
                self.report(f"{done / len(parts):.0%}")
            size = max(1, threads) * (_WAVE if done else 1) if self.distributed else 1
            for result in self._wave(task, parts[done : done + size]):
                if budget is not None:
                    budget.check()
                yield result
            done += size

    def total(self, labelling: Labelling, function: Callable[[RawRows], T], names: Sequence[str]) -> T:
        return reduce(operator.add, self.map(partial(_on_rows, function, labelling), [*names, *labelling.roles.named]))

    def names_for(self, read: BatchReader) -> list[str]:
        """The columns that it reads, as this table spells them."""
        outline = self.parts.outline
        wanted = [column.name for column in read.columns]
        wanted += [] if read.schema.identifier is None else [read.schema.identifier]
        wanted += read.schema.relations.names
        return [outline.names[at] for name in wanted if (at := outline.find(name)) is not None]


def _on_rows(function: Callable[[RawRows], T], labelling: Labelling, raw: RawTable) -> T:
    return function(labelling(raw))


def _on_batch(function: Callable[[Batch], T], read: BatchReader, rows: RawRows) -> list[T]:
    """Nothing, if no row of the part has a label."""
    return [function(read(rows))] if rows.raw.rows else []


def _wrong_positions(rule: Rule, task: BinaryTask, most: int, batch: Batch) -> Array:
    return wrong_rows(rule, task, most, batch).table.positions


class StreamSource(RowSource):
    def __init__(self, runner: Runner, labelling: Labelling, reading: Reading) -> None:
        self.runner = runner
        self.labelling = labelling
        self.read = reading.read
        self.schema = reading.read.schema
        self.left_out = reading.left_out
        self.rows = runner.parts.rows - len(reading.left_out)
        self.notes = reading.notes

    @property
    def passes(self) -> int:
        return self.runner.passes

    def _map(
        self, function: Callable[[RawRows], T], budget: Budget | None, positions: Array | None = None
    ) -> Iterator[T]:
        names = [*self.runner.names_for(self.read), *self.labelling.roles.named]
        return self.runner.map(partial(_on_rows, function, self.labelling), names, budget, positions)

    def map(self, function: Callable[[Batch], T], budget: Budget | None = None) -> Iterator[T]:
        return (result for of_part in self._map(partial(_on_batch, function, self.read), budget) for result in of_part)

    def fetch(self, positions: Sequence[int] | Array) -> Batch:
        return joined_batches(list(self._map(self.read, None, np.unique(np.asarray(positions, np.int64)))))

    def narrowed(self, columns: Collection[str]) -> "StreamSource":
        narrowed, used = copy.copy(self), set(columns)
        kept = [column for column in self.read.columns if column.name in used]
        relations = self.schema.relations if used.issuperset(self.schema.relations.names) else Relations()
        schema = replace(self.schema, identifier=None, relations=relations)
        narrowed.read = replace(self.read, columns=kept, schema=schema)
        return narrowed

    def mistakes(self, rule: Rule, task: BinaryTask, most: int, budget: Budget | None = None) -> Examples:
        wrong = np.zeros(0, np.int64)
        for positions in self.narrowed(rule.columns).map(partial(_wrong_positions, rule, task, most), budget):
            if len(wrong := np.append(wrong, positions)) >= most:
                break
        return task.examples(self.fetch(wrong))

    def tally(self, rule: Rule, task: BinaryTask) -> Tally:
        return RowSource.tally(self.narrowed(rule.columns), rule, task)

    def later_fingerprint(self, take: Callable[[RowSource], Fingerprint]) -> Callable[[], Fingerprint] | None:
        """Digesting every cell costs more than most searches, so it waits until a model is saved or verified.

        If the files have changed by then, only the digest of their head, taken now, speaks of the table learned from.
        """
        parts = self.runner.parts
        if parts.in_dask:
            return None
        here = copy.copy(self)
        here.runner = Runner(parts, progress=self.runner.progress)  # a cluster may be gone by then
        here.runner.passes = self.runner.passes
        if not parts.files:
            return partial(take, here)
        stamps, head = parts.stamps(), self.fingerprint(Digested.HEAD)
        return lambda: take(here) if parts.stamps() == stamps else head

    def _sampled_ranges(self, size: int) -> tuple[Array, Array]:
        """The first ranks and the ends of a few parts spread over the table, which hold over so many rows."""
        parts = self.runner.parts
        edges = np.unique(self.ranks(np.array([*(part.first for part in parts.parts), parts.rows])))
        count = max(_SAMPLED_PARTS, -(-2 * size * len(edges) // self.rows))
        chosen = np.unique(np.linspace(0, len(edges) - 2, count).astype(int))
        return edges[chosen], edges[chosen + 1]

    def sample(self, size: int, seed: int) -> Batch:
        """From a few parts, so that it costs far less than a pass."""
        firsts, ends = self._sampled_ranges(size)
        rows_so_far = np.cumsum(ends - firsts)
        drawn = np.random.default_rng(seed).choice(rows_so_far[-1], min(size, rows_so_far[-1]), replace=False)
        part = np.searchsorted(rows_so_far, drawn, side="right")
        return self.fetch(self.positions(ends[part] - (rows_so_far[part] - drawn)))

    def mistakes_at_hand(self, rule: Rule, task: BinaryTask, most: int) -> Examples | None:
        """In the parts that samples come from."""
        firsts, ends = self._sampled_ranges(most)
        if (ends - firsts).sum() > _SMALL_SHARE * self.rows:
            return None
        narrowed, positions = (
            self.narrowed(rule.columns),
            self.positions(np.concatenate(list(map(np.arange, firsts, ends)))),
        )
        in_a_part = partial(_on_batch, partial(_wrong_positions, rule, task, most // len(firsts) + 1), narrowed.read)
        wrong = np.concatenate([found for of_part in narrowed._map(in_a_part, None, positions) for found in of_part])
        return task.examples(self.fetch(wrong)) if len(wrong) else None
