"""Craig's Zeta: the words that one group's texts use throughout, and the other's avoid."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.errors import IdiolectError, option
from idiolect.exploration.collection import MIXED, NO_GROUP, Collection
from idiolect.exploration.samples import consecutive
from idiolect.exploration.vocabulary import Words

SEGMENT_WORDS = (1, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 3000)  # the longest that fits twice
MOST_EACH, MOST_NAMED = 1000, 30  # words in the table for each group, and groups in a message


@dataclass(frozen=True)
class Contrast:
    table: pd.DataFrame
    summary: dict[str, Any]


def _groups(volumes: pd.DataFrame, wanted: Sequence[object] | None) -> tuple[pd.Series, list[str]]:
    """The column that holds the two groups, and their names. Two groups alone need no naming."""
    groups = sorted({*volumes["group"]} - {NO_GROUP, MIXED})
    if wanted is None:
        return volumes["group"], groups if len(groups) == 2 else []
    names = [] if isinstance(wanted, str) else [*map(str, wanted)]
    if len(names) != 2 or names[0] == names[1]:
        raise IdiolectError(f"{option('zeta')} should be two different names.")
    for column in volumes["group"], volumes["author"]:
        if {*names} <= {*column}:
            return column, names
    valid = [*dict.fromkeys([*groups, *volumes["author"]])]
    raise IdiolectError(
        f"{option('zeta')} is '{names[0]}' and '{names[1]}', but should be two authors, or two "
        f"values of the column that {option('colour_by')} names: "
        f"{', '.join(valid[:MOST_NAMED])}{', ...' * (len(valid) > MOST_NAMED)}."
    )


def _shares(segments: Words, vocabulary: int) -> NDArray[np.float64]:
    """For each word, the share of the segments that have it."""
    ordered = np.sort(segments, axis=1)
    distinct = ordered[np.diff(ordered, axis=1, prepend=np.int32(-1)) != 0]
    return np.bincount(distinct, minlength=vocabulary) / len(segments)


def contrast(
    collection: Collection, wanted: Sequence[object] | None, segment: int | None
) -> Contrast | None:
    """Zeta is the share of the first group's segments that have a word, less the second's."""
    column, names = _groups(collection.volumes, wanted)
    if not names:
        if segment:
            raise IdiolectError(
                f"'zeta_segment' needs two groups. Name them with {option('zeta')}."
            )
        return None
    texts = [[collection.streams[row] for row in np.flatnonzero(column == name)] for name in names]
    usual = min(int(np.median([*map(len, own)])) for own in texts)
    size = segment or max(size for size in SEGMENT_WORDS if size == 1 or 2 * size <= usual)
    segments = [np.concatenate([consecutive(words, size) for words in own]) for own in texts]
    for name, own in zip(names, segments, strict=True):
        if not len(own):
            raise IdiolectError(f"No text of '{name}' has {size:,} words. Lower 'zeta_segment'.")
    a, b = (_shares(own, len(collection.vocabulary)) for own in segments)
    table = pd.DataFrame({"word": collection.vocabulary, "zeta": a - b, "share_a": a, "share_b": b})
    table = table.sort_values(["zeta", "word"], ascending=[False, True])
    preferred, avoided = table[table["zeta"] > 0], table[table["zeta"] < 0]
    table = pd.concat([preferred.head(MOST_EACH), avoided.tail(MOST_EACH)], ignore_index=True)
    summary = {
        "groups": names,
        "segment_words": size,
        "segments": [*map(len, segments)],
        "words_left_over": sum(len(words) % size for own in texts for words in own),
        "texts_in_neither_group": int((~column.isin(names)).sum()),
    }
    return Contrast(table.assign(preferred_by=np.where(table["zeta"] > 0, *names)), summary)
