"""The contract that every method keeps, a user's included."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import idiolect
from idiolect.corpus.simulated import write_text
from idiolect.errors import IdiolectError
from idiolect.files import files_under
from idiolect.methods.base import METHODS, Hardware
from idiolect.methods.models import fit_model, load_model, save_model
from idiolect.methods.planning import ModelPlanner
from idiolect.text.datasets import TextPairs, TrainingData
from support.commands import result_of, write_post, write_posts
from support.project import EXAMPLES, TINY, defaults

SMALL = TINY | {"epochs": 2, "width": 16, "shapes": 40}
AUTHORS = [f"a{number}" for number in range(12)] * 3
TEXTS = [write_text(author, 0, Random(number)) for number, author in enumerate(AUTHORS)]
ODD = ["the plot!", "", "a cable & " * 90, "λόγια"]


@pytest.fixture
def users_module(tmp_path, monkeypatch):
    """Writes the docs' example, with one change, into the working folder, and returns its name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    name, source = f"mine_{tmp_path.name}", EXAMPLES["word_rates.py"]

    def write(old="", new=""):
        assert old in source
        (tmp_path / f"{name}.py").write_text(source.replace(old, new))
        return name

    return write


def planned_model(recipe, **given):
    recipes = {
        name: {key: value and SMALL.get(key, value) for key, value in settings.items()}
        for name, settings in defaults("recipes").items()
    }
    models = {"sroberta": {}, "tested": {"recipe": recipe} | given}
    return ModelPlanner({"recipes": recipes, "models": models}, []).models["tested"]


def fitted(recipe, hardware, encoder_folder=None):
    planned = planned_model(recipe)
    data = TrainingData.of(TEXTS, AUTHORS, 0, planned.encoder and encoder_folder)
    return *fit_model(recipe, data, planned.settings, hardware), data.dev


@pytest.mark.parametrize("recipe", [*METHODS.built_in(), "a user's"])
def test_a_method_keeps_the_contract(recipe, hardware, encoder_folder, users_module):
    recipe, folder = users_module() if recipe == "a user's" else recipe, Path("model")
    model, description, dev = fitted(recipe, hardware, encoder_folder)
    save_model(model, description, folder)
    loaded, method = load_model(folder, hardware), METHODS[recipe]
    assert {path.suffix for path in files_under(folder)} <= {
        ".json",
        ".md",
        ".safetensors",
        ".npz",
    }

    pairs = [*dev, *zip(ODD, reversed(TEXTS), strict=False)]
    scores = loaded.score(TextPairs.of(pairs))
    assert scores.shape == (len(pairs),)
    assert np.isfinite(scores).all()
    assert scores == pytest.approx(model.score(TextPairs.of(pairs)), abs=1e-6)
    if not method.depends_on_batch:
        alone = [loaded.score(TextPairs.of([pair]))[0] for pair in pairs]
        assert alone == pytest.approx(scores, abs=1e-4)
    if history := description.facts.get("history"):
        best, again = history[description.facts["best_epoch"] - 1], loaded.score(dev).astype(float)
        assert np.mean((again > description.threshold) == dev.same_author) == best["dev_accuracy"]
        assert roc_auc_score(dev.same_author, again) == pytest.approx(best["dev_auc"], abs=2e-3)
    with pytest.raises(IdiolectError, match="no pairs"):
        loaded.score(TextPairs.of([]))

    assert hasattr(loaded, "embed_whole") == method.embeds
    if method.embeds:
        vectors = loaded.embed(ODD)
        assert np.linalg.norm(vectors[[0, 2]], axis=1) == pytest.approx(1, abs=1e-5)
        np.testing.assert_allclose([loaded.embed([text])[0] for text in ODD], vectors, atol=1e-4)
        assert loaded.embed_whole(ODD).shape == vectors.shape
        for embed in (loaded.embed, loaded.embed_whole):
            with pytest.raises(IdiolectError, match="no texts"):
                embed([])


@pytest.mark.parametrize(
    ("texts", "authors", "message"),
    [
        ("", "", "needs two authors"),
        ("abc", "xy", "3 texts but 2 author labels"),
        ("abcd", "xxyy", "2 authors have two texts"),
    ],
)
def test_too_little_to_train_on_is_refused(texts, authors, message):
    with pytest.raises(IdiolectError, match=message):
        TrainingData.of(list(texts), list(authors))


def test_plain_strings_give_balanced_pairs_and_splits_that_share_no_author():
    data, author_of = TrainingData.of(TEXTS, AUTHORS), dict(zip(TEXTS, AUTHORS, strict=True))
    for split in (data.train, data.dev):
        assert [author_of[a] == author_of[b] for a, b in split] == split.same_author.tolist()
        assert split.same_author.mean() == 0.5
    assert not {*map(author_of.get, data.texts)} & {*map(author_of.get, data.dev.texts)}


def test_a_users_settings_are_filled_in_and_checked(users_module):
    name = users_module()
    assert planned_model(name).settings == {"words": 150}
    with pytest.raises(IdiolectError, match=r"'models\.tested\.word'.*'words'"):
        planned_model(name, word=3)
    with pytest.raises(IdiolectError, match=r"'models\.tested\.recipe' is 'statik'.*'static'"):
        planned_model("statik")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("/ self.deviation", "/ self.deviation * np.nan", "Delta.embed returned NaN"),
        ("for text in texts]", "for text in texts[1:]]", "one row of numbers for each of 9 texts"),
        (", embeds=True", "", "has no `score`"),
        ("def save", "def store", "has no `save`"),
        ("def fit", "def train", "defines no function `fit`"),
        ("import numpy", "import absent_library", "cannot be imported here.*absent_library"),
    ],
)
def test_a_broken_contract_is_a_plain_message(users_module, old, new, message):
    with pytest.raises(IdiolectError, match=message):
        fitted(users_module(old, new), Hardware())


def test_a_users_method_is_trained_calibrated_and_opened(users_module, tmp_path):
    name, posts = users_module(), write_posts(tmp_path / "posts.csv", range(40))
    result = result_of("train", posts, "--model", name, "--set", "words=60", "-o", "model")
    assert result["auc"] > 0.7
    model = idiolect.load("model")
    assert model.embed(TEXTS[:2]).shape == (2, 60)
    random = Random(2)
    known, own, other = (
        [write_post(author, 0, random) for _ in range(3)] for author in (50, 50, 51)
    )
    assert model.verify(known, own).score > model.verify(known, other).score
    assert model.verify(own[0], own[1]).likelihood_ratio > 0
    (tmp_path / f"{name}.py").rename(tmp_path / "elsewhere.txt")
    with pytest.raises(IdiolectError, match=f"recipe '{name}', which is unknown"):
        idiolect.load("model")


def test_no_code_is_run_from_a_models_folder(users_module, tmp_path):
    model, description, _ = fitted(name := users_module(), Hardware())
    save_model(model, replace(description, recipe=f"model.{name}"), tmp_path / "model")
    shutil.copy(f"{name}.py", "model")
    with pytest.raises(IdiolectError, match="from which no code is run"):
        idiolect.load("model")
