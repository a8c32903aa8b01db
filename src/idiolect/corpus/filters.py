"""From the cleaned corpus to the eligible one: the texts and authors that pairs are drawn from."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from idiolect.corpus.database import Limits, lot, workspace
from idiolect.corpus.funnel import Funnel
from idiolect.corpus.reshaping import cut, join, reshape

if TYPE_CHECKING:
    from idiolect.config.schema import Filters

FEWEST_AUTHORS = 6  # two in each split


def _conditions(
    settings: Filters, has_domains: bool, seed: int
) -> Iterator[tuple[str, str | None]]:
    """Each step's name and what a text must meet to pass it, in order."""
    of_author, in_domain = "PARTITION BY author", "PARTITION BY author, domain"
    domain_rank = f"dense_rank() OVER ({of_author} ORDER BY {lot(seed, 'author', 'domain')})"
    text_rank = f"row_number() OVER ({in_domain} ORDER BY {lot(seed, 'text_id')})"
    domains = f"count(DISTINCT domain) OVER ({of_author})"
    conditions = {
        "min_texts_per_domain": f"count(*) OVER ({in_domain}) >=",
        "min_domains": f"greatest({domains}, 1) >=" if has_domains else None,
        "max_domains": f"{domain_rank} <=",
        "max_texts_per_domain": f"{text_rank} <=",
        "min_texts": f"count(*) OVER ({of_author}) >=",
        "max_authors": f"dense_rank() OVER (ORDER BY {lot(seed, 'author')}) <=",
    }
    for name, condition in conditions.items():
        limit = settings[name]  # type: ignore[literal-required]
        if condition is None:
            yield f"filters.{name} (not applied: no domains)", None
        elif limit is not None:
            yield f"filters.{name} = {limit}", f"{condition} {limit:d}"


def filter_corpus(
    cleaned: Path, output: Path, funnel: Funnel, settings: Filters, seed: int, limits: Limits
) -> None:
    """Adds its steps to `funnel`. A word is a run of characters between spaces."""
    with workspace(output, limits) as (database, scratch):

        def keep(step: str, query: str, *arguments: str) -> None:
            database.execute(f"CREATE OR REPLACE TABLE kept AS {query}", arguments)
            counts = database.sql("SELECT count(*), count(DISTINCT author) FROM kept").fetchall()
            funnel.add(step, *counts[0])

        database.read_parquet(str(cleaned)).create_view("cleaned")
        for name, change, words in [
            ("window_words", cut, settings["window_words"]),
            ("join_short", join, settings["join_short"] and settings["min_words"]),
        ]:
            if words:
                reshape(database, change, words, scratch / f"{name}.parquet")
                counts = database.sql("SELECT count(*), count(DISTINCT author) FROM cleaned")
                ((texts, authors),) = counts.fetchall()
                funnel.add(f"filters.{name} = {words} words", texts, authors, reshaped=True)
        ((has_domains,),) = database.sql("SELECT count(domain) > 0 FROM cleaned").fetchall()
        keep(
            f"filters.min_words = {settings['min_words']}",
            "SELECT text_id, author, domain FROM cleaned WHERE regexp_matches(text, ?)",
            rf"^\s*(?:\S+\s+){{{settings['min_words'] - 1}}}\S",
        )
        for step, condition in _conditions(settings, has_domains, seed):
            keep(step, f"FROM kept QUALIFY {condition}" if condition else "FROM kept")
        funnel.require_authors(FEWEST_AUTHORS, "to split the corpus")
        eligible = database.sql("FROM cleaned SEMI JOIN kept USING (text_id) ORDER BY text_id")
        eligible.to_parquet(str(output), compression="zstd")
