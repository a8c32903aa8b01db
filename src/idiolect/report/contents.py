"""What the report shows of a study's tables and figures, and what it lists as not run."""

import base64
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from idiolect.corpus.funnel import MISSING_PARTS
from idiolect.evaluation.rows import in_plain_words
from idiolect.files import read_json
from idiolect.report.claims import NOT_RUN, Absent, Claim, Rows, Untestable, was_run
from idiolect.report.decisions import (
    NO_ROWS,
    Decision,
    caveats,
    decide,
    why_not_run,
)
from idiolect.report.findings import QUESTIONS, Chart, Finding, Summary, model_of
from idiolect.report.glossary import (
    RECIPES,
    TERMS,
    describe_casework,
    describe_fingerprint,
    describe_model,
)
from idiolect.report.overview import Decisions, tally
from idiolect.report.tables import read_table
from idiolect.report.typesetting import Layout, Presentation, lay_out

FEWEST_ROWS_TO_SHARE = 3  # a column with one value in so many rows is said once, above the table


def condensed(table: pd.DataFrame, shown: Presentation) -> Layout | None:
    """Without rows that were not run or count nothing, and without columns that tell nothing."""
    table = table[~table["note"].str.contains("not run: ")]
    if shown.counts:
        # A row that changes the number of texts, or has a note, says something all the same.
        sizes = table.get("texts", pd.Series("", table.index))
        idle = (table[[*shown.counts]] == "0").all(axis=1) & (sizes == sizes.shift(fill_value=""))
        table = table[~idle | table["note"].str.replace("simulated data", "").astype(bool)]
    if table.empty:
        return None
    table = table.assign(note=table["note"].map(in_plain_words))
    layout = lay_out(table, shown)
    columns = [*zip(*layout.rows, strict=True)]
    constant = [len(table) >= FEWEST_ROWS_TO_SHARE and len(set(cells)) == 1 for cells in columns]
    kept = [n for n, same in enumerate(constant) if not same] or range(len(columns))
    shared = [
        f"{layout.headings[n]}: {cells[0]}."
        for n, cells in enumerate(columns)
        if n not in kept and cells[0] != "0"
    ]
    return replace(
        layout,
        caption=" ".join([layout.caption, *shared]),
        headings=[layout.headings[n] for n in kept],
        numeric=[layout.numeric[n] for n in kept],
        rows=[[row[n] for n in kept] for row in layout.rows],
    )


@dataclass(frozen=True)
class Answer:
    """A finding as the reader gets it, with its models explained."""

    sentence: str
    caveats: list[str]
    chart: Chart | None
    chart_caveats: list[str]  # of the rows that only the chart shows
    chart_models: dict[str, str]  # what those are that first appear in the chart


