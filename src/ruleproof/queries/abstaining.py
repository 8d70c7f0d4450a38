"""The new rows on which all rules that fit the table agree."""

import numpy as np

from ruleproof.errors import OptionError
from ruleproof.model.classes import class_named
from ruleproof.model.evidence import Verdict
from ruleproof.model.findings import Model, Outcome
from ruleproof.runtime.budget import Budget
from ruleproof.selection.rich import for_new_rows
from ruleproof.solve.problem import Problem
from ruleproof.solve.solver import Solver
from ruleproof.sources.base import RowSource
from ruleproof.sources.rows_left import rows_left
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.table import Table
from ruleproof.wording import counted

UNCERTAIN = "uncertain"


def sure_rows(model: Model, training: RowSource, table: Table, budget: Budget) -> tuple[Array, list[str]]:
    """Where every fitting rule agrees, for every label."""
    sure, notes = np.ones(table.rows, bool), []
    reaching = np.ones(table.rows, bool)  # in a list, a label's rules need agree only on the rows that get that far
    for finding in [model] if isinstance(model, Outcome) else [model.labels[at] for at in model.order]:
        if finding.is_typed:
            raise OptionError("abstaining asks whether all rules of a class agree, and a typed rule has no class")
        if finding.verdict is not Verdict.FOUND or finding.errors or finding.rule is None:
            raise OptionError(
                f"abstaining needs a rule that fits every training row, and this {finding.rule_class} does not"
            )
        if finding.rows_left is not None and not finding.literals:
            continue
        rows = table.take(reaching) if finding.rows_left is not None else table
        fires = finding.rule.evaluate(rows)
        task, rule_class = training.task(finding.positive), finding.asked_class
        if not finding.has_class:  # it is part of a tree or of points, and every such rule is a DNF
            rule_class = class_named("dnf")
        if rule_class.rich is not None:
            rule_class = for_new_rows(rule_class, training, table, budget)
        solver = Solver(Problem(source=training, task=task, rule_class=rule_class))
        known = solver.agreement(Examples(rows, fires, np.ones(rows.rows, np.int64)), budget)
        if len(known) < rows.rows:
            notes.append(f"time ran out, so {counted(rows.rows - len(known), 'unsettled row')} count as {UNCERTAIN}")
        sure[reaching] &= np.pad(np.array(known, bool), (0, rows.rows - len(known)))
        if finding.rows_left is not None:
            reaching[np.flatnonzero(reaching)[fires]] = False
            training = rows_left(training, finding.rule)
    return sure, notes
