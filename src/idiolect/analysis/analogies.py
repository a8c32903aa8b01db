"""Tables 7 and 8 of Zhu & Jurgens, and the data of their Figure 1."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from sklearn.decomposition import PCA

from idiolect.analysis.offsets import (
    Vectors,
    graded_change,
    mean_pairwise_cosine,
    pairwise_cosine_error,
)
from idiolect.analysis.stimuli import Stimuli
from idiolect.errors import Unsupported
from idiolect.evaluation.rows import Row, not_run, training_behind, with_interval
from idiolect.models.embedder import Embedder
from idiolect.models.folder import Description
from idiolect.text.shifts import Shift
from idiolect.text.tokens import Tokens

if TYPE_CHECKING:
    from idiolect.config.schema import Analogies

TEXTS_PLOTTED = 40
GRADED_MEASURES = ("cosine", "added_length")


class AnalogyProbe:
    def __init__(
        self, model: Embedder, description: Description, stimuli: Stimuli, settings: Analogies
    ) -> None:
        self.model, self.description = model, description
        self.stimuli, self.settings = stimuli, settings
        self.known: dict[tuple[int, ...], Vectors] = {}  # shifts share many of their originals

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
        new = list(dict.fromkeys(ids for own in by_degree for ids in own if ids not in self.known))
        tokens = Tokens(new, self.model.tokenizer, self.model.max_tokens)
        self.known |= zip(new, self.model.embed(tokens), strict=True)
        return np.array([[self.known[ids] for ids in own] for own in by_degree])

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
