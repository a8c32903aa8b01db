"""Layers that several networks have."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from idiolect.nn.device import Device, on_device
from idiolect.text.tokens import Batch

LONGEST = 3
BATCHES_TO_FIT = 40
NO_GRAM = torch.iinfo(torch.int64).max


def shape_of(token: str) -> str:
    """Letters and digits give only their kind, and a run of them counts up to two."""
    kinds = "".join(
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in token
    )
    return re.sub(r"([Xxd])\1+", r"\1\1", kinds)


def _spellings(tokenizer: Any) -> list[str]:
    """Each token as it reads after another, which shows whether a space comes before it."""
    anchor = tokenizer("a", add_special_tokens=False)["input_ids"]
    sequences = [anchor, *([*anchor, id_] for id_ in range(len(tokenizer)))]
    alone, *joined = tokenizer.backend_tokenizer.decode_batch(sequences, skip_special_tokens=False)
    return [text[len(alone) :] for text in joined]


class ShapeGrams(nn.Module):
    """How a text was typed, whatever it says: the root frequencies of the `size` commonest n-grams
    of its tokens' shapes, such as ` Xx` or `?!`."""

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
        if not len(self.grams):
            return
        numbers = np.unique([*map(shape_of, _spellings(tokenizer))], return_inverse=True)[1]
        self.shapes.copy_(torch.from_numpy(numbers + 1))
        found = torch.cat(
            [self._grams_in(batch).ravel() for batch in islice(batches, BATCHES_TO_FIT)]
        )
        grams, counts = found[found > 0].unique(return_counts=True)
        commonest = grams[counts.argsort(descending=True, stable=True)[: len(self.grams)]]
        self.grams[: len(commonest)] = commonest.sort().values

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
