"""What software does to a text is removed, and content words are masked."""

import textwrap
import unicodedata
from random import Random

import pytest

from idiolect.text.normalisation import (
    mask_parts_of_speech,
    mask_rare_words,
    widespread_words,
    without_layout,
    without_spacing,
)


def curled(text):
    swaps = {"'": "\u2019", ' "': " \u201c", '"': "\u201d", "--": "\u2014", "...": "\u2026"}
    for plain, typeset in swaps.items():
        text = text.replace(plain, typeset)
    return text


def wrapped(text, width=72):
    return "\n".join(textwrap.fill(line, width) for line in text.split("\n"))


SOFTWARE = {
    "wrapping": wrapped,
    "narrow wrapping with Windows line ends": lambda text: wrapped(text, 30).replace("\n", "\r\n"),
    "typesetting": curled,
    "en dashes": lambda text: text.replace(" - ", " \u2013 "),
    "ligatures": lambda text: text.replace("fi", "\ufb01").replace("ff", "\ufb00"),
    "soft hyphens": lambda text: text.replace("ing", "\u00ading"),
    "decomposed letters": lambda text: unicodedata.normalize("NFD", text),
    "UTF-8 read as Latin-1": lambda text: curled(text).encode().decode("latin-1"),
}
WORDS = [
    "well-known",
    "it's",
    '"fine"',
    "café",
    "so--then",
    "off...",
    "a - b",
    "going",
    "a",
    "Yes.\n\nNo",
]


@pytest.mark.parametrize("change", SOFTWARE)
def test_a_text_reads_the_same_whatever_its_software_did(change):
    random = Random(0)
    for _ in range(30):
        text = " ".join(random.choices(WORDS, k=80))
        assert SOFTWARE[change](text) != text
        assert without_layout(SOFTWARE[change](text)) == without_layout(text)
        assert without_layout(without_layout(text)) == without_layout(text)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("One.  Two\nthree \n\n four", "One.  Two three\n\nfour"),
        ("\u00abs\u00ed\u00bb \u2014 no\u2026", '"s\u00ed" - no...'),
        ("so-\nso and so- so", "so-so and so- so"),  # a line break after a hyphen could be either
        ("今日は\n晴れ", "今日は晴れ"),
        ("i DONT know!!  ok ,fine", "i DONT know!!  ok ,fine"),
    ],
)
def test_what_a_writer_typed_stays(written, read):
    assert without_layout(written) == read
    assert without_spacing(written) == " ".join(read.split())


def test_rare_words_are_masked_and_one_writers_topic_is_rare():
    kept = widespread_words([["the cat cat cat cat"], ["The dog is"], ["is the end"]], 2)
    assert kept == {"the", "is"}
    assert mask_rare_words(["The cat is 12,  ok?"], kept) == ["The * is #,  *?"]


def test_content_words_become_their_part_of_speech():
    text = "She quickly sold 3 old books in Paris,  but I don't mind!"
    kept = {"she", "in", "but", "i", "do"}
    assert mask_parts_of_speech([text], kept) == ["She © Ø μ @ # in §,  but I don't Ø!"]
