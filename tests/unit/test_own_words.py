"""What a program, a printer or another person put into a file is no part of the author's text."""

import pytest

from idiolect.corpus.texts import read_texts
from idiolect.errors import IdiolectError
from support.documents import docx, open_document, pdf
from support.sources import read, write_source, zipped


def text_in(tmp_path, name, content):
    """The same in an author's folder and as a side."""
    found = read(tmp_path, {f"fern/{name}": content, "moss/1.txt": "two"})
    (side,) = read_texts([tmp_path / "source/fern" / name], None)
    assert side.strip() == found.texts[0][1]
    return found.texts[0][1]


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, style=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{"".join(runs)}</w:p>'


def edge(kind, code=""):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/><w:instrText>{code}</w:instrText></w:r>'


STYLES = (
    '<w:style w:styleId="Hint"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Tip"><w:basedOn w:val="Hint"/></w:style>'
    '<w:style w:styleId="Verzeichnis1"><w:name w:val="toc 1"/></w:style>'
)


@pytest.mark.parametrize(
    "other",
    [
        paragraph(run("not ", "<w:vanish/>"), run("mine", '<w:vanish w:val="true"/>')),
        paragraph(run("not mine", '<w:rStyle w:val="Tip"/>')),
        paragraph(run("not mine"), style="Hint"),
        paragraph(run("Roots 2"), style="Verzeichnis1"),
        paragraph(edge("begin", " TOC "), run("Roots"), edge("begin", "PAGEREF a"), run("2"))
        + paragraph(edge("end"), run("Leaves 3"), edge("end")),
        paragraph(f'<w:fldSimple w:instr="TOC">{run("Roots 2")}</w:fldSimple>'),
        '<w:sdt><w:sdtPr><w:docPartObj><w:docPartGallery w:val="Table of Contents"/></w:docPartObj>'
        f"</w:sdtPr><w:sdtContent>{paragraph(run('Contents'))}</w:sdtContent></w:sdt>",
        paragraph(f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('Type here')}</w:sdt>"),
        paragraph(f"<w:hyperlink>{run('Roots')}{run('2', '<w:webHidden/>')}</w:hyperlink>"),
    ],
    ids=range(9),
)
def test_words_hidden_and_generated_text(tmp_path, other):
    shown = run("Two, ", '<w:vanish w:val="0"/>'), edge("begin", "REF a"), run("see 3"), edge("end")
    content = docx(paragraph(run("One")) + other + paragraph(*shown), STYLES)
    assert text_in(tmp_path, "a.docx", content) == "One\nTwo, see 3"


def test_open_documents_hidden_text(tmp_path):
    body = '<text:p>One</text:p><text:section text:display="none"><text:p>x</text:p></text:section>'
    assert text_in(tmp_path, "a.odt", open_document("text", body)) == "One"


@pytest.mark.parametrize(
    "number",
    [
        '<span class="pagenum"><a id="Page_7"></a>[Pg 7]</span>',
        '<span class="x-ebookmaker-drop pageno">{xii}</span>',
        '<span epub:type="pagebreak">7</span>',
        '<span role="doc-pagebreak">7</span>',
        '<span style="display: none">unseen</span>',
        "<span hidden>unseen</span>",
        '<a name="page7">[7]</a>',
        '<sup class="versenum">5</sup>',
        '<a class="fnanchor" href="#a">[1]</a>',
        "[Pg 7]",
    ],
)
def test_a_pages_number_in_html(tmp_path, number):
    page = f'<html><p class="pagebreak">In 1850 the reeds {number}grew{number} ta{number}ll.'
    assert text_in(tmp_path, "a.html", page) == "In 1850 the reeds grew tall."


@pytest.mark.parametrize(
    "matter",
    [
        "---\ntitle: Roots: a note\ntags:\n  - a\n---\n\n",
        "\ufeff---\r\n# settings\r\ntitle: a\r\n...\r\n",
        "---\n---\n",
        "---yaml\nog:title: a\n---\n",
        "---\nlast changed: 2020\ntitle: a\n---\n",
        '+++\ntitle = "a"\n[extra]\nb = 1\n+++\n',
    ],
)
def test_front_matter(tmp_path, matter):
    assert text_in(tmp_path, "a.markdown", f"{matter}One\n\n---\nTwo") == "One\n\n---\nTwo"


def test_prose_between_rules_is_no_front_matter(tmp_path):
    assert text_in(tmp_path, "a.md", text := "---\nIt rained: again.\n---\nTwo") == text


