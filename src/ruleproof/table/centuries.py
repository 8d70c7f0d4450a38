"""Which century a column of two-digit years lies in. The answer is the latest year that two digits may stand for."""

from collections.abc import Collection
from datetime import date

from ruleproof.errors import DataError
from ruleproof.table.column_names import words_of

CENTURY = 100
POSIX_LATEST_YEAR = 2068  # as in strptime, by which the earlier editions read every column
_NEAR_FUTURE = 10  # years; dates that run on from the past so far ahead are taken to be recent
_FAR_FUTURE = 30  # and so far ahead, to be possible, as a mortgage's last payment is
_LEAST_GAP = 3  # between the last year and the first, without which a column could start anywhere
_BIRTH_WORDS = {"born", "birth", "dob", "birthday", "birthdate"}


def full_year(two_digits: int, latest_year: int) -> int:
    return latest_year - (latest_year - two_digits) % CENTURY


def this_year() -> int:
    return date.today().year


def _past_span(years: Collection[int], now: int) -> tuple[int, int]:
    """The first and the last year, if they are kept together and none is in the future.

    Two digits go round like a clock, and are cut at their widest gap, or at the present if that gap is nearly as wide.
    """

    def span(latest_year: int) -> tuple[int, int]:
        full = [full_year(year, latest_year) for year in years]
        return min(full), max(full)

    def gap(ends: tuple[int, int]) -> int:
        return CENTURY - (ends[1] - ends[0])

    widest = max((span(full_year(year, now)) for year in sorted(years)), key=gap)
    return span(now) if 2 * gap(span(now)) >= gap(widest) else widest


def latest_year(name: str, years: Collection[int]) -> int:
    """It leaves room on both sides, for the rows of later files."""
    now = this_year()
    first, last = _past_span(years, now)
    gap = CENTURY - (last - first)
    may_run_ahead = last + CENTURY <= now + _FAR_FUTURE and _BIRTH_WORDS.isdisjoint(words_of(name))
    is_recent = first + CENTURY <= now + 1 and last + CENTURY <= now + _NEAR_FUTURE
    if gap < _LEAST_GAP or (may_run_ahead and not is_recent):
        raise DataError(
            f"column {name!r} has two-digit years that fit more than one century, such as {first} to {last}; "
            f"give the latest year that they can mean, as in --latest-year {now}"
        )
    if may_run_ahead:
        first, last = first + CENTURY, last + CENTURY
    return min(max(last + gap // 2, now), first + CENTURY - 1)
