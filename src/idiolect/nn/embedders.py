"""Networks that turn a text's tokens into a unit vector, and score a pair by its cosine."""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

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
from idiolect.text.reader import TokenReader
from idiolect.text.tokens import Batch, Tokens


class TokenEmbedder(TokenReader, nn.Module):
    """A subclass's `forward` turns a batch of tokens into unit vectors."""

    def __init__(self, tokenizer: Any, settings: Mapping[str, Any], device: Device) -> None:
        nn.Module.__init__(self)
        super().__init__(tokenizer, settings)
        self.device = device
        self.pairs_per_pass: int = settings.get("micro_batch_pairs") or sys.maxsize

    def vectors_of(self, tokens: Tokens) -> NDArray[np.float32]:
        self.eval()
        return by_length(lambda rows: self(tokens.batch(rows)), tokens.lengths, self.device)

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
