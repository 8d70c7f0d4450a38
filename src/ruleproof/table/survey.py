"""Surveying a table, whole or in parts, and deciding its schema from that."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ruleproof.errors import DataError
from ruleproof.table.batches import read_weights
from ruleproof.table.kinds import SpellingClues, decide_column
from ruleproof.table.labels import LabelCounts, count_labels
from ruleproof.table.numbers import Array, decimal_places
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import Profile, infinity_error, number_profile, profile
from ruleproof.table.raw import RawTable
from ruleproof.table.roles import INDEX_NAMES, Roles, feature_names, role_cells
from ruleproof.table.schema import WEIGHT_DIGITS, Schema
from ruleproof.table.table import Column


@dataclass(frozen=True)
class Survey:
    """All that the schema depends on, for some of the rows. Surveys of the parts add up to that of the whole."""

    profiles: dict[str, Profile]
    labels: LabelCounts
    weight_places: int = 0
    weight_total: float = 0.0

    def __add__(self, other: "Survey") -> "Survey":
        return Survey(
            {name: seen + other.profiles[name] for name, seen in self.profiles.items()},
            self.labels + other.labels,
            max(self.weight_places, other.weight_places),
            self.weight_total + other.weight_total,
        )


def _block_profiles(raw: RawTable, block: Array, jobs: int) -> list[Profile]:
    shared = {(m, b): number_profile(raw.rows, m, b) for m in (False, True) for b in (False, True)}
    if block.dtype == bool:
        return [shared[False, True]] * block.shape[1]
    from ruleproof.table.blocks import column_facts

    missing, binary, infinite = column_facts(block, jobs)
    if infinite.any():
        at = int(infinite.argmax())
        raise infinity_error(raw, raw.names[at], int(np.isinf(block[:, at]).argmax()))
    return [shared[facts] for facts in zip(missing.tolist(), binary.tolist(), strict=True)]


def survey(raw: RawTable, roles: Roles, options: ReadOptions, jobs: int = 1) -> Survey:
    names = feature_names(raw, roles)
    known: dict[str, Profile] = {}
    if raw.block is not None and len(names) == len(raw.names) and options.missing == ReadOptions().missing:
        known = dict(zip(names, _block_profiles(raw, raw.block, jobs), strict=True))
    profiles = known | {
        name: profile(raw, raw.columns[raw.index[name]], options.missing, name in roles.categorical)
        for name in names
        if name not in known or name in roles.categorical
    }
    labels = count_labels(raw, *role_cells(raw, roles.target, "label"), options.missing)
    if roles.weight is None:
        return Survey(profiles, labels)
    weights = read_weights(raw, roles.weight, options)
    places = decimal_places(weights)
    return Survey(profiles, labels, 300 if places is None else places, float(weights.sum()))


def decide_schema(raw: RawTable, found: Survey, roles: Roles, options: ReadOptions, notes: list[str]) -> Schema:
    clues = SpellingClues.of({id(seen): seen for seen in found.profiles.values()}.values(), options)
    identifier = None
    if raw.names[0] in INDEX_NAMES and raw.names[0] not in found.profiles:
        identifier = raw.names[0]
        notes.append("the unnamed first column is an identifier: it names rows and is not used in rules")
    columns = []
    numeric: dict[int, Column] = {}  # a wide array shares a few profiles among its columns
    for name, seen in found.profiles.items():
        if id(seen) in numeric and name not in roles.ordered:
            columns.append(Column(name, *numeric[id(seen)][1:]))
        elif column := decide_column(name, seen, clues, notes, name in roles.categorical, name in roles.ordered):
            columns.append(column)
            if name not in roles.ordered:
                numeric[id(seen)] = column
        elif identifier is None or identifier in INDEX_NAMES:
            identifier = name
    if not columns:
        raise DataError("no column is left to build a rule from: each is the label, ignored or an identifier")
    target = roles.target if isinstance(roles.target, str) else "label"
    labels, counts = found.labels.ordered(target)
    schema = Schema(
        tuple(columns), tuple(raw.names), target, labels, counts, identifier, named=raw.named, reading=options
    )
    if roles.weight is None:
        return schema
    if not found.weight_total > 0:
        raise DataError("every weight is zero")
    places = min(found.weight_places, WEIGHT_DIGITS - math.ceil(math.log10(found.weight_total)))
    if places < found.weight_places:
        notes.append(f"weights are rounded up to multiples of 1e{-places}")
    return replace(
        schema,
        weight=roles.weight if isinstance(roles.weight, str) else "weight",
        weight_places=places,
        weights_rounded=places < found.weight_places,
    )
