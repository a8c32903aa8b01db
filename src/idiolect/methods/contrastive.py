"""A transformer's mean token state and the tokens' shapes under one linear map, trained with
every other author in the batch as a negative."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from idiolect.config.schema import Amount, Count, Positive
from idiolect.methods.base import NETWORK, Fitted, Hardware, Method
from idiolect.nn.device import Device, by_length, choose_device
from idiolect.nn.discriminant import DEV_PAIRS, Matrix, best_discriminant, measure_scatter
from idiolect.nn.embedders import TextEncoder
from idiolect.nn.layers import MeanPooling, ShapeGrams
from idiolect.nn.loop import Objective, Scale, Training
from idiolect.nn.objectives import MicroBatches
from idiolect.nn.packed import token_states
from idiolect.nn.pretrained import load_architecture, load_pretrained
from idiolect.nn.settings import FineTuning, Perturbation
from idiolect.nn.weights import load_weights
from idiolect.text.datasets import LabelledPairs, TrainingData, numbered
from idiolect.text.tokens import Batch, Tokens

TEXTS_TO_CENTRE = 128
COMMON_TOKENS = 300  # `masked: content` never masks these


class Settings(FineTuning):
    temperature: Amount
    width: Positive
    shapes: Count
    warm_texts: Count
    mix_layers: bool
    across_domains: bool
    masked: Literal["any", "content"]
    windows: Positive
    view: Perturbation


METHOD = Method(Settings, needs=NETWORK, embeds=True, distributed=True, same_author_only=True)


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


def contrastive_loss(vectors: Tensor, authors: Tensor, temperature: float) -> Tensor:
    """Each text picks its author's other texts out of the batch (Khosla et al., 2020)."""
    itself = torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)
    logits = (vectors @ vectors.T / temperature).masked_fill(itself, -torch.inf)
    positive = (authors[:, None] == authors) & ~itself
    picked = logits.log_softmax(dim=1).masked_fill(~positive, 0)
    return -(picked.sum(dim=1) / positive.sum(dim=1)).mean()


@torch.no_grad()
def _start_head(
    encoder: ContrastiveEncoder, tokens: Tokens, data: TrainingData, settings: Settings
) -> dict[str, Any]:
    """From a random head, the first gradients would only blur what the encoder knows."""

    def features(tokens: Tokens, rows: NDArray[np.int64]) -> Matrix:
        def compute(part: NDArray[np.int64]) -> Tensor:
            batch = tokens.batch(rows[part])
            return encoder.features(batch, *encoder.states(batch))

        return by_length(compute, tokens.lengths[rows], encoder.device)

    encoder.eval().shape_grams.fit(encoder.tokenizer, tokens.shuffled_batches(data.seed))
    authors = data.authors
    turn = np.random.default_rng(data.seed).permutation(authors.max() + 1)[authors]
    sample = np.argsort(turn, kind="stable")[: settings["warm_texts"] or TEXTS_TO_CENTRE]
    scatter = measure_scatter(
        lambda rows: features(tokens, sample[rows]), authors[sample], encoder.groups
    )
    encoder.centre.copy_(torch.from_numpy(scatter.centre))
    encoder.scale.copy_(torch.from_numpy(scatter.scale) * len(scatter.scale) ** 0.5)
    facts: dict[str, Any] = {"warm_texts": len(sample)}
    if settings["warm_texts"]:
        dev = data.dev.sample(DEV_PAIRS, "dev")
        dev_features = features(encoder.tokenise(dev.texts), np.arange(len(dev.texts)))
        projection, chosen = best_discriminant(scatter, settings["width"], dev, dev_features)
        # At the size of the random weights, so that one learning rate suits either start.
        size = encoder.head.weight.std() / float(projection.std())
        encoder.head.weight.copy_(encoder.device.put(projection).T * size)
        encoder.head.bias.zero_()
        facts |= chosen
    return facts


def _positives(train: LabelledPairs, settings: Settings) -> tuple[LabelledPairs, Any]:
    """The same-author pairs and, for `across_domains`, the domain that batches each."""
    if not settings["across_domains"]:
        return train.take(train.same_author), None
    across, authors = train.same_author & ~train.same_domain, train.authors[train.rows[:, 0]]
    # An author with no pair across domains keeps the pairs within one.
    kept = train.take(train.same_author & (across | ~np.isin(authors, authors[across])))
    return kept, numbered(train.domains[kept.rows[:, 0]])


def _mask_rates(tokens: Tokens, vocabulary: int, settings: Settings) -> NDArray[np.float64]:
    rates = np.full(vocabulary, settings["mask_rate"], float)
    if settings["masked"] == "content":
        rates[np.argsort(-np.bincount(tokens.flat), kind="stable")[:COMMON_TOKENS]] = 0
    return rates


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    device = choose_device(hardware, settings["precision"])
    train, dev = data.train, data.dev
    torch.manual_seed(data.seed)
    base = load_pretrained(data.encoder(), settings)
    encoder = ContrastiveEncoder(base.transformer, base.tokenizer, settings, device)
    tokens = encoder.tokenise(train.texts, settings["windows"])
    facts = _start_head(encoder, tokens, data, settings)
    positives, domains = _positives(train, settings)
    rates = _mask_rates(tokens, len(base.tokenizer), settings)

    def gradient(pairs: NDArray[np.int64], seed: int, scale: Scale) -> Tensor:
        rows = positives.rows[pairs].ravel()
        batch = tokens.batch(rows, np.random.default_rng(seed), rates)
        parts = MicroBatches(encoder, batch, seed)
        authors = device.put(train.authors[rows[parts.rows]])
        loss = partial(contrastive_loss, authors=authors, temperature=settings["temperature"])
        return parts.backward_jointly(loss, scale)

    dev_scores = partial(encoder.cosines, encoder.tokenise(dev.texts), dev.rows)
    objective = Objective(encoder, device, positives, dev, gradient, dev_scores, batched_by=domains)
    training = Training(data, settings, objective).fit()
    summary = "A pair scores the cosine of two embeddings trained with in-batch negatives."
    facts = training.facts(**base.facts | train.size() | facts)
    return Fitted(encoder, summary, facts, training.threshold)


def load(folder: Path, settings: Settings, hardware: Hardware) -> ContrastiveEncoder:
    device = choose_device(hardware, settings["precision"])
    return load_weights(ContrastiveEncoder(*load_architecture(folder), settings, device), folder)
