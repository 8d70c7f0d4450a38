"""Rules that differ only in saying `in` of half a variable's values, or `!=` of each of the other half."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ruleproof.features.variables import Variables
from ruleproof.model.rules import DecisionList, Dnf, Rule
from ruleproof.model.rules.formulas import Term


def _writings(term: Term, variables: Variables) -> list[Term]:
    writings = [term]
    for variable, column in enumerate(variables.described):
        if not column.categories or len(column.categories) > 2 * len(term):
            continue
        exclusions = [variables.set_condition(variable, [code]).complement for code in range(len(column.categories))]
        left = [code for code, exclusion in enumerate(exclusions) if exclusion not in term]
        if len(left) > 1 and 2 * len(left) == len(exclusions):
            member_of = variables.set_condition(variable, left)
            writings += [(*(test for test in other if test not in exclusions), member_of) for other in writings]
    return writings


def with_sets_as_long(rule: Rule, variables: Variables) -> Iterator[Rule]:
    """The rule itself first. They are equally long and label the table alike, but differ on a value not yet seen."""
    if not variables.takes_sets or not isinstance(rule, Dnf | DecisionList):
        yield rule
        return
    for terms in product(*(_writings(term, variables) for term in rule.parts)):
        if isinstance(rule, Dnf):
            yield Dnf(terms)
        else:
            entries = (replace(entry, term=term) for entry, term in zip(rule.entries, terms, strict=True))
            yield replace(rule, entries=tuple(entries))
