"""Whatever a source holds, its reader gives rows or a clear error."""

import io
import json
import tarfile
from random import Random

import pytest

from idiolect.corpus.archives import Members
from idiolect.corpus.cleaning import clean_corpus
from idiolect.corpus.database import Limits
from idiolect.corpus.formats.detection import detect_format
from idiolect.corpus.reading import read_records
from idiolect.errors import IdiolectError
from idiolect.evaluation.pan import read_pairs
from support.project import defaults

MAIL = (
    b"From a@b.org Sun Nov  7 14:30:00 2021\nFrom: =?utf-8?q?Zo=C3=AB?= <a@b.org>\n"
    b"Date: Sun, 7 Nov 2021 14:30 +0100\nContent-Type: text/html; charset=latin-1\n"
    b"Content-Transfer-Encoding: quoted-printable\n\n<p>caf=E9</p>\n"
)
RECORD = {"reviewerID": "a", "reviewText": "b", "author": "a", "body": "b", "created_utc": 1}
RECORD |= {"speaker": "a", "text": "b", "meta": {"subreddit": "s"}, "id": 1, "pair": ["a", "b"]}
LINES = f"{json.dumps(RECORD)}\n".encode() * 2
SOURCES = {
    "amazon": ("Books_5.json", LINES),
    "pushshift": ("RC_2015", LINES),
    "convokit": ("utterances.jsonl", LINES),
    "blogs": (
        "1.male.2.Arts.Leo.xml",
        b"<Blog><date>1,May,2004</date><post>a &amp; b</post></Blog>",
    ),
    "mail": ("box", MAIL),
    "folders": ("a/1.txt", "Καλημέρα".encode("utf-16")),
    "stackexchange": (
        "Posts.xml",
        b'<posts><row OwnerUserId="1" Body="&lt;p>' + b"a " * 99 + b'"/></posts>',
    ),
    "tei": (
        "a.xml",
        b"<TEI><teiHeader><titleStmt><author>a</author></titleStmt></teiHeader><text><p>"
        + b"a " * 150
        + b"<lb break='no'/></p></text></TEI>",
    ),
    "whatsapp": ("a.txt", b"13/11/2021, 2:30 PM - a: b\nc\n" * 3),
}
PIECES = [b"\0", b"\xff\xfe", b'"', b"\\ud83d", b"[", b"{", b"\n", b"9" * 30, b"=?", b"null"]


def mangled(data, random):
    damaged = bytearray(data)
    for _ in range(random.randint(1, 4)):
        place = random.randrange(len(damaged) + 1)
        damaged[place : place + random.randrange(9)] = random.choice([*PIECES, random.randbytes(3)])
    return bytes(damaged)


def as_tar(name, data):
    with tarfile.open(fileobj=(saved := io.BytesIO()), mode="w") as archive:
        (header := tarfile.TarInfo(name)).size = len(data)
        archive.addfile(header, io.BytesIO(data))
    return saved.getvalue()[: 512 * (2 + len(data) // 512)]


@pytest.mark.parametrize("source_format", SOURCES)
def test_a_source(tmp_path, source_format):
    random, (name, data), read = Random(source_format), SOURCES[source_format], []
    for number in range(50):
        packed = as_tar(name, mangled(data, random))
        (source := tmp_path / "source.tar").write_bytes(
            packed if number % 5 else mangled(packed, random)
        )
        try:
            detect_format(Members([source]))
            read_records([source], tmp_path / str(number), source_format)
            read.append(tmp_path / str(number))
        except IdiolectError as error:
            assert "source.tar" in str(error)
    funnel = clean_corpus(
        read, tmp_path / "cleaned", source_format, defaults("cleaning"), Limits(1)
    )
    assert funnel.rows[0]["texts"] >= len(read) > 3


SENT = {"text": ["a", {"text": "b"}], "content": "a", "timestamp": 1636804800, "date": "2021-11-13"}
SENT |= {"author": {"id": 1, "name": "a"}, "from": "a", "from_id": 1, "sender_name": "a"}
CHAT = {"type": "group", "guild": {}, "channel": {"name": "a"}, "participants": []}
POST = {"id_str": "1", "user": {"screen_name": "a"}, "account": {"acct": "a"}, "text": "b"}
POST |= {
    "content": "<p>b</p>",
    "referenced_tweets": [{"type": "quoted"}],
    "includes": {"users": []},
}
EXPORTS = {
    **dict.fromkeys(("discord", "telegram", "messenger", "table"), CHAT | {"messages": [SENT] * 2}),
    **dict.fromkeys(("twitter", "mastodon"), (POST, POST)),
    "slack": [{"user": "U1", "text": "a", "ts": "1636804800.1", "attachments": [{}]}] * 2,
}


def mistyped(value, random):
    if random.random() < 0.08:
        return random.choice([None, 7, -1.5, True, "", "\ud83d", [], [None], {}, {"a": [1]}])
    if isinstance(value, dict):
        return {key: mistyped(inner, random) for key, inner in value.items()}
    return (
        [mistyped(inner, random) for inner in value] if isinstance(value, list | tuple) else value
    )


@pytest.mark.parametrize("source_format", EXPORTS)
def test_an_export_with_values_of_the_wrong_types(tmp_path, source_format):
    random, source, read = Random(source_format), tmp_path / "2021-11-13.json", []
    options = {"columns": defaults("columns")} if source_format == "table" else {}
    for number in range(100):
        source.write_text(json.dumps(mistyped(EXPORTS[source_format], random)))
        try:
            read_records([source], tmp_path / str(number), source_format, **options)
            read.append(tmp_path / str(number))
        except IdiolectError as error:
            assert source.name in str(error)
    assert len(read) > 10
    clean_corpus(read, tmp_path / "cleaned", source_format, defaults("cleaning"), Limits(1))


def test_pans_pairs(tmp_path):
    random, outcomes = Random(0), set()
    for _ in range(200):
        (tmp_path / "pairs").write_bytes(mangled(LINES.splitlines()[0], random))
        try:
            outcomes.add(len(list(read_pairs(tmp_path / "pairs"))))
        except IdiolectError as error:
            outcomes.add("pairs" in str(error) and "refused")
    assert outcomes == {1, "refused"}
