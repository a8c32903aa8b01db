"""Small file helpers."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from idiolect.errors import IdiolectError


def keep_permissions(old: Path, new: Path) -> None:
    """For a file that is about to replace another, if that exists."""
    if old.exists():
        shutil.copymode(old, new)


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a path to write to; it takes the final name only once it is whole."""
    if path.is_dir():
        raise IdiolectError(f"{path} is a folder. Name a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    try:
        if path.exists():  # it may be private, and then so is its replacement from the start
            partial.touch(0o600)
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        keep_permissions(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def is_writable(folder: Path) -> bool:
    """Makes the folder if it can."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest_of(value: object) -> str:
    """A short, stable name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def truth_files(pairs: Path) -> list[Path]:
    """Where the answers to PAN's file of pairs may lie."""
    return [pairs.with_stem(f"{pairs.stem}-truth"), pairs.with_name("truth.jsonl")]


def files_under(path: Path) -> list[Path]:
    """A file itself, or a folder's files in a fixed order, less the hidden ones."""
    if not path.is_dir():
        return [path]
    found: list[Path] = []
    for folder, subfolders, names in os.walk(path, followlinks=True):
        # Maildir keeps its sub-mailboxes in hidden folders.
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith(".") or Path(folder, name, "cur").is_dir()
        ]
        found += [Path(folder, name) for name in names if not name.startswith(".")]
    return sorted(found)


def write_json(path: Path, value: object) -> None:
    with atomically(path) as partial:
        partial.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))


def require_web_page(report: Path) -> None:
    if report.suffix.lower() not in (".html", ".htm"):
        raise IdiolectError(f"The report is a web page: name {report} *.html.")


def require_apart(output: Path, read: Iterable[Path]) -> None:
    """A new file in a folder of texts would be read as one of them by the next command."""
    for source in filter(Path.exists, read):
        # A file may have other names, through links.
        if output.is_file() and any(
            file.exists() and file.samefile(output) for file in files_under(source)
        ):
            raise IdiolectError(f"{output} is read by this command. Choose another file.")
        if output.resolve().is_relative_to(source.resolve()):
            raise IdiolectError(
                f"{output} lies in {source}, which this command reads. Write outside it."
            )
