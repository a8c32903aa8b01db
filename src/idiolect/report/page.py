"""The report: one page that needs no other file, drawn from the tables and the figures."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from idiolect.files import read_json
from idiolect.report.contents import Contents
from idiolect.report.findings import GROUPS
from idiolect.report.overview import claim_rows, claims_by_corpus
from idiolect.report.tables import write_table
from idiolect.report.typesetting import as_markdown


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


def write_report(contents: Contents, logs: Path, run: Mapping[str, Any], output: Path) -> None:
    claims = [claim for claim, decisions in contents.tested if decisions]
    # A table is shown once, under the first claim that rests on it.
    homes = {name: claim for claim in claims[::-1] for name in claim.tables}
    data_tables = [path.stem for path, shown in contents.presentations.items() if shown.about_data]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.from_string(TEMPLATE.read_text("utf-8")).render(
        run=run,
        study=contents,
        wide=GROUPS,
        homes=homes,
        data_tables=data_tables,
        other_tables=[name for name in contents.layouts if name not in (*homes, *data_tables)],
        other_pictures=[
            name for name in contents.pictures if all(name not in c.figures for c in claims)
        ],
        **provenance(logs),
    )
    output.write_text(page, "utf-8")


def write_claims(contents: Contents, rows: Path, by_corpus: Path) -> None:
    write_table(claim_rows(contents.overview), rows)
    table = claims_by_corpus(contents.overview, contents.corpora)
    by_corpus.write_text(as_markdown(table), "utf-8")
