"""Zhu & Jurgens's encoder: attention pooling and a two-layer head over a transformer."""

from pathlib import Path

import torch
from torch import Tensor, nn

from idiolect.models.encoder import TextEncoder, load_encoder
from idiolect.models.hardware import Hardware


class AttentionPooling(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = nn.Linear(width, 1, bias=False)  # a softmax cancels any bias
        self.head = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        # Padding gets no weight, or a text's embedding would depend on its batch.
        scores = self.attention(states).squeeze(-1).masked_fill(~real, -torch.inf)
        pooled: Tensor = self.head(torch.einsum("bt,btw->bw", scores.softmax(dim=-1), states))
        return pooled


def load(folder: Path, hardware: Hardware) -> TextEncoder:
    return load_encoder(folder, AttentionPooling, hardware)
