"""A request for each route and option."""

import json

from bundles import TEXT, bundle

from support import ESSAY

HOST = "Host: localhost:8453"
ROWS = '{"id": 1, "text": "One row."}\n{"text": 2}\n'
BODIES = [
    ("/v1/detect", {"text": ESSAY}),
    ("/v1/detect", {"text": TEXT, "explain": True, "fpr": 0.01, "ignore-text": "of the"}),
    ("/v1/detect", {"texts": ["\ud800", None, 1, [{}], "\u4f60\u597d"], "model": "zh-fast"}),
    ("/", {"inputs": [TEXT, "b"], "parameters": {"top_k": 1}}),
    ("/", {"inputs": "a"}),
    ("/v2/predict/text", {"document": TEXT}),
    ("/v2/predict/text", {"document": ESSAY}),
]
QUERIES = [
    "name=a.jsonl&format=csv&keep-fields&id-field=id&text-field=text&progress=p",
    "name=a.txt&format=html&encoding=latin1&explain=true",
    "format=jsonl&keep=machine&model=en-fast&fpr=0.01",
]


def request(line, body="", headers=HOST):
    return bundle({"line": line, "headers": headers, "body": body})


def form(*parts):
    head = "--edge\r\nContent-Disposition: form-data; "
    return "".join(f"{head}{names}\r\n\r\n{value}\r\n" for names, value in parts) + "--edge--\r\n"


def seeds():
    for path, body in BODIES:
        yield request(f"POST {path}", json.dumps(body))
    for query in QUERIES:
        yield request(f"POST /v1/files?{query}", ROWS)
    files = [('name="f"; filename="a%22.txt"', TEXT), ('name="f"; filename="b.jsonl"', ROWS)]
    body = form(('name="format"', "table"), ('name="fpr"', ""), *files, ('filename="c"', ""))
    yield request(
        "POST /v1/files", body, f"{HOST}\r\nContent-Type: multipart/form-data; boundary=edge"
    )
    for line in [
        "GET /v1/models",
        "GET /v1/progress?id=p",
        "HEAD /health",
        "PUT /",
        "GET /icon.svg",
    ]:
        yield request(line, headers="Host: [::1]:1\r\nOrigin: http://[::1]:1")
    head = "POST / HTTP/1.1\r\nHost: 127.0.0.1\r\n"
    yield f'{head}Transfer-Encoding: chunked\r\n\r\nd\r\n{{"inputs":""}}\r\n0\r\n\r\n'.encode()
    yield f"{head}Content-Length: 99999999\r\nExpect: 100-continue\r\n\r\n".encode()
