"""Which learner serves which class. Learners are imported late, as each brings its solver along."""

from typing import assert_never

from ruleproof.model.classes import Family, RuleClass
from ruleproof.runtime.clock import CLOCK
from ruleproof.search.learner import Learner


@CLOCK.stopped()
def learner_for(rule_class: RuleClass) -> type[Learner]:
    match rule_class.family:
        case Family.CONJUNCTION:
            from ruleproof.families.conjunctions.learner import ConjunctionLearner

            return ConjunctionLearner
        case Family.DNF:
            from ruleproof.families.dnfs.few_terms import FewTermsLearner
            from ruleproof.families.dnfs.learner import DnfLearner

            return DnfLearner if rule_class.max_terms is None else FewTermsLearner
        case Family.LIST:
            from ruleproof.families.lists.learner import ListLearner

            return ListLearner
        case Family.HALFSPACE:
            from ruleproof.families.halfspaces.learner import HalfspaceLearner

            return HalfspaceLearner
        case Family.LOOKUP:
            from ruleproof.families.lookups.learner import LookupLearner

            return LookupLearner
        case Family.TREE:
            from ruleproof.families.trees.learner import TreeLearner

            return TreeLearner
        case Family.SCORECARD:
            from ruleproof.families.scorecards.learner import ScorecardLearner

            return ScorecardLearner
        case _:
            assert_never(rule_class.family)
