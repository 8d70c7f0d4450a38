"""Particular false claims, each of which a careless checker would confirm."""

from tampering import edited, statuses

import ruleproof

XOR = {"a": [0, 0, 1, 1] * 5, "b": [0, 1, 0, 1] * 5, "y": [0, 1, 1, 0] * 5}


def test_multipliers_say_nothing_of_other_classes():
    table = {"a": [0, 0, 1, 1] * 2, "b": [0, 1, 0, 1] * 2, "c": [0] * 4 + [1] * 4, "y": [0, 1, 1, 0] * 2}
    result = ruleproof.learn(table, rule_class="halfspace", max_errors=1)
    forged = statuses(edited(result, {"class": "2-dnf", "witness.irreducible": False}), table)
    assert (forged["verdict"], forged["errors"]) == ("refuted", "refuted")


def test_an_unknown_verdict_is_never_confirmed():
    verification = ruleproof.verify(ruleproof.learn(XOR, rule_class="2-term-dnf", time_limit=1e-9), XOR)
    assert not verification.confirmed and not verification.refuted
