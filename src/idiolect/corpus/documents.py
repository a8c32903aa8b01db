"""The running text of a web page or an XML document."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

from lxml import etree

from idiolect.corpus.limits import LONGEST_XML, read_at_most
from idiolect.corpus.markup import CLOSE_ASIDE, OPEN_ASIDE
from idiolect.errors import IdiolectError

# libxml2 refuses entities that multiply and elements over 256 deep. It opens no other file.
SAFE: dict[str, Any] = {"resolve_entities": "internal", "no_network": True, "load_dtd": False}
SAFE |= {"remove_comments": True, "remove_pis": True}
SAFE |= {"collect_ids": False}  # or a repeated `xml:id` would be an error
# What an element is to the text: a paragraph, text whose spacing counts, no part of the text, or
# someone else's words, within a line or as a paragraph. Any other role is what it stands for.
BLOCK, VERBATIM, HIDDEN, ASIDE, BLOCK_ASIDE = "block", "verbatim", "hidden", "aside", "block aside"
EDGE, SPACE = "\ufdd2", "\ufdd3"  # non-characters: a paragraph's edge, and a space that may go
Element = Any
Role = Callable[[Element], str | None]


def roles(**names: str) -> dict[str, str]:
    return {name: role.replace("_", " ") for role, all_ in names.items() for name in all_.split()}


HTML = {"br": "\n", "td": SPACE, "th": SPACE} | roles(
    block="p div li tr dt dd h1 h2 h3 h4 h5 h6 hr table ul ol section article header caption",
    verbatim="pre",
    hidden="head title script style template noscript svg select button rt rp",
    aside="code del",
    block_aside="blockquote nav footer aside",
)
# The classes and roles that Project Gutenberg, Wikisource and EPUB give to a page's number.
PAGE_NUMBER = re.compile(
    r"(?i)(?:page?|pg|line)[-_]?(?:num|no\b|break)|(?<!\S)(?:pb|pn|pg|page|newpage|folio)(?!\S)"
)
# With a vaguer name, the element may hold nothing but the number.
NUMBERING = re.compile(r"(?i)page|seite|(?<![a-z])(?:p[bg]|[lpv]num|verse[-_]?n|reference\b)")
BARE_NUMBER = re.compile(r"(?i)\W*(?:(?:page|pg?|s)\.? ?)?\d{1,4}[rv]?\W*")
# Tables of contents and footnotes, which are not read from a Word file either.
APPARATUS = re.compile(
    r"(?i)(?<!\S)(?:(?:mso|doc-)?toc\d*|table of contents\d+|(?:mso|doc-|sd)?footnote"
    r"(?:s|\d*|anc|text|reference|-ref)|fnanchor|(?:doc-)?noteref)(?!\S)"
)
NAMING_ATTRIBUTES = ("class", "role", "epub:type")
NOT_DISPLAYED = re.compile(r"(?i)display\s*:\s*none")
LONGEST_PAGE_NUMBER = 24


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attributes_of(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


@contextmanager
def _reporting_faults(where: str) -> Iterator[None]:
    try:
        yield
    except etree.LxmlError as error:
        raise IdiolectError(
            f"{where} is not well-formed XML, or exceeds the limits on nesting and on entities: "
            f"{error}."
        ) from None


def parse_xml(stream: IO[bytes], where: str) -> Element:
    with _reporting_faults(where):
        return etree.fromstring(read_at_most(stream, where, LONGEST_XML), etree.XMLParser(**SAFE))


def stream_xml(stream: IO[bytes], where: str, *names: str) -> Iterator[Element]:
    """The elements of these names. Each is forgotten, with all before it, once it has been used."""
    with _reporting_faults(where):
        for _, element in etree.iterparse(stream, tag=[f"{{*}}{name}" for name in names], **SAFE):
            yield element
            element.clear(keep_tail=True)
            while element.getprevious() is not None:
                del element.getparent()[0]


def text_of(root: Element, role_of: Role) -> str:
    """A line for each paragraph. Others' words are marked, for cleaning to remove and count."""
    pieces: list[str] = []
    open_roles: list[str | None] = []
    asides = verbatim = 0
    for event, element in (walk := etree.iterwalk(root, events=("start", "end"))):
        role = role_of(element) if event == "start" else open_roles.pop()
        step = 1 if event == "start" else -1
        verbatim += step * (role == VERBATIM)
        if role in (ASIDE, BLOCK_ASIDE):
            asides += step
            edge = EDGE * (role == BLOCK_ASIDE)
            if asides == (event == "start"):  # the outermost one
                pieces.append(edge + OPEN_ASIDE if asides else CLOSE_ASIDE + edge)
        elif role == BLOCK or name_of(element) == "pre":
            pieces.append(EDGE)
        if event == "start":
            open_roles.append(role)
            if role == HIDDEN:
                walk.skip_subtree()
                continue
            if role and role not in (BLOCK, VERBATIM, ASIDE, BLOCK_ASIDE):
                pieces.append(role)
        text = element.text if event == "start" else element is not root and element.tail
        if text:
            pieces.append(text if verbatim else re.sub(r"[ \t\r\n]+", SPACE, text))
    text = re.sub(
        f"[{SPACE}{EDGE}]+", lambda gap: EDGE if EDGE in gap[0] else SPACE, "".join(pieces)
    )
    text = re.sub(f"{SPACE}?\n[{SPACE}{EDGE}]?|{EDGE}", "\n", text)
    return text.replace(SPACE, " ").replace(CLOSE_ASIDE + OPEN_ASIDE, "").strip()


def _is_editions(element: Element) -> bool:
    """A class such as `pagebreak` may also be that of a whole chapter, which starts a page."""
    if "hidden" in element.attrib or NOT_DISPLAYED.search(element.get("style", "")):
        return True
    kinds = " ".join(element.get(key, "") for key in NAMING_ATTRIBUTES)
    names = f"{kinds} {element.get('id', '')} {element.get('name', '')}"
    is_margin = element.tag == "div" and element.get("title") in ("header", "footer")
    # An anchor that a table of contents points to may be left open, and hold a chapter.
    if is_margin or APPARATUS.search(names if element.tag == "div" else kinds):
        return element.tag not in ("html", "body")
    if not (PAGE_NUMBER.search(kinds) or NUMBERING.search(names)):
        return False
    text = "".join(islice(element.itertext(), LONGEST_PAGE_NUMBER)).strip()
    has_number = PAGE_NUMBER.search(kinds) and re.search(r"(?i)\d|\b[ivxlc]+\W*$", text)
    return len(text) <= LONGEST_PAGE_NUMBER and bool(has_number or BARE_NUMBER.fullmatch(text))


def html_text(page: str, where: str, more_roles: Mapping[str, str] | None = None) -> str:
    """`more_roles` are by an element's name, or by a full stop and its class."""
    known = {**HTML, **(more_roles or {})}
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # The parser drops whatever follows the end of the page, where mail programs append text.
    root = etree.fromstring(re.sub(r"(?i)</(?:body|html)\s*>", "", page).encode(), parser)
    if any(fault.type_name == "ERR_RESOURCE_LIMIT" for fault in parser.error_log):
        raise IdiolectError(f"{where} has HTML that is nested too deeply to be read.")
    if root is None:
        return ""

    def role_of(element: Element) -> str | None:
        role = known.get(f".{element.get('class')}") or known.get(element.tag)
        if element.attrib and _is_editions(element):
            return BLOCK_ASIDE if role in (BLOCK, BLOCK_ASIDE) else ASIDE
        return role

    return text_of(root, role_of)
