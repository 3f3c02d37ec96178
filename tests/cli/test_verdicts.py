"""What the shipped model flags, what it declines, and what makes no difference to it."""

import base64
import random
import re
import textwrap

import pytest

from support import DATA, ESSAY, ROOT, licence, needs_data, run, run_json, score_texts

LAYOUTS = {
    "rewrapped": lambda text: textwrap.fill(text, 40),
    "one line": lambda text: " ".join(text.split()),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "curly": lambda text: (
        text.replace("'", "\u2019").replace(' "', " \u201c").replace('"', "\u201d")
    ),
    "doubled spaces": lambda text: text.replace(" ", " \u00a0"),
    "spaced punctuation": lambda text: re.sub(r"([,.;])(\s)", r" \1\2", text),
    "emphasis": lambda text: re.sub(
        r"\b(\w{9})\b", r"**\1**", re.sub(r"\b(\w{4})\b", r"_\1_", text)
    ),
    "headings": lambda text: "# " + text.replace("\n\n", "\n\n## "),
    "lettered lists": lambda text: (
        "a. " + text.replace("\n\n", "\n(iv) ").replace("Moreover", "b) Moreover")
    ),
    "sections": lambda text: "1.1 " + text.replace("\n\n", "\n\n100. "),
    "bullets": lambda text: (
        "o\t" + text.replace("\n\n", "\n- [ ] ", 1).replace("\n\n", "\n\u27a2 ")
    ),
    "escapes": lambda text: (
        text.replace(".", "\\.").replace("\n\n", "\\\n").replace(" the ", " ~~the~~ ")
    ),
    "a table": lambda text: text + "\n\n| a | b |\n|:--|--:|\n" + "| 1 | 2.5 |\n" * 40,
    "outline": lambda text: "A. " + text.replace("\n\n", "\nII. ", 1).replace("\n\n", "\n\u2192 "),
    "escaped line breaks": lambda text: text.replace("\n", "\\n"),
    "escaped list": lambda text: text.replace("\n\n", "\\r\\n\\t- "),
    "thin spaces": lambda text: text.replace("e ", "e\u2009"),
    "hyphenated": lambda text: re.sub(r"(\w{3})(tion|ing|ment)\b", r"\1-\n\2", text),
    "a row of bars": lambda text: text + "\n\n" + "|" * 1_000_000 + " ",
    "lists": lambda text: "1. " + text.replace("\n\n", "\n- "),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_is_not_evidence(layout):
    text = ESSAY + 'It\'s what we call "home".'
    plain, changed = score_texts([text, LAYOUTS[layout](text)])
    assert (changed["score"], changed["verdict"]) == (plain["score"], "machine")


def test_disguises_are_undone_and_reported():
    disguised = ESSAY.replace("a", "\u0430").replace("o", "\u03bf").replace("t", "t\u200b")
    plain, changed = score_texts([ESSAY, disguised])
    assert changed["score"] == plain["score"]
    assert changed["lookalike_letters"] == ESSAY.count("a") + ESSAY.count("o")
    assert changed["hidden_characters"] == ESSAY.count("t")
    assert (plain["lookalike_letters"], plain["hidden_characters"]) == (0, 0)
    assert "look-alike letters" in run("detect", stdin=disguised).out


@pytest.mark.parametrize(
    ("plain", "disguise", "counter"),
    [
        (" ", "\u2800", "hidden_characters"),
        (" ", "\u3164", "hidden_characters"),
        ("e", "e\x01", "hidden_characters"),
        ("e", "e\u200e", "hidden_characters"),
        ("e", "e\u200a", "hidden_characters"),
        ("e", "e\u2009", "hidden_characters"),
        (" ", " \u200d", "hidden_characters"),
        (" ", " \u2060", "hidden_characters"),
        ("i", "\u0131", "lookalike_letters"),
        ("l", "\u04cf", "lookalike_letters"),
        ("t", "\u0442", "lookalike_letters"),
        ("g", "\u0261", "lookalike_letters"),
    ],
)
def test_rarer_disguises(plain, disguise, counter):
    expected, result = score_texts([ESSAY, ESSAY.replace(plain, disguise)])
    assert (result["score"], result[counter]) == (expected["score"], ESSAY.count(plain))


def test_a_long_dash_scores_alike_however_it_is_typed():
    dashes = ["\u2014", " \u2014 ", "--", " -- ", "---", " --- "]
    results = score_texts([ESSAY.replace(", ", dash) for dash in dashes])
    assert len({r["score"] for r in results}) == 1


def test_honest_uses_are_not_disguises():
    text = (
        "Y\u0131ld\u0131r\u0131m and K\u0131l\u0131\u00e7 gave 5\u2009mg\u2009kg to "
        "\U0001f469\u200d\U0001f52c in Diyarbak\u0131r.\n\ufeff"
    )
    (result,) = score_texts([text * 4])
    assert (result["lookalike_letters"], result["hidden_characters"]) == (0, 0)


def test_a_span_leaves_out_another_language():
    german = (ROOT / "examples/aufsatz.txt").read_text(encoding="utf-8")
    (result,) = score_texts([ESSAY + german])
    assert (result["verdict"], result["spans"][-1]["end"]) == ("mixed", len(ESSAY.rstrip()))


def test_dialogue_and_misspelling_are_prose():
    dialogue = (
        '"Who?" "Me." "You, here?" "Yes, sir." "Why?" "The rain." "Oh. Come in, then." "Thanks." '
        '"Tea?" "No." "Sure?" "Well, a drop." "Milk?" "Please." "So, how is Anna?" "Gone." "Gone? '
        'When?" "In May." "And the boy?" "With her." "I see." "Do you?" "No, not at all." "Nor I." '
        '"Sit down here, by the fire."'
    )
    learner = (
        "I think the studants shud go to scool in sumer becuse it is importent for ther futur. My "
        "frend sayd that he dont lik it but I beleve he is rong. If you studdy evry day you wil "
        "get a gud job and help yor famly. That is why I agre with the principel of my scool."
    )
    assert {r["verdict"] for r in score_texts([dialogue, learner])} == {"no-evidence"}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" ".join(ESSAY.split()[:49]), "too short: 49 of"),
        ((ROOT / "examples/aufsatz.txt").read_text(encoding="utf-8"), "language"),
        ("".join(chr(0x4E00 + 7 * n) + "\u3002" * (n % 20 == 0) for n in range(300)), "language"),
        ((ROOT / "src/jobs/job.c").read_text(), "code"),
        ((ROOT / "tests/support.py").read_text(), "code"),
        ("".join(f"| the item | {n} | {n * 1.5} | of {n}% |\n" for n in range(40)), "tables"),
        (base64.encodebytes(random.Random(0).randbytes(3000)).decode(), "not prose"),
        ("the " * 300, "over and over"),
    ],
    ids=["short", "german", "chinese", "c", "python", "table", "base64", "repeated"],
)
def test_what_cannot_be_assessed_says_why_and_keeps_its_score(text, reason):
    (result,) = score_texts([text])
    assert (result["verdict"], result["spans"]) == ("cannot-assess", [])
    assert reason in result["reason"]
    assert isinstance(result["score"], float)
    assert (result["language"] == "en") == reason.startswith("too short")


