from datetime import datetime

import polars as pl
import pytest

from idiolect.corpus.cleaning import clean_corpus, clean_texts
from idiolect.corpus.database import Limits
from idiolect.corpus.records import RECORDS
from idiolect.corpus.schema import CORPUS
from support.project import defaults

SETTINGS = defaults("cleaning")


def cleaned(text, source_format, author="writer@example.org"):
    row = {"author": author, "author_name": "Given Family", "text": text}
    return clean_texts(pl.from_dicts([row], schema=RECORDS), source_format, SETTINGS).row(
        0, named=True
    )


@pytest.mark.parametrize("source_format", ["amazon", "blogs", "mail", "pushshift"])
def test_style_is_kept(source_format):
    text = "i LOVE it!!!  R&D,this&not that <3 <grin> a<b and c>d :-) awww.so\n\n  *so* good... Ώρα"
    assert cleaned(text, source_format)["text"] == text


@pytest.mark.parametrize(
    ("source_format", "text", "kept"),
    [
        ("amazon", 'See <a href="/x">this</a>.<br />Go &amp; &#34;buy', 'See this.\nGo & "buy'),
        ("amazon", "[[VIDEOID:1f]] Like [[ASIN:B01 the old one]]", "Like the old one"),
        ("amazon", "&lt;b&gt; is bold &notreal;", "<b> is bold &notreal;"),
        ("blogs", "\r\r\n  Read  urlLink this&nbsp;now\r\nOk ", "Read this now\nOk"),
        ("pushshift", "&gt; theirs\nstill theirs\n\nMine\n\n&gt;more\n\nAgain", "Mine\n\nAgain"),
        ("pushshift", "A [cat](https://x.org/a_(b)) at https://x.org/c.", "A cat at."),
        ("pushshift", "&gt;!spoiler!&lt; 2 &gt; 1&amp;#x200B; \\*", "spoiler 2 > 1 *"),
        ("pushshift", "Try\n```\nrm x\n```", "Try"),
        ("mail", "On 1 May 2002, A B <a@x>\nwrote:\n\n> theirs\n\nMine", "Mine"),
        ("mail", "One\n\nAB> theirs\n| theirs\nTwo", "One\n\nTwo"),
        ("mail", "On 19/08/02 12:29, A wrote:\n) theirs\n\nMine\n# root", "Mine\n# root"),
        ("mail", f"> {'long ' * 14}\ntail\n> theirs\nMine", "Mine"),
        ("mail", "Mine\n-- \nA motto", "Mine"),
        ("mail", "Mine\n\n-----Original Message-----\nTheirs", "Mine"),
        ("mail", "Mine\nFrom: a@x\nSent: today\nTo: b@x\n\nTheirs", "Mine"),
        ("mail", f"Mine\n{'_' * 47}\nCats mailing list", "Mine"),
        ("mail", f"Mine\n{'-' * 55}\nThis email is sponsored by: X", "Mine"),
        ("mail", "Mine\n\n- Given\nA motto", "Mine"),
        ("mail", "Hi\nGiven,\nMine\ngf", "Hi\nGiven,\nMine"),
        (
            "mail",
            "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA1\n\nMine\n- -- \nA motto\n"
            "-----BEGIN PGP SIGNATURE-----\nabc",
            "Mine",
        ),
    ],
)
def test_what_is_not_the_authors_own_goes(source_format, text, kept):
    assert cleaned(text, source_format)["text"] == kept


@pytest.mark.parametrize(
    ("author", "text", "dropped"),
    [
        ("remind_bot", "Hi", "bots"),
        ("AutoModerator", "Hi", "bots"),
        ("someone", "*I am a bot*", "bots"),
        ("Talbot", "I am a botanist", None),
        ("someone", "> I am a bot\n\nNo", None),
        ("someone", "> Only this", "only markup, quotations or signatures"),
    ],
)
def test_bots_and_empty_texts(author, text, dropped):
    assert cleaned(text, "pushshift", author)["dropped"] == dropped


def clean(tmp_path, rows, **settings):
    records, output = tmp_path / "records.parquet", tmp_path / "cleaned.parquet"
    pl.from_dicts(rows, schema=RECORDS).write_parquet(records)
    funnel = clean_corpus([records], output, "pushshift", SETTINGS | settings, Limits())
    return pl.read_parquet(output), funnel.rows


def test_the_funnel_accounts_for_every_record(tmp_path):
    corpus, funnel = clean(
        tmp_path,
        [
            {"dropped": "unreadable"},
            {"author": "silent", "dropped": "no text"},
            {"author": "a_bot", "text": "Beep"},
            {"author": "a", "text": "> quoted"},
            {"author": "a", "text": "Same  thing", "time": datetime(2002, 1, 1)},
            {"author": "a", "text": "same thing", "time": datetime(2001, 1, 1)},
            {"author": "a", "text": "Shared"},
            {"author": "b", "text": "Shared"},
            {"author": "c", "text": "Own &amp; only"},
        ],
    )
    assert corpus.columns == CORPUS.names
    assert corpus.select("text_id", "text").rows() == [(5, "same thing"), (8, "Own & only")]
    assert [tuple(row.values()) for row in funnel] == [
        ("records read", 9, 5, 0, 0),
        ("unreadable", 8, 5, 1, 0),
        ("no author", 8, 5, 0, 0),
        ("no text", 7, 4, 1, 0),
        ("short before cleaning", 7, 4, 0, 0),
        ("bots", 6, 3, 1, 0),
        ("only markup, quotations or signatures", 5, 3, 1, 1),
        ("repeated by their author", 4, 3, 1, 0),
        ("posted by several authors", 2, 2, 2, 0),
    ]


def test_closing_lines_that_an_author_repeats_go(tmp_path):
    texts = [
        ("a", "One\nCons:\nnone\n\nCheers\nMy motto"),
        ("a", "Two\nCons:\nsome\nCheers\n\nMy motto"),
        ("a", "My motto"),
        ("b", "Three\nCheers"),
        ("c", "Posted\ntwice"),
        ("c", "Posted\ntwice"),
    ]
    rows = [{"author": author, "text": text} for author, text in texts]
    kept = ["One\nCons:\nnone", "Two\nCons:\nsome", "My motto", "Three\nCheers", "Posted\ntwice"]
    assert clean(tmp_path, rows)[0]["text"].to_list() == kept
    untouched = clean(tmp_path, rows, signature_repeats=None)[0]
    assert untouched["text"].to_list() == [text for _, text in texts[:-1]]
