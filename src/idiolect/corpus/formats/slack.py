"""A Slack workspace's export: a folder for each channel, which is a domain, and `users.json`."""

import re
from collections.abc import Iterator

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.exports import Export, Record, as_list, value_at
from idiolect.corpus.funnel import BOTS, NOTICES, REPOSTS
from idiolect.corpus.markup import strip_chat_markdown, unescape
from idiolect.corpus.rows import json_lines_of, json_values

DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
TYPED = (None, "thread_broadcast", "me_message", "file_share")  # the subtypes that people type


def recognise(member: Member) -> bool:
    keys = member.json_keys
    return {"type", "ts", "text"} <= keys and bool(re.search(r'"\d{9,10}\.\d+"', member.opening))


def read(members: Members, encoding: str | None = None) -> Iterator[pl.DataFrame]:
    users = {
        str(value_at(user, "id")): user
        for member in members
        if member.name in ("users.json", "org_users.json")
        for value in json_values(json_lines_of(member, encoding))
        for user in as_list(value)
    }

    def name(message: Record) -> object:
        listed = value_at(users.get(str(message.get("user"))), "name|real_name")
        return listed or value_at(message, "user_profile.name|user_profile.real_name|username")

    def dropped(message: Record) -> str | None:
        user = str(message.get("user"))
        if message.get("bot_id") or user == "USLACKBOT" or value_at(users.get(user), "is_bot"):
            return BOTS
        if message.get("subtype") not in TYPED:
            return BOTS if message["subtype"] == "bot_message" else NOTICES
        shares = any(value_at(part, "is_share") for part in as_list(message.get("attachments")))
        return REPOSTS if shares and not message.get("text") else None

    export = Export(
        records="messages",
        author=name,
        author_id="user",
        text="text",
        time="ts",
        domain="$folder",
        thread="thread_ts",
        dropped=dropped,
    )
    return export.read(
        members, lambda file: bool(DAY_FILE.fullmatch(file.name)) or recognise(file), encoding
    )


def clean(records: pl.DataFrame) -> pl.Series:
    """Slack puts mentions and links in angle brackets, and escapes those that were typed."""
    texts = (
        records["text"]
        .str.replace_all(r"<([@#])(?:\w+\|)?([^<>|]+)\|?>", "${1}${2}")
        .str.replace_all(r"<!(here|channel|everyone)[^<>]*>", "@${1}")
        .str.replace_all(r"<[^<>|]+\|([^<>]*)>", "${1}")
        .str.replace_all(r"(?m)^&gt;((?:&gt;&gt;)?) ?", "&gt;${1} ")
    )
    return strip_chat_markdown(unescape(texts))
