"""Every Boolean class over rich conditions, against brute force."""

import pytest
from naive import BOOLEAN_CLASSES, ENOUGH_SEEDS, SEEDS
from naive_rich import RichCase, WordsCase
from tampering import as_saved, document_of, edited, loaded, statuses
from test_learners import check_minimum, check_verdict, learn

import ruleproof
from ruleproof import OptionError, limits
from ruleproof.search.learner import Learner
from ruleproof.solve import core

CLASSES = [name for name in BOOLEAN_CLASSES if not name.startswith(("monotone", "box"))]


def check_size(result, size):
    assert (result.terms, result.literals) == size == (result.lower_bounds.terms, result.lower_bounds.literals)


@pytest.mark.parametrize("rule_class", CLASSES)
@pytest.mark.parametrize("kind", [RichCase, WordsCase])
@pytest.mark.slow_beyond(8)
def test_verdict_witness_and_minimum(rule_class, kind):
    uses_rich = False
    for seed in ENOUGH_SEEDS:
        case = kind.random(seed, rule_class)
        check_verdict(case, rule_class, result := learn(case, rule_class))
        check_minimum(case, rule_class, result)
        assert result.conditions == "rich" and loaded(document_of(result)) == as_saved(result)
        uses_rich |= result.rule is not None and not result.rule.is_basic
    assert uses_rich


@pytest.mark.parametrize("rule_class", ["depth-1-tree", "depth-2-tree", "tree", "scorecard"])
def test_trees_and_scorecards(rule_class):
    """A tree's search tries no sets, and claims nothing where one could matter."""
    kinds_seen = set()
    for seed in SEEDS:
        case = RichCase.random(seed, rule_class, rows=(5, 6))
        result = learn(case, rule_class, max_errors=0)
        kinds_seen.add(result.untried)
        if result.untried and case.fits("dnf"):
            assert result.verdict != "none" and (result.lower_bounds.literals or 0) <= 1
            assert result.rule is None or case.accepted_by(result.rule) == case.positives
        else:
            check_verdict(case, rule_class, result)
            check_minimum(case, rule_class, result)
    assert kinds_seen == ({False} if rule_class == "scorecard" else {False, True})


@pytest.mark.parametrize("rule_class", ["conjunction", "2-cnf", "2-term-dnf", "dnf", "2-decision-list"])
@pytest.mark.slow_beyond(2)
@pytest.mark.parametrize("kind", [RichCase, WordsCase])
def test_a_core_of_two_rows_grows_to_the_same_answer(kind, rule_class, monkeypatch):
    monkeypatch.setattr(core, "FIRST_CORE", 2)
    monkeypatch.setattr(Learner, "whole_cells", 0)
    for seed in SEEDS:
        case = kind.random(seed, rule_class)
        check_verdict(case, rule_class, result := learn(case, rule_class))
        check_minimum(case, rule_class, result)


@pytest.mark.parametrize("rule_class", ["conjunction", "disjunction", "1-dnf", "2-term-dnf", "1-decision-list"])
@pytest.mark.parametrize("kind", [RichCase, WordsCase])
def test_fewest_errors(kind, rule_class):
    for seed in SEEDS:
        case = kind.random(seed, rule_class, rows=(8, 10), weighted=seed % 3 == 0)
        result, rules = learn(case, rule_class, best_fit=True), case.rules(rule_class)
        fewest = min(map(case.cost, rules))
        assert result.errors == result.lower_bounds.errors == fewest == case.cost(case.accepted_by(result.rule))
        check_size(result, min(size for rows, size in rules.items() if case.cost(rows) == fewest))


@pytest.mark.parametrize("rule_class", ["conjunction", "dnf", "cnf", "2-decision-list"])
def test_a_limit_on_conditions_counts_each_value_of_a_set(rule_class):
    for seed in SEEDS:
        case, most = RichCase.random(seed, rule_class, rows=(8, 9)), 1 + seed % 3
        result, rules = learn(case, rule_class, best_fit=True, max_conditions=most), case.rules_within(rule_class, most)
        assert result.errors == result.lower_bounds.errors == min(map(case.cost, rules)), vars(case)
        assert (result.verdict == "found") == (case.positives in rules) and result.literals <= most


COUNTRIES = {"country": list("abcdefg") * 2, "new": [0] * 7 + [1] * 7}
IN_A_SET = [country in "ab" and new == 1 for country, new in zip(*COUNTRIES.values(), strict=True)]


def test_a_set_is_shorter_than_excluding_the_other_values():
    basic, rich = (
        ruleproof.learn(COUNTRIES, IN_A_SET, rule_class="conjunction", conditions=own) for own in (None, "rich")
    )
    assert (basic.literals, basic.conditions) == (6, "basic")
    assert (rich.text, rich.lower_bounds.literals) == ("country in {a, b} and new", 3)
    assert statuses(edited(basic, {"conditions": "rich"}), COUNTRIES, IN_A_SET)["literals"] == "refuted"
    assert statuses(edited(rich, {"conditions": "basic"}), COUNTRIES, IN_A_SET)["verdict"] == "refuted"


