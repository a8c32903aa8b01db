"""Replacing copies every text, and most need no change. Looking for a sign is far cheaper."""

from collections.abc import Callable

import polars as pl


def change_where(
    texts: pl.Series, sign: str, change: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    rows = texts.str.contains(sign).arg_true()
    return texts if rows.is_empty() else texts.clone().scatter(rows, change(texts.gather(rows)))


def replace(texts: pl.Series, pattern: str, replacement: str) -> pl.Series:
    return change_where(texts, pattern, lambda own: own.str.replace_all(pattern, replacement))
