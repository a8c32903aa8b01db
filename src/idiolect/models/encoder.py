"""A transformer and a pooling that turn a text into a unit vector."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from idiolect.models.device import Device, choose_device
from idiolect.models.embedder import Embedder
from idiolect.models.folder import read_description
from idiolect.models.hardware import Hardware
from idiolect.models.passes import on_device
from idiolect.models.pretrained import load_architecture, room_for_tokens, save_architecture
from idiolect.models.weights import load_weights, save_weights
from idiolect.text.tokens import Batch, Tokens
from idiolect.text.views.reader import Reader


class TextEncoder(Embedder):
    def __init__(
        self,
        transformer: Any,
        tokenizer: Any,
        pooling: nn.Module,
        settings: Mapping[str, Any],
        device: Device,
    ) -> None:
        super().__init__(tokenizer, settings["max_tokens"], device)
        self.transformer = transformer
        self.pooling = pooling
        self.view = settings.get("view", "original")
        self.function_words = settings.get("function_words", ())
        self.to(device.kind)

    def states(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each token's last state, and which tokens are not padding."""
        ids, real = on_device(batch.ids, batch.lengths, self.device)
        with self.device.autocast():
            states = self.transformer(input_ids=ids, attention_mask=real.long()).last_hidden_state
        # In fp32: the loss multiplies cosines by 30, and would magnify their rounding.
        return states.float(), real

    def forward(self, batch: Batch) -> Tensor:
        return nn.functional.normalize(self.pooling(*self.states(batch)), dim=-1)

    def tokenise(self, texts: Sequence[str], windows: int = 1) -> Tokens:
        if self.view == "original":
            return super().tokenise(texts, windows)
        room = room_for_tokens(self.transformer.config, self.tokenizer)
        reader = Reader(self.tokenizer, self.max_tokens, room, self.function_words)
        ids = import_module(f"idiolect.text.views.{self.view}").view(texts, reader)
        return Tokens(ids, self.tokenizer, room)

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
