"""A transformer and a pooling that turn a text into a unit vector."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from safetensors.torch import load_model, save_model
from torch import Tensor, nn

from idiolect.models.device import Device, choose_device
from idiolect.models.folder import read_description
from idiolect.models.hardware import Hardware
from idiolect.models.pretrained import load_architecture
from idiolect.progress import progress
from idiolect.text.paired import paired_texts
from idiolect.text.tokens import Batch, Tokens

WEIGHTS = "weights.safetensors"
TEXTS_PER_PASS = {"cpu": 32, "cuda": 512}
PAIRS_PER_CHUNK = 16_384


class TextEncoder(nn.Module):
    def __init__(
        self, transformer: Any, tokenizer: Any, pooling: nn.Module, max_tokens: int, device: Device
    ) -> None:
        super().__init__()
        self.transformer = transformer
        self.pooling = pooling
        self.tokenizer = tokenizer
        self.max_tokens = max_tokens
        self.device = device
        self.to(device.kind)

    def forward(self, batch: Batch) -> Tensor:
        ids = torch.from_numpy(batch.ids).to(self.device.kind, non_blocking=True)
        lengths = torch.from_numpy(batch.lengths).to(self.device.kind, non_blocking=True)
        real = torch.arange(ids.shape[1], device=ids.device) < lengths[:, None]
        with self.device.autocast():
            states = self.transformer(input_ids=ids, attention_mask=real.long()).last_hidden_state
        # In fp32: the loss multiplies cosines by 30, and would magnify their rounding.
        return nn.functional.normalize(self.pooling(states.float(), real), dim=-1)

    def tokenise(self, texts: list[str], windows: int = 1) -> Tokens:
        return Tokens(texts, self.tokenizer, self.max_tokens, windows)

    @torch.no_grad()
    def embed(self, tokens: Tokens) -> NDArray[np.float32]:
        self.eval()
        order = np.argsort(tokens.lengths, kind="stable")  # like lengths need little padding
        size = TEXTS_PER_PASS[self.device.kind]
        vectors = np.empty((len(order), self.transformer.config.hidden_size), np.float32)
        with progress("Embedding", "texts", len(order)) as counter:
            for start in range(0, len(order), size):
                rows = order[start : start + size]
                vectors[rows] = self(tokens.batch(rows)).cpu().numpy()
                counter.update(len(rows))
        return vectors

    def cosines(self, tokens: Tokens, pairs: NDArray[np.int64]) -> NDArray[np.float32]:
        """A text is embedded once, however many pairs it is in."""
        vectors = self.embed(tokens)
        chunks = np.split(pairs, range(PAIRS_PER_CHUNK, len(pairs), PAIRS_PER_CHUNK))
        return np.concatenate([(vectors[c[:, 0]] * vectors[c[:, 1]]).sum(axis=1) for c in chunks])

    def score(self, pairs: pd.DataFrame, corpus: Path) -> NDArray[np.float32]:
        paired = paired_texts(pairs, corpus)
        return self.cosines(self.tokenise(paired.texts), paired.rows)

    def save(self, folder: Path) -> None:
        self.transformer.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_model(self, str(folder / WEIGHTS))


def load_encoder(
    folder: Path, pooling_for: Callable[[int], nn.Module], hardware: Hardware
) -> TextEncoder:
    settings = read_description(folder).settings
    device = choose_device(hardware, settings["precision"])
    transformer, tokenizer = load_architecture(folder)
    pooling = pooling_for(transformer.config.hidden_size)
    encoder = TextEncoder(transformer, tokenizer, pooling, settings["max_tokens"], device)
    load_model(encoder, folder / WEIGHTS, device=device.kind)
    return encoder
