"""AdHominem (Boenninghoff et al., 2019): a Siamese BiLSTM over words, then over sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from idiolect.corpus.words import first_tokens
from idiolect.files import read_json
from idiolect.models.device import Device, choose_device
from idiolect.models.folder import read_description
from idiolect.models.hardware import Hardware
from idiolect.models.passes import by_length
from idiolect.models.recurrent import BiLstm
from idiolect.models.weights import load_weights
from idiolect.text.paired import paired_texts
from idiolect.text.sentences import sentence_words

VOCABULARY = "vocabulary.json"
SENTENCE_TOKENS, TOKEN_CHARACTERS = 20, 15
CHARACTER_WIDTH, FILTERS, FILTER_WIDTH, HIDDEN, STYLE_WIDTH = 10, 30, 4, 50, 60
DROPOUT = 0.1
PADDING, UNKNOWN, FIRST_KNOWN = 0, 1, 2


def wrapped_sentences(text: str, max_tokens: int) -> list[list[str]]:
    return [
        sentence[start : start + SENTENCE_TOKENS]
        for sentence in sentence_words(first_tokens(text, max_tokens))
        for start in range(0, len(sentence), SENTENCE_TOKENS)
    ] or [[""]]


def similarity(a: Tensor, b: Tensor) -> Tensor:
    return torch.exp(-0.09 * torch.linalg.vector_norm(a - b, dim=-1) ** 3)


@dataclass(frozen=True)
class Documents:
    sentences: list[NDArray[np.int32]]  # a text's sentences by tokens, as rows of the next two
    words: NDArray[np.int64]  # each distinct token's place in the vocabulary
    characters: NDArray[np.int64]


class _SharedDropout(nn.Dropout):
    """One mask for the whole batch. With a mask each, noise alone would set a pair's distance."""

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs * super().forward(inputs.new_ones(inputs.shape[-1]))


class _Level(nn.Module):
    """A BiLSTM with additive attention: from a sequence of vectors to one."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.dropout = _SharedDropout(DROPOUT)
        self.lstm = BiLstm(inputs, HIDDEN)
        self.attention = nn.Sequential(
            nn.Linear(2 * HIDDEN, 2 * HIDDEN), nn.Tanh(), nn.Linear(2 * HIDDEN, 1, bias=False)
        )

    def forward(self, inputs: Tensor, real: Tensor) -> Tensor:
        states = self.lstm(self.dropout(inputs), real)
        scores = self.attention(states).masked_fill(~real[..., None], -torch.inf)
        pooled: Tensor = (scores.softmax(dim=1) * states).sum(dim=1)
        return pooled


class AdHominem(nn.Module):
    def __init__(
        self, words: list[str], characters: list[str], width: int, max_tokens: int, device: Device
    ) -> None:
        super().__init__()
        self.word_ids = {word: id_ for id_, word in enumerate(words, FIRST_KNOWN)}
        self.character_ids = {letter: id_ for id_, letter in enumerate(characters, FIRST_KNOWN)}
        self.max_tokens, self.device = max_tokens, device
        self.words = nn.Embedding.from_pretrained(torch.zeros(FIRST_KNOWN + len(words), width))
        self.characters = nn.Embedding(FIRST_KNOWN + len(characters), CHARACTER_WIDTH, PADDING)
        self.filters = nn.Conv1d(CHARACTER_WIDTH, FILTERS, FILTER_WIDTH)
        self.sentence, self.document = _Level(width + FILTERS), _Level(2 * HIDDEN)
        self.style = nn.Sequential(
            _SharedDropout(DROPOUT), nn.Linear(2 * HIDDEN, STYLE_WIDTH), nn.Tanh()
        )
        self.to(device.kind)

    def tokenise(self, texts: Sequence[str]) -> Documents:
        distinct: dict[str, int] = {}
        documents = []
        for text in texts:
            sentences = wrapped_sentences(text, self.max_tokens)
            rows = np.full((len(sentences), SENTENCE_TOKENS), -1, np.int32)
            for row, tokens in zip(rows, sentences, strict=True):
                row[: len(tokens)] = [distinct.setdefault(token, len(distinct)) for token in tokens]
            documents.append(rows)
        characters = np.full((len(distinct), TOKEN_CHARACTERS), PADDING)
        for row, token in zip(characters, distinct, strict=True):
            known = [self.character_ids.get(letter, UNKNOWN) for letter in token[:TOKEN_CHARACTERS]]
            row[: len(known)] = known
        words = np.array([self.word_ids.get(token, UNKNOWN) for token in distinct])
        return Documents(documents, words, characters)

    def forward(self, documents: Documents, rows: NDArray[np.int64]) -> Tensor:
        sentences = np.concatenate([documents.sentences[row] for row in rows])
        distinct, places = np.unique(sentences, return_inverse=True)
        words, characters, places_, real = (
            torch.from_numpy(array).to(self.device.kind)
            for array in (
                documents.words[distinct],
                documents.characters[distinct],
                places.reshape(sentences.shape),
                sentences >= 0,
            )
        )
        spellings = self.filters(self.characters(characters).transpose(1, 2)).tanh().amax(dim=-1)
        tokens = nn.functional.embedding(places_, torch.cat([self.words(words), spellings], dim=-1))
        counts = [len(documents.sentences[row]) for row in rows]
        by_text = pad_sequence(list(self.sentence(tokens, real).split(counts)), batch_first=True)
        present = torch.arange(max(counts)) < torch.tensor(counts)[:, None]
        style: Tensor = self.style(self.document(by_text, present.to(self.device.kind)))
        return style

    def similarities(self, documents: Documents, pairs: NDArray[np.int64]) -> NDArray[np.float64]:
        self.eval()
        lengths = np.array([len(sentences) for sentences in documents.sentences])
        styles = by_length(lambda rows: self(documents, rows), lengths, self.device)
        # In fp32, the scores of close pairs would tie just below 1.
        return similarity(*torch.from_numpy(styles[pairs.T]).double()).numpy()

    def score(self, pairs: pd.DataFrame, corpus: Path) -> NDArray[np.float64]:
        paired = paired_texts(pairs, corpus)
        return self.similarities(self.tokenise(paired.texts), paired.rows)


def load(folder: Path, hardware: Hardware) -> AdHominem:
    network = AdHominem(
        **read_json(folder / VOCABULARY),
        max_tokens=read_description(folder).settings["max_tokens"],
        device=choose_device(hardware, "fp32"),
    )
    return load_weights(network, folder)
