"""The paper study, shrunk by config and run from its downloads: what it makes, and what reruns."""

import gzip
import re
from base64 import b64encode

import pandas as pd
import pytest
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D

from idiolect.experiments.probes import FAMILIES
from idiolect.files import read_json, sha256_of
from idiolect.report.figures import plot_figure
from idiolect.report.tables import read_table
from support.exhibits import CLAIMS, EXHIBITS, PAPERS_SCORE_TABLES, drawing, drawn
from support.project import tables
from support.server import COMMIT

pytestmark = [pytest.mark.workflow, pytest.mark.xdist_group("paper")]

FINGERPRINT_RULES = (
    "match_halves",
    "match_years",
    "fingerprint_authors",
    "find_sociolects",
    "trace_influence",
)


@pytest.fixture
def project(finished_paper, tmp_path):
    return finished_paper.copy(tmp_path / "project")


def trained(*models):
    return {f"{rule}/amazon.{name}" for name in models for rule in ("train_model", "score_pairs")}


def test_every_table_is_made_and_marked_as_simulated(finished_paper):
    folder = finished_paper.folder / "results/paper/tables"
    for name in EXHIBITS.readable:
        table = read_table(folder / f"{name}.csv")
        assert set(table.corpus) & {"amazon", "blogs"}
        for form in ("csv", "md", "tex"):
            assert (folder / f"{name}.{form}").read_text().count("simulated data") == len(table)


def test_every_training_has_its_scores_and_its_size(finished_paper):
    lengths, published = [], []
    for name in PAPERS_SCORE_TABLES:
        table = finished_paper.table("paper", name).query("corpus == 'amazon'")
        lengths.append(len(table))
        published.append(table.published_on.count())
        assert table["same_author_other_domain" if name == "errors" else "auc"].between(0, 1).all()
        assert (table.train_pairs > 0).sum() == len(table) - 2 * (
            name in ("verification", "errors")
        )
    assert lengths == [11, 11, 5, 3, 2, 8, 2]
    assert published == [6, 5, 5, 3, 2, 8, 2]
    assert (
        finished_paper.table("paper", "verification").query("model == 'domain'").auc.tolist()
        == [0.5] * 3
    )
    assert finished_paper.table("paper", "ordering").auc.nunique() >= 4


def test_what_a_corpus_cannot_support_has_a_reason_and_no_number(finished_paper):
    probes = finished_paper.table("paper", "probes").set_index(["corpus", "attribute"]).sort_index()
    # Six classifiers on three splits, and on a fourth where there are items; then four controls.
    assert probes.groupby(level=[0, 1]).f1.count().to_dict() == {
        ("amazon", "ses"): 6 * 4 + 4 * 3,
        ("amazon", "domain"): 6 * 3,
        ("blogs", "gender"): 6 * 3 + 4 * 2,
    }
    shifts = finished_paper.table("paper", "style_shifts").set_index("shift")
    assert shifts.cosine.isna().tolist() == shifts.note.str.contains("not run").tolist()
    assert shifts.cosine[["and → &", "going to → gonna"]].isna().tolist() == [False, True]
    errors = finished_paper.table("paper", "errors").query("corpus == 'blogs'")
    domain = finished_paper.table("paper", "verification").query("model == 'domain'")
    assert domain.note.str.contains("one side of the threshold").tolist()[::2] == [False, True]
    assert errors.same_author_other_domain.isna().all()
    assert errors.note.str.contains("no test pair lies across domains").all()


def corpus_with(figure):
    return "blogs" if figure in ("split_half", "stability", "sociolects") else "amazon"


@pytest.mark.parametrize(
    "figure", [name for name, plot in EXHIBITS.figures.items() if EXHIBITS.corpora_in(plot.table)]
)
def test_a_figure_is_drawn_from_its_table_alone(finished_paper, figure, tmp_path):
    results, corpus = finished_paper.folder / "results/paper", corpus_with(figure)
    redrawn = [tmp_path / f"{figure}.{form}" for form in ("png", "pdf")]
    plot_figure(
        drawing(figure), results / f"tables/{EXHIBITS.figures[figure].table}.csv", corpus, redrawn
    )
    for path in redrawn:
        assert path.read_bytes() == (results / "figures" / corpus / path.name).read_bytes()


