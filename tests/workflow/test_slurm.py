"""The cluster profile: what it asks for, and a run on a real Slurm."""

import re
import time

import pytest
from pandas.testing import assert_frame_equal

from support.project import BASELINES, Project
from support.slurm import running_slurm, why_unavailable

pytestmark = pytest.mark.workflow

SITE = {"IDIOLECT_PARTITION": "batch", "IDIOLECT_GPU_PARTITION": "cards"}
QUICK_POLLING = ["--slurm-init-seconds-before-status-checks=2", "--seconds-between-status-checks=1"]


@pytest.fixture
def cluster():
    if reason := why_unavailable():
        pytest.skip(reason)
    with running_slurm() as running:
        yield running


def next_gpu_job(cluster, workflow, after=""):
    running = ("squeue", "--noheader", "--partition=cards", "--states=RUNNING", "--format=%i")
    while (job := cluster.ask(*running).strip()) in ("", after):
        assert workflow.poll() is None, workflow.stdout.read()
        time.sleep(0.1)
    return job


def test_only_networks_get_a_gpu_and_the_cuda_environment(tmp_path):
    project = Project.clone(tmp_path)
    project.environment |= SITE | {"IDIOLECT_ACCOUNT": "1234"}
    # The rules' own lookup, since Snakemake lists environments only where conda is installed.
    report = 'for m in STUDY.models: print(m, environment_name({"model": m}))\n'
    project.edit("Snakefile", "rule all:", f"{report}rule all:")
    output = project.run("--dry-run", "--profile=slurm-gpu", "--config", "study=demo", cores=8)
    environments = dict(re.findall(r"^(\S+) (text|torch-\w+)$", output, re.M))
    without_torch = {"random", "glad", "domain"}
    assert {name for name, own in environments.items() if own != "torch-cuda"} == without_torch

    jobs = dict(re.findall(r"log: \S*logs/(\S+)\.log\n(?:.+\n)*?\s+resources: (.*)", output))
    networks = ("train_model", "score_pairs", "embed_texts", "shift_styles", "probe_groups")
    on_cpus = (
        *(f"mail.{name}" for name in without_torch),
        "fvd",
        "ngram",
        "static",
        "lexical",
        "stylometric",
    )
    assert {job for job, resources in jobs.items() if "gpu=1" in resources} == {
        job for job in jobs if job.startswith(networks) and not job.endswith(on_cpus)
    }
    assert "gpu=1" in jobs["train_model/mail.sroberta.tokens"]
    for resources in jobs.values():
        assert f"slurm_partition={'cards' if 'gpu=1' in resources else 'batch'}" in resources
        assert "slurm_account=1234" in resources


def test_the_paper_study_runs_on_slurm(paper, cluster):
    paper.environment |= cluster.environment | SITE
    paper.configure({"corpora": {"reddit": None, "blogs": None}, "experiments": []})
    paper.configure({"models": dict.fromkeys([*BASELINES, "sbert", "untrained"])})
    command = ["--profile", "slurm-gpu", *QUICK_POLLING]

    # The cluster's GPUs are dummies, so training must refuse to start, at every attempt.
    output = paper.run(*command, cores=8, succeeds=False)
    assert "Study: paper " in output
    log = (paper.folder / "results/paper/logs/train_model/amazon.sroberta.log").read_text()
    assert "This job was given a GPU, but torch" in log
    assert "This job was given a GPU, but torch" in output
    attempts = [job for job in cluster.jobs() if job["JobState"] == "FAILED"]
    assert [job["MinMemoryNode"] for job in attempts] == ["16000M", "32000M", "62.50G"]
    assert [job["TimeLimit"] for job in attempts] == ["06:00:00", "12:00:00", "1-00:00:00"]

    paper.configure({"hardware": {"require_gpu": False}})
    with paper.start(*command, cores=8) as process:
        cancelled = next_gpu_job(cluster, process)
        cluster.ask("scancel", cancelled)
        overdue = next_gpu_job(cluster, process, after=cancelled)
        cluster.run_out_of_time(overdue)
        output, _ = process.communicate(timeout=600)
    assert process.returncode == 0, output
    trainings = [job for job in cluster.jobs() if job["Comment"].startswith("rule_train_model")]
    states = [job["JobState"] for job in trainings if job["Partition"] == "cards"]
    assert states[-3:] == ["CANCELLED", "TIMEOUT", "COMPLETED"]
    assert paper.table("paper", "verification").model.tolist() == ["sroberta", "domain"]
    submitted = set()
    for job in cluster.jobs():
        rule = re.match(r"rule_(.+?)_wildcards", job["Comment"])[1]
        on_gpu = job["Comment"].endswith("sroberta")
        assert job.get("TresPerJob") in (("gres:gpu:1", "gres/gpu:1") if on_gpu else (None,))
        assert job["Partition"] == ("cards" if on_gpu else "batch")
        submitted.add(rule)
    corpus_rules = {"read_source", "read_prices", "clean_corpus", "filter_corpus", "sample_pairs"}
    assert submitted == corpus_rules | {"audit_corpus", "train_model", "score_pairs"}

    assert paper.pending("--config", "study=paper") == set()
    after_the_faults = paper.table("paper", "verification")
    paper.run("verification", "--config", "study=paper", "--forcerun", "train_model")
    assert_frame_equal(paper.table("paper", "verification"), after_the_faults, atol=0.005)
