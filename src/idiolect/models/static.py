"""An encoder with no layers: a weighted mean of token vectors, plus a map of the tokens' shapes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from idiolect.models.device import Device, choose_device
from idiolect.models.embedder import Embedder
from idiolect.models.folder import read_description
from idiolect.models.hardware import Hardware
from idiolect.models.passes import on_device
from idiolect.models.pretrained import load_tokenizer
from idiolect.models.shapes import ShapeGrams
from idiolect.models.weights import load_weights
from idiolect.text.tokens import Batch


class StaticEncoder(Embedder):
    def __init__(self, tokenizer: Any, settings: Mapping[str, Any], device: Device) -> None:
        super().__init__(tokenizer, settings, device)
        width, shapes = settings["width"], settings["shapes"]
        self.table = nn.Embedding(len(tokenizer), width)
        self.shape_grams = ShapeGrams(len(tokenizer), shapes, device)
        self.shape_map = nn.Linear(shapes, width)
        self.to(device.kind)

    def mean_of(self, table: Tensor, batch: Batch) -> Tensor:
        """A token that occurs k times weighs the root of k, so that a topic word does not rule."""
        ids, real = on_device(batch.ids, batch.lengths, self.device)
        repeats = ((ids[:, :, None] == ids[:, None, :]) & real[:, None, :]).sum(dim=-1)
        weights = nn.functional.normalize(real / repeats.clamp(min=1).sqrt(), p=1, dim=1)
        return nn.functional.embedding_bag(ids, table, mode="sum", per_sample_weights=weights)

    def forward(self, batch: Batch) -> Tensor:
        vectors = self.mean_of(self.table.weight, batch) + self.shape_map(self.shape_grams(batch))
        return nn.functional.normalize(vectors, dim=-1)


def load(folder: Path, hardware: Hardware) -> StaticEncoder:
    settings, device = read_description(folder).settings, choose_device(hardware, "fp32")
    return load_weights(StaticEncoder(load_tokenizer(folder), settings, device), folder)
