"""What `explore` measures, against hand-worked values and brute force."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cityblock, cosine, pdist, squareform

from idiolect.exploration import charts, trees
from idiolect.exploration.accuracy import accuracy_by_words
from idiolect.exploration.distances import distances
from idiolect.exploration.features import Frequencies
from idiolect.exploration.markers import marker_words
from idiolect.exploration.network import network, votes
from idiolect.exploration.projection import projected
from idiolect.exploration.settings import DEFAULTS, consensus_words
from idiolect.exploration.zeta import contrast
from support.exploring import collected


def table_of(rows):
    """The same numbers stand for the frequencies and for their z-scores."""
    rows = np.array(rows, float)
    return Frequencies([*map(str, range(rows.shape[1]))], rows, rows)


@pytest.mark.parametrize(
    ("distance", "expected"),
    [
        ("burrows", (2 + 0 + 1) / 3),
        ("eder", 2 * 4 / 3 + 0 * 3 / 3 + 1 * 2 / 3),
        ("cosine", 1 - 4 / (3 * 2)),
        ("minmax", 1 - (1 + 2 + 0) / (5 + 2 + 4)),
    ],
)
def test_distances_by_hand(distance, expected):
    table = Frequencies(
        [*"xyz"], np.array([[1.0, 2, 4], [5, 2, 0]]) / 100, np.array([[2.0, 2, 1], [0, 2, 0]])
    )
    assert distances(table, distance) == pytest.approx(squareform([expected]), abs=1e-6)
    assert distances(table, distance, np.array([1])) == pytest.approx(
        np.array([[expected, 0]]), abs=1e-6
    )


def test_the_min_max_distance_of_texts_without_any_of_the_words_is_a_number():
    assert distances(table_of([[0, 0], [0, 0], [1, 2]]), "minmax")[0].tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("linkage", "height"),
    [
        ("single", 3),
        ("complete", 5),
        ("average", 4),
        # Lance and Williams's formula, on the distances and on their squares.
        ("ward", (2 * 3 + 2 * 5 - 2) / 3),
        ("ward.D", (2 * 3 + 2 * 5 - 2) / 3),
        ("ward.D2", ((2 * 9 + 2 * 25 - 4) / 3) ** 0.5),
    ],
)
def test_linkages_by_hand(linkage, height):
    tree = trees.clustered(squareform([5.0, 2, 3]), linkage)
    assert trees.clusters(tree) == [{0, 2}, {0, 1, 2}]
    assert tree[:, 2] == pytest.approx([2, height])


def test_the_consensus_keeps_what_more_than_half_of_the_trees_have():
    chain, pairs = np.array([[0, 1], [2, 4], [3, 5]]), np.array([[0, 1], [2, 3], [4, 5]])
    other, everything = np.array([[0, 2], [1, 4], [3, 5]]), frozenset(range(4))
    assert trees.consensus([chain, pairs]) == {everything: 1, frozenset([0, 1]): 1}
    assert [*trees.consensus([chain, pairs, other]).items()] == [
        (everything, 1),
        (frozenset([0, 1, 2]), 2 / 3),
        (frozenset([0, 1]), 2 / 3),
    ]


def test_the_words_of_the_consensus_follow_the_settings_and_the_vocabulary():
    assert consensus_words(DEFAULTS, 5000) == [*range(100, 1001, 100)]
    assert consensus_words(DEFAULTS | {"words": 50}, 5000) == [*range(10, 101, 10)]
    given = DEFAULTS | {"consensus_from": 200, "consensus_to": 900, "consensus_step": 250}
    assert consensus_words(given, 5000) == [200, 450, 700]
    assert (consensus_words(given, 80), consensus_words(DEFAULTS, 1)) == ([80], [1])


def test_a_map_of_three_documents_keeps_their_cosine_distances():
    z = np.random.default_rng(0).normal(size=(3, 40))
    found = projected(table_of(z), None, "pca-unit")
    assert pdist(found.places) ** 2 / 2 == pytest.approx(pdist(z, "cosine"))
    assert sum(found.explained) == pytest.approx(1)


@pytest.mark.parametrize("kind", ["pca-correlation", "pca-covariance"])
def test_loadings_are_the_eigenvectors_that_give_the_places(kind):
    rates = np.random.default_rng(0).random((30, 5)) * [9, 5, 1, 1, 1] / 100
    z = (rates - rates.mean(axis=0)) / rates.std(axis=0, ddof=1)
    found = projected(Frequencies([*"vwxyz"], rates, z), None, kind)
    rows = z if kind == "pca-correlation" else 100 * (rates - rates.mean(axis=0))
    values, vectors = np.linalg.eigh(np.cov(rows.T))
    assert np.abs(found.loadings) == pytest.approx(np.abs(vectors[:, :-3:-1]))
    assert found.places == pytest.approx(rows @ found.loadings)
    assert found.explained == pytest.approx(values[:-3:-1] / values.sum())


def test_scaling_recovers_points_in_a_plane_and_correlates_each_word_with_the_axes():
    random = np.random.default_rng(0)
    plane, z = random.normal(size=(9, 2)) * [3, 1], random.normal(size=(9, 4))
    found = projected(table_of(z), squareform(pdist(plane)), "mds")
    assert pdist(found.places) == pytest.approx(pdist(plane))
    assert found.places[:, 0].var() > found.places[:, 1].var()
    assert found.loadings == pytest.approx(np.corrcoef(z.T, found.places.T)[:4, 4:])


def test_an_edge_adds_the_votes_of_both_ends_and_is_listed_once():
    apart = squareform(pdist(np.array([[0.0], [1], [3], [7], [20]])))
    points = pd.DataFrame({"label": [*"abcde"], "author": "x", "group": "x"})
    edges = network(points, votes(apart))["edges"]
    assert dict(zip(edges["Source"] + edges["Target"], edges["Weight"], strict=True)) == {
        "ab": 3 + 3,
        "ac": 2 + 2,
        "ad": 1 + 1,
        "bc": 2 + 3,
        "bd": 1 + 2,
        "be": 1,
        "cd": 1 + 3,
        "ce": 2,
        "de": 3,
    }
    assert votes(squareform([1.0])).tolist() == [[0, 3], [3, 0]]


def test_zeta_counts_segments_and_not_occurrences():
    rows = [("a", "the upon upon  the upon x  the x x  rest"), ("a", "the on on"), ("c", "the on")]
    collection = collected([*rows, ("b", "the on x  on the on  rest rest")], sample_words=0)
    found = contrast(collection, ["b", "a"], 3)
    assert found.table.to_numpy().tolist() == [
        ["on", 0.75, 1, 0.25, "b"],
        ["upon", -0.5, 0, 0.5, "a"],
    ]
    assert found.summary == {
        "groups": ["b", "a"],
        "segment_words": 3,
        "segments": [2, 4],
        "words_left_over": 3,
        "texts_in_neither_group": 1,
    }
    assert contrast(collection, None, None) is None


def test_accuracy_by_words_is_that_of_the_nearest_sample_of_another_document():
    authors, documents = [*"aaaabbbccccdd"], [0, 0, 1, 1, 2, 3, 4, 5, 5, 5, 6, 7, 7]
    known, random = (
        pd.DataFrame({"author": authors, "document": documents}),
        np.random.default_rng(0),
    )
    z = random.normal(size=(8, 60))[documents] + 0.1 * random.normal(size=(13, 60))
    z += 0.5 * random.normal(size=(4, 60))[known["author"].factorize()[0]]
    table = accuracy_by_words(table_of([*z, z[0]]), known, "cosine")  # the last is questioned
    assert table["words"].unique().tolist() == [10, 20, 50, 60]
    for row in table.itertuples():
        apart, cut = {"cosine": cosine, "burrows": cityblock}[row.measure], z[:, : row.words]
        nearest = [
            min((apart(cut[a], cut[b]), b) for b in range(13) if documents[b] != documents[a])
            for a in range(11)
        ]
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


def test_a_confusion_matrix_of_many_authors_shows_the_errors_and_loses_no_count(monkeypatch):
    cells = [("a", "a", 5), ("b", "b", 1), ("b", "a", 2), ("c", "b", 3), ("c", "untested", 1)]
    cells = pd.DataFrame(cells, columns=["author", "predicted", "documents"])
    whole = charts.confusion_matrix(cells)
    assert whole.to_numpy().tolist() == [[5, 0, 0, 0], [2, 1, 0, 0], [0, 3, 0, 1]]
    monkeypatch.setattr(charts, "MOST_IN_MATRIX", 2)
    assert charts.confusion_matrix(cells).to_dict("index") == {
        "b": {"b": 1, "c": 0, "(others)": 2},
        "c": {"b": 3, "c": 0, "(others)": 1},
    }
