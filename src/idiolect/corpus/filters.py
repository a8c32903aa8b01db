"""From the cleaned corpus to the eligible one: the texts and authors that pairs are drawn from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from idiolect.corpus.database import Limits, lot, workspace
from idiolect.corpus.funnel import Funnel
from idiolect.corpus.schema import CORPUS
from idiolect.corpus.words import COUNTED, NOT_BY_SPACES, count_words, in_windows

if TYPE_CHECKING:
    from idiolect.config.schema import Filters

TEXTS_PER_GROUP = 20_000
Text = dict[str, Any]
Step = Callable[[Iterable[Text], int], Iterator[Text]]


def cut(texts: Iterable[Text], words: int) -> Iterator[Text]:
    """Into equal windows of at least `words`. They share a document, and so never make a pair."""
    for text in texts:
        document = text["document"] or f"text {text['text_id']}"
        for window in in_windows(text["text"], words):
            yield text | {"text": window, "document": document}


def join(texts: Iterable[Text], words: int) -> Iterator[Text]:
    """Consecutive short texts of one author, domain, thread and item, each on its own line."""

    def joined(run: list[Text]) -> Text:
        return run[0] | {"text": "\n".join(text["text"] for text in run)}

    for _, group in groupby(texts, itemgetter("author", "domain", "thread", "item")):
        run, length = [], 0
        for text in group:
            if (size := count_words(text["text"])) >= words:
                yield text
                continue
            run.append(text)
            if (length := length + size) >= words:
                yield joined(run)
                run, length = [], 0
        if run:
            yield joined(run)


def reshape(database: DuckDBPyConnection, step: Step, words: int, output: Path) -> None:
    """Applies `cut` or `join` to the view `cleaned`, which then shows the result, numbered anew."""
    ordered = database.sql("FROM cleaned ORDER BY author, domain, thread, item, time, text_id")
    batches = ordered.to_arrow_reader(TEXTS_PER_GROUP)
    texts = enumerate(step((text for batch in batches for text in batch.to_pylist()), words))
    with pq.ParquetWriter(output, CORPUS) as writer:
        while group := [text | {"text_id": id_} for id_, text in islice(texts, TEXTS_PER_GROUP)]:
            writer.write_table(pa.Table.from_pylist(group, CORPUS))
    database.read_parquet(str(output)).create_view("cleaned")


FEWEST_AUTHORS = 6  # two in each split
# Counting every word is slow, and only needed where a script has no spaces.
LONG_ENOUGH = """
SELECT text_id, author, domain FROM cleaned WHERE CASE
    WHEN regexp_matches(text, ?) THEN true
    WHEN strlen(text) = length(text) OR NOT regexp_matches(text, ?) THEN false
    ELSE len(regexp_extract_all(text, ?)) >= ?
END
"""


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
    """Adds its steps to `funnel`. Words are those that `count_words` counts."""
    with workspace(output, limits) as (database, scratch):

        def keep(step: str, query: str, *arguments: object) -> None:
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
            LONG_ENOUGH,
            rf"^\s*(?:\S+\s+){{{settings['min_words'] - 1}}}\S",
            NOT_BY_SPACES,
            COUNTED,
            settings["min_words"],
        )
        for step, condition in _conditions(settings, has_domains, seed):
            keep(step, f"FROM kept QUALIFY {condition}" if condition else "FROM kept")
        funnel.require_authors(FEWEST_AUTHORS, "to split the corpus")
        eligible = database.sql("FROM cleaned SEMI JOIN kept USING (text_id) ORDER BY text_id")
        eligible.to_parquet(str(output), compression="zstd")
