"""Rules of one term, and their duals of one clause."""

import math
from collections.abc import Iterable

from ruleproof.guarantees.sample_size import most_used, term_count
from ruleproof.model.classes import Capacity, Family, RuleClass, Signs


class Conjunctions(Family):
    name = "conjunction"
    one_term = True
    takes_directions = True

    def classes(self) -> Iterable[RuleClass]:
        yield RuleClass("monotone-conjunction", self, max_terms=1, signs=Signs.PLAIN_ONLY)
        yield RuleClass("monotone-disjunction", self, "clause", dual=True, max_terms=1, signs=Signs.PLAIN_ONLY)
        yield RuleClass("conjunction", self, max_terms=1)
        yield RuleClass("disjunction", self, "clause", dual=True, max_terms=1)
        yield RuleClass("box", self, max_terms=1, ordered_only=True)

    def capacity(self, rule_class: RuleClass, variables: int, literals: int | None) -> Capacity:
        used = most_used(variables, literals)
        if rule_class.ordered_only:
            return Capacity(dimension=2 * used)
        return Capacity(math.log(term_count(rule_class, variables, used) + 1))

    def why_none_fits(self, rule_class: RuleClass, covered: str, others: str, one_of_others: str) -> str:
        why = "it meets every condition that they share"
        if rule_class.dual:
            why = "each condition that it meets is met by one of them"
        return f"any {rule_class.described} that {rule_class.verb} {covered} also {rule_class.verb} {others}: {why}."
