"""What is not the author's running prose is shown, and left out of the score."""

from pathlib import Path

import pytest

from office import docx, word_paragraph
from support import ESSAY, detect, licence, run, score_texts

HUMAN = " ".join(licence("GPL-3").split("Preamble")[1].split()[:120]) + "."
PROMPT = "Name:\n\nDiscuss, in no more than five hundred words, how the railways changed town life."
BLOCKS = {
    "quotation": "> It was the best of times,\n> it was the worst of times.",
    "code": "```c\nint main(void) { return 0; }\n```",
    "table": "Year\tTown\tPeople\n1841\tCrewe\t203\n1871\tCrewe\t17810",
    "references": "Works Cited\n\nDickens, Charles. Hard Times. London, 1854.\nEliot, George. "
    "Middlemarch. Edinburgh: Blackwood, 1872.",
}


@pytest.mark.parametrize("kind", BLOCKS)
def test_a_block_is_left_out(kind):
    text = f"{ESSAY}\n{BLOCKS[kind]}\n\n{HUMAN}"
    plain, result = score_texts([f"{ESSAY}\n{HUMAN}", text])
    (omission,) = result["omissions"]
    assert (omission["kind"], text[omission["start"] : omission["end"]]) == (kind, BLOCKS[kind])
    assert result["score"] == plain["score"]
    assert 0 < result["omitted_fraction"] < 0.1


def test_references_with_titles_in_small_letters_are_left_out():
    entries = (
        "References (APA 7)\n\nAdams, R. (2019). Hard times. Journal of Youth, 22(3), 45-67.\n\n"
        "Unesco. (n.d.). The health of the young and what can be done about it in schools and at "
        "home by those who care for them."
    )
    plain, result = score_texts([f"{ESSAY}\n{HUMAN}", f"{ESSAY}\n{entries}\n\n{HUMAN}"])
    assert result["score"] == plain["score"]


def test_quoting_a_machine_is_no_cause_for_a_flag():
    (result,) = score_texts([f"{HUMAN}\n\n> {ESSAY.splitlines()[0]}"])
    assert result["verdict"] == "no-evidence"


@pytest.mark.parametrize("frame", ["", HUMAN[:400]], ids=["alone", "framed"])
def test_quoting_a_whole_essay_does_not_clear_it(frame):
    (result,) = score_texts([frame + "\n\n> " + ESSAY.replace("\n", "\n> ")])
    assert result["verdict"] == "cannot-assess"
    assert "mostly block quotations" in result["reason"]


@pytest.mark.parametrize("opening", ["References\n\n", "```\n", "```markdown\n"])
def test_a_heading_or_an_open_fence_does_not_hide_what_follows(opening):
    assert score_texts([opening + ESSAY])[0]["verdict"] == "machine"


def test_a_prompt_is_left_out_in_any_format():
    Path("prompt.docx").write_bytes(docx("".join(map(word_paragraph, PROMPT.split("\n\n")))))
    text = f"{PROMPT.upper()}\n\n{ESSAY}"
    (result,) = detect("--ignore", "prompt.docx", stdin=text)
    assert result["score"] == detect(stdin=ESSAY)[0]["score"]
    assert result["omissions"] == [{"start": 0, "end": len(PROMPT), "kind": "ignored"}]
    assert run("extract", "--ignore", "prompt.docx", stdin=text).out == f"\n\n{ESSAY}"


def test_an_unreadable_prompt_stops_the_job():
    assert (
        "--ignore gone.txt" in run("detect", "--ignore", "gone.txt", stdin=ESSAY, status=(1, 2)).err
    )
