"""A real engine process, killed, frozen and cancelled. Each fault ends with the next request working."""

import os
import shutil
import signal
import socket
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from blender_addon.engine import bundle, child
from blender_addon.engine import client as client_module
from blender_addon.engine.client import Client
from blender_addon.engine.environment import Python, engine_python
from blender_addon.engine.process import EngineProcess
from blender_addon.errors import EngineError

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals or scripts")


@pytest.fixture
def client():
    """Its own engine, so that the warm one of the other tests lives on."""
    client = Client(lambda: EngineProcess(engine_python(), "cpu"))
    yield client
    client.stop()


def until(client, condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        client.wait(0.005)
        client.poll()


def answer(client, ticket):
    until(client, lambda: ticket.answer is not None)
    return ticket.answer


def assert_works(client):
    assert answer(client, client.submit("engine.echo", {"word": "next"})) == {"word": "next"}


def test_the_engine_starts_on_demand_and_stays(client):
    client.poll()
    assert client.process is None
    assert_works(client)
    first = client.process
    big = np.arange(5_000_000.0)
    np.testing.assert_array_equal(answer(client, client.submit("engine.echo", {"big": big}))["big"], big)
    assert client.process is first
    assert not any(first.secret in str(argument) for argument in first.child.process.args)


@pytest.mark.parametrize("stage", ["starting", "receiving", "working"])
def test_a_killed_engine_is_reported_and_replaced(client, stage):
    ticket = client.submit("engine.warm", {"padding": np.zeros(5_000_000 * (stage == "receiving"))})
    until(client, lambda: stage == "starting" or ticket.sent)
    client.process.child.process.kill()
    assert isinstance(answer(client, ticket), EngineError)
    assert "killed" in str(ticket.answer) or "stopped unexpectedly" in str(ticket.answer)
    assert_works(client)


def test_an_engine_that_died_while_idle_is_replaced_without_a_word(client):
    assert_works(client)
    client.process.child.process.kill()
    client.process.child.process.wait()
    assert_works(client)


@posix
@pytest.mark.parametrize("started", [False, True])
def test_a_frozen_engine_times_out(client, monkeypatch, started):
    if started:
        assert_works(client)
    ticket = client.submit("engine.echo", {"more than a socket holds": np.zeros(5_000_000)})
    frozen = client.process.child
    frozen.process.send_signal(signal.SIGSTOP)
    with monkeypatch.context() as patch:
        patch.setattr(client_module, "SILENCE_SECONDS", 0.2)
        assert "stopped answering" in str(answer(client, ticket))
    assert not frozen.running
    assert_works(client)


@posix
def test_requests_behind_one_that_will_not_cancel_go_to_a_new_engine(client, monkeypatch):
    monkeypatch.setattr(client_module, "CANCEL_SECONDS", 0.1)
    assert_works(client)
    client.process.child.process.send_signal(signal.SIGSTOP)
    os.waitpid(client.process.child.process.pid, os.WUNTRACED)  # Until it stops, it could still answer.
    stuck = client.submit("engine.warm", {})
    client.poll()
    client.cancel(stuck)
    assert_works(client)


def test_no_request_gets_the_reply_of_a_cancelled_one(client):
    for polls in range(4):
        stale = client.submit("engine.echo", {"word": "stale"})
        for _ in range(polls):
            client.poll()
        client.cancel(stale)
        assert_works(client)


def test_a_wrong_secret_is_named(client):
    ticket = client.submit("engine.echo", {})
    client.process.secret = "wrong"
    assert "wrong secret" in str(answer(client, ticket))
    assert_works(client)


def test_a_request_over_the_limit_is_refused_at_once(client, monkeypatch):
    monkeypatch.setattr(bundle.protocol, "MAX_BYTES", 1000)
    with pytest.raises(EngineError, match="over the limit"):
        client.submit("engine.echo", {"big": np.zeros(1000)})
    assert_works(client)


def test_two_blenders_have_an_engine_each(client):
    other = Client(lambda: EngineProcess(engine_python(), "cpu"))
    ticket = other.submit("engine.echo", {"word": "other"})
    assert_works(client)
    assert answer(other, ticket) == {"word": "other"}
    other.stop()
    assert_works(client)


def test_a_desktop_launch_with_odd_folders_runs_the_bundled_engine(client, monkeypatch, tmp_path):
    """No PATH, Blender's Python variables, a hostile working folder, and another release installed."""
    folder = tmp_path / "my add-ons: Ёж 動き"[: None if os.name != "nt" else 10]
    shutil.copytree(bundle.ENGINE, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    monkeypatch.setattr(bundle, "ENGINE", folder)
    monkeypatch.chdir(tmp_path)
    for name, value in {"PATH": "", "PYTHONHOME": tmp_path, "PYTHONPATH": tmp_path, "LC_ALL": "C"}.items():
        monkeypatch.setenv(name, str(value))
    assert_works(client)
    (folder / "motionwright/server/jobs/engine.py").write_text(
        "JOBS = {'echo': lambda *_: {'from': __file__}}"
    )
    client.stop()
    assert Path(answer(client, client.submit("engine.echo", {}))["from"]).is_relative_to(folder)


def test_starting_connects_to_nothing_but_the_engine(client, monkeypatch):
    hosts, connect = [], socket.socket.connect
    monkeypatch.setattr(socket.socket, "connect", lambda self, to: hosts.append(to[0]) or connect(self, to))
    assert_works(client)
    assert hosts == ["127.0.0.1"]


def test_a_python_without_the_libraries_says_what_is_missing(tmp_path):
    client = Client(lambda: EngineProcess(Python(sys.executable, tmp_path), "cpu"))
    assert "No module named 'numpy'" in str(answer(client, client.submit("engine.echo", {})))


def test_a_python_that_is_not_there_is_named(client, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("MOTIONWRIGHT_PYTHON", str(tmp_path / "snake"))
        with pytest.raises(EngineError, match="snake could not be run"):
            client.submit("engine.echo", {})
    assert_works(client)


def test_output_that_is_not_utf8_is_still_read(tmp_path):
    noisy = child.Child(
        [sys.executable, "-c", r"import os; os.write(1, b'caf\xe9 \xff done')"], tmp_path / "log"
    )
    noisy.process.wait()
    assert noisy.last_words().endswith("done")
    noisy.close()
