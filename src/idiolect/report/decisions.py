"""Applying a claim's rule to one corpus's rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from idiolect.evaluation.rows import in_plain_words
from idiolect.report.claims import (
    NOT_RUN,
    Absent,
    Claim,
    Lacking,
    Rows,
    Test,
    Untestable,
    has_learnt,
    verdict,
    was_run,
)
from idiolect.report.findings import Bar, Chart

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
    claim: Claim, of_corpus: Rows, about: str | None = None, table_1: Sequence[dict[str, str]] = ()
) -> Decision:
    """Unless a rule has a precondition of its own, its model has to beat chance in `table_1`."""
    about = claim.about if about is None else about
    rows = [row for row in of_corpus if row.get("attribute", "") == about]
    try:
        results = list(claim.tests(rows)) if rows else []
    except Absent:
        results = []
    except Untestable as reason:
        return Decision(NOT_RUN, [], [str(reason)])
    found = [result for result in results if not isinstance(result, Lacking)]
    lacking = [result.what for result in results if isinstance(result, Lacking)]
    if not any(test.counts and not test.precondition for test, _ in found):
        return Decision(NOT_RUN, [], [next(filter(None, map(why_not_run, rows)), NO_ROWS)])
    first = found[0][1]
    remarks = [f"model: {first['model']}"] if first.get("model") else []
    remarks += caveats([row | {"model": ""} for test, row in found if test.counts])
    if int(first.get("train_pairs") or 0):
        remarks.append(f"{int(first['train_pairs']):,} training pairs")
    remarks += [f"it cannot be supported without {', '.join(lacking)}"] if lacking else []
    tests = [test for test, _ in found]
    if not any(test.precondition for test in tests):
        own = [row for row in table_1 if row["model"] == first.get("model") and was_run(row)]
        tests += [has_learnt(row, row["model"])[0] for row in own]
    return Decision(verdict(tests, complete=not lacking), tests, remarks)
