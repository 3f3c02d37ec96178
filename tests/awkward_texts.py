"""Seeded texts of model-written prose, spoilt with what real files and evaders put in them."""

import random
import re

from support import ESSAY, ROOT

CHINESE = (ROOT / "examples" / "zuowen.txt").read_text(encoding="utf-8")
SENTENCES = {
    "en": re.findall(r"[^.\s][^.]+\.", ESSAY),
    "zh": re.findall(r"[^。\s][^。]+。", CHINESE),
}

LANDMARK = "zebra"  # A plain word, whose place a test can find by itself.
BREAKS = [" "] * 8 + ["", "\n", "\n\n", "\r\n", "\r\n\r\n", "\r", "\t", "  \n", "\x0c", "\x85"]
BREAKS += ["\u2028", "\u2029", "\xa0", "\u3000", "\u2009"]
HIDDEN = ["\u200b", "\u200d", "\u2060", "\ufeff", "\xad", "\u202e", "\U000e0041", "\ufe0f"]
ODDITIES = [
    *HIDDEN,
    *("\x01", "\x1b[0m", "\x7f", "\ufffd", "\uffff", "\U0010ffff", "\u0301", "\u0301\u0323" * 3),
    # These grow, shrink or join when normalised.
    *("\ufb01", "\ufb03", "\xbd", "\u2026", "\u2122", "\u3392", "\ufdfa", "\u0130", "\xdf"),
    *("e\u0301", "\u1100\u1161\u11a8", "\uff76\uff9e", "\uff21\uff11", "\U0001d400", "\u2460"),
    *("\U0001f600", "\U0001f468\u200d\U0001f469\u200d\U0001f467", "\U0001f1eb\U0001f1f7"),
    *("\u05e9\u05dc\u05d5\u05dd", "\u0915\u094d\u0937", "\U00020bb7", "\u6a21\u578b", "GPT-4"),
    *("\u2014", "--", "-\n", "\xad\n", "\u2019s", "n't", "\u201c", '"', "\u300a", "\uff0c"),
    *("&amp;", "&#x41;", "<b>", "</p>", "*", "**", "_", "`", "[", "](", "\\", "|", "$x^2$"),
    *("[12]", " (Smith, 2020)", " www.example.org/a?b ", " a@example.org ", "3.5%", "..."),
]
FRAMES = [
    *("**{}**", "_{}_", "`{}`", "[{}](https://example.org)", "\u201c{}\u201d", '"{}"', "({})"),
    *("\n# {}\n", "\n- {}\n", "\n1. {}\n", "\n> {}\n", "\n    {}\n", "\n| {} | 1 |\n"),
    *("\n```\n{}\n```\n", "\n\nReferences\n\n{}", "\n\n---\n\n{}"),
]
LOOKALIKES = str.maketrans("aeop", "\u0430\u0435\u03bf\u0440")


def spoilt(rng, sentence):
    for _ in range(rng.choice([0, 0, 1, 2, 6])):
        at = rng.randint(0, len(sentence))
        sentence = sentence[:at] + rng.choice(ODDITIES) + sentence[at:]
    if rng.random() < 0.1:
        at = rng.randint(0, len(sentence))
        sentence = sentence[:at] + sentence[at:].translate(LOOKALIKES)
    return rng.choice(FRAMES).format(sentence) if rng.random() < 0.2 else sentence


def awkward_text(seed, most_sentences=120):
    """In English, in Chinese, in both, or of nothing but oddities."""
    rng = random.Random(seed)
    languages = rng.choice([["en"], ["en"], ["zh"], ["en", "zh"], []])
    count = round(most_sentences ** rng.random())
    if not languages:
        return "".join(rng.choices(ODDITIES + BREAKS, k=count))
    sentences = (rng.choice(SENTENCES[rng.choice(languages)]) for _ in range(count))
    return "".join(spoilt(rng, s) + rng.choice([*BREAKS, f" {LANDMARK} "]) for s in sentences)
