"""Immutable conditions and rules that evaluate themselves."""

from ruleproof.rules.formulas import Cnf, DecisionList, Dnf, Lookup
from ruleproof.rules.halfspace import Halfspace

Rule = Dnf | Cnf | DecisionList | Halfspace | Lookup
