"""The demo from its downloads on: its time, and the share of CPU time outside the jobs' work."""

import argparse
import ctypes
import os
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from idiolect.files import read_json
from measure import CORES, ROOT, timed

ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER; the process that forks the jobs outlives Snakemake


def run(folder: str, words: list[str]) -> None:
    subprocess.run([sys.executable, "-m", "idiolect", "run", *words], cwd=folder, check=True)
    with suppress(ChildProcessError):
        while True:
            os.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=f"{__doc__} Other arguments go to Snakemake.")
    _, words = parser.parse_known_args()
    ctypes.CDLL(None).prctl(ADOPT_ORPHANS, 1, 0, 0, 0)
    (ROOT / "resources").mkdir(exist_ok=True)
    with TemporaryDirectory() as folder:
        Path(folder, "resources").symlink_to(ROOT / "resources")
        _, seconds = timed(run, folder, words)
        jobs = [read_json(path) for path in Path(folder).glob("results/demo/logs/*/*.json")]
    total = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    work = sum(job["cpu_seconds"] for job in jobs)
    print(
        f"{len(jobs)} jobs in {seconds / 60:.1f} minutes on {CORES} cores\n"
        f"CPU time: {total:.0f} s, of which the jobs' work {work:.0f} s\n"
        f"share of the controller and of starting jobs: {1 - work / total:.0%}"
    )


if __name__ == "__main__":
    main()
