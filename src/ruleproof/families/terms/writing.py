"""From partial DNFs to rules and back, without bit planes."""

import numpy as np

from ruleproof.families.terms.moves import DnfMoves, PartialDnf, PartialTerm, with_term, without
from ruleproof.features import decoding
from ruleproof.features.cuts import Literal
from ruleproof.features.encoding import CutVector, Encoding
from ruleproof.features.ordinal import EQUAL, UNEQUAL
from ruleproof.features.packing import row_set
from ruleproof.model.rules import Dnf
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.formulas import Term


def as_cuts(encoding: Encoding, dnf: PartialDnf) -> list[CutVector]:
    terms = [encoding.top.copy() for _ in dnf]
    for term, literals in zip(terms, dnf, strict=True):
        for feature, cut, others in literals:
            if others:
                exclusions = encoding.exclusions[int(encoding.features.variable[feature])]
                term[np.delete(exclusions, [encoding.features.values[feature], *others])] = 0
            else:
                term[feature] = cut
    return terms


def as_rule(encoding: Encoding, moves: DnfMoves, dnf: PartialDnf) -> Dnf:
    """The largest term comes first. Each threshold lies mid-way in the gap of the rows that it alone decides."""
    literals = moves.literals
    dnf = tuple(sorted(dnf, key=lambda term: -moves.covered(term).bit_count()))
    terms = []
    for at in range(len(dnf)):
        uncovered, conditions = moves.uncovered(without(dnf, at)), {}
        for place, literal in enumerate(dnf[at]):
            others = without(dnf[at], place)
            decided = literals.listed(moves.covered(others) & uncovered)
            conditions[literal.feature], moved = literals.written(literal, decided)
            dnf = with_term(dnf, at, (*others[:place], moved, *others[place:]))
        terms.append(tuple(conditions[feature] for feature in decoding.in_reading_order(encoding, list(conditions))))
    return Dnf(tuple(terms))


def _as_literal(encoding: Encoding, moves: DnfMoves, condition: Condition) -> Literal | None:
    """One that passes the same examples, if there is one."""
    features, literals = encoding.features, moves.literals
    holds = condition.evaluate(encoding.examples.table)
    variable = features.variables.tested_by(condition)
    on_variable = features.variable == variable
    if holds.all() or variable is None or not on_variable.any():
        return None
    if condition.op is Op.IN and variable in literals.equalities:
        return literals.set_of(variable, map(features.variables.members(variable).index, condition.members))
    on_either_side = [holds.argmax(), holds.argmin()]
    codes = literals.storage.codes[on_either_side, features.code_column[on_variable][0]]
    on_variable &= np.isin(features.values, codes) | ~np.isin(features.kinds, (EQUAL, UNEQUAL))
    for feature in sorted(np.flatnonzero(on_variable).tolist(), key=literals.preference.__getitem__):
        literal = Literal(feature, int(literals.ranks(feature).max(initial=0, where=holds)))
        if literals.passing(literal) == row_set(holds):
            return literal
    return None


def as_partial_dnfs(encoding: Encoding, moves: DnfMoves, rules: list[Dnf]) -> list[PartialDnf]:
    """Less any condition that says nothing of these examples."""
    conditions = {condition for rule in rules for condition in rule.conditions}
    literal_for = {condition: _as_literal(encoding, moves, condition) for condition in conditions}

    def as_literals(term: Term) -> PartialTerm:
        return tuple(literal for condition in term if (literal := literal_for[condition]) is not None)

    return [tuple(map(as_literals, rule.terms)) for rule in rules]
