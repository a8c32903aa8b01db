"""Text from bytes whose encoding is unknown or wrongly declared."""

import codecs
from contextlib import suppress

# cp1252 as browsers read it: the five bytes that it leaves undefined fall back to Latin-1.
_LATIN1_TO_CP1252 = {
    byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0xA0)
}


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
