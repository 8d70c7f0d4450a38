"""`compare` and `simplify` against the ordinary evaluator on every row of a grid."""

import itertools
import json
import random
import string

import numpy as np
import pytest
from naive import SEEDS

import ruleproof
from ruleproof import OptionError
from ruleproof.language.parsing import parse
from ruleproof.model.rules import Dnf
from ruleproof.sources.opening import Resources, open_source
from ruleproof.table.options import ReadOptions
from ruleproof.table.roles import Roles

# Each grid has a row in every region that its tests can tell apart, with a category that none of them names.
WORLDS = {
    "basic": (
        {
            "a": [False, True, None],
            "b": [False, True],
            "x": [0.5, 1, 1.5, 2, 2.5, None],
            "c": ["red", "blue", "new", None],
        },
        [
            "a",
            "not a",
            "b",
            "x > 1",
            "x >= 1",
            "x < 2",
            "x = 2",
            "x != 1",
            "(x > 2 or missing)",
            "x is missing",
            "c = red",
            "c != blue",
            "c in {red, blue}",
            "c not in {red, missing}",
        ],
    ),
    "pairs": (
        {"x": [n / 2 for n in range(-8, 13)], "y": [n / 2 for n in range(-8, 9)] + [0.25, 0.75, None]},
        ["x > y", "x - y >= 1", "x same as y", "y > 0", "y <= 1", "x / y > 2", "y is missing"],
    ),
    "words": (
        {"s": ["A-1", "A-2", "A-B-1", "C", "D", None], "t": ["A-1", "A-2", "A-3", "A-B-1", "A-B-2", "C", "D", None]},
        [
            's starts with "A-"',
            's starts with "A-B-"',
            't starts with "A-"',
            "s same as t",
            's = "A-1"',
            "s is missing",
        ],
    ),
    "text": (
        {"m": ["x", "red", "car", "red car", "car red", None]},
        ['m contains "red"', 'm contains "Car"', 'm contains "red car"', "m is missing"],
    ),
    "dates": (
        {
            "d": [
                str(np.datetime64("2024-02-26") + np.timedelta64(day, "D")) + hour
                for day in range(-400, 800)
                for hour in (" 00:00", " 23:00")
            ]
        },
        ["weekday(d) >= Sat", "month(d) = 2", "day(d) >= 29", "day(d) = 30", "hour(d) > 12"],
    ),
}


def grid_of(world):
    values, _ = WORLDS[world]
    rows = [dict(zip(values, cells, strict=True)) for cells in itertools.product(*values.values())]
    roles = Roles("label", text=("m",) if world == "text" else (), is_rich=True)
    source = open_source([row | {"label": at % 2} for at, row in enumerate(rows)], roles, ReadOptions(), Resources())
    return rows, source.schema, source.all_rows().table


def formula(chance, tests, depth):
    if not depth or chance.random() < 0.2:
        return chance.choice(tests)
    text = chance.choice([" and ", " or "]).join(formula(chance, tests, depth - 1) for _ in range(2))
    return f"not ({text})" if chance.random() < 0.2 else f"({text})"


def any_rule(chance, tests):
    some = chance.sample(tests, 3)
    return chance.choice(
        [
            formula(chance, some, 2),
            formula(chance, some, 1),
            "if {} then true else if {} then false else true".format(*some),
        ]
    )


@pytest.mark.parametrize("world", WORLDS)
def test_relations_are_those_of_the_grid(world):
    rows, schema, table = grid_of(world)
    options = {"text": ["m"]} if world == "text" else {}
    for seed in SEEDS:
        chance = random.Random(seed)
        tests = chance.sample(WORLDS[world][1], 4)
        texts = any_rule(chance, tests), any_rule(chance, tests)
        first, second = (parse(text, schema).rule.evaluate(table) for text in texts)
        counts = int((first & ~second).sum()), int((second & ~first).sum())
        found = ruleproof.compare(*texts, rows, **options)
        assert (found.rows_only_first, found.rows_only_second) == counts, texts
        assert [row.position for row in found.changed] == np.flatnonzero(first != second)[:1000].tolist()
        assert found.relation != "unknown", texts
        assert (found.only_first is not None, found.only_second is not None) == tuple(map(bool, counts)), texts


