"""`idiolect changes`: where the author of each document changes."""

import logging
from argparse import Namespace
from collections.abc import Iterator, Mapping

from idiolect.api import Model
from idiolect.cli.arguments import reading_options
from idiolect.cli.output import aligned, show
from idiolect.config.checks import existing
from idiolect.corpus.texts import read_texts
from idiolect.files import files_under
from idiolect.forensic.changes import Changes, paragraphs_of
from idiolect.progress import progress

log = logging.getLogger(__name__)

OPENING = 50  # characters of the paragraph after a boundary


def _lines(documents: Mapping[str, Changes]) -> Iterator[str]:
    for name, found in documents.items():
        weighed = found.probabilities is not None
        claim = "no change is claimed, which does not show that it has one writer"
        if any(found.changes):
            claim = f"changes of author: {sum(found.changes)}"
        yield f"{name}: {len(found.paragraphs)} paragraphs; {claim}"
        rows = [
            (
                n,
                f"{value:.2f}",
                f"writer {found.writers[n]}" * change,
                " ".join(text[:OPENING].split()),
            )
            for n, (value, change, text) in enumerate(
                zip(
                    found.probabilities or found.scores,
                    found.changes,
                    found.paragraphs[1:],
                    strict=True,
                ),
                1,
            )
        ]
        heading = "after", "probability" if weighed else "score", "change to", "next paragraph"
        yield from aligned([heading, *rows]) if rows else []
        yield from (f"  Warning: {warning}" for warning in found.warnings)


def execute(given: Namespace) -> None:
    paths = [
        file for path in given.documents for file in files_under(existing(str(path), "DOCUMENT"))
    ]
    texts = {str(path): "\n\n".join(read_texts([path], given.encoding)) for path in paths}
    model, documents = Model(given.model), {}
    finder = model.change_finder(given.reference, **reading_options(given))
    with progress("Finding changes", "documents", len(texts)) as counter:
        for name, text in texts.items():
            documents[name] = model.changes(paragraphs_of(text), finder)
            counter.update()
    if given.report:
        from idiolect.report.changes import changes_page  # matplotlib is slow to import
        from idiolect.report.pages import write_page

        write_page(changes_page(documents), given.report)
        log.info("The report is in %s", given.report)
    keys = "changes", "probabilities", "scores", "writers", "threshold", "warnings"
    results = [
        {"document": name} | {key: getattr(found, key) for key in keys}
        for name, found in documents.items()
    ]
    show(results, _lines(documents), given.json)
