"""Every condition as a cut on an *ordinal feature* (the order encoding).

A feature gives each row a rank, and a condition holds on the rows whose rank is at most its cut. A category gives two
features of ranks 0 and 1, for `=` and `!=`. An ordered variable gives one for each direction, and two more if it has
missing cells. On those, its m values take the ranks 1 to m, and missing takes m + 1 or, for `or missing`, 0.
"""

from dataclasses import dataclass

import numpy as np

from ruleproof.features.variables import Variables
from ruleproof.model.classes import RuleClass, Signs
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Column, Kind

EQUAL, UNEQUAL, UP, DOWN, UP_OR_MISSING, DOWN_OR_MISSING = range(6)  # plain numbers, as kernels read them
FALSE_CODE, TRUE_CODE, MISSING_CODE = BOOLEAN_CODES = range(3)


@dataclass(frozen=True, eq=False)
class OrdinalFeatures:
    """Each array has an entry for each feature."""

    variables: Variables
    variable: Array
    code_column: Array  # where its variable stands in `variables.codes()`
    kinds: Array
    values: Array  # the code that a binary feature tests, or the number of distinct values of an ordered one
    top: Array  # the highest rank; a cut there is no condition at all
    plain: Array  # whether it is written as a person would: `= x` and not `!= o`, and with no `or missing`

    def __len__(self) -> int:
        return len(self.top)

    @property
    def is_derived(self) -> Mask:
        return self.variable >= len(self.variables.table.columns)

    def take(self, features: Array) -> "OrdinalFeatures":
        arrays = (self.variable, self.code_column, self.kinds, self.values, self.top, self.plain)
        return OrdinalFeatures(self.variables, *(array[features] for array in arrays))

    def ranks(self, feature: int, codes: Array) -> Array:
        kind, value = self.kinds[feature], int(self.values[feature])
        if kind == EQUAL:
            return codes != value
        if kind == UNEQUAL:
            return codes == value
        ranks = codes + 1 if kind in (UP, UP_OR_MISSING) else value - codes
        return np.where(codes == value, value + 1 if kind in (UP, DOWN) else 0, ranks)

    def ordered_ranks(self, features: Array, codes: Array) -> Array:
        """The same for several ordered features, with a line of codes for each."""
        kinds, values = self.kinds[features, None], self.values[features, None].astype(codes.dtype)
        ranks = np.where((kinds == UP) | (kinds == UP_OR_MISSING), codes + 1, values - codes)
        return np.where(codes == values, np.where((kinds == UP) | (kinds == DOWN), values + 1, 0), ranks)


def _binary_features(column: Column, signs: Signs, *, every: bool) -> list[tuple[int, int]]:
    """The kind and code of each."""
    codes = range(len(column.categories)) if column.kind is Kind.CATEGORICAL else BOOLEAN_CODES
    first = EQUAL if signs in (Signs.PLAIN_FIRST, Signs.PLAIN_ONLY) else UNEQUAL
    if not signs.has_all:
        return [(first, code) for code in (codes if column.kind is Kind.CATEGORICAL else [TRUE_CODE])]
    if len(codes) <= 2 and not every:  # on this table `!=` says nothing that `=` cannot
        return [(first, code) for code in codes]
    return [(kind, code) for kind in (EQUAL, UNEQUAL) for code in codes]


def _ordered_kinds(column: Column, signs: Signs) -> list[int]:
    if signs is Signs.PLAIN_ONLY:
        return [DOWN]
    if signs is Signs.NEGATED_ONLY:
        return [UP_OR_MISSING if column.has_missing else UP]
    return [UP, DOWN, UP_OR_MISSING, DOWN_OR_MISSING] if column.has_missing else [UP, DOWN]


def _flag_codes(signs: Signs) -> list[int]:
    """A flag has no missing cell, so `not x` is `x = false`."""
    if signs.has_all:
        return [TRUE_CODE, FALSE_CODE]
    return [TRUE_CODE if signs.has_plain else FALSE_CODE]


def _against_direction(
    variables: Variables, rule_class: RuleClass, variable: Array, kinds: Array, codes: Array
) -> Mask:
    """The features whose conditions a higher value would fail where it must only help, or the other way round."""
    favours_low = np.isin(kinds, (UP, UP_OR_MISSING))
    favours_low |= (kinds == EQUAL) & (codes == FALSE_CODE) | (kinds == UNEQUAL) & (codes == TRUE_CODE)
    favours_high = np.isin(kinds, (DOWN, DOWN_OR_MISSING))
    favours_high |= (kinds == EQUAL) & (codes == TRUE_CODE) | (kinds == UNEQUAL) & (codes == FALSE_CODE)
    increasing = np.isin(variable, variables.of_columns(rule_class.increasing))
    decreasing = np.isin(variable, variables.of_columns(rule_class.decreasing))
    return increasing & favours_low | decreasing & favours_high


def ordinal_features(variables: Variables, rule_class: RuleClass, *, every: bool = False) -> OrdinalFeatures:
    """`every` also keeps the conditions that differ from another only on categories not seen. Flags come last."""
    ranking, signs = variables.ranking, rule_class.signs
    listed = []
    for code_column, variable in enumerate(ranking.others.tolist()):
        column = variables.described[variable]
        if column.kind in (Kind.CATEGORICAL, Kind.BOOLEAN):
            listed += [(variable, code_column, *test, 1) for test in _binary_features(column, signs, every=every)]
            continue
        distinct = len(ranking.values[code_column])
        for kind in _ordered_kinds(column, signs):
            top = distinct + 1 if column.has_missing and kind in (UP, DOWN) else distinct
            listed.append((variable, code_column, kind, distinct, top))
    blocks = [np.array(listed, np.int64).reshape(-1, 5).T]
    flag_columns = len(ranking.others) + np.arange(len(ranking.flags))
    for code in _flag_codes(signs):
        blocks.append(np.array(np.broadcast_arrays(ranking.flags, flag_columns, EQUAL, code, 1), np.int64))
    fields = np.hstack(blocks)
    variable, _, kinds, values, _ = fields
    allowed = ~_against_direction(variables, rule_class, variable, kinds, values)
    variable, code_column, kinds, values, top = np.ascontiguousarray(fields[:, allowed])
    is_negated = signs in (Signs.NEGATED_FIRST, Signs.NEGATED_ONLY)  # each condition will be printed as its opposite
    plain = np.isin(kinds, (UNEQUAL, UP_OR_MISSING, DOWN_OR_MISSING) if is_negated else (EQUAL, UP, DOWN))
    has_opposites = np.isin(variable, variable[np.isin(kinds, (UNEQUAL, UP_OR_MISSING, DOWN_OR_MISSING))])
    return OrdinalFeatures(variables, variable, code_column, kinds, values, top, plain | ~has_opposites)
