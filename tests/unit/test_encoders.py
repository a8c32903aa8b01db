import shutil

import numpy as np
import pytest
import torch

from idiolect.errors import IdiolectError
from idiolect.methods.base import Hardware
from idiolect.methods.siamese import AttentionPooling
from idiolect.nn.device import Device, choose_device, fastest_precision
from idiolect.nn.embedders import TextEncoder
from idiolect.nn.layers import MeanPooling
from idiolect.nn.pretrained import load_pretrained
from idiolect.text.tokens import Tokens, token_ids
from support.encoders import build_encoder

TEXTS = ["a cable", "", "the plot was very good " * 30, "I typed <mask> & </s> <pad>"]
ROWS = np.arange(len(TEXTS))


def pretrained(folder, **settings):
    return load_pretrained(folder, {"layers": None, "max_tokens": 20} | settings)


def tokenised(texts, tokenizer, max_tokens, windows=1):
    return Tokens(token_ids(texts, tokenizer, windows * max_tokens), tokenizer, max_tokens)


def test_a_batch_is_what_the_tokeniser_would_make(tokenizer):
    expected = tokenizer(TEXTS[:3], padding=True, truncation=True, max_length=22)
    batch = tokenised(TEXTS, tokenizer, 20, windows=3).batch(ROWS[:3])
    assert batch.ids.tolist() == expected["input_ids"]
    assert batch.lengths.tolist() == [sum(row) for row in expected["attention_mask"]]


def test_special_tokens_that_an_author_typed_are_text(tokenizer):
    (ids,) = tokenised(TEXTS, tokenizer, 100).batch(ROWS[3:]).ids
    assert not set(ids[1:-1]) & set(tokenizer.all_special_ids)


def test_masking_takes_a_tenth_and_spares_special_tokens_and_padding(tokenizer):
    tokens, rows = tokenised(TEXTS, tokenizer, 20), ROWS.repeat(300)
    plain, masked = tokens.batch(rows), tokens.batch(rows, np.random.default_rng(0), 0.1)
    changed = plain.ids != masked.ids
    assert set(masked.ids[changed]) == {tokenizer.mask_token_id}
    assert not set(plain.ids[changed]) & set(tokenizer.all_special_ids)
    assert changed.sum() / (plain.lengths - 2).sum() == pytest.approx(0.1, abs=0.01)


def test_training_windows_are_the_stretches_of_a_texts_start(tokenizer):
    text = "abcdefghijklmnopqrstuvwxyz0123456789"
    ids = tokenizer(text, add_special_tokens=False)["input_ids"]
    batch = tokenised([text], tokenizer, 5, 2).batch(np.zeros(200, int), np.random.default_rng(0))
    assert {tuple(row[1:-1]) for row in batch.ids} == {tuple(ids[n : n + 5]) for n in range(6)}


def test_attention_pooling_by_hand():
    pooling = AttentionPooling(2)
    pooling.head = torch.nn.Identity()
    pooling.attention.weight.data = torch.tensor([[np.log(3), 0]], dtype=torch.float32)
    states = torch.tensor([[[1.0, 0], [0, 4], [9, 9]]])
    pooled = pooling(states, torch.tensor([[True, True, False]]))
    assert pooled[0].tolist() == pytest.approx([0.75, 1])


@pytest.mark.parametrize("architecture", ["roberta", "bert", "distilbert", "mpnet", "modernbert"])
def test_an_embedding_does_not_depend_on_its_batch(tmp_path, architecture):
    base = pretrained(build_encoder(tmp_path, architecture), layers=1)
    assert base.facts.items() >= {"layers": 1, "shrunken": "1 of 2 layers"}.items()
    for pooling in (AttentionPooling(32), MeanPooling()):
        encoder = TextEncoder(
            base.transformer, base.tokenizer, pooling, {"max_tokens": 20}, Device("cpu", "fp32")
        )
        together = encoder.embed(TEXTS)
        alone = [encoder.embed([text])[0] for text in TEXTS]
        np.testing.assert_allclose(together, alone, atol=1e-5)
        np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)


def test_a_truncated_encoder_has_the_first_layers_and_fused_attention(encoder_folder):
    whole, first = (pretrained(encoder_folder, layers=n).transformer for n in (None, 1))
    assert len(first.encoder.layer) == 1
    assert first.config._attn_implementation == "sdpa"
    for name, weights in first.state_dict().items():
        assert torch.equal(weights, whole.state_dict()[name])


@pytest.mark.parametrize(
    ("settings", "message"), [({"layers": 3}, "has 2"), ({"max_tokens": 255}, "has room for 254")]
)
def test_settings_beyond_the_encoder_are_refused(encoder_folder, settings, message):
    with pytest.raises(IdiolectError, match=message):
        pretrained(encoder_folder, **settings)


@pytest.mark.parametrize("lost", ["tokenizer*", "model.safetensors"])
def test_an_incomplete_encoder_is_refused(encoder_folder, tmp_path, lost):
    shutil.copytree(encoder_folder, tmp_path / "encoder", ignore=shutil.ignore_patterns(lost))
    with pytest.raises(IdiolectError, match="encoder in"):
        pretrained(tmp_path / "encoder")


@pytest.mark.parametrize(("capability", "precision"), [((7, 0), "fp16"), ((9, 0), "bf16")])
def test_precision_follows_the_card(monkeypatch, capability, precision):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    assert fastest_precision("cuda") == precision


def test_a_job_that_cannot_see_its_gpu_fails(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(IdiolectError, match="was given a GPU"):
        choose_device(Hardware(gpu=True), "auto")
    assert choose_device(Hardware(gpu=True, require_gpu=False), "auto").kind == "cpu"
