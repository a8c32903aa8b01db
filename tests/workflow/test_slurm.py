"""The cluster profile: what it asks for, and a run on a real Slurm."""

import re
import sys

import pytest
import yaml

from idiolect.files import write_json
from support import benchmarks
from support.generated import CATEGORIES
from support.project import EXAMPLES, UNTRAINED, Project
from support.slurm import QUICK_POLLING, running_slurm, why_unavailable

pytestmark = pytest.mark.workflow

SITE = {"IDIOLECT_PARTITION": "batch", "IDIOLECT_GPU_PARTITION": "cards"}
ONLY_TARGETS = {"verification", "prepare", "keep_models"}
LOCAL = "retrieve_|tabulate_|all|count_parts|simulate_reviews|render_table|plot_figure|write_report"
LOCAL += "|project_cost|check_addresses"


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

    project.environment["IDIOLECT_MAX_MEM_MB"] = "9000"
    jobs = requests_of(project.run("verification", "--dry-run", "--profile=slurm-gpu", cores=8))
    assert max(int(job["mem_mb"]) for job in jobs.values() if job["mem_mb"].isdecimal()) == 9000

    project.environment["IDIOLECT_MAX_MINUTES"] = "two days"
    assert "whole numbers" in project.run("--dry-run", "--profile=slurm-gpu", succeeds=False)


# One job of each analysis, asked for by its file. Their tables would only repeat the local rules.
ANALYSES = [
    *("analyses/reddit/style_shifts.json", "analyses/reddit/idiolects.json"),
    *("analyses/reddit/layout/mine.json", "analyses/reddit/transfer/mine.json"),
    *("folds/reddit/mine.parquet", "benchmarks/reddit/stel/scores/mine.json"),
    *(f"corpora/reddit/partitions/{name}.parquet" for name in ("random", "seed-2/random")),
    *("corpora/reddit/partitions/seed-2/all.parquet", "analyses/reddit/registers/mine.json"),
    *(f"analyses/blogs/probes/gender/{name}.json" for name in ("lexical", "readability")),
    "analyses/blogs/probes/gender/group_differences.json",
    *(f"fingerprints/reddit/mean-mine/{name}.json" for name in ("sociolects", "stability")),
    "fingerprints/reddit/mean-mine/backbone.parquet",
]


def with_every_rule(paper):
    """One network is trained, and a cheaper model serves the analyses. Returns the targets."""
    served = yaml.safe_load((paper.folder / "study.yaml").read_text())["corpora"]
    (paper.folder / "word_rates.py").write_text(EXAMPLES["word_rates.py"])
    benchmarks.save(paper.folder / "copies/stel", benchmarks.stel_tables())
    to_check = {"corpora": served, "models": {"topic": None}, "tokenizers": {"bert-cased": None}}
    paper.configure(
        {
            "corpora": {
                "amazon": {"models": ["sroberta"], "parts": CATEGORIES[:1]},
                "reddit": {"models": ["mine"], "parts": ["books"], "experiments": ["split_half"]}
                | {"filters": {"min_domains": 1, "max_texts_per_domain": None}},
                "blogs": {"models": [], "experiments": []},
            },
            "experiments": [],
            "filters": {"min_domains": 1},
            "recipes": {"siamese": {"batch_pairs": 32, "max_pairs": 64}},
            "models": {"mine": {"recipe": "word_rates"}},
            "analysed": {"model": "mine", "compared": []},
            "analogies": {"texts": 20, "graded_texts": 20, "graded_markers": 2},
            "benchmarks": {"names": ["stel"], "copies": "copies"},
            "fingerprints": {"methods": []},
            "population": {"min_texts": 2},
            "preflight": {"authors": dict.fromkeys(served, 100), "paper": to_check},
        }
    )
    files = [f"results/paper/{name}" for name in ANALYSES]
    return ["all", "resources/simulated/blogs-4.zip", *files]


@pytest.fixture
def cluster():
    if reason := why_unavailable():
        pytest.skip(reason)
    with running_slurm(cpus=12) as running:
        yield running


def test_every_rule_runs_where_it_should_on_a_slurm_whose_jobs_have_no_network(
    paper, server, cluster
):
    targets, command = with_every_rule(paper), ["--profile", "slurm-gpu", *QUICK_POLLING]
    # As if Snakemake itself ran in a job, which must not cost it SLURM_CONF either.
    paper.environment |= cluster.environment | SITE | {"SLURM_JOB_ID": "999"}
    connect = f"import socket; socket.create_connection({server.server_address})"
    assert "Connection refused" in cluster.output_of(f'{sys.executable} -c "{connect}"', "--mem=99")

    # The cluster's GPUs are dummies, so training must refuse to start.
    server.faults += [503]
    model = "results/paper/models/amazon/sroberta"
    output = paper.run(model, *command, "--retries=0", cores=2, succeeds=False)
    assert "Study: paper " in output
    assert "This job was given a GPU, but torch" in output

    paper.configure({"hardware": {"require_gpu": False, "processes": 2}})
    output += paper.run(*targets, *command, cores=2)
    ran = set(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", output))
    listing = paper.run("--list-rules", "--config", "study=paper")
    assert ran == set(re.findall(r"^(\w+)(?: \(|$)", listing, re.M)) - ONLY_TARGETS

    jobs = cluster.jobs()[1:]
    submitted = {re.match(r"rule_(.+?)_wildcards", job["Comment"])[1] for job in jobs}
    assert submitted == {rule for rule in ran if not re.match(LOCAL, rule)}
    assert not list(paper.folder.glob("resources/downloads/**/*.corpus.zip"))
    assert any(path.endswith("books.corpus.zip") for path, _ in server.requests)
    on_gpus = [job for job in jobs if "sroberta" in job["Comment"]]
    assert [job for job in jobs if job["Partition"] != "batch"] == on_gpus
    assert [job for job in jobs if "TresPerJob" in job] == on_gpus
    # The refused training, the one in two processes, and its scoring.
    assert [job["TresPerJob"][-5:] for job in on_gpus] == ["gpu:1", "gpu:2", "gpu:1"]
    assert {(job["Partition"], job["NumNodes"]) for job in on_gpus} == {("cards", "1")}

    assert paper.table("paper", "verification").model.tolist() == ["sroberta", "mine"]
    assert "packed, not compiled" in (paper.folder / "results/paper/report.html").read_text()
    assert re.search(r"sroberta: [\d,.]+ pairs a second.*2 processes.*shrunken: 1 of 2", output)
    assert re.search(r"the paper study's \d+ networks take [\d,.]+ hours", output)
    assert "8 of 8 download addresses and 2 of 2 encoders of the paper study answer" in output
    assert paper.pending(*targets, "--config", "study=paper") == set()
