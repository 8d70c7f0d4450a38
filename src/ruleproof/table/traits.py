"""How a column was stored and spelled. The typed table does not depend on it, but SQL on the same data does."""

from enum import StrEnum


class Trait(StrEnum):
    PERCENT = "percent"  # numbers written with %
    DRESSED = "dressed"  # text that is plain once it loses its unit, its commas and its words for missing
    GROUPED = "grouped"  # numbers with commas in them
    SPELLED = "spelled"  # values written in some other way that no database reads
    TEXT = "text"  # stored as text by a format that has other types
    NUMBER = "number"  # stored as numbers
    FLOAT = "float"  # stored as floats, which may be NaN
    FLOAT32 = "float32"  # which a database takes for the longer decimals of their binary values
    DATE = "date"  # stored as dates
    DURATION = "duration"
    ZONED = "zoned"  # times with a zone
    NULL_WORD = "null word"  # free text or lists with a cell such as None, which pandas reads as missing
    PADDED = "padded"  # white space other than spaces around a cell
