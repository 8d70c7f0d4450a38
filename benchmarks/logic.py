"""`compare` on long rules, and `simplify` beside SymPy's `simplify_logic`."""

import random
from collections.abc import Iterator
from functools import partial

import sympy

import ruleproof
from benchmarks.common import capped, header, row, timed

CAP = 30
WIDTH = 4


def _condition(chance: random.Random, kind: str) -> str:
    one, other = chance.sample(range(25), 2)
    basic = [f"flag{one}", f"x{one} > {chance.randrange(100)}", f"x{one} <= {chance.randrange(100)}"]
    basic += [f"c{one % 5} = v{other % 6}", f"c{one % 5} != v{other % 6}"]
    pairs = [f"x{one} - x{other} > {chance.randrange(20)}", f"x{one} / x{other} < {chance.randrange(1, 30) / 10}"]
    return chance.choice(basic + pairs if kind == "rich" else basic)


def _text(terms: list[list[str]]) -> str:
    return " or ".join(f"({' and '.join(term)})" for term in terms)


def _comparisons() -> Iterator[str]:
    yield from header("compare", "conditions", "relation", "seconds")
    for kind, conditions in (("basic", 200), ("rich", 200), ("rich", 2000)):
        chance = random.Random(0)
        terms = [[_condition(chance, kind) for _ in range(WIDTH)] for _ in range(conditions // WIDTH)]
        shuffled = [chance.sample(term, WIDTH) for term in chance.sample(terms, len(terms))]
        for change, other in (("reordered", shuffled), ("one condition dropped", [shuffled[0][1:], *shuffled[1:]])):
            seconds, found = timed(partial(ruleproof.compare, _text(terms), _text(other)), 2)
            yield row(f"{kind}, {change}", conditions, found.relation, seconds)


def _random_dnf(flags: int, terms: int) -> list[list[str]]:
    chance = random.Random(0)
    names = (chance.sample(range(flags), WIDTH) for _ in range(terms))
    return [[chance.choice(["", "not "]) + f"v{name}" for name in term] for term in names]


def _by_sympy(text: str, form: str) -> str:
    formula = sympy.sympify(text.replace(" and ", " & ").replace(" or ", " | ").replace("not ", "~"))
    simple = sympy.simplify_logic(formula, form=form, force=True)
    return f"{len(simple.args)}, {sum(len(part.free_symbols) for part in simple.args)}"


def run() -> Iterator[str]:
    ruleproof.simplify(_text(_random_dnf(6, 12)))  # loads the kernels
    yield from _comparisons()
    yield ""
    yield from header("simplify", "terms, literals", "proved", "seconds", "SymPy: terms, literals", "seconds")
    tasks = [
        (f"{terms} random terms of {flags} flags", _random_dnf(flags, terms), "dnf")
        for flags, terms in ((6, 16), (8, 24), (12, 30), (20, 50))
    ]
    for terms, width in ((3, 3), (4, 4)):
        disjoint = [[f"v{term}_{at}" for at in range(width)] for term in range(terms)]
        tasks.append((f"{terms} terms of {width} as a CNF", disjoint, "cnf"))
    for name, dnf, form in tasks:
        seconds, found = timed(partial(ruleproof.simplify, _text(dnf), form))
        peer_seconds, size = capped(partial(_by_sympy, _text(dnf), form), CAP)
        ours = f"{found.terms}, {found.literals}", "yes" if found.smallest else "no", seconds
        yield row(name, *ours, size or "", peer_seconds if size else f"over {CAP}")
