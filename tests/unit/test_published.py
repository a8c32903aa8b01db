import pandas as pd
import pytest

from idiolect.evaluation.metrics import accuracy_by_cell
from idiolect.report.tables import gather, published_beside, read_table
from idiolect.workflow.tables import corpus_labels, read_published
from support.exhibits import PAPERS_SCORE_TABLES
from support.project import ROOT, planned

PUBLISHED = read_published(ROOT / "config/published.csv")


def gathered(tmp_path, study, rows):
    corpora = corpus_labels(study, list(study.corpora))
    gather(rows, corpora, PUBLISHED["verification"], tmp_path / "table.csv")
    return read_table(tmp_path / "table.csv")


def test_the_papers_study_shows_each_corpus_its_own_figures(tmp_path):
    rows = [("amazon", "sroberta"), ("reddit", "sroberta"), ("reddit", "glad"), ("blogs", "glad")]
    rows = [{"corpus": corpus, "model": model, "auc": 0.25} for corpus, model in rows]
    table = gathered(tmp_path, planned({"study": "paper"}), rows)
    assert table.published_auc.tolist() == ["0.909", "0.812", "", "0.738"]
    assert table.published_on.tolist() == ["Amazon", "Reddit", "", "other data (Amazon)"]
    assert [name for name in table if not name.startswith("published")] == [*rows[0], "note"]
    assert set(table.auc) == {"0.25"}


def test_other_studies_show_them_as_other_data(tmp_path):
    rows = [{"corpus": corpus, "model": "sbert"} for corpus in ("mail", "simulated-reviews")]
    table = gathered(tmp_path, planned({}), rows)
    assert set(table.published_on) == {"other data (Amazon)"}
    assert table.note.tolist() == ["", "simulated data"]


@pytest.mark.parametrize("table", PAPERS_SCORE_TABLES)
def test_every_published_figure_has_a_row_in_the_papers_study(table):
    rows = planned({"study": "paper"}).score_rows(table)
    for line in PUBLISHED[table]:
        assert any(published_beside(row.labels, [line], corpus, same=True) for corpus, row in rows)


def test_every_shift_has_its_published_figure():
    shifts = planned({}).corpora["mail"].settings["shifts"]
    for table, names in [
        ("style_shifts", shifts),
        ("graded_shifts", [name for name in shifts if shifts[name]["graded"]]),
    ]:
        assert {line["rows"].partition("shift=")[2] for line in PUBLISHED[table]} == {
            "random",
            *names,
        }


def test_accuracy_by_cell_by_hand():
    scored = pd.DataFrame(
        {
            "same_author": [True, True, True, False],
            "same_domain": [True, True, False, True],
            "score": [0.9, 0.5, 0.2, 0.1],
        }
    )
    assert list(accuracy_by_cell(scored, 0.5).values()) == [0.5, 0, 1, None]
