"""Telling a source's format from what its first files hold."""

import re
from collections import Counter, defaultdict
from itertools import islice
from pathlib import PurePosixPath

from idiolect.corpus.readers import amazon, pushshift
from idiolect.corpus.readers.folders import author_depth, is_text
from idiolect.corpus.readers.mail_messages import is_mail, read_headers, split_messages
from idiolect.corpus.readers.members import DAMAGE, Member, Members
from idiolect.corpus.readers.tables import TABLE_NAME, kind_of, opening_text

FILES_TO_SEE = 1000
OWN_MAIL = 0.8  # the share of an author's folder that one sender wrote, or it is a mailbox


def _kind(member: Member) -> str | None:
    """A dump that its own reader would not take by name is still a table of JSON records."""
    head = member.head
    start = opening_text(head)
    keys = set(re.findall(r"""["'](\w+)["']\s*:""", start)) if start.lstrip()[:1] in "[{" else set()
    if member.name in ("utterances.jsonl", "utterances.json") and "text" in keys:
        return "convokit"
    if name := amazon.FILE_NAME.fullmatch(member.name):
        if name["meta"]:
            return "prices"
        if {"reviewerID", "asin"} <= keys or {"rating", "parent_asin", "user_id"} <= keys:
            return "amazon"
    dumped = {"author", "subreddit", "created_utc"} <= keys and keys & {"link_id", "selftext"}
    if dumped and pushshift.FILE_NAME.fullmatch(member.name):
        return "pushshift"
    if member.name.lower().endswith(".xml") and re.search("<Blog>", start[:200], re.I):
        return "blogs"
    if is_mail(head):
        return "mail"
    if TABLE_NAME.fullmatch(member.name) or kind_of(head) in ("Parquet", "JSON"):
        return "table"
    return "text" if is_text(member) else None


def _are_authors_folders(senders: dict[str, str | None]) -> bool:
    """`senders` has, for each text file, None, and for each mail file, who wrote it."""
    depth, by_folder = author_depth([*senders]), defaultdict[str, Counter[str]](Counter)
    for path, sender in senders.items():
        for folder in PurePosixPath(path).parts[:-1][depth : depth + 1]:
            by_folder[folder].update([sender] if sender else [])
    own = sum(max(counts.values(), default=0) for counts in by_folder.values())
    mail = sum(map(bool, senders.values()))
    return bool(by_folder) and own >= OWN_MAIL * mail and not {"cur", "new"} & {*by_folder}


def detect_format(members: Members) -> tuple[str, bool]:
    """The format, and whether the source has Amazon's prices too."""
    kinds, senders = Counter[str | None](), dict[str, str | None]()
    try:
        for member in islice(members, FILES_TO_SEE):
            kinds[kind := _kind(member)] += 1
            if kind == "mail":
                message = next(split_messages(member.stream, member.path), None)
                senders[member.path] = None if message is None else read_headers(message).address
            elif kind == "text":
                senders[member.path] = None
    except DAMAGE as error:
        raise members.damaged(error) from None
    for known in ("convokit", "amazon", "pushshift", "blogs"):
        if kinds[known]:
            return known, known == "amazon" and kinds["prices"] > 0
    if len(senders) > kinds["table"] and _are_authors_folders(senders):
        return "folders", False
    return "mail" if kinds["mail"] and kinds["mail"] >= kinds["table"] else "table", False
