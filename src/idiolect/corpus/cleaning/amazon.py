"""Amazon's markup."""

import polars as pl

from idiolect.corpus.cleaning.html import strip_html
from idiolect.corpus.cleaning.sparing import replace


def clean(records: pl.DataFrame) -> pl.Series:
    texts = replace(records["text"], r"\[\[(?:VIDEOID|IMAGE)[^\]]*\]\]", "")
    return strip_html(replace(texts, r"\[\[ASIN:\w+ ?([^\]]*)\]\]", "${1}"))
