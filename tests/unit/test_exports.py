"""The exports of chats and sites, each laid out as its program writes it."""

import json
from datetime import datetime

import pytest

from idiolect.errors import IdiolectError
from support.sources import json_lines, read, zipped

NOTICES, REPOSTS, EMPTY = (
    "system notices",
    "retweets and forwards",
    "only markup, quotations or signatures",
)
NOON = datetime(2021, 11, 13, 12)  # 1636804800 in Unix time


def test_discord(tmp_path):
    """As DiscordChatExporter's JsonMessageWriter writes it."""

    def message(id_, name, content, kind="Default", bot=False, **more):
        author = {"id": id_, "name": name, "nickname": "same", "isBot": bot}
        sent = {"id": "1", "type": kind, "timestamp": "2021-11-13T13:00:00.000+01:00"}
        return sent | {"content": content, "author": author, "embeds": [], **more}

    messages = [
        message("1", "fern", "> theirs\nmine >_< <:wave:123> `x = 1` see [this](https://a.org/b)"),
        message("2", "moss", "yes\n```py\nprint()\n```\n>>> theirs\nand more", "Reply"),
        message("2", "moss", "Pinned a message.", "ChannelPinnedMessage"),
        message("3", "helper", "beep", bot=True),
        message("456", "Deleted User", "whose is this"),
        message("1", "fern", "", reference={"type": "Forward"}, forwardedMessage={"content": "no"}),
    ]
    export = {"guild": {"id": "9"}, "channel": {"id": "8", "name": "general"}, "messages": messages}
    found = read(tmp_path, {"chat.json": export})
    assert found.format == "discord"
    assert found.rows("author", "domain", "time", "text") == [
        ("fern", "general", NOON, "mine >_< :wave: see this"),
        ("moss", "general", NOON, "yes"),
    ]
    assert found.dropped == {NOTICES: 1, REPOSTS: 1, "no author": 1, "bots": 1}


def test_discord_in_a_table(tmp_path):
    rows = ['1,fern,2021-11-13,"> theirs\nmine",,', "2,moss,2021-11-13,Joined the server.,,"]
    header = "AuthorID,Author,Date,Content,Attachments,Reactions"
    found = read(tmp_path, {"chat.csv": "\n".join([header, *rows])})
    assert (found.texts, found.dropped) == ([("fern", "mine")], {NOTICES: 1})


@pytest.mark.parametrize("whole_account", [False, True])
def test_telegram(tmp_path, whole_account):
    """After core.telegram.org/import-export, and the kinds of piece in Telegram Desktop."""

    def message(name, id_, text, **more):
        sent = {"id": 1, "type": "message", "date": "2021-11-13T15:00:00"}
        return (
            sent
            | {"date_unixtime": "1636804800", "from": name, "from_id": id_, "text": text}
            | more
        )

    pieces = ["a ", {"type": "bold", "text": "bo"}, "ld ", {"type": "code", "text": "f()"}, " word"]
    messages = [
        {
            "id": 0,
            "type": "service",
            "date": "2021-11-13T15:00:00",
            "actor_id": "user1",
            "text": "",
        },
        message("fern", "user1", pieces),
        message("fern", "user2", [{"type": "blockquote", "text": "theirs"}, "\na namesake"]),
        message(None, "user3", "a deleted account"),
        message("fern", "user1", "theirs", forwarded_from=None),
        message("fern", "user1", "a bot's", via_bot="@gif"),
        message("fern", "user1", "", photo="photos/1.jpg"),
    ]
    chat = {"name": "garden", "type": "private_group", "id": 5, "messages": messages}
    account = {
        "about": "Your data",
        "contacts": {"list": []},
        "chats": {"about": "", "list": [chat]},
    }
    found = read(tmp_path, {"result.json": account if whole_account else chat, "files/a.txt": "no"})
    assert found.format == "telegram"
    assert found.texts == [
        ("fern (1)", "a bold word"),
        ("fern (2)", "a namesake"),
        ("3", "a deleted account"),
    ]
    assert set(found.rows("domain", "time")) == {("garden", NOON)}
    assert found.dropped == {NOTICES: 1, REPOSTS: 1, "no text": 1, "bots": 1}


