"""Attribution of each questioned text, as a whole and window by window (Eder, 2016)."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from idiolect.corpus.words import count_words, in_windows
from idiolect.evaluation.sides import Side
from idiolect.forensic.closed import ClosedSet

SHORTEST, USUAL, LONGEST = 100, 500, 5000


def window_words(words: int) -> int:
    """A tenth of the text, but enough to show a style, if that still leaves several windows."""
    return min(LONGEST, max(SHORTEST, words // 10, min(USUAL, words // 3)))


def windows(text: str) -> list[dict[str, Any]]:
    """Each overlaps the next by half, and together they cover the text."""
    halves = in_windows(text, window_words(count_words(text)) // 2)
    edges, width = [0, *accumulate(map(count_words, halves))], min(2, len(halves))
    return [
        {
            "first_word": edges[start] + 1,
            "last_word": edges[start + width],
            "text": " ".join(halves[start : start + width]),
        }
        for start in range(len(halves) - width + 1)
    ]


def _verdicts(closed: ClosedSet, sides: list[Side]) -> pd.DataFrame:
    scores, names = closed.scores(sides), np.array(closed.names, object)
    order = np.argsort(-scores, axis=1, kind="stable")[:, :2]
    best, second = np.take_along_axis(scores, order, axis=1).T
    author, runner_up = names[order].T
    return pd.DataFrame({"author": author, "runner_up": runner_up, "lead": best - second})


def attributions(
    closed: ClosedSet, questioned: Mapping[str, Side]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each text, and a row for each window. `lead` is the best score less the next."""
    if not questioned:
        return pd.DataFrame(), pd.DataFrame()
    parts = pd.DataFrame(
        {"questioned": name} | window
        for name, side in questioned.items()
        for window in windows("\n\n".join(side))
    )
    words = parts.groupby("questioned", sort=False)["last_word"].max().reset_index(name="words")
    return (
        words.join(_verdicts(closed, [*questioned.values()])),
        parts.drop(columns="text").join(_verdicts(closed, [[text] for text in parts["text"]])),
    )
