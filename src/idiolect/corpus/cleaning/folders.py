"""A text file stays as it is. Mail among them is cleaned as mail."""

import polars as pl

from idiolect.corpus.cleaning import mail


def clean(records: pl.DataFrame) -> pl.Series:
    is_mail = records["item"].eq_missing("mail")
    own = mail.clean(records.with_columns(text=pl.when(is_mail).then("text")))
    return own.zip_with(is_mail, records["text"])
