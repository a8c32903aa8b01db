"""The texts of an analogy probe, and the offsets that a shift gives their embeddings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from sklearn.decomposition import PCA

from idiolect.corpus.schema import read_test_texts
from idiolect.corpus.words import first_tokens
from idiolect.errors import Unsupported
from idiolect.evaluation.geometry import (
    Vectors,
    graded_change,
    mean_pairwise_cosine,
    pairwise_cosine_error,
)
from idiolect.evaluation.rows import Row, not_run, training_behind, with_interval
from idiolect.experiments.analogies import Settings
from idiolect.methods.base import Hardware
from idiolect.methods.folder import Description, read_description
from idiolect.methods.models import load_model
from idiolect.text.shifts import Shift
from idiolect.text.tokens import Tokens, token_ids, truncate

TEXTS_PER_ROUND = 256
RANDOM_SHARE = 0.1
WORDS_READ = 100  # by a model that has no `max_tokens`
Stimulus = tuple[list[Any], ...]  # the tokens at each degree, the original first


class Stimuli:
    def __init__(self, texts: Sequence[str], tokenizer: Any, max_tokens: int, seed: int) -> None:
        self.texts = Random(seed).sample(texts, len(texts))
        self.tokenizer, self.max_tokens, self.seed = tokenizer, max_tokens, seed

    def _ids(self, texts: Sequence[str]) -> list[list[Any]]:
        return list(token_ids(texts, self.tokenizer, self.max_tokens))

    def _windows(self, texts: Sequence[str]) -> list[str]:
        return truncate(texts, self.tokenizer, self.max_tokens)

    def embed(self, model: Any, texts: Sequence[Sequence[Any]]) -> Vectors:
        return np.asarray(model.embed_tokens(Tokens(texts, self.tokenizer, self.max_tokens)))

    def _rewritten(self, shift: Shift, markers: int, degrees: int) -> Iterator[list[str]]:
        candidates = (text for text in self.texts if len(shift.markers(text)) >= markers)
        while texts := list(islice(candidates, TEXTS_PER_ROUND)):
            for text, window in zip(texts, self._windows(texts), strict=True):
                found = shift.markers(text, len(window))
                if len(found) >= markers:
                    counts = (len(found) * step // degrees for step in range(1, degrees + 1))
                    shifted = [shift.apply(window, found[:count]) for count in counts]
                    if window not in shifted:
                        yield [window, *shifted]

    def shifted(
        self, shift: Shift, wanted: int, fewest: int, markers: int = 1, degrees: int = 1
    ) -> list[Stimulus]:
        """Up to `wanted` texts in which the model sees every degree of the shift."""
        stimuli, changed = [], 0
        for versions in self._rewritten(shift, markers, degrees):
            changed += 1
            ids = self._ids(versions)
            if len(set(map(tuple, ids))) == len(ids):
                stimuli.append(tuple(ids))
            if len(stimuli) == wanted or (changed >= TEXTS_PER_ROUND and not stimuli):
                break
        if changed and not stimuli:
            raise Unsupported("undefined, as the model's tokeniser does not see this shift")
        if len(stimuli) < fewest:
            having = f"have {markers} markers" if markers > 1 else "change"
            raise Unsupported(f"{len(stimuli)} texts {having} in the window, of {fewest} needed")
        return stimuli

    def random(self, wanted: int, fewest: int, degrees: int = 1) -> list[Stimulus]:
        """The baseline: a tenth of the tokens, by degrees, become others drawn from the texts."""
        random, originals = Random(self.seed), self._ids(self.texts[:wanted])
        pool, stimuli = [id_ for ids in originals for id_ in ids], []
        for ids in originals:
            count = max(degrees, round(RANDOM_SHARE * len(ids)))
            if count > len(ids) or len(set(ids)) < 2:
                continue
            places, versions = random.sample(range(len(ids)), count), [ids]
            for step in range(degrees):
                versions.append(version := versions[-1].copy())
                for place in places[count * step // degrees : count * (step + 1) // degrees]:
                    while version[place] == ids[place]:
                        version[place] = random.choice(pool)
            stimuli.append(tuple(versions))
        if len(stimuli) < fewest:
            raise Unsupported(f"there are {len(stimuli)} texts, of {fewest} needed")
        return stimuli


class WordStimuli(Stimuli):
    """For a model that takes strings. A token is a word or a mark, with the space before it."""

    def _ids(self, texts: Sequence[str]) -> list[list[Any]]:
        return [re.findall(r"\s*(?:\w+|\S)|\s+", text) for text in self._windows(texts)]

    def _windows(self, texts: Sequence[str]) -> list[str]:
        return [first_tokens(text, self.max_tokens) for text in texts]

    def embed(self, model: Any, texts: Sequence[Sequence[Any]]) -> Vectors:
        return np.asarray(model.embed(["".join(tokens) for tokens in texts]))


TEXTS_PLOTTED = 40
GRADED_MEASURES = ("cosine", "added_length")


class AnalogyProbe:
    def __init__(
        self, model: Any, description: Description, stimuli: Stimuli, settings: Settings
    ) -> None:
        self.model, self.description = model, description
        self.stimuli, self.settings = stimuli, settings
        self.known: dict[tuple[Any, ...], Vectors] = {}  # shifts share many of their originals

    def _vectors(self, shift: Shift | None, graded: bool) -> Vectors:
        """By degree, then by text. No shift is the random baseline."""
        settings, degrees = self.settings, 1 + graded
        limits = settings["graded_texts" if graded else "texts"], settings["min_texts"]
        if shift is None:
            stimuli = self.stimuli.random(*limits, degrees)
        else:
            markers = settings["graded_markers"] if graded else 1
            stimuli = self.stimuli.shifted(shift, *limits, markers, degrees)
        by_degree = [list(map(tuple, versions)) for versions in zip(*stimuli, strict=True)]
        new = list(
            dict.fromkeys(ids for texts in by_degree for ids in texts if ids not in self.known)
        )
        if new:
            self.known |= zip(new, self.stimuli.embed(self.model, new), strict=True)
        return np.array([[self.known[ids] for ids in texts] for texts in by_degree])

    def _measure(self, name: str, shift: Shift | None, graded: bool) -> tuple[Row, list[Row]]:
        """The shift's row, and the points of its figure."""
        row: Row = {"shift": name, "cosine": None} | ({"added_length": None} if graded else {})
        try:
            vectors = self._vectors(shift, graded)
        except Unsupported as reason:
            behind = training_behind(self.description, not_run(reason))
            return row | {"texts": None} | behind, [{"shift": name, "graded": graded} | behind]
        if graded:
            for column, values in zip(GRADED_MEASURES, graded_change(*vectors), strict=True):
                error = float(values.std(ddof=1)) / len(values) ** 0.5
                row |= with_interval(column, float(values.mean()), error)
        else:
            offsets = vectors[0] - vectors[1]
            error = pairwise_cosine_error(offsets)
            row |= with_interval("cosine", mean_pairwise_cosine(offsets), error)
        behind, shown = training_behind(self.description), vectors[:, :TEXTS_PLOTTED]
        row |= {"texts": vectors.shape[1]} | behind
        if name != self.settings["plotted_graded" if graded else "plotted"]:
            return row, []
        plane = PCA(2, svd_solver="full").fit_transform(shown.reshape(-1, shown.shape[-1]))
        points = [
            {"shift": name, "graded": graded, "text": text, "degree": degree / (len(shown) - 1)}
            | {"x": x, "y": y}
            | behind
            for (degree, text), (x, y) in zip(
                np.ndindex(shown.shape[:2]), plane.tolist(), strict=True
            )
        ]
        return row, points

    def tables(self, shifts: Mapping[str, Shift]) -> dict[str, list[Row]]:
        tables: dict[str, list[Row]] = {"style_shifts": [], "graded_shifts": [], "shift_points": []}
        for table, graded in [("style_shifts", False), ("graded_shifts", True)]:
            for name, shift in {"random": None, **shifts}.items():
                if shift is None or shift.graded or not graded:
                    row, points = self._measure(name, shift, graded)
                    tables[table].append(row)
                    if name == self.settings["plotted_graded" if graded else "plotted"]:
                        tables["shift_points"] += points
        return tables


def shift_styles(
    folder: Path,
    corpus: Path,
    splits: Path,
    settings: Settings,
    shifts: Mapping[str, Any],
    seed: int,
    hardware: Hardware,
) -> dict[str, list[Row]]:
    model: Any = load_model(folder, hardware)
    description = read_description(folder)
    texts = read_test_texts(corpus, splits, ["text"])["text"].to_pylist()
    if hasattr(model, "embed_tokens"):
        stimuli = Stimuli(texts, model.tokenizer, model.max_tokens, seed)
    else:
        stimuli = WordStimuli(texts, None, description.settings.get("max_tokens", WORDS_READ), seed)
    probe = AnalogyProbe(model, description, stimuli, settings)
    return probe.tables({name: Shift(**shift) for name, shift in shifts.items()})
