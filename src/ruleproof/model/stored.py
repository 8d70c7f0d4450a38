"""How records say what a model file needs to know of them.

A file's keys are the names of the records' fields. So a field is renamed only with its old key as its alias, or with a
migration in `modelfile/`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

SAVED_AS_CLASS = {"alias": "class"}  # as the metadata of a field; with "exclude", one is not saved


@cache
def _adapter(record: Any) -> Any:
    """pydantic is imported late, as only reading a model needs it. Its settings reach a record only from outside."""
    from pydantic import ConfigDict, TypeAdapter

    return TypeAdapter(tuple[record], config=ConfigDict(allow_inf_nan=False))


def read_as(record: Any, value: Any) -> Any:
    """Raises pydantic's ValidationError."""
    return _adapter(record).validate_python((value,))[0]


@dataclass(frozen=True)
class OneOf:
    """Annotates a field that holds one of several types. `type_of` tells which from what the file has."""

    type_of: Callable[[Any], Any]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import PlainValidator

        reader = PlainValidator(lambda value: read_as(self.type_of(value), value))
        return reader.__get_pydantic_core_schema__(Any, handler)
