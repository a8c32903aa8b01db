"""The files inside a source, streamed: folders, zip and tar archives, and compressed files."""

import bz2
import io
import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any, cast

import pyzstd
from isal import igzip, isal_zlib

from idiolect.corpus.decoding import unicode_of
from idiolect.corpus.limits import BUFFER_BYTES, DEEPEST_NESTING, Expansion
from idiolect.errors import IdiolectError
from idiolect.files import files_under

SIGNATURES = {
    ".gz": rb"\x1f\x8b\x08",
    ".bz2": rb"BZh[1-9]1AY&SY",
    ".xz": rb"\xfd7zXZ\0",
    ".zst": rb"\x28\xb5\x2f\xfd",
    ".zip": rb"PK\x03\x04",
    ".tar": rb"(?s).{257}ustar(?:\x0000|  \0)",
}


LONG_WINDOW = {pyzstd.DParameter.windowLogMax: 31}  # as Pushshift needs
DECOMPRESSORS: dict[str, Any] = {
    ".gz": igzip.open,  # twice as fast as zlib
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": partial(pyzstd.open, level_or_option=LONG_WINDOW),
}


def packing_of(head: bytes, suffix: str) -> str | None:
    """By content. Failing that by name, so that a damaged archive is reported as one."""
    found = (kind for kind, signature in SIGNATURES.items() if re.match(signature, head))
    return next(found, ".gz" if suffix == ".tgz" else suffix if suffix in SIGNATURES else None)


COMMENTS = re.compile(r"\A(?:\s*(?:#|//|```).*\n)+(?=\s*\{)")  # or a code fence, above JSON Lines
DAMAGE = (
    EOFError,
    OSError,
    NotImplementedError,  # a zip's compression method
    cast(type[Exception], isal_zlib.error),  # its stub calls it an instance
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    pyzstd.ZstdError,
)


@dataclass(frozen=True)
class Member:
    path: str  # as it lies in the source, less any compression suffix
    stream: "io.BufferedReader[Any]"
    expansion: Expansion

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def head(self) -> bytes:
        """Its first few thousand bytes, while nothing has been read."""
        return self.stream.peek(1)[: 1 << 14]

    @cached_property
    def opening(self) -> str:
        """The text that a format is told by. Readers count the comments left out here."""
        return COMMENTS.sub("", self.head.decode(unicode_of(self.head) or "utf-8", "replace"))

    @cached_property
    def json_keys(self) -> set[str]:
        """Those in its opening, at any depth."""
        is_json = self.opening.lstrip()[:1] in "[{"
        return set(re.findall(r"""["'](\w+)["']\s*:""", self.opening)) if is_json else set()

    @property
    def is_binary(self) -> bool:
        return b"\0" in self.head and not unicode_of(self.head)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        if self.stream.seekable():
            yield self.stream
            return
        with TemporaryFile() as copy:
            shutil.copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy


def _unzip(member: Member, depth: int) -> Iterator[Member]:
    with member.seekable() as stream, zipfile.ZipFile(stream) as archive:
        entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
        member.expansion.expect(sum(entry.file_size for entry in entries))
        if any(entry.flag_bits & 1 for entry in entries):
            raise IdiolectError(f"{member.path} needs a password. Unpack it yourself.")
        if "[Content_Types].xml" in archive.NameToInfo:  # an office document is one file
            stream.seek(0)
            yield Member(member.path, stream, member.expansion)  # type: ignore[arg-type]
            return
        for entry in entries:
            if not entry.is_dir():
                with archive.open(entry) as packed:
                    yield from _inside(member, f"{member.path}/{entry.filename}", packed, depth)


def _refuse_a_bomb(member: Member, packing: str) -> None:
    """Unpacks what is buffered, and no more. Parsing up to the limit could take minutes."""
    size, start = 0, DECOMPRESSORS[packing](io.BytesIO(member.stream.peek(1)))
    with suppress(*DAMAGE):
        while piece := start.read(1 << 20):
            member.expansion.expect(size := size + len(piece))


def _inside(outer: Member, path: str, stream: IO[bytes], depth: int) -> Iterator[Member]:
    if depth == DEEPEST_NESTING:
        raise IdiolectError(f"{outer.path} is packed more than {depth} deep, which is the limit.")
    return _unpack(Member(path, outer.expansion.watch(stream), outer.expansion), depth + 1)


def _unpack(member: Member, depth: int = 0) -> Iterator[Member]:
    if member.name.startswith((".", "~$")):  # hidden, or the lock of an open workbook
        return
    suffix = PurePosixPath(member.path).suffix
    packing = packing_of(member.head, suffix.lower())
    if packing in DECOMPRESSORS:
        _refuse_a_bomb(member, packing)
        endings = {".tgz": ".tar"} | dict.fromkeys(DECOMPRESSORS, "")
        path = member.path.removesuffix(suffix) + endings.get(suffix.lower(), suffix)
        yield from _inside(member, path, DECOMPRESSORS[packing](member.stream), depth)
    elif packing == ".zip":
        yield from _unzip(member, depth)
    elif packing == ".tar":
        with tarfile.open(fileobj=member.stream, mode="r|") as tar:
            for header in tar:
                if header.isfile() and (content := tar.extractfile(header)):
                    yield from _inside(member, f"{member.path}/{header.name}", content, depth)
        while member.stream.read(1 << 20):  # a decompressor checks its checksum only at the end
            pass
    else:
        yield member


class Members:
    """Can be iterated more than once. Nothing is extracted under its own name."""

    def __init__(self, sources: Sequence[Path], include: Sequence[str] = ()) -> None:
        self.sources = sources
        self.include = include
        self.current = sources[0]
        self.passed_over: set[str] = set()
        self.remarks: dict[str, None] = {}  # how the files were read, each said once

    def __iter__(self) -> Iterator[Member]:
        for source in self.sources:
            for file in files_under(source):
                self.current = file
                path = file.absolute().relative_to(source.absolute().parent).as_posix()
                with io.BufferedReader(io.FileIO(str(file)), BUFFER_BYTES) as stream:
                    for member in _unpack(Member(path, stream, Expansion(stream))):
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

    def remark(self, text: str) -> None:
        self.remarks[text] = None

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except DAMAGE as cause:
            raise IdiolectError(
                f"{self.current} is damaged or cut short ({cause}). Replace it, or delete it if it "
                "was downloaded."
            ) from None
