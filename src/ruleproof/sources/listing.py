"""The files that a folder or a glob stands for."""

import glob
import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ruleproof.errors import listing

_ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".pq")
_NO_CELL = "__HIVE_DEFAULT_PARTITION__"


class Listing(NamedTuple):
    files: dict[str, str]  # paths, by the names that the user knows them by
    notes: list[str]


def names_several(path: str) -> bool:
    if os.path.exists(path):
        return os.path.isdir(path)
    return glob.escape(path) != path and next(glob.iglob(path, recursive=True), None) is not None


def _is_hidden(parts: tuple[str, ...]) -> bool:
    """As Spark's _temporary and Jupyter's checkpoints are. A partition such as _day=1 is not."""
    return any(part.startswith(".") or (part.startswith("_") and "=" not in part) for part in parts)


def _in_folder(folder: str) -> tuple[dict[str, str], list[str]]:
    files, passed_over = {}, []
    for file in Path(folder).rglob("*"):
        name = file.relative_to(folder)
        is_table, is_hidden = file.name.lower().endswith(_ENDINGS), _is_hidden(name.parts)
        if file.is_dir():
            passed_over += [str(name)] if file.is_symlink() else []
        elif is_table and not is_hidden:
            files[str(name)] = str(file)
        elif is_table or not is_hidden:
            passed_over.append(str(name))
    return files, passed_over


def _matching(pattern: str) -> tuple[dict[str, str], list[str]]:
    """A wildcard does not reach hidden names, unless the pattern asks for some."""
    parts = Path(pattern).parts
    fixed = next(at for at, part in enumerate(parts) if glob.escape(part) != part)
    files, passed_over = {}, []
    for file in filter(os.path.isfile, glob.glob(pattern, recursive=True)):
        if _is_hidden(parts[fixed:]) or not _is_hidden(Path(file).parts[fixed:]):
            files[file] = file
        elif file.lower().endswith(_ENDINGS):
            passed_over.append(file)
    return files, passed_over


def files_at(path: str) -> Listing:
    if not names_several(path):
        return Listing({path: path}, [])
    files, passed_over = _in_folder(path) if os.path.isdir(path) else _matching(path)
    notes = []
    if passed_over:
        notes.append(f"did not read {listing(sorted(passed_over), 5)}: hidden, linked, or not named as CSV or Parquet")
    return Listing(dict(sorted(files.items())), notes)


def folder_cells(name: str) -> dict[str, str | None]:
    """By column, from folders such as year=2024, as Hive and Spark write them."""
    pairs = (folder.partition("=") for folder in Path(name).parts[:-1])
    return {unquote(key): None if cell == _NO_CELL else unquote(cell) for key, sign, cell in pairs if key and sign}


def input_files(*tables: object) -> tuple[str, ...]:
    """The files that were read for these, by paths that hold in any working folder."""
    paths = (os.fspath(table) for table in tables if isinstance(table, str | os.PathLike))
    return tuple(os.path.abspath(file) for path in paths for file in files_at(path).files.values())
