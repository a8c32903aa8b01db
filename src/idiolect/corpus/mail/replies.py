"""The sender's own words in a body: without quotations, their attributions and the sign-off."""

import re
from itertools import pairwise

from idiolect.corpus.mail.endings import before_ending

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
LONGEST_ATTRIBUTION = 300  # a longer line is a paragraph that was not wrapped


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
    if kept and len(kept[-1]) <= LONGEST_ATTRIBUTION and ATTRIBUTION.search(kept[-1]):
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
    lines = _without_quotations(_with_usual_marks(before_ending(body).rstrip().split("\n")))
    lines = [line for line in lines if not SURE_ATTRIBUTION.fullmatch(line)]
    return "\n".join(_before_sign_off(lines, name, address))
