"""That a tree or points for several labels is what the labels' own rules say, and has the rows stated."""

from collections import Counter
from functools import partial

import numpy as np

from ruleproof.checkers.claims import require
from ruleproof.checkers.conditions import holds
from ruleproof.checkers.evaluation import highest_totals
from ruleproof.checkers.families import evaluate
from ruleproof.checkers.risks import check_bands
from ruleproof.model.amounts import amount
from ruleproof.model.findings import LabelsOutcome
from ruleproof.model.joint import Joint, LabelTree
from ruleproof.model.rules.conditions import Condition
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch
from ruleproof.table.table import Table


def _leaves(tree: LabelTree, table: Table) -> Array:
    """For each row, the number of its leaf."""
    leaves, passed, waiting = np.zeros(table.rows, np.int64), 0, [np.arange(table.rows)]
    for node in tree.nodes:
        rows = waiting.pop()
        if isinstance(node, Condition):
            passes = holds(node, table)[rows]
            waiting += [rows[~passes], rows[passes]]
        else:
            leaves[rows] = passed
            passed += 1
    return leaves


def _checked_rows(model: LabelsOutcome, joint: Joint, batch: Batch) -> Counter[tuple[int, int]]:
    """Of a tree, the weight of each leaf and label."""
    table, weights = batch.table, Counter[tuple[int, int]]()
    if isinstance(joint, LabelTree):
        leaves = _leaves(joint, table)
        given, cells = np.array(joint.leaves)[leaves], np.zeros((len(joint.leaves), len(model.labels)), np.int64)
        np.add.at(cells, (leaves, batch.labels), 1 if batch.weights is None else batch.weights)
        weights.update({(leaf, label): int(cells[leaf, label]) for leaf, label in np.ndindex(cells.shape)})
    else:
        given = highest_totals(joint.points, table)
    for label, finding in enumerate(model.labels):
        agrees = finding.rule is not None and (evaluate(finding.rule, table).accepted == (given == label)).all()
        require(agrees, f"the rule for {finding.positive} holds on other rows")
    return weights


def check_joint(model: LabelsOutcome, joint: Joint, source: RowSource, budget: Budget) -> None:
    require(model.literals == sum(condition.literals for condition in joint.conditions), "its size is another")
    require(model.text == joint.text(model.target, model.schema.labels), "its text is not the rules")
    weights = Counter[tuple[int, int]]()
    for part in source.map(partial(_checked_rows, model, joint), budget):
        weights.update(part)
    if not isinstance(joint, LabelTree):
        check_bands(model.bands, joint.points, None, source, budget)
        return
    require(not any(any(band.points) for band in model.bands), "its leaves have points")
    labels, unit = range(len(model.labels)), source.schema.weight_unit
    counted = [tuple(amount(weights[leaf, label], unit) for label in labels) for leaf in range(len(joint.leaves))]
    require([band.counts for band in model.bands] == counted, "its leaves have other rows")
