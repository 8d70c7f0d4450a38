"""The rows that are kept from the first search, and the bound that they give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ruleproof.guarantees import occam
from ruleproof.guarantees.rates import with_rates
from ruleproof.guarantees.splitting import Split, split_of
from ruleproof.model.findings import Confusion, Guarantee
from ruleproof.model.held_out import HeldOut
from ruleproof.model.rules import Rule
from ruleproof.runtime.policy import POLICY
from ruleproof.selection import sampling
from ruleproof.selection.question import Question, SplitAndDraw
from ruleproof.sources.base import RowSource
from ruleproof.sources.memory import MemorySource
from ruleproof.table.examples import Examples
from ruleproof.table.schema import Batch, Schema


def as_source(batch: Batch, schema: Schema) -> MemorySource:
    """Some rows of a table as a table of their own, which knows nothing of the others' labels."""
    counts = tuple(np.bincount(batch.labels, minlength=len(schema.labels)).tolist())
    return MemorySource(replace(batch, table=replace(batch.table, origin=0)), replace(schema, counts=counts))


def split_with_draw(source: RowSource, seed: int) -> SplitAndDraw:
    """There is no draw if the rows are too few to hold any out."""
    split = split_of(source, count := sampling.sample_size(source), seed)
    weights = split.drawn.weights
    is_held_out = split.is_held_out if weights is None else split.is_held_out[weights > 0]
    if len(is_held_out) < POLICY.fewest_rows_to_hold_out or is_held_out.all() or not is_held_out.any():
        return split, None
    return split, HeldOut(seed, count, split.checksum)


@dataclass(frozen=True, eq=False)
class HoldOut:
    """Of a large table, the rows are a uniform sample. Of a small one, both sides are all its rows."""

    split: Split
    schema: Schema
    rows: Examples
    training_batch: Batch
    training: Examples
    held_out: Examples
    draw: HeldOut | None = None  # how to draw them again; None if no row is held out

    @classmethod
    def of(cls, question: Question) -> "HoldOut":
        split, draw = split_with_draw(question.source, question.request.seed)
        schema, rows = question.source.schema, question.task.examples(split.drawn)
        if draw is None:
            return cls(split, schema, rows, split.drawn, rows, rows)
        is_held_out = np.isin(rows.table.positions, split.drawn.table.positions[split.is_held_out])
        return cls(split, schema, rows, split.training, rows.take(~is_held_out), rows.take(is_held_out), draw)

    @property
    def drawn(self) -> Batch:
        return self.split.drawn

    def rows_to_learn_from(self, question: Question) -> Examples:
        """The task's balance was struck over all rows, the held-out ones too, so it is struck again."""
        if (label := question.task.label) >= len(self.schema.labels):
            return self.training
        alone = as_source(self.training_batch, self.schema)
        return question.request.task(alone, self.schema.labels[label]).examples(self.training_batch)

    def bound(self, rule: Rule, ranked: Sequence[Rule], confidence: float) -> Guarantee | None:
        """`ranked` are all the rules that were learned without the held-out rows. No other gets a bound."""
        if self.draw is None or rule not in ranked:
            return None
        confusion = Confusion.of(self.held_out.labels, rule.evaluate(self.held_out.table))
        mistakes = int(confusion.false_positives + confusion.false_negatives)
        share = occam.held_out_share(self.schema, self.training_batch.labels)
        guarantee = occam.held_out(mistakes, len(self.held_out), ranked.index(rule) + 1, confidence, share)
        return guarantee and with_rates(guarantee, confusion)
