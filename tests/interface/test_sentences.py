"""What the output says is true as a stranger would read it."""

from dataclasses import replace

import numpy as np

import ruleproof


def said(result):
    return " ".join(str(result).split())


def test_a_witness_is_one_conflict_among_others():
    text = said(ruleproof.learn({"x": np.arange(400) // 2, "y": np.arange(400) % 2}, rule_class="dnf"))
    assert "Both rows are needed to show this. There may be other conflicts." in text and "fits the rest" not in text


def test_a_search_that_finds_nothing_does_not_say_that_there_is_nothing():
    random = np.random.default_rng(0)
    noise = {"a": random.integers(9, size=300), "y": random.integers(2, size=300)}
    assert "Of the rules that the search tried, none" in said(ruleproof.learn(noise))
    assert "the search found no segment" in said(ruleproof.segments(noise))


def test_claims_about_every_rule_are_about_the_columns_that_were_used():
    table = {"x": [1, 1, 9, 9, 9], "z": [0, 1, 0, 0, 0], "y": [0, 1, 1, 1, 1]}
    text = said(ruleproof.learn(table, ignore=["z"], rule_class="dnf", best_fit=True))
    assert "1 column (and 1 left out)" in text and "no rule over those columns" in text
    assert "nothing that these rules can test, which forces 1 error" in text and "any rule at all" not in text


def test_a_segment_below_the_average_is_not_where_the_label_concentrates():
    counts = {"phone": (2000, 2000), "web": (360, 11640), "branch": (120, 23880)}
    rows = [{"channel": name, "n": own[at], "y": 1 - at} for name, own in counts.items() for at in (0, 1)]
    above, below = said(ruleproof.segments(rows, sample_weight="n")).split("below the whole table's 6.20%")
    assert "= phone" in above and "= web" in below and "= web" not in above


def test_more_time_is_offered_only_where_it_could_help():
    proved = replace(ruleproof.learn({"x": [1, 9], "y": [0, 1]}, rule_class="box"), cut_short=True)
    unproved = replace(proved, lower_bounds=replace(proved.lower_bounds, literals=0))
    assert "--time-limit" not in said(proved) and "--time-limit" in said(unproved)


def test_the_ranges_of_many_rows_do_not_memorise_them():
    random = np.random.default_rng(0)
    table = {name: random.normal(size=300) for name in "abcde"}
    for labels in (np.ones(300, int), table["a"] < 2):
        assert "memorises" not in said(ruleproof.learn(table, labels, positive=1, rule_class="box", prefer="specific"))
    few = {name: cells[:9] for name, cells in table.items()}
    assert "memorises" in said(ruleproof.learn(few, [1] * 9, rule_class="box", prefer="specific"))


def test_a_row_of_no_weight_is_not_said_to_fit():
    text = said(ruleproof.learn({"x": [1, 9, 9], "w": [1, 1, 0], "y": [0, 1, 0]}, sample_weight="w", rule_class="box"))
    assert "fits every row whose weight is above 0" in text
