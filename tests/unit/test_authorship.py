"""Who wrote a text, whose words it holds, and how its owner can see that."""

import csv
from datetime import datetime

import pytest

from idiolect.corpus.authors import find_author
from idiolect.corpus.dates import infer_order, parse_time
from idiolect.corpus.survey import read_attributes
from idiolect.corpus.words import WORD_OR_MARK, count_words, in_windows, without_name
from idiolect.errors import IdiolectError
from support.commands import call, result_of
from support.project import defaults
from support.sources import json_lines, read, write_source

TWO = [("fern", "one"), ("moss", "two")]


def table(*lines):
    return {"a.csv": "\n".join(lines)}


@pytest.mark.parametrize("header", ["speaker_id,speaker", "User ID,username", "user_id,name"])
def test_the_id_decides_and_namesakes_are_told_apart(tmp_path, header):
    files = {
        "1.csv": f"{header},team,text\n1,fern,x,a\n2,fern,y,b\n3,old,z,c\n",
        "2.csv": f"{header},team,text\n3,new,z,d\n1.0,,x,e\n4,,x,f\n",
    }
    authors = ["fern (1)", "fern (2)", "new", "new", "fern (1)", "4"]
    assert read(tmp_path, files).corpus["author"].to_list() == authors
    teams = read_attributes([tmp_path / "source"], "team", "table", columns=defaults("columns"))
    assert list(teams.author + teams.value) == ["4x", "fern (1)x", "fern (2)y", "newz"]


def test_another_persons_id_does_not_decide(tmp_path):
    assert read(tmp_path, table("speaker,user_id,text", "fern,1,one", "moss,1,two")).texts == TWO


def test_an_author_is_found_by_name():
    labels = {"fern (1)", "fern (2)", "hêtre"}
    assert [find_author(name, labels) for name in ("he\u0302tre", "fern (2)")] == [
        "hêtre",
        "fern (2)",
    ]
    with pytest.raises(IdiolectError, match=r"Name one of: 'fern \(1\)', 'fern \(2\)'"):
        find_author("fern", labels)
    with pytest.raises(IdiolectError, match="No text is by 'hetre'"):
        find_author("hetre", labels)


def test_names_are_compared_in_one_unicode_form(tmp_path):
    files = {
        "all/h\u00eatre/1.txt": "one",
        "all/he\u0302tre/2.txt": "two",
        "all/moss/1.txt": "three",
    }
    assert set(read(tmp_path, files).corpus["author"]) == {"h\u00eatre", "moss"}


@pytest.mark.parametrize("nobody", ["[deleted]", "#N/A", "#REF!", "#NV", "Deleted User"])
def test_nobody_is_no_author(tmp_path, nobody):
    found = read(tmp_path, table("user,text", "fern,one", f"{nobody},theirs", "moss,two"))
    assert (found.texts, found.dropped) == (TWO, {"no author": 1})


@pytest.mark.parametrize(
    "ids",
    [("1.23457E+18", "5"), ("5", '"1,2E+17"'), ("1234567890123450000", "1234567890123460000")],
)
def test_rounded_ids_are_refused_unless_there_are_handles(tmp_path, ids):
    rows = [f"{id_},{name},{text}" for id_, (name, text) in zip(ids, TWO, strict=True)]
    for header in ("user_id,place,text", "user_id,author,text"):
        with pytest.raises(IdiolectError, match="'user_id' were rounded"):
            read(tmp_path, table(header, *rows))
    assert read(tmp_path, table(header, *rows), "--author-column", "author").texts == TWO
    assert read(tmp_path, table("user_id,screen_name,text", *rows)).texts == TWO


@pytest.mark.parametrize(
    "extra",
    [
        ["Response ID,Your code?,Your week?", '"{""ImportId"":""a""}","{""ImportId"":""b""}",x'],
        ["Response ID,Your code?,Your week?"],
        [",Open-Ended Response,Open-Ended Response"],
    ],
)
def test_extra_header_rows_are_not_respondents(tmp_path, extra):
    found = read(tmp_path, table("ResponseId,author,text", *extra, "R_1,fern,one", "R_2,moss,two"))
    assert found.texts == TWO
    assert f"passed over {len(extra)} more header rows" in "".join(found.remarks)


