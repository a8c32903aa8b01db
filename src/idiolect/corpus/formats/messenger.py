"""Messenger's and Instagram's conversations, as Meta's JSON. A conversation is a domain."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.exports import Export, Record, value_at
from idiolect.corpus.funnel import NOTICES
from idiolect.corpus.rows import as_text

EVENTS = ("Call", "Subscribe", "Unsubscribe", "placeholder")
# Newer exports have no types, and tell of events in sentences that follow the sender's name.
EVENT = (
    r" (sent (an attachment|a (photo|video|link|sticker|GIF|voice message|live location))"
    r"|(left|joined|created) the (group|call|video chat)"
    r"|(added|removed) .{1,80} (to|from) the group"
    r"|(named|changed) the (group|chat theme|theme).{0,200}|(set|cleared) (the|your|his|her|their)"
    r" (own )?(nickname|emoji|quick reaction).{0,200}|(pinned|unpinned|unsent) a message"
    r"|started a (call|video chat)|(created a|voted for .{1,200} in the) poll.{0,200})\.?"
)
REACTION = re.compile(r"Liked a message|(.{1,40} r|R)eacted \S{1,12} to your message\s*")


def _repaired(paths: str) -> Callable[[Record], str]:
    """Meta writes each byte of UTF-8 as a character of its own."""

    def field(message: Record) -> str:
        text = as_text(value_at(message, paths))
        with suppress(UnicodeError):
            return text.encode("latin-1").decode()
        return text

    return field


_sender, _text = _repaired("sender_name|senderName"), _repaired("content|text")


def _dropped(message: Record) -> str | None:
    sender, text = _sender(message), _text(message)
    subjects = ("You", sender, sender.partition(" ")[0])
    told = any(text.startswith(who) and re.fullmatch(EVENT, text[len(who) :]) for who in subjects)
    marked = message.get("type") in EVENTS or value_at(message, "is_unsent|isUnsent")
    event = told or marked or "call_duration" in message or REACTION.fullmatch(text)
    return NOTICES if event else None


EXPORT = Export(
    records="messages",
    author=_sender,
    text=_text,
    time="timestamp_ms|timestamp",
    domain=_repaired("$parent.title|$parent.threadName"),
    dropped=_dropped,
)


def recognise(member: Member) -> bool:
    keys = member.json_keys
    # In a large group, the list of participants is all that the file's first bytes show.
    named = re.fullmatch(r"message_\d+\.json", member.name)
    return "participants" in keys and bool(named or keys & {"sender_name", "senderName"})


def read(members: Members, encoding: str | None = None) -> Iterator[pl.DataFrame]:
    return EXPORT.read(members, recognise, encoding)


def clean(records: pl.DataFrame) -> pl.Series:
    return records["text"]
