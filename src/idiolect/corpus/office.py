"""The running text of a Word or OpenDocument file, without what is hidden or generated."""

import re
import zipfile

from idiolect.corpus.archives import Member
from idiolect.corpus.documents import (
    ASIDE,
    BLOCK_ASIDE,
    Element,
    Role,
    attributes_of,
    name_of,
    parse_xml,
    roles,
    text_of,
)
from idiolect.errors import IdiolectError

WORD = {"br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"} | roles(
    block="p",
    verbatim="t",
    hidden="pPr rPr Fallback instrText delInstrText positionH positionV sizeRelH sizeRelV rt",
    aside="del moveFrom",
)
OPEN_DOCUMENT = {"line-break": "\n", "tab": "\t"} | roles(
    block="p h",
    hidden="tracked-changes table-of-content forms title desc creator date note-citation "
    "binary-data ruby-text alphabetical-index illustration-index table-index object-index "
    "user-index bibliography",
    aside="annotation note hidden-text",
)
GENERATED_FIELD = re.compile(r"\s*(TOC|TOA|INDEX|BIBLIOGRAPHY)\b", re.I)
CONTENTS_STYLE = re.compile(r"toc ?(\d|heading)|table ?of ?figures", re.I)
DEEPEST_STYLE = 20  # a damaged file's styles may be based on each other


def open_document_role(element: Element) -> str | None:
    if name_of(element) == "s":
        count = attributes_of(element).get("c", "1")
        return " " * min(int(count[:4]) if count.isdecimal() else 1, 200)
    return OPEN_DOCUMENT.get(name_of(element))


def _open_document_roles(*parts: Element | None) -> Role:
    styles = [style for part in parts if part is not None for style in part.iter("{*}style")]
    hidden_styles: set[str] = set()
    for style in styles:  # the named ones come first, and the others are based on them
        given, look = attributes_of(style), style.find("{*}text-properties")
        display = None if look is None else attributes_of(look).get("display")
        if display == "none" or (not display and given.get("parent-style-name") in hidden_styles):
            hidden_styles.add(given.get("name", ""))

    def role_of(element: Element) -> str | None:
        given = attributes_of(element)
        if given.get("display") == "none" or given.get("style-name") in hidden_styles:
            return ASIDE if name_of(element) == "span" else BLOCK_ASIDE
        return open_document_role(element)

    return role_of


def _value(parent: Element, path: str) -> str | None:
    """That of one of Word's properties. One that is only named is switched on."""
    found = parent.find("/".join(f"{{*}}{name}" for name in path.split("/")))
    return None if found is None else attributes_of(found).get("val", "on")


def _generated_runs(root: Element) -> set[Element]:
    """Those in a field such as the table of contents. It spans paragraphs, and holds others."""
    generated: set[Element] = set()
    runs: list[Element] = []
    fields: list[tuple[str, int]] = []  # the open ones, with their code and their first run
    for element in root.iter("{*}r", "{*}fldChar", "{*}instrText"):
        edge = attributes_of(element).get("fldCharType")
        if edge == "begin":
            fields.append(("", len(runs)))
        elif fields and edge == "end":
            code, first = fields.pop()
            if GENERATED_FIELD.match(code):
                generated.update(runs[first:])
                del runs[first:]
        elif fields and name_of(element) == "instrText":
            code, first = fields.pop()
            fields.append(((code + (element.text or ""))[:100], first))
        elif fields:
            runs.append(element)
    return generated


def _word_roles(root: Element, listed_styles: list[Element]) -> Role:
    styles = {attributes_of(style).get("styleId", ""): style for style in listed_styles}
    generated = _generated_runs(root)

    def vanishes(style: str | None) -> str | None:
        for _ in range(DEEPEST_STYLE):
            if style not in styles:
                break
            if found := _value(styles[style], "rPr/vanish"):
                return found
            style = _value(styles[style], "basedOn")
        return None

    paragraph_vanishes = None

    def role_of(element: Element) -> str | None:
        nonlocal paragraph_vanishes
        name = name_of(element)
        if name == "p":
            style = _value(element, "pPr/pStyle") or ""
            paragraph_vanishes = vanishes(style)
            # A style's id is in the user's language, and its name in English.
            known_as = _value(styles[style], "name") if style in styles else style
            if CONTENTS_STYLE.fullmatch(known_as or style):
                return BLOCK_ASIDE
        elif name == "r":
            hidden = _value(element, "rPr/vanish") or vanishes(_value(element, "rPr/rStyle"))
            if element in generated or (hidden or paragraph_vanishes) in ("on", "true", "1"):
                return ASIDE
        elif name == "sdt":
            gallery = _value(element, "sdtPr/docPartObj/docPartGallery")
            is_prompt = _value(element, "sdtPr/showingPlcHdr") in ("on", "true", "1")
            if is_prompt or gallery in ("Table of Contents", "Bibliographies"):
                return ASIDE if name_of(element.getparent()) == "p" else BLOCK_ASIDE
        elif name == "fldSimple" and GENERATED_FIELD.match(attributes_of(element).get("instr", "")):
            return ASIDE
        # Word hides only the page number of an entry in a table of contents from the web.
        return (
            ASIDE if name == "hyperlink" and _value(element, "r/rPr/webHidden") else WORD.get(name)
        )

    return role_of


def office_text(member: Member) -> str:
    """The body alone: headers, footers, and Word's comments and footnotes lie in other parts."""
    with zipfile.ZipFile(member.stream) as package:

        def part(pattern: str) -> Element | None:
            for name in filter(re.compile(pattern).fullmatch, package.namelist()):
                with package.open(name) as stream:
                    return parse_xml(stream, member.path)
            return None

        if (root := part(r"word/document\d*\.xml")) is not None:
            styles = part(r"word/styles\d*\.xml")
            listed = [] if styles is None else styles.findall("{*}style")
            return text_of(root, _word_roles(root, listed))
        if (root := part(r"content\.xml")) is not None:
            role_of = _open_document_roles(part(r"styles\.xml"), root)
            return "\n".join(text_of(body, role_of) for body in root.iterfind("{*}body"))
    raise IdiolectError(f"{member.path} is damaged: it has no text part.")
