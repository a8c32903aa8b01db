"""Where the author of a document changes."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd

from idiolect.corpus.words import count_words, first_words
from idiolect.evaluation.calibration import Familiarity, Values
from idiolect.forensic.boundaries import BoundaryModel, Solved, likenesses
from idiolect.forensic.cautions import Caution, caution
from idiolect.forensic.evidence import too_short
from idiolect.forensic.population import Document, Population
from idiolect.forensic.reference import FEWEST_MEMBERS
from idiolect.forensic.scorers import AnyMethod, TooSmall
from idiolect.forensic.spaces import Spaces, require_vectors
from idiolect.text.coded import FULL_STOPS

FALSE_CLAIMS = 0.07  # of one writer's documents in which every paragraph has another subject
BOUNDARIES, MOST_A_WRITER = 9000, 60  # that are put together from a corpus
SENTENCE = re.compile(rf"\S.*?(?:[{FULL_STOPS}]+[\"')]*(?=\s)|[\u3002\uff01\uff1f]|$)", re.M)


@dataclass(frozen=True)
class Changes:
    paragraphs: list[str]
    scores: list[float]  # for each boundary; higher speaks for a change
    probabilities: list[float] | None  # None without a reference
    changes: list[int]  # 1 where a change is claimed
    writers: list[
        int
    ]  # for each paragraph, from 1: stretches of one number seem to share an author
    threshold: float | None  # the probability above which a change is claimed
    cautions: list[Caution]

    @property
    def warnings(self) -> list[str]:
        return [*map(str, self.cautions)]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each boundary, by the number of the paragraph before it."""
        columns = {"score": self.scores, "probability": self.probabilities, "change": self.changes}
        return pd.DataFrame(columns, pd.RangeIndex(1, len(self.paragraphs), name="after"))


def paragraphs_of(text: str) -> list[str]:
    """What lies between blank lines or, in a text that has none, each line."""
    text = re.sub(r"\r+\n", "\n", text).strip()
    parts = re.split(r"\n\s*\n", text)
    return [
        part.strip() for part in (parts if len(parts) > 1 else text.split("\n")) if part.strip()
    ]


def _in_paragraphs(text: str, words: int, random: Random) -> Iterator[str]:
    """Of whole sentences, and of various lengths about so many words."""
    sentences, wanted = list[str](), words * random.lognormvariate(0, 0.4)
    for sentence in SENTENCE.findall(first_words(text, 20 * words)):
        sentences.append(first_words(sentence, 3 * words))
        if count_words(paragraph := " ".join(sentences)) >= 0.8 * wanted:
            yield paragraph
            sentences, wanted = [], words * random.lognormvariate(0, 0.4)
    if 3 * count_words(rest := " ".join(sentences)) >= words:
        yield rest


class Piece(NamedTuple):
    paragraphs: list[str]
    writer: int
    domain: str


