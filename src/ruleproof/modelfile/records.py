"""Records as JSON values."""

from dataclasses import fields, is_dataclass
from decimal import Decimal
from enum import Enum
from typing import Any

import numpy as np

from ruleproof.model.rules.conditions import Condition

Document = dict[str, Any]
_RICH_KEYS = ("derived", "other")  # a condition has these only if it uses them


def dump_as(record: type, value: Any) -> dict[str, Any]:
    """Only the fields of that type of record."""
    saved = (field for field in fields(record) if not field.metadata.get("exclude"))
    return {field.metadata.get("alias", field.name): dump(getattr(value, field.name)) for field in saved}


def dump(value: Any) -> Any:
    match value:
        case Enum():
            return value.value
        case np.generic():
            return value.item()
        case Decimal():
            return str(value)
        case Condition():
            stored = dump_as(Condition, value)
            return {key: item for key, item in stored.items() if item is not None or key not in _RICH_KEYS}
        case dict():
            return {key: dump(item) for key, item in value.items()}
        case tuple() if hasattr(value, "_asdict"):
            return dump(value._asdict())
        case tuple() | list():
            return [dump(item) for item in value]
        case _:
            return dump_as(type(value), value) if is_dataclass(value) else value
