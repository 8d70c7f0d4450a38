"""Weighted sums of the columns, with a bound to reach."""

from collections.abc import Iterable

from ruleproof.guarantees.sample_size import most_used
from ruleproof.model.classes import Capacity, Family, RuleClass
from ruleproof.model.rules.halfspace import Halfspace


class Halfspaces(Family):
    name = "halfspace"
    forms = (Halfspace,)
    has_syntax = True
    one_term = True
    linear = True

    def classes(self) -> Iterable[RuleClass]:
        yield RuleClass("halfspace", self)
        yield RuleClass("homogeneous-halfspace", self, homogeneous=True)

    def capacity(self, rule_class: RuleClass, variables: int, literals: int | None) -> Capacity:
        used = most_used(variables, literals)
        return Capacity(dimension=used if rule_class.homogeneous else used + 1)

    def why_none_fits(self, rule_class: RuleClass, covered: str, others: str, one_of_others: str) -> str:
        if rule_class.homogeneous:
            return (
                f"a weighted average of {others} is a sum of positive multiples of {covered}, so a half-space through "
                "the origin that holds the latter holds one of the former."
            )
        return (
            f"a weighted average of {covered} equals a weighted average of {others}. No plane can have that point "
            "on both sides."
        )
