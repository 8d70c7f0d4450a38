"""What can be asked of a fresh result and its table at once: other rules, and cut-offs on its risk."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ruleproof.api import options as given
from ruleproof.api.applying import chances_of
from ruleproof.api.result import MultiResult, Result, fresh_result
from ruleproof.api.row_sets import Selection
from ruleproof.api.typed import counted_on
from ruleproof.export.formats import to_text
from ruleproof.model.answers import Cutoff
from ruleproof.model.findings import findings_in
from ruleproof.queries.monitoring.risks import is_flagged, risk_figures
from ruleproof.selection.risk_fitting import GradedLabels
from ruleproof.sources.base import RowSource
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
    if any(each.rule is not None for each in findings_in(found)) and finding.text == to_text(found):
        return found
    finding = replace(finding, guarantee=None, withheld=SEEN)
    return fresh_result(finding, source, [*source.notes, *notes], found.fingerprint)


def cutoffs_of(result: Result | MultiResult) -> tuple[Cutoff, ...]:
    """On the rows that it was learned from, from the highest risk down. Only a risk model of one label has any."""
    if not isinstance(result, Result) or result.risk_model is None or not result.risk_model.literals:
        return ()
    source = source_of(result)
    graded = GradedLabels.of(source.schema, source.task(result.positive).label)
    return risk_figures(partial(chances_of, result), graded, source).cutoffs or ()


def rows_flagged(result: Result | MultiResult, cutoff: Cutoff) -> Selection:
    title = f"Rows with a risk of {rate(cutoff.risk)} or more"
    return Selection(title, lambda batch: is_flagged(chances_of(result, batch.table), cutoff))
