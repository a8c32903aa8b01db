"""The documents that are explored, with an account of each text that is not among them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.errors import IdiolectError
from idiolect.evaluation.sides import Side
from idiolect.exploration.documents import (
    FEWEST_EACH,
    in_documents,
    joined,
    lengths_to_join_by,
    sample_size,
    selection,
)
from idiolect.exploration.vocabulary import Numbered, commonest

MOST_WORDS = 2000
BEYOND_LIMIT = "beyond --max-documents"
WORDLESS = "without a word"


@dataclass(frozen=True)
class Collection:
    documents: pd.DataFrame  # author, title, texts and words, by author
    sides: list[list[str]]  # each document's texts
    questioned: Mapping[str, Side]
    words: list[str]  # the commonest, in order
    frequencies: NDArray[np.float64]  # of those, in the documents and then the questioned texts
    names: set[str]  # the words that nearly always have a capital
    account: dict[str, Any]

    @property
    def known(self) -> dict[str, list[str]]:
        rows = self.documents.groupby("author").indices
        return {author: [" ".join(self.sides[row]) for row in rows[author]] for author in rows}


def _selected(texts: pd.DataFrame, most: int) -> pd.DataFrame:
    authors = texts.groupby("number")["author"].first()
    enough = authors[authors.groupby(authors).transform("size") >= FEWEST_EACH]
    if len(authors) > most and len(enough) >= most // 2 and enough.nunique() > 1:
        # Every candidate is compared on as little text as the poorest has, which takes far longer.
        authors = enough
    chosen = texts[texts["number"].isin(authors.index[selection(authors, most)])]
    return chosen.sort_values("number", kind="stable", ignore_index=True)


def _require_two_authors(texts: pd.DataFrame, left_out: Mapping[str, int]) -> None:
    if texts["author"].nunique() < 2:
        reasons = " and ".join(f"{why} ({count:,})" for why, count in left_out.items() if count)
        raise IdiolectError(
            f"Fewer than 2 authors are left to compare, after leaving out the texts that are "
            f"{reasons}. Add texts by more authors."
        )


def collect(
    corpus: pd.DataFrame,
    questioned: Mapping[str, Side],
    prepared: Callable[[list[str]], list[str]],
    sample_words: int | None,
    most_documents: int,
) -> Collection:
    """`corpus` is a cleaned one. Without `sample_words`, it decides whether to join texts."""
    every = in_documents(corpus.assign(words=lengths_to_join_by(corpus["text"], sample_words)))
    sample_words = sample_size(every) if sample_words is None else sample_words
    every = joined(every, sample_words) if sample_words else every
    chosen = _selected(every, most_documents)
    texts, sides = prepared(chosen["text"].tolist()), [*questioned.values()]
    numbered = Numbered.of([*texts, *(text for side in sides for text in side)])
    lengths = pd.Series(np.diff(numbered.starts)[: len(texts)])
    wordless = lengths.groupby(chosen["number"]).transform("sum") == 0
    left_out = {BEYOND_LIMIT: len(every) - len(chosen), WORDLESS: int(wordless.sum())}
    _require_two_authors(kept := chosen[~wordless], left_out)

    by_document = kept.reset_index(names="row").groupby("number")
    documents = by_document.agg(
        author=("author", "first"),
        title=("title", "first"),
        texts=("row", "size"),
    ).reset_index(drop=True)
    # The documents, the questioned texts, and a last group for what was left out.
    known, rows = len(documents), len(documents) + len(sides)
    groups = np.full(len(numbered.starts) - 1, rows)
    groups[kept.index] = by_document.ngroup()
    groups[len(texts) :] = np.repeat(np.arange(known, rows), [*map(len, sides)])
    counts = numbered.counts(groups)[:rows]
    words = counts.sum(axis=1)
    if wordless_texts := [*compress(questioned, words[known:] == 0)]:
        raise IdiolectError(f"{wordless_texts[0]} holds no word.")
    return Collection(
        documents.assign(words=words[:known]),
        [[texts[row] for row in part] for part in by_document["row"].agg(list)],
        questioned,
        *commonest(counts, numbered.vocabulary, known, MOST_WORDS),
        numbered.names,
        account={
            "texts": len(every),
            "authors": every["author"].nunique(),
            "documents": every["number"].nunique(),
            "sample_words": sample_words,
            "texts_left_out": {why: count for why, count in left_out.items() if count},
            "texts_used": len(kept),
            "authors_used": kept["author"].nunique(),
            "documents_used": known,
        },
    )
