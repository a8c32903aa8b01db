"""`idiolect inspect`."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict

from idiolect.cli.automatic import surveyed
from idiolect.cli.output import aligned, show
from idiolect.corpus.preview import Example, author_warnings, examples, export_texts
from idiolect.errors import IdiolectError
from idiolect.workflow.opening import opened


def _shown(texts: list[Example]) -> Iterator[str]:
    for text in texts:
        after = "(the same)" if text.after == text.before else text.after
        yield from ("", f"A text by {text.author}")
        yield from aligned([("before cleaning", text.before), ("after", after)])


def execute(given: Namespace) -> None:
    if given.export and given.export.suffix.lower() != ".csv":
        raise IdiolectError(f"The texts are written as CSV: name {given.export} *.csv.")
    with opened(given.corpus, vars(given)) as source:
        survey, warnings = surveyed(source), author_warnings(source.cleaned)
        texts = examples(source.records, source.cleaned)
        if given.export:
            export_texts(source.cleaned, given.export)
    source_format, changed = source.corpus.origin["format"], source.funnel.changed
    found = {"format": source_format, "records": source.funnel.rows[0]["texts"]}
    result = found | asdict(survey) | {"dropped": source.dropped, "remarks": source.remarks}
    result |= {"changed": changed, "examples": [*map(asdict, texts)], "warnings": warnings}
    dates = f"{survey.dated:,}, from {survey.first} to {survey.last}" if survey.dated else "none"
    rows = [
        ("format", "; ".join([source_format, *source.remarks])),
        ("records", f"{found['records']:,}"),
        *((f"  dropped: {step}", f"{count:,}") for step, count in source.dropped.items()),
        ("  changed by cleaning", f"{changed:,}"),
        ("texts", f"{survey.texts:,}, with a median of {survey.median_words:,} words"),
        ("authors", f"{survey.authors:,}, such as {', '.join(survey.some_authors)}"),
        ("domains", f"{survey.domains:,}"),
        ("dated texts", dates),
        ("language", "English" if survey.english else "not English"),
        *((f"attribute {name}", unfit or "usable") for name, unfit in survey.attributes.items()),
    ]
    closing = [f"Warning: {warning}" for warning in warnings]
    if given.export:
        result["file"] = str(given.export)
        closing.append(f"Wrote {survey.texts:,} texts to {given.export}")
    show(result, [*aligned(rows), *_shown(texts), *([""] if closing else []), *closing], given.json)
