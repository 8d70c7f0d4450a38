"""The page of `--report` is one that a manager can read."""

import re
from dataclasses import replace
from html import unescape
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from browsing import LISTS, RULES, customers, table_of
from matplotlib.backends.backend_agg import FigureCanvasAgg

import ruleproof
from ruleproof.api.pictures import figures_of
from ruleproof.api.questioning import source_of
from ruleproof.report.learned import outcome_blocks
from ruleproof.report.plain_words import reasons_in_words, signs_as_words, without_flags
from ruleproof.report.terminal import plain

JARGON = re.compile(r"--[a-z]|\b(?:dnf|cnf|conjunction|disjunction|halfspace|decision-list|Occam|box)\b")


def above_the_appendix(result, folder):
    result.report(folder / "page.html")
    body, appendix, _ = (folder / "page.html").read_text().partition("<main>")[2].partition(">Appendix<")
    assert appendix
    return " ".join(unescape(re.sub("<[^>]*>", " ", body)).split())


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"target": "plan"},
        {"time": "joined"},
        {"max_conditions": 0},
        {"rule_class": "conjunction"},
        {"rule_class": "box", "best_fit": True, "ignore": ["plan"]},
        {"rule_class": "halfspace"},
        {"rule_class": "1-decision-list"},
        {"rule_class": "dnf"},
        {"rule_class": "2-cnf", "target": "plan"},
    ],
    ids=str,
)
def test_flags_and_class_names_wait_for_the_appendix(options, write, tmp_path):
    result = ruleproof.learn(write(customers(200)), time_limit=2, **options)
    assert not JARGON.findall(above_the_appendix(result, tmp_path))


def test_the_answer_comes_first_and_then_rows_that_it_did_not_see(write, tmp_path):
    result = ruleproof.learn(write(customers()))
    text, (chosen,) = above_the_appendix(result, tmp_path), [point for point in result.tradeoff if point.chosen]
    assert text.startswith(f"A rule for left A rule of {result.literals} conditions predicts left = yes.")
    assert f"{1 - chosen.held_out_error:.1%} right on rows that" in text
    assert text.index("calls is above 5") < text.index("On rows that it did not see") < text.index("of this table")
    promised = float(re.search(r"([0-9.]+)% right or more", text)[1])
    assert 0 <= 100 * (1 - result.guarantee.error_at_most) - promised <= 0.1


def test_a_rule_with_no_held_out_rows_says_so(write, tmp_path):
    text = above_the_appendix(ruleproof.learn(write(customers()), rule_class="depth-2-tree"), tmp_path)
    assert "no count of its errors on rows that it did not see" in text and "% right on rows that" not in text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a <= 3 and b != x", "a is at most 3 and b is not x"),
        ('"a <= b" = "x > \\" = y" or c not in {p, q}', '"a <= b" is "x > \\" = y" or c is none of {p, q}'),
        ("day > 2024-01-31 and a in {x, y}", "day is after 2024-01-31 and a is one of {x, y}"),
        ("a > 1 then <= 50K", "a is above 1 then <= 50K"),
    ],
)
def test_signs_become_words_but_not_within_names_or_labels(text, words):
    assert signs_as_words(text) == words


@pytest.mark.parametrize(
    "text", [*RULES, "c not in {x, y} and a >= 2 or c in {x, y} and (b < 3 or missing) and c != x"]
)
def test_a_rule_in_words_can_be_typed_and_means_the_same(text):
    table = table_of(0, [False, True])
    assert signs_as_words(text) != text
    assert ruleproof.check(signs_as_words(text), table).rule == ruleproof.check(text, table).rule


@pytest.mark.parametrize(
    ("words", "signs"),
    [
        ("day IS  ON OR AFTER 2024-01-02 and day is before 2024-01-03", "day >= 2024-01-02 and day < 2024-01-03"),
        ("side is above and n is below 2 or side is before", "side = above and n < 2 or side = before"),
        ("(side is above) || side is before && n is at most -1", "side = above or side = before and n <= -1"),
    ],
)
def test_a_word_of_comparison_with_no_value_is_a_category(words, signs):
    days = ["2024-01-01", "2024-01-02", "2024-01-03"]
    table = {"day": days, "side": ["above", "before", "x"], "n": [1, 2, 3], "y": [0, 1, 0]}
    assert ruleproof.check(words, table).rule == ruleproof.check(signs, table).rule


