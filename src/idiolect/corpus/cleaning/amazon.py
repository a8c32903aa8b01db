"""Amazon's markup."""

import polars as pl

from idiolect.corpus.cleaning.html import strip_html


def clean(records: pl.DataFrame) -> pl.Series:
    texts = records["text"].str.replace_all(r"\[\[(?:VIDEOID|IMAGE)[^\]]*\]\]", "")
    return strip_html(texts.str.replace_all(r"\[\[ASIN:\w+ ?([^\]]*)\]\]", "${1}"))
