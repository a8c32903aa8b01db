"""Writing a small source, and reading it as `idiolect inspect` does."""

import io
import json
import zipfile
from dataclasses import dataclass

import polars as pl

from idiolect.cli.arguments import parse
from idiolect.workflow.opening import opened


@dataclass(frozen=True)
class Read:
    format: str
    corpus: pl.DataFrame
    dropped: dict
    changed: int
    remarks: list

    @property
    def texts(self):
        return self.rows("author", "text")

    def rows(self, *columns):
        return self.corpus.select(columns).rows()


def as_bytes(content):
    """Text is written as UTF-8, and any other value as JSON."""
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content, indent=1)).encode()


def json_lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def zipped(files):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return saved.getvalue()


def write_source(folder, files):
    """Returns the one file, or else the folder that holds them all."""
    for name, content in files.items():
        (path := folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
    return path if len(files) == 1 and "/" not in name else folder / "source"


def read(folder, files, *flags):
    with opened(write_source(folder, files), vars(parse(["inspect", "x", *flags]))) as source:
        corpus, found = pl.read_parquet(source.cleaned), source.corpus.origin["format"]
    return Read(found, corpus, source.dropped, source.funnel.changed, source.remarks)
