"""Running the branch and bound over single terms, a few nodes at a time."""

import numpy as np

from ruleproof.families.conjunctions.kernels import search_boxes
from ruleproof.features.encoding import Cuts, Encoding
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget

_MOST_NODES_A_STEP = 64
_HEIGHT, _TO_BEAT = range(2)


class BoxSearch:
    """For a term of at most `most_width` literals that costs less than `to_beat`."""

    def __init__(self, encoding: Encoding, most_width: int, to_beat: int) -> None:
        pos, neg = encoding.pos, encoding.neg
        self.encoding = encoding
        self.most_width = most_width
        self._weights = [np.ascontiguousarray(encoding.examples.weights[side.rows]) for side in (pos, neg)]
        depth = 2 * len(pos.planes) + 4
        self._stack = np.zeros((depth, 2, len(encoding.top)), np.int64)
        self._stack[0, 0] = encoding.top
        self._bounds = np.zeros(depth, np.int64)
        self._state = np.array([1, to_beat])
        words = len(neg) * len(pos.planes) * (len(pos.all) + costs.NODE_SPARE_WORDS)
        node_work = costs.BOX_NODE + costs.BOX_NODE_A_WORD * words
        self._nodes = max(1, min(int(costs.SLICE / node_work), _MOST_NODES_A_STEP))
        self.work = self._nodes * node_work

    @property
    def finished(self) -> bool:
        return not self._state[_HEIGHT]

    @property
    def least_cost(self) -> int:
        """Of any term: it lies under a node that is still open, or costs no less than there is to beat."""
        return int(self._bounds[: self._state[_HEIGHT]].min(initial=self._state[_TO_BEAT]))

    def advance(self, to_beat: int, budget: Budget) -> Cuts | None:
        """Visit some nodes, and return the best term met that beats both `to_beat` and all returned before."""
        if self._state[_HEIGHT] + self._nodes >= len(self._stack):
            more = self._nodes + len(self._stack)
            self._stack = np.pad(self._stack, ((0, more), (0, 0), (0, 0)))
            self._bounds = np.pad(self._bounds, (0, more))
        before = self._state[_TO_BEAT] = min(self._state[_TO_BEAT], to_beat)
        encoding, best = self.encoding, np.empty_like(self.encoding.top)
        search_boxes(
            *encoding.arrays,
            encoding.pos.all,
            encoding.neg.all,
            *self._weights,
            self.most_width,
            self._stack,
            self._bounds,
            self._state,
            self._nodes,
            budget.stop,
            best,
        )
        return best if self._state[_TO_BEAT] < before else None
