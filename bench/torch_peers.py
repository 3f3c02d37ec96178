"""torch_peers.py PEER MODEL: the methods with pretrained parts, on their Python stacks.

It answers each line of standard input, which names a file of rows, with the seconds that the peer
took on one thread. The texts are cleaned and split into sentences beforehand.
"""

import pickle
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers as hf

import hld_oracle
import mhfd_oracle
import torch_models
from cases import DEEP_SUBWORDS
from corpus import Row
from deep_oracle import ROOM, Reader
from harness import rows_in
from hld_parity import sentences_of, settings_of
from timers import in_process

Work = Callable[[list[Row]], object]
BATCH = 16
FEWEST_HELD_OUT = 40


def in_int8(model: Any) -> Any:
    """As hld runs what it does not tune. GPT-2's layers first become plain linear ones."""
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, hf.pytorch_utils.Conv1D):
                linear = torch.nn.Linear(*layer.weight.shape)
                linear.load_state_dict({"weight": layer.weight.T, "bias": layer.bias})
                setattr(parent, name, linear)
    return torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear})


def hld_annotator(settings: hld_oracle.Settings) -> hld_oracle.Annotator:
    return hld_oracle.Annotator(
        settings, hld_oracle.sentence_transformer(settings.encoder, in_int8)
    )


def score_deep(model: Path) -> Work:
    reader = Reader(model)
    reader.encoder = in_int8(reader.encoder)
    return lambda rows: [reader.log_odds(row["text"]) for row in rows]


def score_hld(model: Path) -> Work:
    """With the library that `train_hld` left beside the model."""
    library, trees = pickle.loads(model.with_suffix(".pickle").read_bytes())
    annotate = hld_annotator(library.settings)
    return lambda rows: trees.predict(
        np.array([library.features(t) for t in annotate(row["sentences"] for row in rows)])
    )


def score_mhfd(model: Path) -> Work:
    oracle = mhfd_oracle.Oracle(model)
    oracle.encoder, oracle.lm = in_int8(oracle.encoder), in_int8(oracle.lm)
    return lambda rows: [oracle.fuse(oracle.features(row["sentences"])) for row in rows]


def score_baseline(model: Path) -> Work:
    folder = torch_models.pulled(torch_models.DISTILGPT2)
    lm = in_int8(hf.AutoModelForCausalLM.from_pretrained(folder))
    subwords = hf.AutoTokenizer.from_pretrained(folder)

    def score(rows: list[Row]) -> object:
        ids = subwords([row["text"] for row in rows], truncation=True).input_ids
        with torch.inference_mode():
            return [lm(one, labels=one).loss for one in (torch.tensor([i]) for i in ids)]

    return score


def train_hld(model: Path) -> Work:
    settings = settings_of(model, lists=0)
    folder = str(torch_models.pulled(settings.encoder))
    annotate = hld_annotator(replace(settings, encoder=folder))
    saved = model.with_suffix(".pickle")
    return lambda rows: hld_oracle.fit(
        saved, annotate, rows[: len(rows) // 2], rows[len(rows) // 2 :]
    )


def tune(encoder: Any, sequences: Sequence[Sequence[int]], frozen: int) -> None:
    """One pass, in batches of like lengths."""
    encoder.train().requires_grad_(False)
    parameters = [p.requires_grad_() for p in torch_models.tuned_parameters(encoder, frozen)]
    optimiser, ordered = torch.optim.AdamW(parameters, fused=True), sorted(sequences, key=len)
    for first in range(0, len(ordered), BATCH):
        ids = list(map(torch.tensor, ordered[first : first + BATCH]))
        padded = torch.nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=-1)
        optimiser.zero_grad()
        encoder(padded.clamp(min=0), attention_mask=padded >= 0).last_hidden_state.mean().backward()
        optimiser.step()
    encoder.eval()


def train_deep(model: Path) -> Work:
    """Tuning on as many subwords as hld, and the scoring of the texts that are held out."""
    reader = Reader(model)
    tuned, reader.encoder = reader.encoder, in_int8(reader.encoder)

    def train(rows: list[Row]) -> object:
        texts, held_out = [row["text"] for row in rows], max(len(rows) // 5, FEWEST_HELD_OUT)
        ids = reader.subwords(" ".join(texts[held_out:]), verbose=False).input_ids[:DEEP_SUBWORDS]
        tune(tuned, [ids[first : first + ROOM] for first in range(0, len(ids), ROOM)], 2)
        return list(map(reader.log_odds, texts[:held_out]))

    return train


def train_mhfd(model: Path) -> Work:
    """Each text's features, and a pass of tuning over four fifths of them."""
    oracle = mhfd_oracle.Oracle(model)
    tuned, oracle.encoder, oracle.lm = oracle.encoder, in_int8(oracle.encoder), in_int8(oracle.lm)

    def train(rows: list[Row]) -> None:
        for row in rows:
            oracle.features(row["sentences"])
        texts = [row["text"] for row in rows[len(rows) // 5 :]]
        tune(tuned, oracle.subwords(texts, truncation=True).input_ids, 0)

    return train


def with_sentences(path: Path) -> list[Row]:
    rows = rows_in(path)
    found = sentences_of(row["text"] for row in rows)
    return [row | {"sentences": sentences} for row, sentences in zip(rows, found, strict=True)]


def main(name: str, model: str) -> None:
    """The peer opens at its first input, since hld may not have written the model before."""
    torch.set_num_threads(1)
    hf.logging.disable_progress_bar()
    hf.logging.set_verbosity_error()
    warnings.simplefilter("ignore")
    peers = [score_deep, score_hld, score_mhfd, score_baseline, train_deep, train_hld, train_mhfd]
    timer = None
    for line in sys.stdin:
        with redirect_stdout(sys.stderr):
            opened = {peer.__name__: peer for peer in peers}[name]
            timer = timer or in_process(opened(Path(model)), with_sentences)
            seconds = timer(Path(line.rstrip("\n")))
        print(seconds, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
