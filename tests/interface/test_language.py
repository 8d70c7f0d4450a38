"""Every rule that is printed reads back as itself, and what people type reads as they mean it."""

import contextlib
import random
import re
from datetime import datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from naive import CLASSES, SEEDS, Case

import ruleproof
from ruleproof import OptionError, limits
from ruleproof.conditions.prefixes import PrefixOp
from ruleproof.conditions.sameness import SamenessOp
from ruleproof.families.lookups.rule import Lookup, listed_cell
from ruleproof.families.scorecards.rule import Award, Scorecard
from ruleproof.families.trees.rule import Tree
from ruleproof.language.parsing import parse
from ruleproof.model.rules import Cnf, DecisionList, Dnf, Halfspace, Nested
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op, set_test
from ruleproof.model.rules.expressions import AllOf, AnyOf
from ruleproof.model.rules.formulas import Entry
from ruleproof.model.rules.halfspace import Weight, features_of
from ruleproof.model.rules.quantities import CALENDAR, Derivation, Quantity
from ruleproof.sources.opening import Resources, open_source
from ruleproof.table.options import ReadOptions
from ruleproof.table.roles import Roles

AWKWARD = [
    "a-b", "a / b", "x.y+z", "and", "NOT", "If", "missing", "same", "as", "between", "elif", "weekday", "hour(t)",
    "2024", "3rd", "1e5", "-1", "infinity", "it's", 'say "hi"', "back\\slash", "two words", "é", "ıf", "日本",
    "a,b", "{c}", "[d]", "tab\there", "\x1b[31m", "5%", "$", "`", "“q”", "2024-01-01", "Jan 5, 2024", "true",
    "or missing", "_", "😀", "null",
]  # fmt: skip
KINDS = ["number", "number", "date", "date", "flag", "flag", "kind", "kind", "level"]


