"""The messages in a file of mail, and the body of each as plain text."""

import email
import re
from collections.abc import Iterator
from email.message import Message
from itertools import pairwise
from typing import IO, cast

from idiolect.corpus.decoding import decode
from idiolect.corpus.documents import html_text
from idiolect.corpus.limits import bounded_lines, read_at_most, too_long
from idiolect.corpus.markup import ASIDE_TEXT

LONGEST_MESSAGE = 1 << 27  # with its attachments
HEADER = re.compile(rb"[!-9;-~]+:")
ENVELOPE = re.compile(rb"From \S.*\d\d?:\d\d")
SEPARATOR = re.compile(r"-- |[-=_*]{10,} ?")  # above a signature or a footer
ESCAPED_FROM = re.compile(rb">+From ")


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


def _html_as_text(page: str, where: str) -> str:
    """With a quotation as a quoted line, so that its attribution goes too."""
    text = html_text(page, where)
    return re.sub(
        ASIDE_TEXT,
        lambda aside: "> " if text[aside.start() - 1 : aside.start()] in "\n" else "",
        text,
    )


def _unflowed(text: str, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next, if that is quoted as deeply."""
    pieces: list[str] = []
    flowing = None  # the quotation marks of a line that goes on
    for before, line in pairwise(["", *re.split(r"\r?\n", text)]):
        unquoted = line.lstrip(">")
        marks, words = line[: len(line) - len(unquoted)], unquoted.removeprefix(" ")
        is_separator = bool(SEPARATOR.fullmatch(words))
        # People type a space after `Best,`, and the name below it is still their sign-off.
        signs_off = before.endswith(", ") and words.istitle() and words[-1].isalpha()
        if marks != flowing or is_separator or signs_off or not words:
            pieces.append(f"\n{marks} " if marks else "\n")
        flowing = marks if words.endswith(" ") and not is_separator else None
        pieces.append(words[:-1] if delete_space and flowing is not None else words)
    return "".join(pieces)[1:]


def _text(part: Message, where: str, encoding: str | None) -> str:
    payload = cast(bytes, part.get_payload(decode=True))
    text = decode(payload, encoding or part.get_content_charset())
    if part.get_content_subtype() == "html":
        return _html_as_text(text, where)
    layout, deletes = (str(part.get_param(name)).lower() for name in ("format", "delsp"))
    return _unflowed(text, deletes == "yes") if layout == "flowed" else text


def read_body(message: Message, where: str, encoding: str | None) -> str | None:
    """Apple Mail goes on in another part after a picture. Any other's second part is a footer."""
    parts = list(_body_parts(message))
    most = None if (message.get_boundary() or "").startswith("Apple-Mail") else 1
    for kind in ("plain", "html"):
        if own := [part for part in parts if part.get_content_subtype() == kind][:most]:
            return "\n".join(_text(part, where, encoding) for part in own)
    return None
