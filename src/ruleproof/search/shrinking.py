"""Making a witness irreducible, by deletion in runs that grow and shrink, as for a minimal unsatisfiable set."""

from collections.abc import Callable

import numpy as np

from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.table.numbers import Array


def shrink(rows: Array, conflict_among: Callable[[Array], Array | None], budget: Budget) -> tuple[Array, bool]:
    """Drop runs of rows, the first ones first, while the rest still conflict. Also says whether it got to the end.

    `conflict_among` returns some of the rows given that conflict, or None if a rule fits them.
    """
    needed, rest, run = rows[:0], rows, len(rows) // 2
    try:
        while len(rest):
            budget.check()
            run = max(1, min(run, len(rest) // 2))
            if (smaller := conflict_among(np.concatenate([needed, rest[run:]]))) is not None:
                rest, run = rest[run:], 2 * run
                rest = rest[np.isin(rest, smaller)] if len(smaller) < len(needed) + len(rest) else rest
            elif run == 1:
                needed, rest = np.append(needed, rest[0]), rest[1:]
            else:
                run //= 2
    except TimeUp:
        pass
    return np.sort(np.concatenate([needed, rest])), not len(rest)
