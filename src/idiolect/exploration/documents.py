"""What counts as one document, and which documents are used when there are too many."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.corpus.words import count_words
from idiolect.files import digest_of

SHORT_WORDS = 100  # below this, the frequencies of a document's words are mostly chance
SAMPLE_WORDS, SAMPLES_EACH = 1000, 10
FEWEST_EACH = 3  # where documents are selected, fewer authors are taken before fewer of these


def lengths_to_join_by(texts: pd.Series, sample_words: int | None) -> list[int]:
    """Each text's words. A book is counted only until it is clearly long, which saves seconds."""
    characters = 10 * max(sample_words or 0, SAMPLE_WORDS * SAMPLES_EACH)
    return [count_words(text[:characters]) for text in texts.tolist()]


def in_documents(texts: pd.DataFrame) -> pd.DataFrame:
    """The texts by author and time, each with the `number` and `title` of its document.

    An author's texts in one work, thread or file are one document, so that they are left out
    together. `volume` names a text's file or row within a work, and is otherwise the title.
    """
    ordered = texts.sort_values(["author", "time", "text_id"], ignore_index=True)
    work, numbered = ordered["work"], "text " + ordered["text_id"].astype(str)
    context = work.fillna(ordered["thread"]).fillna(ordered["document"])
    keys = [ordered["author"], context, ordered["text_id"].where(context.isna())]
    title = context.fillna(ordered["title"]).fillna(numbered)
    volume = ordered["document"].fillna(ordered["thread"]).fillna(work.map(str) + ", " + numbered)
    volume_words = ordered["words"][work.notna()].groupby([ordered["author"], volume]).sum()
    are_long = volume_words.median() >= SHORT_WORDS
    return ordered.assign(
        number=ordered.groupby(keys, sort=False, dropna=False).ngroup(),
        title=title,
        volume=volume.where(work.notna() & are_long, title),
    )


def sample_size(texts: pd.DataFrame) -> int:
    """The words up to which short documents are joined, or 0 if joining would gain little."""
    of_document, of_author = (
        texts.groupby(key)["words"].sum().median() for key in ("number", "author")
    )
    size = int(min(SAMPLE_WORDS, round(of_author / SAMPLES_EACH, -1)))
    return size if of_document < SHORT_WORDS and size >= 2 * of_document else 0


def _runs(lengths: pd.Series, words: int) -> Iterator[int]:
    """Each document's sample. A sample ends once it has `words`, unless too few would be left."""
    run, length, left = 1, 0, lengths.sum()
    for size in lengths.tolist():
        if length >= words and left >= words:
            run, length = run + 1, 0
        length, left = length + size, left - size
        yield run


def joined(texts: pd.DataFrame, words: int) -> pd.DataFrame:
    """Each author's consecutive documents as samples of at least `words`. None is split."""
    documents = texts.groupby("number").agg({"author": "first", "words": "sum"})
    runs = documents.groupby("author")["words"].transform(lambda sizes: [*_runs(sizes, words)])
    run = texts["number"].map(runs)
    title = "sample " + run.astype(str)
    return texts.assign(number=texts.groupby(["author", run]).ngroup(), title=title, volume=title)


def evenly(count: int, wanted: int) -> NDArray[np.int64]:
    """Up to `wanted` of `count` positions, from the middles of equal stretches."""
    taken = min(count, wanted)
    return (2 * np.arange(taken) + 1) * count // (2 * taken)


def selection(authors: pd.Series, most: int, first: Sequence[str] = ()) -> NDArray[np.int64]:
    """The positions of at most `most` documents, shared as equally as can be among the authors.

    If there are too many authors, it takes the `first` and then those with the most documents.
    """
    if len(authors) <= most:
        return np.arange(len(authors))
    positions = authors.groupby(authors).indices
    # Ties go by lot, or only the start of the alphabet would be seen.
    by_size = sorted(positions, key=lambda name: (-len(positions[name]), digest_of(name)))
    ranked = [*dict.fromkeys([*first, *by_size])]
    sizes = np.array([len(positions[name]) for name in ranked])
    taken = max(2, int(np.sum(sizes.clip(max=FEWEST_EACH).cumsum() <= most)))
    each = max(n for n in range(1, most + 1) if sizes[:taken].clip(max=n).sum() <= most)
    chosen = [positions[name][evenly(len(positions[name]), each)] for name in ranked[:taken]]
    return np.sort(np.concatenate(chosen))
