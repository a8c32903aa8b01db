"""The patches to Snakemake keep to this workflow's rules and to the versions that are pinned."""

import re
import tomllib

import pytest

from support.commands import write_posts
from support.project import ROOT, Project

pytestmark = pytest.mark.workflow

MODULE = """
corpus = {"format": "table", "source": "posts.csv", "skip_below_words": config["setting"]}
module idiolect:
    snakefile: "ours/Snakefile"
    config: {"study": "s", "corpora": {"c": corpus}, "experiments": []}
use rule * from idiolect as idiolect_*
"""
HOST = """
rule first:
    output: "first"
    log: "logs/first.log"
    params: setting=config["setting"]
    shell: "sh first.sh"
rule second:
    input: "first"
    output: touch("second")
    log: "logs/second.log"
"""


def with_setting(number):
    return "--rerun-triggers=params", "--latency-wait=0", "--config", f"setting={number}"


@pytest.fixture
def host(tmp_path):
    Project.clone(tmp_path / "ours")
    write_posts(tmp_path / "posts.csv", range(12))
    (tmp_path / "Snakefile").write_text(MODULE + HOST)
    return Project(tmp_path)


@pytest.mark.parametrize("ending", ["exit 1", "exit 0"], ids=["it fails", "no output appears"])
def test_a_hosts_failed_job_is_recorded_as_snakemake_records_it(host, ending):
    (host.folder / "first.sh").write_text("touch first")
    host.run("second", *with_setting(1))
    (host.folder / "first.sh").write_text(ending)
    host.run("second", *with_setting(2), succeeds=False)
    assert host.pending("second", *with_setting(2)) == set()


@pytest.mark.parametrize("body", ["1 / 0", ""], ids=["it fails", "no output appears"])
def test_our_failed_job_is_still_due_in_a_host(host, body):
    target = "results/s/corpora/c/cleaned.parquet"
    host.run(target, *with_setting(1))
    (host.folder / "ours/workflow/scripts/read_source.py").write_text(body)
    host.run(target, *with_setting(2), succeeds=False)
    assert "clean_corpus/c" in host.pending(target, *with_setting(2))


def test_another_snakemake_is_left_unpatched_with_a_warning(tmp_path):
    project = Project.clone(tmp_path)
    show = "from snakemake.jobs import Job\nprint('From', Job.postprocess.__qualname__)\n"
    project.edit("Snakefile", "rule all:", f"{show}rule all:")
    output = project.run("--list-target-rules")
    assert "Untested version" not in output
    assert "From Job.postprocess" not in output
    project.install("snakemake", "9.99.0")
    output = project.run("--list-target-rules")
    assert re.search("Untested version: with snakemake 9.99.0, .* pip install snakemake==", output)
    assert "From Job.postprocess" in output


def test_every_installation_gets_the_versions_that_the_patches_are_tested_on():
    patches = (ROOT / "workflow/rules/patches.smk").read_text()
    tested = {"==".join(pin) for pin in re.findall(r'"(snakemake\S*)": "([\d.]+)"', patches)}
    assert len(tested) == 3
    package = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    listed = [(ROOT / "envs" / name).read_text() for name in ("controller.txt", "dev.yaml")]
    for pins in [" ".join(package), *listed]:
        assert tested <= set(pins.replace("[reports]", "").split())
