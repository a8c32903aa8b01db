"""`idiolect train` and the workflow are one pipeline."""

import pytest

from idiolect.cli import train
from idiolect.files import files_under, read_json
from support.commands import call, write_posts
from support.project import Project

pytestmark = pytest.mark.workflow

SMALL = ("epochs=1", "max_pairs=32", "max_tokens=16", "width=8", "shapes=8", "precision=fp32")


def contents(folder):
    return {path.name: path.read_bytes() for path in files_under(folder)}


def test_the_command_and_the_workflow_make_the_same_model(tmp_path, encoder_folder, monkeypatch):
    # With one thread each, and no GPU, the two also round alike.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(train.machine, "has_gpu", lambda: False)
    configs, planned = [], train.planned
    monkeypatch.setattr(train, "planned", lambda given: configs.append(given) or planned(given))
    posts, model = write_posts(tmp_path / "posts.csv", range(30), each=4), tmp_path / "model"
    options = ["--model", "contrastive", "--encoder", encoder_folder, "--seed", 5]
    call("train", posts, "-o", model, *options, *(f"--set={setting}" for setting in SMALL))
    assert {"weights.safetensors", "calibration.json"} <= contents(model).keys()

    project, target = (
        Project.clone(tmp_path / "project"),
        "results/posts/calibrated/posts/contrastive",
    )
    project.configure(configs[-1] | {"hardware": {"gpu": False}})
    project.run(target, cores=1)
    assert read_json(project.folder / target / "model.json") == read_json(model / "model.json")
    assert contents(project.folder / target) == contents(model)
