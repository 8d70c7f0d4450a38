"""Brute force, written from the definitions alone: the twin of every learner. Sets of rows are Python integers."""

import itertools
import os
import random
from fractions import Fraction
from functools import cache, reduce
from operator import and_, or_

BOOLEAN_CLASSES = [
    "monotone-conjunction",
    "monotone-disjunction",
    "conjunction",
    "disjunction",
    "box",
    "1-dnf",
    "2-dnf",
    "1-cnf",
    "2-cnf",
    "1-term-dnf",
    "2-term-dnf",
    "2-clause-cnf",
    "4-term-dnf",
    "dnf",
    "cnf",
    "1-decision-list",
    "2-decision-list",
]
PLANES = ["halfspace", "homogeneous-halfspace"]
SEEDS = range(int(os.environ.get("RULEPROOF_TEST_SEEDS", 30)))
ENOUGH_SEEDS = range(max(30, len(SEEDS)))  # for tests that must meet every kind of answer
TREES = ["depth-1-tree", "depth-2-tree", "depth-3-tree", "tree"]
LISTED = [*BOOLEAN_CLASSES, *TREES]  # `rules` lists all that they can say
WEIGHTED = [*PLANES, "scorecard"]
CLASSES = [*BOOLEAN_CLASSES, *PLANES, "lookup", *TREES, "scorecard"]
VALUES = {"flag": [0, 1], "kind": ["a", "b", "c"], "size": [-1.5, 0, 2, 3]}


