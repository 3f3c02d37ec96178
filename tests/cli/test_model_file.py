"""A damaged model file is refused, and even one with a forged digest cannot crash the reader."""

import random
import struct
from pathlib import Path

import pytest
import xxhash

from support import ESSAY, ROOT, detect, run

SHIPPED = ROOT / "models" / "en-fast.hld"
HEADER, ENTRY = struct.Struct("<8sQQQQ"), struct.Struct("<56sQQQ")
ITEM_SIZES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 4}


def read_sections(data):
    """By docs/model-file.md alone."""
    magic, version, length, digest, count = HEADER.unpack_from(data)
    assert (magic, version, length) == (b"\x89HLD\r\n\x1a\n", 1, len(data))
    assert digest == xxhash.xxh3_64_intdigest(data[32:])
    entries = ENTRY.iter_unpack(data[HEADER.size : HEADER.size + count * ENTRY.size])
    return {
        name.rstrip(b"\0").decode(): (kind, data[offset : offset + n * ITEM_SIZES[kind]])
        for name, kind, offset, n in entries
    }


def sealed(data):
    return (
        data[:16] + struct.pack("<QQ", len(data), xxhash.xxh3_64_intdigest(data[32:])) + data[32:]
    )


def build(sections):
    offset = -(-(HEADER.size + len(sections) * ENTRY.size) // 64) * 64
    table, body = HEADER.pack(b"\x89HLD\r\n\x1a\n", 1, 0, 0, len(sections)), b""
    for name, (kind, items) in sections.items():
        table += ENTRY.pack(name.encode(), kind, offset + len(body), len(items) // ITEM_SIZES[kind])
        body += items + bytes(-len(items) % 64)
    return sealed(table.ljust(offset, b"\0") + body)


@pytest.fixture(scope="module")
def sections():
    """The shipped model's, with its tables cut down so that forging many files is quick."""
    sizes = {"rows": 64 * 4, "weights": 2 * 64, "words": 12 * 16}
    return {
        name: (kind, items[: sizes.get(name.split(".")[-1])])
        for name, (kind, items) in read_sections(SHIPPED.read_bytes()).items()
    }


def try_model(data, status=2):
    Path("m.hld").write_bytes(data)
    return run(
        "detect", "--model=m.hld", "--explain", "--format=jsonl", stdin=ESSAY * 3, status=status
    )


def test_the_shipped_model_is_small_and_is_the_default():
    assert SHIPPED.stat().st_size <= 16_000_000
    assert detect(stdin=ESSAY) == detect("--model", SHIPPED, stdin=ESSAY)
    assert detect(stdin=ESSAY) == detect("--model", "en-fast", stdin=ESSAY)


def test_a_model_of_format_1_scores_as_it_always_has():
    """The file and these figures never change: they stand for every model that users have saved."""
    text = (
        ESSAY * 4
        + "\n\n1. **Caf\u00e9** d\u0435c\u200bay: Dr. O'Neill isn't at www.a.org, x_y 3.5%!"
    )
    (result,) = detect("--model", ROOT / "tests" / "models" / "fast-format-1.hld", stdin=text)
    levels = {
        "word": 0.09744182501903004,
        "pos": 0.11990414144873804,
        "dep": 0.7222327570182259,
        "semantic": 0.3477736572733015,
    }
    assert result["levels"] == pytest.approx(levels, rel=1e-12)  # Sums may change their order.


def test_damage_is_named(sections):
    data = build(sections)
    try_model(data, status=0)
    assert "not an hld model" in try_model(b"").err
    assert "not an hld model" in try_model(ESSAY.encode()).err
    assert "not an hld model" in run("info", ".", status=2).err
    assert f"has {len(data) - 1} bytes, not {len(data)}" in try_model(data[:-1]).err
    assert "digest is wrong" in try_model(data[:-99] + b"\x55" + data[-98:]).err
    assert "upgrade hld" in try_model(data[:8] + b"\x02" + data[9:]).err


@pytest.mark.parametrize(
    ("name", "kind", "items", "reason"),
    [
        ("word.weights", 2, bytes(6), "word.weights"),
        ("word.weights", 3, bytes(8), "word.weights"),
        ("word.unit", 5, struct.pack("<d", float("nan")), "word.unit"),
        ("word.templates", 1, b"form[99]\0", "upgrade hld"),
        ("word.kind", 1, b"trees\0", "upgrade hld"),
        ("word.kind", 1, b"unterminated", "table of sections"),
        ("combiner.weights", 5, bytes(8), "combiner.weights"),
        ("calibration.lengths", 5, b"", "calibration.lengths"),
        ("model.levels", 1, b"word " * 9 + b"\0", "model.levels"),
        ("model.name", 1, b"\x1b[2J\0", "model.name"),
    ],
    ids=range(10),
)
def test_inconsistent_sections_are_refused(sections, name, kind, items, reason):
    assert reason in try_model(build(sections | {name: (kind, items)})).err


@pytest.mark.parametrize("annotators", [b"", b"discourse", b"tagger", b"vectors discourse tagger"])
def test_missing_annotators_do_not_crash(sections, annotators):
    try_model(build(sections | {"model.annotators": (1, annotators + b"\0")}), status=(0, 2))


def test_forged_files_do_not_crash(sections):
    rng = random.Random(0)
    data = build(sections)
    statuses = set()
    for _ in range(200):
        forged = bytearray(data)
        for _ in range(rng.choice([1, 3, 10])):
            forged[rng.randrange(32, len(data))] = rng.choice([0, 1, 127, 255, rng.randrange(256)])
        statuses.add(try_model(sealed(bytes(forged)), status=(0, 2)).returncode)
    assert statuses == {0, 2}
