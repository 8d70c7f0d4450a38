"""Temporary folders, which hold copies of users' data and must not outlive the process."""

import shutil
import tempfile
import weakref

_LIVE: "weakref.WeakSet[Scratch]" = weakref.WeakSet()


class Scratch:
    """A folder that only this user can open, and that lasts as long as this object."""

    def __init__(self, within: "Scratch | None" = None) -> None:
        self.path: str = tempfile.mkdtemp(prefix="ruleproof-", dir=within.path if within else None)
        self.remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)
        _LIVE.add(self)


def remove_all() -> None:
    """For a process that is about to end without Python's usual shutdown."""
    for scratch in list(_LIVE):
        scratch.remove()
