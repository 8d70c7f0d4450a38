"""The files that the page may read: the one named on the command line, and those uploaded."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from werkzeug.datastructures import FileStorage

from ruleproof.errors import DataError
from ruleproof.runtime.scratch import Scratch

_UNSAFE = re.compile(r"[\x00-\x1f<>:\"|?*\[\]]|^\.")
_LONGEST_NAME = 60  # letters, so that its bytes fit any file system
_SEVERAL = "files"


@dataclass(frozen=True, eq=False)
class File:
    name: str  # as its owner knows it
    path: str
    folder: Scratch | None = field(default=None, repr=False)  # of an upload, which goes when this does


def _safe_name(given: str) -> str:
    """With its ending, which can tell the format."""
    return _UNSAFE.sub("_", re.split(r"[/\\]", given)[-1][-_LONGEST_NAME:]) or "table"


def uploaded(parts: Sequence[FileStorage], private: Scratch) -> File | None:
    """Several files are one table, as in a folder. None if none was chosen."""
    if not (parts := [part for part in parts if part.filename]):
        return None
    folder, names = Scratch(private), [_safe_name(part.filename or "") for part in parts]
    if len(set(names)) < len(names):
        raise DataError("two of those files have the same name")
    name = names[0] if len(parts) == 1 else _SEVERAL
    within = folder.path if len(parts) == 1 else os.path.join(folder.path, name)
    try:
        os.makedirs(within, exist_ok=True)
        for part, own_name in zip(parts, names, strict=True):
            part.save(os.path.join(within, own_name))
    except OSError as error:
        raise DataError(f"the upload cannot be kept: {error.strerror}") from None
    return File(name, os.path.join(folder.path, name), folder)


def without_folders(message: str, private: Scratch) -> str:
    """So that it names an upload as its owner does."""
    return re.sub(re.escape(private.path) + r"[/\\][\w-]+[/\\]", "", message)
