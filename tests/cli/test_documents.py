"""Documents and zips give their authors' prose, and bad ones spoil nothing else."""

import hashlib
import html
import random
import struct
import textwrap
from pathlib import Path

import pytest

from office import docx, odt, pdf, word_paragraph, word_run, zipped
from support import ESSAY, detect, run, run_json, without_id

PARAGRAPHS = [" ".join(paragraph.split()) for paragraph in ESSAY.split("\n\n")]
QUOTATION = "We hold these truths to be self-evident, that all men are created equal. " * 3


def each(template, paragraphs=PARAGRAPHS):
    return "".join(template.format(html.escape(paragraph)) for paragraph in paragraphs)


def columns_pdf():
    """Two pages of two columns, drawn across and not down, under a running head."""
    lines = [line for p in PARAGRAPHS for line in textwrap.wrap(p, 36, break_on_hyphens=False)]
    height = len(lines) // 4 + 1
    pages = [[(50, 40, "A. Student, History 101"), (290, 800, str(n))] for n in (1, 2)]
    for number, line in enumerate(lines):
        column, row = divmod(number, height)
        pages[column // 2].append((50 + 260 * (column % 2), 150 + 12 * row, line))
    return pdf([sorted(page, key=lambda line: line[1]) for page in pages])


WORD_BODY = "".join(map(word_paragraph, PARAGRAPHS))
RTF_BODY = "".join(paragraph + "\\par\n" for paragraph in PARAGRAPHS)
DOCUMENTS = {
    "essay.docx": docx(
        f"<w:p><w:del>{word_run('Struck out.')}</w:del>{word_run('Hidden.', '<w:vanish/>')}</w:p>"
        + WORD_BODY
    ),
    "essay.odt": odt(
        "<text:p><office:annotation><text:p>A comment.</text:p></office:annotation></text:p>"
        + each("<text:p>{}</text:p>")
    ),
    "essay.rtf": ("{\\rtf1{\\header A head}{\\deleted Struck out.}" + RTF_BODY + "}").encode(),
    "essay.html": (
        "<!DOCTYPE html><title>A title</title><nav>Home</nav><script>go()</script>"
        + each("<p>{}")
        + "<footer>All rights reserved</footer>"
    ).encode(),
    "essay.pdf": columns_pdf(),
}


def scores(results):
    return [(result["words"], result["score"]) for result in results]


@pytest.fixture(scope="module")
def plain():
    return scores(detect(stdin=ESSAY))


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_scores_as_its_text_however_it_arrives(name, plain):
    Path(name).write_bytes(DOCUMENTS[name])
    Path("misnamed.doc").write_bytes(DOCUMENTS[name])
    Path("all.zip").write_bytes(zipped({name: DOCUMENTS[name]}))
    assert scores(detect(name, "misnamed.doc", "all.zip", "-", stdin=DOCUMENTS[name])) == plain * 4
    assert without_id(detect(stdin=run("extract", name).out)) == without_id(detect(name))


@pytest.mark.parametrize("name", DOCUMENTS)
def test_the_report_gives_the_hash_of_the_file(name):
    Path(name).write_bytes(DOCUMENTS[name])
    Path("all.zip").write_bytes(zipped({name: DOCUMENTS[name]}))
    digest = hashlib.sha256(DOCUMENTS[name]).hexdigest()
    assert digest in run("detect", "--format=html", name).out
    assert digest in run("detect", "--format=html", "all.zip").out


ASIDES = {
    "styled.docx": docx(WORD_BODY + word_paragraph(QUOTATION, '<w:pStyle w:val="Quote"/>')),
    "indented.docx": docx(WORD_BODY + word_paragraph(QUOTATION, '<w:ind w:left="720"/>')),
    "a.odt": odt(
        '<text:p text:style-name="Quotations">'
        + QUOTATION
        + "</text:p>"
        + each("<text:p>{}</text:p>"),
        styles=["Quotations"],
    ),
    "a.rtf": ("{\\rtf1 " + RTF_BODY + "\\li720 " + QUOTATION + "}").encode(),
    "a.html": (each("<p>{}</p>") + f"<blockquote>{QUOTATION}</blockquote>").encode(),
    "a.md": f"{ESSAY}\n> {QUOTATION}".encode(),
}


@pytest.mark.parametrize("name", ASIDES)
def test_a_block_quotation_is_shown_and_not_scored(name, plain):
    Path(name).write_bytes(ASIDES[name])
    (result,) = detect(name)
    (omission,) = result["omissions"]
    assert scores([result]) == plain
    assert omission["kind"] == "quotation"
    assert run("extract", name).out[omission["start"] : omission["end"]] == "> " + QUOTATION.strip()


@pytest.mark.parametrize(
    "body",
    [
        "".join(word_paragraph(p, '<w:ind w:left="1440"/>') for p in PARAGRAPHS),
        f"<w:tbl><w:tr><w:tc>{WORD_BODY}</w:tc></w:tr></w:tbl>",
        WORD_BODY.replace("<w:rPr>", '<w:rPr><w:rFonts w:ascii="Courier New"/>'),
    ],
    ids=["indented", "boxed", "typewritten"],
)
def test_the_setting_of_a_whole_essay_does_not_hide_it(body, plain):
    assert scores(detect(stdin=docx(body))) == plain


def test_a_monospaced_font_marks_code_but_not_a_paragraph_of_prose():
    def typed(text):
        return "<w:p>" + word_run(text, '<w:rFonts w:ascii="Consolas"/>') + "</w:p>"

    text = run("extract", stdin=docx(typed(PARAGRAPHS[0]) + WORD_BODY + typed("f(x);"))).out
    assert text.startswith(PARAGRAPHS[0])
    assert text.endswith("```\nf(x);\n```\n")


def test_a_style_of_the_table_of_contents_hides_only_its_entries(plain):
    style = '<w:pStyle w:val="TOC1"/>'
    body = word_paragraph("Introduction 1", style) + word_paragraph(" ".join(PARAGRAPHS), style)
    assert scores(detect(stdin=docx(body)))[0][0] == plain[0][0]


@pytest.mark.parametrize(
    ("lead", "omitted"),
    [("What did you learn?", 0), ("2. Explain your view.", 0), ("2. Jefferson wrote:", 1)],
)
def test_an_indented_answer_is_no_quotation(lead, omitted):
    indented = word_paragraph(QUOTATION, '<w:ind w:left="720"/>')
    (result,) = detect(stdin=docx(WORD_BODY + word_paragraph(lead) + indented * 2))
    assert len(result["omissions"]) == omitted


@pytest.mark.parametrize(
    "extra",
    [
        "<div id=_com_1 class=msocomtxt><p class=MsoCommentText>See me.</p></div>",
        "<p class=MsoToc1>Introduction 1</p><p class=MsoQuote>To be or not to be.</p>",
        '<div><p><a href="#cmnt_ref1" id=cmnt1>[a]</a>See me.</p></div>',
        '<div><p><a href="#ftnt_ref1" id=ftnt1>[1]</a>See page nine.</p></div>',
    ],
    ids=["word-comment", "word-styles", "google-comment", "google-note"],
)
def test_a_web_page_from_a_word_processor(extra, plain):
    assert scores(detect(stdin="<html>" + each("<p>{}</p>") + extra)) == plain


def test_a_section_is_kept_whatever_its_title(plain):
    last = f'<div id="social-effects" class="section level2">{each("<p>{}", PARAGRAPHS[-1:])}</div>'
    assert scores(detect(stdin="<html>" + each("<p>{}</p>", PARAGRAPHS[:-1]) + last)) == plain


def test_what_holds_most_of_a_page_is_kept_at_any_depth(plain):
    menus = "<div class=menu>" * 200
    page = f"<html>{menus}<div class=menu>Home</div>{each('<p>{}</p>')}"
    assert scores(detect(stdin=page)) == plain


def set_lines():
    """The essay as (top, line), with a gap after each paragraph."""
    lines = [line for p in PARAGRAPHS for line in [*textwrap.wrap(p, 60), ""]]
    return [(150 + 14 * n, line) for n, line in enumerate(lines) if line]


@pytest.mark.parametrize(("step", "left"), [(1, 50), (5, 80)])
def test_a_manuscripts_line_numbers_are_dropped(step, left, plain):
    pages = [[], []]
    for n, (top, line) in enumerate(set_lines(), 1):
        numbers = [(left, top, f"{n:2}")] if n % step == 0 else []
        pages[n > 17] += [*numbers, (100, top, line)]
    assert scores(detect(stdin=pdf(pages))) == plain


def test_the_numbers_of_paragraphs_are_no_line_numbers():
    lines = set_lines()
    numbers = [(70, top, str(n)) for n, (top, _) in enumerate(lines[::5], 1)]
    page = numbers + [(100, top, line) for top, line in lines]
    assert " 3 " in run("extract", stdin=pdf([page])).out.replace("\n", " ")


def test_a_heading_in_the_margin_makes_no_quotation_of_its_page():
    page = [(100, top, line) for top, line in set_lines()]
    (result,) = detect(stdin=pdf([[(50, 120, "Ada Okafor, History 101"), *page[:8]], page]))
    assert result["omissions"] == []


def test_zips_and_folders_are_read_in_order_without_litter():
    essay = DOCUMENTS["essay.docx"]
    litter = ["__MACOSX/b/._1.docx", "b/~$1.docx", "b/.~lock.1.docx#", "b/", "THUMBS.DB", "Icon\r"]
    members = {"b/1.docx": essay, "a.zip": zipped({"caf\u00e9.txt": ESSAY})}
    Path("in").mkdir()
    Path("in/class.zip").write_bytes(zipped(members | dict.fromkeys(litter, b"x")))
    assert [(r["id"], r["verdict"]) for r in detect("in")] == [
        ("in/class.zip/a.zip/caf\u00e9.txt", "machine"),
        ("in/class.zip/b/1.docx", "machine"),
    ]


def test_documents_take_labels_from_their_folders():
    members = {"machine/a.docx": DOCUMENTS["essay.docx"], "human/b.txt": QUOTATION * 2}
    Path("set.zip").write_bytes(zipped(members))
    assert run_json("eval", "set.zip")[0]["machine_flagged"]["value"] == 1


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)}) if depth else ESSAY.encode()


