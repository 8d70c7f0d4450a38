"""Rows that could refute a rule on which all the fitting rules of its class agree, as the class may be the wrong one.

They are the runs with which `hunt` tests a guess. The values of a long ordered column are first put into a few groups,
none of which the rule cuts through.
"""

from collections.abc import Iterator

import numpy as np

from ruleproof import limits
from ruleproof.model.rules import Rule
from ruleproof.queries.hunting.coverage import Sightings, combinations_in, gain_of
from ruleproof.queries.hunting.evidence import Evidence
from ruleproof.queries.hunting.refuting import Ground, Refutation
from ruleproof.queries.hunting.space import Run, Space
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.table import Table, stacked

_STRENGTH = 3
_MOST_VALUES = 8  # of an ordered column that keeps them all
_ROWS_COMPARED = 200  # of a pool, for each one that is asked about


def _groups(rule: Rule, table: Table, name: str) -> Array:
    """For each row. Each end of a long column is a group, as any threshold passes one of them, and so is each half."""
    cells, is_missing = table.cells(name), table.missing(name)
    ranks = np.zeros(table.rows, np.int64)
    distinct, ranks[~is_missing] = np.unique(cells[~is_missing], return_inverse=True)
    if len(distinct) > _MOST_VALUES and not table.column(name).has_words:
        ranks = np.digitize(ranks, [1, len(distinct) // 2, len(distinct) - 1])
    tests = [condition.evaluate(table) for condition in rule.conditions if condition.columns == (name,)]
    return np.unique(np.column_stack([is_missing, ranks, *tests]), axis=0, return_inverse=True)[1].ravel()


class Challenger:
    def __init__(self, rule: Rule, labelled: Examples, pool: Table | None, seed: int) -> None:
        self.rule, self.pool = rule, pool
        every = labelled.table if pool is None else stacked([labelled.table, pool])
        groups = [_groups(rule, every, column.name) for column in every.columns]
        examples = (np.unique(of_column, return_index=True)[1] for of_column in groups)
        self.space = Space(every.columns, [cells[rows] for cells, rows in zip(every.values, examples, strict=True)])
        runs = list(map(tuple, (np.column_stack(groups) + self.space.firsts).tolist()))
        self._pool_runs = runs[len(labelled) :]
        self._evidence = Evidence(tuple(dict(zip(runs, labelled.labels.tolist(), strict=False)).items()))
        values = len(self.space.everything)
        strength = max(size for size in range(1, _STRENGTH + 1) if size == 1 or values**size <= limits.HUNT_CELLS)
        self._ground = Ground.of(self.space, [], strength, seed)

    def _composed(self) -> Iterator[tuple[Run, Table]]:
        refutation = Refutation(self._ground, self.space.boxes_of(self.rule))
        for at in (*range(len(refutation.causes)), None):
            while True:
                runs = (
                    refutation.outside(self._evidence, ()) if at is None else refutation.inside(at, self._evidence, ())
                )
                if (run := next(runs, None)) is None:
                    break
                yield run, self.space.table([run])

    def _from_pool(self, pool: Table) -> Iterator[tuple[Run, Table]]:
        accepted, strength = self.rule.evaluate(pool), self._ground.passes.strength
        for label, size in ((True, max(1, strength - 1)), (False, strength)):
            possible, seen = combinations_in(self.space, self.space.everything, size), Sightings(self.space, size)
            rows = self._ground.random.permutation(np.flatnonzero(accepted == label)).tolist()
            waiting = list({self._pool_runs[row]: row for row in rows}.items())
            while waiting:
                wanted = possible & (seen.of(self._evidence.failing if label else self._evidence.passing) == 0)
                gains = {entry: gain for entry in waiting[:_ROWS_COMPARED] if (gain := gain_of(wanted, entry[0]))}
                best = max(gains, key=gains.__getitem__, default=None)
                waiting = [*(entry for entry in gains if entry != best), *waiting[_ROWS_COMPARED:]]
                if best is not None:
                    yield best[0], pool.take(np.array([best[1]]))

    def rows(self) -> Iterator[Table]:
        """One at a time. Each is taken to have got the rule's label, so the caller must stop at one that did not."""
        for run, row in self._composed() if self.pool is None else self._from_pool(self.pool):
            yield row
            self._evidence = self._evidence.after(run, bool(self.rule.evaluate(row)[0]))
