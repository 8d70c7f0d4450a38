"""Categories that are bands of a number."""

import pytest

import ruleproof
from ruleproof import DataError
from ruleproof.table.bands import in_band_order


@pytest.mark.parametrize(
    "bands",
    [
        ("< 1 year", "1 year", "2 years", "10+ years"),
        ("<600", "600-619", "620–639", "800+"),
        ("$0-$9,999", "$10,000 - $19,999", "$20,000 or more"),
        ("(-inf, 0]", "(0, 10]", "(10, inf]"),
        ("Under 18", "18 to 24", "25 to 64", "65 and over"),
        ("Less than 6 months", "6 months", "1-2 years", "More than 2 years"),
        ("0", "1", "2", "3+"),
        ("$500-$900", "$10-20k", "$20k-$1m"),
        ("1.000-1.999", "2.000-4.999", "5.000+"),
        ("<0", "0<=X<200", ">=200"),
    ],
)
def test_bands_are_put_in_order(bands):
    assert in_band_order(sorted([*bands, "Unknown"])) == bands


@pytest.mark.parametrize(
    "words",
    [
        ["2019-20", "2020-21", "2021-22"],
        ["1-1", "1-2", "1-3"],
        ["100-250m", "250-500m", "1-2km"],
        ["100-499", "1.000-4.999", "5.000-9.999"],
        ["1-5 kg", "6-9 lb", "10+ kg"],
        ["1-5", "6-9", "10+", "A1"],
    ],
)
def test_other_codes_are_no_bands(words):
    assert in_band_order(words) == ()


AGES = ["Under 18", "18-24", "25-34", "35-44", "45-64", "65+", "Prefer not to say"] * 30
OLDER = [age in ("35-44", "45-64", "65+") for age in AGES]


def test_bands_gain_a_threshold_and_keep_their_own_test():
    assert ruleproof.learn({"age": AGES}, OLDER).text == 'age >= "35-44"'
    assert ruleproof.learn({"age": AGES}, [age == "25-34" for age in AGES]).text == "age = 25-34"
    assert ruleproof.segments({"age": AGES}, OLDER).segments[0].text == 'age >= "35-44"'
    assert ruleproof.learn({"age": AGES}, OLDER, rule_class="dnf").literals == 4


def test_a_word_that_is_no_band_is_missing_and_a_new_band_is_refused():
    result = ruleproof.check('age < "25-34" or missing', {"age": AGES}, OLDER)
    assert result.predict({"age": ["UNDER 18", "65+", "Prefer not to say", None]}).tolist() == [True, False, True, True]
    with pytest.raises(DataError, match="'65-74', which is none of the bands"):
        result.predict({"age": ["65-74"]})


def test_ordered_ranks_them_for_basic_conditions():
    options = {"ordered": "age", "rule_class": "conjunction"}
    assert ruleproof.learn({"age": AGES}, OLDER, missing=["Prefer not to say"], **options).literals == 1
    with pytest.raises(DataError, match="bands but for 'Prefer not to say'"):
        ruleproof.learn({"age": AGES}, OLDER, **options)
