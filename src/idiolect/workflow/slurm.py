"""Telling what became of a run's Slurm jobs, also when Slurm is silent or has forgotten them.

A job's last command leaves a receipt, and only if all before it succeeded. So no outcome is ever
read from the job's outputs, which may be half written.
"""

import os
import shlex
import subprocess
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

COMPLETED, PREEMPTED, FORGOTTEN = "COMPLETED", "PREEMPTED", "FORGOTTEN"
# A job that Slurm requeues after a preemption or a node's failure is PENDING again instead.
FAILURES = ("BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "TIMEOUT")
ANSWER_SECONDS, REMINDER_SECONDS = 60, 600


def unless_done(receipt: Path) -> str:
    """Slurm may requeue a job in the moment between its receipt and its end."""
    return f"test ! -e {shlex.quote(str(receipt))}"


def leave(receipt: Path) -> str:
    return f"touch {shlex.quote(str(receipt))}"


def why_failed(job: str, outcome: str) -> str:
    if outcome == FORGOTTEN:
        return f"Slurm no longer lists job {job}, and the job left no sign that it succeeded. "
    return f"Slurm job {job} ended as {outcome}. "


@dataclass
class Queue:
    run: str  # the name of all of its jobs
    clusters: Collection[str]  # those that jobs were sent to by name
    seconds_between_queries: float
    latency_seconds: float  # which a node's file may take to appear here
    warn: Callable[[str], None]
    _asked: float = float("-inf")
    _warned: float | None = None
    _missing_since: dict[str, float] = field(default_factory=dict)

    def _squeue(self, *options: str) -> str:
        command = ["squeue", "--all", "--noheader", "--states=all", "--format=%i|%T", *options]
        # A user's defaults, such as SQUEUE_PARTITION, would hide jobs.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("SQUEUE_")}
        return subprocess.check_output(
            [*command, f"--name={self.run}"],
            env=environment,
            stderr=subprocess.PIPE,
            text=True,
            timeout=ANSWER_SECONDS,
        )

    def states(self) -> dict[str, str] | None:
        """By job, or None if Slurm does not answer."""
        try:
            listing = self._squeue()
            if self.clusters:
                listing += self._squeue(f"--clusters={','.join(self.clusters)}")
        except (OSError, subprocess.SubprocessError) as error:
            if self._warned is None or time.monotonic() - self._warned > REMINDER_SECONDS:
                self._warned = time.monotonic()
                cause = " ".join(str(getattr(error, "stderr", None) or error).split())
                self.warn(f"Slurm does not answer ({cause}). The run goes on when it does.")
            return None
        if self._warned is not None:
            self._warned = None
            self.warn("Slurm answers again.")
        return dict(line.strip().split("|", 1) for line in listing.splitlines() if "|" in line)

    def states_if_due(self) -> dict[str, str] | None:
        if time.monotonic() - self._asked < self.seconds_between_queries:
            return None
        self._asked = time.monotonic()
        return self.states()

    def outcome(self, job: str, receipt: Path, states: dict[str, str] | None) -> str | None:
        """None as long as the job may still be waiting or running."""
        if receipt.exists():
            return COMPLETED
        if states is None:
            return None
        if job in states:
            self._missing_since.pop(job, None)
            return states[job] if states[job] in (COMPLETED, PREEMPTED, *FAILURES) else None
        now = time.monotonic()
        missing_for = now - self._missing_since.setdefault(job, now)
        return FORGOTTEN if missing_for > self.latency_seconds else None
