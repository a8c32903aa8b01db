"""Snakemake's own packages leak into jobs, so only a check like this shows an undeclared import."""

import json
import re
import sys
from pathlib import Path

import pytest

from idiolect.corpus.formats.registry import FORMATS
from idiolect.definitions import package_of, source_of
from idiolect.syntax import Import, statements
from idiolect.workflow.digests import (
    CONDA_NAMES,
    imports_in,
    installed_version,
    pinned_versions,
    pins_of,
    reach,
)
from support.project import ROOT, Project

ENVS, SCRIPTS = ROOT / "envs", ROOT / "workflow/scripts"
# Put before the rules, this makes each job show its modules in place of their digest.
LIST_JOBS = """
import atexit, json

def code_digest(script, environment, modules, in_conda):
    return json.dumps(modules)

@atexit.register
def list_jobs():
    for job in workflow.dag.jobs:
        if job.rule.script:
            modules = job.params.get("call", job.params).get("code", "[]")
            shown = job.rule.script, modules, job.conda_env_spec.file
            print("JOB", json.dumps([*map(str, shown)]))

"""


def libraries_imported(script, addresses):
    """What the job's code uses, and what importing its modules imports besides."""
    found = reach(script, addresses)
    libraries, waiting, seen = set(found.libraries), [*found.modules, "idiolect.jobs"], set()
    while waiting:
        if (module := waiting.pop()) in seen or not module:
            continue
        seen.add(module)
        waiting.append(module.rpartition(".")[0])
        if not module.startswith("idiolect"):
            libraries.add(module.partition(".")[0])
        elif path := source_of(module):
            imports = [s.node for s in statements(path) if isinstance(s.node, Import)]
            package = package_of(module, path)
            waiting += [address for node in imports for _, address in imports_in(node, package)]
    return libraries


def planned_jobs(project):
    output = project.run("--dry-run", "--quiet=all")
    return {tuple(json.loads(line)) for line in re.findall(r"^JOB (.*)", output, re.M)}


@pytest.mark.workflow
def test_every_job_imports_only_what_its_rules_environment_pins(tmp_path, server):
    project = Project.clone(tmp_path / "project")
    first_rules = 'include: "workflow/rules/retrieve.smk"'
    project.edit("Snakefile", first_rules, LIST_JOBS + first_rules)
    project.configure({"study": "preflight", "hardware": {"gpu": False}})
    jobs = planned_jobs(project)
    only_prepared = {"models": ["domain"], "experiments": []}
    of_each_format = {
        f"in-{name}": {"format": name, "source": f"{server.url}/{name}"} | only_prepared
        for name in FORMATS
    }
    project.configure({"study": "demo", "corpora": of_each_format})
    project.configure({"calibration": {"models": ["static", "glad"]}})  # with torch and without
    jobs |= planned_jobs(project)
    (project.folder / "study.yaml").unlink()
    project.configure({"study": "benchmarks", "hardware": {"gpu": False}})
    jobs |= planned_jobs(project)

    assert {Path(script).name for script, *_ in jobs} == {p.name for p in SCRIPTS.glob("*.py")}
    for script, modules, environment in jobs:
        libraries = libraries_imported(SCRIPTS / Path(script).name, json.loads(modules))
        needed = {CONDA_NAMES.get(name, name) for name in libraries - sys.stdlib_module_names}
        assert needed <= set(pinned_versions(Path(environment))), (script, modules)


def test_the_cpu_and_cuda_environments_pin_the_same_versions():
    cpu, cuda = (pinned_versions(ENVS / f"torch-{kind}.yaml") for kind in ("cpu", "cuda"))
    assert cpu.items() <= cuda.items()
    # What torch.compile needs on a node that has no compiler and no CUDA toolkit.
    assert set(cuda) - set(cpu) == {"gcc", "gxx", "sysroot_linux-64", "cuda-cudart-dev"}


def test_a_library_installed_as_pinned_has_the_digest_that_it_has_under_conda():
    """So what a cluster made is up to date on a CPU."""
    pins, modules = pinned_versions(ENVS / "dev.yaml"), {v: k for k, v in CONDA_NAMES.items()}
    records = {path.stem.rpartition("-")[0] for path in Path(sys.prefix).glob("conda-meta/*.json")}
    if not {f"pytorch-{pins['pytorch']}", f"polars-{pins['polars']}"} <= records:
        pytest.skip("this is not the environment of envs/dev.yaml")
    for name in ("retrieve", "text", "torch-cpu"):
        for package in pinned_versions(ENVS / f"{name}.yaml").keys() - {"python", "nodejs"}:
            assert installed_version(modules.get(package, package)) == pins[package], package


@pytest.mark.parametrize("name", ["retrieve", "text", "torch-cpu"])
def test_the_tests_run_on_the_versions_that_jobs_get(name):
    pins, dev = (pins_of(ENVS / f"{file}.yaml") for file in (name, "dev"))
    assert [pin for pin in pins if pin not in dev or "=" not in pin] == []
