"""`--method hld` against the paper's Python stack: embeddings, neighbours and the four features.

The texts are short, since sentence-transformers is slow. Its embeddings are kept for the next run.

    hld_parity.py [TEXTS]
"""

import json
import math
import random
import subprocess
import sys
from collections.abc import Iterable, Sequence
from itertools import accumulate, zip_longest
from pathlib import Path

import faiss
import numpy as np
from huggingface_hub import hf_hub_download

import corpus
import hld_oracle as oracle
import model_file
import probes
from corpus import Row
from harness import HLD, LEVELS, WORK, hld, hld_rows, print_table
from hld_oracle import Annotated, Embed, Floats
from trials import CACHE, SYNTAX

TEXTS = 1000
TRAINING_TEXTS = 400
LEAST_WORDS, MOST_WORDS = 60, 100
LEAST_TRAINING_WORDS = 20  # Training drops the shortest texts, which would renumber the rest.
PRECISIONS = ("fp32", "int8")
NEIGHBOURS, NPROBE = 4, 8
SEEDS = range(1, 6)  # The clustering's seed moves recall by about a point.


def minilm() -> Path:
    return Path(hf_hub_download(probes.ENCODER, "config.json", local_files_only=True)).parent


def as_lines(rows: Iterable[Row]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)


def sentences_of(texts: Iterable[str]) -> list[list[str]]:
    """As `hld annotate` cleans and splits them. A sentence starts only after a space."""
    rows = [{"id": number, "text": text} for number, text in enumerate(texts)]
    command = [str(HLD), "annotate", "--quiet"]
    done = subprocess.run(command, input=as_lines(rows).encode(), capture_output=True, check=True)
    marked, number = [""] * len(rows), 0
    for line in done.stdout.decode().split("\n"):
        if line.startswith("# newdoc id = "):
            number = int(line.split()[-1])
        elif line:
            place, word, *_, spacing = line.split("\t")
            mark = "\n" if place == "1" and marked[number].endswith(" ") else ""
            marked[number] += mark + word + (" " if spacing == "_" else "")
    return [[sentence.strip(" ") for sentence in text.split("\n")] for text in marked]


def cleaned(rows: Sequence[Row]) -> list[Row]:
    """Distinct rows that cleaning leaves as they are, so that both sides read the same text."""
    texts = [" ".join(sentences) for sentences in sentences_of(row["text"] for row in rows)]
    distinct = {
        text.replace(" ", ""): {"text": text, "sentences": sentences, "label": row["label"]}
        for row, text, sentences in zip(rows, texts, sentences_of(texts), strict=True)
        if len(text.split()) >= LEAST_TRAINING_WORDS and text == " ".join(sentences)
    }
    return list(distinct.values())


def varied_rows(count: int) -> list[Row]:
    """The opening sentences of texts from each corpus in turn."""
    rng = random.Random(0)
    samples = [
        rng.sample(rows, min(len(rows), 60)) for rows in map(corpus.read, corpus.files("train"))
    ]
    rows = [row for turn in zip_longest(*samples) for row in turn if row][: 2 * count]
    openings = []
    for row, sentences in zip(rows, sentences_of(row["text"] for row in rows), strict=True):
        ends = list(accumulate(len(sentence.split()) for sentence in sentences))
        kept = sum(end < LEAST_WORDS for end in ends) + 1
        if kept <= len(ends) and ends[kept - 1] <= MOST_WORDS:
            openings.append({"text": " ".join(sentences[:kept]), "label": row["label"]})
    return cleaned(openings)[:count]


def remembering(embed: Embed, folder: Path) -> Embed:
    """Keeps every result in the folder."""
    folder.mkdir(exist_ok=True)
    known: dict[str, Floats] = {}
    for path in folder.glob("*.npz"):
        with np.load(path) as saved:
            known.update(zip(saved["phrases"].tolist(), saved["vectors"], strict=True))

    def recall(phrases: list[str]) -> Floats:
        if new := [phrase for phrase in phrases if phrase not in known]:
            vectors = embed(new)
            known.update(zip(new, vectors, strict=True))
            with (folder / "partial").open("wb") as out:
                np.savez(out, phrases=new, vectors=vectors)
            (folder / "partial").replace(folder / f"{len(known)}.npz")
        return np.array([known[phrase] for phrase in phrases])

    return recall


