"""Documents from other projects' test suites hold the phrases that their list gives."""

import re

import pytest

from support import DATA, detect, run_json

SAMPLES = DATA.parent / "documents"
LIST = SAMPLES / "README.md"

pytestmark = pytest.mark.skipif(
    not LIST.is_file(), reason="needs the folder documents/ beside the one that HLD_DATA names"
)

# These tables hold no one column of prose.
OPTIONS = {
    "csv-spectrum/newlines.csv": ["--text-field", "a"],
    "csv-spectrum/quotes_and_newlines.csv": ["--text-field", "b"],
    "csv-spectrum/comma_in_quotes.csv": ["--text-field", "city"],
    "markitdown/test.xlsx": ["--text-field", "ColD"],
    "markitdown/test_mskanji.csv": ["--text-field", "\u540d\u524d", "--encoding", "cp932"],
}
REFUSED = {
    "python-mammoth/empty.docx": "no text",
    "textract/ocr_text.pdf": "OCR",
    "sample-files/libreoffice-writer-password.pdf": "password",
}


def listed_samples():
    lines = LIST.read_text(encoding="utf-8").splitlines() if LIST.is_file() else []
    rows = [line.strip("| ").split(" | ") for line in lines if line.startswith("| ")][1:]
    return {row[0].split()[0]: row[-1] for row in rows}


EXPECTED = listed_samples()


def collapse(text):
    """Without the bars that set a table's cells apart."""
    return " ".join(text.replace("|", " ").split())


@pytest.mark.parametrize("name", [name for name in EXPECTED if name not in REFUSED])
def test_phrases(name):
    expected = EXPECTED[name]
    texts = [row["text"] for row in run_json("extract", *OPTIONS.get(name, []), SAMPLES / name)]
    (phrase,) = re.findall("must: `(.*?)`", expected)
    count = sum(collapse(text).count(phrase) for text in texts)
    assert count == 1 if "exactly once" in expected else count > 0
    for unwanted in re.findall("must not: `(.*?)`", expected):
        assert unwanted not in collapse(texts[0])
    for note in re.findall("`([^`]*)` is (?:in the \\w+notes|the note|a note)", expected):
        (result,) = detect(SAMPLES / name)
        left_out = [texts[0][part["start"] : part["end"]] for part in result["omissions"]]
        assert collapse(" ".join(left_out)).count(note) == collapse(texts[0]).count(note) > 0


@pytest.mark.parametrize("name", REFUSED)
def test_samples_without_readable_text(name):
    assert REFUSED[name] in detect(SAMPLES / name, status=1)[0]["reason"]


def test_a_table_in_another_encoding_says_so():
    (result,) = detect(SAMPLES / "markitdown/test_mskanji.csv", status=1)
    assert "--encoding" in result["reason"]
