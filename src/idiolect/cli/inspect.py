"""`idiolect inspect`."""

from argparse import Namespace
from dataclasses import asdict

from idiolect.cli.automatic import surveyed
from idiolect.cli.inputs import opened
from idiolect.cli.output import aligned, show


def execute(given: Namespace) -> None:
    with opened(given.corpus, given) as source:
        survey = surveyed(source)
    found = {"format": source.corpus.origin["format"], "records": source.funnel.rows[0]["texts"]}
    result = found | asdict(survey) | {"dropped": source.dropped, "remarks": source.remarks}
    dates = f"{survey.dated:,}, from {survey.first} to {survey.last}" if survey.dated else "none"
    rows = [
        ("format", "; ".join([source.corpus.origin["format"], *source.remarks])),
        ("records", f"{found['records']:,}"),
        *((f"  dropped: {step}", f"{count:,}") for step, count in source.dropped.items()),
        ("texts", f"{survey.texts:,}, with a median of {survey.median_words:,} words"),
        ("authors", f"{survey.authors:,}, such as {', '.join(survey.some_authors)}"),
        ("domains", f"{survey.domains:,}"),
        ("dated texts", dates),
        ("language", "English" if survey.english else "not English"),
        *((f"attribute {name}", unfit or "usable") for name, unfit in survey.attributes.items()),
    ]
    show(result, aligned(rows), given.json)
