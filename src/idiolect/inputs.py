"""The corpora and the texts that the Python interface takes: paths, dicts and DataFrames."""

import logging
import os
import re
from collections.abc import Iterable, Mapping, ValuesView
from contextlib import suppress
from itertools import islice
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
from idiolect.corpus.texts import read_documents, read_texts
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
    return table.assign(text=texts_in(table["text"].tolist()))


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
            for text in texts_in([texts])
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
        files = files_under(path := existing(str(source), "the corpus"))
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


def _is_table(path: Path) -> bool:
    if path.is_dir() or path.suffix.lower() in DOCUMENT_SUFFIXES:
        return False
    with (members := Members([path])).reporting_damage():
        return any(map(tables.recognise, islice(members, 1)))


def _items(texts: Texts, encoding: str | None) -> list[tuple[str, Any]]:
    """What `texts` lists, each with a name of its own. An item is a text, several, or a path."""
    if path := as_path(texts):
        if not _is_table(path := existing(str(path), "the text")):
            return [(printable(str(file)), file) for file in files_under(path)]
        rows = read_accounts(path, encoding=encoding)
        names = [f"{printable(str(path))}, text {number}" for number in rows["text_id"]]
        return [*zip(names, rows["text"], strict=True)]
    if isinstance(texts, pd.DataFrame):
        texts = _with_usual_columns(texts, {"author_column": "none"})["text"]
    if not isinstance(texts, Iterable) or isinstance(texts, bytes):
        raise IdiolectError(f"A text should be a string, not {type(texts).__name__}.")
    if isinstance(texts, Mapping | pd.Series):
        items = [(str(name), own) for name, own in texts.items()]
    else:
        items = [
            (printable(str(own)) if isinstance(own, PathLike) else f"text {place}", own)
            for place, own in enumerate([texts] if isinstance(texts, str) else texts, 1)
        ]
    if len(dict(items)) < len(items):  # as after `pd.concat`
        return [(f"{name} ({place})", own) for place, (name, own) in enumerate(items, 1)]
    return items


def labelled(texts: Texts, encoding: str | None = None) -> list[tuple[str, str]]:
    """Every text after the name of its file, its key in a dict, its row or its place in a list.

    Within a list or a dict, a string is always a text and a file has to be a `Path`.
    """
    if (path := as_path(texts)) and not _is_table(existing(str(path), "the text")):
        return read_documents([path], encoding)
    found = []
    for name, own in _items(texts, encoding):
        if isinstance(own, str):
            found.append((name, well_formed(own)))
        else:
            prefix = "" if isinstance(own, PathLike) else f"{name}, "
            found += [(prefix + inner, text) for inner, text in labelled(own, encoding)]
    return found


def labelled_rows(corpus: pd.DataFrame) -> list[tuple[str, str]]:
    """Each text after the name of its file or, if it has none, its author's and its number."""
    rows = corpus.reindex(columns=["author", "document", "text"]).itertuples(index=False)
    return [
        (f"{author}, text {number}" if pd.isna(document) else str(document), text)
        for number, (author, document, text) in enumerate(rows, 1)
    ]


def texts_in(texts: Texts, encoding: str | None = None) -> list[str]:
    return [text for _, text in labelled(texts, encoding)]


def named_texts(texts: Texts, encoding: str | None = None) -> dict[str, list[str]]:
    """Each of a folder's files, a table's rows, or the items of a list or a dict, by its name."""
    if not (items := _items(texts, encoding)) and (path := as_path(texts)):
        raise IdiolectError(f"{path} holds no text.")
    return {name: texts_in([own], encoding) for name, own in items}


def is_one_text(texts: Texts) -> bool:
    if path := as_path(texts):
        return not path.expanduser().is_dir() and not _is_table(path.expanduser())
    return isinstance(texts, str)


def require_one_writer(side: Texts, encoding: str | None = None) -> None:
    """A table that names several authors is a corpus, which was given as a side by mistake."""
    for part in side if isinstance(side, list) else [side]:
        is_path = isinstance(part, PathLike) or (part is side and as_path(side))
        if isinstance(part, pd.DataFrame) or (
            is_path and _is_table(existing(str(part), "the text"))
        ):
            with suppress(NoAuthorColumn):
                if (count := read(part, encoding=encoding)["author"].nunique()) > 1:
                    raise IdiolectError(
                        f"One side is a table of {count:,} authors. Give one author's texts."
                    )


def paths_in(texts: object) -> list[Path]:
    """The files and folders that were given, for a report to name and never to overwrite."""
    if isinstance(texts, str | PathLike):
        return [path.expanduser()] if (path := as_path(texts)) else []
    parts = texts.values() if isinstance(texts, Mapping) else texts
    if not isinstance(parts, list | tuple | ValuesView):
        return []
    return [path for part in parts if not isinstance(part, str) for path in paths_in(part)]