def test_slack(tmp_path):
    """A workspace's zip: the lists of users and channels, and a file for each day of a channel."""

    def message(user, text, **more):
        return {"type": "message", "user": user, "text": text, "ts": "1636804800.000200"} | more

    files = {
        "channels.json": [{"id": "C1", "name": "general", "topic": {"value": "none"}}],
        "users.json": [{"id": "U1", "name": "fern"}, {"id": "U9", "name": "app", "is_bot": True}],
        "general/2021-11-13.json": [
            message("U1", "<@U1> has joined the channel", subtype="channel_join"),
            message("U1", "&gt; theirs\n<@U2> a &lt; b &amp; <https://a.org|this> <https://a.org>"),
            message("U9", "beep"),
            {"type": "message", "subtype": "bot_message", "text": "boop", "ts": "1636804800.1"},
        ],
        "random/2021-11-13.json": [
            message("U2", "<!here> in <#C1|general> ```code```", subtype="thread_broadcast")
            | {"user_profile": {"name": "moss"}, "thread_ts": "1636804000.000100"},
            message("U1", "", attachments=[{"is_share": True, "text": "theirs"}]),
        ],
    }
    found = read(tmp_path, {"export.zip": zipped(files)})
    assert found.format == "slack"
    assert found.rows("author", "domain", "thread", "time", "text") == [
        ("fern", "general", None, NOON, "@U2 a < b & this"),
        ("moss", "random", "1636804000.000100", NOON, "@here in #general"),
    ]
    assert found.dropped == {NOTICES: 1, REPOSTS: 1, "bots": 2}


def test_messenger(tmp_path):
    """Meta's download, which escapes each byte of UTF-8, and that of encrypted chats."""

    def message(name, content, **more):
        name, content = (text.encode().decode("latin-1") for text in (name, content))
        return {"sender_name": name, "timestamp_ms": 1636804800000, "content": content} | more

    messages = [
        message("hêtre", "déjà vu 😀", type="Generic"),
        message("moss", "moss sent an attachment."),
        message("moss", "Reacted 😀 to your message "),
        message("moss", "You missed a call from moss.", call_duration=0),
        message("moss", "I sent an attachment."),
        message("Facebook user", "whose is this"),
    ]
    encrypted = {"senderName": "hêtre", "text": "très bien", "timestamp": 1636804800000}
    files = {
        "inbox/a_1/message_1.json": {"participants": [], "messages": messages, "title": "garden"},
        "inbox/b.json": {"participants": [], "threadName": "b", "messages": [encrypted]},
    }
    found = read(tmp_path, files)
    assert found.format == "messenger"
    assert found.rows("author", "domain", "time", "text") == [
        ("hêtre", "garden", NOON, "déjà vu 😀"),
        ("moss", "garden", NOON, "I sent an attachment."),
        ("hêtre", "b", NOON, "très bien"),
    ]
    assert found.dropped == {NOTICES: 3, "no author": 1}


TOOT = (
    '<p class="quote-inline">RE: <a href="https://a.example/1">link</a></p><p><span class="h-card">'
    '<a class="u-url mention">@<span>moss</span></a></span> it&#39;s<br />here <a href="x"><span '
    'class="invisible">https://</span><span class="ellipsis">a.example/b</span></a></p><p>Yes</p>'
)


@pytest.mark.parametrize("layout", ["array", "lines", "pages"])
def test_mastodon_statuses(tmp_path, layout):
    """The API's Status entity."""

    def status(name, content, reblog=None, bot=False):
        account = {"id": "1", "acct": name, "url": f"https://a.example/@{name}", "bot": bot}
        sent = {"id": "7", "created_at": "2021-11-13T12:00:00.000Z", "spoiler_text": ""}
        return sent | {"content": content, "reblog": reblog, "account": account}

    statuses = [status("fern", TOOT), status("moss", "", status("fern", "<p>theirs</p>"))]
    statuses.append(status("feed", "<p>beep</p>", bot=True))
    saved = {"lines": json_lines(*statuses), "pages": json_lines(statuses[:1], statuses[1:])}
    found = read(tmp_path, {"statuses.json": saved.get(layout, statuses)})
    assert found.format == "mastodon"
    assert found.rows("author", "time", "text") == [("fern", NOON, "@moss it's\nhere\nYes")]
    assert found.dropped == {REPOSTS: 1, "bots": 1}


