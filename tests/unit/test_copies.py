"""Repeats, drafts and shared passages, against hand-worked cases and a plain search."""

from random import Random

import pytest

from idiolect.corpus.words import first_words, in_pieces
from idiolect.forensic.copies import Copies, apart, distinct


def words(start, end):
    return " ".join(f"w{number}" for number in range(start, end))


def test_a_copy_is_found_whole_or_in_part_and_a_shared_phrase_is_none():
    texts = [words(0, 100), words(0, 500), words(20, 50), words(88, 200), "w1 w2"]
    asked = words(0, 100).upper().replace(" ", ",\n")
    assert Copies(texts).relatives(asked) == ({0, 1}, {0, 2})


def test_passages_go_as_a_plain_search_finds_them():
    random = Random(0)
    for _ in range(50):
        start, length = random.randrange(150), random.randrange(5, 20)
        asked = f"{words(1000, 1040)} {words(start, start + length)} {words(2000, 2040)}"
        expected = f"{words(1000, 1040)} {words(2000, 2040)}" if length >= 10 else asked
        assert Copies([words(0, 200)]).stripped(asked) == expected


def test_a_signature_stays_once_and_what_two_writers_share_is_neithers():
    signature, quoted = words(900, 915), words(800, 820)
    texts = [f"{words(0, 50)} {signature}", f"{words(50, 99)} {signature} {quoted}"]
    texts.append(f"{quoted} {words(100, 150)}")
    assert Copies(texts).without_repeats([0, 0, 1]) == [texts[0], words(50, 99), words(100, 150)]


def test_a_draft_goes_though_it_shares_no_passage():
    draft = " ".join("x" if n % 8 == 0 else f"w{n}" for n in range(101))
    assert distinct([draft, words(0, 100), words(200, 210)]) == [words(0, 100), words(200, 210)]


A, B, C = words(0, 60), words(100, 160), words(200, 260)


@pytest.mark.parametrize(
    ("a", "b", "kept"),
    [
        ([A, B], [B], ([A], [B])),
        ([A, B], [B, C], ([A], [C])),
        ([A, f"{A} {B} {C}"], [B], ([A], [B])),
        ([A], [f"{B} {first_words(A, 12)}"], ([words(12, 60)], [B])),
        ([A], [A], ([], [])),
        ([A], [f"{B} {A} {C}"], ([], [])),
        (["no", A], ["no", B], ([A], [B])),
    ],
)
def test_two_sides_share_nothing_in_either_order(a, b, kept):
    assert (apart(a, b), apart(b, a)[::-1]) == (kept, kept)


def test_words_are_cut_as_they_are_counted():
    assert [first_words(" a b\n c ", n) for n in (1, 2, 3, 4)] == [
        " a",
        " a b",
        " a b\n c",
        " a b\n c ",
    ]
    assert (first_words("", 1), first_words("a b", 2)) == ("", "a b")
    assert [len(piece.split()) for piece in in_pieces(words(0, 124), 50)] == [50, 74]
    assert [len(piece.split()) for piece in in_pieces(words(0, 126), 50)] == [50, 50, 26]
