"""The core: the rows that a learner sees. A small table is its own core, and a large one's grows as rules fail on it.

This is constraint generation, as in Clarkson's algorithm for linear programs. A rule errs on the table at least as much
as on the core, so every lower bound carries over from the core to the table.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError
from ruleproof.model.certificates import ConstantsErr, Evidence
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Dnf, Rule
from ruleproof.model.rules.conditions import Condition, uses_in
from ruleproof.runtime.budget import Budget
from ruleproof.search.few_literals import FewLiteralsLearner
from ruleproof.search.learner import Learner, learner_for
from ruleproof.solve.problem import Problem
from ruleproof.sources.base import RowSource
from ruleproof.table.examples import Examples, combined

FIRST_CORE = 4000
_COLUMNS_A_DERIVED = 4  # that take as long to rank
_CONSTANTS = (Dnf(()), Dnf(((),)))


def derived_cells(rule_class: RuleClass) -> int:
    """For each row."""
    return len(rule_class.rich.derived) if rule_class.rich else 0


def _is_small(source: RowSource, kind: type[Learner], rule_class: RuleClass) -> bool:
    cells = source.rows * (kind.cells_a_row(source.schema) + _COLUMNS_A_DERIVED * derived_cells(rule_class))
    return source.rows <= FIRST_CORE or (source.in_memory and cells <= kind.whole_cells)


def _details_seen(rule_class: RuleClass) -> tuple[bool, set[str], list[Condition]]:
    """Whether it has parts of dates, the columns of which it takes none, and its tests of words and items."""
    derived = rule_class.rich.derived if rule_class.rich else ()
    containing = [each for each in derived if isinstance(each, Condition) and each.kind.tests_contents]
    return rule_class.rich is not None, {*rule_class.increasing, *rule_class.decreasing}, containing


def as_seen_by(rule_class: RuleClass, rows: Examples) -> Examples:
    """One moment in two zones is one value, and so are two texts, unless the class has a test that parts them."""
    table, (has_parts, directed, containing) = rows.table, _details_seen(rule_class)
    offsets = {name: cells for name, cells in table.offsets.items() if has_parts and name not in directed}
    uses = uses_in(containing)
    contents = {name: replace(cells, sought=uses[name].needles) for name, cells in table.contents.items()}
    if len(offsets) == len(table.offsets) and not contents:
        return rows
    return Examples(replace(table, offsets=offsets, contents=contents), rows.labels, rows.weights)


def new_learner(rule_class: RuleClass, examples: Examples, seed: int) -> Learner:
    kind = learner_for(rule_class)
    if rule_class.max_literals is not None and not kind.heeds_literal_limit:
        return FewLiteralsLearner(kind, rule_class, examples, seed)
    return kind(rule_class, examples, seed)


class Core:
    def __init__(self, problem: Problem, other: "Core | None" = None) -> None:
        """`other` is the core of another class on the same table. If both are whole, they share their rows."""
        self.source = problem.source
        self.task = problem.task
        self.rule_class = problem.rule_class
        self.seed = problem.seed
        self.learner_kind = learner_for(problem.rule_class)
        self.whole = _is_small(self.source, self.learner_kind, self.rule_class)
        self.rows: Examples
        sees_alike = other is not None and _details_seen(other.rule_class) == _details_seen(self.rule_class)
        if other is not None and self.whole and other.whole and sees_alike:
            self.rows = other.rows if other.task == self.task else other.rows.complement()
        else:
            drawn = self.source.sample(self.source.rows if self.whole else FIRST_CORE, self.seed)
            self.rows = as_seen_by(self.rule_class, self.task.examples(drawn))
        if not len(self.rows):  # every row drawn has weight zero
            one_of_each = [self.source.mistakes(constant, self.task, 1) for constant in _CONSTANTS]
            self.rows = as_seen_by(self.rule_class, combined(one_of_each))
        self.longest_wanted = math.inf
        self._learner: Learner | None = None

    def learner_on(self, examples: Examples) -> Learner:
        return new_learner(self.rule_class, examples, self.seed)

    @property
    def learner(self) -> Learner:
        """The same one until the core changes."""
        if self._learner is None:
            self._learner = self.learner_on(self.rows.distinct if self.learner_kind.merges_rows else self.rows)
        self._learner.longest_wanted = self.longest_wanted
        return self._learner

    def anchored(self, evidence: Evidence) -> Evidence:
        """Evidence about all of the core must name its rows, unless they are the whole table."""
        if self.whole or evidence.rows is not None or isinstance(evidence.certificate, ConstantsErr):
            return evidence
        return replace(evidence, rows=self.rows.positions(np.arange(len(self.rows))))

    def cut_down(self, keeping: Sequence[int]) -> None:
        """A learner may afford a huge core only for deciding. Searches that may err go on from a sample."""
        if self.whole and not _is_small(self.source, Learner, self.rule_class):  # type: ignore[type-abstract]
            drawn = self.source.sample(FIRST_CORE, self.seed).table.positions
            self.rows = as_seen_by(self.rule_class, self.task.examples(self.source.fetch([*drawn, *keeping])))
            self.whole = False
            self._learner = None

    def take_in(self, rows: Examples) -> int:
        """Add those of the rows that it lacks, and say how many."""
        fresh = rows.take(~np.isin(rows.table.positions, self.rows.table.positions))
        if len(fresh):
            self.rows = combined([self.rows, as_seen_by(self.rule_class, fresh)])
            self._learner = None
        too_large = len(self.rows) > limits.CORE_ROWS or len(self.rows) * len(rows.table.columns) > limits.MEMORY_CELLS
        if too_large and not self.source.in_memory:
            raise DataError(
                f"a {self.rule_class.name} for this table would need over {len(self.rows):,} rows in memory; "
                "choose a class with shorter rules"
            )
        return len(fresh)

    def passes_scan(self, rule: Rule, budget: Budget | None) -> bool:
        """Whether a rule that fits the core fits all rows. If not, some of its mistakes join the core."""
        if self.whole:
            return True
        most = max(FIRST_CORE, len(self.rows) // 2)
        wrong = self.source.mistakes_at_hand(rule, self.task, most) or self.source.mistakes(
            rule, self.task, most, budget
        )
        if self.take_in(wrong) < len(wrong):
            raise AssertionError("a learner's rule does not fit its own core")
        return not len(wrong)
