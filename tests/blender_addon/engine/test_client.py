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

BUILDERS = Path(__file__).parents[2] / "builders"

pytestmark = pytest.mark.one_blender

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals or scripts")


class WithTestJobs(Python):
    def command(self, module, *arguments):
        *launch, _packages, _module = super().command(module)
        return [*launch, BUILDERS, "server_with_test_jobs", *arguments]


def new_client(device="cpu"):
    def launch(avoid_gpu):
        return EngineProcess(WithTestJobs(engine_python().executable), "cpu" if avoid_gpu else device)

    return Client(launch)


@pytest.fixture
def client():
    """Its own engine, so that the warm one of the other tests lives on."""
    client = new_client()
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
    assert answer(client, client.submit("testing.echo", {"word": "next"})) == {"word": "next"}


def test_the_engine_starts_on_demand_and_stays(client):
    client.poll()
    assert client.process is None
    assert_works(client)
    first = client.process
    big = np.arange(5_000_000.0)
    np.testing.assert_array_equal(answer(client, client.submit("testing.echo", {"big": big}))["big"], big)
    assert client.process is first
    assert not any(first.secret in str(argument) for argument in first.child.process.args)


@pytest.mark.parametrize("stage", ["starting", "receiving", "working"])
def test_a_killed_engine_is_reported_and_replaced(client, stage):
    padding = np.zeros(5_000_000 if stage == "receiving" else 0)
    ticket = client.submit("testing.hang", {"padding": padding})
    until(client, lambda: stage == "starting" or ticket.sent)
    client.process.child.process.kill()
    assert isinstance(answer(client, ticket), EngineError)
    assert ("could not start" if stage == "starting" else "stopped unexpectedly") in str(ticket.answer)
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
    ticket = client.submit("testing.echo", {"more than a socket holds": np.zeros(5_000_000)})
    frozen = client.process.child
    frozen.process.send_signal(signal.SIGSTOP)
    with monkeypatch.context() as patch:
        patch.setattr(client_module, "SILENCE_SECONDS", 0.2)
        assert "stopped answering" in str(answer(client, ticket))
    assert not frozen.running
    assert_works(client)


def test_requests_behind_one_that_will_not_cancel_go_to_a_new_engine(client, monkeypatch):
    monkeypatch.setattr(client_module, "CANCEL_SECONDS", 0.1)
    stuck = client.submit("testing.hang", {})
    until(client, lambda: stuck.progress > 0)
    first = client.process
    client.cancel(stuck)
    assert_works(client)
    assert client.process is not first


def test_a_crash_on_the_gpu_hands_the_request_to_an_engine_on_the_processor():
    client = new_client("auto")
    assert answer(client, client.submit("testing.crash", {"unless_on": "cpu"})) == {"device": "cpu"}
    assert client.avoids_gpu
    assert "with a crash" in str(answer(client, client.submit("testing.crash", {"unless_on": "none"})))
    client.stop()


def test_an_unexpected_failure_is_reported_with_its_traceback(client, capsys):
    assert_works(client)
    first = client.process
    error = answer(client, client.submit("testing.divide", {}))
    assert "failed unexpectedly (ZeroDivisionError" in str(error)
    assert "in divide" in capsys.readouterr().out
    assert_works(client)
    assert client.process is first


def test_no_request_gets_the_reply_of_a_cancelled_one(client):
    for polls in range(4):
        stale = client.submit("testing.echo", {"word": "stale"})
        for _ in range(polls):
            client.poll()
        client.cancel(stale)
        assert_works(client)


def test_a_wrong_secret_is_named(client):
    ticket = client.submit("testing.echo", {})
    client.process.secret = "wrong"
    assert "wrong secret" in str(answer(client, ticket))
    assert_works(client)


def test_a_request_over_the_limit_is_refused_at_once(client, monkeypatch):
    monkeypatch.setattr(bundle.protocol, "MAX_BYTES", 1000)
    with pytest.raises(EngineError, match="over the limit"):
        client.submit("testing.echo", {"big": np.zeros(1000)})
    assert_works(client)


def test_two_blenders_have_an_engine_each(client):
    other = new_client()
    ticket = other.submit("testing.echo", {"word": "other"})
    assert_works(client)
    assert answer(other, ticket) == {"word": "other"}
    other.stop()
    assert_works(client)


def test_a_desktop_launch_with_odd_folders_runs_the_bundled_engine_offline(client, monkeypatch, tmp_path):
    """No PATH, Blender's Python variables, and another release installed."""
    folder = tmp_path / "my add-ons; Ёж 動き"
    shutil.copytree(bundle.ENGINE, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    monkeypatch.setattr(bundle, "ENGINE", folder)
    variables = {
        "PATH": "",
        "PYTHONHOME": tmp_path,
        "PYTHONPATH": tmp_path,
        "LC_ALL": "C",
        "HF_HUB_OFFLINE": 0,
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    surroundings = answer(client, client.submit("testing.surroundings", {}))
    assert Path(surroundings["engine"]).is_relative_to(folder)
    assert surroundings["variables"]["HF_HUB_OFFLINE"] == "1"


def test_nothing_in_the_working_folder_runs(client, monkeypatch, tmp_path):
    """A double-clicked .blend makes its own folder Blender's working one."""
    for module in [*sys.stdlib_module_names, "numpy", "motionwright", "sitecustomize", "usercustomize"]:
        (tmp_path / f"{module}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')", "utf-8")
    monkeypatch.chdir(tmp_path)
    surroundings = answer(client, client.submit("testing.surroundings", {}))
    assert not (tmp_path / "ran").exists()
    assert not tmp_path.samefile(surroundings["working_folder"])


def test_starting_connects_to_nothing_but_the_engine(client, monkeypatch):
    hosts, connect = [], socket.socket.connect
    monkeypatch.setattr(socket.socket, "connect", lambda self, to: hosts.append(to[0]) or connect(self, to))
    assert_works(client)
    assert hosts == ["127.0.0.1"]


def test_a_python_without_the_libraries_says_what_is_missing(tmp_path):
    client = Client(lambda _: EngineProcess(Python(sys.executable, tmp_path), "cpu"))
    assert "No module named 'numpy'" in str(answer(client, client.submit("testing.echo", {})))


def test_a_python_that_is_not_there_is_named(client, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("MOTIONWRIGHT_PYTHON", str(tmp_path / "snake"))
        with pytest.raises(EngineError, match="snake could not be run"):
            client.submit("testing.echo", {})
    assert_works(client)


def test_output_that_is_not_utf8_is_still_read(tmp_path):
    noisy = child.Child(
        [sys.executable, "-c", r"import os; os.write(1, b'caf\xe9 \xff done')"], tmp_path / "log"
    )
    noisy.process.wait()
    assert noisy.last_words().endswith("done")
    noisy.close()


def test_a_child_that_says_nothing_is_known_by_its_exit_code(tmp_path):
    silent = child.Child([sys.executable, "-c", "raise SystemExit(7)"], tmp_path / "log")
    silent.process.wait()
    assert (silent.last_words(), silent.crashed) == ("exit code 7", False)
    silent.close()
