from collections import Counter
from itertools import combinations
from random import Random

import pytest

from idiolect.corpus.pairs import Text, sample_pairs, split_authors
from idiolect.errors import IdiolectError

SHARES = {"train": 0.4, "dev": 0.2, "test": 0.4}
SIX = {"per_author": 6, "per_training_author": None}


def sample(texts, settings=SIX, seed=0):
    split_of = split_authors((text.author for text in texts), SHARES, 0)
    table, counts = sample_pairs(texts, split_of, settings, seed)
    return table.to_pandas(), counts, split_of


def regular(authors, domains="xy", each=5):
    cells = [(f"a{number}", domain) for number in range(authors) for domain in domains * each]
    return [Text(id_, author, domain, id_) for id_, (author, domain) in enumerate(cells)]


def ragged(seed):
    random, texts = Random(seed), []
    for author in range(40):
        for _ in range(random.choice([1, 2, 3, 5, 30])):
            domain = random.choice(["big"] * 6 + ["small", "tiny", f"only {author}"])
            texts.append(Text(len(texts), f"a{author}", domain, random.randrange(4)))
    return texts


def test_splits_have_their_shares_and_follow_the_seed():
    authors = [f"a{number}" for number in range(100)]
    split_of = split_authors(authors, SHARES, 1)
    assert Counter(split_of.values()) == {"train": 40, "dev": 20, "test": 40}
    assert split_of == split_authors(reversed(authors), SHARES, 1)
    assert split_of != split_authors(authors, SHARES, 2)
    with pytest.raises(IdiolectError, match="dev split would hold 1 of 5 authors"):
        split_authors(authors[:5], SHARES, 1)


def test_each_author_gets_three_pairs_of_each_kind():
    pairs, *_ = sample(regular(20))
    cells = pairs.groupby(["author_a", "same_author", "same_domain"]).size()
    assert cells.tolist() == [3] * 80


def test_a_kind_that_runs_out_is_made_up_from_the_other():
    pairs, *_ = sample(regular(20, domains="uvwxyz", each=1))
    assert (len(pairs), pairs.same_domain.sum()) == (240, 0)


def test_training_authors_can_give_more_pairs():
    _, counts, _ = sample(regular(20), {"per_author": 2, "per_training_author": 9})
    assert [row["pairs"] / row["authors"] for row in counts] == [18, 4, 4]


@pytest.mark.parametrize("seed", range(15))
def test_pairs_from_a_ragged_corpus(seed):
    texts = ragged(seed)
    pairs, counts, split_of = sample(texts, seed=seed)
    assert len({frozenset(pair) for pair in zip(pairs.a, pairs.b, strict=True)}) == len(pairs)
    for pair in pairs.itertuples():
        a, b = texts[pair.a], texts[pair.b]
        assert (pair.author_a, pair.author_b) == (a.author, b.author)
        assert (pair.same_author, pair.same_domain) == (a.author == b.author, a.domain == b.domain)
        assert split_of[a.author] == split_of[b.author] == pair.split
        assert not (pair.same_author and a.context == b.context)
    assert (pairs.groupby(["author_a", "same_domain"]).same_author.mean() == 0.5).all()

    # Every same-author pair that could be had was either made or counted as dropped.
    possible = Counter(
        a.author
        for a, b in combinations(texts, 2)
        if a.author == b.author and a.context != b.context
    )
    dropped = sum(row["dropped_without_negative"] for row in counts)
    assert pairs.same_author.sum() + dropped == sum(min(6, count) for count in possible.values())


def test_a_pair_with_no_twin_of_its_kind_is_dropped_and_counted():
    texts = regular(20)
    loner = [Text(1000 + number, "loner", "private", number) for number in range(3)]
    pairs, counts, _ = sample(texts + loner)
    assert "loner" not in set(pairs.author_a)
    assert sum(row["dropped_without_negative"] for row in counts) == 3


def test_the_seed_alone_decides_the_pairs():
    texts = ragged(0)
    assert sample(texts)[0].equals(sample(texts[::-1])[0])
    assert not sample(texts)[0].equals(sample(texts, seed=1)[0])


def test_a_corpus_of_one_thread_is_refused():
    with pytest.raises(IdiolectError, match="different threads"):
        sample([text._replace(context="one") for text in regular(20)])
