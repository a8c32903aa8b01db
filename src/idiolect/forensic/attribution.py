"""Which candidate wrote a text, or none of them.

The known texts rank the candidates. The best is named if her lead, or her ratio, is beyond what
writers who are no candidates reach.
"""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from idiolect.corpus.words import count_words
from idiolect.errors import IdiolectError
from idiolect.evaluation.calibration import Familiarity, Values, at_most
from idiolect.evaluation.sides import Side, words_in
from idiolect.forensic.amounts import MOST_DRAWS, UNEQUAL, some_windows
from idiolect.forensic.cautions import Caution, caution, reasons_first
from idiolect.forensic.closed import ClosedSet, Hidden
from idiolect.forensic.copies import Copies, distinct
from idiolect.forensic.evidence import Case, Evidence, Weight, too_short
from idiolect.forensic.open_set import OpenSet, independent_trials
from idiolect.forensic.reference import Masking
from idiolect.forensic.scorers import AnyMethod
from idiolect.forensic.typography import ignoring, lopsided_characters
from idiolect.forensic.verdicts import as_ratio, in_words

FEWEST_CANDIDATES, FEWEST_TESTED = 3, 20
ABSENCES = 3  # of those of the trials, in which a questioned text is scored too
MOST_TURNED_AWAY = 0.5
AGAINST = math.log(1 / 2)  # nobody is named whose ratio speaks against her


@dataclass(frozen=True)
class Attribution:
    author: str | None  # None for none of them, or where `undecided`
    undecided: bool  # the data cannot support an answer, and the first warning says why
    candidates: list[dict[str, Any]]  # the best first
    words: int
    filed_under: list[str]  # the candidates who have a copy of the text
    cautions: list[Caution]
    warnings: list[str] = field(default_factory=list)
    accuracy: float | None = None
    cross_validation: dict[str, Any] | None = None
    choice: str = ""  # how the candidates were ranked
    population: str = ""
    validation: dict[str, Any] | None = None
    false_accept_rate: float | None = None
    measured_on: str | None = None
    false_reject_rate: float | None = None
    false_reject_at_most: float | None = None
    same_author_trials: int = 0

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.candidates)


def _decided(trials: OpenSet, answer: Attribution, value: float, rate: float) -> Attribution:
    threshold = max(0, trials.threshold(rate))
    missed = float(np.mean(trials.authors <= threshold)) if len(trials.authors) else None
    named = bool(value > threshold)
    cautions = [caution("rate_extrapolated", rate=rate)] * (not trials.shows(rate))
    cautions += [caution("often_turned_away")] * (not named and (missed or 0) > MOST_TURNED_AWAY)
    return replace(
        answer,
        author=answer.author if named else None,
        cautions=answer.cautions + cautions,
        false_accept_rate=rate,
        measured_on=f"{len(trials.outsiders):,} {trials.source}",
        false_reject_rate=missed,
        false_reject_at_most=None if missed is None else at_most(missed, trials.true_writers),
        same_author_trials=len(trials.authors),
    )


def _mean_of_finite(values: Values, axis: int) -> Values:
    return np.asarray(np.ma.masked_invalid(values).mean(axis=axis).filled(0))


def _leads(scores: Values) -> Values:
    """Over the mean of the candidates who are present."""
    return np.asarray(scores - _mean_of_finite(scores, axis=1)[:, None])


@dataclass(frozen=True)
class Asked:
    """A questioned text without what it copies, and the known documents that are copies of it."""

    side: Side
    hidden: Hidden
    filed_under: list[str]
    cautions: list[Caution]


