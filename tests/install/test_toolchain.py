"""The scripts that set up a build, on a path that holds only stand-ins and plain tools."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support import ROOT

PLAIN_TOOLS = "awk dirname env grep head ln ls mkdir realpath rm sort tr"


@pytest.fixture(autouse=True)
def _plain_path():
    Path("path").mkdir()
    for tool in PLAIN_TOOLS.split():
        Path("path", tool).symlink_to(shutil.which(tool))


def stand_in(name, script):
    Path("path", name).write_text(f"#!/bin/sh\n{script}\n")
    Path("path", name).chmod(0o755)


def call(script, *arguments, status=0):
    done = subprocess.run(
        [ROOT / "scripts" / script, *arguments],
        env={"PATH": str(Path("path").resolve())},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("cmake", ["4.4.0", "4.10.1"])
def test_a_toolchain_that_will_do_is_left_alone(cmake):
    stand_in("cc", "echo 16")
    stand_in("cmake", f"echo cmake version {cmake}")
    assert call("need-toolchain", "tools") == ""
    assert list(Path("tools/bin").iterdir()) == []


def test_gcc_16_stands_in_for_an_older_default():
    stand_in("cc", "echo 9.4.0")
    stand_in("gcc-16", "echo 16")
    stand_in("cmake", "echo cmake version 4.4.4")
    call("need-toolchain", "tools")
    assert Path("tools/bin/cc").samefile("path/gcc-16")


def test_with_no_way_to_gcc_16_it_says_what_to_do():
    stand_in("cc", "echo 14.2.0")
    assert "Name one in CC, or install micromamba" in call("need-toolchain", "tools", status=1)


def test_only_missing_packages_are_installed():
    stand_in("id", "echo 0")
    stand_in("dpkg", "echo amd64")
    stand_in("apt-get", 'echo "$@"')
    stand_in(
        "dpkg-query",
        """echo 'installed amd64 new-name old-name (= 7), alias
installed all script
installed arm64 foreign
config-files amd64 removed'""",
    )
    there = ["new-name", "old-name", "alias", "script", "foreign:arm64"]
    assert call("need-packages", *there) == ""
    output = call("need-packages", *there, "foreign", "removed", "new")
    assert output.endswith("--no-remove foreign removed new\n")


def test_a_folder_of_other_files_is_not_made_into_a_root():
    Path("work/hld").mkdir(parents=True)
    assert "name another" in call("in-root", "work", "true", status=1)
    assert list(Path("work").rglob("*")) == [Path("work/hld")]
