"""A rule of any form, as the field of a saved record."""

from typing import Annotated, Any, cast

from ruleproof import registry
from ruleproof.model.rules.base import Rule
from ruleproof.model.stored import OneOf


def _form_named_in(stored: dict[str, Any]) -> type[Rule]:
    for family in registry.families():
        for form in family.forms:
            if form.form == stored["form"]:
                return cast(type[Rule], form)
    raise ValueError(f"this release has no form of rule named {stored['form']!r}")


StoredRule = Annotated[Rule, OneOf(_form_named_in)]
