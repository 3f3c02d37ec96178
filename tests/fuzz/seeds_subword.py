"""Each kind of tokeniser in each of its files, with and without its optional settings."""

import base64
import json
import struct

from bundles import TEXT, bundle

import tiny_encoder
import tiny_lm

ADDED = [
    {"id": 300, "content": "[MASK]", "lstrip": True, "rstrip": True, "single_word": False},
    {"id": 301, "content": "Caf\u00e9", "normalized": True},
]
PIECES = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "\u2581", "a", "b", "\u2581a", "ab", "bb", "\u00e9"]
TEMPLATE = {
    "single": [{"SpecialToken": {"id": "s"}}, {"Sequence": {}}, {"SpecialToken": {"id": "s"}}],
    "special_tokens": {"s": {"ids": [1]}},
}
DEBERTA = {"vocab_type": "spm", "do_lower_case": False, "unk_token": "[UNK]"}
DEBERTA |= {"added_tokens_decoder": {"11": ADDED[1]}, "extra_special_tokens": ["[MASK]"]}


def character_map(replacements):
    """A double array in which each node has a block of 256 units; only the used ones are kept."""
    units, strings, blocks = {0: 256 << 10}, b"", {b"": 256}
    for key, replacement in replacements.items():
        for end in range(1, len(key) + 1):
            node = blocks[key[: end - 1]] ^ key[end - 1]
            block = blocks.setdefault(key[:end], 256 + len(blocks))
            units[node] = (node ^ block) << 10 | (end == len(key)) << 8 | key[end - 1]
        units[blocks[key]] = 1 << 31 | len(strings)
        strings += replacement + b"\0"
    trie = b"".join(struct.pack("<I", units.get(i, 0)) for i in range(max(units) + 1))
    return struct.pack("<I", len(trie)) + trie + strings


MAP = character_map({b"\n": b" ", b"\t": b"", "e\u0301".encode(): "\u00e9".encode()})


def field(number, contents):
    size = len(contents)
    length = [size] if size < 128 else [size & 127 | 128, size >> 7]
    return bytes([number << 3 | 2, *length]) + contents


def spm_model():
    kinds = [3, 3, 3, 2, *[1] * len(PIECES)]
    pieces = b"".join(
        field(1, field(1, piece.encode()) + struct.pack("<BfBB", 0x15, -i, 0x18, kinds[i]))
        for i, piece in enumerate(PIECES)
    )
    return pieces + field(2, b"\x18\1") + field(3, field(2, MAP))


def tokenisers():
    few = {piece: number for piece, number in tiny_encoder.IDS.items() if len(piece) % 3 == 1}
    wordpiece = tiny_encoder.TOKENIZER | {"added_tokens": ADDED}
    wordpiece["model"] = wordpiece["model"] | {"vocab": few | {"[UNK]": 0, "##e": 3, "##b": 4}}
    yield wordpiece
    rules = {"clean_text": False, "handle_chinese_chars": False, "lowercase": False}
    yield wordpiece | {"normalizer": {"type": "BertNormalizer"} | rules, "post_processor": TEMPLATE}

    vocab = tiny_lm.TOKENIZER["model"]["vocab"] | {"ab": 257, "bb": 258, "\u0120ab": 259}
    model = {"vocab": vocab, "merges": ["a b", ["b", "b"], "\u0120 ab"]}
    yield tiny_lm.TOKENIZER | {"model": model}
    yield {"model": model, "pre_tokenizer": {"type": "ByteLevel"}, "added_tokens": ADDED}

    steps = [
        {"type": "Strip"},
        {"type": "Precompiled", "precompiled_charsmap": base64.b64encode(MAP).decode()},
        {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "},
    ]
    spaces = {"type": "Metaspace", "replacement": "\u2581", "prepend_scheme": "always"}
    both = {"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}, spaces]}
    for stage in (spaces, both):
        yield {
            "added_tokens": ADDED,
            "normalizer": {"type": "Sequence", "normalizers": steps},
            "pre_tokenizer": stage,
            "post_processor": TEMPLATE,
            "model": {"unk_id": 3, "vocab": [[piece, -i] for i, piece in enumerate(PIECES)]},
        }


def seeds():
    for tokeniser in tokenisers():
        files = {"in/tokenizer.json": json.dumps(tokeniser, ensure_ascii=False), "text": TEXT}
        yield bundle(files)
    config = {"in/tokenizer_config.json": json.dumps(DEBERTA)}
    yield bundle(files | config)
    files = {"in/spm.model": spm_model(), "text": TEXT}
    yield bundle(files)
    yield bundle(files | config | {"in/added_tokens.json": '{"[MASK]": 11}'})
