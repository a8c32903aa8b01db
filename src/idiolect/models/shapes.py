"""How a text was typed, whatever it says: n-grams of its tokens' shapes, such as ` Xx` or `?!`."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from idiolect.models.device import Device
from idiolect.models.passes import on_device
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
    """The root frequencies of the `size` commonest n-grams."""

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
        found = torch.cat([self._grams_in(own).ravel() for own in islice(batches, BATCHES_TO_FIT)])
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
