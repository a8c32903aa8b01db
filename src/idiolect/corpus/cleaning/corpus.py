"""From records to the cleaned corpus: all of each author's own writing, once."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from idiolect.corpus import steps
from idiolect.corpus.cleaning.texts import clean_texts
from idiolect.corpus.database import SAME_CONTENT, Limits, workspace
from idiolect.corpus.funnel import Funnel
from idiolect.corpus.schema import CORPUS
from idiolect.progress import progress

if TYPE_CHECKING:
    from idiolect.settings import Cleaning

BATCH_ROWS = 100_000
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
CUT_SIGNATURES = r"""
CREATE VIEW unsigned AS
SELECT * EXCLUDE (text, lines, own, last_own), coalesce(last_own < len(own), false) AS signed,
       CASE WHEN last_own < len(own) THEN rtrim(array_to_string(own[:last_own], chr(10)))
            ELSE text END AS text
FROM (
    SELECT *, list_max(list_transform(own, lambda line, position:
        CASE WHEN trim(line) <> '' AND NOT list_contains(lines, trim(line)) THEN position
             ELSE 1 END)) AS last_own
    FROM (
        SELECT *, CASE WHEN lines IS NOT NULL THEN string_split(text, chr(10)) END AS own
        FROM staged LEFT JOIN signatures USING (author) WHERE dropped IS NULL
    )
)
"""
# An author's first copy stays, unless someone else posted the text too: then nothing says who
# wrote it.
FIND_REPEATS = f"""
CREATE TABLE repeats AS
WITH copies AS (SELECT text_id, author, time, {SAME_CONTENT} AS content FROM unsigned)
SELECT text_id, CASE
    WHEN row_number() OVER (PARTITION BY content, author ORDER BY time NULLS LAST, text_id) > 1
        THEN $own
    WHEN min(author) OVER same <> max(author) OVER same THEN $shared
END AS reason
FROM copies WINDOW same AS (PARTITION BY content) QUALIFY reason IS NOT NULL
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


def _stage(records: Sequence[Path], scratch: Path, markup: str, settings: Cleaning) -> list[str]:
    files = [pq.ParquetFile(path) for path in records]
    staged, done = [], 0
    with progress("Cleaning", "texts", sum(file.metadata.num_rows for file in files)) as counter:
        for batch in (batch for file in files for batch in file.iter_batches(BATCH_ROWS)):
            frame = pl.DataFrame(batch)
            staged.append(str(scratch / f"{done}.parquet"))
            cleaned = clean_texts(frame, markup, settings).with_columns(
                text_id=pl.int_range(done, done + frame.height),
                changed=pl.col("text") != frame["text"].str.strip_chars(),
            )
            cleaned.write_parquet(staged[-1], compression="lz4")
            done += frame.height
            counter.update(frame.height)
    return staged


def _count(database: DuckDBPyConnection) -> Funnel:
    arguments = {"drops": list(steps.DROPS), "end": len(steps.DROPS) + 1}
    fates = database.execute(COUNT_STEPS, arguments).fetchall()
    ((changed,),) = database.sql("SELECT count(*) FROM unsigned WHERE changed OR signed").fetchall()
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
        database.read_parquet(_stage(records, scratch, markup, settings)).create_view("staged")
        # No count reaches NULL, so `signature_repeats: null` finds none.
        arguments = {"lines": SIGNATURE_LINES, "repeats": settings["signature_repeats"]}
        database.execute(FIND_SIGNATURES, arguments)
        database.execute(CUT_SIGNATURES)
        database.execute(FIND_REPEATS, {"own": steps.OWN_REPEATS, "shared": steps.SHARED_REPEATS})
        kept = database.sql("FROM unsigned ANTI JOIN repeats USING (text_id) ORDER BY text_id")
        kept.select(*CORPUS.names).to_parquet(str(output), compression="zstd")
        return _count(database)
