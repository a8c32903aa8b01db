"""Telling how a file is packed, and the streams that undo a compression."""

import bz2
import io
import lzma
import re
from typing import IO, Any

import zstandard
from isal import igzip

SIGNATURES = {
    ".gz": rb"\x1f\x8b\x08",
    ".bz2": rb"BZh[1-9]1AY&SY",
    ".xz": rb"\xfd7zXZ\0",
    ".zst": rb"\x28\xb5\x2f\xfd",
    ".zip": rb"PK\x03\x04",
    ".tar": rb"(?s).{257}ustar(?:\x0000|  \0)",
}


class _ZstdStream(io.RawIOBase):
    """zstandard's own stream reader takes a truncated file for a complete one."""

    def __init__(self, source: IO[bytes]) -> None:
        self.source = source
        self.decoder = zstandard.ZstdDecompressor(max_window_size=1 << 31)  # as Pushshift needs
        self.frame = self.decoder.decompressobj()
        self.ready = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self.ready:
            # A byte can stand for 32,000, so little is taken at a time.
            compressed = self.frame.unused_data or self.source.read(1 << 12)
            if not compressed:
                if not self.frame.eof:
                    raise EOFError("the file ends in the middle of a frame")
                return 0
            if self.frame.eof:
                self.frame = self.decoder.decompressobj()
            self.ready = memoryview(self.frame.decompress(compressed))
        size = min(len(buffer), len(self.ready))
        buffer[:size], self.ready = self.ready[:size], self.ready[size:]
        return size


DECOMPRESSORS: dict[str, Any] = {
    ".gz": igzip.open,  # twice as fast as zlib
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda stream: io.BufferedReader(_ZstdStream(stream)),
}


def packing_of(head: bytes, suffix: str) -> str | None:
    """By content. Failing that by name, so that a damaged archive is reported as one."""
    found = (kind for kind, signature in SIGNATURES.items() if re.match(signature, head))
    return next(found, ".gz" if suffix == ".tgz" else suffix if suffix in SIGNATURES else None)
