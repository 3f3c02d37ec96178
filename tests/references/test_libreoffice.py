"""A paper with all that is not running prose, as a real word processor saves it."""

import shutil
import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from support import ESSAY, as_lines, detect, licence, run, without_id

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")

PARAGRAPHS = [" ".join(paragraph.split()) for paragraph in ESSAY.split("\n\n")]
QUOTATION = " ".join(licence("GPL-3").split("Preamble")[1].split()[:57]) + "."
NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [(n, n) for n in ["office", "text", "style", "table"]]
    + [("fo", "xsl-fo-compatible")]
)
CELLS = "".join(
    f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in ["Crewe", 1841, 203]
)
PAPER = """<?xml version="1.0"?>
<office:document {namespaces} office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles><style:style style:name="Set" style:family="paragraph">
<style:paragraph-properties fo:margin-left="0.5in"/></style:style>
<style:style style:name="Note" style:family="paragraph">
<style:text-properties fo:font-size="10pt"/></style:style></office:styles>
<office:automatic-styles><style:page-layout style:name="page">
<style:page-layout-properties fo:page-width="6in" fo:page-height="5in" fo:margin="0.4in">
<style:columns fo:column-count="{columns}" fo:column-gap="0.3in"/></style:page-layout-properties>
<style:header-style><style:header-footer-properties fo:min-height="0.4in" fo:margin-bottom="0.2in"/>
</style:header-style></style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="page">
<style:header><text:p>Surname <text:page-number/></text:p></style:header>
</style:master-page></office:master-styles>
<office:body><office:text>
<text:p>{first}<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation>
<text:note-body><text:p text:style-name="Note">A note below the page.</text:p></text:note-body>
</text:note><office:annotation>
<text:p>A remark in the margin.</text:p></office:annotation></text:p>
<text:p text:style-name="Set">{quotation}</text:p>
{rest}
<table:table><table:table-column table:number-columns-repeated="3"/>
<table:table-row>{cells}</table:table-row><table:table-row>{cells}</table:table-row></table:table>
<text:p>Works Cited</text:p><text:p>Dickens, Charles. Hard Times. London, 1854.</text:p>
</office:text></office:body></office:document>"""


def convert(name, ending):
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", ending, name], check=True)
    return Path(name).with_suffix(f".{ending}")


@pytest.mark.parametrize(
    ("ending", "columns"),
    [("docx", 1), ("odt", 1), ("rtf", 1), ("html", 1), ("pdf", 1), ("pdf", 2)],
)
def test_only_the_running_prose_is_scored(ending, columns):
    Path("paper.fodt").write_text(
        PAPER.format(
            namespaces=NAMESPACES,
            columns=columns,
            first=PARAGRAPHS[0],
            quotation=escape(QUOTATION),
            rest="".join(f"<text:p>{paragraph}</text:p>" for paragraph in PARAGRAPHS[1:]),
            cells=CELLS,
        )
    )
    saved = convert("paper.fodt", ending)
    (result,), (plain,) = detect(saved), detect(stdin=ESSAY)
    text = run("extract", saved).out
    assert (result["words"], result["score"]) == (plain["words"], plain["score"]), text
    assert {part["kind"] for part in result["omissions"]} == {"quotation", "table", "references"}
    assert "A note below the page." in text


def test_a_workbook():
    Path("rows.csv").write_text(f'id,text\n1,"{ESSAY}"\n2,"Say ""no"", twice"\n')
    rows = as_lines([{"text": ESSAY}, {"text": 'Say "no", twice'}])
    assert without_id(detect(convert("rows.csv", "xlsx"))) == without_id(detect(stdin=rows))
