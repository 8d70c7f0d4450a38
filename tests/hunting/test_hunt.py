"""`hunt` against brute force, on spaces small enough to list."""

import csv
import itertools
import random
import threading

import numpy as np
import pandas as pd
import pytest
from naive import SEEDS

import ruleproof
from ruleproof import DataError, OptionError
from ruleproof.queries.hunting.coverage import Sightings, combinations_in, least_unseen
from ruleproof.queries.hunting.declaring import Declared
from ruleproof.queries.hunting.evidence import Evidence
from ruleproof.queries.hunting.regions import Region

KINDS = [["off", "on"], [False, True], ["gcc", "clang", "icc"], [1, 2, 4, 8], ["3.9", "3.10", "3.12"]]
FLAGS = {f"f{at}": [False, True] for at in range(14)}


def every_run(options):
    return [dict(zip(options, values, strict=True)) for values in itertools.product(*options.values())]


def random_box(draw, options, size):
    names = draw.sample(sorted(options), size)
    return {name: draw.sample(options[name], draw.randint(1, len(options[name]) - 1)) for name in names}


def lies_in(run, boxes):
    return any(all(run[name] in values for name, values in box.items()) for box in boxes)


def typed(box):
    return " and ".join(f"{name} in {{{', '.join(map(str, values))}}}" for name, values in box.items())


def random_case(seed):
    draw = random.Random(seed)
    options = {f"o{at}": draw.choice(KINDS) for at in range(draw.randint(3, 6))}
    causes = [random_box(draw, options, draw.randint(1, 3)) for _ in range(draw.randint(0, 2))]
    excluded, skipped = ([random_box(draw, options, 2) for _ in range(draw.randint(0, 1))] for _ in range(2))
    return options, causes, excluded, skipped


def combinations_of(runs, size):
    return {each for run in runs for each in itertools.combinations(run.items(), size)}


@pytest.mark.parametrize("jobs", [1, 3])
def test_what_found_promises_was_done_and_the_cause_is_the_planted_one(jobs, tmp_path):
    statuses = set()
    for seed in SEEDS:
        (options, causes, excluded, skipped), made = random_case(seed), []

        def fails(run, causes=causes, skipped=skipped, made=made):
            made.append(run)
            return None if lies_in(run, skipped) else lies_in(run, causes)

        runnable = [run for run in every_run(options) if not lies_in(run, excluded + skipped)]
        if all(lies_in(run, causes) for run in runnable):
            continue
        settings = {"exclude": list(map(typed, excluded)), "jobs": jobs, "log": tmp_path / f"{seed}.csv", "seed": seed}
        found = ruleproof.hunt(options, fails, **settings)
        statuses.add(found.status)
        assert found.runs == len(made) and not any(lies_in(run, excluded) for run in made)
        assert found.status == ("found" if any(lies_in(run, causes) for run in runnable) else "no-failure")
        passed = [run for run in made if not lies_in(run, causes + skipped)]
        let_pass = list(itertools.compress(runnable, ~found.predict(runnable)))
        only_skipped = combinations_of([run for run in made if lies_in(run, skipped)], 3)
        assert combinations_of(let_pass, 3) <= combinations_of(passed, 3) | only_skipped, seed
        if not skipped and len(causes) < 2:
            assert found.predict(runnable).tolist() == [lies_in(run, causes) for run in runnable], seed
        completed = [run for run in made if not lies_in(run, skipped)]
        assert found.predict(completed).tolist() == [lies_in(run, causes) for run in completed]
        again = ruleproof.hunt(options, fails, **settings)
        assert (again.runs, again.status, again.text) == (found.runs, found.status, found.text), seed
    assert statuses == {"found", "no-failure"}


