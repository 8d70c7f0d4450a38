"""What each named part of a rule catches, and which can never add anything."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ruleproof.model.amounts import amount
from ruleproof.model.parts import Overlap, Part
from ruleproof.model.rules import Rule
from ruleproof.queries.logic.policies import Policy
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch

_OVERLAPS = 5  # listed for each part


def _counts(rules: Sequence[Rule], task: BinaryTask, batch: Batch) -> Array:
    """For each part: its positives, its own rows and own positives, and then the rows that it shares with each."""
    examples = task.examples(batch)
    fires = np.array([rule.evaluate(examples.table) for rule in rules])
    is_alone, counts = fires.sum(axis=0) == 1, []
    for rows in map(np.flatnonzero, fires):
        labels, alone = examples.labels[rows], is_alone[rows]
        counts.append(np.vstack([labels, alone, alone & labels, fires[:, rows]]) @ examples.weights[rows])
    return np.array(counts)


def _counted(rules: Mapping[str, Rule], counts: Array, task: BinaryTask) -> Iterator[Part]:
    for at, (name, rule) in enumerate(rules.items()):
        positives, only_rows, only_positives, *shared = (amount(units, task.unit) for units in counts[at].tolist())
        overlaps = [Overlap(other, rows) for other, rows in zip(rules, shared, strict=True) if rows and other != name]
        largest = tuple(sorted(overlaps, key=lambda overlap: -overlap.rows)[:_OVERLAPS])
        precision = positives / shared[at] if shared[at] else None
        yield Part(name, str(rule), shared[at], positives, only_rows, only_positives, precision, largest)


def _with_proofs(parts: Sequence[Part], policy: Policy, budget: Budget) -> list[Part]:
    """Only what the table does not already refute is put to the solver."""
    import z3

    from ruleproof.queries.logic.rows import UnknownRow

    row, proved = UnknownRow([policy]), list(parts)
    fires = {part.name: row.accepted_by(policy, rule) for part, (_, rule) in zip(parts, policy.lines, strict=True)}
    with suppress(TimeUp):
        for at, part in enumerate(parts):
            if not part.rows and not row.smt.can_hold([fires[part.name]], budget):
                proved[at] = replace(part, never_fires=True)
                continue
            sharing = [overlap.name for overlap in part.overlaps if overlap.rows == part.rows]
            for other in sharing if part.rows else [name for name in fires if name != part.name]:
                if not row.smt.can_hold([fires[part.name], z3.Not(fires[other])], budget):
                    proved[at] = replace(part, implies=other)
                    break
    return proved


def parts_of(
    rules: Mapping[str, Rule], policy: Policy, source: RowSource, task: BinaryTask, budget: Budget
) -> tuple[Part, ...]:
    """`policy` has a line for each rule."""
    parts = list(_counted(rules, np.sum(list(source.map(partial(_counts, list(rules.values()), task))), axis=0), task))
    return tuple(parts if all(part.only_rows for part in parts) else _with_proofs(parts, policy, budget))
