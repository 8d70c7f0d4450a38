"""Telling when a search has stopped paying: its terms only memorise rows, or it makes no headway."""

import math
from collections import deque

from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.search.incumbent import Incumbent

_FEWEST_TERMS = 8  # on which a rule is judged
_LATEST_TERMS = 24
_WITHIN_SIGHT = 1 / 3  # a proof is, once its bound has reached this share of the terms


class TooLong(TimeUp):
    """A rule may fit, but the one under way would be of no use. It says nothing of the class."""


class Outlook:
    def __init__(self, longest_wanted: float = math.inf) -> None:
        self._longest_wanted = longest_wanted
        self._literals = 0
        self._latest: deque[tuple[int, int]] = deque(maxlen=_LATEST_TERMS)

    def add_term(self, literals: int, *, rows_taken: int, rows_left: int) -> None:
        """Raises TooLong if the rows left would take too many literals, at the rate of the latest terms."""
        self._literals += literals
        self._latest.append((literals, rows_taken))
        latest_literals, latest_rows = map(sum, zip(*self._latest, strict=True))
        expected = self._literals + rows_left * latest_literals / max(1, latest_rows)
        if len(self._latest) >= _FEWEST_TERMS and rows_left and expected > self._longest_wanted:
            raise TooLong


class Headway:
    """Of simplifying. `patience` is the work that may pass with neither a smaller rule nor a higher bound."""

    def __init__(self, budget: Budget, patience: float) -> None:
        self._budget = budget
        self._patience = patience
        self._latest: object = None
        self._spent_by_then = budget.spent

    def has_stalled(self, best: Incumbent) -> bool:
        if (state := (best.size, best.least_terms)) != self._latest:
            self._latest, self._spent_by_then = state, self._budget.spent
        is_far_from_proof = best.least_terms < _WITHIN_SIGHT * best.size.terms
        return is_far_from_proof and self._budget.spent - self._spent_by_then > self._patience
