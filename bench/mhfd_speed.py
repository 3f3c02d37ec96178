"""MHFD's scoring, encoder and training step beside PyTorch and ONNX Runtime, and its Table 5.

The sides take turns, and each one's best round counts, since other work may share the processor.
"""

import os
import random
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
import transformers as hf
import xxhash
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

import hc3
import probes
import torch_models
from corpus import Row
from harness import print_table
from hld_parity import cleaned
from hld_speed import CORES
from mhfd_oracle import Oracle
from mhfd_tables import ABLATIONS, FROZEN
from turns import Timer, best_of, detect_timers, seconds

SCORED_TEXTS, ENCODED_TEXTS, BATCH = 32, 12, 16
DROPOUT = 0.1


def in_fp32(model: Path) -> Path:
    """A copy that differs in its precision alone."""
    data = bytearray(model.read_bytes())
    entry = b"int8\0".ljust(64, b"\0")
    assert data.count(entry) == 3
    data = data.replace(entry, b"fp32\0".ljust(64, b"\0"))
    data[24:32] = xxhash.xxh3_64_intdigest(data[32:]).to_bytes(8, "little")
    (hc3.FOLDER / "fp32.hld").write_bytes(data)
    return hc3.FOLDER / "fp32.hld"


def compare_scoring(rows: list[Row]) -> None:
    model = hc3.trained(hc3.TUNED["MHFD"], hc3.split()[0])
    oracle = Oracle(model)

    def theirs(at_once: int) -> float:
        torch.set_num_threads(CORES // at_once)
        with ThreadPoolExecutor(at_once) as pool:
            scores = pool.map(lambda row: oracle.fuse(oracle.features(row["sentences"])), rows)
            return seconds(list, scores)

    timers: dict[str, Timer] = {
        "PyTorch and spaCy, fp32, two threads on a text": partial(theirs, 1),
        "PyTorch and spaCy, fp32, a text on each thread": partial(theirs, CORES),
    }
    ours = {"hld, int8": model, "hld, fp32": in_fp32(model)}
    for name, path in ours.items():
        timers |= detect_timers(name, rows, {}, f"--model={path}")
    found = best_of(timers)
    for name in ours:
        found[name] -= found.pop(f"{name} start")
    words = sum(len(row["text"].split()) for row in rows) / len(rows)
    print_table(
        f"Scoring {len(rows)} texts of {words:.0f} words on {CORES} cores",
        ["", "ms a text", "Times hld's in int8"],
        [
            [name, f"{1000 * s / len(rows):.0f}", f"{s / found['hld, int8']:.2f}"]
            for name, s in found.items()
        ],
    )


def exported(model: Any) -> dict[str, Path]:
    """Without VNNI, ONNX Runtime's int8 needs `reduce_range` not to saturate."""
    paths = {precision: hc3.FOLDER / f"encoder-{precision}.onnx" for precision in ("fp32", "int8")}
    if not paths["int8"].exists():
        shapes = [{1: torch.export.Dim("length", max=512)}]
        example = (torch.arange(5, 25)[None],)
        torch.onnx.export(model, example, paths["fp32"], dynamic_shapes=shapes, verbose=False)
        fused = optimize_model(str(paths["fp32"]), "bert", opt_level=0)
        print("ONNX Runtime fused:", fused.get_fused_operator_statistics())
        fused.save_model_to_file(str(paths["fp32"]))
        quantize_dynamic(paths["fp32"], paths["int8"], per_channel=True, reduce_range=True)
    return paths


def compare_encoders(folder: Path, ids: list[list[int]]) -> None:
    model = hf.AutoModel.from_pretrained(folder, add_pooling_layer=False)
    with torch.inference_mode():
        exact = torch_models.states(model, ids).numpy()
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    errors, timers = {}, {}

    def note_error(name: str, states: Any) -> None:
        errors[name] = np.linalg.norm(states - exact) / np.linalg.norm(exact - exact.mean(0))

    def theirs(name: str, session: Any) -> float:
        start, key = time.thread_time(), session.get_inputs()[0].name
        states = [session.run(None, {key: np.array([one])})[0][0] for one in ids]
        taken = time.thread_time() - start
        note_error(name, np.concatenate(states))
        return taken

    def ours(name: str, probe: probes.Transformer) -> float:
        note_error(name, probe.states(ids))
        return sum(probe.seconds)

    for precision, path in exported(model).items():
        name, session = f"ONNX Runtime, {precision}", onnxruntime.InferenceSession(path, settings)
        timers[name] = partial(theirs, name, session)
        name = f"hld, {precision}"
        timers[name] = partial(ours, name, probes.Transformer(folder, precision))
    found = best_of(dict(timers))
    print_table(
        f"The encoder on one core, on {len(ids)} texts",
        ["", "Subwords a second", "Times hld's time", "Error"],
        [
            [
                name,
                f"{len(exact) / s:,.0f}",
                f"{s / found['hld, ' + name[-4:]]:.2f}",
                f"{100 * errors[name]:.1f}%",
            ]
            for name, s in found.items()
        ],
    )


def compare_steps(folder: Path, batches: dict[str, list[list[int]]]) -> None:
    """Every parameter is tuned. The second step counts, since the first finds its memory."""
    torch.set_num_threads(CORES)
    model = hf.AutoModel.from_pretrained(folder, add_pooling_layer=False).train()
    optimiser = torch.optim.AdamW(model.parameters(), lr=2e-5, fused=True)

    def step(ids: Sequence[list[int]]) -> None:
        padding = model.config.pad_token_id
        padded = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, ids)), True, padding)
        optimiser.zero_grad()
        model(padded, attention_mask=padded != padding).last_hidden_state.mean().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()

    def ours(ids: list[list[int]]) -> float:
        probe, shape = probes.Transformer(folder), (sum(map(len, ids)), model.config.hidden_size)
        probe.learn(ids, np.full(shape, 1e-3, np.float32), steps=2, dropout=DROPOUT)
        return probe.seconds[1]

    table = []
    for name, ids in batches.items():
        step(ids)
        theirs, own = seconds(step, ids), ours(ids)
        table.append([name, f"{theirs:.1f}", f"{own:.1f}", f"{theirs / own:.2f}"])
    title = f"Seconds for a step of {BATCH} texts through the whole encoder, on {CORES} cores"
    print_table(title, ["", "PyTorch", "hld", "PyTorch / hld"], table)


