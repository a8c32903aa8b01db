"""What `explore` counts: words, documents, samples, n-grams, and the columns of the metadata."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from idiolect.errors import IdiolectError
from idiolect.exploration.api import explore
from idiolect.exploration.collection import WORDLESS
from idiolect.exploration.documents import selection
from idiolect.exploration.features import frequencies_of
from idiolect.exploration.metadata import described_texts, in_ranges
from idiolect.exploration.rolling import windows
from idiolect.exploration.samples import sampled
from idiolect.exploration.settings import DEFAULTS
from idiolect.exploration.vocabulary import Numbered, commonest, words_of
from support.exploring import as_table, collected, prose, write_corpus

BEYOND_LIMIT = "beyond `max_documents`"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t--_ever_ say “ﬁne”, don't!", ["don't", "ever", "say", "fine", "don't"]),
        ("Ο ΛΌΓΟΣ, ο λο\u0301γος", ["ο", "λόγος", "ο", "λόγος"]),
        ("我们的 GPU。", ["我", "们", "的", "gpu"]),
        ("वह किताब है।", ["वह", "किताब", "है"]),
        ("ที่นี่", ["ที่", "นี่"]),
    ],
)
def test_words_in_any_script(text, words):
    assert words_of(text) == words


def test_counts_are_those_of_reading_each_text_whole():
    texts = [
        "Ann saw it--it's\u00a0so, Ann.",
        "",
        " ?! \n",
        "我们的的",
        "It is,it IS ",
        prose(0, 500),
    ]
    numbered = Numbered.of(texts)
    counts = numbered.counts(np.array([1, 0, 0, 2, 1, 0])).toarray()
    for row, members in enumerate([[1, 2, 5], [0, 4], [3]]):
        expected = Counter(word for member in members for word in words_of(texts[member]))
        assert +Counter(dict(zip(numbered.vocabulary, counts[row], strict=True))) == expected
    assert numbered.names == {"ann"}


def test_neither_a_long_book_nor_a_questioned_text_chooses_the_commonest_words():
    numbered = Numbered.of(["whale " * 60 + "the " * 40, "the the the of", "zebra the"])
    counts = numbered.counts(np.arange(3))
    columns, frequencies = commonest(counts, 2, 10)
    assert numbered.vocabulary[columns].tolist() == ["the", "whale", "of"]
    assert numbered.vocabulary[commonest(counts, 2, 2, ranking="total")[0]].tolist() == [
        "whale",
        "the",
    ]
    assert frequencies == pytest.approx(np.array([[0.4, 0.6, 0], [0.75, 0, 0.25], [0.5, 0, 0]]))


def test_the_windows_of_one_document_stay_together_even_when_texts_are_joined():
    rows = [("a", "one two", "x"), ("b", "b b", "x"), ("a", "three"), ("a", "four five", "x")]
    rows += [("a", "six"), ("a", "seven"), ("a", "eight")]
    apart = ["one two four five", "three", "six", "seven", "eight"]
    assert collected(rows).known == {"a": apart, "b": ["b b"]}
    assert collected(rows, sample_words=2).known["a"] == [apart[0], "three six", "seven eight"]
    assert collected(rows, sample_words=3).documents["words"].tolist() == [4, 4, 2]


def test_short_texts_are_joined_only_where_that_leaves_each_author_several_samples():
    rows = [(author, prose(f"{author}{n}", 10)) for n in range(205) for author in "ab"]
    many, few = collected(rows), collected(rows[:24])
    assert many.account["sample_words"] == 200
    assert many.documents["words"].tolist() == ([200] * 9 + [250]) * 2
    assert (few.account["sample_words"], len(few.documents)) == (0, 24)
    assert len(collected(rows, sample_words=0).documents) == 410


def test_a_selection_is_even_and_takes_fewer_authors_before_too_few_documents():
    authors = pd.Series([*"a" * 20, *"b" * 8, *"cc", "d"])
    assert selection(authors, 31).tolist() == [*range(31)]
    assert selection(authors, 12).tolist() == [2, 7, 12, 17, 21, 23, 25, 27, 28, 29, 30]
    assert "".join(authors[selection(authors, 6)]) == "aaabbb"
    assert "".join(authors[selection(authors, 6, first=["d", "c"])]) == "aaaccd"
    assert "".join(authors[selection(authors, 2)]) == "ab"


def test_every_text_is_used_or_counted():
    rows = [("a", prose(n, 120)) for n in range(9)] + [("b", prose(n, 120)) for n in (10, 11)]
    rows += [("c", "?!"), ("d", prose(12, 120)), ("e", f"{prose(13, 119)} own")]
    rows += [("e", f"{prose(13, 119)} twin")]
    asked = {"q": [f"Dear sir, {prose(12, 120)}"]}
    found = collected(rows, asked, most=10)
    assert found.account["texts_left_out"] == {BEYOND_LIMIT: 5, WORDLESS: 1}
    assert (found.account["texts"], found.account["texts_used"]) == (15, 9)
    assert "".join(found.documents["author"]) == "aaaabbdee"
    explored = explore(as_table(rows), asked, "delta", max_documents=10)
    assert explored.tables["documents"]["overlaps"].tolist() == [False] * 8 + [True]
    assert explored.summary["questioned"][0]["filed_under"] == ["d"]
    assert found.frequencies.sum(axis=1)[:8] == pytest.approx(1)


def test_authors_with_little_text_go_first_only_from_a_corpus_that_is_too_large():
    rows = [(author, prose(n, 120)) for n, author in enumerate("aaaaaabbbcc")]
    assert "".join(collected(rows, most=11).documents["author"]) == "aaaaaabbbcc"
    found = collected(rows, most=10)
    assert "".join(found.documents["author"]) == "aaaaaabbb"
    assert found.account["texts_left_out"] == {BEYOND_LIMIT: 2}


def test_texts_that_cannot_be_compared_get_a_message():
    rows = [("a", "one two"), ("b", "three four")]
    with pytest.raises(IdiolectError, match="q holds no word"):
        collected(rows, {"q": ["?!"]})
    with pytest.raises(IdiolectError, match=r"without a word \(2\)"):
        collected([("a", "?"), ("b", "!")])


@pytest.mark.parametrize(("words", "size", "count"), [(7, 7, 1), (2000, 500, 7), (10**5, 5000, 39)])
def test_windows_overlap_by_half_and_cover_the_text(words, size, count):
    found = windows(" ".join(map(str, range(1, words + 1))))
    assert (len(found), found[-1]["last_word"]) == (count, words)
    for number, window in enumerate(found):
        first = number * size // 2 + 1
        assert (window["first_word"], window["last_word"]) == (first, first + size - 1)
        assert window["text"].split() == [*map(str, range(first, first + size))]


def counted(texts, asked=None, **settings):
    """The samples, and each feature's relative frequencies in them."""
    collection = collected([*zip("abcd", texts, strict=False)], asked, sample_words=0)
    samples = sampled(collection, DEFAULTS | settings, 3000)
    table = frequencies_of(samples, collection.vocabulary, DEFAULTS | settings, 10**6)
    return samples, dict(zip(table.features, table.relative.T.tolist(), strict=True))


