"""The row to label next: the one on which a committee of fitting rules is most evenly split."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ruleproof.families.registry import learner_for
from ruleproof.families.terms.textbook import tightest_term
from ruleproof.model.classes import Family, RuleClass
from ruleproof.model.rules import Rule
from ruleproof.model.rules.formulas import Term
from ruleproof.queries.certainty import certainties, with_rows
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.search.learner import InfeasibleSubset
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.raw import Places
from ruleproof.table.table import Kind, Table

_WHOLE_GRID = 5000
_COMPOSED = 1500
_MOST_NEIGHBOURS = 20_000
_MEMBERS = 200


@dataclass(frozen=True)
class Query:
    """`row` is None if no row was found on which fitting rules differ; `determined` says that there is none."""

    row: Table | None = None
    determined: bool = False
    accepting: Rule | None = None
    rejecting: Rule | None = None


def composed(training: Examples, rule_class: RuleClass, random: np.random.Generator) -> tuple[Table, bool]:
    """Rows made of the columns' values, and whether agreement on them means agreement on every such row."""
    table, choices = training.table, []
    for column, cells in zip(table.columns, table.values, strict=True):
        seen = np.arange(len(column.categories)) if column.categories else np.unique(cells[cells == cells])
        seen = np.arange(2.0) if column.kind is Kind.BOOLEAN else seen
        choices.append(
            np.append(seen.astype(object if seen.dtype.kind in "iO" else float), np.nan)
            if column.has_missing and not column.categories
            else seen
        )
    if enough := math.prod(map(len, choices)) <= _WHOLE_GRID:
        grid = np.indices([len(values) for values in choices if len(values) > 1] or [1])
        picks = iter(grid.reshape(len(grid), -1))
        count = math.prod(map(len, choices))
        values = [seen[next(picks)] if len(seen) > 1 else np.repeat(seen, count) for seen in choices]
    else:
        inside = np.flatnonzero(training.labels != rule_class.dual)
        stems = random.choice(inside if len(inside) else len(training), _COMPOSED)
        rates = random.random(_COMPOSED) ** 2 if len(inside) else 1
        # A conjunction that accepts more than the tightest one accepts some row one cell away from any positive row.
        enough = (
            rule_class.family is Family.CONJUNCTION and len(inside) > 0 and sum(map(len, choices)) <= _MOST_NEIGHBOURS
        )
        owners = np.repeat(np.arange(len(choices)), [len(seen) * enough for seen in choices])
        values = []
        for at, (cells, seen) in enumerate(zip(table.values, choices, strict=True)):
            near = np.repeat(cells[stems[:1]].astype(seen.dtype), len(owners))
            near[owners == at] = seen[: len(seen) * enough]
            values.append(
                np.concatenate(
                    [np.where(random.random(_COMPOSED) < rates, random.choice(seen, _COMPOSED), cells[stems]), near]
                )
            )
    return replace(table, values=values, rows=len(values[0]), origin=0, identifiers=None, places=Places()), enough


def _conjunction_votes(training: Examples, rule_class: RuleClass, rows: Table, random: np.random.Generator) -> Array:
    """Gibbs sampling over subsets of the tightest term, under a prior that expects a handful of literals."""
    inside = training.labels != rule_class.dual
    tightest: Term = tightest_term(training.table.take(inside), rule_class)
    if not tightest:
        return np.ones(rows.rows)
    excludes = np.array([~condition.evaluate(training.table)[~inside] for condition in tightest], np.int64)
    fails = np.array([~condition.evaluate(rows) for condition in tightest], np.float32)
    prior = min(0.5, 2 / len(training.table.columns))
    members = np.ones((_MEMBERS, len(tightest)), bool)
    times = members @ excludes
    for _ in range(12):
        for at in random.permutation(len(tightest)):
            times -= members[:, at, None] * excludes[at]
            members[:, at] = (times == 0).any(axis=1) | (random.random(_MEMBERS) < prior)
            times += members[:, at, None] * excludes[at]
    return (members.astype(np.float32) @ fails == 0).mean(axis=0)


def _votes(
    training: Examples, rule_class: RuleClass, rule: Rule, rows: Table, random: np.random.Generator, budget: Budget
) -> Array:
    """The share of fitting rules that accept each row, estimated."""
    if rule_class.family is Family.CONJUNCTION and (training.labels != rule_class.dual).any():
        votes = _conjunction_votes(training, rule_class, rows, random)
        return 1 - votes if rule_class.dual else votes
    committee = [rule]
    with suppress(TimeUp):
        for _ in range(24):  # each member must also fit a few invented labels, which spreads the committee out
            extra = rows.take(random.choice(rows.rows, min(2, rows.rows), replace=False))
            both = with_rows(training, extra, random.random(extra.rows) < 0.5)
            budget.check()
            if not isinstance(
                member := learner_for(rule_class)(rule_class, both, int(random.integers(1 << 30))).decide(budget),
                InfeasibleSubset,
            ):
                committee.append(member)
    return np.mean([member.evaluate(rows) for member in committee], axis=0)


def _unlike(training: Examples, rows: Table) -> Array:
    """How few cells each row shares with the labelled row most like it."""
    alike = np.zeros((rows.rows, min(len(training), 200)))
    for mine, theirs in zip(rows.values[:2000], training.table.values[:2000], strict=True):
        alike += mine[:, None] == theirs[-alike.shape[1] :]
    return -alike.max(axis=1)


def next_query(
    training: Examples, rule_class: RuleClass, rule: Rule, pool: Table | None, seed: int | Sequence[int], budget: Budget
) -> Query:
    random = np.random.default_rng(seed)
    rows, enough = composed(training, rule_class, random) if pool is None else (pool, True)
    votes = _votes(training, rule_class, rule, rows, random, budget.share(0.5))
    blind = not (training.labels != rule_class.dual).any()  # until a row is accepted, all that helps is to explore
    order = np.lexsort((-_unlike(training, rows), np.abs(votes - 0.5) * (not blind)))
    with suppress(TimeUp):
        for at, certain in zip(order, certainties(training, rule_class, rule, rows.take(order), budget), strict=True):
            if not certain:
                row = rows.take(np.array([at]))
                answer = rule.evaluate(row)
                rival = learner_for(rule_class)(rule_class, with_rows(training, row, ~answer), 0).decide(budget)
                if not isinstance(rival, InfeasibleSubset):
                    return Query(row, False, *((rule, rival) if answer[0] else (rival, rule)))
        return Query(determined=enough)
    return Query()
