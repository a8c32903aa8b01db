"""Reading and cleaning one corpus outside a study, exactly as a study would."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from idiolect import machine
from idiolect.config.checks import existing, plain
from idiolect.config.schema import Columns
from idiolect.corpus.archives import Members
from idiolect.corpus.cleaning import clean_corpus
from idiolect.corpus.database import Limits
from idiolect.corpus.formats.detection import detect_format
from idiolect.corpus.funnel import Funnel
from idiolect.corpus.reading import read_records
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


def _entry(path: Path, options: Mapping[str, Any]) -> dict[str, Any]:
    named = {field: options.get(f"{field}_column") for field in Columns.__annotations__}
    columns = {field: None if name == "none" else name for field, name in named.items() if name}
    source_format, priced = options.get("format") or "table", False
    if not options.get("format") and not columns:
        source_format, priced = detect_format(Members([path]))
    entry = {"format": source_format, "source": str(path), "prices": priced and str(path)}
    entry |= {"columns": columns} | {name: options.get(name) for name in ("encoding", "date_order")}
    return {key: value for key, value in entry.items() if value}


@contextmanager
def opened(location: Path, options: Mapping[str, Any]) -> Iterator[Opened]:
    """Read and cleaned exactly as a study would. `options` are named as the flags are."""
    path = existing(str(location), "the corpus").resolve()
    name = plain(path.name.partition(".")[0]).lstrip("_-") or "corpus"
    name += "-corpus" * (name in built_in_studies())
    # Seeds come from a fixed name, so that renaming the file changes no result.
    config = {"study": name, "corpora": {name: _entry(path, options) | {"seed_name": "corpus"}}}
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
