"""The table beside a folder's texts, which gives each file's author, year, genre and work."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.columns import AUTO, Cells, column_key, find_columns
from idiolect.corpus.dates import MISSING, infer_order, parse_time
from idiolect.corpus.rows import LINES_FOR_HEADER
from idiolect.corpus.sheets import FAILED, sheets_of
from idiolect.errors import IdiolectError

TABLE_NAME = re.compile(r".*\.(csv|tsv|tab|xlsx?|xlsm|ods)", re.I)
FILE_COLUMN = re.compile(r"(file|path|doc|text).*|.*id|name")
# These come before the names that are usual in any table.
OWN_NAMES = {"author": (), "time": ("publication_year", "first_edition"), "domain": ("genre",)}
WORK_NAMES, VOLUME_NAMES = ("work", "work_id", "work_title"), ("volume", "vol")
YEAR = re.compile(
    r"(?:ca?\.? ?|circa |\[)*(\d{4})(?: ?[-\u2013/] ?(?:\d{4}|1[3-9]|[2-9]\d))?[?\]]*"
)
Listing = tuple[str, Cells, int, list[Cells]]  # a path, a header, the column of files, the rows
Described = dict[str, dict[str, Any]]  # by a file's path, the fields of its records


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().replace("\\", "/").removeprefix("./").lower()


def _by_name(paths: Collection[str]) -> dict[str, list[str]]:
    """A table may name a file with any of its folders, and without its suffix."""
    files = defaultdict(list)
    for path in paths:
        for name in {path, path.removesuffix(PurePosixPath(path).suffix)}:
            parts = _key(name).split("/")
            for start in range(len(parts)):
                files["/".join(parts[start:])].append(path)
    return dict(files)


def _file_named(name: str, files: dict[str, list[str]], where: str) -> str | None:
    paths = files.get(_key(name), [])
    if len(paths) > 1:
        raise IdiolectError(
            f"In {where}, '{name}' may be {paths[0]} or {paths[1]}. Name the file with its folder "
            "and its suffix."
        )
    return paths[0] if paths else None


def work_columns(keys: Collection[str]) -> list[str]:
    """The columns that say which texts are one work. A title does so only beside a volume."""
    has_volumes = any(name in keys for name in VOLUME_NAMES)
    return [name for name in [*WORK_NAMES, *["title"] * has_volumes] if name in keys]


def _fields(header: Cells) -> dict[str, int]:
    """The position of each field. A work becomes the thread, which keeps its volumes together."""
    keys = [*map(column_key, header)]
    found = {
        field: [name for name in own if name in keys] + find_columns(keys, field, AUTO)
        for field, own in OWN_NAMES.items()
    } | {"thread": work_columns(keys)}
    return {field: keys.index(names[0]) for field, names in found.items() if names}


def _tables(
    member: Member, encoding: str | None, wanted: Collection[str] = ()
) -> Iterator[tuple[Cells, Iterator[Cells]]]:
    """The header and the rows of each sheet that has one of the fields or a `wanted` column.

    A file that cannot be read as a table is taken for something other than metadata.
    """

    def is_header(cells: Cells) -> bool:
        is_wanted = any(column_key(cell) in wanted for cell in cells)
        return sum(map(bool, cells)) > 1 and (is_wanted or bool(_fields(cells)))

    with suppress(IdiolectError):
        for _, rows in sheets_of(member, lambda remark: None, {}, encoding, is_header):
            filled = (row for row in rows if row and any(row))
            if header := next(filter(is_header, islice(filled, LINES_FOR_HEADER)), None):
                yield header, ([*map(str.strip, row), *[""] * len(header)] for row in filled)


def _file_column(header: Cells, rows: list[Cells], files: dict[str, list[str]]) -> int | None:
    """The column that names most files, as an author or a row's number may match one by chance."""
    keys, fields = [*map(column_key, header)], _fields(header)
    counts = {
        place: (sum(_key(row[place]) in files for row in rows), bool(FILE_COLUMN.fullmatch(key)))
        for place, key in enumerate(keys)
        if place not in fields.values() or key == "name" or place == fields.get("thread")
    }
    best = max(counts, key=counts.__getitem__, default=None)
    enough = max(1, min(len(rows), len({paths[0] for paths in files.values()})) / 2)
    return best if best is not None and counts[best][0] >= enough else None


def _listings(
    members: Members,
    files: dict[str, list[str]],
    encoding: str | None,
    wanted: Collection[str] = (),
) -> Iterator[Listing]:
    paths = {path for named in files.values() for path in named}
    for member in members:
        if not TABLE_NAME.fullmatch(member.name) or member.path in paths:
            continue
        for header, rows in _tables(member, encoding, wanted):
            first, keys = list(islice(rows, LINES_FOR_HEADER)), [*map(column_key, header)]
            texts = map(keys.index, find_columns(keys, "text", AUTO)[:1])
            if not all(any(_key(row[column]) in files for row in first) for column in texts):
                continue  # it holds texts itself
            listed = [*first, *rows]
            if (place := _file_column(header, listed, files)) is not None:
                yield member.path, header, place, listed


def _described(listing: Listing, files: dict[str, list[str]], members: Members) -> Described:
    where, header, place, listed = listing
    keys = [*map(column_key, header)]
    fields = _fields(["" if number == place else name for number, name in enumerate(header)])

    @cache
    def order() -> str:
        with suppress(IdiolectError):  # its advice is an option that only tables and chats have
            return infer_order(row[fields["time"]] for row in listed)
        raise IdiolectError(
            f"The dates in {where} do not show which number is the day. Write them as 2021-11-07."
        )

    described: Described = {}
    for row in listed:
        given: dict[str, Any] = {
            field: None if FAILED.fullmatch(row[column]) else row[column] or None
            for field, column in fields.items()
        }
        if written := given.get("time"):
            year = YEAR.fullmatch(written)
            is_undated = written.lower() in MISSING | {"?", "n.d.", "s.d."}
            given["time"] = (
                None if is_undated else parse_time(year[1] if year else written, order, where)
            )
        if not (path := _file_named(row[place], files, where)):
            members.remark(f"no file for some rows of {where}", row[place] or "an empty name")
        elif described.setdefault(path, given) != given:
            raise IdiolectError(f"{where} has two rows for {path} that differ. Delete one.")
    chosen = (f"{field} from {keys[column]}" for field, column in fields.items())
    members.remark(", ".join(chosen), where)
    return described


def read_metadata(
    members: Members, paths: Collection[str], encoding: str | None = None
) -> tuple[Described, set[str]]:
    """The fields that the source's tables give to these files, and the paths of those tables."""
    files, described, tables = _by_name(paths), Described(), set[str]()
    for listing in _listings(members, files, encoding):
        tables.add(listing[0])
        for path, given in _described(listing, files, members).items():
            described[path] = described.get(path, {}) | given
    for path in paths if tables else ():
        if path not in described:
            members.remark(f"not listed in {min(tables)}", path)
    return described, tables


def read_columns(
    members: Members, paths: Collection[str], wanted: Collection[str], encoding: str | None = None
) -> dict[str, dict[str, str]]:
    """Every column of the metadata, each with its cells by the files' paths.

    A table that has none of the usual fields counts too, if it has a `wanted` column.
    """
    files, columns = _by_name(paths), defaultdict[str, dict[str, str]](dict)
    for where, header, place, listed in _listings(members, files, encoding, wanted):
        for row in listed:
            if path := _file_named(row[place], files, where):
                for key, cell in zip(map(column_key, header), row, strict=False):
                    columns[key][path] = "" if FAILED.fullmatch(cell) else cell
    return dict(columns)
