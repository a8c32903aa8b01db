"""Changed inputs and the locks of killed runs."""

import os
import socket
import subprocess
import sys

import psutil
import pytest

from idiolect.files import write_json
from idiolect.workflow import locks
from idiolect.workflow.sources import listing_digest


def test_a_file_replaced_by_one_of_the_same_size_and_time_is_noticed(tmp_path):
    path, digests = tmp_path / "posts.csv", []
    for text in ("a,b", "a,b", "a,c"):
        path.write_text(text)
        os.utime(path, (0, 0))
        digests.append(listing_digest([str(path)]))
    assert digests[0] == digests[1] != digests[2]


@pytest.fixture
def sleeper():
    started = []

    def start(**environment):
        command = [sys.executable, "-c", "import sys; print(flush=True); sys.stdin.read()"]
        pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
        started.append(subprocess.Popen(command, env=os.environ | environment, **pipes))
        started[-1].stdout.readline()
        return started[-1]

    yield start
    for process in started:
        process.communicate()


@pytest.mark.parametrize(
    "owner", ["killed", "alive", "on another host", "unknown", "with a job left"]
)
def test_a_lock_goes_only_if_nothing_of_its_run_is_alive(tmp_path, sleeper, monkeypatch, owner):
    monkeypatch.setenv(locks.MARK, "")
    process = sleeper()
    known = {"pid": process.pid, "started": psutil.Process(process.pid).create_time()}
    host = "elsewhere" if owner == "on another host" else socket.gethostname()
    if owner != "unknown":
        write_json(tmp_path / "owners/run.json", known | {"host": host, "on_cluster": False})
    write_json(lock := tmp_path / "locks/0.output.lock", [])
    if owner == "with a job left":
        sleeper(**{locks.MARK: "run"})
    if owner != "alive":
        process.kill()
        process.wait()
    locks.take_over(tmp_path, on_cluster=False, patience=0)
    assert lock.exists() == (owner != "killed")


def test_a_run_that_was_unlocked_by_hand_is_forgotten(tmp_path, monkeypatch):
    monkeypatch.setenv(locks.MARK, "")
    write_json(owner := tmp_path / "owners/run.json", {"host": "elsewhere"})
    os.utime(owner, (0, 0))
    locks.take_over(tmp_path, on_cluster=False)
    assert not owner.exists()
