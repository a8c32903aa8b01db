"""Scoring two sides, each of any number of texts of any length, with any model."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.corpus.schema import read_texts
from idiolect.corpus.words import count_words, in_windows
from idiolect.errors import IdiolectError
from idiolect.methods.models import LayoutBlind, scores_of
from idiolect.progress import progress
from idiolect.text.datasets import TextPairs, row_products, unit_rows

WINDOW_WORDS = 70  # about the 100 tokens that a model of pairs reads
TEXTS_PER_CALL = 8192
Side = Sequence[str]


class LoadedModel(Protocol):
    """Any trained model."""

    def score(self, pairs: TextPairs) -> NDArray[Any]: ...


@runtime_checkable
class LoadedEmbedder(Protocol):
    def embed_whole(self, texts: Sequence[str]) -> NDArray[np.float32]: ...


def with_texts(pairs: pd.DataFrame, corpus: Path) -> tuple[TextPairs, list[int]]:
    """The pairs as a model sees them, with no author and no label, and the ids of their texts."""
    distinct, rows = np.unique(pairs[["a", "b"]].to_numpy(), return_inverse=True)
    ids, same_domain = distinct.tolist(), pairs["same_domain"].to_numpy()
    texts = read_texts(corpus, ids)
    return TextPairs([texts[id_] for id_ in ids], rows.reshape(-1, 2), same_domain), ids


def words_in(side: Side) -> int:
    return sum(map(count_words, side))


def text_vectors(model: object, texts: Sequence[str]) -> NDArray[np.float32]:
    """Each one's length grows with its text, so that sums of them weigh every window alike."""
    if not isinstance(model, LoadedEmbedder):
        raise IdiolectError(
            "This model only scores pairs. Use one that embeds, such as `static` or `delta`."
        )
    parts = []
    with progress("Embedding", "texts", len(texts)) as counter:
        for start in range(0, len(texts), TEXTS_PER_CALL):
            parts.append(model.embed_whole(texts[start : start + TEXTS_PER_CALL]))
            counter.update(len(parts[-1]))
    return np.concatenate(parts)


def side_vectors(model: object, sides: Sequence[Side]) -> NDArray[np.float32]:
    rows = {text: row for row, text in enumerate(dict.fromkeys(t for side in sides for t in side))}
    vectors = text_vectors(model, list(rows))
    return unit_rows([vectors[[rows[t] for t in side]].sum(axis=0) for side in sides])


def _by_windows(
    model: LoadedModel, sides: Sequence[Side], pairs: NDArray[np.int64]
) -> NDArray[np.float64]:
    """The mean over pairs of windows, in which every window of either side takes part."""
    texts: list[str] = []
    ids = []
    for side in sides:
        windows = [window for text in side for window in in_windows(text, WINDOW_WORDS)]
        ids.append(range(len(texts), len(texts) + len(windows)))
        texts += windows
    matched = np.array(
        [
            (number, first, second)
            for number, (a, b) in enumerate(pairs)
            for _, first, second in zip(
                range(max(len(ids[a]), len(ids[b]))), cycle(ids[a]), cycle(ids[b])
            )
        ]
    )
    used, rows = np.unique(matched[:, 1:], return_inverse=True)
    same_domain = np.ones(len(matched), bool)
    compared = TextPairs([texts[row] for row in used], rows.reshape(-1, 2), same_domain)
    totals = np.bincount(matched[:, 0], scores_of(model, compared))
    return np.asarray(totals / np.bincount(matched[:, 0]))


def compare(
    model: LoadedModel, sides: Sequence[Side], pairs: NDArray[np.int64]
) -> NDArray[np.float64]:
    """A score for each pair of positions in `sides`."""
    if isinstance(model, LoadedEmbedder):
        return row_products(side_vectors(model, sides), pairs).astype(np.float64)
    if getattr(
        model.model if isinstance(model, LayoutBlind) else model, "reads_whole_sides", False
    ):
        whole = TextPairs([" ".join(side) for side in sides], pairs, np.ones(len(pairs), bool))
        return scores_of(model, whole).astype(np.float64)
    return _by_windows(model, sides, pairs)