def test_mastodon_outbox(tmp_path):
    """An ActivityStreams collection of Create and Announce activities."""
    activity = {"actor": "https://a.example/users/fern", "published": "2021-11-13T12:00:00Z"}
    items = [
        activity | {"type": "Create", "object": {"type": "Note", "content": "<p>mine</p>"}},
        activity | {"type": "Announce", "object": "https://b.example/users/moss/statuses/1"},
    ]
    outbox = {"@context": "https://www.w3.org/ns/activitystreams", "orderedItems": items}
    found = read(tmp_path, {"outbox.json": outbox, "likes.json": {"orderedItems": ["a link"]}})
    assert found.rows("author", "time", "text") == [("fern@a.example", NOON, "mine")]
    assert (found.format, found.dropped) == ("mastodon", {REPOSTS: 1})


@pytest.mark.parametrize("layout", ["lines", "search", "table"])
def test_tweets_of_version_1(tmp_path, layout):
    def tweet(name, **fields):
        user = {"id": 1, "id_str": "1", "screen_name": name}
        sent = {"created_at": "Sat Nov 13 12:00:00 +0000 2021", "id": 5, "id_str": "5"}
        return sent | {"user": user, "retweeted": True} | fields

    tweets = [
        tweet("old_name", text="cut sh…", extended_tweet={"full_text": "cut short &amp; whole"}),
        tweet("fern", text="mine", quoted_status={"text": "theirs"}),
        tweet("fern", text="theirs", retweeted_status={"id": 4, "text": "theirs"}),
    ]
    saved = {"statuses": tweets} if layout == "search" else json_lines(*tweets)
    found = read(tmp_path, {"a.json": saved}, *(["--format", "table"] if layout == "table" else []))
    assert found.format == ("table" if layout == "table" else "twitter")
    assert found.rows("author", "time", "text") == [
        ("fern", NOON, "cut short & whole"),
        ("fern", NOON, "mine"),
    ]
    assert found.dropped == {REPOSTS: 1}


@pytest.mark.parametrize("flattened", [False, True])
def test_tweets_of_version_2(tmp_path, flattened):
    """twarc's pages have their authors under `includes`, until `twarc2 flatten` moves them."""
    users = [{"id": "1", "username": "fern"}, {"id": "2", "username": "moss"}]
    tweets = [
        {"id": "5", "conversation_id": "5", "text": "lo…", "note_tweet": {"text": "long"}},
        {"id": "6", "conversation_id": "5", "text": "a reply"},
        {"id": "7", "text": "theirs", "referenced_tweets": [{"type": "retweeted", "id": "4"}]},
    ]
    for tweet, user in zip(tweets, users * 2, strict=False):
        tweet |= {"author_id": user["id"], "created_at": "2021-11-13T12:00:00.000Z"}
        tweet |= {"author": user} if flattened else {}
    includes = {"users": users, "tweets": [{"id": "4", "author_id": "2", "text": "only cited"}]}
    pages = [{"data": tweets[:2], "includes": includes}, {"data": tweets[2], "includes": includes}]
    saved = json_lines(*(tweets if flattened else pages), {"meta": {"result_count": 0}})
    found = read(tmp_path, {"a.jsonl": saved})
    assert found.rows("author", "thread", "text") == [
        ("fern", None, "long"),
        ("moss", "5", "a reply"),
    ]
    assert (found.format, found.dropped) == ("twitter", {NOTICES: 1, REPOSTS: 1})


def test_tweets_as_twarc_csv_writes_them(tmp_path):
    rows = [
        "id,conversation_id,referenced_tweets.retweeted.id,author_id,text,author.username,author.name",
        r"5,5,,1,two\nlines,fern,a display name",
        "6,5,,2,a reply,moss,a display name",
        "7,7,4,1,theirs,fern,a display name",
    ]
    found = read(tmp_path, {"a.csv": "\n".join(rows)})
    assert found.rows("author", "thread", "text") == [
        ("fern", None, "two\nlines"),
        ("moss", "5", "a reply"),
    ]
    assert found.dropped == {REPOSTS: 1}


def dump(table, *rows):
    lines = "".join(f"  <row {row} />\r\n" for row in rows)
    return f'\ufeff<?xml version="1.0" encoding="utf-8"?>\r\n<{table}>\r\n{lines}</{table}>'


