"""Telegram Desktop's JSON, of one chat or of a whole account. A chat is a domain."""

from collections.abc import Iterator

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.exports import Export, Record, as_list, value_at
from idiolect.corpus.funnel import BOTS, NOTICES, REPOSTS
from idiolect.corpus.markup import set_aside, strip_asides
from idiolect.corpus.rows import as_text

NOT_PROSE = ("code", "pre", "blockquote")


def _piece(piece: object) -> str:
    if not isinstance(piece, dict):
        return as_text(piece)
    text = as_text(piece.get("text"))
    return set_aside(text) if piece.get("type") in NOT_PROSE else text


def _dropped(message: Record) -> str | None:
    if message.get("type", "message") != "message":
        return NOTICES
    if "forwarded_from" in message:  # null if that account has been deleted
        return REPOSTS
    return BOTS if message.get("via_bot") else None


EXPORT = Export(
    records="messages|chats.list.messages|left_chats.list.messages",
    author="from",
    # Older versions write 7 where newer ones write user7.
    author_id=lambda message: as_text(value_at(message, "from_id")).removeprefix("user"),
    text=lambda message: "".join(map(_piece, as_list(message.get("text")))),
    time="date_unixtime|date",
    domain="$parent.name|$parent.id",
    dropped=_dropped,
)


def recognise(member: Member) -> bool:
    keys = member.json_keys
    chat = {"messages", "type", "date"} <= keys and keys & {"from_id", "actor_id"}
    account = "about" in keys and keys & {"personal_information", "contacts", "chats"}
    return bool(chat or account)


def read(members: Members, encoding: str | None = None) -> Iterator[pl.DataFrame]:
    return EXPORT.read(members, recognise, encoding)


def clean(records: pl.DataFrame) -> pl.Series:
    return strip_asides(records["text"])
