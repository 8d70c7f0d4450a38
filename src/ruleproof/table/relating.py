"""Settling how a table's rows belong together, from what the user said and what the columns show."""

from dataclasses import replace

from ruleproof.errors import DataError
from ruleproof.table.batches import Reading
from ruleproof.table.groups import unit_columns, without_columns
from ruleproof.table.raw import RawTable
from ruleproof.table.roles import Roles
from ruleproof.table.schema import Relations, Schema
from ruleproof.table.survey import Passes
from ruleproof.table.times import time_of

GROUPS_APART = "(groups)"  # stands for the column's name, where the groups were given beside the table


def _without_units(reading: Reading, names: list[str], roles: Roles) -> Reading:
    """Columns that were found unasked stay if they are all that there is."""
    schema = without_columns(reading.read.schema, names, keep_stems=roles.is_rich)
    if not schema.columns and roles.group is not None:
        raise DataError("no column but the group is left to build a rule from")
    if not schema.columns:
        return reading
    notes = [f"column {name!r} names units too, and is left out; --categorical keeps it" for name in names[1:]]
    read = replace(reading.read, schema=schema, columns=schema.columns)
    return replace(reading, read=read, notes=[*reading.notes, *notes])


def _group_and_finer(outline: RawTable, schema: Schema, passes: Passes, roles: Roles) -> list[str]:
    if roles.group is not None:
        return [roles.group if isinstance(roles.group, str) else GROUPS_APART]
    if (of_a_model := schema.relations.group) is not None and outline.find(of_a_model) is not None:
        return [outline.spelled(of_a_model)]
    return unit_columns(outline, schema, passes, roles)


def with_relations(reading: Reading, outline: RawTable, passes: Passes, roles: Roles, rows: int) -> Reading:
    """All but the copies, which only the typed rows show."""
    read, names = reading.read, list[str]()
    if roles.independent:
        relations = Relations(independent=True)
    else:
        names = _group_and_finer(outline, read.schema, passes, roles)
        known = (
            read.columns if read.surveyed else [each._replace(name=outline.spelled(each.name)) for each in read.columns]
        )
        time, period = time_of(outline, read.schema, known, passes, roles, rows) or (None, 1)
        relations = Relations(next(iter(names), None), time=time, period=period)
    reading = replace(reading, read=replace(read, schema=replace(read.schema, relations=relations)))
    return _without_units(reading, names, roles) if names and roles.leave_out_units else reading
