"""`explore` in Python: its settings, its metadata, its figures and its result."""

import json
from itertools import combinations
from random import Random

import numpy as np
import pandas as pd
import pytest
from lxml import html
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist

from idiolect.api import Model
from idiolect.errors import IdiolectError
from idiolect.exploration.api import checked_settings, explore
from idiolect.exploration.collection import MIXED, NO_GROUP
from idiolect.exploration.vocabulary import words_of
from support.commands import text_by
from support.exploring import as_table, prose, write_corpus

CORPUS = {f"name{a}": [text_by(a, 10 * a + n, 4) for n in range(3)] for a in range(3)}


@pytest.fixture(scope="module")
def usual():
    return explore(CORPUS, text_by(1, 99, 4), "delta")


@pytest.mark.parametrize(
    "settings",
    [
        {"words": 30},
        {"distance": "burrows"},
        {"distance": "eder"},
        {"distance": "minmax"},
        {"culling": 80},
        {"unit": "characters"},
        {"ngram": 2},
        {"sample_size": 60},
        {"linkage": "single"},
        {"map": "pca-covariance"},
    ],
    ids=str,
)
def test_a_setting_drives_the_figures_and_is_recorded(usual, settings):
    found = explore(CORPUS, text_by(1, 99, 4), "delta", **settings)
    assert settings.items() <= found.summary["settings"].items()
    assert np.array_equal(found._findings.tree, usual._findings.tree) == ("map" in settings)
    assert found.tables["map"].equals(usual.tables["map"]) == ("linkage" in settings)
    assert found.tables["edges"].equals(usual.tables["edges"]) == bool(
        {"map", "linkage"} & {*settings}
    )


def test_the_distances_can_be_worked_out_from_the_table_of_frequencies():
    found = explore(CORPUS, method="delta", words=30, distance="burrows")
    table, words = found.tables["frequencies"].set_index("word"), words_of(CORPUS["name0"][0])
    assert table.shape == (30, 9)
    assert table["name0_text 0"].tolist() == pytest.approx(
        [100 * words.count(word) / len(words) for word in table.index]
    )
    z = (table.T - table.T.mean()) / table.T.std()
    assert found.tables["distances"]["delta"].tolist() == pytest.approx(pdist(z, "cityblock") / 30)
    assert found.summary["method_settings"] == {"measure": "burrows", "words": 30}


def test_the_method_gets_the_settings_that_it_has():
    assert checked_settings("auto", {"words": 40})[1] == {}
    assert checked_settings("svm", {"words": 40, "cost": 2})[1] == {"cost": 2}
    assert checked_settings("delta", {"words": 40, "unit": "characters"})[1] == {}
    assert checked_settings("delta", {"measure": "burrows"})[0]["distance"] == "burrows"
    found = explore(CORPUS, method=Model("delta", words=70), distance="eder")
    assert found.summary["method_settings"] == {"measure": "cosine", "words": 70}
    assert "use Eder's Delta, but delta attributes by cosine Delta" in repr(found)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"nonsense": 1}, "valid ones are: words, distance, linkage, culling"),
        ({"distance": "euclid"}, "burrows, cosine, eder, minmax"),
        ({"distance": ["eder"]}, "burrows, cosine, eder, minmax"),
        ({"words": "many"}, "'words' is 'many'"),
        ({"culling": 0.5}, "'culling' is 0.5"),
        ({"culling": 100, "ngram": 9}, "Nothing is left to count"),
        ({"random_samples": 2}, "needs 'sample_size'"),
        ({"random_samples": 2, "sample_size": 50, "ngram": 2}, "no word n-grams"),
        ({"consensus_from": 300, "consensus_to": 200}, "cannot be 200"),
        ({"consensus_step": 1}, "Raise 'consensus_step'"),
        ({"max_documents": 1}, "`max_documents` should be"),
        ({"sample_words": -1}, "`sample_words` should be"),
        ({"colour_by": "sex"}, "`colour_by` is 'sex'"),
        ({"colour_by": "domain"}, "column is empty"),
        ({"work_column": "novel"}, "`work_column` is 'novel'"),
        ({"zeta": "ab"}, "`zeta` should be two different"),
        ({"zeta": ["name0", "nobody"]}, "name0, name1, name2"),
        ({"zeta": ["name0", "name1"], "zeta_segment": 9000}, "Lower 'zeta_segment'"),
        ({"zeta_segment": 50}, "needs two groups"),
    ],
)
def test_a_mistake_is_named_in_pythons_terms(given, message):
    with pytest.raises(IdiolectError, match=message) as caught:
        explore(CORPUS, **given)
    assert "--" not in str(caught.value)


