"""A table with one text a row. Its columns show where it is from, and so how it is cleaned."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from typing import Any

import polars as pl

from idiolect.corpus.archives import ODS, PARQUET, XLSX, Member, Members
from idiolect.corpus.authors import author_labels, plain_name
from idiolect.corpus.bbcode import strip_bbcode
from idiolect.corpus.columns import AUTO, Cells, Columns, bare, is_header
from idiolect.corpus.dates import DATE_ORDERS, MISSING, infer_order, parse_time
from idiolect.corpus.formats import discord, pushshift
from idiolect.corpus.funnel import BOTS, NOTICES, REPOSTS, UNREADABLE
from idiolect.corpus.markup import (
    replace,
    strip_html,
    strip_publishers_matter,
    strip_retweets,
)
from idiolect.corpus.records import frames_of
from idiolect.corpus.sheets import TABLE_NAME, Table, is_json, tables_in
from idiolect.errors import IdiolectError, nearest, option

MOST_MISFITS = 0.2  # of a table's rows; more, and the rows that do fit cannot be trusted
# Column names here are bare: in lower case and without punctuation.
# A value in one of these marks a repost. Twitter's `retweeted` only tells of who asked for it.
REPOST_COLUMNS = re.compile(
    r"is(retweet|rt|repost|reblog|forward(ed)?)|referencedtweetsretweetedid|forwarded(from)?"
    r"|retweet(ed)?(status|tweet|user)?(id|idstr|username|screenname)|retweeted(status\w*|tweet)"
    r"|reblog(id)?|fwdfrom"
)
KIND_COLUMNS = re.compile(r"(tweet|post|reference|referencedtweets?\d?|sourcetweet)?type|retweet")
BOT_COLUMNS = re.compile(r"isbot|(author|user|account)(is)?bot")
REPOST_KINDS = {"retweet", "retweeted", "repost", "reblog"}
UNSET = MISSING | {"false", "f", "no", "n", "0", "0.0", "-1", "[]", "{}", "<na>", "falsch", "faux"}
# Where a row has one of these, `text` is cut short.
WHOLE_TEXTS = ("extendedtweetfulltext", "notetweettext", "fulltext")
CODE = r"(?is)<pre\b[^<>]*>.*?</pre\s*>| ?<code\b[^<>]*>.*?</code\s*>|```.*?```"


def recognise(member: Member) -> bool:
    if TABLE_NAME.fullmatch(member.name) or member.kind in (PARQUET, XLSX, ODS) or is_json(member):
        return True
    cells = re.split(r'[,;\t|]|" "', member.opening[:2000].partition("\n")[0])
    return member.kind is None and is_header(cells, {"author": AUTO, "text": AUTO})


def _source_of(names: Cells) -> str | None:
    if {"authorid", "content", "attachments", "reactions"} <= {*names}:
        return "Discord"
    from_reddit = any(
        name.startswith("subreddit") or name in ("createdutc", "linkid") for name in names
    )
    return "Reddit" if from_reddit else None


def _reader(table: Table, auto_text: bool) -> Callable[[Cells], dict[str, Any]]:
    """Makes a record of a row, apart from its time."""
    names, fields = [*map(bare, table.keys)], table.fields
    places = {name: place for place, name in enumerate(names)}
    source = _source_of(names)
    reposts = [places[name] for name in names if REPOST_COLUMNS.fullmatch(name)]
    kinds = [places[name] for name in names if KIND_COLUMNS.fullmatch(name)]
    bots = [places[name] for name in names if BOT_COLUMNS.fullmatch(name)]
    whole = [places[name] for name in WHOLE_TEXTS if name in places and auto_text]
    other = [places[name] for name in ["selftext"] if name in places and auto_text]
    from_twarc = "referencedtweetsretweetedid" in places

    def dropped(row: Cells) -> str | None:
        if (
            any(row[place].lower() not in UNSET for place in reposts)
            or any(row[place].lower() in REPOST_KINDS for place in kinds)
            or ("retweet" in places and row[places["retweet"]].lower() == "true")
            or (
                "referencedtweets" in places
                and re.search(r"""type\W+retweeted\b""", row[places["referencedtweets"]])
            )
        ):
            return REPOSTS
        if source == "Discord" and discord.NOTICE.fullmatch(row[fields["text"]]):
            return NOTICES
        return BOTS if any(row[place].lower() not in UNSET for place in bots) else None

    def record(row: Cells) -> dict[str, Any]:
        found = {field: row[place] or None for field, place in fields.items()}
        texts = (row[place] for place in whole if row[place].lower() not in MISSING)
        text = next(texts, None) or found["text"] or next((row[place] for place in other), "")
        if from_twarc:
            text = text.replace("\\n", "\n")  # it keeps each tweet on one line
            # A tweet that answers none has no thread, or short tweets could never be joined.
            if "id" in places and found.get("thread") == row[places["id"]]:
                found["thread"] = None
        if "thread" not in fields:  # two reviews of one item are no test of style
            found["thread"] = found.get("item")
        return found | {"text": text, "markup": source, "dropped": dropped(row)}

    return record


def _records(
    members: Members, columns: Columns, encoding: str | None, date_order: str | None
) -> Iterator[dict[str, Any]]:
    advice = (
        f", or leave the times out with {option('time_column')} none "
        "(`columns.time: null` in a study)"
    )

    @cache
    def order() -> str:
        again = tables_in(Members(members.sources, members.include), columns, encoding)
        times = (
            row[table.fields["time"]]
            for table in again
            if "time" in table.fields
            for row in filter(None, table.rows)
        )
        found = date_order or infer_order(times, advice)
        members.remark(f"dates have the {DATE_ORDERS[found]} first")
        return found

    unsigned = count(1)
    for table in tables_in(members, columns, encoding):
        chosen = (f"{field} from {table.keys[place]}" for field, place in table.fields.items())
        members.remark(", ".join(chosen))
        text_key = table.keys[table.fields["text"]]
        if source := _source_of([*map(bare, table.keys)]):
            members.remark(f"cleaned as {source}")
        longer = [key for key in table.keys if bare(key) in WHOLE_TEXTS and key != text_key]
        if longer and columns["text"] == AUTO:
            members.remark(f"the whole text from {longer[0]}, where a row has it")
        record_of = _reader(table, columns["text"] == AUTO)
        rows = misfits = 0
        for row in table.rows:
            rows, misfits = rows + 1, misfits + (row is None)
            if row is None:
                yield {"dropped": UNREADABLE}
                continue
            record = record_of(row)
            if "author" not in table.fields:  # each unsigned text stands for itself
                record["author"] = f"row {next(unsigned)}"
            time = parse_time(record.get("time") or "", order, table.where, advice)
            yield record | {"time": time}
        if misfits > max(1, MOST_MISFITS * rows):
            raise IdiolectError(
                f"{misfits} of the {rows} rows of {table.where} do not fit its header. A text "
                "with a delimiter or a line break has to be in quotation marks; JSON needs one "
                "record a line."
            )


def read(
    members: Members, columns: Columns, encoding: str | None = None, date_order: str | None = None
) -> Iterator[pl.DataFrame]:
    for frame in frames_of(_records(members, columns, encoding, date_order)):
        yield frame.with_columns(text=pushshift.unless_deleted(pl.col("text")))


def clean(records: pl.DataFrame) -> pl.Series:
    """The texts of an unknown source may come from the web, or be tweets or books."""
    texts = strip_publishers_matter(strip_retweets(strip_bbcode(records["text"])))
    texts = strip_html(replace(texts, CODE, ""))
    for source, cleaner in {"Reddit": pushshift.clean, "Discord": discord.clean}.items():
        if (is_from := records["markup"].eq_missing(source)).any():
            texts = cleaner(records).zip_with(is_from, texts)
    return texts


def prices(
    members: Members, columns: Columns, encoding: str | None = None, date_order: str | None = None
) -> Iterator[pl.DataFrame]:
    for table in tables_in(members, columns, encoding):
        places = [table.fields.get(field) for field in ("item", "domain", "price")]
        rows = [
            [None if place is None else row[place] or None for place in places]
            for row in filter(None, table.rows)
        ]
        yield pl.DataFrame(
            rows, dict.fromkeys(["item", "domain", "written"], pl.String), orient="row"
        )


def attributes(
    members: Members,
    wanted: str | None,
    columns: Columns,
    encoding: str | None = None,
    date_order: str | None = None,
) -> Iterator[tuple[str, str, str]]:
    """Every column that holds none of the fields."""

    @cache
    def labels() -> dict[str, str]:
        again = tables_in(Members(members.sources, members.include), columns, encoding)
        return author_labels(
            (id_, plain_name(row[table.fields["author"]]))
            for table in again
            if "author_id" in table.fields
            for row in filter(None, table.rows)
            if (id_ := identity(row[table.fields["author_id"]], row[table.fields["author"]]))
        )

    def identity(id_: str, name: str) -> str:
        return "" if name and not plain_name(name) else plain_name(id_)

    for table in tables_in(members, columns, encoding):
        if wanted and wanted not in table.keys:
            hint = nearest(wanted, table.keys)
            raise IdiolectError(f"{table.where} has no column '{wanted}' to probe. {hint}")
        others = [
            (place, key)
            for place, key in enumerate(table.keys)
            if (key == wanted if wanted else key and place not in table.fields.values())
        ]
        for row in filter(None, table.rows):
            name, place = row[table.fields["author"]], table.fields.get("author_id")
            id_ = "" if place is None else identity(row[place], name)
            author = labels()[id_] if id_ else plain_name(name)
            yield from ((key, author, row[place]) for place, key in others)
