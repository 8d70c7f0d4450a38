from dataclasses import dataclass


@dataclass(frozen=True)
class Conflict:
    rows: tuple[int, ...]
    multipliers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Evidence:
    rows: tuple[int, ...] | None = None
    apart: tuple[int, ...] = ()
    weights: tuple[tuple[int, int], ...] = ()
    price: int = 0
    conflicts: tuple[Conflict, ...] = ()
