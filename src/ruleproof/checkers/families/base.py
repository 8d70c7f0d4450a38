"""What the checker must know of a family."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from ruleproof.checkers.claims import NotChecked
from ruleproof.checkers.evaluation import PartCounter, Predicted
from ruleproof.checkers.sample import Limits, Sample
from ruleproof.model.certificates import Positions
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Rule, Size
from ruleproof.runtime.budget import Budget
from ruleproof.table.table import Column, Table


class FamilyChecker(ABC):
    """Its searches are exact both ways. One that cannot finish raises TimeUp, TooLarge or NotChecked."""

    arguments: ClassVar[tuple[type, ...]] = ()  # the certificates that are valid for it, beyond those valid for any

    @abstractmethod
    def size_in_class(self, rule: Rule, rule_class: RuleClass, columns: Sequence[Column]) -> Size:
        """Raises Refuted if the rule is not in the class."""

    @abstractmethod
    def fits(self, sample: Sample, budget: Budget, hint: Positions = ()) -> bool:
        """Whether a rule of the class fits the rows, of which one at least is negative. `hint` only saves time.

        The class has no limit on literals.
        """

    @abstractmethod
    def has_small_rule(self, sample: Sample, limits: Limits, budget: Budget, hint: Positions = ()) -> bool:
        """Whether a rule of the class is within limits on its size as well as its errors, and the class's own."""

    def errs_at_most(self, sample: Sample, errors: int, budget: Budget) -> bool | None:
        """Whether some rule of the class does. None leaves it to the general search, which needs only `fits`."""
        return None

    def evaluate(self, rule: Rule, table: Table, count: PartCounter) -> Predicted:
        """What a rule of one of the family's forms says of each row, from its fields and by none of its methods."""
        raise NotChecked(f"there is no checker for the form {rule.form}")
