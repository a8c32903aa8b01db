"""Snakemake's own packages leak into jobs, so only a check like this shows an undeclared import."""

import sys

import pytest
import yaml

from idiolect.settings import RECIPES
from idiolect.study.code import CONDA_NAMES, SOURCE_ROOT, pinned_versions, reach
from support.project import ROOT

ENVS = ROOT / "envs"
FORMATS = ("amazon", "blogs", "convokit", "mail", "pushshift")
WITHOUT_TORCH = {"domain"}
JOBS = [
    ("retrieve_file", [], "retrieve"),
    ("retrieve_encoder", [], "retrieve"),
    ("read_source", [f"corpus.readers.{name}" for name in FORMATS], "text"),
    ("clean_corpus", [f"corpus.cleaning.{name}" for name in ("mail", "reddit", "blogs")], "text"),
    *(
        (script, [f"{package}.{recipe}"], "text" if recipe in WITHOUT_TORCH else "torch-cpu")
        for recipe in RECIPES
        for script, package in [("train_model", "training"), ("score_pairs", "models")]
    ),
]
JOBS += [
    (script.stem, [], "text")
    for script in sorted((ROOT / "workflow/scripts").glob("*.py"))
    if script.stem not in [job[0] for job in JOBS]
]


@pytest.mark.parametrize(("script", "modules", "environment"), JOBS)
def test_a_job_imports_only_what_its_environment_pins(script, modules, environment):
    path = ROOT / "workflow/scripts" / f"{script}.py"
    _, libraries = reach(path, [f"idiolect.{module}" for module in modules], SOURCE_ROOT)
    needed = {CONDA_NAMES.get(name, name) for name in libraries - sys.stdlib_module_names}
    assert needed | {"tqdm"} <= set(pinned_versions(ENVS / f"{environment}.yaml"))


def test_the_cpu_and_cuda_environments_pin_the_same_versions():
    assert pinned_versions(ENVS / "torch-cpu.yaml") == pinned_versions(ENVS / "torch-cuda.yaml")


@pytest.mark.parametrize("name", ["retrieve", "text", "torch-cpu"])
def test_the_tests_run_on_the_versions_that_jobs_get(name):
    pins, dev = (
        yaml.safe_load((ENVS / f"{file}.yaml").read_text())["dependencies"]
        for file in (name, "dev")
    )
    assert [pin for pin in pins if pin not in dev or "=" not in pin] == []
