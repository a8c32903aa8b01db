"""From records to the cleaned corpus: all of each author's own writing, once."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from idiolect.corpus import steps
from idiolect.corpus.cleaning.texts import clean_texts
from idiolect.corpus.database import Limits, content_keys, workspace
from idiolect.corpus.funnel import Funnel
from idiolect.corpus.schema import CORPUS
from idiolect.corpus.storing import write_tables
from idiolect.progress import progress

if TYPE_CHECKING:
    from idiolect.config.schema import Cleaning

SIGNATURE_LINES = 20

# Lines that an author puts near the end of several different texts.
FIND_SIGNATURES = r"""
CREATE TABLE signatures AS
SELECT author, list(line) AS lines FROM (
    SELECT author, line FROM (
        SELECT author, hash(text) AS version,
               trim(unnest(string_split(text, chr(10))[2:][-$lines:])) AS line
        FROM staged WHERE dropped IS NULL AND contains(text, chr(10))
    ) WHERE line <> '' GROUP BY ALL HAVING count(DISTINCT version) >= $repeats
) GROUP BY author
"""
# Only a run of them at the very end goes, and never a text's first line.
FIND_CUTS = r"""
CREATE TABLE cuts AS
SELECT text_id, length(unsigned) AS characters, content(unsigned) AS content FROM (
    SELECT text_id, rtrim(array_to_string(own[:last_own], chr(10))) AS unsigned FROM (
        SELECT *, list_max(list_transform(own, lambda line, position:
            CASE WHEN trim(line) <> '' AND NOT list_contains(lines, trim(line)) THEN position
                 ELSE 1 END)) AS last_own
        FROM (
            SELECT text_id, lines, string_split(text, chr(10)) AS own
            FROM staged JOIN signatures USING (author)
            WHERE dropped IS NULL AND contains(text, chr(10))
        )
    ) WHERE last_own < len(own)
)
"""
# An author's first copy stays, unless someone else posted the text too: then nothing says who
# wrote it.
FIND_REPEATS = """
CREATE TABLE repeats AS
WITH copies AS MATERIALIZED (
    SELECT text_id, author, time, coalesce(cuts.content, staged.content) AS content
    FROM staged LEFT JOIN cuts USING (text_id) WHERE dropped IS NULL
)
SELECT text_id, CASE
    WHEN row_number() OVER (PARTITION BY content, author ORDER BY time NULLS LAST, text_id) > 1
        THEN $own
    WHEN min(author) OVER same <> max(author) OVER same THEN $shared
END AS reason
FROM copies WHERE content IN (SELECT content FROM copies GROUP BY content HAVING count(*) > 1)
WINDOW same AS (PARTITION BY content) QUALIFY reason IS NOT NULL
"""
# A record is in the corpus until the step that drops it; an author, until her last record goes.
COUNT_STEPS = """
WITH fates AS (
    SELECT author, coalesce(list_position($drops, coalesce(dropped, reason)), $end) AS fate
    FROM staged LEFT JOIN repeats USING (text_id)
)
SELECT 'texts', fate, count(*) FROM fates GROUP BY fate
UNION ALL
SELECT 'authors', last, count(*)
FROM (SELECT max(fate) AS last FROM fates WHERE author IS NOT NULL GROUP BY author) GROUP BY last
"""
COUNT_CHANGED = """
SELECT count(*) FROM staged
WHERE dropped IS NULL AND (changed OR text_id IN (SELECT text_id FROM cuts))
"""


def _stage(
    records: Sequence[Path], scratch: Path, markup: str, settings: Cleaning, threads: int
) -> list[str]:
    """One file for each group of rows, in order."""
    groups, total = [], 0
    for path in records:
        metadata = pq.read_metadata(path)
        for number in range(metadata.num_row_groups if metadata.num_rows else 0):
            groups.append((path, number, total))
            total += metadata.row_group(number).num_rows

    def stage(group: tuple[Path, int, int]) -> tuple[str, int]:
        path, number, first_id = group
        frame = pl.DataFrame(pq.ParquetFile(path).read_row_group(number))
        cleaned = clean_texts(frame, markup, settings).with_columns(
            text_id=pl.int_range(first_id, first_id + frame.height),
            changed=pl.col("text") != frame["text"].str.strip_chars(),
        )
        keys = content_keys(cleaned["text"].fill_null("").to_arrow())
        cleaned = cleaned.with_columns(content=pl.Series(keys))
        staged = str(scratch / f"{first_id}.{number}.parquet")
        cleaned.write_parquet(staged, compression="uncompressed", statistics=False)
        return staged, frame.height

    files = []
    with progress("Cleaning", "texts", total) as counter, ThreadPoolExecutor(threads) as pool:
        for staged, rows in pool.map(stage, groups):
            files.append(staged)
            counter.update(rows)
    return files


def _write(database: DuckDBPyConnection, staged: list[str], output: Path) -> None:
    """File by file, which keeps the order without sorting the texts."""
    repeats = database.sql("SELECT text_id FROM repeats").pl()
    cuts = database.sql("SELECT text_id, characters FROM cuts").pl()

    def kept(path: str) -> pa.Table:
        frame = pl.read_parquet(path, glob=False)
        own = pl.col("text_id").is_between(frame["text_id"].min(), frame["text_id"].max())
        return (
            frame.filter(pl.col("dropped").is_null())
            .join(repeats.filter(own), "text_id", "anti", maintain_order="left")
            .join(cuts.filter(own), "text_id", "left", maintain_order="left")
            .with_columns(pl.col("text").str.slice(0, pl.col("characters")))
            .select(CORPUS.names)
            .to_arrow()
            .cast(CORPUS)
        )

    write_tables(map(kept, staged), output, CORPUS)


def _count(database: DuckDBPyConnection) -> Funnel:
    arguments = {"drops": list(steps.DROPS), "end": len(steps.DROPS) + 1}
    fates = database.execute(COUNT_STEPS, arguments).fetchall()
    ((changed,),) = database.sql(COUNT_CHANGED).fetchall()
    funnel = Funnel()
    for position, step in enumerate([steps.READ, *steps.DROPS]):
        texts, authors = (
            sum(count for kind, fate, count in fates if kind == wanted and fate > position)
            for wanted in ("texts", "authors")
        )
        funnel.add(step, texts, authors, changed if step == steps.NOTHING_OWN else 0)
    return funnel


def clean_corpus(
    records: Sequence[Path], output: Path, markup: str, settings: Cleaning, limits: Limits
) -> Funnel:
    """A text's id is its record's position in the sources."""
    with workspace(output, limits) as (database, scratch):
        staged = _stage(records, scratch, markup, settings, limits.threads)
        database.read_parquet(staged).create_view("staged")
        # No count reaches NULL, so `signature_repeats: null` finds none.
        arguments = {"lines": SIGNATURE_LINES, "repeats": settings["signature_repeats"]}
        database.execute(FIND_SIGNATURES, arguments)
        database.execute(FIND_CUTS)
        database.execute(FIND_REPEATS, {"own": steps.OWN_REPEATS, "shared": steps.SHARED_REPEATS})
        _write(database, staged, output)
        return _count(database)
