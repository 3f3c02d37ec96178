"""What the README and docs/ cite is there, and the references leave nothing out."""

import json
import re

import pytest

from support import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FOLDERS = "bench|cli|cmake|docs|examples|include|models|python|recipes|scripts|server|src|tests"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links(page):
    """Each one's text, the file that it leads to, and the heading there."""
    for text, target in re.findall(r"\[([^][]*)\]\(([^()\s:]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield text, (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def unmentioned(names, page):
    assert names
    text = (ROOT / "docs" / page).read_text()
    return {name for name in names if not re.search(rf"{re.escape(name)}\b", text)}


@each_page
def test_links_lead_to_their_files_headings_and_functions(page):
    for text, path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), f"{path.name}#{anchor}"
        if path.suffix == ".c" and (function := re.fullmatch(r"`(\w+)`", text)):
            definition = rf"^\w.*\b{function[1]}\("
            assert re.search(definition, path.read_text(), re.MULTILINE), f"{text} in {path}"


@each_page
def test_cited_paths_exist(page):
    paths = re.findall(rf"`((?:{FOLDERS})/[\w./*-]*)`", prose(page))
    assert [path for path in paths if "NAME" not in path and not any(ROOT.glob(path))] == []


@each_page
def test_cited_targets_and_benchmarks_exist(page):
    text, makefile = page.read_text(), (ROOT / "Makefile").read_text()
    for target in re.findall(r"(?:`|^|^    )make ([a-z-]+)(?=`| +[A-Z#]|$)", text, re.MULTILINE):
        assert f"\n{target}:" in makefile
    for names in re.findall(r'BENCH=(\w+|"[\w ]+")', text):
        for name in names.strip('"').split():
            assert name == "NAME" or (ROOT / "bench" / f"{name}.py").exists()


@each_page
def test_cited_commands_take_their_flags(page):
    calls = re.findall(r"(?:`|^ *)hld ([a-z]+) +(-[^`#|\n]*)", page.read_text(), re.MULTILINE)
    for command, arguments in calls:
        taken = run("--complete", command, "--").out
        for flag in re.findall(r"--[\w-]+", arguments):
            assert f"{flag}\t" in taken, f"hld {command} {flag}"


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {path for _, path, _ in links(PAGES[0])}


def test_every_equation_has_its_place():
    rows = re.findall(r"^\| Eq\. (\d+) ", (ROOT / "docs/equations.md").read_text(), re.MULTILINE)
    assert list(map(int, rows)) == [*range(1, 7), *range(1, 14)]


def test_the_c_reference_has_every_name_of_the_header():
    header = re.sub(r"/\*.*?\*/", "", (ROOT / "include/hld.h").read_text(), flags=re.DOTALL)
    names = set(re.findall(r"\b(?:hld|HLD)_\w+", header)) - {"HLD_H", "HLD_API"}
    result = header[: header.index("} hld_result;")].rpartition("typedef struct {")[2]
    assert unmentioned(names | set(re.findall(r"(\w+);", result)), "library.md") == set()


def test_the_python_reference_has_every_public_name():
    public = (ROOT / "python/hld/__init__.py").read_text().partition("__all__")[2]
    assert unmentioned(re.findall(r'"(\w+)"', public), "python.md") == set()


def test_the_http_reference_has_every_route():
    routes = json.loads((ROOT / "server/openapi.json").read_text())["paths"]
    assert unmentioned(set(routes) - {"/"}, "server.md") == set()
