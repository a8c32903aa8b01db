"""The Blog corpus's markup. It has `urlLink`, padded with spaces, where a link began."""

import polars as pl

from idiolect.corpus.cleaning.html import strip_html


def clean(records: pl.DataFrame) -> pl.Series:
    return strip_html(records["text"].str.replace_all(r"(?: *urlLink *)+", " "))