def our_encoder(folder: Path, precision: str) -> Embed:
    def embed(phrases: list[str]) -> Floats:
        command = [str(probes.FOLDER / "probe_encoder"), str(folder), precision]
        lines = "".join(phrase + "\n" for phrase in phrases).encode()
        done = subprocess.run(command, input=lines, capture_output=True, check=True)
        return np.frombuffer(done.stdout, np.float32).reshape(len(phrases), -1)

    return embed


def cosines(phrases: list[str], reference: Embed, folder: Path, precision: str) -> Floats:
    ours = our_encoder(folder, precision)(phrases)
    return np.asarray(np.einsum("pd,pd->p", ours, reference(phrases), dtype=np.float64))


def distinct_contexts(texts: Iterable[Annotated]) -> Floats:
    pairs = (pair for text in texts for pair in zip(text.keys, text.contexts, strict=True))
    return np.array(list(dict(pairs).values()))


def recalls(stored: Floats, queries: Floats) -> Floats:
    """The share of the true neighbours that each index finds: [ours or FAISS's, seed]"""
    lists = int(4 * math.sqrt(len(stored)))
    _, true = faiss.knn(queries, stored, NEIGHBOURS, faiss.METRIC_INNER_PRODUCT)

    def ours(seed: int) -> Floats:
        sizes = (stored.shape[1], len(stored), len(queries), lists, NPROBE, NEIGHBOURS, seed)
        command = [str(probes.FOLDER / "probe_neighbours"), *map(str, sizes)]
        request = stored.tobytes() + queries.tobytes()
        done = subprocess.run(command, input=request, capture_output=True, check=True)
        return np.frombuffer(done.stdout, np.int32).reshape(true.shape)

    def theirs(seed: int) -> Floats:
        index = oracle.inverted_file(stored, lists, seed)
        index.nprobe = NPROBE
        return np.asarray(index.search(queries, NEIGHBOURS)[1])

    found = np.array([[search(seed) for seed in SEEDS] for search in (ours, theirs)])
    return np.asarray((true[..., None] == found[..., None, :]).any(-1).mean((2, 3)))


def train(model: Path, rows: Sequence[Row], *options: str) -> None:
    corpus.write(model.with_suffix(".jsonl"), rows)
    parts = [f"--syntax={SYNTAX}", f"--encoder={minilm()}"]
    files = ["--output", str(model), str(model.with_suffix(".jsonl"))]
    hld("train", "--quiet", "--method=hld", "--trials=1", CACHE, *parts, *options, *files)


def settings_of(model: Path, lists: int) -> oracle.Settings:
    sections = model_file.sections(model)

    def text(name: str) -> str:
        return sections[name].tobytes().decode().rstrip("\0")

    def number(name: str) -> float:
        return float(sections[name][0])

    return oracle.Settings(
        encoder=text("encoder.source"),
        syntax=text("syntax.source"),
        order=int(number("word.order")),
        smoothing={level: number(f"{level}.smoothing") for level in ("word", "pos", "dep")},
        tags="penn" if "penn" in text("pos.sequence") else "universal",
        context_words=int(number("encoder.context-words")),
        stride=int(number("encoder.stride")),
        context_temperature=number("semantic.context-temperature"),
        target_temperature=number("semantic.target-temperature"),
        kernel=text("semantic.kernel"),
        neighbours=int(number("semantic.neighbours")),
        probes=int(number("semantic.probes")),
        lists=lists,
    )


