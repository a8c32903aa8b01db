"""What Python's users are told of their files: each text's own file, and keywords for flags."""

import re

import pytest

import idiolect
from idiolect.corpus.reading import read_records
from idiolect.errors import IdiolectError
from idiolect.inputs import labelled
from support.commands import call
from support.sources import write_source, zipped

MAIL = "From x Sat Nov 13 12:00:00 2021\nFrom: fern@example.org\nSubject: a\n\n{}\n\n"


def test_a_folders_texts_are_labelled_by_their_own_files(tmp_path):
    files = {"a#1.txt": "one", "b/\x1b.txt": "two", "c.zip": zipped({"d/e.txt": "three"})}
    files |= {"empty.txt": "", "f.mbox": MAIL.format("four") + MAIL.format("five")}
    folder = write_source(tmp_path, files)
    names = ["a#1.txt", "b/\\x1b.txt", "c.zip/d/e.txt", "f.mbox", "f.mbox"]
    found = labelled(folder)
    assert [name for name, _ in found] == [f"{folder}/{name}" for name in names]
    assert [text.strip() for _, text in found] == ["one", "two", "three", "four", "five"]
    assert labelled([folder / "a#1.txt", "six"]) == [found[0], ("text 2", "six")]


@pytest.mark.parametrize(
    ("content", "keyword"),
    [
        ("who,text\nfern,one\n", "author_column"),
        ("author,words\nfern,one\n", "text_column"),
        ("author,body,comment\nfern,one,two\n", "text_column"),
        ("author,text\n1.23457E+18,one\n", "author_column"),
        ("author,date,text\nfern,01/02/2024,one\n", "date_order"),
        ("author,date,text\nfern,21-11-07,one\n", "date_order"),
        ("author,date,text\nfern,13/02/2024,one\nfern,02/13/2024,two\n", "time_column"),
        ("author,date,text\nfern,soon,one\n", "time_column"),
        ("01/02/2024, 21:25 - fern: one\n", "date_order"),
        ("author,text\nfern,one\n".encode("utf-16") + b"\x00\xd8a", "encoding"),
        ("author,text\nfern,\n", "format"),
    ],
    ids=range(11),
)
def test_an_error_names_a_keyword_in_python_and_a_flag_in_a_command(tmp_path, content, keyword):
    path = write_source(tmp_path, {"a.txt": content})
    with pytest.raises(IdiolectError, match=f"`{keyword}`") as raised:
        idiolect.read(path)
    assert not re.search(r" --\w", str(raised.value))
    assert f" --{keyword.replace('_', '-')}" in call("inspect", path, status=2)


def test_a_job_names_the_studys_key(tmp_path):
    path = write_source(tmp_path, {"a.csv": "who,text\nfern,one\n"})
    with pytest.raises(IdiolectError, match=r"`columns\.author` in a study"):
        read_records([path], tmp_path / "out", "table", columns={"author": "auto", "text": "auto"})


def test_a_corpus_that_is_not_there(tmp_path):
    with pytest.raises(IdiolectError, match=r"the corpus.*does not exist"):
        idiolect.read(tmp_path / "none")


def test_a_table_of_metadata_is_not_sent_to_an_option_that_it_lacks(tmp_path):
    files = {"a.txt": "one", "about.csv": "file,author,date\na.txt,fern,01/02/2024\n"}
    with pytest.raises(IdiolectError, match=r"about\.csv do not show.*Write them as"):
        idiolect.read(write_source(tmp_path, files))
