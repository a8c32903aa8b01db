"""Choosing a study, refusing a bad one, and planning the paper's."""

import re
from collections import Counter

import pytest

from support.project import Project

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
    # Table 1, views, tokenisers, thirds and the sweep; the blogs have Table 1 alone.
    assert jobs["train_model"] == 2 * (13 + 2 * 4 + 5 + 7 + 6) + 13
    assert (jobs["render_table"], jobs["plot_figure"]) == (19 + 9, 3 * 7 + 3)
    assert jobs["match_halves"] == jobs["match_years"] == 5


def test_a_misspelt_key_is_refused_before_any_job(project):
    project.configure({"recipes": {"siamese": {"epoch": 1}}})
    output = project.run(succeeds=False)
    assert "Unknown setting 'recipes.siamese.epoch'. The nearest valid one is 'epochs'." in output
    assert "Traceback" not in output
    assert not (project.folder / "resources").exists()


def test_a_missing_download_fails_with_its_cause(paper):
    paper.configure({"study": "paper", "corpora": {"amazon": {"parts": ["Boks"]}}})
    output = paper.run("results/paper/corpora/amazon/cleaned.parquet", succeeds=False)
    assert re.search(r"Could not retrieve \S+/Boks_5.json.gz: the server answered 404", output)
    assert "Traceback" not in output
