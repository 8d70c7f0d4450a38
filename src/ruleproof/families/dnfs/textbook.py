"""The DNFs that `--prefer specific` asks for."""

import numpy as np

from ruleproof import limits
from ruleproof.errors import OptionError
from ruleproof.families.dnfs.primes import Weighting
from ruleproof.features import decoding
from ruleproof.features.encoding import CutVector, Encoding
from ruleproof.features.ordinal import BOOLEAN_CODES, DOWN, EQUAL, UNEQUAL, UP, UP_OR_MISSING, OrdinalFeatures
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Dnf
from ruleproof.model.tightest import tightest_conditions
from ruleproof.runtime.budget import Budget
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.table import Kind

_MOST_LISTED_CELLS = 100_000_000
_ANY_NODES = 1 << 62


def one_term_a_positive(examples: Examples, rule_class: RuleClass, budget: Budget) -> Dnf:
    rows, terms = examples.table.take(examples.labels), []
    for cells in zip(*(rows.cell_list(column.name) for column in rows.columns), strict=True):
        budget.check()
        tests = (
            tightest_conditions(column, [cell], rule_class.signs)
            for column, cell in zip(rows.columns, cells, strict=True)
        )
        terms.append(tuple(condition for conditions in tests for condition in conditions))
    return Dnf(tuple(terms))


def _some_value_passes(features: OrdinalFeatures, on_variable: Array, term: CutVector) -> bool:
    """Whether some value, seen or not, passes the term's literals on one variable, if ordered ones are open."""
    kinds, values = features.kinds[on_variable], features.values[on_variable]
    if kinds[0] in (EQUAL, UNEQUAL):
        equal, unequal = set(values[kinds == EQUAL].tolist()), set(values[kinds == UNEQUAL].tolist())
        is_boolean = features.variables.described[features.variable[on_variable[0]]].kind is Kind.BOOLEAN
        return len(equal) <= 1 and not equal & unequal and not (is_boolean and len(unequal) == len(BOOLEAN_CODES))
    if not np.isin(kinds, (UP, DOWN)).any():
        return True  # a missing cell does
    distinct, rising = values[0], np.isin(kinds, (UP, UP_OR_MISSING))
    highest_up, highest_down = (term[on_variable[way]].min(initial=distinct) for way in (rising, ~rising))
    return bool(highest_up + highest_down >= distinct)


def _satisfiable(features: OrdinalFeatures, term: CutVector) -> bool:
    used = np.flatnonzero(term < features.top)
    variables = features.variable[used]
    return all(_some_value_passes(features, used[variables == variable], term) for variable in set(variables.tolist()))


def every_pure_term(examples: Examples, rule_class: RuleClass, budget: Budget) -> Dnf | None:
    """All terms of the class that cover no negative row, less those that a shorter or looser one contains."""
    encoding, nobody = Encoding(examples, rule_class, every=True), np.zeros(0, np.int64)
    most = min(limits.SPECIFIC_CLAUSES, _MOST_LISTED_CELLS // len(encoding.top))
    primes = Weighting(encoding, nobody, nobody, price=0).primes(0, _ANY_NODES, most, budget, even_empty=True)
    if len(primes.terms) == most:
        too_many = f"over {most:,} {rule_class.part}s"
        raise OptionError(f"the most specific {rule_class.name} has {too_many}; use --prefer simplest")
    if not primes.complete:
        return None
    terms = []
    for term in primes.terms:
        budget.check()
        if _satisfiable(encoding.features, term):
            terms.append(decoding.conditions(encoding, term, decoding.Threshold.OPEN))
    return Dnf(tuple(terms))