class Case:
    """A small table whose columns are named for their kind."""

    def __init__(self, columns, labels, weights=None, directions=None):
        """`directions` maps a column to 1 if it is increasing, or to -1."""
        self.columns, self.labels, self.directions = columns, labels, directions or {}
        self.weights = weights or [1] * len(labels)
        self.everyone = (1 << len(labels)) - 1
        self.positives = self.mask(labels)

    @classmethod
    def random(cls, seed, rule_class, rows=(3, 8), weighted=False):
        draw = random.Random(f"{seed}{rule_class}")
        count, columns = draw.randint(*rows), {}
        for at in range(draw.randint(1, 3)):
            kind = draw.choice(["flag", "size"] if rule_class == "box" else list(VALUES))
            values = VALUES[kind] + [None] * (draw.random() < 0.3)
            columns[f"{kind}{at}"] = [draw.choice(VALUES[kind])] + [draw.choice(values) for _ in range(count - 1)]
        seen = {}
        keys = zip(*columns.values(), strict=True) if draw.random() < 0.8 else range(count)
        labels = [seen.setdefault(key, draw.random() < 0.5) for key in keys]
        return cls(columns, labels, [draw.randint(1, 4) for _ in labels] if weighted else None)

    @property
    def options(self):
        return {"positive": True, "ordered": [name for name in self.columns if name.startswith("size")]}

    def take(self, rows):
        columns = {name: [cells[row] for row in rows] for name, cells in self.columns.items()}
        return Case(columns, [self.labels[row] for row in rows], [self.weights[row] for row in rows], self.directions)

    @staticmethod
    def mask(flags):
        return sum(1 << row for row, flag in enumerate(flags) if flag)

    def cost(self, accepted):
        return sum(weight for row, weight in enumerate(self.weights) if (accepted ^ self.positives) >> row & 1)

    def conditions(self, monotone=False):
        """Each condition's rows, by its column, form and value."""
        found = {}
        for name, cells in self.columns.items():
            missing, plain = self.mask(cell is None for cell in cells), {}
            if name.startswith("kind"):
                plain = {(name, "=", v): self.mask(cell == v for cell in cells) for v in [*dict.fromkeys(cells), "new"]}
            elif name.startswith("flag"):
                plain = {(name, "true", None): self.mask(cell == 1 for cell in cells)}
            else:
                plain = {
                    (name, ">", t): self.mask(cell is not None and cell > t for cell in cells)
                    for t in (-2, -1, 1, 2.5, 4)
                }
            direction = self.directions.get(name, 0)
            found |= plain
            if not monotone:
                found |= {(name, "not " + form, v): self.everyone & ~rows for (_, form, v), rows in plain.items()}
                if missing and not name.startswith("kind"):
                    found |= {(name, form + " or missing", v): rows | missing for (_, form, v), rows in plain.items()}
                    found |= {
                        (name, "present, not " + form, v): self.everyone & ~rows & ~missing
                        for (_, form, v), rows in plain.items()
                    }
                    found |= {(name, "missing", None): missing, (name, "present", None): self.everyone & ~missing}
            for key in [key for key in found if key[0] == name and key[1] not in ("missing", "present")]:
                if direction == (1 if "not " in key[1] else -1):
                    del found[key]
        return found

    def splits(self):
        """The rows of each condition of one literal."""
        return set(self.conditions().values())

    def terms(self, literals, width):
        """The fewest literals that give each set of rows."""
        sizes, layer = {self.everyone: 0}, {self.everyone}
        for size in range(1, width + 1):
            layer = {rows & literal for rows in layer for literal in literals} - sizes.keys()
            sizes |= dict.fromkeys(layer, size)
        return sizes

    def rules(self, rule_class):
        """The least size (terms, literals) of a rule for each set of rows that the class can accept."""
        if rule_class.endswith("tree"):
            return self._trees(len(self.labels) if rule_class == "tree" else int(rule_class.split("-")[1]))
        k, _, rest = rule_class.partition("-")
        k = int(k) if k.isdigit() else None
        dual = rule_class.endswith(("cnf", "disjunction"))
        monotone = rule_class.startswith("monotone")
        literals = {self.everyone & ~rows if dual else rows for rows in self.conditions(monotone).values()}
        terms = self.terms(literals, k if k and rest in ("dnf", "cnf", "decision-list") else 20)
        if rest == "decision-list":
            return self._lists(terms)
        if rule_class.endswith(("junction", "box")):
            sizes = {rows: (1, size) for rows, size in terms.items()}
            ordered = [cells for name, cells in self.columns.items() if name.startswith("size")]
            if not monotone or (
                any(None not in cells for cells in ordered)
                if dual
                else any(not n.startswith("flag") for n in self.columns)
            ):
                sizes[0] = (1, 0)
        else:
            sizes, layer = {0: (0, 0)}, {0: 0}
            for count in range(1, k + 1 if k and "-" in rest else 20):
                pairs = sorted(
                    ((a + b, rows | more) for rows, a in layer.items() for more, b in terms.items()), reverse=True
                )
                layer = {rows: size for size, rows in pairs if rows not in sizes}
                sizes |= {rows: (count, size) for rows, size in layer.items()}
        return {self.everyone & ~rows if dual else rows: size for rows, size in sizes.items()}

    def rules_within(self, rule_class, most):
        """Like `rules`, among those of at most so many literals. They may need more terms than others."""
        k, _, rest = rule_class.partition("-")
        k = int(k) if k.isdigit() else None
        dual = rule_class.endswith(("cnf", "disjunction"))
        if rule_class.endswith(("junction", "box", "tree")):
            return {rows: size for rows, size in self.rules(rule_class).items() if size[1] <= most}
        literals = {self.everyone & ~rows if dual else rows for rows in self.conditions().values()}
        terms = self.terms(literals, k if k and rest in ("dnf", "cnf", "decision-list") else most)
        is_list = rest == "decision-list"
        layer = {(0, 0), (self.everyone, 0)} if is_list else {(0, 0)}
        sizes = {rows: (0, 0) for rows, _ in layer}
        for count in range(1, 1 + (k if k and not is_list and "-" in rest else most + 1)):
            layer = {
                (rows, a + b)
                for tail, a in layer
                for term, b in terms.items()
                if a + b <= most
                for rows in ((tail | term, tail & ~term) if is_list else (tail | term,))
            }
            for rows, size in sorted(layer, key=lambda pair: pair[1]):
                sizes.setdefault(rows, (count, size))
        return {self.everyone & ~rows if dual else rows: size for rows, size in sizes.items()}

    def _trees(self, depth):
        conditions = self.splits()

        @cache
        def splits(rows, depth):
            fewest = {0: 0, rows: 0}
            for left in {min(rows & own, rows & ~own) for own in conditions} - {0} if depth else ():
                for (one, a), (other, b) in itertools.product(
                    splits(left, min(depth, left.bit_count()) - 1).items(),
                    splits(rows ^ left, min(depth, (rows ^ left).bit_count()) - 1).items(),
                ):
                    fewest[one | other] = min(fewest.get(one | other, a + b + 1), a + b + 1)
            return fewest

        return {rows: (count + 1, count) for rows, count in splits(self.everyone, depth).items()}

    def _lists(self, terms):
        layer = {0: 0, self.everyone: 0}
        sizes = dict.fromkeys(layer, (0, 0))
        for count in range(1, 20):
            pairs = [
                (a + b, rows)
                for tail, a in layer.items()
                for term, b in terms.items()
                for rows in (tail | term, tail & ~term)
            ]
            layer = {rows: size for size, rows in sorted(pairs, reverse=True) if rows not in sizes}
            sizes |= {rows: (count, size) for rows, size in layer.items()}
        return sizes

    def features(self, rule_class="halfspace"):
        if rule_class == "scorecard":
            parts = {min(rows, self.everyone ^ rows) for rows in self.splits()} - {0}
            return [[rows >> row & 1 for row in range(len(self.labels))] for rows in sorted(parts)]
        found = []
        for name, cells in self.columns.items():
            if name.startswith("kind"):
                found += [[int(cell == value) for cell in cells] for value in dict.fromkeys(cells)]
            else:
                found += [
                    [Fraction(str(cell or 0)) for cell in cells],
                    *[[int(cell is None) for cell in cells]] * (None in cells),
                ]
        return found

    def separable(self, rule_class, features=None):
        features = [
            *(self.features(rule_class) if features is None else features),
            *[[1] * len(self.labels)] * (rule_class != "homogeneous-halfspace"),
        ]
        signs = [1 if label else -1 for label in self.labels]
        return feasible(frozenset((tuple(sign * f[row] for f in features), sign < 0) for row, sign in enumerate(signs)))

    def fits(self, rule_class):
        if rule_class in WEIGHTED:
            return self.separable(rule_class)
        return self.positives in self.rules("dnf" if rule_class == "lookup" else rule_class)

    def fewest_errors(self, rule_class):
        if rule_class not in WEIGHTED:
            return min(map(self.cost, self.rules("dnf" if rule_class == "lookup" else rule_class)))
        for accepted in sorted(range(self.everyone + 1), key=self.cost):
            if Case(self.columns, [bool(accepted >> row & 1) for row in range(len(self.labels))]).separable(rule_class):
                return self.cost(accepted)

    def fewest_weights(self, rule_class):
        features = self.features(rule_class)
        return next(
            n
            for n in range(len(features) + 1)
            if any(self.separable(rule_class, some) for some in itertools.combinations(features, n))
        )

    def passing(self, c):
        tests = {
            "is true": lambda x: x == 1,
            "is false": lambda x: x == 0,
            "<=": lambda x: x <= c.value,
            "<": lambda x: x < c.value,
            ">=": lambda x: x >= c.value,
            ">": lambda x: x > c.value,
            "=": lambda x: x == c.value,
            "!=": lambda x: x != c.value,
            "is missing": lambda x: False,
            "is not missing": lambda x: True,
        }
        return self.mask(
            c.or_missing or c.op in ("!=", "is missing") if x is None else tests[c.op](x)
            for x in self.columns[c.column]
        )

    def accepted_by(self, rule):
        """Evaluates a learned rule from its fields, sharing nothing with its own `evaluate`."""

        holds = self.passing

        def every(term):
            return reduce(and_, map(holds, term), self.everyone)

        match rule.form:
            case "dnf":
                return reduce(or_, map(every, rule.terms), 0)
            case "cnf":
                return reduce(and_, (reduce(or_, map(holds, clause), 0) for clause in rule.clauses), self.everyone)
            case "list":
                start = self.everyone * rule.default
                return reduce(
                    lambda rows, e: rows | every(e.term) if e.positive else rows & ~every(e.term),
                    reversed(rule.entries),
                    start,
                )
            case "tree":
                nodes = iter(rule.nodes)

                def subtree():
                    if isinstance(node := next(nodes), bool):
                        return self.everyone * node
                    return subtree() & holds(node) | subtree() & ~holds(node)

                return subtree()
            case "scorecard":
                return self.mask(
                    sum(own.points for own in rule.awards if holds(own.condition) >> row & 1) >= rule.needed
                    for row in range(len(self.labels))
                )
            case "lookup":
                return self.mask(row in rule.rows for row in zip(*map(self.columns.get, rule.columns), strict=True))

        def value(feature, row):
            return (
                holds(feature.test) >> row & 1
                if feature.test
                else Fraction(str(self.columns[feature.column][row] or 0))
            )

        sums = (
            sum(Fraction(w.weight) * value(w.feature, row) for w in rule.weights) for row in range(len(self.labels))
        )
        return self.mask(total >= Fraction(rule.bound) for total in sums)


@cache
def feasible(rows):
    """Fourier-Motzkin: is there a w with row.w >= 0 for each (row, strict), and > 0 where strict?"""
    if any(strict and not any(row) for row, strict in rows):
        return False
    if not (rows := [(row, strict) for row, strict in rows if any(row)]):
        return True
    width = len(rows[0][0])
    at = min(range(width), key=lambda j: sum(r[j] > 0 for r, _ in rows) * sum(r[j] < 0 for r, _ in rows))
    kept = [(row, strict) for row, strict in rows if not row[at]]
    kept += [
        (tuple(x * -b[at] + y * a[at] for x, y in zip(a, b, strict=True)), s or t)
        for a, s in rows
        if a[at] > 0
        for b, t in rows
        if b[at] < 0
    ]
    return feasible(
        frozenset(
            (tuple(Fraction(x) / (max(map(abs, row)) or 1) for j, x in enumerate(row) if j != at), strict)
            for row, strict in kept
        )
    )
