"""A GPT-2 over bytes with random weights, small enough to test with."""

import numpy as np

from tiny_encoder import write_folder

WIDTH, POSITIONS, END = 8, 200, 256
PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
OTHERS = [byte for byte in range(256) if byte not in PRINTABLE]
IDS = {chr(byte if byte in PRINTABLE else 256 + OTHERS.index(byte)): byte for byte in range(256)}

CONFIG = {"model_type": "gpt2", "n_embd": WIDTH, "n_head": 2, "n_layer": 1}
CONFIG |= {"n_positions": POSITIONS}
TOKENIZER = {
    "added_tokens": [{"id": END, "content": "<|endoftext|>", "special": True}],
    "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False},
    "post_processor": {"type": "ByteLevel"},
    "model": {"type": "BPE", "vocab": IDS | {"<|endoftext|>": END}, "merges": []},
}


def write(folder, seed=0, n_ids=END + 1, logits=None):
    """Given `logits` for some bytes, it predicts those everywhere, and 0 for the other ids."""
    rng = np.random.default_rng(seed)
    shapes = {"wte.weight": (n_ids, WIDTH), "wpe.weight": (POSITIONS, WIDTH)}
    modules = {"ln_f": (WIDTH,), "h.0.ln_1": (WIDTH,), "h.0.ln_2": (WIDTH,)}
    modules |= {"h.0.attn.c_attn": (WIDTH, 3 * WIDTH), "h.0.attn.c_proj": (WIDTH, WIDTH)}
    modules |= {"h.0.mlp.c_fc": (WIDTH, 4 * WIDTH), "h.0.mlp.c_proj": (4 * WIDTH, WIDTH)}
    for name, shape in modules.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    weights = {name: rng.normal(0, 0.5, shape).astype("<f4") for name, shape in shapes.items()}
    if logits:
        weights["ln_f.weight"][:] = 0
        weights["ln_f.bias"][:] = np.arange(WIDTH) == 0
        weights["wte.weight"][:, 0] = [logits.get(chr(number), 0) for number in range(n_ids)]
    return write_folder(folder, weights, CONFIG | {"vocab_size": n_ids}, TOKENIZER)
