"""A trained model, or a method that needs no training, as Python and the command line hold it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from idiolect import machine
from idiolect.config.checks import existing, section
from idiolect.corpus.word_list import read_function_words
from idiolect.errors import IdiolectError, option
from idiolect.evaluation.calibration import Calibration, read_calibration
from idiolect.evaluation.problems import read_solved_changes, read_solved_problems
from idiolect.evaluation.sides import LoadedModel, Side, text_vectors
from idiolect.forensic.attribution import Attribution, Candidates
from idiolect.forensic.boundaries import Solved
from idiolect.forensic.cautions import caution
from idiolect.forensic.changes import ChangeFinder, paragraphs_of
from idiolect.forensic.evidence import SIDE_NAMES, Case, Evidence, Weight
from idiolect.forensic.explanation import explained, is_english
from idiolect.forensic.links import link
from idiolect.forensic.own_calibration import OwnCalibration
from idiolect.forensic.population import Population, Preparation, documents_by_author
from idiolect.forensic.preparation import prepared, with_typography
from idiolect.forensic.reference import Masking, Origin, Reference
from idiolect.forensic.scorers import AnyMethod
from idiolect.forensic.spaces import require_vectors
from idiolect.forensic.verdicts import Verdict
from idiolect.inputs import (
    Corpus,
    Texts,
    as_path,
    is_one_text,
    labelled,
    labelled_rows,
    named_texts,
    paths_in,
    read,
    read_accounts,
    require_one_writer,
    texts_in,
)
from idiolect.methods.base import METHODS, Hardware
from idiolect.methods.comparing import Untrained
from idiolect.methods.delta import DeltaVectors
from idiolect.methods.folder import DESCRIPTION, Description, read_description, require_intact
from idiolect.methods.models import (
    CosineModel,
    as_trained_today,
    load_model,
    normaliser,
    untrained_method,
)
from idiolect.report.provenance import Provenance
from idiolect.results import (
    AttributionResult,
    AttributionResults,
    ChangeResult,
    LinkResult,
    VerificationResult,
)
from idiolect.text import normalisation
from idiolect.text.datasets import unit_rows

if TYPE_CHECKING:
    from idiolect.report.comparison import Comparison

log = logging.getLogger(__name__)

Others: TypeAlias = Corpus | Reference
Labelled = list[tuple[str, str]]  # texts, each after the name of its file
Genres = Sequence[str] | None  # of the known side and of the questioned one
MASKS, FREQUENT_WORDS = ("posnoise", "frequent"), 300
MASK_ALONE = "A mask needs a reference: the model's own calibration holds only for unmasked texts."
WITHOUT_TRAINING = ("auto", "delta", "svm", "impostors", "lambdag")


def _location(corpus: object, name: str) -> Path | None:
    is_path = isinstance(corpus, str | PathLike)
    return existing(str(corpus), option(name).strip("`")) if is_path else None


def _sources(corpus: object) -> list[Path]:
    return [Path(corpus).expanduser()] if isinstance(corpus, str) else paths_in(corpus)


def _population(others: Corpus, options: Mapping[str, Any], prepare: Preparation) -> Population:
    if (path := _location(others, "reference")) and (problems := read_solved_problems(path)):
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

    def embed(self, texts: Texts, reference: Texts | None = None) -> NDArray[np.float32]:
        """One unit vector a text, from all of it. It depends on no other text of the call.

        `delta` has not been trained, and takes its words and their usual rates from `reference`.
        """
        is_fitted = self.description.recipe != "delta" or not self.is_untrained
        if is_fitted and reference is not None:
            raise IdiolectError("Only `delta` takes a reference to embed.")
        if not is_fitted and reference is None:
            raise IdiolectError(
                "`delta` measures a text against others, so give a corpus as `reference`. To "
                "measure texts against each other, call embed(texts, reference=texts)."
            )
        cleaned = self.prepared(texts)
        usual = cleaned if reference is None or reference is texts else self.prepared(reference)
        return unit_rows(text_vectors(self.embedder(usual), cleaned or [""]))[: len(cleaned)]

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
        masking = self.masking(writers, mask)
        return Reference(self.method, population, masking, Origin(_sources(others), mask))

    def evidence(self, reference: Others | None, mask: str | None = None) -> Evidence:
        if reference is not None:
            return Evidence(self.reference(reference, mask))
        if self.is_untrained:
            raise IdiolectError(
                f"`{self.description.recipe}` has not been trained, so it needs a reference to "
                "verify: give other writers' texts of the same kind, or solved problems, as "
                f"{option('reference')}."
            )
        if mask:
            raise IdiolectError(MASK_ALONE)
        return Evidence(OwnCalibration(cast(LoadedModel, self.network), self.calibration))

    def _provenance(
        self, known: list[Path], questioned: Texts, evidence: Evidence | None, mask: str | None
    ) -> Provenance:
        source = evidence.source if evidence else None
        origin = source.origin if isinstance(source, Reference) else Origin([], mask)
        sources = {"Known": known, "Questioned": paths_in(questioned), "Reference": origin.paths}
        sources["Model"] = [] if self.is_untrained else [self.folder / DESCRIPTION]
        return Provenance(self.description, origin.mask, sources)

    def _labelled_side(self, texts: Texts, name: str, encoding: str | None) -> Labelled:
        require_one_writer(texts, encoding)
        given = labelled(texts, encoding)
        named = zip(given, self.prepared([text for _, text in given]), strict=True)
        if not (side := [(label, text) for (label, _), text in named if text.split()]):
            raise IdiolectError(f"{name} holds no text.")
        return side

    def _comparison(
        self,
        weight: Weight,
        given: tuple[Labelled, Labelled],
        others: Sequence[Side] = (),
        verdict: Verdict | None = None,
    ) -> "Comparison":
        from idiolect.report.comparison import Comparison  # matplotlib is slow to import

        verdict = verdict or Verdict.of(weight, explained(weight, self._function_words))
        return Comparison(verdict, weight, given, others)

    def verify(
        self,
        a: Texts,
        b: Texts,
        explain: bool = False,
        reference: Others | None = None,
        mask: str | None = None,
        genres: Genres = None,
        *,
        encoding: str | None = None,
    ) -> VerificationResult:
        """Whether one person wrote the known texts `a` and the questioned texts `b`."""
        known, questioned = map(partial(self._labelled_side, encoding=encoding), (a, b), SIDE_NAMES)
        case = Case([t for _, t in known], [t for _, t in questioned], genre_pair(genres))
        weight = (evidence := self.evidence(reference, mask)).weigh([case])[0]
        explanation = explained(weight, self._function_words) if explain else None
        if explain and weight.llr is not None and explanation is None:
            weight = replace(weight, cautions=[*weight.cautions, caution("unexplained")])
        verdict = Verdict.of(weight, explanation)
        compare = partial(
            self._comparison, weight, (known, questioned), (), explanation and verdict
        )
        return VerificationResult.of_case(
            verdict, compare, self._provenance(paths_in(a), b, evidence, mask)
        )

    def attribute(
        self,
        known: Corpus,
        questioned: Texts,
        reference: Others | None = None,
        *,
        closed: bool = False,
        false_accepts: float = 0.05,
        top: int = 5,
        mask: str | None = None,
        genres: Genres = None,
        **options: Any,
    ) -> Any:
        """Which of the known authors wrote a text. Unless the set is `closed`, the answer can be
        none of them. `options` say how to read a corpus's file.

        One text or file gives an `AttributionResult`, and several give a list of them.
        """
        if not 0 < false_accepts < 1:
            raise IdiolectError("`false_accepts` should lie between 0 and 1.")
        asked = named_texts(questioned, options.get("encoding"))
        sides, table = [*map(self.prepared, asked.values())], read(known, **options)
        table = table.assign(text=self.prepared(table["text"]))
        by_author = documents_by_author(table)
        documents = {name: [document.text for document in own] for name, own in by_author.items()}
        evidence = None
        if reference is not None:
            reference = self.reference(reference, mask)
            evidence, masking = Evidence(reference), reference.masking
        else:
            masking = self.masking([*documents.values()], mask)
            evidence = self.evidence(None) if self.calibration and not mask else None
        found = Candidates(self.method, documents, masking).compared(
            sides, evidence, None if closed else false_accepts, top, genre_pair(genres)
        )

        def compare(name: str, answer: Attribution, weight: Weight) -> "Comparison":
            best = answer.candidates[0]["author"] if answer.candidates else ""
            own = labelled_rows(table[table["author"].map(str) == best])
            others = [texts for other, texts in documents.items() if best and other != best]
            return self._comparison(weight, (own, [(name, t) for t in weight.case.b]), others)

        provenance = self._provenance(_sources(known), questioned, evidence, mask)
        answers = AttributionResults()
        for name, (answer, weight) in zip(asked, found, strict=True):
            result = AttributionResult.of_case(
                answer, partial(compare, name, answer, weight), provenance
            )
            result.questioned, result.closed = name, closed
            answers.append(result)
        return answers[0] if is_one_text(questioned) else answers

    def link(
        self,
        corpus: Corpus | Sequence[str],
        reference: Corpus | None = None,
        share: float | None = None,
        **options: Any,
    ) -> LinkResult:
        """Which accounts are one writer's. Each of a list of texts is an account, by its position.

        `share` is that of all pairs which are one writer's, if it is known.
        """
        require_vectors(self.method)
        if share is not None and not 0 < share < 1:
            raise IdiolectError("`share` should lie between 0 and 1.")
        table = read_accounts(corpus, **options)
        accounts = documents_by_author(table.assign(text=with_typography(table["text"].tolist())))
        others = None if reference is None else _population(reference, {}, with_typography)
        result = LinkResult(**vars(link(self.method, accounts, others, share)))
        result.sources = [*_sources(corpus), *_sources(reference)]
        return result

    def change_finder(self, reference: Corpus | None, **options: Any) -> ChangeFinder:
        """For `changes`, so that many documents learn from a reference only once."""
        path = _location(reference, "reference")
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

    def changes(
        self, document: Texts, reference: Corpus | ChangeFinder | None = None
    ) -> ChangeResult:
        """Where the author changes: in a text or a file, or in a list or a table of paragraphs."""
        if (path := as_path(document)) and path.expanduser().is_dir():
            raise IdiolectError(f"{path} is a folder. Give one document at a time.")
        paragraphs = texts_in(document)
        if is_one_text(document):
            paragraphs = paragraphs_of("\n\n".join(paragraphs))
        finder = reference if isinstance(reference, ChangeFinder) else self.change_finder(reference)
        result = ChangeResult(**vars(finder.find(with_typography(paragraphs))))
        result.sources = [*paths_in(document), *_sources(reference)]
        result.name = path.name if path else "The document"
        return result
