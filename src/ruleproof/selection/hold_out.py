"""The rows that are kept from the first search, and the bound that they give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ruleproof.guarantees import occam
from ruleproof.guarantees.rates import with_rates
from ruleproof.guarantees.splitting import split_rows
from ruleproof.model.findings import Confusion, Guarantee, HeldOut
from ruleproof.model.rules import Rule
from ruleproof.runtime.policy import POLICY
from ruleproof.selection import sampling
from ruleproof.selection.question import Question
from ruleproof.sources.memory import MemorySource
from ruleproof.table.examples import Examples
from ruleproof.table.schema import Batch


@dataclass(frozen=True, eq=False)
class HoldOut:
    """Of a large table, the rows are a uniform sample. Of a small one, both sides are all its rows."""

    drawn: Batch
    rows: Examples
    training_batch: Batch
    training: Examples
    held_out: Examples
    draw: HeldOut | None = None  # how to draw them again; None if no row is held out

    @classmethod
    def of(cls, question: Question) -> "HoldOut":
        source, seed = question.source, question.request.seed
        count = sampling.sample_size(source)
        ranks = split_rows(source.rows, count, seed)
        drawn = source.fetch(source.positions(np.concatenate(ranks)))
        rows = question.task.examples(drawn)
        is_held_out = np.isin(rows.table.positions, source.positions(ranks.held_out))
        if len(rows) < POLICY.fewest_rows_to_hold_out or is_held_out.all() or not is_held_out.any():
            return cls(drawn, rows, drawn, rows, rows)
        training_batch = drawn.take(np.isin(drawn.table.positions, source.positions(ranks.training)))
        draw = HeldOut(seed, count, ranks.checksum)
        return cls(drawn, rows, training_batch, rows.take(~is_held_out), rows.take(is_held_out), draw)

    def rows_to_learn_from(self, question: Question) -> Examples:
        """The task's balance was struck over all rows, the held-out ones too, so it is struck again."""
        schema, label = question.source.schema, question.task.label
        if label >= len(schema.labels):
            return self.training
        counts = tuple(np.bincount(self.training_batch.labels, minlength=len(schema.labels)).tolist())
        alone = MemorySource(self.training_batch, replace(schema, counts=counts))
        return question.request.task(alone, schema.labels[label]).examples(self.training_batch)

    def bound(self, rule: Rule, candidates: Sequence[Rule], confidence: float) -> Guarantee | None:
        """`candidates` are all the rules that were learned without the held-out rows. No other gets a bound."""
        if self.draw is None or rule not in candidates:
            return None
        confusion = Confusion.of(self.held_out.labels, rule.evaluate(self.held_out.table))
        mistakes = int(confusion.false_positives + confusion.false_negatives)
        guarantee = occam.held_out(mistakes, len(self.held_out), len(candidates), confidence)
        return guarantee and with_rates(guarantee, confusion)
