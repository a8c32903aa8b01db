"""Each change reruns exactly the jobs that it invalidates."""

import gzip
import os
import signal
from functools import partial
from importlib.metadata import version

import pytest

from support.project import tables

pytestmark = [pytest.mark.workflow, pytest.mark.xdist_group("controls")]

TABLE_1 = tables("verification", "errors")
SIAMESE = ["planted.sroberta", "planted.sbert", "shuffled.sroberta"]


def trained(*runs):
    return {f"{rule}/{run}" for run in runs for rule in ("train_model", "score_pairs")} | TABLE_1


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "project")


def append_record(path, line):
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()) + line))


def test_nothing_changed(project):
    assert project.pending() == set()


def test_comments_edited(project):
    project.edit("src/idiolect/nn/objectives.py", "def class_w", "# A note.\ndef class_w")
    project.edit("src/idiolect/corpus/pairs.py", '"""Author-disjoint', '"""Disjoint')
    project.edit("workflow/scripts/train_model.py", "with logged_to", "# A note.\nwith logged_to")
    project.edit("workflow/rules/train.smk", "rule train_model", "# A note.\nrule train_model")
    project.edit("envs/torch-cpu.yaml", "channels", "# A note.\nchannels")
    project.edit("config/config.yaml", "seed:", "# A note.\nseed:")
    assert project.pending() == set()


def test_table_style_edited(project):
    project.edit("src/idiolect/report/typesetting.py", r"\toprule", r"\hline")
    names = ("verification", "errors", "funnel", "pairs", "prices", "audit")
    assert project.pending() == {f"render_table/{name}" for name in names}


def test_metrics_edited(project):
    project.edit("src/idiolect/evaluation/metrics.py", "0.025", "0.05")
    assert project.pending() == TABLE_1


def test_loss_edited(project):
    project.edit("src/idiolect/nn/objectives.py", 'settings["alpha"] *', '2 * settings["alpha"] *')
    assert project.pending() == trained(*SIAMESE)


def test_one_setting_of_one_model_changed(project):
    project.configure({"models": {"sbert": {"alpha": 10}}})
    assert project.pending() == trained("planted.sbert")


def test_a_setting_given_again_in_another_spelling(project):
    assert (
        project.pending("--config", "models={sbert: {learning_rate: 2e-3, alpha: 30.0}}") == set()
    )


def test_one_model_added(project):
    project.configure({"models": {"deeper": {"layers": 2}}})
    assert project.pending() == trained("planted.deeper")


def test_one_model_removed(project):
    project.configure({"models": {"sbert": None}})
    assert project.pending() == TABLE_1


def test_input_of_one_corpus_changed(project):
    append_record(project.folder / "shuffled/categoryFilesSmall/Books_5.json.gz", b"{}\n")
    corpus = {
        f"{rule}/shuffled"
        for rule in ("clean_corpus", "filter_corpus", "sample_pairs", "audit_corpus")
    }
    assert project.pending() == (
        {"read_source/shuffled.categoryFilesSmall"}
        | corpus
        | trained("shuffled.sroberta", "shuffled.domain")
        | tables("funnel", "pairs", "audit")
    )


def test_code_of_one_model_edited(project):
    project.edit("src/idiolect/nn/layers.py", "/ real.sum(", "/ 2 / real.sum(")
    assert project.pending() == trained("planted.untrained")


def test_a_packages_init_file_edited(project):
    project.edit("src/idiolect/report/__init__.py", '"""\n', '"""\nprint("loaded")\n')
    assert "render_table/verification" in (pending := project.pending())
    assert not [job for job in pending if job.startswith("train_model")]


def test_code_of_an_unused_format_edited(project):
    project.edit("src/idiolect/corpus/formats/mail.py", "aw|sv", "aw|sv|vs")
    project.edit("src/idiolect/corpus/mail/replies.py", "LINES = 12", "LINES = 9")
    assert project.pending() == set()


def test_prices_changed(project):
    append_record(project.folder / "planted/metaFiles2/meta_Books.json.gz", b'{"asin": "B9"}\n')
    assert project.pending() == {"read_prices/planted.metaFiles2"} | tables("prices")


