"""A search changes some settings of the process, and then gives the caller's back."""

import gc

from threadpoolctl import threadpool_info, threadpool_limits

import ruleproof
from ruleproof.runtime import process


def threads():
    return min(library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas")


def test_the_last_of_two_searches_that_overlap_lifts_the_limit():
    with threadpool_limits(2, "blas"):
        first, second = process.set_for_searching(), process.set_for_searching()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == 1
        second.__exit__(None, None, None)
        assert threads() == 2


def test_learning_leaves_the_callers_setting():
    with threadpool_limits(2, "blas"):
        ruleproof.learn({"x": [0, 1], "y": [0, 1]})
        assert threads() == 2


def test_objects_are_frozen_only_while_a_search_runs():
    with process.set_for_searching():
        assert gc.get_freeze_count()
    assert not gc.get_freeze_count()


def test_objects_that_the_caller_froze_stay_frozen():
    gc.freeze()
    try:
        ruleproof.learn({"x": [0, 1], "y": [0, 1]})
        assert gc.get_freeze_count()
    finally:
        gc.unfreeze()
