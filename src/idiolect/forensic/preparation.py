"""Treating a case's texts as the training texts were, so that a line ending is not style."""

from collections.abc import Callable, Sequence

import polars as pl

from idiolect.corpus.cleaning import tidy
from idiolect.text.editions import without_edition
from idiolect.text.normalisation import repaired

TYPED = "\u2018\u2019\u201c\u201d\u2013\u2014\u2026"
STAND_INS = "".join(chr(0xFDD0 + n) for n in range(len(TYPED)))  # Unicode keeps these for such use


def prepared(texts: Sequence[str], plain: Callable[[str], str] | None) -> list[str]:
    """`plain` takes out what the model ignores, if it ignores anything."""
    # Garbling is repaired first, as tidying removes characters that the repair needs.
    tidied = tidy(pl.Series([*map(repaired, texts)] if plain else texts, dtype=pl.String)).to_list()
    return [*map(plain, tidied)] if plain else tidied


def with_typography(texts: Sequence[str]) -> list[str]:
    """Within one forum or one document, an apostrophe's shape is a sign of a writer's device."""
    hidden, restored = str.maketrans(TYPED, STAND_INS), str.maketrans(STAND_INS, TYPED)
    return prepared(texts, lambda text: without_edition(text.translate(hidden)).translate(restored))
