"""The routes give the command's results."""

import gzip
import json
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from office import docx, pdf, word_paragraph, zipped
from samples import TEXTS, numbered_texts
from serving import serving, wait_for
from support import ESSAY, ROOT, as_lines, detect, run, score_texts, without_id

MACHINE, HUMAN, MIXED, GERMAN = TEXTS[:4]


@pytest.fixture(scope="module")
def server(small_model):
    with serving("--model=en-fast", "--model", small_model, "--threads=2") as started:
        yield started


def rows_of(response):
    return [json.loads(line) for line in response.text.splitlines()]


def test_a_chinese_text_gets_the_chinese_model():
    text = (ROOT / "examples" / "zuowen.txt").read_text(encoding="utf-8")
    with serving() as server:
        (chinese,) = server.call("/v1/models").json["models"][0]["with"]
        for body in ({"text": text}, {"text": text, "model": "zh-fast"}):
            assert server.call("/v1/detect", body).json["model"] == chinese
        assert server.call("/v2/predict/text", {"document": text}).json["version"] == chinese


def test_health_and_models(server):
    version = run("--version").out.split()[1]
    assert server.call("/health").json == {"status": "ok", "version": version}
    assert server.call("/health", method="HEAD").text == ""
    models = server.call("/v1/models").json["models"]
    assert [model["id"].split("@")[0] for model in models] == ["en-fast", "custom"]


def test_texts_get_the_results_of_the_command(server):
    expected = without_id(score_texts(TEXTS))
    assert server.call("/v1/detect", {"texts": TEXTS}).json == {"results": expected}
    assert [server.call("/v1/detect", {"text": text}).json for text in TEXTS] == expected


def test_options_hold_for_their_own_request_only(server, small_model):
    prompt = ESSAY.split("\n")[0]
    Path("prompt.txt").write_text(prompt)
    for options, flags in [
        ({"explain": True}, ["--explain"]),
        ({"fpr": 0.25, "explain": True}, ["--fpr=0.25", "--explain"]),
        ({"model": "custom"}, ["--model", small_model]),
        ({"ignore-text": prompt}, ["--ignore=prompt.txt"]),
        ({"fpr": None}, []),
    ]:
        results = server.call("/v1/detect", {"texts": TEXTS, **options}).json["results"]
        assert results == without_id(score_texts(TEXTS, *flags))


def test_the_servers_own_options_reach_every_route():
    Path("prompt.txt").write_text(ESSAY.split("\n")[0])
    flags = ["--fpr=0.25", "--ignore=prompt.txt"]
    expected = without_id(score_texts(TEXTS, *flags))
    assert expected[0]["omissions"][0]["kind"] == "ignored"
    with serving(*flags) as server:
        assert server.call("/v1/detect", {"texts": TEXTS}).json["results"] == expected
        rows = as_lines({"text": text} for text in TEXTS)
        assert without_id(rows_of(server.call("/v1/files", rows))) == expected


def test_many_clients_at_once_each_get_their_own_result(server):
    texts = numbered_texts(200)
    with ThreadPoolExecutor(32) as clients:
        results = clients.map(lambda text: server.call("/v1/detect", {"text": text}).json, texts)
    assert list(results) == without_id(score_texts(texts))


def test_a_bad_text_costs_only_its_own_result(server):
    body = b'{"texts": [null, 5, "caf\xe9", "a\\u0000b", %s]}' % json.dumps(ESSAY).encode()
    *bad, good = server.call("/v1/detect", body).json["results"]
    assert good["verdict"] == "machine"
    for result, cause in zip(bad, ["null", "not a string", "UTF-8", "NUL"], strict=True):
        assert (result["verdict"], result["score"]) == ("cannot-assess", None)
        assert cause in result["reason"]


def test_half_a_surrogate_pair_is_not_assessed_as_in_the_command(server):
    endings = ["\ud83d", "\udc00 \U0001f600", "\U0001f600 \ufffd \\ud800"]
    texts = [ESSAY + ending for ending in endings]
    results = server.call("/v1/detect", json.dumps({"texts": texts})).json["results"]
    expected = without_id(detect(stdin="\n".join(json.dumps({"text": t}) for t in texts), status=1))
    assert [result["verdict"] for result in results] == ["cannot-assess"] * 2 + ["machine"]
    assert expected[0]["reason"].endswith(results[0]["reason"])
    assert results[2] == expected[2]


