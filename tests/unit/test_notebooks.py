"""The Python interface as a notebook uses it, on simulated authors."""

import pickle
from dataclasses import asdict
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib.figure import Figure

import idiolect
from support.commands import text_by

NOTEBOOK = Path(__file__).parents[2] / "examples" / "from_a_folder_to_an_answer.ipynb"
WRITERS = {f"w{n}": [text_by(n, f"{n} {seed}", 2) for seed in range(4)] for n in range(10, 34)}
FRAME = pd.DataFrame(
    [(name, text) for name, own in WRITERS.items() for text in own], columns=["user", "body"]
)
ASKED = text_by(12, "asked", 2)
AUTO = idiolect.load("auto")


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    """One corpus as a dict, a DataFrame, a table's path and a folder's."""
    folder = tmp_path_factory.mktemp("forms")
    FRAME.to_csv(folder / "posts.csv", index=False)
    for row, (name, text) in enumerate(FRAME.to_numpy()):
        (folder / "known" / name).mkdir(parents=True, exist_ok=True)
        (folder / "known" / name / f"{row:02}.txt").write_text(text)
    return [WRITERS, FRAME, str(folder / "posts.csv"), folder / "known"]


def test_a_corpus_reads_alike_in_every_form(forms):
    for corpus in forms:
        assert idiolect.read(corpus)[["author", "text"]].values.tolist() == FRAME.values.tolist()


def test_every_question_takes_every_form(forms):
    delta = idiolect.load("delta")

    def answers(corpus):
        named = delta.attribute(corpus, ASKED, closed=True)
        verdict = delta.verify(text_by(900, 1, 3), text_by(900, 2, 3), reference=corpus)
        return named.author, verdict.likelihood_ratio, AUTO.link(corpus).links["score"].tolist()

    first, *others = map(answers, forms)
    assert first[0] == "w12"
    assert first[1] > 1
    assert others == [first] * 3


def test_a_side_may_be_a_file_a_folder_a_dict_or_a_table(forms):
    reference, own = AUTO.reference(dict([*WRITERS.items()][3:])), WRITERS["w12"]
    sides = [forms[3] / "w12", str(forms[3] / "w12"), dict(enumerate(own)), FRAME[8:12]]
    expected = AUTO.verify(own, ASKED, reference=reference).score
    assert [AUTO.verify(side, ASKED, reference=reference).score for side in sides] == [expected] * 4
    with pytest.raises(idiolect.IdiolectError, match="a table of 24 authors"):
        AUTO.verify(FRAME, ASKED, reference=reference)
    with pytest.raises(idiolect.IdiolectError, match=r"leter\.txt"):
        AUTO.verify(own, "leter.txt", reference=reference)


def test_a_table_is_embedded_by_its_texts_and_each_vector_by_its_own_text():
    delta, texts = idiolect.load("delta"), FRAME["body"].tolist()
    vectors = delta.embed(FRAME, reference=WRITERS)
    assert np.array_equal(vectors, delta.embed(texts, reference=FRAME))
    assert np.allclose(vectors[:1], delta.embed(texts[0], reference=FRAME))
    with pytest.raises(idiolect.IdiolectError, match="give a corpus as `reference`"):
        delta.embed(texts)


@pytest.mark.parametrize(
    "ask",
    [
        lambda: AUTO.verify(WRITERS["w12"], ASKED, reference=dict([*WRITERS.items()][3:])),
        lambda: AUTO.attribute(WRITERS, ASKED, closed=True),
        lambda: AUTO.attribute(WRITERS, {"<b>": ASKED, "b": text_by(13, 5, 2)}, closed=True),
        lambda: AUTO.link(WRITERS | {"second": [text_by(12, n, 2) for n in range(4)]}),
        lambda: AUTO.changes(["<b>" + ASKED, *WRITERS["w13"]]),
        lambda: idiolect.explore(WRITERS, ASKED, "delta"),
    ],
    ids=["verify", "attribute", "attribute several", "link", "changes", "explore"],
)
def test_every_result_gives_tables_and_figures_and_shows_itself(ask):
    result = ask()
    assert {type(table) for table in result.tables.values()} == {pd.DataFrame}
    assert result.figures
    for figure in result.figures.values():
        assert isinstance(figure, Figure)
        assert {"image/png", "image/svg+xml"} & DisplayFormatter().format(figure)[0].keys()
    shown = result._repr_html_()
    assert shown.startswith(("<iframe sandbox", "<table"))
    assert "<b>" not in shown


def test_a_result_is_saved_but_not_over_its_texts_and_is_pickled_without_its_model(forms, tmp_path):
    answer = AUTO.attribute(forms[3], ASKED, closed=True)
    answer.save(tmp_path / "case.html", case_number=7)
    assert "The answer is <b><bdi>w12<" in (tmp_path / "case.html").read_text()
    with pytest.raises(idiolect.IdiolectError, match="read"):
        answer.save(forms[3] / "w12" / "case.html")
    assert asdict(pickle.loads(kept := pickle.dumps(answer))) == asdict(answer)
    assert len(kept) < 5000


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: AUTO.verify(ASKED, WRITERS["w12"]),
        lambda: AUTO.verify(ASKED, WRITERS["w12"], reference="nowhere.csv"),
        lambda: AUTO.attribute(FRAME[["body"]], ASKED),
        lambda: AUTO.attribute("nowhere/", ASKED),
        lambda: AUTO.link(FRAME, author_column="writer"),
        lambda: idiolect.read(FRAME, autor_column="user"),
        lambda: idiolect.explore(WRITERS, nonsense=1),
    ],
)
def test_errors_name_no_flag_of_the_command_line(mistake):
    with pytest.raises(idiolect.IdiolectError) as raised:
        mistake()
    assert " --" not in f" {raised.value}"
    assert "CORPUS" not in str(raised.value)


def test_the_shipped_notebook_reaches_its_answer(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(idiolect.__file__).parents[1]))  # for the kernel
    notebook = nbformat.read(NOTEBOOK, 4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {"text/html", "image/svg+xml"} <= {
        kind for out in outputs for kind in out.get("data", ())
    }
    printed = "".join(output.get("text", "") for output in outputs)
    assert "The likeliest candidate is writer2" in printed
    assert "support for the same author" in (tmp_path / "case.html").read_text()
