"""A model of each method, with its hashed tables cut down and with tiny pretrained parts."""

from pathlib import Path

from bundles import TEXT, bundle, files_of
from tiny_parts import write_encoder, write_lm, write_pipeline

from cli.test_model_file import build, read_sections
from support import ESSAY, ROOT, made_up_rows, run, write_rows

TABLE_BYTES = {"rows": 64 * 2, "weights": 2 * 64, "words": 12 * 4}
HLD = "--method=hld --trials=1 --order=2 --smoothing=0.1 --context-words=4 --stride=8 --lists=2"
TRAINED = [
    f"{HLD} --kernel=joint --encoder=encoder --syntax=syntax",
    f"{HLD} --levels=pos,dep --tagger=en-fast",
    "--method=mhfd --epochs=1 --adapter=2 --encoder=encoder --syntax=syntax --lm=lm",
    "--method=binoculars --lm=lm --observer=lm",
    "--method=deep --subwords=1000 --freeze=0 --encoder=encoder",
]


def small_sections(path):
    """With no digests of its parts, a model takes them however they are changed."""
    return {
        name: (kind, items[: TABLE_BYTES.get(name.split(".")[-1])])
        for name, (kind, items) in read_sections(Path(path).read_bytes()).items()
        if not name.endswith(".digest")
    }


def as_entries(sections):
    return {
        f"{kind}{name}": items[:-1] if kind == 1 else items
        for name, (kind, items) in sections.items()
    }


def seeds():
    english = small_sections(ROOT / "models" / "en-fast.hld")
    chinese = (ROOT / "examples" / "zuowen.txt").read_text(encoding="utf-8")
    yield build(english)
    yield bundle(as_entries(english) | {"text": TEXT})
    yield bundle(as_entries(english) | {"text": ESSAY * 5})
    yield bundle(as_entries(small_sections(ROOT / "models" / "zh-fast.hld")) | {"text": chinese})

    folders = [write_encoder("encoder"), write_lm("lm"), write_pipeline("syntax")]
    rows = [row | {"source": f"s{i // 20}"} for i, row in enumerate(made_up_rows(100, lean=0.7))]
    write_rows("rows.jsonl", [row | {"text": row["text"][:60]} for row in rows])
    for options in TRAINED:
        run("train", *options.split(), "--cache-size=0", "--output=m.hld", "rows.jsonl")
        entries = as_entries(small_sections("m.hld")) | {"text": TEXT}
        for folder in folders:
            if f"--{folder}=" in options:
                entries |= files_of(folder, f"in/{folder}")
        yield bundle(entries)
    yield bundle(entries | {"cascade": "yes"})
