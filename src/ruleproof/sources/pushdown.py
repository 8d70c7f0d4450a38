"""Letting DuckDB do the scan, where stored numbers make its answers exactly those of the rule itself."""

from typing import NamedTuple

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError
from ruleproof.model.rules import Dnf, Rule
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import compares_as_floats
from ruleproof.sources.parts import Parts
from ruleproof.sources.stored_numbers import ROW_NUMBER, ParquetFile, Stored
from ruleproof.sources.streaming import Runner, StreamSource
from ruleproof.sources.task import LISTED_EXCEPTIONS, BinaryTask, Tally
from ruleproof.table.batches import Reading
from ruleproof.table.casting import missing_marks
from ruleproof.table.column_names import is_named_like_identifier
from ruleproof.table.counters import FIRST_NUMBERS, is_named_like_counter
from ruleproof.table.examples import Examples
from ruleproof.table.label_names import spelling_key
from ruleproof.table.labels import LabelCount, LabelCounts
from ruleproof.table.numbers import Array, Number, number_text
from ruleproof.table.options import ReadOptions
from ruleproof.table.roles import Labelling, Roles
from ruleproof.table.survey import Survey, stored_profile

_MOST_LITERALS = 300
_COUNTER_HEAD = 5  # rows, by which a column that may count them is told


def plain_columns(parts: Parts) -> dict[str, Stored]:
    """Those that every file stores alike, as plain numbers."""
    if not parts.are_parquet:
        return {}
    stored = [{(name, column.stored) for name, column in file.plain.items()} for file in parts.files]
    return dict(set.intersection(*stored))


def _label_counts(file: ParquetFile, target: str) -> LabelCounts | None:
    query = f"SELECT c0, count(*), min({ROW_NUMBER}) FROM rows GROUP BY 1 ORDER BY 1 LIMIT {limits.CATEGORIES + 1}"
    labels, counts, firsts = file.query(query, [target])
    if np.ma.is_masked(labels):
        return None
    labels = labels.astype(bool) if file.plain[target].stored is Stored.BOOLEAN else labels
    found = map(LabelCount, labels.tolist(), counts.tolist(), (firsts + file.first).tolist())
    return LabelCounts({spelling_key(spelled.label): spelled for spelled in found})


def _number_survey(file: ParquetFile, names: list[str], target: str) -> Survey | None:
    """None if a label is missing or a number is not finite, for the general survey to deal with."""
    facts = file.footer_facts()
    for name in set(names) - facts.keys():
        found = file.query("SELECT min(c0)::DOUBLE, max(c0)::DOUBLE, count(c0) FROM rows", [name])
        low, high, present = (np.ma.filled(cells, 0)[0] for cells in found)
        facts[name] = float(low), float(high), int(present)
    labels = _label_counts(file, target)
    if labels is None or not np.isfinite(list(facts.values())).all():
        return None
    profiles = {}
    for name in names:
        low, high, present = facts[name]
        floats = file.plain[name].stored is Stored.DOUBLE
        if (binary := {low, high} <= {0, 1}) and floats:
            binary = not len(file.query("SELECT 1 FROM rows WHERE c0 NOT IN (0, 1) LIMIT 1", [name])[0])
        profiles[name] = stored_profile(file.rows, present, binary=binary, floats=floats)
    return Survey(profiles, labels)


def _may_count_rows(file: ParquetFile, names: list[str]) -> set[str]:
    heads = file.query(f"SELECT * EXCLUDE ({ROW_NUMBER}) FROM rows LIMIT {_COUNTER_HEAD}", names)
    counts = [list(range(first, first + min(file.rows, _COUNTER_HEAD))) for first in FIRST_NUMBERS]
    return {name for name, head in zip(names, heads, strict=True) if head.tolist() in counts}


def quick_survey(runner: Runner, names: list[str], roles: Roles, options: ReadOptions) -> Survey | None:
    """Of the labels, and of those columns that hold plain numbers. None where only the general one will do."""
    plain, target = plain_columns(runner.parts), str(roles.target)
    if runner.distributed or roles.weight is not None or missing_marks(options.missing) or options.missing_in:
        return None
    if plain.get(target) is not Stored.WHOLE and (plain.get(target) is not Stored.BOOLEAN or _lists_truth(options)):
        return None
    names = [name for name in names if name in plain and name not in roles.categorical]
    names = [name for name in names if not is_named_like_identifier(name)]
    if roles.leave_out_counters and names:
        counters = _may_count_rows(runner.parts.files[0], names)
        names = [name for name in names if name not in counters and not is_named_like_counter(name)]
    runner.start_pass()
    surveys = [found for file in runner.parts.files if (found := _number_survey(file, names, target)) is not None]
    return sum(surveys[1:], surveys[0]) if len(surveys) == len(runner.parts.files) else None


def _lists_truth(options: ReadOptions) -> bool:
    return any(word.lower() in ("true", "false") for word in options.missing)


def _literal(number: Number) -> str:
    """With an exponent DuckDB reads a double, and would otherwise round through DECIMAL."""
    text = number_text(number)
    return f"{text}e0" if "." in text and "e" not in text else text


