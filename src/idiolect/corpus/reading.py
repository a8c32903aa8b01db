"""From source files to a table of records, with the unusable ones marked, not left out."""

import hashlib
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial as bind
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from idiolect.corpus.archives import Members
from idiolect.corpus.authors import plain_names
from idiolect.corpus.formats import load_format
from idiolect.corpus.funnel import NO_AUTHOR, NO_TEXT, SHORT_AT_SOURCE
from idiolect.corpus.records import RECORDS, conform, is_blank
from idiolect.corpus.schema import write_tables
from idiolect.corpus.unsupported import require_supported, write_unsupported
from idiolect.corpus.words import CONTROLS, NOT_BY_SPACES
from idiolect.errors import IdiolectError, Unsupported, option, printable
from idiolect.files import atomically, files_under, sha256_of
from idiolect.progress import progress

log = logging.getLogger(__name__)


def verify_checksums(sources: Sequence[Path], expected: Sequence[str | None]) -> dict[str, str]:
    """Each source's SHA-256. A folder's is that of its files' own, in the order of their names."""
    found = {}
    for source, sha256 in zip(sources, expected, strict=True):
        actual = "".join(map(sha256_of, files_under(source)))
        if source.is_dir():
            actual = hashlib.sha256(actual.encode()).hexdigest()
        if sha256 and actual != sha256:
            raise IdiolectError(f"{source} has SHA-256 {actual}, not the expected {sha256}.")
        found[source.name] = actual
    return found


def note_failed_download(source: Path, reason: str, output: Path, optional: bool) -> None:
    """`source` only marks a download that failed: writes the reason in place of its records."""
    if not optional:
        raise IdiolectError(f"{reason} Delete the empty file {source} to try again.")
    write_unsupported(output, Unsupported(reason))


def frames_from(
    members: Members, read: Callable[[Members], Iterator[pl.DataFrame]]
) -> Iterator[pl.DataFrame]:
    """A reader's frames, with progress, and a clear error for a damaged file."""
    with progress("Reading", "records") as counter, members.reporting_damage():
        for frame in read(members):
            counter.update(frame.height)
            yield frame
    if passed := members.passed_over:
        members.remark(
            f"passed over {len(passed)} other files, such as {members.first_passed_over()}"
        )


def _with_plain_names(records: pl.DataFrame) -> pl.DataFrame:
    """A record with an id but no name goes by its id. A name that stands for nobody voids both."""
    names, ids = plain_names(records["author"]), plain_names(records["author_id"])
    is_nobody = names.eq_missing("") & (records["author"].str.len_bytes() > 0)
    known = pl.when(~is_nobody & (ids != "")).then(ids)
    domains = records["domain"]
    if domains.unique().str.contains(CONTROLS).any():
        domains = domains.str.replace_all(CONTROLS, "")
    return records.with_columns(
        author=pl.coalesce(pl.when(names != "").then(names), known),
        author_id=known,
        domain=domains,
    )


def _mark_unusable(records: pl.DataFrame, skip_below_words: int) -> pl.DataFrame:
    reason = (
        pl.when(pl.col("author").is_null())
        .then(pl.lit(NO_AUTHOR))
        .when(is_blank("text"))
        .then(pl.lit(NO_TEXT))
    )
    if skip_below_words:
        short = pl.col("text").str.count_matches(r"\S+") < skip_below_words
        short &= ~pl.col("text").str.contains(
            NOT_BY_SPACES
        )  # the filters count such a text's words
        reason = reason.when(short).then(pl.lit(SHORT_AT_SOURCE))
    marked = records.with_columns(dropped=pl.coalesce("dropped", reason))
    # The funnel needs only the author of a dropped record.
    return marked.with_columns(
        pl.when(pl.col("dropped").is_null()).then(name).alias(name)
        for name in RECORDS
        if name not in ("author", "author_id", "dropped")
    )


def read_records(
    sources: Sequence[Path],
    output: Path,
    source_format: str,
    include: Sequence[str] = (),
    skip_below_words: int = 0,
    **options: object,
) -> list[str]:
    """Returns what there is to say of how the files were read."""
    read = bind(load_format(source_format).read, **options)
    schema = pl.DataFrame(schema=RECORDS).to_arrow().schema
    members, total, recognised = Members(sources, include), 0, False

    def tables() -> Iterator[pa.Table]:
        nonlocal total, recognised
        for frame in frames_from(members, read):
            records = _with_plain_names(conform(frame))
            total += records.height
            recognised = recognised or (
                records.select((~is_blank("author") & ~is_blank("text")).any()).item()
            )
            yield _mark_unusable(records, skip_below_words).to_arrow()

    with atomically(output) as partial:
        write_tables(tables(), partial, schema)
        if not recognised:
            unread = f" It has {members.first_passed_over()}." if members.passed_over else ""
            raise IdiolectError(
                f"{', '.join(map(str, sources))} gave {total} records, and none with an author "
                f"and a text in the {source_format} format.{unread} Check {option('format')}"
                f"{' and `include`' * bool(include)}."
            )
    log.info("Read %s", printable("; ".join([f"{total:,} records", *members.remarks])))
    return members.remarks


def count_parts(
    records: Mapping[str, Mapping[str, str]], absent: Mapping[str, str], max_share: float
) -> dict[str, Any]:
    """`records` gives each records file's `part` and `source`; `absent`, the local parts that
    have no file. If too many are missing, the next run tries them again."""
    failed, missing = {}, dict(absent)
    for path, origin in records.items():
        try:
            require_supported(Path(path))
        except Unsupported as reason:
            failed[path], missing[origin["part"]] = origin["source"], str(reason)
    parts = len({origin["part"] for origin in records.values()} | set(absent))
    if len(missing) / parts > max_share:
        for path in [*failed, *failed.values()]:
            Path(path).unlink(missing_ok=True)  # only stand-ins, which hold nothing
        raise IdiolectError(
            f"{len(missing)} of {parts} parts are missing, and `max_missing_share` is "
            f"{max_share:g}: {', '.join(missing)}. The first: {next(iter(missing.values()))} Run "
            "again to try them anew, or raise the share."
        )
    for part, why in missing.items():
        log.warning("Warning: going on without the part %s. %s", part, why)
    if failed:
        log.warning("To try them again, run with --forcerun %s", " ".join(failed.values()))
    return {"parts": parts, "missing": missing}