def test_version_of_torch_changed(project):
    project.edit("envs/torch-cpu.yaml", "pytorch=2", "pytorch=3")  # which these jobs do not use
    project.install("torch", f"{version('torch').partition('+')[0]}+cu129")
    assert project.pending() == set()
    project.install("torch", "3.0.0")
    assert project.pending() == trained(*SIAMESE, "planted.untrained")


def test_hardware_changed(project):
    project.configure({"hardware": {"gpu": True, "checkpoint_seconds": 5}})
    assert project.pending("--profile", "slurm-gpu") == set()


def test_a_source_replaced_by_an_older_file(project):
    source = "shuffled/categoryFilesSmall/Books_5.json.gz"
    project.configure({"corpora": {"shuffled": {"base": None, "source": source}}})
    project.run(target := "results/controls/corpora/shuffled/records/Books_5.json.gz.parquet")
    append_record(project.folder / source, b"{}\n")
    os.utime(project.folder / source, (1e9, 1e9))
    assert project.pending(target) == {"read_source/shuffled.Books_5.json.gz"}


def run_with_a_broken(project, rules, script, body="raise SystemExit(1)"):
    """The script itself stays as it is, as when a job runs out of time or memory."""
    (project.folder / "workflow/scripts/broken.py").write_text(body)
    project.edit(f"workflow/rules/{rules}.smk", f"scripts/{script}.py", "scripts/broken.py")
    # A shell starts its background commands deaf to Ctrl-C, and their children inherit that.
    hearing = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    output = project.run("--latency-wait", "0", succeeds=False, preexec_fn=hearing)
    project.edit(f"workflow/rules/{rules}.smk", "scripts/broken.py", f"scripts/{script}.py")
    return output


STOP = "import os, signal, time; os.killpg(0, signal.{}); time.sleep(60)"


@pytest.mark.parametrize(
    ("body", "said"),
    [
        pytest.param("raise SystemExit(1)", "Error in rule train_model", id="it fails"),
        pytest.param("", "MissingOutputException", id="its output never appears"),
        *(
            pytest.param(STOP.format(how), "rule train_model:", id=how)
            for how in ("SIGINT", "SIGTERM", "SIGKILL")
        ),
    ],
)
def test_a_job_that_did_not_finish_with_a_new_setting_is_still_due(project, body, said):
    as_before = "--config", "models={sbert: {alpha: 30}}"
    lost = "results/controls/models/planted/sbert"
    project.configure({"models": {"sbert": {"alpha": 10}}})
    assert said in run_with_a_broken(project, "train", "train_model", body)
    assert project.pending() == trained("planted.sbert")
    assert project.pending(*as_before) == set()  # the tables are still the old setting's
    assert project.pending(lost, *as_before) == {"train_model/planted.sbert"}


def test_a_job_that_failed_on_a_new_input_is_still_due(project):
    target = "results/controls/scores/shuffled/domain.parquet"
    append_record(project.folder / "shuffled/categoryFilesSmall/Books_5.json.gz", b"{}\n")
    assert "Error in rule clean_corpus" in run_with_a_broken(project, "corpus", "clean_corpus")
    assert {"clean_corpus/shuffled", "score_pairs/shuffled.domain"} <= project.pending(target)


def test_what_left_the_study_leaves_its_tables_and_figures(project):
    results = project.folder / "results/controls"
    (results / "figures/gone").mkdir(parents=True)
    stale, kept = ["tables/ordering.tex", "figures/gone/joint.png"], ["tables/my notes.md"]
    for name in stale + kept:
        (results / name).write_text("")
    project.configure({"corpora": {"planted": None}})
    assert project.pending()
    assert (results / "tables/prices.csv").exists()
    project.run("results/controls/tables/funnel.csv")
    left = {path.relative_to(results).as_posix() for path in results.glob("[tf]*/**/*")}
    assert {*kept, "tables/verification.md"} <= left
    assert not left & {*stale, "figures/gone", "tables/prices.csv", "tables/prices.md"}
