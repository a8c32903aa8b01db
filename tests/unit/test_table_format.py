"""A table as people save it gives what the clean one gives, or a message that names the cause."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from datetime import datetime
from random import Random

import openpyxl
import pandas as pd
import polars as pl
import pytest
import zstandard

from idiolect.corpus.dates import parse_time
from idiolect.corpus.formats.table import clean
from idiolect.corpus.reading import read_records
from idiolect.corpus.records import conform
from idiolect.corpus.survey import read_attributes
from idiolect.errors import IdiolectError
from support.generated import write_blogs
from support.project import defaults

HEADER = ["screen_name", "created_at", "party", "text"]
ROWS = [
    ["007", datetime(2022, 4, 28), "D", 'Two\nlines; "café", it’s 5 €'],
    ["NA", datetime(2021, 11, 7), "R", "plain"],
    ["null", None, "I", "no time"],
]
EXPECTED = [(author, time, text, None) for author, time, _, text in ROWS]


def spelt(date="%Y-%m-%d"):
    return [[author, time.strftime(date) if time else "", *rest] for author, time, *rest in ROWS]


def delimited(rows=None, header=HEADER, above=(), encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(
        [*above, header, *(rows or spelt())]
    )
    return text.getvalue().encode(encoding)


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on this export"])
    sheet = book.create_sheet("posts")
    for row in [["My posts"], [], HEADER, [7, *ROWS[0][1:]], [], *ROWS[1:]]:
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(saved)
    return saved.getvalue()


def zipped(name, data):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
        archive.writestr("README.txt", "Exported, with thanks")
    return saved.getvalue()


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in spelt()]
NESTED = [{"user": {"screen_name": row.pop("screen_name")}, **row} for row in map(dict, RECORDS)]
PARQUET = pd.DataFrame(ROWS, columns=HEADER).to_parquet()
SAVED = {
    "clean.csv": delimited(),
    "semicolons.csv": delimited(delimiter=";"),
    "tabs.tsv": delimited(delimiter="\t"),
    "bars.txt": delimited(delimiter="|", quoting=csv.QUOTE_ALL),
    "bom.csv": delimited(encoding="utf-8-sig"),
    "utf16.txt": delimited(encoding="utf-16", delimiter="\t"),
    "utf16-no-bom.csv": delimited(encoding="utf-16-be"),
    "cp1252.csv": delimited(encoding="cp1252"),
    "crlf.csv": delimited(lineterminator="\r\n"),
    "cr.csv": delimited(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "header-case.csv": delimited(header=["Screen Name", " CreatedAt", "PARTY", "Text "]),
    "usual-names.csv": delimited(header=["user", "date", "party", "body"]),
    "blank-rows.csv": delimited([[], *spelt()[:1], ["", "", "", ""], *spelt()[1:], []]),
    "title.csv": delimited(above=[["Posts, as of May, June"], []], delimiter=";"),
    "sep-line.csv": b"sep=;\n" + delimited(delimiter=";"),
    "empty-columns.csv": delimited([["", *row, ""] for row in spelt()], ["", *HEADER]),
    "day-first.csv": delimited(spelt("%d/%m/%Y")),
    "month-first.csv": delimited(spelt("%m/%d/%y")),
    "dots.csv": delimited(spelt("%d.%m.%Y %H:%M")),
    "month-names.csv": delimited(spelt("%B %d, %Y")),
    "twitter.csv": delimited(spelt("%a %b %d 02:00:00 +0200 %Y")),
    "posts.xlsx": workbook(),
    "posts.xlsx.gz": gzip.compress(workbook()),
    "posts.parquet": PARQUET,
    "parquet.zip": zipped("posts.parquet", PARQUET),
    "posts.jsonl": "\n".join(map(json.dumps, RECORDS)).encode(),
    "nested.jsonl.zst": zstandard.compress("\n".join(map(json.dumps, NESTED)).encode()),
    "array.json": json.dumps(RECORDS, indent=2).encode("utf-16"),
    "posts.csv.bz2": bz2.compress(delimited()),
    "posts.csv.xz": lzma.compress(delimited()),
    "gzipped-without-its-suffix": gzip.compress(delimited()),
    "climbing.zip": zipped("../../posts.csv", delimited()),
}


def read(tmp_path, data, name="posts.csv", columns=None, **options):
    (tmp_path / name).write_bytes(data)
    columns = defaults("columns") | (columns or {})
    read_records([tmp_path / name], tmp_path / "records", "table", columns=columns, **options)
    return pl.read_parquet(tmp_path / "records").select("author", "time", "text", "dropped").rows()


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved(tmp_path, name):
    (folder := tmp_path / "a" / "b").mkdir(parents=True)
    assert read(folder, SAVED[name], name) == EXPECTED
    assert {path.name for path in tmp_path.rglob("*") if path.is_file()} == {name, "records"}


@pytest.mark.parametrize("rows_above", [0, 700])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Ça va très bien, merci à vous"),
        ("cp1250", "Včera jsem šel do města a koupil čerstvý chléb. Děti ještě spí."),
        ("cp1253", "Καλημέρα"),
        ("cp1251", "Вчера мы долго гуляли по городу."),
        ("cp866", "Вчера мы долго гуляли по городу."),
        ("koi8-r", "Вчера мы долго гуляли по городу."),
        ("shift_jis", "昨日は川の近くをゆっくり散歩しました。"),
        ("euc_jp", "昨日は川の近くをゆっくり散歩しました。"),
        ("gbk", "我们昨天在河边散步，然后回家吃饭。"),
        ("big5", "我們昨天在河邊散步，然後回家吃飯。"),
        ("euc_kr", "어제는 강가를 따라 천천히 걸었습니다."),
    ],
)
def test_old_encodings(tmp_path, encoding, text, rows_above):
    data = "user,text\n" + "a,plain words\n" * rows_above + f"b,{text.replace(',', '')}\n"
    assert read(tmp_path, data.encode(encoding))[-1][2] == text.replace(",", "")


def test_a_stray_byte_does_not_make_unicode_an_old_encoding(tmp_path):
    data = "user,text\na,昨日は散歩しました\nb,caf".encode() + b"\xe9\n"
    assert [row[2] for row in read(tmp_path, data)] == ["昨日は散歩しました", "café"]


def test_a_tsv_with_no_quoting_keeps_its_quotation_marks(tmp_path):
    texts = ['"Hello," she said', '"unclosed', 'closed"']
    data = "user\ttext\n" + "".join(f"a\t{text}\n" for text in texts)
    assert [row[2] for row in read(tmp_path, data.encode())] == texts


def test_a_row_that_does_not_fit_is_counted(tmp_path):
    rows = read(tmp_path, delimited([*spelt() * 3, ["too", "few"], HEADER]))
    assert rows == EXPECTED * 3 + [(None, None, None, "unreadable")] * 2


@pytest.mark.parametrize("above", [b"# exported today\r\n", b"// posts\n\n", b"```json\n"])
def test_a_comment_above_json_lines_is_counted(tmp_path, above):
    rows = read(tmp_path, above + SAVED["posts.jsonl"], "posts.jsonl")
    assert rows == [(None, None, None, "unreadable"), *EXPECTED]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (delimited(header=[*HEADER[:3], "words"]), "no text column among.*words.*text_column"),
        (delimited(header=["who", *HEADER[1:]]), "no author column among: who.*author_column"),
        (delimited(header=["user", "time", "text", "text"]), "names the column 'text' twice"),
        (delimited(header=["user", "time", "body", "content"]), "may be body or content"),
        (delimited(spelt("%d/%m/%Y")[1:]), "07/11/2021 may have its day or its month first"),
        (delimited(spelt("%d/%m/%Y") + spelt("%m/%d/%Y")), "mix day first"),
        (delimited(spelt("%d %B")), "'28 April', which is no date"),
        (delimited().replace(b"plain", b'"never closed'), "line 4: unexpected end of data"),
        (b"user,text\n" + b"a,unquoted, commas\n" * 3 + b"b,none\n", "3 of the 4 rows"),
        (workbook()[:-30], "damaged or cut short"),
        (PARQUET[:-30], "is damaged"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "Save it as .xlsx"),
        (b"", "posts.csv is empty"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_is_ambiguous_or_broken_is_refused(tmp_path, data, message):
    with pytest.raises(IdiolectError, match=message):
        read(tmp_path, data)


def test_options_settle_what_is_ambiguous(tmp_path):
    data = "Ποιος,when,text,body\nα,01/02/2024,no,Καλημέρα\n".encode("cp1253")
    columns = {"author": "ποιος", "text": "body", "time": "when"}
    assert read(tmp_path, data, columns=columns, encoding="cp1253", date_order="mdy") == [
        ("α", datetime(2024, 1, 2), "Καλημέρα", None)
    ]
    with pytest.raises(IdiolectError, match=r"no column 'tme' for the time.*'text'"):
        read(tmp_path, b"user,text\na,b", columns={"time": "tme"})


@pytest.mark.parametrize(
    "written",
    [
        *("2021-11-07T15:30:00+01:00", "2021/11/07 14:30", "7/11/21 2:30 PM", "7-Nov-2021 14:30"),
        *("1636295400", "1636295400000", "44507.6041666667", "7 novembre 2021 14:30"),
        "Sun, 07 Nov 2021 14:30:00 GMT",
    ],
)
def test_spellings_of_one_time(written):
    assert parse_time(written, lambda: "dmy", "") == datetime(2021, 11, 7, 14, 30)


@pytest.mark.parametrize(
    "name", ["clean.csv", "utf16.txt", "posts.xlsx", "posts.parquet", "posts.jsonl", "parquet.zip"]
)
def test_any_bytes_give_rows_or_a_clear_error(tmp_path, name):
    random, outcomes = Random(name), set()
    for _ in range(40):
        data = bytearray(SAVED[name])
        for _ in range(random.randint(1, 3)):
            place = random.randrange(len(data))
            data[place : place + random.randrange(3)] = random.randbytes(random.randrange(3))
        try:
            outcomes.add(bool(read(tmp_path, bytes(data), name)))
        except IdiolectError as error:
            outcomes.add(str(error))
    assert len(outcomes) > 1
    assert not {False, ""} & outcomes


def test_retweets_and_entities():
    texts = pl.DataFrame({"text": ["RT @a: theirs", "Yes! RT @a: theirs", "ART @a: mine &amp; <3"]})
    assert clean(conform(texts)).to_list() == ["", "Yes!", "ART @a: mine & <3"]


def test_attributes_of_a_table_and_of_bloggers(tmp_path):
    (tmp_path / "posts.csv").write_bytes(delimited([*spelt(), ["NA", "", "I", "more"]]))
    found = read_attributes([tmp_path / "posts.csv"], None, "table", columns=defaults("columns"))
    assert set(found.attribute) == {"party"}
    assert list(found.author + found.value) == ["007D", "NAI", "NAR", "nullI"]
    write_blogs(tmp_path / "blogs.zip", 2)
    for name, values in {"gender": ["male", "female"], "age": ["20", "21"], "party": []}.items():
        assert read_attributes([tmp_path / "blogs.zip"], name, "blogs").value.tolist() == values
