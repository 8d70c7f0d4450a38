"""Each figure that leads to rows counts just those rows."""

import numpy as np
import pytest
from browsing import LISTS, RULES, table_of
from naive import SEEDS

import ruleproof
from ruleproof.api.questioning import source_of
from ruleproof.api.row_listing import RowListing
from ruleproof.api.row_sets import EVERY_ROW, rows_of_model
from ruleproof.model.row_sets import Among, Rows
from ruleproof.report.shared import shared_page
from ruleproof.views.blocks import Grid


def linked_kinds(result):
    """Having checked each link against its figure."""
    source, kinds = source_of(result), set()
    for grid in (block for block in shared_page(result).blocks if isinstance(block, Grid)):
        for (row, column), rows in grid.links.items():
            listing = RowListing(source, rows_of_model(result, source.schema, rows).holds)
            assert f"{len(listing.positions):,}" == grid.rows[row][column], rows
            kinds.add(rows.among)
    return kinds


@pytest.mark.parametrize("text", [*RULES, *LISTS])
def test_the_figures_of_each_form_of_rule(text):
    for seed in list(SEEDS)[:3]:
        result = ruleproof.check(text, table_of(seed, "pqr" if text in LISTS else [False, True]))
        assert linked_kinds(result) & {Among.PART, Among.BAND, Among.GIVEN, Among.LEAF}


@pytest.mark.parametrize("labels", [["no", "yes"], "pqr"], ids=["two", "three"])
def test_the_figures_of_a_risk_model(labels):
    assert Among.RISK_BAND in linked_kinds(ruleproof.learn(table_of(0, labels, 600)))


@pytest.mark.parametrize("rows", [Rows.of(Among.PART, 9), Rows.of(Among.BAND, 0), Rows.of(Among.LEAF, "x")])
def test_rows_that_the_rule_does_not_have_are_refused(rows):
    result = ruleproof.check("a > 3", table_of(0, [False, True]))
    with pytest.raises(ruleproof.OptionError, match="no such rows"):
        rows_of_model(result, result.schema, rows)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("name", ["a", "b", "c", "y"])
def test_sorting_is_by_value_and_stable_with_missing_cells_last(name, descending):
    frame = table_of(1, ["no", "yes"]).assign(a=lambda table: table.a**3)
    listing = RowListing(source_of(ruleproof.check("a > 3", frame)), EVERY_ROW.holds, None, name, descending=descending)
    expected = frame.sort_values(name, ascending=not descending, kind="stable").index
    assert np.array_equal(listing.positions, expected)
    assert listing.columns(50, 60)[0] == [f"row {at}" for at in expected[50:60]]
