"""`hld serve` under wrk, one text a request, beside the command on one thread."""

import argparse
import json
import re
import statistics
import subprocess
import time
from pathlib import Path

import corpus
from corpus import Row
from harness import HLD, WORK, print_table
from speed import RUNS, detect_command, seconds

CONNECTIONS = 64
SCRIPT = Path(__file__).with_suffix(".lua")


def resident_megabytes(pid: int) -> float:
    found = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert found
    return int(found[1]) / 1000


def load(bodies: Path, duration: int) -> tuple[Row, list[float]]:
    """wrk's summary, and the server's memory after each second. They share the machine."""
    serve = [str(HLD), "serve", "--quiet", "--port=0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().strip() + "v1/detect"
            wrk = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{duration}", f"-s{SCRIPT}", url]
            with subprocess.Popen([*wrk, "--", bodies], stdout=subprocess.PIPE) as client:
                memory = []
                for _ in range(duration - 1):
                    time.sleep(1)
                    memory.append(resident_megabytes(server.pid))
                return json.loads(client.communicate()[0].splitlines()[-1]), memory
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    duration = parser.parse_args().seconds

    texts = [row["text"] for row in corpus.rows("detectrl/test")]
    bodies = WORK / "bodies.jsonl"
    corpus.write(bodies, ({"text": text} for text in texts))
    command = len(texts) / statistics.median(
        seconds(detect_command(1, bodies)) for _ in range(RUNS)
    )
    summary, memory = load(bodies, duration)
    served = summary["requests"] / summary["seconds"]
    words = sum(len(text.split()) for text in texts) / len(texts)
    warm = len(memory) // 6
    figures = {
        "Command, one thread": f"{command:,.0f} texts a second",
        "Server": f"{served:,.0f} texts a second, {served / command:.2f} of the command's",
        "Latency": f"{summary['median_ms']:.1f} ms median, {summary['p99_ms']:.1f} ms at 99%",
        "Errors": f"{summary['errors']} in {summary['requests']:,} requests",
        "Memory": f"{memory[warm]:.1f} MB after {warm + 1} s, {memory[-1]:.1f} MB at the end",
    }
    title = f"{CONNECTIONS} connections for {duration} s, texts of {words:.0f} words"
    print_table(title, ["Measure", "Result"], figures.items())


if __name__ == "__main__":
    main()
