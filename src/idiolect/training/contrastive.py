"""Training an encoder with every other author in the batch as a negative."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from idiolect.models.contrastive import ContrastiveEncoder
from idiolect.models.device import choose_device
from idiolect.models.passes import by_length
from idiolect.models.pretrained import load_pretrained
from idiolect.text.tokens import Tokens
from idiolect.training import ranks
from idiolect.training.discriminant import DEV_PAIRS, Matrix, best_discriminant, measure_scatter
from idiolect.training.gradients import MicroBatches
from idiolect.training.loop import Objective, Scale, Training
from idiolect.training.task import Split, Task

if TYPE_CHECKING:
    from idiolect.methods.schemas import Contrastive

TEXTS_TO_CENTRE = 128
COMMON_TOKENS = 300  # masking content spares these


def contrastive_loss(vectors: Tensor, authors: Tensor, temperature: float) -> Tensor:
    """Each text picks its author's other texts out of the batch (Khosla et al., 2020)."""
    itself = torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)
    logits = (vectors @ vectors.T / temperature).masked_fill(itself, -torch.inf)
    own = (authors[:, None] == authors) & ~itself
    picked = logits.log_softmax(dim=1).masked_fill(~own, 0)
    return -(picked.sum(dim=1) / own.sum(dim=1)).mean()


@torch.no_grad()
def _start_head(
    encoder: ContrastiveEncoder, tokens: Tokens, train: Split, task: Task, settings: Contrastive
) -> dict[str, Any]:
    """From a random head, the first gradients would only blur what the encoder knows."""

    def features(tokens: Tokens, rows: NDArray[np.int64]) -> Matrix:
        def compute(own: NDArray[np.int64]) -> Tensor:
            batch = tokens.batch(rows[own])
            return encoder.features(batch, *encoder.states(batch))

        return by_length(compute, tokens.lengths[rows], encoder.device)

    encoder.eval().shape_grams.fit(encoder.tokenizer, tokens.shuffled_batches(task.seed))
    authors = train.text_authors
    turn = np.random.default_rng(task.seed).permutation(authors.max() + 1)[authors]
    sample = np.argsort(turn, kind="stable")[: settings["warm_texts"] or TEXTS_TO_CENTRE]
    scatter = measure_scatter(
        lambda rows: features(tokens, sample[rows]), authors[sample], encoder.groups
    )
    encoder.centre.copy_(torch.from_numpy(scatter.centre))
    encoder.scale.copy_(torch.from_numpy(scatter.scale) * len(scatter.scale) ** 0.5)
    facts: dict[str, Any] = {"warm_texts": len(sample)}
    if settings["warm_texts"]:
        dev = task.read_split("dev", DEV_PAIRS)
        dev_features = features(encoder.tokenise(dev.texts), np.arange(len(dev.texts)))
        projection, chosen = best_discriminant(scatter, settings["width"], dev, dev_features)
        # At the size of the random weights, so that one learning rate suits either start.
        size = encoder.head.weight.std() / float(projection.std())
        encoder.head.weight.copy_(encoder.device.put(projection).T * size)
        encoder.head.bias.zero_()
        facts |= chosen
    return facts


def _positives(task: Task, train: Split, settings: Contrastive) -> tuple[Split, Any]:
    """The same-author pairs and, for `across_domains`, the domain that batches each."""
    pairs = task.read_pairs("train", settings["max_pairs"])
    kept, domains = train.same_author, None
    if settings["across_domains"]:
        across = pairs["same_author"] & ~pairs["same_domain"]
        kept = kept & (across | ~across.groupby(pairs["author_a"]).transform("any")).to_numpy()
        corpus = pd.read_parquet(task.corpus, columns=["text_id", "domain"]).set_index("text_id")
        domains = pd.factorize(corpus["domain"][pairs["a"][kept]], use_na_sentinel=False)[0]
    return replace(train, rows=train.rows[kept], same_author=train.same_author[kept]), domains


def _mask_rates(tokens: Tokens, vocabulary: int, settings: Contrastive) -> NDArray[np.float64]:
    rates = np.full(vocabulary, settings["mask_rate"], float)
    if settings["masked"] == "content":
        rates[np.argsort(-np.bincount(tokens.flat), kind="stable")[:COMMON_TOKENS]] = 0
    return rates


def train(task: Task, settings: Contrastive) -> None:
    device = choose_device(task.hardware, settings["precision"])
    train, dev = task.read_split("train", settings["max_pairs"]), task.read_split("dev")
    torch.manual_seed(task.seed)
    base = load_pretrained(task.pretrained[0], settings)
    encoder = ContrastiveEncoder(base.transformer, base.tokenizer, settings, device)
    tokens = encoder.tokenise(train.texts, settings["windows"])
    facts = _start_head(encoder, tokens, train, task, settings)
    positives, domains = _positives(task, train, settings)
    rates = _mask_rates(tokens, len(base.tokenizer), settings)

    def gradient(pairs: NDArray[np.int64], seed: int, scale: Scale) -> Tensor:
        rows = positives.rows[pairs].ravel()
        batch = tokens.batch(rows, np.random.default_rng(seed), rates)
        parts = MicroBatches(encoder, batch, seed)
        authors = device.put(train.text_authors[rows[parts.rows]])
        loss = partial(contrastive_loss, authors=authors, temperature=settings["temperature"])
        return parts.backward_jointly(loss, scale)

    dev_scores = partial(encoder.cosines, encoder.tokenise(dev.texts), dev.rows)
    objective = Objective(encoder, device, positives, dev, gradient, dev_scores, batched_by=domains)
    training = Training(task, settings, objective).fit()
    if ranks.leads():
        encoder.save(task.output)
        summary = "A pair scores the cosine of two embeddings trained with in-batch negatives."
        training.describe("contrastive", summary, **base.facts | train.size() | facts)
