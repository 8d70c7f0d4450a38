"""How the reading of a table differs between model formats. A model must read its table as it did when it was learned.

No reader knows of formats. Each asks `ReadOptions.reads` for one of these switches.
"""

from typing import NamedTuple


class Edition(NamedTuple):
    single_quotes: bool  # they may quote a cell, as double ones do
    normalise: bool  # text is brought to Unicode's form NFC
    keep_types: bool  # a stored number, date or duration is not read again from its text
    as_written: bool  # a float32 means its shortest decimal, and a time has its hour on the spot
    unpacks: bool  # the fields of nested records and the names of folders are columns, and a stored list is JSON


EDITIONS = {
    1: Edition(single_quotes=False, normalise=False, keep_types=False, as_written=False, unpacks=False),
    2: Edition(single_quotes=True, normalise=True, keep_types=True, as_written=False, unpacks=False),
    3: Edition(single_quotes=True, normalise=True, keep_types=True, as_written=True, unpacks=True),
}
LATEST_EDITION = max(EDITIONS)
