"""Text from bytes whose encoding is unknown or wrongly declared."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO

from idiolect.corpus.limits import LONGEST_RECORD, bounded_lines
from idiolect.errors import IdiolectError, option

BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# Left free, chardet takes short Western texts for encodings that nobody uses.
OLD_ENCODINGS = (
    *("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "cp866"),
    *("koi8-u", "iso8859-5", "mac-cyrillic", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
WESTERN_ODDS = 2  # how much likelier the Western one is than any other, before the text is seen
# What programs mean when they declare these.
SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
LINES_AHEAD, SAMPLE_BYTES = 500, 20_000
STRAY = re.compile(r"[\udc80-\udcff]")  # a byte that is not UTF-8, as Python escapes it
# cp1252 as browsers read it: the five bytes that it leaves undefined are Latin-1.
CP1252 = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
STRAY_AS_CP1252 = "idiolect-cp1252"


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(CP1252[byte] for byte in error.object[error.start : error.end]), error.end


codecs.register_error(STRAY_AS_CP1252, _as_cp1252)


def decode(data: bytes, declared: str | None = None) -> str:
    """For dumps and mail, in which one file can mix UTF-8 with cp1252. A declared encoding is
    trusted if it fits."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        declared = "utf-16"
    with suppress(LookupError, ValueError):
        if codec := _trusted(declared):
            return well_formed(data.decode(codec))
    return data.decode("utf-8-sig", STRAY_AS_CP1252)


def _trusted(declared: str | None) -> str | None:
    """Programs declare ASCII, Latin-1 and UTF-8 whatever they write."""
    with suppress(LookupError, ValueError):
        name = codecs.lookup(declared or "ascii").name
        return None if name in ("ascii", "iso8859-1", "utf-8") else SUPERSETS.get(name, name)
    return None


def well_formed(text: str) -> str:
    """Replace lone surrogates (half an emoji), which Parquet cannot hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def unicode_of(head: bytes) -> str | None:
    """The encoding that a file's first bytes show, if they show one."""
    for mark, name in BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return name
    even, odd = (head[start:256:2].count(0) for start in (0, 1))
    if max(even, odd) > max(len(head[:256]) / 16, 10 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def guess_encoding(data: bytes, western: str, others: Sequence[str]) -> str:
    import chardet  # the workflow's controller imports this module, and has no chardet

    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        include_encodings=[western, *others],
        no_match_encoding=western,
        max_bytes=SAMPLE_BYTES,
        compat_names=False,
    )
    odds = {western: 0.0} | {guess["encoding"] or western: guess["confidence"] for guess in guesses}
    odds[western] *= WESTERN_ODDS
    return max(odds, key=odds.__getitem__)


def _old_encoding(lines: list[str], declared: str | None) -> str:
    """Of lines that were read as UTF-8, and of which some are not."""
    text = "".join(line for line in lines if not line.isascii())
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if 2 * len(STRAY.findall(text)) < beyond_ascii:  # it is UTF-8, with a few stray bytes
        return "cp1252"
    start = max(0, next(STRAY.finditer(text)).start() - 200)  # one line can be a whole book
    sample = text[start:].encode("utf-8", "surrogateescape")
    return _trusted(declared) or guess_encoding(sample, "cp1252", OLD_ENCODINGS)


@dataclass
class TextLines:
    """A user's own file, line by line: in the encoding that the user named, else in Unicode, else
    in the old encoding that the file declares or that chardet finds."""

    stream: IO[bytes]
    head: bytes
    where: str
    named: str | None
    declared: str | None = None
    longest: int = LONGEST_RECORD

    def __post_init__(self) -> None:
        seven_bit = self.head.isascii() and b"\x1b$B" in self.head  # valid as UTF-8 too
        self.known = unicode_of(self.head) or self.named or ("iso2022_jp" if seven_bit else None)
        self.guessed: str | None = None

    @property
    def encoding(self) -> str:
        return self.known or self.guessed or "utf-8"

    def _recoded(self, lines: list[str]) -> list[str]:
        if not self.guessed and any(map(STRAY.search, lines)):
            self.guessed = _old_encoding(lines, self.declared)
        if not self.guessed:
            return lines
        mixed = self.guessed == "cp1252"
        codec = ("utf-8", STRAY_AS_CP1252) if mixed else (self.guessed, "strict")
        return [line.encode("utf-8", "surrogateescape").decode(*codec) for line in lines]

    def __iter__(self) -> Iterator[str]:
        try:
            errors = "strict" if self.known else "surrogateescape"
            text = io.TextIOWrapper(self.stream, self.known or "utf-8", errors, newline="")
            remaining = bounded_lines(text, self.where, self.longest)
            while lines := list(islice(remaining, LINES_AHEAD)):
                yield from self._recoded(lines)
        except (LookupError, UnicodeError) as error:
            raise IdiolectError(
                f"{self.where} cannot be read as {self.encoding}: {error}. Save it as UTF-8, or "
                f"name its encoding with {option('encoding')}."
            ) from None
