"""Attribution of each questioned text, as a whole and window by window (Eder, 2016)."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from idiolect.corpus.words import count_words, in_windows
from idiolect.evaluation.sides import Side
from idiolect.forensic.attribution import Candidates
from idiolect.forensic.closed import Hidden

SHORTEST, USUAL, LONGEST = 100, 500, 5000
# The page says these once.
ABOUT_THE_CORPUS = ("known_copies", "lost_candidates", "no_accuracy", "few_documents")


def window_words(words: int) -> int:
    """A tenth of the text, from 500 to 5,000 words. A short text gets a third, and at least 100."""
    return min(LONGEST, max(SHORTEST, words // 10, min(USUAL, words // 3)))


def windows(text: str) -> list[dict[str, Any]]:
    """Windows that overlap by half, and together cover the text."""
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


def _best_two(names: Sequence[str], scores: Sequence[float]) -> dict[str, Any]:
    """`lead` is the best score less the next."""
    if len(names) < 2:
        return dict.fromkeys(["author", "runner_up", "lead"])
    first, second = np.argsort(np.negative(scores), kind="stable")[:2]
    lead = float(scores[first] - scores[second])
    return {"author": names[first], "runner_up": names[second], "lead": lead}


def attributions(
    candidates: Candidates, questioned: Mapping[str, Side]
) -> tuple[pd.DataFrame, pd.DataFrame, list[dict[str, list[str]]]]:
    """A row for each text, a row for each window of those that are decided, and their cautions."""
    whole, parts, hidden, cautions = [], [], list[Hidden](), []
    answers = candidates.attribute([*questioned.values()])
    for (name, side), answer in zip(questioned.items(), answers, strict=True):
        ranked = [] if answer.undecided else answer.candidates
        best = _best_two([row["author"] for row in ranked], [row["score"] for row in ranked])
        whole.append({"questioned": name, "words": answer.words} | best)
        own = [str(found) for found in answer.cautions if found.kind not in ABOUT_THE_CORPUS]
        cautions.append({"filed_under": answer.filed_under, "warnings": own})
        if best["author"] is not None:
            asked = candidates.asked(side)
            parts += [{"questioned": name} | part for part in windows("\n\n".join(asked.side))]
            hidden += [asked.hidden] * (len(parts) - len(hidden))
    scores = candidates.closed.scores([part.pop("text") for part in parts], hidden)
    names = candidates.closed.names
    rolling = [part | _best_two(names, row) for part, row in zip(parts, scores, strict=True)]
    return pd.DataFrame(whole, dtype=object), pd.DataFrame(rolling), cautions
