import logging
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest
from sklearn.metrics import roc_auc_score

from idiolect.errors import IdiolectError
from idiolect.files import read_json, write_json
from idiolect.methods.folder import read_description
from idiolect.nn import objectives, weights
from idiolect.nn.settings import WEIGHTS
from idiolect.workflow.pipeline import score_pairs, train_model
from support.project import TINY, defaults

SETTINGS = defaults("recipes")["siamese"] | TINY | {"max_tokens": 16, "windows": 2}
STEPS_AN_EPOCH = 3


class Killed(Exception):
    pass


def train(task, **settings):
    train_model(task, "siamese", SETTINGS | settings)
    return (task.output / WEIGHTS).read_bytes(), read_description(task.output).facts["history"]


def assert_same_training(task, first, second):
    if task.hardware.gpu:  # its kernels do not promise the same bits twice
        losses = [[epoch["loss"] for epoch in history] for _, history in (first, second)]
        assert losses[0] == pytest.approx(losses[1], rel=0.02)
    else:
        assert first == second


def train_until_killed(task, steps, **settings):
    calls, accumulate = iter(range(steps)), objectives.accumulate

    def mortal(*arguments):
        if next(calls, None) is None:
            raise Killed
        return accumulate(*arguments)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(objectives, "accumulate", mortal)
        train(task, **settings)


@pytest.mark.parametrize(
    ("steps", "settings"),
    [
        (1, {}),
        (STEPS_AN_EPOCH, {"precision": "bf16"}),
        (STEPS_AN_EPOCH + 2, {"loss": "batch"}),
        (STEPS_AN_EPOCH + 1, {"precision": "fp16"}),
    ],
)
def test_a_killed_run_resumes_to_the_same_model(task, caplog, steps, settings):
    caplog.set_level(logging.INFO)
    undisturbed = train(task, **settings)
    train_until_killed(task, steps, **settings)
    assert_same_training(task, train(task, **settings), undisturbed)
    assert f"Resuming after step {steps}" in caplog.text


@pytest.mark.parametrize("change", ["code", "setting", "data", "damage"])
def test_only_a_whole_checkpoint_of_the_same_run_is_resumed(task, caplog, change):
    caplog.set_level(logging.INFO)
    train_until_killed(task, 2)
    (checkpoint,) = task.checkpoints.iterdir()
    if change == "data":
        pq.write_table(pq.read_table(task.pairs)[2:], task.pairs)
    if change == "damage":
        checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    changed = replace(task, code="edited") if change == "code" else task
    train(changed, alpha=10 if change == "setting" else SETTINGS["alpha"])
    assert "Epoch 1" in caplog.text
    assert "Resuming" not in caplog.text


def test_training_stops_early_and_keeps_its_best_epoch(task):
    _, history = train(task, epochs=30, patience=2)
    best = read_description(task.output).facts["best_epoch"]
    assert len(history) == best + 2 < 30
    assert history[best - 1]["dev_accuracy"] == max(epoch["dev_accuracy"] for epoch in history)
    dev = score_pairs(task.output, task.corpus, task.pairs, task.hardware).query("split == 'dev'")
    assert roc_auc_score(dev.same_author, dev.score) == history[best - 1]["dev_auc"]


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_half_precision_scores_agree_with_fp32(task, precision):
    train(task, epochs=1)
    exact = score_pairs(task.output, task.corpus, task.pairs, task.hardware).score
    description = read_json(task.output / "model.json")
    description["settings"]["precision"] = precision
    write_json(task.output / "model.json", description)
    half = score_pairs(task.output, task.corpus, task.pairs, task.hardware).score
    assert 0 < np.abs(half - exact).max() < 0.02


def test_divergence_is_reported(task):
    with pytest.raises(IdiolectError, match=r"diverged.*Lower `learning_rate`"):
        train(task, learning_rate=1e30)


def test_a_newer_or_damaged_model_is_refused(tmp_path):
    with pytest.raises(IdiolectError, match="not a whole model folder"):
        read_description(tmp_path)
    write_json(tmp_path / "model.json", {"format_version": 99})
    with pytest.raises(IdiolectError, match="needs a newer idiolect"):
        read_description(tmp_path)


def test_a_cap_on_pairs_keeps_each_with_its_matched_negative(task):
    whole, capped = task.read_split("train"), task.read_split("train", 21)
    assert len(capped) == 20 < len(whole)
    assert capped.same_author.tolist() == [True, False] * 10
    assert (capped.authors[capped.rows[::2, 0]] == capped.authors[capped.rows[1::2, 0]]).all()
    assert list(whole.sample(21, "train")) == list(capped)


def test_a_kill_while_a_checkpoint_is_written_leaves_the_one_before(task, caplog):
    caplog.set_level(logging.INFO)
    undisturbed, writes = train(task), iter(range(2))

    def half_written(tensors, path, metadata):
        save_file(tensors, path, metadata)
        if next(writes, None) is None:
            half.append(path.read_bytes()[:999])
            raise Killed

    half, save_file = [], weights.save_file
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(weights, "save_file", half_written)
        train(task)
    (whole,) = task.checkpoints.iterdir()
    whole.with_name(f"{whole.name}.partial").write_bytes(half[0])  # a real kill tidies nothing
    assert_same_training(task, train(task), undisturbed)
    assert "Resuming after step 2" in caplog.text
