"""Half-spaces in fractions."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mat, fmpz

from ruleproof.checkers.sample import Sample
from ruleproof.runtime.budget import Budget
from ruleproof.table.numbers import exact
from ruleproof.table.table import Kind


def signed_vectors(sample: Sample) -> list[list[Fraction]]:
    """Each row's features, then a one unless the plane is through the origin; negated for negative rows."""
    features: list[list[Fraction]] = []
    for column, cells in zip(sample.examples.table.columns, sample.cells, strict=True):
        if column.kind is not Kind.CATEGORICAL:
            features.append([exact(cell) if isinstance(cell, int | float) else Fraction(0) for cell in cells])
        for value in column.categories or [None]:
            features.append([Fraction(cell == value) for cell in cells])
    if not sample.rule_class.homogeneous:
        features.append([Fraction(1)] * len(sample))
    rows = zip(zip(*features, strict=True), sample.inside, strict=True)
    return [[value if positive else -value for value in row] for row, positive in rows]


def _matrix(rows: Sequence[Sequence[Fraction]]) -> fmpq_mat:
    return fmpq_mat([[fmpq(value.numerator, value.denominator) for value in row] for row in rows])


def leftover(sample: Sample, multipliers: Sequence[str]) -> set[int] | None:
    """The features on which the rows, so multiplied, fail to cancel. None if the multipliers prove nothing."""
    if len(multipliers) != len(sample) or not all(text.isascii() and text.isdigit() for text in multipliers):
        return None
    numbers = [fmpz(text) for text in multipliers]
    if not all(numbers) or sample.inside.all():
        return None
    sums = (fmpq_mat([numbers]) * _matrix(signed_vectors(sample))).entries()
    if not sample.rule_class.homogeneous and sums[-1]:
        return None
    return {feature for feature, total in enumerate(sums) if total}


def cancels_one_way(sample: Sample) -> bool:
    """Rows that cancel are irreducible just when this holds."""
    return bool(_matrix(signed_vectors(sample)).rank() == len(sample) - 1)


def separable(sample: Sample, budget: Budget) -> bool:
    """By Farkas' lemma, unless non-negative multipliers cancel the rows and give the negatives a total of one.

    This looks for them by the simplex method with Bland's rule, minimising one slack for each equation.
    """
    if sample.inside.all():
        return True
    equations = [[*line, Fraction(0)] for line in zip(*signed_vectors(sample), strict=True) if any(line)]
    equations.append([*(Fraction(int(not positive)) for positive in sample.inside), Fraction(1)])
    basis = [len(sample) + at for at in range(len(equations))]
    table = [*equations, [sum(column, Fraction(0)) for column in zip(*equations, strict=True)]]  # last: the total slack
    while (entering := next((at for at in range(len(sample)) if table[-1][at] > 0), None)) is not None:
        budget.check()
        leaving = min(
            (line[-1] / line[entering], basis[at], at) for at, line in enumerate(table[:-1]) if line[entering] > 0
        )[2]
        pivot = [value / table[leaving][entering] for value in table[leaving]]
        table = [[value - line[entering] * step for value, step in zip(line, pivot, strict=True)] for line in table]
        table[leaving], basis[leaving] = pivot, entering
    return table[-1][-1] > 0
