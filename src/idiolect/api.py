"""A trained model, or a method that needs no training, as Python and the command line hold it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect import machine
from idiolect.config.checks import section
from idiolect.corpus.decoding import well_formed
from idiolect.errors import IdiolectError
from idiolect.evaluation.calibration import Calibration, read_calibration
from idiolect.evaluation.sides import text_vectors
from idiolect.forensic import verdicts
from idiolect.forensic.explanation import is_english
from idiolect.forensic.population import Population
from idiolect.forensic.preparation import prepared
from idiolect.forensic.reference import Masking, Reference
from idiolect.forensic.untrained import reference_for
from idiolect.forensic.verdicts import Verdict
from idiolect.methods.base import METHODS, Hardware
from idiolect.methods.comparing import Untrained
from idiolect.methods.delta import DeltaVectors
from idiolect.methods.folder import Description, read_description, require_intact
from idiolect.methods.models import CosineModel, ignores_layout, load_model, untrained_method
from idiolect.text import normalisation
from idiolect.text.datasets import unit_rows

Texts = str | Iterable[str]
Others = str | PathLike[str] | Mapping[Any, Texts] | Reference
MASKS, FREQUENT_WORDS = ("posnoise", "frequent"), 300
MASK_ALONE = "A mask needs a reference: the model's own calibration holds only for unmasked texts."
WITHOUT_TRAINING = ("auto", "delta", "svm", "impostors", "lambdag")
NEEDS_REFERENCE = (
    "`{}` has not been trained, so it needs a reference to verify: give --reference other "
    "writers' texts of the same kind, or solved problems."
)


def _strings(texts: Texts) -> list[str]:
    given = [texts] if isinstance(texts, str) else list(texts)
    if wrong := [text for text in given if not isinstance(text, str)]:
        raise IdiolectError(f"A text should be a string, not {type(wrong[0]).__name__}.")
    return [*map(well_formed, given)]


class Model:
    """`embed`, `verify` and `reference` are public. The rest is not."""

    def __init__(self, folder: str | PathLike[str], **settings: Any) -> None:
        self.folder, self.calibration = Path(folder), cast(Calibration | None, None)
        if str(folder) in WITHOUT_TRAINING and not self.folder.is_dir():
            name, method = str(folder), METHODS[str(folder)]
            if settings:
                settings = section(method.settings, {**method.defaults, **settings}, name)
            settings = {**method.defaults, **settings, "layout": "ignored"}
            self.description = Description(name, settings, 0, summary="It needs no training.")
            self.network = untrained_method(name, settings)
            return
        if settings:
            raise IdiolectError(f"{folder} is a model's folder, whose settings cannot change.")
        if not self.folder.exists():
            raise IdiolectError(
                f"{folder} is not a whole model folder, as it does not exist, nor a method that "
                f"needs no training: {', '.join(WITHOUT_TRAINING)}."
            )
        self.description = read_description(self.folder)
        require_intact(self.folder)
        hardware = Hardware(machine.cores(), machine.has_gpu(), require_gpu=False, compile=False)
        try:
            self.network = load_model(self.folder, hardware)
            self.calibration = read_calibration(self.folder)
        except (KeyError, TypeError, ValueError, RuntimeError, OSError) as error:
            cause = repr(error).partition("\\n")[0]
            raise IdiolectError(f"The model in {folder} is damaged: {cause}") from None

    @property
    def is_untrained(self) -> bool:
        return isinstance(self.network, Untrained)

    @cached_property
    def method(self) -> Any:
        """What compares with a reference or with known texts. A folder of a method that needs no
        training then gives only its settings."""
        recipe = self.description.recipe
        if self.is_untrained or METHODS[recipe].needs_training:
            return self.network
        return untrained_method(recipe, self.description.settings)

    def prepared(self, texts: Texts) -> list[str]:
        return prepared(_strings(texts), ignores_layout(self.description.settings))

    def embedder(self, texts: Sequence[str]) -> Any:
        """`delta` takes its words and their z-scores from the texts that it is to embed."""
        if self.description.recipe != "delta" or not self.is_untrained:
            return self.network
        return CosineModel(DeltaVectors(texts, self.description.settings["words"]))

    def as_side(self, texts: Texts, name: str) -> list[str]:
        if not (side := [text for text in self.prepared(texts) if text.split()]):
            raise IdiolectError(f"{name} holds no text.")
        return side

    def embed(self, texts: Texts) -> NDArray[np.float32]:
        """One unit vector a text, from all of it."""
        cleaned = self.prepared(texts)
        return unit_rows(text_vectors(self.embedder(cleaned), cleaned or [""]))[: len(cleaned)]

    @cached_property
    def _function_words(self) -> set[str]:
        from idiolect.workflow.installation import CONFIG  # the planner is slow to import
        from idiolect.workflow.word_list import read_function_words

        return set(read_function_words(CONFIG / "function_words.txt"))

    def masking(self, writers: Sequence[Sequence[str]], mask: str | None) -> Masking:
        if mask is None:
            return list
        if mask == "frequent":
            kept = normalisation.widespread_words(writers, FREQUENT_WORDS)
            return partial(normalisation.mask_rare_words, kept=kept)
        if not machine.has_tagger():
            raise IdiolectError("POSNoise needs `python -m spacy download en_core_web_sm`.")
        if not is_english([texts[0] for texts in writers], self._function_words):
            raise IdiolectError("POSNoise has a tagger for English only. Use the mask `frequent`.")
        return partial(normalisation.mask_parts_of_speech, kept=self._function_words)

    def reference(self, others: Others, mask: str | None = None, **options: Any) -> Reference:
        """A population to pass to `verify`, so that many cases read and embed it only once.

        `others` is the path of a corpus or of solved problems, or each author's texts by her name.
        """
        if mask not in (None, *MASKS):
            raise IdiolectError(f"The mask is {mask!r}, but should be {' or '.join(MASKS)}.")
        if isinstance(others, Reference):
            if others.model is not self.method or mask:
                raise IdiolectError(
                    "A prepared reference keeps the model and the mask that made it."
                )
            return others
        if isinstance(others, Mapping):
            rows = [
                (name, text)
                for name, texts in others.items()
                for text in _strings(texts)
                if text.strip()
            ]
            population = Population.of_corpus(pd.DataFrame(rows, columns=["author", "text"]))
            population = population.prepared(self.prepared)
        elif isinstance(others, str | PathLike):
            from idiolect.workflow.other_writers import read_population

            population = read_population(Path(others), options, self.prepared)
        else:
            raise IdiolectError("A reference should be a path, or a dict of each author's texts.")
        writers = [member.texts for member in population.members]
        return reference_for(self.method, population, self.masking(writers, mask))

    def verify(
        self,
        a: Texts,
        b: Texts,
        explain: bool = False,
        reference: Others | None = None,
        mask: str | None = None,
    ) -> Verdict:
        """Whether one person wrote both sides, each a text or several."""
        sides = self.as_side(a, "A"), self.as_side(b, "B")
        if reference is not None:
            scale = self.reference(reference, mask).for_case(*sides)
            verdict = verdicts.judge_on_reference(scale, *sides)
            explanation = partial(verdicts.explained_on_reference, scale)
        elif self.is_untrained:
            raise IdiolectError(NEEDS_REFERENCE.format(self.description.recipe))
        elif mask:
            raise IdiolectError(MASK_ALONE)
        else:
            verdict = verdicts.judge(self.network, self.calibration, *sides)
            if self.calibration is None:
                return verdict
            explanation = partial(verdicts.explained, self.network, self.calibration)
        return (
            replace(verdict, evidence=explanation(*sides, self._function_words))
            if explain
            else verdict
        )

    def calibrated(self) -> Calibration:
        if self.is_untrained:
            raise IdiolectError(NEEDS_REFERENCE.format(self.description.recipe))
        if self.calibration is None:
            hint = "give --reference, or use one from `idiolect train` or a study's calibrated/"
            reason = self.description.facts.get("uncalibrated", hint)
            raise IdiolectError(f"The model in {self.folder} has no calibration: {reason}.")
        return self.calibration
