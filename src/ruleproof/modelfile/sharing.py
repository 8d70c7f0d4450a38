"""What a model or a page keeps back, as it will be seen by people who may not see the table.

It loses the cells of single rows, the categories of columns that no rule uses, and rare categories that its own rule
does not name. A rival rule that names one of those goes too. `verify` has the table, and so finds them all again.
"""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from ruleproof.families.lookups.rule import Lookup
from ruleproof.model.evidence import Excerpt, ShownRow
from ruleproof.model.findings import Finding, LabelsOutcome, Model, findings_in, rules_in
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import uses_in
from ruleproof.model.rules.words import name_text, word_text
from ruleproof.table.aliases import NULL_WORDS, aliases_of
from ruleproof.table.schema import Schema
from ruleproof.table.table import Column

Words = Mapping[str, Collection[str | None]]  # some categories, by column
Shown = TypeVar("Shown", bound=Finding | LabelsOutcome)
_QUOTED = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")


def _named_by(rule: Rule | None) -> Iterator[tuple[str, object]]:
    """Each column with a value that it is tested for."""
    if isinstance(rule, Lookup):
        yield from (pair for row in rule.rows for pair in zip(rule.columns, row, strict=True))
    for condition in rule.conditions if rule else ():
        yield from ((condition.column, value) for value in condition.members or (condition.value,))


def _names_any(rules: Iterable[Rule | None], words: Words) -> bool:
    return any(value in words.get(name, ()) for rule in rules for name, value in _named_by(rule))


def _mentions_any(text: str, words: Words) -> bool:
    for name, column_words in words.items():
        if not column_words:
            continue
        test = re.search(rf"{re.escape(name_text(name))} (?:[!<>]?=|[<>]|(?:not )?in) (.*)", text, re.DOTALL)
        if test and any(word is not None and word_text(word) in test[1] for word in column_words):
            return True
    return False


def _needed(column: Column, rules: list[Rule]) -> set[str]:
    """The categories that the rules name, and those that decide whether another spelling stands for one of them."""
    aliases = aliases_of(column.categories)
    values = (value for rule in rules for name, value in _named_by(rule) if name == column.name)
    named = {value for value in values if isinstance(value, str)}
    taken = {alias for value in named for alias in aliases.possible.get(value, {value.casefold()})}
    return {category for category, spellings in aliases.possible.items() if spellings & taken}


def rare_and_unnamed(model: Model) -> dict[str, frozenset[str]]:
    rules = rules_in(model, with_risks=True)
    columns = model.schema.columns_by_name()
    used = {name for rule in rules for name in rule.columns}
    return {
        name: rare - _needed(columns[name], rules) if name in used else rare for name, rare in model.schema.rare.items()
    }


def _by_position(excerpt: Excerpt | None) -> Excerpt | None:
    return excerpt and replace(excerpt, rows=tuple(ShownRow(row.position, row.place) for row in excerpt.rows))


def _without_rows(shown: Shown, rare: Words) -> Shown:
    exceptions, review = shown.exceptions, shown.review
    if review is not None and review.edit is not None and _mentions_any(review.edit.text, rare):
        review = replace(review, edit=None, edit_withheld=True)
    exceptions = exceptions and replace(exceptions, excerpt=_by_position(exceptions.excerpt))
    risks = shown.risk_model
    if risks is not None and _names_any(risks.rules, rare):  # its stand-in does
        risks = replace(risks, auc=None, stand_in=None, held_out=None)
    return replace(shown, exceptions=exceptions, review=review, risk_model=risks)


def _without_private_rivals(finding: Finding, rare: Words) -> Finding:
    classes = finding.classes and tuple(
        _without_private_rivals(tried, rare) for tried in finding.classes if not _names_any([tried.rule], rare)
    )
    tradeoff = tuple(point for point in finding.tradeoff if not _names_any([point.rule, point.stand_in], rare))
    witness = finding.witness and replace(finding.witness, excerpt=_by_position(finding.witness.excerpt))
    return replace(_without_rows(finding, rare), classes=classes, tradeoff=tradeoff, witness=witness, steps=())


def _every_rule(finding: Finding) -> Iterator[Rule]:
    every_rule = [finding.rule, *(rule for point in finding.tradeoff for rule in (point.rule, point.stand_in))]
    yield from (rule for rule in every_rule if rule is not None)
    for tried in finding.classes or ():
        yield from _every_rule(tried)


def _without_remarks_on(finding: Finding, withheld: Words) -> Finding:
    classes = finding.classes and tuple(_without_remarks_on(tried, withheld) for tried in finding.classes)
    remarks = tuple(remark for remark in finding.remarks if not _mentions_any(remark, withheld))
    return replace(finding, classes=classes, remarks=remarks)


def _withholding(column: Column, words: Collection[str | None], rules: list[Rule]) -> Column:
    """Where letter case matters to a prefix, the other spelling of that prefix stays to show it."""
    if not words:
        return column
    if column.levels:
        places = {level: at for at, level in enumerate(sorted(column.levels))}
        return column._replace(levels=(), withheld=True, level_order=tuple(places[level] for level in column.levels))
    kept = [category for category in column.categories if category not in words]
    for prefix in uses_in(condition for rule in rules for condition in rule.conditions)[column.name].prefixes:
        starts = {word[: len(prefix)] for word in words if word is not None}
        kept += sorted(start for start in starts if start != prefix and start.casefold() == prefix.casefold())
    return column._replace(categories=tuple(dict.fromkeys(kept)), withheld=True)


def _quotes_only_names(note: str, schema: Schema) -> bool:
    """A note that quotes anything else is taken to quote a cell."""
    names = {*schema.names, *map(str, schema.labels)}
    with suppress(SyntaxError, ValueError):
        return all(ast.literal_eval(quoted) in names for quoted in _QUOTED.findall(note))
    return False


def _with_findings(model: Model, findings: list[Finding]) -> Model:
    if isinstance(model, LabelsOutcome):
        return replace(model, labels=tuple(findings))
    return replace(model, **{key: getattr(findings[0], key) for key in Finding.__dataclass_fields__})


def to_share(model: Model) -> Model:
    schema, rare = model.schema, rare_and_unnamed(model)
    findings = [_without_private_rivals(finding, rare) for finding in findings_in(model)]
    rules = [rule for finding in findings for rule in _every_rule(finding)]
    rules += model.risk_model.rules if model.risk_model else []
    used = {name for rule in rules for name in rule.columns}
    withheld: dict[str, Collection[str | None]] = {}
    for column in schema.columns:
        if column.name not in used and column.words:
            is_missing = {None, *schema.reading.for_column(column.name).missing}  # as a category, it tells how to read
            withheld[column.name] = set(column.levels) or set(column.categories) - is_missing
        elif column.name in rare:
            withheld[column.name] = rare[column.name].difference(schema.reading.missing, NULL_WORDS)
    columns = tuple(
        _withholding(column, withheld[column.name], rules) if column.name in withheld else column
        for column in schema.columns
    )
    model = _with_findings(model, [_without_remarks_on(finding, withheld) for finding in findings])
    model = replace(model, remarks=tuple(remark for remark in model.remarks if not _mentions_any(remark, withheld)))
    notes = tuple(note for note in model.notes if _quotes_only_names(note, schema))
    return replace(_without_rows(model, rare), schema=replace(schema, columns=columns, rare={}), notes=notes)
