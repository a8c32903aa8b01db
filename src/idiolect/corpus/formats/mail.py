"""Mail in mbox files or folders of messages. A mailing list is a domain."""

from __future__ import annotations

import email
import email.errors
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parseaddr, parsedate_to_datetime
from itertools import pairwise
from typing import IO, Any

import polars as pl
import scipy

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.authors import plain_name
from idiolect.corpus.decoding import decode
from idiolect.corpus.documents import html_text
from idiolect.corpus.funnel import BOTS
from idiolect.corpus.limits import bounded_lines, read_at_most, too_long
from idiolect.corpus.markup import ASIDE_TEXT
from idiolect.corpus.records import frames_of

LONGEST_MESSAGE = 1 << 27  # with its attachments
LONGEST_SENDER = 1000
HEADER = re.compile(rb"[!-9;-~]+:")
VIA_LIST = re.compile(r"(.+?)[\"']? \(?via \S.*", re.I)
# Where lists that rewrite `From` keep the sender's address, the surest first.
ORIGINAL_SENDERS = ("x-original-from", "x-original-sender", "x-mailfrom", "reply-to")
ENVELOPE = re.compile(rb"From \S.*\d\d?:\d\d")
ESCAPED_FROM = re.compile(rb">+From ")
MESSAGE_ID = re.compile(r"<([^<>\s]+)>")


@dataclass(frozen=True)
class Headers:
    address: str
    name: str
    mailing_list: str | None
    time: datetime | None
    message_id: str | None
    references: list[str]
    subject: str
    automatic: bool


def recognise(member: Member) -> bool:
    """A text may well open with `From:` or `Title:`, so it takes a sender and one more header."""
    head = member.head.removeprefix(b"\xef\xbb\xbf").lstrip()
    block = re.split(rb"\r?\n\r?\n", head, maxsplit=1)[0]
    names = {name.lower() for name in re.findall(rb"(?m)^([\w-]+):", block)}
    known = names & {b"date", b"subject", b"message-id", b"to"} and b"from" in names
    return bool(
        (HEADER.match(block) or block.startswith(b"From ")) and (known or b"received" in names)
    )


def split_messages(stream: IO[bytes], where: str) -> Iterator[Message]:
    """The messages of an mbox, or the one of a message file; none if the file is not mail."""
    first = stream.readline(LONGEST_MESSAGE).removeprefix(b"\xef\xbb\xbf")
    while first.isspace():
        first = stream.readline(LONGEST_MESSAGE)
    if not first.startswith(b"From "):
        if HEADER.match(first):
            yield email.message_from_bytes(first + read_at_most(stream, where, LONGEST_MESSAGE))
        return
    lines: list[bytes] = []
    size = 0
    for line in bounded_lines(stream, where):
        if (size := size + len(line)) > LONGEST_MESSAGE:
            raise too_long(where, LONGEST_MESSAGE)
        # Some programs leave a body's "From " unescaped, so an envelope needs its time too.
        if ENVELOPE.match(line) and lines and lines[-1].isspace():
            yield email.message_from_bytes(b"".join(lines))
            lines, size = [], 0
        else:
            lines.append(line[1:] if ESCAPED_FROM.match(line) else line)
    yield email.message_from_bytes(b"".join(lines))


def _header(message: Message, name: str) -> str:
    for key, value in message.raw_items():
        if key.lower() == name:
            return " ".join(decode(value.encode("ascii", "surrogateescape")).split())
    return ""


def _decode_words(value: str) -> str:
    with suppress(email.errors.HeaderParseError, UnicodeError):
        return "".join(
            decode(chunk, charset) if isinstance(chunk, bytes) else chunk
            for chunk, charset in decode_header(value)
        )
    return value


