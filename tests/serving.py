"""Starting `hld serve` on a free port of loopback, and calling it."""

import contextlib
import http.client
import json
import os
import socket
import subprocess
import time
from urllib.parse import urlsplit

from support import HLD

TOKEN = "0123456789abcdef"


class Server:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        assert self.url, process.stderr.read()
        self.address = (urlsplit(self.url).hostname, urlsplit(self.url).port)

    def connect(self):
        return socket.create_connection(self.address, timeout=60)

    def call(self, path, body=None, *, status=200, headers=None, method=None):
        """Sends a dict as JSON. The response has `text` and, if it is JSON, `json`."""
        body = json.dumps(body) if isinstance(body, dict) else body
        body = body.encode() if isinstance(body, str) else body
        method = method or ("GET" if body is None else "POST")
        with contextlib.closing(http.client.HTTPConnection(*self.address, timeout=60)) as client:
            client.request(method, path, body, headers or {})
            response = client.getresponse()
            response.text = response.read().decode()
        assert response.status == status, response.text
        if response.headers["Content-Type"] == "application/json" and method != "HEAD":
            response.json = json.loads(response.text)
        return response

    def refusal(self, status, *args, **kwargs):
        return self.call(*args, status=status, **kwargs).json["error"]

    def upload(self, files, query="", fields=(), **kwargs):
        """As a browser's form does. Takes (name, bytes) pairs."""
        parts = [(f'name="{name}"', value.encode()) for name, value in fields]
        parts += [(f'name="file"; filename="{name}"', contents) for name, contents in files]
        body = b"".join(
            f"--edge\r\nContent-Disposition: form-data; {names}\r\n\r\n".encode() + value + b"\r\n"
            for names, value in parts
        )
        headers = {"Content-Type": "multipart/form-data; boundary=edge"}
        return self.call(f"/v1/files?{query}", body + b"--edge--\r\n", headers=headers, **kwargs)


@contextlib.contextmanager
def serving(*args):
    """Also checks that the server ends well, and has logged nothing."""
    with subprocess.Popen(
        [HLD, "serve", "--quiet", "--port=0", *map(os.fspath, args)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield Server(process)
            process.terminate()
            assert (*process.communicate(timeout=60), process.returncode) == ("", "", 0)
        finally:
            process.kill()


def wait_for(condition):
    """Returns the first value that is true."""
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value
