"""How often layout and disguises change a verdict, and how often other input is declined."""

import random
import re
import sysconfig
import textwrap
from collections.abc import Callable
from pathlib import Path

import corpus
from harness import detect, print_table

LOOKALIKES = dict(
    zip(
        "aceiopxyAEOPT",
        "\u0430\u0441\u0435\u0131\u043e\u0440\u0445\u0443\u0391\u0395\u039f\u03a1\u03a4",
        strict=True,
    )
)
STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
MOST_SOURCE_FILES = 1500

rng = random.Random(0)


def sometimes(pattern: str, change: Callable[[str], str], text: str) -> str:
    """Changes a fifth of the matches."""
    return re.sub(pattern, lambda m: change(m[0]) if rng.random() < 0.2 else m[0], text)


def curly(text: str) -> str:
    text = re.sub(r'(?<!\S)"', "\u201c", re.sub(r"(?<!\S)'", "\u2018", text))
    return text.replace('"', "\u201d").replace("'", "\u2019")


def mark_lines(mark: str, text: str) -> str:
    return re.sub(r"^(?=[A-Za-z])", mark, text, flags=re.MULTILINE)


CHANGES: dict[str, Callable[[str], str]] = {
    "Rewrapped at 60 columns": lambda t: textwrap.fill(t, 60, break_long_words=False),
    "Joined into one line": lambda t: " ".join(t.split()),
    "CRLF": lambda t: t.replace("\n", "\r\n"),
    "Curly quotes": curly,
    "Straight quotes": lambda t: t.translate(STRAIGHT),
    "Markdown emphasis": lambda t: sometimes(r"(?<!\S)[A-Za-z]+(?![^\s,.])", "**{}**".format, t),
    "Heading marks": lambda t: mark_lines("## ", t),
    "Top heading marks": lambda t: mark_lines("# ", t),
    "Bullets": lambda t: mark_lines("- ", t),
    "Numbered lists": lambda t: mark_lines("1. ", t),
    "Roman numerals": lambda t: mark_lines("II. ", t),
    "Arrows": lambda t: mark_lines("\u2192 ", t),
    "Dashes as two hyphens": lambda t: t.replace("\u2014", "--"),
    "Line breaks spelled out": lambda t: t.replace("\n", "\\n"),
    "Hair spaces": lambda t: sometimes(" ", lambda _: "\u200a", t),
    "Doubled spaces": lambda t: t.replace(" ", "  "),
    "Zero-width characters": lambda t: sometimes(r"[a-z]", "{}\u200b".format, t),
    "Look-alike letters": lambda t: sometimes(
        f"[{''.join(LOOKALIKES)}]", LOOKALIKES.__getitem__, t
    ),
}


def measure_changes() -> None:
    texts = [row["text"] for row in corpus.rows("unseen")]
    plain = detect(texts)
    table = []
    for name, change in CHANGES.items():
        pairs = list(zip(plain, detect(map(change, texts)), strict=True))
        shares = [
            sum(a[key] != b[key] for a, b in pairs) / len(pairs) for key in ("verdict", "score")
        ]
        table.append([name, *(f"{100 * share:.2f}" for share in shares)])
    print_table(
        "Changes to the unseen texts", ["Change", "Verdicts changed", "Scores changed"], table
    )


def source_files(folder: Path, pattern: str) -> list[str]:
    paths = sorted(
        p for p in folder.rglob(pattern) if p.is_file() and "site-packages" not in p.parts
    )
    paths = rng.sample(paths, min(len(paths), MOST_SOURCE_FILES))
    return [path.read_text(errors="replace") for path in paths]


ENGLISH = "--model=en-fast"


def measure_abstention() -> None:
    sets = {
        path.name.split(".")[0]: [r["text"] for r in corpus.read(path)]
        for path in corpus.files("languages")
    }
    sets["Chinese"] = [row["text"] for row in corpus.rows("chinese/test")]
    sets["Python's standard library"] = source_files(Path(sysconfig.get_path("stdlib")), "*.py")
    sets["Linux headers"] = source_files(Path("/usr/include/linux"), "*.h")
    sets["hld's own C"] = source_files(corpus.ROOT / "src", "*.[ch]")
    table = []
    for name, texts in sets.items():
        declined = sum(result["verdict"] == "cannot-assess" for result in detect(texts, ENGLISH))
        table.append([name, len(texts), f"{100 * declined / len(texts):.1f}"])
    print_table("Input that is not English prose", ["Texts", "Number", "Declined"], table)


def main() -> None:
    measure_changes()
    measure_abstention()


if __name__ == "__main__":
    main()
