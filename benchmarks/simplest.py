"""The smallest DNF, beside a tree, RIPPER and a plain SAT encoding."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from sklearn.tree import DecisionTreeClassifier

import ruleproof
from benchmarks import peers
from benchmarks.common import PEAK, TABLES, capped, fresh, geometric_mean, header, public, row, timed
from ruleproof.search.incumbent import Incumbent

CAP, PLAIN_CAP = 10, 20
CASES = [
    ("mushroom", "poisonous"), ("mushroom", "edible"), ("tic-tac-toe", "positive"), ("tic-tac-toe", "negative"),
    ("monks-1-train", "1"), ("monks-2-test", "1"), ("monks-3-test", "1"), ("house-votes-84", "democrat"),
    ("house-votes-84", "republican"), ("kr-vs-kp", "won"), ("kr-vs-kp", "nowin"), ("car", "vgood"), ("car", "acc"),
    ("nursery", "very_recom"), ("iris", "versicolor"), ("wine", "2"), ("banknote", "1"), ("banknote", "0"),
    ("penguins", "Adelie"), ("hepatitis", "DIE"), ("sonar", "Mine"), ("wdbc", "malignant"), ("zoo", "reptile"),
    ("lipset", "1"), ("lipset", "0"),
]  # fmt: skip


def _ours(frame: Any, labels: Any) -> tuple[float, float, Any]:
    """The time until the terms are proved fewest, the whole time, and the result."""
    proved: list[float] = []
    original: Any = vars(Incumbent)["has_fewest_terms"]

    def watched(incumbent: Incumbent) -> bool:
        if (answer := bool(original.fget(incumbent))) and not proved:
            proved.append(time.perf_counter())
        return answer

    Incumbent.has_fewest_terms = property(watched)  # type: ignore[assignment]
    started = time.perf_counter()
    seconds, result = timed(lambda: ruleproof.learn(frame, labels, rule_class="dnf", time_limit=CAP))
    Incumbent.has_fewest_terms = original  # type: ignore[method-assign]
    return proved[0] - started if proved else seconds, seconds, result


def run() -> Iterator[str]:
    _ours(*public("tic-tac-toe"))
    yield from header(
        "table",
        "label",
        "terms / literals",
        "lower bounds",
        "terms proved (s)",
        "all (s)",
        "plain SAT (s)",
        "tree",
        "tree (s)",
        "RIPPER",
        "RIPPER errors",
        "RIPPER (s)",
    )
    ratios = []
    for name, positive in CASES:
        frame, labels = public(name, positive)
        proved, seconds, result = _ours(frame, labels)
        plain, terms = capped(partial(peers.plain_fewest_terms, frame, labels), PLAIN_CAP)
        assert terms is None or result.lower_bounds.terms <= terms <= result.terms
        grown, tree = timed(partial(DecisionTreeClassifier(random_state=0).fit, peers.dummies(frame), labels))
        ripped, rules = timed(partial(peers.ripper, frame, labels))
        ratios.append(plain / proved)
        yield row(
            name,
            positive,
            f"{result.terms} / {result.literals}",
            f"{result.lower_bounds.terms} / {result.lower_bounds.literals}",
            proved,
            seconds,
            plain if terms else f"> {PLAIN_CAP}",
            "{} / {}".format(*peers.tree_size(tree)),
            grown,
            f"{rules.ruleset_.count_rules()} / {rules.ruleset_.count_conds()}",
            (rules.predict(peers.for_ripper(frame)) != labels).sum(),
            ripped,
        )
    yield (
        "\nTime to prove the fewest terms, plain SAT over ruleproof, geometric mean: at least "
        f"{geometric_mean(ratios):.1f} times.\n"
    )
    yield from header("too hard to finish", "terms", "lower bound", "seconds", "peak MB", "tree's terms")
    for file, positive in (("magic04.csv", "hadron"), ("connect-4.csv.gz", "win")):
        seconds, words = timed(
            partial(
                fresh,
                f"import ruleproof; r = ruleproof.learn({str(TABLES / file)!r}, positive={positive!r}, "
                f"rule_class='dnf'); print(r.terms, r.lower_bounds.terms, {PEAK})",
            )
        )
        frame, labels = public(file.partition(".")[0], positive)
        yield row(
            file,
            *words[:2],
            seconds,
            float(words[2]),
            peers.tree_size(DecisionTreeClassifier(random_state=0).fit(peers.dummies(frame), labels))[0],
        )
