"""Time zones. A moment is held in UTC, beside its *offset*: the seconds by which the writer's clock was ahead."""

import re
from datetime import datetime, timedelta, timezone

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ruleproof.errors import DataError
from ruleproof.table import arrays
from ruleproof.table.arrays import Cells
from ruleproof.table.numbers import Array

SEVERAL = "several"  # the zone of a column that has more than one
_WRITTEN_OFFSET = r"(?i)(?:[0-9]T|:)[0-9][0-9:.,]* ?(?:[ap]m ?)?(?P<offset>[+-][0-9:]+)(?: ?utc)?$"
_OFFSET = re.compile(r"([+-])(\d\d):?(\d\d)?:?(\d\d)?")
_MINUTE, _HOUR = 60, 3600


def offset_seconds(zone: str) -> int | None:
    """Of a zone such as -05:00. None for a name."""
    if (match := _OFFSET.fullmatch(zone)) is None:
        return None
    sign, hours, minutes, seconds = match.groups(default="0")
    ahead = int(hours) * _HOUR + int(minutes) * _MINUTE + int(seconds)
    return -ahead if sign == "-" else ahead


def zone_name(zone: str | None) -> str | None:
    """Of a column's zone, if that tells the offset at any other time of the year."""
    if zone is None or zone == SEVERAL:
        return None
    offset = offset_seconds(zone)
    return zone if offset is None else "UTC" if offset == 0 else None


def offset_text(seconds: int) -> str:
    zoned = datetime.min.replace(tzinfo=timezone(timedelta(seconds=seconds)))
    return zoned.isoformat().removeprefix(datetime.min.isoformat())


def written_offsets(words: Cells) -> Array:
    """Of dates as text; 0 where there is none."""
    codes, zones = arrays.coded(pc.struct_field(pc.extract_regex(words, _WRITTEN_OFFSET), "offset"))
    return np.array([offset_seconds(zone or "") or 0 for zone in zones.to_pylist()], np.int32)[codes]


def stored_offsets(microseconds: Array, zone: str) -> Array:
    """Of times that are stored with a zone, whose offset may change with the season."""
    fixed = 0 if zone.upper() in ("UTC", "ETC/UTC") else offset_seconds(zone)
    if fixed is not None:
        return np.full(len(microseconds), fixed, np.int32)
    try:
        local = pc.local_timestamp(arrays.from_numpy(microseconds).view(pa.timestamp("us", zone)))
    except pa.ArrowInvalid:
        raise DataError(f"this machine does not know the time zone {zone!r}; convert the times to UTC") from None
    return ((arrays.to_numpy(local, np.int64) - microseconds) // 10**6).astype(np.int32)
