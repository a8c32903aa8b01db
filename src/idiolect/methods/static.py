"""An encoder with no layers: a weighted mean of token vectors, plus a map of the tokens' shapes.

It is fitted in one pass over the texts, with no gradient.
"""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from idiolect.config.schema import Count, Positive, Several, Text
from idiolect.methods.base import Fitted, Growth, Hardware, Method, Needs
from idiolect.nn.device import Device, by_length, choose_device, on_device
from idiolect.nn.discriminant import DEV_PAIRS, Matrix, best_discriminant, measure_scatter
from idiolect.nn.embedders import TokenEmbedder
from idiolect.nn.layers import ShapeGrams
from idiolect.nn.pretrained import load_token_table, load_tokenizer
from idiolect.nn.settings import Perturbation
from idiolect.nn.weights import load_weights
from idiolect.text.datasets import TrainingData, equal_error_threshold
from idiolect.text.tokens import Batch, Tokens


class Settings(TypedDict):
    max_tokens: Positive
    max_pairs: Several | None
    encoder: Text
    revision: Text | None
    width: Positive
    shapes: Count
    windows: Positive
    view: Perturbation


NEEDS = Needs(True, False, 4000, Growth(7.5, 2.2), Growth(8.5, 2))
METHOD = Method(Settings, needs=NEEDS, embeds=True, full_size_on_cpu=True)


class StaticEncoder(TokenEmbedder):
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


@torch.no_grad()
def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    device = choose_device(hardware, "fp32")
    train, dev = data.train, data.dev.sample(DEV_PAIRS, "dev")
    table, tokenizer, facts = load_token_table(data.encoder())
    table = table.to(device.kind)
    encoder = StaticEncoder(tokenizer, settings, device)
    windows, owners = encoder.tokenise(train.texts, settings["windows"]).in_windows()
    encoder.shape_grams.fit(tokenizer, windows.shuffled_batches(data.seed))

    def features(tokens: Tokens, rows: NDArray[np.int64]) -> Matrix:
        def compute(part: NDArray[np.int64]) -> torch.Tensor:
            batch = tokens.batch(rows[part])
            return torch.cat([encoder.mean_of(table, batch), encoder.shape_grams(batch)], dim=1)

        return by_length(compute, tokens.lengths[rows], device)

    groups = [table.shape[1], settings["shapes"]]
    scatter = measure_scatter(partial(features, windows), train.authors[owners], groups)
    dev_tokens = encoder.tokenise(dev.texts)
    dev_features = features(dev_tokens, np.arange(len(dev.texts)))
    projection, chosen = best_discriminant(scatter, settings["width"], dev, dev_features)

    # The map is linear, so the token table can be stored already mapped.
    weights = scatter.scale[:, None] * projection
    of_tokens, of_shapes = device.put(weights).split(groups)
    encoder.table.weight.copy_(table @ of_tokens)
    encoder.shape_map.weight.copy_(of_shapes.T)
    encoder.shape_map.bias.copy_(device.put(-scatter.centre @ weights))
    threshold = equal_error_threshold(dev.same_author, encoder.cosines(dev_tokens, dev.rows))
    summary = "A pair scores the cosine of two embeddings of its texts' tokens and their shapes."
    return Fitted(encoder, summary, facts | train.size() | chosen, threshold)


def load(folder: Path, settings: Settings, hardware: Hardware) -> StaticEncoder:
    device = choose_device(hardware, "fp32")
    return load_weights(StaticEncoder(load_tokenizer(folder), settings, device), folder)
