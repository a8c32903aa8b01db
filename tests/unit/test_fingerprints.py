"""Which texts make a fingerprint, and the methods that make it."""

from random import Random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

from idiolect.errors import IdiolectError, Unsupported
from idiolect.experiments.split_half import Trial, halves_of, partner_ranks
from idiolect.fingerprints.documents import embed_writing
from idiolect.fingerprints.fitted import factorise
from idiolect.fingerprints.methods import given_method
from idiolect.fingerprints.selection import find_names, without_names
from idiolect.fingerprints.terms import count_terms, paper_tokens, words, words_as_typed
from idiolect.fingerprints.vectors import read_fingerprints, read_note
from idiolect.methods.base import Hardware
from idiolect.methods.models import load_model
from idiolect.workflow.pipeline import train_model
from support.project import TINY, defaults
from support.writing import collect, fingerprinted, method, planned_method, simulated

METHODS = ["pv-dm", "pv-dbow", "glove", "tfidf"]


def top_1(writing, how):
    return np.mean(partner_ranks(how(halves_of(Trial(len(writing.authors), None), writing))) == 1)


def test_mentions_and_the_copies_they_hid_are_dropped_and_counted(tmp_path):
    texts = ["@ann @bob Thanks!", "@eve thanks!", "@joe", "write to me@here.org, .@Ζωή too"]
    writing, funnel = collect(tmp_path, [("x", text) for text in texts] + [("y", "alone")])
    assert sorted(pd.read_parquet(writing.texts).text) == ["Thanks!", "write to me@here.org, .too"]
    assert [(row["texts"], row["authors"]) for row in funnel] == [
        *[(5, 2), (4, 2), (3, 2), (2, 1), (2, 1)]
    ]


@pytest.mark.parametrize(
    ("held_out", "first", "everyone"),
    [("test", {"a2", "a3"}, 4), ("dev", {"a1"}, 2)],
)
def test_held_out_authors_come_first(tmp_path, held_out, first, everyone):
    splits = {"a0": "train", "a1": "dev", "a2": "test"}
    writing, _ = collect(tmp_path, simulated(4, 2), splits, held_out=held_out)
    assert set(writing.authors.author[: writing.held_out]) == first
    assert len(writing.authors) == everyone


def test_an_authors_texts_do_not_lie_together(tmp_path):
    writing, _ = collect(tmp_path, simulated(20, 10))
    assert (writing.index.author.diff() == 0).mean() < 0.15


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The day I met Jen Smith, the end. jen left", "The day I met, the end. left"),
        ("so long\nKostas", "so long\n"),
        ("Ο Νίκος είπε ναι. Ναι, ο ΝΊΚΟΣ.", "Ο είπε ναι. Ναι, ο."),
        ("see blog.example.com/me or me@x.org #tag  now", "see or  now"),
    ],
)
def test_names_and_addresses_are_removed(text, expected):
    texts = pl.Series("text", [text])
    nameless = without_names(pl.col("text"), find_names([texts]))
    assert texts.to_frame().select(nameless).item() == expected


@pytest.mark.parametrize(
    ("split", "expected"),
    [
        (paper_tokens, ["it's", "οδός!!", "我", "们", "हिन्दी"]),
        (words, ["it's", "οδός", "我", "们", "हिन्दी"]),
        (words_as_typed, ["It's", "  ", "ΟΔΌΣ", "!!", "我", "们", "हिन्दी"]),
    ],
)
def test_terms_in_several_scripts(split, expected):
    assert split(pa.array(["It's  ΟΔΌΣ!! 我们 हिन्दी"])).to_list() == [expected]


def test_counts_and_tfidf_by_hand(tmp_path, monkeypatch):
    monkeypatch.setattr("idiolect.fingerprints.documents.TEXTS_PER_BATCH", 3)
    texts = {"p": ["a a b", "a own"], "q": ["a", "b!"], "r": ["a", "?"], "s": ["!", "?"]}
    writing, _ = collect(tmp_path, [(name, text) for name in texts for text in texts[name]])
    counts, terms = count_terms(writing.whole(), words)
    table = pd.DataFrame(counts.toarray(), writing.authors.author, terms).sort_index()
    assert table.to_dict("list") == {"a": [3, 1, 1, 0], "b": [1, 1, 0, 0]}
    weights = np.array([(1 + np.log(3)) * np.log(5 / 3), np.log(5 / 2)])
    found = method("tfidf")(writing.whole()).terms[[list(writing.authors.author).index("p")]]
    assert sorted(found.data) == pytest.approx(sorted(weights / np.linalg.norm(weights)))


