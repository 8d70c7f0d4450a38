"""Separation in logistic regression: whether, and along which directions, the likelihood has no maximum.

Rows that cancel lie on every separating plane. So confine the search to the planes through them and look again, until a
direction is positive on all other rows: those are the separated ones.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np

from ruleproof.linear.separator import Cancellation, Separator
from ruleproof.linear.subspace import ThroughRows, subspace
from ruleproof.linear.vectors import Direction, Vectors, directions_zero_on, zero_on_all
from ruleproof.model.rules.conditions import Op, category_test
from ruleproof.model.rules.halfspace import Feature
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.solvers.exact import digits, lowest_terms
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.table import Kind

INTERCEPT = "Intercept"
_PLACES_NAMED = 20


@dataclass(frozen=True)
class Separation:
    """`direction` (whole numbers, as text) is positive on the separated rows, signed by label, and zero on the rest.

    No direction separates any of the `overlap` rows from the others there, and all unseparated rows lie in their span.
    """

    separation: Literal["none", "quasi-complete", "complete", "unknown"]
    rows: int
    separated_rows: int = 0
    separated: tuple[int, ...] = ()
    places: tuple[str, ...] = ()  # of the first separated rows
    columns: tuple[str, ...] = ()
    infinite: dict[str, str] | None = None
    finite: tuple[str, ...] = ()
    collinear: tuple[str, ...] = ()
    direction: dict[str, str] | None = None
    overlap: tuple[int, ...] = ()
    target: str = ""
    positive: bool | int | float | str = ""
    notes: tuple[str, ...] = ()


def _name(feature: Feature) -> str:
    return f"{feature.column}={feature.test.value}" if feature.test and feature.test.op is Op.EQ else feature.column


def _dummy_coded(examples: Examples) -> list[Feature]:
    """The first category in sort order is the reference."""
    features = []
    for column, cells in zip(examples.table.columns, examples.table.values, strict=True):
        if column.kind is Kind.CATEGORICAL:
            categories = (column.categories[code] for code in np.unique(cells)[1:])
            features += [Feature(column.name, category_test(column.name, category)) for category in categories]
        else:
            features.append(Feature(column.name))
    return features


def _aliased(vectors: Vectors, budget: Budget) -> set[int]:
    """The features that are linear combinations of the intercept and earlier features."""
    order = [*([vectors.width - 1] if vectors.offset else []), *range(len(vectors.features))]
    rows = np.arange(0, len(vectors), max(1, len(vectors) // (vectors.width + 5)))
    while basis := directions_zero_on(vectors, rows, order, budget):
        others = []
        for direction in basis:
            budget.check()
            others += np.flatnonzero(vectors.exact_signs(direction))[:1].tolist()
        if not others:
            break
        rows = np.union1d(rows, others)
    return {max(at for at in range(len(vectors.features)) if direction[at]) for direction in basis}


class _Cone:
    """The separating directions."""

    def __init__(self, vectors: Vectors, budget: Budget) -> None:
        self.vectors, self.budget = vectors, budget
        self.tied, self.separated = np.zeros(0, np.int64), np.ones(len(vectors), bool)
        self.free = np.ones(vectors.width, bool)  # the coefficients that some direction moves
        self.found: list[Direction] = []
        self.planes = subspace(vectors, budget)  # through the tied rows
        while self.separated.any():
            if not isinstance(answer := self.solve(), Cancellation):
                break
            self.tied = np.union1d(self.tied, answer.rows)
            self.planes = planes = ThroughRows(vectors, None, self.tied, budget)
            self.separated = ~zero_on_all(vectors, planes.basis, budget)
            self.free = np.isin(np.arange(vectors.width), planes.moved)

    def solve(self, support: Array | None = None, extra: Direction | None = None) -> Direction | Cancellation:
        within = self.planes if support is None else subspace(self.vectors, self.budget, support, self.tied)
        answer = Separator(within, self.separated if len(self.tied) else None, extra).solve()
        if not isinstance(answer, Cancellation):
            self.found.append(answer)
        return answer

    def sign(self, at: int) -> str:
        first = self.found[0][at]
        if all(direction[at] * first > 0 for direction in self.found):
            opposite = [Fraction(0)] * self.vectors.width
            opposite[at] = Fraction(-1 if first > 0 else 1)
            if isinstance(self.solve(extra=opposite), Cancellation):
                return "+" if first > 0 else "-"
        return "?"

    def fewest_columns(self, needed: set[str]) -> tuple[list[str], Direction]:
        """Columns that separate the same rows, none of which can be left out; a single one if there is one."""
        features, best = self.vectors.features, self.found[0]
        size = max(map(abs, best))
        strength = {
            f.column: abs(float(best[at] / size)) * self.vectors.frame[1][at]
            for at, f in enumerate(features)
            if self.free[at]
        }
        names = sorted(strength, key=strength.__getitem__)

        def suffice(some: Sequence[str]) -> bool:
            nonlocal best
            answer = self.solve(np.flatnonzero([feature.column in some for feature in features]))
            best = best if isinstance(answer, Cancellation) else answer
            return answer is best

        with suppress(TimeUp):
            every = list(names)
            for name in every:
                if name not in needed and suffice(fewer := [other for other in names if other != name]):
                    names = fewer
            # A column that suffices alone was dropped, or would have made the others needless.
            if len(names) > 1 and not needed:
                names = next(([name] for name in every if name not in names and suffice([name])), names)
        return [column.name for column in self.vectors.examples.table.columns if column.name in names], best


def separation(examples: Examples, intercept: bool, budget: Budget) -> Separation:
    """No cell may be missing."""
    try:
        vectors = Vectors(examples, features := _dummy_coded(examples), offset=intercept)
        if aliased := _aliased(vectors, budget):
            vectors = Vectors(examples, [f for at, f in enumerate(features) if at not in aliased], offset=intercept)
        names = [*map(_name, vectors.features), *([INTERCEPT] if intercept else [])]
        cone = _Cone(vectors, budget)
        infinite = {name: cone.sign(at) for at, name in enumerate(names) if cone.free[at] and cone.found}
    except TimeUp:
        return Separation("unknown", len(examples))
    # The cone is open, so a coefficient that could be zero could also change sign.
    needed = {feature.column for feature in vectors.features if infinite.get(_name(feature), "?") != "?"}
    columns, direction = cone.fewest_columns(needed) if cone.found else ([], [])
    separated = examples.positions(np.flatnonzero(cone.separated))
    complete = bool(cone.separated.all())
    return Separation(
        "complete" if complete else "quasi-complete" if separated else "none",
        len(examples),
        len(separated),
        separated,
        tuple(map(examples.table.places.name, separated[:_PLACES_NAMED])),
        tuple(columns),
        infinite,
        tuple(name for name in names if name not in infinite),
        tuple(_name(features[at]) for at in sorted(aliased)),
        {name: digits(weight) for name, weight in zip(names, lowest_terms(direction), strict=False) if weight} or None,
        examples.positions(cone.tied),
    )
