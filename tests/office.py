"""Writes small office documents and PDFs, for tests and benchmarks."""

import io
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from xml.sax.saxutils import escape

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def zipped(members: Mapping[str, str | bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return out.getvalue()


def relationships(targets: Iterable[tuple[str, str]]) -> str:
    items = (
        f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for n, (kind, target) in enumerate(targets)
    )
    return f"<Relationships>{''.join(items)}</Relationships>"


def word_run(text: str, properties: str = "") -> str:
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def word_paragraph(text: str, properties: str = "") -> str:
    return f"<w:p><w:pPr>{properties}</w:pPr>{word_run(text)}</w:p>"


def docx(body: str, **parts: str) -> bytes:
    """Each further part, such as `styles`, is given by what its root holds."""
    members = {
        "_rels/.rels": relationships([("officeDocument", "word/document.xml")]),
        "word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>",
        "word/_rels/document.xml.rels": relationships((name, f"{name}.xml") for name in parts),
    }
    for name, contents in parts.items():
        members[f"word/{name}.xml"] = f"<w:{name} {WORD}>{contents}</w:{name}>"
    return zipped(members)


def odt(body: str, styles: Iterable[str] = ()) -> bytes:
    named = "".join(f'<style:style style:name="{name}"/>' for name in styles)
    content = f"<office:document>{named}<office:body>{body}</office:body></office:document>"
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def workbook(rows: str, strings: Iterable[str] = (), n_sheets: int = 1) -> bytes:
    """Each sheet is the one part that holds `rows`, which are XML, as the shared strings are."""
    names = "".join(f'<sheet name="{n}" r:id="r0"/>' for n in range(n_sheets))
    targets = [("worksheet", "sheet.xml"), ("sharedStrings", "strings.xml")]
    return zipped(
        {
            "_rels/.rels": relationships([("officeDocument", "xl/workbook.xml")]),
            "xl/workbook.xml": f"<workbook><sheets>{names}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": relationships(targets),
            "xl/sheet.xml": f"<worksheet>{rows}</worksheet>",
            "xl/strings.xml": f"<sst>{''.join(f'<si>{s}</si>' for s in strings)}</sst>",
        }
    )


def xlsx(sheets: Mapping[str, Sequence[Sequence[str]]]) -> bytes:
    def row(cells: Sequence[str]) -> str:
        inline = (f'<c t="inlineStr"><is><t>{escape(cell)}</t></is></c>' for cell in cells)
        return f"<row>{''.join(inline)}</row>"

    names = "".join(f'<sheet name="{name}" r:id="r{n}"/>' for n, name in enumerate(sheets))
    targets = [("worksheet", f"{n}.xml") for n in range(len(sheets))]
    parts = {
        f"xl/{n}.xml": f"<worksheet>{''.join(map(row, rows))}</worksheet>"
        for n, rows in enumerate(sheets.values())
    }
    parts["_rels/.rels"] = relationships([("officeDocument", "xl/workbook.xml")])
    parts["xl/workbook.xml"] = f"<workbook><sheets>{names}</sheets></workbook>"
    parts["xl/_rels/workbook.xml.rels"] = relationships(targets)
    return zipped(parts)


def pdf(pages: Sequence[Iterable[tuple[int, int, str]]]) -> bytes:
    """A page is its lines of 10-point ASCII, each with its distance from the left and the top."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]/Resources{font}>>",
    ]
    for lines in pages:
        drawn = "".join(
            f"BT/F 10 Tf {x} {842 - y} Td<{text.encode('ascii').hex()}>Tj ET\n"
            for x, y, text in lines
        )
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}endstream")
    out, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, contents in enumerate(objects, 1):
        table += f"{len(out):010} 00000 n \n"
        out += f"{number} 0 obj{contents}\nendobj\n"
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(out)}\n%%EOF\n"
    return (out + table + trailer).encode()