def mbox(*messages):
    start = "From x Sat Nov 13 12:00:00 2021\nList-Post: <mailto:list@example.org>\nSubject: a\n"
    return {"inbox": "".join(f"{start}{headers}\n\n{body}\n\n" for headers, body in messages)}


@pytest.mark.parametrize(
    "headers",
    [
        "From: fern via List <list@example.org>\nReply-To: fern <fern@example.org>",
        "From: \"'fern' via List\" <list@example.org>\nX-Original-Sender: fern@example.org",
        "From: fern via List <list@example.org>\nReply-To: list@example.org\n"
        "Cc: moss <moss@example.org>, fern <fern@example.org>",
        "From: List <list@example.org>\nX-Original-From: fern <fern@example.org>",
        'From: "fern fern@example.org [list]" <list@example.org>',
        "From: fern <fern@example.org.INVALID>",
        "From: fern <fern=40example.org@dmarc.example.org>",
        "From: fern via groups.io <fern=example.org@groups.io>",
        "From: fern <fern@example.org>\nReply-To: moss@example.org",
    ],
)
def test_a_list_that_rewrites_from_is_not_the_author(tmp_path, headers):
    assert read(tmp_path, mbox((headers, "one"))).texts == [("fern@example.org", "one")]


def test_without_the_senders_address_the_name_is_the_author_or_nobody_is(tmp_path):
    senders = ["list at example.org (fern via List)", "moss via List <list@example.org>"]
    messages = [(f"From: {sender}", text) for sender, (_, text) in zip(senders, TWO, strict=True)]
    found = read(tmp_path, mbox(*messages, ("From: list@example.org", "whose")))
    assert (found.texts, found.dropped) == (TWO, {"no author": 1})


@pytest.mark.parametrize(
    "quoted",
    [
        "Von: moss\nGesendet: Samstag\nAn: fern\nBetreff: a\n\ntheirs",
        "*De\u00a0:* moss\n*Envoyé\u00a0:* samedi\n*À\u00a0:* fern\n\ntheirs",
        "De: moss\nEnviado el: sábado\nPara: fern\n\ntheirs",
        "От: moss\nОтправлено: суббота\nКому: fern\n\ntheirs",
        "发件人：moss\n发送时间：周六\n收件人：fern\n\ntheirs",
        "Van: moss\n\nVerzonden: zaterdag\n\nAan: fern\n\ntheirs",
        "Saatja: moss <moss@example.org>\nSaadetud: a\nAdressaat: fern\nTeema: b\n\ntheirs",
        "-----Messaggio originale-----\ntheirs",
        "---------- Пересылаемое сообщение ----------\ntheirs",
        "Anfang der weitergeleiteten Nachricht:\ntheirs",
        "Op 13 nov. 2021 om 12:00 schreef moss\n<moss@example.org>:\n> theirs",
        "moss ha scritto:\n> theirs",
        "moss 写道：\n> theirs",
    ],
)
def test_replies_quoted_in_other_languages(tmp_path, quoted):
    mine = "Da: so heißt es\nund: weiter\nnoch: mehr"
    assert read(tmp_path, mbox(("From: a@example.org", f"{mine}\n\n{quoted}"))).texts[0][1] == mine


def test_an_answer_between_two_quotations_of_an_html_mail_stays(tmp_path):
    body = "<p>moss wrote:</p><blockquote>a</blockquote>one<blockquote>b</blockquote><p>two</p>"
    found = read(tmp_path, mbox(("From: a@example.org\nContent-Type: text/html", body)))
    assert found.texts[0][1] == "one\n\ntwo"


