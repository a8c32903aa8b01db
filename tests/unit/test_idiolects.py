from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import normalize

from idiolect.errors import Unsupported
from idiolect.evaluation import geometry
from idiolect.experiments.idiolects import (
    Scored,
    excerpt,
    idiolect_tables,
    rank_correlation,
    read_embeddings,
)
from idiolect.experiments.partitions import PARTITIONS, partition_authors, tercile_of
from idiolect.methods.base import Hardware
from idiolect.methods.folder import Description, read_description
from idiolect.workflow import pipeline
from idiolect.workflow.pipeline import score_pairs, train_model
from support.project import TINY, defaults

VECTORS = normalize(np.random.default_rng(0).normal(size=(50, 3)))


def authors(count):
    ranks = np.arange(count)
    names = [f"a{rank}" for rank in ranks]
    return pd.DataFrame({"author": names, "consistency": ranks, "distinctiveness": -ranks})


def test_distinctiveness_equals_counting_neighbours(monkeypatch):
    monkeypatch.setattr(geometry, "COSINES_PER_BLOCK", 7 * 50)
    expected = [
        1 - sum(a @ b > 0.5 for b in np.delete(VECTORS, row, 0)) / 50
        for row, a in enumerate(VECTORS)
    ]
    assert geometry.distinctiveness(VECTORS, 0.5).tolist() == expected


def test_conicity_is_the_mean_cosine_to_the_mean():
    centre = normalize([VECTORS[:5].mean(axis=0)])[0]
    assert geometry.conicity(VECTORS[:5]) == pytest.approx((VECTORS[:5] @ centre).mean())
    assert geometry.conicity(np.eye(2)) == pytest.approx(np.sqrt(0.5))


def test_authors_scores_by_hand():
    # Two authors write alike and one apart; the last has a single text.
    texts = pd.DataFrame({"author": list("aaabbccd"), "text_id": range(8)})
    vectors = np.eye(4)[[0, 0, 0, 0, 0, 1, 2, 3]]
    scores, drawn = geometry.score_authors(texts, vectors, 0.5, {"draws": 5, "fixed_texts": 3}, 0)
    assert scores.distinctiveness.tolist() == [0.75, 0.75, 1, 1]
    np.testing.assert_allclose(scores.consistency, [1, 1, np.sqrt(0.5), np.nan])
    assert scores.consistency_fixed.notna().tolist() == [True, False, False, False]
    assert 4 < len(drawn) <= 8


def test_random_groups_have_the_authors_sizes():
    texts = pd.DataFrame({"author": list("aaaabbbbbbbbb"), "text_id": range(13)})
    scores, _ = geometry.score_authors(texts, np.eye(13), 0.5, {"draws": 1, "fixed_texts": 4}, 0)
    np.testing.assert_allclose(scores.random_group, [1 / 2, 1 / 3])
    np.testing.assert_allclose(scores.random_group_fixed, [1 / 2, 1 / 2])


def test_rank_correlation_by_hand_and_where_there_is_none():
    a = pd.Series([1, 2, 3, 4, np.nan])
    assert rank_correlation(a, pd.Series([1, 30, 20, 40, 5]))[0]["spearman"] == pytest.approx(0.8)
    row, reason = rank_correlation(a, pd.Series([1] * 5))
    assert row["spearman"] is None
    assert "too few authors differ" in reason


def test_an_excerpt_gives_no_way_to_reach_its_author():
    text = "In 2002 ask a.b@example.org, @someone or +1 (555) 010-9999."
    assert excerpt(text, "writer") == "In 2002 ask [removed], [removed] or [removed]."
    assert excerpt("Cheers, Kestrel_9", "kestrel_9") == "Cheers, [removed]"
    assert excerpt("word " * 200, "writer") == "word " * 100 + "…"


def test_the_extremes_are_shown_by_their_texts_and_never_by_name(tmp_path):
    texts = pd.DataFrame({"author": ["ann", "ann", "bob", "bob", "cy", "cy"], "text_id": range(6)})
    texts.assign(text=list("uvwxyz")).to_parquet(tmp_path / "corpus.parquet")
    vectors = normalize([[1, 0, 0], [1, 0, 0], [1, 0.1, 0], [1, 0, 0.1], [0, 1, 0], [0, 0, 1]])
    scores = geometry.score_authors(texts, vectors, 0.5, {"draws": 1, "fixed_texts": 2}, 0)
    model = Scored("m", Description("", {}, 0.5), *scores)
    tables = idiolect_tables([model], tmp_path / "corpus.parquet")
    assert [row["text"] for row in tables["consistent_authors"]] == list("uvyz")
    most, least = tables["distinctive_texts"]
    assert (most["text"] in "yz", least["text"] in "uv") == (True, True)
    assert least["note"] == "one of 2 that tie"
    assert tables["model_agreement"][0]["note"] == "not run: only one model is compared"
    assert "ann" not in str(tables)


