"""What a one-node cluster cannot show: a slow file system, other clusters and a user's defaults."""

import pytest

from idiolect.workflow.slurm import COMPLETED, FORGOTTEN, Queue

SQUEUE = """#!/bin/sh
[ -n "$SQUEUE_PARTITION" ] || echo "1|RUNNING"
case "$*" in *--clusters=far*) printf 'CLUSTER: far\\n2|PENDING\\n'; esac
"""


@pytest.fixture
def queue():
    return Queue("run", {"far"}, seconds_between_queries=40, latency_seconds=60, warn=print)


def test_no_job_is_hidden_by_its_cluster_or_by_the_users_defaults(queue, tmp_path, monkeypatch):
    (tmp_path / "squeue").write_text(SQUEUE)
    (tmp_path / "squeue").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("SQUEUE_PARTITION", "another")
    assert queue.states_if_due() == {"1": "RUNNING", "2": "PENDING"}
    assert queue.states_if_due() is None


def test_a_receipt_gets_time_to_arrive(queue, tmp_path, monkeypatch):
    def outcome(job, seconds, states):
        monkeypatch.setattr("time.monotonic", lambda: seconds)
        return queue.outcome(job, tmp_path / job, states)

    assert [outcome(job, seconds, {}) for seconds in (0, 59) for job in "12"] == [None] * 4
    (tmp_path / "1").touch()
    assert outcome("2", 61, None) is None  # Slurm's silence says nothing of a job
    assert [outcome(job, 61, {}) for job in "12"] == [COMPLETED, FORGOTTEN]
