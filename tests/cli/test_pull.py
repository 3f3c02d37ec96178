"""hld pull, against a mock of the hub."""

import fcntl
import os
import re
import socket
import subprocess
import threading
from pathlib import Path

import pytest

from mock_hub import NAME, NEEDED, WEIGHTS, digest, entry
from support import HLD, ROOT, run


def pull(*names, status=0, **env):
    return run("pull", *(names or [NAME]), status=status, env=env)


def start_pull():
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [HLD, "pull", NAME], env=os.environ, stdout=pipe, stderr=pipe, text=True
    )


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def assert_nothing_half_written(hub):
    model = hub.snapshot.parent.parent
    assert all(name == digest(blob) for name, blob in contents(model / "blobs").items())
    assert not (model / "refs" / "main").exists()
    assert not (hub.snapshot / "model.safetensors").is_symlink()


def answer_in_turn(hub, part, answers):
    hub.faults[part] = lambda request: request.answer(*answers.pop(0)) if answers else False


def test_fetches_only_what_hld_reads_into_the_hubs_layout(hub):
    assert pull().out == f"{hub.snapshot}\n"
    assert contents(hub.snapshot) == NEEDED
    assert hub.fetched() == sorted(NEEDED)
    assert (hub.snapshot / "model.safetensors").readlink() == Path("../../blobs", digest(WEIGHTS))
    assert (hub.snapshot.parent.parent / "refs" / "main").read_text() == hub.commit


def test_a_spacy_pipeline_comes_without_wheels_or_unused_components(hub):
    needed = ["config.cfg", "meta.json", "tokenizer", "parser/moves", "vocab/lookups.bin"]
    hub.files = {name: name.encode() for name in [*needed, "ner/model", "en-any.whl"]}
    assert sorted(contents(pull().out.strip())) == sorted(needed)


def test_fetches_again_only_what_changed_or_is_damaged(hub):
    pull()
    hub.fetched()
    pull()
    assert hub.fetched() == []

    (hub.snapshot / "model.safetensors").write_bytes(WEIGHTS[::-1])
    (hub.snapshot / "config.json").resolve().unlink()
    (hub.snapshot / "tokenizer.json").unlink()
    assert "model.safetensors of owner/encoder is damaged" in pull().err
    assert hub.fetched() == ["config.json", "model.safetensors"]
    assert contents(hub.snapshot) == NEEDED

    old = hub.snapshot
    hub.files["config.json"] = b"{}"
    assert pull().out == f"{hub.snapshot}\n"
    assert hub.fetched() == ["config.json"]
    assert contents(old) == NEEDED


def test_revisions(hub):
    assert pull(f"{NAME}@{hub.commit}", f"{NAME}@v1").out == f"{hub.snapshot}\n" * 2
    assert contents(hub.snapshot.parent.parent / "refs") == {"v1": hub.commit.encode()}
    assert "no such branch" in pull(f"{NAME}@v2", status=1).err


def test_a_pull_request_is_a_revision(hub):
    assert pull(f"{NAME}@refs/pr/1").out == f"{hub.snapshot}\n"
    assert contents(hub.snapshot.parent.parent / "refs") == {"refs/pr/1": hub.commit.encode()}


def test_the_variables_that_place_the_cache(hub, tmp_path):
    env = {}
    for name, value, cache in [
        ("XDG_CACHE_HOME", f"{tmp_path}/x", "x/huggingface/hub"),
        ("HF_HOME", "~/my home", "my home/hub"),
        ("HF_HUB_CACHE", f"{tmp_path}/c", "c"),
    ]:
        env[name] = value
        assert pull(**env).out.startswith(f"{tmp_path}/{cache}/models--")
    Path("file").touch()
    assert "HF_HUB_CACHE" in pull(HF_HUB_CACHE="file", status=1).err
    assert not hub.cache.exists()


def test_offline_makes_no_request(hub):
    assert "HF_HUB_OFFLINE forbids" in pull(HF_HUB_OFFLINE="1", status=1).err
    assert hub.requests == []
    pull(HF_HUB_OFFLINE="0")
    hub.requests.clear()
    assert pull(HF_HUB_OFFLINE="True").out == f"{hub.snapshot}\n"
    assert hub.requests == []


def tokens_sent(hub, server):
    return {headers["Authorization"] for to, _, headers in hub.requests if to is server}


def test_the_token_goes_to_the_hub_alone(hub):
    def renamed(request):
        request.answer(307, headers={"Location": request.path.replace("old-name", NAME)})

    hub.faults["old-name"] = renamed
    assert contents(pull("old-name", HF_TOKEN="hf_made_up\n").out.strip()) == NEEDED
    assert tokens_sent(hub, hub.front) == {"Bearer hf_made_up"}
    assert tokens_sent(hub, hub.cdn) == {None}


