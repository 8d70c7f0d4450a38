"""Rules of every size, learned from three quarters of the rows and judged on the rest."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ruleproof.families.halfspaces import rounding as scorecards
from ruleproof.families.terms.frontier import Frontier
from ruleproof.features import decoding
from ruleproof.features.encoding import Encoding
from ruleproof.guarantees.splitting import split_rows
from ruleproof.linear.vectors import Vectors
from ruleproof.model.classes import RuleClass, class_named
from ruleproof.model.findings import HeldOut, Tradeoff
from ruleproof.model.rules import Cnf, Dnf, Halfspace, Rule
from ruleproof.model.rules.halfspace import features_of
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.search.incumbent import drain
from ruleproof.solve.core import Search
from ruleproof.sources.memory import MemorySource
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array

MOST_LITERALS = 24
FEWEST_ROWS = 40
_MOST_ROWS = 60_000
_SAMPLE_CELLS = 1_000_000
_MOST_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Candidate:
    rule: Rule
    rule_class: RuleClass
    training_error: float
    held_out_error: float
    held_out_mistakes: int
    exact: bool = False  # stands for the exact rule of its class, and was learned like it but without the held-out rows

    @property
    def literals(self) -> int:
        return self.rule.size[1]

    def row(self, chosen: bool) -> Tradeoff:
        return Tradeoff(
            self.rule_class.name,
            *self.rule_class.size(self.rule),
            self.training_error,
            self.held_out_error,
            chosen,
            self.exact,
            self.rule,
        )


def _class_of(rule: Rule) -> RuleClass:
    if isinstance(rule, Halfspace):
        return class_named("halfspace")
    single, several = ("disjunction", "clause-cnf") if isinstance(rule, Cnf) else ("conjunction", "term-dnf")
    return class_named(single if rule.size[0] <= 1 else f"{rule.size[0]}-{several}")


def _flattened(rule: Dnf | Cnf) -> Rule:
    """Clauses of one condition each are a conjunction, and such terms a disjunction."""
    if len(rule.parts) < 2 or any(len(part) != 1 for part in rule.parts):
        return rule
    conditions = tuple(part[0] for part in rule.parts)
    return Dnf((conditions,)) if isinstance(rule, Cnf) else Cnf((conditions,))


class Split:
    """Which rows are held out depends on their number and the seed alone. With few rows, none are."""

    def __init__(self, search: Search) -> None:
        source, self.seed = search.source, search.seed
        size = max(1000, min(_MOST_ROWS, _SAMPLE_CELLS // len(source.schema.columns)))
        drawn = min(size, source.rows)
        positions = split_rows(source.rows, drawn, self.seed)
        self.draw = HeldOut(self.seed, drawn, positions.checksum)
        rows = search.task.examples(source.fetch(np.concatenate(positions)))
        self.is_split = len(rows) >= FEWEST_ROWS
        held_out = np.isin(rows.table.positions, positions.held_out)
        self.training = self.seen = rows.take(~held_out) if self.is_split else rows
        self.held_out = rows.take(held_out) if self.is_split else rows
        if search.task.factors != (1, 1):  # the balance over all rows depends on the held-out labels
            batch = source.fetch(self.training.table.positions)
            counts = tuple(np.bincount(batch.labels, minlength=len(source.schema.labels)).tolist())
            own = MemorySource(batch, replace(source.schema, counts=counts))
            self.training = own.task(source.schema.labels[search.task.label], balanced=True).examples(batch)

    def judge(self, rule: Rule, rule_class: RuleClass | None = None) -> Candidate:
        def wrong(rows: Examples) -> tuple[float, Array]:
            mistakes = rule.evaluate(rows.table) != rows.labels
            return float(rows.weights[mistakes].sum() / rows.weights.sum()), mistakes

        held_out, mistakes = wrong(self.held_out)
        return Candidate(
            rule,
            rule_class or _class_of(rule),
            wrong(self.seen)[0],
            held_out,
            int(mistakes.sum()),
            rule_class is not None,
        )

    def _formulas(self, name: str, budget: Budget) -> Iterator[Rule]:
        rows = self.training.netted()[0]
        encoding = Encoding(rows if len(rows) else self.training, class_named(name))
        frontier = Frontier(encoding, self.seed, MOST_LITERALS)
        steps = frontier.steps(lambda *_: None, patience=min(300, 30 + len(rows) // 2))
        next(steps), next(steps)  # the two constants, however short the time
        with suppress(TimeUp):
            drain(steps, budget)
        return (_flattened(decoding.formula(encoding, frontier.terms(draft))) for _, draft in frontier.best.values())

    def _scorecards(self, budget: Budget) -> Iterator[Rule]:
        columns = self.training.table.columns
        if budget.over or sum(len(column.categories) or 1 for column in columns) * len(self.training) > _MOST_CELLS:
            return
        vectors = Vectors(self.training, features_of(columns), offset=True)
        for weights in scorecards.forward_selection(vectors, MOST_LITERALS):
            if (card := scorecards.noisy_scorecard(vectors, weights, 0.02)) is not None and len(card.weights) > 1:
                yield card
            budget.charge(2e-3 + 1e-8 * vectors.matrix.size)
            if budget.over:
                return

    def candidates(self, budget: Budget, work: float, with_halfspaces: bool) -> list[Candidate]:
        rules = list(self._scorecards(budget.part(budget.seconds_left / 4, work))) if with_halfspaces else []
        for left, name in ((2, "dnf"), (1, "cnf")):
            budget.report(f"weighing size against errors: {name}")
            rules += self._formulas(name, budget.part(budget.seconds_left / left, work))
        return [self.judge(rule) for rule in rules]

    def score(self, candidate: Candidate) -> float:
        """The error to expect on new rows, and a toll on length that shrinks as the evidence grows.

        The held-out error is unbiased but noisy; the training error is steadier, once each literal's optimism is added.
        """
        rows = len(self.training)
        error = max(candidate.held_out_error, 0.5 / len(self.held_out))
        optimism = (1 if isinstance(candidate.rule, Halfspace) else 2.5) * math.sqrt(min(error, 0.25)) * 2 / rows
        estimate = (candidate.held_out_error + candidate.training_error + candidate.literals * optimism) / 2
        return estimate + candidate.literals * min(error, 0.2) * 0.004


def table_of(candidates: list[Candidate], chosen: Candidate | None) -> tuple[Tradeoff, ...]:
    """At each length the rule that errs least in training, where it beats all shorter ones; the chosen and the
    exact.
    """
    rows, best = [], math.inf
    for candidate in sorted(candidates, key=lambda c: (c.literals, c is not chosen, c.training_error, c.rule.size[0])):
        if candidate.training_error < best or candidate is chosen or candidate.exact:
            rows.append(candidate.row(candidate is chosen))
            best = min(best, candidate.training_error)
    return tuple(rows)