@pytest.mark.parametrize(
    ("post", "own"),
    [
        ("[QUOTE=O'Moss]a [quote]b[/quote] c[/QUOTE]\nmine [b]now[/b]", "mine now"),
        ('[quote:1a="moss [x]"]a[/quote:1a]mine [i:1a]now[/i:1a]', "mine now"),
        ("see [url=https://example.org]this[/url] [img]a.png[/img] here", "see this here"),
        ("one\n[quote]a[/quote]\ntwo\n[code]x[i] = 1[/code]", "one\ntwo"),
        ("[list]\n[*]one\n[*]two\n[/list]", "one\ntwo"),
        ("[zitat]a[/zitat]one[br][glow=red,2]two[/glow]", "one\ntwo"),
        ('<r><QUOTE author="a"><s>[quote=a]</s>b<e>[/quote]</e></QUOTE>mine</r>', "mine"),
        ("[s]he set a[i] [sic] [color=red]twice[/color]", "[s]he set a[i] [sic] twice"),
    ],
)
def test_bbcode(tmp_path, post, own):
    found = read(tmp_path / "table", {"a.json": [{"author": "fern", "text": post}]})
    assert (found.texts, found.changed) == ([("fern", own)], 1)
    assert text_in(tmp_path, "a.txt", post) == own


def test_a_pdf_without_its_running_heads_and_divided_words(tmp_path):
    bodies = [
        ["The well-known reeds stood along the wa-", "ter, and they were as tall as a well-"],
        [
            "known tower in the valley below us.",
            "So I said.",
            "Then the long dry summer came to an un-",
        ],
        ["timely end, with rain on 3 of the days in"],
        ["a week, and more on 9 of the days in", "all."],
    ]
    heads = ["10 ON REEDS", "The Pond 11", "12 ON REEDS", "The Pond 13"]
    pages = [[heads[n], *body, f"Page {n + 1} of 4"] for n, body in enumerate(bodies)]
    assert text_in(tmp_path, "a.pdf", pdf(*pages)) == (
        "The well-known reeds stood along the water, and they were as tall as a well-known tower "
        "in the valley below us. So I said.\nThen the long dry summer came to an untimely end, "
        "with rain on 3 of the days in a week, and more on 9 of the days in all."
    )


@pytest.mark.parametrize("pages", [[None], [["Scanned with an app"]] * 2])
def test_a_scan_is_refused(tmp_path, pages):
    with pytest.raises(IdiolectError, match=r"fern/a\.pdf has no text layer"):
        read(tmp_path, {"fern/a.pdf": pdf(*pages), "moss/1.txt": "two"})


def test_a_warning_names_its_file(tmp_path, caplog):
    files = {"a.pdf": pdf(["One."], None), "b.txt": "un café".encode("cp1252"), "c.txt": "three"}
    assert read_texts([write_source(tmp_path, files)], None) == ["One.", "un café", "three"]
    assert caplog.messages == [
        "Warning: pages that are only pictures are not read (source/a.pdf)",
        "Warning: read as cp1252 (source/b.txt)",
    ]


def message(body, headers="From: fern@example.org"):
    return f"From x Sat Nov 13 12:00:00 2021\n{headers}\nSubject: a\n\n{body}\n\n"


@pytest.mark.parametrize(
    ("parameters", "body", "own"),
    [
        ("; format=flowed; DelSp=Yes", "The re \r\neds  \r\ngrew.\r\nSo.", "The reeds grew.\nSo."),
        ("; format=flowed", "> a \n> b \nThe reeds \n grew. \n-- \nx", "The reeds grew."),
        ("; format=flowed", f"The reeds. \n{'_' * 30}\nx", "The reeds."),
        ("; format=flowed", "The reeds. Best, \nFern\n\npasted", "The reeds. Best,"),
        ("", "The reeds \ngrew.", "The reeds \ngrew."),
    ],
)
def test_flowed_mail(tmp_path, parameters, body, own):
    headers = f"From: fern@example.org\nContent-Type: text/plain{parameters}"
    assert read(tmp_path, {"inbox": message(body, headers)}).texts[0][1] == own


