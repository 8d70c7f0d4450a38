"""Weights, which are held as whole numbers of a unit."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ruleproof.errors import DataError
from ruleproof.table.clues import SpellingClues, one_unit
from ruleproof.table.convert import convert_column
from ruleproof.table.numbers import EXACT_FLOAT, Array, decimal_places
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import Profile
from ruleproof.table.roles import RawRows
from ruleproof.table.schema import WEIGHT_DIGITS, Schema
from ruleproof.table.table import Column, Kind

_SMALLEST, _LARGEST = 1e-100, 1e100
_ENDLESS_PLACES = 300
_FLOAT_NOISE = 1e-14
_UNIT_NOISE = 1e-9


@dataclass(frozen=True)
class WeightFacts:
    places: int  # after the decimal point
    total: float
    zeros: int

    def __add__(self, other: "WeightFacts") -> "WeightFacts":
        return WeightFacts(max(self.places, other.places), self.total + other.total, self.zeros + other.zeros)


@dataclass(frozen=True)
class WeightReader:
    column: Column
    options: ReadOptions

    @classmethod
    def of(cls, name: str, profile: Profile, options: ReadOptions) -> "WeightReader":
        profile = profile.as_measured
        unit = one_unit(name, profile) if options.reads.keep_types else None
        spelling = SpellingClues.of([], options).number_spelling(name, profile)
        return cls(Column(name, Kind.NUMBER, spelling=spelling, unit=unit), options)

    def values(self, rows: RawRows) -> Array:
        assert rows.weights is not None
        values = convert_column(rows.raw, self.column, rows.weights, self.options).values.astype(np.float64)
        if (bad := ~((values == 0) | ((values >= _SMALLEST) & (values <= _LARGEST)))).any():
            raise DataError(f"the weight at {rows.raw.place(int(bad.argmax()))} is missing, negative or beyond 1e±100")
        return values

    def facts(self, rows: RawRows) -> WeightFacts:
        values = self.values(rows)
        places = decimal_places(values)
        return WeightFacts(_ENDLESS_PLACES if places is None else places, float(values.sum()), int((values == 0).sum()))

    def units(self, rows: RawRows, places: int) -> tuple[Array, Array]:
        """In units of 10 ** -places, and whether each had to be rounded up."""
        with np.errstate(over="ignore"):
            units = self.values(rows) * np.float64(10) ** places
        if (tiny := (units > 0) & (units < 1 - _UNIT_NOISE)).any():
            place = rows.raw.place(int(tiny.argmax()))
            raise DataError(f"the weight at {place} is lost in {WEIGHT_DIGITS} digits of the total; make it 0")
        whole = np.ceil(np.minimum(units, EXACT_FLOAT) * (1 - _FLOAT_NOISE))
        return whole.astype(np.int64), whole > units * (1 + _FLOAT_NOISE)


def with_weights(schema: Schema, name: str, facts: WeightFacts, notes: list[str]) -> Schema:
    if not facts.total > 0:
        raise DataError("every weight is zero")
    places = min(facts.places, WEIGHT_DIGITS - math.ceil(math.log10(facts.total)))
    if places < facts.places:
        notes.append(f"weights are rounded up to multiples of 1e{-places}")
    if facts.zeros:
        notes.append(f"rows of weight 0 do not count, so a rule need not fit them: {facts.zeros:,}")
    return replace(schema, weight=name, weight_places=places, weights_rounded=places < facts.places)
