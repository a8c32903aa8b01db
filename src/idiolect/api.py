"""A trained model, or a method that needs no training, as Python and the command line hold it."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, cast, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect import machine
from idiolect.config.checks import existing, section
from idiolect.corpus.word_list import read_function_words
from idiolect.errors import IdiolectError
from idiolect.evaluation.calibration import Calibration, read_calibration
from idiolect.evaluation.problems import read_solved_changes, read_solved_problems
from idiolect.evaluation.sides import LoadedModel, text_vectors
from idiolect.forensic.attribution import Attribution, Candidates
from idiolect.forensic.boundaries import Solved
from idiolect.forensic.changes import ChangeFinder, Changes, paragraphs_of
from idiolect.forensic.evidence import Case, Evidence, Weight
from idiolect.forensic.explanation import is_english, word_effects
from idiolect.forensic.links import Links, link
from idiolect.forensic.own_calibration import OwnCalibration
from idiolect.forensic.population import Population, Preparation, documents_by_author
from idiolect.forensic.preparation import prepared, with_typography
from idiolect.forensic.reference import Masking, Reference
from idiolect.forensic.scorers import AnyMethod
from idiolect.forensic.spaces import require_vectors
from idiolect.forensic.verdicts import Verdict
from idiolect.inputs import Corpus, Texts, read, read_accounts, texts_in
from idiolect.methods.base import METHODS, Hardware
from idiolect.methods.comparing import Untrained
from idiolect.methods.delta import DeltaVectors
from idiolect.methods.folder import Description, read_description, require_intact
from idiolect.methods.models import (
    CosineModel,
    as_trained_today,
    load_model,
    normaliser,
    untrained_method,
)
from idiolect.text import normalisation
from idiolect.text.datasets import unit_rows

log = logging.getLogger(__name__)

Others: TypeAlias = Corpus | Reference
Genres = Sequence[str] | None  # of the known side and of the questioned one
MASKS, FREQUENT_WORDS = ("posnoise", "frequent"), 300
MASK_ALONE = "A mask needs a reference: the model's own calibration holds only for unmasked texts."
WITHOUT_TRAINING = ("auto", "delta", "svm", "impostors", "lambdag")
NEEDS_REFERENCE = (
    "`{}` has not been trained, so it needs a reference to verify: give --reference other "
    "writers' texts of the same kind, or solved problems."
)


def _population(others: Corpus, options: Mapping[str, Any], prepare: Preparation) -> Population:
    path = existing(str(others), "--reference") if isinstance(others, str | PathLike) else None
    if path and (problems := read_solved_problems(path)):
        return Population.of_problems(problems, prepare)
    return Population.of_corpus(read(others, **options), prepare)


def genre_pair(genres: Genres) -> tuple[str | None, str | None]:
    if genres is None:
        return None, None
    if isinstance(genres, str) or len(genres) != 2:
        raise IdiolectError("`genres` should be two names: the known side's and the other's.")
    return genres[0], genres[1]


class Model:
    """Public: `embed`, `reference`, `verify`, `attribute`, `link`, `changes`, `change_finder`."""

    def __init__(self, folder: str | PathLike[str], **settings: Any) -> None:
        self.folder, self.calibration = Path(folder), cast(Calibration | None, None)
        if str(folder) in WITHOUT_TRAINING and not self.folder.is_dir():
            name, method = str(folder), METHODS[str(folder)]
            if settings:
                settings = section(method.settings, {**method.defaults, **settings}, name)
            settings = {**as_trained_today({**method.defaults, **settings, "layout": "ignored"})}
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
    def method(self) -> AnyMethod:
        """What compares with a reference or with known texts. A folder of a method that needs no
        training then gives only its settings."""
        recipe = self.description.recipe
        if self.is_untrained or METHODS[recipe].needs_training:
            return cast(AnyMethod, self.network)
        return untrained_method(recipe, self.description.settings)

    def prepared(self, texts: Texts) -> list[str]:
        return prepared(texts_in(texts), normaliser(self.description.settings))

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

        return set(read_function_words(CONFIG / "function_words.txt"))

    def masking(self, writers: Sequence[Sequence[str]], mask: str | None) -> Masking:
        if mask is None:
            return list
        if mask not in MASKS:
            raise IdiolectError(f"The mask is {mask!r}, but should be {' or '.join(MASKS)}.")
        if mask == "frequent":
            kept = normalisation.widespread_words(writers, FREQUENT_WORDS)
            return partial(normalisation.mask_rare_words, kept=kept)
        if not machine.has_tagger():
            raise IdiolectError("POSNoise needs `python -m spacy download en_core_web_sm`.")
        if not is_english([texts[0] for texts in writers], self._function_words):
            raise IdiolectError("POSNoise has a tagger for English only. Use the mask `frequent`.")
        return partial(normalisation.mask_parts_of_speech, kept=self._function_words)

    def reference(self, others: Others, mask: str | None = None, **options: Any) -> Reference:
        """A population to pass to `verify` or `attribute`, so that many cases prepare it only once.

        `others` is the path of a corpus or of solved problems, a DataFrame, or each author's texts
        by her name, which may in turn be by genre.
        """
        if isinstance(others, Reference):
            if others.method is not self.method or mask:
                raise IdiolectError(
                    "A prepared reference keeps the model and the mask that made it."
                )
            return others
        population = _population(others, options, self.prepared)
        writers = [member.texts for member in population.members]
        return Reference(self.method, population, self.masking(writers, mask))

    def evidence(self, reference: Others | None, mask: str | None = None) -> Evidence:
        if reference is not None:
            return Evidence(self.reference(reference, mask))
        if self.is_untrained:
            raise IdiolectError(NEEDS_REFERENCE.format(self.description.recipe))
        if mask:
            raise IdiolectError(MASK_ALONE)
        return Evidence(OwnCalibration(cast(LoadedModel, self.network), self.calibration))

    def weigh(self, a: Texts, b: Texts, evidence: Evidence, genres: Genres = None) -> Weight:
        case = Case(self.as_side(a, "A"), self.as_side(b, "B"), genre_pair(genres))
        return evidence.weigh([case])[0]

    def verdict(self, weight: Weight, explain: bool) -> Verdict:
        return Verdict.of(weight, word_effects(weight, self._function_words) if explain else [])

    def verify(
        self,
        a: Texts,
        b: Texts,
        explain: bool = False,
        reference: Others | None = None,
        mask: str | None = None,
        genres: Genres = None,
    ) -> Verdict:
        """Whether one person wrote both sides, each a text or several."""
        return self.verdict(self.weigh(a, b, self.evidence(reference, mask), genres), explain)

    @overload
    def attribute(
        self, known: Corpus, questioned: str, reference: Others | None = None, **options: Any
    ) -> Attribution: ...

    @overload
    def attribute(
        self,
        known: Corpus,
        questioned: Iterable[Texts],
        reference: Others | None = None,
        **options: Any,
    ) -> list[Attribution]: ...

    def attribute(
        self,
        known: Corpus,
        questioned: str | Iterable[Texts],
        reference: Others | None = None,
        *,
        closed: bool = False,
        false_accepts: float = 0.05,
        top: int = 5,
        mask: str | None = None,
        genres: Genres = None,
        **options: Any,
    ) -> Attribution | list[Attribution]:
        """Which of the known authors wrote a text, or each of several. Unless the set is `closed`,
        the answer can be none of them. `options` say how to read a corpus's file."""
        if not 0 < false_accepts < 1:
            raise IdiolectError("`false_accepts` should lie between 0 and 1.")
        given: Any = questioned
        each = [given] if isinstance(given, str | pd.DataFrame | Mapping) else given
        asked = [*map(texts_in, each)]
        table = read(known, **options)
        by_author = documents_by_author(table.assign(text=self.prepared(table["text"])))
        documents = {name: [document.text for document in own] for name, own in by_author.items()}
        evidence = None
        if reference is not None:
            reference = self.reference(reference, mask)
            evidence, masking = Evidence(reference), reference.masking
        else:
            masking = self.masking([*documents.values()], mask)
            evidence = self.evidence(None) if self.calibration and not mask else None
        answers = Candidates(self.method, documents, masking).attribute(
            [self.prepared(texts) for texts in asked],
            evidence,
            None if closed else false_accepts,
            top,
            genre_pair(genres),
        )
        return answers[0] if isinstance(questioned, str) else answers

    def link(
        self,
        corpus: Corpus | Sequence[str],
        reference: Corpus | None = None,
        share: float | None = None,
        **options: Any,
    ) -> Links:
        """Which accounts are one writer's. Each of a list of texts is an account, by its position.

        `share` is that of all pairs which are one writer's, if it is known.
        """
        require_vectors(self.method)
        if share is not None and not 0 < share < 1:
            raise IdiolectError("`share` should lie between 0 and 1.")
        table = read_accounts(corpus, **options)
        accounts = documents_by_author(table.assign(text=with_typography(table["text"].tolist())))
        others = None if reference is None else _population(reference, {}, with_typography)
        return link(self.method, accounts, others, share)

    def change_finder(self, reference: Corpus | None, **options: Any) -> ChangeFinder:
        """For `changes`, so that many documents learn from a reference only once."""
        path = (
            existing(str(reference), "--reference")
            if isinstance(reference, str | PathLike)
            else None
        )
        if path and path.is_dir() and (problems := [*read_solved_changes(path)]):
            fitting = [(texts, at) for _, texts, at in problems if len(texts) == len(at) + 1 > 1]
            if skipped := len(problems) - len(fitting):
                log.warning(
                    "Warning: %d problems do not fit their truth, and are left out.", skipped
                )
            solved = [
                Solved(with_typography(texts), at, n) for n, (texts, at) in enumerate(fitting)
            ]
            return ChangeFinder(self.method, solved)
        others = None if reference is None else _population(reference, options, with_typography)
        if others and others.unit != "authors":
            raise IdiolectError("Problems of verification do not show where an author changes.")
        return ChangeFinder(self.method, others)

    def changes(self, document: Texts, reference: Corpus | ChangeFinder | None = None) -> Changes:
        """Where the author changes, in a text or in a list of its paragraphs."""
        finder = reference if isinstance(reference, ChangeFinder) else self.change_finder(reference)
        given = paragraphs_of(document) if isinstance(document, str) else document
        return finder.find(with_typography(texts_in(given)))
