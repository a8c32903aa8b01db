"""Removing names and addresses, which tell whom an author knows and not how she writes.

Names are found by their capitals in the corpus itself, so any script with two cases will do.
"""

from collections import Counter
from collections.abc import Iterable

import polars as pl

CAPITALISED, LOWER_CASE = r"\b\p{Lu}\p{Ll}\w*", r"\b\p{Ll}\w*"
SENTENCE_OPENING = r"(?:^|[.!?:\n])\W*\w+"
HOST = r"(?:[\w-]+\.)+(?:com|org|net|edu|gov|info|io|ly|co|us|uk|ca|de|fr|gr|au)\b(?:/\S*)?"
ADDRESS_OR_TAG = rf" ?(?:[\w.+-]+@[\w.-]*\w|#\w+|\b{HOST})"


def _count(texts: pl.Series, pattern: str) -> dict[str, int]:
    words = (
        texts.str.extract_all(pattern).explode(empty_as_null=False).drop_nulls().str.to_lowercase()
    )
    return dict(words.value_counts().rows())


def find_names(batches: Iterable[pl.Series]) -> list[str]:
    """The words that have a capital within a sentence at least as often as they lack one."""
    capitalised, within, lower = set[str](), Counter[str](), Counter[str]()
    for texts in batches:
        capitalised.update(_count(texts, CAPITALISED))
        within.update(_count(texts.str.replace_all(SENTENCE_OPENING, " "), CAPITALISED))
        lower.update(_count(texts, LOWER_CASE))
    return sorted(word for word in capitalised if within[word] >= lower[word])


def without_names(texts: pl.Expr, names: list[str]) -> pl.Expr:
    """A name goes in whatever case it is written, with the space before it."""
    pieces = texts.str.replace_all(ADDRESS_OR_TAG, "").str.extract_all(r" ?\w+|\W")
    word = pl.element().str.strip_prefix(" ").str.to_lowercase()
    return pieces.list.eval(pl.element().filter(~word.is_in(names))).list.join("")
