"""The sign of a weighted sum, exactly. A database adds in floats, in which 0.1 + 0.7 is below 0.8.

As in `predict`, floats settle the rows that are clear of zero. The rest are added as the decimals that they stand for.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from sqlglot import exp

from ruleproof import limits
from ruleproof.export.sql.cells import SqlCells
from ruleproof.export.sql.long_addition import Addend
from ruleproof.export.sql.nodes import Node, case, compared, equal, float_node, joined, number_node
from ruleproof.model.rules.conditions import Op, Operator
from ruleproof.model.rules.signs import ROUNDING
from ruleproof.table.table import Column
from ruleproof.table.traits import Trait

_FLOAT32_ROUNDING = 2.0**-23
_HALF = 0.55  # of a rounding, and a little for writing the bound with two digits
_SPARE_ROUNDINGS = 2  # beyond one for each term
_LARGEST_FLOAT = Decimal("1e308")
_WEIGHT_DIGITS = 8  # at a time, so that their product with a digit fits 32 bits
_SMALL_WEIGHT = 1000
_WHOLE_FLOATS = 10**15
_IS_NOT_SQLITE = "CAST(0.1 AS REAL) <> 0.1e0"  # where a REAL has 64 bits
_PORTABLE_DECIMAL = "CAST(CAST(x AS VARCHAR) AS DECIMAL(38, 22))"  # which holds sums up to _WHOLE_FLOATS
_WHOLE_PART = "CAST(x AS BIGINT)"


class Product(NamedTuple):
    weight: Decimal
    factor: Node  # 0 where it is missing
    column: Column | None = None  # unless the factor is a small whole number, such as 1 where a condition holds


def _pieces(weight: Decimal) -> Iterator[tuple[int, int]]:
    """Whole numbers of a few digits, each with its power of ten, that add up to the weight."""
    sign, digits, exponent = weight.as_tuple()
    for end in range(len(digits), 0, -_WEIGHT_DIGITS):
        piece = int("".join(map(str, digits[max(0, end - _WEIGHT_DIGITS) : end])))
        yield -piece if sign else piece, int(exponent) + len(digits) - end


def _as_whole(terms: Sequence[Product]) -> list[int]:
    """The weights, times the power of ten that makes them whole."""
    places = max(0, *(-int(term.weight.as_tuple().exponent) for term in terms))
    return [sum(piece * 10 ** (power + places) for piece, power in _pieces(term.weight)) for term in terms]


def _times(weight: Node, factor: Node) -> Node:
    """A constant is a term whose factor is 1."""
    return weight if factor == number_node(1) else exp.Mul(this=weight, expression=factor.copy())


def _whole_node(number: int) -> Node:
    return exp.Literal(this=str(number), is_string=False)


def _rough_node(bound: float) -> Node:
    return float_node(float(f"{bound:.2g}"))


class Sums(SqlCells):
    def _is_narrow(self, term: Product) -> bool:
        return term.column is not None and self._has(term.column, Trait.FLOAT32)

    def _digits(self, term: Product) -> Node:
        """Something whose text is the factor's digits, which a cast to a float may have rounded."""
        if term.column is None or not self._may_be_text(term.column):
            return term.factor.copy()
        text = exp.Trim(this=self._as_text(self._number_text(term.column)))
        return case([(equal(term.factor.copy(), number_node(0)), self._word("0"))], text)

    def _addends(self, terms: Sequence[Product]) -> Iterator[Addend]:
        for term in terms:
            text, number = self._sql(self._as_text(self._digits(term))), self._sql(self._as_float(term.factor))
            for piece, power in _pieces(term.weight):
                yield Addend(piece, power, text, number, is_float32=self._is_narrow(term))

    def _exact_sum(self, terms: Sequence[Product], template: str) -> Node:
        factors = (term.factor if term.column is None else self._filled(template, self._digits(term)) for term in terms)
        return joined(exp.Add, list(map(_times, map(_whole_node, _as_whole(terms)), factors)))

    def _rounding(self, term: Product) -> float:
        return _FLOAT32_ROUNDING if self._is_narrow(term) else ROUNDING

    def _sum_of_parts(self, terms: Sequence[Product], op: Operator) -> Node:
        """The whole parts exactly, and the fractions in floats. Within their rounding it compares as zero would."""
        wholes, fractions, errors = [], [], []
        for weight, term in zip(_as_whole(terms), terms, strict=True):
            if term.column is None:
                wholes.append(_times(_whole_node(weight), term.factor))
                continue
            whole = self._filled(_WHOLE_PART, term.factor)
            wide = whole if abs(weight) <= _SMALL_WEIGHT else self._filled("CAST(x AS DECIMAL(38, 0))", whole)
            wholes.append(_times(_whole_node(weight), wide))
            fraction = exp.Paren(this=exp.Sub(this=term.factor.copy(), expression=whole.copy()))
            fractions.append(_times(float_node(float(weight)), fraction))
            in_cell = _times(_rough_node(abs(weight) * self._rounding(term) * _HALF), exp.Abs(this=term.factor))
            in_sum = _times(_rough_node(abs(weight) * len(terms) * ROUNDING), exp.Abs(this=fraction.this.copy()))
            is_whole = equal(term.factor.copy(), whole.copy())
            errors.append(case([(is_whole, number_node(0))], joined(exp.Add, [in_cell, in_sum])))
        towards_tie = exp.Sub if op in (Op.GT, Op.LE) else exp.Add
        return towards_tie(this=joined(exp.Add, [*wholes, *fractions]), expression=joined(exp.Add, errors))

    def _near_sum(self, terms: Sequence[Product], op: Operator, size: Node) -> Node:
        if self.dialect.long_addition is not None:
            return exp.Var(this=self.dialect.long_addition(list(self._addends(terms))))
        if self.dialect.exact_number is not None:
            return self._exact_sum(terms, self.dialect.exact_number)
        if self.dialect.name:
            return self._sum_of_parts(terms, op)
        scale = _as_whole(terms)[0] / Fraction(terms[0].weight)
        fits = exp.LT(this=size.copy(), expression=float_node(float(_WHOLE_FLOATS / scale)))
        has_decimals = joined(exp.And, [exp.Var(this=_IS_NOT_SQLITE), fits])
        return case([(has_decimals, self._exact_sum(terms, _PORTABLE_DECIMAL))], self._sum_of_parts(terms, op))

    def sign_test(self, terms: Sequence[Product], op: Operator) -> Node:
        """The sum compared with zero."""
        terms = [term for term in terms if term.weight] or [Product(Decimal(0), number_node(1))]
        whole = _as_whole(terms)
        are_small = sum(map(abs, whole)) < _WHOLE_FLOATS // limits.CATEGORIES  # a rank is below that
        if are_small and all(term.column is None for term in terms):
            weighed = zip(whole, terms, strict=True)
            products = [_times(float_node(float(weight)), term.factor) for weight, term in weighed]
            return compared(op, joined(exp.Add, products), number_node(0))
        if self.dialect.name == "postgres" and self.dialect.exact_number:  # its NUMERIC has no limit
            return compared(op, self._exact_sum(terms, self.dialect.exact_number), number_node(0))
        weights = (float_node(float(max(-_LARGEST_FLOAT, min(term.weight, _LARGEST_FLOAT)))) for term in terms)
        products = [_times(weight, term.factor) for weight, term in zip(weights, terms, strict=True)]
        rough = joined(exp.Add, [product.copy() for product in products])
        size = joined(exp.Add, [exp.Abs(this=product) for product in products])
        margin = _times(_rough_node((len(terms) + _SPARE_ROUNDINGS) * max(map(self._rounding, terms))), size)
        is_near = exp.LT(this=exp.Abs(this=rough.copy()), expression=margin)  # not <=, which NaN may pass
        return compared(op, case([(is_near, self._near_sum(terms, op, size))], rough), number_node(0))
