"""WordPiece against the `tokenizers` library, with all-MiniLM-L6-v2's vocabulary."""

import itertools
import json
import random
from pathlib import Path

import pytest
from tokenizers import AddedToken, Tokenizer, normalizers

import probes
from hld_parity import minilm
from support import DATA, needs_data, read_corpus

# Accents, marks that NFD reorders, controls, spaces, ideographs, and what changes with its case.
AWKWARD = [
    *"aAeEiI \t\n\r\x00\x0b\x1f\x7f\x85\xa0\xad#.'$^[]",
    *"\xc9\xdf\u0130\u0131\u03a3\u0386\u01c5\u1e9e\u212a\u212b\ufb01\u037e\u1fef\u2260",
    *"\u0301\u0323\u0345\u034f\u0e31\u1b44\u302e\U0001d165\U0001d16d\U0001d160\u0958",
    *"\u200b\u200d\u2028\u3000\ufeff\ufffd\ue000\u0378\u2014\u3002",
    *"\u4e2d\uf900\U00020000\ud55c\u1100\u304c\U0001f600",
    *["[SEP]", "[MASK]", "[sep]", "[SE", "##ing", "unaffable", "x" * 49, "\xe9" * 51],
    *["COVID-19", "Caf\xe9 au lait", "<e1>", "<e1>>"],
]


@pytest.fixture
def reference():
    tokenizer = Tokenizer.from_file(str(minilm() / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def compare(tokenizer, texts, offsets=True):
    tokenizer.save("tokenizer.json")
    pieces, _ = probes.subwords(Path(), texts)
    encodings = tokenizer.encode_batch(texts, add_special_tokens=False)
    for text, ours, theirs in zip(texts, pieces, encodings, strict=True):
        assert ours[:, 0].tolist() == theirs.ids, ascii(text)
        if offsets:
            at = [0, *itertools.accumulate(len(character.encode()) for character in text)]
            assert ours[:, 1:].tolist() == [[at[a], at[b]] for a, b in theirs.offsets], ascii(text)


def know_every_character(tokenizer, characters):
    """Without this most characters would agree only in being unknown."""
    settings = json.loads(tokenizer.to_str())
    vocabulary = settings["model"]["vocab"]
    for character in sorted(set(characters) - {"\0"}):
        vocabulary.setdefault(character, len(vocabulary))
        vocabulary.setdefault("##" + character, len(vocabulary))
    return Tokenizer.from_str(json.dumps(settings))


def awkward_texts(count):
    rng = random.Random(0)
    return ["".join(rng.choices(AWKWARD, k=rng.randint(0, 12))) for _ in range(count)]


@needs_data
def test_a_thousand_texts_from_every_corpus_and_language(reference):
    folders = ["train", "languages", "chinese/train"]
    paths = sorted(path for folder in folders for path in (DATA / folder).glob("*.zst"))
    rng, share = random.Random(0), 1000 // len(paths) + 1
    texts = [row["text"] for path in paths for row in rng.sample(read_corpus(path), share)]
    assert len(texts) >= 1000
    compare(reference, texts)


def test_every_code_point(reference):
    points = [chr(c) for c in range(0x110000) if not 0xD800 <= c < 0xE000]
    words = [f"a{c}b {c}" for c in points]
    texts = [" ".join(words[i : i + 64]) for i in range(0, len(words), 64)]
    compare(reference, texts, offsets=False)


@pytest.mark.parametrize("rules", list(itertools.product([True, False], repeat=4)), ids=str)
def test_awkward_characters_under_every_normaliser(reference, rules):
    reference.normalizer = normalizers.BertNormalizer(*rules)
    texts = awkward_texts(3000)
    characters = reference.normalizer.normalize_str("".join(AWKWARD))
    compare(know_every_character(reference, characters), texts, offsets=False)


def test_added_tokens(reference):
    reference.add_tokens(["covid-19", "cafe au lait", AddedToken("<e1>", normalized=False)])
    reference.add_tokens([AddedToken("<e1>>", normalized=False, lstrip=True, rstrip=True)])
    compare(reference, awkward_texts(10000), offsets=False)
