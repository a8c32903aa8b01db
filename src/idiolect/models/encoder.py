"""A transformer and a pooling that turn a text into a unit vector."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from idiolect.models.device import Device, choose_device
from idiolect.models.embedder import Embedder
from idiolect.models.folder import read_description
from idiolect.models.hardware import Hardware
from idiolect.models.packed import token_states
from idiolect.models.pretrained import (
    load_architecture,
    pairs_that_fit,
    room_for_tokens,
    save_architecture,
)
from idiolect.models.weights import load_weights, save_weights
from idiolect.text.tokens import Batch


class TextEncoder(Embedder):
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
    folder: Path, pooling_for: Callable[[int], nn.Module], hardware: Hardware
) -> TextEncoder:
    settings = read_description(folder).settings
    device = choose_device(hardware, settings["precision"])
    transformer, tokenizer = load_architecture(folder)
    pooling = pooling_for(transformer.config.hidden_size)
    return load_weights(TextEncoder(transformer, tokenizer, pooling, settings, device), folder)
