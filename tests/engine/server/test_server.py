"""`motionwright serve` as a real process."""

import os
import socket
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motionwright.wire.protocol import HOST, Inbox, encode

WITH_TEST_JOBS = Path(__file__).parents[2] / "builders/server_with_test_jobs.py"
SERVE = [sys.executable, "-P", WITH_TEST_JOBS, "serve", "--device", "cpu"]


class Server:
    def __init__(self):
        environment = os.environ | {"MOTIONWRIGHT_SECRET": ""}
        self.process = subprocess.Popen(SERVE, stdout=subprocess.PIPE, text=True, env=environment)
        self.secret = self.process.stdout.readline().split()[-1]
        self.port = int(self.process.stdout.readline().split(":")[-1])


class Peer:
    def __init__(self, server, greet=True):
        self.socket, self.inbox = socket.create_connection((HOST, server.port), timeout=120), Inbox()
        if greet:
            self.send(secret=server.secret)
            assert self.receive() == {"welcome": True}

    def __del__(self):
        self.socket.close()

    def send(self, **message):
        self.socket.sendall(encode(message))

    def receive(self):
        """The next message that is not a heartbeat, or None once the server has hung up."""
        while not (message := self.inbox.take()):
            if message is None:
                if not (data := self.socket.recv(1 << 20)):
                    return None
                self.inbox.feed(data)
        return message

    def answer(self):
        while "progress" in (message := self.receive()):
            assert 0 <= message["progress"] <= 1
        return message

    def ask(self, job, **request):
        self.send(id=99, job=job, request=request)
        return self.answer()


@pytest.fixture(scope="module")
def server():
    server = Server()
    with server.process:
        yield server
        server.process.kill()


def assert_still_serves(server):
    assert Peer(server).ask("testing.echo", word="здравствуй") == {"id": 99, "reply": {"word": "здравствуй"}}


def test_it_answers_without_loading_torch_and_listens_only_on_loopback(server):
    big = np.arange(2_000_000.0)
    np.testing.assert_array_equal(Peer(server).ask("testing.echo", big=big)["reply"]["big"], big)
    process = psutil.Process(server.process.pid)
    assert {connection.laddr.ip for connection in process.net_connections()} == {"127.0.0.1"}
    if hasattr(process, "memory_maps"):
        assert not any("torch" in library.path for library in process.memory_maps())


def test_a_busy_port_is_named(server):
    second = subprocess.run([*SERVE, "--port", str(server.port)], capture_output=True, text=True)
    assert second.returncode == 1
    assert f"Port {server.port} is busy" in second.stderr
    assert "Traceback" not in second.stderr


@pytest.mark.parametrize(
    "greeting", [{"secret": "guess"}, {"secret": None}, {"secret": "é"}, {"id": 1, "job": "testing.echo"}]
)
def test_nothing_is_served_without_the_secret(server, greeting):
    peer = Peer(server, greet=False)
    peer.send(**greeting)
    assert "wrong secret" in peer.receive()["error"]
    assert peer.receive() is None
    assert_still_serves(server)


@pytest.mark.parametrize(("greet", "size"), [(False, 2000), (True, 2**31)])
def test_an_oversized_message_is_refused_before_it_is_read(server, greet, size):
    peer = Peer(server, greet)
    peer.socket.sendall(b"MWR1" + struct.pack("<II", size, 0))
    assert "over the limit" in peer.receive()["error"]
    assert_still_serves(server)


def test_a_silent_or_half_sent_message_holds_nobody_up(server):
    _silent, halting = Peer(server, greet=False), Peer(server)
    data = encode({"id": 1, "job": "testing.echo", "request": {}})
    halting.socket.sendall(data[:20])
    assert_still_serves(server)
    halting.socket.sendall(data[20:])
    assert halting.answer() == {"id": 1, "reply": {}}


@pytest.mark.parametrize("job", ["", "engine", "os.system", "..engine.warm", "__init__.x", "engine.__name__"])
def test_only_listed_jobs_run(server, job):
    assert "no job called" in Peer(server).ask(job)["error"]


def test_a_cancelled_job_stops_and_the_next_gets_its_own_reply(server):
    peer = Peer(server)
    peer.send(id=1, job="engine.warm", request={})
    peer.send(id=2, job="testing.echo", request={"stale": True})
    peer.send(cancel=2)
    peer.send(cancel=1)
    peer.send(id=3, job="testing.echo", request={"fresh": True})
    answers = {answer.pop("id"): answer for answer in (peer.answer() for _ in range(3))}
    assert answers == {1: {"error": "Cancelled."}, 2: {"error": "Cancelled."}, 3: {"reply": {"fresh": True}}}


def test_a_job_reports_progress_and_a_failed_one_leaves_the_engine_working(server):
    peer = Peer(server)
    assert "neither direct nor manifold" in peer.ask("engine.warm", model="other")["error"]
    assert "model must be text, not 5" in peer.ask("engine.warm", model=5)["error"]
    peer.send(id=1, job="engine.warm", request={})
    assert "progress" in peer.receive()
    assert peer.answer() == {"id": 1, "reply": {"device": "cpu", "notes": []}}


def test_an_unexpected_failure_is_reported_as_one_and_the_engine_lives(server):
    answer = Peer(server).ask("testing.divide")
    assert "failed unexpectedly (ZeroDivisionError" in answer["error"]
    assert "in divide" in answer["traceback"]
    assert_still_serves(server)


values = st.none() | st.integers(0, 2) | st.sampled_from(["testing.echo", "x", {}, [], 1.5])
messages = st.dictionaries(st.sampled_from(["id", "job", "request", "cancel", "secret"]), values).map(encode)


@given(st.booleans(), st.lists(messages | st.binary(max_size=30), max_size=5), st.integers(0, 9))
def test_no_stream_of_nonsense_stops_the_server(server, greet, pieces, cut):
    data = b"".join(pieces)
    peer = Peer(server, greet)
    with peer.socket:
        peer.socket.sendall(data[: len(data) - cut])
    assert_still_serves(server)
