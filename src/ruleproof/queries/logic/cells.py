"""One unknown cell of each kind, as variables of the solver."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, chain, count, islice
from typing import Any

import z3

from ruleproof.model.rules.quantities import WEEKDAYS, Derivation
from ruleproof.solvers.smt import Formula, Smt
from ruleproof.table import dates
from ruleproof.table.numbers import plain
from ruleproof.table.table import Column
from ruleproof.table.tokens import tokens_sought
from ruleproof.table.zones import offset_text

_HOURS, _MINUTES = 24, 60
_MOST_PLACES = 17
_FIRST_IDEOGRAPH = 0x4E00  # of some 20,000 letters that have no case
_VALUES_WISHED = 8  # the first ones, which a table has or a rule names
# The calendar, in years that start in March
_MONTHS = (*range(3, 13), 1, 2)
_LENGTHS = (31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31, 29)
_DAYS_BEFORE_1970 = 719_468
_CYCLES = ((146_097, 25), (36_524, 4), (1461, 25), (365, 4))  # the days in each, and how many make the one before
_DAYS_FROM_2000 = (10_957, 47_482)  # and up to 2100, counted from 1970


def fresh_words(start: str, wanted: int, *, taken: Iterable[str], prefixes: Iterable[str] = ()) -> list[str]:
    """Words with this start that are not taken, and have none of the longer prefixes, in any letter case."""
    used = {word.casefold() for word in taken}
    longer = tuple(prefix.casefold() for prefix in prefixes if len(prefix) > len(start))
    stems = chain(["other"], map(chr, count(_FIRST_IDEOGRAPH)))
    words = (f"{start}{stem}{number or ''}" for stem in stems for number in range(wanted))
    fresh = (word for word in words if word.casefold() not in used and not word.casefold().startswith(longer))
    return list(islice(fresh, wanted))


class Cell(ABC):
    def __init__(self, smt: Smt, column: Column) -> None:
        self.smt, self.column = smt, column
        self.is_missing = smt.flag() if column.has_missing else smt.truth(False)

    @abstractmethod
    def value_in(self, model: z3.ModelRef) -> Any:
        """As it would stand in a table, if it is not missing."""

    def plainer(self, model: z3.ModelRef) -> Iterator[Formula]:
        """Ways to fix it that a reader would like better, the best first."""
        return iter(())


class Choice(Cell):
    """One of some values, which stand for all that the rules can tell apart."""

    def __init__(self, smt: Smt, column: Column, values: Sequence[Any]) -> None:
        super().__init__(smt, column)
        self.values = [*values, *([None] if column.has_missing else [])]
        if len(self.values) == 2:  # as a flag has, with no arithmetic
            self.is_at = [z3.Not(second := smt.flag()), second]
        else:
            self.is_at = [smt.flag() for _ in self.values]
            smt.add(smt.any_of(self.is_at), z3.AtMost(*self.is_at, 1))
        self.is_missing = self.is_at[-1] if column.has_missing else self.is_missing

    def value_in(self, model: z3.ModelRef) -> Any:
        pairs = zip(self.values, self.is_at, strict=True)
        return next(value for value, is_at in pairs if model.eval(is_at, model_completion=True))

    def plainer(self, model: z3.ModelRef) -> Iterator[Formula]:
        return iter(self.is_at[:_VALUES_WISHED])


class Number(Cell):
    def __init__(self, smt: Smt, column: Column) -> None:
        super().__init__(smt, column)
        self.amount = z3.FreshReal(ctx=smt.context)

    def _exactly(self, model: z3.ModelRef) -> Fraction:
        return Fraction(model.eval(self.amount, model_completion=True).as_fraction())

    def value_in(self, model: z3.ModelRef) -> Any:
        value = self._exactly(model)
        return int(value) if value.denominator == 1 else plain(float(value))

    def plainer(self, model: z3.ModelRef) -> Iterator[Formula]:
        value = self._exactly(model)
        for places in range(_MOST_PLACES):
            step = Fraction(1, 10**places)
            nearest = sorted({value // step * step, -(-value // step) * step}, key=lambda near: abs(near - value))
            yield from (self.amount == z3.RealVal(near, self.smt.context) for near in nearest)


class Moment(Cell):
    """`amount` is in days. The parts of the date are those on the clock of its zone."""

    def __init__(self, smt: Smt, column: Column) -> None:
        super().__init__(smt, column)
        self._tick = dates.DAY // max(column.ticks_a_day, dates.MICROSECONDS)
        self._a_day = dates.DAY // self._tick
        self._ticks = self._whole(dates.BEFORE_ALL // self._tick, dates.AFTER_ALL // self._tick + 1)
        smt.add(
            z3.Or(
                self._ticks * self._tick == dates.BEFORE_ALL, self._ticks * self._tick >= dates.BEFORE_ALL + dates.DAY
            )
        )
        self.amount = z3.ToReal(self._ticks) / self._a_day
        self._offset = z3.IntVal(0, smt.context)  # in minutes

    def _whole(self, least: int, beyond: int) -> z3.ArithRef:
        self.smt.add((number := z3.FreshInt(ctx=self.smt.context)) >= least, number < beyond)
        return number

    @cached_property
    def parts(self) -> dict[Derivation, z3.ArithRef]:
        a_minute = self._a_day // (_HOURS * _MINUTES)
        if self.column.zone not in (None, "UTC"):
            self._offset = self._whole(1 - _HOURS * _MINUTES, _HOURS * _MINUTES)
        days, weeks = z3.FreshInt(ctx=self.smt.context), z3.FreshInt(ctx=self.smt.context)
        hour, within_hour = self._whole(0, _HOURS), self._whole(0, a_minute * _MINUTES)
        weekday, month, day = self._whole(0, len(WEEKDAYS)), self._whole(1, len(_MONTHS) + 1), self._whole(1, 32)
        cycles = [self._whole(0, (most + 1) if at == 0 else most) for at, (_, most) in enumerate(_CYCLES)]
        _, century, four_years, year = cycles
        year_starts = z3.Sum([length * cycle for (length, _), cycle in zip(_CYCLES, cycles, strict=True)])
        is_leap = z3.And(year == 3, z3.Or(four_years < 24, century == 3))
        self.smt.add(
            self._ticks + self._offset * a_minute == days * self._a_day + hour * _MINUTES * a_minute + within_hour,
            days + WEEKDAYS.index("Thu") == len(WEEKDAYS) * weeks + weekday,
            z3.Implies(z3.And(month == 2, day == 29), is_leap),
        )
        for number, length, before in zip(_MONTHS, _LENGTHS, accumulate(_LENGTHS, initial=0), strict=False):
            is_that_day = days + _DAYS_BEFORE_1970 == year_starts + before + day - 1
            self.smt.add(z3.Implies(month == number, z3.And(day <= length, is_that_day)))
        return {Derivation.WEEKDAY: weekday, Derivation.HOUR: hour, Derivation.MONTH: month, Derivation.DAY: day}

    def value_in(self, model: z3.ModelRef) -> Any:
        ticks, minutes = (model.eval(each, model_completion=True).as_long() for each in (self._ticks, self._offset))
        text = dates.date_text(ticks * self._tick + minutes * _MINUTES * dates.SECOND)
        return (text if " " in text else f"{text} 00:00:00") + offset_text(minutes * _MINUTES) if minutes else text

    def plainer(self, model: z3.ModelRef) -> Iterator[Formula]:
        this_century = z3.And(self.amount >= _DAYS_FROM_2000[0], self.amount < _DAYS_FROM_2000[1], self._offset == 0)
        steps = (self._a_day // parts for parts in (1, _HOURS, _HOURS * _MINUTES * _MINUTES))
        round_times = [self._ticks == step * z3.FreshInt(ctx=self.smt.context) for step in steps]
        yield from (*(z3.And(this_century, is_round) for is_round in round_times), *round_times)


class Contents(Cell):
    """Free text or a list. It may hold any of the needles, but two words in a row are also each of them."""

    def __init__(self, smt: Smt, column: Column) -> None:
        super().__init__(smt, column)
        self._has: dict[tuple[str, ...], Formula] = {}

    def has(self, needle: str) -> Formula:
        return self._has_tokens(tuple(tokens_sought(needle, self.column.layout or "words")))

    def _has_tokens(self, tokens: tuple[str, ...]) -> Formula:
        if tokens not in self._has:
            self._has[tokens] = self.smt.flag()
            words = [self._has_tokens((token,)) for token in tokens] if len(tokens) > 1 else []
            self.smt.add(z3.Implies(self._has[tokens], z3.And(z3.Not(self.is_missing), *words)))
        return self._has[tokens]

    def value_in(self, model: z3.ModelRef) -> Any:
        (filler,) = fresh_words("", 1, taken=(token for tokens in self._has for token in tokens))
        held = [" ".join(tokens) for tokens, has in self._has.items() if model.eval(has, model_completion=True)]
        if self.column.layout == "array":
            return json.dumps(held or [filler], ensure_ascii=False)
        return (f" {filler} " if self.column.layout == "words" else str(self.column.layout)).join(held or [filler])