def _time(value: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        time = parsedate_to_datetime(value)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    return None


def _mailing_list(message: Message) -> str | None:
    if list_id := _header(message, "list-id"):
        bracketed = MESSAGE_ID.search(list_id)
        return (bracketed[1] if bracketed else list_id).lower()
    older = re.search(r"([\w.+-]+?)(?:-help)?@([\w.-]+)", _header(message, "mailing-list"))
    return f"{older[1]}.{older[2]}".lower() if older else None


def _mailbox(written: str) -> tuple[str, str]:
    """The name and the address."""
    # Mailman's archives write `jo at example.org (Jo)`.
    name, address = parseaddr(re.sub(r"^(\S+) at (\S+\.\S+)", r"\1@\2", written))
    if "@" not in address and (found := re.search(r"[^\s<>]+@[^\s<>]+", written)):
        name, address = written[: found.start()].strip(' <"'), found[0]
    return _decode_words(name).strip("\"' "), address.lower()


def _sender(message: Message) -> tuple[str, str]:
    """A list may put its own address in `From`, so that the message passes DMARC's check."""
    name, address = _mailbox(_header(message, "from")[:LONGEST_SENDER])
    if munged := re.fullmatch(
        r"(.+@.+)\.invalid|(.+)=(?:40)?([\w.-]+\.\w+)@(?:dmarc\..+|groups\.io)", address
    ):
        via = VIA_LIST.fullmatch(name)
        return via[1] if via else name, munged[1] or f"{munged[2]}@{munged[3]}"
    of_list = " ".join(_header(message, key) for key in ("list-post", "x-beenthere")).lower()
    is_lists = address in re.split(r"[\s<>:,]", of_list) or address.replace(
        "@", "."
    ) == _mailing_list(message)
    via = VIA_LIST.fullmatch(name)
    if not address or not (via or is_lists):
        return name, address
    name = via[1].strip("\"' ") if via else name
    for key in (*ORIGINAL_SENDERS, "cc"):
        others = [
            (_decode_words(other).strip("\"' "), mailbox.lower())
            for other, mailbox in getaddresses([_header(message, key)])
            if "@" in mailbox and mailbox.lower() != address and mailbox.lower() not in of_list
        ]
        namesakes = [other for other in others if other[0].casefold() == name.casefold()]
        if found := namesakes or ([] if key == "cc" else others):
            return name if via else found[0][0], found[0][1]
    if within := re.search(r"[^\s<>()]+@[^\s<>()]+", name):  # Yahoo's groups put it into the name
        return name[: within.start()].strip(" (<"), within[0].lower()
    return name, name.casefold() if via else ""


def read_headers(message: Message) -> Headers:
    name, address = _sender(message)
    return Headers(
        # Tagged and expiring addresses reach one person.
        address=re.sub(r"(\+|-dated-)[^@]*@", "@", address),
        name=name,
        mailing_list=_mailing_list(message),
        time=_time(_header(message, "date")),
        message_id=next(iter(MESSAGE_ID.findall(_header(message, "message-id"))), None),
        references=MESSAGE_ID.findall(
            _header(message, "references") + _header(message, "in-reply-to")
        ),
        subject=_decode_words(_header(message, "subject")),
        automatic=_header(message, "auto-submitted").lower().startswith("auto-")
        or message.get_content_type() == "multipart/report",
    )


def first_sender(member: Member) -> str | None:
    message = next(split_messages(member.stream, member.path), None)
    return None if message is None else read_headers(message).address


def _body_parts(part: Message) -> Iterator[Message]:
    """Leaf parts, less attachments and enclosed messages, which others may have written."""
    if part.get_content_disposition() == "attachment":
        return
    if part.get_content_maintype() == "text":
        yield part
    elif part.get_content_maintype() == "multipart" and part.is_multipart():
        for inner in part.get_payload():
            if isinstance(inner, Message):
                yield from _body_parts(inner)


def _html_as_text(page: str) -> str:
    """With a quotation as a quoted line, so that its attribution goes too."""
    text = html_text(page, "A message")
    return re.sub(
        ASIDE_TEXT,
        lambda aside: "> " if text[aside.start() - 1 : aside.start()] in "\n" else "",
        text,
    )


def read_body(message: Message, encoding: str | None = None) -> str | None:
    parts = list(_body_parts(message))
    for kind in ("plain", "html"):
        for part in parts:
            payload = part.get_payload(decode=True)
            if part.get_content_subtype() == kind and isinstance(payload, bytes):
                text = decode(payload, encoding or part.get_content_charset())
                return text if kind == "plain" else _html_as_text(text)
    return None


SUBJECT_PREFIXES = re.compile(r"^(\s*((re|fwd?|aw|sv)\s*(\[\d+\])?\s*:|\[[^\]]*\]))*", re.I)


def _messages(members: Members) -> Iterator[Message]:
    for member in members:
        found = False
        for message in split_messages(member.stream, member.path):
            found = True
            yield message
        if not found:
            members.pass_over(member)


def _authors(headers: Sequence[Headers]) -> dict[str, str]:
    """Addresses mostly used under one full name are one author, so that nobody is in two splits."""
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for header in headers:
        if header.address and header.name:
            names[header.address][plain_name(header.name).casefold()] += 1
    addresses = defaultdict(list)
    for address, counts in names.items():
        name, count = counts.most_common(1)[0]
        if " " in name and count > counts.total() / 2:
            addresses[name].append(address)
    return {address: min(group) for group in addresses.values() for address in group}


def _threads(headers: Sequence[Headers]) -> list[str]:
    """Messages linked by a reference or by their subject, since many clients set no reference."""
    linked = scipy.cluster.hierarchy.DisjointSet(range(len(headers)))
    first_with: dict[tuple[str, str], int] = {}
    for number, header in enumerate(headers):
        subject = SUBJECT_PREFIXES.sub("", header.subject).strip().casefold()
        ids = [("id", id_) for id_ in [header.message_id, *header.references] if id_]
        for link in [*ids, ("subject", subject)] if subject else ids:
            linked.merge(first_with.setdefault(link, number), number)
    return [f"thread-{linked[number]}" for number in range(len(headers))]


def _rows(members: Members, encoding: str | None) -> Iterator[dict[str, Any]]:
    """Senders and threads only show across messages, so the headers get a pass of their own."""
    headers = [read_headers(message) for message in _messages(members)]
    authors = _authors(headers)
    for message, header, thread in zip(_messages(members), headers, _threads(headers), strict=True):
        yield {
            "author": authors.get(header.address, header.address),
            "author_name": header.name,
            "domain": header.mailing_list,
            "time": header.time,
            "document": header.message_id,
            "thread": thread,
            "text": read_body(message, encoding),
            "dropped": BOTS if header.automatic else None,
        }


def read(members: Members, encoding: str | None = None) -> Iterator[pl.DataFrame]:
    return frames_of(_rows(members, encoding))


# Nothing after such a line is the sender's own.
END = re.compile(
    r"""^[ \t]*(?:
        -{2,3}[ \t]*$                                           # signature
      | [-_=]{20,}[ \t]*\n(?:.*\n){0,2}.*(?:sponsored\ by|mailing\ list|listinfo|unsubscri
            |do\ you\ yahoo|msn\.com|hotmail|confidential)      # list footer, advert, disclaimer
      | _{30,}[ \t]*$
      | -+\ ?yahoo!\ groups\ sponsor
      | to\ unsubscribe\b
      | this\ (?:e-?mail|message|communication)\b.{0,80}\s.{0,80}\b(?:confidential|privileged)
      | -*\ ?(?:begin\ )?(?:original|forwarded)\ (?:message|text)\b[ \t]*(?:-|:|$|from\b)
      | -+\ ?forwarded\ by|forwarded-by:
      | (?:from|date):\ .*\n(?:[ \t]*(?:from|sent|date|to|cc|subject|reply-to|sender):.*\n){2}
      | \*?(?:from|von|de|da|van|från|fra|od|от|від|από|lähettäjä|feladó|kimden
            |\u05de\u05d0\u05ea|\u0645\u0646|差出人|发件人|寄件者|보낸\ 사람)\s?[:\uff1a].*\n\n?
            (?:[ \t*]*(?:sent|date|to|cc|subject|gesendet|datum|an|betreff|envoyé|à|objet|enviad[oa]
            (?:\ e[lm])?|fecha|data|para|asunto|assunto|inviato|a|oggetto|verzonden|aan|onderwerp
            |skickat|sendt|till?|ämne|emne|wysłano|do|temat|odesláno|komu|předmět|lähetetty|aihe
            |vastaanottaja|küldve|címzett|tárgy|gönderildi|kime|konu
            |[^\x00-\u02ff][^:\uff1a\n]{0,15})
            \s?[:\uff1a].*(?:\n\n?|$)){2}      # the headers of a quoted message
      | \w{2,12}\s?:\ .{0,80}<\S+@\S+>\n(?:\w[\w\ ]{0,15}\s?:\ .*\n){3}\n  # in any language
      | -{2,}\ ?(?:(?:ursprüngliche|original|weitergeleitete)[\ -]?nachricht|mensa(?:je|gem)\ \w+
            |message\ (?:d.origine|original|transféré|transmis)|messaggio\ (?:originale|inoltrato)
            |(?:oorspronkelijk|doorgestuurd)\ bericht|\w+\ meddel(?:ande|else)|\w+\ wiadomość
            |\w+\ сообщение|原始邮件|原始郵件|转发的?邮件|元のメッセージ|원본\ 메시지)\ ?-{2,}
      | (?:anfang\ der\ weitergeleiteten\ nachricht|début\ du\ message\ (?:réexpédié|transféré)
            |inicio\ del\ mensaje\ reenviado|inizio\ messaggio\ inoltrato)\s?:
      | (?:von\ meinem\ \w+\ gesendet|(?:envoyé\ de\ mon|enviado\ desde\ mi)\ \w+)[ \t]*$
      | -----begin\ pgp\ signature
      | sent\ from\ my\ \w+(?:\ \w+)?[ \t]*$
      | diff\ -\w|index:\ \S+\n=====                            # a patch
    )""",
    re.I | re.M | re.X,
)
PGP_HEADER = re.compile(r"^-----BEGIN PGP SIGNED MESSAGE-----\n(?:Hash:.*\n)*", re.M)
QUOTED = re.compile(r"[ \t]*(?:[A-Za-z]{0,10}>(?:\s|>|$)|[>|]|:(?:\s|$))")
ATTRIBUTION = re.compile(
    r"\b(?:wrote|writes|said|says|schrieb|a écrit|escribió|mentioned|scribbled|thus spake|quoth"
    r"|ha scritto|escreveu|schreef|skrev|kirjoitti|napisał\w?|napsal\w?|írta|yazd\u0131"
    r"|έγραψε|пишет|написал\w?)\b"
    r"[^.!?]{0,80}[:.,]*\s*$|^\s*(?:quoting|in reply to)\b|[\w.]@\w.*:\s*$|\d\d:\d\d.*:\s*$"
    r"|(?:写道|寫道|書きました|작성)\s*[:\uff1a]\s*$",
    re.I,
)
ATTRIBUTION_START = re.compile(
    r"\s*(?:On|At|In|Once upon a time|Am|Le|El|Il|Em|Op|Den|W dniu)\b.*(?:\d|@)"
)
SURE_ATTRIBUTION = re.compile(r"(?=.{0,200}$).*(?:\d{4}|\d:\d\d|@).*\b(?:wrote|writes?)[ \t]*:\s*")
ODD_MARK = re.compile(r"[ \t]*(?:--\]|[)\]}#%*~=+])")
CITED_HEADER = re.compile(r"\s*(?:Date|From|To|Cc|Sent|Subject|Message-ID):\s", re.I)
SIGN_OFF_LINES = 12


def _with_usual_marks(lines: list[str]) -> list[str]:
    """Some people quote with `)` or `#`. The line after an attribution shows which."""
    filled = [line for line in lines if line.strip()]
    marks = tuple(
        mark[0].strip()
        for before, line in pairwise(filled)
        if SURE_ATTRIBUTION.fullmatch(before) and (mark := ODD_MARK.match(line))
    )
    return [f"> {line}" if line.lstrip().startswith(marks) else line for line in lines]


def _without_quotations(lines: list[str]) -> list[str]:
    kept: list[str] = []
    quoting = False
    for number, line in enumerate(lines):
        if QUOTED.match(line):
            if not quoting:
                _drop_attribution(kept)
            quoting = True
        elif (quoting and not line.strip()) or (quoting and _is_wrapped_quotation(lines, number)):
            continue
        elif not CITED_HEADER.match(line):
            if quoting and kept:
                kept.append("")
            kept.append(line)
            quoting = False
    return kept


def _is_wrapped_quotation(lines: list[str], number: int) -> bool:
    """A long quoted line that a mail program broke, leaving its tail unmarked."""
    before, line = lines[number - 1], lines[number]
    continues = number + 1 < len(lines) and QUOTED.match(lines[number + 1])
    return bool(continues and QUOTED.match(before) and len(before) > 60 and len(line) < 30)


def _drop_attribution(kept: list[str]) -> None:
    while kept and not kept[-1].strip():
        kept.pop()
    if kept and ATTRIBUTION.search(kept[-1]):
        last = kept.pop()
        if kept and not ATTRIBUTION_START.match(last) and ATTRIBUTION_START.match(kept[-1]):
            kept.pop()
    while kept and not kept[-1].strip():
        kept.pop()


def _signatures(name: str, address: str) -> set[str]:
    words = re.findall(r"[^\W\d_]+", name.casefold())
    initials = "".join(word[0] for word in words)
    first_and_last = initials[:1] + initials[-1:]
    return {*words, *initials, initials, first_and_last, address.partition("@")[0]}


def _before_sign_off(lines: list[str], name: str, address: str) -> list[str]:
    """Cut at a line that is only the sender's name: a signature or pasted text follows it."""
    signatures = _signatures(name, address)
    for number, line in enumerate(lines[1:], start=1):
        words = re.findall(r"[^\W_]+", re.sub(r"\S+@\S+", "", line.casefold()))
        if not words or not signatures.issuperset(words) or line.rstrip().endswith((",", ":", "]")):
            continue  # with such an ending, it addresses or cites a namesake
        # Initials are too easily something else, except near the end.
        if len("".join(words)) > 2 or number >= len(lines) - SIGN_OFF_LINES:
            return lines[:number]
    return lines


def senders_words(body: str, name: str, address: str) -> str:
    if PGP_HEADER.search(body):
        body = re.sub(r"(?m)^- (?=-(?!----BEGIN))", "", PGP_HEADER.sub("", body))
    if end := END.search(body):
        body = body[: end.start()]
    lines = _without_quotations(_with_usual_marks(body.rstrip().split("\n")))
    lines = [line for line in lines if not SURE_ATTRIBUTION.fullmatch(line)]
    return "\n".join(_before_sign_off(lines, name, address))


def clean(records: pl.DataFrame) -> pl.Series:
    rows = records.select("text", "author_name", "author").iter_rows()
    texts = [
        body and senders_words(body, name or "", address or "") for body, name, address in rows
    ]
    return pl.Series("text", texts, pl.String)
