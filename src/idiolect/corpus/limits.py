"""Limits that lie far above any real corpus, and stop a hostile or broken file early."""

import io
from collections.abc import Iterable, Iterator
from typing import IO, Any, AnyStr

from idiolect.errors import IdiolectError

LONGEST_RECORD = 1 << 24  # characters or bytes; War and Peace has 3 million
LONGEST_ARRAY = 1 << 30  # a file that is one JSON value is parsed in memory
LONGEST_XML = 1 << 27  # a document, which is parsed in memory too
FREE_BYTES, MOST_EXPANSION = 1 << 25, 200  # text packs about 3 times, JSON up to about 30
DEEPEST_NESTING = 6
BUFFER_BYTES = 1 << 17


def too_long(where: str, limit: int = LONGEST_RECORD) -> IdiolectError:
    return IdiolectError(
        f"{where} has a record of more than {limit >> 20} MiB, which is the limit."
    )


def read_at_most(stream: IO[bytes], where: str, limit: int = LONGEST_RECORD) -> bytes:
    if len(data := stream.read(limit + 1)) > limit:
        raise too_long(where, limit)
    return data


def bounded_lines(stream: IO[AnyStr], where: str, limit: int = LONGEST_RECORD) -> Iterator[AnyStr]:
    while line := stream.readline(limit + 1):
        if len(line) > limit:
            raise too_long(where, limit)
        yield line


def joined(lines: Iterable[str], where: str, limit: int = LONGEST_RECORD) -> str:
    whole = io.StringIO(newline="")
    for line in lines:
        if whole.tell() + whole.write(line) > limit:
            raise too_long(where, limit)
    return whole.getvalue()


class Expansion:
    """What a file has unpacked to, against how much of it has been read."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.packed, self.unpacked = file, 0, 0

    def expect(self, size: int) -> None:
        self.packed = max(self.packed, self.file.tell())
        if self.unpacked + size > FREE_BYTES + MOST_EXPANSION * self.packed:
            raise IdiolectError(
                f"{self.file.name} unpacks to more than {MOST_EXPANSION} times its size, which is "
                "the limit. If you trust it, unpack it yourself."
            )

    def count(self, size: int) -> None:
        self.expect(size)
        self.unpacked += size

    def watch(self, stream: IO[bytes]) -> "io.BufferedReader[Any]":
        return io.BufferedReader(_Counted(stream, self), BUFFER_BYTES)


class _Counted(io.RawIOBase):
    def __init__(self, source: Any, expansion: Expansion) -> None:
        self.source, self.expansion = source, expansion

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self.source.readinto(buffer)
        self.expansion.count(size)
        return size
