"""What `transformers` gives for the things that hld's transformer runtime computes."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from harness import hld

ROBERTA = "FacebookAI/roberta-base"
BERT = "google-bert/bert-base-uncased"
GPT2 = "openai-community/gpt2"
DISTILGPT2 = "distilbert/distilgpt2"

# A layer's parameters in the model file's order, with the three projections as one.
LAYER = [
    *(
        rf"attention\.self\.{part}(_proj)?\.{field}"
        for field in ("weight", "bias")
        for part in ("query", "key", "value")
    ),
    *(
        rf"{module}\.{field}"
        for module in (
            "attention.output.dense",
            "attention.output.LayerNorm",
            "intermediate.dense",
            "output.dense",
            "output.LayerNorm",
        )
        for field in ("weight", "bias")
    ),
]
EMBEDDINGS = [
    *(f"embeddings.{table}_embeddings.weight" for table in ("word", "position", "token_type")),
    "embeddings.LayerNorm.weight",
    "embeddings.LayerNorm.bias",
    "encoder.rel_embeddings.weight",
    "encoder.LayerNorm.weight",
    "encoder.LayerNorm.bias",
]


def pulled(name: str) -> Path:
    return Path(hld("pull", "--quiet", name).strip())


def tuned_parameters(model: Any, frozen: int) -> list[Tensor]:
    """Those that `--freeze` leaves to be tuned, in the model file's order."""
    layers = range(frozen, model.config.num_hidden_layers)
    patterns = [] if frozen else list(EMBEDDINGS)
    patterns += [f"encoder.layer.{number}.{name}" for number in layers for name in LAYER]
    named = dict(model.named_parameters())
    return [named[name] for pattern in patterns for name in named if re.fullmatch(pattern, name)]


def windows(subwords: Any, ids: Sequence[int], room: int) -> list[list[int]]:
    """The fewest of equal length that hold the ids, each between the two special tokens."""
    count = math.ceil(len(ids) / room)
    pieces = (ids[len(ids) * i // count : len(ids) * (i + 1) // count] for i in range(count))
    return [[subwords.cls_token_id, *piece, subwords.sep_token_id] for piece in pieces]


def states(model: Any, ids: Sequence[Sequence[int]]) -> Tensor:
    """The last hidden states of one sequence at a time, end to end."""
    return torch.cat([model(torch.tensor([one])).last_hidden_state[0] for one in ids])


def predictions(model: Any, ids: Sequence[int], observer: Any = None) -> dict[str, Tensor]:
    """For each id but the first."""
    inputs, following = torch.tensor([ids[:-1]]), torch.tensor(ids[1:])[:, None]
    log_p = model(inputs, use_cache=False).logits[0].log_softmax(1)
    chosen, weighted = log_p.gather(1, following), log_p.exp() * log_p
    found = {
        "log_probability": chosen[:, 0],
        "rank": (log_p > chosen).sum(1) + 1,
        "entropy": -weighted.sum(1),
    }
    if observer is not None:
        expected = observer(inputs, use_cache=False).logits[0].softmax(1)
        found["cross_entropy"] = -(expected * log_p).sum(1)
        found["variance"] = (weighted * log_p).sum(1) - found["entropy"] ** 2
    return found
