"""The files inside a source, streamed: folders, zip and tar archives, and compressed files."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import IO, Any

import zstandard

from idiolect.errors import IdiolectError
from idiolect.files import files_under

DAMAGE = (
    EOFError,
    OSError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    zstandard.ZstdError,
)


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
            compressed = self.frame.unused_data or self.source.read(1 << 16)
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
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda stream: io.BufferedReader(_ZstdStream(stream)),
}


@dataclass(frozen=True)
class Member:
    path: str  # as it lies in the source, less any compression suffix
    stream: IO[bytes]

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


def _unpack(path: str, stream: IO[bytes]) -> Iterator[Member]:
    suffix = PurePosixPath(path).suffix
    if decompress := DECOMPRESSORS.get(suffix.lower()):
        inner = path.removesuffix(suffix) + (".tar" if suffix.lower() == ".tgz" else "")
        yield from _unpack(inner, decompress(stream))
    elif suffix.lower() == ".zip":
        with zipfile.ZipFile(stream) as archive:
            for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
                if not entry.is_dir():
                    with archive.open(entry) as packed:
                        yield from _unpack(f"{path}/{entry.filename}", packed)
    elif suffix.lower() == ".tar":
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            for header in tar:
                if header.isfile() and (content := tar.extractfile(header)):
                    yield from _unpack(f"{path}/{header.name}", content)
        while stream.read(1 << 20):  # a decompressor checks its checksum only at the very end
            pass
    elif not PurePosixPath(path).name.startswith("."):
        yield Member(path, stream)


class Members:
    """Can be iterated more than once. Nothing is extracted to disk."""

    def __init__(self, sources: Sequence[Path], include: Sequence[str] = ()) -> None:
        self.sources = sources
        self.include = include
        self.current = sources[0]
        self.passed_over: set[str] = set()

    def __iter__(self) -> Iterator[Member]:
        for source in self.sources:
            for file in files_under(source):
                self.current = file
                path = file.absolute().relative_to(source.absolute().parent).as_posix()
                with file.open("rb") as stream:
                    for member in _unpack(path, stream):
                        if self._included(member.path):
                            yield member
                        else:
                            self.pass_over(member)

    def _included(self, path: str) -> bool:
        return not self.include or any(
            fnmatchcase(f"/{path}", f"*/{pattern}") for pattern in self.include
        )

    def pass_over(self, member: Member) -> None:
        self.passed_over.add(member.path)

    def damaged(self, cause: Exception) -> IdiolectError:
        return IdiolectError(
            f"{self.current} is damaged or cut short ({cause}). Replace it, or delete it if it "
            "was downloaded."
        )
