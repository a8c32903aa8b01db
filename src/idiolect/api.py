"""A trained model, as Python users and the command line hold it."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from idiolect import machine
from idiolect.corpus.cleaning import tidy
from idiolect.corpus.decoding import well_formed
from idiolect.errors import IdiolectError
from idiolect.evaluation.calibration import Calibration, read_calibration
from idiolect.evaluation.sides import text_vectors
from idiolect.forensic.verdicts import Verdict, judge
from idiolect.methods.base import Hardware
from idiolect.methods.folder import read_description, require_intact
from idiolect.methods.models import load_model

Texts = str | Iterable[str]


def tidied(texts: Texts) -> list[str]:
    """As the training texts were, so that a line ending or an address is not taken for style."""
    given = [texts] if isinstance(texts, str) else list(texts)
    if wrong := [text for text in given if not isinstance(text, str)]:
        raise IdiolectError(f"A text should be a string, not {type(wrong[0]).__name__}.")
    return tidy(pl.Series([*map(well_formed, given)], dtype=pl.String)).to_list()


def as_side(texts: Texts, name: str) -> list[str]:
    if not (side := [text for text in tidied(texts) if text.split()]):
        raise IdiolectError(f"{name} holds no text.")
    return side


class Model:
    """`embed` and `verify` are public. Its attributes are not."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        self.description = read_description(self.folder)
        require_intact(self.folder)
        hardware = Hardware(machine.cores(), machine.has_gpu(), require_gpu=False, compile=False)
        try:
            self.network = load_model(self.folder, hardware)
            self.calibration = read_calibration(self.folder)
        except (KeyError, TypeError, ValueError, RuntimeError, OSError) as error:
            cause = repr(error).partition("\\n")[0]
            raise IdiolectError(f"The model in {folder} is damaged: {cause}") from None

    def embed(self, texts: Texts) -> NDArray[np.float32]:
        """One unit vector a text, from all of it."""
        cleaned = tidied(texts)
        return np.asarray(normalize(text_vectors(self.network, cleaned or [""])))[: len(cleaned)]

    def verify(self, a: Texts, b: Texts, explain: bool = False) -> Verdict:
        """Whether one person wrote both sides, each a text or several."""
        return judge(self.network, self.calibration, as_side(a, "A"), as_side(b, "B"), explain)

    def calibrated(self) -> Calibration:
        if self.calibration is None:
            hint = "use one from `idiolect train`, or from a study's calibrated/ folder"
            reason = self.description.facts.get("uncalibrated", hint)
            raise IdiolectError(f"The model in {self.folder} has no calibration: {reason}.")
        return self.calibration
