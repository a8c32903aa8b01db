"""A control: "same author" whenever two texts share a domain. On balanced pairs it scores 0.5."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from idiolect.methods.base import TRIVIAL, Fitted, Hardware, Method, NoSettings
from idiolect.text.datasets import TextPairs, TrainingData

METHOD = Method(needs=TRIVIAL)


class DomainAlone:
    def score(self, pairs: TextPairs) -> NDArray[np.float32]:
        return np.asarray(pairs.same_domain, np.float32)

    def save(self, folder: Path) -> None:
        """It has learnt nothing."""


def fit(data: TrainingData, settings: NoSettings, hardware: Hardware) -> Fitted:
    summary = "A pair scores 1 within a domain and 0 across."
    return Fitted(DomainAlone(), summary, {"control": "domain alone"}, threshold=0.5)


def load(folder: Path, settings: NoSettings, hardware: Hardware) -> DomainAlone:
    return DomainAlone()
