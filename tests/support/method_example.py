"""A method of your own: the standardised rates of the commonest words, as in cosine Delta."""

from collections import Counter
from typing import TypedDict

import numpy as np

from idiolect.methods.base import Method


class Settings(TypedDict):
    words: int


METHOD = Method(Settings, defaults={"words": 150}, embeds=True)


class Delta:
    def __init__(self, words, mean=0, deviation=1):
        self.words, self.mean, self.deviation = words, mean, deviation

    def embed(self, texts):
        counts = [Counter(text.lower().split()) for text in texts]
        rates = [[count[word] / (count.total() or 1) for word in self.words] for count in counts]
        return (np.array(rates) - self.mean) / self.deviation

    def save(self, folder):
        np.savez(folder / "delta.npz", **vars(self))


def fit(data, settings, hardware):
    counts = Counter(word for text in data.texts for word in text.lower().split())
    words = [word for word, _ in counts.most_common(settings["words"])]
    rates = Delta(words).embed(data.texts)
    return Delta(words, rates.mean(axis=0), rates.std(axis=0) + 1e-9)


def load(folder, settings, hardware):
    return Delta(**np.load(folder / "delta.npz"))
