"""Giving up a greedy rule once its terms only memorise rows, where no long rule is wanted."""

import math
from collections import deque

from ruleproof.runtime.budget import TimeUp

_FEWEST_TERMS = 8  # on which a rule is judged
_LATEST_TERMS = 24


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