def test_regions_and_sightings_are_those_of_the_listed_runs():
    for seed in SEEDS:
        options, causes, excluded, _ = random_case(seed)
        declared, draw = Declared(options), random.Random(seed)
        space, runs = declared.space, every_run(options)
        avoided = [box for each in causes + excluded for box in declared.boxes_for(typed(each))]
        allowed = {declared.run_of(run) for run in runs if not lies_in(run, causes + excluded)}
        near = Region(space, space.everything, avoided).run_near(wish := declared.run_of(draw.choice(runs)))
        assert near in (allowed or {None}) and (near == wish) == (wish in allowed)
        some, sightings = [declared.run_of(run) for run in draw.sample(runs, 5)], Sightings(space, 2)
        sightings.of(some[:4])
        seen = np.argwhere((sightings.of(some[1:]) > 0) & combinations_in(space, space.everything, 2))
        pairs = {pair for run in some[1:] for pair in itertools.permutations(run, 2)}
        assert set(map(tuple, seen.tolist())) == pairs
        values, every_pair = (
            set().union(*some[1:]),
            {pair for run in runs for pair in itertools.combinations(declared.run_of(run), 2)},
        )
        unseen = {(value,) for value in range(len(space.everything)) if value not in values}
        assert set(least_unseen(space, some[1:], 2)) == unseen | {
            pair for pair in every_pair - pairs if set(pair) <= values
        }


def test_two_causes_that_overlap_are_both_found():
    found = ruleproof.hunt(FLAGS, lambda run: run["f1"] and run["f2"] and (run["f3"] or run["f4"]))
    assert (found.status, found.text) == ("found", "(f1 and f2 and f3) or (f1 and f2 and f4)")
    assert [name for name, value in found.failing.items() if value] in (["f1", "f2", "f3"], ["f1", "f2", "f4"])
    assert sum(found.failing[name] != found.passing[name] for name in FLAGS) == 1


def test_a_cause_may_hold_a_range_of_versions_or_numbers_and_keeps_the_users_values():
    marker = object()
    options = {"python": ["3.8", "3.9", "3.10", "3.11", "3.12"], "threads": [16, 1, 2, 4, 8], "thing": [None, marker]}
    found = ruleproof.hunt(options, lambda run: run["python"] in ("3.9", "3.10", "3.11") and run["threads"] > 2)
    assert found.text == "python >= 3.9 and python <= 3.11 and threads >= 4"
    rows = [{"python": "3.10", "threads": 16, "thing": marker}, {"python": "3.12", "threads": 16, "thing": None}]
    assert found.predict(rows).tolist() == found.predict(pd.DataFrame(rows)).tolist() == [True, False]


def test_a_known_failure_leads_to_a_cause_too_long_to_be_met_by_chance():
    cause = {f"f{at}": True for at in range(9)}
    found = ruleproof.hunt(FLAGS, lambda run: cause.items() <= run.items(), failing=cause)
    assert (found.status, found.literals) == ("found", 9) and found.runs < 90
    assert "did not fail" in ruleproof.hunt(FLAGS, lambda run: False, failing=cause).notes[0]


@pytest.mark.parametrize("by_skipping", [False, True])
def test_causes_that_cannot_be_told_apart_are_both_named(by_skipping):
    options = {"os": ["linux", "mac"], "cc": ["gcc", "clang"], "lto": [False, True], "debug": [False, True]}

    def fails(run):
        return None if (run["os"] == "mac") != (run["cc"] == "clang") else run["os"] == "mac" and run["lto"]

    gaps = ("os = linux and cc = clang", "os = mac and cc = gcc")
    found = ruleproof.hunt(options, fails, exclude=() if by_skipping else gaps)
    (twin,) = found.alternatives
    assert {twin.cause, twin.other} == {"os = mac and lto", "cc = clang and lto"} and twin.other in str(found)
    assert (found.only_skipped, found.excluded) == ((gaps, ()) if by_skipping else ((), gaps))


