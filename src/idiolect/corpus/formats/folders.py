"""A folder for each author, with texts, documents or mail in it, or one of `Author_Title.txt`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import polars as pl

from idiolect.corpus.archives import DOCX, HTML, ODT, PDF, TEI, TRANSCRIPTS, XML, Member, Members
from idiolect.corpus.authors import authors_by_path, speaker
from idiolect.corpus.bbcode import strip_bbcode
from idiolect.corpus.documents import html_text, parse_xml
from idiolect.corpus.formats import mail
from idiolect.corpus.limits import joined
from idiolect.corpus.mail.headers import read_headers
from idiolect.corpus.mail.messages import split_messages
from idiolect.corpus.markup import FENCED_CODE, replace, strip_asides, strip_publishers_matter
from idiolect.corpus.metadata import read_metadata
from idiolect.corpus.office import office_text
from idiolect.corpus.pdf import pdf_text
from idiolect.corpus.records import frames_of
from idiolect.corpus.tei_text import running_text
from idiolect.corpus.transcripts import turns_in

OWN_MAIL = 0.8  # the share of an author's folder that one sender wrote, or it is a mailbox
TEXT_NAME = re.compile(r"[^.]+|.+\.(txt|text|md|markdown|mdx|qmd|rmd|\d+)", re.I)
CHARSET = re.compile(r"""<meta[^<>]+charset=["']?([\w-]+)""", re.I)


def recognise(member: Member) -> bool:
    if member.is_document:
        return True
    named = "/" not in member.path or TEXT_NAME.fullmatch(member.name)
    return bool(named) and member.kind in (None, XML)


def _text(member: Member, members: Members, encoding: str | None) -> str:
    if member.kind in (DOCX, ODT):
        return office_text(member)
    if member.kind == PDF:
        return pdf_text(member, members)
    if member.kind in (TEI, XML):
        return running_text(parse_xml(member.stream, member.path))
    declared = CHARSET.search(member.opening) if member.kind == HTML else None
    text = joined(lines := member.lines(encoding, declared and declared[1]), member.path)
    members.remark_encoding(lines)
    return html_text(text, member.path) if member.kind == HTML else text


def count_authors(senders: dict[str, str | None]) -> int:
    """How many authors the files are sorted by: none if they are a mailbox.

    `senders` has, for each text file, None, and for each mail file, who wrote it.
    """
    mails, by_author = sum(map(bool, senders.values())), defaultdict[str, Counter[str]](Counter)
    for path, author in authors_by_path(senders, by_file_name=not mails).items():
        if author:
            by_author[author].update(filter(None, [senders[path]]))
    by_owners = sum(max(counts.values(), default=0) for counts in by_author.values())
    is_mailbox = by_owners < OWN_MAIL * mails or (mails and {"cur", "new"} & {*by_author})
    return 0 if is_mailbox else len(by_author)


def has_metadata(members: Members) -> bool:
    return bool(read_metadata(members, _text_paths(members))[0])


def _text_paths(members: Members) -> dict[str, None]:
    return {file.path: None for file in members if mail.recognise(file) or recognise(file)}


def _messages(member: Member, encoding: str | None) -> Iterator[dict[str, Any]]:
    for number, message in enumerate(split_messages(member.stream, member.path)):
        header = read_headers(message)
        yield mail.row_of(message, header, member.path, encoding) | {
            "document": f"{member.path}#{number}",
            "thread": next(iter(header.references), header.message_id),
            "item": "mail",
        }


def _turns(
    member: Member, members: Members, encoding: str | None, owner: str | None
) -> Iterator[dict[str, Any]]:
    """The speakers are the authors, unless there is only one, who has no name of their own."""
    turns = turns_in(_text(member, members, encoding), member.kind or "", member.path)
    if is_shared := len({turn.speaker for turn in turns} - {None}) > 1:
        members.remark("has the words of several speakers", member.path)
    for turn in turns:
        who = speaker(turn.speaker, member.path, turn.is_code) if turn.speaker else {}
        if not is_shared and owner and (not who or who["author_id"]):
            who = {"author": owner}
        document = f"{member.path}#{turn.part}" if turn.part else member.path
        yield {"author": None, "document": document, "time": turn.time, "text": turn.text} | who
    if not turns:
        yield {"document": member.path}


def rows_of(members: Members, encoding: str | None) -> Iterator[dict[str, Any]]:
    paths = _text_paths(members)
    described, tables = read_metadata(members, paths, encoding)
    authors = authors_by_path(paths)
    if any("author" in given for given in described.values()):
        authors = {path: given.pop("author", None) for path, given in described.items()}
    for member in members:
        author = authors.get(member.path)
        if member.path not in paths:
            if member.path not in tables:
                members.pass_over(member)
            continue
        if mail.recognise(member):
            rows = _messages(member, encoding)
        elif member.kind in TRANSCRIPTS:
            rows = _turns(member, members, encoding, author)
        else:
            rows = iter([{"document": member.path, "text": _text(member, members, encoding)}])
        given = {field: value for field, value in described.get(member.path, {}).items() if value}
        yield from ({"author": author} | row | given for row in rows)


def read(members: Members, encoding: str | None = None) -> Iterator[pl.DataFrame]:
    return frames_of(rows_of(members, encoding))


def clean(records: pl.DataFrame) -> pl.Series:
    """Mail among the files is cleaned as mail."""
    is_mail = records["item"].eq_missing("mail")
    bodies = mail.clean(records.with_columns(text=pl.when(is_mail).then("text")))
    texts = strip_bbcode(strip_asides(replace(records["text"], r"\r\r?\n|\r", "\n")))
    texts = replace(texts, f"(?m)^{FENCED_CODE}", "")
    return bodies.zip_with(is_mail, strip_publishers_matter(texts))
