"""Under a cap on memory and processor time, what is within a limit is read, what is past it is
refused by name, and the next input is still reported."""

import io
import json
import resource
import struct
import subprocess
import zipfile
from pathlib import Path

import pytest

from office import docx, odt, pdf, word_paragraph, workbook, xlsx, zipped
from support import ESSAY, HLD

MIB = 1 << 20
# A sanitizer reserves terabytes of addresses, and takes several times as long.
SANITIZED = b"san.so" in HLD.read_bytes()


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (120 if SANITIZED else 15,) * 2)
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB,) * 2)


def capped_results(name, contents, status):
    Path(name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    Path("good.txt").write_text(ESSAY)
    command = [HLD, "detect", "--format=jsonl", "--threads=1", name, "good.txt"]
    done = subprocess.run(command, capture_output=True, preexec_fn=cap, timeout=600, check=False)
    Path(name).unlink()
    assert done.returncode == status, done.stderr
    *results, good = map(json.loads, done.stdout.splitlines())
    assert good["verdict"] == "machine"
    return results


WRITERS = {
    "txt": lambda text: text,
    "jsonl": lambda text: json.dumps({"text": text}),
    "json": lambda text: json.dumps([text]),
    "csv": lambda text: f'id,text\n1,"{text}"\n',
    "html": lambda text: "<p>" + text,
    "rtf": lambda text: "{\\rtf1 " + text + "}",
    "docx": lambda text: docx(word_paragraph(text)),
    "odt": lambda text: odt(f"<text:p>{text}</text:p>"),
    "xlsx": lambda text: xlsx({"a": [["text"], [text]]}),
}


@pytest.mark.parametrize("ending", WRITERS)
@pytest.mark.parametrize(
    ("piece", "words"), [("abcdefghij", 1), ("word ", 1_000_000)], ids=["no-space", "one-word"]
)
def test_a_million_of_the_same(ending, piece, words):
    (result,) = capped_results(f"a.{ending}", WRITERS[ending](piece * 1_000_000), 0)
    assert (result["verdict"], result["words"]) == ("cannot-assess", words)


def numbered(template, count):
    return "".join(template.format(number) for number in range(count))


HEADER = '<row><c t="str"><v>text</v></c></row>'
SHARED = '<row><c t="s"><v>0</v></c></row>'

# Each would pass the cap if its time or memory grew with the square of its size.
CROWDED = {
    "attributes.html": lambda: "<p " + numbered("a{} ", 300_000) + ">a",
    "reopened.html": lambda: numbered("<p><b id=x{}>a", 30_000),
    "pictures.html": lambda: "a" + "<svg>" * 300_000,
    "styles.odt": lambda: odt("<text:p>a</text:p>", map(str, range(100_000))),
    "fonts.rtf": lambda: (
        "{\\rtf1{\\fonttbl" + numbered("\\f{} a;", 4096) + "}\\f4095" + "{a}" * 3_000_000 + "}"
    ),
    "strings.xlsx": lambda: workbook(HEADER + SHARED, ["<t>a</t>"] * 300_000),
    "marks.csv": lambda: "id,text\n1,a" + '"b' * 300_000,
    "tokens.jsonl": lambda: '{"text": "a", "tokens": [' + "{}," * 3_000_000 + "1]}",
    "page.pdf": lambda: pdf([[(n * 7 % 500, n * 13 % 800, "a bc") for n in range(5000)]]),
}


@pytest.mark.parametrize("name", CROWDED)
def test_many_small_things_are_read(name):
    (result,) = capped_results(name, CROWDED[name](), 0)
    assert result["words"] > 0


def test_a_text_that_all_rows_share_is_no_bomb():
    row = '<row><c t="str"><v>a</v></c><c t="s"><v>0</v></c></row>'
    contents = workbook(HEADER + row * 700, [f"<t>{'word ' * 20_000}</t>"])
    assert [result["words"] for result in capped_results("a.xlsx", contents, 0)] == [1] * 700


def zstd_of_spaces(mebibytes, opening=b"", closing=b""):
    """A frame for each part, since packing the whole would take longer than reading it."""

    def frame(data):
        return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout

    return frame(opening) + frame(b" " * MIB) * mebibytes + frame(closing)


def listed_again(archive, count):
    """The zip's one member, named so many times."""
    start, end = archive.rindex(b"PK\1\2"), archive.rindex(b"PK\5\6")
    listing = archive[start:end] * count
    totals = struct.pack("<4Q", count, count, len(listing), start)
    wide_end = struct.pack("<4sQ2H2I", b"PK\6\6", 44, 45, 45, 0, 0) + totals
    locator = struct.pack("<4sIQI", b"PK\6\7", 0, start + len(listing), 1)
    return (
        archive[:start]
        + listing
        + wide_end
        + locator
        + b"PK\5\6"
        + bytes(4)
        + b"\xff" * 12
        + bytes(2)
    )


def with_huge_part():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("word/document.xml", b" " * (129 * MIB))
    return out.getvalue()


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)}) if depth else b"a"


