"""Some rows as a table of their own."""

from dataclasses import replace

import numpy as np

from ruleproof.table.table import Kind, Table


def standing_alone(table: Table) -> Table:
    """It keeps its columns' kinds, but knows only its own categories and missing cells, and none of the other rows'."""
    columns, values = [], list(table.values)
    for at, column in enumerate(table.columns):
        categories = column.categories
        if column.kind is Kind.CATEGORICAL:
            met = sorted(np.unique(values[at]).tolist(), key=lambda code: (categories[code] is None, categories[code]))
            new_codes = np.zeros(len(categories), values[at].dtype)
            new_codes[met] = np.arange(len(met))
            categories, values[at] = tuple(categories[code] for code in met), new_codes[values[at]]
        has_missing = column.has_missing and bool(table.missing(column.name).any())
        is_unchanged = (categories, has_missing) == (column.categories, column.has_missing)
        columns.append(column if is_unchanged else column._replace(categories=categories, has_missing=has_missing))
    return replace(table, columns=tuple(columns), values=values)
