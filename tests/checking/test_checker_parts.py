"""The checker's own evaluator, cover search and table digest, each against its naive twin."""

import itertools
import random

import numpy as np
import pytest
from naive import CLASSES, Case
from tampering import edited, statuses

import ruleproof
from ruleproof.checkers.set_cover import Cover, CoverLimits, cover_exists
from ruleproof.runtime.budget import Budget


@pytest.mark.parametrize("rule_class", CLASSES)
def test_the_evaluator_counts_the_errors_of_a_rule_from_another_table(rule_class):
    """The rule is learned on other labels, so only its true number of errors here can pass."""
    for seed in range(6):
        case = Case.random(seed, rule_class, rows=(8, 10))
        other_labels = random.Random(seed).sample(case.labels, len(case.labels))
        rule = ruleproof.learn(case.columns, other_labels, rule_class=rule_class, best_fit=True, **case.options)
        own = ruleproof.learn(case.columns, case.labels, rule_class=rule_class, best_fit=True, **case.options)
        errors = case.cost(case.accepted_by(rule.rule))
        for allowed in {errors, max(0, errors - 1)}:
            changes = {"rule": rule.to_dict()["rule"], "verdict": "found", "witness": None, "max_errors": allowed}
            status = statuses(edited(own, changes), case.columns, case.labels)["verdict"]
            assert status == ("confirmed" if allowed == errors else "refuted")


@pytest.mark.parametrize("seed", range(200))
def test_the_cover_search_matches_trying_every_choice(seed):
    draw = np.random.default_rng(seed)
    rows, weights = draw.random((8, 6)) < 0.4, draw.integers(0, 3, 6)
    literals = draw.integers(1, 4, 8)
    values = rows @ weights - literals
    terms = [Cover(*fields) for fields in zip(rows, literals, values.max() - values, strict=True)]
    allowance = CoverLimits(int(draw.integers(1, 5)), int(draw.integers(2, 10)), int(draw.integers(0, 12)))

    def is_allowed_cover(chosen):
        times_covered = sum(term.rows.astype(int) for term in chosen)
        charged = sum(term.shortfall for term in chosen) + (times_covered - 1) @ weights
        within = sum(term.literals for term in chosen) <= allowance.literals and charged <= allowance.slack
        return times_covered.all() and within

    choices = (chosen for size in range(1, allowance.terms + 1) for chosen in itertools.combinations(terms, size))
    assert cover_exists(terms, weights, allowance, Budget()) == any(map(is_allowed_cover, choices))


@pytest.mark.parametrize("seed", range(20))
def test_two_tables_have_the_same_digest_only_if_they_have_the_same_cells(seed):
    case, draw = Case.random(seed, "any", rows=(8, 10)), random.Random(seed)
    result = ruleproof.learn(case.columns, case.labels, rule_class="lookup", **case.options)
    for name, cells in case.columns.items():
        shuffled = draw.sample(cells, len(cells))
        status = statuses(result, case.columns | {name: shuffled}, case.labels)["table"]
        assert status == ("confirmed" if shuffled == cells else "refuted")
