"""Scoring two sides, each of any number of texts of any length, with any model."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from idiolect.corpus.words import in_windows
from idiolect.errors import IdiolectError
from idiolect.progress import progress
from idiolect.text.paired import row_products

WINDOW_WORDS = 70  # about the 100 tokens that a model of pairs reads
TEXTS_PER_CALL = 8192
Side = Sequence[str]


def words_in(side: Side) -> int:
    return sum(len(text.split()) for text in side)


def embeds(model: Any) -> bool:
    return hasattr(model, "embed_whole")


def text_vectors(model: Any, texts: Sequence[str]) -> NDArray[np.float32]:
    """Each one's length grows with its text, so that sums of them weigh every window alike."""
    if not embeds(model):
        raise IdiolectError("This model only scores pairs. Use one that embeds, such as `static`.")
    parts = []
    with progress("Embedding", "texts", len(texts)) as counter:
        for start in range(0, len(texts), TEXTS_PER_CALL):
            parts.append(model.embed_whole(texts[start : start + TEXTS_PER_CALL]))
            counter.update(len(parts[-1]))
    return np.concatenate(parts)


def side_vectors(model: Any, sides: Sequence[Side]) -> NDArray[np.float32]:
    rows = {text: row for row, text in enumerate(dict.fromkeys(t for own in sides for t in own))}
    vectors = text_vectors(model, list(rows))
    return np.asarray(normalize([vectors[[rows[t] for t in own]].sum(axis=0) for own in sides]))


def _by_windows(model: Any, sides: Sequence[Side], pairs: NDArray[np.int64]) -> NDArray[np.float64]:
    """The mean over pairs of windows, in which every window of either side takes part."""
    texts: list[str] = []
    ids = []
    for side in sides:
        windows = [window for text in side for window in in_windows(text, WINDOW_WORDS)]
        ids.append(range(len(texts), len(texts) + len(windows)))
        texts += windows
    matched = pd.DataFrame(
        (number, first, second, True)
        for number, (a, b) in enumerate(pairs)
        for _, first, second in zip(
            range(max(len(ids[a]), len(ids[b]))), cycle(ids[a]), cycle(ids[b])
        )
    ).set_axis(["pair", "a", "b", "same_domain"], axis=1)
    with TemporaryDirectory() as folder:
        corpus = Path(folder, "windows.parquet")
        pd.DataFrame({"text_id": range(len(texts)), "text": texts}).to_parquet(corpus)
        scores = model.score(matched, corpus)
    return np.asarray(np.bincount(matched["pair"], scores) / np.bincount(matched["pair"]))


def compare(model: Any, sides: Sequence[Side], pairs: NDArray[np.int64]) -> NDArray[np.float64]:
    """A score for each pair of positions in `sides`."""
    if embeds(model):
        return row_products(side_vectors(model, sides), pairs).astype(np.float64)
    return _by_windows(model, sides, pairs)
