"""The core-and-scan loop: learn on a few rows, scan all rows, add those that the rule gets wrong, and learn again.

A rule that fits all rows fits the core. So `none` and every lower bound carry over from the core to the table, and the
simplest rule for the core is the simplest of all once it passes the scan.
"""

from contextlib import closing, suppress
from dataclasses import replace

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError
from ruleproof.families.registry import learner_for
from ruleproof.model.classes import Family, RuleClass, class_named
from ruleproof.model.evidence import Verdict, Witness
from ruleproof.model.rules import Dnf, Rule
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.search.incumbent import Bounds, Incumbent
from ruleproof.search.learner import InfeasibleSubset, Learner
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.examples import Examples, combined
from ruleproof.wording import counted

FIRST_CORE = 4000


class Search:
    """One class on one table. Each step leaves the best answer so far in the attributes, however it ends."""

    def __init__(
        self, source: RowSource, task: BinaryTask, rule_class: RuleClass, seed: int, core: Examples | None = None
    ) -> None:
        rule_class.check_columns(source.schema.columns)
        self.source, self.task, self.rule_class, self.seed = source, task, rule_class, seed
        self.verdict = Verdict.UNKNOWN
        self.rule: Rule | None = None
        self.cost = 0
        self.forced = 0
        self.witness: Witness | None = None
        self.bounds = Bounds()
        self.remarks: list[str] = []
        self._kind = learner_for(rule_class)
        self.whole = self.takes_all(source, rule_class)
        self.core = (
            task.examples(source.sample(source.rows if self.whole else FIRST_CORE, seed)) if core is None else core
        )
        self._learner: Learner | None = None
        self._decided: Learner | None = None
        self._clash: InfeasibleSubset | None = None

    @staticmethod
    def takes_all(source: RowSource, rule_class: RuleClass) -> bool:
        cells = (
            source.rows * sum(len(c.categories) or 1 for c in source.schema.columns)
            if rule_class.family is Family.HALFSPACE
            else source.rows * len(source.schema.columns)
        )
        return source.rows <= FIRST_CORE or (source.in_memory and cells <= learner_for(rule_class).whole_cells)

    @property
    def learner(self) -> Learner:
        if self._learner is None:
            self._learner = self._kind(
                self.rule_class, self.core.distinct if self._kind.merges_rows else self.core, self.seed
            )
        return self._learner

    def thin(self) -> None:
        """Only deciding a half-space can afford a huge table as its core. Searches that may err go on from a sample."""
        if self.whole and not self.takes_all(self.source, class_named("dnf")):
            kept = [
                *self.source.sample(FIRST_CORE, self.seed).table.positions,
                *(self.witness.rows if self.witness else ()),
            ]
            self.core = self.task.examples(self.source.fetch(kept))
            self.whole = False
            self._learner = None

    def grow(self, rows: Examples) -> None:
        self.core, self._learner = combined([self.core, rows]), None
        if not self.source.in_memory and (
            len(self.core) > limits.CORE_ROWS or len(self.core) * len(self.core.table.columns) > limits.MEMORY_CELLS
        ):
            raise DataError(
                f"a {self.rule_class.name} for this table would need over {len(self.core):,} rows in memory; "
                "choose a class with shorter rules"
            )

    def passes(self, rule: Rule, budget: Budget | None) -> bool:
        """Whether a rule that fits the core fits all rows. If not, some of its mistakes join the core."""
        if self.whole:
            return True
        wrong = self.source.mistakes(rule, self.task, max(FIRST_CORE, len(self.core) // 2), budget)
        if len(wrong):
            if np.isin(wrong.table.positions, self.core.table.positions).any():
                raise AssertionError("a learner's rule does not fit its own core")
            self.grow(wrong)
        return not len(wrong)

    def decide(self, budget: Budget, specific: bool = False) -> None:
        budget.report(f"{self.rule_class.name}: looking for a rule")
        with suppress(TimeUp):
            while self.verdict is Verdict.UNKNOWN:
                budget.check()
                if not len(self.core):  # every row drawn has weight zero
                    self.core = combined(
                        [self.core, *(self.source.mistakes(Dnf(terms), self.task, 1) for terms in ((), ((),)))]
                    )
                answer = self.learner.decide(budget)
                self._decided = self.learner
                if isinstance(answer, InfeasibleSubset):
                    self._refute(answer)
                    continue
                if specific:
                    answer = self._specific(answer, budget)
                if self.passes(answer, budget):
                    self.verdict, self.rule = Verdict.FOUND, answer
                    self.prove_the_obvious()

    def _specific(self, rule: Rule, budget: Budget) -> Rule:
        try:
            return self.learner.specific(rule, budget.share(0.5))  # a long rule takes as long again to count and print
        except TimeUp:
            self.remarks.append("This rule fits, but the most specific one was not reached.")
            return rule

    def _refute(self, subset: InfeasibleSubset) -> None:
        conflict = self.learner.conflict(subset)
        evidence = subset.evidence and replace(subset.evidence, rows=None)
        self.verdict, self._clash = Verdict.NONE, subset
        self.witness = Witness(conflict.rows, subset.irreducible, conflict.multipliers, evidence)
        own = np.isin(self.core.table.positions, conflict.rows)  # the learner's rows may carry their repeats' weight
        self.bounds.prove("errors", int(self.core.weights[own].min()))

    def shrink(self, budget: Budget) -> None:
        if self._clash is not None and not self._clash.irreducible:
            budget.report(f"{self.rule_class.name}: no rule fits; shrinking the witness")
            self._refute(self.learner.irreducible(self._clash, budget))

    def prove_the_obvious(self, tolerated: int = 0) -> None:
        """Bounds that follow from the constant rules erring too much."""
        sides = [
            int(self.core.weights[self.core.labels == label].sum())
            for label in (self.rule_class.dual, not self.rule_class.dual)
        ]
        single = self.rule_class.family in (Family.CONJUNCTION, Family.HALFSPACE)
        needs_term = sides[1] > tolerated and (self.rule_class.family is not Family.LIST or sides[0] > tolerated)
        self.bounds.prove("terms", int(single or needs_term))
        self.bounds.prove("literals", int(min(sides) > tolerated))

    def describe(self, incumbent: Incumbent) -> str:
        name, (terms, literals) = self.rule_class.name, incumbent.size
        if not incumbent.fewest_terms:
            return f"{name}: {counted(terms, self.rule_class.part)}; at least {incumbent.bounds['terms']} needed"
        return (
            f"{name}: {counted(terms, self.rule_class.part)}, {counted(literals, 'literal')}; at least "
            f"{incumbent.bounds['literals']} literals needed"
        )

    def anchor(self) -> None:
        """Evidence that speaks of all the learner's rows must name them, unless they are the whole table."""
        for name, evidence in self.bounds.evidence.items():
            if evidence.rows is None and not self.whole:
                self.bounds.evidence[name] = replace(evidence, rows=self.core.positions(np.arange(len(self.core))))

    def _forget_literal_bound(self) -> None:
        """It holds only for rules with as few terms as the core needed, and the table may need more."""
        if self.rule is not None and self.rule_class.size(self.rule)[0] > self.bounds["terms"]:
            self.bounds.values["literals"] = min(1, self.bounds["literals"])
            self.bounds.evidence.pop("literals", None)

    def _simplify_core(self, rule: Rule, budget: Budget) -> bool:
        """Simplify on the present core. False if a candidate failed its scan, so that the core has grown."""
        incumbent = Incumbent(self.bounds, cost=0, size=self.rule_class.size(rule))
        next_scan, work = 0.3, 0.0

        def confirmed(limit: Budget | None) -> bool:
            self.anchor()
            if incumbent.build is not None:
                candidate, incumbent.build = incumbent.build(), None
                if not self.passes(candidate, limit):
                    self._forget_literal_bound()
                    return False
                self.rule = candidate
            return True

        with suppress(TimeUp), closing(self.learner.simplify(incumbent, budget)) as steps:
            while not incumbent.simplest and not budget.over and (step := next(steps, None)) is not None:
                budget.charge(step)
                budget.report(self.describe(incumbent))
                if not self.whole and (work := work + step) > next_scan:
                    next_scan *= 2
                    if not confirmed(budget):
                        return False
        if budget.over and not self.source.in_memory:
            self._forget_literal_bound()
            self.anchor()
            return True
        return confirmed(None)

    def simplify(self, budget: Budget) -> None:
        literals = self.rule.size[1] if self.rule is not None else 0
        reserve = literals * (2e-5 + 3e-10 * len(self.core))  # to write the rule out and count its rows
        budget = budget.part(budget.seconds_left - reserve)
        with suppress(TimeUp):
            while self.rule is not None:
                if self._decided is not self.learner:  # the core has grown since
                    budget.check()
                    self.learner.decide(budget)
                    self._decided = self.learner
                if self._simplify_core(self.rule, budget):
                    break
        if self.rule is not None and self.rule.size[1]:
            self.bounds.prove("literals", self.bounds["terms"] if self.bounds["literals"] else 0)
