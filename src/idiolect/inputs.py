"""The corpora and the texts that the Python interface takes: paths, dicts and DataFrames."""

import logging
import os
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from idiolect.config.checks import existing
from idiolect.corpus.archives import Members
from idiolect.corpus.authors import authors_by_path
from idiolect.corpus.columns import AUTO, NoAuthorColumn, choose_columns, column_key, find_columns
from idiolect.corpus.decoding import well_formed
from idiolect.corpus.formats import table as tables
from idiolect.corpus.texts import read_texts
from idiolect.errors import IdiolectError, nearest, option, printable
from idiolect.files import files_under
from idiolect.frames import read_frame

log = logging.getLogger(__name__)

Texts: TypeAlias = str | PathLike[str] | Iterable[Any] | Mapping[Any, Any] | pd.DataFrame
Corpus: TypeAlias = str | PathLike[str] | Mapping[Any, Any] | pd.DataFrame
FIELDS = ("author", "text", "domain", "time", "thread")
OPTIONS = ("format", "date_order", "encoding", *(f"{field}_column" for field in FIELDS))
DOCUMENT_SUFFIXES = ("", ".txt", ".text", ".md", ".docx", ".odt", ".pdf", ".html", ".htm")
FEWEST_SIGNING = 4  # names before a `_` in file names; with fewer they are titles, as in essay_1
FILE_NAME = re.compile(r"[\w./~-]+\.(txt|md|docx|odt|pdf|csv|tsv|xlsx|jsonl?|parquet|gz|zip)")


def strings(texts: Iterable[Any]) -> list[str]:
    given = list(texts)
    if wrong := [text for text in given if not isinstance(text, str)]:
        raise IdiolectError(f"A text should be a string, not {type(wrong[0]).__name__}.")
    return [*map(well_formed, given)]


def _with_usual_columns(table: pd.DataFrame, options: Mapping[str, Any]) -> pd.DataFrame:
    """Its columns are found by their names, as a file's are. It need not have an author."""
    keys = [column_key(str(name)) for name in table]
    named = {field: options.get(f"{field}_column") or AUTO for field in FIELDS}
    if named["domain"] == AUTO and "genre" in keys:
        named["domain"] = "genre"
    if not find_columns(keys, "author", AUTO) and named["author"] == AUTO:
        named["author"] = "none"
    if not find_columns(keys, "text", named["text"]) and named["text"] == AUTO:
        raise IdiolectError(
            f"The DataFrame has no column of texts among: {', '.join(keys) or 'nothing'}. "
            "Call that column `text`."
        )
    wanted = {field: None if name == "none" else name for field, name in named.items()}
    found = {
        field: table.iloc[:, place]
        for field, place in choose_columns(keys, wanted, "the DataFrame").items()
    }
    if (ids := found.pop("author_id", None)) is not None:  # two people may have one name
        names = found["author"]
        shared = ids.groupby(names.to_numpy()).transform("nunique").to_numpy() > 1
        found["author"] = names.astype(object).mask(shared, names.map(str) + " " + ids.map(str))
    unwanted = [field for field, name in wanted.items() if name is None]
    table = table.drop(columns=unwanted, errors="ignore").assign(**found)
    for field in ("author", "text"):
        if field in table and (missing := int(table[field].isna().sum())):
            raise IdiolectError(f"{missing:,} rows lack an author or a text. Drop or fill them.")
    return table.assign(text=strings(table["text"]))


def _read_path(path: Path, options: Mapping[str, Any]) -> pd.DataFrame:
    from idiolect.workflow.opening import opened  # slow to import, and a dict does not need it

    with opened(path, options) as corpus:
        corpus.funnel.require_authors(1, "to compare with")
        table = read_frame(corpus.cleaned)
    table.attrs = {"dropped": corpus.dropped, "remarks": corpus.remarks}
    return table


def read(source: Corpus, **options: Any) -> pd.DataFrame:
    """See `idiolect.read`."""
    for name in sorted(options.keys() - {*OPTIONS}):
        raise IdiolectError(f"There is no option '{name}'. {nearest(name, OPTIONS)}")
    if isinstance(source, str | PathLike):
        return _read_path(Path(source), options)
    if isinstance(source, Mapping):
        rows = [
            (name, genre, text)
            for name, own in source.items()
            for genre, texts in (own if isinstance(own, Mapping) else {"": own}).items()
            for text in texts_in([texts] if isinstance(texts, str) else texts)
        ]
        return pd.DataFrame(rows, columns=["author", "domain", "text"])
    if not isinstance(source, pd.DataFrame):
        raise IdiolectError(
            "Writers should be given as a path, a dict of each author's texts, or a DataFrame with "
            "the columns `author` and `text`."
        )
    if "author" not in (table := _with_usual_columns(source, options)):
        raise NoAuthorColumn(
            "The DataFrame has no column of authors. Call that column `author`, or name it with "
            f"{option('author_column')}."
        )
    return table


