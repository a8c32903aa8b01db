"""X's archives, trees of comments, R's tables, and the ways to write a post's time."""

import json
from datetime import datetime

import pytest

from idiolect.corpus.formats import detection
from idiolect.corpus.texts import read_texts
from idiolect.errors import IdiolectError
from support.sources import json_lines, read, zipped

SENT = "Sat Nov 13 12:00:00 +0000 2021"


def script(name, *entries):
    return f"window.YTD.{name} = {json.dumps(entries, indent=1)}"


def tweet(text, **more):
    return {"id_str": text, "full_text": text, "created_at": SENT} | more


def x_archive(name):
    note = {"createdAt": "2021-11-13T12:00:00.000Z", "core": {"text": f"{name} at length"}}
    account = {"username": name, "accountId": name}
    return {
        "Your archive.html": "<html>Open me",
        **{f"assets/{number}.png": b"\x89PNG" for number in range(9)},
        "data/README.txt": "What is here",
        "data/account.js": script("account.part0", {"account": account}),
        "data/like.js": script("like.part0", {"like": {"fullText": "theirs"}}),
        "data/note-tweet.js": script("note_tweet.part0", {"noteTweet": note}),
        "data/tweet.js": script("tweet.part0", tweet(f"{name} &amp; I"), tweet("RT @reed: theirs")),
        "data/tweets-part1.js": script("tweets.part1", {"tweet": tweet(f"{name} at…")}),
    }


def test_x_archives_zipped_or_not(tmp_path, monkeypatch):
    monkeypatch.setattr(detection, "FILES_TO_SEE", 5)
    unpacked = {f"a/{name}": content for name, content in x_archive("fern").items()}
    found = read(tmp_path, unpacked | {"b.zip": zipped(x_archive("moss"))})
    names, ends = ("fern", "moss"), ("& I", "at length")
    assert found.texts == [(name, f"{name} {end}") for name in names for end in ends]
    assert found.dropped == {"retweets and forwards": 2}
    with pytest.raises(IdiolectError, match="a part of an X archive"):
        read_texts([tmp_path / "source/b.zip"], None)


def test_the_oldest_x_archive(tmp_path):
    month = json.dumps([tweet("one", user={"screen_name": "fern", "id_str": "1"})])
    files = {"data/js/tweets/2021_11.js": f"Grailbird.data.tweets_2021_11 = \n{month}"}
    found = read(tmp_path, files | {"tweets.csv": "tweet_id,text\n1,one\n"})
    assert found.rows("author", "time", "text") == [("fern", datetime(2021, 11, 13, 12), "one")]


def test_tweets_without_their_account(tmp_path):
    with pytest.raises(IdiolectError, match=r"tweets\.js does not say whose"):
        read(tmp_path, {"tweets.js": script("tweets.part0", {"tweet": tweet("one")})})


def post(author, text, **more):
    return {"author": author, "body": text} | more


