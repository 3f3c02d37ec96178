"""A file of each format: whole, and where it is a zip, as its members too."""

import gzip
import io
import json
import subprocess
import textwrap
import zipfile

from bundles import bundle

from markup import CASES, WORDS, rtf
from office import docx, odt, pdf, word_paragraph, xlsx, zipped
from support import ESSAY, as_lines

TEXT = " ".join(ESSAY.split()[:55])
ROWS = [{"id": 1, "text": 'a\n"\U0001f600', "meta": {"label": [1.5e3, None]}}, {"Text": TEXT}]
TABLE = f'Title\nid,essay,note\n1,"{TEXT}",a"b\r\n2,"{WORDS}""",\n\n3, c ,"d\ne"\n'

PAGE = f"""<!DOCTYPE html><meta charset="iso-8859-1"><title>t</title><header>h</header>
<nav role=navigation><a href=x>Home</a></nav><main><article id=a class="section MsoQuote">
<h2>Caf\xe9</h2><p style="margin-left:1in;text-indent:-2em">{TEXT}<sup><a href=#n>1</a></sup><br>
<blockquote>q</blockquote><ul><li><code>f(x);</code><li id=fn1>note</ul><textarea>t</textarea>
<div><p><a id=cmnt1>a</a></div><div><p><a id=ftnt1>b</a></div><select><option>o</select>
<template><math></math></template><dialog hidden>d</dialog><style>s</style><xmp><b></xmp>"""

RICH_TEXT = (
    r"\ansicpg936\deff0{\fonttbl{\f0\fcharset134 Song;}{\f1 Courier;}}{\info x}\pard\li720\fi-9 "
    + WORDS
    + r"\par\'d6\'d0\u-10179?\u-8704?{\footnote n\tab\bin2 xx}{\v h}{\deleted d\par}\ls1\~\_\\"
    + r"{\shp{\*\shpinst{\shptxt s}}}\pard\intbl\plain a\cell b\nestcell\row\pard\f1 f(x);\par"
)

FILES = {
    "a.jsonl": "# note\n" + as_lines(ROWS) + "{'text': NaN, /* c */ \"id\": 99999999999999999999}",
    "a.json": json.dumps(ROWS, indent=1),
    "values": "\n".join(json.dumps(row, indent=1) for row in [*ROWS, {"data": ROWS}]),
    "strings": json.dumps(["a", "\ud800"]),
    "a.csv": TABLE,
    "table": f"name;essay\na;{TEXT}\nb;{WORDS}\nc;d\n",
    "a.tsv": 'id\ttext\r1\t"a" b\r'.encode("utf-16"),
    "long.csv": "id,text\n" + f'1,"{TEXT}"\n' * 4,
    "long.json": json.dumps(ROWS * 3),
    "a.html": PAGE.encode("latin-1"),
    "a.rtf": rtf(RICH_TEXT),
    "a.docx": docx(
        word_paragraph(WORDS, '<w:ind w:left="720" w:hanging="9"/><w:numId w:val="1"/>')
        + word_paragraph("a", '<w:pStyle w:val="TOC1"/><w:outlineLvl w:val="1"/>')
        + '<w:p><w:r><w:rFonts w:ascii="Consolas"/><w:t>f();</w:t><w:tab/><w:br/></w:r></w:p>'
    ),
    "a.odt": odt(
        '<t:h t:outline-level="2">a</t:h><t:list-item><t:p t:style-name="Quote"><t:span>b</t:span>'
        '<t:s t:c="3"/><t:note><t:p>c</t:p></t:note></t:p></t:list-item>',
        ["Quote"],
    ),
    "a.xlsx": xlsx({"a": [["n"], ["1"]], "b": [["id", "essay"], ["1", TEXT]]}),
    "a.zip": zipped({"a/b.txt": "b", ".x": "", "c.zip": zipped({"d.gz": gzip.compress(b"d")})}),
    "a.jsonl.gz": gzip.compress(as_lines(ROWS).encode()) * 2,
    "a.pdf": "%PDF-1.4",
    "a.doc": bytes.fromhex("d0cf11e0"),
} | {name: contents for name, (contents, _) in CASES.items()}


def output_of(command, given):
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def pdf_tables():
    lines = textwrap.wrap(TEXT, 34)
    margins = [(50, 40, "A head"), (290, 800, "7")]
    columns = [(50 + 260 * (n // 6), 150 + 12 * (n % 6), line) for n, line in enumerate(lines)]
    numbered = [(60, 150 + 12 * n, f"{n + 1}   {line}") for n, line in enumerate(lines[:5])]
    cells = [(x, y, "a cell") for x in (50, 250) for y in (300, 312)]
    broken = [(50, 400, "1. A well-known exam-"), (50, 412, "ple of a well-"), (50, 424, "known")]
    for pages in ([columns], [margins + numbered, margins], [cells + broken]):
        yield output_of(["pdftotext", "-tsv", "-", "-"], pdf(pages))
    yield output_of(
        ["pdftotext", "-tsv", "-", "-"], pdf([[*broken, (50, 700, "1 A note")]])
    ).replace(b"exam", "\ufb01\u2014".encode())


def seeds():
    for name, contents in FILES.items():
        if name.endswith(("docx", "odt", "xlsx", "zip")):
            archive = zipfile.ZipFile(io.BytesIO(contents))
            yield bundle({name: ""} | {part: archive.read(part) for part in archive.namelist()})
        if not name.endswith(("docx", "odt", "xlsx")) or name not in CASES:
            yield bundle({name: contents})
    yield bundle({"a.zst": output_of(["zstd", "-c"], as_lines(ROWS).encode())})
    for table in pdf_tables():
        yield bundle({"pdf": table})
