"""The HLD paper's Figures 2, 5 and 8 and the learning curves, drawn into docs/images.

The paper does not say which set its figures show. These use arxiv, as its other analyses do.
"""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

import corpus
import paper
from harness import LEVELS, print_table
from model_file import sections
from trials import Trial, measure, saved

IMAGES = corpus.ROOT / "docs" / "images"
FITTED, TESTED = paper.training_set("arxiv"), paper.test_set("arxiv")
HUMAN, MACHINE = "#0072b2", "#e69f00"

ORDERS = [1, 2, 3, 4, 5, 6, 8, 10]
CONTEXT_WORDS = [1, 2, 4, 8]
TEXT_LENGTHS = [25, 50, 100, 150]
LIBRARY_WORDS = [2_500, 5_000, 10_000, 20_000, 40_000]
TRAINING_SHARES = [0.25, 0.5, 1]

# The plots are of this many of a test set's texts.
SAMPLE = 600

Curves = dict[str, dict[float, float]]


def sample(rows: list[corpus.Row], size: int) -> list[corpus.Row]:
    """In a fixed order, so that a smaller sample is part of a larger one."""
    return random.Random(0).sample(rows, len(rows))[:size]


def save(figure: Any, name: str) -> None:
    IMAGES.mkdir(exist_ok=True)
    figure.savefig(IMAGES / f"{name}.svg", metadata={"Date": None})


def panels(count: int) -> tuple[Any, Sequence[Any]]:
    figure, axes = plt.subplots(
        1, count, figsize=(max(5, min(11, 3.6 * count)), 3), layout="constrained", squeeze=False
    )
    return figure, axes[0]


def draw_curves(axis: Any, title: str, label: str, curves: Curves) -> None:
    for marker, (name, points) in zip("os^D", curves.items(), strict=False):
        axis.plot(list(points), list(points.values()), marker=marker, markersize=4, label=name)
    axis.set(title=title, xlabel=label, ylabel="AUROC")
    axis.legend(frameon=False)
    places = sorted({x for points in curves.values() for x in points})
    table = [
        [name, *(f"{points[x]:.2f}" if x in points else "-" for x in places)]
        for name, points in curves.items()
    ]
    print_table(title, [label, *(f"{x:g}" for x in places)], table)


def draw_densities() -> None:
    rows = sample(corpus.read(TESTED), SAMPLE)
    results = Trial("hld", FITTED).run("detect", saved(rows), "--explain")
    machine = np.array([row["label"] != "human" for row in rows])
    figure, axes = panels(len(LEVELS))
    for axis, level in zip(axes, LEVELS, strict=True):
        ratios = np.array([result["features"][level] for result in results])
        bins = np.linspace(np.quantile(ratios, 0.002), np.quantile(ratios, 0.998), 36)
        for name, chosen, colour in (("human", ~machine, HUMAN), ("machine", machine, MACHINE)):
            densities = np.histogram(ratios[chosen], bins, density=True)
            axis.stairs(*densities, fill=True, color=colour, alpha=0.6, label=name)
        axis.set(title=level, xlabel="mean log-ratio", yticks=[])
    axes[0].legend(frameon=False)
    save(figure, "hld-densities")


def alone(level: str, option: str, test: Path) -> float:
    return Trial("hld", FITTED, (f"--levels={level}", option, "--trials=5")).figure(test)


def first_words(rows: list[corpus.Row], count: int) -> Path:
    return saved(row | {"text": " ".join(row["text"].split()[:count])} for row in rows)


def draw_sweeps() -> None:
    rows = sample(corpus.read(TESTED), SAMPLE)
    tested = saved(rows)
    figure, axes = panels(3)
    by_order: Curves = {
        level: {k: alone(level, f"--order={k}", tested) for k in ORDERS} for level in LEVELS[:3]
    }
    by_order["semantic"] = {
        k: alone("semantic", f"--context-words={k}", tested) for k in CONTEXT_WORDS
    }
    draw_curves(axes[0], "Each level alone", "k", by_order)
    by_length: Curves = {
        method: {n: Trial(method, FITTED).figure(first_words(rows, n)) for n in TEXT_LENGTHS}
        for method in ("hld", "fast")
    }
    draw_curves(axes[1], "Text length", "words, at most", by_length)
    by_size: dict[float, float] = {
        n / 1000: Trial("hld", FITTED, (f"--library-size={n}",)).figure(tested)
        for n in LIBRARY_WORDS
    }
    draw_curves(axes[2], "Library size", "thousand words a class, at most", {"hld": by_size})
    save(figure, "hld-sweeps")


def word_divergences(model: Path) -> NDArray[np.float64]:
    """KL(machine || human) of Eq. 4, for each context that both classes' word tables have."""
    found = sections(model)
    nodes = found["word.nodes"].reshape(-1, 4).astype(np.int64)
    smoothing, symbols = found["word.smoothing"][0], found["word.symbols"][0]
    counts, n_children = nodes[:-1, 2:], np.diff(nodes[:, 1])
    parents = np.repeat(np.arange(len(counts)), n_children)
    totals = counts + smoothing * symbols

    def terms(probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
        human, machine = probabilities.T
        return np.asarray(machine * np.log(machine / human))

    seen = np.bincount(parents, terms((counts[1:] + smoothing) / totals[parents]), len(counts))
    divergences = seen + (symbols - n_children) * terms(smoothing / totals)
    return np.asarray(divergences[(counts.min(axis=1) > 0) & (n_children > 0)][1:])


def draw_divergences() -> None:
    figure, axes = panels(2)
    for axis, options in zip(axes, [(), ("--smoothing=1e-9",)], strict=True):
        model = Trial("hld", FITTED, ("--levels=word", "--trials=1", *options)).model()
        axis.stairs(*np.histogram(word_divergences(model), 60), fill=True, color=HUMAN)
        title = f"smoothing {sections(model)['word.smoothing'][0]:g}"
        axis.set(title=title, xlabel="KL(machine || human), nats", ylabel="shared contexts")
    save(figure, "hld-divergences")


def with_share(share: float, pair: paper.Pair) -> float:
    data = paper.training_set(pair[0])
    if share < 1:
        rows = corpus.read(data)
        data = saved(sample(rows, round(share * len(rows))))
    return Trial("hld", data).figure(saved(sample(corpus.read(paper.test_set(pair[1])), SAMPLE)))


def draw_learning_curves() -> None:
    """Of the pairs that are over a point short of the paper, as each setting's mean."""
    behind = {
        setting: [pair for pair in pairs if measure("hld", pair) < paper.AUROC[pair] - 1]
        for setting, pairs in paper.SETTINGS.items()
    }
    behind = {setting: pairs for setting, pairs in behind.items() if pairs}
    figure, axes = panels(len(behind))
    for axis, (setting, pairs) in zip(axes, behind.items(), strict=True):
        curve = {100 * s: mean(with_share(s, pair) for pair in pairs) for s in TRAINING_SHARES}
        axis.axhline(mean(paper.AUROC[p] for p in pairs), color="grey", ls="--", label="paper")
        title = f"{setting}, {len(pairs)} of {len(paper.SETTINGS[setting])}"
        draw_curves(axis, title, "% of our training set", {"hld": curve})
    save(figure, "hld-learning")


def main() -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "hld", "font.size": 9})
    plt.style.use("tableau-colorblind10")
    draw_densities()
    draw_divergences()
    draw_sweeps()
    draw_learning_curves()


if __name__ == "__main__":
    main()
