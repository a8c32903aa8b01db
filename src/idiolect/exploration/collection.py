"""The documents that are explored, with an account of each text that is not among them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.errors import IdiolectError, option
from idiolect.evaluation.sides import Side
from idiolect.exploration.documents import (
    FEWEST_EACH,
    in_documents,
    joined,
    lengths_to_join_by,
    sample_size,
    selection,
)
from idiolect.exploration.vocabulary import Numbered, Words, commonest

MOST_WORDS = 2000
WORDLESS = "without a word"
NO_GROUP, MIXED = "(no value)", "(several values)"


@dataclass(frozen=True)
class Collection:
    documents: pd.DataFrame  # author, title, texts and words, by author
    sides: list[list[str]]  # each document's texts
    questioned: Mapping[str, Side]
    # The documents again, but with a row for each volume of a work: author, title, group, document.
    volumes: pd.DataFrame
    streams: list[Words]  # the words of the volumes and then of the questioned texts
    vocabulary: NDArray[np.object_]
    words: list[str]  # the commonest, in order
    frequencies: NDArray[np.float64]  # of those, in the documents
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
    if (authors := texts["author"].nunique()) < 2:
        reasons = "; ".join(f"{why} ({count:,})" for why, count in left_out.items() if count)
        raise IdiolectError(
            f"Exploring needs 2 authors, and the corpus gives {authors}. "
            f"{f'Texts left out: {reasons}. ' * bool(reasons)}Add texts by more authors."
        )


def _volumes(kept: pd.DataFrame) -> pd.DataFrame:
    """Each with the `rows` of its texts, and with the group that all of those are in."""
    texts = kept.reset_index(names="row").assign(
        document=kept["number"].factorize()[0], group=kept["group"].fillna(NO_GROUP).to_numpy()
    )
    volumes = texts.groupby(["document", "volume"], sort=False, as_index=False).agg(
        author=("author", "first"),
        group=("group", "first"),
        groups=("group", "nunique"),
        rows=("row", list),
    )
    volumes["group"] = volumes["group"].where(volumes.pop("groups") == 1, MIXED)
    return volumes.rename(columns={"volume": "title"})


def collect(
    corpus: pd.DataFrame,
    questioned: Mapping[str, Side],
    prepared: Callable[[list[str]], list[str]],
    sample_words: int | None,
    most_documents: int,
) -> Collection:
    """`corpus` comes from `described_texts`. Without `sample_words`, short texts may be joined."""
    _require_two_authors(corpus, corpus.attrs.get("dropped", {}))
    every = in_documents(corpus.assign(words=lengths_to_join_by(corpus["text"], sample_words)))
    sample_words = sample_size(every) if sample_words is None else sample_words
    every = joined(every, sample_words) if sample_words else every
    chosen = _selected(every, most_documents)
    texts, sides = prepared(chosen["text"].tolist()), [*questioned.values()]
    numbered = Numbered.of([*texts, *(text for side in sides for text in side)])
    lengths = pd.Series(np.diff(numbered.starts)[: len(texts)])
    wordless = lengths.groupby([chosen["number"], chosen["volume"]]).transform("sum") == 0
    beyond = f"beyond {option('max_documents')}"
    left_out = {beyond: len(every) - len(chosen), WORDLESS: int(wordless.sum())}
    _require_two_authors(kept := chosen[~wordless], left_out)

    by_document = kept.reset_index(names="row").groupby("number")
    documents = by_document.agg(
        author=("author", "first"),
        title=("title", "first"),
        texts=("row", "size"),
    ).reset_index(drop=True)
    known, volumes = len(documents), _volumes(kept)
    groups = np.full(len(numbered.starts) - 1, known)  # a last group for every other text
    groups[kept.index] = by_document.ngroup()
    counts = numbered.counts(groups)[:known]
    edges = accumulate(map(len, sides), initial=len(texts))
    asked = [numbered.stream(range(start, end)) for start, end in pairwise(edges)]
    for name, stream in zip(questioned, asked, strict=True):
        if not len(stream):
            raise IdiolectError(f"{name} holds no word.")
    columns, frequencies = commonest(counts, known, MOST_WORDS)
    in_works = kept[kept["work"].notna()].groupby(["author", "work"]).size()
    return Collection(
        documents.assign(words=counts.sum(axis=1)),
        [[texts[row] for row in part] for part in by_document["row"].agg(list)],
        questioned,
        volumes[["author", "title", "group", "document"]],
        [*map(numbered.stream, volumes["rows"]), *asked],
        numbered.vocabulary,
        numbered.vocabulary[columns].tolist(),
        frequencies,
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
            "works_of_several_texts": int((in_works > 1).sum()),
            "texts_in_those_works": int(in_works[in_works > 1].sum()),
            "volumes": len(volumes),
        },
    )
