"""The transformers' passes on one core, beside the peak of oneDNN's products in the same run.

Only the operations of products count, two for each multiplication, and of a language model's
attention only the half that it needs. Times are the processor's, and the best window's counts.
"""

import json
import random
import subprocess
from pathlib import Path

import probes
from harness import hld, print_table

WINDOWS = [
    (probes.ENCODER, 128, 20),
    ("FacebookAI/roberta-base", 300, 4),
    ("openai-community/gpt2", 300, 4),
]
PRECISIONS = ["fp32", "int8"]


def peaks() -> list[float]:
    done = subprocess.run([probes.FOLDER / "probe_peak"], check=True, capture_output=True)
    return [float(word) for word in done.stdout.split()]


def rates(name: str, length: int, count: int) -> list[float]:
    folder = Path(hld("pull", "--quiet", name).strip())
    config = json.loads((folder / "config.json").read_text())
    rng, decodes = random.Random(0), config["model_type"] == "gpt2"
    ids = [rng.choices(range(config["vocab_size"]), k=length + decodes) for _ in range(count)]
    if decodes:
        width = config["n_embd"]
        per_subword = width * (config["n_layer"] * (12 * width + length) + config["vocab_size"])
    else:
        width, inner = config["hidden_size"], config["intermediate_size"]
        per_subword = width * config["num_hidden_layers"] * (4 * width + 2 * inner + 2 * length)
    found = []
    for precision in PRECISIONS:
        probe = probes.Transformer(folder, precision)
        (probe.predictions if decodes else probe.states)(ids)
        found.append(2e-9 * per_subword * length / min(probe.seconds))
    return found


def main() -> None:
    before = peaks()
    found = {f"{name}, {length} subwords": rates(name, length, n) for name, length, n in WINDOWS}
    peak = list(map(max, before, peaks()))
    table = [
        [name, *(f"{rate:.0f} ({rate / most:.0%})" for rate, most in zip(own, peak, strict=True))]
        for name, own in ({"oneDNN's peak": peak} | found).items()
    ]
    print_table("Billions of operations a second on one core", ["", *PRECISIONS], table)


if __name__ == "__main__":
    main()