@pytest.mark.parametrize(
    ("first", "second", "relation"),
    [
        ("not (x > 5)", "x <= 5", "equivalent"),
        ("not (x > 5)", "x <= 5 and x is not missing", "wider"),
        ("Age > 5", "age > 5", "equivalent"),
        ("c = NA", "c != US", "narrower"),
        ("a = 1 and b", "a and b = true", "equivalent"),
        ("points {2 if a, 1 if b, 1 if c} >= 2", "a or (b and c)", "equivalent"),
        ("2*x + 3*y >= 6", "x >= 0 and y >= 2", "wider"),
        ("(a, b) in {(0, 1), (1, 0)}", "(a and not b) or (b and not a)", "equivalent"),
        ("(if a then (if b then false else true) else false)", "a and not b", "equivalent"),
        ("x / y > 0.3333 and x / y < 0.3334", "false", "wider"),
        ("month(d) = 2 and day(d) = 29 and d > 2097-01-01 and d < 2103-12-31", "false", "equivalent"),
        ("month(d) = 2 and day(d) = 29 and d > 1997-01-01 and d < 2003-12-31", "false", "wider"),
        ("paid - due > 30 days", "paid > due", "narrower"),
        ("one: a\n# why\ntwo: t >= 2024-01-01 10:30\n  and b", "a or (b and t >= 2024-01-01 10:30)", "equivalent"),
        ("if a then reject else accept", "y = accept if not a else y = reject", "equivalent"),
        ("if a then reject else accept", "if a then reject else review", "different"),
        ("highest {p {1}, q {2 if a}, r {3 if b}}", "if b then r else if a then q else p", "equivalent"),
        ("if a then no else yes", "not a", "equivalent"),
        ("if a then 0 else 1", "a", "different"),
        ("(x > z or missing) and x is not missing", "x > z", "wider"),
        ("it's big: x > 5  # why\nodd: c = '#1 a'", "x > 5 or c = '#1 a'", "equivalent"),
        ("true", "a or not a", "equivalent"),
    ],
)
def test_kinds_come_from_use(first, second, relation):
    assert ruleproof.compare(first, second).relation == relation


def test_a_difference_that_no_table_can_hold_is_unknown():
    assert ruleproof.compare("x / y = 0.3 and x = 1", "false").relation == "unknown"


def test_models_are_compared_label_by_label_and_as_they_read_rows(tmp_path):
    table = {"x": list(range(60)), "k": ["a", "b"] * 30}
    old = ruleproof.learn(table, ["low" if x < 20 else "mid" if x < 40 else "high" for x in table["x"]], ordered=["x"])
    new = ruleproof.learn(table, ["low" if x < 20 else "mid" if x < 45 else "high" for x in table["x"]], ordered=["x"])
    old.save(path := tmp_path / "old.json")
    assert ruleproof.compare(path, old.text).relation == "equivalent"
    assert ruleproof.compare(path, new, positive="low").relation == "equivalent"
    found = ruleproof.compare(str(path), new, table)
    assert (found.relation, found.labels, found.rows_changed) == ("different", ("high", "mid"), 5)
    assert (old.predict([found.only_first])[0], new.predict([found.only_first])[0]) == found.labels
    either_case = ruleproof.check("c = red", {"c": ["red", "blue"]}, [1, 0])
    one_case = ruleproof.check("c = red", {"c": ["red", "Red", "blue"]}, [1, 0, 0])
    assert ruleproof.compare(either_case, one_case).only_first == {"c": "Red"}


def smallest_size(literals, wanted):
    """By trying every set of pure terms."""
    terms = {}
    for width in range(4):
        for term in itertools.combinations(literals, width):
            rows = np.logical_and.reduce([np.ones_like(wanted), *term])
            if rows.any() and not (rows & ~wanted).any():
                terms.setdefault(frozenset(np.flatnonzero(rows).tolist()), width)
    for count in range(4):
        covers = (
            some for some in itertools.combinations(terms, count) if len(frozenset().union(*some)) == wanted.sum()
        )
        if sizes := [(count, sum(map(terms.get, some))) for some in covers]:
            return min(sizes)
    return None


@pytest.mark.parametrize("form", ["dnf", "cnf"])
def test_simplify_says_the_same_and_no_smaller_rule_does(form):
    _, schema, table = grid_of("basic")
    gaps = " or (false and a is missing and x is missing and c is missing)"
    for seed in SEEDS:
        chance = random.Random(seed)
        text = formula(chance, chance.sample(WORLDS["basic"][1], 3), 2) + gaps
        rule, found = parse(text, schema).rule, ruleproof.simplify(text, form)
        accepted = rule.evaluate(table)
        assert (parse(found.text, schema).rule.evaluate(table) == accepted).all(), text
        assert found.smallest or any(test.members for test in rule.conditions), text
        tests = {test for test in rule.conditions if not test.members}
        literals = [Dnf(((each,),)).evaluate(table) for test in tests for each in (test, test.complement)]
        least = smallest_size(literals, accepted if form == "dnf" else ~accepted)
        assert least is None or (found.terms, found.literals) <= least, text


