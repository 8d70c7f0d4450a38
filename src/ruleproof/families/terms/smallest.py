"""The smallest DNF or decision list by SAT: more slots until a rule exists, then fewer literals until none does."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum, auto

import numpy as np

from ruleproof.families.terms.incompatible import NO_ROWS, Incompatible
from ruleproof.families.terms.maxsat import ErrorAllowance
from ruleproof.families.terms.sat_model import DnfModel, TermModel
from ruleproof.families.terms.solution import Solution
from ruleproof.features.encoding import Encoding
from ruleproof.model.certificates import Evidence, SatRefutation
from ruleproof.runtime import costs
from ruleproof.runtime.budget import TooLarge
from ruleproof.search.bounds import Measure, Scope
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.portfolio import Steps
from ruleproof.table.examples import Rows

MOST_VARIABLES = 300_000
_MOST_COUNTED = 1_000_000  # variables times the count, which is about the clauses of a totalizer


def can_model(encoding: Encoding, slots: int) -> bool:
    variables = slots * len(encoding.top)
    return variables <= MOST_VARIABLES and variables * (encoding.rule_class.max_literals or 0) <= _MOST_COUNTED


class SizeQuestion:
    """Whether a rule with at most `slots` terms errs by at most `errors`, and then with how few literals."""

    def __init__(
        self, kind: type[TermModel], encoding: Encoding, slots: int, errors: int, incompatible: Incompatible, seed: int
    ) -> None:
        """Incompatible positives may be given only for a DNF that must fit them."""
        may_err = errors > 0 or not encoding.examples.weights.all()
        self.model = kind(encoding, slots, soft=may_err, seed=seed)
        self.errors = errors
        self.incompatible = incompatible
        self._solve = ErrorAllowance(self.model, errors).solve if may_err else self.model.solve
        self._literal_counter: list[int] | None = None
        if isinstance(self.model, DnfModel):
            # They need a term each, and the terms can stand in any order. Any beyond the slots refute the question.
            for slot, row in enumerate(encoding.pos.rows[incompatible.positives].tolist()):
                self.model.add_positive(row, [slot] if slot < slots else range(slots))

    def _at_most(self, literals: int) -> Sequence[int]:
        """Later limits may not be higher than the first."""
        if self._literal_counter is None:
            if self.model.literals.size * (literals + 1) > _MOST_COUNTED:
                raise TooLarge
            self._literal_counter = self.model.sat.counter(self.model.literals.ravel().tolist(), literals + 1)
        return [-self._literal_counter[literals]] if literals < len(self._literal_counter) else []

    def solve(self, most_literals: int | None = None) -> Steps[Solution | None]:
        """Raises TooLarge."""
        if most_literals is not None and self._literal_counter is None:  # in advance, as others may settle it first
            yield costs.SAT_COUNTED * min(self.model.literals.size * most_literals, _MOST_COUNTED)
        return (yield from self._solve([] if most_literals is None else self._at_most(most_literals)))

    @property
    def rows(self) -> Rows:
        """Those on which a refutation rests."""
        negatives, separating = self.model.encoding.neg.rows, self.incompatible.negatives
        return np.union1d(self.model.rows, negatives if separating is None else negatives[separating])

    @property
    def certificate(self) -> SatRefutation:
        encoding = self.model.encoding
        return SatRefutation(encoding.examples.positions(encoding.pos.rows[self.incompatible.positives]))

    def evidence(self) -> Evidence:
        return Evidence(self.certificate, self.model.encoding.examples.positions(self.rows))


class _Outcome(Enum):
    REFUTED = auto()
    OVERTAKEN = auto()


def _unless_overtaken(steps: Steps[Solution | None], state: Callable[[], object]) -> Steps[Solution | _Outcome]:
    """The answer, unless the state changes first."""
    at_first = state()
    while state() == at_first:
        try:
            yield next(steps)
        except StopIteration as finished:
            answer: Solution | None = finished.value
            return _Outcome.REFUTED if answer is None else answer
    return _Outcome.OVERTAKEN


def smallest(
    kind: type[TermModel],
    encoding: Encoding,
    incumbent: Incumbent,
    offer: Callable[[Solution], None],
    seed: int,
    incompatible: Callable[[], Incompatible] = lambda: NO_ROWS,
) -> Steps[None]:
    """Other strategies may improve the incumbent between steps. A question that they overtake is dropped."""

    def state() -> object:
        size = incumbent.size if incumbent.has_fewest_terms else None
        return incumbent.least_terms, size, len(incompatible().positives)

    def is_current(question: SizeQuestion) -> bool:
        no_more_incompatible = len(incompatible().positives) <= len(question.incompatible.positives)
        return question.model.slots == incumbent.least_terms and no_more_incompatible

    with suppress(TooLarge):
        while not incumbent.is_simplest and can_model(encoding, incumbent.least_terms):
            slots = incumbent.least_terms
            question = SizeQuestion(kind, encoding, slots, incumbent.tolerated, incompatible(), seed)
            while not incumbent.is_simplest and is_current(question):
                most_literals = incumbent.size.literals - 1 if incumbent.has_fewest_terms else None
                answer = yield from _unless_overtaken(question.solve(most_literals), state)
                if isinstance(answer, Solution):
                    offer(answer)
                elif answer is _Outcome.REFUTED and most_literals is None:
                    incumbent.bounds.prove(Measure.TERMS, slots + 1, Scope(question.errors), question.evidence)
                elif answer is _Outcome.REFUTED and most_literals is not None:
                    scope = Scope(question.errors, most_terms=slots)
                    incumbent.bounds.prove(Measure.LITERALS, most_literals + 1, scope, question.evidence)
