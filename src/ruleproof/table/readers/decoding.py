"""A file's bytes as blocks of UTF-8."""

import codecs
from collections.abc import Iterator
from typing import IO

from ruleproof.errors import DataError, OptionError

BLOCK_BYTES = 4 << 20
_WIDEST_CHARACTER = 4
_GUESSED = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_SAMPLE_BYTES = 200


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Each ends between two characters, so that it can be decoded alone."""
    while block := file.read(BLOCK_BYTES):
        pieces = [block]
        while not pieces[-1][-2:].isascii():
            pieces.append(file.read(_WIDEST_CHARACTER))
        yield b"".join(pieces)


def _encoding_of(block: bytes, notes: list[str]) -> str:
    """A byte-order mark, else UTF-8, else Windows-1252. Judging one character keeps the library from guessing more."""
    from charset_normalizer import from_bytes

    match = from_bytes(block, 1, 1, threshold=float("inf"), cp_isolation=_GUESSED, preemptive_behaviour=False).best()
    assert match is not None  # any bytes are Latin-1
    if not match.encoding.startswith("utf"):
        notes.append(f"not UTF-8, so read as {match.encoding}; --encoding overrides")
    return match.encoding


def _decoder(encoding: str, first_block: bytes) -> codecs.IncrementalDecoder:
    try:
        b" ".decode(encoding, "ignore")
    except LookupError:
        raise OptionError(f"no encoding {encoding!r}; try utf-8, utf-16, cp1252 or latin-1") from None
    name = codecs.lookup(encoding).name
    if name in ("utf-16", "utf-32") and not first_block.startswith((b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")):
        name += "-le"
    return codecs.getincrementaldecoder(name)()


def _not_text(block: bytes) -> DataError:
    even, odd = block[:_SAMPLE_BYTES:2], block[1:_SAMPLE_BYTES:2]
    for encoding, high, low in (("utf-16-le", odd, even), ("utf-16-be", even, odd)):
        if 2 * high.count(0) > len(high) and 10 * low.count(0) < len(low):
            return DataError(f"this looks like UTF-16 with no byte-order mark; give --encoding {encoding}")
    return DataError("it holds NUL bytes, so it is not a text table, and it is not a workbook or Parquet either")


def utf8_blocks(file: IO[bytes], encoding: str | None, notes: list[str]) -> Iterator[bytes]:
    """ASCII is the same in each encoding that is guessed, so the first block that has more decides."""
    decoder, name = None, encoding
    try:
        for number, block in enumerate(_blocks(file)):
            block = block if number or encoding else block.removeprefix(codecs.BOM_UTF8)
            if decoder is None and (name or not block.isascii()):
                name = name or _encoding_of(block, notes)
                decoder = _decoder(name, block)
            text = block if decoder is None else decoder.decode(block).encode()
            if encoding is None and b"\0" in text:
                raise _not_text(block)
            yield text if number else text.removeprefix(codecs.BOM_UTF8)
        if decoder is not None:
            decoder.decode(b"", final=True)
    except UnicodeError as error:
        advice = "try --encoding cp1252, or latin-1, which reads any bytes"
        raise DataError(f"not {name} text throughout ({getattr(error, 'reason', error)}); {advice}") from None