def volumes():
    """Two volumes of a work share its words, and an author's works share nothing special."""
    rows = []
    for work, author in enumerate("abcabcabcd"):
        subject = Random(work).sample(range(300), 40)
        for volume in range(2):
            words = " ".join(f"w{n}" for n in Random(f"{work}.{volume}").choices(subject, k=300))
            rows.append((f"{author}{work}_{volume}.txt", author, f"Work {work}", words))
    return pd.DataFrame(rows, columns=["file", "author", "work", "text"])


@pytest.mark.parametrize("form", ["folder", "table", "frame"])
def test_the_volumes_of_a_work_are_left_out_together_and_drawn_apart(tmp_path, form):
    table = volumes()
    write_corpus(tmp_path / "folder", dict(zip(table["file"], table["text"], strict=True)))
    table.drop(columns="text").to_csv(tmp_path / "folder/metadata.csv", index=False)
    table.to_csv(tmp_path / "table", index=False)
    found = explore(table if form == "frame" else tmp_path / form, method="delta")
    apart = explore(table.drop(columns="work"), method="delta").summary["leave_one_out"]
    together = found.summary["leave_one_out"]
    assert (apart["total"], together["total"], together["authors_with_one_document"]) == (20, 9, 1)
    assert apart["accuracy"] > 0.9 > 0.6 > together["accuracy"]
    assert found.tables["accuracy_by_words"]["accuracy"].max() < 0.6
    assert found.tables["documents"]["texts"].tolist() == [2] * 10
    assert len(found.tables["map"]) == found.summary["trees"]["documents"] == 20
    assert "20 texts are volumes of 10 works" in repr(found)


def test_the_short_rows_of_a_work_are_one_leaf():
    table = volumes().assign(text=lambda rows: rows["text"].str[:300])
    assert len(explore(table, method="delta").tables["map"]) == 10


def leaves_of(figure):
    """Each label of a tree, with the colour and the shape of its symbol."""
    axes = figure.axes[0]
    looks = [(line.get_color(), line.get_marker()) for line in axes.lines]
    return dict(zip([text.get_text() for text in axes.texts], looks, strict=True))


def test_ten_authors_have_ten_colours_and_ten_shapes():
    corpus = {f"n{a}": [text_by(a, 10 * a + n, 2) for n in range(2)] for a in range(10)}
    figures = explore(corpus, method="delta", sample_words=0).figures
    leaves = leaves_of(figures["dendrogram"])
    assert leaves == leaves_of(figures["consensus"])
    _, looks = zip(*{(label[:2], look) for label, look in leaves.items()}, strict=True)
    colours, shapes = zip(*looks, strict=True)
    assert (len(looks), len({*shapes})) == (10, 10)
    assert pdist([*map(to_rgb, colours)]).min() > 0.2
    assert {text.get_color() for text in figures["map"].axes[0].texts} == {*colours}


