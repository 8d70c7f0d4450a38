"""Input past a stated limit is refused before it is parsed."""

import gzip
import io
import zipfile

import pytest

import ruleproof
from ruleproof import limits
from ruleproof.table.readers import decoding, delimited, json_records


def ods(more_rows=""):
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = "".join(f"<table:table-row>{cell(at)}{cell(int(at > 4))}</table:table-row>" for at in range(10))
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table"))
    sheet = f'<table:table table:name="S">{rows}{more_rows}</table:table>'
    body = f"<office:body><office:spreadsheet>{sheet}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    return buffer.getvalue()


def test_only_filled_cells_count_towards_the_size_of_an_ods_sheet(write):
    far = '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row><table:table-row>'
    far += '<table:table-cell table:number-columns-repeated="90"/>{}</table:table-row>'
    assert ruleproof.learn(write(ods(far.format(""))), rule_class="box").rows == 10
    with pytest.raises(ruleproof.DataError, match="1,000,011 rows and 91 columns"):
        ruleproof.learn(write(ods(far.format('<table:table-cell office:value-type="float" office:value="1"/>'))))


@pytest.mark.parametrize("cell", ["x" * 3000, '"' + "x\n" * 1500 + '"'], ids=["one line", "many lines"])
def test_a_long_row(cell, write, monkeypatch):
    path = write(f"a,y\nb,0\n{cell},1\nc,0\n")
    monkeypatch.setattr(limits, "ROW_BYTES", 2000)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 100)
    monkeypatch.setattr("ruleproof.table.readers._FIRST_BYTES", 100)
    if "\n" not in cell:
        monkeypatch.setattr(delimited, "sniff", pytest.fail)
    with pytest.raises(ruleproof.DataError, match="line 3 is longer than the limit"):
        ruleproof.learn(path)


@pytest.mark.parametrize("members", [1, 10])
@pytest.mark.parametrize(("limit", "cause"), [("FILE_BYTES", "larger than"), ("MEMORY_CELLS", "cells in memory")])
def test_gzipped_json_lines(limit, cause, members, write, monkeypatch):
    path = write(gzip.compress(b'{"a": 1, "y": 0}\n' * (1000 // members)) * members)
    monkeypatch.setattr(limits, limit, 1999)
    monkeypatch.setattr(json_records, "_parsed", pytest.fail)
    with pytest.raises(ruleproof.DataError, match=cause):
        ruleproof.learn(path)
