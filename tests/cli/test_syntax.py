"""hld annotate --syntax, with spaCy's English model. tests/references compares it with spaCy."""

import contextlib
import os
import random
import shutil
from pathlib import Path

import pytest

from mock_hub import NAME, Hub
from support import ESSAY, ROOT, as_lines, licence, run

FOLDER = Path(os.environ.get("HLD_SYNTAX", ROOT / "build/teachers/en_core_web_sm")).resolve()
READ = [
    *["meta.json", "tokenizer", "vocab/lookups.bin", "tok2vec/model", "tagger/cfg", "tagger/model"],
    *["parser/cfg", "parser/moves", "parser/model", "attribute_ruler/patterns"],
]

pytestmark = pytest.mark.skipif(
    not FOLDER.is_dir(), reason="needs spaCy's model; run scripts/need-spacy-model build/teachers"
)

# Model-written. The tokens, tags, heads and labels are those that spaCy 3.8 gives.
TEXT = "I can't see the old dog.  It ran to New York.\n"
EXPECTED = """\
# newdoc id = a.txt
# sent_id = a.txt-1
# text = I can't see the old dog.
1\tI\t_\tPRON\tPRP\t_\t4\tnsubj\t_\t_
2\tca\t_\tAUX\tMD\t_\t4\taux\t_\tSpaceAfter=No
3\tn't\t_\tPART\tRB\t_\t4\tneg\t_\t_
4\tsee\t_\tVERB\tVB\t_\t0\tROOT\t_\t_
5\tthe\t_\tDET\tDT\t_\t7\tdet\t_\t_
6\told\t_\tADJ\tJJ\t_\t7\tamod\t_\t_
7\tdog\t_\tNOUN\tNN\t_\t4\tdobj\t_\tSpaceAfter=No
8\t.\t_\tPUNCT\t.\t_\t4\tpunct\t_\tSpacesAfter=\\s\\s

# sent_id = a.txt-2
# text = It ran to New York.
1\tIt\t_\tPRON\tPRP\t_\t2\tnsubj\t_\t_
2\tran\t_\tVERB\tVBD\t_\t0\tROOT\t_\t_
3\tto\t_\tADP\tIN\t_\t2\tprep\t_\t_
4\tNew\t_\tPROPN\tNNP\t_\t5\tcompound\t_\t_
5\tYork\t_\tPROPN\tNNP\t_\t3\tpobj\t_\tSpaceAfter=No
6\t.\t_\tPUNCT\t.\t_\t2\tpunct\t_\tSpacesAfter=\\n

"""


def annotate(*args, syntax=FOLDER, **kwargs):
    return run("annotate", "--syntax", syntax, *args, **kwargs)


def sentences(conllu):
    blocks = ([line.split("\t") for line in block.split("\n")] for block in conllu.split("\n\n"))
    return [words for block in blocks if (words := [row for row in block if len(row) == 10])]


def assert_is_a_tree(sentence):
    heads = {int(row[0]): int(row[6]) for row in sentence}
    assert list(heads) == list(range(1, len(sentence) + 1))
    assert [row[7] for row in sentence if row[6] == "0"] == ["ROOT"]
    rooted = {0}
    for word in heads:
        path = set()
        while word not in rooted:
            assert word not in path
            path.add(word)
            word = heads[word]
        rooted |= path