def listing(*posts):
    return {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": p} for p in posts]}}


def on_youtube(author, text):
    about = {"authorDisplayName": author, "authorChannelId": {"value": author.upper()}}
    texts = {"textDisplay": f"<b>{text}</b>", "textOriginal": text}
    return {"id": text, "snippet": about | texts | {"publishedAt": "2021-11-13T12:00:00Z"}}


ON_REDDIT = {"subreddit": "ponds", "created_utc": 1636804800}
LAST, CITED = post("reed", "three"), post("sedge", "theirs")
YOUTUBE = {
    "snippet": {"videoId": "a", "topLevelComment": on_youtube("fern", "one")},
    "replies": {"comments": [on_youtube("moss", "two"), on_youtube("reed", "three")]},
}
TREES = {
    "any key": [post("fern", "one", kids=[post("moss", "two", below=[LAST])], quoted=[CITED])],
    "other names": [
        post("fern", "one", a=[{"user": {"name": "moss"}, "text": "two", "b": [LAST]}])
    ],
    "by id": post("fern", "one", replies={"7": post("moss", "two", answer=LAST)}, parent=CITED),
    "one by its id": [
        post("fern", "one", a={"c2": post("moss", "two", a={"c3": LAST})}, b={"post": CITED})
    ],
    "beside its post": {"post": post("fern", "one"), "a": [post("moss", "two", a=[LAST])]},
    "reddit": [
        listing({"author": "fern", "selftext": "one"} | ON_REDDIT),
        listing(post("moss", "two", replies=listing(LAST), **ON_REDDIT)),
    ],
    "reddit's lines": json_lines(post("fern", "one", **ON_REDDIT, a=[post("moss", "two"), LAST])),
    "youtube": {"kind": "youtube#commentThreadListResponse", "items": [YOUTUBE]},
    "youtube's lines": json_lines(YOUTUBE),
}


@pytest.mark.parametrize("name", TREES)
def test_a_tree_of_comments(tmp_path, name):
    found = read(tmp_path, {"a.json": TREES[name]})
    assert found.texts == [("fern", "one"), ("moss", "two"), ("reed", "three")]


def test_a_deep_tree_is_read_to_its_end_and_a_reply_without_an_author_is_counted(tmp_path):
    tree = {"body": "whose", "forum": "ponds", "replies": ""}
    for depth in range(60):
        tree = post("fern", f"at {depth}", replies=listing(tree))
    found = read(tmp_path, {"a.json": listing(tree | {"forum": "ponds"})})
    assert (found.rows("domain"), found.dropped) == ([("ponds",)] * 60, {"no author": 1})


@pytest.mark.parametrize("delimiter", ["\t", " ", ",", ";"])
@pytest.mark.parametrize("row_names", [True, False])
def test_rs_write_table(tmp_path, delimiter, row_names):
    rows = [['"a"', '"fern"', r'"say \"NA\", or' + '\nNA"'], ['"b"', "NA", '"x"']]
    lines = [['"author"', '"text"'], *(row[not row_names :] for row in rows)]
    found = read(tmp_path, {"a.txt": "".join(delimiter.join(line) + "\n" for line in lines)})
    assert (found.texts, found.dropped) == ([("fern", 'say "NA", or\nNA')], {"no author": 1})


def test_row_names_without_quotes_are_told_from_stray_delimiters(tmp_path):
    assert read(tmp_path, {"a.tsv": "author\ttext\n1\tfern\tone\n"}).texts == [("fern", "one")]
    padded = '"author","text",\n \n"a","fern","one",\n'
    assert read(tmp_path, {"a.csv": padded}).texts == [("fern", "one")]
    assert read(tmp_path, {"b.csv": "author,text\n1,one,\n"}).texts == [("1", "one")]
    with pytest.raises(IdiolectError, match="do not fit its header"):
        read(tmp_path, {"c.csv": "author,text\nfern,one, two\nmoss,three, four\n"})


def times_in(tmp_path, times, *flags):
    rows = "".join(f'fern,"{time}",text {number}\n' for number, time in enumerate(times))
    return read(tmp_path, {"a.csv": f"author,timestamp,text\n{rows}"}, *flags)


@pytest.mark.parametrize(
    "written",
    [
        "Sat 05/06/2021 14:30",
        "Samstag, 5.6.21, 14.30 Uhr",
        "14:30 05/06/2021",
        "14.30.00 05.06.2021",
        "2:30 PM, Sat 5-6-2021",
        "14h30 le 05/06/2021",
        "05/06/2021 at 2:30 pm",
        "05/06/2021 15:30:00.000 +01:00",
        "14:30 2021-06-05",
        "14.30 2021-06-05",
        "2:30 PM · Jun 5, 2021",
        "14:30, 5 June 2021 (UTC)",
        "samedi 5 juin 2021 à 14:30",
        "5 de jun. de 2021, 14:30",
        "Sat, 5 Jun 2021 16:30:00 +0200 (CEST)",
        "Sat Jun 05 2021 16:30:00 GMT+0200 (Central European Summer Time)",
    ],
)
def test_what_stands_around_a_date_does_not_change_its_order(tmp_path, written):
    found = times_in(tmp_path, [written], "--date-order", "dmy")
    assert found.rows("time") == [(datetime(2021, 6, 5, 14, 30),)]


def test_a_weekday_can_show_the_order_and_nothing_else_is_guessed(tmp_path):
    assert times_in(tmp_path, ["Sat 05/06/2021"]).rows("time") == [(datetime(2021, 6, 5),)]
    assert times_in(tmp_path, ["Thu 05/06/2021"]).rows("time") == [(datetime(2021, 5, 6),)]
    with pytest.raises(IdiolectError, match="day or its month first"):
        times_in(tmp_path, ["14:30 05/06/2021"])
    with pytest.raises(IdiolectError, match="no date that can be read"):
        times_in(tmp_path, ["05 06 2021"])


@pytest.mark.parametrize(("first", "dated"), [(1001, False), (40000, False), (2001, True)])
def test_an_index_may_start_at_a_round_number(tmp_path, first, dated):
    found = times_in(tmp_path, [first, first + 1, first + 2])
    assert {time is not None for (time,) in found.rows("time")} == {dated}


def test_a_posts_name_is_not_its_creator(tmp_path):
    posts = [{"post": {"name": f"title {n}", "body": f"a{n}", "creator_id": 5}} for n in range(2)]
    assert read(tmp_path, {"a.json": {"posts": posts}}).texts == [("5", "a0"), ("5", "a1")]


def test_an_index_is_no_time(tmp_path):
    lines = json_lines(*({"speaker": "fern", "text": f"a{n}", "timestamp": n} for n in (0, 2000)))
    for found in (times_in(tmp_path, [0, 2000]), read(tmp_path, {"utterances.jsonl": lines})):
        assert found.rows("time") == [(None,), (None,)]
        assert "are no dates" in "".join(found.remarks)


@pytest.mark.parametrize(
    "stamp",
    [
        "13.11.2021 klo 21.25.00 - ",
        "[13.11.2021 klo 21.25.00] ",
        "[21:25, 13/11/2021] ",
        "[9:25 PM, 11/13/2021] ",
        "21:25, 13/11/2021 - ",
        "2021-11-13, 21 h 25 - ",
        "13/11/21 a las 9:25 p. m. - ",
        "13/11/2021 9:25 da noite - ",
        "13.11.21 г., 21:25 ч. - ",
        "13.11.21, 9:25 nachm. - ",
        "2021. 11. 13. 오후 9:25 - ",
        "2021年11月13日 晚上9:25 - ",
        "١٣\u200f/١١\u200f/٢٠٢١، ٩:٢٥ م - ",
        "Nov 13, 2021, 9:25\u202fPM - ",
        "13/11/2021, 21:25:00: ",
        "13/11/2021, 21h25 - ",
        "13/11/2564 21:25 - ",
        "13 de nov. de 2021 21:25 - ",
        "13-Nov-2021 21:25 - ",
    ],
)
def test_whatsapps_ways_to_write_a_time(tmp_path, stamp):
    plan = "14/11/2021 meet at 10:30 - yes?"
    found = read(tmp_path, {"a.txt": f"{stamp}fern: one: 1\n{stamp}moss: two\n{plan}\n"})
    assert found.texts == [("fern", "one: 1"), ("moss", f"two\n{plan}")]
    assert found.rows("time") == [(datetime(2021, 11, 13, 21, 25),)] * 2


def test_another_calendars_date_is_not_taken_for_ours(tmp_path):
    found = read(tmp_path, {"a.txt": "1400/8/22, 21:25 - fern: one\n"})
    assert found.rows("time") == [(None,)]
    assert "calendar are not used (a.txt)" in "".join(found.remarks)


@pytest.mark.parametrize("times", [["0:01", "00:01:05.5"], [-1, 1], [3001, 3002]])
def test_a_recordings_clock_is_no_time(tmp_path, times):
    assert times_in(tmp_path, times).rows("time") == [(None,), (None,)]


def wrapped_tree(wrap, depth):
    tree = []
    for level in reversed(range(depth)):
        tree = [wrap(f"a{level}", f"at {level}") | {"replies": tree}]
    return {"thread": tree[0]}


@pytest.mark.parametrize(
    "wrap",
    [
        lambda author, text: {"comment": post(author, text)},
        lambda author, text: {"post": {"author": {"handle": author}, "record": {"text": text}}},
    ],
    ids=["beside its replies", "bluesky"],
)
def test_a_tree_of_wrapped_comments_is_read_from_its_root_to_its_end(tmp_path, wrap):
    found = read(tmp_path, {"a.json": wrapped_tree(wrap, 30)})
    assert found.texts == [(f"a{level}", f"at {level}") for level in range(30)]


def test_a_tree_that_is_too_deep_is_refused(tmp_path):
    opening = '{"comment": {"author": "fern", "body": "one"}, "replies": ['
    with pytest.raises(IdiolectError, match=r"a\.json is"):
        read(tmp_path, {"a.json": opening * 600 + "]}" * 600})


def test_a_paragraph_that_is_not_closed(tmp_path):
    posts = [{"by": "fern", "text": "one<p>two"}, {"by": "moss", "text": "<p>a</p><p>b</p>"}]
    assert read(tmp_path, {"a.json": posts}).texts == [("fern", "one\ntwo"), ("moss", "a\nb")]


@pytest.mark.parametrize(
    "table",
    [
        '"author" "time" "text"\n"1" "fern" 2021-11-13 12:00:00 "caf<U+00E9>"\n"2" NA NA "b"',
        '"","author","time","text"\n"1","fern",2021-11-13 12:00:00,"café"\n"2",NA,NA,"b\\"',
        "author\ttime\ttext\na\tfern\t2021-11-13 12:00:00\tcafé\nb\t\t\tb\n",
    ],
    ids=["write.table", "write.csv", "unquoted"],
)
def test_rs_times_row_names_and_missing_values(tmp_path, table):
    found = read(tmp_path, {"a.txt": table})
    assert found.rows("author", "time", "text") == [("fern", datetime(2021, 11, 13, 12), "café")]
    assert found.dropped == {"no author": 1}
