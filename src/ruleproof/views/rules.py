"""What a family needs to lay out a rule, with the rows that each part covers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

from ruleproof.errors import listing
from ruleproof.model.amounts import Amount
from ruleproof.model.classes import family_of
from ruleproof.model.findings import Confusion, Finding, LabelsOutcome, deciding
from ruleproof.model.row_sets import Among, Rows
from ruleproof.model.rules import Rule
from ruleproof.model.rules.words import target_text
from ruleproof.table.schema import Schema
from ruleproof.table.table import Table
from ruleproof.views.blocks import Block, Grid, Line
from ruleproof.views.shares import Share, is_weighted, shares_of
from ruleproof.wording import figure, rate

Form = TypeVar("Form", bound=Rule)
PartRow = tuple[str, str, str, str]


def unsettled_rows(finding: Finding) -> Share:
    """The rows that no part settles, of a rule whose parts never settle the same row."""
    whole, parts = Share(finding.rows, finding.positives), shares_of(finding)
    if is_weighted(finding) and (counts := finding.confusion) is not None:
        positives = counts.true_positives + counts.false_negatives
        whole = Share(positives + counts.false_positives + counts.true_negatives, positives)
    return Share(whole.rows - sum(part.rows for part in parts), whole.positives - sum(part.positives for part in parts))


def unit_of(finding: Finding) -> str:
    return "weight" if is_weighted(finding) else "rows"


def rows_and_rate(part: Share) -> tuple[str, str]:
    return figure(part.rows), rate(part.positives / part.rows) if part.rows else ""


def subject_of(finding: Finding) -> str:
    return f"{target_text(finding.target)} = {finding.positive}"


def parts_left_out(rule: Rule, most_parts: int | None) -> list[PartRow]:
    if most_parts is None or rule.size.terms <= most_parts:
        return []
    return [("", f"... and {rule.size.terms - most_parts:,} more; --save or --json has them all", "", "")]


def parts_grid(rows: list[PartRow], counted_rows: str, finding: Finding, places: Iterable[int]) -> Grid:
    """`places` are those of the parts whose rows are counted, in turn."""
    counting = (at for at, (_, _, counted, _) in enumerate(rows) if counted)
    links = {(at, 2): Rows.of(Among.PART, place) for at, place in zip(counting, places, strict=False)}
    header = ("", "", counted_rows, label_heading(finding.positive))
    return Grid(header, rows, "rwrr", ["rule"] * len(rows), toned_column=1, links=links)


def label_heading(label: object) -> str:
    """Over a column of its shares."""
    return f"share {label}"


class RuleView(ABC, Generic[Form]):
    """How the rules of one family are shown. Constants are dealt with before it is asked for parts or reasons."""

    @abstractmethod
    def parts(self, finding: Finding, rule: Form, most_parts: int | None) -> Iterator[Block]: ...

    @abstractmethod
    def reasons(self, rule: Form, table: Table) -> list[str]:
        """Why it gave each row its label."""

    def lines(self, rule: Form, most_parts: int | None) -> list[str]:
        """Within a list of labels."""
        return [str(rule)]

    def remarks(self, rule: Form, errors: Amount | None, schema: Schema) -> Iterator[str]:
        return iter(())

    def figure(self, finding: Finding, rule: Form) -> Any:
        """A drawing of the rule itself, or None."""
        return None


def view_of(rule: Rule) -> RuleView[Rule]:
    view: RuleView[Rule] = family_of(rule).module("view").VIEW
    return view


def _is_constant(rule: Rule) -> bool:
    return not rule.size.literals and not rule.memorises


def rule_blocks(finding: Finding, rule: Rule, most_parts: int | None) -> Iterator[Block]:
    if _is_constant(rule):
        how_often = "always" if str(rule) == "true" else "never"
        yield Line(f"The rule is the constant {rule}: it {how_often} says {finding.positive}.")
    else:
        yield from view_of(rule).parts(finding, rule, most_parts)


def reasons(rule: Rule, table: Table) -> list[str]:
    return (
        [f"the rule is the constant {rule}"] * table.rows if _is_constant(rule) else view_of(rule).reasons(rule, table)
    )


def label_list_blocks(outcome: LabelsOutcome, most_parts: int | None) -> Iterator[Block]:
    """The rows are those that each line takes."""
    in_order = [outcome.labels[at] for at in outcome.order]
    lines = [(finding, view_of(rule).lines(rule, most_parts)) for finding, rule in deciding(in_order)]
    rows: list[tuple[str, ...]] = []
    links = {}
    for finding, (first, *rest) in [*lines, (in_order[-1], [""])]:
        keyword = "else" if finding is in_order[-1] else "else if" if rows else "if"
        counts = finding.confusion or Confusion(0, 0, 0, 0)
        taken = figure(counts.true_positives + counts.false_positives)
        links[len(rows), 3] = Rows.of(Among.GIVEN, finding.positive)
        rows.append(
            (keyword, first, str(finding.positive), taken, "" if counts.precision is None else rate(counts.precision))
        )
        rows += [("", text, "", "", "") for text in rest]
    yield Line(f"{target_text(outcome.target)} is given by the first line that applies", "title")
    yield Grid(
        ("", "", "then", "weight" if outcome.label_weights else "rows", "right"),
        rows,
        "rwlrr",
        ["rule"] * len(rows),
        toned_column=1,
        links=links,
    )
    if never := [finding.positive for finding in in_order[:-1] if not finding.literals]:
        if outcome.is_typed:
            yield Line(f"  No line is for {listing(never)}.", "dim")
        else:
            why = "was worth its length" if in_order[0].max_conditions is None else "was kept within the limit"
            yield Line(f"  No rule that was found for {listing(never)} {why}.", "dim")
