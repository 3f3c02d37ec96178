"""Byte-level BPE and unigram tokenisers against AutoTokenizer and the `tokenizers` library."""

import itertools
import json
import random
import shutil
import subprocess
import unicodedata
from pathlib import Path

import pytest
import sentencepiece
from tokenizers import AddedToken, Regex, Tokenizer, normalizers, pre_tokenizers
from transformers import AutoTokenizer

import probes
from support import DATA, ESSAY, licence, needs_data, run

PUBLISHED = {
    "gpt2": "openai-community/gpt2",
    "distilgpt2": "distilbert/distilgpt2",
    "roberta": "FacebookAI/roberta-base",
    "xlm-r": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "minilm": probes.ENCODER,
}
DEBERTAS = ["deberta", "deberta-saved", "deberta-4", "deberta-4-slow"]
DISTINCT = ["gpt2", "roberta", "xlm-r", "deberta"]

# White space, what the character map changes or drops, what joins graphemes, and added tokens.
AWKWARD = [
    *"aAeEs1.'     \t\n\r\x00\x01\x0b\x1c\x7f\x85\xa0\xa8\xad\xb2\xbd\xc9\u0130",
    *"\u180e\u2003\u200b\u200c\u200d\u2028\u2581\u3000\ufeff\ufffd\ue000\u0378",
    *"\u0301\u0323\u0344\u0600\u093e\u0958\u0e33\u3099\uff9e\ufe0f\U0001d165\U000110bd",
    *"\u2122\u2026\ufb01\ufdfa\uff21\uff76\u4e2d\ud55c\u1100\u1161\u11a8\u3164",
    *"\U0001d400\U0001f600\U0001f1eb",
    *["\r\n", "'s", "'re", "'ll", "'S", "the", " the", "ing", "2024", "...", "xxxxxxx", "000"],
    *["<|endoftext|>", "<s>", "</s>", "<mask>", "<unk>", "<mas", "<0x41>", "<extra>", "<user>"],
    *["[CLS]", "[SEP]", "[MASK]", "[UNK]", "[PAD]", "[SE", "new word", "<e1>"],
]


def awkward_texts(count):
    rng = random.Random(0)
    return ["".join(rng.choices(AWKWARD, k=rng.randint(0, 12))) for _ in range(count)]


def train_deberta(folder):
    """As Microsoft publishes it, with one more symbol of each kind."""
    lines = "\n".join([ESSAY, *map(licence, ["GPL-3", "GFDL-1.3", "MPL-2.0"])]).splitlines()
    specials = {"pad": "[PAD]", "bos": "[CLS]", "eos": "[SEP]", "unk": "[UNK]"}
    with (folder / "spm.model").open("wb") as out:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines + awkward_texts(100)),
            model_writer=out,
            vocab_size=2000,
            byte_fallback=True,
            control_symbols=["<extra>"],
            user_defined_symbols=["<user>"],
            minloglevel=2,
            **{f"{name}_id": number for number, name in enumerate(specials)},
            **{f"{name}_piece": piece for name, piece in specials.items()},
        )
    (folder / "config.json").write_text('{"model_type": "deberta-v2"}')
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false, "vocab_type": "spm"}')


def save_as_transformers_4(folder, saved):
    """That strips before the character map, and finds [UNK] after it."""
    settings = json.loads((saved / "tokenizer.json").read_text())
    character_map, _, replace = settings["normalizer"]["normalizers"]
    strip = {"type": "Strip", "strip_left": True, "strip_right": True}
    settings["normalizer"]["normalizers"] = [strip, character_map, replace]
    for token in settings["added_tokens"]:
        token["normalized"] = token["content"] == "[UNK]"
    (folder / "tokenizer.json").write_text(json.dumps(settings))
    tokens = {token.pop("id"): token for token in settings["added_tokens"]}
    config = {"tokenizer_class": "DebertaV2Tokenizer", "added_tokens_decoder": tokens}
    (folder / "tokenizer_config.json").write_text(json.dumps(config | {"mask_token": "[MASK]"}))
    (folder / "added_tokens.json").write_text(json.dumps({"[MASK]": max(tokens)}))


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    pulled = run("pull", "--quiet", *PUBLISHED.values()).out.splitlines()
    made = published, saved, older, slow = [tmp_path_factory.mktemp(name) for name in DEBERTAS]
    train_deberta(published)
    AutoTokenizer.from_pretrained(published).save_pretrained(saved)
    save_as_transformers_4(older, saved)
    shutil.copytree(older, slow, dirs_exist_ok=True)
    shutil.copy(published / "spm.model", slow)
    (slow / "tokenizer.json").unlink()
    return dict(zip([*PUBLISHED, *DEBERTAS], [*map(Path, pulled), *made], strict=True))