def put_together(population: Population, words: int) -> Iterator[Solved]:
    """Documents of known authorship. Where one text ends, its author goes on with another subject,
    or another writer takes over, who writes in the same domain if any does."""
    random, folds = Random(0), population.folds

    def pieces(writer: int, documents: Sequence[Document]) -> list[Piece]:
        cut = [([*_in_paragraphs(d.text, words, random)], d.domain) for d in documents]
        return [Piece(paragraphs, writer, domain) for paragraphs, domain in cut if paragraphs]

    written = [pieces(n, member.documents[:12]) for n, member in enumerate(population.members)]
    pools = {fold: [p for own in written for p in own if folds[p.writer] == fold] for fold in folds}
    firsts = [piece for own in written if len(own) > 1 for piece in own]
    if len({piece.writer for piece in firsts}) < FEWEST_MEMBERS:
        raise TooSmall(
            f"The reference needs {FEWEST_MEMBERS} authors with two texts as long as a paragraph."
        )
    for _ in range(min(BOUNDARIES, MOST_A_WRITER * len(written)) // 5):
        used = [random.choice(firsts)]
        pool, share = pools[fold := folds[used[0].writer]], random.choice([0, 0.2, 0.4, 0.6])
        for _ in range(random.randint(1, 8)):
            last = used[-1]
            free = [p for p in written[last.writer] if p not in used]
            if random.random() < share:
                free = [p for p in pool if p.writer != last.writer and p not in used]
                free = [p for p in free if p.domain == last.domain] or free
            used += random.sample(free, min(1, len(free)))
        paragraphs, changes, subjects = list[str](), list[bool](), list[bool]()
        for before, piece in zip([None, *used], used, strict=False):
            count = min(len(piece.paragraphs), random.choice([1, 1, 1, 2, 3]))
            start = random.randint(0, len(piece.paragraphs) - count)
            paragraphs += piece.paragraphs[start : start + count]
            changes += [before.writer != piece.writer] if before else []
            changes += [False] * (count - 1)
            subjects += [True] * bool(before) + [False] * (count - 1)
        yield from [Solved(paragraphs, changes, fold, subjects)] * bool(changes)


class ChangeFinder:
    """`reference` is other writers' texts, or documents whose changes are known."""

    def __init__(self, method: AnyMethod, reference: Population | list[Solved] | None) -> None:
        require_vectors(method)
        self.method, self.reference, self.model = method, reference, cache(self._model)

    def _model(self, words: int) -> BoundaryModel:
        assert self.reference is not None
        if isinstance(self.reference, Population):
            return BoundaryModel(self.method, [*put_together(self.reference, words)])
        return BoundaryModel(self.method, self.reference)

    @cached_property
    def _familiarity(self) -> Familiarity:
        assert self.reference is not None
        if isinstance(self.reference, Population):
            return Familiarity.of_writers([member.texts for member in self.reference.members])
        return Familiarity.of_writers([solved.paragraphs for solved in self.reference[:500]])

    def _why_not(self, paragraphs: Sequence[str]) -> Iterator[Caution]:
        yield from (found for found in too_short(paragraphs, "The text") if found.withholds)
        if len(paragraphs) < 2:
            yield caution("one_paragraph")
        elif self.reference is None:
            yield caution("changes_uncalibrated")
        elif not self._familiarity.knows(paragraphs):
            share = self._familiarity.share(paragraphs)
            yield caution(
                "other_language", side="The text", population="the reference", share=share
            )

    def find(self, paragraphs: list[str]) -> Changes:
        """Each document by itself. With no probabilities, it is its own population."""
        count = max(0, len(paragraphs) - 1)
        if cautions := [*self._why_not(paragraphs)]:
            scores = np.zeros(count)
            if count > 1:
                alike = likenesses(Spaces(self.method, [[p] for p in paragraphs]), paragraphs)
                scores = -alike.mean(axis=0).diagonal(1)
            writers = [1] * len(paragraphs)
            return Changes(paragraphs, scores.tolist(), None, [0] * count, writers, None, cautions)
        usual = max(10, np.median([*map(count_words, paragraphs)]))
        by_length = isinstance(self.reference, Population)
        model = self.model(25 * 2 ** round(math.log2(usual / 25)) if by_length else 0)
        scores, probabilities, llr = model.weigh(paragraphs)
        threshold = model.threshold(1 - (1 - FALSE_CLAIMS) ** (1 / count))
        changes = (probabilities > threshold).astype(int).tolist()
        found = scores.tolist(), probabilities.tolist(), changes, _writers(changes, llr)
        return Changes(paragraphs, *found, threshold, [])


def _writers(changes: Sequence[int], llr: Values) -> list[int]:
    """A stretch goes to the earlier writer whom it is most like, if that speaks for one author."""
    stretches, writers = np.cumsum([0, *changes]), np.zeros(len(changes) + 1, int)
    for stretch in range(stretches[-1] + 1):
        own = np.flatnonzero(stretches == stretch)
        earlier = set(writers[: own[0]].tolist()) - {writers[own[0] - 1]}
        evidence = {n: float(llr[own][:, writers == n].mean()) for n in sorted(earlier)}
        best = max(evidence, key=evidence.__getitem__, default=0)
        writers[own] = best if evidence.get(best, 0) > 0 else writers.max() + 1
    return [*map(int, writers)]
