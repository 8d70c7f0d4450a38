"""Running the branch and bound over single terms, a few nodes at a time."""

import numpy as np

from ruleproof.families.conjunctions.kernels import HEIGHT, TO_BEAT, Stack, search_boxes
from ruleproof.features.encoding import CutVector, Encoding
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget

_MOST_NODES_A_STEP = 64


class BoxSearch:
    """For a term of at most `most_width` literals that costs less than `to_beat`."""

    def __init__(self, encoding: Encoding, most_width: int, to_beat: int) -> None:
        pos, neg = encoding.pos, encoding.neg
        self.encoding = encoding
        self.most_width = most_width
        self._weights = tuple(np.ascontiguousarray(encoding.examples.weights[side.rows]) for side in (pos, neg))
        root = encoding.top[None, :].copy()
        self._stack = Stack(root, np.zeros_like(root), np.zeros(1, np.int64), state=np.array([1, to_beat]))
        words = len(neg) * len(pos.planes) * (len(pos.all) + costs.NODE_SPARE_WORDS)
        node_work = costs.BOX_NODE + costs.BOX_NODE_A_WORD * words
        self._nodes = max(1, min(int(costs.SLICE / node_work), _MOST_NODES_A_STEP))
        self.work = self._nodes * node_work

    @property
    def finished(self) -> bool:
        return not self._stack.state[HEIGHT]

    @property
    def least_cost(self) -> int:
        """Of any term: it lies under a node that is still open, or costs no less than there is to beat."""
        state = self._stack.state
        return int(self._stack.bounds[: state[HEIGHT]].min(initial=state[TO_BEAT]))

    def _make_room(self) -> None:
        """Each node visited adds one at most."""
        terms, floors, bounds, state = self._stack
        if state[HEIGHT] + self._nodes >= len(bounds):
            more = (0, self._nodes + len(bounds))
            terms, floors = np.pad(terms, (more, (0, 0))), np.pad(floors, (more, (0, 0)))
            self._stack = Stack(terms, floors, np.pad(bounds, more), state)

    def advance(self, to_beat: int, budget: Budget) -> CutVector | None:
        """Visit some nodes, and return the best term met that beats both `to_beat` and all returned before."""
        self._make_room()
        state, best = self._stack.state, np.empty_like(self.encoding.top)
        before = state[TO_BEAT] = min(state[TO_BEAT], to_beat)
        search_boxes(self.encoding.packed, self._weights, self.most_width, self._stack, self._nodes, budget.stop, best)
        return best if state[TO_BEAT] < before else None
