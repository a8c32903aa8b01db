"""One reader for the exports that are nested records. Each format declares where its fields are."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.dates import parse_time
from idiolect.corpus.funnel import UNREADABLE
from idiolect.corpus.limits import LONGEST_RECORD, too_long
from idiolect.corpus.records import frames_of
from idiolect.corpus.rows import as_text, json_lines_of, json_values

Record = dict[str, Any]
# Keys joined by full stops, with `|` between alternatives, or a function of the record. Besides
# its own keys a record has `$parent`, the object that holds it, and `$folder`, that of its file.
Field = str | Callable[[Record], Any] | None
FIELDS = ("author", "author_id", "text", "time", "domain", "thread", "document", "markup")


def value_at(record: Any, paths: str) -> Any:
    """The first value that is neither missing nor empty."""
    for path in paths.split("|"):
        value = record
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None and value != "":
            return value
    return None


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _records_at(value: Any, keys: list[str], parent: Any = None) -> Iterator[Any]:
    for entry in as_list(value):
        if not keys:
            yield entry | {"$parent": parent} if isinstance(entry, dict) else entry
        elif isinstance(entry, dict):
            yield from _records_at(entry.get(keys[0]), keys[1:], entry)


@dataclass(frozen=True)
class Export:
    # Where the records are in each value of a file: every path that it has, else the value itself.
    records: str | Callable[[Any], Iterable[Any]]
    author: Field
    text: Field
    time: Field
    author_id: Field = None
    domain: Field = None
    thread: Field = None
    document: Field = None
    markup: Field = None
    dropped: Callable[[Record], str | None] = lambda record: None  # the step that drops it

    def _records(self, value: Any) -> Iterable[Any]:
        if callable(self.records):
            return self.records(value)
        paths = [path.split(".") for path in self.records.split("|")]
        held = [keys for keys in paths for entry in as_list(value)[:1] if _has(entry, keys[0])]
        return (record for keys in held or [[]] for record in _records_at(value, keys))

    def _row(self, record: Any, member: Member, folder: str) -> dict[str, Any]:
        if not isinstance(record, dict):
            return {"dropped": UNREADABLE}
        record["$folder"] = folder
        row: dict[str, Any] = {}
        for name in FIELDS:
            if field := getattr(self, name):
                value = field(record) if callable(field) else value_at(record, field)
                row[name] = None if isinstance(value, dict | list) else as_text(value) or None
        if len(row["text"] or "") > LONGEST_RECORD:
            raise too_long(member.path)
        time = parse_time(row["time"] or "", lambda: "dmy", member.path)
        return row | {"time": time, "dropped": self.dropped(record)}

    def read(
        self,
        members: Members,
        takes: Callable[[Member], bool],
        encoding: str | None = None,
        values_of: Callable[[Member], Iterable[Any] | None] = lambda member: None,
    ) -> Iterator[pl.DataFrame]:
        """The files that it `takes` are JSON, unless `values_of` reads them."""

        def rows() -> Iterator[dict[str, Any]]:
            for member in members.where(takes):
                folder = PurePosixPath(member.path).parent.name
                lines = json_lines_of(member, encoding)
                for value in values_of(member) or json_values(lines):
                    for record in [None] if value is None else self._records(value):
                        yield self._row(record, member, folder)
                members.remark_encoding(lines)

        return frames_of(rows())


def _has(value: Any, key: str) -> bool:
    return isinstance(value, dict) and key in value
