"""Mastodon's statuses as its API gives them, and the `outbox.json` of an account's archive."""

import re
from collections.abc import Iterator

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.documents import HIDDEN, html_text
from idiolect.corpus.exports import Export, Record, value_at
from idiolect.corpus.funnel import BOTS, REPOSTS
from idiolect.corpus.markup import strip_asides

ACTOR = "actor|object.attributedTo"
QUOTED_POST = {".quote-inline": HIDDEN}  # a link to it, which the server adds


def _handle(post: Record) -> object:
    actor = re.fullmatch(r"https?://([^/]+)/(?:users/|@)([^/]+)", str(value_at(post, ACTOR)))
    return f"{actor[2]}@{actor[1]}" if actor else value_at(post, "account.acct|account.username")


def _dropped(post: Record) -> str | None:
    if post.get("reblog") or post.get("type") == "Announce":
        return REPOSTS
    return BOTS if value_at(post, "account.bot") else None


EXPORT = Export(
    records="orderedItems|statuses",
    author=_handle,
    # An account's `id` is only that on the server that was asked.
    author_id=f"{ACTOR}|account.uri|account.url|account.id",
    text="content|object.content",
    time="created_at|published|object.published",
    thread=lambda post: (
        value_at(post, "object.inReplyTo") and value_at(post, "object.conversation")
    ),
    document="uri|id",
    dropped=_dropped,
)


def recognise(member: Member) -> bool:
    keys = member.json_keys
    outbox = "orderedItems" in keys and keys & {"actor", "attributedTo"}
    return bool(outbox) or {"account", "acct", "content"} <= keys


def read(members: Members, encoding: str | None = None) -> Iterator[pl.DataFrame]:
    return EXPORT.read(members, recognise, encoding)


def clean(records: pl.DataFrame) -> pl.Series:
    texts = [page and html_text(page, "A status", QUOTED_POST) for page in records["text"]]
    return strip_asides(pl.Series("text", texts, pl.String))
