"""Refutations that rest on SAT, written as DIMACS and DRAT for an outside checker."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from pysat.solvers import Cadical195

from ruleproof.checkers.claims import Check, Claim
from ruleproof.checkers.sat import REFUTED, SatFormula
from ruleproof.errors import OptionError
from ruleproof.runtime.budget import Budget, TimeUp, TooLarge, even_share
from ruleproof.runtime.files import check_writable, write_atomically

_CONFLICTS_A_SLICE = 1000  # CaDiCaL cannot be interrupted
_LONGEST_NAME = 60


def _dimacs(formula: SatFormula, claim: Claim) -> Iterator[str]:
    comments = chain(
        [f"This formula has no solution, which backs the claim {claim.text!a}."],
        formula.legend(),
        ["total I W: some true literals among the first I weigh W. A variable with no name belongs to a counter."],
        (f"{variable} = {' '.join(map(str, name))}" for variable, name in formula.names.items()),
    )
    yield from (f"c {comment}\n" for comment in comments)
    variables = max((abs(literal) for clause in formula.clauses for literal in clause), default=0)
    yield f"p cnf {variables} {len(formula.clauses)}\n"
    yield from (" ".join(map(str, [*clause, 0])) + "\n" for clause in formula.clauses)


def _drat(formula: SatFormula, budget: Budget) -> list[str]:
    """By another solver than the one that the checker asked."""
    if [] in formula.clauses:
        return ["0\n"]
    with Cadical195(bootstrap_with=formula.clauses, with_proof=True) as solver:
        answer = None
        while answer is None:
            budget.check()
            solver.conf_budget(_CONFLICTS_A_SLICE)
            answer = solver.solve_limited()
        if answer:
            raise AssertionError("two solvers disagree")
        steps = [step.strip() for step in solver.get_proof()]
    before_the_end = steps[: steps.index("0")] if "0" in steps else steps
    return [f"{step}\n" for step in (*before_the_end, "0")]


class ProofFolder:
    def __init__(self, path: Path) -> None:
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            why = "it is a file" if path.is_file() else error.strerror
            raise OptionError(f"cannot write proofs to {path}: {why}") from None
        check_writable(path / "verdict.cnf")
        self.path = path
        self._refuted: list[list[Callable[[Budget], SatFormula]]] = []  # for each check
        self._names: set[str] = set()

    def watching(self, check: Check) -> Check:
        refuted: list[Callable[[Budget], SatFormula]] = []
        self._refuted.append(refuted)

        def run(budget: Budget) -> None:
            token = REFUTED.set(refuted)
            try:
                check.run(budget)
            finally:
                REFUTED.reset(token)

        return replace(check, run=run)

    def _new_name(self, claim: Claim) -> str:
        stem = re.sub(r"[^a-z0-9]+", "-", claim.name.lower())[:_LONGEST_NAME]
        name, count = stem, 1
        while name in self._names:
            count += 1
            name = f"{stem}-{count}"
        self._names.add(name)
        return name

    def _written(self, claim: Claim, refuted: Sequence[Callable[[Budget], SatFormula]], budget: Budget) -> Claim:
        for build in refuted:
            try:
                formula = build(budget)
                proof = _drat(formula, budget)
            except (TimeUp, TooLarge) as obstacle:
                why = "time ran out" if isinstance(obstacle, TimeUp) else "its formula would be too large"
                return replace(claim, reason=f"a proof file is lacking, as {why}")
            name = self._new_name(claim)
            write_atomically(self.path / f"{name}.cnf", _dimacs(formula, claim))
            write_atomically(self.path / f"{name}.drat", proof)
            claim = replace(claim, proofs=(*claim.proofs, name))
        return claim

    def with_proofs(self, claims: Sequence[Claim], budget: Budget) -> list[Claim]:
        """The claims of the checks watched, in their order. Those that are confirmed get their files."""
        waiting = sum(1 for refuted in self._refuted if refuted)
        written = []
        for claim, refuted in zip(claims, self._refuted, strict=True):
            if refuted and claim.status == "confirmed":
                claim = self._written(claim, refuted, budget.child(even_share(waiting)))
            waiting -= 1 if refuted else 0
            written.append(claim)
        return written
