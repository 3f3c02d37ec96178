"""The shipped model on corpora that it never saw, beside peers trained on the same rows."""

import random
from collections.abc import Sequence

import fasttext
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.svm import LinearSVC

import corpus
from corpus import Row
from harness import (
    WORK,
    detect,
    fasttext_model,
    for_fasttext,
    hld_rows,
    percent,
    print_table,
    training_rows,
)

UNSEEN = corpus.DATA / "unseen"
FEWEST_TEXTS_LISTED = 100


def fasttext_scores(texts: list[str]) -> list[float]:
    """Log-odds from the model's own vectors, since its probabilities saturate and would tie."""
    model = fasttext.load_model(str(fasttext_model()))
    outputs = dict(zip(model.get_labels(), model.get_output_matrix(), strict=True))
    direction = outputs["__label__machine"] - outputs["__label__human"]
    return [float(model.get_sentence_vector(for_fasttext(text)) @ direction) for text in texts]


def svm_scores(texts: list[str]) -> list[float]:
    rows = training_rows()
    tfidf = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    svm = LinearSVC(class_weight="balanced", random_state=0)
    svm.fit(tfidf.fit_transform(r["text"] for r in rows), [r["label"] == "machine" for r in rows])
    return list(svm.decision_function(tfidf.transform(texts)))


def ranking(rows: Sequence[Row], scores: Sequence[float]) -> list[str]:
    truth = [row["label"] == "machine" for row in rows]
    false_rates, caught, _ = roc_curve(truth, scores, drop_intermediate=False)
    shares = [f"{100 * caught[false_rates <= rate].max():.1f}" for rate in (0.01, 0.001)]
    return [f"{100 * roc_auc_score(truth, scores):.2f}", *shares]


def compare_with_peers() -> None:
    rows = list(corpus.rows("unseen"))
    texts = [row["text"] for row in rows]
    detectors = {
        "hld": [result["score"] for result in detect(texts)],
        "fastText": fasttext_scores(texts),
        "TF-IDF SVM": svm_scores(texts),
    }
    labelled = {(row["source"], row["label"]) for row in rows}
    two_class = sorted(
        s for s, label in labelled if label == "human" and (s, "machine") in labelled
    )
    table = []
    for source in ["all", *two_class]:
        chosen = [n for n, row in enumerate(rows) if source in ("all", row["source"])]
        for name, scores in detectors.items():
            figures = ranking([rows[n] for n in chosen], [scores[n] for n in chosen])
            table.append([source, name, *figures])
    print_table("Peers", ["Corpus", "Detector", "AUROC", "Caught at 1%", "At 0.1%"], table)


def print_verdicts(title: str, lines: list[Row]) -> None:
    header = [title, "Human texts", "Flagged", "Machine texts", "Flagged", "Not assessed"]
    table = [
        [
            line["group"] or "all",
            line["human"] or "-",
            percent(line["human_flagged"], 2),
            line["machine"] or "-",
            percent(line["machine_flagged"]),
            f"{100 * line['not_assessed']['value']:.1f}",
        ]
        for line in lines
    ]
    print_table(f"Verdicts with default options, by {title.lower()}", header, table)


def print_edited(*options: str) -> None:
    rows = [
        row
        | {
            "kind": ", ".join(
                filter(None, [row["source"], row["edit"], str(row.get("degree") or "")])
            )
        }
        for row in corpus.rows("edited")
    ]
    corpus.write(WORK / "edited.jsonl", rows)
    table = [
        [line["group"], line["machine"], percent(line["machine_flagged"])]
        for line in hld_rows("eval", "--by=kind", *options, WORK / "edited.jsonl")[1:]
    ]
    print_table("Edited texts", ["Corpus, edit, degree", "Texts", "Flagged"], table)


def print_short(*options: str) -> None:
    """The corpora have almost nothing under 100 words, so each text is cut to that."""
    rng = random.Random(0)
    rows = [
        row | {"text": " ".join(row["text"].split()[: rng.randrange(55, 100)])}
        for row in corpus.rows("unseen")
    ]
    corpus.write(WORK / "short.jsonl", rows)
    print_verdicts("Cut to 55-99 words", hld_rows("eval", *options, WORK / "short.jsonl"))


def main() -> None:
    overall, *parts = hld_rows("eval", "--by=source,domain,generator,@length", UNSEEN)
    keys = ["auroc", "caught_at_5", "caught_at_1", "caught_at_0.1"]
    header = ["AUROC", "Caught at 5%", "At 1%", "At 0.1%"]
    figures = [percent(overall[key], 2 if key == "auroc" else 1) for key in keys]
    print_table(f"Scores of {overall['model']}", header, [figures])
    print_verdicts("Corpus", [overall, *(line for line in parts if line["by"] == "source")])
    print_verdicts("Genre", [line for line in parts if line["by"] == "domain"])
    print_verdicts("Words", [line for line in parts if line["by"] == "@length"])
    generators = [
        [line["group"], line["machine"], percent(line["machine_flagged"])]
        for line in parts
        if line["by"] == "generator" and line["machine"] >= FEWEST_TEXTS_LISTED
    ]
    print_table("By generator", ["Generator", "Texts", "Flagged"], generators)
    print_short()
    print_edited()
    compare_with_peers()


if __name__ == "__main__":
    main()