def read_accounts(source: Corpus | Iterable[str], **options: Any) -> pd.DataFrame:
    """As `read`, but an unsigned text, file or row is an account of its own."""
    if not isinstance(source, str | PathLike | Mapping | pd.DataFrame):
        source = dict(enumerate(source))
    if isinstance(source, str | PathLike):
        files = files_under(path := existing(str(source), "CORPUS"))
        if all(f.parent == path and f.suffix.lower() in DOCUMENT_SUFFIXES for f in files):
            signed = set(authors_by_path([file.name for file in files]).values())
            if None in signed or len(signed) < FEWEST_SIGNING:
                texts = ["\n\n".join(read_texts([f], options.get("encoding"))) for f in files]
                return pd.DataFrame({"author": [printable(f.name) for f in files], "text": texts})
    try:
        return read(source, **options)
    except NoAuthorColumn:
        log.info("The table has no author column, so each row is an account.")
        if isinstance(source, pd.DataFrame):
            return _with_usual_columns(source, options).assign(author=source.index)
        return read(source, **options | {"author_column": "none"})


def as_path(texts: Texts) -> Path | None:
    """A string is a text, unless all of it is the name of a file or ends as a file's name does."""
    if isinstance(texts, PathLike):
        return Path(texts)
    if not isinstance(texts, str) or not re.search(r"\w[./]|[./]\w", texts[:300]):
        return None
    # Unlike those of `Path`, these functions raise nothing for a string that cannot be a name.
    is_there = os.path.exists(os.path.expanduser(texts))  # noqa: PTH110, PTH111
    return Path(texts) if is_there or FILE_NAME.fullmatch(texts) else None


def _in_file(path: Path, encoding: str | None) -> dict[str, list[str]]:
    members = Members([path])
    with members.reporting_damage():
        is_table = any(tables.recognise(member) for member, _ in zip(members, [0], strict=False))
    if not is_table:
        return {printable(str(path)): read_texts([path], encoding)}
    rows = read_accounts(path, encoding=encoding)
    texts = zip(rows["text_id"], rows["text"], strict=True)
    return {f"{printable(str(path))}, text {number}": [text] for number, text in texts}


def named_texts(texts: Texts, encoding: str | None = None) -> dict[str, list[str]]:
    """Each under a name of its own: a file's, a dict's key, a row's label or its place in a list.

    An item of a list or a dict may be several texts by one writer, or a `Path`. A string there is
    always a text.
    """
    if path := as_path(texts):
        files = files_under(existing(str(path), "the text"))
        if not files:
            raise IdiolectError(f"{path} holds no text.")
        return {name: own for file in files for name, own in _in_file(file, encoding).items()}
    if isinstance(texts, pd.DataFrame):
        texts = _with_usual_columns(texts, {"author_column": "none"})["text"]
    if isinstance(texts, str):
        texts = [texts]
    if not isinstance(texts, Iterable):
        raise IdiolectError(f"A text should be a string, not {type(texts).__name__}.")
    items: list[tuple[Any, Any]] = [
        *(texts.items() if isinstance(texts, Mapping | pd.Series) else enumerate(texts, 1))
    ]
    if len({str(name) for name, _ in items}) < len(items):  # as after `pd.concat`
        items = [(f"{name} ({place})", own) for place, (name, own) in enumerate(items, 1)]
    names = [
        printable(str(own)) if isinstance(own, PathLike) and isinstance(texts, list | tuple) else n
        for n, own in items
    ]
    names = names if len(set(names)) == len(names) else [name for name, _ in items]
    return {
        str(name): strings([own]) if isinstance(own, str) else texts_in(own, encoding)
        for name, (_, own) in zip(names, items, strict=True)
    }


def texts_in(texts: Texts, encoding: str | None = None) -> list[str]:
    return [text for own in named_texts(texts, encoding).values() for text in own]
