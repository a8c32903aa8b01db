"""Choosing a study, refusing a bad one, and running the paper's from its downloads."""

import re
from collections import Counter

import pytest

from idiolect.files import read_json, sha256_of
from support.project import Project
from support.server import COMMIT

pytestmark = pytest.mark.workflow


@pytest.fixture
def project(tmp_path):
    return Project.clone(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "study"),
    [
        ([], "demo"),
        (["--profile", "slurm-gpu", "--config", "study=demo"], "demo"),
        (["--profile", "slurm-gpu", "--config", "seed=1"], "paper"),
    ],
)
def test_a_run_starts_by_naming_its_study(project, arguments, study):
    output = project.run("--dry-run", *arguments)
    assert f"Study: {study} " in output.partition("Building DAG")[0]


def test_the_full_paper_study_is_planned(project):
    jobs = Counter(job.split("/")[0] for job in project.pending("--config", "study=paper"))
    assert jobs["read_source"] == 29 + 200 + 1
    assert jobs["read_prices"] == 29
    assert jobs["retrieve_file"] == 29 + 29 + 200 + 1 + 1  # and ConvoKit's groups
    assert jobs["train_model"] == 3 * 4


def test_a_misspelt_key_is_refused_before_any_job(project):
    project.configure({"recipes": {"siamese": {"epoch": 1}}})
    output = project.run(succeeds=False)
    assert "Unknown setting 'recipes.siamese.epoch'. The nearest valid one is 'epochs'." in output
    assert "Traceback" not in output
    assert not (project.folder / "resources").exists()


def test_the_shrunk_paper_study_runs_from_its_downloads(paper, server):
    paper.configure({"study": "paper", "hardware": {"gpu": False}})
    server.faults += [503, 503]
    paper.run()

    table = paper.table("paper", "verification")
    assert list(zip(table.corpus, table.model, strict=True)) == [
        (corpus, model)
        for corpus in ("amazon", "reddit", "blogs")
        for model in ("sroberta", "sbert", "untrained", "domain")
    ]
    assert table[table.model == "domain"].auc.tolist() == [0.5] * 3
    funnel = paper.table("paper", "funnel").groupby("corpus").texts
    assert funnel.first().to_dict() == {"amazon": 300, "reddit": 270, "blogs": 180}
    assert funnel.last().to_dict() == {"amazon": 300, "reddit": 90, "blogs": 180}
    assert paper.table("paper", "prices").priced.tolist() == [200, 200]

    downloads = paper.folder / "resources/downloads"
    assert not list(downloads.glob("*/*.corpus.zip"))
    (books,) = downloads.glob("*/Books_5.json.gz")
    assert read_json(books.with_name(f"{books.name}.record.json"))["sha256"] == sha256_of(books)
    model = read_json(paper.folder / "results/paper/models/amazon/sroberta/model.json")
    assert model["facts"]["revision"] == COMMIT
    assert paper.pending() == set()

    paper.configure({"study": "other", "corpora": {"amazon": None, "reddit": None}})
    paper.configure({"corpora": {"blogs": {"format": "blogs", "source": "blogs.zip"}}})
    assert not [job for job in paper.pending() if job.startswith("retrieve")]


def test_a_missing_download_fails_with_its_cause(paper):
    paper.configure({"study": "paper", "corpora": {"amazon": {"parts": ["Boks"]}}})
    output = paper.run("results/paper/corpora/amazon/cleaned.parquet", succeeds=False)
    assert re.search(r"Could not retrieve \S+/Boks_5.json.gz: the server answered 404", output)
    assert "Traceback" not in output
