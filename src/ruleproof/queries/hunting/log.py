"""The runs of a hunt as a CSV file, a line for each as it ends. `learn` reads it, and a hunt goes on from it."""

import csv
import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ruleproof.errors import DataError, OptionError, listing
from ruleproof.queries.hunting.declaring import Declared
from ruleproof.queries.hunting.evidence import Outcome
from ruleproof.queries.hunting.space import Run
from ruleproof.runtime.files import check_writable

_OUTCOMES: dict[str, Outcome] = {"yes": True, "no": False, "": None}  # a skipped run has no label
_SEPARATORS = ",;\t"
_FORMULA = re.compile(r"[=@].|[+-].*[(|!]", re.DOTALL)  # a spreadsheet can run nothing with a plain flag such as -O2


def _cell(word: str) -> str:
    return f"'{word}" if _FORMULA.match(word) else word


class Log:
    def __init__(self, path: str | os.PathLike[str], declared: Declared) -> None:
        check_writable(path)
        self.path, self.declared = Path(path), declared
        self._label = "failed"
        while self._label in declared.names:
            self._label += "_"
        self._header = [*map(_cell, declared.names), self._label]
        self._order, self._separator = self._header, ","

    def _append(self, cells: Sequence[str]) -> None:
        try:
            with self.path.open("a", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter=self._separator, lineterminator="\n").writerow(cells)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise OptionError(f"cannot write {self.path}: {error.strerror}") from None

    def _outcomes(self, rows: Sequence[Sequence[str]]) -> Iterator[tuple[Run, Outcome]]:
        words = {"TRUE": "true", "FALSE": "false"} | {_cell(word): word for word in self.declared.words}
        for number, row in enumerate(rows, 1):
            cells = dict(zip(self._order, row, strict=False))
            if len(row) != len(self._order) or cells[self._label] not in _OUTCOMES:
                raise DataError(f"{self.path}: run {number} is not a value for each option and then yes, no or nothing")
            try:
                run = self.declared.run_of(
                    {name: words.get(cells[_cell(name)], cells[_cell(name)]) for name in self.declared.names}
                )
            except OptionError as error:
                raise DataError(f"{self.path}: run {number} is of another space: {error}") from None
            yield run, _OUTCOMES[cells[self._label]]

    def resume(self) -> list[tuple[Run, Outcome]]:
        """The runs that it has. A last line that a crash left unfinished is cut off."""
        data = self.path.read_bytes() if self.path.is_file() else b""
        if not data:
            self._append(self._header)
            return []
        rows: list[list[str]] = []
        for separator in _SEPARATORS:  # a spreadsheet may have saved it with another
            lines = csv.reader(io.StringIO(data.decode("utf-8-sig", "replace"), newline=""), delimiter=separator)
            with suppress(csv.Error, ValueError):
                first, *rows = filter(None, lines)
                if sorted(first) == sorted(self._header):
                    self._order, self._separator = first, separator
                    break
        else:
            raise DataError(f"{self.path} is no log of this hunt, whose columns are {listing(self._header)}")
        is_ended = data.endswith((b"\n", b"\r"))
        is_torn = (
            not is_ended and bool(rows) and (len(rows[-1]) < len(self._order) or rows[-1][-1] not in ("yes", "no"))
        )
        outcomes = list(self._outcomes(rows[:-1] if is_torn else rows))
        if is_torn:
            os.truncate(self.path, data.rfind(b"\n") + 1)
        elif not is_ended:
            self._append([])
        return outcomes

    def add(self, run: Run, outcome: Outcome) -> None:
        label = next(word for word, meaning in _OUTCOMES.items() if meaning is outcome)
        cells = dict(zip(self._header, [*(_cell(self.declared.words[value]) for value in run), label], strict=True))
        self._append([cells[name] for name in self._order])
