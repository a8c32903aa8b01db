"""Split halves and years, against brute force and worked examples."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.preprocessing import normalize

from idiolect.experiments.split_half import Trial, halves_of, partner_ranks, split_half_rows
from idiolect.experiments.stability import queries, stability_rows
from idiolect.fingerprints import similarity
from idiolect.fingerprints.similarity import Similarity, accuracy, wilson
from idiolect.fingerprints.vectors import Fingerprints
from support.project import defaults
from support.writing import collect, method, simulated


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(similarity, "SCORES_PER_BLOCK", 200)
    monkeypatch.setattr(similarity, "COMMON_TERMS", 5)


def at_angles(*degrees):
    angles = np.radians(degrees)
    return Fingerprints(np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32))


@pytest.mark.parametrize("symmetric", [False, True])
def test_fused_scores_are_standardised_for_each_candidate(symmetric):
    random = np.random.default_rng(0)
    vectors = normalize(random.normal(size=(30, 4))).astype(np.float32)
    terms = normalize(sparse.random_array((30, 20), density=0.4, rng=0, dtype=np.float32).tocsr())
    expected = 0
    for part in (vectors, terms.toarray()):
        cosines = part @ part.T + np.diag(np.full(30, np.nan))
        expected += stats.zscore(cosines, axis=0, nan_policy="omit") / 2
    expected = (expected + expected.T) / 2 if symmetric else expected
    blocks = list(Similarity(Fingerprints(vectors, terms)).blocks(np.arange(30), symmetric))
    assert len(blocks) == 5
    found = np.vstack([scores for _, scores in blocks])
    assert found == pytest.approx(np.nan_to_num(expected, nan=-np.inf), abs=1e-4)


def test_a_first_half_is_ranked_against_all_other_halves_and_loses_ties():
    assert partner_ranks(at_angles(0, 10, 15, 60, 90, 90, 90, 90)).tolist() == [1, 3, 3, 3]


def test_accuracy_by_hand():
    row = accuracy(np.array([1, 1, 2, 4]), 2, 4)
    assert (row["top_1"], row["top_k"], row["mrr"]) == (0.5, 0.75, 2.75 / 4)
    for hits in (0, 7, 20):
        interval = stats.binomtest(hits, 20).proportion_ci(method="wilson")
        assert wilson(hits / 20, 20) == pytest.approx(interval, abs=1e-6)


def test_halves_are_disjoint_and_a_chronological_one_is_earlier(tmp_path):
    writing, _ = collect(tmp_path, simulated(5, 1, range(2000, 2007)))
    for halves in ("random", "chronological"):
        documents = halves_of(Trial(4, None, halves=halves), writing)
        assert documents.keys.texts.tolist() == [3, 4] * 4
        used = writing.index.assign(tag=documents.tags).query("tag >= 0")
        assert (used.tag // 2 == used.author).all()
        in_order = (used.time.dt.year >= 2003) == (used.tag % 2 == 1)
        assert in_order.all() == (halves == "chronological")


def test_each_curve_keeps_its_authors_and_says_what_it_cannot_reach(tmp_path):
    rows = [row[:2] for row in simulated(12, 8)[:-4]]
    writing, _ = collect(tmp_path, rows, {"a0": "train", "a1": "dev"})
    settings = {"authors": [5, 50, 90], "few_authors": 10, "dimensions": [4], "texts": [2, 8, 9]}
    settings |= {"controls": True}
    table = pd.DataFrame(split_half_rows(writing, method("glove"), settings, 1000, 3))
    assert (
        table.varied.tolist() == ["protocol"] * 3 + ["authors"] * 2 + ["dimension"] + ["texts"] * 3
    )
    assert table.authors.tolist() == [10, 10, 10, 5, 12, 10, 9, 9, 10]
    assert table.dimension.tolist() == [16] * 5 + [4] + [16] * 3
    assert table.texts_per_author.tolist()[-3:] == [2, 8, 9]
    assert table.chance[0] == 1 / 19
    assert table.note[table.top_1.isna()].tolist() == [
        "not run: the texts have no dates",
        "not run: 0 held-out authors have 9 texts",
    ]
    with_encoder = replace(method("tfidf"), embeddings=tmp_path)
    notes = [row["note"] for row in split_half_rows(writing, with_encoder, settings, 1000, 3)]
    assert notes[3:5] == ["", "not run: only 10 authors are new to the style model"]


def test_a_year_is_ranked_among_earlier_years_alone():
    keys = pd.DataFrame({"author": [0, 0, 0, 1, 1, 2], "year": [1, 2, 4, 1, 2, 4]})
    asked = pd.concat(queries(at_angles(0, 50, 5, 45, 100, 5), keys))
    assert sorted(map(tuple, asked[["gap", "author", "rank", "candidates"]].to_numpy())) == [
        *[(0, 0, 1, 4), (0, 0, 2, 2), (0, 1, 1, 2)],
        *[(1, 0, 2, 2), (1, 1, 1, 2), (2, 0, 1, 2), (3, 0, 1, 2)],
    ]


def test_stability_by_gap_and_where_there_is_one_year(tmp_path):
    settings = defaults("stability")
    writing, _ = collect(tmp_path, simulated(6, 5, (2001, 2002, 2004)))
    table = pd.DataFrame(stability_rows(writing, method("tfidf"), settings, 2))
    assert table.years_before.tolist() == ["any", "1", "2", "3"]
    assert (table.queries.tolist(), set(table.top_1)) == ([12, 6, 6, 6], {1})
    assert table.chance.tolist() == pytest.approx([1 / 6] * 4)
    (row,) = stability_rows(collect(tmp_path, simulated(6, 5))[0], method("tfidf"), settings, 2)
    assert row["note"] == "not run: no author has 5 texts in each of two years"
