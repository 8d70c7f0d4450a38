"""What every learner does. A learner sees a core of rows in memory, and never a dual class; `solve` does the rest."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from ruleproof.model.certificates import Certificate, Evidence, Exhaustion
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Rule, Size
from ruleproof.model.rules.conditions import Condition
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.clock import CLOCK
from ruleproof.search.incumbent import Incumbent, SolutionSink
from ruleproof.search.portfolio import Steps
from ruleproof.search.shrinking import shrink
from ruleproof.table.examples import Examples, Rows
from ruleproof.table.schema import Schema


@dataclass(frozen=True)
class InfeasibleSubset:
    """Examples that no rule of the class fits, the least useful first."""

    rows: Rows
    certificate: Certificate = field(default_factory=Exhaustion)
    irreducible: bool = False

    def among(self, rows: Rows) -> "InfeasibleSubset":
        """As places among all the examples, if it was found on these alone."""
        return replace(self, rows=rows[self.rows])


class Learner(ABC):
    merges_rows: ClassVar[bool] = True  # whether it is worth giving it equal rows as one
    whole_cells: ClassVar[int] = 4_000_000  # a table up to this size is its own core
    lists_alternatives_that_err: ClassVar[bool] = False
    heeds_literal_limit: ClassVar[bool] = False
    slow_initial_solution: ClassVar[bool] = False  # so that on many rows it must come before the verdict
    slow_witness: ClassVar[bool] = False  # to shrink, beside the search for the fewest errors

    def __init__(self, rule_class: RuleClass, examples: Examples, seed: int) -> None:
        self.rule_class = rule_class
        self.examples = examples
        self.before_netting = examples  # with the equal rows of different labels that cancelled out, if any did
        self.longest_wanted = math.inf  # in literals; `decide` may give up a rule that would be longer
        self.seed = seed
        self.random = np.random.default_rng(seed)

    @property
    def simplifies_unaided(self) -> bool:
        """Whether `simplify_within` needs no guesses beside it."""
        return False

    @classmethod
    def cells_a_row(cls, schema: Schema) -> int:
        return len(schema.columns)

    @abstractmethod
    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        """A rule that fits the examples, or some that none fits. Raises TimeUp.

        Unless `heeds_literal_limit`, it and `simplify` may ignore that limit: `FewLiteralsLearner` sees to it.
        """

    @abstractmethod
    def approximate(self, sink: SolutionSink, budget: Budget) -> Steps[None]:
        """Offer rules with few errors, the first of them in the first step."""

    def infeasible_among(self, rows: Rows, budget: Budget) -> InfeasibleSubset | None:
        answer = self.restricted(rows).decide(budget)
        return answer.among(rows) if isinstance(answer, InfeasibleSubset) else None

    def irreducible(self, subset: InfeasibleSubset, budget: Budget) -> InfeasibleSubset:
        """As few of its rows as there is time to find."""

        def infeasible_rows(rows: Rows) -> Rows | None:
            smaller = self.infeasible_among(rows, budget)
            return None if smaller is None else smaller.rows

        if subset.irreducible:
            return subset
        rows, finished = shrink(subset.rows, infeasible_rows, budget)
        certificate = subset.certificate if len(rows) == len(subset.rows) else Exhaustion()
        return InfeasibleSubset(rows, certificate, irreducible=finished)

    def specific(self, rule: Rule, budget: Budget) -> Rule | None:
        """The textbook rule, given the one that `decide` found. None, or TimeUp, if it was not reached."""
        return rule

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        """After `decide` found a rule: offer smaller ones that fit, and prove bounds, until they meet."""
        yield from ()

    def decide_within_limit(self, budget: Budget) -> Steps[Rule | InfeasibleSubset | None]:
        """Like `decide`, but heeding the class's limit on literals. None if the family has no direct way to."""
        yield from ()
        return None

    def minimise_errors(self, incumbent: Incumbent, budget: Budget) -> Steps[None] | None:
        """An exact search for the fewest errors, where the class has a better one than hitting its conflicts."""
        return None

    def simplify_within(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        """Offer smaller rules that err no more than the incumbent tolerates, and prove bounds."""
        yield from ()

    @abstractmethod
    def alternatives(self, size: Size, errors: int, budget: Budget) -> Iterator[Rule]:
        """Given that no smaller rule errs so little: a rule of that size for each shape and labelling that does.

        It may repeat one. Raises TimeUp or TooLarge if it cannot list them all.
        """

    def substitutes(self, rule: Rule) -> Iterator[tuple[Condition, Condition]]:
        """Conditions of a fitting rule, each with one on another column that could take its place."""
        yield from ()

    def restricted(self, rows: Rows) -> Self:
        return type(self)(self.rule_class, self.examples.take(rows), self.seed)

    def evidence_for(self, subset: InfeasibleSubset) -> Evidence:
        """Its rows in the table's order, which is therefore the order of any multipliers."""
        return Evidence(subset.certificate, tuple(sorted(self.examples.positions(subset.rows))))

    def rows_of(self, evidence: Evidence) -> Rows:
        """The examples on which it rests."""
        positions = self.examples.table.positions
        return np.flatnonzero(np.isin(positions, evidence.rows or positions))

    def contradiction(self) -> InfeasibleSubset | None:
        """Two equal rows with different labels. It is irreducible in any class that fits every single row."""
        pair = self.examples.contradiction()
        return None if pair is None else InfeasibleSubset(np.array(pair), irreducible=True)

    def offer_rule(self, sink: SolutionSink, rule: Rule) -> None:
        sink.offer(self.rule_class.size(rule), lambda: rule, self.examples.cost(rule.evaluate(self.examples.table)))


@CLOCK.stopped()
def learner_for(rule_class: RuleClass) -> type[Learner]:
    learner: type[Learner] = rule_class.family.learner(rule_class)
    return learner
