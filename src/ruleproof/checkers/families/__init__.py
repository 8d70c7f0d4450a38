"""The checker of each family. A family that is not listed here gets nothing confirmed."""

from collections.abc import Sequence

from ruleproof.checkers.claims import NotChecked, require
from ruleproof.checkers.families.base import FamilyChecker
from ruleproof.checkers.families.conjunctions import ConjunctionChecker
from ruleproof.checkers.families.dnfs import DnfChecker
from ruleproof.checkers.families.halfspaces import HalfspaceChecker
from ruleproof.checkers.families.lists import ListChecker
from ruleproof.checkers.families.lookups import LookupChecker
from ruleproof.checkers.families.scorecards import ScorecardChecker
from ruleproof.checkers.families.trees import TreeChecker
from ruleproof.model.classes import Family, RuleClass
from ruleproof.model.rules import Rule, Size
from ruleproof.table.table import Column

CHECKERS: dict[Family, FamilyChecker] = {
    Family.CONJUNCTION: ConjunctionChecker(),
    Family.DNF: DnfChecker(),
    Family.LIST: ListChecker(),
    Family.HALFSPACE: HalfspaceChecker(),
    Family.LOOKUP: LookupChecker(),
    Family.TREE: TreeChecker(),
    Family.SCORECARD: ScorecardChecker(),
}


def checker_for(rule_class: RuleClass) -> FamilyChecker:
    if rule_class.family not in CHECKERS:
        raise NotChecked(f"there is no checker for a {rule_class.name}")
    return CHECKERS[rule_class.family]


def size_in_class(rule: Rule, rule_class: RuleClass, columns: Sequence[Column]) -> Size:
    """Raises Refuted if the rule is not in the class."""
    size = checker_for(rule_class).size_in_class(rule, rule_class, columns)
    most = rule_class.max_literals
    require(most is None or size.literals <= most, f"it has {size.literals} literals")
    return size
