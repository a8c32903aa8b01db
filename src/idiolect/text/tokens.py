"""Texts tokenised once, and the padded batches cut from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idiolect.errors import IdiolectError
from idiolect.progress import progress

TEXTS_PER_CALL = 4096


@dataclass(frozen=True)
class Batch:
    ids: NDArray[np.int64]  # padded on the right
    lengths: NDArray[np.int64]  # with the special tokens

    def take(self, rows: NDArray[np.int64]) -> "Batch":
        lengths = self.lengths[rows]
        return Batch(self.ids[rows, : lengths.max()], lengths)


def special_tokens(tokenizer: Any) -> tuple[list[int], list[int]]:
    """The ids that the tokeniser puts before and after a text."""
    probe = tokenizer("a", return_special_tokens_mask=True)
    ids, special = probe["input_ids"], probe["special_tokens_mask"]
    return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]


class Tokens:
    """Holds each text's first `windows * max_tokens` tokens in one flat array."""

    def __init__(
        self, texts: Sequence[str], tokenizer: Any, max_tokens: int, windows: int = 1
    ) -> None:
        self.max_tokens = max_tokens
        self.prefix, self.suffix = special_tokens(tokenizer)
        self.pad_id = tokenizer.pad_token_id or 0
        self.mask_id = tokenizer.mask_token_id
        chunks = []
        lengths: list[int] = []
        with progress("Tokenising", "texts", len(texts)) as counter:
            for start in range(0, len(texts), TEXTS_PER_CALL):
                encoded = tokenizer(
                    list(texts[start : start + TEXTS_PER_CALL]),
                    add_special_tokens=False,
                    split_special_tokens=True,  # a `<mask>` that an author typed is text
                    truncation=True,
                    max_length=windows * max_tokens,
                    return_attention_mask=False,
                )["input_ids"]
                chunks.append(np.fromiter(chain.from_iterable(encoded), np.int32))
                lengths += map(len, encoded)
                counter.update(len(encoded))
        # The last entry gives an empty text's padding something to index.
        self.flat = np.concatenate([*chunks, np.zeros(1, np.int32)])
        self.lengths = np.array(lengths, np.int64)
        self.starts = np.cumsum(self.lengths) - self.lengths

    def batch(
        self,
        rows: NDArray[np.int64],
        random: np.random.Generator | None = None,
        mask_rate: float = 0,
    ) -> Batch:
        """The start of each text or, given `random`, a random stretch of it with tokens masked."""
        lengths = np.minimum(self.lengths[rows], self.max_tokens)
        starts = self.starts[rows]
        if random:
            starts = starts + random.integers(self.lengths[rows] - lengths + 1)
        columns = np.arange(lengths.max())
        real = columns < lengths[:, None]
        body = np.where(real, self.flat.take(starts[:, None] + columns, mode="clip"), self.pad_id)
        if random and mask_rate:
            if self.mask_id is None:
                raise IdiolectError("This encoder has no mask token: set `mask_rate: 0`.")
            body[real & (random.random(body.shape) < mask_rate)] = self.mask_id

        before, after = len(self.prefix), len(self.suffix)
        ids = np.full((len(rows), before + len(columns) + after), self.pad_id, np.int64)
        ids[:, :before] = self.prefix
        ids[:, before : before + len(columns)] = body
        ids[np.arange(len(rows))[:, None], before + lengths[:, None] + np.arange(after)] = (
            self.suffix
        )
        return Batch(ids, before + lengths + after)
