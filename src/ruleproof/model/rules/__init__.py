"""Immutable conditions, and the forms of rule that are shared. A form that one family alone has is in its folder."""

from ruleproof.model.rules.base import Rule, Size
from ruleproof.model.rules.formulas import Cnf, DecisionList, Dnf
from ruleproof.model.rules.halfspace import Halfspace
from ruleproof.model.rules.nested import Nested

__all__ = ["Cnf", "DecisionList", "Dnf", "Halfspace", "Nested", "Rule", "Size"]
