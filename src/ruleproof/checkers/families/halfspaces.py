"""Half-spaces, in fractions."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

from flint import fmpq, fmpq_mat, fmpz

from ruleproof.checkers.claims import NotChecked, Refuted, require
from ruleproof.checkers.evaluation import PartCounter, Predicted, evaluate_halfspace, exact
from ruleproof.checkers.families.base import FamilyChecker
from ruleproof.checkers.sample import Limits, Sample, most_literals
from ruleproof.model.certificates import FarkasMultipliers, PartialCancellations, Positions
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Halfspace, Rule, Size
from ruleproof.model.rules.conditions import Op
from ruleproof.runtime.budget import Budget
from ruleproof.table.table import Column, Kind, Table

_MOST_ROWS_TRIED = 200


def _column_features(sample: Sample) -> list[list[Fraction]]:
    features: list[list[Fraction]] = []
    for column, cells in zip(sample.examples.table.columns, sample.cells, strict=True):
        if column.kind is Kind.CATEGORICAL:
            features += [[Fraction(cell == value) for cell in cells] for value in column.categories]
        else:
            features.append([exact(cell) if isinstance(cell, int | float) else Fraction(0) for cell in cells])
            features.append([Fraction(cell is None) for cell in cells])
    return features


def _condition_features(sample: Sample) -> list[list[Fraction]]:
    """A scorecard is a half-space on these."""
    return [list(map(Fraction, holds)) for holds in sample.conditions.tolist()]


def _signed_vectors(sample: Sample) -> list[list[Fraction]]:
    """Each row's features, then a one unless the plane is through the origin; negated for negative rows.

    A half-space fits just if its weights have a product of 0 or more with each, and above 0 with the negative rows'.
    """
    features = _column_features(sample) if sample.rule_class.family.linear else _condition_features(sample)
    if not sample.rule_class.homogeneous:
        features.append([Fraction(1)] * len(sample))
    rows = zip(zip(*features, strict=True), sample.positive, strict=True)
    return [[value if positive else -value for value in row] for row, positive in rows]


def _matrix(rows: Sequence[Sequence[Fraction]]) -> fmpq_mat:
    return fmpq_mat([[fmpq(value.numerator, value.denominator) for value in row] for row in rows])


def uncancelled_features(sample: Sample, multipliers: Sequence[str]) -> list[int] | None:
    """The features on which the signed rows, so multiplied, do not add up to zero. None if they prove nothing.

    The weights of a fitting half-space have a positive product with that sum, so one of them is on such a feature. If
    there is none, no half-space fits (Farkas' lemma).
    """
    if len(multipliers) != len(sample) or not all(text.isascii() and text.isdigit() for text in multipliers):
        return None
    numbers = [fmpz(text) for text in multipliers]
    if not all(numbers) or sample.positive.all():
        return None
    sums = (fmpq_mat([numbers]) * _matrix(_signed_vectors(sample))).entries()
    if not sample.rule_class.homogeneous and sums[-1]:  # the offset, which is not counted as a weight, could serve
        return None
    return [feature for feature, total in enumerate(sums) if total]


def cancels_one_way(sample: Sample) -> bool:
    """If rows cancel under positive multipliers and in no other proportions, no fewer of them cancel."""
    return bool(_matrix(_signed_vectors(sample)).rank() == len(sample) - 1)


def cancelling_multipliers(
    features: Sequence[Sequence[Fraction]], counted: Sequence[bool], budget: Budget
) -> list[Fraction] | None:
    """Non-negative ones under which each feature adds up to zero, and those that are `counted` to one.

    This is phase one of the simplex method, with Bland's rule. The last column of the tableau is the right-hand side,
    and its last line the sum of the equations' slacks, which reaches zero just if they exist.
    """
    equations = [[*line, Fraction(0)] for line in features if any(line)]
    equations.append([*map(Fraction, counted), Fraction(1)])
    basis = [len(counted) + at for at in range(len(equations))]
    tableau = [*equations, [sum(column, Fraction(0)) for column in zip(*equations, strict=True)]]
    while True:
        budget.check()
        improving = [at for at in range(len(counted)) if tableau[-1][at] > 0]
        if not improving:
            values = {variable: line[-1] for variable, line in zip(basis, tableau, strict=False)}
            return None if tableau[-1][-1] > 0 else [values.get(at, Fraction(0)) for at in range(len(counted))]
        entering = improving[0]
        lines = [at for at in range(len(equations)) if tableau[at][entering] > 0]
        _, _, leaving = min((tableau[at][-1] / tableau[at][entering], basis[at], at) for at in lines)
        pivot = [value / tableau[leaving][entering] for value in tableau[leaving]]
        tableau = [[value - line[entering] * step for value, step in zip(line, pivot, strict=True)] for line in tableau]
        tableau[leaving], basis[leaving] = pivot, entering


def _is_feasible(features: Sequence[Sequence[Fraction]], sample: Sample, budget: Budget) -> bool:
    """By Farkas' lemma a half-space on these signed features fits, unless rows cancel with a negative among them."""
    return cancelling_multipliers(features, (~sample.positive).tolist(), budget) is None


class HalfspaceChecker(FamilyChecker):
    arguments = (FarkasMultipliers, PartialCancellations)

    def size_in_class(self, rule: Rule, rule_class: RuleClass, columns: Sequence[Column]) -> Size:
        if not isinstance(rule, Halfspace):
            raise Refuted(f"it has the form {rule.form}")
        require(not rule_class.homogeneous or rule.bound == 0, "its plane misses the origin")
        for feature in (item.feature for item in rule.weights):
            require(
                feature.test is None or feature.test.op in (Op.EQ, Op.MISSING),
                f"it weighs {feature}, which is neither a column, a category nor a missing cell",
            )
        return Size(1, len(rule.weights))

    def fits(self, sample: Sample, budget: Budget, hint: Positions = ()) -> bool:
        return _is_feasible(list(zip(*_signed_vectors(sample), strict=True)), sample, budget)

    def has_small_rule(self, sample: Sample, limits: Limits, budget: Budget, hint: Positions = ()) -> bool:
        """On a few rows, by trying each set of so many features."""
        weights = most_literals(sample, limits)
        if limits.errors or limits.terms == 0 or weights is None or len(sample) > _MOST_ROWS_TRIED:
            raise NotChecked("the model does not hold the cancellations that would show it")
        features = list(zip(*_signed_vectors(sample), strict=True))
        offset = [] if sample.rule_class.homogeneous else [features.pop()]
        features = [line for line in dict.fromkeys(features) if any(line)]
        return any(
            _is_feasible([*chosen, *offset], sample, budget)
            for chosen in combinations(features, min(weights, len(features)))
        )

    def evaluate(self, rule: Rule, table: Table, count: PartCounter) -> Predicted:
        assert isinstance(rule, Halfspace)
        return evaluate_halfspace(rule, table, count)