@pytest.mark.parametrize(("false_failures", "false_passes"), [(0.1, 0.1), (0, 0.4)])
def test_flakiness_is_noticed_and_outvoted(false_failures, false_passes):
    draw = random.Random(1)

    def fails(run):
        is_bad = run["f3"] and not run["f7"]
        return is_bad != (draw.random() < (false_passes if is_bad else false_failures))

    found = ruleproof.hunt(FLAGS, fails)
    assert (found.status, found.text) == ("found", "f3 and not f7") and 0.02 < found.flaky < 0.25


def test_a_failure_that_does_not_come_again_is_no_cause():
    outcomes = iter([False, True])
    found = ruleproof.hunt(FLAGS, lambda run: next(outcomes, False))
    assert (found.status, found.failed) == ("undecided", 1) and found.flaky > 0 and found.intermittent


def test_a_split_vote_is_no_evidence():
    evidence = Evidence((((0,), True), ((0,), False), *[((1,), True)] * 6, *[((2,), False)] * 6, ((3,), None)))
    assert (evidence.unsettled, evidence.failing, evidence.passing, evidence.skipped) == (
        [(0,)],
        [(1,)],
        [(2,)],
        [(3,)],
    )


def is_bad(run):
    return run["f1"] and run["f2"]


def test_too_few_runs_give_a_guess_and_the_log_carries_on(tmp_path):
    first = ruleproof.hunt(FLAGS, is_bad, max_runs=12, log=(log := tmp_path / "runs.csv"))
    assert (first.status, first.runs) == ("undecided", 12) and first.literals
    log.write_text(log.read_text() + "true,false,tr")  # as a crash leaves it
    found = ruleproof.hunt(FLAGS, is_bad, log=log)
    assert found.text == ruleproof.learn(log).text == "f1 and f2"
    assert len(log.read_text().splitlines()) == 1 + found.runs


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_neither_ctrl_c_nor_a_crash_loses_a_run(error, jobs, tmp_path):
    calls, log = itertools.count(), tmp_path / "runs.csv"

    def fails(run):
        if next(calls) >= 9:
            raise error
        return is_bad(run)

    try:
        found = ruleproof.hunt(FLAGS, fails, log=log, jobs=jobs)
        assert error is KeyboardInterrupt and found.interrupted and found.status == "undecided"
    except ZeroDivisionError:
        assert error is ZeroDivisionError
    assert 9 - jobs < len(log.read_text().splitlines()) - 1 <= 9


def test_jobs_run_at_once():
    calls, both = itertools.count(), threading.Barrier(2, timeout=60)
    found = ruleproof.hunt(FLAGS, lambda run: (next(calls) < 2 and both.wait() < 0) or is_bad(run), jobs=2)
    assert found.text == "f1 and f2"


def test_the_log_keeps_flags_as_written_and_formulas_as_text(tmp_path):
    options, log = {"failed": ["-O2", "=cmd()", "a,\nb", ""]}, tmp_path / "runs.csv"
    found = ruleproof.hunt(options, lambda run: run["failed"] == "=cmd()", log=log)
    with log.open(newline="") as file:
        assert {row["failed"] for row in csv.DictReader(file)} == {"-O2", "'=cmd()", "a,\nb", ""}
    assert ruleproof.hunt(options, lambda run: 1 / 0, log=log).text == found.text