def awkward_table(draw):
    words, rows = draw.sample(AWKWARD, 6), 40
    pools = {
        "number": [-2.5, 0, 1e-7, 3, 1e21, None],
        "date": [*(datetime(2024, 2, 28) + timedelta(hours=17 * at, microseconds=at // 3) for at in range(6)), None],
        "flag": [True, False, None],
    }
    names, columns = draw.sample(AWKWARD, len(KINDS)), {}
    for name, kind in zip(names, KINDS, strict=True):
        cells = draw.choices(pools.get(kind, [*words, None]), k=rows)
        columns[name] = cells if kind in pools else pd.Categorical(cells, words, ordered=kind == "level")
    roles = Roles(np.arange(rows) % 2, ordered=(names[-1],))
    return open_source(pd.DataFrame(columns), roles, ReadOptions(), Resources()), names


def random_condition(draw, table, names):
    at = draw.randrange(len(names))
    name, kind, other = names[at], KINDS[at], names[at ^ 1] if at < 8 else None
    column, op, quantity = table.column(name), draw.choice(COMPARISONS), Quantity(name)
    tests = [Condition(name, Op.MISSING), *([Condition(name, SamenessOp.SAME, other=other)] if other else [])]
    if kind == "kind":
        tests += [set_test(quantity, draw.sample(column.categories, size)) for size in (1, 1, 2, 3)]
        tests.append(Condition(name, PrefixOp.STARTS, draw.choice(AWKWARD)[:2]))
    elif kind == "flag":
        tests += [Condition(name, Op.TRUE), Condition(name, Op.FALSE)]
    else:
        value = column.value_of(draw.choice([cell for cell in table.cell_list(name) if cell is not None]))
        tests += [Condition(name, op, value), Condition(name, Op.AT, value)]
    if kind in ("number", "date"):
        for derived in [Derivation.DIFFERENCE, Derivation.RATIO][: 2 if kind == "number" else 1]:
            pair = Quantity(name, derived, other)
            tests += [
                Condition.on(pair, op, value) for value in (0, draw.choice([-0.4, 1e-9, "0.1000000000000000000001"]))
            ]
            tests.append(Condition.on(pair, Op.MISSING))
    if kind == "date":
        part = draw.choice(list(CALENDAR))
        tests.append(Condition.on(Quantity(name, part), op, draw.choice(CALENDAR[part])))
        tests += [set_test(Quantity(name, part), draw.sample(CALENDAR[part], size)) for size in (1, 3)]
    test = draw.choice(tests)
    return test.complement if draw.random() < 0.5 else test


def random_rule(draw, form, table, names):
    def part(opposite_set):
        tests = [random_condition(draw, table, names) for _ in range(draw.randint(1, 3))]
        return tuple(own for own in tests if own.op is not opposite_set)

    def tree(kind, depth):
        other = AnyOf if kind is AllOf else AllOf
        return kind((tree(other, depth - 1), tree(other, depth - 1))) if depth else random_condition(draw, table, names)

    def nodes(depth):
        if not depth or draw.random() < 0.2:
            return (draw.random() < 0.5,)
        return random_condition(draw, table, names), *nodes(depth - 1), *nodes(depth - 1)

    count = draw.randint(0, 3)
    if form == "tree":
        return Tree(nodes(count))
    if form == "scorecard":
        awards = (Award(random_condition(draw, table, names), draw.choice([1, -1, 5, 10**30])) for _ in range(count))
        return Scorecard(tuple(awards), draw.randint(-2, 3))
    if form == "list":
        return DecisionList(
            tuple(Entry(part(Op.NOT_IN), draw.random() < 0.5) for _ in range(count)), draw.random() < 0.5
        )
    if form == "halfspace":
        sizes = [Decimal(text) for text in ("1", "1", "-1", "-1", "2", "-0.5", "1e-12", "3e20")]
        features = draw.sample(features_of(table.columns)[:: draw.choice([1, 2])], count)
        return Halfspace(tuple(Weight(own, draw.choice(sizes)) for own in features), draw.choice(sizes))
    if form == "nested":
        return Nested((tree(AllOf, 3), tree(AllOf, 2)))
    parts = tuple(part(Op.NOT_IN if form == "dnf" else Op.IN) for _ in range(count))
    return Dnf(parts) if form == "dnf" else Cnf(parts)


@pytest.mark.parametrize("form", ["dnf", "cnf", "list", "halfspace", "nested", "tree", "scorecard"])
def test_a_printed_rule_reads_back_as_itself(form):
    for seed in SEEDS:
        draw = random.Random(seed)
        source, names = awkward_table(draw)
        table = source.batch.table
        for _ in range(20):
            rule = random_rule(draw, form, table, names)
            again = parse(str(rule), source.schema).rule
            assert np.array_equal(again.evaluate(table), rule.evaluate(table)), str(rule)
            if () not in getattr(rule, "parts", ()):  # a constant inside a formula may be dropped
                assert (str(again), again.size.literals) == (str(rule), rule.size.literals)
            assert again == rule or form not in ("halfspace", "tree", "scorecard") or not rule.size.literals


@pytest.mark.parametrize("rule_class", [*CLASSES, "auto"])
@pytest.mark.slow_beyond(9)
def test_a_learned_rule_checks_as_it_was_learned(rule_class):
    for seed in SEEDS[::3]:
        case = Case.random(seed, rule_class, rows=(6, 10))
        for labels, options in (
            (case.labels, case.options),
            ([at % 3 for at in range(len(case.labels))], {"ordered": case.options["ordered"]}),
        ):
            learned = ruleproof.learn(
                case.columns, labels, rule_class=rule_class, best_fit=True, prefer="any", **options
            )
            checked = ruleproof.check(learned.text, case.columns, labels, **options)
            assert checked.errors == learned.errors and ruleproof.verify(checked, case.columns, labels)
            assert np.array_equal(checked.predict(case.columns), learned.predict(case.columns))


def test_a_lookup_of_awkward_cells_reads_back_as_itself():
    for seed in SEEDS[::3]:
        source, _ = awkward_table(random.Random(seed))
        table = source.batch.table
        rows = zip(
            *([listed_cell(own, cell) for cell in table.cell_list(own.name)] for own in table.columns), strict=True
        )
        rule = Lookup(tuple(table.index), tuple(rows))
        assert parse(str(rule), source.schema).rule == rule


TABLE = {
    "age": [70, 20, 30, None],
    "debt": [5, 6, 0, 1],
    "income": [12.5, 10, 0, 4],
    "country": ["IN", "NO", "it's", None],
    "new": [1, 0, None, 1],
    "opened": ["2024-03-02 19:00", "2024-03-04 08:00", "2024-12-31 00:00", None],
    "y": ["yes", "no", "no", "yes"],
}


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("age >= 65 OR country == 'NO'", [0, 1]),
        ('Not (age > 25) And country <> "NO"', [3]),
        ("not age > 25", [1, 3]),
        ("not new", [1]),
        ("not (new)", [1, 2]),
        ("new = no or missing", [1, 2]),
        ("new > 0 && !(age < 50)", [0, 3]),
        ("country in (IN, 'it''s')", [0, 2]),
        ("country not in [NO, missing]", [0, 2]),
        ("`country` IS NULL", [3]),
        ("country = “NO”", [1]),
        ("20 < age ≤ 30", [2]),
        ("age between 20 and 30 and debt != 0", [1]),
        ("age != 20", [0, 2]),
        ("age in {20, 70}", [0, 1]),
        ("debt / income > 0.4", [1]),
        ("debt / income >= 40%", [0, 1]),
        ("not (debt / income > 0.4)", [0, 2, 3]),
        ("debt same as income", [2]),
        ("income - debt >= 4", [0, 1]),
        ("WEEKDAY(opened) in {saturday, SUN} and hour(opened) >= 18", [0]),
        ("month(opened) != Mar", [2, 3]),
        ("opened > 2024-03-04T08:00", [2]),
        ("opened >= '4 March 2024'", [1, 2]),
        ("hour(opened) between 18 and 6", [0, 2]),
        ("age not between 20 and 30", [0, 3]),
        ("new is true and country is not IN", [3]),
        ("country LIKE 'N%' or opened - opened > 3 days", [1]),
        ("opened > -infinity and opened < infinity", [0, 1, 2]),
        ("country does not start with 'I'", [1, 2, 3]),
        ("(((age > 60 or debt > 5) and income > 11) or (new and (debt < 2 or age < 0)))", [0, 3]),
        ("if age > 60 then yes elif debt > 0 and (new or age < 0) then yes else no", [0, 3]),
        ("if age < 25 or debt < 1 then false else true", [0, 3]),
        ("if new and (age > 60 or (debt > 9 and income > 0)) then false else true", [1, 2, 3]),
        ("debt + income <= 5", [2, 3]),
    ],
)
def test_what_people_type(text, rows):
    assert np.flatnonzero(ruleproof.check(text, TABLE).predict(TABLE) == "yes").tolist() == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the rule is empty"),
        ("agee > 3", "character 1: there is no column 'agee'; the nearest is 'age'"),
        ("age > 3 and\n  Dept > 1", "line 2, character 3: there is no column 'Dept'; the nearest is 'debt'"),
        ("age > 3 and", "character 12: it ends where a condition should follow"),
        ("(age > 3", "it ends where ')' should follow"),
        ("country = 'NO", "character 11: this quote is never closed"),
        ("country = New Zealand", "needs quotes"),
        ("debt/income > 0.4", "needs a space on either side"),
        ("debt > 0.4 * income", "a ratio is a / b > 0.4"),
        ("debt = income", "same as"),
        ("country > 3", "holds categories"),
        ("age in {1,000, 2,000}", "could be one number or two"),
        ("age between 30 and 20", "the lower end"),
        ("age > 3 days", "only a difference of two dates"),
        ("country like '%O'", "only a prefix"),
        ("age > 5%", "not written in percent"),
        ("opened > 2024", "compared with a date"),
        ("opened > 01/02/2024", "compared with a date"),
        ("hour(age) > 3", "takes a date"),
        ("weekday(opened) = 6", "from Mon to Sun"),
        ("age - opened > 3", "two numbers or two dates"),
        ("y = yes and age > 3", "is the label column"),
        ("if age > 3 then yse else no", "the nearest is 'yes'"),
        ("age + debt > 3 or new", "must be the whole rule"),
        ("__import__('os')", "no function '__import__'"),
        ("age > \x1b[2J", "\\x1b"),
    ],
)
def test_a_mistake_gets_its_place_and_its_cause(text, message):
    with pytest.raises(OptionError, match=re.escape(message)):
        ruleproof.check(text, TABLE)


