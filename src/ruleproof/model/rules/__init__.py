"""Immutable conditions and rules that evaluate themselves."""

from ruleproof.model.rules.formulas import Cnf, DecisionList, Dnf, Lookup
from ruleproof.model.rules.halfspace import Halfspace

Rule = Dnf | Cnf | DecisionList | Halfspace | Lookup
