"""The Siamese BiLSTM with which Zhu & Jurgens compare tokenisers (their appendix D)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from torch import Tensor, nn
from transformers import PreTrainedTokenizerFast

from idiolect.config.schema import Positive, Text
from idiolect.methods.base import NETWORK, Fitted, Hardware, Method
from idiolect.nn.device import Device, choose_device, on_device
from idiolect.nn.embedders import TokenEmbedder
from idiolect.nn.layers import BiLstm
from idiolect.nn.loop import Training
from idiolect.nn.objectives import margin_objective
from idiolect.nn.pretrained import load_tokenizer
from idiolect.nn.settings import Margins
from idiolect.nn.weights import load_weights
from idiolect.text.datasets import TrainingData
from idiolect.text.tokens import Batch, Tokens, sentence_words

PAPER_WIDTH = 300


class Settings(Margins):
    max_tokens: Positive
    tokenizer: Text | None
    words: Positive
    width: Positive


METHOD = Method(Settings, needs=NETWORK, embeds=True)


def spaced_words(text: str) -> str:
    return " ".join(chain.from_iterable(sentence_words(text)))


class LstmEncoder(TokenEmbedder):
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
        # The word tokeniser adds no special tokens, so an empty text is read as one of padding.
        padding = np.full((len(batch.ids), 1), self.tokenizer.pad_token_id or 0)
        padded = batch.ids if batch.ids.size else padding
        ids, real = on_device(padded, np.maximum(batch.lengths, 1), self.device)
        states = self.embedding(ids)
        for layer in self.layers:
            states = layer(states, real)
        ahead, behind = states.chunk(2, dim=-1)
        last = ahead[torch.arange(len(ids), device=ids.device), real.sum(dim=1) - 1]
        return nn.functional.normalize(self.head(torch.cat([last, behind[:, 0]], dim=-1)), dim=-1)


def word_tokenizer(texts: Sequence[str], size: int, max_tokens: int, fewest: int = 1) -> Any:
    """The `size` commonest words that the model will read, besides padding and an unknown word."""
    counts = Counter(word for text in texts for word in spaced_words(text).split()[:max_tokens])
    words = ["<pad>", "<unk>", *(word for word, n in counts.most_common(size) if n >= fewest)]
    tokenizer = Tokenizer(models.WordLevel({word: id_ for id_, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", unk_token="<unk>")


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    device = choose_device(hardware, "fp32")
    train, dev = data.train, data.dev
    if data.pretrained:
        tokenizer = load_tokenizer(data.pretrained)
    else:
        tokenizer = word_tokenizer(train.texts, settings["words"], settings["max_tokens"])
    torch.manual_seed(data.seed)
    encoder = LstmEncoder(tokenizer, settings, device)
    objective = margin_objective(encoder, train, dev, settings, max_gradient_norm=1)
    training = Training(data, settings, objective).fit()
    facts: dict[str, Any] = {"vocabulary": len(tokenizer)}
    if settings["width"] < PAPER_WIDTH:
        facts["shrunken"] = f"width {settings['width']} of {PAPER_WIDTH}"
    summary = "A pair scores the cosine of two BiLSTM embeddings."
    return Fitted(encoder, summary, training.facts(**facts), training.threshold)


def load(folder: Path, settings: Settings, hardware: Hardware) -> LstmEncoder:
    device = choose_device(hardware, "fp32")
    return load_weights(LstmEncoder(load_tokenizer(folder), settings, device), folder)
