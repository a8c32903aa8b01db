"""The running text of a TEI element, be it divided at line ends or cut into tokens."""

import re

from idiolect.corpus.documents import ASIDE, SPACE, Element, name_of, roles, text_of
from idiolect.corpus.markup import ASIDE_TEXT

ROLES = {"lb": "\n", "pause": SPACE} | roles(
    block="p l lg ab head div sp item row opener closer salute u",
    hidden="teiHeader fw gap figDesc desc facsimile standOff spanGrp linkGrp interpGrp fs",
    aside="note del rdg quote cit bibl speaker vocal kinesic incident",
    block_aside="front back epigraph argument figure signed castList",
)
EDITORS_CHOICES = ("corr", "reg", "expan")  # beside the author's `sic`, `orig` and `abbr`
BREAKS, TOKENS = ("lb", "pb", "cb", "gb", "milestone"), ("{*}w", "{*}pc", "{*}c")
WITHIN_WORD = ("inWord", "worddiv")  # as older editions say `break="no"`
JOINED, DIVIDED = "\ufdd5", "\ufdd6"  # non-characters: no space here, and a word goes on here
HYPHENS = "-\u2010\u2011\u00ad\u00ac\u2e17="
CLOSING = re.compile(r"[.,;:!?)\]}…\u201d\u2019]+|n['\u2019]t|['\u2019](?:[sdm]|ll|re|ve)")
OPENING = re.compile(r"[(\[{¿¡]")


def _role(element: Element) -> str | None:
    name, before = name_of(element), element.getprevious()
    if name in EDITORS_CHOICES and name_of(element.getparent()) == "choice":
        return ASIDE
    if name in BREAKS and (element.get("break") == "no" or element.get("type") in WITHIN_WORD):
        follows = before is not None and not (before.tail or "").strip()
        return JOINED if follows and before.get("force") == "strong" else DIVIDED
    if name == "s" or (name == "seg" and name_of(element.getparent()) == "u"):
        return SPACE if before is not None and name_of(before) == name and not before.tail else None
    return ROLES.get(name)


def _space_tokens(root: Element) -> None:
    """Where tokens have `join`, that decides on the spaces, and not the layout of the file."""
    tokens = [t for t in root.iter(*TOKENS) if next(t.iterancestors(*TOKENS), None) is None]
    has_joins = any(token.get("join") for token in tokens)
    around = "".join((token.text or "") + (token.tail or "") for token in tokens)
    is_spaced = has_joins or not re.search(r"\s", around)
    touch = any(not token.tail and token.getnext() is not None for token in tokens)
    is_laid_out = is_spaced or not touch or all("\n" in (token.tail or "\n") for token in tokens)
    has_spaces = 4 * sum(token.text == " " for token in tokens) > len(
        tokens
    )  # as tokens of their own
    for token in tokens:
        join, text, tail = token.get("join"), token.text or "", token.tail or ""
        if has_spaces and not has_joins:
            token.tail = tail if tail.strip() else None
            continue
        if is_laid_out and not has_joins:
            join = "left" if CLOSING.fullmatch(text) else "right" if OPENING.fullmatch(text) else ""
        token.text = JOINED * (join in ("left", "both")) + text
        if join in ("right", "both"):
            token.tail = JOINED + tail
        elif is_spaced and not tail:
            token.tail = " "


def _closed_up(text: str) -> str:
    first, *pieces = text.split(JOINED)
    text = "".join([first.rstrip(" "), *(piece.strip(" ") for piece in pieces)])
    *starts, last = text.split(DIVIDED)
    # A footnote can lie between the halves of a word that is divided at a page's end.
    notes = [note for start in starts for note in re.findall(f"{ASIDE_TEXT}(?=\\s*$)", start)]
    halves = (re.sub(f"{ASIDE_TEXT}\\s*$", "", start).strip() for start in starts)
    whole = (half[:-1].rstrip() if half.endswith(tuple(HYPHENS)) else half for half in halves)
    return "".join([*whole, last.lstrip(), *notes])


def running_text(root: Element, is_speech: bool = False) -> str:
    """A stage direction is a playwright's own, but no speaker's."""
    for choice in root.iter("{*}choice", "{*}subst", "{*}app"):  # their spaces are only layout
        choice.text = (choice.text or "").strip()
        for reading in choice:
            reading.tail = (reading.tail or "").strip()
    _space_tokens(root)
    return _closed_up(
        text_of(root, lambda tag: ASIDE if is_speech and name_of(tag) == "stage" else _role(tag))
    )
