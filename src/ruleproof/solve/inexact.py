"""The loop for rules that may err: for the fewest errors, or for the simplest rule within an allowance.

A large table is searched on a sample. A rule is counted on all rows before it is kept, and a bound is kept with the
scope that it was proved for, so nothing here depends on the sample being typical.
"""

from contextlib import closing, suppress
from dataclasses import dataclass

import numpy as np

from ruleproof.model.amounts import amount
from ruleproof.model.evidence import Witness
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.runtime.policy import POLICY
from ruleproof.search.bounds import Bounds, Measure
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.noisy import fewest_errors, simplest_within
from ruleproof.search.portfolio import Steps, drain
from ruleproof.search.shrinking import shrink
from ruleproof.solve import core as cores
from ruleproof.solve.reductions import Netting
from ruleproof.solve.search import Search
from ruleproof.table.examples import Examples, Rows

SAMPLE_ROWS = 50_000
_SAMPLE_CELLS = 1_000_000


@dataclass(frozen=True)
class Aim:
    allowed: int | None  # any rule that errs no more is good enough; None asks for the fewest errors
    simplest: bool = False

    def is_ruled_out(self, bounds: Bounds) -> bool:
        return self.allowed is not None and bounds.at_least(Measure.ERRORS) > self.allowed


class _Round:
    """One search on fixed rows. Its learner and incumbent see them netted, and so count only avoidable errors."""

    def __init__(self, search: Search, rows: Examples, aim: Aim) -> None:
        self.netting = Netting(rows, search.rule_class)
        self.learner = self.netting.learner(search.core.seed)
        avoidable = None if aim.allowed is None else aim.allowed - self.netting.forced
        self.incumbent = Incumbent(allowed=max(0, avoidable or 0), is_best_fit=aim.allowed is None)
        # Once the bound passes the allowance there is no more to learn, unless contradictions alone did that.
        self._enough = None if avoidable is None or avoidable < 0 else avoidable + 1

    def fewest_errors(self, budget: Budget) -> Steps[None]:
        return fewest_errors(self.learner, self.incumbent, budget, enough=self._enough)

    @property
    def bounds(self) -> Bounds:
        """On the rows as they were given."""
        return Bounds(self.netting.invert(self.incumbent.bounds))

    @property
    def tolerated(self) -> int:
        return self.incumbent.tolerated + self.netting.forced


def _run(search: Search, this: _Round, steps: Steps[None], budget: Budget) -> None:
    incumbent, forced, unit = this.incumbent, this.netting.forced, search.core.task.unit
    with suppress(TimeUp), closing(steps):
        for work in steps:
            budget.charge(work)
            if incumbent.has_fewest_errors:
                budget.report(search.status(incumbent))
            else:
                errors, least = amount(incumbent.cost + forced, unit), amount(incumbent.least_errors + forced, unit)
                budget.report(f"{search.rule_class.name}: {errors:,} errors; at least {least:,}")
            budget.check()
    search.adopt(this.bounds)


def _search_core(search: Search, aim: Aim, budget: Budget) -> bool:
    """First the errors, then the size. True if the rule errs no more on the table than was tolerated on the core."""
    this = _Round(search, search.core.rows, aim)
    search.adopt_forced(this.netting.forced_bound)
    _run(search, this, this.fewest_errors(budget), budget)
    if aim.simplest and this.incumbent.has_fewest_errors and not aim.is_ruled_out(search.bounds):
        search.bounds.prove_from_constants(search.rule_class, search.core.rows.label_weights, this.tolerated)
        for bound in this.netting.apply(search.bounds):
            this.incumbent.bounds.restate(bound)
        _run(search, this, simplest_within(this.learner, this.incumbent, budget), budget)
    if this.incumbent.build is None:
        return False
    return search.consider(this.incumbent.build(), aim.allowed or 0) <= this.tolerated


def count_forced_errors(search: Search) -> None:
    search.core.cut_down(keeping=search.witness.rows if search.witness else ())
    search.adopt_forced(Netting(search.core.rows, search.rule_class).forced_bound)


def guess_first(search: Search, budget: Budget) -> None:
    core, incumbent = search.core, Incumbent()
    if core.learner_kind.slow_initial_solution and core.whole and len(core.rows) > cores.FIRST_CORE:
        with closing(core.learner.approximate(incumbent, budget)) as steps:
            budget.charge(next(steps))
        if incumbent.build is not None:
            search.consider(incumbent.build())


def fit_best(search: Search, aim: Aim, budget: Budget) -> None:
    core = search.core
    core.cut_down(keeping=search.witness.rows if search.witness else ())
    if core.whole:
        _search_core(search, aim, budget)
        return
    schema, kind = core.source.schema, core.learner_kind
    cells_a_row = len(schema.columns) + cores.derived_cells(core.rule_class)
    sample_rows = min(SAMPLE_ROWS, _SAMPLE_CELLS // cells_a_row, kind.whole_cells // kind.cells_a_row(schema))
    if len(core.rows) < sample_rows:
        core.take_in(core.task.examples(core.source.sample(sample_rows, core.seed + 1)))
    while True:
        holds_on_table = _search_core(search, aim, budget.child(POLICY.round_on_a_sample))
        if holds_on_table or budget.over or search.best is None or aim.is_ruled_out(search.bounds):
            return
        # A few mistakes may be exceptions worth learning from. Many are noise, which more rows would not change.
        wrong = core.source.mistakes(search.best.rule, core.task, cores.FIRST_CORE)
        if len(wrong) >= cores.FIRST_CORE or core.take_in(wrong) == 0:
            return


def witness_beyond(search: Search, allowed: int, budget: Budget) -> Witness:
    """Rows on which every rule errs by more than `allowed`, given a bound that says so of the core."""
    core, proof = search.core.rows, search.bounds.best(Measure.ERRORS)
    if proof is None or proof.at_least <= allowed:
        raise AssertionError("no bound rules out so few errors")
    certificate, aim = proof.evidence.certificate, Aim(allowed)

    def beyond_allowance(rows: Rows) -> Rows | None:
        nonlocal certificate
        if core.weights[rows].sum() <= allowed:
            return None
        this = _Round(search, core.take(rows), aim)
        if this.netting.forced <= allowed:
            drain(this.fewest_errors(budget), budget)
        bound = this.bounds.best(Measure.ERRORS)
        if bound is None or bound.at_least <= allowed:
            return None
        certificate = bound.evidence.certificate
        return rows

    order = np.arange(len(core))
    if search.best is not None:  # the rows that a good rule gets wrong are the likeliest to be needed, so they go last
        order = np.argsort(search.best.rule.evaluate(core.table) != core.labels, kind="stable")
    rows, finished = shrink(order, beyond_allowance, budget)
    return Witness.of(tuple(sorted(core.positions(rows))), certificate, irreducible=finished)
