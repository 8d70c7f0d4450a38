"""`separation` and `alternatives`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ruleproof.api import options as given
from ruleproof.api.options import SearchOptions, TableOptions
from ruleproof.errors import DataError, OptionError
from ruleproof.manual import with_options_listed
from ruleproof.runtime import runner
from ruleproof.selection.aims import solver_for
from ruleproof.selection.question import Question
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.gathering import Streaming
from ruleproof.sources.opening import open_source
from ruleproof.table.label_names import Label
from ruleproof.table.table import Kind
from ruleproof.wording import counted

if TYPE_CHECKING:
    from ruleproof.queries.alternatives import Alternatives
    from ruleproof.queries.separation import Separation


_INTERCEPTS = ("intercept", "const", "(intercept)")
_SEPARATION_SECONDS = 60.0


def opened(data: Any, target: Any, options: SearchOptions) -> tuple[RowSource, Label, Request]:
    given.check_names(options, SearchOptions)
    request = given.request(options, under_auto="basic")
    source = open_source(
        data, given.learning_roles(target, options, request), given.reading(options), given.resources(options)
    )
    return source, given.one_label(source.schema, options), request


@with_options_listed(TableOptions.__annotations__)
def separation(
    data: Any,
    target: Any = None,
    *,
    intercept: bool | None = None,
    sample_weight: Any = None,
    **options: Unpack[TableOptions],
) -> "Separation":
    """Check for complete or quasi-complete separation before logistic regression.

    `data` may also be a design matrix or a statsmodels model. An intercept is added unless the table brings its own.
    `sample_weight` gives grouped counts: a row of count 0 stands for no observation, and is left out.
    """
    from ruleproof.queries import separation as analysis

    given.check_names(options, TableOptions)
    if hasattr(data, "exog") and hasattr(data, "endog"):
        data, target, intercept = dict(zip(data.exog_names, data.exog.T, strict=True)), data.endog, bool(intercept)
    given.seconds(options.get("time_limit", _SEPARATION_SECONDS))
    roles = given.roles(target, {**options, "sample_weight": sample_weight})
    source = open_source(data, roles, given.reading(options), given.resources(options), Streaming.IF_SEVERAL)
    examples = observed = source.task(positive := given.one_label(source.schema, options)).examples(source.all_rows())
    if gaps := [examples.table.missing(column.name) for column in examples.table.columns if column.has_missing]:
        examples = examples.take(~np.any(gaps, axis=0))
    if not len(examples):
        raise DataError("every row has a missing cell; leave out the emptiest columns with --ignore")
    if intercept is None:
        table = examples.table
        intercept = not any(
            column.kind is Kind.BOOLEAN
            and (not source.schema.named or column.name.lower() in _INTERCEPTS)
            and cells.all()
            for column, cells in zip(table.columns, table.values, strict=True)
        )
    budget = given.budget(options, _SEPARATION_SECONDS)
    answer = runner.run(lambda: analysis.separation(examples, intercept, budget), budget, options.get("progress"))
    dropped = len(observed) - len(examples)
    notes = [*source.notes, *[f"dropped {counted(dropped, 'row')} with missing cells"] * bool(dropped)]
    return replace(answer, target=source.schema.target, positive=positive, notes=tuple(notes))


@with_options_listed(SearchOptions.__annotations__)
def alternatives(data: Any, target: Any = None, *, limit: int = 20, **options: Unpack[SearchOptions]) -> "Alternatives":
    """All the simplest rules, up to `limit`. Under `auto`, those of the class with the shortest exact rule."""
    from ruleproof.queries import alternatives as analysis

    limit = given.whole("the limit", limit, 1)
    if given.seeks_recall(options):
        raise OptionError("alternatives lists the simplest rules, so it takes neither --min-precision nor --max-share")
    source, positive, request = opened(data, target, options)
    budget = given.budget(options)

    def run() -> "Alternatives":
        solver = solver_for(Question.of(source, positive, replace(request, prefer="simplest")), budget)
        return analysis.alternatives(solver, limit, budget)

    return replace(
        runner.run(run, budget, options.get("progress")),
        target=source.schema.target,
        positive=positive,
        notes=tuple(source.notes),
    )
