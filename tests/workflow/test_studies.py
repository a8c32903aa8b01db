"""Choosing a study, refusing a bad one, and planning the paper's."""

import re
import shutil
from collections import Counter

import pytest

from idiolect.errors import IdiolectError
from idiolect.methods.base import METHODS
from support.exhibits import EXHIBITS
from support.project import BASELINES, ROOT, Project, planned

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
    assert planned({"study": "paper"}).corpora["reddit"].filters["max_authors"] == 55_368
    assert jobs["retrieve_file"] == 29 + 29 + 200 + 1 + 1  # and ConvoKit's groups
    # Table 1, perturbations, tokenisers, terciles, the sweep; the blogs' Table 1; and casework.
    assert jobs["train_model"] == 2 * (19 + 2 * 4 + 5 + 7 + 6) + 19 + 3
    assert (jobs["render_table"], jobs["plot_figure"]) == (22 + 9, 3 * 6 + 2 + 3 + 2 * 2)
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


def test_a_study_goes_on_without_a_few_parts_and_says_which(paper, server):
    (books,) = server.root.glob("**/books.corpus.zip")
    books.rename(hidden := books.with_suffix(".hidden"))
    reddit = {"filters": {"min_domains": 2}, "max_missing_share": 0.3}
    paper.configure(
        {"study": "paper", "corpora": {"amazon": None, "blogs": None, "reddit": reddit}}
    )
    paper.configure({"models": dict.fromkeys([*BASELINES, "sroberta", "sbert"]), "experiments": []})
    output = paper.run("results/paper/corpora/reddit/parts.json", succeeds=False)
    assert "1 of 3 parts are missing, and `max_missing_share` is 0.3: books" in output

    paper.configure({"corpora": {"reddit": {"max_missing_share": 0.34}}})
    output = paper.run("results/paper/report.html")
    assert [path for path, _ in server.requests].count(str(books.relative_to(server.root))) == 2
    funnel = paper.table("paper", "funnel")
    assert funnel.step[:2].tolist() == ["records read", "parts missing: 1 of 3"]
    assert (funnel.texts[1], funnel.note[1]) == (180, "simulated data; books")
    page = (paper.folder / "results/paper/report.html").read_text()
    assert "reddit is incomplete</b>, with parts missing: 1 of 3 (simulated data; books)" in page

    hidden.rename(books)
    again = re.search(r"run with (--forcerun) (\S+)", output).groups()
    paper.run("results/paper/tables/funnel.csv", *again)
    assert paper.table("paper", "funnel").texts[:2].tolist() == [270, 270]
    assert "missing" not in str(paper.table("paper", "funnel").step.tolist())


def test_a_local_part_may_be_absent_too(tmp_path):
    for part in "abc":
        shutil.copy(ROOT / "LICENSE", tmp_path / f"{part}.csv")
    posts = {"format": "table", "source": str(tmp_path / "{part}.csv"), "parts": list("abcd")}
    study = planned({"study": "s", "corpora": {"posts": posts | {"max_missing_share": 0.25}}})
    assert (len(study.corpora["posts"].texts), list(study.corpora["posts"].absent)) == (3, ["d"])
    with pytest.raises(IdiolectError, match=r"d\.csv, which does not exist"):
        planned({"study": "s", "corpora": {"posts": posts | {"max_missing_share": 0.2}}})


def test_preflight_has_every_kind_of_job_and_every_recipe_at_full_size(project):
    jobs = project.pending("--profile=slurm-gpu", "--config", "study=preflight")
    rules = {path.stem for path in (ROOT / "workflow/scripts").glob("*.py")}
    rules |= {step.name for found in EXHIBITS.study.experiments.values() for step in found.steps}
    # `check_addresses` stands for the downloads; both kinds of table log as `tabulate`.
    assert rules - {job.split("/")[0] for job in jobs} == {
        *("retrieve_file", "run_step", "tabulate_rows", "tabulate_scores"),
        # Not in the paper's study:
        *("read_benchmark", "score_benchmark", "cross_validate", "compare_registers"),
        *("redraw_pairs", "redraw_terciles"),  # nor these, as its analysed models are not quick
    }
    models = planned({"study": "preflight"}).models
    trained = [models[job.split(".", 1)[1]] for job in jobs if job.startswith("train_model")]
    assert {model.recipe for model in trained} == set(METHODS.built_in())
    assert {model.settings.get("layers") for model in trained} == {None}
