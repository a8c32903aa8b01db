"""The demo from its downloads on: its time, what takes it, and how long its user sees nothing."""

import argparse
import subprocess
import sys
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from idiolect.files import read_json
from measure import CORES, ROOT, adopt_orphans, cpu_seconds_of_children, timed

RULES_SHOWN = 6


def run(folder: Path, words: list[str]) -> list[tuple[float, str]]:
    """Each line that the run prints, with the seconds since its start."""
    command = [sys.executable, "-m", "idiolect", "run", *words]
    started, lines = time.monotonic(), []
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in process.stdout or ():
            print(line, end="", flush=True)
            lines.append((time.monotonic() - started, line))
    return sys.exit(process.returncode) if process.returncode else lines


def main() -> None:
    parser = argparse.ArgumentParser(description=f"{__doc__} Other arguments go to Snakemake.")
    parser.add_argument("--keep", type=Path, help="a new folder, in which to keep the results")
    given, words = parser.parse_known_args()
    adopt_orphans()
    (ROOT / "resources").mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch:
        folder = given.keep or Path(scratch, "demo")
        folder.mkdir(parents=True)
        (folder / "resources").symlink_to(ROOT / "resources")
        lines, seconds = timed(run, folder, words)
        records = [*folder.glob("results/demo/logs/*/*.json")]
        by_rule = Counter[str]()
        for path in records:
            by_rule[path.parent.name] += read_json(path)["cpu_seconds"]
    total, work = cpu_seconds_of_children(), by_rule.total()
    costliest = ", ".join(f"{rule} {cost:.0f} s" for rule, cost in by_rule.most_common(RULES_SHOWN))
    first = next((f"{at:.0f} s" for at, line in lines if line.startswith("First findings")), "none")
    silence = max(end - start for start, end in pairwise([0, *(at for at, _ in lines)]))
    print(
        f"{len(records)} jobs in {seconds / 60:.1f} minutes on {CORES} cores\n"
        f"CPU time: {total:.0f} s, of which the jobs' work {work:.0f} s ({costliest})\n"
        f"share of the controller and of starting jobs: {1 - work / total:.0%}\n"
        f"first findings: {first}; longest wait for a line: {silence:.0f} s"
    )


if __name__ == "__main__":
    main()
