"""Independent parts of a search, side by side on the machine's cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ruleproof.runtime.budget import Budget

T = TypeVar("T")
R = TypeVar("R")
_CELLS_WORTH_THREADS = 100_000  # with fewer, the threads mostly wait for the interpreter's lock


def workers_for(cells: int, budget: Budget) -> int:
    """Parts that draw on one allowance of work go in turn, or what each got would depend on the clock."""
    return budget.jobs if cells >= _CELLS_WORTH_THREADS and not budget.has_limited_work else 1


def side_by_side(part: Callable[[T], R], items: Sequence[T], workers: int) -> list[R]:
    """The parts start in this order, and so are their results."""
    if workers == 1 or len(items) < 2:
        return [part(item) for item in items]
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(part, items))
