"""Editing a saved model, as someone who wants a false claim confirmed would."""

import json
import tempfile
from functools import reduce
from operator import getitem
from pathlib import Path

import ruleproof
from ruleproof.modelfile.sharing import to_share

_TABLES = {
    "held": "orders.csv",
    "inspected": "shipments.csv",
    "route": "parcels.csv",
    "decision": "policy.csv",
    "trips": "sensors.csv",
    "ill": "visits.csv",
    "escalated": "messages.csv",
}  # by label column


def table_of(sample):
    return Path(__file__).parents[1] / "samples" / _TABLES.get(sample.target, "loans.csv")


def document_of(result):
    with tempfile.TemporaryDirectory() as folder:
        result.save(path := Path(folder, "model.json"))
        return json.loads(path.read_text())


def loaded(document):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.json")).write_text(json.dumps(document))
        return ruleproof.load(path)


def as_saved(result):
    """Without what a file withholds."""
    return to_share(result)


def edited(result, changes):
    """The result with new values at these keys, in which dots reach into objects and lists."""
    document = document_of(result)
    for key, value in changes.items():
        *parents, last = [int(part) if part.isdigit() else part for part in key.split(".")]
        reduce(getitem, parents, document)[last] = value
    return loaded(document)


def statuses(result, *table, **options):
    return {claim.name: claim.status for claim in ruleproof.verify(result, *table, **options).claims}
