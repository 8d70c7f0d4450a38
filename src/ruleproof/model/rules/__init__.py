"""Immutable conditions and rules that evaluate themselves."""

from ruleproof.model.rules.base import Size
from ruleproof.model.rules.formulas import Cnf, DecisionList, Dnf
from ruleproof.model.rules.halfspace import Halfspace
from ruleproof.model.rules.lookup import Lookup
from ruleproof.model.rules.nested import Nested
from ruleproof.model.rules.scorecard import Scorecard
from ruleproof.model.rules.tree import Tree

__all__ = ["Cnf", "DecisionList", "Dnf", "Halfspace", "Lookup", "Nested", "Rule", "Scorecard", "Size", "Tree"]

# A new form goes here. mypy then names each `match` on rules that lacks a case for it.
Rule = Dnf | Cnf | DecisionList | Halfspace | Lookup | Nested | Tree | Scorecard
