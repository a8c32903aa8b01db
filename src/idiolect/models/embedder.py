"""What all models share that turn a text into a unit vector and score a pair by its cosine."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from torch import nn

from idiolect.models.device import Device
from idiolect.models.passes import by_length
from idiolect.text.paired import paired_texts
from idiolect.text.tokens import Tokens, token_ids

PAIRS_PER_CHUNK = 16_384


class Embedder(nn.Module):
    """A subclass's `forward` takes a batch of tokens."""

    def __init__(self, tokenizer: Any, max_tokens: int, device: Device) -> None:
        super().__init__()
        self.tokenizer = tokenizer
        self.max_tokens = max_tokens
        self.device = device

    def tokenise(self, texts: Sequence[str], windows: int = 1) -> Tokens:
        ids = token_ids(texts, self.tokenizer, windows * self.max_tokens)
        return Tokens(ids, self.tokenizer, self.max_tokens)

    def embed(self, tokens: Tokens) -> NDArray[np.float32]:
        self.eval()
        return by_length(lambda rows: self(tokens.batch(rows)), tokens.lengths, self.device)

    def cosines(self, tokens: Tokens, pairs: NDArray[np.int64]) -> NDArray[np.float32]:
        """A text is embedded once, however many pairs it is in."""
        vectors = self.embed(tokens)
        chunks = np.split(pairs, range(PAIRS_PER_CHUNK, len(pairs), PAIRS_PER_CHUNK))
        return np.concatenate([(vectors[c[:, 0]] * vectors[c[:, 1]]).sum(axis=1) for c in chunks])

    def score(self, pairs: pd.DataFrame, corpus: Path) -> NDArray[np.float32]:
        paired = paired_texts(pairs, corpus)
        return self.cosines(self.tokenise(paired.texts), paired.rows)
