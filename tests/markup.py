"""Small documents that each turn on one rule of their format, and the text that they hold."""

from office import docx, odt, relationships, word_paragraph, word_run, workbook, zipped

WORDS = "so it goes on and on " * 4


def paragraph(*pieces):
    return f"<w:p>{''.join(pieces)}</w:p>"


def alternatives(*branches):
    *choices, fallback = branches
    inner = "".join(f'<mc:Choice Requires="x">{choice}</mc:Choice>' for choice in choices)
    return (
        f"<mc:AlternateContent>{inner}<mc:Fallback>{fallback}</mc:Fallback></mc:AlternateContent>"
    )


def control(properties, text, formatting=""):
    return (
        f"<w:sdt><w:sdtPr>{properties}</w:sdtPr>"
        f"<w:sdtContent>{word_run(text, formatting)}</w:sdtContent></w:sdt>"
    )


def table_row(text, row="", cell=""):
    return f"<w:tr><w:trPr>{row}</w:trPr><w:tc><w:tcPr>{cell}</w:tcPr>{text}</w:tc></w:tr>"


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def style(name, properties, kind='w:type="paragraph"'):
    return f'<w:style {kind} w:styleId="{name}">{properties}</w:style>'


def odt_with_styles(body, automatic="", beside_master_pages=""):
    def part(styles, rest=""):
        return f"<o:root><o:automatic-styles>{styles}</o:automatic-styles>{rest}</o:root>"

    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "styles.xml": part(beside_master_pages),
            "content.xml": part(automatic, f"<o:body>{body}</o:body>"),
        }
    )


def hiding(family):
    return (
        f'<s:style s:name="A" s:family="{family}"><s:text-properties t:display="none"/></s:style>'
    )


def rtf(body):
    return ("{\\rtf1" + body + "}").encode()


def sheet(cell, *strings):
    return workbook(f'<row><c t="str"><v>text</v></c></row><row>{cell}</row>', strings)


A, B, C = map(word_run, "abc")
HIDDEN = "<w:rPr><w:vanish/></w:rPr>"
UNFILLED = "<w:showingPlcHdr/>"
SHARED = '<c t="s"><v>0</v></c>'

