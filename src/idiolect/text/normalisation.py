"""Removing from a text what its software did, and what its topic gives.

A model with `layout: ignored` depends on exactly these rules, so they are part of its format.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from idiolect.corpus.words import UNSPACED, WORD

SOFT_HYPHEN = "\u00ad"
PLAIN_MARKS = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u2039\u203a", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
)
LINE_END = re.compile("\r+\n?|[\x85\u2028]")
# Both start at the line break, which is found far sooner than what precedes it.
BREAK_WITHIN_WORD = re.compile(
    rf"\n(?:(?<=\w-\n)(?=\w)|(?<=\w\n)(?=-\w)|(?<={UNSPACED}\n)(?={UNSPACED}))"
)
LINE_BREAKS = re.compile(r"(\n\s*)")
GARBLING_REACH = 4  # ftfy's signs of garbling lie within so many characters of a non-ASCII one
# POSNoise's signs (Halvani & Graner, 2021), by the start of a Penn Treebank tag.
PART_OF_SPEECH_SIGNS = {
    **{"NNP": "§", "NN": "#", "VB": "Ø", "JJ": "@", "RB": "©", "CD": "μ"},
    **dict.fromkeys(["FW", "ADD", "XX"], "¥"),
}


def _around_non_ascii(text: str) -> str:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    beyond = codes > 127
    near = beyond.copy()
    for step in range(1, GARBLING_REACH + 1):
        near[step:] |= beyond[:-step]
        near[:-step] |= beyond[step:]
    return codes[near].tobytes().decode("utf-32-le", "surrogatepass")


def repaired(text: str) -> str:
    """Of a garbled encoding."""
    if text.isascii():
        return text
    from ftfy import badness, fix_encoding  # here, as a model that keeps the layout runs without it

    return fix_encoding(text) if badness.is_bad(_around_non_ascii(text)) else text


def plain_typography(text: str) -> str:
    """One shape for quotation marks, dashes and ellipses, and no ligatures or garbling."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", repaired(text).replace(SOFT_HYPHEN, ""))
        for mark, plain in PLAIN_MARKS.items():  # `translate` takes ten times as long on a book
            text = text.replace(chr(mark), plain)
    return re.sub("--+", "-", text)  # editors turn two hyphens into a dash


def unwrapped(text: str) -> str:
    """A single line break becomes a space. Blank lines stay, as they mark paragraphs."""
    if any(end in text for end in "\r\x85\u2028"):
        text = LINE_END.sub("\n", text)
    parts = LINE_BREAKS.split(BREAK_WITHIN_WORD.sub("", text))
    parts[:-1:2] = map(str.rstrip, parts[:-1:2])
    parts[1::2] = ["\n" * n if (n := gap.count("\n")) > 1 else " " for gap in parts[1::2]]
    return "".join(parts)


def without_layout(text: str) -> str:
    return unwrapped(plain_typography(text))


def without_spacing(text: str) -> str:
    return " ".join(without_layout(text).split())


def widespread_words(writers: Iterable[Iterable[str]], count: int) -> set[str]:
    """The words that most writers use, in lower case. One writer's topic cannot enter."""
    using = Counter(
        word for texts in writers for word in dict.fromkeys(WORD.findall(" ".join(texts).lower()))
    )
    return {word for word, _ in using.most_common(count)}


def mask_rare_words(texts: Sequence[str], kept: Collection[str]) -> list[str]:
    """Text distortion (Stamatatos, 2017): any other word becomes `*`, and a number `#`."""

    def masked(word: re.Match[str]) -> str:
        return word[0] if word[0].lower() in kept else "#" if word[0].isdigit() else "*"

    return [WORD.sub(masked, text) for text in texts]


def mask_parts_of_speech(texts: Sequence[str], kept: Collection[str]) -> list[str]:
    """POSNoise: an English content word becomes the sign of its part of speech."""
    from idiolect.text.stylometry import tagger

    def masked(token: str, tag: str) -> str:
        if token.lower() in kept or "'" in token:
            return token
        return next(
            (s for start, s in PART_OF_SPEECH_SIGNS.items() if tag.startswith(start)), token
        )

    return [
        "".join(
            (masked(t.text, t.tag_) if WORD.search(t.text) else t.text) + t.whitespace_
            for t in document
        )
        for document in tagger().pipe(texts, batch_size=64)
    ]
