"""Seeded questions whose searches finish, and so always get the same answer.

`python tests/support/golden.py` rewrites the recorded answers.
A change of verdict, size or bound there is a bug. A change of rule or witness is allowed, and should be meant.
"""

import json
from pathlib import Path

import numpy as np
from naive import CLASSES

import ruleproof

ANSWERS = Path(__file__).parents[1] / "samples" / "golden.json"
ROWS = 120


PLANTED = {
    "two terms": lambda size, load, kind, flag: (size > 6) & flag | (load < 3) & (kind != "a"),
    "and": lambda size, load, kind, flag: (size > 3) & (load > 2) & flag,
    "or": lambda size, load, kind, flag: (size > 9) | (kind == "b") | flag,
    "sum": lambda size, load, kind, flag: 2 * load - np.nan_to_num(size) - 4 * flag >= 0,
}
FITTING = {
    "two terms": "2-dnf 2-cnf 2-term-dnf 4-term-dnf dnf cnf 2-decision-list lookup tree auto",
    "and": "monotone-conjunction conjunction box 1-cnf 1-decision-list depth-3-tree scorecard auto",
    "or": "monotone-disjunction disjunction 1-dnf 2-clause-cnf auto",
    "sum": "halfspace homogeneous-halfspace",
}


def table(planted, flipped):
    """Every kind of column, a planted rule, and some labels flipped."""
    random = np.random.default_rng(0)
    size = random.integers(0, 12, ROWS).astype(float)
    size[random.random(ROWS) < 0.08] = np.nan
    columns = {
        "size": size,
        "load": random.integers(0, 40, ROWS) / 4,
        "kind": random.choice(["a", "b", "c"], ROWS),
        "flag": random.random(ROWS) < 0.5,
    }
    labels = PLANTED[planted](**columns)
    labels[random.choice(ROWS, flipped, replace=False)] ^= True
    return columns, labels


def questions():
    """Each name, with the rule planted, the labels flipped and the options."""
    for name in CLASSES:
        yield f"{name}, noisy", ("two terms", 3, {"rule_class": name})
    for planted, names in FITTING.items():
        for name in names.split():
            yield f"{name}, {planted}", (planted, 0, {"rule_class": name})
            if not name.endswith("halfspace"):  # the last digits of the widest margin vary with the solver's version
                yield f"{name}, {planted}, specific", (planted, 0, {"rule_class": name, "prefer": "specific"})
    for name in ("conjunction", "disjunction", "monotone-disjunction", "2-term-dnf", "2-clause-cnf", "2-dnf", "dnf"):
        yield f"{name}, best fit", ("two terms", 3, {"rule_class": name, "best_fit": True})
        yield f"{name}, within 3", ("two terms", 3, {"rule_class": name, "max_errors": 3})
    yield "depth-3-tree, best fit", ("two terms", 3, {"rule_class": "depth-3-tree", "best_fit": True})
    yield "conjunction, balanced", ("two terms", 3, {"rule_class": "conjunction", "best_fit": True, "balanced": True})
    yield "auto, noisy", ("and", 6, {})


QUESTIONS = dict(questions())


def answer(name):
    planted, flipped, options = QUESTIONS[name]
    ignore = ["kind"] if options.get("rule_class") == "box" else []
    result = ruleproof.learn(*table(planted, flipped), ignore=ignore, time_limit=60, **options).to_dict()
    proved = {key: result[key] for key in ("verdict", "class", "errors", "lower_bounds", "terms", "literals")}
    text = result["text"] and result["text"][:200]
    return {"proved": proved, "chosen": {"text": text, "witness": result["witness"] and result["witness"]["rows"]}}


if __name__ == "__main__":
    lines = [f" {json.dumps(name)}: {json.dumps(answer(name))}" for name in QUESTIONS]
    ANSWERS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
