"""The text layer of a PDF file, as paragraphs, without running heads and page numbers."""

import re
import unicodedata
from contextlib import closing

import pypdfium2

from idiolect.corpus.archives import Member, Members
from idiolect.corpus.decoding import well_formed
from idiolect.corpus.limits import LONGEST_RECORD, LONGEST_XML, read_at_most, too_long
from idiolect.corpus.markup import set_aside
from idiolect.errors import IdiolectError

Page = list[str]  # its lines
MARGIN_LINES = 3  # at each end of a page
NEARBY = (-2, -1, 1, 2)  # a book's left and right pages have different heads
ROMAN = r"(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})"
NUMERALS = [
    "x" * tens + ones
    for tens in range(4)
    for ones in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]
LONGEST_HEAD = 60
CONTENTS_LINE = re.compile(r"[.…] ?(?:[.…] ?){4}\d{1,4}$")
PAGE_NUMBER = re.compile(
    r"[\s\[(|\u2013\u2014-]*(?:(?i:page|p\.|seite|página|pagina) )?"
    rf"(?:\d{{1,4}}(?: ?(?:/|of|von|de|sur|di) ?\d{{1,4}})?|{ROMAN})"
    r"[\s\])|\u2013\u2014-]*"
)
DIVIDED = re.compile(r"\b(\w+)\ufffe(\w+)")
SENTENCE_END = re.compile(r"""[.!?:…\u3002]["'\u2019\u201d\u00bb)]*$""")
FULL_LINE = 0.75  # of a long line's characters; a paragraph's last line has fewer


def _pages(member: Member, members: Members) -> list[Page]:
    pages, size = [], 0
    with pypdfium2.PdfDocument(read_at_most(member.stream, member.path, LONGEST_XML)) as document:
        for page in document:
            with closing(page):
                text = well_formed(page.get_textpage().get_text_range(errors="replace"))
                if not text.strip() and any(page.get_objects()):
                    members.remark("pages that are only pictures are not read", member.path)
            if (size := size + len(text)) > LONGEST_RECORD:
                raise too_long(member.path)
            text = re.sub(
                r"[\x02\ufffe]", "-\n", text
            )  # PDFium's marks of a hyphen at a line's end
            pages.append([*filter(None, map(str.strip, text.splitlines()))])
    return pages


def _recurs(line: str, other: str, pages_on: int) -> bool:
    """Whether they are the same, but for a number that has counted the pages between them."""
    ours, theirs = (re.split(r"(\d{1,6})", text) for text in (line, other))
    return ours[::2] == theirs[::2] and all(
        int(b) - int(a) in (0, pages_on) for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )


def _page_numbers(line: str) -> set[int]:
    """Those at either end of a line that could be a running head."""
    if len(line) > LONGEST_HEAD or SENTENCE_END.search(line):
        return set()
    ends = {line.split()[end].lower() for end in (0, -1)}
    if " " in line:  # among words, a capital I is a word
        ends &= {*line.split()}
    roman = {NUMERALS.index(word) for word in ends if word in NUMERALS}
    return roman | {int(word) for word in ends if word.isdecimal()}


def _head_and_body(pages: list[Page], number: int) -> tuple[Page, Page]:
    near = {step: pages[number + step] for step in NEARBY if 0 <= number + step < len(pages)}

    def is_running(line: str) -> bool:
        return bool(PAGE_NUMBER.fullmatch(line)) or any(
            _recurs(line, other, step)
            for step, page in near.items()
            for other in page[:MARGIN_LINES] + page[-MARGIN_LINES:]
        )

    def counts_pages(line: str, end: int) -> bool:
        """A head's words may change from page to page, but its number goes up with them."""
        own = _page_numbers(line)
        return (number > 0 and number + 1 in own) or any(
            {found + step for found in own} & _page_numbers(page[end])
            for step, page in near.items()
            if page
        )

    heads, body = [], list(pages[number])
    for end in (0, -1):
        for depth in range(MARGIN_LINES):
            if body and (is_running(body[end]) or (not depth and counts_pages(body[end], end))):
                heads.append(body.pop(end))
    return heads, body


def _apparatus(page: Page) -> set[str]:
    """The lines' own numbers, and the entries of a table of contents."""
    numbers = [int(line) for line in page if line.isdecimal() and len(line) < 6]
    numbered = {
        str(number)
        for a, b, c in zip(numbers, numbers[1:], numbers[2:], strict=False)
        if c - b == b - a and b - a in (1, 5, 10)
        for number in (a, b, c)
    }
    return numbered | {*filter(CONTENTS_LINE.search, page)}


def _paragraphs(lines: list[str]) -> str:
    """The typesetter chose where a line ends, and which words to divide."""
    full = FULL_LINE * sorted(map(len, lines))[len(lines) * 3 // 4]

    def ended(line: str) -> str:
        if re.search(r"[^\W\d][-\u00ad]$", line):
            return f"{line[:-1]}\ufffe"
        return line + ("\n" if len(line) < full and SENTENCE_END.search(line) else " ")

    text = "".join(map(ended, lines))
    compounds = {*re.findall(r"\b\w+-\w+", text.lower())}

    def joined(word: re.Match[str]) -> str:
        is_compound = f"{word[1]}-{word[2]}".lower() in compounds or word[2].istitle()
        return word[1] + "-" * is_compound + word[2]

    text = DIVIDED.sub(joined, text).replace("\ufffe", "-")
    return re.sub(r"[\ufb00-\ufb06]", lambda tied: unicodedata.normalize("NFKC", tied[0]), text)


def pdf_text(member: Member, members: Members) -> str:
    try:
        pages = _pages(member, members)
    except pypdfium2.PdfiumError as error:
        raise IdiolectError(
            f"{member.path} seems to be a PDF file that is damaged or needs a password: {error}"
        ) from None
    added = [*map(_apparatus, pages)]
    pages = [[line for line in page if line not in added[n]] for n, page in enumerate(pages)]
    parted = [_head_and_body(pages, number) for number in range(len(pages))]
    heads, lines = ([line for page in parted for line in page[part]] for part in (0, 1))
    heads += sorted(set().union(*added))
    if not lines:
        raise IdiolectError(
            f"{member.path} has no text layer, so it seems to be a scan. Put it through text "
            "recognition (OCR) and correct the result, or take it out."
        )
    return _paragraphs(lines).strip() + (set_aside(" | ".join(heads)) if heads else "")