def test_stack_exchange(tmp_path):
    """After the schema of the public data dump on Meta Stack Exchange."""
    body = (
        "<blockquote><p>a</p><blockquote>b</blockquote><p>c</p></blockquote>\n<p>Use <code>f</code>"
        " if a &amp;lt; b.</p>\n<pre>x = 1</pre>\n<p>Done</p>"
    ).replace("<", "&lt;")
    when = 'CreationDate="2021-11-13T12:00:00.000"'
    files = {
        "Comments.xml": dump(
            "comments", f'Id="1" PostId="1" UserId="6" {when} Text="no `f` &lt;b"'
        ),
        "PostHistory.xml": dump("posthistory", 'Id="1" UserId="5" Text="an earlier version"'),
        "Posts.xml": dump(
            "posts",
            f'Id="1" PostTypeId="1" OwnerUserId="5" {when} Body="{body}"',
            f'Id="2" PostTypeId="2" ParentId="1" OwnerDisplayName="reed" {when} Body="gone"',
            'Id="3" PostTypeId="5" OwnerUserId="-1" Body="a tag wiki"',
            'Id="4" PostTypeId="2" OwnerUserId="5" CommunityOwnedDate="2021" Body="by many"',
        ),
        "Users.xml": dump("users", 'Id="5" DisplayName="fern"', 'Id="6" DisplayName="moss"'),
    }
    found = read(tmp_path, files)
    assert found.rows("author", "time", "text") == [
        ("moss", NOON, "no <b"),
        ("fern", NOON, "Use if a < b.\nDone"),
        ("reed", NOON, "gone"),
    ]
    assert found.corpus["thread"].n_unique() == 1
    assert (found.format, found.dropped) == ("stackexchange", {NOTICES: 1, "no author": 1})


def test_a_users_number_holds_on_one_site_and_an_account_on_all(tmp_path):
    files = {}
    for site, accounts in {"cooking": (10, 11), "travel": (12, 10)}.items():
        numbered = list(enumerate(accounts, 1))
        users = (f'Id="{n}" AccountId="{id_}" DisplayName="u{id_}"' for n, id_ in numbered)
        posts = (
            f'Id="{n}" PostTypeId="1" OwnerUserId="{n}" Body="{site} {n}"' for n, _ in numbered
        )
        files |= {
            f"{site}/Users.xml": dump("users", *users),
            f"{site}/Posts.xml": dump("posts", *posts),
        }
    assert read(tmp_path, files).rows("author", "domain") == [
        *(("u10", "cooking"), ("u11", "cooking"), ("u12", "travel"), ("u10", "travel"))
    ]


@pytest.mark.parametrize(
    "stamp",
    [
        "13/11/2021, 14:30 - ",
        "11/13/21, 2:30\u202fPM - ",
        "13.11.21, 14:30 - ",
        "13/11/21 2:30 p. m. - ",
        "13-11-2021 14:30 - ",
        "2021/11/13 下午2:30 - ",
        "13.11.2021 klo 14.30 - ",
        "[13/11/2021, 14:30:00] ",
        "[11/13/21, 2:30:00\u202fPM] ",
        "\u200e[2021-11-13, 14:30:00] ",
    ],
)
def test_whatsapp_in_the_layouts_of_many_phones(tmp_path, stamp):
    chat = f"{stamp}fern: one: two\r\n\r\nthree\r\n{stamp}+44 0000 000000: four\r\n"
    found = read(tmp_path, {"chat.txt": chat})
    when = datetime(2021, 11, 13, 14, 30)
    assert found.format == "whatsapp"
    assert found.rows("author", "time", "text") == [
        ("fern", when, "one: two\n\nthree"),
        ("+44 0000 000000", when, "four"),
    ]


def test_what_whatsapp_writes_itself_on_android(tmp_path):
    lines = [
        "Messages and calls are end-to-end encrypted.",
        'fern changed the subject from "a: b" to "c"',
        "fern: This message was deleted",
        "fern: <Medien ausgeschlossen>",
        "fern: IMG-1.jpg (file attached)\na caption",
        "moss: mine <This message was edited>",
        "moss: <grin>",
    ]
    chat = "".join(f"13/11/2021, 12:05 am - {line}\n" for line in lines)
    found = read(tmp_path, {"chat.txt": chat})
    assert found.texts == [("fern", "a caption"), ("moss", "mine"), ("moss", "<grin>")]
    assert found.corpus["time"][0] == datetime(2021, 11, 13, 0, 5)
    assert found.dropped == {NOTICES: 3, EMPTY: 1}


