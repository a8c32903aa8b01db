"""What a corpus is like, and what its source says of its authors: enough to show it to its
owner, and to choose settings for it."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pandas as pd

from idiolect.corpus.archives import Members
from idiolect.corpus.columns import column_key
from idiolect.corpus.formats import load_format
from idiolect.corpus.words import CONTROLS, COUNTED, NOT_BY_SPACES, WORD

ENGLISH_SHARE, SAMPLE = 0.25, 500  # of function words, which make up half of English prose
MOST_VALUES, FEWEST_AUTHORS = 30, 4
COUNTS = f"""
SELECT count(*), count(DISTINCT author), count(DISTINCT domain), coalesce(sum(words), 0),
       coalesce(median(words), 0)::INT, count(time), min(time)::DATE::TEXT, max(time)::DATE::TEXT
FROM (
    SELECT *, CASE WHEN regexp_matches(text, '{NOT_BY_SPACES}')
                   THEN len(regexp_extract_all(text, '{COUNTED}'))
                   ELSE len(regexp_extract_all(text, '\\S+')) END AS words
    FROM texts
)
"""
SOME_AUTHORS = "SELECT author FROM texts GROUP BY author ORDER BY count(*) DESC, author LIMIT 3"
SOME_TEXTS = f"SELECT text[:2000] FROM texts ORDER BY hash(text_id) LIMIT {SAMPLE}"


@dataclass(frozen=True)
class Survey:
    texts: int
    authors: int
    domains: int
    words: int
    median_words: int
    dated: int
    first: str | None
    last: str | None
    some_authors: list[str]
    english: bool
    attributes: dict[str, str | None]  # each with why it cannot be probed, if it cannot


def read_attributes(
    sources: Sequence[Path],
    attribute: str | None,
    source_format: str,
    include: Sequence[str] = (),
    **options: object,
) -> pd.DataFrame:
    """One attribute of the authors, or all, as a side table that training never reads.

    At most two of an author's values are kept, which is enough to show that they vary.
    """
    members, wanted = Members(sources, include), attribute and column_key(attribute)
    read = getattr(load_format(source_format), "attributes", None)
    found: dict[tuple[str, str], set[str]] = {}
    with members.reporting_damage():
        for name, author, value in filter(all, read(members, wanted, **options) if read else ()):
            if wanted in (None, name) and len(kept := found.setdefault((name, author), set())) < 2:
                kept.add(unicodedata.normalize("NFC", re.sub(CONTROLS, "", value)))
    rows = sorted((*key, value) for key, values in found.items() for value in values)
    return pd.DataFrame(rows, columns=["attribute", "author", "value"], dtype=str)


def _unfit(values: pd.DataFrame) -> str | None:
    single = values.drop_duplicates("author", keep=False)["value"]
    if 2 * len(single) < values["author"].nunique():
        return "it varies within most authors"
    if pd.to_numeric(single, errors="coerce").notna().all() and single.nunique() > 2:
        return None
    if (groups := single.value_counts()).size > max(MOST_VALUES, len(single) / FEWEST_AUTHORS):
        return "it has too many values"
    few = (groups >= FEWEST_AUTHORS).sum() < 2
    return f"fewer than 2 of its values have {FEWEST_AUTHORS} authors" if few else None


def survey(cleaned: Path, attributes: pd.DataFrame, function_words: Collection[str]) -> Survey:
    with duckdb.connect() as database:
        database.execute("PRAGMA disable_progress_bar")  # `SET` fails in a notebook
        database.read_parquet(str(cleaned)).create_view("texts")
        (counts,) = database.sql(COUNTS).fetchall()
        authors, texts = (
            [value for (value,) in database.sql(query).fetchall()]
            for query in (SOME_AUTHORS, SOME_TEXTS)
        )
    words, common = WORD.findall(" ".join(texts).lower()), set(function_words)
    english = sum(word in common for word in words) > ENGLISH_SHARE * len(words)
    unfit = {str(name): _unfit(values) for name, values in attributes.groupby("attribute")}
    return Survey(*counts, some_authors=authors, english=english, attributes=unfit)  # type: ignore[misc]
