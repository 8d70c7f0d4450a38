"""What is asked of the search."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

from ruleproof.model.amounts import Amount
from ruleproof.model.classes import Derived, DerivedConditions, Restrictions, RuleClass
from ruleproof.model.findings import Conditions, Preference
from ruleproof.sources.base import RowSource
from ruleproof.sources.memory import source_of_examples
from ruleproof.sources.task import BinaryTask
from ruleproof.table.examples import Examples
from ruleproof.table.label_names import Label

_ANY_ERRORS = 1 << 60


@dataclass(frozen=True, kw_only=True, eq=False)
class Problem:
    """Does a rule of the class err by at most `allowed` on the table, and which is the best?"""

    source: RowSource
    task: BinaryTask
    rule_class: RuleClass
    seed: int = 0
    prefer: Preference = "simplest"
    allowed: int = 0  # in the task's units of weight
    best_fit: bool = False  # also find the fewest errors

    @classmethod
    def on(cls, examples: Examples, rule_class: RuleClass, seed: int) -> "Problem":
        """With the examples as a table of their own."""
        source, task = source_of_examples(examples)
        return cls(source=source, task=task, rule_class=rule_class, seed=seed)

    @property
    def is_untried(self) -> bool:
        """Whether the class has conditions that the search does not try, so that it can prove little."""
        rich = self.rule_class.rich
        return self.source.schema.untried_columns > 0 or (rich is not None and rich.untried)

    @property
    def surely_within(self) -> int:
        """A rule that costs no more is within the allowance, however the weights were rounded."""
        return max(0, self.allowed - self.task.understated)

    @property
    def possibly_within(self) -> int:
        """A rule that costs more is not."""
        return self.allowed + self.task.overstated if self.allowed else 0

    def tolerated(self, cost: int) -> int:
        """The errors of the rules that compete on size with one of this cost."""
        return cost if self.best_fit else max(self.allowed, cost)


@dataclass(frozen=True)
class Request:
    """What the user asked, which makes a problem of each label and class."""

    rule_class: RuleClass | None  # None for auto
    prefer: Preference = "simplest"
    best_fit: bool = False
    max_errors: Amount | None = None
    balanced: bool = False
    confidence: float = 0.95
    seed: int = 0
    restrictions: Restrictions = field(default_factory=Restrictions)
    miss_cost: Amount | None = None
    min_precision: float | None = None
    max_share: float | None = None
    conditions: Conditions = "basic"
    rich: DerivedConditions | None = None  # those of the table at hand, which its problems are then over
    in_use: tuple[Derived, ...] = ()  # by a kept rule, and so tried whether they promise or not
    without_sums: bool = False  # as the rule is to be joined to another

    @property
    def seeks_description(self) -> bool:
        """Whether the rule is chosen for how briefly it explains the table, and for no other aim."""
        return self.rule_class is None and not self.max_errors and not self.seeks_recall

    @property
    def seeks_recall(self) -> bool:
        return self.min_precision is not None or self.max_share is not None

    @property
    def has_own_costs(self) -> bool:
        return self.balanced or self.miss_cost is not None

    def task(self, source: RowSource, positive: Label) -> BinaryTask:
        return source.task(positive, balanced=self.balanced, miss_cost=self.miss_cost)

    def allowed(self, task: BinaryTask) -> int:
        return min(_ANY_ERRORS, math.floor(Fraction(str(self.max_errors or 0)) / task.unit))

    def problem(self, source: RowSource, task: BinaryTask, rule_class: RuleClass) -> Problem:
        return Problem(
            source=source,
            task=task,
            rule_class=rule_class.under(self.restrictions).over(self.rich, source.schema.columns),
            seed=self.seed,
            prefer=self.prefer,
            allowed=self.allowed(task),
            best_fit=self.best_fit,
        )
