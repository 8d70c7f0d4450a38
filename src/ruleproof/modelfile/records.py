"""The answers that are not models, as JSON values."""

import json
from typing import Any

from pydantic import TypeAdapter

from ruleproof.modelfile.rules import without_unused_keys


def dump(record: Any) -> Any:
    return json.loads(
        TypeAdapter(type(record)).dump_json(record),
        object_hook=lambda own: without_unused_keys(own) if "or_missing" in own else own,
    )