class Candidates:
    """`known` has each candidate's documents. Each questioned text is answered by itself."""

    def __init__(
        self, method: AnyMethod, known: Mapping[str, Side], masking: Masking = list
    ) -> None:
        self.method, self.given, self.masking = method, known, masking
        self.filed = [(name, number) for name in known for number in range(len(known[name]))]
        self.copies = Copies([text for documents in known.values() for text in documents])
        numbers = {name: number for number, name in enumerate(known)}
        own = self.copies.without_repeats([numbers[name] for name, _ in self.filed])
        # By their numbers among those given; a document that is only a copy is missing.
        self.known: dict[str, dict[int, str]] = {}
        for (name, number), text, words in zip(self.filed, own, self.copies.words, strict=True):
            if text and len(words):
                self.known.setdefault(name, {})[number] = text
        if not self.known:
            raise IdiolectError("The known texts have no words, or are copies of one another.")
        self.words = {name: words_in([*own.values()]) for name, own in self.known.items()}
        self.repeated = words_in(self.copies.texts) - sum(self.words.values())
        given = zip(self.filed, own, self.copies.texts, strict=True)
        self.overlapping = {key for key, kept, text in given if 2 * len(kept) < len(text)}
        self.lost = [name for name in known if name not in self.known]
        self.closed = ClosedSet(method, self.known, masking)
        self.familiarity = Familiarity.of_writers([[*own.values()] for own in self.known.values()])

    def asked(self, side: Side) -> Asked:
        if any(found.withholds for found in too_short(side, "The text")):
            return Asked(side, frozenset(), [], [*too_short(side, "The text")])
        texts = distinct(side)
        holding = set[int]().union(*(self.copies.relatives(text)[0] for text in texts))
        own = [*filter(None, (self.copies.stripped(text, holding) for text in texts))]
        hidden = frozenset(self.filed[row] for row in holding)
        filed, cautions = sorted({name for name, _ in hidden}), [*too_short(own, "The text")]
        if any(found.withholds for found in cautions):
            cautions = [caution("only_copies")]
        elif not self.familiarity.knows(own):
            about = {"population": "the known texts", "share": self.familiarity.share(own)}
            cautions.append(caution("other_language", side="The text", **about))
        if (lost := words_in(side) - words_in(own)) > 0:
            cautions.append(caution("copies", words=lost, source="a known text or of itself"))
        cautions += [caution("filed", authors=", ".join(filed))] * bool(filed)
        return Asked(own, hidden, filed, cautions)

    def documents(self, name: str, hidden: Hidden) -> list[str]:
        return [text for n, text in self.known.get(name, {}).items() if (name, n) not in hidden]

    @cached_property
    def _about(self) -> dict[str, Any]:
        about = {"choice": self.closed.choice, "population": ""}
        if not (found := self.closed.validation):
            return about
        right = (found.table["author"] == found.table["predicted"]).groupby(found.table["author"])
        return about | {
            "accuracy": found.correct / found.total,
            "cross_validation": {
                "correct": found.correct,
                "total": found.total,
                "mean_over_candidates": float(right.mean().mean()),
                "chance": 1 / len(self.known),
                "scheme": found.scheme,
                "untested": found.untested,
                "words": found.words,
            },
        }

    @cached_property
    def _among_themselves(self) -> OpenSet | None:
        """Each candidate in turn stands for a writer from outside."""
        if (count := len(self.known)) < FEWEST_CANDIDATES:
            return None
        writers, left_out = self.closed.without_their_authors()
        authors, held_out = self.closed.held_out
        best = held_out.argmax(axis=1) == authors
        return OpenSet(
            leads := _leads(left_out).max(axis=1),
            trials := independent_trials(leads, writers),
            count / np.isfinite(left_out).sum(axis=1).mean(),  # fewer candidates give fewer chances
            np.where(best, _leads(held_out).max(axis=1), -np.inf),
            len(set(authors)),
            f"known documents by {len(set(writers)):,} writers, each with its author taken out",
            1 + len(set(writers)) / trials,
        )

    def _scores(
        self, asked: Sequence[Asked], in_windows: bool, absent: Collection[int] = ()
    ) -> list[Values]:
        """A long text would lead by more with anyone, so an open set reads it in windows."""
        cut = [
            some_windows(
                text, count_words(text), self.closed.words if in_windows else None, MOST_DRAWS
            )
            for text in (" ".join(one.side) for one in asked)
        ]
        hidden = [one.hidden for one, windows in zip(asked, cut, strict=True) for _ in windows]
        scores = self.closed.scores(
            [window for windows in cut for window in windows], hidden, absent
        )
        return [rows.mean(axis=0) for rows in np.split(scores, np.cumsum([*map(len, cut)])[:-1])]

    def _leads_as_in_trials(self, asked: Sequence[Asked], scores: Sequence[Values]) -> Values:
        """The best candidates' leads with some others taken out, as the outsiders' trials have."""
        best, found = np.argmax(scores, axis=1), []
        for absent in self.closed.absences[:ABSENCES] if self._among_themselves else [range(0)]:
            found.append(
                _leads(np.array(self._scores(asked, True, absent)))[range(len(best)), best]
            )
        return _mean_of_finite(np.array(found), axis=0)

    def _ranked(self, asked: Asked, scores: Values, listed: int, closed: bool) -> Attribution:
        order = [n for n in np.argsort(-scores, kind="stable") if np.isfinite(scores[n])]
        names, cautions = self.closed.names, [*asked.cautions]
        if any(found.withholds for found in cautions):
            order = []
        # With its likely author gone, a closed set would name someone else.
        gone = [name for name in asked.filed_under if not self.documents(name, asked.hidden)]
        if gone and (closed or not order):
            cautions.append(caution("all_that_is_known", authors=", ".join(gone)))
        if len(order) > 1 and scores[order[0]] - scores[order[1]] < 1e-9:
            cautions.append(caution("tie"))
        if self.repeated > 0:
            cautions.append(caution("known_copies", words=self.repeated))
        if self.lost:
            cautions.append(caution("lost_candidates", lost=len(self.lost)))
        if not (found := self.closed.validation):
            cautions += [caution("no_accuracy")] * closed
        elif found.total < FEWEST_TESTED:
            cautions.append(caution("few_documents", count=found.total))
        if order and words_in(asked.side) * UNEQUAL < self.closed.words:
            cautions.append(caution("shorter_than_known", words=self.closed.words))
        rows = [
            {"author": names[n], "score": float(scores[n]), "words": self.words[names[n]]}
            for n in order[: max(1, listed)]
        ]
        undecided = any(found.withholds for found in cautions)
        author, words = None if undecided else names[order[0]], words_in(asked.side)
        return Attribution(
            author, undecided, rows, words, asked.filed_under, cautions, **self._about
        )

    def _opened(
        self, answer: Attribution, lead: float, best: Weight | None, rate: float
    ) -> Attribution:
        """The candidates' own trials decide if they can show the rate, or if nothing else can."""
        own, llr = self._among_themselves, best.unbounded if best else None
        trials = best.basis.trials if best and best.basis else None
        if trials is not None and llr is not None and not (own and own.shows(rate)):
            same, ratios = trials["same"].to_numpy(), trials["unbounded"].to_numpy()
            writers, source = (
                trials["second"][same].nunique(),
                "different-author trials of the reference",
            )
            others = OpenSet(
                ratios[~same],
                independent_trials(ratios[~same], trials["second"][~same].to_numpy()),
                len(self.known),
                ratios[same],
                writers,
                source,
            )
            return _decided(others, answer, llr, rate)
        if own is None:
            cautions = [caution("few_candidates"), *answer.cautions]
            return replace(answer, author=None, undecided=True, cautions=cautions)
        lead = lead if llr is None or llr > AGAINST else -np.inf
        population = (
            answer.population or f"This assumes writers like the {len(self.known)} candidates."
        )
        return _decided(own, replace(answer, population=population), lead, rate)

    def attribute(
        self,
        questioned: Sequence[Side],
        evidence: Evidence | None = None,
        false_accepts: float | None = None,
        listed: int = 5,
        genres: tuple[str | None, str | None] = (None, None),
    ) -> list[Attribution]:
        """Without `false_accepts` the set is closed. With `evidence`, those listed get ratios."""
        found = self.compared(questioned, evidence, false_accepts, listed, genres)
        return [answer for answer, _ in found]

    def compared(
        self,
        questioned: Sequence[Side],
        evidence: Evidence | None,
        false_accepts: float | None,
        listed: int,
        genres: tuple[str | None, str | None],
    ) -> list[tuple[Attribution, Weight]]:
        """Each answer, with the text's comparison with its best candidate.

        Where that candidate depends on unusual characters, the answer is made without them.
        """
        options = evidence, false_accepts, listed, genres
        answers = self._attribute(questioned, *options)
        ranked = [row for row, (answer, _) in enumerate(answers) if answer.candidates]
        if not ranked or not (characters := lopsided_characters(self.given)):
            return answers
        known = {name: ignoring(characters, own) for name, own in self.given.items()}
        plain, sides = (
            Candidates(self.method, known, self.masking),
            [ignoring(characters, s) for s in questioned],
        )
        scores = plain._scores(
            [plain.asked(sides[row]) for row in ranked], false_accepts is not None
        )
        best = dict(
            zip(
                ranked, np.array(plain.closed.names, object)[np.argmax(scores, axis=1)], strict=True
            )
        )
        changed = [row for row in ranked if best[row] != answers[row][0].candidates[0]["author"]]
        names = [unicodedata.name(c, f"U+{ord(c):04X}").lower() for c in characters]
        found = caution("typography", characters=", ".join(names).replace("u+000a", "line break"))
        again = plain._attribute([sides[row] for row in changed], *options)
        for row, (answer, weight) in zip(changed, again, strict=True):
            cautions, warnings = [*answer.cautions, found], [*answer.warnings, str(found)]
            answers[row] = replace(answer, cautions=cautions, warnings=warnings), weight
        return answers

    def _attribute(
        self,
        questioned: Sequence[Side],
        evidence: Evidence | None,
        false_accepts: float | None,
        listed: int,
        genres: tuple[str | None, str | None],
    ) -> list[tuple[Attribution, Weight]]:
        asked, closed, answers = [*map(self.asked, questioned)], false_accepts is None, []
        if closed and len(self.known) < 2:
            raise IdiolectError(f"A closed set needs 2 candidates, and there is {len(self.known)}.")
        evidence = evidence and evidence.without(self.copies.texts, self.known)
        ranked = self._scores(asked, not closed) if asked else []
        leads = self._leads_as_in_trials(asked, ranked) if asked and not closed else np.empty(0)
        for row, (one, scores) in enumerate(zip(asked, ranked, strict=True)):
            answer, weights = self._ranked(one, scores, listed, closed), list[Weight]()
            known = [self.documents(c["author"], one.hidden) for c in answer.candidates]
            cases = [Case(documents, one.side, genres) for documents in known]
            if evidence and cases:
                weights = evidence.weigh(cases, ["The best candidate's writing", "The text"])
            if evidence or not closed:
                answer = _with_ratios(answer, weights)
            if false_accepts is not None and not answer.undecided:
                answer = self._opened(answer, leads[row], next(iter(weights), None), false_accepts)
            cautions = reasons_first(answer.cautions) if answer.undecided else answer.cautions
            warnings = [*dict.fromkeys(map(str, cautions))]
            best = weights[0] if weights else Weight(cases[0] if cases else Case([], one.side))
            answers.append((replace(answer, cautions=cautions, warnings=warnings), best))
        return answers


def _with_ratios(answer: Attribution, weights: Sequence[Weight]) -> Attribution:
    ratios = [weight.llr for weight in weights] or [None] * len(answer.candidates)
    rows = [
        row | {"likelihood_ratio": as_ratio(llr), "verbal": in_words(llr)}
        for row, llr in zip(answer.candidates, ratios, strict=True)
    ]
    if not weights:
        return replace(answer, candidates=rows)
    basis = weights[0].basis
    return replace(
        answer,
        candidates=rows,
        cautions=answer.cautions + weights[0].cautions,
        population=basis.population if basis and ratios[0] is not None else "",
        validation=basis.validation(ratios[0]) if basis else None,
    )
