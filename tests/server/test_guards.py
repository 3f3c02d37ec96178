"""Who may ask, how much, and for how long; and how the server starts and stops."""

import contextlib
import http.client
import json
import os
import select
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from office import pdf
from serving import TOKEN, serving, wait_for
from support import ESSAY, run

BODY = json.dumps({"text": ESSAY}).encode()


@pytest.fixture(scope="module")
def server():
    with serving("--max-upload=1") as started:
        yield started


def head(length, *headers, path="/v1/detect"):
    lines = [f"POST {path} HTTP/1.1", "Host: localhost", f"Content-Length: {length}", *headers]
    return "\r\n".join([*lines, "", ""]).encode()


def answer_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, json.loads(response.read())


def is_closed(connection, seconds):
    try:
        return bool(select.select([connection], [], [], seconds)[0]) and not connection.recv(1)
    except ConnectionError:
        return True


def test_it_listens_on_loopback(server):
    assert server.address[0] == "127.0.0.1"


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9", "127.0.0.1:80", "[::1]:80"])
def test_any_name_of_loopback_will_do(server, host):
    server.call("/v1/detect", BODY, headers={"Host": host, "Origin": f"http://{host}"})


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "site.example"},
        {"Host": "localhost.site.example"},
        {"Host": "127.0.0.1.site.example"},
        {"Host": "localhost:80@site.example"},
        {"Host": "[::1"},
        {"Origin": "http://site.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_other_sites_are_kept_out(server, headers):
    for path, body in [("/", None), ("/v1/detect", BODY)]:
        assert next(iter(headers)) in server.refusal(403, path, body, headers=headers)


def test_the_page_may_load_nothing_else_and_nothing_is_cached(server):
    assert "default-src 'none'" in server.call("/").headers["Content-Security-Policy"]
    assert server.call("/v1/detect", BODY).headers["Cache-Control"] == "no-store"


def test_a_token_guards_every_route_that_does_work():
    Path("token").write_text(f"\ufeff{TOKEN}\r\n")
    with serving("--token-file=token") as server:
        for path in ["/", "/v1/detect", "/v2/predict/text", "/v1/files"]:
            assert "token" in server.refusal(401, path, BODY)
        for path in ["/v1/models", "/v1/progress?id=a"]:
            server.refusal(401, path)
        for wrong in ["", TOKEN[:-1], TOKEN * 2, TOKEN.upper()]:
            server.refusal(401, "/v1/detect", BODY, headers={"Authorization": f"Bearer {wrong}"})
        for name, value in [("Authorization", f"Bearer {TOKEN}"), ("X-Api-Key", TOKEN)]:
            server.call("/v1/detect", BODY, headers={name: value, "Host": "school.example"})
        server.call("/health")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (["--host=0.0.0.0"], "needs --token-file"),
        (["--host=::"], "needs --token-file"),
        (["--host=nowhere"], "takes an address"),
        (["--token-file=short"], "16 to 256"),
        (["--token-file=gone"], "No such file"),
        (["--ignore=gone"], "No such file"),
        (["--model=gone.hld"], "No such file"),
        (["--port=70000"], "0 to 65535"),
        (["--fpr=5"], "a number from"),
        (["essay.txt"], "no inputs"),
    ],
)
def test_a_wrong_start_exits_2(call, words):
    Path("short").write_text("secret\n")
    assert words in run("serve", "--port=0", *call, status=2).err


def test_a_port_in_use_names_the_remedy(server):
    assert "--port" in run("serve", f"--port={server.address[1]}", status=1).err


def test_a_large_body_is_refused_before_it_is_sent(server):
    with server.connect() as connection:
        connection.sendall(head(10**12, path="/v1/files"))
        status, answer = answer_on(connection)
    assert status == 413
    assert "--max-upload" in answer["error"]


