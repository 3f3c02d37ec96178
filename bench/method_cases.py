"""The cases of each method's training and scoring, and of what is made of a score."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import corpus
import hld
import light_peers
import timers
from cases import DEEP_SUBWORDS, FOLDER, Case, batches, saved, shuffled
from corpus import Row
from timers import Options, Timer, in_process, texts_in

Peers = Callable[[ExitStack], dict[str, Timer]]

TEACHERS = corpus.ROOT / "build" / "teachers"
SYNTAX = {"syntax": TEACHERS / "en_core_web_sm"}
MINILM = {"encoder": "sentence-transformers/all-MiniLM-L6-v2"}
LM = {"lm": "distilbert/distilgpt2"}
NO_CACHE = {"cache-size": 0}
TRAINING: dict[str, Options] = {
    "deep": {"subwords": DEEP_SUBWORDS, **NO_CACHE},
    "hld": {"trials": 1, **SYNTAX, **NO_CACHE},
    "mhfd": {"epochs": 1, "keep-lengths": "true", **SYNTAX, **MINILM, **LM, **NO_CACHE},
    "log-probability": {**LM, **NO_CACHE},
}
ONE_PASSAGE = 2000  # Characters.
TEXTS_IN_A_DOCUMENT = 8


def model_of(method: str) -> Path:
    return FOLDER / f"{method}.hld"


def on_torch(label: str, peer: str, model: Path) -> Peers:
    program = [TEACHERS / "bin" / "python", Path(__file__).with_name("torch_peers.py"), peer, model]
    return lambda running: {label: timers.resident(running, map(str, program))}


def training(method: str, counts: tuple[int, ...], rounds: int, peers: Peers) -> Case:
    """On a corpus that is meant for training, although these models are thrown away."""
    options = {
        "method": method,
        "threads": 1,
        "output": model_of(method),
        **TRAINING.get(method, {}),
    }
    keywords: dict[str, object] = {name.replace("-", "_"): v for name, v in options.items()}

    def sizes() -> dict[str, list[Path]]:
        rows = [row for row in shuffled("detectrl/train") if len(row["text"]) < ONE_PASSAGE]
        classes = ([row for row in rows if row["label"] == c] for c in ("human", "machine"))
        pairs = [row for pair in zip(*classes, strict=False) for row in pair]
        return {f"{n:,} texts": [saved(f"training-{n}", pairs[:n])] * rounds for n in counts}

    return Case(
        f"Training {method}",
        sizes,
        lambda running: {
            "Command": timers.command("train", options),
            "C": timers.c_job(running, "train", options),
            "Python": in_process(lambda path: hld.train(path, **keywords)),  # type: ignore[arg-type]
            **peers(running),
        },
        cold=True,
    )


def scoring(
    feature: str, model: Path | str, sizes: Callable[[], dict[str, list[Path]]], peers: Peers
) -> Case:
    def through_each(running: ExitStack) -> dict[str, Timer]:
        return {
            "Command": timers.command("detect", {"model": model, "threads": 1, "format": "jsonl"}),
            "C": timers.c_score(running, {"model": model}),
            "Python": in_process(hld.Detector(model).detect_many, texts_in),
            "HTTP": timers.http(running, timers.as_texts, f"--model={model}"),
            **peers(running),
        }

    return Case(feature, sizes, through_each)


def explaining(running: ExitStack) -> dict[str, Timer]:
    detector = hld.Detector()
    return {
        "Command": timers.command("detect", {"explain": "true", "threads": 1, "format": "jsonl"}),
        "C": timers.c_score(running, {"explain": "true"}),
        "Python": in_process(lambda texts: all(map(detector.explain, texts)), texts_in),
        "HTTP": timers.http(running, partial(timers.as_texts, explain=True)),
        "scikit-learn": light_peers.explaining(),
    }


def reporting(running: ExitStack) -> dict[str, Timer]:
    """Python has the shaded text, and not the page around it."""
    detector, options = hld.Detector(), {"threads": 1, "report": FOLDER / "report.html"}
    return {
        "Command": timers.command("detect", options),
        "C": timers.c_job(running, "detect", options),
        "Python": in_process(lambda texts: all(map(detector.to_html, texts)), texts_in),
        "HTTP": timers.http(running, partial(timers.as_file, query="&format=html")),
    }


def evaluating(running: ExitStack) -> dict[str, Timer]:
    detector = hld.Detector()
    return {
        "Command": timers.command("eval", {"threads": 1}),
        "C": timers.c_job(running, "eval", {"threads": 1}),
        "Python": in_process(partial(hld.evaluate, model=detector)),
        "fastText, scikit-learn": light_peers.evaluating(),
    }


def joined(rows: list[Row]) -> list[Row]:
    """Long documents, most with both kinds of author."""
    return [
        {"text": "\n\n".join(row["text"] for row in rows[first : first + TEXTS_IN_A_DOCUMENT])}
        for first in range(0, len(rows), TEXTS_IN_A_DOCUMENT)
    ]


def method_cases(folder: str) -> list[Case]:
    """Scoring with `hld`, `mhfd` and the baseline needs the models that their training leaves."""

    def texts(*sizes: tuple[int, int]) -> Callable[[], dict[str, list[Path]]]:
        return lambda: batches(shuffled(folder), *sizes)

    def passages(count: int) -> Callable[[], dict[str, list[Path]]]:
        def sizes() -> dict[str, list[Path]]:
            rows = [row for row in shuffled(folder) if len(row["text"]) < ONE_PASSAGE]
            return batches(rows, (1, 6), (count, 2))

        return sizes

    deep, stack = corpus.ROOT / "models" / "en-deep.hld", "PyTorch, spaCy"
    baseline = model_of("log-probability")
    return [
        training("fast", (200, 5000), 3, lambda _: light_peers.training()),
        training("deep", (100, 300), 1, on_torch("PyTorch", "train_deep", model_of("deep"))),
        training("hld", (40, 120), 1, on_torch(stack, "train_hld", model_of("hld"))),
        training("mhfd", (40, 120), 1, on_torch(stack, "train_mhfd", model_of("mhfd"))),
        training("log-probability", (40,), 1, on_torch("PyTorch", "score_baseline", baseline)),
        scoring(
            "Scoring fast",
            "en-fast",
            texts((1, 52), (3000, 5)),
            lambda _: {"fastText": light_peers.scoring()},
        ),
        scoring(
            "Scoring fast, Chinese",
            "zh-fast",
            lambda: batches(shuffled("chinese/train"), (1, 52), (3000, 5)),
            lambda _: {"fastText": light_peers.scoring("zh")},
        ),
        scoring("Scoring deep", "en-deep", passages(50), on_torch("PyTorch", "score_deep", deep)),
        scoring(
            "Scoring hld",
            model_of("hld"),
            passages(20),
            on_torch(stack, "score_hld", model_of("hld")),
        ),
        scoring(
            "Scoring mhfd",
            model_of("mhfd"),
            passages(10),
            on_torch(stack, "score_mhfd", model_of("mhfd")),
        ),
        scoring(
            "Scoring log-probability",
            baseline,
            passages(10),
            on_torch("PyTorch", "score_baseline", baseline),
        ),
        Case("Explaining", texts((1, 52), (1000, 5)), explaining),
        scoring(
            "Spans, in long texts",
            "en-fast",
            lambda: batches(joined(shuffled(folder)), (1, 22), (300, 5)),
            lambda _: {"fastText on windows": light_peers.scoring_windows()},
        ),
        Case("The report", texts((1, 22), (300, 5)), reporting),
        Case("Evaluating", texts((100, 6), (5000, 3)), evaluating),
    ]