def test_what_whatsapp_writes_itself_on_an_iphone(tmp_path):
    lines = [
        "garden: \u200eMessages and calls are end-to-end encrypted.",
        "fern: \u200eimage omitted",
        "fern: a caption \u200e<attached: 1.jpg>",
        "~\u202fmoss: mine \u200e<This message was edited>",
        "\u202a+1 000\u202c: hello",
    ]
    chat = "".join(f"[13/11/2021, 12:00:00] {line}\r\n" for line in lines)
    found = read(tmp_path, {"garden.zip": zipped({"_chat.txt": chat, "1.jpg": b"\xff\xd8\xff"})})
    assert found.texts == [("fern", "a caption"), ("moss", "mine"), ("+1 000", "hello")]
    assert (found.dropped, found.corpus["domain"][0]) == ({NOTICES: 2}, "garden")


def test_the_order_of_a_chats_dates_is_asked_for_or_taken_from_other_chats(tmp_path):
    short = {"a.txt": "05/11/2021, 12:00 - fern: one\n"}
    with pytest.raises(IdiolectError, match=r"day or its month first.*date_order"):
        read(tmp_path, short)
    assert read(tmp_path, short, "--date-order", "mdy").corpus["time"][0].month == 5
    both = short | {"b.txt": "13/11/2021, 12:00 - moss: two\n"}
    assert [time.month for time in read(tmp_path, both).corpus["time"]] == [11, 11]


POSTS = [{"by": {"name": "fern"}, "words": "one"}, {"by": {"name": "moss"}, "words": "two"}]
USUAL = [{"user": {"name": "fern"}, "body": "one"}, {"user": {"name": "moss"}, "body": "two"}]


@pytest.mark.parametrize(
    ("value", "flags"),
    [
        ({"data": {"posts": POSTS}}, "--author-column by.name --text-column words"),
        ({"a": POSTS}, "--author-column a.by.name --text-column a.words"),
        ({"meta": {"page": 1}, "items": USUAL}, ""),
        ([{"author": "who began it", "title": "t", "replies": USUAL}], ""),
        (
            [{"author": "who began it", "text": "first", "replies": POSTS}],
            "--author-column replies.by.name --text-column replies.words",
        ),
        ({"owner": {"name": "reed", "text": "about"}, "edges": [{"node": x} for x in USUAL]}, ""),
        ({"k1": USUAL[0], "k2": USUAL[1]}, ""),
        (
            [
                {"user": "fern", "posts": [{"text": "one"}]},
                {"user": "moss", "posts": [{"text": "two"}]},
            ],
            "",
        ),
        ({"author": {"0": "fern", "1": "moss"}, "text": {"0": "one", "1": "two"}}, ""),
        ({"author": ["fern", "moss"], "text": ["one", "two"]}, ""),
        ([{"from": "fern", "text": ["o", {"text": "ne"}]}, {"from": "moss", "text": "two"}], ""),
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_records_are_found_in_any_json(tmp_path, value, flags, indent):
    found = read(tmp_path, {"a.json": json.dumps(value, indent=indent)}, *flags.split())
    assert found.texts == [("fern", "one"), ("moss", "two")]


def test_json_within_a_code_fence(tmp_path):
    found = read(tmp_path, {"a.json": f"```json\n{json.dumps(USUAL, indent=1)}\n```\n"})
    assert found.texts == [("fern", "one"), ("moss", "two")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"data": POSTS}, "no author column among: data, data_by_name, data_words"),
        ('{"items": [\n{"user": "a",', "not valid JSON, or is cut short"),
        ('[{"a":' + "[" * 10**5, "nested too deeply"),
    ],
    ids=["names", "cut", "deep"],
)
def test_json_that_cannot_be_read(tmp_path, content, message):
    with pytest.raises(IdiolectError, match=message):
        read(tmp_path, {"a.json": content})
