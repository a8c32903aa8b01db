"""A corpus's texts with what the metadata says of each: its work, its title and its group."""

from collections.abc import Collection, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from idiolect.corpus.archives import Members
from idiolect.corpus.columns import AUTO, column_key
from idiolect.corpus.formats.detection import detect_format
from idiolect.corpus.metadata import WORK_NAMES, read_columns, work_columns
from idiolect.corpus.rows import as_text
from idiolect.corpus.sheets import tables_in
from idiolect.errors import IdiolectError, nearest, option
from idiolect.inputs import FIELDS, Corpus, read

MOST_NUMBERS, RANGES = 10, 5  # more distinct numbers than the first are coloured by range
Columns = dict[str, pd.Series]  # each in the order of the texts


def _of_folder(
    path: Path, documents: pd.Series, wanted: Collection[str], options: Mapping[str, Any]
) -> Columns:
    """A file of several messages or speeches gives documents that are named `file#part`."""
    members = Members([path])
    paths = {member.path for member in members}
    files = documents.where(documents.isin(paths), documents.str.replace("#[^#]*$", "", regex=True))
    columns = read_columns(members, paths & {*files}, wanted, options.get("encoding"))
    return {key: files.map(cells) for key, cells in columns.items()}


def _of_table(
    path: Path, positions: pd.Series, wanted: Collection[str], options: Mapping[str, Any]
) -> Columns:
    """A text's id is the position of its row. Only the `wanted` columns are filled."""
    named = {field: options.get(f"{field}_column") or AUTO for field in FIELDS}
    fields = {field: None if name == "none" else name for field, name in named.items()}
    source = fields, options.get("encoding")
    keys = [key for table in tables_in(Members([path]), *source) for key in table.keys]
    cells: dict[str, list[str | None]] = {key: [] for key in keys if key in wanted}
    for table in tables_in(Members([path]), *source) if cells else ():
        places = {key: table.keys.index(key) for key in cells if key in table.keys}
        for row in table.rows:
            for key, column in cells.items():
                column.append(row[places[key]] if row and key in places else None)
    return {key: positions.map(pd.Series(cells.get(key, []), dtype=object)) for key in keys}


def _of_path(
    path: Path, texts: pd.DataFrame, wanted: Collection[str], options: Mapping[str, Any]
) -> Columns:
    names_columns = any(options.get(f"{field}_column") for field in FIELDS)
    source_format = options.get("format") or (
        "table" if names_columns else detect_format(Members([path]))[0]
    )
    if source_format == "table":
        return _of_table(path, texts["text_id"], wanted, options)
    if source_format in ("folders", "tei"):
        return _of_folder(path, texts["document"], wanted, options)
    return {}


def _names(column: pd.Series) -> pd.Series:
    """Its cells as text, and None for an empty one."""
    cells = column.astype(object).where(column.notna(), None)
    return pd.Series([as_text(cell).strip() or None for cell in cells], dtype=object)


def _chosen(columns: Columns, name: str, parameter: str) -> pd.Series:
    if (key := column_key(name)) not in columns:
        raise IdiolectError(
            f"{option(parameter)} is '{name}', but the corpus and its metadata have only the "
            f"columns: {', '.join(filter(None, columns))}. {nearest(key, columns)}"
        )
    if (names := _names(columns[key])).isna().all():
        raise IdiolectError(f"{option(parameter)} is '{name}', and that column is empty.")
    return names


def in_ranges(groups: pd.Series) -> pd.Series:
    """Many different numbers, such as years, become ranges that hold about equally many texts."""
    numbers = pd.to_numeric(groups, errors="coerce")
    if numbers.nunique() <= MOST_NUMBERS or numbers.count() < groups.count():
        return groups
    by_range = numbers.groupby(pd.qcut(numbers, RANGES, labels=False, duplicates="drop"))
    low, high = (_names(by_range.transform(end)) for end in ("min", "max"))
    return low.where((low == high) | low.isna(), low.map(str) + " to " + high.map(str))


def described_texts(
    corpus: Corpus, options: Mapping[str, Any], colour_by: str | None, work_column: str | None
) -> pd.DataFrame:
    """The texts, with the same columns whether `corpus` is a path, a dict or a DataFrame."""
    given = read(corpus, **options).reset_index(drop=True)
    columns = {column_key(str(name)): column for name, column in given.items()}
    time = columns.get("time", pd.Series(pd.NaT, given.index))
    if not is_numeric_dtype(time) and not is_datetime64_any_dtype(time):
        time = pd.to_datetime(time, errors="coerce", format="mixed", utc=True)
    if is_datetime64_any_dtype(time):
        columns.setdefault("year", time.dt.year)
    if isinstance(corpus, str | PathLike):
        # Every format gives the same columns, and leaves empty those that it does not have.
        columns = {key: column for key, column in columns.items() if column.notna().any()}
        wanted = {
            column_key(name) for name in (*WORK_NAMES, "title", work_column, colour_by) if name
        }
        path = Path(corpus).expanduser().resolve()
        columns |= _of_path(path, given, wanted, options) | {"author": given["author"]}
    empty = pd.Series(None, given.index, object)
    optional = {key: _names(given.get(key, empty)) for key in ("thread", "document")}
    optional["title"] = _names(columns.get("title", empty))
    if work_column:
        optional["work"] = _chosen(columns, work_column, "work_column")
    else:
        optional["work"] = _names(next(map(columns.get, work_columns(columns)), empty))
    ids = given["text_id"] if "text_id" in given and given["text_id"].is_unique else given.index
    texts = given[["text"]].assign(
        author=given["author"].map(str).astype(str), text_id=ids, time=time, **optional
    )
    if not colour_by:
        return texts.assign(group=texts["author"])
    return texts.assign(group=in_ranges(_chosen(columns, colour_by, "colour_by")))
