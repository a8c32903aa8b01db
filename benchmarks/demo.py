"""The demo from its downloads on: its time, and the share of CPU time outside the jobs' work."""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from idiolect.files import read_json
from measure import CORES, ROOT, adopt_orphans, cpu_seconds_of_children, timed


def run(folder: str, words: list[str]) -> None:
    subprocess.run([sys.executable, "-m", "idiolect", "run", *words], cwd=folder, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=f"{__doc__} Other arguments go to Snakemake.")
    _, words = parser.parse_known_args()
    adopt_orphans()
    (ROOT / "resources").mkdir(exist_ok=True)
    with TemporaryDirectory() as folder:
        Path(folder, "resources").symlink_to(ROOT / "resources")
        _, seconds = timed(run, folder, words)
        jobs = [read_json(path) for path in Path(folder).glob("results/demo/logs/*/*.json")]
    total = cpu_seconds_of_children()
    work = sum(job["cpu_seconds"] for job in jobs)
    print(
        f"{len(jobs)} jobs in {seconds / 60:.1f} minutes on {CORES} cores\n"
        f"CPU time: {total:.0f} s, of which the jobs' work {work:.0f} s\n"
        f"share of the controller and of starting jobs: {1 - work / total:.0%}"
    )


if __name__ == "__main__":
    main()
