"""Zhu & Jurgens's encoder: attention pooling and a two-layer head over a transformer."""

from pathlib import Path

import torch
from torch import Tensor, nn

from idiolect.config.schema import Positive, Rate
from idiolect.methods.base import NETWORK, Fitted, Hardware, Method
from idiolect.nn.device import choose_device
from idiolect.nn.embedders import TextEncoder, load_encoder
from idiolect.nn.loop import Training
from idiolect.nn.objectives import margin_objective
from idiolect.nn.pretrained import load_pretrained
from idiolect.nn.settings import Encoder, Margins, Perturbation
from idiolect.text.datasets import TrainingData


class Settings(Encoder, Margins):
    mask_rate: Rate
    windows: Positive
    view: Perturbation


METHOD = Method(Settings, needs=NETWORK, embeds=True, distributed=True, lends_settings=True)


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


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    device = choose_device(hardware, settings["precision"])
    torch.manual_seed(data.seed)
    base = load_pretrained(data.encoder(), settings)
    pooling = AttentionPooling(base.transformer.config.hidden_size)
    encoder = TextEncoder(base.transformer, base.tokenizer, pooling, settings, device)
    objective = margin_objective(
        encoder,
        data.train,
        data.dev,
        settings,
        mask_rate=settings["mask_rate"],
        windows=settings["windows"],
    )
    training = Training(data, settings, objective).fit()
    summary = "A pair scores the cosine of two style embeddings, as in Zhu & Jurgens (2021)."
    return Fitted(encoder, summary, training.facts(**base.facts), training.threshold)


def load(folder: Path, settings: Settings, hardware: Hardware) -> TextEncoder:
    return load_encoder(folder, AttentionPooling, settings, hardware)
