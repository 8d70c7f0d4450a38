"""That a guarantee allows for the table's units, time and order, with the errors of each counted afresh."""

from dataclasses import replace

from ruleproof.checkers.claims import NotChecked, Refuted, require
from ruleproof.checkers.families import fires
from ruleproof.guarantees.outcomes import Classifier
from ruleproof.guarantees.promising import Behaviour
from ruleproof.guarantees.splitting import Split
from ruleproof.model.findings import Guarantee
from ruleproof.sources.base import RowSource

LACKS_GROUPS = "the table does not have the groups that the model was learned with"


def for_related_rows(
    stated: Guarantee, over_rows: Guarantee, classifier: Classifier, errors: int, source: RowSource, split: Split | None
) -> Guarantee:
    """What the table supports, given the bound that independent rows would have. The stated one must be no tighter."""
    relations = source.schema.relations
    if stated.units is None:  # from a release that took all rows to be independent
        require(
            not relations.names and not relations.has_copies and stated.unit == "row", "it does not count its units"
        )
        return over_rows
    first = source.first_rows(1) if relations.names else None
    if first is not None and relations.group is not None and first.units is None:
        raise NotChecked(LACKS_GROUPS)
    if first is not None and relations.time is not None and first.times is None:
        raise NotChecked("the table does not have the model's time column")
    promise = Behaviour(replace(classifier, fires=fires), source).promise([over_rows], errors, split)
    if (supported := promise.guarantee) is None:
        raise Refuted(promise.withheld or "its rows belong together, and give no such bound")
    require((stated.unit, stated.units) == (supported.unit, supported.units), "its units are others")
    require(stated.error_at_most >= supported.error_at_most, "rows that belong together give a wider bound")
    return supported