def _condition_sql(condition: Condition, name: str) -> str:
    """It is never NULL."""
    if condition.op in (Op.MISSING, Op.PRESENT):
        return f"({name} IS NULL)" if condition.op is Op.MISSING else f"({name} IS NOT NULL)"
    if condition.op in (Op.TRUE, Op.FALSE):
        test = f"{name} = {1 if condition.op is Op.TRUE else 0}"
    else:
        test = f"{name} {condition.op} {_literal(condition.threshold)}"
    return f"({name} IS NULL OR {test})" if condition.or_missing else f"({name} IS NOT NULL AND {test})"


class _Scan(NamedTuple):
    terms: list[str]
    positive: str
    columns: list[str]

    @property
    def accepted(self) -> str:
        return f"({' OR '.join(self.terms) or 'FALSE'})"

    @property
    def wrong(self) -> str:
        return f"{self.accepted} <> {self.positive}"


class DuckSource(StreamSource):
    def __init__(self, runner: Runner, labelling: Labelling, reading: Reading) -> None:
        super().__init__(runner, labelling, reading)
        self._stamps = runner.parts.stamps()
        self._last_tally: tuple[Rule, BinaryTask, Tally] | None = None

    def _scan(self, rule: Rule, task: BinaryTask) -> _Scan | None:
        """The rule and the labels in SQL, where its answers are exact."""
        if not isinstance(rule, Dnf) or not rule.is_basic or rule.size.literals > _MOST_LITERALS:
            return None
        if not set(rule.columns) <= plain_columns(self.runner.parts).keys() or task.label >= len(self.schema.labels):
            return None
        if any(column.categories for column in self.schema.columns if column.name in rule.columns):
            return None
        if not compares_as_floats(rule):
            return None
        columns = [*rule.columns, self.schema.target]
        names = {name: f"c{at}" for at, name in enumerate(columns)}
        terms = [
            " AND ".join(_condition_sql(condition, names[condition.column]) for condition in term) or "TRUE"
            for term in rule.terms
        ]
        test = f"{names[self.schema.target]} {'<>' if task.inverted else '='} {int(self.schema.labels[task.label])}"
        return _Scan([f"({term})" for term in terms], f"({test})", columns)

    def _wrong_positions(self, scan: _Scan, most: int) -> Array:
        """The first so many."""
        wrong = np.zeros(0, np.int64)
        for file in self.runner.parts.files:
            if len(wrong) < most:
                query = f"SELECT {ROW_NUMBER} FROM rows WHERE {scan.wrong} LIMIT {most - len(wrong)}"
                wrong = np.append(wrong, np.asarray(file.query(query, scan.columns)[0], np.int64) + file.first)
        return wrong

    def mistakes(self, rule: Rule, task: BinaryTask, most: int, budget: Budget | None = None) -> Examples:
        if (scan := self._scan(rule, task)) is None:
            return super().mistakes(rule, task, most, budget)
        if budget is not None:
            budget.check()
        tally = self.tally(rule, task)
        are_listed = len(tally.wrong) >= min(most, tally.mistakes)
        return task.examples(self.fetch(tally.wrong[:most] if are_listed else self._wrong_positions(scan, most)))

    def tally(self, rule: Rule, task: BinaryTask) -> Tally:
        """Only the rows that the rule accepts are grouped. The survey has counted each label, which gives the rest."""
        if (scan := self._scan(rule, task)) is None:
            return super().tally(rule, task)
        if self._last_tally is not None and self._last_tally[:2] == (rule, task):
            return self._last_tally[2]
        rows = np.zeros((2, 2), np.int64)  # by label, and by whether they are accepted
        coverage = np.zeros((len(scan.terms), 2), np.int64)
        self.runner.start_pass()
        for file in self.runner.parts.files:
            groups = ", ".join([scan.positive, *scan.terms])
            query = f"SELECT {groups}, count(*) FROM rows WHERE {scan.accepted} GROUP BY ALL"
            labels, *fired, counts = map(np.asarray, file.query(query, scan.columns))
            rows[:, 1] += counts[~labels].sum(), counts[labels].sum()
            for at, covered in enumerate(fired):
                coverage[at] += counts[covered].sum(), counts[covered & labels].sum()
        if self.runner.parts.stamps() != self._stamps:
            raise DataError(f"{self.runner.parts.files[0].name} changed while it was being read")
        of_label = self.rows_of(task)
        positives = self.rows - of_label if task.inverted else of_label
        rows[:, 0] = np.array([self.rows - positives, positives]) - rows[:, 1]
        wrong = self._wrong_positions(scan, LISTED_EXCEPTIONS) if rows[0, 1] or rows[1, 0] else np.zeros(0, np.int64)
        row_weights = np.ceil(task.factors[::-1] if task.inverted else task.factors).astype(np.int64)
        self._last_tally = rule, task, Tally(rows, rows * row_weights[:, None], coverage, wrong)
        return self._last_tally[2]
