"""`segments`."""

import os
from dataclasses import replace
from types import ModuleType
from typing import Any, Unpack

from ruleproof import limits
from ruleproof.api import options as given
from ruleproof.api.options import SegmentOptions
from ruleproof.api.tables_kept import KeepsItsTable
from ruleproof.errors import DataError, OptionError
from ruleproof.manual import with_options_listed
from ruleproof.model.segments import SegmentList
from ruleproof.modelfile.records import dump_as
from ruleproof.report import html, mean_segments
from ruleproof.report import segments as label_segments
from ruleproof.report.plain_words import for_any_reader
from ruleproof.runtime import runner
from ruleproof.runtime.files import check_holds_no_table, check_is_no_input, check_is_no_table, write_atomically
from ruleproof.table.roles import Numbers
from ruleproof.views.blocks import Block


class Segments(KeepsItsTable, SegmentList):
    """Where a label concentrates. The keys of `segments --json` are its attributes."""

    @property
    def _page(self) -> ModuleType:
        return mean_segments if self.positive is None else label_segments

    def _page_blocks(self) -> list[Block]:
        return for_any_reader(self._page.segments_blocks(self, whole=True))

    def to_dict(self) -> dict[str, Any]:
        """What `segments --json` prints."""
        return dump_as(SegmentList, self)

    def plot(self) -> Any:
        """A matplotlib figure of rate or mean against size."""
        return self._page.segments_figure(self)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one self-contained HTML page."""
        check_is_no_table(path)
        check_is_no_input(path, self._files)
        write_atomically(path, html.page(self._page_blocks(), {"segments": self.plot()}, self._page.heading_of(self)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the segments as a rule of named parts, for `check`, `compare` and `keep`."""
        check_is_no_input(path, self._files)
        check_holds_no_table(path, rb"segment 1: |false\n")
        lines = [f"segment {number}: {segment.text}\n" for number, segment in enumerate(self.segments, 1)]
        write_atomically(path, "".join(lines) or "false\n")

    def __str__(self) -> str:
        from ruleproof.report.terminal import plain

        return plain(self._page.segments_blocks(self))

    def __repr__(self) -> str:
        subject = self.target if self.positive is None else f"{self.target} = {self.positive}"
        return f"<Segments of {subject}: {[segment.text for segment in self.segments]}>"

    def _repr_html_(self) -> str:
        try:
            figures = {"segments": self.plot()}
        except OptionError:  # without matplotlib, the text alone
            figures = {}
        return html.fragment(self._page.segments_blocks(self), figures)


@with_options_listed(SegmentOptions.__annotations__)
def segments(
    data: Any, target: Any = None, *, limit: int = 5, max_conditions: int = 4, **options: Unpack[SegmentOptions]
) -> Segments:
    """The conjunctions on whose rows the positive label is commoner than chance explains, each among the rows left.

    A target of more than two different numbers, with no `positive`, is a measurement. Its segments are where it is
    higher. `sample_weight` gives counts of rows.
    """
    from ruleproof.queries.segments.listing import Lister

    given.check_names(options, SegmentOptions)
    limit = given.whole("the limit", limit, 1)
    most = given.whole("the most conditions", max_conditions, 1, limits.SEGMENT_CONDITIONS)
    request = given.request({**options, "max_conditions": most})
    roles = replace(given.learning_roles(target, options, request), leave_out_units=options.get("group") is not None)
    roles = replace(roles, numbers=Numbers.MEASUREMENTS) if options.get("positive") is None else roles
    source = given.opened_to_search(data, roles, request, options)
    if source.schema.weight_places > 0 or source.schema.weights_rounded:
        raise DataError("segments takes weights as counts of rows, so they must be whole numbers, of 12 digits in all")
    is_measured = roles.numbers is Numbers.MEASUREMENTS and source.first_rows(1).amounts is not None
    positive, budget = None if is_measured else given.one_label(source.schema, options), given.budget(options)

    def run() -> SegmentList:
        return Lister(source, positive, request, budget).listed(limit)

    listed = runner.run(run, budget, options.get("progress"))
    found = Segments(**vars(replace(listed, notes=tuple(source.notes))))
    found._keep(source.files, source)
    return found
