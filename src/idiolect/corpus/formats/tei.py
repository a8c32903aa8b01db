"""TEI documents and corpora. The header names the author; in a transcript, each utterance does."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

import polars as pl

from idiolect.corpus.archives import TEI, Member, Members
from idiolect.corpus.authors import authors_by_path
from idiolect.corpus.documents import ASIDE, Element, name_of, parse_xml, roles, text_of
from idiolect.corpus.markup import strip_asides
from idiolect.corpus.records import frames_of

ROLES = roles(
    block="p l lg ab head div sp item row opener closer salute u",
    hidden="teiHeader fw gap figDesc desc facsimile standOff",
    aside="note del rdg quote cit bibl speaker vocal kinesic incident",
    block_aside="front back epigraph argument figure signed castList",
)
EDITORS_CHOICES = ("corr", "reg", "expan")  # beside the author's `sic`, `orig` and `abbr`
AUTHORS = ("{*}titleStmt/{*}author", "{*}correspAction[@type='sent']/{*}persName")
AUTHORS_OF_SOURCE = "{*}sourceDesc//{*}author"
DATES = ("{*}creation//{*}date", "{*}correspAction/{*}date", "{*}setting/{*}date")
UNKNOWN = re.compile(r"\W*(anon(ym\w*)?|unknown|unbekannt|inconnu)\W*", re.I)


def recognise(member: Member) -> bool:
    return member.kind == TEI


def _role(element: Element) -> str | None:
    name = name_of(element)
    if name in EDITORS_CHOICES and name_of(element.getparent()) == "choice":
        return ASIDE
    if name == "lb":
        return None if element.get("break") == "no" else "\n"
    return ROLES.get(name)


def running_text(root: Element) -> str:
    for line_break in root.iterfind(".//{*}lb[@break='no']"):  # within a word
        line_break.tail = (line_break.tail or "").lstrip()
        if (before := line_break.getprevious()) is None:
            line_break.getparent().text = (line_break.getparent().text or "").rstrip()
        else:
            before.tail = (before.tail or "").rstrip()
    return text_of(root, _role)


def _name(person: Element) -> str:
    parts = [*person.iter("{*}forename"), *person.iter("{*}surname")]
    whole = next(person.iter("{*}persName", "{*}name"), person)
    pieces = [part.text or "" for part in parts] if len(parts) > 1 else whole.itertext()
    return " ".join(" ".join(pieces).split())


def _author(header: Element) -> dict[str, str | None] | None:
    """Empty for a joint or anonymous work, and None if the header does not say."""
    for path in (*AUTHORS, AUTHORS_OF_SOURCE):
        if people := header.findall(f".//{path}"):
            names = {*map(_name, people)}
            if len(names) > 1 or UNKNOWN.fullmatch(name := names.pop()):
                return {}
            tags = people[0].iter("{*}author", "{*}persName", "{*}name")
            ids = (tag.get("ref") or tag.get("key") for tag in tags)
            if (id_ := next(filter(None, ids), None)) or name:
                return {"author": name or None, "author_id": id_}
    return None


def _time(header: Element) -> datetime | None:
    for date in (date for path in DATES for date in header.iterfind(f".//{path}")):
        with suppress(ValueError):
            year, month, day = [*date.get("when", date.text or "")[:10].split("-"), "1", "1"][:3]
            return datetime(int(year), int(month), int(day))
    return None


def _texts(member: Member, owner: str | None) -> Iterator[dict[str, Any]]:
    root = parse_xml(member.stream, member.path)
    people = {
        f"#{person.get('{http://www.w3.org/XML/1998/namespace}id')}": _name(person)
        for person in root.iterfind(".//{*}listPerson/{*}person")
    }
    for number, document in enumerate(root.iter("{*}TEI", "TEI.2")):
        if (text := document.find("{*}text")) is None:
            continue
        header = next(document.iterfind("{*}teiHeader"), text.makeelement("teiHeader"))
        about = {"document": f"{member.path}#{number}", "time": _time(header)}
        utterances = text.findall(".//{*}u[@who]")
        for utterance in utterances:
            who = utterance.get("who")
            speaker = {"author": people.get(who), "author_id": who.lstrip("#")}
            yield about | ({} if " " in who else speaker) | {"text": running_text(utterance)}
        if not utterances:
            author = _author(header)
            yield (
                about
                | ({"author": owner} if author is None else author)
                | {"text": running_text(text)}
            )


def _rows(members: Members) -> Iterator[dict[str, Any]]:
    owners = authors_by_path([member.path for member in members if recognise(member)])
    for member in members:
        if recognise(member):
            yield from _texts(member, owners[member.path])
        else:
            members.pass_over(member)


def read(members: Members) -> Iterator[pl.DataFrame]:
    return frames_of(_rows(members))


def clean(records: pl.DataFrame) -> pl.Series:
    return strip_asides(records["text"])
