"""What a recipe is given to train on, and where its results go."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from idiolect.models.hardware import Hardware


@dataclass(frozen=True)
class Task:
    corpus: Path
    pairs: Path
    encoder: Path  # a pretrained one; recipes that use none ignore it
    output: Path
    checkpoints: Path
    seed: int
    hardware: Hardware
    checkpoint_seconds: float = 600
    code: str = ""  # its digest, so that other code never resumes this run

    def read_pairs(self, split: str) -> pd.DataFrame:
        return pd.read_parquet(self.pairs, filters=[("split", "==", split)])
