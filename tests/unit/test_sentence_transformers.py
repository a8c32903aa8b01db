"""The `pretrained` recipe and `idiolect export`, held to the sentence-transformers library."""

import shutil
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

import idiolect
from idiolect.corpus.simulated import write_text
from idiolect.errors import IdiolectError
from idiolect.files import files_under, read_json, write_json
from idiolect.methods.base import Hardware
from idiolect.methods.models import fit_model, load_model, save_model
from idiolect.methods.planning import ModelPlanner
from idiolect.text.datasets import TrainingData
from idiolect.workflow.downloads.encoders import fetch_encoder
from support.commands import call, result_of
from support.encoders import build_encoder
from support.project import TINY, defaults

AUTHORS = [f"a{number}" for number in range(8)] * 3
TEXTS = [write_text(author, 0, Random(number)) for number, author in enumerate(AUTHORS)]
SHORT = ["The Plot, I think!", "", "λόγια", "...and\n\nso  on", "a"]
SMALL = TINY | {"epochs": 1, "width": 8, "shapes": 20}
CPU = Hardware()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plan(recipe, **given):
    recipes = {
        name: {key: value and SMALL.get(key, value) for key, value in settings.items()}
        for name, settings in defaults("recipes").items()
    }
    models = {"sroberta": {}, "tested": {"recipe": recipe} | given}
    return ModelPlanner({"recipes": recipes, "models": models}, []).models["tested"]


def fit(recipe, encoder, **given):
    planned = plan(recipe, **given)
    data = TrainingData.of(TEXTS, AUTHORS, 0, planned.encoder and Path(encoder))
    model, description = fit_model(recipe, data, planned.settings, CPU)
    save_model(model, description, Path("model"))
    return model, description


def library(folder, **options):
    return SentenceTransformer(str(folder), device="cpu", local_files_only=True, **options)


def publish(encoder, *after, **options):
    parts = [modules.Transformer(str(encoder)), *after]
    published = SentenceTransformer(modules=parts, device="cpu", **options)
    published.save("published", create_model_card=False)
    return Path("published")


def change(path, **values):
    write_json(path, read_json(path) | values)


def assert_as_published(folder, texts=SHORT):
    expected = library(folder).encode(texts, normalize_embeddings=True)
    _, description = fit("pretrained", folder)
    shutil.rmtree(folder)
    np.testing.assert_allclose(load_model(Path("model"), CPU).embed(texts), expected, atol=1e-5)
    return description


def assert_exported(texts, standalone):
    result = result_of("export", "model", "-o", "out")
    assert result["standalone"] == standalone
    expected = idiolect.load("model").embed(texts)
    shutil.rmtree("model")
    exported = library("out", trust_remote_code=not standalone)
    np.testing.assert_allclose(exported.encode(texts), expected, atol=1e-5)
    assert exported.get_embedding_dimension() == expected.shape[1]
    assert all(note in Path("out/README.md").read_text() for note in result["notes"])
    assert not list(Path("out").rglob("*.py"))
    return exported


@pytest.mark.parametrize("include_prompt", [True, False])
@pytest.mark.parametrize("prompt", ["the query: ", "Topic:"])
def test_every_pooling_mode_and_a_default_prompt(encoder_folder, prompt, include_prompt):
    pooling = modules.Pooling(32, modules.Pooling.POOLING_MODES, include_prompt)
    folder = publish(encoder_folder, pooling, prompts={"p": prompt}, default_prompt_name="p")
    assert_as_published(folder)
    assert_exported(SHORT, standalone=True)


@pytest.mark.parametrize("architecture", ["bert", "mpnet"])
def test_dense_and_normalize_modules(architecture):
    relu = modules.Dense(8, 6, bias=False, activation_function=torch.nn.ReLU(), use_residual=True)
    after = modules.Pooling(32), modules.Dense(32, 8), modules.Normalize(), relu
    description = assert_as_published(publish(build_encoder(Path("base"), architecture), *after))
    assert description.facts["control"] == "published as published"
    assert_exported(SHORT, standalone=True)


