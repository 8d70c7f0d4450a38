"""Whether all the rules that fit a table agree on a new row."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.solve.core import Core
from ruleproof.table.examples import Examples, with_new_rows

_NEW_ROWS_A_BATCH = 2000
_MOST_NEW_ROWS_A_BATCH = 50_000
_ROWS_A_REPORT = 50
_SMALL_CONFLICT = 100
_TELLING_ROWS_KEPT = 300


def _agreed(core: Core, training: Examples, new: Examples, budget: Budget) -> Iterator[bool]:
    """All fitting rules give a row its label just if none fits the training rows and the opposite label for it."""
    known, telling = np.arange(len(training)), np.zeros(0, np.int64)
    step = max(_NEW_ROWS_A_BATCH, min(len(training), _MOST_NEW_ROWS_A_BATCH))  # each ranks the training rows again
    for start in range(0, len(new), step):
        budget.check()
        batch = new.take(slice(start, start + step))
        both = with_new_rows(training, batch.table, ~batch.labels)
        learner, settled = core.learner_on(both), dict[int, bool]()
        for row, first_equal in enumerate(both.groups[len(training) :].tolist(), len(training)):
            if first_equal < len(training) or core.rule_class.unrestricted:
                yield first_equal < len(training)
                continue
            if first_equal not in settled:
                budget.check()
                # The rows that settled earlier questions usually settle this one too, and are few.
                subset = learner.infeasible_among(np.append(telling, row), budget) if len(telling) else None
                if subset is None:
                    subset = learner.infeasible_among(np.append(known, row), budget)
                    if subset is not None and len(subset.rows) < _SMALL_CONFLICT:
                        telling = np.union1d(telling[-_TELLING_ROWS_KEPT:], subset.rows[subset.rows != row])
                settled[first_equal] = subset is not None
            yield settled[first_equal]


def agreement(core: Core, new: Examples, budget: Budget, *, until_first_doubt: bool) -> tuple[bool, ...]:
    answers: list[bool] = []
    with suppress(TimeUp):
        budget.check()
        for agreed in _agreed(core, core.source.distinct_examples(core.task), new, budget):
            answers.append(agreed)
            if len(answers) % _ROWS_A_REPORT == 1:
                budget.report(f"settled {len(answers):,} of {len(new):,} rows")
            if until_first_doubt and not agreed:
                break
    return tuple(answers)