@dataclass(frozen=True)
class Contents:
    presentations: Mapping[Path, Presentation]  # by each table's CSV
    resamples: Sequence[Path]  # named like their tables
    figures: Mapping[Path, Sequence[str]]  # each picture's table and caption
    claims: Sequence[Claim]
    summaries: Sequence[Summary]
    other_models: Collection[str] = ()  # those that are not the papers'
    descriptions: Mapping[str, str] = field(default_factory=dict)  # of the study's models

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {path.stem: read_table(path) for path in self.presentations}

    @cached_property
    def _rows(self) -> dict[str, Rows]:
        rows = {name: table.to_dict("records") for name, table in self.tables.items()}
        for path in self.resamples:
            for row, resamples in zip(rows[path.stem], read_json(path), strict=False):
                row |= resamples
        return rows

    def rows(self, table: str, corpus: str) -> Rows:
        return [row for row in self._rows.get(table, []) if row["corpus"] == corpus]

    @cached_property
    def corpora(self) -> list[str]:
        return list(self.tables["pairs"]["corpus"].unique())

    def _findings(self, question: str, corpus: str) -> Iterator[Finding]:
        for summary in self.summaries:
            rows = [*filter(was_run, self.rows(summary.table, corpus))]
            if summary.question == question and rows:
                with suppress(Absent, Untestable):
                    yield from summary.findings(rows)

    @cached_property
    def models(self) -> dict[str, str]:
        """What each model in the tables is. Table 4 names its models by their recipe."""
        names = dict.fromkeys(row.get("model", "") for rows in self._rows.values() for row in rows)
        known = {name: describe_model(name, {}) for name in RECIPES} | dict(self.descriptions)
        known |= {f"{name}.casework": describe_casework(name) for name in known}
        return {name: known[name] for name in sorted(names) if name in known}

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        names = dict.fromkeys(row.get("method", "") for rows in self._rows.values() for row in rows)
        return {name: found for name in names if (found := describe_fingerprint(name))}

    @property
    def terms(self) -> dict[str, str]:
        return {term: meaning for term, (table, meaning) in TERMS.items() if table in self.layouts}

    def _answer(self, finding: Finding, unexplained: dict[str, str]) -> Answer:
        """Takes the models that its sentence explains out of `unexplained`. Those of its chart
        stay, since the plain text has no charts."""
        sentence = finding.sentence
        for name in map(model_of, finding.behind):
            if name in unexplained and (quoted := f"“{name}”") in sentence:
                sentence = sentence.replace(quoted, f"{quoted} ({unexplained.pop(name)})", 1)
        charted = [*map(model_of, finding.charted)]
        return Answer(
            sentence,
            caveats(finding.behind),
            finding.chart,
            caveats(finding.charted),
            {name: unexplained[name] for name in charted if name in unexplained},
        )

    @cached_property
    def findings(self) -> dict[str, dict[str, list[Answer]]]:
        """By corpus and question. A corpus with no row in Table 1 is there only as a control."""
        questions = dict.fromkeys([*QUESTIONS, *(summary.question for summary in self.summaries)])
        unexplained = self.models | self.fingerprints
        return {
            corpus: {
                question: [self._answer(finding, unexplained) for finding in found]
                for question in questions
                if (found := [*self._findings(question, corpus)])
            }
            for corpus in self.corpora
            if self.rows("verification", corpus)
        }

    @cached_property
    def decisions(self) -> list[tuple[Claim, dict[str, Decision]]]:
        """Each claim on each corpus, and on each corpus's control."""
        found = []
        for claim in self.claims:
            by_corpus = {}
            for corpus in self.corpora:
                rows = self.rows(claim.tables[0], corpus)
                table_1 = self.rows("verification", corpus)
                by_corpus[corpus] = decide(claim, rows, None, table_1, self.other_models)
                if claim.control:
                    control = decide(claim, rows, claim.control, (), self.other_models)
                    by_corpus[f"{corpus}, shuffled copy"] = control
            found.append((claim, by_corpus))
        return found

    @cached_property
    def tested(self) -> list[tuple[Claim, dict[str, Decision]]]:
        """Every claim, with its decisions on the corpora where it ran. There may be none."""
        return [
            (claim, {name: d for name, d in by_corpus.items() if d.verdict != NOT_RUN})
            for claim, by_corpus in self.decisions
        ]

    @property
    def untested(self) -> Iterator[tuple[Claim, list[str]]]:
        """The claims that ran on no corpus, each with its reasons."""
        for claim, by_corpus in self.decisions:
            if all(decision.verdict == NOT_RUN for decision in by_corpus.values()):
                reasons = dict.fromkeys(decision.remarks[0] for decision in by_corpus.values())
                yield claim, [reason for reason in reasons if reason != NO_ROWS]

    @property
    def rows_not_run(self) -> dict[str, dict[str, dict[str, None]]]:
        """The tables that lack rows, by corpus and reason."""
        found: dict[str, dict[str, dict[str, None]]] = {}
        for table, rows in self._rows.items():
            for row in rows:
                if reason := why_not_run(row):
                    found.setdefault(row["corpus"], {}).setdefault(reason, {})[table] = None
        return found

    @property
    def missing_parts(self) -> Rows:
        return [row for row in self._rows.get("funnel", []) if MISSING_PARTS in row["step"]]

    @property
    def sizes(self) -> Iterator[str]:
        for corpus in self.corpora:
            rows = self.rows("pairs", corpus)
            texts, authors = (sum(int(row[key]) for row in rows) for key in ("texts", "authors"))
            simulated = " (simulated data)" * ("simulated" in rows[0]["note"])
            yield f"{corpus}{simulated}: {texts:,} texts by {authors:,} authors"

    @cached_property
    def layouts(self) -> dict[str, Layout]:
        return {
            path.stem: layout
            for path, shown in self.presentations.items()
            if (layout := condensed(self.tables[path.stem], shown))
        }

    @cached_property
    def pictures(self) -> dict[str, list[tuple[str, str, str]]]:
        """By name: the corpus, the caption and the data of each that has something to draw."""
        found: dict[str, list[tuple[str, str, str]]] = {}
        folder = next(iter(self.presentations)).parent
        for path, (table, caption) in self.figures.items():
            rows, corpus = read_table(folder / f"{table}.csv"), path.parent.name
            if not rows["note"][rows["corpus"] == corpus].str.contains("not run: ").all():
                data = base64.b64encode(path.read_bytes()).decode()
                found.setdefault(path.stem, []).append((corpus, caption, data))
        return found

    @cached_property
    def overview(self) -> Decisions:
        """Without the controls, which no verdict on a paper may rest on."""
        return [
            (claim, {corpus: found[corpus] for corpus in self.corpora})
            for claim, found in self.decisions
        ]

    @property
    def tally(self) -> str:
        return tally(self.overview)

    def as_text(self) -> str:
        lines = []
        for corpus, questions in self.findings.items():
            lines += [f"{corpus}:"] * (len(self.findings) > 1)
            answers = (answer for found in questions.values() for answer in found)
            lines += [" ".join(["-", answer.sentence, *answer.caveats]) for answer in answers]
        return "\n".join([*lines, self.tally, ""])
