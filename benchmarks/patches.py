"""The CPU time of a small study with and without each patch that is there for speed.

The patch for Slurm is measured on a private cluster, if this machine can start one.
"""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import ROOT, adopt_orphans, cpu_seconds_of_children, require

sys.path.append(str(ROOT / "tests"))
from support.project import Project
from support.slurm import QUICK_POLLING, running_slurm, why_unavailable

CALLS = {
    "fork_scripts": "        fork_scripts()\n",
    "wake_only_for_jobs": "    wake_only_for_jobs(workflow.scheduler)\n",
    "start_snakemake_once": "            start_snakemake_once(executor)\n",
}
# In place of a training. The scheduler's timers cost in proportion to the time that jobs wait.
WAITING = "import os, time\ntime.sleep(0.5)\nos.makedirs(snakemake.output.folder)"


def run(models: int, without: str | None, on_slurm: bool, waiting: bool) -> tuple[float, object]:
    """The CPU time of every process, and what was made."""
    names = [f"delta{number}" for number in range(models)]
    before = cpu_seconds_of_children()
    with TemporaryDirectory() as folder, ExitStack() as stack:
        project = Project.clone(Path(folder))
        corpus = {"format": "amazon", "source": "simulated:30", "models": names}
        project.configure({"study": "s", "corpora": {"c": corpus}, "experiments": []})
        project.configure({"models": {name: {"recipe": "delta"} for name in names}})
        project.configure({"verification": {"bootstrap_samples": 20}})
        if without:
            call = CALLS[without]
            project.edit("workflow/rules/patches.smk", call, call.replace(call.strip(), "pass"))
        if on_slurm:
            project.environment |= stack.enter_context(running_slurm()).environment
        words = ["--profile=slurm-gpu", *QUICK_POLLING] if on_slurm else []
        if waiting:
            Path(folder, "workflow/scripts/train_model.py").write_text(WAITING)
            project.run(*(f"results/s/models/c/{name}" for name in names), cores=1)
            result = len([*Path(folder).glob("results/s/models/c/*")])
        else:
            project.run(table := "results/s/tables/verification.csv", *words, cores=1)
            result = Path(folder, table).read_text()
    return cpu_seconds_of_children() - before, result


def compare(patch: str, models: int, on_slurm: bool = False, waiting: bool = False) -> None:
    (ours, made), (theirs, same) = (run(models, p, on_slurm, waiting) for p in (None, patch))
    require(made == same, "what the study made")
    print(f"{patch}: {ours:.0f} s with it, {theirs:.0f} s without, {theirs / ours:.2f} times")


def main() -> None:
    adopt_orphans()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compare("fork_scripts", 20)
    compare("wake_only_for_jobs", 120, waiting=True)
    if reason := why_unavailable():
        print(f"start_snakemake_once: not measured, as {reason}")
    else:
        compare("start_snakemake_once", 1, on_slurm=True)


if __name__ == "__main__":
    main()
