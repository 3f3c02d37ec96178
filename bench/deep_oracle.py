"""A deep model's encoder level on PyTorch, from the model's file and its documentation."""

from pathlib import Path

import numpy as np
import torch
import transformers as hf

import torch_models
from model_file import sections

ROOM, BLOCK = 126, 64


class Reader:
    def __init__(self, model: Path) -> None:
        file = sections(model)
        folder = torch_models.pulled(file["encoder.source"].tobytes()[:-1].decode())
        self.subwords = hf.AutoTokenizer.from_pretrained(folder)
        self.encoder = hf.AutoModel.from_pretrained(folder)
        self.encoder.pooler = None
        tuned = file["reader.tuned"]
        weights = tuned * np.repeat(file["reader.scales"], BLOCK)[: len(tuned)]
        frozen = int(file["reader.frozen-layers"][0])
        parameters = torch_models.tuned_parameters(self.encoder, frozen)
        torch.nn.utils.vector_to_parameters(torch.tensor(weights), parameters)
        self.head = torch.tensor(file["reader.head"])

    def log_odds(self, passage: str) -> float:
        """The windows go in one batch. They differ by a subword at most, so little is padding."""
        ids = self.subwords(passage, add_special_tokens=False, verbose=False)["input_ids"]
        windows = list(map(torch.tensor, torch_models.windows(self.subwords, ids, ROOM)))
        batch = torch.nn.utils.rnn.pad_sequence(windows, batch_first=True, padding_value=-1)
        with torch.inference_mode():
            states = self.encoder(batch.clamp(min=0), attention_mask=batch >= 0).last_hidden_state
        kept = torch.cat([rows[1 : len(w) - 1] for rows, w in zip(states, windows, strict=True)])
        return float(kept.mean(0) @ self.head[:-1] + self.head[-1])
