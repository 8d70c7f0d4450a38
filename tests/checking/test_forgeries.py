"""Particular false claims, each of which a careless checker would confirm."""

import numpy as np
import pandas as pd
import pytest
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


def test_a_guarantee_that_the_table_contradicts_is_refuted():
    table = {"x": [at % 10 for at in range(1000)], "y": [(at % 10 > 4) != (at % 3 == 0) for at in range(1000)]}
    result = ruleproof.learn(table, rule_class="conjunction", best_fit=True)
    for method in ("held-out", "occam", "trust me"):
        forged = {"error_at_most": 0.003, "confidence": 0.95, "method": method, "rows": 999, "errors": 0, "nats": 0}
        assert statuses(edited(result, {"guarantee": forged}), table)["guarantee"] == "refuted"


def test_a_halfspace_may_not_weigh_a_threshold():
    def step(cut, weight):
        test = {"column": "x", "op": ">", "value": cut, "or_missing": False}
        return {"feature": {"column": "x", "test": test}, "weight": weight}

    table = {"x": [1, 2, 3], "y": [0, 1, 0]}
    rule = {"form": "halfspace", "weights": [step(1.5, "1"), step(2.5, "-1")], "bound": "1"}
    changes = {"class": "halfspace", "rule": rule, "text": "[x > 1.5] - [x > 2.5] >= 1"}
    assert statuses(edited(ruleproof.learn(table, rule_class="conjunction"), changes), table)["verdict"] == "refuted"


def test_errors_cannot_be_rescaled_by_a_unit_of_weight():
    """The best conjunction errs five times."""
    changes = {"schema.weight_places": -1, "max_errors": 9, "lower_bounds.errors": 10}
    assert ruleproof.verify(edited(ruleproof.learn(XOR, rule_class="conjunction"), changes), XOR).refuted


@pytest.mark.parametrize("dtype", [bool, np.int64, np.float32, np.float64])
def test_a_change_to_the_last_cell_of_a_large_table_is_noticed(dtype):
    x = np.random.default_rng(0).integers(0, 2 if dtype is bool else 9, (12_000, 100)).astype(dtype)
    labels = x[:, 0] > 0
    result = ruleproof.learn(x, labels, rule_class="conjunction", prefer="any")
    assert statuses(result, np.asfortranarray(x, float), labels)["table"] == "confirmed"
    x[-1, -1] = not x[-1, -1]
    assert statuses(result, x, labels) == {"table": "refuted"}


def test_a_file_that_changes_before_the_model_is_saved_is_not_vouched_for(tmp_path):
    frame = pd.DataFrame(XOR)
    frame.to_parquet(tmp_path / "part.parquet")
    kept, changed = (ruleproof.learn(tmp_path, rule_class="dnf") for _ in range(2))
    assert kept.fingerprint.covers == "all cells"
    frame.assign(a=1 - frame.a).to_parquet(tmp_path / "part.parquet", compression=None)
    assert changed.fingerprint.covers == "first million cells"
    assert ruleproof.verify(changed, tmp_path).refuted and ruleproof.verify(changed, frame).confirmed
