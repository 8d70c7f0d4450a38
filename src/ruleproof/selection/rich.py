"""The rich conditions to search: all of them where they are few, and otherwise the most promising."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from ruleproof import limits
from ruleproof.errors import OptionError
from ruleproof.features.derivable import derived_in, every_derived, every_derived_in, is_redundant
from ruleproof.model.classes import Derived, DerivedConditions, Restrictions, RuleClass
from ruleproof.model.rules import Rule
from ruleproof.model.rules.quantities import CALENDAR, Derivation, Quantity, is_plain_number
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.runtime.policy import POLICY
from ruleproof.selection import sampling, screening
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.labelled import Labelled
from ruleproof.selection.question import Question
from ruleproof.selection.readability import earns_its_place
from ruleproof.selection.screening import Saving
from ruleproof.selection.sparse_screening import most_telling_needles
from ruleproof.selection.wide_tables import most_telling_columns
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch
from ruleproof.table.table import Column, Table

_MOST_CELLS = 3_000_000  # of derived values on a first core
_FIRST_CORE = 4000
_FEWEST_COLUMNS = 30  # that are screened in pairs, however short the time
_MOST_COLUMNS = 300
_CANDIDATES_A_PAIR = 3
_MOST_PREFIXES = 5000  # beyond the pairs


def _zeros_in(table: Table, names: Iterable[str]) -> Counter[str]:
    """The rows on which each column is 0 or below."""
    return Counter({name: int(np.count_nonzero(table.cells(name).astype(float) <= 0)) for name in names})


def _zeros_in_batch(names: Iterable[str], batch: Batch) -> Counter[str]:
    return _zeros_in(batch.table, names)


def _over_denominators(zeros: Counter[str], names: Iterable[str], rows: int) -> DerivedConditions:
    denominators = frozenset(name for name in names if zeros[name] * limits.ZERO_DENOMINATORS_ONE_IN <= rows)
    return DerivedConditions(denominators=denominators, with_zeros=frozenset(filter(zeros.get, denominators)))


def _denominators(source: RowSource, names: Collection[str], budget: Budget | None) -> DerivedConditions:
    """Those of these columns that ratios may divide by, with nothing derived yet. Raises TimeUp on a streamed table."""
    if not names:
        return DerivedConditions()
    parts = source.narrowed(names).map(partial(_zeros_in_batch, names), None if source.in_memory else budget)
    return _over_denominators(sum(parts, Counter()), names, source.rows)


def _undirected(columns: Iterable[Column], restrictions: Restrictions) -> list[Column]:
    return [column for column in columns if column.name not in restrictions.directed]


def _in_cells(source: RowSource, columns: Sequence[Column], most: int) -> list[Derived] | None:
    """None if there are more than so many, which the first rows often show, or if the table is streamed."""
    if not source.schema.has_contents:
        return []
    if not source.in_memory:
        return None
    for rows in (_FIRST_CORE, source.rows):
        if len(found := list(islice(every_derived_in(source.first_rows(rows).table, columns), most + 1))) > most:
            return None
    return found


def every_condition(
    source: RowSource, restrictions: Restrictions, budget: Budget, *, new_rows: Table | None = None
) -> DerivedConditions | None:
    """None if they are too many to search. With `new_rows`, those on their categories too."""
    columns = _undirected(source.schema.columns if new_rows is None else new_rows.columns, restrictions)
    if len(columns) > _MOST_COLUMNS or source.schema.untried_columns:
        return None
    most = min(limits.DERIVED, _MOST_CELLS // min(source.rows, _FIRST_CORE))
    numbers = [column.name for column in columns if is_plain_number(column)]
    if len(list(islice(every_derived(columns, ()), most + 1))) > most:
        return None
    if (in_cells := _in_cells(source, columns, most)) is None:
        return None
    try:
        rich = _denominators(source, numbers if len(numbers) > 1 else (), budget)
    except TimeUp:
        return None
    derived = (*in_cells, *every_derived(columns, rich.denominators))
    return replace(rich, derived=derived) if len(derived) <= most else None


def _spread(table: Table, column: Column) -> float:
    cells = table.cells(column.name).astype(float)
    with np.errstate(all="ignore"):
        return float(np.std(cells[cells == cells])) if (cells == cells).any() else 0.0


def _is_commensurate(derived: Derived, spreads: Mapping[str, float]) -> bool:
    """Years less dollars mean nothing, though they may pick out the rows where the dollars are 0."""
    if derived.derived is not Derivation.DIFFERENCE or derived.column not in spreads:
        return True
    least, most = sorted(spreads[name] for name in derived.columns)
    return most <= POLICY.most_spread_ratio * least


def _screened(
    rows: Labelled, mdl: DescriptionLength, restrictions: Restrictions, budget: Budget
) -> dict[Derived, Saving]:
    """Each with its saving, the best first. Ratios are by columns that are mostly above 0 on these rows."""
    affordable_pairs = budget.most_work / costs.SCREENING_A_CELL / screening.FEWEST_ROWS / _CANDIDATES_A_PAIR
    most_columns = max(_FEWEST_COLUMNS, min(_MOST_COLUMNS, math.isqrt(int(2 * affordable_pairs))))
    table = rows.table.only(most_telling_columns(rows, most_columns, budget))
    rows = rows._replace(table=replace(table, contents={}))  # which are screened apart
    columns = _undirected(rows.table.columns, restrictions)
    numbers = [column.name for column in columns if is_plain_number(column)]
    denominators = _over_denominators(_zeros_in(rows.table, numbers), numbers, rows.table.rows).denominators
    every = list(islice(every_derived(columns, denominators), 2 * len(columns) ** 2 + _MOST_PREFIXES))
    listed, few = frozenset(every), rows.sampled(screening.FEWEST_ROWS).table
    spreads = {column.name: _spread(rows.table, column) for column in columns if is_plain_number(column)}
    candidates = [
        derived for derived in every if _is_commensurate(derived, spreads) and not is_redundant(derived, listed, few)
    ]
    return screening.savings_of(candidates, rows, mdl, budget) if candidates else {}


def _allowed(source: RowSource, derived: Sequence[Derived], budget: Budget | None) -> DerivedConditions:
    """Less the ratios by a column that is too often 0 or below, or that there is no time to check."""
    names = {value.columns[-1] for value in derived if value.derived is Derivation.RATIO}
    try:
        rich = _denominators(source, names, budget and budget.child(POLICY.screening))
    except TimeUp:
        rich = DerivedConditions()
    allowed = (value for value in derived if value.derived is not Derivation.RATIO or value.other in rich.denominators)
    return replace(rich, derived=tuple(allowed), untried=True)


def _of_the_time(derived: Derived, table: Table, time: str | None) -> Derived:
    """Where a part of another date is always that of the table's time, the latter is the likelier cause."""
    if time is None or time not in table.index or not isinstance(derived, Quantity) or derived.derived not in CALENDAR:
        return derived
    own = derived._replace(column=time)
    return own if own.suits(table.column) and np.array_equal(own.cells(table), derived.cells(table)) else derived


