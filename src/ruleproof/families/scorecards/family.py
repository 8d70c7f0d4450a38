"""Scorecards."""

from collections.abc import Iterable

from ruleproof.families.scorecards.rule import Scorecard
from ruleproof.guarantees.sample_size import most_used
from ruleproof.model.classes import Capacity, Family, RuleClass
from ruleproof.model.joint import Highest


class Scorecards(Family):
    name = "scorecard"
    forms = (Scorecard, Highest)
    has_syntax = True
    one_term = True
    takes_directions = True

    def classes(self) -> Iterable[RuleClass]:
        yield RuleClass("scorecard", self, implies_best_fit=True)

    def capacity(self, rule_class: RuleClass, variables: int, literals: int | None) -> Capacity:
        """Over Boolean variables a scorecard is a half-space."""
        return Capacity(dimension=most_used(variables, literals) + 1)

    def why_none_fits(self, rule_class: RuleClass, covered: str, others: str, one_of_others: str) -> str:
        if rule_class.directed:
            return super().why_none_fits(rule_class, covered, others, one_of_others)
        return (
            f"every condition holds as often on a weighted average of {covered} as on one of {others}, so no "
            "points give the former the higher totals."
        )
