"""Words by pattern, for the filters and for the methods that have no tokeniser to ask."""

import math
import re
import unicodedata
from itertools import chain, islice, pairwise

# The patterns that are plain strings mean the same to Python, Polars and DuckDB.
HAN_AND_KANA = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
THAI_AND_KIN = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"  # with Lao, Burmese and Khmer
WIDE_PUNCTUATION = "\u3001-\u3004\u3008-\u301f\u30fb\uff01-\uff0f\uff1a-\uff20\uff5b-\uff65"
# The signs that part words in Ethiopic, Tibetan, Runic and older scripts.
WORD_SEPARATORS = "\u1361\u0f0b\u0f0c\u16eb\u16ec\u2e31\U0001091f\U00010100\U00010101\U0001039f"
UNSPACED = f"[{HAN_AND_KANA}{THAI_AND_KIN}]"
NOT_BY_SPACES = f"[{HAN_AND_KANA}{THAI_AND_KIN}{WORD_SEPARATORS}]"
# What is counted as a word: a run of characters between spaces or, in a script that has no
# spaces, as many characters as its words have on average.
COUNTED = (
    rf"[{WIDE_PUNCTUATION}]?(?:[{HAN_AND_KANA}]{{1,2}}|[{THAI_AND_KIN}]{{1,4}})"
    rf"[{WIDE_PUNCTUATION}]*|[^\s{HAN_AND_KANA}{THAI_AND_KIN}{WORD_SEPARATORS}]+"
)
# A terminal's escape sequences, and the characters that steer a display or are never seen.
CONTROLS = (
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x00-\x1f]*(?:\x07|\x1b\\))"
    "|[\\x00-\\x08\\x0e-\\x1f\\x7f-\\x9f\u202a-\u202e\u2066-\u2069\ufeff]"
)
# Vowel signs and accents belong to their word, though `\w` leaves them out.
_MARKS = "".join(
    character
    for character in map(chr, chain(range(0x300, 0x1E00), range(0xA800, 0xAC00)))
    if unicodedata.category(character).startswith("M")
)
_LETTER = rf"[^\W{HAN_AND_KANA}]"
_RUN = rf"{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*"

WORD = re.compile(rf"{_RUN}(?:['\u2019\u200c\u200d]{_RUN})*|[{HAN_AND_KANA}]")
WORD_OR_MARK = re.compile(rf"{WORD.pattern}|[^\w\s]")
_COUNTED, _UNSPACED, _SPACED = re.compile(COUNTED), re.compile(NOT_BY_SPACES), re.compile(r"\S+")


def _counted(text: str) -> re.Pattern[str]:
    """The two agree on a text with spaces, where the simple one is quicker."""
    return _COUNTED if not text.isascii() and _UNSPACED.search(text) else _SPACED


def count_words(text: str) -> int:
    return len(text.split() if _counted(text) is _SPACED else _COUNTED.findall(text))


def first_tokens(text: str, limit: int) -> str:
    """The text up to the end of its `limit`th word or punctuation mark."""
    last = next(islice(WORD_OR_MARK.finditer(text), limit - 1, None), None)
    return text[: last.end()] if last else text


def first_words(text: str, limit: int) -> str:
    """The text up to the end of its `limit`th word, as `count_words` counts them."""
    if _counted(text) is _SPACED:
        *words, rest = text.split(None, limit) or [""]
        enough = len(words) + bool(rest) >= limit
        return text[: len(text) - len(rest) * (len(words) == limit)].rstrip() if enough else text
    last = next(islice(_COUNTED.finditer(text), limit - 1, None), None)
    return text[: last.end()] if last else text


def in_windows(text: str, words: int) -> list[str]:
    """All of the text, in as many equal parts as can have `words` words each."""
    starts = [word.start() for word in _counted(text).finditer(text)]
    count = max(1, len(starts) // words)
    edges = [0, *(starts[len(starts) * number // count] for number in range(1, count)), len(text)]
    return [text[start:end].strip() for start, end in pairwise(edges)]


def in_pieces(text: str, words: int) -> list[str]:
    """Of so many words each, counted from the start. The last has up to half more or less."""
    starts = [word.start() for word in _counted(text).finditer(text)]
    edges = [0, *starts[words : max(0, len(starts) - words // 2) : words], len(text)]
    return [text[start:end].strip() for start, end in pairwise(edges)]


def spread_windows(text: str, words: int, most: int) -> list[str]:
    """Windows of exactly `words` words. They overlap to cover the text, if `most` allows."""
    starts = [*(word.start() for word in _counted(text).finditer(text)), len(text)]
    spare = len(starts) - 1 - words
    if spare <= 0:
        return [text]
    count = min(most, 1 + math.ceil(spare / words))
    firsts = [spare * number // max(1, count - 1) for number in range(count)]
    return [text[starts[first] : starts[first + words]].strip() for first in firsts]


def without_name(text: str, author: str, stand_in: str) -> str:
    """Replaces the author's handle in any case, and each capitalised part of it."""
    handle = re.sub(r"(?<=.)@.*| \([^()]*\)$", "", author)
    parts = [part.capitalize() for part in re.findall(r"[^\W\d_]{3,}", handle)]
    # One or two Latin letters would be taken from every sentence.
    whole = [f"(?i:{re.escape(handle)})"] if len(handle) > 2 or not handle.isascii() else []
    if not whole:
        return text
    edge = rf"[^\W_{HAN_AND_KANA}{THAI_AND_KIN}]"
    return re.sub(rf"(?<!{edge})(?:{'|'.join(whole + parts)})(?!{edge})", stand_in, text)
