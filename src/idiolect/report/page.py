"""The report: one page that needs no other file, drawn from the tables and the figures."""

import base64
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, StrictUndefined

from idiolect.corpus.funnel import MISSING_PARTS
from idiolect.files import read_json
from idiolect.report.claims import Absent, Claim, Lacking, Test, verdict
from idiolect.report.tables import read_table
from idiolect.report.typesetting import Presentation, lay_out


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:,.1f} min"


def provenance(logs: Path) -> dict[str, Any]:
    stages: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for path in sorted(logs.glob("*/*.json"), key=lambda path: path.stat().st_mtime):
        stages[path.parent.name].append(read_json(path) | {"job": path.stem})
    jobs = [job for records in stages.values() for job in records]
    versions = {pair for job in jobs for pair in job["versions"].items()}
    return {
        "stages": [
            [
                stage,
                str(len(records)),
                _duration(sum(job["seconds"] for job in records)),
                f"{max(job['peak_mb'] for job in records):,}",
            ]
            for stage, records in stages.items()
        ],
        "hardware": sorted({job["hardware"] for job in jobs}),
        "paths": sorted(
            [job["job"], stage, job["computed"], job.get("layers", "")]
            for stage, records in stages.items()
            for job in records
            if "computed" in job
        ),
        "versions": [" ".join(pair) for pair in sorted(versions)],
        "inputs": sorted({pair for job in jobs for pair in job.get("inputs", {}).items()}),
        "seeds": sorted([job["job"], str(job["seed"])] for job in jobs if "seed" in job),
    }


TEMPLATE = Path(__file__).with_name("page.html")
CAVEATS = ("simulated", "shrunken")


@dataclass(frozen=True)
class Finding:
    verdict: str
    tests: list[Test]
    remarks: list[str]  # why it was not run, or what the reader must know of its data and model

    @property
    def qualified(self) -> bool:
        return any(remark.startswith(CAVEATS) for remark in self.remarks)

    @property
    def rows(self) -> list[list[str]]:
        return [[test.label, str(test.estimate), test.needs] for test in self.tests]


def decide(claim: Claim, table: pd.DataFrame | None, corpus: str) -> Finding:
    rows = [] if table is None else table[table["corpus"] == corpus].to_dict("records")
    rows = [row for row in rows if row.get("attribute", "") == claim.about]
    try:
        results = list(claim.tests(rows)) if rows else []
    except Absent:
        results = []
    found = [result for result in results if not isinstance(result, Lacking)]
    lacking = [result.what for result in results if isinstance(result, Lacking)]
    if not any(test.counts and not test.precondition for test, _ in found):
        reasons = [row["note"].partition("not run: ")[2] for row in rows]
        return Finding(
            verdict([]), [], [next(filter(None, reasons), "the study has no rows for it")]
        )
    notes = [note for _, row in found for note in row["note"].split("; ")]
    remarks = [note for note in notes if note.startswith(CAVEATS)]
    remarks += [
        f"{int(row['train_pairs']):,} training pairs"
        for _, row in found[:1]
        if row.get("train_pairs")
    ]
    remarks += [f"it cannot be supported without {', '.join(lacking)}"] if lacking else []
    tests = [test for test, _ in found]
    return Finding(verdict(tests, complete=not lacking), tests, list(dict.fromkeys(remarks)))


def _scale(tables: Mapping[str, pd.DataFrame]) -> list[list[str]]:
    pairs = tables["pairs"].astype(dict.fromkeys(["authors", "texts", "pairs"], int))
    return [
        [
            f"{corpus} (simulated data)" if "simulated" in splits["note"].iloc[0] else str(corpus),
            f"{splits['texts'].sum():,}",
            *(" / ".join(f"{count:,}" for count in splits[name]) for name in ("authors", "pairs")),
        ]
        for corpus, splits in pairs.groupby("corpus", sort=False)
    ]


def _missing_parts(funnel: pd.DataFrame | None) -> list[dict[str, str]]:
    rows = [] if funnel is None else funnel.to_dict("records")
    return [row for row in rows if row["step"].startswith(MISSING_PARTS)]


def write_report(
    tables: Mapping[Path, Presentation],
    figures: Mapping[Path, str],
    claims: Sequence[Claim],
    logs: Path,
    run: Mapping[str, Any],
    output: Path,
) -> None:
    """`figures` gives each picture's caption."""
    read = {path.stem: read_table(path) for path in tables}
    data_tables = [path.stem for path, shown in tables.items() if shown.about_data]
    corpora, pictures = list(read["pairs"]["corpus"].unique()), dict[str, list[Any]]()
    for path in figures:
        picture = path.parent.name, base64.b64encode(path.read_bytes()).decode()
        pictures.setdefault(path.stem, []).append(picture)
    findings = [
        (claim, {corpus: decide(claim, read.get(claim.tables[0]), corpus) for corpus in corpora})
        for claim in claims
    ]
    # A table or a figure is shown once, under the first claim that rests on it.
    homes = {
        name: number for number, claim in [*enumerate(claims, 1)][::-1] for name in claim.tables
    }
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.from_string(TEMPLATE.read_text("utf-8")).render(
        run=run,
        corpora=corpora,
        scale=_scale(read),
        missing=_missing_parts(read.get("funnel")),
        findings=findings,
        homes=homes,
        layouts={path.stem: lay_out(read[path.stem], shown) for path, shown in tables.items()},
        data_tables=data_tables,
        other_tables=[name for name in read if name not in (*homes, *data_tables)],
        pictures=pictures,
        other_pictures=[name for name in pictures if all(name not in c.figures for c in claims)],
        figure_captions={path.stem: caption for path, caption in figures.items()},
        **provenance(logs),
    )
    output.write_text(page, "utf-8")
