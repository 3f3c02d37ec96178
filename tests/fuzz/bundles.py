"""Inputs that hold several named things; bundle.h describes them."""

from pathlib import Path

# Model-written.
TEXT = (
    "\"Don't,\" she said (e.g. at 3.5%)... It's well-known:  see a.org/x :) \n\n"
    "Caf\u00e9 e\u0301 \u4f60\u597d \U0001f600 [MASK] <|endoftext|> of the ab bb\t."
)


def bundle(entries):
    return b"".join(
        f"\n==entry==> {name}\n".encode() + (value.encode() if isinstance(value, str) else value)
        for name, value in entries.items()
    )


def files_of(folder, place="in"):
    paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    return {f"{place}/{path.relative_to(folder)}": path.read_bytes() for path in paths}
