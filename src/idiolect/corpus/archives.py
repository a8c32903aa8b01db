"""The files inside a source, streamed: folders, zip and tar archives, and compressed files.

libarchive and fsspec refuse Pushshift's dumps, whose zstd window is 2 GiB, and garble the names in
a zip from a Russian Windows. libarchive also reads a gzip file with a wrong checksum as sound.
"""

import bz2
import io
import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any, cast

import pyzstd
from isal import igzip, isal_zlib

from idiolect.corpus.decoding import TextLines, guess_encoding, unicode_of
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


# What a file can be other than plain text, in the words of a message.
DOCX, ODT, HTML, TEI = "a Word file", "an OpenDocument text", "a web page", "a TEI document"
XLSX, ODS, PARQUET = "an Excel workbook", "an OpenDocument workbook", "a Parquet file"
OLD_OFFICE, XML = "an old or locked Office file", "an XML file of an unknown kind"
PDF, X_ARCHIVE = "a PDF file", "a part of an X archive"
SUBTITLES, CHAT, CONLLU = "a file of subtitles", "a CHAT transcript", "a CoNLL-U treebank"
TRANSCRIPTS = (SUBTITLES, CHAT, CONLLU)
TRANSCRIPTS_BY_NAME = {".cha": CHAT, ".conllu": CONLLU, ".conllup": CONLLU}
CUE_TIMES = r"[ \t]*(?:\d+:)?\d\d?:\d\d?(?:[.,:]\d+)?[ \t]*-->[ \t]*\d+:\d"
KINDS_BY_BYTES = {
    PARQUET: rb"PAR1",
    OLD_OFFICE: rb"\xd0\xcf\x11\xe0",
    PDF: rb"%PDF-",
    "an RTF file": rb"\{\\rtf",
    "a 7z archive": rb"7z\xbc\xaf",
    "a RAR archive": rb"Rar!\x1a",
    "an SQLite database": rb"SQLite format 3",
    "an Outlook mailbox": rb"!BDN",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
}
KINDS_BY_PART = {"word/": DOCX, "xl/workbook.bin": "a binary Excel workbook", "xl/": XLSX}
KINDS_BY_MEDIA_TYPE = {
    b"opendocument.text": ODT,
    b"opendocument.spreadsheet": ODS,
    b"epub": "an EPUB book",
}
PROLOGUE = r"(?:\s|<\?[^>]*>|<!--.*?-->)*+"
KINDS_BY_TEXT = {
    TEI: rf"{PROLOGUE}<(?:!doctype\s+)?(?:\w+:)?tei(?:corpus|\.2)?[\s>]",
    HTML: rf"{PROLOGUE}<(?:!doctype\s+html|html|head|body)[\s>]",
    XML: r"\s*<\?xml\s",
    X_ARCHIVE: r"\s*(?:window\.YTD|Grailbird\.data)\.[\w.]+\s*=",
    SUBTITLES: rf"\s*+(?:(?-i:WEBVTT)\s|(?:\d+\s+)?{CUE_TIMES})",
    CHAT: r"\s*+(?:@(?:UTF8|PID|Font|Window|Color)[^\r\n]*+\s++)*+@Begin\s",
    CONLLU: r"\s*+(?:#[^\r\n]*+\s++)*+1(?:-\d+)?(?:\t[^\t\r\n]+){9}[\r\n]+(?:[\d#]|\Z)",
}
TEXT_SUFFIX = re.compile(r"\.(txt|md|[ct]sv|tab|jsonl?|ndjson|srt|vtt|cha|conllu)")
DOS_ENCODINGS = ("cp852", "cp866", "cp737", "cp932", "gb18030", "big5", "cp949")
COMMENTS = re.compile(r"\A(?:\s*(?:#|//|```).*\n)+(?=\s*[{\[])")  # or a code fence, above JSON
FILES_TO_NAME = 5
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
    package: str | None = None  # its kind, if it is a zip archive that is one document

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @cached_property
    def head(self) -> bytes:
        """Its first few thousand bytes. Ask for them before anything is read."""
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

    @cached_property
    def kind(self) -> str | None:
        """What it is, unless it is plain text."""
        by_bytes = (kind for kind, start in KINDS_BY_BYTES.items() if re.match(start, self.head))
        if found := self.package or next(by_bytes, None):
            return found
        suffix = PurePosixPath(self.path).suffix.lower()
        stray = len(self.head) // 100 if TEXT_SUFFIX.fullmatch(suffix) else 0  # NULs in a text
        if self.head.count(0) > stray and not unicode_of(self.head):
            return "a binary file"
        by_text = (
            kind
            for kind, start in KINDS_BY_TEXT.items()
            if re.match(start, self.opening, re.I | re.S)
        )
        by_name = {".html": HTML, ".htm": HTML, ".xhtml": HTML, ".xml": XML}
        found = next(by_text, TRANSCRIPTS_BY_NAME.get(suffix))
        return by_name.get(suffix, found) if found != TEI else found

    @property
    def is_document(self) -> bool:
        return self.kind in (DOCX, ODT, HTML, TEI, PDF, *TRANSCRIPTS)

    def lines(self, encoding: str | None, declared: str | None = None) -> TextLines:
        return TextLines(self.stream, self.head, self.path, encoding, declared)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        if self.stream.seekable():
            yield self.stream
            return
        with TemporaryFile() as copy:
            shutil.copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy


