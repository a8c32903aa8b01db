"""Testing quick models on every author, and the model of token n-grams."""

from collections import Counter
from pathlib import Path
from random import Random

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from idiolect.corpus.simulated import COMMON, TOPICS
from idiolect.methods import tokengram
from idiolect.methods.base import Hardware
from idiolect.methods.folder import read_description
from idiolect.text.datasets import TextPairs, TrainingData
from idiolect.workflow import cross_validation
from idiolect.workflow.cross_validation import cross_validate, fold_splits
from idiolect.workflow.pipeline import Task
from support.project import defaults, planned

WORDS = [*COMMON, *TOPICS["Books"]]
SETTINGS = defaults("recipes")["tokengram"]


def task_of(folder, authors, pretrained=()):
    """Every text has the same words. Each author has her own order, from a random start."""
    rows = []
    for author in range(authors):
        order = Random(author).sample(WORDS, len(WORDS))
        rows += [(f"a{author}", " ".join(order[n:] + order[:n])) for n in range(0, 12, 3)]
    corpus = pd.DataFrame(rows, columns=["author", "text"]).rename_axis("text_id").reset_index()
    corpus.assign(domain="d", thread=None, document=None).to_parquet(folder / "corpus")
    return Task(folder / "corpus", Path(), [*pretrained], folder / "out", Path(), 0, Hardware())


def run(task, **changes):
    return cross_validate(task, "tokengram", SETTINGS | changes, defaults("pairs"), 4, 0)


def test_each_author_is_tested_once():
    folds = list(fold_splits([f"a{n}" for n in range(41)] * 2, 4, 0))
    tested = Counter(a for fold in folds for a, split in fold.items() if split == "test")
    assert (len(tested), set(tested.values())) == (41, {1})
    assert Counter(folds[1].values()) == {"train": 26, "dev": 5, "test": 10}


def test_no_fold_is_fitted_on_a_text_of_the_authors_that_it_tests(tmp_path, monkeypatch):
    task, fitted, tested = task_of(tmp_path, 24), [], []
    author_of = pd.read_parquet(task.corpus).set_index("text").author
    fit, score = cross_validation.fit_model, cross_validation.scored_by

    def fitting(recipe, data, *rest):
        fitted.append(set(author_of[data.train.texts + data.dev.texts]))
        return fit(recipe, data, *rest)

    def scoring(model, settings, pairs, corpus):
        tested.append({*pairs.author_a, *pairs.author_b})
        return score(model, settings, pairs, corpus)

    monkeypatch.setattr(cross_validation, "fit_model", fitting)
    monkeypatch.setattr(cross_validation, "scored_by", scoring)
    assert run(task).author_a.nunique() == 24
    assert [(len(a), len(b), a & b) for a, b in zip(fitted, tested, strict=True)] == [
        (18, 6, set())
    ] * 4
    assert read_description(task.output).facts["folds"] == 4


def test_token_n_grams_can_contradict_that_order_matters_little(tmp_path, encoder_folder):
    task = task_of(tmp_path, 40, [encoder_folder])
    whole, permuted = (run(task, tokenizer="tiny", view=view) for view in ("original", "tokens"))
    assert whole[["a", "b"]].equals(permuted[["a", "b"]])
    assert roc_auc_score(whole.same_author, whole.score) > 0.95
    assert roc_auc_score(permuted.same_author, permuted.score) == pytest.approx(0.5, abs=0.1)


def test_sharing_unknown_words_does_not_make_two_texts_alike():
    """Two training texts spell out the unknown word, and every text has words of its own."""
    texts = [f"the cat {n}a {n}b sat {'<unk>' * (n < 2)} on {'ab'[n % 2]}" for n in range(40)]
    data = TrainingData.of(texts, [n % 10 for n in range(40)])
    model = tokengram.fit(data, defaults("recipes")["tokengram"], Hardware()).model
    new = TextPairs.of([("x y z a", "u v w b"), ("x y z a", "u v w a")])
    unlike, alike = model.score(new)
    assert unlike < 0.5 < alike
    assert model.tokenizer.convert_tokens_to_ids("7a") == model.tokenizer.unk_token_id


def test_too_few_authors_leave_a_reason(tmp_path):
    assert run(task := task_of(tmp_path, 6)).empty
    assert "too few authors for 4 folds" in read_description(task.output).facts["unsupported"]


def test_only_the_retrainings_of_the_listed_recipes_are_cross_validated():
    study = planned({"cross_validation": {"recipes": ["static"]}})
    folded = {
        table: {study.models[row.run].recipe for _, row in study.score_rows(table) if row.in_folds}
        for table in ("verification", "partitions", "tokenizers", "word_classes", "hyperparameters")
    }
    assert [*folded.values()] == [set(), set(), set(), {"static"}, {"static"}]
