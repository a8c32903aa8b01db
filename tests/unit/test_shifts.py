import re
from itertools import combinations

import numpy as np
import pytest
import torch

from idiolect.corpus.words import WORD
from idiolect.errors import Unsupported
from idiolect.evaluation.geometry import graded_change, mean_pairwise_cosine
from idiolect.experiments.analogies.offsets import AnalogyProbe, Stimuli
from idiolect.methods.folder import Description
from idiolect.nn.device import Device
from idiolect.nn.embedders import TokenEmbedder
from idiolect.nn.pretrained import load_tokenizer
from idiolect.text.shifts import Shift
from support.encoders import build_encoder
from support.project import defaults, planned
from support.prose import random_texts

CORPUS = next(iter(planned({}).corpora.values()))
SHIFTS = {name: Shift(**shift) for name, shift in CORPUS.settings["shifts"].items()}
TEXTS = random_texts(300)


def shifted(name, text):
    return SHIFTS[name].apply(text, SHIFTS[name].markers(text))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("and → &", "sand and andy, and's (and)", "sand & andy, and's (&)"),
        ("full stop → space", "Pi is 3.14. So... yes.", "Pi is 3.14  So... yes "),
        ("full stop → !!!!", "See a.txt. Go.", "See a.txt!!!! Go!!!!"),
        ("lower-cased", "I love BBQ!", "i love bbq!"),
        ("upper-cased", "I love BBQ!", "I LOVE BBQ!"),
        ("I → nothing", "I went. I'm AI so I left. I ate", "Went. I'm AI so left. Ate"),
        (
            "going to → gonna",
            "Going to go, ongoing to, going top",
            "Gonna go, ongoing to, going top",
        ),
        ("want to → wanna", "I want to, want too", "I wanna, want too"),
        ("ing → in'", "Eating things, a king singing", "Eatin' things, a king singin'"),
        ("good → goooooood", "good goods, so to", "goooooood goods, soooooo to"),
    ],
)
def test_each_shift_by_hand(name, text, expected):
    assert shifted(name, text) == expected


@pytest.mark.parametrize("name", SHIFTS)
def test_a_shift_changes_its_markers_and_nothing_else(name):
    shift, changed = SHIFTS[name], 0
    for text in [*TEXTS, "going to", "want to"]:
        markers, result = shift.markers(text), shifted(name, text)
        changed += result != text
        assert result.lower().count("sand") == text.count("sand")
        if shift.case:
            assert result.lower() == text.lower()
            continue
        inside = {
            place for word in WORD.finditer(text) for place in range(word.start() + 1, word.end())
        }
        edges = [edge for marker in markers for edge in marker.span()]
        assert not inside & set(edges)
        kept = [text[a:b] for a, b in zip([0, *edges[1::2]], [*edges[::2], None], strict=True)]
        assert re.fullmatch(".*?".join(map(re.escape, kept)), result, re.I | re.S)
        assert (result == text) == (not markers)
    assert changed


def test_mean_pairwise_cosine_equals_the_mean_over_all_pairs():
    offsets = np.random.default_rng(0).normal(0.5, 1, (30, 5))
    cosines = [a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in combinations(offsets, 2)]
    assert mean_pairwise_cosine(offsets) == pytest.approx(np.mean(cosines))


def test_graded_change_by_hand():
    original, half = np.array([[1.0, 1], [0, 0]]), np.array([[2.0, 1], [0, 2]])
    whole = np.array([[4.0, 5], [0, 4]])
    np.testing.assert_allclose(graded_change(original, half, whole), [[0.6, 1], [4, 2]])


def test_only_markers_within_the_window_count(tokenizer):
    texts = ["the plot and a page", "the plot " * 9 + "and", "a a a a a a a andrew"]
    (stimulus,) = Stimuli(texts, tokenizer, 8, 0).shifted(SHIFTS["and → &"], 9, 1)
    assert tokenizer.batch_decode(stimulus) == ["the plot and a page", "the plot & a page"]
    with pytest.raises(Unsupported, match="1 texts change in the window, of 2 needed"):
        Stimuli(texts, tokenizer, 8, 0).shifted(SHIFTS["and → &"], 9, 2)


def test_a_graded_shift_takes_half_of_the_markers_and_then_all(tokenizer):
    stimuli = Stimuli(["a and a and a and a and a", "a and a and a"], tokenizer, 50, 0)
    (stimulus,) = stimuli.shifted(SHIFTS["and → &"], 9, 1, markers=4, degrees=2)
    assert [text.count("&") for text in tokenizer.batch_decode(stimulus)] == [0, 2, 4]


def test_case_is_undefined_for_an_uncased_model(tmp_path):
    uncased = load_tokenizer(build_encoder(tmp_path, "bert"))
    with pytest.raises(Unsupported, match="undefined"):
        Stimuli(["I Love It"] * 5, uncased, 50, 0).shifted(SHIFTS["lower-cased"], 9, 2)


def test_the_random_baseline_replaces_a_twentieth_and_then_a_tenth(tokenizer):
    long = [text for text in random_texts(100, longest=200) if len(text) > 400]
    stimuli = Stimuli(long, tokenizer, 100, 0).random(20, 2, degrees=2)
    assert len(stimuli) == 20
    for original, half, whole in map(np.array, stimuli):
        assert [(original != half).sum(), (half != whole).sum(), (original != whole).sum()] == [
            5,
            5,
            10,
        ]


class Counting(TokenEmbedder):
    """Embeds a text as its counts of tokens, in which a swap always points one way."""

    def forward(self, batch):
        counts = [
            np.bincount(ids[:n], minlength=500)
            for ids, n in zip(batch.ids, batch.lengths, strict=True)
        ]
        return torch.tensor(np.array(counts))


def test_the_probe_finds_a_shift_that_is_linear_and_not_the_random_one(tokenizer):
    texts = [" ".join(["the", *WORD.findall(text)]) for text in TEXTS]
    settings = defaults("analogies") | {"graded_markers": 2, "plotted": "and → &"}
    model = Counting(tokenizer, {"max_tokens": 250}, Device("cpu", "fp32"))
    stimuli = Stimuli(texts, tokenizer, 250, 0)
    probe = AnalogyProbe(model, Description("", {}, 0), stimuli, settings)
    tables = probe.tables({"and → &": SHIFTS["and → &"], "never": Shift("zebra", "horse")})
    random, swap, never = tables["style_shifts"]
    assert abs(random["cosine"]) < 0.05
    assert swap["cosine"] == pytest.approx(1)
    assert never["cosine"] is None
    assert never["note"] == "not run: 0 texts change in the window, of 10 needed"
    _, graded = tables["graded_shifts"]
    assert graded["cosine"] == pytest.approx(1)
    assert graded["added_length"] >= np.sqrt(2)
    assert {point["degree"] for point in tables["shift_points"]} == {0, 1}
