"""How two policies differ: on all possible rows, and on those of a table."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import z3

from ruleproof.errors import DataError
from ruleproof.model.answers import Row
from ruleproof.model.compared import ChangedRow, Compared
from ruleproof.model.findings import LISTED_EXCEPTIONS
from ruleproof.queries.logic.policies import Policy, is_same_label
from ruleproof.queries.logic.rows import UnknownRow
from ruleproof.runtime.budget import Budget, TimeUp, even_share
from ruleproof.solvers.smt import Formula
from ruleproof.table.label_names import Label
from ruleproof.table.table import Table

_RELATIONS: dict[tuple[bool, bool], Literal["equivalent", "narrower", "wider", "different"]] = {
    (False, False): "equivalent",
    (False, True): "narrower",
    (True, False): "wider",
    (True, True): "different",
}


def _answer_on(policy: Policy, row: Row) -> Label:
    if not policy.columns:
        return policy.answers[policy.lines_taken(Table((), [], 1))[0]]
    (table,) = policy.read({name: [value] for name, value in row.items()}, policy.columns)
    return policy.answers[policy.lines_taken(table)[0]]


class _Comparison:
    def __init__(self, first: Policy, second: Policy) -> None:
        self.policies, self.row = (first, second), UnknownRow([first, second])
        self.is_settled = True

    def _example(self, formula: Formula, budget: Budget) -> tuple[Row | None, tuple[Label, ...]]:
        """With both answers, by the ordinary evaluator. A row that no table could hold, such as 1/3, is none."""
        try:
            if (row := self.row.example(formula, budget)) is None:
                return None, ()
            answers = tuple(_answer_on(policy, row) for policy in self.policies)
            if not is_same_label(*answers):
                return row, answers
        except (TimeUp, DataError, OverflowError):
            pass
        self.is_settled = False
        return None, ()

    def of_rules(self, budget: Budget) -> Compared:
        first, second = (self.row.gets(policy, bool) for policy in self.policies)
        examples = []
        for at, formula in enumerate((z3.And(first, z3.Not(second)), z3.And(second, z3.Not(first)))):
            row, answers = self._example(formula, budget.child(even_share(2 - at)))
            is_as_sought = row is None or bool(answers[at])
            self.is_settled &= is_as_sought
            examples.append(row if is_as_sought else None)
        only_first, only_second = examples
        relation = _RELATIONS[only_first is not None, only_second is not None]
        return Compared(relation if self.is_settled else "unknown", only_first, only_second)

    def of_labels(self, budget: Budget) -> Compared:
        differences = []
        for label in dict.fromkeys(self.policies[0].answers):
            first, second = (self.row.gets(policy, partial(is_same_label, label)) for policy in self.policies)
            differences.append(z3.And(first, z3.Not(second)))
        row, answers = self._example(self.row.smt.any_of(differences), budget)
        if row is None:
            return Compared("equivalent" if self.is_settled else "unknown", by_label=True)
        return Compared("different", row, by_label=True, labels=answers)


def compared(first: Policy, second: Policy, budget: Budget, *, by_label: bool) -> Compared:
    comparison = _Comparison(first, second)
    return comparison.of_labels(budget) if by_label else comparison.of_rules(budget)


def _parts_of(data: Any, first: Policy, second: Policy) -> Iterator[tuple[Table, Table]]:
    """Each reads the table in its own way. A constant reads nothing, and so goes by the other."""
    readers = [policy if policy.columns else other for policy, other in ((first, second), (second, first))]
    return zip(*(policy.read(data, policy.columns or policy.schema.columns) for policy in readers), strict=True)


def with_rows_of(data: Any, found: Compared, first: Policy, second: Policy) -> Compared:
    differ = np.array([[not is_same_label(one, other) for other in second.answers] for one in first.answers])
    rows, changed, counts = 0, list[ChangedRow](), np.zeros(differ.shape, np.int64)
    for tables in _parts_of(data, first, second):
        ones, others = first.lines_taken(tables[0]), second.lines_taken(tables[1])
        np.add.at(counts, (ones, others), 1)
        rows += len(ones)
        listed = np.flatnonzero(differ[ones, others])[: LISTED_EXCEPTIONS - len(changed)]
        shown = [table.take(listed) for table in tables]
        cells = {column.name: table.texts(column.name) for table in shown for column in table.columns}
        for at, (row, position) in enumerate(zip(listed, tables[0].positions_of(listed).tolist(), strict=True)):
            answers = first.answers[ones[row]], second.answers[others[row]]
            own_cells = {name: texts[at] for name, texts in cells.items()}
            changed.append(ChangedRow(position, tables[0].places.name(position), *answers, own_cells))
    counts *= differ
    found = replace(found, rows=rows, rows_changed=int(counts.sum()), changed=tuple(changed))
    if not found.by_label:
        only_first = int(counts[np.array(first.answers, bool)].sum())
        found = replace(found, rows_only_first=only_first, rows_only_second=int(counts.sum()) - only_first)
    return _true_of_the_rows(found)


def _true_of_the_rows(found: Compared) -> Compared:
    """A row of the table outranks a proof, which rests on the kinds of the columns."""
    is_contradicted = (
        (found.rows_changed and found.relation == "equivalent")
        or (found.rows_only_first and found.relation == "narrower")
        or (found.rows_only_second and found.relation == "wider")
    )
    return replace(found, relation="unknown") if is_contradicted else found
