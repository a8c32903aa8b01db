"""DiscordChatExporter's JSON. A channel is a domain. Its CSV is read as a table."""

import re
from collections.abc import Iterator

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.exports import Export, Record, value_at
from idiolect.corpus.funnel import BOTS, NOTICES, REPOSTS
from idiolect.corpus.markup import strip_chat_markdown

TYPED = ("Default", "Reply", 0, 19, "0", "19", None)  # the kinds of message that people type
# What the exporter writes for the other kinds. In its CSV nothing else tells them apart.
NOTICE = re.compile(
    r"(Pinned a message|Joined the server|Started a thread|Left the group|Changed the channel "
    r"(icon|name)|(Added|Removed) (a recipient|.{1,40} (to|from) the group)|Started a call that "
    r"lasted [\d,]+ minutes)\.|Changed the channel name: .*"
)


def _dropped(message: Record) -> str | None:
    if message.get("type") not in TYPED:
        return NOTICES
    if value_at(message, "author.isBot"):
        return BOTS
    forwarded = message.get("forwardedMessage") or value_at(message, "reference.type") == "Forward"
    return REPOSTS if forwarded and not message.get("content") else None


EXPORT = Export(
    records="messages",
    author="author.name",
    author_id="author.id",
    text="content",
    time="timestamp",
    domain="$parent.channel.name",
    document="id",
    dropped=_dropped,
)


def recognise(member: Member) -> bool:
    return {"guild", "channel", "messages"} <= member.json_keys


def read(members: Members, encoding: str | None = None) -> Iterator[pl.DataFrame]:
    return EXPORT.read(members, recognise, encoding)


def clean(records: pl.DataFrame) -> pl.Series:
    texts = records["text"].str.replace_all(r"<a?(:\w+:)\d+>", "${1}")  # a server's own emoji
    return strip_chat_markdown(texts.str.replace_all(r"<([@#])[!&]?(\d+)>", "${1}${2}"))
