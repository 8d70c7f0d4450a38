"""What every learner does. A learner sees a core of rows in memory; the driver deals with the rest of the table."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.search.hints import Conflict, Evidence
from ruleproof.search.incumbent import Incumbent, Steps
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array


@dataclass(frozen=True)
class InfeasibleSubset:
    """Examples that no rule of the class fits, by their places in the core, the least useful first."""

    rows: Array
    irreducible: bool = False
    multipliers: tuple[str, ...] = ()
    evidence: Evidence | None = None


class Learner(ABC):
    merges_rows: ClassVar[bool] = True
    whole_cells: ClassVar[int] = 4_000_000  # a table up to this size is its own core

    def __init__(self, rule_class: RuleClass, examples: Examples, seed: int) -> None:
        self.rule_class, self.examples, self.seed = rule_class, examples, seed
        self.random = np.random.default_rng(seed)

    @abstractmethod
    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        """A rule that fits the core, or rows that none fits. Raises TimeUp."""

    def infeasible_among(self, rows: Array, budget: Budget) -> InfeasibleSubset | None:
        answer = self.restricted(rows).decide(budget)
        return (
            InfeasibleSubset(rows[answer.rows], answer.irreducible, answer.multipliers)
            if isinstance(answer, InfeasibleSubset)
            else None
        )

    def specific(self, rule: Rule, budget: Budget) -> Rule:
        """The textbook rule, given the one that `decide` found."""
        return rule

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        """After `decide` found a rule: offer smaller ones that fit, and prove bounds, until they meet."""
        yield from ()

    @abstractmethod
    def approximate(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        """Offer rules with few errors, a first one at once."""

    def minimise_errors(self, incumbent: Incumbent, budget: Budget) -> Steps[None] | None:
        """An exact search for the fewest errors, where the class has a better one than hitting its conflicts."""
        return None

    def simplify_within(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        """Offer smaller rules that err no more than the incumbent tolerates, and prove bounds."""
        yield from ()

    def restricted(self, rows: Array) -> "Learner":
        return type(self)(self.rule_class, self.examples.take(rows), self.seed)

    def conflict(self, subset: InfeasibleSubset) -> Conflict:
        order = np.argsort(self.examples.table.positions[subset.rows])
        multipliers = tuple(subset.multipliers[at] for at in order) if subset.multipliers else ()
        return Conflict(self.examples.positions(subset.rows[order]), multipliers)

    def irreducible(self, subset: InfeasibleSubset, budget: Budget) -> InfeasibleSubset:
        from ruleproof.search.shrinking import shrink

        if subset.irreducible:
            return subset
        rows, finished = shrink(subset.rows, self._oracle(budget), budget)
        return InfeasibleSubset(rows, finished, evidence=subset.evidence if len(rows) == len(subset.rows) else None)

    def _oracle(self, budget: Budget) -> Callable[[Array], Array | None]:
        return lambda rows: None if (subset := self.infeasible_among(rows, budget)) is None else subset.rows
