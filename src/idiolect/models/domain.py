"""A control: "same author" whenever two texts share a domain. On balanced pairs it scores 0.5."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.models.hardware import Hardware


class DomainAlone:
    def score(self, pairs: pd.DataFrame, corpus: Path) -> NDArray[np.float32]:
        return np.asarray(pairs["same_domain"], np.float32)


def load(folder: Path, hardware: Hardware) -> DomainAlone:
    return DomainAlone()
