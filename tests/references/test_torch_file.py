"""pytorch_model.bin against torch.save."""

import subprocess
from pathlib import Path

import pytest
import torch
from transformers import DebertaV2Config, DebertaV2ForMaskedLM

import probes

FORMATS = [
    {"pickle_protocol": protocol, "_use_new_zipfile_serialization": zipped}
    for protocol in (2, 5)
    for zipped in (True, False)
]


def read(state, names):
    shapes = [[name, *state[name].shape, 0][:3] for name in names]
    command = [probes.FOLDER / "probe_weights", ".", *(str(x) for shape in shapes for x in shape)]
    return subprocess.run(command, capture_output=True, check=False)


def compare(state, names):
    done = read(state, names)
    assert done.returncode == 0, done.stderr
    assert done.stdout == b"".join(state[name].detach().float().numpy().tobytes() for name in names)


@pytest.mark.parametrize("options", FORMATS, ids=str)
@pytest.mark.parametrize("kind", [torch.float32, torch.float16, torch.bfloat16], ids=str)
def test_the_state_dict_of_deberta(kind, options):
    sizes = {"hidden_size": 12, "intermediate_size": 20, "vocab_size": 70000}
    config = DebertaV2Config(num_attention_heads=2, relative_attention=True, **sizes)
    state = DebertaV2ForMaskedLM(config).to(kind).state_dict()
    torch.save(state, "pytorch_model.bin", **options)
    compare(state, list(state))


@pytest.mark.parametrize("options", FORMATS, ids=str)
def test_views_and_other_values(options):
    whole = torch.randn(6, 4)
    state = {
        "ids": torch.arange(5).expand(3, 5),
        "mask": torch.ones(3, dtype=torch.bool),
        "others": [1.5, -1, 2**40, None, "text", {"whole": torch.zeros(1)}],
        "whole": whole,
        "rows": whole[2:5],
        "row": whole[3:4].expand(1, 4),
        "parameter": torch.nn.Parameter(torch.randn(3)),
        "transposed": whole.T,
        "double": whole.double(),
        "scalar": torch.tensor(1.0),
        "empty": torch.zeros(0, 3),
    }
    torch.save(state, "pytorch_model.bin", **options)
    compare(state, ["whole", "rows", "row", "parameter"])
    assert b"transposed is not contiguous" in read(state, ["transposed"]).stderr
    assert b'double is of type "F64"' in read(state, ["double"]).stderr


def test_nothing_in_a_pickle_is_run():
    class Call:
        def __reduce__(self):
            return open, ("made", "w")

    state = {"call": Call(), "weight": torch.randn(2)}
    torch.save(state, "pytorch_model.bin")
    compare(state, ["weight"])
    assert not Path("made").exists()


@pytest.mark.parametrize("saved", [torch.nn.Linear(2, 2), {"model": {"weight": torch.ones(2)}}])
def test_what_is_no_state_dict_is_refused(saved):
    torch.save(saved, "pytorch_model.bin")
    assert b"pytorch_model.bin is " in read({}, []).stderr
