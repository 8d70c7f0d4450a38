"""Driving a search that may err: for the fewest errors, or for the simplest rule within an allowance."""

from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ruleproof.families.registry import learner_for
from ruleproof.model.classes import Family, RuleClass
from ruleproof.model.evidence import Verdict, Witness
from ruleproof.model.findings import amount
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.search.hints import Evidence
from ruleproof.search.incumbent import Bounds, Incumbent, Steps, drain
from ruleproof.search.noisy import fewest_errors, simplest_within
from ruleproof.search.shrinking import shrink
from ruleproof.solve.core import FIRST_CORE, Search
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array

SAMPLE_ROWS = 50_000
_SAMPLE_CELLS = 1_000_000


class _Round:
    """One search on fixed rows, after contradictory ones are netted out."""

    def __init__(self, search: Search, rows: Examples, allowed: int) -> None:
        self.search = search
        net, self.forced = rows.netted()
        self.learner = learner_for(search.rule_class)(
            search.rule_class, net if len(net) else _weightless(rows, search.rule_class), search.seed
        )
        self.allowed = allowed - self.forced
        self.incumbent = Incumbent(allowed=max(0, self.allowed))

    @property
    def bound(self) -> int:
        return self.forced + self.incumbent.bounds["errors"]

    def run(self, steps: Steps[None], budget: Budget) -> None:
        search, incumbent = self.search, self.incumbent
        with suppress(TimeUp), closing(steps):
            for work in steps:
                budget.charge(work)
                errors, least = (
                    amount(units, search.task.unit) for units in (incumbent.cost + self.forced, self.bound)
                )
                budget.report(
                    search.describe(incumbent)
                    if incumbent.fewest_errors
                    else f"{search.rule_class.name}: {errors:,} errors; at least {least:,}"
                )
                budget.check()


def _weightless(rows: Examples, rule_class: RuleClass) -> Examples:
    """Where every row cancels another all rules tie, so leave one row that the class's smallest rule fits."""
    label = (rule_class.family in (Family.CONJUNCTION, Family.HALFSPACE)) != rule_class.dual
    return replace(rows.take(slice(0, 1)), labels=np.array([label]), weights=np.zeros(1, np.int64))


def adopt(search: Search, rule: Rule, allowed: int = 0) -> int:
    """Keep the rule if it is the best on all rows so far, and return its cost there."""
    cost = (
        search.core.cost(rule.evaluate(search.core.table))
        if search.whole
        else search.source.tally(rule, search.task).cost
    )
    size = search.rule_class.size
    if search.rule is None or (max(cost, allowed), size(rule), cost) < (
        max(search.cost, allowed),
        size(search.rule),
        search.cost,
    ):
        search.rule, search.cost = rule, cost
    return cost


def _widen(search: Search, rows: Examples) -> bool:
    fresh = rows.take(~np.isin(rows.table.positions, search.core.table.positions))
    if len(fresh):
        search.grow(fresh)
    return bool(len(fresh))


def _round(search: Search, allowed: int, simplest: bool, capped: bool, budget: Budget) -> bool:
    """Search the core. True if the answer there is the answer for all rows."""
    this = _Round(search, search.core, allowed)
    incumbent = this.incumbent
    this.run(fewest_errors(this.learner, incumbent, budget, capped and this.allowed >= 0), budget)
    search.forced = max(search.forced, this.forced)
    search.bounds.prove("errors", this.bound, lambda: incumbent.bounds.evidence.get("errors", Evidence()))
    search.anchor()
    if simplest and incumbent.fewest_errors and not (capped and this.bound > allowed):
        search.bounds = Bounds(
            search.bounds.values | {"terms": 0, "literals": 0},
            {k: v for k, v in search.bounds.evidence.items() if k == "errors"},
        )
        search.prove_the_obvious(incumbent.tolerated + this.forced)
        for name in ("terms", "literals"):
            incumbent.bounds.prove(name, search.bounds[name])
        this.run(simplest_within(this.learner, incumbent, budget), budget)
    if incumbent.build is None:
        return False
    tolerated = incumbent.tolerated + this.forced
    if adopt(search, incumbent.build(), allowed) > tolerated:
        for name in ("terms", "literals"):
            search.bounds.values[name] = 0
        return False
    for name in ("terms", "literals"):
        evidence = incumbent.bounds.evidence.get(name, Evidence())
        search.bounds.prove(
            name, incumbent.bounds[name], partial(replace, evidence, rows=None if tolerated else evidence.rows)
        )
    search.anchor()
    return True


def fit_best(search: Search, budget: Budget, allowed: int = 0, simplest: bool = True, capped: bool = False) -> None:
    """On a large table this searches a sample, counts errors on all rows, and claims only what holds for all."""
    search.thin()
    size = min(SAMPLE_ROWS, _SAMPLE_CELLS // len(search.source.schema.columns))
    if not search.whole and len(search.core) < size:
        _widen(search, search.task.examples(search.source.sample(size, search.seed + 1)))
    while not _round(search, allowed, simplest, capped, budget if search.whole else budget.share(0.5)):
        if search.whole or budget.over or search.rule is None or (capped and search.bounds["errors"] > allowed):
            break
        wrong = search.source.mistakes(search.rule, search.task, FIRST_CORE)
        if len(wrong) >= FIRST_CORE or not _widen(search, wrong):
            break
    if search.rule is not None and not search.bounds["terms"]:
        search.prove_the_obvious(max(search.cost, allowed))


def too_many_errors(search: Search, allowed: int, budget: Budget) -> Witness:
    """Rows on which every rule errs by more than allowed."""
    core, evidence = search.core, search.bounds.evidence.get("errors", Evidence())
    proofs = [evidence]

    def conflict_among(rows: Array) -> Array | None:
        if core.weights[rows].sum() <= allowed:
            return None
        this = _Round(search, core.take(rows), allowed)
        if this.allowed >= 0:
            drain(fewest_errors(this.learner, this.incumbent, budget, capped=True), budget)
        if this.bound <= allowed:
            return None
        proofs.append(this.incumbent.bounds.evidence.get("errors", Evidence()))
        return rows

    order = np.arange(len(core))
    if search.rule is not None:  # the rows that a good rule gets wrong are the likeliest to be needed
        order = np.argsort(search.rule.evaluate(core.table) != core.labels, kind="stable")
    rows, finished = shrink(order, conflict_among, budget)
    return Witness(tuple(sorted(core.positions(rows))), finished, evidence=replace(proofs[-1], rows=None))


def decide_within(search: Search, budget: Budget, allowed: int, simplest: bool, best_fit: bool) -> None:
    """Settle whether some rule errs by at most `allowed`."""
    margin = search.task.overstated  # `none` must clear what rounding may have added
    fit_best(search, budget, 0 if best_fit else allowed + margin, simplest, capped=not best_fit)
    search.witness = None
    if search.rule is not None and search.cost <= max(0, allowed - search.task.understated):
        search.verdict = Verdict.FOUND
    elif search.bounds["errors"] > allowed + margin:
        witness = too_many_errors(search, allowed + margin, budget)
        search.verdict = Verdict.NONE
        search.witness = replace(witness, irreducible=witness.irreducible and not margin)
        if not best_fit:
            search.rule = None
    else:
        search.verdict = Verdict.UNKNOWN
