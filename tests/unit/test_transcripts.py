"""Subtitles, transcripts and treebanks, and TEI that is spoken, tokenised or divided."""

import pytest

from idiolect.corpus.texts import read_texts
from idiolect.errors import IdiolectError
from support.documents import by, tei
from support.sources import read, write_source

TIMES = "00:00:01.000 --> 00:00:02.000"


def vtt(*cues):
    return "WEBVTT\n\n" + "".join(f"cue-{n}\n{TIMES} line:0\n{c}\n\n" for n, c in enumerate(cues))


def token(number, form, more="_"):
    return "\t".join([str(number), form, *"_______", more]) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        "1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}<i>Reeds &amp;</i>\r\n\r\nrushes,\r\n\r\n"
        "2\r\n00:00:02,00 --> 00:00:03,00\r\n- 12\r\n3\r\n0:00:03.000 --> 0:00:04.000\r\n"
        "[wind] of them.",
        f"WEBVTT - a\nKind: captions\n\nSTYLE\n::cue {{}}\n\n{TIMES}\nReeds &amp; rushes,\n\n"
        f"NOTE by the\neditor\n\nlast\n{TIMES}\n<c.loud>12</c> of them.\n",
        f"WEBVTT\n\n{TIMES}\n \nReeds<00:00:01.500><c> &amp; rushes,</c>\n\n{TIMES}\n"
        f"Reeds &amp; rushes,\n \n\n{TIMES}\nReeds &amp; rushes,\n12 of them.\n",
        "# text = Reeds & rushes,\n"
        + token(1, "x")
        + "\n"
        + "".join([token(1, "12"), token("2-3", "of"), token(2, "o"), token(3, "f")])
        + "".join([token("3.1", "y"), token(4, "them", "SpaceAfter=No"), token(5, ".")]),
    ],
    ids=["SubRip", "WebVTT", "rolling", "CoNLL-U"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_transcript_without_speakers_is_its_folders(tmp_path, content, encoding):
    own = "Reeds & rushes, 12 of them."
    found = read(tmp_path, {"fern/a.txt": content.encode(encoding), "moss/1.txt": "two"})
    assert found.texts == [("fern", own), ("moss", "two")]
    assert read_texts([tmp_path / "source/fern/a.txt"], None) == [own]


CHAT = (
    "@UTF8\n@Begin\n@Participants:\tFER fern Adult,\n\tMOS moss Adult\n@Date:\t13-NOV-2021\n"
    "*FER:\t&=laughs one (.) xxx\n\ttwo [* m] . \x151_2\x15\n%mor:\tnum|one .\n"
    "*MOS:\t+< <thre:e@q> [>] +/.\n*FER:\t0is (some)four [: for] .\n@End\n"
)
SPOKEN = {
    "a.vtt": vtt("<v fern>one", "two.</v>\n<v.loud moss>three.", "<v fern>four."),
    "zoom.vtt": vtt("fern: one", "fern: two.", "moss: three.", "fern: four."),
    "a.cha": CHAT,
    "no-beginning.cha": CHAT.replace("@Begin\n", ""),
    "a.conllu": "".join(
        f"# speaker = {who}\n{token(1, word)}\n"
        for who, word in [("fern", "one"), ("fern", "two."), ("moss", "three."), ("fern", "four.")]
    ),
    "blocks.xml": tei(
        "",
        "<annotationBlock who='#fern'><u><w>one</w><pause/><w>two</w><pc>.</pc></u><spanGrp><span>"
        "x</span></spanGrp></annotationBlock><u who='moss'>three.</u><u who='#fern'>four.</u>",
    ),
    "speeches.xml": tei(
        "",
        "<sp who='#fern'><speaker>F.</speaker><p>one <stage>Applause</stage> two.</p></sp>"
        "<sp><speaker>moss:</speaker><p>three.</p></sp><sp who='#fern'><p>four.</p></sp>",
    ),
}


@pytest.mark.parametrize("name", SPOKEN)
@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_each_speaker_is_an_author(tmp_path, name, line_end):
    expected = [("fern", "one two."), ("moss", "three."), ("fern", "four.")]
    assert read(tmp_path, {name: SPOKEN[name].replace("\n", line_end)}).texts == expected


def test_a_side_with_several_speakers_is_warned_of(tmp_path, caplog):
    read_texts([write_source(tmp_path, {"a.cha": CHAT})], None)
    assert caplog.messages == ["Warning: has the words of several speakers (a.cha)"]


def test_a_speaker_without_a_name_is_another_person_in_each_file(tmp_path):
    files = {f"{n}.vtt": vtt(f"<v Speaker 1>a{n}", f"<v fern>b{n}") for n in (1, 2)}
    assert read(tmp_path / "a", files).corpus["author"].n_unique() == 3
    files = {f"{name}/a.vtt": vtt(f"<v Speaker 1>{name}s") for name in ("fern", "moss")}
    assert read(tmp_path / "b", files).texts == [("fern", "ferns"), ("moss", "mosss")]


def test_a_damaged_treebank(tmp_path):
    with pytest.raises(IdiolectError, match=r"a\.conllu seems to be a CoNLL-U treebank, but is"):
        read(tmp_path, {"a.conllu": token(1, "a") + token(2, "b") + token("x", "c")})


def talk(name, words):
    person = f"<person xml:id='S1'>{name and f'<persName>{name}</persName>'}<age>40</age></person>"
    return tei(f"<listPerson>{person}</listPerson>", f"<u who='#S1' xml:id='S1'>{words}</u>")


@pytest.mark.parametrize("in_one_file", [False, True])
def test_an_id_holds_within_its_document_and_may_be_repeated(tmp_path, in_one_file):
    talks = [talk(name, n) for n, name in enumerate(["fern", "moss", "fern", "", ""])]
    talks += [tei(by(f"<author ref='#a'>{name}</author>"), name) for name in ("reed", "moss")]
    files = {f"{n}.xml": document for n, document in enumerate(talks)}
    files = {"all.xml": f"<teiCorpus>{''.join(talks)}</teiCorpus>"} if in_one_file else files
    authors = read(tmp_path, files).corpus["author"].to_list()
    assert authors[:3] + authors[5:] == ["fern", "moss", "fern", "reed", "moss"]
    assert authors[3] != authors[4]


def test_a_documents_dtd_is_not_opened(tmp_path):
    (dtd := tmp_path / "tei.dtd").write_text("<!BROKEN")
    document = f'<!DOCTYPE TEI SYSTEM "{dtd.as_uri()}">' + tei(by("<author>fern</author>"), "one")
    assert read(tmp_path, {"a.xml": document}).texts == [("fern", "one")]


@pytest.mark.parametrize(
    "body",
    [
        "<w>Tall</w><pc join='right'>(</pc><w>reeds</w><pc join='both'>)</pc><pc>,</pc><w>so</w>",
        "<w>Tall</w>\n<pc>(</pc>\n<w>reeds</w>\n<pc>)</pc>\n<pc>,</pc>\n<w>so</w>",
        "<w>Tall </w><c>(</c><w>reeds</w><c>)</c><c>, </c><w>so</w>",
        "<w>Tall</w> (re-\n<pb break='no'/><fw>7</fw>\n<lb/>eds), so",
        "<hi>Ta¬</hi>\n<cb break='no'/>ll (re<pc>-</pc><note>a</note><lb break='no'/>eds), so",
        "<w>Tall</w> <pc>(</pc> <w>reeds</w> <pc>)</pc> <pc>,</pc> <w>so</w>",
        "<w>Ta</w>\n<w>ll</w>\n<c> </c>\n<w>(reeds),</w>\n<c> </c>\n<w>so</w>",
        "<s>Tall</s><s>(re<lb type='inWord'/>eds), so</s>",
        "Tall (<choice>\n<orig>reeds</orig>\n<reg>a</reg>\n</choice>), so",
        "<sp who='#a'><speaker>Moss</speaker><l>Tall (reeds), so</l></sp>",
    ],
    ids=["joins", "a token a line", "spaces within", "page", "column", *"abcd", "play"],
)
def test_tokens_and_divided_words(tmp_path, body):
    document = tei(by("<author>fern</author>"), f"<p>{body}</p>")
    assert read(tmp_path, {"a.xml": document}).texts == [("fern", "Tall (reeds), so")]


@pytest.mark.parametrize("date", ["<date>[1864-65]</date>", "<date when='1864'>then</date>"])
def test_a_novel_is_dated_by_its_first_edition(tmp_path, date):
    later = "<bibl type='printSource'><date>1900</date></bibl>"
    sources = f"<sourceDesc>{later}<bibl type='firstEdition'>{date}</bibl></sourceDesc>"
    found = read(tmp_path, {"a.xml": tei(by("<author>fern</author>") + sources, "one")})
    assert found.corpus["time"].dt.year().to_list() == [1864]


def test_speakers_who_are_named_only_as_they_begin(tmp_path):
    cues = vtt("Fern: one", "and so: two", "Moss: three", "more", "Fern: four")
    expected = [("Fern", "one and so: two"), ("Moss", "three more"), ("Fern", "four")]
    assert read(tmp_path, {"a.vtt": cues}).texts == expected


def test_captions_for_the_deaf(tmp_path):
    cues = vtt("One (DOOR SLAMS)", "MAN: two (or so)", "♪ la la", "{y:i}three\\Nfour")
    found = read(tmp_path, {"fern/a.vtt": cues, "moss/b.vtt": vtt("<v Narrator>five")})
    assert found.texts == [("fern", "One two (or so) three four"), ("moss", "five")]


def test_a_role_is_no_name(tmp_path):
    chat = "@Begin\n@Participants:\tMOT Mother Mother, CHI Target_Child\n*MOT:\ta{0}\n*CHI:\tb{0}\n"
    found = read(tmp_path, {f"{n}.cha": chat.format(n) for n in (1, 2)})
    assert found.corpus["author"].n_unique() == 4


def test_teis_groups_roles_and_names_in_place_of_pointers(tmp_path):
    people = "<personGrp xml:id='all'/><role xml:id='chair'>{0}</role>"
    turns = "<sp who='#all'>a{0}</sp><sp who='#chair'>b{0}</sp><sp who='A B' name='A B'>c{0}</sp>"
    files = {f"{n}.xml": tei(people.format(n), turns.format(n)) for n in ("fern", "moss")}
    authors = read(tmp_path, files).corpus["author"].to_list()
    assert authors[1:3] + authors[4:] == ["fern", "A B", "moss", "A B"]
    assert authors[0] != authors[3]


def test_a_words_own_hyphen_stays_at_a_break(tmp_path):
    body = "well<pc force='strong'>-</pc>\n<lb break='no'/>known"
    assert (
        read(tmp_path, {"a.xml": tei(by("<author>a</author>"), body)}).texts[0][1] == "well-known"
    )


def test_a_stray_nul_does_not_make_subtitles_binary(tmp_path):
    found = read(tmp_path, {"a.vtt": vtt("<v fern>one\0", "<v moss>two")})
    assert found.texts == [("fern", "one"), ("moss", "two")]
