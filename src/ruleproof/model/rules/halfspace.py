"""Half-spaces, evaluated exactly."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Literal

import numpy as np

from ruleproof.model.rules.base import Decisions, Rule, Size
from ruleproof.model.rules.code_lengths import BIT, count_nats, decimal_nats, ordering_nats
from ruleproof.model.rules.conditions import Condition, Op, category_test
from ruleproof.model.rules.expressions import Expression, SumAtLeast
from ruleproof.model.rules.signs import ROUNDING, UNDERFLOW, exact_signs, float_signs, nearest_float
from ruleproof.model.rules.words import name_text
from ruleproof.table.numbers import Array, Mask, is_missing
from ruleproof.table.table import Column, Kind, Table

_FEW_CATEGORIES = 32
_FEW_DIGITS = 100  # so that such weights, as whole numbers of one unit, stay within the range of floats
_MOST_EXPONENT = 100_000  # of a weight in a model file


@dataclass(frozen=True)
class Feature:
    """A column's number (0 where missing), or 1 where `test` holds and 0 elsewhere."""

    column: str
    test: Condition | None = None

    def scale(self, table: Table) -> int:
        """What `values` are to be divided by: a date is held in ticks, and weighs as its days."""
        return 1 if self.test is not None else table.column(self.column).ticks_a_day

    def floats(self, table: Table) -> Array:
        values, scale = self.values(table), self.scale(table)
        return values if scale == 1 else values / float(scale)

    def values(self, table: Table) -> Array:
        if self.test is not None:
            return self.test.evaluate(table)
        cells = table.cells(self.column)
        return np.where(missing, 0, cells) if (missing := is_missing(cells)).any() else cells

    def __str__(self) -> str:
        return name_text(self.column) if self.test is None else f"[{self.test}]"


def features_of(columns: Sequence[Column]) -> list[Feature]:
    features = []
    for column in columns:
        if column.kind is Kind.CATEGORICAL:
            features += [Feature(column.name, category_test(column.name, value)) for value in column.categories]
        else:
            features.append(Feature(column.name))
            if column.has_missing:
                features.append(Feature(column.name, category_test(column.name, None)))
    return features


def decimal_text(number: Decimal) -> str:
    return min(f"{number:f}", f"{number:e}", key=len) if abs(number.adjusted()) > 7 else f"{number:f}"


def as_decimal(number: Fraction) -> Decimal:
    """The fraction, whose denominator must divide a power of ten."""
    places = 0
    while (number * 10**places).denominator != 1:
        places += 1
    sign, digits, _ = Decimal(int(number * 10**places)).as_tuple()
    return Decimal((sign, digits, -places))


@dataclass(frozen=True)
class Weight:
    feature: Feature
    weight: Decimal


def _has_few_digits(item: Weight) -> bool:
    return abs(item.weight.adjusted()) + len(item.weight.as_tuple().digits) < _FEW_DIGITS


def _weights_by_row(table: Table, name: str, items: Sequence[Weight]) -> tuple[Array, Fraction]:
    """For weights on one column's categories: each row's as a whole number of units, and the unit."""
    denominator = math.lcm(*(Fraction(item.weight).denominator for item in items))
    codes, by_code = table.codes_of(name), [0] * len(table.column(name).categories)
    for item in items:
        if item.feature.test is not None and (code := codes.get(str(item.feature.test.value))) is not None:
            by_code[code] += int(Fraction(item.weight) * denominator)
    return np.array(by_code, np.int64 if max(map(abs, by_code)) < 2**53 else object)[table.cells(name)], Fraction(
        1, denominator
    )


