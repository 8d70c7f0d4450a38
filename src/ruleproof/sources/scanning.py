"""A DNF over a large array in one pass, a few rows at a time so that they stay in cache."""

import math

import numpy as np

from ruleproof.model.rules import Dnf
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.formulas import Term
from ruleproof.runtime.jit import kernel
from ruleproof.sources.base import compares_as_floats
from ruleproof.table.blocks import in_parts
from ruleproof.table.numbers import Array
from ruleproof.table.table import Table

_TILE = 256
Span = tuple[float, float, bool]  # the closed range of values that pass, and whether a missing cell does


@kernel
def _scan(
    block: Array, labels: Array, columns: Array, spans: Array, ends: Array, fired: Array, coverage: Array
) -> None:
    holds, cells = np.empty(_TILE, np.bool_), np.empty(_TILE, np.float64)
    for first in range(0, len(block), _TILE):
        tile = block[first : first + _TILE]
        tile_labels = labels[first : first + _TILE]
        out = fired[first : first + _TILE]
        for part in range(len(ends) - 1):
            holds[:] = True
            for test in range(ends[part], ends[part + 1]):
                column = np.uint64(columns[test])
                low = spans[test, 0]
                high = spans[test, 1]
                missing = spans[test, 2] > 0
                for row in range(len(tile)):  # gathered first, so that the comparisons can be vectorised
                    cells[row] = tile[row, column]
                for row in range(len(tile)):
                    holds[row] &= ((cells[row] >= low) & (cells[row] <= high)) | (missing & (cells[row] != cells[row]))
            rows, positives = 0, 0
            for row in range(len(tile)):
                out[row] |= holds[row]
                rows, positives = rows + holds[row], positives + (holds[row] & tile_labels[row])
            coverage[part, 0] += rows
            coverage[part, 1] += positives


def _span(condition: Condition) -> Span:
    op = condition.op
    if op in (Op.MISSING, Op.PRESENT):
        return (math.inf, -math.inf, True) if op is Op.MISSING else (-math.inf, math.inf, False)
    if op in (Op.TRUE, Op.FALSE):
        return float(op is Op.TRUE), float(op is Op.TRUE), condition.or_missing
    edge = float(condition.threshold)
    if op in (Op.LT, Op.GT):
        edge = math.nextafter(edge, -math.inf if op is Op.LT else math.inf)
    return (-math.inf, edge, condition.or_missing) if op in (Op.LE, Op.LT) else (edge, math.inf, condition.or_missing)


def _spans(term: Term) -> dict[str, Span]:
    spans: dict[str, Span] = {}
    for condition in term:
        one, other = spans.get(condition.column, (-math.inf, math.inf, True)), _span(condition)
        spans[condition.column] = max(one[0], other[0]), min(one[1], other[1]), one[2] and other[2]
    return spans


def scan(rule: Dnf, table: Table, labels: Array, jobs: int) -> tuple[Array, Array] | None:
    """The predictions and each part's coverage, or None where comparing as floats would not be exact."""
    block = table.block
    if block is None or not rule.is_basic or not compares_as_floats(rule):
        return None
    block = block.view(np.uint8) if block.dtype == bool else block
    terms = [_spans(term) for term in rule.terms]
    columns = np.array([table.index[name] for term in terms for name in term], np.int64)
    spans = np.array([span for term in terms for span in term.values()], np.float64).reshape(-1, 3)
    ends, fired = np.cumsum([0, *map(len, terms)]), np.zeros(len(block), bool)

    def part(rows: slice) -> Array:
        coverage = np.zeros((len(terms), 2), np.int64)
        _scan(block[rows], labels[rows], columns, spans, ends, fired[rows], coverage)
        return coverage

    coverage = np.sum(in_parts(part, len(block), block.shape[1], jobs), axis=0)
    return fired, coverage
