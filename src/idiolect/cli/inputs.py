"""Opening the corpus and the texts that a command was given."""

import logging
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from idiolect import machine
from idiolect.cli.arguments import FIELDS
from idiolect.cli.output import printable
from idiolect.config.checks import existing, plain
from idiolect.corpus.archives import Members
from idiolect.corpus.cleaning import clean_corpus
from idiolect.corpus.database import Limits
from idiolect.corpus.formats import folders
from idiolect.corpus.formats.detection import detect_format
from idiolect.corpus.funnel import Funnel
from idiolect.corpus.reading import frames_from, read_records
from idiolect.corpus.records import conform
from idiolect.errors import IdiolectError
from idiolect.workflow.installation import built_in_studies, planned
from idiolect.workflow.plan import Corpus

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Opened:
    name: str  # of the corpus, and of its study
    config: dict[str, Any]  # a study that reads it
    corpus: Corpus
    records: Path  # in a scratch folder, as is the next
    cleaned: Path
    funnel: Funnel
    remarks: list[str]

    @property
    def dropped(self) -> dict[str, int]:
        return {
            row["step"]: row["texts_dropped"] for row in self.funnel.rows if row["texts_dropped"]
        }


def _entry(path: Path, given: Namespace) -> dict[str, Any]:
    named = {field: getattr(given, f"{field}_column") for field in FIELDS}
    columns = {field: None if name == "none" else name for field, name in named.items() if name}
    source_format, priced = given.format or "table", False
    if not given.format and not columns:
        source_format, priced = detect_format(Members([path]))
    entry = {"format": source_format, "source": str(path), "prices": priced and str(path)}
    entry |= {"columns": columns, "encoding": given.encoding, "date_order": given.date_order}
    return {key: value for key, value in entry.items() if value}


@contextmanager
def opened(location: Path, given: Namespace) -> Iterator[Opened]:
    """Read and cleaned exactly as a study would."""
    path = existing(str(location), "CORPUS").resolve()
    name = plain(path.name.partition(".")[0]).lstrip("_-") or "corpus"
    name += "-corpus" * (name in built_in_studies())
    # Seeds come from a fixed name, so that renaming the file changes no result.
    config = {"study": name, "corpora": {name: _entry(path, given) | {"seed_name": "corpus"}}}
    corpus = planned(config).corpora[name]
    with TemporaryDirectory(prefix="idiolect-") as scratch:
        records, cleaned = Path(scratch, "records.parquet"), Path(scratch, "cleaned.parquet")
        source_format = corpus.origin["format"]
        remarks = read_records([path], records, source_format, **corpus.reader_options)
        limits = Limits(machine.cores())
        funnel = clean_corpus([records], cleaned, source_format, corpus.cleaning, limits)
        result = Opened(name, config, corpus, records, cleaned, funnel, remarks)
        if dropped := ", ".join(f"{count:,} {step}" for step, count in result.dropped.items()):
            log.info("Dropped: %s", dropped)
        yield result


def read_texts(paths: Sequence[Path], encoding: str | None) -> list[str]:
    """Text files, documents, mail, or folders of either. Of mail, only what its sender wrote."""
    members = Members([existing(str(path), "the text") for path in paths])
    frames = frames_from(members, lambda files: folders.read(files, encoding))
    texts = [text for frame in frames for text in folders.clean(conform(frame)) if text]
    if members.passed_over and not texts:
        raise IdiolectError(
            f"{members.first_passed_over()}, is not plain text or a document that can be read. "
            "Save it as a .txt or .docx file."
        )
    for remark in members.remarks:
        log.warning("Warning: %s", printable(remark))
    return texts
