"""Rich conditions by brute force, written from their definitions alone."""

import itertools
import operator
import random
import re
from datetime import datetime, timedelta
from fractions import Fraction

from naive import Case

START = datetime(2024, 2, 26)  # a Monday
VALUES = {
    "flag": [0, 1],
    "kind": ["a-1", "a-2", "b-1", "b-2", "c", "d", "e"],
    "size": [-1.5, 0, 0.1, 0.3, 0.4, 2],
    "price": [0.3, 0.75, 2, 5, 12.5],
    "time": [START + timedelta(hours=hours) for hours in (0, 7, 24, 55, 79, 103, 127, 151, 168, 800)],
    "note": ["Red fox", "fox, red!", "red foxes", "a red fox", "RED", "fox fox", "red a fox"],
    "tags": ["a;b", "B; a", "b", "c;a", "a b", "c"],
    "tenure": ["< 1", "1-2", "3-5", "6+", "Unknown"],
}
BANDS = VALUES["tenure"][:-1]
SHAPES = [
    ["kind"], ["kind", "flag"], ["kind", "kind"], ["size", "size"], ["size", "price"], ["price", "price"], ["time"],
    ["time", "time"], ["flag", "flag", "size"], ["kind", "size"],
]  # fmt: skip
WORD_SHAPES = [
    ["note"],
    ["tags"],
    ["tenure"],
    ["note", "flag"],
    ["tags", "tenure"],
    ["note", "tags"],
    ["tenure", "flag"],
]
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OPERATORS |= {"is at": operator.eq, "is not at": operator.ne}