@pytest.mark.parametrize(
    ("figure", "x", "y", "among"),
    [
        ("compositionality", "x", "y", {}),
        ("joint", "distinctiveness", "consistency", {"model": "sroberta"}),
        ("joint_by_model", "distinctiveness", "consistency", {}),
        ("split_half", "authors", "top_1", {"varied": "authors"}),
        ("split_half", "texts_per_author", "mrr", {"varied": "texts"}),
        ("stability", "years_before", "top_1", {}),
        ("sociolects", "x", "y", {}),
        ("tippett", "x", "y", {"curve": "same"}),
        ("tippett", "x", "y", {"curve": "different"}),
        ("reliability", "x", "y", {"curve": "reliability"}),
    ],
)
def test_a_figure_shows_every_point_of_its_table(finished_paper, figure, x, y, among):
    rows = read_table(
        finished_paper.folder / f"results/paper/tables/{EXHIBITS.figures[figure].table}.csv"
    )
    rows = rows[rows.corpus == corpus_with(figure)]
    canvas = drawn(figure, rows)
    marks = [line.get_xydata() for line in canvas.findobj(Line2D)]
    marks += [dots.get_offsets() for dots in canvas.findobj(PathCollection)]
    for column, value in among.items():
        rows = rows[rows[column] == value]
    wanted = rows[[x, y]].apply(pd.to_numeric, errors="coerce").dropna().to_numpy()
    assert len(wanted) > 1
    assert set(map(tuple, wanted)) <= {tuple(point) for points in marks for point in points}


def test_fingerprints_find_the_planted_authors_and_name_none(finished_paper):
    halves = finished_paper.table("paper", "split_half")
    main = halves.query("method == 'fused' and varied == 'protocol'")
    assert main.authors.tolist() == [20] * 3
    assert main.top_1.min() >= 0.8
    everyone = halves.query("authors == 40").set_index("method")
    assert everyone.top_1.isna().to_dict() == {"pv-dm": False, "fused": True}
    assert everyone.published_on["pv-dm"] == "other data (Twitter)"
    assert finished_paper.table("paper", "stability").queries.tolist() == [20] * 4
    assert finished_paper.table("paper", "sociolects").authors.sum() == 40
    neighbours = finished_paper.table("paper", "neighbours")
    assert neighbours.author.str.fullmatch(r"author \d+").sum() == 40 * 5


def test_the_casework_model_is_asked_about_the_other_corpora(finished_paper):
    folder = finished_paper.folder / "results/paper/calibrated/amazon/static.casework"
    assert read_json(folder / "model.json")["settings"]["layout"] == "ignored"
    transfer = finished_paper.table("paper", "transfer").set_index("tested_on")
    assert transfer.reference_authors["blogs"].tolist() == [0, 20]
    assert transfer.trials["blogs"].tolist() == [20 * 11] * 2
    assert transfer.auc["blogs"].min() > 0.7
    assert transfer.case_authors["reddit"].tolist() == [9, 9]


def test_layout_starts_from_the_auc_of_table_1(finished_paper):
    layout = finished_paper.table("paper", "layout").set_index("removed")
    table_1 = finished_paper.table("paper", "verification").query("model == 'ngram'").iloc[0]
    assert layout.index.tolist() == ["nothing", "typography", "wrapping", "spacing"]
    assert (layout.auc["nothing"], layout.auc_low["nothing"]) == (table_1.auc, table_1.auc_low)


def test_a_fingerprint_method_or_its_encoder_changed(project):
    project.configure({"author_vectors": {"window": 3}})
    measured = tables("split_half", "stability")
    measured |= {f"plot_figure/blogs.{name}" for name in ("split_half", "stability")}
    expected = measured | {"match_halves/blogs.pv-dm", "match_years/blogs.pv-dm"}
    assert project.pending() == expected
    project.edit("src/idiolect/methods/static.py", "-scatter.centre", "scatter.centre")
    assert {job for job in project.pending() - expected if "/" in job and "." in job} == {
        *trained("static"),
        *(f"{rule}_model/amazon.static.casework" for rule in ("train", "calibrate", "transfer")),
        *(f"plot_figure/amazon.{name}" for name in ("tippett", "reliability", "transfer")),
        *(f"{rule}/blogs.static" for rule in ("train_model", "embed_writing")),
        *(f"{rule}/blogs.fused" for rule in FINGERPRINT_RULES),
        "plot_figure/blogs.sociolects",
    }


def test_the_report_decides_every_claim_and_holds_every_table_and_figure(project):
    results = project.folder / "results/paper"
    page = (results / "report.html").read_text()
    assert len(re.findall(r'<h3 id="claim-', page)) == len(CLAIMS)
    assert set(re.findall(r'id="table-(\w+)"', page)) == set(EXHIBITS.readable)
    figures = set(results.glob("figures/*/*.png"))
    shown = {path for path in figures if b64encode(path.read_bytes()).decode() in page}
    assert figures - shown == {results / "figures/blogs/domains.png"}  # the blogs have none
    (books,) = project.folder.glob("resources/downloads/*/Books_5.json.gz")
    assert sha256_of(books) in page
    claims = read_table(results / "claims.csv").query("verdict != 'not run'")
    assert claims.claim.nunique() == len(CLAIMS)
    assert claims.stand_in.str.contains("the data are simulated").all()
    assert not {"supported", "contradicted"} & set(claims.verdict)
    assert (results / "claims.md").read_text().count("\n| ") == 2 + len(CLAIMS)

    project.run("--report", "own.html")
    assert "how often it was so" in (project.folder / "own.html").read_text()


