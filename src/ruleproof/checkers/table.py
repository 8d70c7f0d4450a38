"""That the table is the model's, and that the model's schema describes it truly."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ruleproof.checkers.claims import Check, require
from ruleproof.model.findings import Digested, Finding, Model, findings_in
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource
from ruleproof.table.label_names import find_label
from ruleproof.table.labels import negative_label
from ruleproof.table.schema import WEIGHT_DIGITS, Batch, Schema
from ruleproof.table.table import Cell, Kind

_CLAIMS = {
    Digested.ALL: "this is the table that the model was learned from",
    Digested.HEAD: "the table's size, labels and first million cells are those that the model was learned from",
}
_ROUNDING_ROOM = 2  # rounding up adds less than a unit a row, and every row has at least one


@dataclass
class TableFacts:
    """Counted in one pass. Labels go by their place in the schema; one that it lacks has place -1."""

    rows: Counter[int] = field(default_factory=Counter)
    weights: Counter[int] = field(default_factory=Counter)
    with_missing: set[str] = field(default_factory=set)
    not_positive: Counter[str] = field(default_factory=Counter)  # by column, the rows with a number of 0 or below
    categories: set[tuple[str, str | None]] = field(default_factory=set)
    has_weights: bool = False
    weights_rounded: bool = False

    def add(self, other: "TableFacts") -> None:
        self.rows.update(other.rows)
        self.weights.update(other.weights)
        self.with_missing |= other.with_missing
        self.not_positive.update(other.not_positive)
        self.categories |= other.categories
        self.has_weights |= other.has_weights
        self.weights_rounded |= other.weights_rounded


def _facts_of(batch: Batch) -> TableFacts:
    facts = TableFacts(has_weights=batch.weights is not None)
    facts.weights_rounded = batch.rounded is not None and bool(batch.rounded.any())
    for label in np.unique(batch.labels).tolist():
        rows = batch.labels == label
        facts.rows[label] = int(rows.sum())
        facts.weights[label] = int(rows.sum()) if batch.weights is None else sum(batch.weights[rows].tolist())
    for column, cells in zip(batch.table.columns, batch.table.values, strict=True):
        if column.kind is Kind.CATEGORICAL:
            values = [column.categories[code] for code in np.unique(cells).tolist()]
            facts.categories |= {(column.name, value) for value in values}
            missing = None in values
        else:
            missing = bool((cells != cells).any())
            if column.kind is Kind.NUMBER:
                facts.not_positive[column.name] = int((cells.astype(float) <= 0).sum())
        if missing:
            facts.with_missing.add(column.name)
    return facts


def table_facts(source: RowSource, budget: Budget) -> TableFacts:
    facts = TableFacts()
    for part in source.map(_facts_of, budget):
        facts.add(part)
    return facts


def _check_columns(schema: Schema, facts: TableFacts) -> None:
    """Which conditions exist, and so what `none` and each bound mean, depends on these."""
    stated = {(column.name, value) for column in schema.columns for value in column.categories}
    require(facts.categories <= stated, "it has categories that the model does not list")
    for column in schema.columns:
        has_missing = column.name in facts.with_missing
        require(column.has_missing == has_missing, f"the model is wrong about missing cells in {column.name!r}")
    require({column.name for column in schema.columns} <= set(schema.names), "the model does not name all its columns")


def _check_weights(schema: Schema, facts: TableFacts) -> None:
    require(facts.has_weights == (schema.weight is not None), "the model and the table differ in having weights")
    if not facts.has_weights:
        require(schema.weight_places == 0 and not schema.weights_rounded, "it has no weights to scale or round")
        return
    total = facts.weights.total()
    require(total <= _ROUNDING_ROOM * 10**WEIGHT_DIGITS, "the model's unit of weight is too small for it")
    if schema.weights_rounded:
        require(total >= 10 ** (WEIGHT_DIGITS - 1), "the model rounds its weights more than it need")
    else:
        require(not facts.weights_rounded, "the model rounds its weights and does not say so")


def _question(finding: Finding) -> object:
    return finding.positive, finding.max_errors, finding.balanced, finding.miss_cost, finding.restrictions


def _check_question(finding: Finding, schema: Schema, facts: TableFacts) -> None:
    place = find_label(schema.labels, finding.positive)
    require(finding.rows == facts.rows.total(), f"it has {facts.rows.total():,} rows, not {finding.rows:,}")
    require(finding.positives == (0 if place is None else facts.rows[place]), "its labels differ in number")
    require(finding.target == schema.target, "the model names two label columns")
    require(finding.negative == negative_label(schema.labels, finding.positive), "its other label is not the model's")
    for tried in finding.classes or ():
        same = _question(tried) == _question(finding) and tried.classes is None
        require(same, f"the model's {tried.rule_class} answers another question")
        _check_question(tried, schema, facts)


def check_complete(cells: Sequence[Sequence[Cell]]) -> None:
    """That rows with these columns list every combination of their values."""
    combinations = math.prod(len(set(column)) for column in cells)
    require(len(set(zip(*cells, strict=True))) == combinations, f"there are {combinations:,}")


class TableAudit:
    """No other check means anything until this one has passed."""

    def __init__(self, model: Model, source: RowSource) -> None:
        self.model = model
        self.source = source
        self.facts = TableFacts()
        self.check = Check("table", _CLAIMS[model.fingerprint.covers], self._run)

    def _run(self, budget: Budget) -> None:
        model, source, schema = self.model, self.source, self.source.schema  # the model's, with nothing withheld
        require(source.rows == model.rows, f"it has {source.rows:,} rows, not {model.rows:,}")
        self.facts = facts = table_facts(source, budget)
        _check_weights(schema, facts)
        require(source.has_fingerprint(model.fingerprint), "its cells or their order differ")
        require(facts.rows == Counter(dict(enumerate(schema.counts))), "its labels differ in number")
        _check_columns(schema, facts)
        for finding in findings_in(model):
            _check_question(finding, schema, facts)
            require(finding.rows_left is None or finding is not model, "a lone rule speaks of all its rows")
            require(finding.sampled is None or finding.sampled < source.rows, "it has no more rows than were sampled")
