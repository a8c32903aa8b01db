"""The command `idiolect explore`, on simulated authors."""

import json
import shutil
from random import Random

import pandas as pd
import pytest
from lxml import etree, html

from idiolect.report.tables import read_table
from support.commands import call, result_of, text_by, write_posts
from support.exploring import prose, write_corpus

NAMES = ["=1+1", "<b>$x^$ & co", "鲁迅"]


@pytest.fixture(scope="module")
def explored(tmp_path_factory):
    """Three authors of four texts, one of one, a repeated file, and three questioned texts."""
    root = tmp_path_factory.mktemp("explored")
    texts = {f"{NAMES[a]}/{n}.txt": text_by(a, 10 * a + n, 10) for a in range(3) for n in range(4)}
    texts |= {
        "single/0.txt": text_by(3, 30, 10),
        f"{NAMES[0]}/again.txt": texts[f"{NAMES[0]}/0.txt"],
    }
    asked = {
        "copy.txt": text_by(2, 50, 10),
        "two.txt": f"{text_by(0, 60, 20)} {text_by(1, 70, 20)}",
        "van.txt": " ".join(
            Random(0).choices(["de", "het", "een", "van", "niet", "is", "er", "ook", "zijn"], k=200)
        ),
    }
    corpus = write_corpus(root / "corpus", texts | {"single/1.txt": asked["copy.txt"]})
    folder = write_corpus(root / "out", {"notes.txt": "mine", "figures/mine.png": "mine"})
    questioned = write_corpus(root / "asked", asked)
    return folder, result_of(
        "explore", corpus, "-o", folder, "--questioned", questioned, "--zeta", *NAMES[:2]
    )


def test_the_summary_and_the_tables_agree_and_count_what_was_left_out(explored):
    folder, result = explored
    found, corpus = result["leave_one_out"], result["corpus"]
    assert (result["method"], found["correct"], found["total"]) == ("auto", 12, 14)
    assert found["documents_not_tested"] == found["authors_with_one_document"] == 0
    assert corpus["dropped"] == {"repeated by their author": 1}
    assert corpus["texts_left_out"] == {}
    cells = read_table(folder / "tables/confusion.csv").to_numpy().tolist()
    assert sorted(c for c in cells if c[0] != "single") == [
        [name, name, "4"] for name in sorted(NAMES)
    ]
    assert json.loads((folder / "explore.json").read_bytes()) | {"page": result["page"]} == result
    clusters = read_table(folder / "tables/consensus.csv").groupby("cluster")["author"]
    # A questioned text has no author, and half of one is by this author.
    assert [NAMES[1]] * 4 in [[*filter(None, names)] for names in clusters.agg(list)]


def test_a_copy_does_not_decide_and_rolling_attribution_finds_the_second_hand(explored):
    folder, result = explored
    copy, two, dutch = result["questioned"]
    assert (dutch["author"], dutch["lead"]) == (None, None)
    assert "own language" in dutch["warnings"][0]
    assert (copy["author"], copy["filed_under"]) == (NAMES[2], ["single"])
    rolling = read_table(folder / "tables/rolling.csv").query("questioned == @two['questioned']")
    early = rolling["last_word"].astype(int) < 0.5 * two["words"]
    late = rolling["first_word"].astype(int) > 0.5 * two["words"]
    assert ({*rolling["author"][early]}, {*rolling["author"][late]}) == ({NAMES[0]}, {NAMES[1]})


def test_names_stay_text_and_the_page_links_only_to_files_that_exist(explored):
    folder, result = explored
    page = html.fromstring((folder / "index.html").read_bytes())
    assert {*NAMES} <= {*page.xpath("//td//bdi/text()")}
    assert len(page.xpath("//img[starts-with(@src, 'data:')]")) == 8
    assert {*page.xpath("//a[not(starts-with(@href, '#'))]/@href")} <= {*result["files"]}
    assert all((folder / name).is_file() for name in result["files"])
    for name in "dendrogram", "consensus", "map":
        labels = "\n".join(etree.parse(folder / f"figures/{name}.svg").getroot().itertext())
        assert all(label in labels for label in [*NAMES, "? two.txt"])
    assert "\n'=1+1," in (folder / "tables/documents.csv").read_text("utf-8")