def exactly(cell):
    if isinstance(cell, datetime):
        return Fraction((cell - START) // timedelta(microseconds=1), 86_400_000_000)
    return Fraction(str(cell))


def derived_value(derived, a, b=None):
    if a is None or derived is None:
        return a
    if derived in ("difference", "ratio"):
        if b is None or (derived == "ratio" and b <= 0):
            return None
        return exactly(a) - exactly(b) if derived == "difference" else exactly(a) / exactly(b)
    if derived == "band":
        return BANDS.index(a) if a in BANDS else None
    return a.weekday() if derived == "weekday" else getattr(a, derived)


def needles(name, cell):
    """What a cell contains. The tests' words are plain ASCII."""
    if cell is None:
        return set()
    if name.startswith("tags"):
        return {item.strip() for item in cell.lower().split(";")}
    words = re.findall("[a-z]+", cell.lower())
    return {*words, *map(" ".join, itertools.pairwise(words))}


def holds(condition, row):
    """Of a row of Python values, from the condition's fields."""
    op, value, cell, other = condition.op, condition.value, row[condition.column], row.get(condition.other)
    if op in ("same as", "differs from"):
        return (cell == other and (cell is not None or condition.column.startswith("kind"))) == (op == "same as")
    if op in ("starts with", "does not start with"):
        return (cell is not None and cell.startswith(value)) == (op == "starts with")
    if op in ("contains", "does not contain"):
        return (value.lower() in needles(condition.column, cell)) == (op == "contains")
    if condition.derived == "band" and value is not None:
        value = BANDS.index(value)
    cell = derived_value(condition.derived, cell, other)
    if op in ("=", "!=", "in", "not in"):
        cell = WEEKDAYS[cell] if condition.derived == "weekday" and cell is not None else cell
        return (cell in (value if isinstance(value, tuple) else [value])) == (op in ("=", "in"))
    if op in ("is missing", "is not missing"):
        return (cell is None) == (op == "is missing")
    if cell is None:
        return condition.or_missing
    if op in ("is true", "is false"):
        return cell == (op == "is true")
    if isinstance(cell, datetime):
        return OPERATORS[op](cell, datetime.fromisoformat(value))
    return OPERATORS[op](exactly(cell), WEEKDAYS.index(value) if value in WEEKDAYS else exactly(value))


class RichCase(Case):
    shapes = SHAPES

    @classmethod
    def random(cls, seed, rule_class, rows=(6, 9), weighted=False):
        draw = random.Random(f"{seed}{rule_class}")
        count, columns = draw.randint(*rows), {}
        for at, kind in enumerate(cls.shapes[seed % len(cls.shapes)]):
            values = VALUES[kind] + [None] * (draw.random() < 0.3)
            cells = draw.sample(values * 2, count) if len(values) > 4 else draw.choices(values, k=count)
            columns[f"{kind}{at}"] = [draw.choice(VALUES[kind]), *cells[1:]]
            if kind == "tenure":  # fewer would not be taken for bands
                columns[f"{kind}{at}"][:3] = draw.sample(BANDS, 3)
        seen = {}
        keys = zip(*columns.values(), strict=True) if draw.random() < 0.9 else range(count)
        labels = [seen.setdefault(key, draw.random() < 0.4) for key in keys]
        case = cls(columns, labels, [draw.randint(1, 4) for _ in labels] if weighted else None)
        case.denominators = [
            name for name in case.of("size", "price") if all(own is None or own > 0 for own in columns[name])
        ]
        return case

    @property
    def options(self):
        return {
            "positive": True,
            "ordered": self.of("size", "price"),
            "categorical": self.of("kind"),
            "text": self.of("note"),
            "lists": self.of("tags"),
            "conditions": "rich",
        }

    def of(self, *kinds):
        return [name for name in self.columns if name.startswith(kinds)]

    def take(self, rows):
        plain = super().take(rows)
        case = RichCase(plain.columns, plain.labels, plain.weights)
        case.denominators = self.denominators
        return case

    def _ordered(self, cells):
        missing = self.mask(cell is None for cell in cells)
        present = self.everyone & ~missing
        above = [present, *(self.mask(cell is not None and cell > t for cell in cells) for t in set(cells) - {None})]
        return {rows | gaps for own in above for rows in (own, present & ~own) for gaps in (0, missing)}

    def literals(self):
        """The fewest literals of one condition that holds on each set of rows."""
        columns, single, sets = self.columns, set(), {}
        calendar = [
            [derived_value(part, cell) for cell in columns[name]]
            for name in self.of("time")
            for part in ("weekday", "hour", "month", "day")
        ]
        for cells in [*calendar, *(columns[name] for name in self.of("flag", "size", "price", "time"))]:
            single |= self._ordered(cells)
        for names in (self.of("size", "price"), self.of("time")):
            for a, b in itertools.permutations(names, 2):
                for derived in ["difference", "ratio"] if b in self.denominators else ["difference"]:
                    single |= self._ordered(
                        [derived_value(derived, *pair) for pair in zip(columns[a], columns[b], strict=True)]
                    )
        for names in (self.of("size", "price"), self.of("time"), self.of("flag"), self.of("kind")):
            for a, b in itertools.combinations(names, 2):
                single.add(
                    self.mask(
                        x == y and (x is not None or a.startswith("kind"))
                        for x, y in zip(columns[a], columns[b], strict=True)
                    )
                )
        for name, prefix in itertools.product(self.of("kind"), ("a-", "b-")):
            single.add(self.mask(cell is not None and cell.startswith(prefix) for cell in columns[name]))
        for name in self.of("note", "tags"):
            by_row = [needles(name, cell) for cell in columns[name]]
            single |= {self.mask(needle in found for found in by_row) for needle in set().union(*by_row)}
            single.add(self.mask(cell is None for cell in columns[name]))
        for name in self.of("tenure"):
            single |= self._ordered([derived_value("band", cell) for cell in columns[name]])
        for cells in [*calendar, *(columns[name] for name in self.of("kind", "tenure"))]:
            for size in range(1, len(set(cells)) + 1):
                for members in itertools.combinations(set(cells), size):
                    rows = self.mask(cell in members for cell in cells)
                    sets[rows] = min(size, sets.get(rows, size))
        costs = sets | dict.fromkeys({*single, 0}, 1)
        return {
            rows: min(costs.get(rows, 99), costs.get(self.everyone & ~rows, 99))
            for own in costs
            for rows in (own, self.everyone & ~own)
        }

    def conditions(self, monotone=False):
        return {}  # `terms` has them, with their lengths. They are closed under negation, so serve a dual class too.

    def splits(self):
        return {rows for rows, length in self.literals().items() if length == 1}

    def terms(self, literals, width):
        sizes, literals = {self.everyone: 0}, self.literals()
        for size in range(min(width, len(self.labels))):
            for rows in [rows for rows, own in sizes.items() if own == size]:
                for passing, length in literals.items():
                    if size + length <= width and size + length < sizes.get(rows & passing, 99):
                        sizes[rows & passing] = size + length
        return sizes

    def passing(self, condition):
        rows = [dict(zip(self.columns, cells, strict=True)) for cells in zip(*self.columns.values(), strict=True)]
        return self.mask(holds(condition, row) for row in rows)


class WordsCase(RichCase):
    shapes = WORD_SHAPES
