"""A folder for each author, with text files or mail in it."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.decoding import TextLines
from idiolect.corpus.formats import mail
from idiolect.corpus.formats.mail import read_body, read_headers, split_messages
from idiolect.corpus.funnel import BOTS
from idiolect.corpus.limits import LONGEST_RECORD, too_long
from idiolect.corpus.records import frames_of

OWN_MAIL = 0.8  # the share of an author's folder that one sender wrote, or it is a mailbox
TEXT_NAME = re.compile(r"[^.]+|.+\.(txt|text|md|\d+)", re.I)


def recognise(member: Member) -> bool:
    chosen = "/" not in member.path and not member.head.startswith((b"%PDF", b"{\\rtf"))
    return bool(chosen or TEXT_NAME.fullmatch(member.name)) and not member.is_binary


def read_text(member: Member, encoding: str | None) -> str:
    lines, size = [], 0
    for line in TextLines(member.stream, member.head, member.path, encoding):
        lines.append(line)
        if (size := size + len(line)) > LONGEST_RECORD:
            raise too_long(member.path)
    return "".join(lines)


def author_depth(paths: list[str]) -> int:
    """Which part of a path names the author: the first at which the files' folders part ways."""
    folders = {PurePosixPath(path).parts[:-1] for path in paths}
    deepest = max(map(len, folders), default=0)
    shared = len(os.path.commonprefix([parts for parts in folders if len(parts) > 1] or [()]))
    return max(1, min(shared, deepest - 1))


def are_authors_folders(senders: dict[str, str | None]) -> bool:
    """`senders` has, for each text file, None, and for each mail file, who wrote it."""
    depth, by_folder = author_depth([*senders]), defaultdict[str, Counter[str]](Counter)
    for path, sender in senders.items():
        for folder in PurePosixPath(path).parts[:-1][depth : depth + 1]:
            by_folder[folder].update([sender] if sender else [])
    by_owners = sum(max(counts.values(), default=0) for counts in by_folder.values())
    mails = sum(map(bool, senders.values()))
    return bool(by_folder) and by_owners >= OWN_MAIL * mails and not {"cur", "new"} & {*by_folder}


def _rows(members: Members, encoding: str | None) -> Iterator[dict[str, Any]]:
    depth = author_depth([file.path for file in members if mail.recognise(file) or recognise(file)])
    for member in members:
        author = "".join(PurePosixPath(member.path).parts[:-1][depth : depth + 1]) or None
        if mail.recognise(member):
            for number, message in enumerate(split_messages(member.stream, member.path)):
                header = read_headers(message)
                yield {
                    "author": author,
                    "author_name": header.name,
                    "domain": header.mailing_list,
                    "time": header.time,
                    "document": f"{member.path}#{number}",
                    "thread": next(iter(header.references), header.message_id),
                    "item": "mail",
                    "text": read_body(message),
                    "dropped": BOTS if header.automatic else None,
                }
        elif recognise(member):
            yield {"author": author, "document": member.path, "text": read_text(member, encoding)}
        else:
            members.pass_over(member)


def read(members: Members, encoding: str | None = None) -> Iterator[pl.DataFrame]:
    return frames_of(_rows(members, encoding))


def clean(records: pl.DataFrame) -> pl.Series:
    """A text file stays as it is. Mail among them is cleaned as mail."""
    is_mail = records["item"].eq_missing("mail")
    bodies = mail.clean(records.with_columns(text=pl.when(is_mail).then("text")))
    return bodies.zip_with(is_mail, records["text"])
