"""hld and huggingface_hub share their downloads. Both run against the mock of the hub."""

import contextlib
import subprocess
import sys

import pytest
from huggingface_hub import scan_cache_dir

from mock_hub import NAME, NEEDED, UNNEEDED, Hub
from support import HLD

OURS = [HLD, "pull", NAME]
THEIRS = [
    sys.executable,
    "-c",
    f"from huggingface_hub import snapshot_download; print(snapshot_download({NAME!r}))",
]


@pytest.mark.parametrize(
    ("first", "second", "left"),
    [(OURS, THEIRS, UNNEEDED), (THEIRS, OURS, {})],
    ids=["ours", "theirs"],
)
def test_neither_fetches_what_the_other_has(tmp_path, first, second, left):
    with contextlib.closing(Hub(tmp_path)) as hub:
        environment = hub.environment | {"HF_HUB_DISABLE_TELEMETRY": "1"}
        for command in (first, second):
            hub.fetched()
            assert (
                subprocess.check_output(command, env=environment, text=True) == f"{hub.snapshot}\n"
            )
        assert set(hub.fetched()) == set(left)
    report = scan_cache_dir(hub.cache)
    assert report.warnings == []
    assert [(repo.repo_id, repo.nb_files, set(repo.refs)) for repo in report.repos] == [
        (NAME, len(NEEDED | UNNEEDED), {"main"})
    ]