@pytest.mark.parametrize("body", [b"a" * 1_000_001, [b"a" * 100_000] * 11], ids=["sized", "chunks"])
def test_a_client_that_sends_it_anyway_hears_why(server, body):
    assert "over 1 MB" in server.refusal(413, "/v1/files", body)


@pytest.mark.parametrize("start", ["", '/*"*/', "'\"',", '"\\\\",'])
@pytest.mark.parametrize("item", ["1,", "{},"])
def test_many_values_are_refused_before_they_are_parsed(server, start, item):
    assert "100000 JSON values" in server.refusal(413, "/", f'{{"a": [{start}{item * 100_000}')


def test_deep_nesting_is_refused(server):
    server.call("/v1/detect", '{"text": "a", "b": ' + "[" * 31 + "]" * 31 + "}")
    assert "too deep" in server.refusal(400, "/v1/detect", '{"text": ' + "[" * 32)


def test_brackets_and_commas_in_a_text_are_not_values(server):
    server.call("/v1/detect", {"text": '"a[i],' * 100_001})


def test_a_long_explained_text_gives_its_turn_back():
    with serving("--timeout=5") as server:
        for _ in range(3):
            server.call("/v2/predict/text", {"document": "a" + " " * 1_000_000})


def test_connections_are_limited_and_come_free_again():
    with serving() as server:
        with contextlib.ExitStack() as stack:
            held = [stack.enter_context(server.connect()) for _ in range(256)]
            one_more = stack.enter_context(server.connect())
            assert is_closed(one_more, 60)
            held[-1].sendall(head(len(BODY)) + BODY)
            assert answer_on(held[-1])[0] == 200

        def answers():
            with contextlib.suppress(ConnectionError):
                return server.call("/health")

        wait_for(answers)


@pytest.mark.parametrize("start", [b"GET /", head(100_000)], ids=["head", "body"])
def test_a_client_that_drips_is_cut_off(start):
    with serving("--timeout=1") as server, server.connect() as connection:
        connection.sendall(start)

        def drip():
            with contextlib.suppress(ConnectionError):
                connection.sendall(b"a")
            return is_closed(connection, 0.2)

        wait_for(drip)


def test_sigterm_lets_a_running_request_finish():
    with serving() as server, server.connect() as idle, server.connect() as running:
        running.sendall(head(len(BODY), "Expect: 100-continue"))
        assert running.recv(100).startswith(b"HTTP/1.1 100")
        server.process.send_signal(signal.SIGTERM)

        def takes_no_more():
            with contextlib.suppress(ConnectionError):
                return server.connect().close()
            return True

        wait_for(takes_no_more)
        running.sendall(BODY)
        assert answer_on(running)[1]["verdict"] == "machine"
        assert server.process.wait(60) == 0
        assert is_closed(idle, 60)


def test_long_uploads_hold_up_no_text_and_outlast_the_timeout_and_sigterm(monkeypatch):
    slow = Path("pdftotext")
    waiting = "touch started-$$; until [ -e go ]; do sleep 0.05; done"
    slow.write_text(f'#!/bin/sh\n{waiting}\nexec {shutil.which("pdftotext")} "$@"\n')
    slow.chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{os.environ['PATH']}")
    files = [("a.pdf", pdf([[(72, 72, "Too short.")]]))]
    with serving("--timeout=2") as server, ThreadPoolExecutor(2) as clients:
        uploads = [clients.submit(server.upload, files) for _ in range(2)]
        wait_for(lambda: len(list(Path().glob("started-*"))) == 2)
        assert server.call("/v1/detect", BODY).json["verdict"] == "machine"
        assert "busy" in server.upload(files, status=503).text
        long = {"text": "a" + " " * 1_000_000}
        server.call("/v1/detect", long)
        assert "busy" in server.refusal(503, "/v1/detect", long | {"explain": True})
        server.process.terminate()
        Path("go").touch()
        assert [json.loads(upload.result().text)["words"] for upload in uploads] == [2, 2]
        assert server.process.wait(60) == 0
