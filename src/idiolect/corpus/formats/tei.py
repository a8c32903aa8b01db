"""TEI documents and corpora. The header names the author; in a transcript, each utterance does."""

import re
from collections import ChainMap, Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

import polars as pl

from idiolect.corpus.archives import TEI, Member, Members
from idiolect.corpus.authors import authors_by_path, speaker
from idiolect.corpus.documents import Element, name_of, parse_xml
from idiolect.corpus.markup import strip_asides
from idiolect.corpus.metadata import read_metadata
from idiolect.corpus.records import frames_of
from idiolect.corpus.tei_text import running_text

AUTHORS = ("{*}titleStmt/{*}author", "{*}correspAction[@type='sent']/{*}persName")
AUTHORS_OF_SOURCE = "{*}sourceDesc//{*}author"
SOURCES = ("firstEdition", "printSource", "unspecified")
DATES = (
    *("{*}creation//{*}date", "{*}correspAction/{*}date", "{*}setting/{*}date"),
    "{*}recording/{*}date",
    *(f"{{*}}sourceDesc//*[@type='{kind}']//{{*}}date" for kind in SOURCES),
)
DATE = re.compile(r"(?<!\d)(\d{4})(?:-(0\d|1[0-2])(?!\d)(?:-(\d\d))?)?")
UNKNOWN = re.compile(r"\W*(anon(ym\w*)?|unknown|unbekannt|inconnu)\W*", re.I)
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
Person = dict[str, str | None]  # a record's `author` and `author_id`


def recognise(member: Member) -> bool:
    return member.kind == TEI


def _name(person: Element) -> str:
    whole = next(person.iter("{*}persName", "{*}name"), person)
    if whole is person and name_of(person) in ("person", "personGrp"):
        return ""  # it gives an age or a sex at most
    parts = [*whole.iter("{*}forename"), *whole.iter("{*}surname")]
    pieces = [part.text or "" for part in parts] if len(parts) > 1 else whole.itertext()
    return " ".join(" ".join(pieces).split())


def _people(holder: Element, where: str) -> dict[str, Person]:
    """By `xml:id`. That holds only within one file, so across files the name says who is who."""
    listed = holder.iter("{*}person", "{*}personGrp", "{*}role")
    names = {tag.get(XML_ID): _name(tag) for tag in listed if tag.get(XML_ID)}
    bearers = Counter(names.values())
    return {
        id_: speaker(name, where)
        if name and bearers[name] == 1
        else speaker(id_, where, is_local=True) | {"author": name or id_}
        for id_, name in names.items()
    }


def _author(header: Element, people: Mapping[str, Person]) -> Person | None:
    """Empty for a joint or anonymous work, and None if the header does not say."""
    for path in (*AUTHORS, AUTHORS_OF_SOURCE):
        if named := header.findall(f".//{path}"):
            names = {*map(_name, named)}
            if len(names) > 1 or UNKNOWN.fullmatch(name := names.pop()):
                return {}
            tags = named[0].iter("{*}author", "{*}persName", "{*}name")
            id_ = next(filter(None, (tag.get("ref") or tag.get("key") for tag in tags)), "")
            is_local = id_.startswith("#")
            if is_local and not name and id_[1:] in people:
                return people[id_[1:]]
            if id_ or name:
                return {"author": name or None, "author_id": None if is_local and name else id_}
    return None


def _time(header: Element) -> datetime | None:
    for date in (date for path in DATES for date in header.iterfind(f".//{path}")):
        written = date.get("when") or date.get("from") or date.text or date.get("notBefore")
        if found := DATE.search(written or ""):
            with suppress(ValueError):
                return datetime(int(found[1]), int(found[2] or 1), int(found[3] or 1))
    return None


def _turns(text: Element, names: tuple[str, ...]) -> Iterator[tuple[str, Element]]:
    """Each utterance, after who speaks it. That may be given by the block that holds it."""
    for turn in text.iter(*names):
        if next(turn.iterancestors(*names), None) is None:
            holders = (turn, *turn.iterancestors("{*}annotationBlock"))
            label = turn.findtext("{*}speaker", "").strip(" \n.:")
            who = next(filter(None, (tag.get("who") for tag in holders)), "").strip()
            is_name = "#" not in who and who in (turn.get("name"), label.partition(" (")[0])
            yield label if not who else who if is_name or len(who.split()) == 1 else "", turn


def _texts(member: Member, owner: str | None) -> Iterator[dict[str, Any]]:
    root = parse_xml(member.stream, member.path)
    in_file = _people(root, member.path)
    for number, document in enumerate(root.iter("{*}TEI", "TEI.2")):
        if (text := document.find("{*}text")) is None:
            continue
        header = next(document.iterfind("{*}teiHeader"), text.makeelement("teiHeader"))
        place = f"{member.path}#{number}"
        about = {"document": place, "time": _time(header)}
        # Documents that were put into one file may each have the same ids.
        people = ChainMap(_people(document, member.path if document is root else place), in_file)
        author = _author(header, people)
        # The speeches of a play are its author's.
        is_play = author is not None and header.find(".//{*}recordingStmt") is None
        turns = [*_turns(text, ("{*}u",) if is_play else ("{*}u", "{*}sp"))]
        if not any(who for who, _ in turns):
            author = {"author": owner} if author is None else author
            yield about | author | {"text": running_text(text)}
            continue
        for who, turn in turns:
            id_ = who.rpartition("#")[2]
            person = people.get(id_) or (speaker(id_, member.path) if id_ else {})
            yield about | person | {"text": running_text(turn, is_speech=True), "is_turn": True}


def _rows(members: Members) -> Iterator[dict[str, Any]]:
    paths = dict.fromkeys(member.path for member in members if recognise(member))
    owners, (described, tables) = authors_by_path(paths), read_metadata(members, paths)
    for member in members:
        if recognise(member):
            given = {key: value for key, value in described.get(member.path, {}).items() if value}
            author = {"author": given.pop("author"), "author_id": None} if "author" in given else {}
            for row in _texts(member, owners[member.path]):
                yield row | given | ({} if row.get("is_turn") else author)
        elif member.path not in tables:
            members.pass_over(member)


def read(members: Members) -> Iterator[pl.DataFrame]:
    return frames_of(_rows(members))


def clean(records: pl.DataFrame) -> pl.Series:
    return strip_asides(records["text"])