def test_embeddings_are_the_test_authors_and_give_their_scores(task, tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "TEXTS_PER_GROUP", 5)
    train_model(task, "siamese", defaults("recipes")["siamese"] | TINY | {"epochs": 1})
    scored = score_pairs(task.output, task.corpus, task.pairs, Hardware())
    splits, output = tmp_path / "splits.parquet", tmp_path / "embeddings.parquet"
    scored[["author_a", "split"]].rename(columns={"author_a": "author"}).to_parquet(splits)
    pipeline.embed_test_texts(task.output, task.corpus, splits, output, Hardware())
    texts, vectors = read_embeddings(output)
    test, of = scored.query("split == 'test'"), dict(zip(texts.text_id, vectors, strict=True))
    assert set(texts.author) == set(test.author_a)
    cosines = [of[a] @ of[b] for a, b in zip(test.a, test.b, strict=True)]
    np.testing.assert_allclose(cosines, test.score, atol=1e-5)


def test_terciles_are_equal_disjoint_and_in_order():
    def numbers(partition):
        return sorted(int(name[1:]) for name in tercile_of(authors(14), partition, 0))

    assert [numbers(f"consistency-{tercile}") for tercile in ("low", "moderate", "high")] == [
        [0, 1, 2, 3],
        [5, 6, 7, 8],
        [10, 11, 12, 13],
    ]
    assert numbers("distinctiveness-high") == [0, 1, 2, 3]
    assert len(numbers("random")) == 4
    with pytest.raises(Unsupported, match="all authors tie"):
        tercile_of(authors(14).assign(consistency=1), "consistency-low", 0)


def partitioned(task, scored, tmp_path):
    outputs = {name: tmp_path / f"{name}.parquet" for name in PARTITIONS}
    settings = {"held_out": 0.3, "pairs": defaults("pairs")}
    scored.to_parquet(tmp_path / "authors.parquet")
    partition_authors(outputs, tmp_path / "authors.parquet", task.corpus, task.pairs, 0, **settings)
    return outputs


def test_a_tercile_stops_on_its_own_authors_and_is_tested_on_the_development_ones(
    task_for, tmp_path
):
    task = task_for(100)
    scored = authors(30).assign(
        author=pd.read_parquet(task.pairs).query("split == 'test'").author_a.unique()
    )
    for name, path in partitioned(task, scored, tmp_path).items():
        pairs = pd.read_parquet(path)
        train, dev = (
            {*own.author_a, *own.author_b}
            for own in (pairs[pairs.split == split] for split in ("train", "dev"))
        )
        assert (len(train), len(dev)) == (7, 3)
        assert train | dev == set(tercile_of(scored, name, 0))
        assert (
            pairs[pairs.split == "test"].b.tolist()
            == pd.read_parquet(task.pairs).query("split == 'dev'").b.tolist()
        )


def test_more_authors_are_held_out_until_they_give_a_pair(task_for, tmp_path):
    task = task_for(100)
    names = pd.read_parquet(task.pairs).query("split == 'test'").author_a.unique()
    scored, texts = authors(30).assign(author=names), pd.read_parquet(task.corpus)
    first = pd.read_parquet(partitioned(task, scored, tmp_path)["random"]).query("split == 'dev'")
    texts.loc[texts.author.isin(first.author_a), "thread"] = "one thread"
    texts.to_parquet(task.corpus)
    pairs = pd.read_parquet(partitioned(task, scored, tmp_path)["random"])
    assert pairs.groupby("split").author_a.nunique()[["train", "dev"]].tolist() == [6, 1]


def test_too_few_authors_leave_a_reason_in_place_of_a_model(task, tmp_path):
    task = replace(task, pairs=partitioned(task, authors(6), tmp_path)["random"])
    train_model(task, "siamese", defaults("recipes")["siamese"])
    assert read_description(task.output).facts == {
        "unsupported": "a tercile has 2 authors, and needs 4"
    }
    assert score_pairs(task.output, task.corpus, task.pairs, Hardware()).empty
