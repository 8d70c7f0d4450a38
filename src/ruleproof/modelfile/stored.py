"""The base of the file's schema.

Each object in a model file has a class that names its keys and their types. A field is named for the attribute of the
record that it stands for. To rename that attribute, rename the field and give it the old key as its alias.
"""

from collections.abc import Callable
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict


def _as_records(value: Any) -> Any:
    if isinstance(value, Stored):
        return value.record()
    if isinstance(value, dict):
        return {key: _as_records(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(_as_records(item) if isinstance(item, Stored | tuple) else item for item in value)
    return value


class Stored(BaseModel):
    model_config = ConfigDict(from_attributes=True, populate_by_name=True, allow_inf_nan=False, defer_build=True)

    stands_for: ClassVar[Callable[..., Any]]

    def record(self) -> Any:
        return type(self).stands_for(**{name: _as_records(value) for name, value in self})
