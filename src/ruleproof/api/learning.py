"""`learn` and `load`."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from ruleproof.api import options as given
from ruleproof.api.findings import find
from ruleproof.api.labels import several_labels
from ruleproof.api.options import LearnOptions
from ruleproof.api.result import MultiResult, Result, as_result, fresh_result
from ruleproof.model.findings import Finding
from ruleproof.runtime import runner
from ruleproof.runtime.budget import Budget
from ruleproof.solve import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.opening import open_source
from ruleproof.table.label_names import Label
from ruleproof.table.labels import choose_positive


def _notes_on_columns(source: RowSource, findings: Sequence[Finding]) -> Iterator[str]:
    rules = [finding.rule for finding in findings if finding.rule is not None]
    used = {name for rule in rules for name in rule.columns}
    for name in source.schema.row_numbers:
        if name in used:
            yield f"the rule uses column {name!r}, which looks like an identifier; consider --ignore"


def _each_label(source: RowSource, request: Request, budget: Budget) -> dict[str, Any]:
    learned = several_labels(source, request, budget)
    return learned | {"notes": (*source.notes, *_notes_on_columns(source, learned["labels"]))}


def _one_label(source: RowSource, positive: Label, request: Request, budget: Budget) -> dict[str, Any]:
    finding = find(source, positive, request, budget)
    notes = [*source.notes, *_notes_on_columns(source, [finding])]
    if not finding.positives:
        notes.append(f"no row has the positive label {positive!r}")
    cut_short = finding.cut_short or budget.clock_ran_out
    return vars(finding) | {"interrupted": budget.interrupted, "cut_short": cut_short, "notes": tuple(notes)}


def learn_from(
    source: RowSource, positive: Label | None, request: Request, options: LearnOptions
) -> Result | MultiResult:
    budget = given.budget(options)
    search = partial(_each_label, source) if positive is None else partial(_one_label, source, positive)
    with ThreadPoolExecutor(1) as pool:
        # The caller may change an array once this returns, so a table in memory is digested now, beside the search.
        digesting = pool.submit(source.fingerprint) if source.in_memory and budget.jobs > 1 else None
        learned = runner.run(partial(search, request, budget), budget, options.get("progress"))
    fingerprint = digesting.result() if digesting else source.later_fingerprint() or source.fingerprint()
    return fresh_result(learned, source, fingerprint)


def learn(data: Any, target: Any = None, **options: Unpack[LearnOptions]) -> Result | MultiResult:
    """Find the simplest rule of a class that fits every row, or show that none does.

    `data` is a path, a data frame, an array, a DuckDB relation or a Dask frame. `target` is the label column's name
    (by default the last) or the labels themselves. More than two labels and no `positive` give an if / else-if list.
    Ctrl-C returns the best answer so far. docs/python.md lists the options.
    """
    return learn_with(data, target, options, leave_out_counters=True)


def learn_with(data: Any, target: Any, options: LearnOptions, *, leave_out_counters: bool) -> Result | MultiResult:
    given.check_names(options, LearnOptions)
    request = given.request(options)
    roles = given.learning_roles(target, options, request)
    roles = replace(roles, leave_out_counters=roles.leave_out_counters and leave_out_counters)
    source = open_source(data, roles, given.reading(options), given.resources(options))
    return learn_from(
        source, choose_positive(source.schema.labels, source.schema.counts, options.get("positive")), request, options
    )


def load(path: str | os.PathLike[str]) -> Result | MultiResult:
    """Open a model written by `save`, in this release or any earlier one."""
    from ruleproof.modelfile import storage

    return as_result(storage.load(path))
