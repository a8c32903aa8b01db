"""A Stack Exchange dump: `Posts.xml` and `Comments.xml`, with the names from `Users.xml`.

Where a source has several sites, each in its folder, a site is a domain.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

import polars as pl

from idiolect.corpus.archives import XML, Member, Members
from idiolect.corpus.documents import BLOCK_ASIDE, html_text, stream_xml
from idiolect.corpus.exports import Export, Record, value_at
from idiolect.corpus.funnel import NOTICES
from idiolect.corpus.markup import strip_asides, strip_chat_markdown

QUESTION_OR_ANSWER, COMMUNITY = ("1", "2"), "-1"


def _table(member: Member) -> str | None:
    found = member.kind == XML and re.search(r"<(\w+)>\s*<row\s", member.opening)
    return found[1] if found else None


def recognise(member: Member) -> bool:
    return _table(member) in ("posts", "comments")


def _rows(member: Member) -> Iterator[Record]:
    return (dict(row.attrib) for row in stream_xml(member.stream, member.path, "row"))


def _dropped(row: Record) -> str | None:
    """Tag wikis and the site's own pages have no one author."""
    by_site = value_at(row, "OwnerUserId|UserId") == COMMUNITY
    return NOTICES if by_site or row.get("PostTypeId", "1") not in QUESTION_OR_ANSWER else None


def read(members: Members) -> Iterator[pl.DataFrame]:
    sites, users = set(), {}
    for member in members:
        site = PurePosixPath(member.path).parent.name
        if recognise(member):
            sites.add(site)
        for row in _rows(member) if _table(member) == "users" else ():
            users[site, row.get("Id")] = row.get("AccountId"), row.get("DisplayName")

    def author(row: Record) -> tuple[str | None, str | None]:
        """The id and the name. A user's number holds on one site, an account's on all."""
        if "CommunityOwnedDate" in row:  # a wiki post, which anybody may have rewritten
            return None, None
        number = value_at(row, "OwnerUserId|UserId")
        account, name = users.get((row["$folder"], number), (None, None))
        name = name or value_at(row, "OwnerDisplayName|UserDisplayName")
        local = number or (name and f"former user {name}")
        if len(sites) > 1 and local:
            return account or f"{row['$folder']} {local}", name
        return local, name

    export = Export(
        records=lambda row: [row],
        author=lambda row: author(row)[1],
        author_id=lambda row: author(row)[0],
        text="Body|Text",
        markup=lambda row: "html" if "Body" in row else "markdown",
        time="CreationDate",
        domain="$folder" if len(sites) > 1 else None,
        thread=lambda row: f"{row['$folder']}/{value_at(row, 'PostId|ParentId|Id')}".lstrip("/"),
        dropped=_dropped,
    )
    return export.read(members, recognise, values_of=_rows)


def clean(records: pl.DataFrame) -> pl.Series:
    is_html = records["markup"].eq_missing("html")
    texts = [
        html_text(text, "A post", {"pre": BLOCK_ASIDE}) if text and html else None
        for text, html in zip(records["text"], is_html, strict=True)
    ]
    posts = strip_asides(pl.Series("text", texts, pl.String))
    return posts.zip_with(is_html, strip_chat_markdown(records["text"]))
