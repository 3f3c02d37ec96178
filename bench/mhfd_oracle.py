"""MHFD's scoring on PyTorch and spaCy, with the weights of a model that hld trained.

It follows the paper and docs/mhfd.md, and shares no code with the library. A text arrives cleaned,
as the sentences of one passage. The two features that need hld's own vocabulary are left out.
"""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import mean, pstdev
from typing import Any

import spacy
import torch
import torch.nn.functional as F
import transformers as hf
from thinc.api import NumpyOps, set_current_ops
from torch import Tensor

import torch_models
from model_file import sections

WIDTH, RELATIONS, NGRAMS, WINDOW = 128, 64, 1024, 510


def entropy(things: Iterable[Hashable]) -> float:
    counts = Counter(things)
    return -sum(n / counts.total() * math.log(n / counts.total()) for n in counts.values())


def mixed(values: Iterable[int]) -> int:
    hashed = 1
    for value in values:
        hashed = (hashed ^ value) * 0x9E3779B1 & 0xFFFFFFFF
        hashed ^= hashed >> 15
    return hashed


def counts_in_tree(
    head: Any, depth: int = 1, waiting: int = 0, opened: float = 0
) -> Iterator[tuple[int, int, float]]:
    """Each word's depth, and its counts by Yngve and by Frazier."""
    members = [*head.lefts, head, *head.rights]
    if len(members) > 1:
        opened += 1.5 if depth == 1 or head.pos_ in {"VERB", "AUX"} else 1
    for place, member in enumerate(members):
        counts = waiting + len(members) - 1 - place, opened if place == 0 else 0
        if member == head:
            yield depth, *counts
        else:
            yield from counts_in_tree(member, depth + 1, *counts)


