"""A transformer's mean token state and the tokens' shapes, under one linear map."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from idiolect.models.device import Device, choose_device
from idiolect.models.encoder import TextEncoder
from idiolect.models.folder import read_description
from idiolect.models.hardware import Hardware
from idiolect.models.packed import token_states
from idiolect.models.pretrained import load_architecture
from idiolect.models.shapes import ShapeGrams
from idiolect.models.untrained import MeanPooling
from idiolect.models.weights import load_weights
from idiolect.text.tokens import Batch


class ContrastiveEncoder(TextEncoder):
    centre: Tensor
    scale: Tensor

    def __init__(
        self, transformer: Any, tokenizer: Any, settings: Mapping[str, Any], device: Device
    ) -> None:
        super().__init__(transformer, tokenizer, MeanPooling(), settings, device)
        self.groups = [transformer.config.hidden_size, settings["shapes"]]
        self.shape_grams = ShapeGrams(len(tokenizer), settings["shapes"], device)
        self.head = nn.Linear(sum(self.groups), settings["width"])
        self.register_buffer("centre", torch.zeros(sum(self.groups)))
        self.register_buffer("scale", torch.ones(sum(self.groups)))
        depth = transformer.config.num_hidden_layers
        self.mixture = nn.Parameter(torch.zeros(1 + depth)) if settings["mix_layers"] else None
        self.to(device.kind)

    def states(self, batch: Batch) -> tuple[Tensor, Tensor]:
        mixture = None if self.mixture is None else self.mixture.softmax(dim=0)
        return token_states(self.transformer, batch, self.device, mixture)

    def features(self, batch: Batch, states: Tensor, real: Tensor) -> Tensor:
        return torch.cat([self.pooling(states, real), self.shape_grams(batch)], dim=1)

    def pool(self, batch: Batch, states: Tensor, real: Tensor) -> Tensor:
        standardised = (self.features(batch, states, real) - self.centre) * self.scale
        return nn.functional.normalize(self.head(standardised), dim=-1)


def load(folder: Path, hardware: Hardware) -> ContrastiveEncoder:
    settings = read_description(folder).settings
    device = choose_device(hardware, settings["precision"])
    return load_weights(ContrastiveEncoder(*load_architecture(folder), settings, device), folder)
