"""Each label's own rule, from a classifier that gives them all."""

from ruleproof.families.trees.rule import Tree
from ruleproof.model.joint import Highest, Joint, LabelTree
from ruleproof.model.rules import Rule


def rule_for(joint: Joint, label: int) -> Rule:
    return Tree.for_label(joint, label) if isinstance(joint, LabelTree) else Highest(joint.points, label)