@dataclass(frozen=True)
class Halfspace(Rule):
    """True where the weighted sum is at least `bound`."""

    weights: tuple[Weight, ...]
    bound: Decimal
    form: Literal["halfspace"] = "halfspace"

    @property
    def size(self) -> Size:
        return Size(1, len(self.weights))

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(item.feature.test for item in self.weights if item.feature.test is not None)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item.feature.column for item in self.weights))

    @property
    def answers(self) -> tuple[bool, ...]:
        return (True,)

    @property
    def literal_shapes(self) -> list[dict[str, str]]:
        return [{str(item.feature): str(item.feature) for item in self.weights}]

    def decided(self, table: Table) -> Iterator[Mask]:
        yield from self.decisions(table).by_part

    def expression(self, columns: Mapping[str, Column]) -> Expression:
        return SumAtLeast(
            tuple((item.weight, item.feature.test or item.feature.column) for item in self.weights), self.bound
        )

    def fault(self, columns: Mapping[str, Column]) -> str | None:
        numbers = [self.bound, *(item.weight for item in self.weights)]
        if any(abs(number.adjusted()) > _MOST_EXPONENT for number in numbers):
            return "a weight is out of range"
        for feature in (item.feature for item in self.weights):
            if feature.test is None:
                suits = columns[feature.column].kind is not Kind.CATEGORICAL
            else:
                suits = feature.test.column == feature.column and feature.test.is_basic
            if not suits:
                return f"column {feature.column!r} cannot be weighted in this way"
        return super().fault(columns)

    def structure_nats(self, columns: int) -> float:
        weights = sum(BIT + decimal_nats(item.weight) for item in self.weights) - ordering_nats(self.weights)
        on_columns = len(self.weights) - len(self.conditions)
        return count_nats(len(self.weights)) + weights + decimal_nats(self.bound) + on_columns * math.log(columns)

    def with_a_part_less(self) -> Iterator[tuple[str, Rule]]:
        for at, item in enumerate(self.weights):
            yield f"the weight on {item.feature}", replace(self, weights=self.weights[:at] + self.weights[at + 1 :])

    def sums(self, table: Table) -> Array:
        """In floats, for showing."""
        total = np.zeros(table.rows)
        with np.errstate(all="ignore"):
            for item in self.weights:
                total += float(item.weight) * item.feature.floats(table).astype(float)
        return total

    def _parts(self, table: Table) -> tuple[list[Array], list[Fraction], Fraction, int]:
        """The many categories of one column are taken together, as one column of their weights."""
        columns, weights, by_column = [], [], dict[str, list[Weight]]()
        for item in self.weights:
            if item.feature.test is not None and item.feature.test.op is Op.EQ:
                by_column.setdefault(item.feature.column, []).append(item)
        gathered = {
            name: items
            for name, items in by_column.items()
            if len(items) > _FEW_CATEGORIES and all(map(_has_few_digits, items))
        }
        for item in self.weights:
            if item.feature.column not in gathered or item.feature.test is None or item.feature.test.op is not Op.EQ:
                columns.append(item.feature.values(table))
                weights.append(Fraction(item.weight) / item.feature.scale(table))
        for name, items in gathered.items():
            cells, unit = _weights_by_row(table, name, items)
            columns.append(cells)
            weights.append(unit)
        return columns, weights, Fraction(self.bound), table.rows

    def _rough(self, table: Table) -> tuple[Array, Array]:
        """The answers in floats, and the rows that need a closer look. One matrix product where the table allows."""
        block = table.block
        if block is None or block.dtype != np.float64 or any(item.feature.test for item in self.weights):
            return np.empty(table.rows, bool), np.arange(table.rows)
        weights, bound = np.zeros(block.shape[1]), nearest_float(Fraction(self.bound))
        for item in self.weights:
            weights[table.index[item.feature.column]] += nearest_float(Fraction(item.weight))
        with np.errstate(all="ignore"):
            total = block @ weights - bound
            largest = np.maximum(block.max(initial=1), -block.min(initial=0))
            band = (len(weights) + 4) * ROUNDING * (np.abs(weights).sum() * largest + abs(bound)) + UNDERFLOW
            return total > 0, np.flatnonzero(~(np.abs(total) > band))

    def decisions(self, table: Table) -> Decisions:
        accepted, near = self._rough(table)
        columns, weights, bound, rows = self._parts(table if len(near) == table.rows else table.take(near))
        signs, unsure = float_signs(columns, weights, bound, rows)
        if len(unsure):
            signs[unsure] = exact_signs([cells[unsure] for cells in columns], weights, bound, len(unsure))
        accepted[near] = signs >= 0
        return Decisions([accepted], len(unsure))

    def written_sum(self, *, with_ones: bool) -> str:
        text = ""
        for item in self.weights:
            size = item.weight.copy_abs()
            factor = "" if size == 1 and not with_ones else f"{decimal_text(size)}*"
            text += f" {'-' if item.weight < 0 else '+'} {factor}{item.feature}"
        return ("-" if self.weights[0].weight < 0 else "") + text[len(" + ") :]

    @property
    def sum_text(self) -> str:
        """`a` and `a - b` keep their ones. They would read as a condition, which is false on a missing cell."""
        is_bare = not self.conditions and [item.weight for item in self.weights] in ([1], [1, -1])
        return self.written_sum(with_ones=is_bare)

    def __str__(self) -> str:
        if not self.weights:
            return "true" if self.bound <= 0 else "false"
        return f"{self.sum_text} >= {decimal_text(self.bound)}"
