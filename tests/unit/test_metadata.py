"""Who wrote a folder's files, and when: by their names, or by a table that lies beside them."""

import pytest

from idiolect.errors import IdiolectError
from support.documents import by, tei
from support.sources import read

TEXTS = {"texts/pond.txt": "one", "texts/Hêtre.txt": "two", "texts/notes.txt": "three"}


@pytest.mark.parametrize(
    "names",
    [
        ("van_fern_-_a_b.txt", "van_moss_-_c.txt"),
        ("van_fern__a_b.txt", "van_moss__c.txt"),
        ("van_fern_a_b.txt", "van_moss_c.txt"),
        ("van fern - a_b.txt", "van moss - c.txt"),
    ],
)
def test_an_authors_name_of_several_words(tmp_path, names):
    found = read(tmp_path, dict(zip(names, ("one", "two"), strict=True)))
    assert [name.replace("_", " ") for name in found.corpus["author"]] == ["van fern", "van moss"]


@pytest.mark.parametrize(
    "table",
    [
        "filename,author,year,genre\npond.txt,fern,1850,novel\nHêtre.txt,moss,1861,essay\n",
        "My books\n\nAuthor;Genre;Year;Title;ID\nfern;novel;c. 1850;a;POND\n"
        "moss;essay;1861-62;b;texts\\He\u0302tre\nreed;novel;1900;c;lost\n",
        '"author" "year" "genre"\n"pond" "fern" 1850 "novel"\n"Hêtre" "moss" 1861 "essay"\n',
        "text,author,date,genre\npond.txt,fern,13/01/1850,novel\nHêtre.txt,moss,1/2/1861,essay\n",
    ],
)
def test_a_table_gives_author_year_and_genre(tmp_path, table):
    found = read(tmp_path, TEXTS | {"books.csv": table})
    rows = {(*row[1:], row[0].year) for row in found.rows("time", "author", "domain", "text")}
    assert rows == {("fern", "novel", "one", 1850), ("moss", "essay", "two", 1861)}
    assert found.dropped == {"no author": 1}
    assert "not listed in source/books.csv (source/texts/notes.txt)" in found.remarks
    assert ("lost" in table) == any("(lost)" in remark for remark in found.remarks)


@pytest.mark.parametrize("content", [lambda name: name, lambda name: tei(by(), name)])
def test_a_table_without_authors_leaves_them_to_the_folders(tmp_path, content):
    files = {f"{name}/1.xml": content(name) for name in ("fern", "moss")}
    files = {
        name.replace("xml", "xml" if "<" in text else "txt"): text for name, text in files.items()
    }
    found = read(tmp_path, files | {"a.tsv": "file\tgenre\nfern/1\tnovel\nmoss/1\t\n"})
    assert found.rows("author", "domain") == [("fern", "novel"), ("moss", None)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1.txt,fern,", "'1.txt' may be source/a/1.txt or source/b/1.txt"),
        ("a/1.txt,fern,\na/1.txt,moss,", "two rows for source/a/1.txt"),
        ("a/1.txt,fern,soon", "books.csv has the time 'soon'"),
    ],
)
def test_a_table_that_is_unclear(tmp_path, rows, message):
    with pytest.raises(IdiolectError, match=message):
        read(
            tmp_path, {"a/1.txt": "one", "b/1.txt": "two", "books.csv": f"file,author,year\n{rows}"}
        )


@pytest.mark.parametrize(
    ("header", "threads"),
    [
        ("file,Work,volume", ["Emma", "Emma", None]),
        ("file,title,Vol.", ["Emma", "Emma", None]),
        ("doc_id,title,genre", [None, None, None]),
    ],
)
def test_the_volumes_of_a_work_share_a_thread(tmp_path, header, threads):
    files = {"a/x.txt": "one", "a/y.txt": "two", "b/z.txt": "three"}
    found = read(tmp_path, files | {"books.csv": f"{header}\nx,Emma,1\ny,Emma,2\nz,,\n"})
    assert [thread for _, thread in found.rows("text", "thread")] == threads


def test_a_table_of_texts_is_no_metadata(tmp_path):
    found = read(tmp_path, {"posts.csv": "id,author,text\n1,fern,one\n", "1.txt": "a note"})
    assert (found.format, found.texts) == ("table", [("fern", "one")])
