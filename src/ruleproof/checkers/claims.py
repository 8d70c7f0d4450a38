"""A claim, its three possible fates, and the sharing of time among the checks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from ruleproof.runtime.budget import Allowance, Budget, TimeUp, TooLarge

Status = Literal["confirmed", "refuted", "not checked"]
VERDICT = "verdict"
GUARANTEE = "guarantee"
_VERDICTS_SHARE = 0.9  # so that a hard one leaves time to recount the figures
_FIRST_TRY_SHARE = 0.1


@dataclass(frozen=True)
class Claim:
    """docs/reference/model-file.md lists the names."""

    name: str
    text: str
    status: Status
    reason: str = ""
    proofs: tuple[str, ...] = ()  # the names of its pairs of proof files, where those were asked for


@dataclass(frozen=True)
class Verification:
    claims: tuple[Claim, ...]

    @property
    def refuted(self) -> bool:
        return any(claim.status == "refuted" for claim in self.claims)

    @property
    def confirmed(self) -> bool:
        """The verdict and every guarantee are confirmed, and nothing is refuted."""
        verdicts = {claim.status for claim in self.claims if claim.name == VERDICT}
        guarantees = [claim.status for claim in self.claims if claim.name.endswith(GUARANTEE)]
        return verdicts == {"confirmed"} and "not checked" not in guarantees and not self.refuted

    def __bool__(self) -> bool:
        return self.confirmed


class Refuted(Exception):
    """The table contradicts the claim, or the evidence given for it does not show it."""


class NotChecked(Exception):
    """The model does not hold what a check needs, or this release has no such check."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Refuted(otherwise)


@dataclass(frozen=True)
class Check:
    """`run` confirms the claim by returning, which it may do only once it has recomputed all that `text` says."""

    name: str
    text: str
    run: Callable[[Budget], None]

    def settled(self, budget: Budget) -> Claim | None:
        """None if time ran out."""
        budget.report(f"checking: {self.text}")
        try:
            self.run(budget)
        except TimeUp:
            return None
        except (TooLarge, RecursionError):
            return Claim(self.name, self.text, "not checked", "too large for the plain checker")
        except NotChecked as excuse:
            return Claim(self.name, self.text, "not checked", str(excuse))
        except Refuted as refusal:
            return Claim(self.name, self.text, "refuted", str(refusal))
        return Claim(self.name, self.text, "confirmed")

    def claim(self, settled: Claim | None) -> Claim:
        return settled or Claim(self.name, self.text, "not checked", "time ran out")


def settle_all(checks: Sequence[Check], budget: Budget) -> list[Claim]:
    """The verdicts asked for come first. The rest get a short try each, then share what time is left."""
    of_verdicts = budget.child(Allowance(time=_VERDICTS_SHARE))
    settled = [check.settled(of_verdicts) if check.name == VERDICT else None for check in checks]
    for largest_share in (_FIRST_TRY_SHARE, 1.0):
        waiting = [at for at, claim in enumerate(settled) if claim is None]
        for done, at in enumerate(waiting):
            share = min(largest_share, 1 / (len(waiting) - done))
            settled[at] = checks[at].settled(budget.child(Allowance(time=share)))
    return [check.claim(claim) for check, claim in zip(checks, settled, strict=True)]
