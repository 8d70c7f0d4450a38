"""Bringing a model of format 2 up to format 3."""

from ruleproof.modelfile.records import Document


def migrated(old: Document) -> Document:
    """Three switches, which were all off in a model of format 1, have become the edition of its reading."""
    reading = old["schema"]["reading"]
    return old | {"schema": old["schema"] | {"reading": reading | {"edition": 2 if reading["keep_types"] else 1}}}