@pytest.mark.parametrize(
    "footer",
    [
        "Get Outlook for iOS<https://example.org/a>",
        "Sent from my Verizon, Samsung Galaxy smartphone",
        "Sent from Mail<https://example.org> for Windows 10",
        "Sent from my Android device with K-9 Mail. Please excuse my brevity.",
        "Von meinem Samsung Galaxy Smartphone gesendet.",
        "Outlook für Android herunterladen",
        "Envoyé depuis mon appareil Galaxy",
        "Enviado do meu iPhone",
        "Inviato da iPad",
        "Verstuurd vanaf mijn iPhone",
        "Skickat från min iPhone",
        "Lähetetty iPhonesta",
        "Wysłane z iPhone'a",
        "Отправлено с iPhone",
        "iPhone'umdan gönderildi",
        "iPhoneから送信",
        "发自我的iPhone",
        "나의 iPhone에서 보냄",
        "-------------- nächster Teil --------------\nEin Anhang\nURL: <http://a/attachments/1>",
        "An embedded and charset-unspecified text was scrubbed...\nName: a",
        "\t[[alternative HTML version deleted]]",
        "[Non-text portions of this message have been removed]",
        "-=-=-=-=-=-=-=-=-=-=-=-\nGroups.io Links: You receive all messages.",
        'You received this message because you are subscribed to the group "reeds".',
    ],
)
def test_a_devices_or_a_lists_footer(tmp_path, footer):
    own = "I sent it from my iPhone.\nSent from Windows, the file looks odd.\nGet Outlook for her."
    body = f"> Sent from my Galaxy tablet\n\n{own}\n\n{footer}"
    assert read(tmp_path, {"inbox": message(body)}).texts[0][1] == own


def test_a_list_servers_own_messages_are_counted(tmp_path):
    senders = ["reeds-bounces@example.org", "a@example.org\nX-List-Administrivia: yes", "b@x.org"]
    found = read(tmp_path, {"inbox": "".join(message("one", f"From: {s}") for s in senders)})
    assert (found.texts, found.dropped) == ([("b@x.org", "one")], {"bots": 2})


def test_an_open_documents_named_style_hides_text(tmp_path):
    hint = '<style name="Hint"><text-properties display="none"/></style>'
    own = '<style name="T1" parent-style-name="Hint"/>'
    body = '<p>One<span style-name="Hint">a</span><span style-name="T1">b</span></p>'
    parts = {"styles.xml": f"<a>{hint}</a>", "content.xml": f"<a>{own}<body>{body}</body></a>"}
    content = zipped({"mimetype": "application/vnd.oasis.opendocument.text"} | parts)
    assert text_in(tmp_path, "a.odt", content) == "One"


def test_a_web_pages_contents_heads_and_footnotes(tmp_path):
    page = (
        '<html><body class="toc"><div title="header">On Reeds</div><p class="MsoToc1">Roots 2</p>'
        '<p id="page7">He was 7.</p><div id="sdfootnote1"><p>1 theirs</p></div>'
    )
    assert text_in(tmp_path, "a.html", page) == "He was 7."


@pytest.mark.parametrize(
    "added",
    [
        [["Roots 11"], ["12 A BOOK"], ["Leaves 13"]],
        [["Preface iv"], ["Preface v"], ["Preface vi"]],
        [["IV"], ["V"], ["VI"]],
        [[], ["Fern, essay 2"], []],
        [["Roots . . . . . . 2", "Leaves ...... 3"], [], []],
        [["5", "10", "15", "20"], ["25", "30", "35", "40"], []],
    ],
    ids=["chapters", "preface", "roman", "one head", "contents", "lines"],
)
def test_what_else_a_pdfs_pages_bear(tmp_path, added):
    own = ["12 reeds stood in", "the pond, of which 7", "were tall."]
    pages = [[*lines, line] for lines, line in zip(added, own, strict=True)]
    assert text_in(tmp_path, "a.pdf", pdf(*pages)) == " ".join(own)


@pytest.mark.parametrize(
    "ending",
    [
        "Odoslané z iPhonu",
        "Enviado do meu celular",
        "Uzyskaj program Outlook dla systemu iOS",
        "Ein Anhang wurde abgetrennt...\nURL: <https://example.org/attachments/2021/a.html>",
        "HTML attachment scrubbed and removed",
        "-\nTo unsubscribe, write to us",
    ],
)
def test_what_a_device_or_a_list_adds_to_mail(tmp_path, ending):
    head = "From: fern@example.org\nSubject: a\nContent-Type: text/plain; format=flowed; delsp=yes"
    message = f"{head}\n\nWe met in Oslo,  \nNorway\n\n{ending}\n"
    assert text_in(tmp_path, "a.eml", message) == "We met in Oslo, Norway"


@pytest.mark.parametrize(("boundary", "own"), [("Apple-Mail-1", "one\ntwo"), ("list", "one")])
def test_a_message_that_goes_on_below_a_picture(tmp_path, boundary, own):
    parts = ["text/plain\n\none", "image/png\n\nx", "text/plain\n\ntwo"]
    body = "".join(f"--{boundary}\nContent-Type: {part}\n" for part in parts)
    head = f"From: fern@example.org\nSubject: a\nContent-Type: multipart/mixed; boundary={boundary}"
    assert text_in(tmp_path, "a.eml", f"{head}\n\n{body}--{boundary}--\n") == own
