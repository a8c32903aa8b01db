"""Tweets as JSON, from versions 1.1 and 2 of the API: one a line, or in pages as twarc keeps them.

An account's archive is read too. Tweets in a CSV file are read as a table.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.exports import Export, Record, as_list, value_at
from idiolect.corpus.funnel import NOTICES, REPOSTS
from idiolect.corpus.markup import strip_retweets, unescape
from idiolect.corpus.x_archive import Archives, has_tweets, is_needed

STREAM_EVENTS = {"delete", "limit", "scrub_geo", "status_withheld", "warning", "errors", "meta"}


def _tweets(value: Any) -> Iterator[Any]:
    """A page of version 2 lists its authors apart. The tweets that it only cites are not read."""
    for page in as_list(value):
        users = {
            str(value_at(user, "id")): user for user in as_list(value_at(page, "includes.users"))
        }
        held = value_at(page, "data|statuses")
        for tweet in [page] if held is None else as_list(held):
            user = users.get(str(value_at(tweet, "author_id")))
            yield {"author": user} | tweet if isinstance(tweet, dict) else None


def _dropped(tweet: Record) -> str | None:
    cited = [value_at(other, "type") for other in as_list(tweet.get("referenced_tweets"))]
    if tweet.get("retweeted_status") or "retweeted" in cited:
        return REPOSTS
    return (
        NOTICES if "id" not in tweet and "text" not in tweet and STREAM_EVENTS & {*tweet} else None
    )


def _conversation(tweet: Record) -> object:
    """A tweet that answers none has no thread, or short tweets could never be joined."""
    return tweet.get("conversation_id") if tweet.get("conversation_id") != tweet.get("id") else None


EXPORT = Export(
    records=_tweets,
    author="user.screen_name|author.username",
    author_id="user.id_str|user.id|author_id|author.id",
    text="extended_tweet.full_text|note_tweet.text|full_text|text",
    time="created_at",
    thread=_conversation,
    document="id_str|id",
    dropped=_dropped,
)


def recognise(member: Member) -> bool:
    keys = member.json_keys
    first = {"id_str", "user", "screen_name"} <= keys and keys & {"text", "full_text"}
    marks = {"includes", "edit_history_tweet_ids", "referenced_tweets", "__twarc", "public_metrics"}
    second = {"author_id", "text"} <= keys and (keys & marks or {"data", "result_count"} <= keys)
    paged = {"data", "author_id", "text", "conversation_id"} <= keys
    return bool(first or second or paged) or has_tweets(member)


def read(members: Members, encoding: str | None = None) -> Iterator[pl.DataFrame]:
    archives = cache(lambda: Archives(Members(members.sources, members.include), encoding))

    def values_of(member: Member) -> Iterator[Any] | None:
        return archives().tweets(member) if is_needed(member) else None

    return EXPORT.read(
        members, lambda file: recognise(file) or is_needed(file), encoding, values_of
    )


def clean(records: pl.DataFrame) -> pl.Series:
    return unescape(strip_retweets(records["text"]))