@pytest.mark.parametrize(("culling", "kept"), [(0, "wxyz"), (50, "wxy"), (51, "wx"), (100, "w")])
def test_culling_keeps_what_that_share_of_the_known_texts_has(culling, kept):
    texts = ["w x y z z z z", "w x y", "w x", "w"]
    _, found = counted(texts, {"q": ["z y v"]}, culling=culling)
    assert "".join(sorted(found)) == kept
    assert found["w"] == pytest.approx([1 / 7, 1 / 3, 1 / 2, 1, 0])


@pytest.mark.parametrize("unit", ["words", "characters"])
@pytest.mark.parametrize("length", [1, 2, 4])
def test_ngrams_are_those_of_a_plain_count(unit, length):
    texts = [prose(0, 300), "Ο λόγος, 𐐨 我们 it's it's it's it's it's", "a"]
    _, found = counted(texts, unit=unit, ngram=length)
    for row, words in enumerate(map(words_of, texts)):
        units, glue = (words, " ") if unit == "words" else ("_".join(words), "")
        grams = [glue.join(units[n : n + length]) for n in range(len(units) - length + 1)]
        expected = {gram: count / len(grams) for gram, count in Counter(grams).items()}
        assert {g: rates[row] for g, rates in found.items() if rates[row]} == pytest.approx(
            expected
        )


