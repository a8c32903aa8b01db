"""Known and questioned texts as a report shows them: figures, habits and marked passages."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from idiolect.corpus.words import first_words
from idiolect.evaluation.sides import Side, words_in
from idiolect.forensic.concordance import in_context, occurrences
from idiolect.forensic.evidence import Weight
from idiolect.forensic.habits import Habit, Habits
from idiolect.forensic.verdicts import Verdict, validation_in_words
from idiolect.report.figures import COLOURS
from idiolect.report.pages import NotebookFigure, drawn

SIDES = "Known", "Questioned"
KINDS = {False: ("different authors", COLOURS[1], "--"), True: ("same author", COLOURS[0], "-")}
LINES_EACH = 2  # of the concordance, for each habit and side
WORDS_SHOWN = 4000  # of a side; the rest of a longer one is compared, but not printed
CHANCE_TRIALS = 40
Labelled = Sequence[tuple[str, str]]  # texts, each after the name of its file


def _distributions(axes: Axes, trials: pd.DataFrame) -> None:
    edges = np.histogram_bin_edges(trials["log10_lr"], 24)
    for same, (label, colour, dashes) in KINDS.items():
        counts = np.histogram(trials["log10_lr"][trials["same"] == same], edges)[0]
        axes.stairs(
            100 * counts / counts.sum(), edges, color=colour, ls=dashes, lw=1.5, label=label
        )
    axes.set(ylabel="Trials (%)", title="The case among the reference's trials")


def _tippett(axes: Axes, trials: pd.DataFrame) -> None:
    for same, (label, colour, dashes) in KINDS.items():
        ratios = trials["log10_lr"][trials["same"] == same]
        side = "at or below" if same else "at or above"
        axes.ecdf(ratios, complementary=not same, color=colour, ls=dashes, label=f"{label}, {side}")
    axes.set(ylabel="Share of trials", title="Tippett plot")


def _with_case(
    draw: Callable[..., None], trials: pd.DataFrame, log10_lr: float, axes: Axes
) -> None:
    draw(axes, trials.assign(log10_lr=trials["llr"] / np.log(10)))
    axes.axvline(log10_lr, color="black", linewidth=1.5, label="this case")
    axes.set_xlabel("log10 likelihood ratio")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), fontsize=8)


def _names(side: Side, given: Labelled) -> list[str]:
    """A text that lost a copied passage takes the name of the one with most of its words."""
    whole, words = {text: name for name, text in given}, [{*text.split()} for _, text in given]

    def nearest(own: set[str]) -> str:
        return given[int(np.argmax([len(own & other) / len(own | other) for other in words]))][0]

    return [whole.get(text) or nearest({*text.split()}) for text in side]


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict  # with its evidence
    weight: Weight
    given: tuple[Labelled, Labelled]  # the sides before their copies were left out
    other_candidates: Sequence[Side] = ()  # who show what is usual, if there is no reference

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.weight.case[:2]

    @property
    def validation(self) -> str | None:
        return validation_in_words(found) if (found := self.verdict.validation) else None

    @cached_property
    def figures(self) -> dict[str, NotebookFigure]:
        trials = self.weight.basis.trials if self.weight.basis else None
        if trials is None or (log10_lr := self.verdict.log10_lr) is None:
            return {}
        return {
            name: drawn(partial(_with_case, draw, trials, log10_lr), (4, 3.4))
            for name, draw in {"trials": _distributions, "tippett": _tippett}.items()
        }

    @property
    def has_reference(self) -> bool:
        return bool(self.weight.basis and self.weight.basis.writers)

    @cached_property
    def habits(self) -> Habits | None:
        """Beside writers of another kind, or in a copy, anything would look rare and shared."""
        if any(c.withholds and c.kind != "uncalibrated" for c in self.weight.cautions):
            return None
        writers = (self.weight.basis and self.weight.basis.writers) or self.other_candidates
        return Habits(writers) if writers else None

    @cached_property
    def cited(self) -> dict[str, list[Habit]]:
        if not (habits := self.habits):
            return {}
        return {"shared": habits.shared(*self.sides), "differing": habits.differing(*self.sides)}

    @property
    def shared_by_chance(self) -> dict[str, int] | None:
        """How many rare habits the case's sides share, and how many different writers' do."""
        trials = self.weight.basis.trials if self.weight.basis else None
        if trials is None or not (habits := self.habits):
            return None
        others = trials[~trials["same"]].drop_duplicates("second")[:CHANCE_TRIALS]
        counts = [len(habits.rare_in_both(a, b, True)) for a, b in others[["a", "b"]].to_numpy()]
        low, high = np.quantile(counts, [0.1, 0.9]).round().astype(int).tolist()
        return {"here": len(habits.rare_in_both(*self.sides)), "low": low, "high": high}

    @cached_property
    def names(self) -> list[list[str]]:
        """Of each side's texts."""
        return [*map(_names, self.sides, self.given)]

    def files(self) -> Iterator[tuple[str, str, int, int]]:
        """Each side's, with the words that it has and those that were compared."""
        for role, side, names, given in zip(SIDES, self.sides, self.names, self.given, strict=True):
            compared = pd.Series([words_in([text]) for text in side], names, dtype=int)
            whole = pd.Series([words_in([text]) for _, text in given], [name for name, _ in given])
            used = compared.groupby(level=0).sum()
            for name, words in whole.groupby(level=0, sort=False).sum().items():
                yield role, str(name), words, used.get(name, 0)

    def concordance(self, habit: Habit, most: int | None = LINES_EACH) -> Iterator[dict[str, str]]:
        for role, side, names in zip(SIDES, self.sides, self.names, strict=True):
            found = occurrences(habit.written, side)
            # From the first use to the last, and so from more than one text.
            for place in np.unique(
                np.linspace(0, len(found) - 1, (most or len(found)) * bool(found)).round()
            ):
                one = found[int(place)]
                line = zip(("before", "habit", "after"), in_context(side, one), strict=True)
                yield {"side": role.lower(), "text": names[one.text], **dict(line)}

    def _marked(self, text: str) -> list[tuple[str, str]]:
        """The whole text in runs, each with its mark: `same`, `different`, `topic` or none."""
        marks = np.full(len(text), "", object)
        common = self.weight.basis.common_words if self.weight.basis else ()
        for item in sorted(self.verdict.evidence, key=lambda item: abs(item["log10_lr"])):
            direction = "same" if item["log10_lr"] > 0 else "different"
            for found in occurrences(item["word"], [text], common):
                marks[found.start : found.end] = "topic" if item["kind"] == "topic" else direction
        runs = groupby(zip(text, marks, strict=True), key=lambda pair: str(pair[1]))
        return [("".join(letter for letter, _ in run), mark) for mark, run in runs]

    def texts(self, side: int) -> tuple[list[tuple[str, list[tuple[str, str]]]], int]:
        """Each after its name and in marked runs, with the number of words that are not shown."""
        shown, room = [], WORDS_SHOWN
        for name, text in zip(self.names[side], self.sides[side], strict=True):
            if room > 0:
                shown.append((name, self._marked(first_words(text, room))))
            room -= words_in([text])
        return shown, max(0, -room)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        items: list[Any] = [
            (item["word"], item["kind"], item["log10_lr"], *item["counts"])
            for item in self.verdict.evidence
        ]
        items += [
            (name, "rest", part, None, None) for name, part in self.verdict.other_evidence.items()
        ]
        habits = [
            (relation, *habit[:2], *habit.uses, *habit.rates, *habit[4:])
            for relation, own in self.cited.items()
            for habit in own
        ]
        lines = [
            line for own in self.cited.values() for h in own for line in self.concordance(h, None)
        ]
        trials = self.weight.basis.trials if self.weight.basis else None
        columns = {
            "evidence": "expression kind log10_lr known_uses questioned_uses",
            "habits": "relation habit kind known_uses questioned_uses known_per_1000 "
            "questioned_per_1000 others_per_1000 share_of_others usual_spelling",
            "concordance": "side text before habit after",
            "trials": "same_author log10_lr",
        }
        tried = (
            []
            if trials is None
            else [*zip(trials["same"], trials["llr"] / np.log(10), strict=True)]
        )
        return {
            name: pd.DataFrame(rows, columns=columns[name].split())
            for name, rows in zip(columns, [items, habits, lines, tried], strict=True)
        }
