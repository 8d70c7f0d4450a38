"""What can be asked of a fresh result and its table at once: other rules, cut-offs on its risk, and made-up rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ruleproof.api import options as given
from ruleproof.api.applying import chances_of, used_columns
from ruleproof.api.result import MultiResult, Result, fresh_result
from ruleproof.api.row_sets import Answering, Selection
from ruleproof.api.typed import counted_on
from ruleproof.errors import DataError
from ruleproof.export.formats import to_text
from ruleproof.model.answers import Cutoff, Predictions
from ruleproof.model.findings import has_rule
from ruleproof.queries.monitoring.risks import is_flagged, risk_figures
from ruleproof.selection.risk_fitting import GradedLabels
from ruleproof.sources.base import RowSource
from ruleproof.table.units import PERCENT
from ruleproof.wording import rate

SEEN = "the rule was changed while looking at these rows, so they cannot vouch for it"


def source_of(result: Result | MultiResult) -> RowSource:
    return result._training(None, {})


def changed_to(text: str, found: Result | MultiResult, options: Mapping[str, Any]) -> Result | MultiResult:
    """The figures of a rule that was made from a found one by someone who saw its rows. So it gets no guarantee.

    `options` are those that it was found with. The text is only ever a rule, and never the name of a file.
    """
    source, positive = source_of(found), found.positive if isinstance(found, Result) else None
    request = given.request({"miss_cost": options.get("miss_cost")})
    finding, notes, *_ = counted_on(source, text, positive, request)
    if has_rule(found) and finding.text == to_text(found):
        return found
    finding = replace(finding, guarantee=None, withheld=SEEN)
    return fresh_result(finding, source, [*source.notes, *notes], found.fingerprint)


def rows_changed(before: Result | MultiResult, after: Result | MultiResult) -> Selection:
    schema = source_of(before).schema
    one, other = Answering.of(before, schema), Answering.of(after, schema)
    as_before = np.array([one.names.index(name) for name in other.names])
    return Selection(
        "Rows whose answer the edit changes", lambda batch: one.given(batch) != as_before[other.given(batch)]
    )


def count_changed(before: Result | MultiResult, after: Result | MultiResult) -> int:
    if after is before or not has_rule(before):
        return 0
    return sum(int(np.count_nonzero(rows)) for rows in source_of(before).map(rows_changed(before, after).holds))


def cutoffs_of(result: Result | MultiResult) -> tuple[Cutoff, ...]:
    """On the rows that it was learned from, from the highest risk down. Only a risk model of one label has any."""
    if not isinstance(result, Result) or result.risk_model is None or not result.risk_model.literals:
        return ()
    source = source_of(result)
    graded = GradedLabels.of(source.schema, source.task(result.positive).label)
    return risk_figures(partial(chances_of, result), graded, source).cutoffs or ()


def usual_cutoff(result: Result | MultiResult, cutoffs: Sequence[Cutoff]) -> int:
    """The place of the one that flags about as many rows as have the label, within any limit on their share."""
    if not isinstance(result, Result) or not cutoffs:
        return 0
    most = result.max_share or 1
    wanted = result.max_share or result.positives / result.rows
    return min(range(len(cutoffs)), key=lambda at: (cutoffs[at].share > most, abs(cutoffs[at].share - wanted)))


def rows_flagged(result: Result | MultiResult, cutoff: Cutoff) -> Selection:
    title = f"Rows with a risk of {rate(cutoff.risk)} or more"
    return Selection(title, lambda batch: is_flagged(chances_of(result, batch.table), cutoff))


def first_row(result: Result | MultiResult) -> dict[str, str]:
    """In the columns that the rule and its risk model use, as a start for a made-up row."""
    table = source_of(result).first_rows(1).table
    columns = used_columns(result, with_risks=True)
    texts = {column.name: "" if column.stem_parts else table.texts(column.name)[0] for column in columns}
    return texts | {
        each.name: texts[each.name] + PERCENT for each in columns if each.unit == PERCENT and texts[each.name]
    }


def answer_for(cells: Mapping[str, str], result: Result | MultiResult) -> Predictions:
    """Of one row whose numbers are typed as in a rule, however the table spelled them."""
    row = {name: [text] for name, text in cells.items()} or {result.target: [""]}  # a constant reads no cell
    has_risks = result.risk_model is not None
    try:
        (said,) = result.predictions(row, explain=True, risk=has_risks, accept_changes=True, decimal=".")
    except DataError as error:
        raise DataError(str(error).replace(" at row 0", "")) from None
    emptied = [repr(name) for name, text in cells.items() if not text.strip()]
    return replace(said, notes=tuple(note for note in said.notes if not any(name in note for name in emptied)))
