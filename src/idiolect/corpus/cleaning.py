"""From records to the cleaned corpus: what each author wrote, once."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from idiolect.corpus.authors import author_labels
from idiolect.corpus.database import Limits, content_keys, workspace
from idiolect.corpus.decoding import CP1252
from idiolect.corpus.formats import load_format
from idiolect.corpus.funnel import (
    BOTS,
    DROPS,
    NOTHING_OWN,
    OWN_REPEATS,
    RARE_DROPS,
    READ,
    SHARED_REPEATS,
    Funnel,
)
from idiolect.corpus.markup import change_where, replace, strip_urls
from idiolect.corpus.records import conform
from idiolect.corpus.schema import CORPUS, write_tables
from idiolect.corpus.words import CONTROLS
from idiolect.progress import progress

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from idiolect.config.schema import Cleaning

LINE_END = r"\r+\n?"
# These control codes are quotation marks and dashes of cp1252 that were once read as Latin-1.
MISREAD = {chr(code): CP1252[code] for code in range(0x80, 0xA0)}
UNSEEN = rf"{CONTROLS}|[\x0b\x0c\u00a0\u200b]"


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
    texts = strip_urls(replace(texts, LINE_END, "\n"))
    # Arrow rules out plain ASCII several times faster than the pattern does.
    unusual = ~pl.Series(pc.ascii_is_printable(texts.to_arrow()))  # type: ignore[attr-defined]
    return change_where(texts, unusual, _visible).str.strip_chars()


def _visible(texts: pl.Series) -> pl.Series:
    def mend(found: pl.Series) -> pl.Series:
        spaced = found.str.replace_all("\u00a0", " ").str.replace_all(r"[\x0b\x0c]", "\n")
        return spaced.str.replace_many(MISREAD).str.replace_all(f"{CONTROLS}|\u200b", "")

    return change_where(texts, UNSEEN, mend)


def clean_texts(records: pl.DataFrame, source_format: str, settings: Cleaning) -> pl.DataFrame:
    records = records.with_columns(text=replace(records["text"], LINE_END, "\n"))
    texts = tidy(load_format(source_format).clean(records))
    # Bots are sought after quotations are gone: people quote them.
    return records.with_columns(text=texts).with_columns(
        dropped=pl.coalesce(
            "dropped",
            pl.when(_is_bot(settings))
            .then(pl.lit(BOTS))
            .when(pl.col("text") == "")
            .then(pl.lit(NOTHING_OWN)),
        )
    )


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
    SELECT text_id, rtrim(array_to_string(text_lines[:last_kept], chr(10))) AS unsigned FROM (
        SELECT *, list_max(list_transform(text_lines, lambda line, position:
            CASE WHEN trim(line) <> '' AND NOT list_contains(lines, trim(line)) THEN position
                 ELSE 1 END)) AS last_kept
        FROM (
            SELECT text_id, lines, string_split(text, chr(10)) AS text_lines
            FROM staged JOIN signatures USING (author)
            WHERE dropped IS NULL AND contains(text, chr(10))
        )
    ) WHERE last_kept < len(text_lines)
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
        THEN $repeated
    WHEN min(author) OVER same <> max(author) OVER same THEN $shared
END AS reason
FROM copies WHERE content IN (SELECT content FROM copies GROUP BY content HAVING count(*) > 1)
WINDOW same AS (PARTITION BY content) QUALIFY reason IS NOT NULL
"""
# A record is in the corpus until the step that drops it; an author, until their last one goes.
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


def _labels(records: Sequence[Path]) -> pl.DataFrame:
    """Names and ids come together only here, since an author may be in several sources."""
    frames = (
        pl.read_parquet(path, columns=["author_id", "author"], glob=False).drop_nulls("author_id")
        for path in records
        if _has_ids(path)
    )
    labels = author_labels(row for frame in frames for row in frame.iter_rows())
    return pl.DataFrame(
        [[*labels], [*labels.values()]], {"id": pl.String, "label": pl.String}, orient="col"
    )


def _has_ids(records: Path) -> bool:
    if "author_id" not in pq.read_schema(records).names:
        return False
    return bool(pl.read_parquet(records, columns=["author_id"], glob=False).count().item())


def _stage(
    records: Sequence[Path], scratch: Path, source_format: str, settings: Cleaning, threads: int
) -> list[str]:
    """One file for each group of rows, in order."""
    groups, total, labels = [], 0, _labels(records)
    for path in records:
        metadata = pq.read_metadata(path)
        for number in range(metadata.num_row_groups if metadata.num_rows else 0):
            groups.append((path, number, total))
            total += metadata.row_group(number).num_rows

    def stage(group: tuple[Path, int, int]) -> tuple[str, int]:
        path, number, first_id = group
        frame = conform(pl.DataFrame(pq.ParquetFile(path).read_row_group(number)))
        cleaned = clean_texts(frame, source_format, settings).with_columns(
            text_id=pl.int_range(first_id, first_id + frame.height),
            changed=pl.col("text") != frame["text"].str.strip_chars(),
        )
        if labels.height:
            label = pl.col("author_id").replace_strict(labels["id"], labels["label"], default=None)
            cleaned = cleaned.with_columns(author=pl.coalesce(label, "author"))
        keys = content_keys(cleaned["text"].fill_null("").to_arrow())
        cleaned = cleaned.with_columns(content=pl.Series(keys))
        staged = str(scratch / f"{first_id}.{number}.parquet")
        table = cleaned.select(*CORPUS.names, "dropped", "changed", "content").to_arrow()
        pq.write_table(
            table, staged, compression="none", use_dictionary=False, write_statistics=False
        )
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
        in_file = pl.col("text_id").is_between(frame["text_id"].min(), frame["text_id"].max())
        return (
            frame.filter(pl.col("dropped").is_null())
            .join(repeats.filter(in_file), "text_id", "anti", maintain_order="left")
            .join(cuts.filter(in_file), "text_id", "left", maintain_order="left")
            .with_columns(pl.col("text").str.slice(0, pl.col("characters")))
            .select(CORPUS.names)
            .to_arrow()
            .cast(CORPUS)
        )

    write_tables(map(kept, staged), output, CORPUS)


def _count(database: DuckDBPyConnection) -> Funnel:
    arguments = {"drops": list(DROPS), "end": len(DROPS) + 1}
    fates = database.execute(COUNT_STEPS, arguments).fetchall()
    ((changed,),) = database.sql(COUNT_CHANGED).fetchall()
    funnel = Funnel()
    for position, step in enumerate([READ, *DROPS]):
        texts, authors = (
            sum(count for kind, fate, count in fates if kind == wanted and fate > position)
            for wanted in ("texts", "authors")
        )
        if step in RARE_DROPS and texts == funnel.rows[-1]["texts"]:
            continue
        funnel.add(step, texts, authors, changed if step == NOTHING_OWN else 0)
    return funnel


def clean_corpus(
    records: Sequence[Path], output: Path, source_format: str, settings: Cleaning, limits: Limits
) -> Funnel:
    """A text's id is its record's position in the sources."""
    with workspace(output, limits) as (database, scratch):
        staged = _stage(records, scratch, source_format, settings, limits.threads)
        database.read_parquet(staged).create_view("staged")
        # No count reaches NULL, so `signature_repeats: null` finds none.
        arguments = {"lines": SIGNATURE_LINES, "repeats": settings["signature_repeats"]}
        database.execute(FIND_SIGNATURES, arguments)
        database.execute(FIND_CUTS)
        database.execute(FIND_REPEATS, {"repeated": OWN_REPEATS, "shared": SHARED_REPEATS})
        _write(database, staged, output)
        return _count(database)
