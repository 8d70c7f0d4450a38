"""Letting DuckDB do the scan, where stored numbers make its answers exactly those of the rule itself."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ruleproof.model.rules import Dnf, Rule
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.runtime.budget import Budget
from ruleproof.sources.parts import POSITION, ParquetFile
from ruleproof.sources.streaming import Runner, StreamSource
from ruleproof.sources.task import LISTED_EXCEPTIONS, BinaryTask, Tally
from ruleproof.table.examples import Examples
from ruleproof.table.labels import LabelCounts, label_key
from ruleproof.table.numbers import EXACT_FLOAT
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import number_profile
from ruleproof.table.raw import RawTable
from ruleproof.table.readers.records import INTEGER_TYPES, quoted, sql_literal
from ruleproof.table.roles import Roles, feature_names
from ruleproof.table.survey import Survey, survey

_WHOLE = INTEGER_TYPES | {"BOOLEAN"}
_MOST_LITERALS = 300
_FETCHED_ONE_BY_ONE = 20


def _stored_as(runner: Runner, name: object, types: set[str]) -> bool:
    found = {file.types.get(str(name)) for file in runner.parts.files}
    return len(found) == 1 and found <= types


def _number_survey(file: ParquetFile, names: list[str], target: str) -> Survey | None:
    """None if a label is missing or a number is not finite, for the general survey to deal with."""
    facts = file.footer_facts()
    for name in set(names) - facts.keys():
        query = f"SELECT min({quoted(name)})::DOUBLE, max({quoted(name)})::DOUBLE, count({quoted(name)}) FROM rows"
        low, high, present = (np.ma.filled(cells, 0)[0] for cells in file.query(query, [name]).values())
        facts[name] = float(low), float(high), int(present)
    labels, counts = file.query(
        f"SELECT {quoted(target)}, count(*) FROM rows GROUP BY 1 ORDER BY 1 LIMIT 10001", [target]
    ).values()
    if np.ma.is_masked(labels) or not np.isfinite(list(facts.values())).all():
        return None
    profiles = {}
    for name in names:
        low, high, present = facts[name]
        if (binary := {low, high} <= {0, 1}) and file.types[name] not in _WHOLE:
            binary = not len(
                next(
                    iter(file.query(f"SELECT 1 FROM rows WHERE {quoted(name)} NOT IN (0, 1) LIMIT 1", [name]).values())
                )
            )
        profiles[name] = number_profile(file.rows, present < file.rows, binary)
    return Survey(
        profiles,
        LabelCounts(
            {label_key(label): (label, count) for label, count in zip(labels.tolist(), counts.tolist(), strict=True)}
        ),
    )


def quick_survey(runner: Runner, head: RawTable, roles: Roles, options: ReadOptions) -> tuple[Survey, set[str]] | None:
    """The survey, and the columns that hold plain numbers. None where only the general one will do."""
    if (
        runner.distributed
        or roles.weight is not None
        or options.missing != ReadOptions().missing
        or not _stored_as(runner, roles.target, _WHOLE)
    ):
        return None
    every, target = feature_names(head, roles), str(roles.target)
    names = [name for name in every if name not in roles.categorical and _stored_as(runner, name, _WHOLE | {"DOUBLE"})]
    runner.start_pass()
    surveys = [found for file in runner.parts.files if (found := _number_survey(file, names, target)) is not None]
    if len(surveys) < len(runner.parts.files):
        return None
    found = sum(surveys[1:], surveys[0])
    if len(names) < len(every):
        rest = runner.total(partial(survey, roles=replace(roles, ignore=(*roles.ignore, *names)), options=options))
        found = replace(found, profiles={name: (found.profiles | rest.profiles)[name] for name in every})
    return found, set(names)


def _condition_sql(condition: Condition) -> str:
    """On a column of stored numbers or truth values. It is never NULL."""
    name = quoted(condition.column)
    if condition.op in (Op.MISSING, Op.PRESENT):
        return f"({name} IS NULL)" if condition.op is Op.MISSING else f"({name} IS NOT NULL)"
    if condition.op in (Op.TRUE, Op.FALSE):
        test = f"{name} = {1 if condition.op is Op.TRUE else 0}"
    else:
        test = f"{name} {condition.op} {sql_literal(condition.threshold)}"
    return f"({name} IS NULL OR {test})" if condition.or_missing else f"({name} IS NOT NULL AND {test})"


class _Scan(NamedTuple):
    terms: list[str]
    positive: str

    @property
    def wrong(self) -> str:
        return f"({' OR '.join(self.terms) or 'FALSE'}) <> {self.positive}"


class DuckSource(StreamSource):
    plain: set[str]
    _last_tally: tuple[Rule, BinaryTask, Tally] | None = None
    _scanned = False

    def _scan(self, rule: Rule, task: BinaryTask) -> _Scan | None:
        """The rule and the labels in SQL, where its answers are exact."""
        if not isinstance(rule, Dnf) or rule.size.literals > _MOST_LITERALS or not set(rule.columns) <= self.plain:
            return None
        thresholds = [condition.threshold for condition in rule.conditions if condition.value is not None]
        if any(abs(number) >= EXACT_FLOAT / 2 for number in thresholds) or task.label >= len(self.schema.labels):
            return None
        terms = [f"({' AND '.join(map(_condition_sql, term)) or 'TRUE'})" for term in rule.terms]
        label = sql_literal(self.schema.labels[task.label])
        return _Scan(terms, f"({quoted(self.schema.target)} {'<>' if task.inverted else '='} {label})")

    def mistakes(self, rule: Rule, task: BinaryTask, most: int, budget: Budget | None = None) -> Examples:
        if (scan := self._scan(rule, task)) is None:
            return super().mistakes(rule, task, most, budget)
        # A first rule is wrong early, but a later one is likely right, and counting its rows then saves a pass.
        if self._scanned and (tally := self.tally(rule, task)).mistakes <= _FETCHED_ONE_BY_ONE:
            return task.examples(self.fetch(tally.wrong))
        self._scanned = True
        self.runner.start_pass()

        def found() -> Iterator[Examples]:
            for file in self.runner.parts.files:
                if budget is not None:
                    budget.check()
                yield task.examples(self.read(file.select(f"{scan.wrong} LIMIT {most}", self.runner.parts.places)))

        return self._gather(found(), most)

    def tally(self, rule: Rule, task: BinaryTask) -> Tally:
        if (scan := self._scan(rule, task)) is None:
            return super().tally(rule, task)
        if self._last_tally is not None and self._last_tally[:2] == (rule, task):
            return self._last_tally[2]
        columns = [*rule.columns, self.schema.target]
        rows = np.zeros((2, 2), np.int64)
        coverage = np.zeros((len(scan.terms), 2), np.int64)
        wrong = np.zeros(0, np.int64)
        self.runner.start_pass()
        for file in self.runner.parts.files:
            query = f"SELECT {', '.join([scan.positive, *scan.terms])}, count(*) FROM rows GROUP BY ALL"
            labels, *fired, counts = map(np.asarray, file.query(query, columns).values())
            accepted = np.any([np.zeros(len(labels), bool), *fired], axis=0)
            np.add.at(rows, (labels.astype(int), accepted.astype(int)), counts)
            for at, covered in enumerate(fired):
                coverage[at] += counts[covered].sum(), counts[covered & labels].sum()
            if (labels != accepted).any() and len(wrong) < LISTED_EXCEPTIONS:
                query = f"SELECT {quoted(POSITION)} FROM rows WHERE {scan.wrong} LIMIT {LISTED_EXCEPTIONS}"
                wrong = np.append(wrong, file.query(query, columns)[POSITION] + file.first)
        row_weights = np.ceil(task.factors[::-1] if task.inverted else task.factors).astype(np.int64)
        self._last_tally = rule, task, Tally(rows, rows * row_weights[:, None], coverage, wrong[:LISTED_EXCEPTIONS])
        return self._last_tally[2]
