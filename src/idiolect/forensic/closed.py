"""Which of the candidates wrote a text, if one of them did; and how often that answer is right."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from idiolect.corpus.words import count_words
from idiolect.evaluation.sides import LoadedEmbedder, LoadedModel, compare, side_vectors
from idiolect.forensic.amounts import LONG_ENOUGH, UNEQUAL, Windows, draws_of
from idiolect.forensic.reference import Masking
from idiolect.forensic.scorers import AnyMethod
from idiolect.methods.comparing import CandidateScorer, Ranker, Rows, Scores, Untrained
from idiolect.methods.kernels import Kernel, least_squares_svm
from idiolect.text.samples import Samples

MOST_DOCUMENTS = 4000  # beyond these, an author's neighbouring documents are joined
ONE_BY_ONE, FOLDS = 150, 10  # more documents than the first are left out in folds
OUTSIDERS = 200  # candidates who are taken out to stand for other writers; more would add little
ASKED_AT_ONCE = 4096
COST = 10
Hidden = frozenset[tuple[str, int]]  # known documents, each as its author and its number


class ByModel:
    """A trained model as a comparer of candidates: an SVM on its vectors, or its mean score."""

    def __init__(self, model: LoadedModel, texts: Sequence[str]) -> None:
        self.model, self.sides, self.ranking = model, [[text] for text in texts], "the model"
        self.vectors = (
            side_vectors(model, self.sides) if isinstance(model, LoadedEmbedder) else None
        )

    def candidate_scorer(self, asked: Sequence[str], unused: Sequence[int] = ()) -> CandidateScorer:
        sides = [[text] for text in asked]
        if self.vectors is None:
            pairs = np.indices((len(sides), len(self.sides))).reshape(2, -1).T
            pairs[:, 1] += len(sides)
            scores = compare(self.model, sides + self.sides, pairs).reshape(len(sides), -1)
            return lambda known, rows: scores[rows][:, known].mean(axis=2)
        vectors = self.vectors if sides == self.sides else side_vectors(self.model, sides)
        kernel = Kernel.of_vectors(self.vectors, vectors)
        return lambda known, rows: least_squares_svm(
            *kernel.cosines(known.ravel(), rows), len(known), COST
        )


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


class ClosedSet:
    """`known` has each candidate's documents, by their numbers.

    All the candidates are compared on as much text as the poorest has. Those with much more are
    then compared again among themselves, and share out anew the places that they reached.
    """

    def __init__(
        self, method: AnyMethod, known: Mapping[str, Mapping[int, str]], masking: Masking = list
    ) -> None:
        self.method, self.names, self.masking = method, list(known), masking
        self.documents: list[list[str]] = []
        self.numbers: list[list[int]] = []  # of the first that was joined into each document
        self.places: dict[tuple[str, int], tuple[int, int]] = {}
        room = _room([*map(len, known.values())])
        for candidate, (name, given) in enumerate(known.items()):
            groups = [g.tolist() for g in np.array_split([*given], min(room, len(given)))]
            self.documents.append(masking([" ".join(given[n] for n in g) for g in groups]))
            self.numbers.append([group[0] for group in groups])
            self.places |= {(name, n): (candidate, d) for d, g in enumerate(groups) for n in g}
        self.lengths = [[*map(count_words, documents)] for documents in self.documents]
        self.words = max(1, round(np.median(np.concatenate(self.lengths))))
        self.levels = [*self._levels()]

    def _levels(self) -> Iterator[tuple[Rows, list[list[list[int]]], Ranker]]:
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

    def _comparer(self, texts: list[str]) -> Ranker:
        if isinstance(self.method, Untrained):
            return self.method.comparer(Samples(texts))
        return ByModel(self.method, texts)

    @property
    def choice(self) -> str:
        return f"The candidates are ranked by {self.levels[0][2].ranking}." if self.levels else ""

    def _scorers(self, texts: Sequence[str], absent: Collection[int] = ()) -> list[CandidateScorer]:
        """As if some candidates were not there."""
        made: dict[Ranker, CandidateScorer] = {}
        for candidates, windows, comparer in self.levels:
            theirs = (own for n, own in zip(candidates, windows, strict=True) if n in absent)
            unused = [row for own in theirs for document in own for row in document]
            made[comparer] = made.get(comparer) or comparer.candidate_scorer(texts, unused)
        return [made[comparer] for _, _, comparer in self.levels]

    def _scores(
        self, scorers: Sequence[CandidateScorer], asked: Rows, hidden: set[tuple[int, int]]
    ) -> Scores:
        """By asked text and candidate, without some documents of some candidates.

        A candidate who is left with none scores minus infinity.
        """
        scores, lost = np.zeros((len(asked), len(self.names))), Counter(c for c, _ in hidden)
        scores[:, [c for c, count in lost.items() if count == len(self.documents[c])]] = -np.inf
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
                places = found.argsort(axis=1, kind="stable").argsort(axis=1)
                found = np.take_along_axis(np.sort(scores[:, list(shown)]), places, axis=1)
            scores[:, list(shown)] = found
        return scores

    def scores(
        self, texts: Sequence[str], hidden: Sequence[Hidden], absent: Collection[int] = ()
    ) -> Scores:
        """A row for each text, from the documents that are not hidden from it, and a column for
        each of `names`. Higher is likelier."""
        theirs = {(c, n) for c in absent for n in range(len(self.documents[c]))}
        scores = np.empty((len(texts), len(self.names)))
        for start in range(0, len(texts), ASKED_AT_ONCE):
            scorers = self._scorers(self.masking(texts[start : start + ASKED_AT_ONCE]), absent)
            alike: dict[Hidden, list[int]] = defaultdict(list)
            for row, documents in enumerate(hidden[start : start + ASKED_AT_ONCE]):
                alike[documents].append(row)
            for documents, rows in alike.items():
                places = {self.places[key] for key in documents if key in self.places}
                scores[start + np.array(rows)] = self._scores(
                    scorers, np.array(rows), places | theirs
                )
        return scores

    @cached_property
    def _everything(self) -> pd.DataFrame:
        rows = [(c, n, len(own)) for c, own in enumerate(self.documents) for n in range(len(own))]
        return pd.DataFrame(rows, columns=["candidate", "document", "siblings"])

    @cached_property
    def _known_scorers(self) -> list[CandidateScorer]:
        return self._scorers([text for documents in self.documents for text in documents])

    def _left_out(self, documents: pd.DataFrame, folds: pd.Series | pd.Index) -> Scores:
        """The documents' scores, each from the known texts less its fold."""
        scores = np.empty((len(documents), len(self.names)))
        for places in documents.groupby(np.asarray(folds)).indices.values():
            fold = documents.iloc[places]
            hidden = set(zip(fold["candidate"], fold["document"], strict=True))
            scores[places] = self._scores(self._known_scorers, fold.index.to_numpy(), hidden)
        return scores

    @cached_property
    def _tested(self) -> tuple[pd.DataFrame, Scores]:
        tested = self._everything.query("siblings > 1")
        # Neighbours go together, as they often share a topic that a questioned text will not.
        blocks = tested["document"] * np.minimum(FOLDS, tested["siblings"]) // tested["siblings"]
        folds = tested.index if len(tested) <= ONE_BY_ONE else blocks
        return tested, self._left_out(tested, folds)

    @property
    def held_out(self) -> tuple[Rows, Scores]:
        """Each tested document's author, and its scores."""
        return self._tested[0]["candidate"].to_numpy(), self._tested[1]

    @cached_property
    def absences(self) -> list[range]:
        """Groups of candidates who are taken out in turn, to stand for other writers."""
        count = len(self.names)
        folds = count if count < 2 * FOLDS else FOLDS
        needed = max(2, math.ceil(OUTSIDERS * folds / count))
        return [range(fold, count, folds) for fold in range(folds)][:needed]

    def without_their_authors(self) -> tuple[Rows, Scores]:
        """Some documents' authors, and their scores when those are no candidates."""
        authors, found = list[int](), []
        for absent in self.absences:
            own = [(c, n) for c in absent for n in range(len(self.documents[c]))]
            scorers = self._scorers([self.documents[c][n] for c, n in own], absent)
            found.append(self._scores(scorers, np.arange(len(own)), set(own)))
            authors += [candidate for candidate, _ in own]
        return np.array(authors), np.concatenate(found)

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
                "document": [self.numbers[author][n] for author, n in pairs],
                "predicted": names[scores.argmax(axis=1)],
            }
        )
        folds = min(FOLDS, tested["siblings"].max())
        scheme = "leave one out" if len(tested) <= ONE_BY_ONE else f"{folds} folds"
        words = round(np.median([self.lengths[author][n] for author, n in pairs]))
        return Validation(table, scheme, len(self._everything) - len(tested), words)


def _room(counts: Sequence[int]) -> int:
    """The most documents that each author can keep apart."""
    fitting = (
        n
        for n in range(min(MOST_DOCUMENTS, max(counts)), 2, -1)
        if np.minimum(counts, n).sum() <= MOST_DOCUMENTS
    )
    return next(fitting, 2)
