"""Training AdHominem over frozen fastText vectors."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from idiolect.errors import IdiolectError
from idiolect.files import write_json
from idiolect.models import adhominem
from idiolect.models.device import choose_device
from idiolect.models.weights import save_weights
from idiolect.training.loop import Objective, Scale, Training, backward
from idiolect.training.task import Task

if TYPE_CHECKING:
    from idiolect.methods.schemas import AdHominem

WORDS, CHARACTERS, WORD_WIDTH = 15_000, 125, 300
FITTED_DEVIATION = 0.3
TEXTS_FOR_VOCABULARY = 100_000
SAME_ABOVE, DIFFERENT_BELOW = 0.95, 0.05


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


def train(task: Task, settings: AdHominem) -> None:
    device = choose_device(task.hardware, "fp32")
    train, dev = task.read_split("train", settings["max_pairs"]), task.read_split("dev")
    max_tokens = settings["max_tokens"]
    sample = Random(task.seed).sample(train.texts, min(len(train.texts), TEXTS_FOR_VOCABULARY))
    sentences = [
        words for text in sample for words in adhominem.wrapped_sentences(text, max_tokens)
    ]
    tokens = [token for sentence in sentences for token in sentence]
    words = [word for word, _ in Counter(tokens).most_common(WORDS)]
    characters = [letter for letter, _ in Counter("".join(tokens)).most_common(CHARACTERS)]
    given = task.pretrained
    vectors = _read_vectors(given[0]) if given else _fit_vectors(sentences, task.seed)

    torch.manual_seed(task.seed)
    network = adhominem.AdHominem(words, characters, vectors.vector_size, max_tokens, device)
    for word, id_ in network.word_ids.items():
        if word in vectors:
            network.words.weight[id_] = torch.tensor(vectors[word])
    train_texts, dev_texts = network.tokenise(train.texts), network.tokenise(dev.texts)
    same = torch.from_numpy(train.same_author).to(device.kind)

    def gradient(pairs: NDArray[np.int64], seed: int, scale: Scale) -> Tensor:
        styles = network(train_texts, train.rows[pairs].ravel())
        scores = adhominem.similarity(styles[0::2], styles[1::2])
        return backward(squared_hinge(scores, same[pairs]), scale)

    def dev_scores() -> NDArray[np.float64]:
        return network.similarities(dev_texts, dev.rows)

    objective = Objective(network, device, train, dev, gradient, dev_scores, max_gradient_norm=1)
    training = Training(task, settings, objective).fit()
    save_weights(network, task.output)
    vocabulary = {"words": words, "characters": characters, "width": vectors.vector_size}
    write_json(task.output / adhominem.VOCABULARY, vocabulary)
    training.describe("adhominem", "A pair scores exp(-0.09 d³) of its style vectors' distance.")