COMMENT = {"author": "fern", "subreddit": "s", "created_utc": 1e9, "body": "&gt; theirs\n\none"}
COMMENT["body"] += "\n\n    code()\n    more()"
POST = {"author": "moss", "subreddit": "s", "created_utc": 1e9, "selftext": "[two](https://a.org)"}
GONE = [COMMENT | {"author": "[deleted]"}, COMMENT | {"body": "[removed]"}]


@pytest.mark.parametrize(
    ("files", "source_format"),
    [
        ({"a.ndjson": json_lines(COMMENT, POST, *GONE)}, "pushshift"),
        ({"a.json": {"data": [COMMENT, POST, *GONE]}}, "table"),
        (
            {
                "a.json": {
                    "kind": "Listing",
                    "data": {"children": [{"data": record} for record in (COMMENT, POST, *GONE)]},
                }
            },
            "table",
        ),
        (
            table(
                "author,subreddit,body,selftext",
                f'fern,s,"{COMMENT["body"]}",',
                f"moss,s,,{POST['selftext']}",
                "[deleted],s,theirs,",
                "fern,s,[removed],",
            ),
            "table",
        ),
    ],
)
def test_reddit_is_reddit_in_any_container(tmp_path, files, source_format):
    found = read(tmp_path, files)
    assert (found.format, found.texts) == (source_format, TWO)
    assert found.dropped == {"no author": 1, "no text": 1}


@pytest.mark.parametrize(
    ("column", "no", "yes"),
    [
        ("is_retweet", "FALSE", "TRUE"),
        ("retweeted_status_id", "NA", "77"),
        ("tweet_type", "reply", "retweet"),
        ("retweet", "12", "True"),
        ("referenced_tweets", "[]", "[{'type': 'retweeted'}]"),
        ("forwarded_from", "", "a channel"),
    ],
)
def test_a_column_alone_marks_a_repost(tmp_path, column, no, yes):
    rows = [f"user,{column},retweet_count,text", f"fern,{no},3,one", f"fern,{yes},3,theirs"]
    found = read(tmp_path, table(*rows))
    assert (found.texts, found.dropped) == (TWO[:1], {"retweets and forwards": 1})


def test_a_column_marks_a_bot(tmp_path):
    posts = [
        {"author": {"username": name, "bot": name == "moss"}, "content": text} for name, text in TWO
    ]
    found = read(tmp_path, {"a.json": posts})
    assert (found.texts, found.dropped) == (TWO[:1], {"bots": 1})


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("詳しくはhttps://example.org/a?b=1を見てください。", "詳しくはを見てください。"),
        ("请看www.example.org/a，谢谢", "请看，谢谢"),
        ("ดูhttps://example.org/aได้เลย", "ดูได้เลย"),
        ("see https://example.org/été now", "see now"),
        ("a\x1b[31m red\x1b]0;title\x07 \u202eword\x08\x97it\x92s", "a red word—it’s"),
        ("try <code>f()</code> now<pre>x = 1</pre>", "try now"),
    ],
)
def test_addresses_control_codes_and_code_go(tmp_path, text, kept):
    assert read(tmp_path, table("user,text", f"fe\x1b[2Jrn,{text}")).texts == [("fern", kept)]


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("202111131430", (2021, 11, 13, 14, 30)),
        ("2021111314", (2021, 11, 13, 14)),
        ("20211113.0", (2021, 11, 13)),
        ("2020.0", (2020, 1, 1)),
        ("946684800000", (2000, 1, 1)),
        ("1636804800000000000", (2021, 11, 13, 12)),
        ("2021年11月3日 14:30", (2021, 11, 3, 14, 30)),
    ],
)
def test_times_as_numbers(written, time):
    assert parse_time(written, lambda: "dmy", "") == datetime(*time)


