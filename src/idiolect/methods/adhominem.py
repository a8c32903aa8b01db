"""AdHominem (Boenninghoff et al., 2019): a Siamese BiLSTM over words, then over sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from idiolect.config.schema import Positive, Text
from idiolect.corpus.words import first_tokens
from idiolect.errors import IdiolectError
from idiolect.files import read_json, write_json
from idiolect.methods.base import NETWORK, Fitted, Hardware, Method
from idiolect.nn.device import Device, by_length, choose_device
from idiolect.nn.layers import BiLstm
from idiolect.nn.loop import Objective, Scale, Training, backward
from idiolect.nn.settings import Schedule
from idiolect.nn.weights import load_weights, save_weights
from idiolect.text.datasets import TextPairs, TrainingData
from idiolect.text.tokens import sentence_words

VOCABULARY = "vocabulary.json"
SENTENCE_TOKENS, TOKEN_CHARACTERS = 20, 15
CHARACTER_WIDTH, FILTERS, FILTER_WIDTH, HIDDEN, STYLE_WIDTH = 10, 30, 4, 50, 60
DROPOUT = 0.1
PADDING, UNKNOWN, FIRST_KNOWN = 0, 1, 2
WORDS, CHARACTERS, WORD_WIDTH = 15_000, 125, 300
FITTED_DEVIATION = 0.3
TEXTS_FOR_VOCABULARY = 100_000
SAME_ABOVE, DIFFERENT_BELOW = 0.95, 0.05


class Settings(Schedule):
    max_tokens: Positive
    word_vectors: Text | None


METHOD = Method(Settings, needs=NETWORK)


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

    def score(self, pairs: TextPairs) -> NDArray[np.float64]:
        return self.similarities(self.tokenise(pairs.texts), pairs.rows)

    def save(self, folder: Path) -> None:
        save_weights(self, folder)
        vocabulary = {"words": list(self.word_ids), "characters": list(self.character_ids)}
        write_json(folder / VOCABULARY, vocabulary | {"width": self.words.embedding_dim})


def squared_hinge(scores: Tensor, same: Tensor) -> Tensor:
    return torch.where(same, SAME_ABOVE - scores, scores - DIFFERENT_BELOW).relu().square().mean()


def _read_vectors(path: Path) -> Any:
    from gensim.models import KeyedVectors  # here, as machines with a GPU often lack gensim
    from gensim.models.fasttext import load_facebook_vectors

    try:
        if ".bin" in path.suffixes:
            return load_facebook_vectors(str(path))
        return KeyedVectors.load_word2vec_format(str(path))
    except (ValueError, EOFError, NotImplementedError) as error:
        raise IdiolectError(f"{path} is not a fastText .bin or .vec file: {error}") from None


def _fit_vectors(sentences: list[list[str]], seed: int) -> Any:
    from gensim.models import FastText

    buckets = min(200_000, sum(map(len, sentences)))
    # A second worker would make the vectors differ from run to run.
    options = {"min_count": 1, "bucket": buckets, "workers": 1, "seed": seed % 2**32}
    fitted = FastText(sentences, vector_size=WORD_WIDTH, sg=1, **options).wv
    # Fitted on little text, all vectors point nearly one way until they are centred.
    centred = fitted.vectors - fitted.vectors.mean(axis=0)
    fitted.vectors = FITTED_DEVIATION * centred / centred.std(axis=0)
    return fitted


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    device = choose_device(hardware, "fp32")
    train, dev = data.train, data.dev
    max_tokens = settings["max_tokens"]
    sample = Random(data.seed).sample(train.texts, min(len(train.texts), TEXTS_FOR_VOCABULARY))
    sentences = [words for text in sample for words in wrapped_sentences(text, max_tokens)]
    tokens = [token for sentence in sentences for token in sentence]
    words = [word for word, _ in Counter(tokens).most_common(WORDS)]
    characters = [letter for letter, _ in Counter("".join(tokens)).most_common(CHARACTERS)]
    given = data.pretrained
    vectors = _read_vectors(given) if given else _fit_vectors(sentences, data.seed)

    torch.manual_seed(data.seed)
    network = AdHominem(words, characters, vectors.vector_size, max_tokens, device)
    for word, id_ in network.word_ids.items():
        if word in vectors:
            network.words.weight[id_] = torch.tensor(vectors[word])
    train_texts, dev_texts = network.tokenise(train.texts), network.tokenise(dev.texts)
    same = torch.from_numpy(train.same_author).to(device.kind)

    def gradient(pairs: NDArray[np.int64], seed: int, scale: Scale) -> Tensor:
        styles = network(train_texts, train.rows[pairs].ravel())
        scores = similarity(styles[0::2], styles[1::2])
        return backward(squared_hinge(scores, same[pairs]), scale)

    def dev_scores() -> NDArray[np.float64]:
        return network.similarities(dev_texts, dev.rows)

    objective = Objective(network, device, train, dev, gradient, dev_scores, max_gradient_norm=1)
    training = Training(data, settings, objective).fit()
    summary = "A pair scores exp(-0.09 d³) of its style vectors' distance."
    return Fitted(network, summary, training.facts(), training.threshold)


def load(folder: Path, settings: Settings, hardware: Hardware) -> AdHominem:
    network = AdHominem(
        **read_json(folder / VOCABULARY),
        max_tokens=settings["max_tokens"],
        device=choose_device(hardware, "fp32"),
    )
    return load_weights(network, folder)
