"""Of a download, without the network: where it is filed, its record, and why it failed."""

from datetime import UTC, datetime
from pathlib import Path

from idiolect.errors import IdiolectError
from idiolect.files import read_json, sha256_of, write_json


def group_of(name: str, groups_file: Path) -> str:
    """ConvoKit files each subreddit under the range of names that brackets it."""
    for line in groups_file.read_text("utf-8-sig", errors="replace").split():
        first, separator, last = line.partition("~-~")
        if separator and first <= name <= last:
            return line
    raise IdiolectError(f"No line of {groups_file} brackets '{name}'. Names are case-sensitive.")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _record_of(target: Path) -> Path:
    return target.with_name(f"{target.name}.record.json")


def mark_missing(target: Path, location: str, reason: str) -> None:
    """An empty file takes the download's place, so that the jobs after it can run."""
    write_json(_record_of(target), {"location": location, "missing": reason, "tried": now()})
    target.write_bytes(b"")


def why_missing(target: Path) -> str | None:
    marked = _record_of(target).exists() and not target.stat().st_size
    return read_json(_record_of(target)).get("missing") if marked else None


def accept(partial: Path, target: Path, location: str, sha256: str | None) -> None:
    actual = sha256_of(partial)
    if sha256 and actual != sha256:
        partial.unlink()
        raise IdiolectError(
            f"{location} has SHA-256 {actual}, not the expected {sha256}. The file was discarded; "
            "if the source has really changed, correct `checksums` in the study."
        )
    record = {
        "location": location,
        "sha256": actual,
        "verified": bool(sha256),
        "bytes": partial.stat().st_size,
        "retrieved": now(),
    }
    write_json(_record_of(target), record)
    partial.replace(target)
