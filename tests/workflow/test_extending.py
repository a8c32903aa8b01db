"""The examples of docs/architecture.md, saved as a user would and run through the workflow."""

import re

import pytest

import idiolect
from support.commands import text_by
from support.project import EXAMPLES, Project, tables

pytestmark = [pytest.mark.workflow, pytest.mark.xdist_group("extending")]


METHOD, EXPERIMENT = EXAMPLES


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    project = Project.clone(tmp_path_factory.mktemp("extended"))
    for name, code in EXAMPLES.items():
        (project.folder / name).write_text(code)
    reviews = {"format": "amazon", "source": "simulated:60", "models": ["mine", "domain"]}
    project.configure(
        {
            "study": "extended",
            "corpora": {"reviews": reviews},
            "models": {"mine": {"recipe": METHOD.removesuffix(".py")}},
            "experiments": ["length", "idiolects", "analogies", "calibration", "stability"],
            "analysed": {"model": "mine"},
            "analogies": {"texts": 20, "graded_texts": 20, "graded_markers": 2},
            "fingerprints": {"methods": []},
            "verification": {"bootstrap_samples": 50},
            "hardware": {"gpu": False},
        }
    )
    project.run()
    return project


@pytest.fixture
def project(extended, tmp_path):
    return extended.copy(tmp_path / "project")


def test_the_examples_are_short():
    assert len(EXAMPLES[METHOD].splitlines()) < 40
    assert len(EXAMPLES[EXPERIMENT].splitlines()) < 80


def test_a_users_method_is_in_table_1_and_in_each_analysis(extended):
    auc = extended.table("extended", "verification").set_index("model")
    assert auc.auc_low["mine"] > 0.5 == auc.auc["domain"]
    for table, figure in {"idiolects": "excess", "calibration": "cllr"}.items():
        assert extended.table("extended", table).query("model == 'mine'")[figure].iloc[0] > 0
    shifts = extended.table("extended", "style_shifts").set_index("shift").cosine
    assert shifts["and → &"] > shifts["random"]
    assert set(extended.table("extended", "stability").method) == {"mean-mine"}


def test_its_calibrated_folder_answers_a_case(extended, monkeypatch):
    monkeypatch.chdir(extended.folder)
    model = idiolect.load("results/extended/calibrated/reviews/mine")
    assert model.verify(text_by(1, 11), text_by(2, 12)).likelihood_ratio > 0


def test_a_users_experiment_has_its_table_figure_and_verdict_in_the_report(extended):
    table = extended.table("extended", "length")
    assert table.model.tolist() == ["mine", "mine", "domain", "domain"]
    assert table.length.tolist() == ["short", "long"] * 2
    assert (table.auc[:2] > 0.5).all()
    page = (extended.folder / "results/extended/report.html").read_text()
    assert 'id="table-length"' in page
    assert "reviews: AUC on short and on long pairs." in page
    gap = table.auc[1] - table.auc[0]
    assert re.search(rf"AUC of mine, long less short</td><td[^>]*>{gap:.3f} ", page)


def test_editing_either_reruns_what_it_invalidates(project):
    assert project.pending() == set()
    project.edit(EXPERIMENT, 'marker="o"', 'marker="s"')
    assert project.pending() == (redrawn := {"plot_figure/reviews.length", "write_report/report"})
    project.configure({"length": {"short_share": 0.4}})
    measured = {f"measure_length/reviews.{model}" for model in ("mine", "domain")}
    assert project.pending() == redrawn | measured | tables("length")
    project.edit(METHOD, "def fit(", "def fit(*unused, ")
    trainings = {job for job in project.pending() if job.startswith("train_model")}
    assert trainings == {"train_model/reviews.mine"}


def test_an_experiment_that_left_the_study_leaves_no_table(project):
    project.configure({"experiments": []})
    project.run("results/extended/report.html")
    assert not list(project.folder.glob("results/extended/[tf]*/**/length.*"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import TypedDict", "import TypedDict,", "Cannot read EXPERIMENT from"),
        ('"measure_length", job', '"score_authors", job', "a step called 'score_authors'"),
        ('"short_share": 0.5', '"short_share": 5', "'length.short_share' is 5"),
        ("def draw_length", "def draw", "does not define draw_length"),
    ],
)
def test_a_mistake_in_an_experiment_is_named_before_any_job(project, old, new, message):
    project.edit(EXPERIMENT, old, new)
    output = project.run("--dry-run", succeeds=False)
    assert message in output
    assert "Traceback" not in output
