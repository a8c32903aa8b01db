"""Sociolects, neighbours and the backbone."""

from random import Random

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import normalize

from idiolect.experiments.influence import trace_influence
from idiolect.experiments.sociolects import agreement, find_sociolects
from idiolect.fingerprints import similarity
from idiolect.fingerprints.similarity import Graph, Similarity
from idiolect.fingerprints.vectors import Fingerprints, write_fingerprints
from support.project import defaults
from support.writing import collect, files_in, fingerprinted, simulated


def test_neighbours_and_backbone_match_a_dense_computation(monkeypatch):
    monkeypatch.setattr(similarity, "SCORES_PER_BLOCK", 500)
    vectors = normalize(np.random.default_rng(0).normal(0.3, 1, (60, 20))).astype(np.float32)
    graph = Graph(Similarity(Fingerprints(vectors)), 3)
    cosines = vectors @ vectors.T + np.diag(np.full(60, np.nan))
    assert np.array_equal(graph.nearest, np.argsort(-cosines)[:, :3])

    weights = np.nan_to_num(cosines - np.nanmean(cosines)).clip(0)
    shares, degrees = weights / weights.sum(axis=1)[:, None], (weights > 0).sum(axis=1)[:, None]
    significant = (1 - shares) ** (degrees - 1) < 0.1
    expected = np.argwhere(np.triu(significant | significant.T))
    edges = pd.concat(graph.backbone(0.1))
    assert 20 < len(expected) < 200
    assert edges[["a", "b"]].to_numpy().tolist() == expected.tolist()
    assert edges.weight.to_numpy() == pytest.approx(weights[tuple(expected.T)], abs=1e-5)


@pytest.mark.parametrize("show_names", [False, True])
def test_an_imitated_author_is_central_and_twins_are_doppelgangers(tmp_path, show_names):
    vectors = np.random.default_rng(0).normal(size=(60, 200))
    vectors[1:9] += vectors[0]
    vectors[20] = vectors[21] + vectors[20] / 10
    names = [f"name{number}" for number in range(60)]
    paths = [tmp_path / name for name in ("prints", "authors", "backbone")]
    write_fingerprints(Fingerprints(normalize(vectors).astype(np.float32)), names, "a", paths[0])
    pd.DataFrame({"number": range(60), "author": names, "texts": 2}).to_parquet(paths[1])
    tables = trace_influence(*paths, defaults("influence"), show_names)
    prefix = "name" if show_names else "author "
    assert tables["influence"][0]["author"] == f"{prefix}0"
    assert tables["influence"][0]["backbone_edges"] == len(pd.read_parquet(paths[2]))
    assert list(tables["doppelgangers"][0].values())[:2] == [f"{prefix}20", f"{prefix}21"]
    assert len(tables["neighbours"]) == 60 * 5
    assert ("name" in str(tables)) == show_names


def test_planted_sociolects_their_words_and_their_attribute(tmp_path):
    random, slang = Random(0), [["innit", "bruv"], ["yall", "howdy"], ["eh", "toque"]]
    groups = [0] * 12 + [1] * 9 + [2] * 6
    rows = [
        (f"a{author}", " ".join(random.choices([*"abcdefgh", *slang[group]], k=50)))
        for author, group in enumerate(groups)
        for _ in range(2)
    ]
    rows += [("a0", "secret " * 50), ("a1", "secret " * 50)]
    collect(tmp_path, rows)
    fingerprinted(tmp_path, "tfidf")
    known = {"region": groups, "coin": [author % 2 for author in range(27)], "same": [1] * 27}
    for name, values in known.items():
        table = pd.DataFrame({"author": [f"a{n}" for n in range(27)], "value": values}, dtype=str)
        table.to_parquet(tmp_path / name)
    attributes = {name: tmp_path / name for name in known}
    settings = {"clusters": 3, "words": 3}
    tables = find_sociolects(*files_in(tmp_path), tmp_path / "prints", attributes, settings, 0)
    assert [row["authors"] for row in tables["sociolects"]] == [12, 9, 6]
    assert [set(row["words"].split(", ")[:2]) for row in tables["sociolects"]] == [*map(set, slang)]
    assert "secret" not in str(tables)
    region, coin, same = tables["sociolect_agreement"]
    assert (region["ami"], region["purity"], region["largest_group"]) == (1, 1, 12 / 27)
    assert abs(coin["ami"]) < 0.1
    assert same["note"] == "not run: fewer than 2 values of this attribute are known"
    points = pd.DataFrame(tables["sociolect_points"])
    assert points.groupby("cluster").x.std().max() < points.x.std() / 2

    chosen = find_sociolects(
        *files_in(tmp_path), tmp_path / "prints", {}, defaults("sociolects"), 0
    )
    assert len(chosen["sociolects"]) in (3, 4)  # the two who share a secret may stand apart


def test_numbers_are_cut_into_terciles_and_an_author_with_two_values_has_none():
    values = pd.DataFrame({"author": [*"abcdefgg"], "value": [*"12345678"]})
    row = agreement(pd.Series([0, 0, 1, 1, 2, 2, 0], [*"abcdefg"]), values)
    assert (row["authors"], row["groups"], row["purity"]) == (6, 3, 1)


def test_too_few_authors_give_a_reason(tmp_path):
    collect(tmp_path, simulated(3, 2))
    prints = fingerprinted(tmp_path, "tfidf")
    tables = find_sociolects(
        *files_in(tmp_path), prints, {}, defaults("sociolects"), 0
    ) | trace_influence(
        prints, tmp_path / "authors.parquet", tmp_path / "backbone", defaults("influence"), False
    )
    assert (
        list(tables.values())
        == [[{"note": "not run: 3 authors have the texts for it, of 4 needed"}]] * 6
    )
