"""Deciding each column's kind, once, from its profile over the whole table."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ruleproof import limits
from ruleproof.errors import DataError
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import Fit, Profile
from ruleproof.table.table import Column, Kind

_FEWEST_IDENTIFIER_ROWS = 10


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
            for spelling, rival in ((".", ","), (",", "."), ("dmy", "mdy"), ("mdy", "dmy"))
            if not profile.fits[spelling].failures and profile.fits[rival].failures
        }
        decimals, orders = shown & {".", ","}, shown & {"dmy", "mdy"}
        return cls(options, decimals.pop() if len(decimals) == 1 else None, orders.pop() if len(orders) == 1 else None)

    def number_spelling(self, name: str, profile: Profile, remembered: str | None = None) -> str:
        if self.options.decimal:
            return self.options.decimal
        if (word := profile.ambiguous.get(",")) is None:
            return "," if profile.fits[","].failures < profile.fits["."].failures else "."
        if spelling := self.decimal or ("." if "," not in word else remembered):
            return spelling
        raise DataError(
            f"column {name!r} holds {word!r}, whose comma may mark decimals or thousands; "
            "say which with --decimal ',' or --decimal '.'"
        )

    def date_spelling(self, name: str, profile: Profile, remembered: str | None = None) -> str:
        if self.options.date_order:
            return self.options.date_order
        if (word := profile.ambiguous.get("mdy")) is None:
            return "mdy" if profile.fits["mdy"].failures < profile.fits["dmy"].failures else "dmy"
        if spelling := self.date_order or remembered:
            return spelling
        raise DataError(
            f"column {name!r} holds {word!r}, which may start with the day or the month; "
            "say which with --date-order dmy or --date-order mdy"
        )


def _nearly_fits(fit: Fit, profile: Profile) -> bool:
    if fit.failures <= max(2, fit.cells // 50):
        return fit.cells >= 3 * fit.failures
    return len(fit.strays) <= 3 and len(profile.words) >= 15 and fit.cells >= 2 * fit.failures


def _telling(profile: Profile, spelling: str, rival: str) -> str | None:
    """The spelling, if the column's cells depend on it; only then is it worth remembering."""
    return spelling if profile.fits[rival].failures or {spelling, rival} & profile.ambiguous.keys() else None


def _ordered_column(name: str, profile: Profile, clues: SpellingClues, ordered: bool) -> Column | None:
    fits = profile.fits
    decimal = clues.number_spelling(name, profile) if not profile.declared or ordered else "."
    if not (fit := fits[decimal]).failures and (ordered or fit.binary or not profile.declared):
        kind = Kind.BOOLEAN if fit.binary and not ordered and (fit.cells or not fit.missing) else Kind.NUMBER
        return Column(name, kind, fit.missing, spelling=_telling(profile, decimal, "." if decimal == "," else ","))
    if not fits["words"].failures and not ordered:
        return Column(name, Kind.BOOLEAN, fits["words"].missing)
    if profile.declared and not ordered:
        return None
    order = clues.date_spelling(name, profile)
    if not fits[order].failures:
        rival = "dmy" if order == "mdy" else "mdy"
        return Column(name, Kind.DATE, fits[order].missing, spelling=_telling(profile, order, rival))
    what, fit = min(("numbers", fits[decimal]), ("dates", fits[order]), key=lambda pair: pair[1].failures)
    if not fit.strays & fits["," if decimal == "." else "."].strays and what == "numbers" and fit.strays:
        raise DataError(f"column {name!r} mixes decimal points and commas: {fit.first_stray}; correct it")
    if ordered or _nearly_fits(fit, profile):
        raise DataError(
            f"column {name!r} holds {what} but for {fit.first_stray}; correct the cell, "
            "list it with --missing, or name the column in --categorical"
        )
    return None


def _category_notes(name: str, profile: Profile) -> Iterable[str]:
    words = [word for word in profile.words if word is not None]
    if profile.rows >= _FEWEST_IDENTIFIER_ROWS and len(words) > 0.8 * profile.rows:
        yield f"column {name!r} is nearly unique, so a rule can memorise rows by it; consider --ignore"
    if _nearly_fits(fit := profile.fits["words"], profile) and fit.failures:
        yield f"column {name!r} is categorical, not Boolean, because of {fit.first_stray}"
    folded = Counter(word.casefold() for word in words)
    if alike := [word for word in sorted(words, key=str.casefold) if folded[word.casefold()] > 1]:
        yield f"column {name!r} holds {alike[0]!r} and {alike[1]!r}, which count as different categories"


def decide_column(
    name: str,
    profile: Profile,
    clues: SpellingClues,
    notes: list[str],
    categorical: bool = False,
    ordered: bool = False,
) -> Column | None:
    """The column, or None for an identifier."""
    if not categorical:
        if column := _ordered_column(name, profile, clues, ordered):
            return column
        if profile.distinct and profile.rows >= _FEWEST_IDENTIFIER_ROWS:
            notes.append(
                f"column {name!r} is an identifier (all values differ): it names rows and is not used in rules"
            )
            return None
        notes.extend(_category_notes(name, profile))
    if len(profile.words) > limits.CATEGORIES:
        raise DataError(f"column {name!r} has more than {limits.CATEGORIES:,} categories; leave it out with --ignore")
    categories = tuple(sorted(profile.words, key=lambda word: (word is None, word)))
    return Column(name, Kind.CATEGORICAL, None in profile.words, categories)
