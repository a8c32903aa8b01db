"""From the cleaned corpus to the authors and texts that fingerprints are made of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from idiolect.corpus.database import Limits, lot, workspace
from idiolect.corpus.funnel import Funnel

CAPITALISED, LOWER_CASE = r"\b\p{Lu}\p{Ll}\w*", r"\b\p{Ll}\w*"
SENTENCE_OPENING = r"(?:^|[.!?:\n])\W*\w+"
HOST = r"(?:[\w-]+\.)+(?:com|org|net|edu|gov|info|io|ly|co|us|uk|ca|de|fr|gr|au)\b(?:/\S*)?"
ADDRESS_OR_TAG = rf" ?(?:[\w.+-]+@[\w.-]*\w|#\w+|\b{HOST})"


def _count(texts: pl.Series, pattern: str) -> dict[str, int]:
    words = (
        texts.str.extract_all(pattern).explode(empty_as_null=False).drop_nulls().str.to_lowercase()
    )
    return dict(words.value_counts().rows())


def find_names(batches: Iterable[pl.Series]) -> list[str]:
    """The words that have a capital within a sentence at least as often as they lack one.

    Names tell whom an author knows, and not how she writes. Any script with two cases will do.
    """
    capitalised, within, lower = set[str](), Counter[str](), Counter[str]()
    for texts in batches:
        capitalised.update(_count(texts, CAPITALISED))
        within.update(_count(texts.str.replace_all(SENTENCE_OPENING, " "), CAPITALISED))
        lower.update(_count(texts, LOWER_CASE))
    return sorted(word for word in capitalised if within[word] >= lower[word])


def without_names(texts: pl.Expr, names: list[str]) -> pl.Expr:
    """A name goes in whatever case it is written, with the space before it."""
    pieces = texts.str.replace_all(ADDRESS_OR_TAG, "").str.extract_all(r" ?\w+|\W")
    word = pl.element().str.strip_prefix(" ").str.to_lowercase()
    return pieces.list.eval(pl.element().filter(~word.is_in(names))).list.join("")


TEXTS_PER_GROUP = 20_000
MENTIONS = r"(^|[^\pL\pN_])(?:@[\pL\pN_]+ ?)+"  # not the middle of a mail address
WITHOUT_MENTIONS = (
    rf"* REPLACE (trim(regexp_replace(nfc_normalize(text), '{MENTIONS}', '\1', 'g')) AS text)"
)


def _choose(database: DuckDBPyConnection, settings: Mapping[str, Any], seed: int) -> Funnel:
    """Makes the table `authors`, with the held-out ones first, and `kept` of their text ids."""
    funnel = Funnel()

    def keep(step: str, query: str) -> None:
        database.execute(f"CREATE OR REPLACE TABLE kept AS {query}")
        counts = database.sql("SELECT count(*), count(DISTINCT author) FROM kept").fetchall()
        funnel.add(step, *counts[0])

    keep(
        "cleaned",
        "SELECT text_id, author, content(text) AS content, text = '' AS void FROM written",
    )
    keep("only @mentions", "FROM kept WHERE NOT void")
    first = "row_number() OVER (PARTITION BY author, content ORDER BY text_id) = 1"
    keep("repeated but for @mentions", f"FROM kept QUALIFY {first}")
    enough = f"count(*) OVER (PARTITION BY author) >= {settings['min_texts']:d}"
    keep(f"population.min_texts = {settings['min_texts']}", f"FROM kept QUALIFY {enough}")
    held_out = "coalesce(split, 'test') = 'test'"  # no model has seen an author outside the splits
    if settings["held_out"] == "dev":
        held_out = "split = 'dev'"
        keep(
            "population.held_out = dev",
            "FROM kept SEMI JOIN (FROM splits WHERE split <> 'test') USING (author)",
        )
    database.execute(f"""
        CREATE TABLE authors AS
        SELECT row_number() OVER (ORDER BY held_out DESC, {lot(seed, "author")}) - 1 AS number, *
        FROM (
            SELECT author, count(*) AS texts, {held_out} AS held_out
            FROM kept LEFT JOIN splits USING (author) GROUP BY author, split
        ) ORDER BY number LIMIT {settings["max_authors"]:d}
    """)
    step = f"population.max_authors = {settings['max_authors']}"
    keep(step, "FROM kept SEMI JOIN authors USING (author)")
    return funnel


def collect_writing(
    cleaned: Path,
    splits: Path,
    texts: Path,
    authors: Path,
    settings: Mapping[str, Any],
    seed: int,
    threads: int,
    memory_mb: int,
) -> list[dict[str, Any]]:
    """Texts are shuffled, or a model fitted in their order would match halves by position."""
    with workspace(texts, Limits(threads, memory_mb)) as (database, scratch):
        database.read_parquet(str(splits)).create_view("splits")
        database.read_parquet(str(cleaned)).select(WITHOUT_MENTIONS).create_view("written")
        funnel = _choose(database, settings, seed)
        database.sql("FROM authors ORDER BY number").to_parquet(str(authors))
        shuffled = str(scratch / "shuffled.parquet")
        database.sql(f"""
            SELECT text_id, number AS author, time, text,
                   held_out AND number < {settings["reported_authors"]:d} AS reported
            FROM written SEMI JOIN kept USING (text_id) JOIN authors USING (author)
            ORDER BY {lot(seed, "text_id")}
        """).to_parquet(shuffled)

        file = pq.ParquetFile(shuffled)
        names = find_names(
            pl.DataFrame(batch).filter("reported")["text"]
            for batch in file.iter_batches(TEXTS_PER_GROUP)
        )

        def finished(frame: pl.DataFrame) -> pl.DataFrame:
            nameless = without_names(pl.when("reported").then("text"), names)
            return frame.with_columns(nameless=nameless).drop("reported")

        schema = finished(pl.DataFrame(file.schema_arrow.empty_table())).to_arrow().schema
        with pq.ParquetWriter(texts, schema, compression="zstd") as writer:
            for batch in file.iter_batches(TEXTS_PER_GROUP):
                writer.write_table(finished(pl.DataFrame(batch)).to_arrow())
    return funnel.rows
