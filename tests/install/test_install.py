"""The installed library, from outside the checkout, and the README's examples."""

import json
import os
import re
import shutil
from pathlib import Path

from terminal import shell

from support import ESSAY, HLD, ROOT, detect, made_up_rows, write_rows


def test_the_installed_command_finds_its_own_model(prefix):
    assert str(prefix) in shell(f"{prefix}/bin/hld info | grep ^file")


def test_no_library_is_loaded_from_the_current_folder(prefix):
    for name in ("libc.so.6", "libz.so.1", "libcurl.so.4"):
        Path(name).write_text("A submission that is named like a library.")
    for command in (HLD, prefix / "bin" / "hld"):
        assert "nothing" in shell(f"{command} serve --model=nothing 2>&1 || [ $? = 2 ]")
        assert "hld pull no/thing" in shell(f"{command} annotate --syntax=no/thing 2>&1 <<<A || :")


def build_and_run(prefix, source, argument):
    (library,) = prefix.rglob("libhld.so")
    return shell(
        f"cc -std=c11 -Wall -Werror {source} $(pkg-config --cflags --libs hld) &&"
        './a.out "$ARGUMENT"',
        PKG_CONFIG_PATH=str(library.parent / "pkgconfig"),
        LD_LIBRARY_PATH=str(library.parent),
        ARGUMENT=argument,
    )


def test_a_c_program_builds_through_pkg_config(prefix):
    output = build_and_run(prefix, ROOT / "examples/score.c", ESSAY)
    (expected,) = detect(stdin=ESSAY)
    assert (output.split()[0], float(output.split()[1])) == (expected["verdict"], expected["score"])


def test_a_cmake_project_finds_the_package(prefix):
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 4.4)
        project(user C)
        find_package(hld 0.1 REQUIRED)
        add_executable(score {ROOT}/examples/score.c)
        target_link_libraries(score hld::hld)""")
    shell(f"cmake -B . -DCMAKE_PREFIX_PATH={prefix} && cmake --build .")
    assert shell('./score "$TEXT"', TEXT=ESSAY).startswith("machine ")


def test_the_c_references_example_runs(prefix):
    (source,) = re.findall(r"```c\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)
    Path("job.c").write_text(source)
    essay = str(ROOT / "examples/essay.txt")
    assert [json.loads(build_and_run(prefix, "job.c", essay))] == detect(essay)


def test_the_library_exports_its_header_and_nothing_else(prefix):
    (library,) = prefix.rglob("libhld.so")
    exported = set(shell(f"nm -D --defined-only --format=just-symbols {library}").split())
    header = (prefix / "include" / "hld.h").read_text()
    assert exported == set(re.findall(r"^HLD_API .*?(\w+)\(", header, re.MULTILINE))


def test_the_readme_shows_what_the_command_prints(prefix):
    readme = (ROOT / "README.md").read_text()
    ((command, output),) = re.findall(r"```console\n\$ (.*?)\n(.*?)```", readme, re.DOTALL)
    assert shell(f"cd {ROOT} && {prefix}/bin/{command}") == output


def test_the_readme_examples_run(prefix):
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(ROOT / "examples", "essays", ignore=shutil.ignore_patterns("*.c"))
    write_rows("labelled.jsonl", made_up_rows(100))
    write_rows("held-out.jsonl", made_up_rows(50, seed=1))
    write_rows("our-writers.jsonl", made_up_rows(300, seed=2)[::2])
    shell("zstd -q labelled.jsonl -o crawl.jsonl.zst")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    commands = "".join(blocks).splitlines()
    assert len(commands) >= 6
    shell("\n".join(commands), PATH=f"{prefix}/bin:{os.environ['PATH']}")
    assert Path("mine.hld").exists()