def test_consecutive_samples_are_equally_long_and_what_is_left_over_is_counted():
    texts = ["x " * 75 + "y " * 25 + "z " * 7, "y " * 20]
    samples, found = counted(texts, {"q.txt": ["x " * 103]}, sample_size=50)
    assert found == {"x": [1, 0.5, 0, 1, 1], "y": [0, 0.5, 1, 0, 0]}
    assert samples.points["label"].tolist() == [
        *("a_text 0 #1", "a_text 0 #2", "b_text 1 #1", "? q.txt #1", "? q.txt #2")
    ]
    assert samples.account == {
        "known": 3,
        "beyond_limit": 0,
        "texts_shorter_than_a_sample": 1,
        "words_left_over": 10,
    }


def test_random_samples_come_from_the_whole_text_without_replacement():
    texts = [" ".join(f"{letter}{n}" for n in range(100)) for letter in "ab"]
    samples, found = counted(texts, sample_size=50, random_samples=20)
    assert samples.points["document"].tolist() == [0] * 20 + [1] * 20
    assert len(found) == 200
    assert {rate for rates in found.values() for rate in rates} == {0, 1 / 50}


def test_too_many_samples_are_thinned_and_counted():
    collection = collected([("a", prose(0, 500)), ("b", prose(1, 150))])
    samples = sampled(collection, DEFAULTS | {"sample_size": 50}, 8)
    assert "".join(samples.points["author"]) == "aaaaabbb"
    assert samples.account["beyond_limit"] == 5


def test_a_column_follows_its_text_through_the_cleaning_of_a_table(tmp_path):
    rows = [
        ",no author,x,",
        "a,one,Whig,W",
        "a,one,repeated,",
        "a,,empty,",
        "b,two,Tory,",
        "b,three,,",
    ]
    write_corpus(tmp_path, {"t.csv": "\n".join(["user,body,The Party,work", *rows])})
    texts = described_texts(tmp_path / "t.csv", {}, "the party", None)
    assert texts[["text", "group", "work"]].to_numpy().tolist() == [
        ["one", "Whig", "W"],
        ["two", "Tory", None],
        ["three", None, None],
    ]


def test_any_column_of_a_folders_metadata_can_colour_or_name_the_works(tmp_path):
    files = {"a/1.txt": "one", "a/#2.txt": "two", "b/3.txt": "three"}
    write_corpus(tmp_path, files | {"m.csv": "file,sex,novel\n1,f,N\n#2.txt,f,N\n3,m,\n"})
    texts = described_texts(tmp_path, {}, "sex", "novel").sort_values("text")
    assert texts[["group", "work"]].to_numpy().tolist() == [["f", "N"], ["m", None], ["f", "N"]]
    with pytest.raises(
        IdiolectError, match=r"`colour_by` is 'sx'.*novel.*nearest valid one is 'sex'"
    ):
        described_texts(tmp_path, {}, "sx", "novel")


def test_many_numbers_become_ranges_and_a_few_stay():
    years = pd.Series([*map(str, range(1801, 1821)), None], dtype=object)
    ranges = [f"{start} to {start + 3}" for start in range(1801, 1821, 4) for _ in range(4)]
    assert in_ranges(years).tolist() == [*ranges, None]
    assert in_ranges(years[:10]).tolist() == years[:10].tolist()
