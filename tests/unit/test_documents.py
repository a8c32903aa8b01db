"""Folders of texts and documents, workbooks, and what cannot be read."""

import io
import shutil
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
import xlwt

from idiolect.corpus.texts import read_texts
from idiolect.errors import IdiolectError
from support.documents import by, docx, open_document, tei
from support.sources import read, write_source, zipped

TWO = [("fern", "one"), ("moss", "two")]


DOCUMENTS = {
    "a.docx": docx(
        '<w:p><w:pPr><w:tabs><w:tab w:pos="1"/></w:tabs></w:pPr><w:r><w:t>Caf</w:t></w:r><w:r>'
        '<w:t xml:space="preserve">é,  two </w:t></w:r><w:del><w:r><w:delText>cut</w:delText></w:r>'
        "</w:del><w:r><w:instrText>PAGE</w:instrText></w:r><w:ins><w:r><w:t>spaces.</w:t></w:r>"
        "</w:ins></w:p>\n<w:p><w:r><w:t>Next</w:t><w:br/><w:t>line</w:t></w:r></w:p>"
    ),
    "a.odt": open_document(
        "text",
        "<text:h>Caf<text:span>é</text:span>, <text:s/>two<office:annotation><text:p>theirs"
        "</text:p></office:annotation> spaces.</text:h><text:p>Next<text:line-break/>line</text:p>",
    ),
    "a.html": (
        '<!DOCTYPE html><meta charset="windows-1252"><title>T</title><script>x</script>'
        "<nav>Home</nav><p>Caf<b>é</b>,&nbsp; two\n  spaces.<blockquote>theirs</blockquote>"
        "<p>Next<br>line<!-- x -->"
    ).encode("cp1252"),
    "a.xml": tei(
        "", "<body><p>Café,&#160; two<note>theirs</note> spaces.</p><p>Next<lb/>line</p></body>"
    ),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_gives_its_text_in_a_folder_and_as_a_side(tmp_path, name):
    text = "Café,  two spaces.\nNext\nline"
    files = {f"fern/{name}": DOCUMENTS[name], "moss/1.txt": "two", "moss/2.txt": "three"}
    assert read(tmp_path, files).texts == [("fern", text), ("moss", "two"), ("moss", "three")]
    (side,) = read_texts([tmp_path / "source/fern" / name], None)
    assert side.replace("\xa0", " ") == text


def test_tei(tmp_path):
    """After the TEI P5 Guidelines' chapters on the header, the core elements and spoken texts."""
    body = (
        "<front><p>The editor's preface</p></front><body><p>I <choice><sic>wrot</sic><corr>wrote"
        "</corr></choice> some\n  <lb break='no'/>thing<note place='foot'>theirs</note>, <app><lem>"
        "here</lem><rdg>there</rdg></app>.<fw>12</fw></p></body><back><p>Index</p></back>"
    )
    dated = "<profileDesc><creation><date when='1850-03'/></creation></profileDesc>"
    speakers = "<listPerson><person xml:id='s1'><persName>reed</persName></person></listPerson>"
    documents = [
        tei(by("<author ref='#1'>fern</author>") + dated, body),
        tei(by("<author><persName ref='#1'>fern</persName><idno>7</idno></author>"), "<p>two</p>"),
        tei(by("<author>fern</author>", "<author>moss</author>"), "<p>joint</p>"),
        tei(by("<author>Anonymous</author>"), "<p>unsigned</p>"),
        tei(speakers, "<u who='#s1'>spoken <vocal><desc>coughs</desc></vocal> words</u>"),
    ]
    corpus = f'<?xml version="1.0"?><!-- a --><teiCorpus>{"".join(documents)}</teiCorpus>'
    found = read(tmp_path, {"all.xml": corpus})
    assert found.rows("author", "time", "text") == [
        ("fern", datetime(1850, 3, 1), "I wrot something, here."),
        ("fern", None, "two"),
        ("reed", None, "spoken words"),
    ]
    assert (found.format, found.dropped, found.changed) == ("tei", {"no author": 2}, 2)


def test_entities_neither_multiply_nor_open_files(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("private")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    document = tei(by("<author>fern</author>"), "<p>&e9;</p>")
    for entities in (f'<!ENTITY e0 "ha">{laughs}', f'<!ENTITY e9 SYSTEM "{secret.as_uri()}">'):
        with pytest.raises(IdiolectError, match="limits on nesting and on entities"):
            read(tmp_path, {"a.xml": f"<!DOCTYPE TEI [{entities}]>{document}"})
    harmless = f'<!DOCTYPE TEI [<!ENTITY e9 "mine">]>{document}'
    assert read(tmp_path, {"a.xml": harmless}).texts == [("fern", "mine")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", tei("", "<p>" * 300 + "</p>" * 300), "limits on nesting"),
        ("a.html", "<html>" + "<div>" * 5000 + "lost", "nested too deeply"),
        ("a.docx", docx("<w:p/>" * 10**7), "200 times its size"),
        ("a.docx", docx("<w:p>"), "not well-formed"),
    ],
    ids=["xml", "html", "bomb", "broken"],
)
def test_the_limits_hold_for_documents(tmp_path, name, content, message):
    with pytest.raises(IdiolectError, match=message):
        read(tmp_path, {f"fern/{name}": content, "moss/1.txt": "two", "moss/2.txt": "three"})


@pytest.mark.parametrize(
    "names",
    [
        ("fern_a_title.txt", "moss_b.txt"),
        ("corpus/fern_a.txt", "corpus/moss_b.txt"),
        ("primary_set/fern_a.txt", "secondary_set/moss_b.txt"),
        ("fern/moss_a.txt", "moss/fern_b.txt"),
        ("test/fern/1.txt", "train/moss/1.txt"),
        ("all/C50test/fern/1.txt", "all/C50train/moss/old/1.txt"),
        ("fern/test/1.txt", "moss/train/1.txt"),
    ],
)
@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_the_author_by_a_files_place_or_name(tmp_path, names, packing):
    files = dict(zip(names, ("one", "two"), strict=True)) | {
        ".git/HEAD": "no",
        "a/.old/b.txt": "no",
    }
    if packing:
        packed = shutil.make_archive(tmp_path / "all", packing, write_source(tmp_path / "a", files))
        files = {"all": (tmp_path / packed).read_bytes()}
    assert read(tmp_path, files).texts == TWO


def test_an_author_may_be_called_dev(tmp_path):
    assert read(tmp_path, {"dev/1.txt": "one", "moss/1.txt": "two"}).texts[0] == ("dev", "one")


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp850", "hêtre"), ("cp866", "папоротник"), ("cp932", "わらびの表"), ("utf-8", "hêtre")],
)
def test_a_zip_made_on_windows(tmp_path, encoding, name):
    stand_in = "x" * len(raw := name.encode(encoding))
    files = {"all\\": "", f"all\\{stand_in}\\1.txt": "one", "all\\moss\\1.txt": "two"}
    archive = zipped(files | {"all\\moss\\desktop.ini": "[a]"}).replace(stand_in.encode(), raw)
    assert set(read(tmp_path, {"a.zip": archive}).texts) == {(name, "one"), ("moss", "two")}


