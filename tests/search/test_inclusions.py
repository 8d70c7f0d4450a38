"""What `auto` infers about one class from another, against brute force."""

import itertools

import pytest
from naive import Case

import ruleproof
from ruleproof.selection.ladder import LADDER, implied

CUBE = list(itertools.product([0, 1], repeat=3))
CUBE_COLUMNS = {f"flag{at}": [point[at] for point in CUBE] for at in range(3)}


def verdicts():
    """Which classes fit each function of three Booleans, and then tables with every kind of column."""
    cube = Case(CUBE_COLUMNS, [False] * len(CUBE))
    functions = {name: cube.rules(name) for name in LADDER if name != "halfspace"}
    for labels in itertools.product([False, True], repeat=len(CUBE)):
        case = Case(CUBE_COLUMNS, list(labels))
        yield {name: case.positives in rules for name, rules in functions.items()} | {
            "halfspace": case.fits("halfspace")
        }
    for seed in range(60):
        case = Case.random(seed, "auto", rows=(4, 7))
        yield {name: case.fits(name) for name in LADDER}


def test_every_inferred_verdict_is_the_true_one():
    inferred = set()
    for fits in verdicts():
        truth = {name: ruleproof.Verdict("found" if fits[name] else "none") for name in LADDER}
        for known, other in itertools.permutations(LADDER, 2):
            if (inference := implied(other, {known: truth[known]})) is not None:
                assert inference[0] == truth[other], (known, other)
                inferred.add(inference[0])
    assert inferred == {"found", "none"}


@pytest.mark.parametrize(("combine", "unfit"), [(all, "2-dnf"), (any, "2-cnf")])
def test_auto_does_not_say_that_a_narrow_class_fits_a_wide_rule(combine, unfit):
    lines = str(ruleproof.learn(CUBE_COLUMNS, [combine(point) for point in CUBE])).splitlines()
    inferences = [line for line in lines if "fits, so do" in line]
    assert inferences and not any(f" {unfit}" in line.partition("so do")[2] for line in inferences)