def halves(model: Path, rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """The rows that made the model's library, and the others."""
    numbers = set(model_file.sections(model)["library.texts"].tolist())
    others = [row for number, row in enumerate(rows) if number not in numbers]
    return [rows[number] for number in sorted(numbers)], others


def our_features(model: Path, rows: Sequence[Row]) -> Floats:
    path = model.with_suffix(".scored.jsonl")
    corpus.write(path, rows)
    results = hld_rows("detect", "--explain", "--model", model, path)
    return np.array([[result["features"][level] for level in LEVELS] for result in results])


def as_bytes(vectors: Floats) -> Floats:
    """What is left of each vector when it is stored as int8 with a scale."""
    steps = np.abs(vectors).max(1, keepdims=True) / 127
    return np.asarray(np.round(vectors / steps) * steps)


def oracle_features(
    annotate: oracle.Annotator, library_rows: Sequence[Row], rows: Sequence[Row]
) -> tuple[Floats, Floats]:
    """As they are, and with every embedding rounded as hld stores it.

    Rounding lets two contexts that are about as near change places. The second result leaves that
    cause out, and so shows any other.
    """
    stored = list(annotate(row["sentences"] for row in library_rows))
    scored = list(annotate(row["sentences"] for row in rows))
    labels = [row["label"] for row in library_rows]
    exact = list(map(oracle.Library(stored, labels, annotate).features, scored))
    for text in stored + scored:
        text.contexts, text.targets = as_bytes(text.contexts), as_bytes(text.targets)
    library = oracle.Library(stored, labels, annotate)
    for store in library.stores:
        store.targets = as_bytes(store.targets)
    return np.array(exact), np.array(list(map(library.features, scored)))


def agreement(ours: Floats, theirs: Floats) -> list[str]:
    errors = np.abs(ours - theirs)
    return [
        f"{100 * np.mean(errors < 1e-9):.1f}%",
        *(f"{figure:.2g}" for figure in (np.median(errors), errors.max(), theirs.std())),
        f"{np.corrcoef(ours, theirs)[0, 1]:.5f}",
    ]


def compare_embeddings(annotate: oracle.Annotator, rows: Sequence[Row]) -> None:
    pairs = (pair for row in rows for pair in oracle.windows(row["sentences"], annotate.settings))
    phrases = list(dict.fromkeys(phrase for pair in pairs for phrase in pair))
    table = []
    for precision in PRECISIONS:
        found = cosines(phrases, annotate.embed, minilm(), precision)
        figures = (found.mean(), np.quantile(found, 0.01), found.min())
        table.append([precision, *(f"{figure:.7f}" for figure in figures)])
    title = f"Cosine with sentence-transformers, over {len(phrases):,} phrases"
    print_table(title, ["Precision", "Mean", "First percentile", "Least"], table)


def compare_neighbours(annotate: oracle.Annotator, rows: Sequence[Row]) -> None:
    contexts = distinct_contexts(annotate(row["sentences"] for row in rows))
    stored, queries = np.split(contexts, [len(contexts) * 4 // 5])
    table = [
        [name, *(f"{100 * figure:.1f}%" for figure in (found.mean(), found.min(), found.max()))]
        for name, found in zip(["hld", "FAISS IVF"], recalls(stored, queries), strict=True)
    ]
    print_table(
        f"Recall of the {NEIGHBOURS} nearest of {len(stored):,} contexts for {len(queries):,} "
        f"others, at nprobe {NPROBE}, over {len(SEEDS)} seeds",
        ["Index", "Mean", "Least", "Greatest"],
        table,
    )


def main(count: int) -> None:
    rows = varied_rows(TRAINING_TEXTS + count)
    training, scored = rows[:TRAINING_TEXTS], rows[TRAINING_TEXTS:]
    models = {precision: WORK / f"parity-{precision}.hld" for precision in PRECISIONS}
    for precision, model in models.items():
        train(model, training, f"--precision={precision}", "--lists=1")
    kept = WORK / f"parity-{minilm().name}"
    embed = remembering(oracle.sentence_transformer(str(minilm())), kept)
    annotate = oracle.Annotator(settings_of(models["fp32"], lists=1), embed)
    theirs, rounded = oracle_features(annotate, halves(models["fp32"], training)[0], scored)
    compare_embeddings(annotate, scored)
    compare_neighbours(annotate, scored)
    table = []
    for precision, model in models.items():
        ours = our_features(model, scored)
        levels = list(zip(LEVELS, ours.T, theirs.T, strict=True))
        levels.append(("semantic, the oracle's vectors as int8", ours[:, -1], rounded[:, -1]))
        table += [[precision, level, *agreement(a, b)] for level, a, b in levels]
    header = ["Equal", "Median error", "Greatest", "Standard deviation", "Correlation"]
    title = f"Features of {len(scored):,} texts against the oracle's, with exact search"
    print_table(title, ["Precision", "Level", *header], table)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else TEXTS)
