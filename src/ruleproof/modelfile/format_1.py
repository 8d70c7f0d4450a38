"""Bringing a model of format 1 up to format 2.

Format 1 kept all evidence in one untagged shape, so the kind of each certificate is told from the fields that are
filled and from the claim that it backs. Nothing rests on telling it rightly: a certificate is checked, never trusted.
"""

import math
from typing import Any

from ruleproof.model.findings import if_else_text
from ruleproof.modelfile.records import Document
from ruleproof.table import dates

_DEFAULT_SEED = 0  # format 1 did not record the seed
_DRAWN_CELLS = 1_000_000
_FEWEST_DRAWN = 1000
_MOST_DRAWN = 60_000
_BOUNDS_A_CANDIDATE = 4  # either label might have been the positive one, and an Occam bound was computed as well
_MOST_NATS = 50
_MISSING_WORDS = ("", "?", "NA", "N/A", "NaN", "NULL")


def _evidence(certificate: Document, rows: Any = None) -> Document:
    return {"rows": rows, "certificate": certificate}


def _conflict(old: Document) -> Document:
    if old.get("multipliers"):
        return _evidence({"kind": "farkas multipliers", "multipliers": old["multipliers"]}, old["rows"])
    return _evidence(certificate(old.get("evidence") or {}, "verdict"), old["rows"])


def certificate(old: Document, claim: str) -> Document:
    if old.get("conflicts"):
        conflicts = [_conflict(conflict) for conflict in old["conflicts"]]
        if claim == "literals":
            return {"kind": "partial cancellations", "cancellations": conflicts}
        return {"kind": "conflict sets", "conflicts": conflicts}
    if old.get("weights"):
        return {"kind": "dual weights", "weights": old["weights"], "price": old.get("price", 0)}
    if old.get("apart"):
        return {"kind": "sat refutation", "incompatible": old["apart"]}
    return {"kind": "exhaustion"}


def _bounds_evidence(finding: Document) -> Document:
    """Format 1 left out the evidence for a bound that followed at once from the constants, the terms or the witness."""
    stored, bounds = finding.get("evidence", {}), finding["lower_bounds"]
    evidence = {claim: _evidence(certificate(old, claim), old.get("rows")) for claim, old in stored.items()}
    for claim in ("terms", "literals"):
        if bounds.get(claim) == 1:
            evidence.setdefault(claim, _evidence({"kind": "constants err"}))
    if "terms" in evidence and 1 < (bounds.get("literals") or 0) <= (bounds.get("terms") or 0):
        evidence["literals"] = _evidence({"kind": "literal per term", "terms": evidence["terms"]})
    if (witness := finding.get("witness")) and not finding.get("max_errors"):
        from_witness = {"kind": "conflict sets", "conflicts": [_conflict(witness)]}
        evidence.setdefault("errors", _evidence(from_witness, witness["rows"]))
    return evidence


def _guarantee(old: Document) -> Document:
    if old["method"] == "held-out":
        return old | {"candidates": round(math.exp(min(old["nats"], _MOST_NATS)) / _BOUNDS_A_CANDIDATE)}
    return old | {"prior": 1}


def migrated_finding(old: Document, columns: int) -> Document:
    new = old | {"evidence": _bounds_evidence(old)}
    if (witness := old.get("witness")) and witness.get("evidence"):
        new["witness"] = witness | {"evidence": certificate(witness["evidence"], "verdict")}
    if old.get("guarantee"):
        new["guarantee"] = _guarantee(old["guarantee"])
    if old.get("tradeoff"):
        drawn = min(old["rows"], max(_FEWEST_DRAWN, min(_MOST_DRAWN, _DRAWN_CELLS // max(1, columns))))
        new["held_out"] = {"seed": _DEFAULT_SEED, "drawn": drawn, "checksum": None}
    if old.get("classes"):
        classes = [migrated_finding(tried, columns) for tried in old["classes"]]
        for tried in classes:
            if tried["class"] == old["class"]:  # the chosen one, whose guarantee may be the held-out one
                tried["held_out"] = new.get("held_out")
        new["classes"] = classes
    return new


def _schema(old: Document) -> Document:
    """Its table must read as it did, or the digest, the categories and the weights on dates would not match."""
    columns = [column | {"ticks_a_day": dates.FLOAT_DAYS} for column in old["columns"]]
    switches = {"single_quotes": False, "normalise": False, "keep_types": False}
    reading = {"missing": _MISSING_WORDS} | old["reading"] | switches
    return old | {"columns": columns, "reading": reading}


def _joint_text(old: Document) -> str:
    in_order = [old["labels"][at] for at in old["order"]]
    lines = [(finding["positive"], finding["text"]) for finding in in_order if finding.get("text")]
    return if_else_text(old["target"], lines, old["labels"][old["fallback"]]["positive"])


def migrated(old: Document) -> Document:
    columns = len(old["schema"]["columns"])
    if "labels" in old:
        new = old | {"labels": [migrated_finding(finding, columns) for finding in old["labels"]]}
        new |= {"literals": sum(finding.get("literals") or 0 for finding in old["labels"]), "text": _joint_text(old)}
    else:
        new = migrated_finding(old, columns)
    return new | {
        "schema": _schema(old["schema"]),
        "fingerprint": old["fingerprint"] | {"covers": "first million cells"},
        "first_format": 1,
    }
