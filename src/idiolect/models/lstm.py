"""The Siamese BiLSTM with which Zhu & Jurgens compare tokenisers (their appendix D)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from idiolect.models.device import Device, choose_device
from idiolect.models.embedder import Embedder
from idiolect.models.folder import read_description
from idiolect.models.hardware import Hardware
from idiolect.models.passes import on_device
from idiolect.models.pretrained import load_tokenizer
from idiolect.models.recurrent import BiLstm
from idiolect.models.weights import load_weights
from idiolect.text.sentences import sentence_words
from idiolect.text.tokens import Batch, Tokens


def spaced_words(text: str) -> str:
    return " ".join(chain.from_iterable(sentence_words(text)))


class LstmEncoder(Embedder):
    def __init__(self, tokenizer: Any, settings: Mapping[str, Any], device: Device) -> None:
        super().__init__(tokenizer, settings, device)
        width = settings["width"]
        self.reads_words = settings["tokenizer"] is None
        self.embedding = nn.Embedding(len(tokenizer), width)
        self.layers = nn.ModuleList([BiLstm(width, width), BiLstm(2 * width, width)])
        self.head = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, width))
        self.to(device.kind)

    def tokenise(self, texts: Sequence[str], windows: int | None = 1) -> Tokens:
        prepared = list(map(spaced_words, texts)) if self.reads_words else texts
        return super().tokenise(prepared, windows)

    def forward(self, batch: Batch) -> Tensor:
        ids, real = on_device(batch.ids, batch.lengths, self.device)
        states = self.embedding(ids)
        for layer in self.layers:
            states = layer(states, real)
        ahead, behind = states.chunk(2, dim=-1)
        last = ahead[torch.arange(len(ids), device=ids.device), real.sum(dim=1) - 1]
        return nn.functional.normalize(self.head(torch.cat([last, behind[:, 0]], dim=-1)), dim=-1)


def load(folder: Path, hardware: Hardware) -> LstmEncoder:
    settings, device = read_description(folder).settings, choose_device(hardware, "fp32")
    return load_weights(LstmEncoder(load_tokenizer(folder), settings, device), folder)
