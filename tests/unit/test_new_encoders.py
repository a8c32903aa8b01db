"""The three models beyond the paper: `ngram`, `static` and `contrastive`."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.linalg import eigh
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

from idiolect.experiments.probes.neural import frozen
from idiolect.experiments.probes.trials import Context
from idiolect.methods.base import Hardware
from idiolect.methods.contrastive import contrastive_loss
from idiolect.methods.folder import read_description
from idiolect.methods.models import load_model
from idiolect.nn import discriminant
from idiolect.nn.device import Device
from idiolect.nn.layers import ShapeGrams
from idiolect.nn.loop import draw_batches
from idiolect.text.shapes import Shapes, shape_of
from idiolect.text.tokens import Tokens, token_ids
from idiolect.workflow.pipeline import score_pairs, train_model
from support.project import TINY, defaults

RECIPES = defaults("recipes")
SMALL = {"width": 16, "shapes": 40, "max_tokens": 48}
SETTINGS = {
    "ngram": RECIPES["ngram"],
    "static": RECIPES["static"] | SMALL,
    "contrastive": RECIPES["contrastive"] | TINY | SMALL | {"epochs": 1},
}


def trained(task, recipe, **settings):
    train_model(replace(task, checkpoint_seconds=600), recipe, SETTINGS[recipe] | settings)
    return score_pairs(task.output, task.corpus, task.pairs, task.hardware)


def auc(scored, split="test"):
    return roc_auc_score(*scored[scored.split == split][["same_author", "score"]].T.to_numpy(float))


@pytest.mark.parametrize("recipe", SETTINGS)
def test_planted_authors_are_recovered_and_shuffled_ones_are_not(task_for, recipe):
    task = task_for(120)
    assert auc(trained(task, recipe)) > 0.85
    corpus = pd.read_parquet(task.corpus)
    corpus.assign(text=corpus.text.sample(frac=1, random_state=0).to_numpy()).to_parquet(
        task.corpus
    )
    assert auc(trained(task, recipe)) == pytest.approx(0.5, abs=0.09)


@pytest.mark.parametrize("recipe", SETTINGS)
def test_a_new_model_serves_the_perturbations_and_the_probes(task, recipe):
    scored = trained(task, recipe, view="function", function_words=["the", "a"], windows=1)
    assert auc(scored) < auc(trained(task, recipe))
    texts = ["the plot!", "", "a cable & " * 90]
    first, _ = frozen(texts, Context(defaults("probes"), Hardware(), [task.output]))
    assert ("no first token" in first.behind["note"]) == (recipe != "contrastive")


def test_ngram_is_scikit_learns_tfidf_and_its_embedding_comes_close(task):
    trained(task, "ngram", max_tokens=1000)
    train, dev, model = *map(task.read_split, ("train", "dev")), load_model(task.output, Hardware())
    plain = TfidfVectorizer(analyzer="char", ngram_range=(1, 4), lowercase=False, sublinear_tf=True)
    plain.set_params(min_df=2).fit(train.texts).idf_ -= 1
    weights = plain.transform(dev.texts)
    expected, tokens = (weights @ weights.T).toarray()[tuple(dev.rows.T)], model.tokenise(dev.texts)
    assert model.cosines(tokens, dev.rows) == pytest.approx(expected, abs=0.005)
    vectors = model.embed(dev.texts)
    assert (vectors @ vectors.T)[tuple(dev.rows.T)] == pytest.approx(expected, abs=0.08)


def test_the_stored_static_table_scores_as_the_discriminant_did(task_for):
    task = task_for(60)
    scored = trained(task, "static", max_tokens=16)
    chosen = read_description(task.output).facts["discriminant_dev_auc"]
    assert auc(scored, "dev") == pytest.approx(chosen, abs=1e-3)
    assert 0.6 < chosen < 0.99


def test_shapes_by_hand():
    tokens = [" Hello", "I", " NASA", "2026", "?!", " Ώρα", "\n"]
    assert [*map(shape_of, tokens)] == [" Xxx", "X", " XX", "dd", "?!", " Xxx", "\n"]


def test_shape_grams_match_counting(tokenizer):
    texts = ["I was OK... the plot, the hero!!", "a  b", ""]
    tokens = Tokens(token_ids(texts, tokenizer, 50), tokenizer, 50)
    batch, grams = tokens.batch(np.arange(3)), ShapeGrams(len(tokenizer), 99, Device("cpu", "fp32"))
    grams.fit(tokenizer, [batch])
    for ids, length, found in zip(batch.ids, batch.lengths, grams(batch), strict=True):
        shapes = [shape_of(tokenizer.decode([id_])) for id_ in ids[:length]]
        counts = Counter(
            tuple(shapes[at : at + n]) for n in (1, 2, 3) for at in range(length - n + 1)
        )
        assert sorted(found[found > 0] ** 2 * length) == pytest.approx(sorted(counts.values()))
    assert Shapes.fit(tokenizer, [batch], 99).frequencies(batch) == pytest.approx(
        grams(batch).numpy()
    )


def test_the_discriminant_is_fishers(monkeypatch):
    monkeypatch.setattr(discriminant, "TEXTS_PER_SUM", 70)
    random, authors = np.random.default_rng(0), np.tile(np.arange(50), 6)
    features = random.normal(size=(50, 5))[authors] * [3, 1, 0, 0, 0] + random.normal(size=(300, 5))
    features = (features @ random.normal(size=(5, 5)) + 1000).astype(np.float32)
    scatter = discriminant.measure_scatter(features.__getitem__, authors, [2, 3])
    standardised = (features - scatter.centre) * scatter.scale
    assert np.add.reduceat(standardised.var(axis=0), [0, 2]) == pytest.approx([1, 1], rel=1e-3)
    found = standardised @ discriminant.discriminant(scatter, 7, 0)
    expected = LinearDiscriminantAnalysis().fit_transform(features.astype(float), authors)
    for axis in (0, 1):
        assert abs(np.corrcoef(found[:, axis], expected[:, axis])[0, 1]) > 0.999
    assert not found[:, 5:].any()


@pytest.mark.parametrize("writers", [6, 40])
def test_the_discriminant_solves_the_eigenproblem_of_the_features(writers):
    """With fewer authors than features, and with more."""
    random, authors = np.random.default_rng(0), np.tile(np.arange(writers), 5)
    features = random.normal(size=(writers, 12))[authors] + random.normal(size=(len(authors), 12))
    scatter = discriminant.measure_scatter(features.astype(np.float32).__getitem__, authors, [12])
    standardised = (features - scatter.centre) * scatter.scale
    means = standardised.reshape(5, writers, 12).mean(axis=0)
    noise = scatter.within + 0.3 * scatter.within.trace() / 12 * np.eye(12)
    ratios, directions = eigh(means.T @ means / writers, noise, subset_by_index=[4, 11])
    expected = directions * np.sqrt(ratios.clip(0))
    found = discriminant.discriminant(scatter, 8, 0.3)
    assert np.abs(found) == pytest.approx(np.abs(expected[:, ::-1]), abs=1e-3)
    assert found @ found.T == pytest.approx(expected @ expected.T, abs=1e-3)


def test_the_contrastive_loss_by_hand():
    vectors = torch.tensor([[1.0, 0], [1, 0], [0, 1], [0, 1]])
    apart = contrastive_loss(vectors, torch.tensor([0, 0, 1, 1]), 0.5)
    assert apart.item() == pytest.approx(math.log(1 + 2 * math.exp(-2)))
    one_author = contrastive_loss(vectors, torch.zeros(4), 0.5)
    assert one_author.item() == pytest.approx(math.log(math.exp(2) + 2) - 2 / 3)


@pytest.mark.parametrize(
    "options",
    [{}, {"mix_layers": True, "across_domains": True, "masked": "content", "mask_rate": 0.5}],
)
def test_in_batch_negatives_teach_a_random_head(task_for, options):
    task, cold = task_for(80), {"warm_texts": 0, "shapes": 0, "learning_rate": 3e-3} | options
    before = auc(trained(task, "contrastive", **cold | {"learning_rate": 1e-9}))
    assert auc(trained(task, "contrastive", **cold, epochs=6)) > before + 0.05


def test_batches_of_few_domains_cover_every_pair_once():
    labels = np.arange(60) % 5
    batches = draw_batches(60, 6, labels, 0)
    assert sorted(np.concatenate(batches)) == list(range(60))
    assert {len(set(labels[batch])) for batch in batches} == {1}
