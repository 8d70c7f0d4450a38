"""Where all fitting rules agree: a row is certain if no rule fits the training rows and the opposite label for it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError
from ruleproof.families.registry import learner_for
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.examples import Examples, combined
from ruleproof.table.numbers import Array
from ruleproof.table.table import Table

_BATCH = 2000


def all_rows(source: RowSource, task: BinaryTask) -> Examples:
    if not source.in_memory and source.rows * len(source.schema.columns) > limits.MEMORY_CELLS // 10:
        raise DataError(
            f"this needs the training rows in memory, and takes at most {limits.MEMORY_CELLS // 10:,} cells"
        )
    return task.examples(source.fetch(np.arange(source.rows))).distinct


def with_rows(training: Examples, rows: Table, labels: Array) -> Examples:
    """The conditions then include those on the new rows' categories and missing cells."""
    columns = tuple(column._replace(has_missing=bool(rows.missing(column.name).any())) for column in rows.columns)
    return combined([training, Examples(replace(rows, columns=columns), labels, np.ones(rows.rows, np.int64))])


def certainties(training: Examples, rule_class: RuleClass, rule: Rule, rows: Table, budget: Budget) -> Iterator[bool]:
    """For each row in turn, whether every fitting rule labels it as `rule` does. Raises TimeUp."""
    known, telling = np.arange(len(training)), np.zeros(0, np.int64)
    for start in range(0, rows.rows, _BATCH):
        batch = rows.take(slice(start, start + _BATCH))
        both = with_rows(training, batch, ~rule.evaluate(batch))
        learner, answers = learner_for(rule_class)(rule_class, both, 0), dict[int, bool]()
        for row, first in enumerate(both.groups[len(training) :].tolist(), len(training)):
            if first >= len(training) and first not in answers and not rule_class.unrestricted:
                budget.check()
                # The rows that settled earlier questions usually settle this one too, and are few.
                subset = learner.infeasible_among(np.append(telling, row), budget) if len(telling) else None
                if (
                    subset is None
                    and (subset := learner.infeasible_among(np.append(known, row), budget))
                    and len(subset.rows) < 100
                ):
                    telling = np.union1d(telling[-300:], subset.rows[subset.rows != row])
                answers[first] = subset is not None
            yield first < len(training) or answers.get(first, False)
