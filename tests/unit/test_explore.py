"""`idiolect explore`: its parts against hand-worked values, and the whole on simulated authors."""

import json
import shutil
from collections import Counter
from itertools import combinations
from random import Random

import numpy as np
import pandas as pd
import pytest
from lxml import etree, html
from matplotlib.figure import Figure
from scipy.spatial.distance import cityblock, cosine, pdist

from idiolect.api import Model
from idiolect.errors import IdiolectError
from idiolect.exploration import figures, trees, wording
from idiolect.exploration.accuracy import accuracy_by_words
from idiolect.exploration.analysis import explore, principal_components
from idiolect.exploration.collection import BEYOND_LIMIT, WORDLESS, collect
from idiolect.exploration.documents import selection
from idiolect.exploration.markers import marker_words
from idiolect.exploration.rolling import windows
from idiolect.exploration.vocabulary import Numbered, commonest, words_of
from idiolect.forensic.attribution import Candidates
from idiolect.report.tables import read_table
from support.commands import call, result_of, text_by


def prose(seed, words):
    return " ".join(f"w{number}" for number in Random(seed).choices(range(300), k=words))


def collected(rows, questioned=None, sample_words=None, most=3000):
    """Each row is an author, a text and perhaps a thread."""
    table = pd.DataFrame([(*row, None)[:3] for row in rows], columns=["author", "text", "thread"])
    table = table.assign(text_id=table.index, time=pd.NaT, document=None)
    return collect(table, questioned or {}, list, sample_words, most)


def write_corpus(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t--_ever_ say “ﬁne”, don't!", ["don't", "ever", "say", "fine", "don't"]),
        ("Ο ΛΌΓΟΣ, ο λο\u0301γος", ["ο", "λόγος", "ο", "λόγος"]),
        ("我们的 GPU。", ["我", "们", "的", "gpu"]),
        ("वह किताब है।", ["वह", "किताब", "है"]),
        ("ที่นี่", ["ที่", "นี่"]),
    ],
)
def test_words_in_any_script(text, words):
    assert words_of(text) == words


def test_counts_are_those_of_reading_each_text_whole():
    texts = [
        "Ann saw it--it's\u00a0so, Ann.",
        "",
        " ?! \n",
        "我们的的",
        "It is,it IS ",
        prose(0, 500),
    ]
    numbered = Numbered.of(texts)
    counts = numbered.counts(np.array([1, 0, 0, 2, 1, 0])).toarray()
    for row, members in enumerate([[1, 2, 5], [0, 4], [3]]):
        expected = Counter(word for member in members for word in words_of(texts[member]))
        assert +Counter(dict(zip(numbered.vocabulary, counts[row], strict=True))) == expected
    assert numbered.names == {"ann"}


def test_neither_a_long_book_nor_a_questioned_text_chooses_the_commonest_words():
    numbered = Numbered.of(["whale " * 60 + "the " * 40, "the the the of", "zebra the"])
    words, frequencies = commonest(numbered.counts(np.arange(3)), numbered.vocabulary, 2, 10)
    assert words == ["the", "whale", "of"]
    assert frequencies == pytest.approx(np.array([[0.4, 0.6, 0], [0.75, 0, 0.25], [0.5, 0, 0]]))


def test_the_windows_of_one_document_stay_together_even_when_texts_are_joined():
    rows = [("a", "one two", "x"), ("b", "b b", "x"), ("a", "three"), ("a", "four five", "x")]
    rows += [("a", "six"), ("a", "seven"), ("a", "eight")]
    apart = ["one two four five", "three", "six", "seven", "eight"]
    assert collected(rows).known == {"a": apart, "b": ["b b"]}
    assert collected(rows, sample_words=2).known["a"] == [apart[0], "three six", "seven eight"]
    assert collected(rows, sample_words=3).documents["words"].tolist() == [4, 4, 2]


def test_short_texts_are_joined_only_where_that_leaves_each_author_several_samples():
    rows = [(author, prose(f"{author}{n}", 10)) for n in range(205) for author in "ab"]
    many, few = collected(rows), collected(rows[:24])
    assert many.account["sample_words"] == 200
    assert many.documents["words"].tolist() == ([200] * 9 + [250]) * 2
    assert (few.account["sample_words"], len(few.documents)) == (0, 24)
    assert len(collected(rows, sample_words=0).documents) == 410


def test_a_selection_is_even_and_takes_fewer_authors_before_too_few_documents():
    authors = pd.Series([*"a" * 20, *"b" * 8, *"cc", "d"])
    assert selection(authors, 31).tolist() == [*range(31)]
    assert selection(authors, 12).tolist() == [2, 7, 12, 17, 21, 23, 25, 27, 28, 29, 30]
    assert "".join(authors[selection(authors, 6)]) == "aaabbb"
    assert "".join(authors[selection(authors, 6, first=["d", "c"])]) == "aaaccd"
    assert "".join(authors[selection(authors, 2)]) == "ab"