def test_a_column_colours_the_figures_and_its_two_values_are_contrasted():
    table = pd.DataFrame(
        {
            "author": [*"aabbcccc"],
            "party": ["_Whig", "Tory", "_Whig", "Tory", None, "Tory", "Tory", "_Whig"],
            "thread": [*"1234567", "7"],
            "text": [prose(n, 150) + " hunting" * (n in (1, 3, 5)) for n in range(8)],
        }
    )
    table["text"] = table["text"].str.split().map(reversed).map(" ".join)
    found = explore(table, method="delta", colour_by="party", zeta_segment=150)
    assert found.tables["map"]["group"].tolist() == [
        *["_Whig", "Tory"] * 2,
        NO_GROUP,
        "Tory",
        MIXED,
    ]
    leaves = leaves_of(found.figures["dendrogram"])
    assert leaves["a: 1"] == leaves["b: 3"] != leaves["a: 2"] == leaves["c: 6"] != leaves["c: 5"]
    for name in "dendrogram", "consensus", "map":
        key = found.figures[name].axes[0].get_legend()
        assert [text.get_text() for text in key.get_texts()] == ["Tory", "_Whig", "(others)"]
    assert found.tables["zeta"].iloc[0].tolist() == ["hunting", 1, 1, 0, "Tory"]
    assert found.summary["zeta"]["texts_in_neither_group"] == 2


def test_many_documents_give_few_labels_and_the_likeliest_author_is_among_them():
    rows = [(f"name{a}", text_by(a, 100 * a + n, 4)) for a in range(60) for n in range(4)]
    texts = {f"q{n}": [text_by(59 - n, 10**6 + n, 3)] for n in range(22)}
    found = explore(as_table(rows), texts, "delta")
    points, asked = found.tables["map"], found.tables["questioned"]
    leaves = points[points["in_trees"]]
    assert (len(leaves), len(points), len(asked)) == (78 + 20, 240 + 22, 22)
    assert {*asked["author"][:20]} <= {*leaves["author"]}
    assert {*found.tables["edges"][["Source", "Target"]].stack()} == {*points["label"]}
    assert "78 documents by 26 authors" in repr(found) and "first 20 of the 22" in repr(found)
    boxes = [text.get_window_extent() for text in found.figures["map"].axes[0].texts]
    assert len(boxes) == 26 + 20
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_each_figure_holds_its_labels_and_the_trees_state_their_settings(usual):
    for figure in usual.figures.values():
        assert isinstance(figure, Figure)
        assert all(figure.bbox_inches.contains(*c) for c in figure.get_tightbbox().get_points())
    assert "cosine Delta; Ward's linkage" in usual.figures["dendrogram"]._repr_svg_()


def test_a_notebook_gets_the_page_without_links_to_files(usual):
    page = html.fromstring(html.fromstring(usual._repr_html_()).get("srcdoc"))
    assert len(page.xpath("//img")) == len(usual.figures) == 7
    assert not page.xpath("//a")


def test_saving_writes_the_summary_and_the_tables_but_not_into_the_corpus(usual, tmp_path):
    assert usual.save(str(tmp_path / "out")) == tmp_path / "out/index.html"
    summary = json.loads((tmp_path / "out/explore.json").read_bytes())
    assert {f"tables/{name}.csv" for name in usual.tables} < {*summary.pop("files")}
    assert summary == usual.summary
    corpus = write_corpus(tmp_path / "two", {"a/0.txt": text_by(0), "b/0.txt": text_by(1, 1)})
    with pytest.raises(IdiolectError, match="lies in the corpus"):
        explore(corpus, method="delta").save(corpus / "look")


def test_texts_with_one_title_get_labels_that_differ():
    titles = ["Letter", "Letter", "Letter (2)", "Letter"]
    table = as_table([(author, prose(n, 120)) for n, author in enumerate([1, 1, 1, 2])])
    found = explore(table.assign(title=titles), method="delta")
    assert found.tables["nodes"]["Id"].tolist() == [
        *("1_Letter", "1_Letter (2)", "1_Letter (2) (2)", "2_Letter")
    ]
