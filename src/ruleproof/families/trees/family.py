"""Decision trees."""

import math
from collections.abc import Iterable

from ruleproof.families.trees.rule import Tree
from ruleproof.model.classes import Capacity, Family, K, RuleClass, class_with
from ruleproof.model.rules.base import Rule


class Trees(Family):
    name = "tree"
    forms = (Tree,)
    has_syntax = True
    spare_terms = 1
    universal = True
    seeks_sets = False

    def classes(self) -> Iterable[RuleClass]:
        yield RuleClass("depth-K-tree", self, "leaf", max_depth=K, implies_best_fit=True)
        yield RuleClass("tree", self, "leaf")

    def narrowest_class(self, rule: Rule) -> RuleClass:
        assert isinstance(rule, Tree)
        return class_with("depth-K-tree", max(map(len, rule.paths)))

    def capacity(self, rule_class: RuleClass, variables: int, literals: int | None) -> Capacity:
        """Each split names a variable. Each node says whether it is a leaf, and each leaf its answer."""
        by_depth = None if rule_class.max_depth is None else 2**rule_class.max_depth - 1
        most_splits = [most for most in (by_depth, literals) if most is not None]
        if not most_splits:
            return Capacity()
        splits = min(most_splits)
        return Capacity(splits * math.log(variables) + (3 * splits + 2) * math.log(2))
