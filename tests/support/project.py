"""A copy of the repository to run Snakemake in, and to edit."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

from idiolect.config.layers import merge, stack
from idiolect.workflow.plan import plan_study

ROOT = Path(__file__).parents[2]
# The method and the experiment that the docs show, by their file names.
EXAMPLES = dict(
    re.findall(
        r"Save\sthis\sas\s`(\w+\.py)`.*?```python\n(.*?)```",
        (ROOT / "docs/architecture.md").read_text(),
        re.S,
    )
)
TINY = {
    "max_tokens": 48,
    "layers": 1,
    "learning_rate": 1e-3,
    "batch_pairs": 32,
    "epochs": 4,
    "patience": 3,
    "precision": "fp32",
}


# Tiny models spend their time on imports, which a second thread does not speed up.
SIDE_BY_SIDE = {"models_at_once": 2}
UNTRAINED = ("delta", "svm", "impostors", "lambdag", "auto")
BASELINES = (
    "random",
    "glad",
    "fvd",
    "adhominem",
    "bert-concat",
    "roberta-concat",
    "ngram",
    "static",
    "contrastive",
    *UNTRAINED,
)


def planned(overrides, files=(), default=None):
    return plan_study(stack(ROOT / "config", overrides, files, default), ROOT / "config")


def defaults(section):
    return yaml.safe_load((ROOT / "config" / "config.yaml").read_text())[section]


def tables(*names):
    """The jobs that make these tables, and the report that shows them."""
    jobs = {f"{rule}/{name}" for name in names for rule in ("tabulate", "render_table")}
    return jobs | {"write_report/report"}


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.environment = {
            "IDIOLECT_CONDA": "0",
            "XDG_CACHE_HOME": str(folder / ".cache"),
            "HF_HOME": str(folder / ".cache" / "hub"),
        }

    @classmethod
    def clone(cls, folder):
        for name in ("config", "envs", "profiles", "src", "workflow"):
            shutil.copytree(ROOT / name, folder / name)
        for name in ("Snakefile", "slurm-gpu"):
            shutil.copy(ROOT / name, folder, follow_symlinks=False)
        return cls(folder)

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder, symlinks=True))

    def configure(self, settings):
        """Add to the study file that every run is given."""
        path = self.folder / "study.yaml"
        earlier = yaml.safe_load(path.read_text()) if path.exists() else {}
        path.write_text(yaml.safe_dump(merge(earlier, settings), sort_keys=False))

    def edit(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    def install(self, package, version):
        """Only as far as pip's records go."""
        record = self.folder / "site" / f"{package}-0.dist-info"
        record.mkdir(parents=True, exist_ok=True)
        (record / "METADATA").write_text(f"Name: {package}\nVersion: {version}")
        self.environment["PYTHONPATH"] = str(record.parent)

    def start(self, *arguments, cores=2, **options):
        study = ["--configfile", "study.yaml"] if (self.folder / "study.yaml").exists() else []
        return subprocess.Popen(
            [sys.executable, "-m", "snakemake", *study, "--cores", str(cores), *arguments],
            cwd=self.folder,
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **options,
        )

    def run(self, *arguments, cores=2, succeeds=True, **options):
        with self.start(*arguments, cores=cores, **options) as process:
            try:
                output, _ = process.communicate(timeout=2700)
            finally:
                process.kill()
        assert (process.returncode == 0) == succeeds, output[-6000:]
        return output

    def pending(self, *arguments):
        """The jobs that would run, named by their logs, such as `train_model/planted.sbert`."""
        output = self.run("--dry-run", *arguments)
        jobs = set(re.findall(r"^\s+log: .*?logs/(.+)\.log$", output, re.M))
        assert bool(jobs) != ("Nothing to be done" in output), output
        return jobs

    def table(self, study, name):
        return pd.read_csv(self.folder / "results" / study / "tables" / f"{name}.csv")