class Oracle:
    def __init__(self, model: Path) -> None:
        self.file = sections(model)
        self.groups = self.text("model.levels").split()
        width = int(self.file["fusion.encoder-width"][0])
        self.sizes = {"semantic": 1 + width, "syntactic": 5 + RELATIONS + NGRAMS, "statistical": 20}
        if "semantic" in self.groups:
            self.encoder, self.subwords = self.load("encoder", hf.AutoModel)
            frozen = int(self.file["encoder.frozen-layers"][0])
            if tuned := torch_models.tuned_parameters(self.encoder, frozen):
                torch.nn.utils.vector_to_parameters(self.floats("encoder.tuned"), tuned)
        if "syntactic" in self.groups:
            set_current_ops(NumpyOps(use_blis=False))
            self.nlp = spacy.load(self.text("syntax.source"), exclude=["ner", "lemmatizer"])
            rules = (rule["attrs"] for rule in self.nlp.get_pipe("attribute_ruler").patterns)
            labels = {"", *self.nlp.get_pipe("parser").labels, *(r.get("DEP", "") for r in rules)}
            self.relations = {label: place for place, label in enumerate(sorted(labels))}
        if "statistical" in self.groups:
            self.lm, self.lm_subwords = self.load("lm", hf.AutoModelForCausalLM)
        self.deal_parameters(width, int(self.file["fusion.adapter-width"][0]))

    def text(self, name: str) -> str:
        return self.file[name].tobytes()[:-1].decode()

    def floats(self, name: str) -> Tensor:
        return torch.tensor(self.file[name])

    def load(self, part: str, kind: Any) -> tuple[Any, Any]:
        folder = torch_models.pulled(self.text(f"{part}.source").partition("@")[0])
        return kind.from_pretrained(folder), hf.AutoTokenizer.from_pretrained(folder)

    def deal_parameters(self, width: int, adapter: int) -> None:
        shapes = {group: (WIDTH, self.sizes[group]) for group in self.groups}
        if width and adapter:
            shapes |= {"down": (adapter, width), "up": (width, adapter)}
        if self.file["fusion.attends"][0]:
            shapes |= {"feature": (WIDTH, WIDTH), "attention": (1, WIDTH), "gate": (WIDTH, WIDTH)}
        shapes |= {"norm": (WIDTH, 1), "classify": (1, WIDTH)}
        sizes = [size for rows, columns in shapes.values() for size in (rows * columns, rows)]
        parts = iter(self.floats("fusion.parameters").split(sizes))
        self.layers = {
            name: (next(parts).view(shape), next(parts)) for name, shape in shapes.items()
        }
        self.centres, self.scales, self.references = (
            dict(
                zip(
                    self.groups,
                    self.floats(name).split([self.sizes[g] for g in self.groups]),
                    strict=True,
                )
            )
            for name in ("fusion.centres", "fusion.scales", "fusion.references")
        )

    def linear(self, name: str, x: Tensor) -> Tensor:
        return F.linear(x, *self.layers[name])

    def semantic(self, sentences: Sequence[str]) -> Tensor:
        split = self.subwords(
            " ".join(sentences), add_special_tokens=False, return_offsets_mapping=True
        )
        windows = torch_models.windows(self.subwords, split.input_ids, WINDOW)
        states = torch.cat([torch_models.states(self.encoder, [one])[1:-1] for one in windows])
        if "up" in self.layers:  # Eq. 1
            states = states + self.linear("up", F.gelu(self.linear("down", states)))
        states = (states - self.centres["semantic"][1:]) * self.scales["semantic"][1:]
        limits = torch.tensor(list(accumulate(len(sentence) + 1 for sentence in sentences)))
        owners = torch.bucketize(torch.tensor([end for _, end in split.offset_mapping]), limits - 1)
        means = torch.stack([states[owners == i].mean(0) for i in range(len(sentences))])
        cosines = F.cosine_similarity(means[:-1], means[1:]) if len(means) > 1 else torch.zeros(1)
        consistency = (cosines.var(correction=0) + 1e-6).sqrt()  # Eq. 3
        return torch.cat([consistency * self.scales["semantic"][:1], states.mean(0)])

    def syntactic(self, sentences: Sequence[str]) -> Tensor:
        words = self.nlp(" ".join(sentences))
        trees = [list(counts_in_tree(word)) for word in words if word.head == word]
        depth, yngve, frazier = map(mean, zip(*(c for tree in trees for c in tree), strict=True))
        heights = mean(max(counts[0] for counts in tree) for tree in trees)
        branching = mean([n for word in words if (n := word.n_lefts + word.n_rights)] or [0])
        shares = [0.0] * (RELATIONS + NGRAMS)
        tags = [word.pos_.encode() for word in words]
        for i, word in enumerate(words):
            shares[self.relations[word.dep_]] += 1 / len(words)
            for n in range(2, min(4, len(words) - i) + 1):
                shares[RELATIONS + mixed(b"".join(tags[i : i + n])) % NGRAMS] += 1 / len(words)
        return self.standard("syntactic", [heights, depth, branching, yngve, frazier, *shares])

    def statistical(self, sentences: Sequence[str]) -> Tensor:
        text = " ".join(sentences)
        ids = [self.lm_subwords.eos_token_id, *self.lm_subwords(text).input_ids]
        found = torch_models.predictions(self.lm, ids)
        log_p, ranks = found["log_probability"], found["rank"]
        features = [f(x) for x in (log_p, ranks.log()) for f in (torch.mean, self.variance)]
        features += [found["entropy"].mean(), *((ranks <= 10**i).float().mean() for i in range(4))]
        of_sentences = [re.findall(r"\w+", sentence.lower()) for sentence in sentences]
        words = [word for sentence in of_sentences for word in sentence]
        counts, lengths = list(Counter(words).values()), list(map(len, of_sentences))
        entropies = map(entropy, (words, pairwise(["", *words]), text.replace(" ", "").encode()))
        frequencies = (n / len(words) for n in (len(counts), counts.count(1), max(counts)))
        rest = [
            *self.centres["statistical"][15:17],
            mean(map(len, words)),
            mean(lengths),
            pstdev(lengths),
        ]
        return self.standard("statistical", [*features, *entropies, *frequencies, *rest])

    @staticmethod
    def variance(x: Tensor) -> Tensor:
        return x.var(correction=0)

    def standard(self, group: str, features: Sequence[Any]) -> Tensor:
        measured = torch.tensor(features, dtype=torch.float32)
        return ((measured - self.centres[group]) * self.scales[group]).clamp(-6, 6)

    def fuse(self, features: dict[str, Tensor]) -> tuple[float, list[float]]:
        """The log-odds and the attention weights."""
        vectors = torch.stack([F.gelu(self.linear(name, x)) for name, x in features.items()])
        alpha, gates = torch.full((len(vectors), 1), 1 / len(vectors)), torch.zeros(1)
        if "gate" in self.layers:
            alpha = self.linear("attention", self.linear("feature", vectors).tanh()).softmax(0)
            gates = self.linear("gate", vectors).sigmoid()
        gain, bias = self.layers["norm"]
        final = F.layer_norm((gates * vectors + alpha * vectors).sum(0), [WIDTH], gain[:, 0], bias)
        return float(self.linear("classify", final)), alpha[:, 0].tolist()

    def features(self, sentences: Sequence[str]) -> dict[str, Tensor]:
        with torch.inference_mode():
            return {group: getattr(self, group)(sentences) for group in self.groups}
