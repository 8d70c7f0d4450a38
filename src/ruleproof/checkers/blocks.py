"""Guarantees that rest on some blocks of the rows having tested a rule that follows from the others."""

from collections import Counter
from functools import partial

import numpy as np
from flint import fmpz

from ruleproof import limits
from ruleproof.checkers.claims import NotChecked, Refuted, require
from ruleproof.checkers.recount import recount, recount_on
from ruleproof.families.trees.rule import Tree
from ruleproof.guarantees.blocks import COMPRESSION_BLOCKS, COMPRESSION_SEED, is_learned_from, test_set_parts
from ruleproof.guarantees.textbook import faces_of, slab_between, tightest_conditions_of
from ruleproof.model.findings import Blocks, Finding
from ruleproof.model.rules import Cnf, DecisionList, Dnf, Halfspace, Rule
from ruleproof.runtime.budget import Budget, TooLarge
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.schema import Batch


def _labels(task: BinaryTask, batch: Batch) -> Mask:
    return task.examples(batch).labels


def tested_labels(blocks: Blocks, source: RowSource, task: BinaryTask, budget: Budget) -> Mask:
    labels = np.concatenate(list(source.narrowed(()).map(partial(_labels, task), budget)))
    return labels[~is_learned_from(blocks, source.rows)]


def check_test_set(blocks: Blocks, finding: Finding) -> None:
    bounds = finding.lower_bounds
    is_simplest = finding.prefer == "simplest" and (bounds.terms, bounds.literals) == (finding.terms, finding.literals)
    require(is_simplest, "only a rule that is proved the simplest is learned again for a test-set bound")
    require(blocks in test_set_parts(blocks.seed), "those rows are none of the parts fixed in advance")


def _covered_among_learned(rule: Rule, task: BinaryTask, positions: Array, batch: Batch) -> Counter[int]:
    return recount_on(rule, task.examples(batch.take(np.isin(batch.table.positions, positions)))).covered


def check_parts_were_seen(blocks: Blocks, rule: Rule, source: RowSource, task: BinaryTask, budget: Budget) -> None:
    """A search has no reason to make a term or leaf that none of its rows reach."""
    if not isinstance(rule, Dnf | Cnf | DecisionList | Tree):
        return
    positions = source.positions(np.flatnonzero(is_learned_from(blocks, source.rows)))
    covered = Counter[int]()
    for part in source.narrowed(rule.columns).map(partial(_covered_among_learned, rule, task, positions), budget):
        covered.update(part)
    if rule.size.literals and 0 in covered.values():
        raise NotChecked("a part of the rule covers rows of the test set alone, so it seems to have seen them")


def _check_widest(
    rule: Halfspace, blocks: Blocks, positions: Array, source: RowSource, task: BinaryTask, budget: Budget
) -> None:
    multipliers = dict(blocks.support)
    require(np.isin(list(multipliers), positions).all(), "a row that it rests on is in the test set")
    require(all(text.isascii() and text.isdigit() for text in multipliers.values()), "a multiplier is no number")
    support = task.examples(source.fetch(sorted(multipliers)))
    slab = slab_between(support, [int(fmpz(multipliers[position])) for position in sorted(multipliers)])
    if slab is None or slab.middle_plane != rule:
        raise Refuted("those rows do not give this plane")
    below, above = (recount(side, source, task, budget).weights for side in faces_of(slab))
    require(not below[False, False] and not above[True, False], "a row is nearer to the plane than those")


def check_compression(
    blocks: Blocks, rule: Rule, finding: Finding, source: RowSource, task: BinaryTask, budget: Budget
) -> None:
    """That the rule is what a fixed function makes of the blocks that it was learned from."""
    require(finding.prefer == "specific", "only the specific rule has a share for a compression bound")
    were_fixed = blocks.count in COMPRESSION_BLOCKS and blocks.seed == COMPRESSION_SEED
    require(were_fixed, "those blocks were not fixed in advance")
    named = [block for block in range(blocks.count) if block in blocks.learned_from]
    require(named == list(blocks.learned_from), "it names a block twice, or one that is not there")
    positions = source.positions(np.flatnonzero(is_learned_from(blocks, source.rows)))
    if len(positions) * len(source.schema.columns) > limits.FETCHED_CELLS:
        raise TooLarge
    if isinstance(rule, Halfspace) and blocks.support:
        _check_widest(rule, blocks, positions, source, task, budget)
        return
    require(isinstance(rule, Dnf) and len(rule.terms) == 1 and len(positions), "it is no rule that a few rows pin down")
    tightest = tightest_conditions_of(task.examples(source.fetch(positions)), finding.asked_class.signs)
    require(tightest == set(rule.conditions), "it is not the tightest term over those rows")
