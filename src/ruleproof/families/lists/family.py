"""Decision lists: the first entry that holds gives the label."""

from collections.abc import Iterable

from ruleproof.guarantees.sample_size import log_formulas
from ruleproof.model.classes import Capacity, Family, K, RuleClass
from ruleproof.model.rules.formulas import DecisionList
from ruleproof.wording import counted


class Lists(Family):
    name = "list"
    forms = (DecisionList,)
    termless = (False, True)
    universal = True

    def classes(self) -> Iterable[RuleClass]:
        yield RuleClass("K-decision-list", self, "entry", max_width=K)

    def capacity(self, rule_class: RuleClass, variables: int, literals: int | None) -> Capacity:
        return Capacity(log_formulas(rule_class, variables, literals, is_list=True))

    def why_none_fits(self, rule_class: RuleClass, covered: str, others: str, one_of_others: str) -> str:
        width = counted(rule_class.max_width or 0, "condition")
        return (
            f"every test of at most {width} that picks out some of these rows picks both labels, so a list has no "
            "first entry."
        )