def test_json_as_an_editor_saves_it(server):
    body = "\ufeff" + json.dumps({"text": ESSAY}, indent=2).replace("\n", "\r\n") + "\r\n"
    assert server.call("/v1/detect", body).json["verdict"] == "machine"


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/v1/detect", "", 400, "not valid JSON"),
        ("/v1/detect", '{"text": "cut', 400, "not valid JSON"),
        ("/v1/detect", '{"text": "a"}\n{"text": "b"}', 400, "/v1/files"),
        ("/v1/detect", '["a"]', 400, "one JSON object"),
        ("/v1/detect", {"txt": "a"}, 422, '"text"'),
        ("/v1/detect", {"text": "a", "texts": []}, 422, "either"),
        ("/v1/detect", {"text": "a", "fpr": 5}, 400, "a number from"),
        ("/v1/detect", {"text": "a", "model": "models/en-fast.hld"}, 400, "/v1/models"),
        ("/v1/detect", {"texts": [""] * 10_001}, 413, "at most 10000"),
        ("/", {"inputs": ["a", 5]}, 422, "inputs[1]"),
        ("/v2/predict/text", {"text": "a"}, 422, '"document"'),
        ("/v1/files?format=xml", "a", 400, "jsonl, csv or html"),
        ("/v1/files?output=out.csv", "a", 400, 'no option "output"'),
        ("/v1/files?ignore=prompt.txt", "a", 400, 'no option "ignore"'),
        ("/v1/files?%ff%1b=1", "a", 400, "\ufffd\\x1b"),
        ("/v1/detect", None, 405, "POST"),
        ("/nothing", None, 404, "/openapi.json"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(server, path, body, status, words):
    assert words in server.refusal(status, path, body)


def test_hugging_faces_shape(server):
    machine, human = score_texts([MACHINE, HUMAN])
    (labels,) = server.call("/", {"inputs": MACHINE}).json
    assert labels == [
        {"label": "machine", "score": machine["probability"]},
        {"label": "human", "score": pytest.approx(1 - machine["probability"])},
    ]
    assert server.call("/", {"inputs": [MACHINE, HUMAN], "parameters": {"top_k": 1}}).json == [
        labels[:1],
        [{"label": "human", "score": pytest.approx(1 - human["probability"])}],
    ]


@pytest.mark.parametrize(
    ("text", "verdict", "predicted", "confidence"),
    [
        (MACHINE, "machine", "ai", "high"),
        (MIXED, "mixed", "mixed", "high"),
        (HUMAN, "no-evidence", "human", "medium"),
        (GERMAN, "cannot-assess", "human", "low"),
        ("", "cannot-assess", "human", "low"),
    ],
    ids=["machine", "mixed", "human", "german", "empty"],
)
def test_gptzeros_shape(server, text, verdict, predicted, confidence):
    (expected,) = score_texts([text])
    (document,) = server.call("/v2/predict/text", {"document": text}).json["documents"]
    assert (document["verdict"], document["reason"]) == (verdict, expected["reason"])
    assert (document["predicted_class"], document["confidence_category"]) == (predicted, confidence)
    classes = document["class_probabilities"]
    assert sum(classes.values()) == pytest.approx(1)
    assert classes["ai"] == document["completely_generated_prob"] <= expected["probability"]
    assert verdict == "cannot-assess" or max(classes, key=classes.get) == predicted
    sentences = document["sentences"]
    assert bool(sentences) == bool(text)
    assert all(sentence["sentence"] in text for sentence in sentences)
    highlighted = [s["sentence"] for s in sentences if s["highlight_sentence_for_ai"]]
    flagged = [text[span["start"] : span["end"]] for span in expected["spans"]]
    assert "".join("".join(highlighted).split()) == "".join("".join(flagged).split())


@pytest.mark.parametrize("form", ["jsonl", "csv", "html", "table"])
def test_uploads_get_the_output_of_the_command(server, form):
    lines = [(72, 72 + 12 * n, line) for n, line in enumerate(textwrap.wrap(ESSAY))]
    files = {
        "empty.txt": b"",
        "é; a.txt": ESSAY.encode(),
        "rows.jsonl.gz": gzip.compress(as_lines({"text": text} for text in TEXTS).encode()),
        "class.zip": zipped({"inner/essay.docx": docx(word_paragraph(ESSAY))}),
        "essay.pdf": pdf([lines]),
        "long.txt": f"{HUMAN}\r\n--edg\r\n".encode() * 40,
        "latin.txt": b"caf\xe9",
    }
    for name, contents in files.items():
        Path(name).write_bytes(contents)
    expected = run("detect", f"--format={form}", "--fpr=0.01", *files, status=1).out
    assert server.upload(files.items(), f"format={form}", [("fpr", "0.01")]).text == expected


def test_the_body_may_be_the_file(server):
    Path("rows.json").write_text(as_lines([{"body": ESSAY, "n": 1}, {"body": HUMAN, "n": 2}]))
    query = "name=rows.json&text-field=body&keep-fields&keep=machine"
    expected = detect("--text-field=body", "--keep-fields", "--keep=machine", "rows.json")
    assert rows_of(server.call(f"/v1/files?{query}", Path("rows.json").read_bytes())) == expected


def test_a_form_that_is_empty_or_cut_is_refused(server):
    assert "no file" in server.upload([], fields=[("fpr", "0.01")], status=422).text
    cut = '--bb\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n' + ESSAY
    headers = {"Content-Type": "multipart/form-data; boundary=bb"}
    assert "cut short" in server.refusal(400, "/v1/files", cut, headers=headers)


@pytest.mark.parametrize(
    ("encoding", "status"), [("binary", 200), ("base64", 400), ("Quoted-Printable", 400)]
)
def test_a_part_that_is_still_encoded_is_refused(server, encoding, status):
    name = f'a.txt"\r\nContent-Transfer-Encoding: {encoding}\r\nX-End: "'
    answer = server.upload([(name, b"Y2Fm")], status=status)
    assert ("Content-Transfer-Encoding" in answer.text) == (status == 400)


def test_progress_can_be_watched(server):
    rows = as_lines([{"text": ESSAY}] * 1000).encode()

    def watch_one_upload():
        with ThreadPoolExecutor(1) as client:
            upload = client.submit(server.call, "/v1/files?progress=mine", rows)
            while not upload.done():
                if (progress := server.call("/v1/progress?id=mine").json)["documents"]:
                    return progress
        return None

    progress = wait_for(watch_one_upload)
    assert 0 < progress["done"] <= progress["total"] == len(rows)
    assert server.call("/v1/progress?id=mine").json == {"done": 0, "total": 0, "documents": 0}
