"""Each reader follows its format's standard."""

from pathlib import Path

import pytest

from markup import CASES, SHARED, sheet
from office import zipped
from support import detect, run_json


@pytest.mark.parametrize("name", CASES)
def test_the_text_of_a_document(name):
    contents, text = CASES[name]
    Path(name).write_bytes(contents)
    assert [row["text"].removesuffix("\n") for row in run_json("extract", name)] == [text]


def test_a_lost_shared_string_is_an_empty_cell():
    Path("a.xlsx").write_bytes(sheet('<c t="str"><v>a</v></c>' + SHARED))
    assert [row["text"] for row in run_json("extract", "a.xlsx")] == ["a"]


def test_an_encrypted_odt():
    members = {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": b"\xff\x01",
        "META-INF/manifest.xml": "<m:manifest><m:encryption-data/></m:manifest>",
    }
    assert "password" in detect(stdin=zipped(members), status=1)[0]["reason"]
