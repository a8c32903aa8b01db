import gzip
from datetime import datetime

import polars as pl
import pytest

from idiolect.corpus.attributes import read_attribute
from idiolect.corpus.cleaning.table import clean
from idiolect.corpus.reading import read_records
from idiolect.errors import IdiolectError
from support.generated import write_blogs

COLUMNS = {"author": "screen_name", "text": "text", "domain": None, "time": "created_at"}
TWEETS = (
    "screen_name,created_at,party,text\n"
    ' 007,Thu Apr 28 15:24:33 +0200 2022,D,"Two\nlines, ""café"""\n'
    "NA,2021-11-07,R,plain\n"
    "\n"
    "NA,,I,no time\n"
    "too,few\n"
)


def read(tmp_path, data, name="tweets.csv"):
    (tmp_path / name).write_bytes(data)
    read_records([tmp_path / name], tmp_path / "records.parquet", "table", columns=COLUMNS)
    return pl.read_parquet(tmp_path / "records.parquet").select("author", "time", "text", "dropped")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_table_is_read_as_written(tmp_path, encoding):
    assert read(tmp_path, gzip.compress(TWEETS.encode(encoding)), "tweets.csv.gz").rows() == [
        ("007", datetime(2022, 4, 28, 13, 24, 33), 'Two\nlines, "café"', None),
        ("NA", datetime(2021, 11, 7), "plain", None),
        ("NA", None, "no time", None),
        (None, None, None, "unreadable"),
    ]


def test_other_delimiters_and_spellings_of_the_header(tmp_path):
    assert read(tmp_path, b"Screen Name;Created At;TEXT\r\na;;b, c\r\n").rows() == [
        ("a", None, "b, c", None)
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("text\n", "txt\n", "column 'text' 0 times.*nearest valid one is 'txt'"),
        ("party", "text", "column 'text' 2 times"),
        ("2021-11-07", "7/11/21", "The time '7/11/21' is neither"),
        ("plain", '"never closed', "unexpected end of data"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, old, new, message):
    with pytest.raises(IdiolectError, match=message):
        read(tmp_path, TWEETS.replace(old, new, 1).encode())


def test_retweets_and_entities():
    texts = pl.DataFrame({"text": ["RT @a: theirs", "Yes! RT @a: theirs", "ART @a: mine &amp; <3"]})
    assert clean(texts).to_list() == ["", "Yes!", "ART @a: mine & <3"]


def test_attributes_of_a_table_and_of_bloggers(tmp_path):
    (tmp_path / "tweets.csv").write_text(TWEETS)
    parties = read_attribute([tmp_path / "tweets.csv"], "party", "table", columns=COLUMNS)
    assert parties.to_numpy().tolist() == [["007", "D"], ["NA", "I"], ["NA", "R"]]
    write_blogs(tmp_path / "blogs.zip", 2)
    for attribute, values in {
        "gender": ["male", "female"],
        "age": ["20", "21"],
        "party": [],
    }.items():
        assert read_attribute([tmp_path / "blogs.zip"], attribute, "blogs").value.tolist() == values
