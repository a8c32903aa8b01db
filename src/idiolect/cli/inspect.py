"""`idiolect inspect`."""

from argparse import Namespace
from dataclasses import asdict

from idiolect.cli.automatic import surveyed
from idiolect.cli.inputs import opened
from idiolect.cli.output import aligned, show


def execute(given: Namespace) -> None:
    with opened(given.corpus, given) as own:
        survey = surveyed(own)
    found = {"format": own.corpus.origin["format"], "records": own.funnel.rows[0]["texts"]}
    result = found | asdict(survey) | {"dropped": own.dropped, "remarks": own.remarks}
    dates = f"{survey.dated:,}, from {survey.first} to {survey.last}" if survey.dated else "none"
    rows = [
        ("format", "; ".join([own.corpus.origin["format"], *own.remarks])),
        ("records", f"{found['records']:,}"),
        *((f"  dropped: {step}", f"{count:,}") for step, count in own.dropped.items()),
        ("texts", f"{survey.texts:,}, with a median of {survey.median_words:,} words"),
        ("authors", f"{survey.authors:,}, such as {', '.join(survey.some_authors)}"),
        ("domains", f"{survey.domains:,}"),
        ("dated texts", dates),
        ("language", "English" if survey.english else "not English"),
        *((f"attribute {name}", unfit or "usable") for name, unfit in survey.attributes.items()),
    ]
    show(result, aligned(rows), given.json)
