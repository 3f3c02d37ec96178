"""A stand-in for the Hugging Face hub on the loopback address, with a second port as its CDN."""

import contextlib
import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

NAME = "owner/encoder"
WEIGHTS = bytes(range(256)) * 1200
NEEDED = {
    "config.json": b'{"model_type": "bert"}',
    "tokenizer.json": b'{"version": "1.0"}',
    "vocab.txt": b"",
    "1_Pooling/config.json": b'{"pooling_mode_mean_tokens": true}',
    "model.safetensors": WEIGHTS,
}
UNNEEDED = {"README.md": b"A card.", "pytorch_model.bin": b"A pickle.", "onnx/config.json": b"{}"}
PAGE_SIZE = 3


def is_large(content):
    return len(content) > 1000


def digest(content):
    if is_large(content):
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def entry(path, content):
    plain = {"type": "file", "path": path, "size": len(content), "oid": digest(content)}
    if not is_large(content):
        return plain
    large = {"oid": digest(content), "size": len(content), "pointerSize": 133}
    return plain | {"oid": digest(b"pointer"), "lfs": large}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body=b"", headers=None, most=None):
        """Promises all of the body, and sends `most` bytes of it."""
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:most])

    def do_GET(self):
        hub = self.server.hub
        hub.requests.append((self.server, self.path, self.headers))
        fault = next((f for part, f in hub.faults.items() if part in self.path), None)
        with contextlib.suppress(ConnectionError):
            if not fault or fault(self) is False:
                hub.serve(self)

    do_HEAD = do_GET


class Hub:
    """`faults` maps part of a path to a function that answers in the hub's place, or returns
    False. `environment` keeps a client to this hub, and to a home of its own."""

    def __init__(self, home):
        self.files = NEEDED | UNNEEDED
        self.requests, self.faults = [], {}
        self.closing = threading.Event()
        self.front, self.cdn = self.listen(), self.listen()
        self.cache = home / ".cache" / "huggingface" / "hub"
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("HF_", "HUGGING", "TRANSFORMERS_", "XDG_"))
            and not name.lower().endswith("_proxy")
        } | {"HOME": str(home), "HF_ENDPOINT": self.front.url}

    def listen(self):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.hub, server.url = self, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        return server

    def close(self):
        self.closing.set()
        for server in (self.front, self.cdn):
            server.shutdown()
            server.server_close()

    @property
    def commit(self):
        return hashlib.sha1(b"%d" % hash(tuple(self.files.items()))).hexdigest()

    @property
    def snapshot(self):
        return self.cache / "models--owner--encoder" / "snapshots" / self.commit

    def fetched(self):
        """The files that were asked for since the last call."""
        paths = [path for _, path, _ in self.requests if "/resolve/" in path]
        self.requests.clear()
        return sorted(unquote(path).split(self.commit + "/")[-1] for path in paths)

    def serve(self, request):
        url = urlsplit(request.path)
        path = unquote(url.path)
        revision = url.path.removeprefix(f"/api/models/{NAME}/revision/")
        file = path.removeprefix(f"/{NAME}/resolve/{self.commit}/")
        if path.startswith("/cdn/"):
            content = self.files[path.removeprefix("/cdn/")]
            start = int(request.headers.get("Range", "bytes=0-")[6:-1])
            span = {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"}
            request.answer(206 if start else 200, content[start:], span if start else {})
        elif revision in ("main", "v1", "refs%2Fpr%2F1", self.commit):
            request.answer(200, {"id": NAME, "sha": self.commit})
        elif revision != url.path:
            request.answer(404, headers={"X-Error-Code": "RevisionNotFound"})
        elif path == f"/api/models/{NAME}/tree/{self.commit}":
            self.serve_page(request, path, int(parse_qs(url.query).get("cursor", [0])[0]))
        elif file in self.files:
            content = self.files[file]
            facts = {"X-Repo-Commit": self.commit, "X-Linked-Etag": f'"{digest(content)}"'}
            if is_large(content):
                facts |= {"X-Linked-Size": len(content), "Location": f"{self.cdn.url}/cdn/{file}"}
            request.answer(*((302, b"Found") if is_large(content) else (200, content)), facts)
        else:
            request.answer(401, headers={"X-Error-Code": "RepoNotFound"})

    def serve_page(self, request, path, start):
        entries = [{"type": "directory", "path": "onnx", "size": 0, "oid": digest(b"")}]
        entries += [entry(*file) for file in self.files.items()]
        end = start + PAGE_SIZE
        link = f'<{self.front.url}{path}?recursive=true&cursor={end}>; rel="next"'
        request.answer(200, entries[start:end], {"Link": link} if end < len(entries) else {})