def test_glove_reaches_a_minimum_of_its_weighted_squares():
    counts = np.random.default_rng(0).geometric(0.15, (20, 30)) // 3
    rows, columns = factorise(sparse.csr_array(counts, dtype=np.float32), 2, 5000, 0)
    weights = np.where(counts, np.minimum(1, counts / 10) ** 0.75, 0.05)
    errors = weights * (rows @ columns.T - np.log1p(counts))
    assert np.abs(errors @ columns[:, :-1]).max() < 0.01 < np.abs(errors).max()
    assert np.abs(errors.T @ rows[:, [0, 1, 3]]).max() < 0.01


@pytest.mark.parametrize("name", METHODS)
def test_planted_greek_authors_are_found_and_shuffled_ones_are_not(tmp_path, name):
    random, letters = Random(0), "αβγδεζηθικλμνξοπ"
    vocabulary = [a + b for a in letters for b in letters]
    likes = [random.sample(vocabulary, 40) for _ in range(20)]
    authors = [author for author in range(20) for _ in range(10)]
    texts = [" ".join(random.choices(likes[author], k=40)) for author in authors]
    writing, _ = collect(tmp_path, zip(map(str, authors), texts, strict=True))
    assert top_1(writing, method(name, epochs=20)) >= 0.9
    random.shuffle(authors)
    writing, _ = collect(tmp_path, zip(map(str, authors), texts, strict=True))
    assert top_1(writing, method(name, epochs=20)) <= 0.2


@pytest.mark.parametrize("name", METHODS)
def test_words_after_the_ten_thousandth_count(tmp_path, name):
    """Each text opens with 12,000 words that tell nothing of its author."""
    random = Random(0)

    def text(author):
        common = [f"w{random.randrange(3000)}" for _ in range(12_000)]
        return " ".join(common + [f"{author}x{random.randrange(100)}" for _ in range(4000)])

    writing, _ = collect(tmp_path, [(f"a{n}", text(n)) for n in range(6) for _ in range(2)])
    assert top_1(writing, method(name, epochs=5)) == 1


@pytest.mark.parametrize("name", ["pv-dm", "glove"])
def test_a_seed_fixes_the_fingerprints(tmp_path, name):
    whole = collect(tmp_path, simulated(6, 4))[0].whole()
    first, again, other = (method(name, seed)(whole).vectors for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("name", METHODS)
def test_texts_with_no_word_in_common_give_a_reason(tmp_path, name):
    collect(tmp_path, [(f"a{n // 2}", f"word{n}") for n in range(8)])
    prints = fingerprinted(tmp_path, name)
    with pytest.raises(Unsupported, match="word"):
        read_fingerprints(prints)


def test_an_encoders_mean_covers_whole_texts_and_is_stored_with_its_label(task, tmp_path):
    train_model(task, "untrained", defaults("recipes")["siamese"] | TINY | {"max_tokens": 16})
    rows = simulated(5, 3)
    writing, _ = collect(tmp_path, rows, reported_authors=4)
    embed_writing(task.output, writing.texts, tmp_path / "vectors.parquet", Hardware())
    encoder = [task.output, tmp_path / "vectors.parquet"]
    mean = given_method(planned_method("mean"), encoder)

    model, expected = load_model(task.output, Hardware()), 0
    for author, text, _ in rows:
        if author == writing.authors.author[0]:
            ids = model.tokenizer(text, add_special_tokens=False)["input_ids"]
            count = -(-len(ids) // 16)
            cuts = [len(ids) * number // count for number in range(count + 1)]
            tokens = model.tokenise([text], None)
            tokens.starts, tokens.lengths = np.array(cuts[:-1]), np.diff(cuts)
            assert count > 3
            expected += model.embed_tokens(tokens).sum(axis=0)
    assert mean(writing.whole()).vectors[0] == pytest.approx(
        expected / np.linalg.norm(expected), abs=1e-3
    )
    assert len(mean(halves_of(Trial(4, None, names="removed"), writing))) == 8

    fused, path = (
        given_method(planned_method("fused"), encoder),
        fingerprinted(tmp_path, "fused", encoder),
    )
    made, stored = fused(writing.whole()), read_fingerprints(path)
    assert np.array_equal(made.vectors, stored.vectors)
    assert np.array_equal(made.terms.toarray(), stored.terms.toarray())
    assert read_note(path) == "encoder: model; shrunken: 1 of 2 layers"
    pq.write_table(pq.read_table(path).replace_schema_metadata({"format_version": "2"}), path)
    with pytest.raises(IdiolectError, match="needs a newer idiolect"):
        read_fingerprints(path)