def test_a_saved_token_is_used_unless_forbidden(hub):
    hub.cache.mkdir(parents=True)
    (hub.cache.parent / "token").write_text("hf_saved\r\n")
    for disabled, sent in [("", "Bearer hf_saved"), ("1", None)]:
        hub.requests.clear()
        pull(HF_HUB_DISABLE_IMPLICIT_TOKEN=disabled)
        assert tokens_sent(hub, hub.front) == {sent}


def test_goes_through_a_proxy(hub):
    pull(http_proxy=hub.cdn.url)
    assert all(to is hub.cdn and path.startswith("http://") for to, path, _ in hub.requests)
    hub.requests.clear()
    pull(http_proxy=hub.cdn.url, no_proxy="127.0.0.1")
    assert {to for to, _, _ in hub.requests} == {hub.front}


@pytest.mark.parametrize(
    ("name", "env", "words"),
    [
        ("../up", {}, "not a hub name"),
        (f"{NAME}@refs/../../up", {}, "not a hub name"),
        ("a/b?c", {}, "not a hub name"),
        (NAME, {"HF_TOKEN": "hf_secret\r\nHost: x"}, "HF_TOKEN"),
        (NAME, {"HF_ENDPOINT": "file:///"}, "HF_ENDPOINT"),
        (NAME, {"HF_HUB_DOWNLOAD_TIMEOUT": "soon"}, "number of seconds"),
    ],
)
def test_a_wrong_call_makes_no_request(hub, name, env, words):
    message = pull(NAME, name, status=2, **env).err
    assert words in message
    assert "secret" not in message
    assert hub.requests == []


def test_one_failure_does_not_stop_the_other_names(hub):
    done = pull("owner/absent", NAME, status=1)
    assert "cannot pull owner/absent: the hub has no such model" in done.err
    assert done.out == f"{hub.snapshot}\n"


def test_pickled_weights_come_only_where_there_are_no_others(hub):
    needed = ["config.json", "pytorch_model.bin", "spm.model", "tokenizer_config.json"]
    hub.files = {name: name.encode() for name in [*needed, "pytorch_model.generator.bin"]}
    assert sorted(contents(pull().out.strip())) == needed
    hub.files["model.safetensors"] = WEIGHTS  # On a later page of the listing.
    assert "pytorch_model.bin" not in contents(pull().out.strip())


def test_a_model_without_weights_is_refused_before_any_download(hub):
    del hub.files["model.safetensors"], hub.files["pytorch_model.bin"]
    assert "no model.safetensors, pytorch_model.bin or" in pull(status=1).err
    assert not hub.cache.exists()


def test_names_in_the_listing_never_reach_the_disk(hub, tmp_path):
    hostile = ["../../../../x/config.json", f"{tmp_path}/y", "config.json\0z", "./config.json"]
    hub.files |= dict.fromkeys(hostile, b"hostile")
    pull()
    assert b"hostile" not in contents(tmp_path).values()
    assert hub.fetched() == sorted(NEEDED)


