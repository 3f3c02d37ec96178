"""The shipped deep model beside its encoder on PyTorch, and the cascade beside the whole model.

The sides take turns, and each one's best round counts, since other work may share the processor.
"""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import torch

import corpus
from corpus import Row
from deep_oracle import Reader
from harness import hld_rows, print_table
from hld_parity import cleaned
from hld_speed import CORES, saved
from turns import Timer, best_of, detect_timers, seconds

MODEL = corpus.ROOT / "models" / "en-deep.hld"
COMPARED_TEXTS, CASCADE_TEXTS = 150, 1000
ESSAY_WORDS = 400


def print_times(title: str, timers: dict[str, Timer], peaks: dict[str, float], count: int) -> None:
    """Beside the last of the timers."""
    found = best_of(timers)
    starts = {name: found.pop(f"{name} start") for name in peaks}
    times = {name: time - starts.get(name, 0) for name, time in found.items()}
    *_, last = times.values()
    table = [
        [
            name,
            f"{count / time:.1f}",
            f"{time / last:.2f}",
            f"{starts[name]:.2f}" if name in starts else "",
            f"{peaks[name]:.0f}" if name in peaks else "",
        ]
        for name, time in times.items()
    ]
    print_table(
        title, ["", "Texts a second", "Relative time", "Seconds to start", "Peak MB"], table
    )


def compare_with_pytorch(rows: list[Row]) -> None:
    """PyTorch gets the passages ready cut, and runs neither the fast levels nor the search."""
    found = hld_rows("detect", "--explain", saved("deep", rows))
    passages = [
        row["text"][passage["start"] : passage["end"]]
        for row, result in zip(rows, found, strict=True)
        for passage in result["passages"]
    ]
    exact, rounded = Reader(MODEL), Reader(MODEL)
    rounded.encoder = torch.ao.quantization.quantize_dynamic(rounded.encoder, {torch.nn.Linear})

    def theirs(reader: Reader, at_once: int) -> float:
        torch.set_num_threads(CORES // at_once)
        with ThreadPoolExecutor(at_once) as pool:
            return seconds(lambda: list(pool.map(reader.log_odds, passages)))

    peaks: dict[str, float] = {}
    timers: dict[str, Timer] = {
        "PyTorch, fp32, two threads on a passage": partial(theirs, exact, 1),
        "PyTorch, fp32, a passage on each thread": partial(theirs, exact, CORES),
        "PyTorch, dynamic int8, a passage on each thread": partial(theirs, rounded, CORES),
        **detect_timers("hld --deep", rows, peaks, "--deep"),
    }
    words = sum(len(row["text"].split()) for row in rows) / len(rows)
    print_times(f"{len(rows)} unseen texts of {words:.0f} words", timers, peaks, len(rows))


def compare_cascade(rows: list[Row]) -> None:
    peaks: dict[str, float] = {}
    timers = detect_timers("hld --deep", rows, peaks, "--deep")
    timers |= detect_timers("hld --cascade", rows, peaks, "--cascade")
    print_times(f"{len(rows)} unseen texts", timers, peaks, len(rows))


def time_one_essay(rows: list[Row]) -> None:
    essay = min(rows, key=lambda row: abs(len(row["text"].split()) - ESSAY_WORDS))
    start, whole = best_of(detect_timers("", [essay], {}, "--deep"), rounds=5).values()
    title = f"One text of {ESSAY_WORDS} words"
    print_table(
        title, ["Seconds to start", "From start to exit"], [[f"{start:.2f}", f"{whole:.2f}"]]
    )


def main() -> None:
    rows = random.Random(0).sample(list(corpus.rows("unseen")), CASCADE_TEXTS)
    compare_with_pytorch(cleaned(rows)[:COMPARED_TEXTS])
    compare_cascade(rows)
    time_one_essay(rows)


if __name__ == "__main__":
    main()