@pytest.mark.parametrize("by_columns", [["author"], ["year", "author"], ["year"]])
def test_partitioned_parquet(tmp_path, by_columns):
    rows = {
        "author": ["a b/c", "moss", None],
        "year": [2020, 2021, 2021],
        "text": ["one", "two", "x"],
    }
    pd.DataFrame(rows).to_parquet(tmp_path / "source", partition_cols=by_columns)
    found = read(tmp_path, {"_SUCCESS": "", "_metadata": "PAR1"})
    assert [
        (author, time.year, text) for author, time, text in found.rows("author", "time", "text")
    ] == [*(("a b/c", 2020, "one"), ("moss", 2021, "two"))]
    assert found.dropped == {"no author": 1}


@pytest.mark.parametrize(
    "book",
    [
        "The Project Gutenberg eBook\n\n*** START OF THIS PROJECT GUTENBERG EBOOK A\n"
        "LONG TITLE ***\n\n"
        "Produced by volunteers\nonline\n\nMine.[Footnote 1: theirs [sic]]\n\n[Illustration]\n\n"
        "End of Project Gutenberg's A\n\n*** END OF THIS PROJECT GUTENBERG EBOOK A ***\nLicence",
        "Project Gutenberg Etext\n*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04*END*\n\n"
        "[Transcriber's Note: theirs]\nMine.\n\nEnd of the Project Gutenberg Etext of A",
    ],
    ids=["new", "old"],
)
def test_project_gutenbergs_matter_goes_and_is_counted(tmp_path, book):
    found = read(
        tmp_path, {"fern/a.txt": book.replace("\n", "\r\n"), "moss/b.txt": "Produced by me"}
    )
    assert (found.texts, found.changed) == ([("fern", "Mine."), ("moss", "Produced by me")], 1)


def test_notes_and_code_leave_no_gap_in_a_text_file(tmp_path):
    text = "One.\n\n[Editor's note: theirs]\n\nTwo [sic].\n```\nx = 1\n```"
    found = read(tmp_path, {"fern/a.md": text, "moss/b.txt": "two"})
    assert found.texts[0] == ("fern", "One.\n\nTwo [sic].")


