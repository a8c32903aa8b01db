import math
from collections import Counter
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from idiolect.errors import IdiolectError
from idiolect.methods import adhominem, glad
from idiolect.methods.adhominem import squared_hinge
from idiolect.methods.concat import CrossEncoder
from idiolect.methods.folder import read_description
from idiolect.methods.lstm import word_tokenizer
from idiolect.methods.models import load_model
from idiolect.nn.device import Device
from idiolect.nn.layers import BiLstm
from idiolect.nn.pretrained import load_pretrained
from idiolect.text import stylometry
from idiolect.text.stylometry import tag
from idiolect.workflow.pipeline import score_pairs, train_model
from support.project import TINY, defaults, planned
from support.prose import random_texts

RECIPES = defaults("recipes")
SETTINGS = {
    "glad": RECIPES["glad"],
    "fvd": RECIPES["fvd"] | {"epochs": 10, "batch_pairs": 41, "learning_rate": 1e-3},
    "adhominem": RECIPES["adhominem"] | {"epochs": 4},
    "lstm": RECIPES["lstm"] | {"width": 24, "epochs": 4, "batch_pairs": 16, "learning_rate": 5e-3},
    "concat": RECIPES["siamese"] | TINY | {"epochs": 2, "mask_rate": 0},
    "random": {},
}


def trained(task, recipe, **settings):
    if recipe != "concat" and not {"tokenizer", "word_vectors"} & set(settings):
        task = replace(task, pretrained=[])
    train_model(replace(task, checkpoint_seconds=600), recipe, SETTINGS[recipe] | settings)
    return score_pairs(task.output, task.corpus, task.pairs, task.hardware)


@pytest.mark.parametrize("recipe", ["glad", "fvd", "adhominem", "lstm"])
def test_a_baseline_recovers_planted_authors(task_for, recipe):
    test = trained(task_for(70), recipe).query("split == 'test'")
    assert roc_auc_score(test.same_author, test.score) > 0.75


def test_the_random_baseline_is_at_chance(task_for):
    scored = trained(task_for(200), "random")
    assert roc_auc_score(scored.same_author, scored.score) == pytest.approx(0.5, abs=0.05)


def test_concat_learns_its_training_pairs(task):
    trained(task, "concat", epochs=25, patience=25, max_pairs=8, learning_rate=3e-3)
    losses = [epoch["loss"] for epoch in read_description(task.output).facts["history"]]
    assert losses[0] == pytest.approx(math.log(2), abs=0.15)
    assert losses[-1] < 0.3


def test_concat_masks_its_texts_in_training_and_never_the_marks_between_them(encoder_folder):
    base = load_pretrained(encoder_folder, SETTINGS["concat"])
    network = CrossEncoder(base.transformer, base.tokenizer, 48, Device("cpu", "fp32"))
    tokens, pair = network.tokenise(["the plot", "a cable"]), np.array([[0, 1]])
    masked = network.inputs(tokens, pair, (np.random.default_rng(0), 1))[0].ids[0].tolist()
    words = base.tokenizer.convert_ids_to_tokens(masked)
    assert [word for word, _ in groupby(words)] == ["<s>", "<mask>", "</s>", "<mask>", "</s>"]
    assert planned({"study": "paper"}).models["roberta-concat"].settings["mask_rate"] == 0.1


def test_concat_joins_two_texts_as_the_tokeniser_would(encoder_folder):
    base = load_pretrained(encoder_folder, SETTINGS["concat"])
    network = CrossEncoder(base.transformer, base.tokenizer, 48, Device("cpu", "fp32"))
    texts = ["the plot", "a very good cable", "so"]
    batch, segments = network.inputs(network.tokenise(texts), np.array([[0, 1], [2, 0]]))
    expected = base.tokenizer(
        ["the plot", "so"], [texts[1], texts[0]], padding=True, return_token_type_ids=True
    )
    inputs = {"input_ids": batch.ids, "attention_mask": batch.real, "token_type_ids": segments}
    assert {name: value.tolist() for name, value in inputs.items()} == dict(expected)
    with pytest.raises(IdiolectError, match="joined texts have room for 126"):
        CrossEncoder(base.transformer, base.tokenizer, 127, Device("cpu", "fp32"))


def test_the_bilstm_equals_torchs_on_packed_rows():
    torch.manual_seed(0)
    ours, theirs = BiLstm(3, 4), torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    reverse = {f"{name}_reverse": value for name, value in ours.behind.state_dict().items()}
    theirs.load_state_dict(ours.ahead.state_dict() | reverse)
    inputs, lengths = torch.randn(3, 5, 3), torch.tensor([5, 1, 3])
    packed = pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
    expected, _ = pad_packed_sequence(theirs(packed)[0], batch_first=True)
    real = torch.arange(5) < lengths[:, None]
    torch.testing.assert_close(ours(inputs, real)[real], expected[real])


