"""The figures that a finding states of its rule, and the rows that it shows, against the table."""

from collections.abc import Sequence
from fractions import Fraction

from ruleproof.checkers import format_1
from ruleproof.checkers.claims import require
from ruleproof.checkers.recount import Recount
from ruleproof.model.amounts import amount
from ruleproof.model.evidence import Excerpt
from ruleproof.model.findings import Confusion, Coverage, Finding
from ruleproof.model.rules import Size
from ruleproof.sources.base import RowSource


def _share(part: float, rest: float) -> float | None:
    return part / (part + rest) if part + rest else None


def confusion_of(counts: Recount, unit: Fraction) -> Confusion:
    return Confusion(
        true_positives=amount(counts.weights[True, True], unit),
        false_positives=amount(counts.weights[False, True], unit),
        false_negatives=amount(counts.weights[True, False], unit),
        true_negatives=amount(counts.weights[False, False], unit),
    )


def check_rule_figures(finding: Finding, size: Size, counts: Recount, unit: Fraction, confusion: Confusion) -> None:
    require(size == (finding.terms, finding.literals), f"its size is {size.terms} and {size.literals}")
    require(finding.errors == amount(counts.cost, unit), f"its errors come to {amount(counts.cost, unit):,}")
    require(finding.confusion == confusion, "its confusion counts are others")
    precision = _share(confusion.true_positives, confusion.false_positives)
    require(finding.precision == precision, "its precision is another")
    require(finding.recall == _share(confusion.true_positives, confusion.false_negatives), "its recall is another")
    coverage = [(rows, counts.covered_positives[part]) for part, rows in sorted(counts.covered.items())]
    stated_coverage = [(part.rows, part.positives) for part in finding.coverage]
    require(stated_coverage == coverage, "its parts cover other numbers of rows")
    stated = (finding.exceptions.count, list(finding.exceptions.rows)) if finding.exceptions else (0, [])
    require(stated == (counts.mistakes, counts.first_wrong), "its exceptions are other rows")
    require(counts.fewest_close <= finding.close_rows <= counts.most_close, "other rows lie too near it for floats")
    rule = finding.rule
    require(finding.text == str(rule) or format_1.is_text_of(rule, finding.text), "its text is not the rule")


def check_covered_weights(coverage: Sequence[Coverage], counts: Recount, unit: Fraction) -> None:
    """Where they are stated."""
    for part, part_counts in enumerate(coverage):
        weights = amount(counts.covered_weight[part], unit), amount(counts.covered_positive_weight[part], unit)
        stated = part_counts.weight, part_counts.positive_weight
        require(stated in ((None, None), weights), "its parts cover other weights")


def states_rule_figures(finding: Finding) -> bool:
    figures = (finding.text, finding.terms, finding.literals, finding.errors, finding.precision, finding.recall)
    records = (finding.confusion, finding.exceptions, finding.coverage, finding.close_rows)
    return any(figure is not None for figure in figures) or any(records)


def check_excerpt(excerpt: Excerpt | None, positions: Sequence[int], source: RowSource) -> None:
    """That the rows shown are the first of these, as the table has them. Their places depend on the file's layout."""
    if excerpt is None:
        return
    shown = sorted(positions)[: len(excerpt.rows)]
    require([row.position for row in excerpt.rows] == shown, "it shows other rows than those that it lists")
    if not any(row.cells or row.label is not None for row in excerpt.rows):
        return
    batch = source.fetch(shown)
    table = batch.table
    require(all(name in table.index for name in excerpt.columns), "it shows a column that the table lacks")
    columns = list(map(table.texts, excerpt.columns))
    for at, row in enumerate(excerpt.rows):
        same_cells = row.cells == tuple(column[at] for column in columns)
        same_label = row.label == str(source.schema.labels[batch.labels[at]])
        require(same_cells and same_label, f"the row at position {row.position} is not as shown")