PAST_A_LIMIT = {
    "text.zst": (lambda: zstd_of_spaces(129, b"a"), "limit of 128 MiB for one text"),
    "row.jsonl.zst": (lambda: zstd_of_spaces(129, b'{"text": "', b'"}'), "128 MiB for one text"),
    "row.csv.zst": (lambda: zstd_of_spaces(130, b'id,text\n1,"'), "row is over the limit of 128"),
    "document.rtf.zst": (lambda: zstd_of_spaces(257, b"{\\rtf1"), "256 MiB for one document"),
    "piped.zip.zst": (lambda: zstd_of_spaces(257, b"PK\3\4"), "256 MiB for a zip"),
    "page.html.zst": (lambda: zstd_of_spaces(33, b"<p>a"), "limit of 32 MiB"),
    "endless.jsonl.zst": (lambda: zstd_of_spaces(100_000, b'{"text": "'), "200 times"),
    "part.docx": (with_huge_part, "limit of 128 MiB"),
    "paragraphs.rtf": (lambda: "{\\rtf1 " + "a\\par " * (2 * MIB + 1) + "}", "2097152 paragraphs"),
    "deep.jsonl": (lambda: '{"text": "a", "b":' + "[" * 64 + "]" * 64 + "}", "too deep"),
    "values.jsonl": (lambda: "{'text': 'a', 'b': [" + "{}," * 3_000_000 + "1]}", "1000000 values"),
    "deep.docx": (lambda: docx("<a>" * 1_000_000), "512 levels"),
    "deep.rtf": (lambda: "{\\rtf1" + "{" * 1_000_000, "256 levels"),
    "deep.html": (lambda: "<div>" * 100_000 + "a", "512 levels"),
    "defaults.docx": (
        lambda: zipped({"word/document.xml": '<!DOCTYPE a [<!ATTLIST a b CDATA "c">]><a/>'}),
        "declares",
    ),
    "wide.csv": (lambda: "text" + ",a" * 16_384 + "\nb,c\n", "16384 columns"),
    "header.csv": (lambda: "text" + ",a" * 1_000_000 + "\nb,c\n", "256 KiB"),
    "sheets.xlsx": (lambda: workbook(HEADER, n_sheets=1001), "1000 sheets"),
    "shared.xlsx": (
        lambda: workbook(HEADER + SHARED * 100_000, [f"<t>{'word ' * 20_000}</t>"]),
        "200 times its size, as a zip bomb does; save it as CSV",
    ),
    "far.xlsx": (
        lambda: workbook('<row><c r="XFD1"><v>1</v></c></row>' * 500, n_sheets=1000),
        "200 times",
    ),
    "ratio.zip": (lambda: zipped({"a.txt": " " * (17 * MIB)}), "200 times"),
    "members.zip": (lambda: listed_again(zipped({"a": ""}), 200_001), "200000 files"),
    "deep.zip": (lambda: nested(5), "4 deep"),
    "multiplied.zip": (
        lambda: listed_again(zipped({"b.zip": listed_again(zipped({"a": ""}), 1000)}), 1000),
        "the rest was not read",
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_refusal_names_the_limit(name):
    make, cause = PAST_A_LIMIT[name]
    last = capped_results(name, make(), 1)[-1]
    assert last["score"] is None
    assert cause in last["reason"]


AT_A_LIMIT = {
    "deep.jsonl": '{"text": "a", "b":' + "[" * 63 + "]" * 63 + "}",
    "deep.docx": docx("<a>" * 506 + word_paragraph("a") + "</a>" * 506),
    "deep.rtf": "{\\rtf1" + "{" * 254 + "a" + "}" * 255,
    "deep.html": "<div>" * 509 + "a",
    "wide.csv": "text" + ",b" * 16_383 + "\na,c\n",
    "deep.zip": zipped({"1.zip": zipped({"2.zip": zipped({"3.zip": zipped({"a.txt": "a"})})})}),
}


@pytest.mark.parametrize("name", AT_A_LIMIT)
def test_what_just_fits_is_read(name):
    assert [result["words"] for result in capped_results(name, AT_A_LIMIT[name], 0)] == [1]
