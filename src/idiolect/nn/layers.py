"""Layers that several networks have."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from idiolect.nn.device import Device, on_device
from idiolect.text.shapes import LONGEST, NO_GRAM, Shapes
from idiolect.text.tokens import Batch


class ShapeGrams(nn.Module):
    """`Shapes` as a layer, which computes on the device and is stored with the weights."""

    shapes: Tensor  # of each token, numbered from 1
    grams: Tensor  # sorted, each as a number with one digit a shape

    def __init__(self, vocabulary: int, size: int, device: Device) -> None:
        super().__init__()
        self.device = device
        self.register_buffer("shapes", torch.zeros(vocabulary, dtype=torch.int64))
        self.register_buffer("grams", torch.full((size,), NO_GRAM))

    def _grams_in(self, batch: Batch) -> Tensor:
        """Padding, and an n-gram that would start before the text, give 0."""
        ids, real = on_device(batch.ids, batch.lengths, self.device)
        shapes = self.shapes[ids] * real
        found = [shapes]
        for _ in range(LONGEST - 1):
            before = nn.functional.pad(found[-1][:, :-1], (1, 0))
            found.append((before * (len(self.shapes) + 1) + shapes) * (before > 0) * real)
        return torch.cat(found, dim=1)

    def fit(self, tokenizer: Any, batches: Iterable[Batch]) -> None:
        fitted = Shapes.fit(tokenizer, batches, len(self.grams))
        self.shapes.copy_(torch.from_numpy(fitted.shapes))
        self.grams.copy_(torch.from_numpy(fitted.grams))

    def forward(self, batch: Batch) -> Tensor:
        counts = self.grams.new_zeros(len(batch.ids), len(self.grams), dtype=torch.float32)
        if len(self.grams):
            found = self._grams_in(batch)
            places = torch.searchsorted(self.grams, found).clamp(max=len(self.grams) - 1)
            counts.scatter_add_(1, places, (self.grams[places] == found).float())
        return (counts / self.device.put(np.maximum(batch.lengths, 1))[:, None]).sqrt()


class BiLstm(nn.Module):
    """Over padded rows. It reverses each in place of packing, which loses a CPU's fused kernels."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(inputs, hidden, batch_first=True)
        self.behind = nn.LSTM(inputs, hidden, batch_first=True)

    def forward(self, inputs: Tensor, real: Tensor) -> Tensor:
        """Both directions' states at each position. Padding reaches no real position."""
        positions = torch.arange(real.shape[1], device=real.device)
        mirror = torch.where(real, real.sum(dim=1, keepdim=True) - 1 - positions, positions)
        rows = torch.arange(len(real), device=real.device)[:, None]
        behind = self.behind(inputs[rows, mirror])[0][rows, mirror]
        return torch.cat([self.ahead(inputs)[0], behind], dim=-1)


class MeanPooling(nn.Module):
    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        return (states * real[..., None]).sum(dim=1) / real.sum(dim=1, keepdim=True)