@pytest.mark.parametrize(
    ("text", "simplest"),
    [
        ("x > 5 or x = 5", "x >= 5"),
        ("x > 5 or x is missing", "(x > 5 or missing)"),
        ("a or not a", "true"),
        ("x > 5 and x < 3", "false"),
        ("x > y and y > z and x > z", "x > y and y > z"),
        ("c in {p, q, r} and a and a", "c in {p, q, r} and a"),
        ("points {2 if a, 1 if b, 1 if c} >= 2", "a or (b and c)"),
    ],
)
def test_simplify_knows_what_conditions_mean(text, simplest):
    found = ruleproof.simplify(text)
    assert found.text == simplest and found.smallest


def test_a_k_term_dnf_multiplies_out_unless_that_is_too_large(monkeypatch):
    found = ruleproof.simplify(" or ".join(f"(a{at} and b{at} and c{at})" for at in range(3)), "cnf")
    assert (found.terms, found.literals, found.smallest) == (27, 81, True)
    monkeypatch.setattr("ruleproof.limits.SIMPLIFIED_TERMS", 100)
    long = " or ".join(f"(a{at} and b{at})" for at in range(7))
    with pytest.raises(OptionError, match="too large"):
        ruleproof.simplify(long, "cnf")
    assert ruleproof.simplify(long).form == "dnf"
    with pytest.raises(OptionError, match="weighted sum"):
        ruleproof.simplify("2*x + y >= 1")


def test_the_exit_status_suits_a_ci_job(cli, write):
    assert cli("compare", "@" + str(write("big: x > 5\nodd: a\n", "r.txt")), "a or x > 5").status == 0
    done = cli("compare", "x > 1", "x >= 1", "--json")
    assert done.status == 1 and json.loads(done.out)["only_second"] == {"x": 1}
    assert cli("compare", "x / y = 0.3 and x = 1", "false").status == 3
    done = cli("compare", "@" + str(write("big: x > 5\nodd: a >\n", "r.txt")), "a")
    assert done.status == 2 and "the part 'odd', at line 2" in done.err


@pytest.mark.parametrize(
    "text", ["x is missing or x - z <= 1", "x is missing or x > z", "not (x / z > 1) or not (z > 2)"]
)
def test_a_simplified_pair_is_right_wherever_it_says_that_cells_are_missing(text):
    assert ruleproof.compare(text, ruleproof.simplify(text).text).relation == "equivalent"


def test_what_could_be_read_in_two_ways_is_refused():
    with pytest.raises(OptionError, match="--positive"):
        ruleproof.compare("if a then ok else fraud", "a")
    with pytest.raises(OptionError, match=r"line 3: .* now a comment"):
        ruleproof.simplify("a: amount > 300\n#b: n > 7\n  and vip")


def test_zones_levels_and_identifiers_are_as_a_table_has_them():
    table = {
        "t": [f"2024-01-{day:02} 23:00:00{'+02:00' if day % 2 else '-05:00'}" for day in range(1, 31)],
        "v": ["3.9", "3.10", "3.12"] * 10,
        "sku": [f"{kind}-{number:04}" for kind in ("HAZ", "TOY") for number in range(15)],
    }
    utc_hour = "t >= 2024-01-05 10:00 and t < 2024-01-05 11:00"
    assert ruleproof.compare(utc_hour, f"{utc_hour} and hour(t) = 10").relation == "equivalent"
    assert ruleproof.compare(utc_hour, f"{utc_hour} and hour(t) = 10", table).relation == "wider"
    assert ruleproof.compare("v > 3.9", "v >= 3.10", table, ordered=["v"]).relation == "equivalent"
    found = ruleproof.compare('sku starts with "HAZ-"', 'sku does not start with "TOY-"', table)
    assert (found.relation, found.rows_changed) == ("narrower", 0)


@pytest.mark.parametrize("ending", ["\r", "\r\n"])
def test_a_comment_ends_with_its_line(tmp_path, ending):
    (path := tmp_path / "rules.txt").write_bytes(ending.join(["one: a  # why", "two: b"]).encode())
    assert ruleproof.compare(path, "a or b").relation == "equivalent"


def test_a_category_is_left_whatever_the_rules_name():
    letters = ", ".join(string.ascii_lowercase)
    named = f'c in {{{letters}, other}} or c starts with "ot" or m contains "other"'
    assert ruleproof.compare(named, "true").relation == "narrower"
