"""What the two Reddit formats share."""

import polars as pl


def unless_deleted(value: pl.Expr) -> pl.Expr:
    placeholder = r"(?i)^\s*\[\s*(deleted|removed)( by (user|reddit|moderator))?\s*\]\s*$"
    return pl.when(~value.str.contains(placeholder)).then(value)
