"""The cleaning that looks at one text at a time."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

import polars as pl

from idiolect.corpus import steps
from idiolect.corpus.cleaning.html import strip_urls
from idiolect.corpus.cleaning.sparing import replace

if TYPE_CHECKING:
    from idiolect.config.schema import Cleaning

LINE_END = r"\r+\n?"


def _is_bot(settings: Cleaning) -> pl.Expr:
    found = pl.lit(False)
    if settings["bot_names"]:
        names = "|".join(
            ".*".join(map(pl.escape_regex, name.split("*"))) for name in settings["bot_names"]
        )
        found |= pl.col("author").str.contains(f"^(?:{names})$")
    if settings["bot_phrases"]:
        phrases = "|".join(map(pl.escape_regex, settings["bot_phrases"]))
        found |= pl.col("text").str.contains(rf"(?i)(?:{phrases})(?:[^a-z]|$)")
    return found


def tidy(texts: pl.Series) -> pl.Series:
    """What goes from any text, whatever its source."""
    texts = replace(strip_urls(replace(texts, LINE_END, "\n")), "\u00a0", " ")
    return replace(texts, "[\u200b\ufeff\0]", "").str.strip_chars()


def clean_texts(records: pl.DataFrame, markup: str, settings: Cleaning) -> pl.DataFrame:
    """`markup` names the module here that knows the source's conventions."""
    records = records.with_columns(text=replace(records["text"], LINE_END, "\n"))
    texts = tidy(import_module(f"idiolect.corpus.cleaning.{markup}").clean(records))
    # Bots are sought after quotations are gone: people quote them.
    return records.with_columns(text=texts).with_columns(
        dropped=pl.coalesce(
            "dropped",
            pl.when(_is_bot(settings))
            .then(pl.lit(steps.BOTS))
            .when(pl.col("text") == "")
            .then(pl.lit(steps.NOTHING_OWN)),
        )
    )