LISTINGS = {
    "yaml": "# What the {0} is for, and who may use it\n{0}:\n  title: All about the {1}\n",
    "css": "/* The look of the {0} on a page */\n{0} {{\n  color: {1};\n  float: left;\n}}\n",
    "conf": "# Turn this on if you want the {0} to be kept\n# with the {1}.\n{0} = yes\n\n",
    "sql": "-- Find all of the {0} that we have\nSELECT {0}\nFROM {1}\nWHERE {0} is not null;\n",
    "log": "Jan 5 10:02:33 host mail: the {0} was not found, so we will try the {1} in its place\n",
}


@pytest.mark.parametrize("kind", LISTINGS)
def test_listings_are_not_prose(kind):
    words = re.findall(r"\b[a-z]{6,}", ESSAY)[:40]
    (result,) = score_texts(["".join(map(LISTINGS[kind].format, words[::2], words[1::2]))])
    assert result["reason"].startswith("not prose")


def test_many_headings_are_not_comments():
    sentences = re.split(r"(?<=\.)\s", ESSAY)
    text = "".join(f"# Part {n}: R&D / Q&A\n{s}\n\n" for n, s in enumerate(sentences))
    assert score_texts([text])[0]["reason"] is None


def test_long_human_documents_are_not_flagged():
    texts = [licence(name) for name in ["GPL-3", "GFDL-1.3", "Apache-2.0", "MPL-2.0"]]
    results = score_texts([*texts, "\n".join(texts)])
    assert {(r["verdict"], r["machine_fraction"]) for r in results} == {("no-evidence", 0)}


def test_a_machine_passage_is_found_in_a_human_document():
    before, heading, after = licence("GPL-3").partition("  7. Additional Terms.")
    before = "\u00a7\U0001f600 " + before
    (result,) = score_texts([before + ESSAY + heading + after])
    (span,) = result["spans"]
    assert result["verdict"] == "mixed"
    assert span["start"] == pytest.approx(len(before), abs=200)
    assert span["end"] == pytest.approx(len(before + ESSAY), abs=200)
    assert result["machine_fraction"] == pytest.approx(
        len(ESSAY.split()) / result["words"], rel=0.3
    )


def test_a_stricter_rate_has_a_higher_threshold():
    def thresholds(rate):
        (info,) = run_json("info", "--fpr", rate)
        return [value for key, value in info.items() if key.startswith("threshold.")]

    for row in zip(*map(thresholds, ["0.1", "0.01", "0.001", "0.00001"]), strict=True):
        assert list(row) == sorted(set(row))


def test_a_batch_ends_with_the_false_flags_to_expect():
    rows = '{"text": "short"}\n' + ('{"text": "' + " ".join(ESSAY.split()) + '"}\n') * 50
    summary = run("detect", "--fpr=0.01", stdin=rows).err
    assert "50 flagged of 50 assessed; 1 not assessed" in summary
    assert "about 0.5 false flags" in summary


@needs_data
def test_false_flags_on_corpora_that_the_model_never_saw():
    (line,) = run_json("eval", DATA / "unseen")
    assert line["human_flagged"]["value"] <= 0.002
    assert line["auroc"]["value"] > 0.97


@needs_data
def test_other_languages_are_declined():
    (line,) = run_json("eval", DATA / "languages")
    assert line["not_assessed"]["value"] >= 0.99
