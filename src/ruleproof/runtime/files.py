"""Writing a file so that a failure leaves the old one whole."""

import os
import uuid
from pathlib import Path

from ruleproof.errors import OptionError


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a hopeless path before the work whose result it is for."""
    if Path(path).is_dir():
        raise OptionError(f"cannot write {path}: it is a folder")
    if not Path(path).absolute().parent.is_dir():
        raise OptionError(f"cannot write {path}: its folder does not exist")


def write_atomically(path: str | os.PathLike[str], text: str) -> None:
    check_writable(path)
    target = Path(path).resolve()
    draft = target.with_name(f".ruleproof-{uuid.uuid4().hex}")
    try:
        if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
            Path(path).write_text(text, encoding="utf-8")
            return
        draft.write_text(text, encoding="utf-8")
        draft.replace(target)
    except OSError as error:
        raise OptionError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()
