"""Each architecture's states, predictions, gradients and steps against PyTorch's.

No published DeBERTa is among them: it is checked on small models of random weights.
"""

from pathlib import Path

import numpy as np
import pytest
import torch
import transformers as hf

import probes
import random_models
import torch_models as reference
from random_models import ENCODERS, SIZES, V3, randomised
from support import ESSAY

pytestmark = pytest.mark.usefixtures("_with_pulled_models")

LENGTHS = [1, 2, 17, 25, 128]


def flat(tensors):
    return torch.cat([tensor.detach().flatten() for tensor in tensors]).numpy()


def published_ids(folder, start=()):
    ids = hf.AutoTokenizer.from_pretrained(folder)(ESSAY).input_ids
    return [[*start, *ids[:n]] for n in (3, 150)]


@pytest.mark.parametrize("name", ENCODERS)
@pytest.mark.parametrize("kind", [hf.AutoModel, hf.AutoModelForMaskedLM])
def test_states(name, kind):
    model, ids = random_models.encoder(name, kind), random_models.ids(LENGTHS)
    expected = reference.states(model, ids).detach().numpy()
    assert np.abs(probes.Transformer(Path("model")).states(ids) - expected).max() < 1e-4


def test_deberta_with_the_published_distances_and_file():
    sizes = SIZES | {"max_position_embeddings": 512, "hidden_size": 128, "num_attention_heads": 2}
    model = randomised(hf.DebertaV2Model(hf.DebertaV2Config(**sizes, **V3, position_buckets=256)))
    Path("model/model.safetensors").unlink()
    halves = {f"deberta.{name}": values.half() for name, values in model.state_dict().items()}
    torch.save(halves, "model/pytorch_model.bin")
    ids = random_models.ids([512, 300])
    expected = reference.states(model.half().float(), ids).detach().numpy()
    assert np.abs(probes.Transformer(Path("model")).states(ids) - expected).max() < 5e-4


@pytest.mark.parametrize("name", ENCODERS)
@pytest.mark.parametrize("frozen", [0, 1])
def test_gradients_and_three_steps_of_adamw(name, frozen):
    model, ids = random_models.encoder(name), random_models.ids(LENGTHS)
    slopes = np.random.default_rng(1).normal(size=(sum(LENGTHS), 60)).astype(np.float32)
    _, gradients, values = probes.Transformer(Path("model")).learn(ids, slopes, frozen, steps=3)
    tuned = reference.tuned_parameters(model, frozen)
    optimiser = torch.optim.AdamW(tuned, lr=1e-3)
    for step in range(3):
        optimiser.zero_grad()
        (reference.states(model, ids) * torch.tensor(slopes)).sum().backward()
        if step == 0:
            expected = flat(tensor.grad for tensor in tuned)
        torch.nn.utils.clip_grad_norm_(tuned, 1)
        optimiser.step()
    assert np.abs(gradients - expected).max() < 1e-4 * np.abs(expected).max()
    assert np.linalg.norm(gradients - expected) < 1e-4 * np.linalg.norm(expected)
    # Adam magnifies the rounding of gradients that are nothing, such as the keys' biases.
    errors = np.abs(values - flat(tuned))
    assert np.quantile(errors[np.abs(expected) > 1e-3], 0.999) < 1e-5
    assert errors[expected == 0].max(initial=0) < 1e-5


@pytest.mark.parametrize("name", [reference.ROBERTA, reference.BERT])
def test_published_encoders(name):
    folder = reference.pulled(name)
    model, ids = hf.AutoModel.from_pretrained(folder), published_ids(folder)
    expected = reference.states(model, ids)
    slopes = np.random.default_rng(1).normal(size=expected.shape).astype(np.float32)
    (expected * torch.tensor(slopes)).sum().backward()
    expected = expected.detach().numpy()
    assert np.abs(probes.Transformer(folder).states(ids) - expected).max() < 1e-3
    rough = probes.Transformer(folder, "int8").states(ids)
    assert np.linalg.norm(rough - expected) < 0.1 * np.linalg.norm(expected - expected.mean(0))
    wanted = flat(tensor.grad for tensor in reference.tuned_parameters(model, 0))
    _, gradients, _ = probes.Transformer(folder).learn(ids, slopes)
    assert np.linalg.norm(gradients - wanted) < 1e-3 * np.linalg.norm(wanted)


def compare_predictions(model, folder, ids, precision):
    with torch.no_grad():
        each = [reference.predictions(model, one, model) for one in ids]
    ours = probes.Transformer(folder, precision).predictions(ids)
    names = ("log_probability", "entropy", "variance", "rank")
    return {name: ours[name] - flat(found[name] for found in each) for name in names}


def test_a_small_gpt2():
    model, ids = random_models.decoder(), random_models.ids(LENGTHS[1:])
    for errors in compare_predictions(model, Path("model"), ids, "fp32").values():
        assert np.abs(errors).max() < 1e-4


@pytest.mark.parametrize("name", [reference.GPT2, reference.DISTILGPT2])
def test_published_language_models(name, monkeypatch):
    folder = reference.pulled(name)
    model, ids = hf.AutoModelForCausalLM.from_pretrained(folder), published_ids(folder, [50256])
    errors = compare_predictions(model, folder, ids, "fp32")
    assert np.abs(errors["log_probability"]).max() < 1e-3
    assert np.abs(errors["entropy"]).max() < 1e-3
    assert np.abs(errors["variance"]).max() < 5e-3
    assert np.mean(errors["rank"] == 0) > 0.98
    for instructions in ("ALL", "SSE41"):
        monkeypatch.setenv("DNNL_MAX_CPU_ISA", instructions)
        errors = compare_predictions(model, folder, ids, "int8")["log_probability"]
        assert np.abs(errors).mean() < 0.1
        assert abs(errors.mean()) < 0.03
