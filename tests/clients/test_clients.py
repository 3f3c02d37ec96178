"""Other people's software against the server: Hugging Face's client, and OpenAPI's validators."""

import json
from pathlib import Path

import jsonschema
import openapi_spec_validator
import pytest
from huggingface_hub import InferenceClient
from huggingface_hub.errors import HfHubHTTPError

from samples import HUMAN, TEXTS
from serving import TOKEN, serving
from support import ESSAY, score_texts


def test_hugging_faces_client():
    Path("token").write_text(TOKEN)
    with serving("--token-file=token") as server:
        client = InferenceClient(server.url, token=TOKEN)
        machine, human = client.text_classification(ESSAY)
        assert (machine.label, human.label) == ("machine", "human")
        assert machine.score == score_texts([ESSAY])[0]["probability"]
        assert [best.label for best in client.text_classification(HUMAN, top_k=1)] == ["human"]
        with pytest.raises(HfHubHTTPError, match="needs its token"):
            InferenceClient(server.url, token="wrong").text_classification(ESSAY)


def test_the_openapi_file_is_valid_and_true():
    calls = [
        ("/health", None),
        ("/v1/models", None),
        ("/v1/progress", None),
        ("/v1/detect", {"text": ESSAY}),
        ("/v1/detect", {"texts": TEXTS, "explain": True, "fpr": 0.01}),
        ("/", {"inputs": TEXTS}),
        *(("/v2/predict/text", {"document": text}) for text in TEXTS),
    ]
    with serving() as server:
        spec = server.call("/openapi.json").json
        openapi_spec_validator.validate(spec)
        assert set(spec["paths"]) == {path for path, _ in calls} | {"/v1/files"}

        def check(value, part, kind="application/json"):
            jsonschema.validate(value, spec | part["content"][kind]["schema"])

        for path, body in calls:
            operation = spec["paths"][path]["post" if body else "get"]
            check(server.call(path, body).json, operation["responses"]["200"])
            if body:
                check(body, operation["requestBody"])
        check(server.call("/", "", status=400).json, spec["components"]["responses"]["Refusal"])

        files = spec["paths"]["/v1/files"]["post"]
        for parameter in files["parameters"]:
            server.call(f"/v1/files?{parameter['name']}=", ESSAY)
        lines = server.upload([("a.txt", ESSAY.encode()), ("b.txt", b"caf\xe9")], "explain").text
        good, bad = map(json.loads, lines.splitlines())
        assert {*good, "attention"} == set(spec["components"]["schemas"]["Result"]["properties"])
        for result in (good, bad):
            check(result, files["responses"]["200"], "application/x-ndjson")