CASES = {
    "one-choice.docx": (docx(paragraph(alternatives(A, B, C))), "a"),
    "fallback.docx": (docx(paragraph(A, alternatives("<x:symEx/>", B))), "ab"),
    "nested-choice.docx": (docx(paragraph(alternatives(alternatives("", A), B), C)), "ac"),
    "prompt.docx": (docx(paragraph(control(UNFILLED, "Click here."), A)), "a"),
    "prompt-after-text.docx": (docx(paragraph(A, control(UNFILLED, "Click here."), B)), "ab"),
    "prompt-paragraph.docx": (
        docx(
            paragraph(A)
            + f"<w:sdt><w:sdtPr>{UNFILLED}</w:sdtPr>{paragraph(B)}</w:sdt>"
            + paragraph(C)
        ),
        "a\n\nc",
    ),
    "long-prompt.docx": (
        docx(
            paragraph(control(UNFILLED, WORDS * 2, '<w:rStyle w:val="R"/>'), A),
            styles=style("R", '<w:name w:val="Placeholder Text"/>', 'w:type="character"'),
        ),
        "a",
    ),
    "filled-control.docx": (docx(paragraph(control(UNFILLED, WORDS * 2), A)), WORDS * 2 + "a"),
    "hidden-before-style.docx": (
        docx(paragraph(A, word_run("b", '<w:vanish/><w:rStyle w:val="R"/>'))),
        "a",
    ),
    "control.docx": (docx(paragraph(control('<w:showingPlcHdr w:val="0"/>', "b"), A)), "ba"),
    "deleted-row.docx": (
        docx(
            "<w:tbl>"
            + table_row(paragraph(A), row="<w:del/>")
            + table_row(paragraph(B), cell="<w:cellDel/>")
            + table_row(paragraph(C))
            + "</w:tbl>"
        ),
        "| c |",
    ),
    "deleted-last-mark.docx": (
        docx(
            f"<w:tbl>{table_row(word_paragraph('a', '<w:rPr><w:del/></w:rPr>'))}</w:tbl>"
            + paragraph(B)
        ),
        "| a |\n\nb",
    ),
    "field.docx": (docx(paragraph(field("begin"), A, field("separate"), B, field("end"))), "b"),
    "toggle.docx": (
        docx(
            paragraph(
                '<w:pPr><w:pStyle w:val="P"/></w:pPr>', A, word_run("b", '<w:rStyle w:val="R"/>')
            ),
            styles=style("P", HIDDEN) + style("R", HIDDEN, 'w:type="character"'),
        ),
        "b",
    ),
    "former-style.docx": (
        docx(
            word_paragraph("a", '<w:pStyle w:val="P"/>'),
            styles=style("P", f"<w:rPr><w:rPrChange>{HIDDEN}</w:rPrChange></w:rPr>"),
        ),
        "a",
    ),
    "default-style.docx": (
        docx(
            word_paragraph(WORDS) * 2 + word_paragraph(WORDS, '<w:pStyle w:val="P"/>'),
            styles=style(
                "N", '<w:pPr><w:ind w:start="36pt"/></w:pPr>', 'w:type="paragraph" w:default="1"'
            )
            + style("P", '<w:basedOn w:val="N"/>'),
        ),
        "\n\n".join([WORDS.strip()] * 3),
    ),
    "notes.docx": (
        docx(
            paragraph(A, f"<w:r><w:txbxContent>{paragraph(B)}</w:txbxContent></w:r>"),
            footnotes=f"<w:footnote>{paragraph(C)}</w:footnote>",
        ),
        "b\n\na\n\n[^1]: c",
    ),
    "relative-target.docx": (
        zipped(
            {
                "_rels/.rels": relationships([("officeDocument", "./x/../text/main.xml")]),
                "text/main.xml": paragraph(A),
            }
        ),
        "a",
    ),
    "pair.xlsx": (sheet(SHARED, "<t>a_xD83D__xDE00__x005F_x0041_</t>"), "a\U0001f600_x0041_"),
    "escape-before-digit.xlsx": (sheet(SHARED, "<t>_x0041_1 _xD83D_</t>"), "A1 _xD83D_"),
    "runs.xlsx": (sheet(SHARED, "<r><t>a</t></r><r><t>b</t></r><rPh><t>c</t></rPh>"), "ab"),
    "inline.xlsx": (sheet('<c t="inlineStr"><v>0</v><is><t>a</t></is></c>'), "a"),
    "boolean.xlsx": (sheet('<c t="b"><v>true</v></c>'), "TRUE"),
    "white-space.odt": (odt("<t:p>a\n\t\tb<t:tab/>c</t:p>"), "a b\tc"),
    "hidden-section.odt": (
        odt('<t:section t:display="none"><t:p>a</t:p></t:section><t:p>b</t:p>'),
        "b",
    ),
    "hidden-paragraph.odt": (
        odt('<t:p><t:hidden-paragraph t:is-hidden="true"/>a</t:p><t:p>b</t:p>'),
        "b",
    ),
    "covered-cell.odt": (
        odt(
            "<t:table-row><t:table-cell><t:p>a</t:p></t:table-cell>"
            "<t:covered-table-cell><t:p>b</t:p></t:covered-table-cell></t:table-row>"
        ),
        "| a |",
    ),
    "fields.odt": (odt("<t:p><t:title>a</t:title><t:placeholder>b</t:placeholder></t:p>"), "a"),
    "shape.odt": (
        odt("<t:p>a <d:rect><svg:title>d</svg:title><t:p>b</t:p></d:rect>c</t:p>"),
        "b\n\na c",
    ),
    "families.odt": (odt_with_styles('<t:p t:style-name="A">a</t:p>', hiding("text")), "a"),
    "master-styles.odt": (
        odt_with_styles('<t:p t:style-name="A">a</t:p>', "", hiding("paragraph")),
        "a",
    ),
    "stand-ins.rtf": (rtf(r" a\u8212\emdash b\u233\-c\uc2\u8364\'80?d"), "a\u2014b\u00e9c\u20acd"),
    "two-copies.rtf": (rtf(r"{\upr{a?}{\*\ud{a\u947?}}}b"), "a\u03b3b"),
    "mac.rtf": (rtf(r"\mac caf\'8e"), "caf\u00e9"),
    "font-page.rtf": (rtf(r"{\fonttbl{\f7\cpg1251 A;}}\f7\'e4"), "\u0434"),
    "repeated-font.rtf": (
        rtf(r"{\fonttbl{\f0 A;}{\f1\fcharset204 B;}{\f0\fcharset0 Courier;}}\f1\'e4"),
        "\u0434",
    ),
    "character-style.rtf": (rtf(r" a{\*\cs7\ul b}{\*\unknown c}"), "ab"),
    "based-on.rtf": (rtf(r"{\stylesheet{\s1 Quote;}{\s2\sbasedon1 Mine;}}\s2 a"), "> a"),
    "outline.rtf": (rtf(r"\outlinelevel0 a"), "## a"),
    "picture.html": (b"<p>a <svg><path/><text>b</text><svg></svg></svg>c", "a c"),
    "open-picture.html": (b"<p>a <svg><p>b", "a\n\nb"),
    "empty-inner-picture.html": (b"<p>a <svg><svg/><!--<svg>--><text>b</text></svg>c", "a c"),
    "picture-ends-with-parent.html": (b"<div><svg><text>a</text></div>b <svg>c</svg>d", "b d"),
    "menu-ends-with-parent.html": (b"<div><select><option>a<option>b</div>c", "c"),
    "script.html": (b"a<script><!-- w('<script></script><p>b') --></script>c", "ac"),
    "comments.html": (b"a<!-->b<!-- <p>x> --!>c<?x>d</ x>e < f", "abcde < f"),
    "attributes.html": (b"<p title='a>b' CLASS = nav>c<p x=\"'\">long enough", "long enough"),
    "references.html": (b"a&amp;b &eacute &#x41;&#150;&c;", "a&b \u00e9 A\u2013&c;"),
    "huge-number.html": (b"a&#xdddddddddddd;b&#4294967361c", "a\ufffdb\ufffdc"),
    "forged-key.html": (b"a&#x10FFFD;&#63;&#63;&#63;&#63;", "a"),
    "code.html": (b"<pre>\r\n f(<b>x</b>)  <b>;</b>\r\n}</pre>", "```\n f(x)  ;\n}\n```"),
    "misnested.html": (b"<table>a<tr><td><b>b<td>c</b></table>", "a\n\n| b | c |"),
}
