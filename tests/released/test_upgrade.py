"""A study that commit 06ab4a6 finished keeps its models through the documented upgrade step.

The archive is that study's folder, with the script that made it. Never make it again.
"""

import tarfile
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

from idiolect.files import files_under, sha256_of
from support.project import UNTRAINED, Project

pytestmark = pytest.mark.workflow

UPGRADE = ("keep_models", "--touch")
NEW_ROWS = set(UNTRAINED)  # of Table 1, since that release


@pytest.fixture
def project(tmp_path, server):
    """Today's code around the old results. The sources were deleted, and cannot be had again."""
    with tarfile.open(Path(__file__).with_name("study-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    project = Project.clone(tmp_path / "study-1")
    project.configure({"corpora": {"reviews": {"base": server.url}}})
    return project


def trainings(project):
    jobs = project.pending()
    return {job.removeprefix("train_model/reviews.") for job in jobs if "train_model" in job}


def test_the_upgrade_step_keeps_every_model_and_later_changes_still_retrain(project, server):
    project.configure({"several_seeds": {"seeds": 1}})  # as that release had
    models = project.folder / "results/earlier/models"
    stored = {path: sha256_of(path) for path in files_under(models)}
    tables = {name: project.table("earlier", name) for name in ("verification", "partitions")}
    assert len(trainings(project)) == 11 + len(NEW_ROWS)

    project.run(*UPGRADE)
    assert trainings(project) == NEW_ROWS
    assert "rule write_report" in project.run()
    assert {path: sha256_of(path) for path in stored} == stored
    assert server.requests == []
    for name, before in tables.items():
        figures = ["model", "accuracy", "auc"]
        after = project.table("earlier", name).query("model not in @NEW_ROWS")
        assert_frame_equal(after[figures].reset_index(drop=True), before[figures], atol=1e-3)

    assert project.pending() == set()
    project.configure({"models": {"sroberta": {"alpha": 5}}})
    assert trainings(project) == {"sroberta"}


def test_a_model_whose_settings_changed_is_not_kept(project):
    project.configure({"models": {"sroberta": {"alpha": 5}}})
    assert "needs --touch" in project.run("keep_models", succeeds=False)
    assert "holds no model" in project.run(*UPGRADE, "--config", "study=other", succeeds=False)
    project.run(*UPGRADE)
    due = trainings(project)
    further_seeds = {name for name in due if ".seed-" in name}
    assert len(further_seeds) == 2 * 7  # of the terciles, which are new too
    assert due == {"sroberta"} | NEW_ROWS | further_seeds
