"""The workflow from outside its checkout: installed, and as another workflow's module."""

import json
import os
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
import yaml
from hatchling.builders.wheel import WheelBuilder

from support.commands import write_posts
from support.project import BASELINES, ROOT, Project

pytestmark = pytest.mark.workflow

LIGHT = {"models": dict.fromkeys([*BASELINES, "sroberta", "sbert", "tokengram"]), "experiments": []}


def test_a_wheel_runs_a_study_of_a_users_table(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    (work := tmp_path / "my étude").mkdir()
    write_posts(work / "posts.{v2}.csv", range(12))
    methods = {"methods": ["tfidf"], "mapped": ["tfidf"]}
    settings = LIGHT | {"experiments": ["influence"], "fingerprints": methods}
    (work / "light.yaml").write_text(yaml.safe_dump(settings))
    command = [
        "run",
        "--corpus",
        "posts.{v2}.csv",
        "--directory",
        "elsewhere",
        "--configfile",
        "light.yaml",
        "--json",
        "--show-names",
    ]
    unwritable = str(work / "light.yaml" / "under a file")
    done = subprocess.run(
        [sys.executable, "-m", "idiolect", *command],
        cwd=work,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site"), "XDG_CACHE_HOME": unwritable},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert "sbert, adhominem and the concat models" in result["skipped"]
    assert str(ROOT / "workflow") not in done.stderr
    assert result["results"] == "elsewhere/results/posts"
    tables = work / result["results"] / "tables"
    assert pd.read_csv(tables / "verification.csv").auc.tolist() == [0.5]
    assert pd.read_csv(tables / "neighbours.csv").author.str.startswith("name").all()


def test_another_workflow_uses_this_one_as_a_module(tmp_path):
    write_posts(tmp_path / "posts.csv", range(12))
    corpus = {"format": "table", "source": "posts.csv", "filters": {"min_texts_per_domain": 1}}
    study = LIGHT | {
        "study": "inner",
        "corpora": {"posts": corpus},
        "splits": {"dev": 0.3, "test": 0.3},
    }
    (tmp_path / "Snakefile").write_text(f"""
module idiolect:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: {study!r}

use rule * from idiolect as idiolect_*

rule mine:
    input: "results/inner/tables/funnel.csv"
    output: "mine.csv"
    shell: "cp {{input}} {{output}}"
""")
    Project(tmp_path).run("mine")
    assert pd.read_csv(tmp_path / "mine.csv").texts.iloc[-1] == 72
