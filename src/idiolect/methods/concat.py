"""Both texts as one input to a transformer, with a binary head on the first token."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from idiolect.config.schema import Amount, Positive, Rate, Several, Text
from idiolect.errors import IdiolectError
from idiolect.methods.base import NETWORK, Fitted, Hardware, Method
from idiolect.nn.device import Device, by_length, choose_device
from idiolect.nn.loop import Objective, Scale, Training, backward
from idiolect.nn.packed import first_token_states
from idiolect.nn.pretrained import (
    load_architecture,
    load_pretrained,
    pairs_that_fit,
    room_for_tokens,
    save_architecture,
)
from idiolect.nn.settings import FineTuning
from idiolect.nn.weights import load_weights, save_weights
from idiolect.text.datasets import TextPairs, TrainingData
from idiolect.text.tokens import Batch, Tokens, token_ids

Masking = tuple[np.random.Generator | None, float]  # in training: the generator and the rate


class Settings(TypedDict):
    like: Text
    mask_rate: Rate | None
    learning_rate: Amount | None
    epochs: Positive | None
    max_pairs: Several | None


METHOD = Method(Settings, needs=NETWORK, borrows=FineTuning)


def _separator(tokenizer: Any) -> list[int]:
    """The ids that the tokeniser puts between two texts."""
    probe = tokenizer("a", "a", return_special_tokens_mask=True)
    marked = zip(probe["input_ids"], probe["special_tokens_mask"], strict=True)
    runs = [(special, [id_ for id_, _ in run]) for special, run in groupby(marked, lambda x: x[1])]
    return next((ids for special, ids in runs[1:-1] if special), [])


class CrossEncoder(nn.Module):
    def __init__(self, transformer: Any, tokenizer: Any, max_tokens: int, device: Device) -> None:
        super().__init__()
        self.transformer, self.tokenizer = transformer, tokenizer
        self.max_tokens, self.device = max_tokens, device
        self.separator = _separator(tokenizer)
        room = (room_for_tokens(transformer.config, tokenizer) - len(self.separator)) // 2
        if max_tokens > room:
            raise IdiolectError(f"`max_tokens` is {max_tokens}; joined texts have room for {room}.")
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(transformer.config.hidden_size, 1))
        self.pairs_per_pass = pairs_that_fit(transformer.config, max_tokens, device)
        self.to(device.kind)

    def tokenise(self, texts: Sequence[str]) -> Tokens:
        ids = token_ids(texts, self.tokenizer, self.max_tokens)
        return Tokens(ids, self.tokenizer, self.max_tokens)

    def inputs(
        self, tokens: Tokens, pairs: NDArray[np.int64], masking: Masking = (None, 0)
    ) -> tuple[Batch, NDArray[np.int64]]:
        """Each pair as one input, and to which of its two texts each token belongs."""
        batch = tokens.batch(pairs.ravel(), *masking)
        bodies = [
            ids[len(tokens.prefix) : length - len(tokens.suffix)]
            for ids, length in zip(batch.ids.tolist(), batch.lengths, strict=True)
        ]
        firsts = [tokens.prefix + body + self.separator for body in bodies[0::2]]
        seconds = [body + tokens.suffix for body in bodies[1::2]]
        lengths = np.array([len(a) + len(b) for a, b in zip(firsts, seconds, strict=True)])
        ids = np.full((len(pairs), lengths.max()), tokens.pad_id)
        segments = np.zeros_like(ids)
        for row, (first, second) in enumerate(zip(firsts, seconds, strict=True)):
            ids[row, : lengths[row]] = first + second
            segments[row, len(first) : lengths[row]] = 1
        return Batch(ids, lengths), segments

    def forward(
        self, tokens: Tokens, pairs: NDArray[np.int64], masking: Masking = (None, 0)
    ) -> Tensor:
        """The log odds that each pair has one author."""
        batch, segments = self.inputs(tokens, pairs, masking)
        states = first_token_states(self.transformer, batch, self.device, segments)
        logits: Tensor = self.head(states).squeeze(-1)
        return logits

    def logits(self, tokens: Tokens, pairs: NDArray[np.int64]) -> NDArray[np.float32]:
        self.eval()
        lengths = tokens.lengths[pairs].sum(axis=1)
        return by_length(lambda rows: self(tokens, pairs[rows]), lengths, self.device)

    def score(self, pairs: TextPairs) -> NDArray[np.float32]:
        return self.logits(self.tokenise(pairs.texts), pairs.rows)

    def save(self, folder: Path) -> None:
        save_architecture(self.transformer, self.tokenizer, folder)
        save_weights(self, folder)


def fit(data: TrainingData, settings: FineTuning, hardware: Hardware) -> Fitted:
    device = choose_device(hardware, settings["precision"])
    train, dev = data.train, data.dev
    torch.manual_seed(data.seed)
    base = load_pretrained(data.encoder(), settings)
    network = CrossEncoder(base.transformer, base.tokenizer, settings["max_tokens"], device)
    network.pairs_per_pass = settings["micro_batch_pairs"] or network.pairs_per_pass
    train_tokens, dev_tokens = network.tokenise(train.texts), network.tokenise(dev.texts)
    labels = torch.from_numpy(train.same_author).float().to(device.kind)

    def gradient(pairs: NDArray[np.int64], seed: int, scale: Scale) -> Tensor:
        size, losses = network.pairs_per_pass, []
        masking = np.random.default_rng(seed), settings["mask_rate"]
        for part in np.split(pairs, range(size, len(pairs), size)):
            logits = network(train_tokens, train.rows[part], masking)
            loss = binary_cross_entropy_with_logits(logits, labels[part], reduction="sum")
            losses.append(backward(loss / len(pairs), scale))
        return torch.stack(losses).sum()

    objective = Objective(
        network, device, train, dev, gradient, lambda: network.logits(dev_tokens, dev.rows)
    )
    training = Training(data, settings, objective).fit()
    summary = "A pair scores the log odds that a transformer gives its two texts, joined."
    return Fitted(network, summary, training.facts(**base.facts), training.threshold)


def load(folder: Path, settings: FineTuning, hardware: Hardware) -> CrossEncoder:
    device = choose_device(hardware, settings["precision"])
    network = CrossEncoder(*load_architecture(folder), settings["max_tokens"], device)
    return load_weights(network, folder)