def test_an_older_folder_with_lower_casing_and_little_room(encoder_folder):
    folder = publish(encoder_folder, modules.Pooling(32), dense := modules.Dense(64, 8))
    (folder / "0_Transformer").mkdir()
    for file in encoder_folder.iterdir():
        (folder / file.name).rename(folder / "0_Transformer" / file.name)
    first, *others = read_json(folder / "modules.json")
    write_json(folder / "modules.json", [first | {"path": "0_Transformer"}, *others])
    reading = {"max_seq_length": 20, "do_lower_case": True}
    write_json(folder / "0_Transformer/sentence_bert_config.json", reading)
    flags = {"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": True}
    write_json(folder / "1_Pooling/config.json", {"word_embedding_dimension": 32} | flags)
    (folder / "2_Dense/model.safetensors").unlink()
    torch.save(dense.state_dict(), folder / "2_Dense/pytorch_model.bin")
    assert Path(plan("pretrained", encoder="./published").encoder.path).samefile(folder)
    description = assert_as_published(folder, [*SHORT, *TEXTS[:2]])
    assert description.facts["control"].endswith("room for only 18 tokens")
    assert_exported(SHORT, standalone=True)


def test_a_stored_model_whose_pooling_has_flags_still_opens(encoder_folder):
    model, _ = fit("pretrained", publish(encoder_folder, modules.Pooling(32, ("cls", "mean"))))
    flags = {"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": True}
    head = [{"module": "Pooling", "config": {"word_embedding_dimension": 32} | flags}]
    change(Path("model/pipeline.json"), head=head)
    np.testing.assert_array_equal(load_model(Path("model"), CPU).embed(SHORT), model.embed(SHORT))


def test_a_plain_encoder_is_read_up_to_max_tokens(encoder_folder):
    published = library(encoder_folder)
    published.max_seq_length = TINY["max_tokens"] + 2
    expected = published.encode(TEXTS[:3], normalize_embeddings=True)
    model, _ = fit("pretrained", encoder_folder)
    np.testing.assert_allclose(model.embed(TEXTS[:3]), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("file", "values", "message"),
    [
        ("modules.json", {"type": "custom.Pooling"}, "custom.Pooling needs code"),
        ("modules.json", {"type": "sentence_transformers.models.LSTM"}, "LSTM is not supported"),
        ("modules.json", {"path": "../other"}, "outside its folder"),
        ("modules.json", {"path": "absent"}, "absent/config.json"),
        ("config.json", {"auto_map": {"AutoModel": "custom.Net"}}, "remote code custom.Net"),
        ("sentence_bert_config.json", {"transformer_task": "fill-mask"}, "`transformer_task`"),
        ("config_sentence_transformers.json", {"model_type": "CrossEncoder"}, "CrossEncoder"),
        ("1_Pooling/config.json", {"pooling_mode": "median"}, "pooling mode: 'median'"),
        ("2_Dense/config.json", {"activation_function": "custom.ReLU"}, "activation custom.ReLU"),
        ("2_Dense/config.json", {"out_features": 9}, "size mismatch"),
    ],
)
def test_what_cannot_be_followed_is_refused_by_name(encoder_folder, file, values, message):
    folder = publish(encoder_folder, modules.Pooling(32), modules.Dense(32, 8))
    if file == "modules.json":
        first, second, third = read_json(folder / file)
        write_json(folder / file, [first, second | values, third])
    else:
        change(folder / file, **values)
    with pytest.raises(IdiolectError, match=message):
        fit("pretrained", folder)


def test_a_pickle_of_more_than_weights_is_refused(encoder_folder):
    folder = publish(encoder_folder, modules.Pooling(32), modules.Dense(32, 8))
    (folder / "2_Dense/model.safetensors").unlink()
    torch.save({"linear.weight": Random(0)}, folder / "2_Dense/pytorch_model.bin")
    with pytest.raises(IdiolectError, match="holds more than weights"):
        fit("pretrained", folder)


