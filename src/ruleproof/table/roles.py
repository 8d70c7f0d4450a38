"""Which columns hold the labels, the weights and the features."""

from collections.abc import Sequence
from dataclasses import dataclass

from ruleproof.errors import DataError, OptionError
from ruleproof.table.raw import RawColumn, RawTable

INDEX_NAMES = ("", "Unnamed: 0", "__index_level_0__")


@dataclass(frozen=True)
class Roles:
    """What the user said about the columns. Labels and weights are a column's name, or the cells themselves."""

    target: str | RawColumn | None = None
    weight: str | RawColumn | None = None
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    ordered: tuple[str, ...] = ()


def resolve(raw: RawTable, roles: Roles) -> Roles:
    """The roles with every name spelled as in the table, and the default target filled in."""

    def spelled(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(raw.names[raw.require(name)] for name in names)

    ignore = spelled(roles.ignore)
    categorical = spelled(roles.categorical)
    ordered = spelled(roles.ordered)
    weight = spelled([roles.weight])[0] if isinstance(roles.weight, str) else roles.weight
    target = spelled([roles.target])[0] if isinstance(roles.target, str) else roles.target
    taken = {*ignore, *([weight] if isinstance(weight, str) else [])}
    if target is None:
        target = next((name for name in reversed(raw.names) if name not in taken), raw.names[-1])
    if isinstance(target, str) and target in taken:
        raise OptionError(f"column {target!r} holds the labels, so it cannot also be ignored or be the weight")
    if both := set(categorical) & set(ordered):
        raise OptionError(f"column {both.pop()!r} cannot be both --categorical and --ordered")
    return Roles(target, weight, ignore, categorical, ordered)


def feature_names(raw: RawTable, roles: Roles) -> list[str]:
    taken = {*roles.ignore, *(name for name in (roles.target, roles.weight) if isinstance(name, str))}
    if raw.names[0] in INDEX_NAMES and raw.names[0] not in roles.categorical + roles.ordered:
        taken.add(raw.names[0])
    return [name for name in raw.names if name not in taken]


def role_cells(raw: RawTable, role: str | RawColumn | None, what: str) -> tuple[str, RawColumn]:
    if isinstance(role, str):
        if (at := raw.find(role)) is None:
            raise DataError(f"the table lacks the {what} column {role!r}")
        return role, raw.columns[at]
    if role is None or len(role) != raw.rows:
        raise DataError(f"there are {raw.rows:,} rows but {0 if role is None else len(role):,} {what}s")
    return what, role
