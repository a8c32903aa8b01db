"""How a text was typed, whatever it says: n-grams of its tokens' shapes, such as ` Xx` or `?!`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idiolect.text.tokens import Batch

LONGEST = 3
BATCHES_TO_FIT = 40
NO_GRAM = np.iinfo(np.int64).max


class _Kinds(dict[int, str]):
    """A table for `str.translate` that works out each character once."""

    def __missing__(self, code: int) -> str:
        c = chr(code)
        self[code] = "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c
        return self[code]


KINDS, BEYOND_TWO = _Kinds(), re.compile("(?<=XX)X+|(?<=xx)x+|(?<=dd)d+")


def shape_of(token: str) -> str:
    """Letters and digits give only their kind, and a run of them counts up to two."""
    return BEYOND_TWO.sub("", token.translate(KINDS))


def _spellings(tokenizer: Any) -> list[str]:
    """Each token as it reads after another, which shows whether a space comes before it."""
    anchor = tokenizer("a", add_special_tokens=False)["input_ids"]
    sequences = [anchor, *([*anchor, id_] for id_ in range(len(tokenizer)))]
    alone, *joined = tokenizer.backend_tokenizer.decode_batch(sequences, skip_special_tokens=False)
    return [text[len(alone) :] for text in joined]


@dataclass(frozen=True)
class Shapes:
    shapes: NDArray[np.int64]  # of each token, numbered from 1
    grams: NDArray[np.int64]  # the commonest, sorted, each as a number with one digit a shape

    @staticmethod
    def fit(tokenizer: Any, batches: Iterable[Batch], size: int) -> "Shapes":
        fitted = Shapes(np.zeros(len(tokenizer), np.int64), np.full(size, NO_GRAM))
        if size:
            spelt = [*map(shape_of, _spellings(tokenizer))]
            fitted.shapes[:] = np.unique(spelt, return_inverse=True)[1] + 1
            found = np.concatenate(
                [fitted._grams_in(batch).ravel() for batch in islice(batches, BATCHES_TO_FIT)]
            )
            grams, counts = np.unique(found[found > 0], return_counts=True)
            commonest = grams[np.argsort(-counts, kind="stable")[:size]]
            fitted.grams[: len(commonest)] = np.sort(commonest)
        return fitted

    def _grams_in(self, batch: Batch) -> NDArray[np.int64]:
        """Padding, and an n-gram that would start before the text, give 0."""
        real = batch.real
        found = np.zeros((LONGEST, *real.shape), np.int64)
        found[0] = self.shapes[batch.ids] * real
        for n in range(1, LONGEST):
            before = found[n - 1, :, :-1]
            joined = before * (len(self.shapes) + 1) + found[0, :, 1:]
            found[n, :, 1:] = joined * ((before > 0) & real[:, 1:])
        return np.hstack(list(found))

    def frequencies(self, batch: Batch) -> NDArray[np.float32]:
        """The root of each gram's."""
        texts, size = len(batch.ids), len(self.grams)
        if not size:
            return np.zeros((texts, 0), np.float32)
        found = np.sort(self._grams_in(batch))  # in order, they are looked up much faster
        places = np.minimum(self.grams.searchsorted(found), size - 1)
        cells = (places + size * np.arange(texts)[:, None])[self.grams[places] == found]
        counts = np.bincount(cells, minlength=texts * size).astype(np.float32).reshape(texts, size)
        return np.asarray(np.sqrt(counts / np.maximum(batch.lengths, 1, dtype=np.float32)[:, None]))