def xlsx(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def xls():
    sheet = (book := xlwt.Workbook()).add_sheet("posts")
    for column, name in enumerate(["author", "date", "text"]):
        sheet.write(0, column, name)
    sheet.write_merge(1, 2, 0, 0, "fern")
    sheet.write(1, 1, datetime(2021, 11, 13), xlwt.easyxf(num_format_str="D/M/YY"))
    sheet.row(3).set_cell_error(0, "#N/A!")
    sheet.write(4, 0, 7, xlwt.easyxf(num_format_str="000"))
    for row, text in enumerate(["one", "two", "nobody's", "three"], 1):
        sheet.write(row, 2, text)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def cell(text="", more=""):
    return f"<table:table-cell {more}>{text and f'<text:p>{text}</text:p>'}</table:table-cell>"


def ods(*rows, last="", repeats=1048570):
    padding = cell(more='table:number-columns-repeated="16000"')
    body = "".join(f"<table:table-row>{''.join(row)}{padding}</table:table-row>" for row in rows)
    body += f'<table:table-row table:number-rows-repeated="{repeats}">'
    body += f"{last or padding}</table:table-row>"
    return open_document("spreadsheet", f'<table:table table:name="posts">{body}</table:table>')


HEADER = ["author", "date", "text"]
WORKBOOKS = {
    "a.xlsx": xlsx(
        [
            *(["Posts"], HEADER, ["fern", datetime(2021, 11, 13), "one"], [None, None, "two"]),
            *(["#N/A", None, "nobody's"], ["007", "=A1", "three"]),
        ],
        merged=["A1:C1", "A3:A4"],
    ),
    "a.xls": xls(),
    "a.ods": ods(
        map(cell, HEADER),
        [
            cell("fern", 'table:number-rows-spanned="2"'),
            cell("13/11/21", 'office:value-type="date" office:date-value="2021-11-13"'),
            cell("one"),
        ],
        ["<table:covered-table-cell/>", cell(), cell("two")],
        [cell("#N/A"), cell(), cell("nobody's")],
        [cell("007", 'office:value-type="float" office:value="7"'), cell(), cell("three")],
    ),
}


@pytest.mark.parametrize("name", WORKBOOKS)
def test_workbooks_with_merged_cells_errors_and_dates(tmp_path, name):
    found = read(tmp_path, {name: WORKBOOKS[name]})
    assert found.rows("author", "time", "text") == [
        *(("fern", datetime(2021, 11, 13), "one"), ("fern", None, "two"), ("007", None, "three"))
    ]
    assert found.dropped == {"no author": 1}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.xlsx",
            xlsx([HEADER, ["=B9", None, "one"]]),
            "'author' .* formulas with no saved values",
        ),
        ("a.xlsx", xlsx([["=A9", "=B9"], ["=A8", "=B8"]]), "formulas with no saved values"),
        ("a.xlsx", xlsx([HEADER, [1.2345678901234e18, None, "one"]]), "'author' were rounded"),
        (
            "a.ods",
            ods(map(cell, HEADER), [cell("a"), cell(), cell(more='table:formula="of:=A1"')]),
            "'text' .* no saved values",
        ),
        ("a.ods", ods(map(cell, HEADER), last=cell("a") * 3, repeats=10**9), "200 times its size"),
        ("a.csv", "<!DOCTYPE html><html><body>Sign in", "seems to be a web page"),
        ("a.xls", "<html><table><tr><td>author", "web page.*save it as .xlsx"),
        ("a.pdf", "%PDF-1.7 words", "seems to be a PDF file"),
        ("a.7z", b"7z\xbc\xaf\x27\x1c", "seems to be a 7z archive"),
        ("a.xml", "<rss><item/></rss>", "seems to be an XML file"),
        ("a.docx", DOCUMENTS["a.docx"], "seems to be a Word file.*folder for each author"),
        (
            "a.pptx",
            zipped({"[Content_Types].xml": "", "ppt/a.xml": ""}),
            "seems to be an Office file",
        ),
        ("a.txt", "Dear all,\nhere is a letter.\n", "seems to be plain text.*Author_Title"),
        ("fern/a.pdf", "%PDF-1.7 words", "a.pdf seems to be a PDF file"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_told_what_it_seems_to_be(tmp_path, name, content, message):
    with pytest.raises(IdiolectError, match=message):
        read(tmp_path, {name: content})


def test_a_side_that_cannot_be_read(tmp_path):
    with pytest.raises(IdiolectError, match=r"a\.txt, which seems to be an RTF file"):
        read_texts([write_source(tmp_path, {"a.txt": r"{\rtf1 words}"})], None)
