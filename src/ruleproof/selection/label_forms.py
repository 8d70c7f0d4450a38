"""The rivals of a list for several labels: trees, and points for each label. All are weighed by description length."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ruleproof.families.joint import rule_for
from ruleproof.families.trees.growing import Grower
from ruleproof.families.trees.partial_trees import PartialTree, prunings, walk
from ruleproof.features.criteria import information_beyond_chance, label_statistics
from ruleproof.features.cuts import Literal
from ruleproof.features.splits import Axes
from ruleproof.guarantees.outcomes import Classifier
from ruleproof.model.classes import DerivedConditions, class_named
from ruleproof.model.joint import Joint, LabelPoints, LabelTree
from ruleproof.model.risk import RiskFormula
from ruleproof.model.rules import Dnf
from ruleproof.model.rules.code_lengths import BIT
from ruleproof.model.rules.conditions import Condition
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.label_lines import LabelledRows, ListLine
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array
from ruleproof.table.table import Table

_DEEPEST = 30
_MOST_SPLITS = 200
_SPLIT_PRICES = (1, 1.5, 2, 3)  # times that of a cheap condition
_MOST_TREE_CELLS = 5_000_000


class Rival(NamedTuple):
    joint: Joint
    cost: int
    length: float  # of its description, exceptions included


def classifier_for(joint: Joint, label_count: int) -> Classifier:
    return Classifier(tuple((label, rule_for(joint, label)) for label in range(label_count)), label_count - 1)


def _length(joint: Joint, label_count: int, mdl: DescriptionLength) -> float:
    """A list's length leaves out the order of its labels, so as much is taken off."""
    conditions = sum(mdl.rule(Dnf(((condition,),))) - BIT for condition in joint.conditions)
    if isinstance(joint, LabelTree):
        rest = len(joint.leaves) * (BIT + math.log(label_count))
    else:
        points = np.array([joint.points.base, *(factor.points for factor in joint.points.factors)])
        rest = _entropy(points) - math.lgamma(len(joint.conditions) + 1)
    return conditions + mdl.discount * (rest - min(math.lgamma(label_count + 1), rest))


def _entropy(numbers: Array) -> float:
    """The nats to write them all, each by how common its value is."""
    counts = np.unique(numbers, return_counts=True)[1]
    return float(-counts @ np.log(counts / counts.sum()))


def weighed(joint: Joint, table: LabelledRows, mdl: DescriptionLength) -> Rival:
    cost = int(table.rows.weights[joint.labels_of(table.rows.table) != table.labels].sum())
    return Rival(joint, cost, _length(joint, table.label_count, mdl) + mdl.exceptions(cost))


def best_rival(joints: Iterable[Joint], table: LabelledRows, mdl: DescriptionLength, most: float) -> Rival | None:
    """As among rules: of the sizes that pay, the longest in which each condition is worth reading."""
    rivals = (weighed(joint, table, mdl) for joint in joints if 0 < joint.literals <= most)
    paying: list[Rival] = []
    for rival in sorted(rivals, key=lambda each: (each.joint.literals, each.length)):
        if not paying or rival.length < paying[-1].length:
            paying.append(rival)
    return min(paying, key=lambda each: each.cost * (1 + POLICY.label_toll) ** each.joint.literals, default=None)


def trees(table: LabelledRows, mdl: DescriptionLength, most_splits: float, budget: Budget) -> Iterator[LabelTree]:
    """The greedy tree, pruned to the sizes that may be the shortest description."""
    rows = table.searcher.narrowed(table.rows)
    if len(rows) * len(rows.table.columns) > _MOST_TREE_CELLS:
        return
    derived = DerivedConditions(table.searcher.derived, untried=True)
    axes, statistics = (
        Axes(rows, replace(class_named("tree"), rich=derived)),
        label_statistics(table.labels, rows.weights, table.label_count),
    )
    grower = Grower(axes, statistics * (mdl.rows / mdl.total))

    def must_stop() -> bool:
        budget.charge(grower.spent())
        return budget.over

    def errors_of(leaf: Rows) -> int:
        by_label = statistics[:, leaf].sum(axis=1)
        return round(by_label.sum() - by_label.max())

    def written(tree: PartialTree) -> Iterator[Condition | int]:
        for node, reaching in walk(tree, axes):
            yield (
                axes.condition(node, reaching)
                if isinstance(node, Literal)
                else int(statistics[:, reaching].sum(axis=1).argmax())
            )

    grown = grower.greedy(_DEEPEST, information_beyond_chance, must_stop, mdl.cheap_condition / 2)
    pruned = [each for each in prunings(grown, axes, errors_of) if each.splits <= min(most_splits, _MOST_SPLITS)]
    # What a split costs is known only once it is written, so the best size is taken at each of a few prices.
    a_leaf, sizes = mdl.discount * math.log(table.label_count), set()
    for a_split in (a_leaf + factor * mdl.cheap_condition for factor in _SPLIT_PRICES):
        shortest = pruned[int(np.argmin([a_split * each.splits + mdl.exceptions(each.errors) for each in pruned]))]
        no_longer = (each for each in pruned if each.splits <= shortest.splits)
        sizes.add(min(no_longer, key=lambda each: each.errors * (1 + POLICY.label_toll) ** each.splits).splits)
    yield from (LabelTree(tuple(written(each.tree))) for each in pruned if each.splits in sizes)


def as_points(formula: RiskFormula, table: LabelledRows) -> LabelPoints:
    """Each label starts with the points that make it as likely as its weight in these rows, which may be balanced."""
    sample = table.sample.weighted
    in_the_table = np.bincount(sample.labels, sample.weights, table.label_count)
    here = np.bincount(table.labels, table.rows.weights, table.label_count)
    factors = np.divide(here / here.sum(), in_the_table / in_the_table.sum(), out=np.ones(len(here)), where=here > 0)
    offsets = np.array(formula.offsets) + np.log(factors)
    base = np.rint((offsets - np.median(offsets)) / formula.step).astype(np.int64)
    return LabelPoints(replace(formula.points, base=tuple(base.tolist())))


def _lines_of(nodes: Iterator[Condition | int], table: Table, *, leaves_first: bool) -> list[ListLine]:
    """Of the next subtree. A split becomes the rule of the last leaf on its first branch."""
    if not isinstance(condition := next(nodes), Condition):
        return [ListLine(condition)]
    first = _lines_of(nodes, table, leaves_first=leaves_first)
    second = _lines_of(nodes, table, leaves_first=leaves_first)
    if leaves_first and len(second) < len(first):
        has_missing = any(table.column(name).has_missing for name in condition.columns)
        first, second, condition = second, first, condition.negated(has_missing=has_missing)
    return [*first[:-1], ListLine(first[-1].label, Dnf(((condition,),))), *second]


def as_list(tree: Joint, table: LabelledRows) -> list[ListLine] | None:
    """A list of the same splits that labels these rows alike, if its leaves in order make one."""
    if not isinstance(tree, LabelTree) or len(set(tree.leaves)) < len(tree.leaves):
        return None
    absent = [ListLine(at) for at in range(table.label_count) if at not in tree.leaves]
    for leaves_first in (False, True):
        lines = _lines_of(iter(tree.nodes), table.rows.table, leaves_first=leaves_first)
        lines = table.with_best_fallback([*lines, *absent])
        if (table.predicted(lines) == tree.labels_of(table.rows.table)).all():
            return lines
    return None
