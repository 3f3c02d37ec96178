"""Each architecture as safetensors, and BERT in each of torch.save's formats."""

import io
import json
import pickle
import sys
import types
import zipfile
from unittest import mock

import numpy as np
from bundles import bundle, files_of
from tiny_parts import SIZES, WIDTH, encoder_tensors, write_lm

import tiny_encoder

CONFIG = tiny_encoder.CONFIG | SIZES | {"vocab_size": 3, "hidden_act": "gelu"}
DEBERTA = {"model_type": "deberta-v2", "relative_attention": True, "share_att_key": True}
DEBERTA |= {"norm_rel_ebd": "layer_norm", "pos_att_type": "p2c|c2p", "position_buckets": 4}
DEBERTA |= {"max_relative_positions": -1, "position_biased_input": False}


def as_deberta(weights):
    for name in ("query", "key", "value"):
        weights = {key.replace(name, f"{name}_proj"): value for key, value in weights.items()}
    shapes = {"rel_embeddings.weight": (8, WIDTH), "LayerNorm.gamma": 4, "LayerNorm.beta": 4}
    weights |= {f"encoder.{name}": np.ones(shape, "<f4") for name, shape in shapes.items()}
    return {f"deberta.{name}": values for name, values in weights.items()}


def with_weights(config, weights):
    files = files_of(tiny_encoder.write_folder("model", weights, config, {}))
    del files["in/tokenizer.json"]
    return files


# What a pickle names of torch's. Nothing calls them.
FloatStorage = type("FloatStorage", (), {"__module__": "torch"})
rebuild = type("_rebuild_tensor_v2", (), {"__module__": "torch._utils"})
TORCH = {
    "torch": types.SimpleNamespace(FloatStorage=FloatStorage),
    "torch._utils": types.SimpleNamespace(_rebuild_tensor_v2=rebuild),
}


class Pickler(pickle.Pickler):
    """All tensors are views of one storage."""

    offset = 0

    def persistent_id(self, value):
        return ("storage", FloatStorage, "0", "cpu", 0) if value is ... else None

    def reducer_override(self, value):
        if not isinstance(value, np.ndarray):
            return NotImplemented
        strides = tuple(stride // 4 for stride in value.strides)
        self.offset += value.size
        return rebuild, (..., self.offset - value.size, value.shape, strides, False, {})


def torch_files(weights, protocol):
    with io.BytesIO() as file, mock.patch.dict(sys.modules, TORCH):
        Pickler(file, protocol).dump(weights)
        state = file.getvalue()
    numbers = b"".join(values.tobytes() for values in weights.values())
    before = b"".join(pickle.dumps(v, protocol) for v in (0x1950A86A20F9469CFC6C, 1001, {}))
    count = (len(numbers) // 4).to_bytes(8, "little")
    yield before + state + pickle.dumps(["0"], protocol) + count + numbers
    with io.BytesIO() as file:
        with zipfile.ZipFile(file, "w") as archive:
            for name, contents in {
                "data.pkl": state,
                "byteorder": "little",
                "data/0": numbers,
            }.items():
                archive.writestr(zipfile.ZipInfo(f"x/{name}"), contents)
        yield file.getvalue()


def seeds():
    weights = encoder_tensors(n_ids=3)
    yield bundle(with_weights(CONFIG, weights))
    yield bundle(with_weights(CONFIG | {"model_type": "roberta", "pad_token_id": 1}, weights))
    yield bundle(with_weights(CONFIG | DEBERTA, as_deberta(weights)))
    for kind in (b'"F16"', b'"BF16"'):
        files = with_weights(
            CONFIG, {name: values.astype("<f2") for name, values in weights.items()}
        )
        # The space before each type makes room for the longer name.
        halves = files["in/model.safetensors"].replace(b' "F32"', kind.rjust(6))
        yield bundle(files | {"in/model.safetensors": halves})
    files = files_of(write_lm("lm"))
    del files["in/tokenizer.json"]
    yield bundle(files | {"decoder": "yes"})
    for protocol in (2, 4):
        for contents in torch_files(weights, protocol):
            yield bundle({"in/config.json": json.dumps(CONFIG), "in/pytorch_model.bin": contents})
