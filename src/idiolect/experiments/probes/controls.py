"""Texts without their content words. What a probe still finds in them is not their topic."""

import re
from collections.abc import Collection, Sequence

from idiolect.corpus.words import WORD
from idiolect.errors import Unsupported

MASK = "_"
CONTROLS = ("function", "masked")
FEWEST_FUNCTION_WORDS = 0.2  # as a share of all words; in prose of their own language it is half


def without_content(texts: Sequence[str], control: str, listed: Collection[str]) -> list[str]:
    """`function` keeps the function words alone. `masked` puts a mask for each other word or
    number, and so also keeps case, punctuation and spacing."""
    known = set(listed)

    def is_function(word: str) -> bool:
        return word.lower().replace("\u2019", "'") in known

    def masked(word: re.Match[str]) -> str:
        return word[0] if is_function(word[0]) else MASK

    words = [WORD.findall(text) for text in texts]
    kept = [[*filter(is_function, of_text)] for of_text in words]
    if sum(map(len, kept)) <= FEWEST_FUNCTION_WORDS * sum(map(len, words)):
        raise Unsupported(
            "the texts have few function words; set `function_words` for their language"
        )
    if control == "function":
        return [" ".join(of_text).lower() for of_text in kept]
    return [WORD.sub(masked, text) for text in texts]
