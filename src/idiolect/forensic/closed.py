"""Which of the candidates wrote a text, if one of them did; and how often that answer is right."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import binomtest

from idiolect.corpus.words import count_words, first_words
from idiolect.errors import IdiolectError
from idiolect.evaluation.calibration import Familiarity
from idiolect.evaluation.sides import Side, compare, embeds, side_vectors
from idiolect.forensic.amounts import LONG_ENOUGH, UNEQUAL, Windows, draws_of
from idiolect.methods.comparing import CandidateScorer, Rows, Scores, Untrained
from idiolect.methods.kernels import Kernel, least_squares_svm
from idiolect.text.samples import Samples

MOST_DOCUMENTS = 4000  # beyond these, an author's neighbouring documents are joined
ONE_BY_ONE, FOLDS = 150, 10  # more documents than the first are left out in folds
SIGNIFICANCE = 0.05  # of an option's lead over the default, for all the options together
ASKED_AT_ONCE = 4096
COST = 10


class ByModel:
    """A trained model as a comparer of candidates: an SVM on its vectors, or its mean score."""

    def __init__(self, model: Any, texts: Sequence[str]) -> None:
        self.model, self.sides, self.options = model, [[text] for text in texts], ["the model"]
        self.vectors = side_vectors(model, self.sides) if embeds(model) else None

    def candidate_scorer(self, asked: Sequence[str]) -> CandidateScorer:
        sides = [[text] for text in asked]
        if self.vectors is None:
            pairs = np.indices((len(sides), len(self.sides))).reshape(2, -1).T
            pairs[:, 1] += len(sides)
            scores = compare(self.model, sides + self.sides, pairs).reshape(len(sides), -1)
            return lambda known, rows: scores[rows][:, known].mean(axis=2)[None]
        vectors = self.vectors if sides == self.sides else side_vectors(self.model, sides)
        kernel = Kernel.of_vectors(self.vectors, vectors)
        return lambda known, rows: least_squares_svm(
            *kernel.cosines(known.ravel(), rows), len(known), COST
        )[None]


@dataclass(frozen=True)
class Validation:
    table: pd.DataFrame  # `author`, `document` and `predicted`, for each document that was left out
    scheme: str
    untested: int  # documents that are their author's only one
    words: int  # in the median document

    @property
    def correct(self) -> int:
        return int((self.table["author"] == self.table["predicted"]).sum())

    @property
    def total(self) -> int:
        return len(self.table)


def better_option(right: NDArray[np.bool_]) -> int:
    """Given which documents each option got right: the default, unless a sign test prefers one."""
    best = int(right.sum(axis=1).argmax())
    won, lost = int(np.sum(right[best] & ~right[0])), int(np.sum(right[0] & ~right[best]))
    chance = binomtest(won, won + lost, alternative="greater").pvalue if won else 1
    return best if chance * (len(right) - 1) <= SIGNIFICANCE else 0


class ClosedSet:
    """`known` has each candidate's documents, and each document its texts.

    All the candidates are compared on as much text as the poorest has. Those with much more are
    then compared again among themselves, and share out anew the places that they reached.
    """

    def __init__(
        self,
        model: Any,
        known: Mapping[str, Sequence[Side]],
        masking: Callable[[Sequence[str]], list[str]] = list,
    ) -> None:
        if len(known) < 2:
            raise IdiolectError(f"A closed set needs 2 candidates, and there is {len(known)}.")
        self.model, self.names, self.masking = model, list(known), masking
        self.documents: list[list[str]] = []
        self.positions: list[list[int]] = []  # of each one's first document among those given
        room = _room([*map(len, known.values())])
        for given in known.values():
            groups = np.array_split(np.arange(len(given)), min(room, len(given)))
            self.documents.append(
                masking([" ".join(t for n in group.tolist() for t in given[n]) for group in groups])
            )
            self.positions.append([int(group[0]) for group in groups])
        self.lengths = [[*map(count_words, documents)] for documents in self.documents]
        self.levels = [*self._levels()]

    def _levels(self) -> Iterator[tuple[Rows, list[list[list[int]]], Any]]:
        """For each: its candidates, their documents' windows, and the comparer of those windows."""
        amounts = np.array(
            [len(sizes) * min(LONG_ENOUGH, np.median(sizes)) for sizes in self.lengths]
        )
        candidates, comparer, numbers = np.arange(len(self.names)), None, {}
        while len(candidates) > 1:
            windows = Windows.of(
                [self.documents[n] for n in candidates], [self.lengths[n] for n in candidates]
            )
            if comparer is None or not numbers.keys() >= set(windows.texts):
                numbers = {text: row for row, text in enumerate(windows.texts)}
                comparer = self._comparer(windows.texts)
            rows = [
                [[numbers[windows.texts[w]] for w in d] for d in own]
                for own in windows.of_documents
            ]
            yield candidates, rows, comparer
            candidates = candidates[amounts[candidates] > UNEQUAL * amounts[candidates].min()]

    def _comparer(self, texts: list[str]) -> Any:
        if isinstance(self.model, Untrained):
            return self.model.comparer(Samples(texts))
        return ByModel(self.model, texts)

    @property
    def options(self) -> Sequence[str]:
        options: Sequence[str] = self.levels[0][2].options
        return options

    def _scorers(self, texts: Sequence[str]) -> list[CandidateScorer]:
        distinct = dict.fromkeys(comparer for _, _, comparer in self.levels)
        made = {comparer: comparer.candidate_scorer(texts) for comparer in distinct}
        return [made[comparer] for _, _, comparer in self.levels]

    def _scores(
        self, scorers: Sequence[CandidateScorer], asked: Rows, hidden: set[tuple[int, int]]
    ) -> Scores:
        """By option, asked text and candidate, without some documents of some candidates.

        A candidate who is left with none scores minus infinity.
        """
        scores = np.full((len(self.options), len(asked), len(self.names)), -np.inf)
        for level, (scorer, (candidates, windows, _)) in enumerate(
            zip(scorers, self.levels, strict=True)
        ):
            shown = {
                candidate: kept
                for candidate, documents in zip(candidates.tolist(), windows, strict=True)
                if (
                    kept := [
                        rows for n, rows in enumerate(documents) if (candidate, n) not in hidden
                    ]
                )
            }
            if len(shown) < 2:
                break
            found = np.mean([scorer(draw, asked) for draw in draws_of([*shown.values()])], axis=0)
            if level:
                places = found.argsort(axis=2, kind="stable").argsort(axis=2)
                found = np.take_along_axis(
                    np.sort(scores[..., list(shown)], axis=2), places, axis=2
                )
            scores[..., list(shown)] = found
        return scores

    def scores(self, sides: Sequence[Side]) -> Scores:
        """A row for each side, and a column for each of `names`. Higher is likelier."""
        texts, found = self.masking([" ".join(side) for side in sides]), []
        for start in range(0, len(texts), ASKED_AT_ONCE):
            some = texts[start : start + ASKED_AT_ONCE]
            found.append(
                self._scores(self._scorers(some), np.arange(len(some)), set())[self.option]
            )
        return np.concatenate(found)

    @cached_property
    def _everything(self) -> pd.DataFrame:
        rows = [(c, n, len(own)) for c, own in enumerate(self.documents) for n in range(len(own))]
        return pd.DataFrame(rows, columns=["candidate", "document", "siblings"])

    @cached_property
    def _known_scorers(self) -> list[CandidateScorer]:
        return self._scorers([text for documents in self.documents for text in documents])

    def _left_out(self, documents: pd.DataFrame, folds: Any) -> Scores:
        """The documents' scores, each from the known texts less its fold."""
        scores = np.empty((len(self.options), len(documents), len(self.names)))
        for places in documents.groupby(np.asarray(folds)).indices.values():
            fold = documents.iloc[places]
            hidden = set(zip(fold["candidate"], fold["document"], strict=True))
            scores[:, places] = self._scores(self._known_scorers, fold.index.to_numpy(), hidden)
        return scores

    @cached_property
    def _tested(self) -> tuple[pd.DataFrame, Scores]:
        tested = self._everything.query("siblings > 1")
        # Neighbours go together, as they often share a topic that a questioned text will not.
        blocks = tested["document"] * np.minimum(FOLDS, tested["siblings"]) // tested["siblings"]
        folds = tested.index if len(tested) <= ONE_BY_ONE else blocks
        return tested, self._left_out(tested, folds)

    @cached_property
    def _right(self) -> NDArray[np.bool_]:
        tested, scores = self._tested
        return np.asarray(scores.argmax(axis=2) == tested["candidate"].to_numpy())

    @cached_property
    def option(self) -> int:
        return better_option(self._right) if len(self.options) > 1 else 0

    @cached_property
    def held_out(self) -> tuple[Rows, Scores]:
        """Each tested document's author, and its scores under the option that the rest choose."""
        (tested, scores), right = self._tested, self._right
        _, firsts, kinds = np.unique(right, axis=1, return_index=True, return_inverse=True)
        chosen = np.array([better_option(np.delete(right, n, axis=1)) for n in firsts], int)
        return tested["candidate"].to_numpy(), scores[chosen[kinds], np.arange(len(tested))]

    def without_their_authors(self) -> Scores:
        """The scores of each document when its author is no candidate."""
        return np.asarray(
            self._left_out(self._everything, self._everything["candidate"] % FOLDS)[self.option]
        )

    @cached_property
    def _familiarity(self) -> Familiarity:
        return Familiarity.fit([[first_words(d, 2000) for d in own[:8]] for own in self.documents])

    def is_foreign(self, side: Side) -> bool:
        """Whether it has under a third of the usual share of the known texts' common words."""
        share = self._familiarity.share(self.masking([first_words(" ".join(side), 2000)]))
        return bool(share < np.median(self._familiarity.floors) / 3)

    @cached_property
    def validation(self) -> Validation | None:
        """None unless two candidates have two documents: one would say nothing of the rest."""
        if sum(len(documents) > 1 for documents in self.documents) < 2:
            return None
        (tested, _), (authors, scores), names = (
            self._tested,
            self.held_out,
            np.array(self.names, object),
        )
        pairs = [*zip(authors, tested["document"], strict=True)]
        table = pd.DataFrame(
            {
                "author": names[authors],
                "document": [self.positions[author][n] for author, n in pairs],
                "predicted": names[scores.argmax(axis=1)],
            }
        )
        folds = min(FOLDS, tested["siblings"].max())
        scheme = "leave one out" if len(tested) <= ONE_BY_ONE else f"{folds} folds"
        words = round(np.median([self.lengths[author][n] for author, n in pairs]))
        return Validation(table, scheme, len(self._everything) - len(tested), words)

    @property
    def choice(self) -> str:
        if len(self.options) == 1:
            return ""
        chosen = self.options[self.option]
        if self.validation is None:
            return f"`auto` used its default, {chosen}: the texts are too few to choose by."
        why = "no other option was clearly better" if self.option == 0 else "it beat the default"
        return f"`auto` chose {chosen}: {why} in cross-validation on the known texts."


def _room(counts: Sequence[int]) -> int:
    """The most documents that each author can keep apart."""
    fitting = (
        n
        for n in range(min(MOST_DOCUMENTS, max(counts)), 2, -1)
        if np.minimum(counts, n).sum() <= MOST_DOCUMENTS
    )
    return next(fitting, 2)
