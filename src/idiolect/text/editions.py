"""Removing what an edition adds to a text: its forms of letters, its divided words, its numbers.

A model with `edition: ignored` depends on exactly these rules, so they are part of its format.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from idiolect.corpus.words import WORD_SEPARATORS
from idiolect.text.normalisation import LINE_END, plain_typography, repaired, unwrapped

LETTER = r"[^\W\d_]"
# Those that Unicode counts as letters or as accents. `plain_typography` has the quotation marks.
APOSTROPHES = "\u02bc\u02b9\u02bb\u02bd\u02be\u02bf\u02c8\u0374\u055a\u05f3\u1fbd\u1fbf\ua78c\uff07"
ACCENT_AS_APOSTROPHE = re.compile(
    rf"(?<={LETTER})(?:[`\u00b4\u0384\u1ffd](?={LETTER})|[\u00b4\u0315])"
)
# Each pair is one letter, as two traditions or keyboards write it. Turkish has two letters i, with
# capitals that other languages pair differently: as one letter, its case rules make no difference.
VARIANT_LETTERS = {
    **dict(zip("\u0219\u0218\u021b\u021a", "\u015f\u015e\u0163\u0162", strict=True)),  # Romanian
    **dict(zip("\u06cc\u0649\u06a9\u0671", "\u064a\u064a\u0643\u0627", strict=True)),  # Arabic
    **{"\u0131": "i", "\u0130": "I", "\u0451": "\u0435", "\u0401": "\u0415"},  # Turkish, Russian
    **{"\u0153": "oe", "\u0152": "Oe", "\ua75b": "r", "\u05be": "-", "\u05f4": '"'},
}
FINAL_SIGMA = re.compile(rf"(?<={LETTER})\u03c3(?!{LETTER}|')")
JOINERS = "\u200c\u200d"  # invisible, but a part of Persian and Indic spelling
DIVIDED = re.compile(
    rf"(?<!{LETTER})({LETTER}+)([-\u00ac\u2e17\u2e40=\u00ad\u2010])"
    rf"([ \t]*\n[ \t]*| )(?=({LETTER}+))"
)
SUPERSCRIPT = re.compile("[\u00b9\u00b2\u00b3\u2070\u2074-\u2079]+")
NUMBER = re.compile(
    r"(?<![^\s.;!?\])])(?:[\[({]|- |\u00a7 ?)?(?:(?i:pg?\.?|page) ?)?(?:\d{1,3}[:.])?(\d{1,4})"
    r"(?:[\])}.]| -)?(?![\d,.:%]?\d)(?![a-z])( ?)"
)
# A page's number on a line of its own, or a paragraph such as `CHAPTER IV.`
HEADING = re.compile(
    r"(?m)^[ \t]*(?:[\[(-] ?)?\d{1,4}(?: ?[\])-])?[ \t]*$\n*"
    rf"|(?:\A|(?<=\n\n))[ \t]*(?:{LETTER}{{4,9}} )?(?:[IVXLC]+|\d+)\.?[ \t]*\n\n+"
)
PAGE_BREAK = re.compile(r"(?<=[^\s.!?\"'])\s*\f\s*(?=[a-z])")  # a heading's place within a sentence
STEPS, IN_A_ROW, FEWEST_NUMBERS, BETWEEN = (1, 2, 5, 10), 4, 6, 3


@cache
def _marks() -> tuple[re.Pattern[str], dict[str, str]]:
    """What is never seen, the vowel marks of Arabic, Hebrew and Syriac, and all scripts' digits."""
    removed, digits = ["\u0640"], {}
    for point in range(0x80, 0x20000):
        kind = unicodedata.category(character := chr(point))
        is_vowel = kind == "Mn" and (0x591 <= point <= 0x74F or 0x8D3 <= point <= 0x8FF)
        if is_vowel or (kind == "Cf" and character not in JOINERS):
            removed.append(character)
        elif kind == "Nd":
            digits[character] = str(unicodedata.decimal(character))
    return re.compile(f"[{''.join(removed)}]"), digits


def _rejoined(text: str) -> str:
    """A word that is divided at a line's end is joined, unless the text hyphenates it elsewhere."""
    if not re.search("[-=\u00ac\u2e17\u2e40\u00ad\u2010][ \t\n]", text):
        return text
    words = set(re.findall(rf"{LETTER}+(?:-{LETTER}+)?", text.lower()))
    at_ends = len(re.findall(r"[^\W\d_][-=\u2010][ \t]*\n[ \t]*[^\W\d_]", text))
    # Where only compounds break, far more of their hyphens lie within a line than at its end.
    divides = at_ends > 2 + sum("-" in word for word in words) / 2

    def joined(found: re.Match[str]) -> str:
        start, sign, gap, end = found.groups()
        if sign not in "-=\u2010":
            return start
        if end[0].isupper() or f"{start}-{end}".lower() in words:
            return found[0]
        return start if (start + end).lower() in words or (divides and gap != " ") else found[0]

    return DIVIDED.sub(joined, text)


def _in_series(values: list[int]) -> Iterator[int]:
    """The positions of the numbers that count up by one step, among which others may lie."""
    for step in STEPS:
        series: dict[int, list[int]] = {}  # by their last number
        for place, value in enumerate(values):
            earlier = series.get(value - step, [])
            found = series[value] = (
                [*earlier[-IN_A_ROW:], place]
                if earlier and place - earlier[-1] <= BETWEEN
                else [place]
            )
            yield from found if len(found) >= IN_A_ROW else []


def _unnumbered(text: str) -> str:
    """Numbers of lines, verses, notes and pages are told from the author's by counting up."""
    if len(numbers := [*NUMBER.finditer(text)]) < FEWEST_NUMBERS:
        return text
    counting = set(_in_series([int(number[1]) for number in numbers]))
    if len(counting) < FEWEST_NUMBERS:
        return text
    # Where lines start with such numbers, so do those of a chapter that is too short to count.
    leading = {
        n for n, number in enumerate(numbers) if text[number.start() - 1 : number.start()] in "\n"
    }
    counting |= leading if 2 * len(counting & leading) > len(leading) else set()
    starts = {numbers[place].start() for place in counting}

    def rest(number: re.Match[str]) -> str:
        follows_a_word = text[number.start() - 1 : number.start()].strip()
        return number[2] * bool(follows_a_word) if number.start() in starts else number[0]

    return NUMBER.sub(rest, text)


def _plain_letters(text: str) -> str:
    text = ACCENT_AS_APOSTROPHE.sub("'", re.sub(f"[{APOSTROPHES}]", "'", text))
    if len(SUPERSCRIPT.findall(text)) >= FEWEST_NUMBERS:  # of verses or of notes
        text = SUPERSCRIPT.sub("", text)
    unseen, digits = _marks()
    text = unseen.sub("", plain_typography(re.sub(f" ?[{WORD_SEPARATORS}] ?", " ", text)))
    present = set(text)
    for variant, plain in (VARIANT_LETTERS | digits).items():
        text = text.replace(variant, plain) if variant in present else text
    return (
        FINAL_SIGMA.sub("\u03c2", text.replace("\u03c2", "\u03c3"))
        if present & {*"\u03c2\u03c3"}
        else text
    )


def without_edition(text: str) -> str:
    """And without its layout."""
    text = LINE_END.sub("\n", repaired(text))
    if "\n" in text:
        text = PAGE_BREAK.sub("\n", HEADING.sub("\f", text)).replace("\f", "")
    text = _rejoined(text)
    text = plain_typography(text) if text.isascii() and "`" not in text else _plain_letters(text)
    return unwrapped(_unnumbered(text)).strip()
