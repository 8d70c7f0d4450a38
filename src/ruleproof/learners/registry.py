"""Which learner serves which class. Learners are imported late, as each brings its solver along."""

from ruleproof.learners.base import Learner
from ruleproof.model.classes import Family, RuleClass


def learner_for(rule_class: RuleClass) -> type[Learner]:
    match rule_class.family:
        case Family.CONJUNCTION:
            from ruleproof.learners.conjunction import ConjunctionLearner

            return ConjunctionLearner
        case Family.DNF:
            from ruleproof.learners.dnf import DnfLearner, FewTermsLearner

            return DnfLearner if rule_class.max_terms is None else FewTermsLearner
        case Family.LIST:
            from ruleproof.learners.decision_list import ListLearner

            return ListLearner
        case Family.HALFSPACE:
            from ruleproof.learners.halfspace import HalfspaceLearner

            return HalfspaceLearner
        case Family.LOOKUP:
            from ruleproof.learners.lookup import LookupLearner

            return LookupLearner