def test_dates_come_after_one_another():
    assert signs_as_words("(sent > due) or a > due_fee", ["due"]) == "(sent is after due) or a is above due_fee"


@pytest.mark.parametrize("text", [*RULES, *LISTS])
def test_reasons_have_no_terms_of_art(text):
    table = table_of(0, "pqr" if text in LISTS else [False, True])
    result = ruleproof.check(text, table)
    reasons = {each for line in result.explain(table) for each in reasons_in_words(line, result.schema)}
    assert reasons and not re.findall(r"fired|term|clause|entry|leaf|fallback|[<>]", " ".join(reasons))


def test_a_label_with_signs_stays_as_it_is_in_a_reason():
    table = pd.DataFrame({"a": range(12), "y": ["a < 5"] * 5 + ["5 <= a < 9"] * 4 + ["a >= 9"] * 3})
    result = ruleproof.check('if a < 5 then "a < 5" else if a < 9 then "5 <= a < 9" else "a >= 9"', table)
    assert reasons_in_words(result.explain(table)[6], result.schema) == ["5 <= a < 9: This holds: a is below 9"]


def test_rows_with_no_label_are_mentioned_above_the_appendix(write, tmp_path):
    result = ruleproof.learn(write(customers(200).replace(";no\n", ";\n", 40)))
    assert "left out 40 rows with no label" in above_the_appendix(result, tmp_path)


def test_a_high_auc_is_not_rounded_to_perfect(write):
    result = ruleproof.learn(write(customers()))
    text = plain(outcome_blocks(replace(result, risk_model=replace(result.risk_model, auc=0.996))))
    assert "an AUC of over 0.99" in text and "99.6% of the time" in text


def test_only_the_advice_on_flags_is_dropped():
    leak = "Possible leak: x. If it is known only after the outcome, leave it out with --ignore."
    assert without_flags(leak) == "Possible leak: x. If it is known only after the outcome, leave it out."
    assert without_flags("Cut short; a longer --time-limit may do better.") == "Cut short."
    assert without_flags("It is rare. --balanced gives such rules.") == "It is rare."
    assert without_flags(of_a_column := 'fails when "--verbose" and --release') == of_a_column


def overprinted(figure):
    """Texts that overlap or leave the picture. Slanted ticks have wide boxes, and are held only to the latter."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
    for axes in figure.axes:
        texts += [axes._left_title, axes.xaxis.label, axes.yaxis.label]
        texts += [text for text in axes.texts if text.get_bbox_patch()]
        for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
            least, most = sorted(axis.get_view_interval())
            texts += [tick.label1 for tick in axis.get_major_ticks() if least <= tick.get_loc() <= most]
    boxes = {text: text.get_window_extent(canvas.get_renderer()) for text in texts if text.get_text()}
    outside = [text for text, box in boxes.items() if figure.bbox.padded(1).count_contains(box.corners()) < 4]
    level = [text for text in boxes if text.get_rotation() != 45]
    return outside + [pair for pair in combinations(level, 2) if boxes[pair[0]].overlaps(boxes[pair[1]])]


@pytest.mark.parametrize("rule_class", ["dnf", "tree"])
@pytest.mark.parametrize("stem", ["How satisfied were you, all in all, with the help that you got in ", "W" * 150])
def test_long_names_do_not_overprint(stem, rule_class):
    draw = np.random.default_rng(0)
    frame = pd.DataFrame({f"{stem}{at}": draw.integers(0, 9, 400) for at in range(4)})
    frame[f"{stem}kind"] = draw.choice([f"{stem}{letter}" for letter in "abcdef"], 400)
    holds = (frame.iloc[:, :4] > 1).all(axis=1) & (frame.iloc[:, 4] != f"{stem}a")
    result = ruleproof.learn(frame.assign(y=np.where(holds, f"{stem}yes", "no")), rule_class=rule_class)
    figures = [each for each in figures_of(result, source_of(result), show_rows=True).values() if each is not None]
    assert len(figures) >= 2 and [overprinted(figure) for figure in figures] == [[]] * len(figures)
    titles = [axes.get_title("left") for axes in figures[-2].axes]
    assert len(set(titles)) == len(titles) == 5
