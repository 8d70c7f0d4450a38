"""The class of all functions."""

from collections.abc import Iterable

from ruleproof.families.lookups.rule import Lookup
from ruleproof.model.classes import Family, RuleClass


class Lookups(Family):
    name = "lookup"
    forms = (Lookup,)
    has_syntax = True
    termless = (False,)
    universal = True
    takes_literal_limit = False

    def classes(self) -> Iterable[RuleClass]:
        yield RuleClass("lookup", self, "row")
