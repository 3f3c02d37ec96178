"""Small models of each architecture with random weights, saved as `model` by `transformers`."""

import numpy as np
import torch
import transformers as hf

SIZES = {"vocab_size": 90, "hidden_size": 60, "intermediate_size": 70, "num_attention_heads": 3}
SIZES |= {"num_hidden_layers": 3, "max_position_embeddings": 130}
V3 = {"relative_attention": True, "share_att_key": True, "norm_rel_ebd": "layer_norm"}
V3 |= {"pos_att_type": "p2c|c2p", "position_biased_input": False, "max_relative_positions": -1}
ENCODERS = {
    "bert": hf.BertConfig(**SIZES),
    "roberta": hf.RobertaConfig(**SIZES, type_vocab_size=1),
    "deberta": hf.DebertaV2Config(**SIZES, **V3, position_buckets=16),
    "deberta with positions": hf.DebertaV2Config(
        **SIZES, **V3 | {"position_biased_input": True}, position_buckets=64
    ),
}


def randomised(model, spread=0.2):
    torch.manual_seed(0)
    for values in model.parameters():
        torch.nn.init.normal_(values, std=spread)
    for module in model.modules():
        if isinstance(module, torch.nn.LayerNorm):
            torch.nn.init.normal_(module.weight, mean=1, std=spread)
    model.save_pretrained("model")
    return model.eval()


def encoder(name, kind=hf.AutoModel):
    return randomised(kind.from_config(ENCODERS[name])).base_model


def decoder():
    config = hf.GPT2Config(vocab_size=90, n_embd=60, n_head=3, n_layer=2, n_positions=127)
    return randomised(hf.GPT2LMHeadModel(config))


def ids(lengths):
    rng = np.random.default_rng(0)
    return [rng.integers(2, SIZES["vocab_size"], length).tolist() for length in lengths]
