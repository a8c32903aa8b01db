"""Removing the lock that a killed Snakemake left, once nothing of its run is alive."""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from uuid import uuid4

import psutil

from idiolect.files import read_json, write_json

MARK = "IDIOLECT_RUN"  # in the environment of a run's jobs, so that they can be found
PATIENCE_SECONDS = 60
START_SECONDS = 3600  # a run has taken its lock long before this


def _is_dead(owner: dict[str, str]) -> bool:
    """Of another host's process nothing is known. The start time tells a reused pid apart."""
    if owner["host"] != socket.gethostname():
        return False
    try:
        process = psutil.Process(int(owner["pid"]))
        reused = abs(process.create_time() - float(owner["started"])) > 5
        return reused or bool(process.status() == psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return True


def _surviving_jobs(runs: set[str], on_cluster: bool) -> list[str]:
    found = [
        f"process {process.pid}"
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get(MARK) in runs
    ]
    if on_cluster and shutil.which("squeue"):
        command = ["squeue", "--noheader", f"--user={os.getuid()}", "--format=%i|%k|%Z"]
        listing = subprocess.run(command, capture_output=True, text=True, check=False)
        if listing.returncode:
            return [*found, "perhaps Slurm jobs (squeue failed)"]
        for job, comment, folder in (line.split("|", 2) for line in listing.stdout.splitlines()):
            if comment.startswith("rule_") and Path(folder) == Path.cwd():
                found.append(f"Slurm job {job}")
    return found


def _clear(locks: list[Path], owners: list[Path], patience: float) -> None:
    on_cluster = any(read_json(path)["on_cluster"] for path in owners)
    deadline = time.monotonic() + patience
    while locks and (jobs := _surviving_jobs({path.stem for path in owners}, on_cluster)):
        if time.monotonic() >= deadline:
            print(
                f"A killed run left jobs that still write here: {', '.join(jobs)}. Its lock stays "
                "until they end, or until you end them (kill, scancel).",
                file=sys.stderr,
            )
            return
        time.sleep(1)
    for path in [*locks, *owners]:
        path.unlink(missing_ok=True)
    if locks:
        print("Removed the lock of a run that was killed.", file=sys.stderr)


def take_over(state: Path, on_cluster: bool, patience: float = PATIENCE_SECONDS) -> None:
    """Snakemake's locks do not name their process, so each run leaves its own name beside them."""
    this_run = state.absolute() / "owners" / f"{uuid4().hex}.json"
    process = {"pid": os.getpid(), "started": psutil.Process().create_time()}
    write_json(this_run, process | {"host": socket.gethostname(), "on_cluster": on_cluster})
    atexit.register(this_run.unlink, missing_ok=True)
    os.environ[MARK] = this_run.stem
    try:
        # With no lock left, an old name is of a run that was unlocked by hand, on whatever host.
        for path in [] if any(state.glob("locks/*.lock")) else this_run.parent.glob("*.json"):
            if time.time() - path.stat().st_mtime > START_SECONDS:
                path.unlink()
        others = [path for path in this_run.parent.glob("*.json") if path != this_run]
        if others and all(_is_dead(read_json(path)) for path in others):
            since = min(path.stat().st_mtime for path in others)
            locks = [lock for lock in state.glob("locks/*.lock") if lock.stat().st_mtime >= since]
            _clear(locks, others, patience)
    except FileNotFoundError:  # another run ended just now, and removes its own lock
        return
