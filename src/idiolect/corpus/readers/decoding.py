"""Text from bytes whose encoding is unknown or wrongly declared."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from idiolect.corpus.readers.limits import bounded_lines
from idiolect.errors import IdiolectError

# cp1252 as browsers read it: the five bytes that it leaves undefined fall back to Latin-1.
_LATIN1_TO_CP1252 = {
    byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0xA0)
}
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# No Western word has four different accented letters in a row; Greek or Cyrillic, misread, has.
OTHER_ALPHABET = re.compile(r"([\udcc0-\udcff])(?!\1)[\udcc0-\udcff]{3}")
STRAY = re.compile(r"[\udc80-\udcff]")


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.end]
    return stray.decode("latin-1").translate(_LATIN1_TO_CP1252), error.end


STRAY_AS_CP1252 = "idiolect-cp1252"
codecs.register_error(STRAY_AS_CP1252, _as_cp1252)


def decode(data: bytes, declared: str | None = None) -> str:
    """Trust a declared encoding that fits; else read UTF-8, and any stray byte as cp1252."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        declared = "utf-16"
    with suppress(LookupError, ValueError):
        if declared and codecs.lookup(declared).name not in ("ascii", "iso8859-1", "utf-8"):
            return well_formed(data.decode(declared))
    return data.decode("utf-8-sig", STRAY_AS_CP1252)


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


class TextLines:
    """A user's own file, line by line. Unlike `decode`, it refuses what it would garble."""

    def __init__(self, stream: IO[bytes], head: bytes, where: str, encoding: str | None) -> None:
        self.stream, self.where = stream, where
        self.known = unicode_of(head) or encoding
        self.stray = False

    @property
    def encoding(self) -> str:
        return self.known or ("cp1252" if self.stray else "utf-8")

    def _mended(self, line: str, number: int) -> str:
        if OTHER_ALPHABET.search(line):
            raise IdiolectError(
                f"{self.where}, line {number}, is neither Unicode nor Western European. Save it "
                "as UTF-8, or name its encoding: --encoding cp1253, or `encoding` in a study."
            )
        self.stray = True
        return line.encode("utf-8", "surrogateescape").decode("utf-8", STRAY_AS_CP1252)

    def __iter__(self) -> Iterator[str]:
        try:
            errors = "strict" if self.known else "surrogateescape"
            text = io.TextIOWrapper(self.stream, self.known or "utf-8", errors, newline="")
            for number, line in enumerate(bounded_lines(text, self.where), 1):
                yield self._mended(line, number) if STRAY.search(line) else line
        except (LookupError, UnicodeError) as error:
            raise IdiolectError(f"{self.where} cannot be read as {self.known}: {error}.") from None
