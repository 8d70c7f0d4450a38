"""Linear algebra on whole numbers, for the answers that floats can only propose."""

import math
from collections.abc import Sequence
from fractions import Fraction

from flint import fmpz, fmpz_mat

from ruleproof.runtime.budget import Budget

Vector = list[int]


def lowest_terms(numbers: Sequence[int | Fraction]) -> Vector:
    """The smallest whole numbers in the same proportions."""
    scale = math.lcm(*(number.denominator for number in numbers))
    whole = [int(number * scale) for number in numbers]
    divisor = math.gcd(*whole) or 1
    return [number // divisor for number in whole]


def digits(number: int) -> str:
    """Unlike `str`, not limited in length."""
    return str(fmpz(number))


def product(rows: Sequence[Vector], columns: Sequence[Vector]) -> list[Vector]:
    """The dot product of each row with each column."""
    result = fmpz_mat(list(rows)) * fmpz_mat(list(columns)).transpose()
    return [[int(entry) for entry in row] for row in result.tolist()]


def null_space(rows: Sequence[Vector], width: int) -> list[Vector]:
    """A basis of the vectors orthogonal to all rows. The last non-zero entry of each is one that the others lack."""
    if not rows or not width:
        return [[int(at == unit) for at in range(width)] for unit in range(width)]
    basis, size = fmpz_mat(list(rows)).nullspace()
    return [lowest_terms([int(basis[row, column]) for row in range(width)]) for column in range(size)]


def cancelling(rows: Sequence[Vector]) -> Vector | None:
    """Positive multipliers under which the rows sum to zero, if there is just one way."""
    basis = null_space([list(column) for column in zip(*rows, strict=True)], len(rows))
    if len(basis) == 1 and (min(basis[0]) > 0 or max(basis[0]) < 0):
        return [abs(number) for number in basis[0]]
    return None


def _leaving_row(tableau: fmpz_mat, column: int, equations: int, variables: int) -> int:
    """The lexicographic ratio test, which cannot cycle."""
    tied = [row for row in range(equations) if tableau[row, column] > 0]
    for key in (variables + equations, *range(variables, variables + equations)):
        if len(tied) == 1:
            break
        ratios = [Fraction(int(tableau[row, key]), int(tableau[row, column])) for row in tied]
        least = min(ratios)
        tied = [row for row, ratio in zip(tied, ratios, strict=True) if ratio == least]
    return tied[0]


def alternative(rows: Sequence[Vector], strict: Sequence[bool], budget: Budget) -> tuple[Vector | None, Vector]:
    """Either (None, w) with row.w > 0 on the strict rows and >= 0 on the rest, or (multipliers, []).

    The multipliers are non-negative, not all zero on the strict rows, and cancel the rows. They are a vertex of all
    such, so no smaller set of rows cancels. This is phase one of the simplex method, with fraction-free pivots.
    """
    count, equations = len(rows), len(rows[0]) + 1
    lines = [*(list(column) for column in zip(*rows, strict=True)), [int(flag) for flag in strict]]
    costs = [-sum(column) for column in zip(*lines, strict=True)] + [0] * equations + [-1]
    body = [
        [*line, *(int(at == row) for at in range(equations)), int(row == equations - 1)]
        for row, line in enumerate(lines)
    ]
    tableau = fmpz_mat([*body, costs])
    basis = list(range(count, count + equations))
    scale = fmpz(1)
    width = count + equations + 1
    while tableau[equations, width - 1] != 0:
        budget.check()
        column = min(range(count), key=lambda at: tableau[equations, at])
        if tableau[equations, column] >= 0:
            return None, lowest_terms([int(tableau[equations, count + at] - scale) for at in range(equations - 1)])
        row = _leaving_row(tableau, column, equations, count)
        pivot = tableau[row, column]
        factors = fmpz_mat([[tableau[at, column] - (scale if at == row else 0)] for at in range(equations + 1)])
        tableau = (tableau * pivot - factors * fmpz_mat([[tableau[row, at] for at in range(width)]])) / scale
        basis[row], scale = column, pivot
    values = {variable: int(tableau[row, width - 1]) for row, variable in enumerate(basis)}
    return lowest_terms([values.get(variable, 0) for variable in range(count)]), []
