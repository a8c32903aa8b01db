"""`idiolect explore`: a first look at a corpus, as one page."""

import logging
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from idiolect.api import Model
from idiolect.cli.output import aligned, show
from idiolect.config.checks import existing
from idiolect.errors import IdiolectError, printable
from idiolect.exploration import wording
from idiolect.exploration.analysis import explore
from idiolect.exploration.collection import collect
from idiolect.exploration.folder import PAGE, require_usable, write_folder
from idiolect.files import files_under
from idiolect.forensic.attribution import Candidates
from idiolect.frames import read_frame
from idiolect.workflow.opening import opened, read_texts

log = logging.getLogger(__name__)


def _check(given: Namespace) -> None:
    if given.max_documents < 2:
        raise IdiolectError("--max-documents should be at least 2.")
    require_usable(given.output)


def _questioned_files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        if not (files := files_under(existing(str(path), "--questioned"))):
            raise IdiolectError(f"{path} holds no text.")
        yield from files


def _lines(summary: dict[str, Any]) -> Iterator[str]:
    yield from wording.account(summary)
    yield from wording.accuracy(summary)
    asked = summary["questioned"]
    if rows := [(t["questioned"], t["author"] or "undecided", t["runner_up"] or "") for t in asked]:
        yield from aligned([("questioned", "likeliest", "next"), *rows])
    yield from (f"Warning: {caution}" for caution in wording.cautions(summary))
    yield f"The page is {summary['page']}"


def execute(given: Namespace) -> None:
    _check(given)
    model = Model(given.method, **dict(given.set))
    questioned = {
        printable(str(path)): model.as_side(read_texts([path], given.encoding), str(path))
        for path in _questioned_files(given.questioned)
    }
    with opened(given.corpus, vars(given)) as corpus:
        corpus.funnel.require_authors(2, "to explore")
        texts = read_frame(corpus.cleaned)
    collection = collect(texts, questioned, model.prepared, given.sample_words, given.max_documents)
    del texts
    pa.default_memory_pool().release_unused()  # the method needs it, and does not use Arrow
    log.info("Comparing %s", wording.counted(len(collection.documents), "document"))
    found = explore(collection, Candidates(model.method, collection.known))
    name = printable(given.corpus.resolve().name)
    source = {"name": name, "dropped": corpus.dropped, "remarks": corpus.remarks}
    summary = {"method": printable(given.method), **found.summary}
    summary["corpus"] = source | found.summary["corpus"]
    summary = write_folder(replace(found, summary=summary), given.output)
    summary["page"] = str(given.output / PAGE)
    show(summary, _lines(summary), given.json)
