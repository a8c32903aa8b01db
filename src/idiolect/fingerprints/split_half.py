"""Whether half of an author's texts finds the other half, among all halves."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.errors import Unsupported
from idiolect.evaluation.rows import Row, not_run, notes
from idiolect.fingerprints.documents import Documents, Writing
from idiolect.fingerprints.method import Method
from idiolect.fingerprints.ranking import accuracy, rank_of_own
from idiolect.fingerprints.similarity import Similarity
from idiolect.fingerprints.vectors import Fingerprints

if TYPE_CHECKING:
    from idiolect.config.schema import SplitHalf

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    authors: int
    dimension: int | None
    texts: int | None = None  # exactly so many of each author
    among_those_with: int = 0  # texts, so that one curve keeps the same authors
    halves: str = "random"
    names: str = "kept"


def partner_ranks(prints: Fingerprints) -> NDArray[np.int64]:
    """Rows 2i and 2i + 1 are one author's halves. The first is ranked against all 2n - 1 others."""
    everyone = np.arange(len(prints))
    blocks = Similarity(prints).blocks(everyone[::2])
    return np.concatenate([rank_of_own(own, everyone == rows[:, None] + 1) for rows, own in blocks])


def _texts_of(trial: Trial, writing: Writing) -> pd.DataFrame:
    if not trial.texts:
        return writing.by_first(trial.authors)
    authors = writing.authors[: writing.held_out]
    if trial.texts > trial.among_those_with:
        having = (authors["texts"] >= trial.texts).sum()
        raise Unsupported(f"{having} held-out authors have {trial.texts} texts")
    chosen = authors.index[authors["texts"] >= trial.among_those_with][: trial.authors]
    return writing.index[writing.index["author"].isin(chosen)].groupby("author").head(trial.texts)


def halves_of(trial: Trial, writing: Writing) -> Documents:
    texts = _texts_of(trial, writing)
    if trial.halves == "chronological":
        texts = texts.dropna(subset="time").sort_values(["time", "text_id"])
        if texts.empty:
            raise Unsupported("the texts have no dates")
        texts = texts[texts.duplicated("author", keep=False)]
    by_author = texts.groupby("author")["author"]
    second = by_author.cumcount() >= by_author.transform("size") // 2
    column = "text" if trial.names == "kept" else "nameless"
    return writing.documents(texts.assign(second=second), "second", column=column)


def _trials(
    writing: Writing, dimension: int | None, reported: int, settings: SplitHalf
) -> Iterator[tuple[str, Trial]]:
    """Each with what it varies."""
    main = Trial(min(reported, writing.held_out), dimension)
    yield "protocol", main
    yield "protocol", replace(main, halves="chronological")
    yield "protocol", replace(main, names="removed")
    for size in sorted({min(size, len(writing.authors)) for size in settings["authors"]}):
        yield "authors", replace(main, authors=size)
    few = replace(main, authors=min(settings["few_authors"], writing.held_out))
    for size in sorted(set(settings["dimensions"])):
        if dimension:
            yield "dimension", replace(few, dimension=size)
    if settings["dimensions"] and not dimension:
        yield "dimension", few
    counts, needed = writing.authors["texts"][: writing.held_out], few.authors / 2
    possible = [size for size in settings["texts"] if (counts >= size).sum() >= needed]
    for size in sorted(set(settings["texts"])):
        yield "texts", replace(few, texts=size, among_those_with=max(possible, default=0))


def split_half_rows(
    writing: Writing, method: Method, settings: SplitHalf, reported_authors: int, k: int
) -> list[Row]:
    @cache
    def measure(trial: Trial) -> Row:
        if method.embeddings and trial.authors > writing.held_out:
            raise Unsupported(f"{writing.held_out} authors are held out from the encoder")
        halves = halves_of(trial, writing)
        ranks = partner_ranks(method.with_dimension(trial.dimension)(halves))
        log.info("Top-1 is %.3f in %s", np.mean(ranks == 1), trial)
        size = {"authors": len(ranks), "texts_per_author": halves.keys["texts"].sum() / len(ranks)}
        return size | accuracy(ranks, k, len(ranks)) | {"chance": 1 / (len(halves) - 1)}

    rows = []
    for varied, trial in _trials(writing, method.dimension, reported_authors, settings):
        row: Row = {"varied": varied, "halves": trial.halves, "names": trial.names}
        row |= {"dimension": trial.dimension, "authors": trial.authors}
        try:
            rows.append(row | measure(trial) | {"note": method.note})
        except Unsupported as reason:
            note = notes(method.note, not_run(reason))
            rows.append(row | {"texts_per_author": trial.texts, "note": note})
    return rows
