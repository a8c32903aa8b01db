"""Applying a claim's rule to one corpus's rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from idiolect.evaluation.rows import in_plain_words
from idiolect.report.claims import (
    CONTRADICTED,
    FAILS,
    HOLDS,
    NOT_RUN,
    SUPPORTED,
    Absent,
    Claim,
    Headline,
    Lacking,
    Rows,
    Test,
    Untestable,
    has_learnt,
    verdict,
    was_run,
)
from idiolect.report.findings import Bar, Chart, listed, model_of
from idiolect.report.stand_ins import why_stand_in

NO_ROWS = "the study has no rows for it"
IN_FOLDS = " here, and so tested on more authors than in the comparison of all models."


def caveats(rows: Sequence[dict[str, str]]) -> list[str]:
    """What a reader must know of the data and the models behind some rows, in whole sentences."""
    models_by_note: dict[str, dict[str, None]] = {}
    for row in rows:
        for note in row["note"].split("; "):
            if note.startswith(("shrunken", "cross-validated")):
                name = f"“{model_of(row)}”" if model_of(row) else "The model"
                models_by_note.setdefault(in_plain_words(note), {})[name] = None
    simulated = any("simulated data" in row["note"] for row in rows)
    return ["The data are simulated."] * simulated + [
        f"{listed([*models])} {'are' if len(models) > 1 else 'is'} {note}"
        + (IN_FOLDS if "folds" in note else ".")
        for note, models in models_by_note.items()
    ]


def why_not_run(row: dict[str, str]) -> str:
    return row["note"].partition("not run: ")[2]


@dataclass(frozen=True)
class Decision:
    verdict: str
    tests: list[Test]
    remarks: list[str]  # why it was not run, or what the reader must know of its data and model
    stand_in: Sequence[str] = ()  # why its data or model only stand in for the paper's
    model: str = ""
    headline: Sequence[float] = ()

    @property
    def charts(self) -> list[Chart]:
        """One of the tests that decide the claim, and one of its preconditions."""
        charts = [
            Chart("", self._bars(precondition=False), form="{:.3f}"),
            Chart(
                "A precondition: the model has to do better than guessing",
                self._bars(precondition=True),
                form="{:.3f}",
                needed_means="the claim is judged only if the interval lies wholly in this range",
            ),
        ]
        return [chart for chart in charts if chart.bars]

    def _bars(self, precondition: bool) -> list[Bar]:
        return [
            Bar(t.label, t.estimate, (t.above, t.below) if t.counts else None, not t.counts)
            for t in self.tests
            if t.precondition == precondition
        ]


def decide(
    claim: Claim,
    of_corpus: Rows,
    about: str | None = None,
    table_1: Sequence[dict[str, str]] = (),
    other_models: Collection[str] = (),
) -> Decision:
    """The verdict on a claim, from one corpus's rows of its table.

    Unless the claim has a precondition of its own, its model has to beat chance in `table_1`.
    `other_models` names the study's models that are not the paper's.
    """
    about = claim.about if about is None else about
    rows = [row for row in of_corpus if row.get("attribute", "") == about]
    try:
        results = list(claim.tests(rows)) if rows else []
    except Absent:
        results = []
    except Untestable as reason:
        return Decision(NOT_RUN, [], [str(reason)])
    found = [result for result in results if isinstance(result, tuple)]
    lacking = [result.what for result in results if isinstance(result, Lacking)]
    headline = next((result for result in results if isinstance(result, Headline)), Headline(()))
    tests = [result[0] for result in found]
    if not any(test.counts and not test.precondition for test in tests):
        return Decision(NOT_RUN, [], [next(filter(None, map(why_not_run, rows)), NO_ROWS)])
    behind = [row for result in found if result[0].counts for row in result[1:]]
    first = behind[0]
    model = model_of(first)
    remarks = [f"model: {model}"] if model else []
    if int(first.get("train_pairs") or 0):
        remarks.append(f"{int(first['train_pairs']):,} training pairs")
    seeds = int(first.get("seeds") or 1)
    remarks.append(f"mean of {seeds} runs" if seeds > 1 else "a single run")
    remarks += [note for note in first["note"].split("; ") if note.startswith("cross-validated")]
    remarks += [headline.remark] if headline.remark else []
    remarks += [f"the claim cannot be supported without {listed(lacking)}"] if lacking else []
    if not any(test.precondition for test in tests):
        own = [row for row in table_1 if row["model"] == first.get("model") and was_run(row)]
        tests += [has_learnt(row, row["model"])[0] for row in own]
    outcome = verdict(tests, complete=not lacking)
    if stand_in := why_stand_in(claim.paper, behind, other_models):
        outcome = {SUPPORTED: HOLDS, CONTRADICTED: FAILS}.get(outcome, outcome)
    return Decision(outcome, tests, remarks, stand_in, model, headline.values)