def _needles(rows: Labelled, budget: Budget) -> list[Derived]:
    if not rows.table.contents:
        return []
    with budget.child(POLICY.sparse_screening) as looking:
        return list(most_telling_needles(rows, POLICY.needles_kept, looking))


def promising(
    source: RowSource, rows: Examples, labels: Array, mdl: DescriptionLength, request: Request, budget: Budget
) -> DerivedConditions | None:
    """For a search of short rules on these rows: sets, and whatever derived values promise to pay for themselves."""
    if request.conditions == "basic":
        return None
    labelled = Labelled.of(rows, labels, mdl)
    needles = _needles(labelled, budget)
    with budget.child(POLICY.screening) as looking:
        savings = _screened(labelled, mdl, request.restrictions, looking)
        # Bands are as plain as numbers, and may matter only beside a word.
        hopeful = [
            derived for derived, saving in savings.items() if saving.nats > 0 or derived.derived is Derivation.BAND
        ]
        promised = hopeful[: POLICY.derived_kept_for_auto]
        paying = [derived for derived in promised if earns_its_place(derived, savings[derived], looking)]
    paying = list(
        dict.fromkeys(_of_the_time(derived, rows.table, source.schema.relations.time_name) for derived in paying)
    )
    in_use = (derived for derived in request.in_use if set(derived.columns) <= rows.table.index.keys())
    return _allowed(source, list(dict.fromkeys([*in_use, *needles, *paying])), budget)


def around(rule: Rule, question: Question, budget: Budget, others: Sequence[Derived] = ()) -> Question:
    """The question over rich conditions that include the rule's, and these others."""
    used = tuple(dict.fromkeys(filter(None, map(derived_in, rule.conditions))))
    every = every_condition(question.source, question.request.restrictions, budget)
    if every is not None and set(used) <= {
        *every.derived,
        *(each.swapped for each in every.derived if isinstance(each, Quantity)),
    }:
        return question.over(every)
    return question.over(_allowed(question.source, tuple(dict.fromkeys([*used, *others])), None))


def with_conditions(question: Question, budget: Budget) -> Question:
    """The question over the conditions that it asks for."""
    source, request = question.source, question.request
    if request.conditions == "basic":
        return question
    if (every := every_condition(source, request.restrictions, budget)) is not None:
        return question.over(every)
    rows = question.task.examples(sampling.sample_by_label(source, request.seed, budget).batch)
    mdl = DescriptionLength.of(rows)
    labelled = Labelled.of(rows, rows.labels, mdl)
    needles = _needles(labelled, budget)
    with budget.child(POLICY.screening) as looking:
        savings = _screened(labelled, mdl, request.restrictions, looking)
    best = list(savings)[: POLICY.derived_kept_for_a_class]
    return question.over(_allowed(source, list(dict.fromkeys([*request.in_use, *needles, *best])), budget))


def for_new_rows(rule_class: RuleClass, source: RowSource, rows: Table | None, budget: Budget) -> RuleClass:
    """To say that all fitting rules agree on a row, every condition must be tried, on its categories too."""
    restrictions = Restrictions(None, rule_class.increasing, rule_class.decreasing)
    rich = None if source.schema.has_contents else every_condition(source, restrictions, budget, new_rows=rows)
    if rich is None:
        raise OptionError(
            "this table has too many rich conditions to ask whether all rules agree; use --conditions basic"
        )
    return replace(rule_class, rich=rich)
