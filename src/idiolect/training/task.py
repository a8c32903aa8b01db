"""What a recipe is given to train on, and where its results go."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.corpus.unsupported import require_supported
from idiolect.models.hardware import Hardware
from idiolect.seeds import derive_seed
from idiolect.text.paired import PairedTexts, paired_texts


@dataclass(frozen=True)
class Split(PairedTexts):
    same_author: NDArray[np.bool_]
    authors: int
    text_authors: NDArray[np.int64]  # a number for the author of each text

    def size(self) -> dict[str, int]:
        return {"train_authors": self.authors, "train_pairs": len(self.rows)}


@dataclass(frozen=True)
class Task:
    corpus: Path
    pairs: Path
    pretrained: list[Path]  # the recipe's encoder, tokeniser or word vectors, if it has any
    output: Path
    checkpoints: Path
    seed: int
    hardware: Hardware
    checkpoint_seconds: float = 600
    code: str = ""  # its digest, so that other code never resumes this run

    def read_pairs(self, split: str, limit: int | None = None) -> pd.DataFrame:
        """A limit keeps each same-author pair with its twin, and is the same for every model."""
        require_supported(self.pairs)
        pairs = pd.read_parquet(self.pairs, filters=[("split", "==", split)])
        if limit is None or limit >= len(pairs):
            return pairs
        order = np.random.default_rng(derive_seed(0, split)).permutation(len(pairs) // 2)
        return pairs.iloc[(2 * np.sort(order[: limit // 2])[:, None] + np.arange(2)).ravel()]

    def read_split(self, split: str, limit: int | None = None) -> Split:
        pairs = self.read_pairs(split, limit)
        paired = paired_texts(pairs, self.corpus)
        same, authors = pairs["same_author"].to_numpy(copy=True), pairs["author_a"].nunique()
        by_text, names = np.empty(len(paired.texts), np.int64), pairs[["author_a", "author_b"]]
        by_text[paired.rows.ravel()] = pd.factorize(names.to_numpy().ravel())[0]
        return Split(paired.texts, paired.rows, same, authors, by_text)