@pytest.mark.parametrize(
    ("part", "answer", "words"),
    [
        ("/cdn/", (200, WEIGHTS[::-1]), "does not match"),
        ("/cdn/", (200, WEIGHTS[:-1]), "does not match"),
        ("/cdn/", (200, WEIGHTS * 9), "does not match"),
        ("/cdn/", (302, b"", {"Location": "/cdn/again"}), "redirects"),
        ("/cdn/", (304,), "HTTP 304"),
        ("/cdn/", (503,), "HTTP 503; try again"),
        ("/cdn/", (429,), "HF_TOKEN for a higher limit"),
        (
            "/revision/",
            (401, b"", {"X-Error-Message": "Invalid \x1b[2Jcredentials"}),
            "401: Invalid",
        ),
        ("/resolve/", (403, b"", {"X-Error-Code": "GatedRepo"}), "accept its terms"),
        ("/revision/", (200, b"<html>Sign in to the network</html>"), "HF_ENDPOINT"),
        ("/revision/", (200, {"sha": "../" * 13 + "x"}), "HF_ENDPOINT"),
        ("/tree/", (200, {"error": "none"}), "HF_ENDPOINT"),
        ("/tree/", (200, [entry("config.json", b"") | {"oid": "../" * 13 + "x"}]), "no size or"),
        ("/tree/", (200, [], {"Link": '</tree/?again>; rel="next"'}), "pages long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_answer_is_an_error_and_leaves_nothing_half_written(hub, part, answer, words):
    hub.faults[part] = lambda request: request.answer(*answer)
    message = pull(status=1).err
    assert (words in message, "\x1b" in message) == (True, False)
    assert_nothing_half_written(hub)


def test_a_redirect_cannot_lead_to_a_local_file(hub, tmp_path):
    (tmp_path / "weights").write_bytes(WEIGHTS)
    target = {"Location": (tmp_path / "weights").as_uri()}
    hub.faults["/cdn/"] = lambda request: request.answer(302, headers=target)
    pull(status=1)
    assert_nothing_half_written(hub)


def test_a_hub_that_cannot_be_reached(hub):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        done = pull(HF_ENDPOINT=f"http://127.0.0.1:{deaf.getsockname()[1]}", status=1)
    assert "check the network" in done.err


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_broken_transfer_is_resumed(hub, honours_ranges):
    answers = [(429,), (200, WEIGHTS, {}, 100_000)] + [(200, WEIGHTS)] * (not honours_ranges)
    answer_in_turn(hub, "/cdn/", answers)
    pull()
    assert contents(hub.snapshot) == NEEDED
    ranges = [headers["Range"] for to, _, headers in hub.requests if to is hub.cdn]
    assert ranges == [None, None, "bytes=100000-"]


def test_a_file_that_breaks_off_at_its_end_is_whole(hub):
    answer_in_turn(hub, "/cdn/", [(200, WEIGHTS, {"Content-Length": len(WEIGHTS) + 1}), (416,)])
    pull()
    assert contents(hub.snapshot) == NEEDED


def test_a_broken_listing_is_asked_for_anew(hub):
    answer_in_turn(hub, "/revision/", [(408,), (200, {"downloads": 12345}, {}, 15)])
    pull()
    assert [headers["Range"] for _, _, headers in hub.requests[:3]] == [None] * 3


def test_a_cdn_that_cannot_be_reached_is_tried_again(hub):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        target = {"Location": f"http://127.0.0.1:{deaf.getsockname()[1]}/"}
        answer_in_turn(hub, "/model.safetensors", [(302, b"", target)])
        pull()
    assert contents(hub.snapshot) == NEEDED


@pytest.mark.parametrize(
    ("headers", "seconds"), [({"RateLimit": '"api";r=0;t=200'}, 201), ({"Retry-After": 90}, 90)]
)
def test_it_waits_for_as_long_as_the_hub_asks(hub, headers, seconds):
    answer_in_turn(hub, "/revision/", [(429, b"", headers)])
    with start_pull() as waiting:
        told = waiting.stderr.readline()
        waiting.kill()
    assert f"waiting {seconds} s" in told


def test_a_silent_hub_is_asked_again_after_the_timeout(hub):
    def silent_once(_):
        hub.faults.clear()
        hub.closing.wait()

    hub.faults["/cdn/"] = silent_once
    pull(HF_HUB_DOWNLOAD_TIMEOUT="1")
    assert hub.fetched().count("model.safetensors") == 2


def test_a_second_pull_waits_and_takes_over_from_one_that_is_killed(hub):
    halfway = threading.Event()

    def stall(request):
        hub.faults.clear()
        request.answer(200, WEIGHTS, most=100_000)
        halfway.set()
        hub.closing.wait()

    hub.faults["/cdn/"] = stall
    with start_pull() as first:
        assert halfway.wait(60)
        with start_pull() as second:
            assert "waiting for another program" in second.stderr.readline()
            assert_nothing_half_written(hub)
            first.kill()
            assert second.wait() == 0
    assert contents(hub.snapshot) == NEEDED
    assert len(contents(hub.snapshot.parent.parent / "blobs")) == len(NEEDED)


def test_takes_the_file_that_another_client_was_fetching(hub):
    lock = hub.cache / ".locks" / "models--owner--encoder" / f"{digest(WEIGHTS)}.lock"
    lock.parent.mkdir(parents=True)
    with lock.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        waiting = start_pull()
        assert "waiting" in waiting.stderr.readline()
        (hub.snapshot.parent.parent / "blobs" / digest(WEIGHTS)).write_bytes(WEIGHTS)
    waiting.communicate()
    assert contents(hub.snapshot) == NEEDED
    assert "model.safetensors" not in hub.fetched()


def test_pulls_at_once_fetch_each_file_once(hub):
    pulls = [start_pull() for _ in range(4)]
    assert [process.communicate()[0] for process in pulls] == [f"{hub.snapshot}\n"] * 4
    assert contents(hub.snapshot) == NEEDED
    assert hub.fetched() == sorted(NEEDED)


def test_the_first_use_of_the_deep_model_takes_up_a_pull_that_was_cut_short(hub):
    refusal = run("detect", "--model", ROOT / "models" / "en-deep.hld", status=2).err
    name, commit = re.search(r"hld pull (\S+)@(\w+)", refusal).groups()
    (hub.cache / f"models--{name.replace('/', '--')}" / "snapshots" / commit).mkdir(parents=True)
    run("detect", "--deep", status=2)  # This hub lacks it.
    assert name in hub.requests[0][1]