def test_a_basic_none_is_refuted_over_rich_conditions():
    xor = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]}
    basic = ruleproof.learn(xor, rule_class="conjunction")
    assert statuses(edited(basic, {"conditions": "rich"}), xor)["verdict"] == "refuted"
    assert ruleproof.learn(xor, rule_class="conjunction", conditions="rich").text == "a differs from b"


def test_a_ratio_is_exact_and_needs_a_denominator_above_zero():
    table = {"debt": [5, 2, 0.12, 5.1, 0.41, 30], "income": [12.5, 5, 0.3, 12.5, 1, 100], "y": [0, 0, 0, 1, 1, 0]}
    result = ruleproof.learn(table, rule_class="conjunction", conditions="rich")
    assert result.literals == 1 and result.rule.columns == ("debt", "income")
    with_zero = {name: [*cells, 0] for name, cells in table.items()}
    assert ruleproof.learn(with_zero, rule_class="conjunction", conditions="rich").verdict == "none"


def test_ratios_closer_than_two_floats_are_told_apart():
    table = {"a": [10**17 + 1, 10**17 + 2, 10**18 + 10, 10**18 + 20], "b": [3 * 10**17] * 2 + [3 * 10**18] * 2}
    result = ruleproof.learn(table, [0, 1, 0, 1], rule_class="conjunction", conditions="rich")
    assert result.literals == 1 and ruleproof.verify(loaded(document_of(result)), table, [0, 1, 0, 1])
    assert ruleproof.check(result.text, table, [0, 1, 0, 1]).errors == 0


def test_nothing_is_derived_from_a_column_with_a_direction():
    table = {"a": [1, 3, 5, 7], "b": [2, 2, 6, 6], "y": [1, 0, 1, 0]}
    assert ruleproof.learn(table, rule_class="dnf", conditions="rich").text == "b > a"
    result = ruleproof.learn(table, rule_class="dnf", conditions="rich", increasing="a")
    assert result.verdict == "none" and ruleproof.verify(result, table)


@pytest.mark.parametrize("rule_class", ["conjunction", "2-cnf", "2-term-dnf"])
def test_where_conditions_go_untried_no_none_or_minimum_is_claimed(rule_class, monkeypatch):
    monkeypatch.setattr(limits, "DERIVED", 0)
    untried = 0
    for seed in SEEDS:
        case = RichCase.random(seed, rule_class)
        result = learn(case, rule_class, best_fit=seed % 2 == 0)
        if result.untried:
            untried += 1
            assert (result.lower_bounds.literals or 0) <= 1 and "rich conditions" in str(result)
            assert result.verdict != "none" or not case.fits("dnf")
    assert untried > len(SEEDS) / 2


def test_alternatives_list_both_writings_of_half_the_values():
    table = {"x": list("abcd"), "y": [1, 1, 0, 0]}
    rivals = ruleproof.alternatives(table, rule_class="conjunction", conditions="rich")
    assert rivals.complete and sorted(map(str, rivals.rules)) == ["x in {a, b}", "x not in {c, d}"]


@pytest.mark.parametrize("rule_class", ["conjunction", "dnf", "cnf"])
def test_alternatives_all_fit_and_are_as_short(rule_class):
    for seed in SEEDS:
        case = RichCase.random(seed, rule_class)
        rivals = ruleproof.alternatives(case.columns, case.labels, rule_class=rule_class, limit=8, **case.options)
        assert bool(rivals.rules) == case.fits(rule_class) and (rivals.complete or rivals.count == 8)
        assert len(set(map(str, rivals.rules))) == rivals.count
        for rule in rivals.rules:
            assert case.accepted_by(rule) == case.positives
            assert rule.size.literals == case.rules(rule_class)[case.positives][1]


def test_abstaining_counts_rich_rivals():
    for seed in SEEDS:
        whole = RichCase.random(seed, "conjunction", rows=(9, 9))
        case = whole.take(range(7))
        whole.denominators = [
            name for name in case.of("size", "price") if all(own is None or own > 0 for own in case.columns[name])
        ]
        result = ruleproof.learn(case.columns, case.labels, rule_class="conjunction", **case.options)
        if result.verdict == "found":
            fitting = {rows for rows in whole.rules("conjunction") if rows & case.everyone == case.positives}
            answers = result.predict(whole.columns, abstain=True).tolist()
            assert [answer == "uncertain" for answer in answers] == [
                len({rows >> row & 1 for rows in fitting}) > 1 for row in range(9)
            ]


@pytest.mark.parametrize(
    "options", [{"rule_class": "halfspace"}, {"rule_class": "monotone-conjunction"}, {"prefer": "specific"}]
)
def test_what_takes_no_rich_conditions_says_so(options):
    with pytest.raises(OptionError, match="no rich conditions"):
        ruleproof.learn(COUNTRIES, IN_A_SET, conditions="rich", **options)
