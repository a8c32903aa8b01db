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
from idiolect.report.findings import Bar, Chart
from idiolect.report.stand_ins import why_stand_in

NO_ROWS = "the study has no rows for it"


def caveats(rows: Rows) -> list[str]:
    """What a reader must know of the data and the models behind some rows."""
    found: dict[str, dict[str, None]] = {}
    for row in rows:
        for note in row["note"].split("; "):
            if note.startswith(("simulated", "shrunken", "cross-validated")):
                model = "" if note.startswith("simulated") else row.get("model", "")
                found.setdefault(in_plain_words(note), {})[model] = None
    return [f"{', '.join(models)} {note}".strip() for note, models in found.items()]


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
        """What decides, and then what has to hold before it can."""
        titles = {
            False: "Shaded: where the claim needs each",
            True: "First, the model has to learn",
        }
        groups = {
            title: [test for test in self.tests if test.precondition == first]
            for first, title in titles.items()
        }
        return [
            Chart(
                title,
                [
                    Bar(t.label, t.estimate, (t.above, t.below) if t.counts else None, not t.counts)
                    for t in tests
                ],
                form="{:.3f}",
            )
            for title, tests in groups.items()
            if tests
        ]


def decide(
    claim: Claim,
    of_corpus: Rows,
    about: str | None = None,
    table_1: Sequence[dict[str, str]] = (),
    other_models: Collection[str] = (),
) -> Decision:
    """Unless a rule has a precondition of its own, its model has to beat chance in `table_1`.

    `other_models` names those of the study that are not the paper's.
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
    model = first.get("model") or first.get("method", "")
    remarks = [f"model: {model}"] if model else []
    if int(first.get("train_pairs") or 0):
        remarks.append(f"{int(first['train_pairs']):,} training pairs")
    seeds = int(first.get("seeds") or 1)
    remarks.append(f"{seeds} seeds" if seeds > 1 else "one seed")
    remarks += [note for note in caveats([first | {"model": ""}]) if note.startswith("cross")]
    remarks += [headline.remark] if headline.remark else []
    remarks += [f"it cannot be supported without {', '.join(lacking)}"] if lacking else []
    if not any(test.precondition for test in tests):
        own = [row for row in table_1 if row["model"] == first.get("model") and was_run(row)]
        tests += [has_learnt(row, row["model"])[0] for row in own]
    outcome = verdict(tests, complete=not lacking)
    if stand_in := why_stand_in(claim.paper, behind, other_models):
        outcome = {SUPPORTED: HOLDS, CONTRADICTED: FAILS}.get(outcome, outcome)
    return Decision(outcome, tests, remarks, stand_in, model, headline.values)
