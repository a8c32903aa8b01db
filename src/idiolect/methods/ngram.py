"""The baseline that nothing may lose to: the cosine of character n-gram TF-IDF."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize
from torch import Tensor

from idiolect.config.schema import Positive, Several, Text
from idiolect.methods.base import Fitted, Growth, Hardware, Method, Needs
from idiolect.nn.device import Device, choose_device
from idiolect.nn.embedders import TokenEmbedder
from idiolect.nn.pretrained import load_tokenizer
from idiolect.nn.settings import Perturbation
from idiolect.nn.weights import load_weights
from idiolect.text.datasets import TrainingData, row_products
from idiolect.text.tokens import Batch, Tokens

SLOTS, EMBEDDING_WIDTH = 1 << 20, 2048
TEXTS_AT_ONCE = 4096  # the n-grams of a text take about 20 kB while they are counted


class Settings(TypedDict):
    max_tokens: Positive
    max_pairs: Several | None
    tokenizer: Text
    longest: Positive
    view: Perturbation


NEEDS = Needs(True, False, 4000, Growth(7.8, 2.3), Growth(9.1, 2.6))
METHOD = Method(Settings, needs=NEEDS, embeds=True, full_size_on_cpu=True, reads_order=False)


class NgramEncoder(TokenEmbedder):
    """With a tokeniser, it reads as much of a text as the encoders do, perturbed as for them."""

    rarity: Tensor

    def __init__(self, tokenizer: Any, settings: Mapping[str, Any], device: Device) -> None:
        super().__init__(tokenizer, settings, device)
        self.counter = HashingVectorizer(
            analyzer="char",
            ngram_range=(1, settings["longest"]),
            lowercase=False,
            n_features=SLOTS,
            alternate_sign=False,
            norm=None,
            dtype=np.float32,
        )
        self.register_buffer("rarity", torch.ones(SLOTS))

    def counts(self, ids: Sequence[Sequence[int]]) -> sparse.csr_array:
        texts = self.tokenizer.backend_tokenizer.decode_batch(ids, skip_special_tokens=True)
        return sparse.csr_array(self.counter.transform(texts))

    def learn_rarity(self, texts: Sequence[str]) -> None:
        """From how many of the texts have each n-gram."""
        tokens, having = iter(self.tokenise(texts)), np.zeros(SLOTS, np.int64)
        while chunk := list(islice(tokens, TEXTS_AT_ONCE)):
            having += np.bincount(self.counts(chunk).indices, minlength=SLOTS)
        rarity = np.log((1 + len(texts)) / (1 + having)) * (having > 1)
        self.rarity.copy_(torch.from_numpy(rarity))

    def _weights(self, ids: Sequence[Sequence[int]]) -> sparse.csr_array:
        counts = self.counts(ids)
        counts.data = (1 + np.log(counts.data)) * self.rarity.numpy()[counts.indices]
        return normalize(counts, copy=False)

    def cosines(self, tokens: Tokens, pairs: NDArray[np.int64]) -> NDArray[np.float32]:
        scores, size = [], TEXTS_AT_ONCE // 2
        for chunk in np.split(pairs, range(size, len(pairs), size)):
            rows, places = np.unique(chunk, return_inverse=True)
            weights = self._weights([tokens[row] for row in rows])
            scores.append(row_products(weights, places.reshape(-1, 2)))
        return np.concatenate(scores)

    def forward(self, batch: Batch) -> Tensor:
        """For analyses that need a dense vector: slots folded with signs, which keeps cosines
        to within about 0.02."""
        weights = self._weights(batch.ids.tolist()).tocoo()
        fold, column = np.divmod(weights.col, EMBEDDING_WIDTH)
        vectors = np.zeros((len(batch.ids), EMBEDDING_WIDTH), np.float32)
        np.add.at(vectors, (weights.row, column), np.where(fold % 2, -1, 1) * weights.data)
        return torch.from_numpy(normalize(vectors))


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    device = choose_device(Hardware(hardware.threads), "fp32")
    model = NgramEncoder(load_tokenizer(data.encoder()), settings, device)
    model.learn_rarity(data.texts)
    summary = "A pair scores the cosine of its texts' character n-gram TF-IDF."
    return Fitted(model, summary, data.train.size())


def load(folder: Path, settings: Settings, hardware: Hardware) -> NgramEncoder:
    device = choose_device(Hardware(hardware.threads), "fp32")
    return load_weights(NgramEncoder(load_tokenizer(folder), settings, device), folder)
