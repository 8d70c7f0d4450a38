"""The record of which rows were kept from a search."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HeldOut:
    """How rows were drawn and split, which lets a checker draw them again."""

    seed: int
    drawn: int
    checksum: str | None  # of the positions held out; None where the seed is only presumed
