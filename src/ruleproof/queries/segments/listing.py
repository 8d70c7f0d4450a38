"""The best segment that is more than chance, then the best among the rows left, and so on."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from ruleproof.conditions.prefixes import prefixes_of
from ruleproof.features.derivable import derived_in
from ruleproof.guarantees.binomial import error_bound
from ruleproof.guarantees.significance import Counts, Prices, conditions_on, least_detectable, score
from ruleproof.model.classes import DerivedConditions
from ruleproof.model.rules import Dnf
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.formulas import all_hold
from ruleproof.model.segments import Detectable, MeanSegment, Segment, SegmentList
from ruleproof.queries.segments.beam import Beam
from ruleproof.queries.segments.judging import Judged, Part, SignificanceTest
from ruleproof.queries.segments.kernels import SLACK
from ruleproof.queries.segments.outcomes import Measurement, OneLabel
from ruleproof.queries.segments.proof import Proof
from ruleproof.queries.segments.space import Scored, SegmentSpace, length
from ruleproof.queries.segments.twins import twins_of
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.runtime.policy import POLICY
from ruleproof.selection import sampling
from ruleproof.selection.candidates import uses_derived
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.rich import every_condition, promising
from ruleproof.selection.surcharges import surcharges_on
from ruleproof.selection.thresholds import with_best_thresholds
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.rows_left import rows_left
from ruleproof.sources.task import BinaryTask
from ruleproof.table.examples import Examples
from ruleproof.table.label_names import Label
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch

_CELLS_A_SECOND = 150_000  # of the time limit; a table with more is searched on a sample
_FEWEST_CELLS = 1_000_000
_MOST_CELLS = 20_000_000
_DERIVED_SHARE = 0.25  # of those cells, up to which every derived value is tried
_BEAM_WIDTH = 8
_BARRED = 1e18  # a price that no score makes up for
_SHARES_SHOWN = (0.01, 0.05, 0.2)  # of the rows, for the smallest effect that could have been seen
_WEIGHT_UNITS = 10_000
_HIGH = True  # the label of a measurement's higher rows


class _Found(NamedTuple):
    judged: Judged | None
    ceiling: float


def _needles_in(batch: Batch) -> Counter[str]:
    return Counter({name: contents.needles.count for name, contents in batch.table.contents.items()})


class Lister:
    def __init__(self, source: RowSource, positive: Label | None, request: Request, budget: Budget) -> None:
        """`positive` is None for a measurement."""
        self.source = source
        self.positive = positive
        self.request = request
        self.budget = budget
        self.most_literals = request.restrictions.max_conditions or 0
        self.task = source.task(_HIGH if positive is None else positive)
        cells = max(_FEWEST_CELLS, min(_MOST_CELLS, _CELLS_A_SECOND * budget.plan))
        if source.rows * len(source.schema.columns) <= cells:
            sample = sampling.whole(source.all_rows())
            batch = weighted = sample.batch
        else:
            sample = sampling.sample_by_label(source, request.seed, budget)
            batch, weighted = sample.batch, sample.weighted
        self.sampled = batch.table.rows if batch.table.rows < source.rows else None
        examples = self.task.examples(weighted)
        examples = replace(examples, weights=examples.weights * int(self.task.unit))
        self.surcharges = surcharges_on(sample, batch.labels == self.task.label, source.schema)
        self.rich = self._rich(examples, batch, _DERIVED_SHARE * cells)
        counted = batch if batch.weights is None else batch.take(batch.weights > 0)
        outcome = (
            OneLabel(self.task.label) if counted.amounts is None else Measurement.of(counted.amounts, examples.weights)
        )
        shares = outcome.shares[outcome.levels(counted)]
        self.space = SegmentSpace(
            examples, self.rich, outcome.evidence_a_row * examples.weights * np.array([1 - shares, shares])
        )
        self.judge = SignificanceTest(source, self.task, outcome, self._prices(examples), request.confidence, Dnf(()))

    def _rich(self, examples: Examples, batch: Batch, most_cells: float) -> DerivedConditions | None:
        if self.request.conditions == "basic":
            return None
        every = None if self.sampled else every_condition(self.source, self.request.restrictions, self.budget)
        if every is not None and len(examples) * len(every.derived) <= most_cells:
            return every
        mdl = DescriptionLength.of(examples, None if batch.weights is None else batch.weights[batch.weights > 0])
        return promising(self.source, examples, examples.labels, mdl, self.request, self.budget)

    @property
    def _is_untried(self) -> bool:
        return self.source.schema.untried_columns > 0 or (self.rich is not None and self.rich.untried)

    def _prices(self, examples: Examples) -> Prices:
        """A sample depends on the labels, so in a sampled table every ordered cell is taken to be distinct."""
        columns, ranking = examples.table.columns, examples.ranking
        values = {} if self.sampled else dict(zip(ranking.others.tolist(), map(len, ranking.values), strict=True))
        conditions = {
            column.name: conditions_on(column, values.get(at, len(column.levels) or self.source.rows))
            for at, column in enumerate(columns)
        }
        word_tests = None
        if self.rich is not None:
            word_tests = Counter({column.name: len(prefixes_of(column)) + 2 * len(column.bands) for column in columns})
            parts = self.source.narrowed(examples.table.contents).map(_needles_in) if examples.table.contents else ()
            word_tests = sum(parts, word_tests)  # one that is in several parts is counted in each
        return Prices(conditions, word_tests, self.source.rows, self.most_literals, self.source.schema.untried_columns)

    @cached_property
    def _typical_conditions(self) -> list[Condition]:
        """One on each variable."""
        variables = self.space.features.variables
        subjects = map(variables.subject, range(len(variables.described)))
        return [each if isinstance(each, Condition) else Condition.on(each, Op.GT, 1) for each in subjects]

    @cached_property
    def _feature_prices(self) -> Array:
        return np.array(list(map(self.judge.prices.of_condition, self._typical_conditions)))[
            self.space.features.variable
        ]

    def _surcharged_prices(self) -> Iterator[Array]:
        """Where rows belong together, a column that can pick out units may hide a cause that is more than chance.

        The first prices spare the columns that name a unit or a spell, as those are judged against the others.
        """
        for spared in (self.source.schema.relations.names, ()) if self.surcharges else ():
            factors = [
                1.0 if each.is_basic and each.column in spared else max(self.surcharges[name] for name in each.columns)
                for each in self._typical_conditions
            ]
            yield self._feature_prices * np.array(factors)[self.space.features.variable]

    def _better(self, *options: Judged | None) -> Judged | None:
        """By score, but a derived condition must make up for what it costs beyond one on its column."""
        price = self.judge.prices.of_condition

        def merit(judged: Judged) -> float:
            derived = [condition for condition in judged.term if derived_in(condition) is not None]
            extras = (price(condition) - price(Condition(condition.column, Op.MISSING)) for condition in derived)
            return judged.score - sum(max(0, extra) for extra in extras)

        return max(filter(None, options), key=merit, default=None)

    def _judged(self, segment: Scored) -> Judged | None:
        return self.judge.judged(self.space.term(segment.literals)) if segment.literals else None

    def _with_best_thresholds(self, judged: Judged) -> Judged | None:
        """Of a segment from a sample. Near it, the score is a weighted sum of its positives and negatives."""
        sides = judged.inside.counts, judged.whole.counts.less(judged.inside.counts)
        inside, outside = ((counts.positives + 0.5) / (counts.rows + 1) for counts in sides)
        if inside <= outside or not any(condition.op in (Op.LE, Op.GT) for condition in judged.term):
            return judged
        worths = math.log((1 - outside) / (1 - inside)), math.log(inside / outside)
        on_negatives, on_positives = (_WEIGHT_UNITS * worth / max(worths) for worth in worths)
        task = BinaryTask(self.task.label, (on_negatives, on_positives))
        earlier = self.judge.earlier
        left = rows_left(self.source, earlier) if earlier.terms else self.source
        with suppress(TimeUp):
            moved = with_best_thresholds(Dnf((judged.term,)), left, task, self.budget)
            return self._better(judged, self.judge.judged(moved.conditions))
        return judged

    def _next(self, whole: Counts) -> _Found:
        """The best by score may owe too much to chance. Then the best that pays for its conditions is judged too."""
        space, budget = self.space, self.budget
        beam = Beam(space, self.most_literals, 0.0, budget)
        can_prove = self.positive is not None and not self.sampled and not self._is_untried
        proof = Proof(space, self.most_literals, beam.best(1)) if can_prove else None
        if proof is None or not proof.aim_at(0.0, budget.child(POLICY.quick_segment_proof)):
            best = max(beam.best(_BEAM_WIDTH), proof.best if proof else Scored(0.0, ()), key=beam.merit)
        else:
            best = beam.polished(proof.best)
        judged = self._judged(best)
        if judged is not None and uses_derived(Dnf((judged.term,))):
            plain = Beam(space, self.most_literals, np.where(space.is_derived, _BARRED, 0.0), budget)
            rival = plain.best(_BEAM_WIDTH)
            if rival.score > best.score + SLACK or length(rival.literals) <= length(best.literals):
                judged = self._better(judged, self._judged(rival))
        for prices in (self._feature_prices, *self._surcharged_prices()):
            if judged is None or not judged.is_whole:
                priced = Beam(space, self.most_literals, prices, budget)
                judged = self._better(judged, self._judged(priced.best(_BEAM_WIDTH)))
        if judged is None:
            last_look = budget.child(POLICY.last_look_for_segments)
            judged = self._judged(Beam(space, self.most_literals, self._feature_prices, last_look).from_each_value())
        if proof is None:
            if judged is not None and self.sampled and self.positive is not None:
                judged = self._with_best_thresholds(judged)
            return _Found(judged, score(Counts(whole.positives, whole.positives), whole))
        if judged is not None and not proof.is_done:
            proof.best = best
            allowance = POLICY.later_segment_proof if self.judge.earlier.terms else POLICY.first_segment_proof
            with budget.child(allowance) as proving:
                proof.descend(POLICY.segment_proof_first_work * budget.plan, proving)
            if proof.best is not best:
                judged = self._better(judged, self._judged(beam.polished(proof.best)))
        return _Found(judged, proof.ceiling)

    def _segment(self, judged: Judged, ceiling: float, all_positives: float) -> Segment:
        inside, rule = judged.inside.counts, Dnf((judged.term,))
        outside = judged.whole.counts.less(inside)
        evidence = inside.as_independent(judged.design_effect)
        rows, negatives = int(evidence.rows), int(evidence.rows - evidence.positives)
        return Segment(
            text=str(rule),
            rule=rule,
            literals=rule.size.literals,
            rows=judged.inside.rows,
            positives=int(inside.positives),
            rate=inside.rate,
            rate_at_least=1 - error_bound(negatives, rows, self.request.confidence, judged.price),
            rate_elsewhere=outside.rate,
            lift=inside.rate / outside.rate if outside.positives else None,
            share=inside.positives / all_positives,
            p_value=math.exp(judged.log_p),
            score=judged.score,
            score_at_most=max(ceiling, judged.score),
            twins=twins_of(judged.term, self.space, self.judge),
        )

    def _mean_segment(self, judged: Judged, total: float) -> MeanSegment:
        inside, whole, rule = judged.inside, judged.whole, Dnf((judged.term,))
        mean, elsewhere = inside.amount / inside.rows, (whole.amount - inside.amount) / (whole.rows - inside.rows)
        return MeanSegment(
            text=str(rule),
            rule=rule,
            literals=rule.size.literals,
            rows=inside.rows,
            mean=mean,
            mean_elsewhere=elsewhere,
            lift=mean / elsewhere if min(mean, elsewhere) > 0 else None,
            share_of_total=inside.amount / total if total > 0 else None,
            p_value=math.exp(judged.log_p),
            score=judged.score,
            twins=twins_of(judged.term, self.space, self.judge),
        )

    def _detectable(self, whole: Counts) -> tuple[Detectable, ...]:
        prices = self.judge.prices
        typical = (Condition(name, Op.MISSING) for name in prices.conditions)
        price = median(max(prices.of_segment([condition]), prices.of_one_more(condition)) for condition in typical)
        sizes = dict.fromkeys(math.ceil(share * whole.rows) for share in _SHARES_SHOWN)
        needed = {rows: least_detectable(rows, whole, price, self.request.confidence) for rows in sizes}
        return tuple(Detectable(rows, positives / rows) for rows, positives in needed.items() if positives is not None)

    def _whole_table(self) -> Part:
        if self.positive is None:
            return self.judge.rows_left()
        weights = [units * int(self.task.unit) for units in self.source.label_weights()]
        return Part(Counts(sum(weights[self.task.label : self.task.label + 1]), sum(weights)), sum(weights), 0.0)

    def listed(self, limit: int) -> SegmentList:
        table, is_measured = self._whole_table(), self.positive is None
        left, segments, nothing_else = table.counts, list[Any](), False
        while len(segments) < limit and not (segments and self.budget.over):
            self.budget.report(f"seeking segment {len(segments) + 1}")
            can_split = 0 < self.space.whole.positives < self.space.whole.rows
            judged, ceiling = self._next(left) if can_split else _Found(None, 0.0)
            if judged is None:
                nothing_else = not self.budget.over
                break
            if is_measured:
                segments.append(self._mean_segment(judged, table.amount))
            else:
                segments.append(self._segment(judged, ceiling, table.counts.positives))
            left = left.less(judged.inside.counts)
            self.space.take_away(all_hold(judged.term, self.space.examples.table))
            self.judge = replace(self.judge, earlier=Dnf((*self.judge.earlier.terms, judged.term)))
        relations = self.source.schema.relations
        do_labels_cluster = nothing_else and self.judge.design_effects.do_labels_cluster
        return SegmentList(
            target=self.source.schema.target,
            positive=self.positive,
            rows=table.rows,
            positives=None if is_measured else int(table.counts.positives),
            mean=table.amount / table.rows if is_measured else None,
            segments=tuple(segments),
            detectable=self._detectable(left) if nothing_else and not (do_labels_cluster or is_measured) else (),
            labels_cluster=do_labels_cluster,
            group=relations.group,
            time=relations.time_name,
            has_copies=relations.has_copies,
            nothing_else=nothing_else,
            conditions=self.request.conditions,
            untried=self._is_untried,
            max_conditions=self.most_literals,
            confidence=self.request.confidence,
            sampled=self.sampled,
            cut_short=self.budget.was_cut_short,
        )