def marked_as_encrypted(archive):
    flags = archive.index(b"PK\1\2") + 8
    return archive[:flags] + b"\1" + archive[flags + 1 :]


BAD_FILES = {
    "cut.docx": (DOCUMENTS["essay.docx"][:-200], "damaged"),
    "unclosed.docx": (docx("<w:p>"), "damaged"),
    "blank.docx": (docx("<w:p/>"), "no text"),
    "deep.docx": (docx("<a>" * 9999 + "</a>" * 9999), "too deeply"),
    "swelling.docx": (
        zipped({"word/document.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}),
        "entities",
    ),
    "bomb.docx": (docx(" " * 20_000_000), "zip bomb"),
    "cut.rtf": (DOCUMENTS["essay.rtf"][:-200], "cut short"),
    "deep.html": (b"<div>" * 999 + b"a", "tangled"),
    "cut.pdf": (DOCUMENTS["essay.pdf"][:200], "damaged"),
    "scan.pdf": (pdf([[]]), "OCR"),
    "cover.pdf": (pdf([[(50, 300, "My essay")], [], []]), "most pages"),
    "slides.pptx": (zipped({"_rels/.rels": "", "ppt/a.xml": ""}), "PowerPoint"),
    "empty.zip": (zipped({}), "no files"),
    "bomb.zip": (zipped({"a.txt": " " * 20_000_000}), "zip bomb"),
    "locked.zip": (marked_as_encrypted(zipped({"a.txt": ESSAY})), "password"),
    "deep.zip": (nested(9), "deep"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gets_its_own_row(name):
    contents, cause = BAD_FILES[name]
    Path("all.zip").write_bytes(zipped({name: contents, "z.txt": ESSAY}))
    Path(name).write_bytes(contents)
    *bad, good = detect(name, "all.zip", status=1)
    assert [cause in result["reason"] for result in bad] == [True, True]
    assert good["verdict"] == "machine"


def test_members_that_share_their_bytes_are_stopped():
    one = zipped({"a.txt": b"\xff" * 15_000_000})
    start, end = one.index(b"PK\1\2"), one.rindex(b"PK\5\6")
    listing = one[start:end] * 5000
    trailer = struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 5000, 5000, len(listing), start, 0)
    *members, last = detect(stdin=one[:start] + listing + trailer, status=1)
    assert len(members) < 20
    assert "the rest was not read" in last["reason"]


@pytest.mark.parametrize("name", DOCUMENTS)
def test_damage_anywhere_gives_a_row(name):
    rng = random.Random(0)
    Path("in").mkdir()
    for number in range(20):
        damaged = bytearray(DOCUMENTS[name])
        for _ in range(1 + number):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        Path("in", f"{number}-{name}").write_bytes(damaged)
    assert len({r["id"].split("/")[1] for r in detect("in", status=(0, 1))}) == 20


def test_a_converter_that_hangs_is_stopped():
    Path("pdftotext").write_text("#!/bin/sh\n/bin/sleep 600\n")
    Path("pdftotext").chmod(0o755)
    Path("a.txt").write_text(ESSAY)
    env = {"PATH": str(Path.cwd()), "HLD_CONVERTER_SECONDS": "0.2"}
    hung, good = detect("-", "a.txt", stdin=DOCUMENTS["essay.pdf"], env=env, status=1)
    assert "stopped after 0.2 seconds" in hung["reason"]
    assert good["verdict"] == "machine"


def test_a_missing_converter_names_its_package():
    (result,) = detect(stdin=DOCUMENTS["essay.pdf"], env={"PATH": str(Path.cwd())}, status=1)
    assert "poppler-utils" in result["reason"]


def test_extract_names_several_documents_and_disarms_control_codes():
    Path("a.txt").write_text("One\ttwo\x1b[2J\n")
    Path("b.jsonl").write_text('{"id": 7, "text": "Three"}')
    assert run("extract", "a.txt").out == "One\ttwo\\x1b[2J\n"
    assert run("extract", "b.jsonl").out == "==> 7 <==\nThree\n\n"
    assert run_json("extract", "a.txt", "b.jsonl") == [
        {"id": "a.txt", "text": "One\ttwo\x1b[2J\n"},
        {"id": 7, "text": "Three"},
    ]