def costs(rows: list[Row]) -> None:
    training = hc3.split()[0]
    options = {name: FROZEN + ABLATIONS[name] for name in list(ABLATIONS)[:3]}
    options = {name: hc3.TUNED[name] for name in ("BERT detector", "MHFD")} | options
    models = {name: hc3.trained(chosen, training) for name, chosen in options.items()}
    peaks: dict[str, float] = {}
    found = {}
    for name, model in models.items():
        start, whole = best_of(detect_timers(name, rows, peaks, f"--model={model}")).values()
        found[name] = (whole - start) / len(rows), start, peaks[name]
    plain = found["BERT detector"][0]
    print_table(
        f"Table 5: hld's costs on {CORES} cores",
        ["", "ms a text", "Times BERT", "Seconds to start", "Peak MB"],
        [
            [name, f"{1000 * each:.0f}", f"{each / plain:.2f}", f"{start:.1f}", f"{megabytes:.0f}"]
            for name, (each, start, megabytes) in found.items()
        ],
    )


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    tested = [row for row in cleaned(hc3.split()[1]) if len(row["text"].split()) < 450]
    rows = random.Random(0).sample(tested, SCORED_TEXTS)
    folder = torch_models.pulled(torch_models.ROBERTA)
    subwords = hf.AutoTokenizer.from_pretrained(folder)
    ids = subwords([row["text"] for row in rows], truncation=True).input_ids
    compare_scoring(rows)
    compare_encoders(folder, ids[:ENCODED_TEXTS])
    even = [one[:96] for one in ids if len(one) >= 96][:BATCH]
    compare_steps(folder, {"As they come": ids[:BATCH], "All of 96 subwords": even})
    costs(rows)


if __name__ == "__main__":
    main()