def test_a_category_that_the_table_lacks_gets_a_note():
    assert ruleproof.check("country = no", TABLE).notes == (
        "column 'country' has no category 'no'; the nearest is 'NO'",
    )


def test_length_and_nesting_are_limited():
    def nested(depth):
        return "".join(f"new {('and', 'or')[at % 2]} (" for at in range(depth)) + "new" + ")" * depth

    deepest = ruleproof.check(nested(limits.RULE_NESTING), TABLE)
    assert deepest.literals == limits.RULE_NESTING + 1 and deepest.to_dict()["errors"] == 0
    for text, message in ((nested(limits.RULE_NESTING + 1), "nested more than"), ("new or " * 200_000, "the limit is")):
        with pytest.raises(OptionError, match=message):
            ruleproof.check(text, TABLE)
    assert ruleproof.check("not " * 5000 + "(new)", TABLE).errors == 0


def test_damaged_text_is_read_or_refused_and_never_crashes():
    schema, read = ruleproof.check("new", TABLE).schema, 0
    pieces = re.findall(
        r"\S+",
        """age debt country new opened y yes and or not ( ) ( ) { } [ ] , = > < >= != in is missing
        if then else true false 3 -1 1e9 * + - / hour( same as starts with between 'NO' " 2024-01-01 5% nan""",
    )
    for seed in range(3000):
        draw = random.Random(seed)
        words = draw.choice(
            [
                "if age > 3 then yes else no",
                "2 * age - [ new ] >= 1",
                "( age , new ) in { ( 1 , 0 ) }",
                "not ( hour( opened ) in { 1 , 2 } or missing ) and debt / age < 3",
                "y = yes if new else y = no",
            ]
        ).split()
        for _ in range(draw.randint(1, 2)):
            at = draw.randrange(len(words))
            words[at : at + draw.randint(0, 2)] = draw.choices(pieces, k=draw.randint(0, 2))
        with contextlib.suppress(OptionError):
            read += bool(parse(" ".join(words), schema))
    assert read


@pytest.mark.parametrize(
    ("text", "table", "note"),
    [
        ("a = b", "a,b,y\nx,x,1\nx,z,0\n", "a same as b"),
        ("a > 1.000", "a;y\n1.500,5;1\n3,5;0\n", "the point is the decimal mark"),
        ("a > €15", "a,y\n$20,1\n$10,0\n", "is ignored"),
        ("a / b > 1", "a,b,y\n3,2,1\n2,0,0\n4,5,0\n", "0 or less on 1 row"),
    ],
)
def test_what_may_not_mean_what_it_seems_to_gets_a_note(text, table, note, write):
    assert note in " ".join(ruleproof.check(text, write(table)).notes)
