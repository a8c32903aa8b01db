import bz2
import gzip
import inspect
import io
import json
import subprocess
import sys
import tarfile
import zipfile
from datetime import datetime

import polars as pl
import pytest
import zstandard

from idiolect.corpus.formats import load_format
from idiolect.corpus.formats.blogs import parse_date
from idiolect.corpus.formats.registry import FORMATS
from idiolect.corpus.reading import read_records, verify_checksums
from idiolect.errors import IdiolectError
from support.project import ROOT

COMMENT = {"id": "c1", "author": "007", "subreddit": "cats", "created_utc": 60, "body": "Hi"}


def lines(*records):
    return b"".join(
        (record if isinstance(record, bytes) else json.dumps(record).encode()) + b"\n"
        for record in records
    )


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2") as archive:
        for name, content in files.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(source_format, name, content, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        source = tmp_path / name.split("/")[0]
        read_records([source], tmp_path / "records.parquet", source_format, **options)
        return pl.read_parquet(tmp_path / "records.parquet")

    return read


@pytest.mark.parametrize(
    ("name", "record"),
    [
        (
            "reviews_Gift_Cards_5.json.gz",
            b"{'reviewerID': 'A1', 'asin': 'B1', 'reviewText': \"It's ok\", 'unixReviewTime': 1e9}",
        ),
        (
            "Gift_Cards_5.json.gz",
            {"reviewerID": "A1", "asin": "B1", "reviewText": "It's ok", "unixReviewTime": 1e9},
        ),
        (
            "Gift_Cards.jsonl.gz",
            {
                "user_id": "A1",
                "asin": "V",
                "parent_asin": "B1",
                "text": "It's ok",
                "timestamp": 1e12,
            },
        ),
    ],
    ids=["2014", "2018", "2023"],
)
def test_amazon_releases_give_the_same_row(read, name, record):
    records = read("amazon", name, gzip.compress(lines(record)))
    assert records.select("author", "domain", "item", "time", "text").rows() == [
        ("A1", "Gift_Cards", "B1", datetime(2001, 9, 9, 1, 46, 40), "It's ok")
    ]


@pytest.mark.parametrize(
    ("line", "dropped"),
    [
        (b'{"author": "a", "body": "cut sho', "unreadable"),
        (b"[1, 2]", "unreadable"),
        (b"17", "unreadable"),
        (b"null", "unreadable"),
        (b"\xff\xfe\x00", "unreadable"),
        (b'{"author": "a", "body": "b"}{"author": "c", "body": "d"}', "unreadable"),
        (b'{"author": "[deleted]", "body": "b"}', "no author"),
        (b'{"author": " ", "body": "b"}', "no author"),
        (b'{"author": "a", "body": "[removed]"}', "no text"),
        (b'{"author": "a"}', "no text"),
    ],
)
def test_every_unusable_line_is_counted(read, line, dropped):
    records = read("pushshift", "RC_2015-01", lines(COMMENT, line, COMMENT))
    assert records["dropped"].to_list() == [None, dropped, None]


@pytest.mark.parametrize(
    ("body", "text"),
    [(rb"half \ud83d here", "half \ufffd here"), (rb"\ud83d\ude00", "😀"), (b"caf\xe9", "café")],
)
def test_broken_characters_do_not_cost_the_text(read, body, text):
    records = read("pushshift", "c.jsonl", b'{"author": 12, "body": "' + body + b'"}')
    assert records.select("author", "text").rows() == [("12", text)]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n" * 2), ("utf-16", "\r")])
def test_json_lines_as_other_systems_save_them(read, encoding, end):
    content = f"{json.dumps(COMMENT)}{end}{json.dumps(COMMENT)}".encode(encoding)
    assert read("pushshift", "c.jsonl", content)["text"].to_list() == ["Hi", "Hi"]


def test_no_record_is_lost_between_blocks(read, monkeypatch):
    monkeypatch.setattr("idiolect.corpus.records.BLOCK_BYTES", 150)
    content = lines(*(COMMENT | {"body": str(number)} for number in range(40)))
    assert read("pushshift", "c.jsonl", content)["text"].to_list() == [str(n) for n in range(40)]


def with_long_window(content):
    parameters = zstandard.ZstdCompressionParameters(window_log=31, hash_log=10, chain_log=10)
    stream = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    packed = stream.compress(content) + stream.flush()
    assert zstandard.get_frame_parameters(packed).window_size == 1 << 31
    return packed


COMPRESSIONS = {".zst": with_long_window, ".bz2": bz2.compress, ".gz": gzip.compress}


@pytest.mark.parametrize("suffix", COMPRESSIONS)
def test_pushshift_comments_and_submissions_share_a_thread(read, suffix):
    comment = COMMENT | {"link_id": "t3_s1", "created_utc": "60"}
    submission = {"id": "s1", "author": "NA", "selftext": "Ask", "created_utc": 60.0}
    content = b"".join(COMPRESSIONS[suffix](lines(record)) for record in (comment, submission))
    records = read("pushshift", f"RC_2015-01{suffix}", content)
    minute = datetime(1970, 1, 1, 0, 1)
    assert records.select("author", "thread", "time").rows() == [
        ("007", "t3_s1", minute),
        ("NA", "t3_s1", minute),
    ]


@pytest.mark.parametrize("suffix", [*COMPRESSIONS, ".zip", ".tar.bz2"])
def test_a_truncated_file_is_refused(read, tmp_path, suffix):
    content = lines(*(COMMENT | {"id": str(number**3)} for number in range(20_000)))
    archives = {".zip": zipped, ".tar.bz2": tarred}
    packed = COMPRESSIONS.get(suffix, lambda data: archives[suffix]({"RC": data}))(content)
    with pytest.raises(IdiolectError, match=f"RC{suffix} is damaged or cut short"):
        read("pushshift", f"RC{suffix}", packed[:-3] if suffix != ".zip" else packed[:-30])
    assert not list(tmp_path.glob("records*"))


def test_a_source_in_another_format_is_refused(read):
    with pytest.raises(IdiolectError, match=r"gave 1 records, and none .* amazon format"):
        read("amazon", "Books.json", lines(COMMENT))


def test_a_local_file_is_checked_against_its_checksum(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(IdiolectError, match="has SHA-256 e3b0c442"):
        verify_checksums([tmp_path / "file"], ["0" * 64])


def test_short_texts_can_be_dropped_while_reading(read):
    content = lines(COMMENT, COMMENT | {"body": "two  words"})
    records = read("pushshift", "c.jsonl", content, skip_below_words=2)
    assert records.select("dropped", "text").rows() == [
        ("short before cleaning", None),
        (None, "two  words"),
    ]


NEW = {"speaker": "s", "conversation_id": "t", "text": "Hi", "meta": {"subreddit": "cats"}}
OLD = {"user": "s", "root": "t", "reply_to": None, "text": "Hi"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.corpus.zip", zipped({"utterances.jsonl": lines(NEW), "speakers.json": b"{}"})),
        ("cats.corpus.zip", zipped({"utterances.json": json.dumps([OLD], indent=1)})),
        ("cats/utterances.json", lines(OLD)),
        ("all/cats.corpus.zip", zipped({"utterances.jsonl": lines(OLD)})),
    ],
    ids=["new", "old array", "unpacked", "folder of archives"],
)
def test_convokit_layouts_give_the_same_row(read, name, content):
    records = read("convokit", name, content)
    assert records.select("author", "domain", "thread", "text").rows() == [("s", "cats", "t", "Hi")]


def test_blog_files_need_not_be_xml_or_utf8(read):
    blog = (
        b"<Blog><date>02,Julho,2004</date>\r\n<post>R&D caf\xe9 \x93x\x94 \x81 <3</post>"
        b"<date>,,</date><post> \r\n</post><date>31,June,2004</date><post>never closed"
    )
    files = {"blogs/7.male.25.Arts.Leo.xml": blog, "blogs/8.x.xml": b"", "__MACOSX/._7.xml": b""}
    assert read("blogs", "blogs.zip", zipped(files)).select(
        "author", "time", "text", "dropped"
    ).rows() == [
        ("7", datetime(2004, 7, 2), "R&D café “x” \x81 <3", None),
        ("7", None, None, "no text"),
        ("7", None, "never closed", None),
        ("8", None, None, "unreadable"),
    ]


@pytest.mark.parametrize(
    ("month", "number"),
    [("juillet", 7), ("toukokuu", 5), ("Jaanuar", 1), ("czerwiec", 6), ("listopad", None)],
)
def test_month_names(month, number):
    assert parse_date(f"01,{month},2004") == (number and datetime(2004, number, 1))


def mail(sender, subject="Hello", extra="", body="Text"):
    return f"From: {sender}\nSubject: {subject}\n{extra}\n{body}\n".encode("latin-1")


def mbox(*messages):
    return b"".join(b"From x Thu Aug 22 12:36:23 2002\n" + message + b"\n" for message in messages)


def test_mbox_messages_with_their_list_time_and_body(read):
    extra = "List-Id: Cats\n <Cats.example.org>\nDate: Thu, 22 Aug 2002 14:00:00 +0200\n"
    first = mail("a@example.org", extra=extra, body="One\n\n>From here\n\nFrom there")
    records = read("mail", "inbox", mbox(first, mail("b@example.org", extra="Date: soon\n")))
    assert records.select("domain", "time", pl.col("text").str.strip_chars()).rows() == [
        ("cats.example.org", datetime(2002, 8, 22, 12), "One\n\nFrom here\n\nFrom there"),
        (None, None, "Text"),
    ]


def test_one_person_under_several_addresses_is_one_author(read):
    senders = [
        "Writer One <one@example.org>",
        "ONE+dated+17@example.org",
        "=?iso-8859-1?q?Writer_One?= <work@example.com>",
        "Two <two@example.org>",
        "Two <other@example.org>",
    ]
    authors = read("mail", "inbox", mbox(*map(mail, senders)))["author"].to_list()
    assert authors == ["one@example.org"] * 3 + ["two@example.org", "other@example.org"]


def test_threads_follow_references_and_subjects(read):
    messages = [
        mail("a@x", "Cats", "Message-ID: <1@x>\n"),
        mail("a@x", "Dogs now", "In-Reply-To: <1@x>\n"),
        mail("a@x", "RE: [list] Re: dogs now"),
        mail("a@x", ""),
        mail("a@x", ""),
    ]
    threads = read("mail", "inbox", mbox(*messages))["thread"].to_list()
    assert [threads.index(thread) for thread in threads] == [0, 0, 0, 3, 4]


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Content-Transfer-Encoding: quoted-printable\n", "caf=E9 =\nnoir"),
        ("Content-Type: text/plain; charset=no-such\n", "caf\xe9 noir"),
        ("Content-Type: text/html\n", "<style>p {}</style><p>caf&eacute;\n<b>noir</b></p>"),
        (
            "Content-Type: multipart/mixed; boundary=B\n",
            "--B\nContent-Disposition: attachment\n\nOther\n--B\nContent-Type: message/rfc822\n\n"
            "From: b@x\n\nOther\n--B\nContent-Transfer-Encoding: base64\n\nY2Fmw6kgbm9pcg==\n--B--",
        ),
    ],
)
def test_mail_bodies(read, headers, body):
    records = read("mail", "folder/1.eml", mail("a@x", extra=headers, body=body))
    assert records["text"].str.strip_chars().to_list() == ["café noir"]


def test_only_included_files_of_an_archive_are_read(read):
    files = {"p/ham/1.txt": mail("a@x"), "p/ham/1.json": b"{}", "p/spam/1.txt": mail("b@x")}
    records = read("mail", "mail.tar.bz2", tarred(files), include=["ham/*"])
    assert records["author"].to_list() == ["a@x"]


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_takes_the_options_that_the_registry_names(name):
    module, options = load_format(name), FORMATS[name].options
    assert set(inspect.signature(module.read).parameters) == {"members", *options}
    assert callable(module.recognise) and callable(module.clean)
    if hasattr(module, "attributes"):
        assert set(inspect.signature(module.attributes).parameters) == {
            "members",
            "wanted",
            *options,
        }


def test_the_registry_needs_only_the_standard_library():
    command = [sys.executable, "-S", "-c", "import idiolect.corpus.formats.registry"]
    subprocess.run(command, cwd=ROOT / "src", check=True)