def test_the_word_vocabulary_keeps_the_commonest_and_their_case():
    tokenizer = word_tokenizer(["Cat cat cat, don't don't."], 3, 100)
    assert tokenizer.tokenize("cat Cat do n't") == ["cat", "<unk>", "do", "n't"]


def test_adhominems_score_and_loss_by_hand():
    score = adhominem.similarity(torch.tensor([0.0, 2]), torch.zeros(2))
    assert score.item() == pytest.approx(math.exp(-0.72))
    scores, same = torch.tensor([0.75, 1, 0.45, 0]), torch.tensor([True, True, False, False])
    assert squared_hinge(scores, same).item() == pytest.approx((0.04 + 0.16) / 4)
    assert list(map(len, adhominem.wrapped_sentences("a " * 44 + "end. Go!", 100))) == [
        20,
        20,
        6,
        2,
    ]


def test_adhominems_dropout_puts_no_distance_between_equal_texts():
    network = adhominem.AdHominem(["plot"], list("plot"), 4, 100, Device("cpu", "fp32"))
    documents = network.tokenise(["A plot. A lot."])
    first, second = (network(documents, np.zeros(2, int)) for _ in range(2))
    torch.testing.assert_close(first[0], first[1])
    assert not torch.equal(first, second)


def test_adhominem_freezes_the_word_vectors_that_it_is_given(task, tmp_path):
    vectors = tmp_path / "words.vec"
    vectors.write_text("1 3\nplot 1 2 3\n")
    given = replace(task, pretrained=[vectors])
    trained(given, "adhominem", epochs=1, word_vectors=str(vectors))
    network = load_model(task.output, task.hardware)
    assert network.words.weight[network.word_ids["plot"]].tolist() == [1, 2, 3]
    vectors.write_text("not vectors")
    with pytest.raises(IdiolectError, match="not a fastText"):
        trained(given, "adhominem", word_vectors=str(vectors))


def test_glads_measures_by_hand():
    a, b = glad.Ngrams("aab", 1, 100), glad.Ngrams("abc", 1, 100)
    assert a.dissimilarity(b) == pytest.approx((2 / 3) ** 2 + 0 + 4)
    assert glad.entropy(Counter("aabc")) == 1.5
    assert glad.cosine({"a": 3, "b": 4}, {"a": 2}) == pytest.approx(0.6)
    profile = glad.Profile("Go on. Go!\n\nOK")
    assert profile.scalars[:5] == pytest.approx([1, 4 / 14, 1, 6, 2])
    assert list(profile.vectors[2].values()) == pytest.approx([1, 2, 1 / 3])


@pytest.mark.parametrize("text", ["", "A", "123 !!!", "\n\n"])
def test_glad_copes_with_texts_that_have_no_lower_case(text):
    profile = glad.Profile(text)
    assert np.isfinite(glad.compare(profile, profile)).all()


def test_tags_and_chunks_of_a_plain_sentence():
    (text,) = tag(["The old dog has eaten my lunch in Paris."])
    assert text.tags == ["DT", "JJ", "NN", "VBZ", "VBN", "PRP$", "NN", "IN", "NNP", "."]
    assert text.chunks == ["NP", "VP", "NP", "IN", "NP", "."]
    assert text.expansions == ["NP[DT JJ NN]", "VP[VBZ VBN]", "NP[PRP$ NN]", "NP[NNP]"]


def test_surface_features_by_hand():
    (text,) = tag(["the cat, the dog"])
    features = stylometry.surface_features(text)
    assert sum(features[:32]) == 1 / 16
    assert features[32 + stylometry.STOP_WORDS.index("the")] == 2 / 5
    assert features[-14:] == pytest.approx([3 / 5, 16, 5, 13 / 5, 1 / 5, 0, 4 / 5, *[0] * 7])


def test_stylometric_vectors_are_scikit_learns_tfidf_at_unit_deviation(monkeypatch):
    monkeypatch.setattr(stylometry, "TEXTS_PER_CHUNK", 7)
    texts = random_texts(30)
    tagged = list(tag(texts))
    fitted = stylometry.Stylometry.fit(tagged)
    vectors = fitted.vectors(tagged, 30)
    assert set(vectors.std(axis=0).round(3)) == {0, 1}
    reference = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 6), min_df=0.1, norm="l1")
    expected, start = (
        reference.fit_transform(texts).toarray(),
        len(stylometry.surface_features(tagged[0])),
    )
    unscaled = (vectors * fitted.deviations)[:, start : start + expected.shape[1]]
    np.testing.assert_allclose(unscaled, expected, atol=1e-6)
