"""The compression bound of the tightest term and of the widest margin: a few rows pin each of them down."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ruleproof.guarantees.blocks import compression_bound, is_learned_from
from ruleproof.guarantees.textbook import faces_of, slab_between, tightest_conditions_of, vectors_of
from ruleproof.model.classes import RuleClass, Signs
from ruleproof.model.findings import Guarantee
from ruleproof.model.rules import Dnf, Halfspace, Rule
from ruleproof.model.rules.halfspace import features_of
from ruleproof.solvers import exact
from ruleproof.table.examples import Examples, Rows
from ruleproof.table.table import Kind, Table

_NEAR = 1e-5  # as a share of the margin, by which a float may miss it
_MOST_SUPPORT = 100  # rows, whose multipliers are worked out exactly
_MOST_CELLS = 20_000  # of their features


def _telling_rows(table: Table) -> Iterator[int]:
    """For each column, a row of each category, one with a missing cell, and those with its least and greatest value."""
    for column, cells in zip(table.columns, table.values, strict=True):
        if column.kind is Kind.CATEGORICAL:
            yield from np.unique(cells, return_index=True)[1]
            continue
        is_missing = table.missing(column.name)
        yield from np.flatnonzero(is_missing)[:1]
        if len(present := np.flatnonzero(~is_missing)):
            yield from present[[cells[present].argmin(), cells[present].argmax()]]


def _of_tightest_term(rule: Dnf, signs: Signs, rows: Examples, confidence: float) -> Guarantee | None:
    positives = np.flatnonzero(rows.labels)
    support = positives[list(_telling_rows(rows.table.take(positives)))].tolist()
    for column, cells in zip(rows.table.columns, rows.table.values, strict=True):  # what the term says `!=` of
        if column.kind is Kind.CATEGORICAL:
            support += np.unique(cells, return_index=True)[1][~np.isin(np.unique(cells), cells[positives])].tolist()
        elif column.kind is Kind.BOOLEAN:
            support += np.flatnonzero(rows.table.missing(column.name))[:1].tolist()
    guarantee = compression_bound(np.array(support), rows.labels, confidence)
    if guarantee is None or guarantee.blocks is None:
        return None
    learned_from = rows.take(is_learned_from(guarantee.blocks, len(rows)))
    is_same = tightest_conditions_of(learned_from, signs) == set(rule.conditions)
    return guarantee if is_same else None


def _nearest_rows(rule: Halfspace, rows: Examples) -> Rows:
    """One of each set of equal rows."""
    distances = np.abs(rule.sums(rows.table) - float(rule.bound))
    nearest = np.flatnonzero(distances <= distances.min() * (1 + _NEAR))
    return nearest[np.unique(rows.take(nearest).groups, return_index=True)[1]]


def _multipliers(support: Examples) -> list[int] | None:
    """Under which each label's rows have equal sums. None unless there is just one way.

    The unknowns are the multipliers, and then the sum of the negative rows and that of the positive ones.
    """
    signs = np.where(support.labels, 1, -1).tolist()
    vectors = vectors_of(support.table)
    cells = exact.lowest_terms([cell for vector in vectors for cell in vector] or [Fraction(0)])
    width = len(vectors[0])
    whole = [cells[at : at + width] for at in range(0, len(cells), width)]
    signed = [[sign * cell for cell in vector] for sign, vector in zip(signs, whole, strict=True)]
    equations = [
        [*products, *((0, -1) if label else (-1, 0))]
        for products, label in zip(exact.product(whole, signed), support.labels, strict=True)
    ]
    basis = exact.null_space([*equations, [*signs, 0, 0]], len(signs) + 2)
    if len(basis) != 1:
        return None
    multipliers = exact.lowest_terms(basis[0][: len(signs)])
    return multipliers if multipliers[0] > 0 else [-number for number in multipliers]


def _of_widest_margin(rule: Halfspace, rows: Examples, confidence: float) -> tuple[Rule, Guarantee] | None:
    """The rule that floats found is exchanged for the same one as whole numbers give it."""
    nearest = _nearest_rows(rule, rows)
    if len(nearest) > _MOST_SUPPORT or len(nearest) * len(features_of(rows.table.columns)) > _MOST_CELLS:
        return None
    nearest = np.sort(nearest)
    multipliers = _multipliers(support := rows.take(nearest))
    if multipliers is None or (slab := slab_between(support, multipliers)) is None:
        return None
    below, above = faces_of(slab)
    if not np.where(rows.labels, above.evaluate(rows.table), below.evaluate(rows.table)).all():
        return None
    guarantee = compression_bound(nearest, rows.labels, confidence)
    if guarantee is None or guarantee.blocks is None:
        return None
    weighed = tuple(zip(rows.positions(nearest), map(exact.digits, multipliers), strict=True))
    return slab.middle_plane, replace(guarantee, blocks=replace(guarantee.blocks, support=weighed))


def compressed(rule: Rule, rule_class: RuleClass, rows: Examples, confidence: float) -> tuple[Rule, Guarantee | None]:
    """For the specific rule that fits the rows."""
    if isinstance(rule, Halfspace) and not rule_class.homogeneous:
        return _of_widest_margin(rule, rows, confidence) or (rule, None)
    if isinstance(rule, Dnf) and rule_class.family.name == "conjunction" and rows.labels.any():
        return rule, _of_tightest_term(rule, rule_class.signs, rows, confidence)
    return rule, None
