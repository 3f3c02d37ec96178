"""Texts for the tests of the Python package and the engines."""

import runpy
import sys
from unittest import mock

from support import ESSAY, ROOT, licence, score_texts

HUMAN = licence("GPL-3")[3700:9000]

# Every verdict, with characters of two to four bytes before the spans.
TEXTS = [
    ESSAY,
    HUMAN,
    f"Café 😀 naïve.\n\n{HUMAN}\n\n{ESSAY}\n\n“Voilà.” {licence('Apache-2.0')[500:4000]}",
    (ROOT / "examples" / "aufsatz.txt").read_text(encoding="utf-8"),
    f"é😀 {ESSAY.replace('a', chr(0x430), 9).replace(' ', ' ' + chr(0x200B), 4)}",
    f"é {ESSAY}\n\n```c\nint main(void) {{ return 0; }}\n```\n",
    "Too short.",
    "",
]


def numbered_texts(count):
    """Nearly all have scores of their own, so that a row out of place shows."""
    return [TEXTS[number % 5][number // 5 :] for number in range(count)]


def command_scores(texts):
    return [result["score"] for result in score_texts(texts)]


def run_example(name, *args):
    """In this process, so that it joins the engine that the test has started."""
    with mock.patch.object(sys, "argv", [name, *args]):
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
