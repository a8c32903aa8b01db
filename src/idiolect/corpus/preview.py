"""Letting a corpus's owner see how it was read: examples, warnings, and the texts as CSV."""

import csv
import os
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from idiolect.corpus.cleaning import LINE_END
from idiolect.corpus.formulas import inert
from idiolect.corpus.markup import CLOSE_ASIDE, OPEN_ASIDE
from idiolect.files import atomically

EXAMPLES, TEXTS_TO_CHOOSE_FROM, SHOWN_CHARACTERS, LEAD_CHARACTERS = 3, 1000, 160, 40
NEARLY_ALL = 0.9
EXPORTED = ["author", "domain", "time", "text"]


@dataclass(frozen=True)
class Example:
    author: str
    before: str
    after: str


def _example(author: str, before: str, after: str) -> Example:
    """From shortly before the first difference."""
    before = before.replace(OPEN_ASIDE, "[").replace(CLOSE_ASIDE, "]")
    same = 0 if before == after else len(os.path.commonprefix([before, after]))
    start = same - LEAD_CHARACTERS if same > SHOWN_CHARACTERS - LEAD_CHARACTERS else 0
    end = start + SHOWN_CHARACTERS
    shown = (
        "…" * bool(start) + text[start:end] + "…" * (len(text) > end) for text in (before, after)
    )
    return Example(author, *shown)


def examples(records: Path, cleaned: Path) -> list[Example]:
    """A few of the first texts: if possible, ones that cleaning changed, by different authors."""
    after = pl.read_parquet(cleaned, n_rows=TEXTS_TO_CHOOSE_FROM, glob=False)
    with_usual_line_ends = pl.col("text").str.replace_all(LINE_END, "\n").str.strip_chars()
    before = (
        pl.scan_parquet(records, glob=False, row_index_name="text_id")
        .head(after["text_id"][-1] + 1 if after.height else 0)
        .select(pl.col("text_id").cast(pl.Int64), before=with_usual_line_ends)
    )
    chosen = (
        after.join(before.collect(), "text_id", maintain_order="left")
        .sort(pl.col("before") == pl.col("text"), ~pl.col("author").is_first_distinct(), "text_id")
        .head(EXAMPLES)
    )
    return [_example(*row) for row in chosen.select("author", "before", "text").rows()]


def author_warnings(cleaned: Path) -> list[str]:
    """Both are what a wrong author column looks like."""
    counts = pl.read_parquet(cleaned, columns=["author"], glob=False)["author"].value_counts(
        sort=True
    )
    texts, advice = int(counts["count"].sum()), "Check that the authors were read rightly."
    if texts < 2:
        return []
    if (most := counts["count"][0]) >= NEARLY_ALL * texts:
        return [f"One author, {counts['author'][0]}, has {most:,} of the {texts:,} texts. {advice}"]
    if (single := (counts["count"] == 1).sum()) >= NEARLY_ALL * counts.height:
        return [f"{single:,} of the {counts.height:,} authors have only one text. {advice}"]
    return []


def export_texts(cleaned: Path, output: Path) -> None:
    with atomically(output) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
        file.write(",".join(EXPORTED) + "\n")
        for batch in pq.ParquetFile(cleaned).iter_batches(1000, columns=EXPORTED):
            for author, domain, time, text in pl.DataFrame(batch).iter_rows():
                when = time.isoformat(timespec="seconds") if time else ""
                table.writerow([inert(cell or "") for cell in (author, domain, when, text)])