def _package_kind(archive: zipfile.ZipFile) -> str | None:
    names = archive.namelist()
    if "[Content_Types].xml" in names:
        kinds = (
            kind for part, kind in KINDS_BY_PART.items() for name in names if name.startswith(part)
        )
        return next(kinds, "an Office file with neither a text nor a table")
    media_type = archive.read("mimetype") if "mimetype" in names else b""
    return next((kind for part, kind in KINDS_BY_MEDIA_TYPE.items() if part in media_type), None)


def _entry_names(entries: list[zipfile.ZipInfo]) -> list[str]:
    """Windows writes names in its old encoding, and some of its programs put `\\` between them."""
    unmarked = {
        entry.filename: entry.filename.encode("cp437")
        for entry in entries
        if not entry.flag_bits & 0x800 and entry.filename == entry.orig_filename
    }
    sample = b"\n".join(name for name in unmarked.values() if not name.isascii())
    is_utf8 = sample.decode(errors="ignore").encode() == sample
    encoding = "utf-8" if is_utf8 else guess_encoding(sample, "cp850", DOS_ENCODINGS)
    decoded = {name: raw.decode(encoding, "replace") for name, raw in unmarked.items()}
    return [decoded.get(entry.filename, entry.filename).replace("\\", "/") for entry in entries]


def _is_hidden(name: str) -> bool:
    """Whether a folder on its path is. Maildir keeps its sub-mailboxes in hidden folders."""
    return bool(re.search(r"(^|/)(__MACOSX/|\.(?!\.?/)[^/]+/(?!(cur|new)/))", name))


def _unzip(member: Member, depth: int) -> Iterator[Member]:
    with member.seekable() as stream, zipfile.ZipFile(stream) as archive:
        entries = archive.infolist()
        member.expansion.expect(sum(entry.file_size for entry in entries))
        if any(entry.flag_bits & 1 for entry in entries):
            raise IdiolectError(f"{member.path} needs a password. Unpack it yourself.")
        if kind := _package_kind(archive):
            member.expansion.count(sum(entry.file_size for entry in entries))
            stream.seek(0)
            yield Member(member.path, stream, member.expansion, kind)  # type: ignore[arg-type]
            return
        named = zip(_entry_names(entries), entries, strict=True)
        for name, entry in sorted(named, key=lambda pair: pair[0]):
            if not name.endswith("/") and not _is_hidden(name):
                with archive.open(entry) as packed:
                    yield from _inside(member, f"{member.path}/{name}", packed, depth)


def _refuse_a_bomb(member: Member, packing: str) -> None:
    """Unpacks what is buffered, and no more. Parsing up to the limit could take minutes."""
    size, start = 0, DECOMPRESSORS[packing](io.BytesIO(member.stream.peek(1)))
    with suppress(*DAMAGE):
        while piece := start.read(1 << 20):
            member.expansion.expect(size := size + len(piece))


def _inside(outer: Member, path: str, stream: IO[bytes], depth: int) -> Iterator[Member]:
    if depth == DEEPEST_NESTING:
        raise IdiolectError(f"{outer.path} is packed more than {depth} deep, which is the limit.")
    path = PurePosixPath(path).as_posix()  # without `./`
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
                wanted = header.isfile() and not _is_hidden(header.name)
                if wanted and (content := tar.extractfile(header)):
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
        self.current = self.location = sources[0]  # the open file, and the member within it
        self.passed_over: dict[str, str | None] = {}  # each file, and its kind
        self._remarks: dict[str, dict[str, None]] = {}  # each with the files that it is about

    def __iter__(self) -> Iterator[Member]:
        patterns = self.include or ["*"]
        for source in self.sources:
            for file in files_under(source):
                self.current = file
                path = file.absolute().relative_to(source.absolute().parent).as_posix()
                depth = len(path.split("/"))
                with io.BufferedReader(io.FileIO(str(file)), BUFFER_BYTES) as stream:
                    for member in _unpack(Member(path, stream, Expansion(stream))):
                        self.location = file.joinpath(*member.path.split("/")[depth:])
                        if any(fnmatchcase(f"/{member.path}", f"*/{part}") for part in patterns):
                            yield member
                        else:
                            self.passed_over[member.path] = None

    def where(self, is_wanted: Callable[[Member], object]) -> Iterator[Member]:
        """The others are counted as passed over."""
        for member in self:
            if is_wanted(member):
                yield member
            else:
                self.pass_over(member)

    def pass_over(self, member: Member) -> None:
        self.passed_over[member.path] = member.kind

    def remark(self, text: str, file: str | None = None) -> None:
        self._remarks.setdefault(text, {}).update({file: None} if file else {})

    def remark_encoding(self, lines: TextLines) -> None:
        if not lines.encoding.startswith("utf-8"):
            self.remark(f"read as {lines.encoding}", lines.where)

    @property
    def remarks(self) -> list[str]:
        """How the files were read. Each remark is made once, and names its first few files."""

        def named(files: list[str]) -> str:
            more = len(files) - FILES_TO_NAME
            return ", ".join(files[:FILES_TO_NAME]) + f" and {more:,} more" * (more > 0)

        return [
            f"{text} ({named([*files])})" if files else text
            for text, files in self._remarks.items()
        ]

    def first_passed_over(self) -> str:
        """With what it seems to be, where that is known."""
        path, kind = min(self.passed_over.items(), key=lambda file: (not file[1], file[0]))
        return f"{path}, which seems to be {kind}" if kind else path

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except DAMAGE as cause:
            raise IdiolectError(
                f"{self.current} is damaged or cut short ({cause}). Replace it, or delete it if it "
                "was downloaded."
            ) from None