@pytest.fixture(scope="module")
def model(folders, request):
    """A folder, and what transformers makes of it."""
    folder = folders[request.param]
    return folder, AutoTokenizer.from_pretrained(folder).backend_tokenizer


@pytest.fixture(scope="module")
def corpus_texts():
    texts = []
    for path in sorted([*DATA.glob("train/*.zst"), *DATA.glob("languages/*.zst")]):
        with subprocess.Popen(["zstd", "-dcq", path], stdout=subprocess.PIPE) as unpacking:
            texts += [json.loads(line)["text"] for line in itertools.islice(unpacking.stdout, 20)]
    return texts


def compare(folder, reference, texts):
    reference.no_truncation()
    reference.no_padding()
    pieces, _ = probes.subwords(folder, texts)
    encodings = reference.encode_batch_fast(texts, add_special_tokens=False)
    for text, ours, theirs in zip(texts, pieces, encodings, strict=True):
        ids, starts, ends = ours.T
        assert ids.tolist() == theirs.ids, ascii(text)
        assert (starts[:-1] <= starts[1:]).all(), ascii(text)
        assert ((starts < ends) & (ends <= len(text.encode()))).all(), ascii(text)


def compare_changed(reference, texts):
    reference.save("tokenizer.json")
    compare(Path(), Tokenizer.from_file("tokenizer.json"), texts)


@needs_data
@pytest.mark.parametrize("model", [*DISTINCT, "minilm"], indirect=True)
def test_a_thousand_texts_from_every_corpus_and_language(model, corpus_texts):
    assert len(corpus_texts) >= 1000
    compare(*model, corpus_texts)


@pytest.mark.parametrize("model", [*DISTINCT, "distilgpt2", *DEBERTAS[1:]], indirect=True)
def test_awkward_texts(model):
    runs = [piece * n for piece in " \n-a0" for n in (2, 3, 17, 1000)]
    compare(*model, awkward_texts(10000) + runs + [f"a{run}b" for run in runs])


@pytest.mark.parametrize("model", ["gpt2", "xlm-r"], indirect=True)
def test_every_character(model):
    """Those that Python knows, since the library and ICU may each know later ones."""
    points = [c for c in map(chr, range(0x110000)) if unicodedata.category(c)[0] != "C"]
    points += [c for c in map(chr, range(0xE1000)) if unicodedata.category(c) in ("Cc", "Cf")]
    words = [f"\xaa{c}'s {c}\u0301" for c in points]
    compare(*model, [" ".join(words[i : i + 64]) for i in range(0, len(words), 64)])


@pytest.mark.parametrize("adds_space", [False, True])
def test_a_prefix_space_and_added_tokens_in_the_newer_format(folders, adds_space):
    reference = Tokenizer.from_file(str(folders["roberta"] / "tokenizer.json"))
    reference.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=adds_space)
    reference.add_tokens(["new word", AddedToken("<e1>", normalized=False, rstrip=True)])
    compare_changed(reference, awkward_texts(10000))
    assert json.loads(Path("tokenizer.json").read_text())["model"]["merges"][0] == ["\u0120", "t"]


@pytest.mark.parametrize("steps", ["", "m", "smr", "mrs", "r"])
def test_a_unigram_file_of_no_known_class_keeps_its_own_rules(folders, steps):
    reference = Tokenizer.from_file(str(folders["deberta-saved"] / "tokenizer.json"))
    known = {
        "m": reference.normalizer[0],
        "s": normalizers.Strip(),
        "r": normalizers.Replace(Regex(" {2,}"), " "),
    }
    reference.normalizer = normalizers.Sequence([known[step] for step in steps])
    reference.add_tokens(["new word", AddedToken("<e1>", lstrip=True, rstrip=True)])
    compare_changed(reference, awkward_texts(5000))
