"""The package as users install it: into a new environment, outside the checkout."""

import json
import os
import re
import subprocess
import sys
import zipfile
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support import ESSAY, ROOT, detect

OFFLINE = ROOT / "scripts" / "offline"
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
GLIBC = {"libc", "libdl", "libm", "libpthread", "libresolv", "librt"}
MANYLINUX_LIBRARIES = GLIBC | {"libgcc_s", "libstdc++", "libz", "libexpat"}


def call(*command, check=True, **environment):
    done = subprocess.run(
        command,
        env=ENVIRONMENT | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert (done.returncode == 0) == check, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    (path,) = folder.iterdir()
    return path


def check_the_server():
    command = ["new/bin/hld", "serve", "--quiet", "--port=0"]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        try:
            connection = HTTPConnection("127.0.0.1", urlsplit(server.stdout.readline()).port)
            connection.request("GET", "/v1/models")
            assert b"en-fast@" in connection.getresponse().read()
        finally:
            server.terminate()


def check_installation(requirement):
    call(sys.executable, "-m", "venv", "new")
    call("new/bin/pip", "install", requirement)
    Path("essay.txt").write_text(ESSAY)
    expected = detect(stdin=ESSAY)[0]["score"]
    code = "import hld; print(hld.Detector().score([open('essay.txt').read()])[0])"
    assert float(call(OFFLINE, "new/bin/python", "-c", code)) == expected
    line = call(OFFLINE, "new/bin/hld", "detect", "--quiet", "--format=jsonl", "essay.txt")
    assert json.loads(line)["score"] == expected
    assert str(Path("new").resolve()) in call("new/bin/hld", "info")
    # Only libhld-pretrained knows what a spaCy folder should hold.
    assert "meta.json" in call(
        "new/bin/hld", "annotate", "--syntax=./new", "essay.txt", check=False
    )
    check_the_server()


def loaded_libraries():
    """Where the loader finds what the installed programs and libraries need."""
    files = filter(Path.is_file, Path("new").glob("lib/*/site-packages/hld/**/*"))
    listing = call("ldd", *(path for path in files if path.read_bytes().startswith(b"\x7fELF")))
    assert "not found" not in listing
    return {Path(path).resolve() for path in re.findall(r"=> (\S+)", listing)}


def test_from_a_wheel(wheel):
    check_installation(wheel)
    assert not any(path.is_relative_to(ROOT) for path in loaded_libraries())


def test_from_a_wheel_that_holds_the_system_libraries(wheel):
    """As docs/scale.md has it."""
    tools = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    call(sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", "whole", wheel, PATH=tools)
    check_installation(*Path("whole").iterdir())
    outside = {path for path in loaded_libraries() if not path.is_relative_to(Path.cwd())}
    assert {path.name.split(".")[0] for path in outside} <= MANYLINUX_LIBRARIES


def test_from_a_git_url():
    """This installs the last commit, without changes since."""
    check_installation(f"git+{ROOT.as_uri()}")


def test_the_wheel_holds_each_part_once(wheel):
    assert "-cp311-abi3-" in wheel.name
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"hld"}
    assert {"hld/py.typed", "hld/_native.pyi", "hld/bin/hld"} <= set(names)
    assert {name.removeprefix("hld/lib/") for name in names if name.startswith("hld/lib/")} == {
        "libhld.so.0",
        "libhld-pretrained.so.0",
        "hld-serve",
        *(f"hld-models/{path.name}" for path in (ROOT / "models").iterdir()),
    }


def test_a_build_without_the_libraries_names_their_packages():
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT]
    output = call(*pip, check=False, PKG_CONFIG_LIBDIR="/nowhere")
    (advice,) = [line.split() for line in output.splitlines() if "apt-get install" in line]
    assert {"python3-dev", "libicu-dev", "libzstd-dev"} <= set(advice)