@pytest.mark.parametrize(
    ("text", "message"), [("name,age\nx,1\n", "no log of this hunt"), ("a,failed\n7,no\n", "another space")]
)
def test_another_file_is_not_taken_for_the_log(text, message, write):
    with pytest.raises(DataError, match=message):
        ruleproof.hunt({"a": [1, 2]}, lambda run: False, log=(path := write(text)))
    assert pd.read_csv(path).to_csv(index=False) == text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"options": {"a": "xy"}}, "needs a list"),
        ({"options": {"a": [1, "1"]}}, "twice"),
        ({"exclude": ["os = max"]}, "no category 'max'"),
        ({"exclude": ["n = 3"]}, "no run is like that"),
        ({"exclude": ["os = mac", "os != mac"]}, "leave no run"),
        ({"exclude": ["os = mac"], "failing": {"os": "mac"}}, "is excluded"),
        ({"failing": {"os": "max"}}, "no value 'max'"),
        ({"fails": lambda run: "yes"}, "must return True"),
        ({"fails": lambda run: True}, "runs failed"),
        ({"fails": lambda run: None}, "was skipped"),
        ({"options": {f"o{at}": range(10) for at in range(60)}}, "lower --strength"),
    ],
)
def test_bad_input_is_refused(changes, message):
    arguments = {"options": {"os": ["linux", "mac"], "n": [1, 2]}, "fails": lambda run: False}
    with pytest.raises((OptionError, DataError), match=message):
        ruleproof.hunt(**(arguments | changes))


@pytest.mark.parametrize("has_pool", [False, True])
def test_identify_does_not_trust_its_class(has_pool):
    options = dict(itertools.islice(FLAGS.items(), 9))
    runs = every_run(options)

    def fails(run):
        return run["f1"] and run["f2"] and (run["f3"] or run["f4"])

    for seed in range(4):
        first = [dict.fromkeys(options, True) | {"f4": False}, *random.Random(seed).sample(runs, 2)]
        settings = {"rule_class": "conjunction", "positive": True, "pool": runs if has_pool else None, "seed": seed}
        if ruleproof.learn(first, list(map(fails, first)), rule_class="conjunction", positive=True).verdict == "found":
            found = ruleproof.identify(first, list(map(fails, first)), label=fails, **settings)
            assert not found.determined and found.result.verdict == "none"
        found = ruleproof.identify(first, list(map(is_bad, first)), label=is_bad, **settings)
        assert found.determined and found.result.text == "f1 and f2"


@pytest.mark.parametrize(
    ("values", "text"),
    [
        (["0.8", "0.9", "0.11", "0.12"], "lib >= 0.11"),
        (["1.12", "1.11", "1.9", "1.8"], "lib >= 1.11"),
        (["0.11", "0.12", "0.8", "0.9"], "lib <= 0.12"),
        (["1.8", "1.12", "1.9", "1.11"], "lib in {1.12, 1.11}"),
    ],
)
def test_the_order_of_the_list_tells_versions_from_numbers(values, text):
    found = ruleproof.hunt({"lib": values, "b": [1, 2]}, lambda run: len(run["lib"]) == 4)
    assert found.text.replace('"', "") == text


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_cause_is_tried_where_runs_are_only_guessed_to_skip(jobs):
    sizes = [1, 2, 4, 8, 16, 32]

    def fails(run):
        if run["o1"]:
            return None if run["o2"] < 32 else run["o3"]
        return run["o0"] == 1 or run["o2"] < 32

    found = ruleproof.hunt({"o0": sizes, "o1": [False, True], "o2": sizes, "o3": [False, True]}, fails, jobs=jobs)
    assert not found.predict([{"o0": 2, "o1": True, "o2": 32, "o3": False}])[0]


def test_a_log_from_a_spreadsheet_goes_on_and_is_said_to_be_old(tmp_path):
    options, log = {"a": [False, True], "b": [1, 2, 3]}, tmp_path / "runs.csv"
    first = ruleproof.hunt(options, lambda run: run["a"] and run["b"] > 1, log=log)
    log.write_text(log.read_text().replace(",", ";").replace("true", "TRUE").replace("false", "FALSE"))
    again = ruleproof.hunt(options, lambda run: False, log=log)
    assert again.text == first.text and "0 were made now" in again.notes[0]


def test_identify_tries_every_category():
    values = list("abcde")
    table = {"x": values, "y": values, "z": values, "bad": [True, False, False, False, False]}

    def fails(row):
        return row["x"] == "a" or (row["y"] == "b" and row["z"] == "d")

    assert not ruleproof.identify(table, "bad", label=fails, rule_class="conjunction").determined