@pytest.fixture
def copy():
    for name in READ:
        Path("copy", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(FOLDER / name, Path("copy", name))
    return Path("copy")


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_prints_conllu(precision):
    Path("a.txt").write_text(TEXT)
    assert annotate("--precision", precision, "a.txt").out == EXPECTED


def test_a_text_of_any_length_or_shape_is_parsed_whole():
    runs = ["(" * 5000, "a" * 100_000, "a:@a." * 2000, " \n" * 5000, "\u4e2d" * 5000, "of " * 3000]
    text = " ".join([licence("GPL-3"), *runs, ESSAY])
    parsed = sentences(annotate(stdin=as_lines([{"text": text}])).out)
    assert "".join(row[1] for sentence in parsed for row in sentence) == "".join(text.split())
    for sentence in parsed:
        assert_is_a_tree(sentence)


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_a_parse_depends_on_neither_the_threads_nor_the_other_texts(precision):
    rows = [{"id": n, "text": text} for n, text in enumerate(licence("GPL-3").split("\n\n") * 3)]

    def parses(rows, threads):
        done = annotate("--precision", precision, "--threads", threads, stdin=as_lines(rows))
        return done.out.split("# newdoc")[1:]

    forwards = parses(rows, "1")
    assert len(forwards) == len(rows)
    assert parses(rows[::-1], "3") == forwards[::-1]


@pytest.mark.parametrize("name", READ)
def test_a_cut_or_missing_file_is_named_with_the_remedy(copy, name):
    whole = (copy / name).read_bytes()
    for state, content in [
        ("damaged", whole[: len(whole) // 2]),
        ("damaged", b""),
        ("missing", None),
    ]:
        (copy / name).unlink()
        if content is not None:
            (copy / name).write_bytes(content)
        done = annotate(syntax=copy, stdin=TEXT, status=1)
        assert f"copy/{name} is {state}" in done.err
        assert "`hld pull spacy/en_core_web_sm`" in done.err
        assert done.out == ""


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("meta.json", b'"tok2vec",', b'"transformer",', "runs 'transformer'"),
        ("meta.json", b'"parser",', b'"ner",', "has no parser"),
        ("tok2vec/model", b"\xablist2ragged", b"\xaestatic_vectors", "'static_vectors'"),
        ("tagger/model", b"<f4", b"<f2", "32-bit floats"),
        ("parser/cfg", b'"beam_width":1', b'"beam_width":4', "greedy"),
        ("attribute_ruler/patterns", b"\xa5LOWER", b"\xa5SHAPE", "'SHAPE'"),
    ],
)
def test_an_unsupported_pipeline_is_refused(copy, name, old, new, words):
    (copy / name).write_bytes((FOLDER / name).read_bytes().replace(old, new))
    message = annotate(syntax=copy, stdin=TEXT, status=1).err
    assert f"copy/{name} is not supported" in message
    assert words in message
    assert "`hld pull spacy/en_core_web_sm`" in message


@pytest.mark.parametrize("name", READ)
def test_changed_bytes_never_crash_it(copy, name):
    rng, whole = random.Random(name), (copy / name).read_bytes()
    for _ in range(int(os.environ.get("HLD_MUTATIONS", "2"))):
        changed = bytearray(whole)
        changed[int(len(whole) ** rng.random()) - 1] = rng.randrange(256)  # Structure comes first.
        (copy / name).write_bytes(changed)
        done = annotate(syntax=copy, stdin=TEXT, status=(0, 1))
        assert sentences(done.out) if done.returncode == 0 else "hld pull" in done.err


def test_a_pulled_pipeline_works_by_name_and_the_remedy_mends_it(tmp_path, monkeypatch):
    Path("a.txt").write_text(TEXT)
    with contextlib.closing(Hub(tmp_path)) as hub:
        monkeypatch.setattr(os, "environ", hub.environment)
        files = (path for path in FOLDER.rglob("*") if path.is_file())
        hub.files = {str(path.relative_to(FOLDER)): path.read_bytes() for path in files}
        remedy = f"run `hld pull {NAME}`"
        assert remedy in annotate("a.txt", syntax=NAME, status=1).err
        folder = Path(run("pull", NAME).out.strip())
        os.truncate(folder / "parser/model", 1000)
        assert remedy in annotate("a.txt", syntax=NAME, status=1).err
        run("pull", NAME)
        hub.requests.clear()
        assert annotate("a.txt", syntax=NAME).out == EXPECTED
        assert hub.requests == []