def test_the_downloads_are_read_whole_and_recorded(finished_paper):
    funnel = finished_paper.table("paper", "funnel").groupby("corpus").texts
    assert funnel.first().to_dict() == {"amazon": 600, "reddit": 270, "blogs": 240}
    assert funnel.last().to_dict() == {"amazon": 600, "reddit": 90, "blogs": 240}
    assert finished_paper.table("paper", "prices").priced.tolist() == [200, 200]
    downloads = finished_paper.folder / "resources/downloads"
    assert not list(downloads.glob("*/*.corpus.zip"))
    (books,) = downloads.glob("*/Books_5.json.gz")
    assert read_json(books.with_name(f"{books.name}.record.json"))["sha256"] == sha256_of(books)
    model = read_json(finished_paper.folder / "results/paper/models/amazon/sroberta/model.json")
    assert model["facts"]["revision"] == COMMIT
    assert not list(finished_paper.folder.glob("resources/encoders/*tokenizer/*.safetensors"))
    assert finished_paper.pending() == set()


def test_another_study_shares_the_downloads(project):
    project.configure({"study": "other", "corpora": {"amazon": None, "reddit": None}})
    project.configure({"corpora": {"blogs": {"format": "blogs", "source": "blogs.zip"}}})
    assert not [job for job in project.pending() if job.startswith("retrieve")]


def test_a_figure_and_a_published_number_edited(project):
    project.edit("src/idiolect/experiments/idiolects.py", "lw=1.5", "lw=2")
    project.edit("config/published.csv", "0.804", "0.805")
    assert project.pending() == {"plot_figure/amazon.distributions"} | tables("tokenizers")


def test_a_caption_and_a_claim_edited_rerun_no_analysis(project):
    project.edit("src/idiolect/experiments/idiolects.py", "rank the test authors", "rank authors")
    project.edit("src/idiolect/experiments/idiolects.py", "above=0.7", "above=0.6")
    assert project.pending() == {"render_table/model_agreement", "write_report/report"}


def test_a_baseline_and_a_perturbation_edited(project):
    project.edit("src/idiolect/methods/glad.py", "5: 500", "5: 400")
    project.edit("src/idiolect/text/perturbations.py", "Random(text)", "Random(text * 2)")
    expected = trained("glad", "sroberta.sentences") | tables("verification", "errors", "ordering")
    elsewhere = {
        job.replace("amazon", name) for job in trained("glad") for name in ("reddit", "blogs")
    }
    calibration = {
        "calibrate_model/amazon.glad",
        "tabulate/calibration_points",
        *tables("calibration"),
    }
    calibration |= {f"plot_figure/amazon.{name}" for name in ("tippett", "reliability")}
    assert project.pending() == expected | elsewhere | calibration


def test_a_shift_added_and_the_function_words_edited(project):
    project.configure({"shifts": {"you → u": {"pattern": "you", "replacement": "u"}}})
    project.edit("config/function_words.txt", " whilst", "")
    assert project.pending() == (
        {"shift_styles/amazon", "tabulate/shift_points", "plot_figure/amazon.compositionality"}
        | trained("sroberta.function", "sroberta.content")
        | {
            f"probe_groups/{probed}.{family}"
            for probed in ("amazon.ses", "blogs.gender")
            for family in ("lexical", "frozen")
        }
        | tables("style_shifts", "graded_shifts", "word_classes", "probes")
    )


def test_prices_changed_rerun_the_probes_and_no_model(project):
    (prices,) = project.folder.glob("resources/downloads/*/meta_Books.json.gz")
    prices.write_bytes(gzip.compress(b'{"asin": "B9"}\n'))
    assert project.pending() == (
        {"read_prices/amazon.meta_Books.json.gz", "measure_readability/amazon.ses"}
        | {"compare_groups/amazon.ses"}
        | {f"build_groups/amazon.{name}" for name in ("ses", "domain")}
        | {f"probe_groups/amazon.{name}.{own}" for name in ("ses", "domain") for own in FAMILIES}
        | tables("prices", "groups", "group_differences", "readability", "probes")
        | {"tabulate/group_domains", "plot_figure/amazon.domains", "plot_figure/blogs.domains"}
    )