@pytest.mark.parametrize(
    ("dates", "first"),
    [
        ("21-11-07 21-11-08 21-12-24", (2021, 11, 7)),
        ("21-11-07 03-12-07 15-01-08", (2007, 11, 21)),
        ("99-11-07", (1999, 11, 7)),
        ("21/11/07", (2007, 11, 21)),
        ("21/11/07 21/11/08 21/11/10 21/11/19 21/12/01", (2021, 11, 7)),
    ],
)
def test_a_year_of_two_digits_may_come_first(dates, first):
    dates = dates.split()
    assert parse_time(dates[0], lambda: infer_order(dates), "") == datetime(*first)


def test_one_such_date_alone_is_ambiguous(tmp_path):
    files = table("user,date,text", "fern,21-11-07,one")
    with pytest.raises(IdiolectError, match="year first or last"):
        read(tmp_path, files)
    assert read(tmp_path, files, "--date-order", "ymd").corpus["time"][0] == datetime(2021, 11, 7)


def test_words_in_scripts_without_spaces():
    texts = [
        "今天下雨了，我们在家。",
        "雨です。Python 3を使う",
        "วันนี้ฝนตกหนัก",
        "한국어 단어",
        "a  b\nc",
    ]
    assert [*map(count_words, texts)] == [5, 6, 4, 2, 3]
    assert in_windows("今天下雨我们在家", 2) == ["今天下雨", "我们在家"]
    assert WORD_OR_MARK.findall("मैं हिंदी बोलता हूँ। ❤️") == [
        "मैं",
        "हिंदी",
        "बोलता",
        "हूँ",
        "।",
        "❤",
        "\ufe0f",
    ]


@pytest.mark.parametrize(
    ("author", "text", "left"),
    [
        ("fern_92", "FERN_92 here, or Fern: a fern, Fernery", "# here, or #: a fern, Fernery"),
        ("green.moss@example.org", "Green.moss, says Moss", "#, says #"),
        ("reed (12)", "I am reed, 12", "I am #, 12"),
        ("わらび", "私はわらびです", "私は#です"),
        ("a", "a word", "a word"),
    ],
)
def test_a_text_loses_its_authors_handle(author, text, left):
    assert without_name(text, author, "#") == left


def test_the_export_is_safe_to_open(tmp_path):
    rows = ["user,forum,date,text", '=cmd,+f,13/11/2021 14:30,"@moss é\n;=1"', "moss,,,plain &amp;"]
    source, export = write_source(tmp_path, table(*rows)), tmp_path / "texts.csv"
    assert result_of("inspect", source, "--export", export)["file"] == str(export)
    with export.open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [
            ["author", "domain", "time", "text"],
            ["'=cmd", "'+f", "2021-11-13T14:30:00", "'@moss é\n;'=1"],
            ["moss", "", "", "plain &"],
        ]
    assert "is read by this command" in call("inspect", source, "--export", source, status=2)


def test_inspect_shows_texts_before_and_after_with_no_control_codes(tmp_path):
    long = "word " * 40
    rows = [
        "user,te\x1b[2Jam,text",
        "[deleted],x,no",
        "fern,x,plain",
        f"moss,x,{long}a\x1b[2J &amp; b",
    ]
    source = write_source(tmp_path, table(*rows))
    assert result_of("inspect", source)["examples"] == [
        {
            "author": "moss",
            "before": f"…{long[161:]}a\x1b[2J &amp; b",
            "after": f"…{long[161:]}a & b",
        },
        {"author": "fern", "before": "plain", "after": "plain"},
    ]
    shown = call("inspect", source)
    assert "before cleaning" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("authors", "warning"),
    [
        ("a" * 19 + "b", "One author, a, has 19 of the 20 texts"),
        ("abcdefghijj", "9 of the 10 authors have only one text"),
        ("aabbc", None),
    ],
)
def test_inspect_warns_of_what_a_wrong_author_column_looks_like(tmp_path, authors, warning):
    rows = [f"{author},text {number}" for number, author in enumerate(authors)]
    warnings = result_of("inspect", write_source(tmp_path, table("user,text", *rows)))["warnings"]
    assert [text.partition(". ")[0] for text in warnings] == ([warning] if warning else [])
