"""Choosing among spellings that all read a column: a decimal point or comma, the day first or the month."""

from collections.abc import Iterable
from dataclasses import dataclass

from ruleproof.errors import DataError, listing
from ruleproof.table import centuries
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import Profile
from ruleproof.table.units import distinct_units

RIVALS = {".": ",", ",": ".", "dmy": "mdy", "mdy": "dmy"}


def _ambiguous_word(profile: Profile, spelling: str) -> str | None:
    both_read = not profile.fits[spelling].failures and not profile.fits[RIVALS[spelling]].failures
    return profile.ambiguous.get(spelling) if both_read else None


@dataclass(frozen=True)
class SpellingClues:
    """What the options, or a file's unambiguous columns, say about its ambiguous ones."""

    options: ReadOptions
    decimal: str | None
    date_order: str | None

    @classmethod
    def of(cls, profiles: Iterable[Profile], options: ReadOptions) -> "SpellingClues":
        shown = {
            spelling
            for profile in profiles
            for spelling, rival in RIVALS.items()
            if not profile.fits[spelling].failures and profile.fits[rival].failures
        }
        decimals, orders = shown & {".", ","}, shown & {"dmy", "mdy"}
        return cls(options, decimals.pop() if len(decimals) == 1 else None, orders.pop() if len(orders) == 1 else None)

    def number_spelling(self, name: str, profile: Profile, remembered: str | None = None) -> str:
        if self.options.decimal:
            return self.options.decimal
        if (word := _ambiguous_word(profile, ",")) is None:
            return "," if profile.fits[","].failures < profile.fits["."].failures else "."
        if spelling := self.decimal or remembered or ("." if "," not in word else None):
            return spelling
        raise DataError(
            f"column {name!r} holds {word!r}, whose comma may mark decimals or thousands; "
            "say which with --decimal ',' or --decimal '.'"
        )

    def date_spelling(self, name: str, profile: Profile, remembered: str | None = None) -> str:
        if self.options.date_order:
            return self.options.date_order
        if (word := _ambiguous_word(profile, "mdy")) is None:
            return "mdy" if profile.fits["mdy"].failures < profile.fits["dmy"].failures else "dmy"
        if spelling := self.date_order or remembered:
            return spelling
        raise DataError(
            f"column {name!r} holds {word!r}, which may start with the day or the month; "
            "say which with --date-order dmy or --date-order mdy"
        )

    def latest_year(self, name: str, profile: Profile, remembered: int | None = None) -> int | None:
        if not profile.short_years:
            return None
        given = self.options.latest_year or remembered
        return given or (centuries.latest_year(name, profile.short_years) if self.options.reads.as_written else None)


def one_unit(name: str, profile: Profile, advice: str = "") -> str | None:
    units = distinct_units(profile.units)
    if len(units) > 1:
        raise DataError(f"column {name!r} mixes the units or currencies {listing(units)}; convert them to one{advice}")
    return units[0] if units else None
