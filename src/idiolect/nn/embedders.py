"""Networks that turn a text's tokens into a unit vector, and score a pair by its cosine."""

import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from idiolect.definitions import imported
from idiolect.errors import IdiolectError
from idiolect.nn.device import Device, by_length, choose_device
from idiolect.nn.packed import token_states
from idiolect.nn.pretrained import (
    load_architecture,
    pairs_that_fit,
    room_for_tokens,
    save_architecture,
)
from idiolect.nn.settings import Hardware
from idiolect.nn.weights import load_weights, save_weights
from idiolect.text.datasets import TextPairs, row_products
from idiolect.text.perturbations import Reader
from idiolect.text.tokens import Batch, Tokens, token_ids

ROOM_WITHOUT_POSITIONS = 4  # times `max_tokens`: perturbing a text adds a few tokens at most


class TokenEmbedder(nn.Module):
    """A subclass's `forward` turns a batch of tokens into unit vectors."""

    def __init__(self, tokenizer: Any, settings: Mapping[str, Any], device: Device) -> None:
        super().__init__()
        self.tokenizer, self.device = tokenizer, device
        self.max_tokens: int = settings["max_tokens"]
        self.room = ROOM_WITHOUT_POSITIONS * self.max_tokens
        self.pairs_per_pass: int = settings.get("micro_batch_pairs") or sys.maxsize
        self.view = settings.get("view", "original")
        self.function_words = settings.get("function_words", ())

    def tokenise(self, texts: Sequence[str], windows: int | None = 1) -> Tokens:
        """`windows` times `max_tokens` of each text, or all. A perturbation reads the start."""
        if self.view == "original":
            ids = token_ids(texts, self.tokenizer, windows and windows * self.max_tokens)
            return Tokens(ids, self.tokenizer, self.max_tokens)
        reader = Reader(self.tokenizer, self.max_tokens, self.room, self.function_words)
        ids = imported(f"idiolect.text.perturbations.{self.view}")(texts, reader)
        return Tokens(ids, self.tokenizer, self.room)

    def tokenise_whole(self, texts: Sequence[str]) -> Tokens:
        """Each text as one input, past `max_tokens`, as far as the model has room."""
        if self.view != "original":
            return self.tokenise(texts)
        return Tokens(token_ids(texts, self.tokenizer, self.room), self.tokenizer, self.room)

    def embed_tokens(self, tokens: Tokens) -> NDArray[np.float32]:
        if not len(tokens.lengths):
            raise IdiolectError("There are no texts to embed.")
        self.eval()
        return by_length(lambda rows: self(tokens.batch(rows)), tokens.lengths, self.device)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector from the first `max_tokens` of each text."""
        return self.embed_tokens(self.tokenise(texts))

    def embed_whole(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The sum of the unit vectors of a text's windows, which together cover all of it."""
        windows, owners = self.tokenise(texts, None).in_windows()
        vectors = self.embed_tokens(windows)
        return np.add.reduceat(vectors, np.searchsorted(owners, range(len(texts))))

    def cosines(self, tokens: Tokens, pairs: NDArray[np.int64]) -> NDArray[np.float32]:
        """A text is embedded once, however many pairs it is in."""
        return row_products(self.embed_tokens(tokens), pairs)

    def score(self, pairs: TextPairs) -> NDArray[np.float32]:
        return self.cosines(self.tokenise(pairs.texts), pairs.rows)

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        save_weights(self, folder)


class TextEncoder(TokenEmbedder):
    """A transformer and a pooling of its token states."""

    def __init__(
        self,
        transformer: Any,
        tokenizer: Any,
        pooling: nn.Module,
        settings: Mapping[str, Any],
        device: Device,
    ) -> None:
        super().__init__(tokenizer, settings, device)
        self.transformer, self.pooling = transformer, pooling
        self.room = room_for_tokens(transformer.config, tokenizer)
        fitting = pairs_that_fit(transformer.config, self.max_tokens, device)
        self.pairs_per_pass = settings.get("micro_batch_pairs") or fitting
        self.to(device.kind)

    def states(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each token's state, and which tokens are not padding."""
        return token_states(self.transformer, batch, self.device)

    def pool(self, batch: Batch, states: Tensor, real: Tensor) -> Tensor:
        return nn.functional.normalize(self.pooling(states, real), dim=-1)

    def forward(self, batch: Batch) -> Tensor:
        return self.pool(batch, *self.states(batch))

    def save(self, folder: Path) -> None:
        save_architecture(self.transformer, self.tokenizer, folder)
        save_weights(self, folder)


def load_encoder(
    folder: Path,
    pooling_for: Callable[[int], nn.Module],
    settings: Mapping[str, Any],
    hardware: Hardware,
) -> TextEncoder:
    device = choose_device(hardware, settings["precision"])
    transformer, tokenizer = load_architecture(folder)
    pooling = pooling_for(transformer.config.hidden_size)
    return load_weights(TextEncoder(transformer, tokenizer, pooling, settings, device), folder)
