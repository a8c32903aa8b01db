"""Attribution from the known texts alone: the best of a closed set, or that one only if clear."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from idiolect.corpus.words import count_words
from idiolect.evaluation.calibration import Values
from idiolect.evaluation.sides import Side, words_in
from idiolect.forensic import verdicts
from idiolect.forensic.amounts import MOST_DRAWS, UNEQUAL, some_windows
from idiolect.forensic.attribution import FEWEST_CANDIDATES, NonTargets, open_answer
from idiolect.forensic.closed import ClosedSet
from idiolect.forensic.reference import logistic

NOT_MEASURED = "No accuracy was measured, as that needs two candidates with two documents each."
UNDECIDED = (
    "Whether someone else wrote it cannot be told without 3 candidates, 2 of them with two "
    "documents. Give other writers as --reference, or use --closed if one of the candidates is "
    "sure to be the author."
)
FEWEST_TRIALS = 20


class KnownTexts:
    def __init__(self, closed: ClosedSet, known: Mapping[str, Side]) -> None:
        self.closed, self.known = closed, known
        self.words = [*map(words_in, known.values())]

    @cached_property
    def cross_validation(self) -> dict[str, Any] | None:
        if not (found := self.closed.validation):
            return None
        right = (found.table["author"] == found.table["predicted"]).groupby(found.table["author"])
        return {
            "correct": found.correct,
            "total": found.total,
            "mean_over_candidates": float(right.mean().mean()),
            "chance": 1 / len(self.known),
            "scheme": found.scheme,
            "untested": found.untested,
            "words": found.words,
        }

    def _warnings(self, side: Side) -> list[str]:
        found, warnings = self.cross_validation, [*verdicts.too_short(side, "The text")]
        if self.closed.is_foreign(side):
            warnings.insert(
                0, "The text shares few words with the known ones. Is it in their language?"
            )
        if found is None:
            return warnings
        if found["total"] < FEWEST_TRIALS:
            warnings.append(f"The accuracy rests on only {found['total']} documents.")
        if words_in(side) * UNEQUAL < found["words"]:
            warnings.append(
                f"The text is far shorter than the known documents ({found['words']:,} words), on "
                "which the rates were measured. Expect more errors."
            )
        return warnings

    def _ranking(self, side: Side, scores: Values, listed: int) -> dict[str, Any]:
        order, names = np.argsort(-scores, kind="stable"), self.closed.names
        found = self.cross_validation
        return {
            "author": names[order[0]],
            "candidates": [
                {"author": names[n], "score": float(scores[n]), "words": self.words[n]}
                for n in order[: max(1, listed)]
            ],
            "accuracy": found and found["correct"] / found["total"],
            "cross_validation": found,
            "choice": self.closed.choice,
            "words": words_in(side),
            "warnings": self._warnings(side),
        }

    def best_of(self, sides: Sequence[Side], listed: int) -> list[dict[str, Any]]:
        answers = []
        for side, scores in zip(sides, self.closed.scores(sides), strict=True):
            answers.append(answer := self._ranking(side, scores, listed))
            answer["warnings"] += [NOT_MEASURED] * (self.cross_validation is None)
            if np.ptp(np.sort(scores)[-2:]) < 1e-9:
                answer["warnings"].append("The best candidates tie, so the name is only the first.")
        return answers

    @cached_property
    def _trials(self) -> tuple[Values, Values, Values]:
        """The line from a score to a log ratio; the true authors' ratios; and the best candidate's
        for each document whose author was taken out."""
        authors, held_out = self.closed.held_out
        targets, others = (
            _leads(held_out)[np.arange(len(authors)), authors],
            _leads(self.closed.without_their_authors()),
        )
        scores = np.r_[targets, others[np.isfinite(others)]]
        same, spread = np.arange(len(scores)) < len(targets), scores.std() + 1e-9
        centre = (targets.mean() + scores[~same].mean()) / 2
        slope, offset = logistic(
            (scores - centre) / spread, same, np.ones(len(scores)), len(self.known)
        )
        line = np.array([slope / spread, offset - slope * centre / spread])
        return line, np.polyval(line, targets), np.polyval(line, others.max(axis=1))

    def best_if_clear(
        self, sides: Sequence[Side], rate: float, listed: int
    ) -> list[dict[str, Any]]:
        """Each candidate in turn stands for an author from outside."""
        count, found = len(self.known), self.cross_validation
        about = {
            "population": f"This assumes writers like the {count} candidates.",
            "validation": None,
        }
        if found is None or count < 3:
            unmeasured = {"false_accept_rate": None, "false_reject_rate": None, "measured_on": None}
            return [
                answer
                | about
                | unmeasured
                | {"author": None, "warnings": [UNDECIDED, *answer["warnings"]]}
                for answer in self.best_of(sides, listed)
            ]
        line, targets, best_of_others = self._trials
        source = "known documents, each with its author taken out"
        alike = len(best_of_others) / len(set(self.closed.held_out[0]))
        others = [NonTargets(best_of_others, 1, source, alike)]
        few = f"The rates rest on only {count} candidates. A --reference would tell more."
        # A longer text would score higher with anyone, so it is read in windows like the trials.
        cut = [
            some_windows(text, count_words(text), max(1, found["words"]), MOST_DRAWS)
            for text in map(" ".join, sides)
        ]
        leads = _leads(self.closed.scores([[window] for windows in cut for window in windows]))
        answers = []
        for side, rows in zip(
            sides, np.split(leads, np.cumsum([*map(len, cut)])[:-1]), strict=True
        ):
            ranking = self._ranking(side, rows.mean(axis=0), listed)
            warnings = ranking["warnings"] + [few] * (count < FEWEST_CANDIDATES)
            # The small term keeps the ranking where the line is flat.
            llr = np.polyval(line, rows.mean(axis=0)) + 1e-12 * (rows.mean(axis=0) - rows.max())
            unlike = warnings[: self.closed.is_foreign(side)]
            answer = open_answer(
                self.known,
                llr,
                math.log(count),
                others,
                targets,
                rate,
                listed,
                unlike,
                warnings[len(unlike) :],
            )
            answers.append(ranking | about | answer | ({"author": None} if unlike else {}))
        return answers


def _leads(scores: Values) -> Values:
    """Over the mean of the candidates who are present."""
    return np.asarray(scores - np.mean(scores, axis=1, keepdims=True, where=np.isfinite(scores)))
