import re
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest

from idiolect.corpus.word_list import read_function_words
from idiolect.corpus.words import WORD, first_tokens
from idiolect.errors import IdiolectError, Unsupported
from idiolect.text.perturbations import (
    Reader,
    content,
    function,
    permute_sentences,
    sentences,
    tokens,
)
from idiolect.text.tokens import sentence_spans, token_ids, truncate
from support.project import ROOT
from support.prose import random_texts

FUNCTION_WORDS = read_function_words(ROOT / "config/function_words.txt")
TEXTS = random_texts(200)
PERTURBATIONS = [tokens, sentences, function, content]


@pytest.fixture
def reader(tokenizer):
    return Reader(tokenizer, 30, 200, FUNCTION_WORDS)


def shown(perturbation, texts, reader):
    return [reader.tokenizer.decode(ids) for ids in perturbation(texts, reader)]


def test_permuting_tokens_keeps_their_multiset(reader):
    plain = list(token_ids(TEXTS, reader.tokenizer, 30))
    permuted = list(tokens(TEXTS, reader))
    assert list(map(Counter, permuted)) == list(map(Counter, plain))
    assert all(a != b for a, b in zip(plain, permuted, strict=True) if len(set(a)) > 8)


def test_permuting_sentences_keeps_each_whole_and_the_spacing_in_place():
    text = "One ant.  Two bees!\nThree cats? Four dogs. Five eels."
    permuted = permute_sentences(text)
    assert permuted != text
    assert re.findall(r"(?<=[.!?])\s+", permuted) == ["  ", "\n", " ", " "]
    for text in TEXTS:
        permuted = permute_sentences(text)
        assert Counter(permuted) == Counter(text)
        assert all(text[start:end] in permuted for start, end in sentence_spans(text))


def test_masking_by_hand(reader):
    text = ["I liked  the plot,and Don’t (sand) it."]
    assert shown(function, text, reader) == ["I<mask>  the<mask>,and Don’t (<mask>) it."]
    assert shown(content, text, reader) == ["<mask> liked  <mask> plot,<mask><mask> (sand) <mask>."]


@pytest.mark.parametrize("perturbation", [function, content])
def test_masking_keeps_spacing_so_that_the_words_can_be_put_back(reader, perturbation):
    windows = truncate(TEXTS, reader.tokenizer, 30)
    for window, masked in zip(windows, shown(perturbation, TEXTS, reader), strict=True):
        hidden = [
            word
            for word in WORD.findall(window)
            if (word.lower() in FUNCTION_WORDS) == (perturbation is content)
        ]
        spaced = re.sub(r"(?<=[\w>])<mask>", " <mask>", masked)
        assert spaced.replace("<mask>", "{}").format(*hidden) == window
        assert masked.count("<mask>") == len(hidden)


@pytest.mark.parametrize("perturbation", PERTURBATIONS)
def test_a_perturbation_sees_nothing_beyond_the_window_or_of_other_texts(reader, perturbation):
    long = [text for text in TEXTS if len(text) > 150]
    assert shown(perturbation, long, reader) == [
        shown(perturbation, [f"{t} more. Words"], reader)[0] for t in long
    ]


@pytest.mark.parametrize("perturbation", [function, content])
def test_masking_never_outgrows_the_encoder(reader, perturbation):
    assert max(map(len, perturbation(TEXTS, replace(reader, room=12)))) == 12


def test_masking_needs_a_mask_token(reader):
    with pytest.raises(Unsupported, match="no mask token"):
        list(function(TEXTS, replace(reader, tokenizer=SimpleNamespace(mask_token_id=None))))


def test_a_list_of_function_words(tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes("# Greek\r\nΤο και,\r\nl’on".encode("utf-16"))
    assert read_function_words(path) == ["l'on", "και", "το"]
    for written, message in [("# none", "holds no words"), ("a-b", "not one word")]:
        path.write_text(written)
        with pytest.raises(IdiolectError, match=message):
            read_function_words(path)


def test_first_tokens_counts_words_and_marks():
    assert [first_tokens("I'm here,  now", n) for n in (1, 3, 9)] == [
        "I'm",
        "I'm here,",
        "I'm here,  now",
    ]
