"""Berkeley PLA: each cube is expanded into the rows that it stands for."""

import re
from dataclasses import dataclass, field

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError, unknown
from ruleproof.table.numbers import Array
from ruleproof.table.options import Hints
from ruleproof.table.places import Places
from ruleproof.table.raw import RawTable

_SYNONYMS = str.maketrans({"2": "-", "4": "1", "3": "~", "x": "-", "X": "-", "|": None, " ": None, "\t": None})
_COMMENT = re.compile(r"(?<!\S)#.*")  # within a name, as in CS#, it is a letter
_CUBE = re.compile(r"[-~|01234]+")
_OTHER_MEANING = (".mv", ".kiss", ".symbolic", ".symbolic-output", ".label", ".inputs", ".outputs", ".names")


@dataclass
class _Pla:
    inputs: int = 0
    outputs: int = 0
    type: str = "fd"
    input_names: list[str] = field(default_factory=list)
    output_names: list[str] = field(default_factory=list)
    cubes: list[tuple[int, str]] = field(default_factory=list)


def _keyword(pla: _Pla, number: int, word: str, rest: list[str]) -> None:
    if word in (".i", ".o") and len(rest) == 1 and re.fullmatch("[0-9]{1,5}", rest[0]):
        setattr(pla, "inputs" if word == ".i" else "outputs", int(rest[0]))
    elif word == ".type" and rest and rest[0].lower() in ("f", "fd", "fr", "fdr"):
        pla.type = rest[0].lower()
    elif word in (".ilb", ".ob"):
        (pla.input_names if word == ".ilb" else pla.output_names).extend(rest)
    elif word in (".i", ".o", ".type", *_OTHER_MEANING):  # espresso passes over any other keyword
        raise DataError(f"line {number}: {' '.join([word, *rest])!r} is not part of a PLA of type f, fd, fr or fdr")


def _unfinished_names(pla: _Pla, keyword: str) -> list[str] | None:
    """A list of pins goes on over further lines until it is full."""
    if keyword == ".ilb" and len(pla.input_names) < pla.inputs:
        return pla.input_names
    return pla.output_names if keyword == ".ob" and len(pla.output_names) < pla.outputs else None


def _parse(text: str) -> _Pla:
    pla, pending, start, keyword = _Pla(), "", 0, ""
    for number, line in enumerate(text.splitlines(), 1):
        if not (words := line.partition("#")[0].split()):
            continue
        pins = _COMMENT.sub("", line).split()
        names = _unfinished_names(pla, keyword)
        if names is not None and not words[0].startswith(".") and not _CUBE.fullmatch("".join(words)):
            names.extend(pins)
            continue
        if words[0].lower() in (".e", ".end"):
            break
        if words[0].startswith("."):
            keyword = words[0].lower()
            _keyword(pla, number, keyword, (pins if keyword in (".ilb", ".ob") else words)[1:])
            continue
        if not pla.inputs or not pla.outputs:
            raise DataError(f"line {number} comes before .i and .o give the numbers of inputs and outputs")
        start = start if pending else number
        pending += "".join(words).translate(_SYNONYMS)
        if len(pending) >= pla.inputs + pla.outputs:  # a long cube may run over several lines
            if not re.fullmatch(f"[01-]{{{pla.inputs}}}[01~-]{{{pla.outputs}}}", pending):
                break
            pla.cubes.append((start, pending))
            pending = ""
    if pending:
        raise DataError(f"line {start} is not a cube of {pla.inputs} inputs and {pla.outputs} outputs")
    if len(pla.input_names) not in (0, pla.inputs) or len(pla.output_names) not in (0, pla.outputs):
        raise DataError(".ilb or .ob names another number of pins than .i or .o gives")
    return pla


def _expand(cubes: list[tuple[int, str]], inputs: int) -> tuple[Array, Array]:
    """The points of the cubes as packed rows, and the line of each."""
    sizes = [1 << cube[:inputs].count("-") for _, cube in cubes]
    rows, largest = sum(sizes), max(sizes, default=0)
    if rows > 4 * limits.PLA_ROWS or rows * inputs > limits.MEMORY_CELLS or largest > limits.PLA_ROWS:
        raise DataError(f"the cubes expand to more than the limit of {limits.PLA_ROWS:,} rows")
    parts = [np.empty((0, (inputs + 7) // 8), np.uint8)]
    for (_, cube), size in zip(cubes, sizes, strict=True):
        signs = np.frombuffer(cube[:inputs].encode(), np.uint8)
        points = np.tile(signs == ord("1"), (size, 1))
        for bit, at in enumerate(np.flatnonzero(signs == ord("-"))[::-1]):
            points[:, at] = np.arange(size) >> bit & 1
        parts.append(np.packbits(points, axis=1))
    packed = np.concatenate(parts)
    return packed.view(f"V{packed.shape[1]}").ravel(), np.repeat([line for line, _ in cubes], sizes).astype(np.int64)


def _output(pla: _Pla, hints: Hints) -> tuple[int, str]:
    names = pla.output_names or (["output"] if pla.outputs == 1 else [f"output{n + 1}" for n in range(pla.outputs)])
    target, folded = hints.target, [name.casefold() for name in names]
    if target is None or (hints.from_model and target.casefold() not in folded):
        return pla.outputs - 1, names[-1]
    if target not in names and target.casefold() not in folded:
        raise unknown("output", target, names)
    at = names.index(target) if target in names else folded.index(target.casefold())
    return at, names[at]


def read_pla(text: str, hints: Hints) -> RawTable:
    pla = _parse(text)
    if not pla.inputs or not pla.outputs:
        raise DataError("a PLA file needs .i and .o")
    output, name = _output(pla, hints)

    def marked(sign: str, used: bool = True) -> tuple[Array, Array]:
        return _expand([cube for cube in pla.cubes if used and cube[1][pla.inputs + output] == sign], pla.inputs)

    listed = "r" in pla.type
    (on, on_lines), (free, _) = marked("1"), marked("-", "d" in pla.type)
    off, off_lines = marked("0") if listed else _expand([(0, "-" * pla.inputs)], pla.inputs)
    if not listed:
        off = off[~np.isin(off, on)]
    points, labels = np.concatenate([on, off]), np.arange(len(on) + len(off)) < len(on)
    lines = np.concatenate([on_lines, off_lines[: len(off)]])
    if listed and len(points) == len(np.unique(lines)):  # a sample: one line a row, repeats and all
        rows = np.argsort(lines)
    else:
        firsts = np.concatenate([np.unique(on, return_index=True)[1], len(on) + np.unique(off, return_index=True)[1]])
        rows = firsts[np.argsort(lines[firsts] if listed else points[firsts], kind="stable")]
    rows = rows[~np.isin(points[rows], free)]
    bits = np.unpackbits(points[rows].view(np.uint8).reshape(len(rows), points.itemsize), axis=1, count=pla.inputs)
    if listed:
        places = Places.of("line", lines[rows])
    else:
        places = Places.of("minterm", bits @ (1 << np.arange(pla.inputs)[::-1]))
    names = pla.input_names or [f"input{number + 1}" for number in range(pla.inputs)]
    columns = [*np.ascontiguousarray(bits.T).view(bool), labels[rows].astype(np.int8)]
    raw = RawTable([*names, name], columns, len(rows), places)
    if pla.outputs > 1 and hints.target is None:
        raw.notes.append(f"learning {name!r}, the last of {pla.outputs} outputs; --target picks another")
    return raw