def test_every_text_is_used_or_counted():
    rows = [("a", prose(n, 120)) for n in range(9)] + [("b", prose(n, 120)) for n in (10, 11)]
    rows += [("c", "?!"), ("d", prose(12, 120)), ("e", f"{prose(13, 119)} own")]
    rows += [("e", f"{prose(13, 119)} twin")]
    found = collected(rows, {"q": [f"Dear sir, {prose(12, 120)}"]}, most=10)
    assert found.account["texts_left_out"] == {BEYOND_LIMIT: 5, WORDLESS: 1}
    assert (found.account["texts"], found.account["texts_used"]) == (15, 9)
    assert "".join(found.documents["author"]) == "aaaabbdee"
    explored = explore(found, Candidates(Model("delta").network, found.known))
    assert explored.tables["documents"]["overlaps"].tolist() == [False] * 8 + [True]
    assert explored.summary["questioned"][0]["filed_under"] == ["d"]
    assert found.frequencies.sum(axis=1)[:8] == pytest.approx(1)


def test_authors_with_little_text_go_first_only_from_a_corpus_that_is_too_large():
    rows = [(author, prose(n, 120)) for n, author in enumerate("aaaaaabbbcc")]
    assert "".join(collected(rows, most=11).documents["author"]) == "aaaaaabbbcc"
    found = collected(rows, most=10)
    assert "".join(found.documents["author"]) == "aaaaaabbb"
    assert found.account["texts_left_out"] == {BEYOND_LIMIT: 2}


def test_texts_that_cannot_be_compared_get_a_message():
    rows = [("a", "one two"), ("b", "three four")]
    with pytest.raises(IdiolectError, match="q holds no word"):
        collected(rows, {"q": ["?!"]})
    with pytest.raises(IdiolectError, match=r"without a word \(2\)"):
        collected([("a", "?"), ("b", "!")])


def test_the_dendrogram_joins_by_angle_and_not_by_length():
    tree = trees.ward(np.array([[1.0, 0], [0, 1], [30, 0], [-0.6, 0.8]]))
    assert trees.clusters(tree) == [{0, 2}, {1, 3}, {0, 1, 2, 3}]
    # Ward's distance of two pairs is the distance of their means times the root of 2.
    assert tree[:, 2] == pytest.approx([0, 0.4**0.5, (2 * (1.3**2 + 0.9**2)) ** 0.5], abs=1e-3)


def test_the_consensus_keeps_what_more_than_half_of_the_trees_have():
    chain, pairs = np.array([[0, 1], [2, 4], [3, 5]]), np.array([[0, 1], [2, 3], [4, 5]])
    other, everything = np.array([[0, 2], [1, 4], [3, 5]]), frozenset(range(4))
    assert trees.consensus([chain, pairs]) == {everything: 1, frozenset([0, 1]): 1}
    assert [*trees.consensus([chain, pairs, other]).items()] == [
        (everything, 1),
        (frozenset([0, 1, 2]), 2 / 3),
        (frozenset([0, 1]), 2 / 3),
    ]


def test_a_map_of_three_documents_keeps_their_cosine_distances():
    z = np.random.default_rng(0).normal(size=(3, 40))
    places, explained = principal_components(z)
    assert pdist(places) ** 2 / 2 == pytest.approx(pdist(z, "cosine"))
    assert sum(explained) == pytest.approx(1)


def test_accuracy_by_words_is_that_of_the_nearest_other_document():
    authors, random = pd.Series([*"aaaabbbccccd"]), np.random.default_rng(0)
    z = random.normal(size=(12, 60)) + 0.5 * random.normal(size=(4, 60))[authors.factorize()[0]]
    table = accuracy_by_words(z, authors)
    assert table["words"].unique().tolist() == [10, 20, 50, 60]
    for row in table.itertuples():
        apart, cut = {"cosine": cosine, "burrows": cityblock}[row.measure], z[:, : row.words]
        nearest = [min((apart(cut[a], cut[b]), b) for b in range(12) if b != a) for a in range(11)]
        correct = sum(authors[a] == authors[b] for a, (_, b) in enumerate(nearest))
        assert (row.correct, row.total) == (correct, 11)


