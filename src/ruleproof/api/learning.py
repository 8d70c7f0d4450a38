"""`learn` and `load`."""

import os
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Unpack

from ruleproof import limits
from ruleproof.api import options as given
from ruleproof.api.findings import finding_of, with_risk_model
from ruleproof.api.labels import check_suits_several_labels, labels_finding_of
from ruleproof.api.options import LearnOptions
from ruleproof.api.result import MultiResult, Result, as_result, fresh_result
from ruleproof.errors import OptionError
from ruleproof.manual import with_options_listed
from ruleproof.model.findings import Finding, LabelsFinding, findings_in, has_rule
from ruleproof.queries.steps import check_has_steps, steps_of
from ruleproof.runtime import runner
from ruleproof.runtime.budget import Budget
from ruleproof.selection.aims import recommend_with_risks
from ruleproof.selection.grading import risk_model_for_labels
from ruleproof.selection.labels import recommend_for_labels
from ruleproof.selection.question import Question
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.targets import possible_names
from ruleproof.table.label_names import Label
from ruleproof.table.labels import choose_positive
from ruleproof.table.roles import Numbers


def _notes(finding: Finding | LabelsFinding, source: RowSource) -> Iterator[str]:
    yield from source.notes
    used = {name for each in findings_in(finding) if each.rule is not None for name in each.rule.columns}
    for name in source.schema.row_numbers:
        if name in used:
            yield f"the rule uses column {name!r}, which looks like an identifier; consider --ignore"
    if isinstance(finding, Finding) and not finding.positives:
        yield f"no row has the positive label {finding.positive!r}"


def _one_label(source: RowSource, positive: Label, request: Request, budget: Budget) -> Finding:
    found = recommend_with_risks(Question.of(source, positive, request), budget)
    finding = with_risk_model(finding_of(found, positive, request), found.risk_model)
    return replace(finding, interrupted=budget.interrupted, cut_short=finding.cut_short or budget.clock_ran_out)


def _each_label(source: RowSource, request: Request, budget: Budget) -> LabelsFinding:
    check_suits_several_labels(source.schema, request)
    answers = recommend_for_labels(source, request, budget)
    whole = labels_finding_of(answers, source, request)
    if not whole.complete and has_rule(whole):
        risks = risk_model_for_labels(source, request, whole, answers.learned, budget)
        whole = replace(whole, risk_model=risks)
    labels = tuple(replace(finding, interrupted=budget.interrupted) for finding in whole.labels)
    return replace(whole, labels=labels, cut_short=whole.cut_short or budget.clock_ran_out)


def learn_from(
    source: RowSource, positive: Label | None, request: Request, options: Mapping[str, Any], kept: str | None = None
) -> Result | MultiResult:
    budget, notes = given.budget(options), list[str]()

    def search() -> Finding | LabelsFinding:
        if positive is None:
            return _each_label(source, request, budget)
        if kept is not None:
            from ruleproof.api.keeping import extended

            finding, notes[:] = extended(kept, source, positive, request, budget)
            return finding
        finding = _one_label(source, positive, request, budget)
        if not options.get("steps") or request.rule_class is None:
            return finding
        problem = Question.of(source, positive, request).problem(request.rule_class)
        return replace(finding, steps=steps_of(problem, finding.rule, given.budget(options)))

    with ThreadPoolExecutor(1) as pool:
        # The caller may change an array once this returns, so a table in memory is digested now, beside the search.
        digesting = pool.submit(source.fingerprint) if source.in_memory and budget.jobs > 1 else None
        finding = runner.run(search, budget, options.get("progress"))
    return fresh_result(finding, source, [*_notes(finding, source), *notes], digesting.result() if digesting else None)


@with_options_listed(LearnOptions.__annotations__)
def learn(data: Any, target: Any = None, **options: Unpack[LearnOptions]) -> Result | MultiResult:
    """Find the simplest rule of a class that fits every row, or show that none does.

    `data` is a path, a data frame, an array, a DuckDB relation or a Dask frame. `target` is the label column's name
    (by default the last) or the labels themselves. More than two labels and no `positive` give an if / else-if list.
    Ctrl-C returns the best answer so far.

    The options follow. Where one names a column, a list names several, and `sample_weight` may be the weights.
    """
    return learn_with(data, target, options, as_estimator=False)


def _for_steps(options: LearnOptions) -> LearnOptions:
    other_aims = ("keep", "best_fit", "max_errors", "min_precision", "max_share")
    if any(options.get(name) for name in other_aims) or options.get("prefer", "specific") != "specific":
        raise OptionError("--steps ends in the specific rule that fits exactly, so it takes no other aim")
    options = {**options, "prefer": "specific"}
    check_has_steps(given.request(options).rule_class)
    return options


def opened_to_learn(
    data: Any,
    target: Any,
    request: Request,
    options: Mapping[str, Any],
    names: Collection[str] = (),
    *,
    as_estimator: bool = False,
) -> RowSource:
    """`names` are columns that must be read, even of a large sparse table."""
    roles = given.learning_roles(target, options, request)
    if as_estimator:
        roles = replace(roles, leave_out_counters=False)
    elif options.get("positive") is None:
        roles = replace(roles, numbers=Numbers.REFUSED)
    return given.opened_to_search(data, roles, request, options, names)


def learn_with(data: Any, target: Any, options: LearnOptions, *, as_estimator: bool) -> Result | MultiResult:
    """An estimator is given the features and the classes that someone chose, so neither is doubted."""
    given.check_names(options, LearnOptions)
    kept = None
    if options.get("keep") is not None:
        from ruleproof.api.keeping import kept_text  # late, as it loads the parser

        kept, label_kept = kept_text(options["keep"])
        options = {**options, "positive": label_kept} if options.get("positive") is None else options
    options = _for_steps(options) if options.get("steps") else options
    request = given.request(options)
    if request.rule_class is not None and request.rule_class.implies_best_fit and request.max_errors is None:
        request = replace(request, best_fit=True)
    source = opened_to_learn(
        data, target, request, options, possible_names(kept) if kept else (), as_estimator=as_estimator
    )
    if options.get("steps") and source.rows > limits.STEPPED_ROWS:
        raise OptionError(f"--steps is for a table of up to {limits.STEPPED_ROWS} rows, and this has {source.rows:,}")
    if kept is not None or options.get("steps"):
        return learn_from(source, given.one_label(source.schema, options), request, options, kept)
    positive = choose_positive(source.schema.labels, source.schema.counts, options.get("positive"))
    return learn_from(source, positive, request, options)


def load(path: str | os.PathLike[str]) -> Result | MultiResult:
    """Open a model written by `save`, in this release or any earlier one."""
    from ruleproof.modelfile import storage

    return as_result(storage.load(path))
