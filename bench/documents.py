"""Whether a text keeps its verdict in each format, and the time from documents to a report."""

import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import corpus
from harness import WORK, hld, hld_rows, is_flagged, print_table

FOLDER = WORK / "documents"
FILTERS = {
    "docx": "docx",
    "odt": "odt",
    "pdf": "pdf",
    "rtf": "rtf",
    "html": "html:HTML (StarWriter)",
}
N_COMPARED = 50
N_ESSAYS = 300
ESSAY_WORDS = range(500, 1500)
THESIS_WORDS = 150_000
RUNS = 7


def choose_essays() -> list[str]:
    """People's and machines' in turn, from the training data so that many are flagged."""
    rows = [row for row in corpus.rows("train") if len(row["text"].split()) in ESSAY_WORDS]
    classes = (
        random.Random(0).sample([r["text"] for r in rows if r["label"] == label], N_ESSAYS // 2)
        for label in ("human", "machine")
    )
    return [text for pair in zip(*classes, strict=True) for text in pair]


def joined_to(words: int, texts: Sequence[str]) -> str:
    """The first texts that come to that many words."""
    chapters = []
    for text in cycle(texts):
        chapters.append(text)
        if (words := words - len(text.split())) <= 0:
            break
    return "\n\n".join(chapters)


def save(texts: Sequence[str], name: str, ending: str) -> Path:
    """A folder of the texts as LibreOffice saves them."""
    plain, saved = FOLDER / name / "txt", FOLDER / name / ending
    paths = [plain / f"{number:03}.txt" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        corpus.write_lines(path, [text])
    if ending == "txt":
        return plain
    profile = f"-env:UserInstallation={(FOLDER / 'profile').resolve().as_uri()}"
    options = ["--infilter=Text (encoded):UTF8", "--convert-to", FILTERS[ending], "--outdir"]
    for first in range(0, len(paths), 100):  # LibreOffice drops arguments after about 250.
        command = ["soffice", profile, "--headless", *options, saved, *paths[first : first + 100]]
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
    assert len(list(saved.iterdir())) == len(texts)
    return saved


def compare_formats(essays: Sequence[str]) -> None:
    results = {ending: hld_rows("detect", save(essays, "same", ending)) for ending in FILTERS}
    plain = hld_rows("detect", FOLDER / "same" / "txt")
    table = []
    for ending, saved in results.items():
        pairs = list(zip(plain, saved, strict=True))
        shift = max(abs(a["score"] - b["score"]) for a, b in pairs)
        same = [sum(a[field] == b[field] for a, b in pairs) for field in ("verdict", "score")]
        table.append([ending.upper(), *same, f"{shift:.2f}"])
    print_table(
        f"Beside plain text: {len(essays)} essays, of which {sum(map(is_flagged, plain))} flagged",
        ["Format", "Same verdict", "Same score", "Largest change of score"],
        table,
    )
    by_essay = zip(plain, *results.values(), strict=True)
    print(
        "\nOne verdict in every format:", sum(len({r["verdict"] for r in e}) == 1 for e in by_essay)
    )


def time_report(title: str, folder: Path) -> list[str]:
    """Wall time from start to exit, on every core."""
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        hld("detect", "--quiet", "--report", FOLDER / "report.html", folder)
        times.append(time.perf_counter() - start)
    words = sum(row["words"] for row in hld_rows("detect", folder))
    return [title, f"{words:,}", f"{statistics.median(times):.2f}"]


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    essays = choose_essays()
    compare_formats(essays[:N_COMPARED])
    thesis = [joined_to(THESIS_WORDS, essays)]
    print_table(
        "To a finished report",
        ["Input", "Words", "Seconds"],
        [
            time_report(f"{N_ESSAYS} DOCX essays", save(essays, "class", "docx")),
            time_report(f"{N_COMPARED} PDF essays", FOLDER / "same" / "pdf"),
            time_report("A thesis, DOCX", save(thesis, "thesis", "docx")),
            time_report("A thesis, PDF", save(thesis, "thesis", "pdf")),
        ],
    )


if __name__ == "__main__":
    main()
