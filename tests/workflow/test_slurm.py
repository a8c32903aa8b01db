"""The cluster profile: what it asks for, and a run on a real Slurm."""

import re
import time

import pytest
import yaml
from pandas.testing import assert_frame_equal

from idiolect.files import write_json
from support.project import BASELINES, UNTRAINED, Project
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
    report = "for name, m in STUDY.models.items(): print(name, environment_name(m.needs))\n"
    project.edit("Snakefile", "rule all:", f"{report}rule all:")
    project.configure({"analysed": {"ablated": ["sroberta", "static"]}})
    output = project.run("--dry-run", "--profile=slurm-gpu", "--config", "study=demo", cores=8)
    environments = dict(re.findall(r"^(\S+) (text|torch-\w+)$", output, re.M))
    without_torch = {"random", "glad", "domain", *UNTRAINED}
    assert {name for name, own in environments.items() if own != "torch-cuda"} == without_torch

    jobs = dict(re.findall(r"log: \S*logs/(\S+)\.log\n(?:.+\n)*?\s+resources: (.*)", output))
    networks = (
        "train_model",
        "score_pairs",
        "embed_texts",
        "shift_styles",
        "probe_groups",
        "remove_layout",
    )
    on_cpus = rf"mail\.({'|'.join(without_torch)})$|\.(fvd|ngram|static|tokengram|lexical|stylom)"
    of_networks = {job for job in jobs if job.startswith(networks) and not re.search(on_cpus, job)}
    assert {job for job, resources in jobs.items() if "gpu=1" in resources} == of_networks
    assert "gpu=1" in jobs["train_model/mail.sroberta.tokens"]
    for resources in jobs.values():
        assert f"slurm_partition={'cards' if 'gpu=1' in resources else 'batch'}" in resources
        assert "slurm_account=1234" in resources


def requests_of(output):
    jobs = re.findall(r"log: \S*logs/(\S+)\.log\n(?:.+\n)*?\s+resources: (.*)", output)
    return {job: dict(re.findall(r"(\w+)=([^,]*)", resources)) for job, resources in jobs}


def test_requests_follow_the_pairs_and_the_processes_up_to_the_sites_limits(tmp_path):
    project = Project.clone(tmp_path)
    amazon = {"train": 616_776, "dev": 154_188, "test": 770_976}
    counts = [{"split": split, "pairs": pairs, "texts": pairs} for split, pairs in amazon.items()]
    write_json(tmp_path / "results/paper/corpora/amazon/pairs.json", counts)
    project.configure({"corpora": {"reddit": None, "blogs": None}, "hardware": {"processes": 4}})
    jobs = requests_of(project.run("verification", "--dry-run", "--profile=slurm-gpu", cores=8))
    together, alone = jobs["train_model/amazon.sroberta"], jobs["train_model/amazon.bert-concat"]
    assert (together["gpu"], together["nodes"]) == ("4", "1")
    assert int(together["mem_mb"]) == 4 * int(alone["mem_mb"])
    # 1.54 million texts at 4 MB and 1.7 s a thousand, for 5 epochs, with the margins.
    assert (alone["mem_mb"], alone["runtime"]) == ("21252", "452")
    assert max(int(job["runtime"]) for job in jobs.values() if "gpu" in job) <= 1440

    project.configure({"hardware": {"gpu": False}})
    jobs = requests_of(project.run("verification", "--dry-run", "--profile=slurm-gpu", cores=8))
    assert jobs["train_model/amazon.bert-concat"]["runtime"] == "1440"

    project.environment["IDIOLECT_MAX_MINUTES"] = "two days"
    assert "whole numbers" in project.run("--dry-run", "--profile=slurm-gpu", succeeds=False)


def test_the_paper_study_runs_on_slurm(paper, cluster):
    limits = {"IDIOLECT_MAX_MINUTES": "50", "IDIOLECT_MAX_MEM_MB": "30000"}
    # As if Snakemake itself ran in a job, which must not cost it SLURM_CONF either.
    paper.environment |= cluster.environment | SITE | limits | {"SLURM_JOB_ID": "999"}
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
    # 360 pairs are 720 texts, which add 4 MB to the first request.
    assert [job["MinMemoryNode"] for job in attempts] == ["12004M", "24008M", "30000M"]
    assert [job["TimeLimit"] for job in attempts] == ["00:15:00", "00:30:00", "00:50:00"]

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


def test_preflight_ends_with_the_speed_the_cost_and_the_addresses(paper, cluster):
    """With one model, trained by two processes. The dry run of test_studies.py has the rest."""
    paper.environment |= cluster.environment | SITE
    served = yaml.safe_load((paper.folder / "study.yaml").read_text())["corpora"]
    (paper.folder / "study.yaml").unlink()
    reviews = {"source": "simulated:40", "prices": [], "experiments": []}
    paper.configure(
        {
            "study": "preflight",
            "corpora": {"reviews": reviews, "blogs": None},
            "recipes": {"siamese": {"layers": 1, "batch_pairs": 32}},
            "models": dict.fromkeys([*BASELINES, "untrained", "domain", "topic", "tokengram"]),
            "hardware": {"require_gpu": False, "processes": 2},
            "preflight": {
                "paper": {
                    "corpora": served,
                    "models": {"topic": None},
                    "tokenizers": {"bert-cased": None},
                }
            },
        }
    )
    output = paper.run("--profile", "slurm-gpu", *QUICK_POLLING, cores=2)
    assert re.search(r"sroberta: [\d,.]+ pairs a second.*2 processes.*shrunken: 1 of 2", output)
    assert re.search(r"the paper study's \d+ networks take [\d,.]+ hours", output)
    assert "8 of 8 download addresses and 2 of 2 encoders of the paper study answer" in output
    assert "packed, not compiled" in (paper.folder / "results/preflight/report.html").read_text()
    (training,) = [job for job in cluster.jobs() if "train_model" in job["Comment"]]
    assert (training["NumNodes"], training["TresPerJob"][-5:]) == ("1", "gpu:2")
