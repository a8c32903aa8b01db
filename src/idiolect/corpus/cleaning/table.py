"""A table's texts may come from the web, or be tweets. A retweet is someone else's writing."""

import polars as pl

from idiolect.corpus.cleaning.html import strip_html


def clean(records: pl.DataFrame) -> pl.Series:
    return strip_html(records["text"].str.replace(r"(?s)(?:^|\s)RT @\w+:.*", ""))
