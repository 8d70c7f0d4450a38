"""The sketches and baselines that a model keeps with its fingerprint."""

from dataclasses import replace

import numpy as np

from ruleproof.model.findings import Fingerprint
from ruleproof.queries.monitoring.drift import baseline_of
from ruleproof.queries.monitoring.overlap import sketches_of
from ruleproof.sources.base import RowSource
from ruleproof.sources.related import compared_columns, with_relations_read

_ROWS = (1024, 4096)  # the fewest and the most that are drawn
_CELLS = 150_000


def with_portrait(used: set[str], graded: set[str], source: RowSource, fingerprint: Fingerprint) -> Fingerprint:
    """`used` are the columns in the model's rules, and `graded` also has those of its risk model."""
    fewest, most = _ROWS
    schema, count = source.schema, min(source.rows, max(fewest, min(most, _CELLS // len(source.schema.columns))))
    ranks = np.random.default_rng(0).choice(source.rows, count, replace=False)
    batch = with_relations_read(source, {*compared_columns(schema), *graded}).fetch(source.positions(ranks))
    baselines = (
        baseline_of(column.name, batch.table, batch.weights) for column in schema.columns if column.name in graded
    )
    return replace(fingerprint, sketches=tuple(sketches_of(batch, schema, used)), baselines=tuple(baselines))
