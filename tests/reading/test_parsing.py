"""The block parser and the column casts, beside Python's csv module and the word-by-word parsers."""

import csv
import io
import math
import random

import pytest
from naive import SEEDS

from ruleproof.table import arrays, casting, dates, spellings
from ruleproof.table.numbers import plain
from ruleproof.table.options import MISSING_WORDS, Hints, ReadOptions
from ruleproof.table.readers import decoding, delimited
from ruleproof.table.text import Text

LETTERS = ["a", "b", "é", " ", ",", ";", '"', "\n", "\r\n", "¦"]
NUMBER_PIECES = [
    "",
    "",
    "-",
    "+",
    "$",
    "1",
    "12",
    "234",
    "000",
    "9007199254740993",
    ".",
    ",",
    " ",
    "e",
    "%",
    "€",
    "(",
    ")",
]
DAYS = [
    "2024-02-29",
    "2023-02-29",
    "1/2/2024",
    "13/2/24",
    "2/13/2024",
    "3.4.2024",
    "Jan 5, 2024",
    "9999-12-31",
    "0000-01-01",
]
CLOCKS = ["", " 8:05", "T23:59:59.999999", " 24:00", " 12:30 AM", "T01:00:00+02:00", " 10:00:00.123456789Z", "T08"]


def naive_rows(text, separator):
    """Those that are not blank, by their lines."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = {}, 1
    for cells in reader:
        if any(cell.strip() for cell in cells):
            rows[line] = [cell.strip() for cell in cells]
        line = reader.line_num + 1
    return rows


@pytest.mark.parametrize("seed", range(10 * len(SEEDS)))
def test_blocks_give_the_cells_and_lines_that_python_does(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 4 * chance.randint(2, 50))
    monkeypatch.setattr(delimited, "_FEWEST_BLOCK_LINES", 1)
    monkeypatch.setattr(delimited, "HEAD_LINES", 1)
    monkeypatch.setattr(delimited, "HEAD_ROWS", 5)
    separator, width = chance.choice(",;¦"), chance.randint(2, 4)
    writer = csv.writer(buffer := io.StringIO(), delimiter=separator, lineterminator="\r\n")
    writer.writerows([[f"name{at}" for at in range(width)], *[["x"] * width] * 4])
    for _ in range(40):
        cells = ["".join(chance.choices(LETTERS, k=chance.randint(0, 4))) for _ in range(width)]
        writer.writerow(chance.choice([cells, cells, cells, [], [*cells, "", " "]]))
    text = buffer.getvalue()

    blocks = decoding.utf8_blocks(io.BytesIO(text.encode()), None, [])
    file = delimited.DelimitedFile(blocks, ReadOptions(separator=separator), Hints(), [])
    raw = file.table(file.blocks(2))
    cells = zip(*(column.words.to_pylist() for column in raw.columns), strict=True)
    found = {raw.place(at): [cell.strip() for cell in row] for at, row in enumerate(cells)}
    assert found == {f"line {line}": row[:width] for line, row in naive_rows(text, separator).items() if line > 1}


def values_of(parsed):
    values = parsed.values.whole() if isinstance(parsed.values, dates.Moments) else parsed.values
    outcomes = zip(values.tolist(), parsed.blank, parsed.failed, strict=True)
    return [None if failed else "missing" if blank else plain(value) for value, blank, failed in outcomes]


def naive_value(word, spelling):
    is_missing = word.strip().lower() in map(str.lower, MISSING_WORDS)
    value = spellings.SPELLINGS[spelling](word.strip())
    return "missing" if is_missing else value and plain(value)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("spelling", [".", ",", "dmy", "mdy"])
def test_casts_agree_with_the_parsers(spelling, seed, monkeypatch):
    chance = random.Random(seed)
    if spelling in spellings.NUMBER_SPELLINGS:
        words = ["".join(chance.choices(NUMBER_PIECES, k=chance.randint(1, 5))) for _ in range(600)]
        words += ["nan", "inf", "0x1F", "1e999", "null"]
    else:
        words = [*(day + clock for day in DAYS for clock in CLOCKS), "infinity", "NA", "8:05"]
    monkeypatch.setattr(casting, "_GIVE_UP", math.inf)
    text = Text(arrays.strings(words))
    by_word = values_of(casting.parse_words(text, spelling, MISSING_WORDS))
    assert [by_word[code] for code in text.row_words] == [naive_value(word, spelling) for word in words]
    for word in chance.sample(words[:80], 40) if spelling != "," else ():
        whole = casting.cast_whole(Text(arrays.strings([word])), MISSING_WORDS)
        if whole is not None and isinstance(whole.values, dates.Moments) == (spelling != "."):
            assert values_of(whole) == [naive_value(word, spelling)]


@pytest.mark.parametrize("first", ["a", "BMI", "€", '"', "é", "滥", "\x1b", "#"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_never_taken_for_another_encoding(first, encoding):
    chance = random.Random(0)
    for letters in ("ÃÂ©abcë-îô", "滥盗懊烘 ", "a✅👩\u200d🎨\u00a0"):
        for length in (1, 5, 200):
            text, notes = first + "".join(chance.choices(letters, k=length)), []
            decoded = b"".join(decoding.utf8_blocks(io.BytesIO(text.encode(encoding)), None, notes))
            assert (decoded.decode(), notes) == (text, [])


def test_a_late_accent_decides_the_encoding(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 8)
    text, notes = "abc,y\n" * 10 + "€ Köln,1\n", []
    assert b"".join(decoding.utf8_blocks(io.BytesIO(text.encode("cp1252")), None, notes)).decode() == text
    assert "cp1252" in notes[0]
