"""Whether the workflow measures authorship, on simulated reviews with a known answer."""

import os
import re
import resource
import signal
import time
from functools import partial

import pandas as pd
import pytest

pytestmark = [pytest.mark.workflow, pytest.mark.xdist_group("controls")]


@pytest.fixture(scope="module")
def verification(finished):
    return finished.table("controls", "verification").set_index(["corpus", "model"])


@pytest.mark.parametrize("model", ["sroberta", "sbert"])
def test_planted_authors_are_recovered(verification, model):
    trained = verification.loc["planted", model]
    assert trained.auc_low > 0.8
    assert trained.auc_low > verification.loc["planted", "untrained"].auc_high


def test_shuffled_authors_give_chance(verification):
    shuffled = verification.loc["shuffled", "sroberta"]
    assert shuffled.auc_low < 0.5 < shuffled.auc_high
    assert shuffled.auc == pytest.approx(0.5, abs=0.05)


def test_the_domain_alone_says_nothing(verification):
    assert verification.xs("domain", level="model").auc.tolist() == [0.5, 0.5]


def test_no_author_or_text_is_in_two_splits(finished):
    folder = finished.folder / "results/controls/corpora/planted"
    texts = pd.read_parquet(folder / "eligible.parquet").set_index("text_id")
    pairs = pd.read_parquet(folder / "pairs.parquet")
    used = pd.concat(texts.loc[pairs[side]].assign(split=pairs.split.to_numpy()) for side in "ab")
    assert used.groupby("author").split.nunique().max() == 1
    assert used.groupby("text").split.nunique().max() == 1
    assert used.groupby("split").author.nunique().to_dict() == {"train": 60, "dev": 15, "test": 75}


def test_simulated_data_and_shrunken_models_are_labelled(finished):
    for form in ("csv", "md", "tex"):
        table = (finished.folder / f"results/controls/tables/verification.{form}").read_text()
        rows = [line for line in table.splitlines() if "sroberta" in line]
        assert len(rows) == 2
        assert all("simulated data; shrunken: 1 of 2 layers" in row for row in rows)


def test_a_full_disk_and_a_kill_in_an_odd_folder_leave_the_same_tables(unrun, finished, tmp_path):
    project = unrun.copy(tmp_path / "un autre café")
    # To a program, a limit on the size of a file is a disk that fills while it writes.
    cramped = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (130_000, 130_000))
    output = project.run(succeeds=False, preexec_fn=cramped)
    assert re.search(r"File too large. Free some disk space .* \(log: results/", output)
    assert "Traceback" not in output

    project.configure({"hardware": {"checkpoint_seconds": 0}})
    results = project.folder / "results/controls"
    with project.start("--quiet") as process:
        while not list(results.glob("checkpoints/*/*/*.safetensors")):
            assert process.poll() is None
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGKILL)
    project.configure({"hardware": {"checkpoint_seconds": 600}})
    output = project.run()
    assert "Removed the lock of a run that was killed" in output
    assert "Resuming after step" in output

    expected = sorted((finished.folder / "results/controls/tables").iterdir())
    assert len(expected) == 18
    for table in expected:
        assert (results / "tables" / table.name).read_text() == table.read_text()
    assert not list(results.glob("checkpoints/*/*"))


def test_a_run_that_is_told_to_stop_while_it_books_a_job_ends(unrun, tmp_path):
    project = unrun.copy(tmp_path / "stopped")
    project.edit(
        "Snakefile",
        "    patch_this_run()\n",
        "    patch_this_run()\n"
        "    from signal import SIGTERM, raise_signal\n"
        "    book = workflow.scheduler._finish_jobs\n"
        "    workflow.scheduler._finish_jobs = lambda: (raise_signal(SIGTERM), book())\n",
    )
    with project.start() as process:
        try:
            output, _ = process.communicate(timeout=300)
        finally:
            process.kill()
    assert "Will exit after finishing currently running jobs" in output
    assert not list(project.folder.glob(".snakemake/locks/*.lock"))
