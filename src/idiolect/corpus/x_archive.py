"""The tweets in the archive that X, or Twitter before it, gives an account of its own data."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from idiolect.corpus.archives import X_ARCHIVE, Member, Members
from idiolect.corpus.authors import authors_by_path
from idiolect.corpus.dates import parse_time
from idiolect.corpus.exports import as_list, value_at
from idiolect.corpus.rows import json_lines_of, whole_values
from idiolect.errors import IdiolectError

# Each file is a script that assigns JSON to a name. The oldest archives have a file a month.
ASSIGNMENT = re.compile(r"\s*(?:window\.YTD|Grailbird\.data)\.([a-z_]+?)(?:\.part\d+|[\d_]+)\s*=")
TWEETS, ACCOUNT, LONG_TWEETS = ("tweet", "tweets", "community_tweet"), "account", "note_tweet"


def _content_of(member: Member) -> str | None:
    assigned = member.kind == X_ARCHIVE and ASSIGNMENT.match(member.opening)
    return assigned[1] if assigned else None


def has_tweets(member: Member) -> bool:
    return _content_of(member) in TWEETS


def is_needed(member: Member) -> bool:
    return _content_of(member) in (*TWEETS, ACCOUNT, LONG_TWEETS)


def _folder_of(member: Member) -> str:
    return str(PurePosixPath(member.path).parent)


def _time(written: object, where: str) -> datetime | None:
    time = parse_time(str(written or ""), lambda: "dmy", where)
    return time and time.replace(microsecond=0)


class Archives:
    """Those in one source. The account and the long tweets lie in files beside the tweets."""

    def __init__(self, members: Members, encoding: str | None) -> None:
        self.encoding = encoding
        self.users: dict[str, dict[str, Any]] = {}  # by folder, as is the next
        self.long_texts: dict[str, dict[datetime | None, Any]] = defaultdict(dict)
        paths = []
        for member in members:
            content, folder = _content_of(member), _folder_of(member)
            paths += [member.path] * (content in TWEETS)
            for entry in self._entries(member) if content in (ACCOUNT, LONG_TWEETS) else ():
                if content == ACCOUNT:
                    self.users[folder] = {
                        "screen_name": value_at(entry, "account.username"),
                        "id_str": value_at(entry, "account.accountId"),
                    }
                else:
                    time = _time(value_at(entry, "noteTweet.createdAt"), member.path)
                    self.long_texts[folder][time] = value_at(entry, "noteTweet.core.text")
        self.owners = authors_by_path(paths, by_file_name=False) if len(paths) > 1 else {}

    def _entries(self, member: Member) -> Iterator[Any]:
        lines = (line for line in json_lines_of(member, self.encoding) if line.strip())
        start = next(lines).partition("=")[2]
        for value in whole_values(chain([start], lines), member.path):
            yield from as_list(value)

    def _user(self, member: Member) -> dict[str, Any]:
        if user := self.users.get(_folder_of(member)):
            return user
        if len({*self.owners.values()}) > 1:
            return {"screen_name": self.owners[member.path]}
        raise IdiolectError(
            f"{member.path} does not say whose tweets these are. Name the whole archive, or a "
            "folder that also has its account.js."
        )

    def tweets(self, member: Member) -> Iterator[Any]:
        """As version 1.1 of the API gives them."""
        long_texts = self.long_texts[_folder_of(member)]
        for entry in self._entries(member) if has_tweets(member) else ():
            if not isinstance(tweet := value_at(entry, "tweet") or entry, dict):
                yield None
                continue
            tweet["user"] = tweet.get("user") or self._user(member)
            text = str(value_at(tweet, "full_text|text"))
            if text.startswith("RT @"):
                tweet["retweeted_status"] = True
            # Nothing but its time links a tweet that was cut short to its whole text.
            if long_texts and "…" in text and (time := _time(tweet.get("created_at"), member.path)):
                near = (long_texts.get(time + timedelta(seconds=off)) for off in (0, -1, 1))
                tweet["note_tweet"] = {"text": next(filter(None, near), None)}
            yield tweet
