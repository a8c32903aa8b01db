"""Treating a case's texts as the training texts were, so that a line ending is not style."""

from collections.abc import Callable, Sequence

import polars as pl

from idiolect.corpus.cleaning import tidy
from idiolect.text.normalisation import repaired, unwrapped


def prepared(texts: Sequence[str], plain: Callable[[str], str] | None) -> list[str]:
    """`plain` takes out what the model ignores, if it ignores anything."""
    # Garbling is repaired first, as tidying removes characters that the repair needs.
    tidied = tidy(pl.Series([*map(repaired, texts)] if plain else texts, dtype=pl.String)).to_list()
    return [*map(plain, tidied)] if plain else tidied


def with_typography(texts: Sequence[str]) -> list[str]:
    """Within one document, another shape of apostrophe is a sign of another hand."""
    return prepared(texts, unwrapped)