def test_a_marker_holds_in_all_of_an_authors_books_and_is_no_name():
    per_1000 = {
        "upon": [5, 4, 3, 1, 3, 0, 1],
        "whilst": [1, 1, 1, 0, 0, 0, 0],
        "whale": [90, 0, 0, 0, 1, 0, 0],
        "holmes": [50, 50, 50, 0, 0, 0, 0],
        "i": [1, 2, 1, 9, 8, 7, 9],
        "sea": [0, 0, 0, 0, 1, 0, 70],
    }
    frequencies, authors = np.array([*per_1000.values()]).T / 1000, pd.Series([*"aaabbbc"])
    table = marker_words(frequencies, [*per_1000], {"holmes", "i"}, authors)
    assert table[table["author"] == "a"].drop(columns="author").to_numpy().tolist() == [
        ["more", "whilst", 1, pytest.approx(1), pytest.approx(0)],
        ["more", "upon", 11.5 / 12, pytest.approx(4), pytest.approx(1.25)],
        ["less", "i", 0, pytest.approx(4 / 3), pytest.approx(8.25)],
        ["less", "sea", 0.25, 0, pytest.approx(17.75)],
    ]
    assert table[table["author"] == "c"]["word"].tolist() == ["i", "upon"]


def test_with_many_documents_a_word_can_mark_an_author_who_uses_it_in_a_minority():
    """Three standard errors of the AUC of 100 against 100 documents are 0.123."""
    frequencies = np.arange(200)[:, None] < [25, 24]
    table = marker_words(
        frequencies / 100, ["25", "24"], set(), pd.Series([*"a" * 100, *"b" * 100])
    )
    assert table[["author", "use", "word", "auc"]].to_numpy().tolist() == [
        ["a", "more", "25", 0.625],
        ["b", "less", "25", 0.375],
    ]


@pytest.mark.parametrize(("words", "size", "count"), [(7, 7, 1), (2000, 500, 7), (10**5, 5000, 39)])
def test_windows_overlap_by_half_and_cover_the_text(words, size, count):
    found = windows(" ".join(map(str, range(1, words + 1))))
    assert (len(found), found[-1]["last_word"]) == (count, words)
    for number, window in enumerate(found):
        first = number * size // 2 + 1
        assert (window["first_word"], window["last_word"]) == (first, first + size - 1)
        assert window["text"].split() == [*map(str, range(first, first + size))]


def test_a_confusion_matrix_of_many_authors_shows_the_errors_and_loses_no_count(monkeypatch):
    cells = [("a", "a", 5), ("b", "b", 1), ("b", "a", 2), ("c", "b", 3), ("c", "untested", 1)]
    cells = pd.DataFrame(cells, columns=["author", "predicted", "documents"])
    whole = figures.confusion_matrix(cells)
    assert whole.to_numpy().tolist() == [[5, 0, 0, 0], [2, 1, 0, 0], [0, 3, 0, 1]]
    monkeypatch.setattr(figures, "MOST_IN_MATRIX", 2)
    assert figures.confusion_matrix(cells).to_dict("index") == {
        "b": {"b": 1, "c": 0, "(others)": 2},
        "c": {"b": 3, "c": 0, "(others)": 1},
    }


def test_many_documents_give_few_labels_and_the_likeliest_author_is_among_them():
    rows = [(f"name{a}", text_by(a, 100 * a + n, 4)) for a in range(60) for n in range(4)]
    collection = collected(rows, {f"q{n}": [text_by(59 - n, 10**6 + n, 3)] for n in range(22)})
    found = explore(collection, Candidates(Model("delta").network, collection.known))
    leaves, asked = found.points[found.points["in_trees"]], found.tables["questioned"]
    assert (len(leaves), len(found.points), len(asked)) == (78 + 20, 240 + 22, 22)
    assert {*asked["author"][:20]} <= {*leaves["author"]}
    summary = found.summary | {"corpus": collection.account | {"dropped": {}}}
    said = " ".join(wording.account(summary))
    assert "78 documents by 26 authors" in said and "first 20 of the 22" in said
    figures.draw_map(figure := Figure(layout="none"), found)
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) == 26 + 20
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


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
    return folder, result_of("explore", corpus, "-o", folder, "--questioned", questioned)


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
    assert len(page.xpath("//img[starts-with(@src, 'data:')]")) == 6
    assert {*page.xpath("//a[not(starts-with(@href, '#'))]/@href")} <= {*result["files"]}
    assert all((folder / name).is_file() for name in result["files"])
    for name in "dendrogram", "consensus", "map":
        labels = "\n".join(etree.parse(folder / f"figures/{name}.svg").getroot().itertext())
        assert all(label in labels for label in [*NAMES, "? two.txt"])
    assert "\n'=1+1," in (folder / "tables/documents.csv").read_text("utf-8")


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
        ("two -o out --max-documents 1", "at least 2"),
        ("two -o out --questioned absent.txt", "does not exist"),
        ("two -o out --questioned empty.txt", "holds no text"),
        ("two -o out --method detla", "detla"),
        ("two -o out --method delta --set nonsense=1", "nonsense"),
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
