"""Giving a finished download its final name and its record."""

from datetime import UTC, datetime
from pathlib import Path

from idiolect.errors import IdiolectError
from idiolect.files import sha256_of, write_json


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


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
    write_json(target.with_name(f"{target.name}.record.json"), record)
    partial.replace(target)
