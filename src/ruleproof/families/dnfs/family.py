"""Rules of several terms, and their duals of several clauses."""

from collections.abc import Iterable
from typing import Any

from ruleproof.guarantees.sample_size import log_formulas
from ruleproof.model.classes import Capacity, Family, K, RuleClass
from ruleproof.model.rules.formulas import Cnf, Dnf
from ruleproof.model.rules.nested import Nested
from ruleproof.wording import counted


class Dnfs(Family):
    name = "dnf"
    forms = (Dnf, Cnf, Nested)
    termless = (False,)
    universal = True
    takes_directions = True

    def classes(self) -> Iterable[RuleClass]:
        yield RuleClass("K-cnf", self, "clause", dual=True, max_width=K)
        yield RuleClass("K-dnf", self, max_width=K)
        yield RuleClass("K-term-dnf", self, max_terms=K)
        yield RuleClass("K-clause-cnf", self, "clause", dual=True, max_terms=K)
        yield RuleClass("dnf", self)
        yield RuleClass("cnf", self, "clause", dual=True)

    def learner(self, rule_class: RuleClass) -> Any:
        if rule_class.max_terms is None:
            return self.module("learner").DnfLearner
        return self.module("few_terms").FewTermsLearner

    def capacity(self, rule_class: RuleClass, variables: int, literals: int | None) -> Capacity:
        return Capacity(log_formulas(rule_class, variables, literals, is_list=False))

    def why_none_fits(self, rule_class: RuleClass, covered: str, others: str, one_of_others: str) -> str:
        part, verb = rule_class.part, rule_class.verb
        if rule_class.max_terms is not None:
            parts = counted(rule_class.max_terms, part)
            return f"however {covered} are shared among {parts}, one of these also {verb} {one_of_others}."
        if rule_class.max_width is not None:
            width = counted(rule_class.max_width, "condition")
            return f"any {part} of at most {width} that {verb} {covered} also {verb} {one_of_others}."
        return super().why_none_fits(rule_class, covered, others, one_of_others)
