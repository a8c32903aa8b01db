"""`idiolect explore`: a first look at a corpus, as one page."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from idiolect.cli.arguments import reading_options
from idiolect.cli.output import aligned, show
from idiolect.exploration import wording
from idiolect.exploration.api import checked_settings, explore
from idiolect.exploration.folder import SUMMARY, require_usable
from idiolect.files import read_json
from idiolect.inputs import named_texts

PASSED_ON = ("colour_by", "zeta", "work_column", "sample_words", "max_documents")


def _lines(summary: dict[str, Any]) -> Iterator[str]:
    yield from wording.account(summary)
    yield from wording.accuracy(summary)
    yield f"The dendrogram: {wording.figure_notes(summary)['dendrogram']}."
    asked = summary["questioned"]
    if rows := [(t["questioned"], t["author"] or "undecided", t["runner_up"] or "") for t in asked]:
        yield from aligned([("questioned", "likeliest", "next"), *rows])
    yield from (f"Warning: {caution}" for caution in wording.cautions(summary))
    yield f"The page is {summary['page']}"


def execute(given: Namespace) -> None:
    require_usable(given.output)
    settings = dict(given.set)
    checked_settings(given.method, settings)  # or `--set zeta=1` would pass for a parameter
    questioned = {
        name: texts
        for path in given.questioned
        for name, texts in named_texts(path, given.encoding).items()
    }
    options = {name: getattr(given, name) for name in PASSED_ON} | reading_options(given)
    found = explore(given.corpus, questioned, given.method, **options, **settings)
    page = found.save(given.output)
    summary = read_json(page.with_name(SUMMARY)) | {"page": str(page)}
    show(summary, _lines(summary), given.json)
