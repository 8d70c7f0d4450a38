"""Writing a file so that a failure leaves the old one whole."""

import os
import re
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ruleproof.errors import OptionError

_TABLE_ENDINGS = (".csv", ".tsv", ".gz", ".parquet", ".pq", ".xlsx", ".xls", ".ods", ".arff", ".pla", ".jsonl")
_HEAD_BYTES = 4096
_SEPARATED_CELLS = re.compile(rb"[^\n]*[,;\t|]|PAR1|PK")  # in the first line; or Parquet, or a workbook
_PRIVATE = 0o600
_USUAL = 0o666  # less the user's mask


def _is_special(path: str | os.PathLike[str]) -> bool:
    """A device or a pipe, which must not be replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def _draft_for(target: Path) -> Path:
    return target.with_name(f".ruleproof-{uuid.uuid4().hex}")


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a hopeless path before the work whose result it is for, by trying what writing it will take."""
    if os.path.isdir(path):
        raise OptionError(f"cannot write {path}: it is a folder")
    if _is_special(path):
        return
    target = Path(os.path.realpath(path))
    try:
        if not target.parent.is_dir():
            raise OptionError(f"cannot write {path}: its folder does not exist")
        with suppress(FileNotFoundError):
            target.stat()  # a name may be too long
        (draft := _draft_for(target)).touch(_PRIVATE, exist_ok=False)
        draft.unlink()
    except OSError as error:
        raise OptionError(f"cannot write {path}: {error.strerror}") from None


def _keep_permissions(old: Path, draft: Path) -> None:
    if hasattr(os, "chown"):
        facts = old.stat()
        for owner, group in ((-1, facts.st_gid), (facts.st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(draft, owner, group)
    shutil.copymode(old, draft)


def write_atomically(path: str | os.PathLike[str], text: str | Iterable[str]) -> None:
    """The text may come in pieces, so that it need not all be in memory."""
    check_writable(path)
    pieces = [text] if isinstance(text, str) else text
    target = Path(os.path.realpath(path))
    draft = _draft_for(target)
    try:
        if _is_special(path):
            with open(path, "w", encoding="utf-8", newline="") as file:
                file.writelines(pieces)
            return
        replaces = target.exists()
        draft.touch(_PRIVATE if replaces else _USUAL, exist_ok=False)
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if replaces:
            _keep_permissions(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OptionError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def file_identity(path: str | os.PathLike[str] | int) -> object:
    """Equal for two names of one file."""
    try:
        facts = os.stat(path)
    except OSError:
        return os.path.realpath(str(path))
    return facts.st_dev, facts.st_ino


def check_is_no_input(path: str | os.PathLike[str], inputs: Iterable[str | int]) -> None:
    if not _is_special(path) and file_identity(path) in map(file_identity, inputs):
        raise OptionError(f"cannot write {path}: the table and each output must be different files")


def check_is_no_table(path: str | os.PathLike[str]) -> None:
    """For a model or a page. The table may have come as a data frame, and then only its name shows what a file is."""
    if os.path.isfile(path) and os.path.getsize(path) and os.fspath(path).lower().endswith(_TABLE_ENDINGS):
        raise OptionError(f"cannot write {path}: it would replace a table; choose another name")


def check_holds_no_table(path: str | os.PathLike[str], output_start: bytes) -> None:
    """Where the table came through a loader, any file of separated cells may be it, unless it is an earlier output."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                head = file.read(_HEAD_BYTES)
            if _SEPARATED_CELLS.match(head) and not re.match(output_start, head):
                raise OptionError(f"cannot write {path}: it would replace a table; choose another name, or delete it")
