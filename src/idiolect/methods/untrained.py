"""A control: the mean of a pretrained encoder's token states, with nothing learnt from pairs."""

from pathlib import Path
from typing import TypedDict

import torch

from idiolect.config.schema import Text
from idiolect.methods.base import NETWORK, Fitted, Hardware, Method
from idiolect.nn.device import choose_device
from idiolect.nn.embedders import TextEncoder, load_encoder
from idiolect.nn.layers import MeanPooling
from idiolect.nn.pretrained import load_pretrained
from idiolect.nn.settings import Encoder
from idiolect.text.datasets import TrainingData


class Settings(TypedDict):
    like: Text


METHOD = Method(Settings, needs=NETWORK, embeds=True, borrows=Encoder)


def fit(data: TrainingData, settings: Encoder, hardware: Hardware) -> Fitted:
    device = choose_device(hardware, settings["precision"])
    torch.manual_seed(data.seed)
    base = load_pretrained(data.encoder(), settings)
    encoder = TextEncoder(base.transformer, base.tokenizer, MeanPooling(), settings, device)
    summary = "A pair scores the cosine of a pretrained encoder's mean token states."
    return Fitted(encoder, summary, base.facts | {"control": "untrained"})


def load(folder: Path, settings: Encoder, hardware: Hardware) -> TextEncoder:
    return load_encoder(folder, lambda _: MeanPooling(), settings, hardware)