def test_only_this_recipe_downloads_the_modules(encoder_folder, server, monkeypatch):
    folder = publish(encoder_folder, modules.Pooling(32), modules.Dense(32, 8))
    for unwanted in ("onnx/config.json", "2_Dense/pytorch_model.bin", "custom.py"):
        write_json(folder / unwanted, {})
    shutil.copytree(folder, server.root / "hub/some/model")
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    address = server.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address)
    fetched = {}
    for recipe in ("siamese", "pretrained"):
        source = plan(recipe, encoder="some/model").encoder
        target = Path(source.path)
        fetch_encoder(source.name, None, target, defaults("retrieval"), source.with_weights)
        fetched[recipe] = {file.relative_to(target).as_posix() for file in files_under(target)}
    assert "custom.py" not in fetched["pretrained"]
    assert fetched["pretrained"] ^ fetched["siamese"] == {
        "1_Pooling/config.json",
        "2_Dense/config.json",
        "2_Dense/model.safetensors",
    }
    assert assert_as_published(target).facts["encoder"] == "some/model"


@pytest.mark.parametrize(
    ("recipe", "settings"), [("siamese", {}), ("untrained", {}), ("contrastive", {"shapes": 0})]
)
def test_a_transformer_is_exported_with_the_librarys_modules(encoder_folder, recipe, settings):
    model, _ = fit(recipe, encoder_folder, **settings)
    exported = assert_exported([*SHORT, "a <mask> here"], standalone=True)
    np.testing.assert_allclose(exported.encode(TEXTS[:3]), model.embed(TEXTS[:3]), atol=1e-5)


def test_sharp_attention_is_exported(encoder_folder):
    model, description = fit("siamese", encoder_folder)
    model.pooling.attention.weight.data *= 10
    save_model(model, description, Path("model"))
    assert_exported(SHORT, standalone=True)


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [
        ("static", {}),
        ("static", {"shapes": 0}),
        ("contrastive", {}),
        ("contrastive", {"shapes": 0, "mix_layers": True}),
        ("ngram", {}),
        ("lstm", {}),
    ],
)
def test_any_other_embedder_is_exported_for_any_text(encoder_folder, recipe, settings):
    fit(recipe, encoder_folder, **settings)
    Path("model/notes.txt").write_text("private")
    texts = [*SHORT, TEXTS[0] * 3, " see http://example.org/a\r\nnow"]
    exported = assert_exported(texts, standalone=False)
    assert not list(Path("out").rglob("notes.txt"))
    exported.save("again", create_model_card=False)
    again = library("again", trust_remote_code=True)
    np.testing.assert_allclose(again.encode(texts), exported.encode(texts), atol=1e-6)


def test_a_model_that_ignores_layout_still_does_once_exported(encoder_folder):
    model, description = fit("siamese", encoder_folder)
    settings = description.settings | {"layout": "ignored"}
    save_model(model, replace(description, settings=settings), Path("model"))
    assert_exported(["a wrapped\nline, “quoted” cafÃ©"], standalone=False)
    assert "`layout: ignored`" in Path("out/README.md").read_text()


def test_a_model_of_pairs_is_refused_and_nothing_is_left():
    fit("random", None)
    assert "scores pairs" in call("export", "model", "-o", "out", status=2)
    assert [path.name for path in Path().iterdir()] == ["model"]


def test_only_a_new_or_empty_folder_is_written(encoder_folder):
    fit("untrained", encoder_folder)
    Path("out").mkdir()
    assert "SentenceTransformer('out')" in call("export", "model", "-o", "out")
    before = {file: file.read_bytes() for file in files_under(Path())}
    for taken in ("out", "model", "model/model.json"):
        message = call("export", "model", "-o", taken, status=2)
        assert ("is read by" if taken == "model/model.json" else "in use") in message
    assert {file: file.read_bytes() for file in files_under(Path())} == before
