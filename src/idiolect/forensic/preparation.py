"""Treating a case's texts as the training texts were, so that a line ending is not style."""

from collections.abc import Sequence

import polars as pl

from idiolect.corpus.cleaning import tidy
from idiolect.text.normalisation import plain_typography, unwrapped


def prepared(texts: Sequence[str], ignores_layout: bool) -> list[str]:
    # Garbling is repaired first, as tidying removes characters that the repair needs.
    plain = [*map(plain_typography, texts)] if ignores_layout else texts
    tidied = tidy(pl.Series(plain, dtype=pl.String)).to_list()
    return [*map(unwrapped, tidied)] if ignores_layout else tidied