def test_gephi_finds_each_end_of_an_edge_among_the_nodes(explored):
    edges, nodes = (pd.read_csv(explored[0] / f"tables/{name}.csv") for name in ("edges", "nodes"))
    assert [*edges] == ["Source", "Target", "Weight", "Type"]
    assert sorted({*edges["Source"], *edges["Target"]}) == sorted(nodes["Id"])
    assert "'=1+1_0" in {*nodes["Id"]}
    assert edges["Weight"].sum() == len(nodes) * (3 + 2 + 1) * len(
        explored[1]["trees"]["consensus_words"]
    )


def test_set_reaches_the_figures_the_page_and_the_summary(tmp_path):
    posts = write_posts(tmp_path / "posts.csv", range(4))
    settings = "--set words=30 --set distance=eder --set linkage=average --color-by team"
    result = result_of("explore", posts, "-o", tmp_path / "out", *settings.split())
    assert (result["trees"]["words"], result["settings"]["distance"]) == (30, "eder")
    assert (result["colour_by"], result["zeta"]["groups"]) == ("team", ["x", "y"])
    page = html.fromstring((tmp_path / "out/index.html").read_bytes())
    assert {"words=30", "distance=eder", "map=mds"} <= {*page.xpath("//code/text()")}
    note = "30 commonest words; Eder's Delta; average linkage"
    assert note in (tmp_path / "out/figures/dendrogram.svg").read_text("utf-8")


def test_a_second_run_on_two_texts_leaves_the_users_files_and_none_that_is_stale(
    explored, tmp_path
):
    folder = shutil.copytree(explored[0], tmp_path / "out")
    corpus = write_corpus(tmp_path / "two", {"a/0.txt": text_by(0), "b/0.txt": text_by(1, 1)})
    assert "No accuracy was measured" in call("explore", corpus, "-o", folder, "--method", "delta")
    summary = json.loads((folder / "explore.json").read_bytes())
    assert summary["leave_one_out"]["total"] == 0
    present = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    assert present == {*summary["files"], "notes.txt", "figures/mine.png"}
    assert not [name for name in present if "rolling" in name or "confusion" in name]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("two -o site", "index.html is not from an earlier `explore`"),
        ("two -o site/index.html", "is not a folder"),
        ("two -o two/out", "lies in two, which this command reads"),
        ("one -o out", "needs 2 authors"),
        ("two -o out --max-documents 1", "--max-documents should be"),
        ("two -o out --questioned absent.txt", "does not exist"),
        ("two -o out --questioned empty.txt", "holds no text"),
        ("two -o out --method detla", "detla"),
        ("two -o out --method delta --set nonsense=1", "nonsense"),
        ("two -o out --set nonsense=1", "The valid ones are: words, distance"),
        ("two -o out --set zeta=1", "Unknown setting 'zeta'"),
        ("two -o out --set linkage=wart", "average, complete, single, ward"),
        ("two -o out --colour-by sex", "--colour-by is 'sex'"),
        ("two -o out --zeta a c", "--zeta is 'a' and 'c'"),
    ],
)
def test_a_mistake_gets_one_message_and_writes_nothing(tmp_path, monkeypatch, arguments, message):
    texts = {
        f"{name}.txt": prose(name, 30) for name in ("two/a/0", "two/b/0", "one/a_0", "one/a_1")
    }
    monkeypatch.chdir(write_corpus(tmp_path, texts | {"site/index.html": "mine", "empty.txt": ""}))
    before = sorted(tmp_path.rglob("*"))
    assert message in call("explore", *arguments.split(), status=2)
    assert sorted(tmp_path.rglob("*")) == before
