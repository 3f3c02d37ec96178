"""A huge row takes memory while it is in hand, and then neither it nor those behind it do."""

import re
import subprocess
import threading
from pathlib import Path

import pytest

from support import ESSAY, HLD, as_lines

SMALL = as_lines([{"text": "A row."}]).encode()
HUGE = as_lines([{"text": ESSAY * (20_000_000 // len(ESSAY))}]).encode()

pytestmark = pytest.mark.skipif(
    re.search(rb"lib[at]san", HLD.read_bytes()) is not None, reason="sanitizers keep freed memory"
)


def megabytes_for(rows):
    """At the peak, and once all rows are answered. The results must come in order."""
    call, pipe = [HLD, "detect", "--quiet", "--format=csv", "--threads=8"], subprocess.PIPE
    with subprocess.Popen(call, stdin=pipe, stdout=pipe) as process:
        feeder = threading.Thread(
            target=lambda: process.stdin.write(rows) and process.stdin.flush()
        )
        feeder.start()
        process.stdout.readline()
        for number in range(1, rows.count(b"\n") + 1):
            assert process.stdout.readline().partition(b",")[0].endswith(b":%d" % number)
        feeder.join()
        status = Path(f"/proc/{process.pid}/status").read_text()
    assert process.returncode == 0
    return [int(re.search(rf"{name}:\s*(\d+)", status)[1]) / 1000 for name in ("VmHWM", "VmRSS")]


def test_one_ahead_of_a_million_small_ones():
    alone, _ = megabytes_for(HUGE + SMALL)
    peak, _ = megabytes_for(HUGE + SMALL * 1_000_000)
    assert peak < alone + 70


def test_its_memory_is_given_back():
    peak, at_the_end = megabytes_for(HUGE + SMALL * 10_000)
    assert at_the_end < peak - 80
