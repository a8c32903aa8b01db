from math import comb
from random import Random

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from idiolect.corpus.prices import read_prices
from idiolect.corpus.simulated import CATEGORIES, reviews, simulate_reviews, wealth_of
from idiolect.corpus.word_list import read_function_words
from idiolect.errors import Unsupported
from idiolect.experiments.probes.controls import without_content
from idiolect.experiments.probes.groups import (
    build_groups,
    by_attribute,
    by_ses,
    extremes,
    price_deciles,
    spread_sample,
)
from idiolect.experiments.probes.readability import MEASURES, compare_groups, holm, readability_rows
from idiolect.experiments.probes.trials import (
    Context,
    Outcome,
    draw_trial,
    macro_f1,
    mean_f1,
    probe_rows,
)
from idiolect.methods.base import Hardware
from idiolect.workflow.pipeline import train_model
from support.project import ROOT, TINY, defaults

PROBED, PROBES = defaults("probed"), defaults("probes")
FUNCTION_WORDS = read_function_words(ROOT / "config/function_words.txt")[:50]
SIAMESE = defaults("recipes")["siamese"] | TINY


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Makes the groups of 200 simulated reviewers, whose wealth shows in prices and in words."""
    folder, random = tmp_path_factory.mktemp("planted"), Random(0)
    texts = pd.concat(
        pd.DataFrame(reviews(topic, 200, random)).assign(domain=domain)
        for topic, domain in enumerate(CATEGORIES)
    ).rename(columns={"reviewerID": "author", "asin": "item", "reviewText": "text"})
    texts.to_parquet(folder / "corpus", index=False)
    texts[["author"]].drop_duplicates().assign(split="test").to_parquet(folder / "splits")
    simulate_reviews(folder / "source.zip", 1)
    read_prices([folder / "source.zip"], folder / "prices", folder / "counts", "amazon")

    def make(attribute, side=("prices",), **settings):
        files = [folder / "corpus", folder / "splits", [folder / name for name in side]]
        return folder / attribute, build_groups(
            *files, folder / attribute, attribute, PROBED | settings, 0
        )

    return make


def test_deciles_are_within_a_domain_and_shared_by_ties():
    prices = pd.DataFrame(
        {"domain": ["a"] * 20 + ["b"] * 4, "price": [*range(20), 900, 900, 900, 1]}
    )
    assert price_deciles(prices).tolist() == [*np.repeat(range(1, 11), 2), 8, 8, 8, 3]


def test_ses_by_hand():
    prices = pd.DataFrame({"item": list("pqrst"), "domain": "d", "price": [1, 2, 3, 4, 5000]})
    texts = pd.DataFrame({"author": list("aabbccd"), "item": list("pqptssx"), "domain": "d"})
    # Mean deciles are 3, 6 and 8; by mean price b would be highest. d reviewed nothing priced.
    assert by_ses(texts, prices, PROBED).dropna().to_dict() == {
        0: "low",
        1: "low",
        4: "high",
        5: "high",
    }


def test_the_extremes_take_all_who_tie():
    groups = extremes(pd.Series([1, 1, 1, 2, 3, 4, 5, 6, 7, 8]), 0.2)
    assert groups.to_dict() == {0: "low", 1: "low", 2: "low", 8: "high", 9: "high"}
    with pytest.raises(Unsupported, match="overlap at 1"):
        extremes(pd.Series([1] * 9 + [2]), 0.2)


def test_an_attribute_is_a_class_or_a_number_and_never_two_values():
    texts = pd.DataFrame({"author": list("abcd")})
    parties = pd.DataFrame({"author": list("abbc"), "value": list("DDRR")})
    assert by_attribute(texts, parties, PROBED).dropna().to_dict() == {0: "D", 2: "R"}
    ages = pd.DataFrame({"author": list("abcde"), "value": ["9", "30", "100", "?", "200"]})
    assert by_attribute(texts, ages, PROBED).dropna().to_dict() == {0: "low", 2: "high"}


def test_a_sample_is_spread_over_authors():
    texts = pd.DataFrame({"author": ["a"] * 50 + ["b"] * 3 + ["c"]})
    assert spread_sample(texts, 9, 0).author.value_counts().to_dict() == {"a": 5, "b": 3, "c": 1}


def test_the_ses_groups_are_the_planted_ones_and_every_text_is_counted(planted):
    path, tables = planted("ses", max_texts=100)
    texts = pd.read_parquet(path)
    wealth = texts.author.map(wealth_of).groupby(texts.label)
    assert wealth.mean()["low"] < 0.2
    assert wealth.mean()["high"] > 0.8
    counts = pd.DataFrame(tables["groups"]).drop(columns="group").sum()
    assert counts.to_dict() == {"authors": 200, "texts": 3000, "texts_used": 100}


def test_groups_that_cannot_be_formed_say_why_in_every_table(planted):
    path, tables = planted("ses", side=())
    rows = [
        *tables["groups"],
        *readability_rows(path),
        *probe_rows(path, "frozen", Context(PROBES, Hardware(), []), 0),
    ]
    assert [row["note"] for row in rows] == ["not run: the corpus has no prices"] * 4
    assert all(set(row) <= {"classifier", "note"} for row in rows)


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_readability_tests_authors_however_much_they_write():
    scores = pd.DataFrame(
        {"author": list("abcdef"), "label": list("xxxyyy"), "m": [1, 2, 3, 4, 5, 9]}
    )
    (row,) = compare_groups(pd.concat([scores] * 50), ["x", "y"])
    assert (row["median_a"], row["median_b"], row["authors"]) == (2, 5, 6)
    assert row["p"] == pytest.approx(2 / comb(6, 3))


def test_readability_by_hand_and_on_the_planted_groups(planted):
    grade = MEASURES["Flesch-Kincaid"]("The cat sat on the mat.")
    assert grade == pytest.approx(0.39 * 6 + 11.8 - 15.59, abs=0.06)
    rows = {row["measure"]: row for row in readability_rows(planted("ses")[0])}
    assert len(rows) == 6
    assert rows["ARI"]["group_b"] == "high"
    assert rows["ARI"]["median_b"] > rows["ARI"]["median_a"]
    assert rows["ARI"]["p_holm"] < 0.001


@pytest.mark.parametrize("seed", range(5))
def test_only_the_split_by_text_shares_authors(seed):
    texts = pd.DataFrame({"author": np.arange(80) // 5, "label": np.arange(80) // 40})
    for condition in ("by author", "shuffled", "by text"):
        trial, truth = draw_trial(texts, condition, 0.25, seed, seed)
        assert sorted([*trial.train, *trial.test]) == list(range(80))
        assert np.bincount(truth).tolist() == [10, 10]
        shared = set(texts.author[trial.train]) & set(texts.author[trial.test])
        assert bool(shared) == (condition == "by text")
        assert (trial.labels.tolist() == texts.label[trial.train].tolist()) == (
            condition != "shuffled"
        )


def test_consecutive_splits_test_each_author_once_and_then_divide_them_anew():
    texts = pd.DataFrame({"author": np.arange(80) // 2, "label": np.arange(80) // 40})
    tested = [draw_trial(texts, "by author", 0.25, 0, number)[0].test for number in range(8)]
    assert sorted(np.concatenate(tested[:4])) == sorted(np.concatenate(tested[4:])) == [*range(80)]
    assert len({tuple(rows) for rows in tested}) == 8


@pytest.mark.parametrize("seed", range(5))
def test_with_items_apart_only_texts_on_shared_items_are_left_out(seed):
    random = np.random.default_rng(seed)
    texts = pd.DataFrame({"author": np.arange(200) // 2, "label": np.arange(200) // 100})
    texts["item"] = [str(item) if item else None for item in random.integers(90, size=200)]
    whole, apart = (
        draw_trial(texts, condition, 0.25, seed)[0]
        for condition in ("by author", "by author and item")
    )

    def items(rows):
        return set(texts["item"][rows].dropna())

    assert not items(apart.train) & items(apart.test)
    assert set(apart.train) < set(whole.train)
    assert set(apart.test) < set(whole.test)
    left_out = texts["item"].drop([*apart.train, *apart.test])
    assert set(left_out) == items(whole.train) & items(whole.test)


def test_texts_without_their_content_words_by_hand():
    texts, known = ["We’ve had  5 nights at THE Ritz, and it’s dear!"], "we've at the and had"
    assert without_content(texts, "masked", known.split()) == ["We’ve had  _ _ at THE _, and _ _!"]
    assert without_content(texts, "function", known.split()) == ["we’ve had at the and"]
    with pytest.raises(Unsupported, match="set `function_words` for their language"):
        without_content(["Το ξενοδοχείο ήταν ωραίο at last"], "masked", known.split())


def reviewers(path, telling):
    """The dear hotels' guests show in what they name (`topic`), in the hotel's own turn of phrase
    that its guests repeat (`item`), or in their own function words (`style`)."""
    random, rows = Random(0), []
    for author in range(120):
        for hotel in random.sample(range(author % 2, 40, 2), 3):
            words = random.choices([*FUNCTION_WORDS[40:50], "room", "view", "staff"], k=40)
            words += {
                "topic": [("hostel", "spa")[author % 2]] * 4,
                "item": [FUNCTION_WORDS[hotel]] * 20,
                "style": [("very", "quite")[author % 2]] * 4,
            }[telling]
            rows.append((author, author % 2, str(hotel), " ".join(words)))
    pd.DataFrame(rows, columns=["author", "label", "item", "text"]).to_parquet(path)
    return path


@pytest.mark.parametrize(
    ("telling", "masked", "items_apart"),
    [("topic", False, False), ("item", True, False), ("style", True, True)],
)
def test_only_style_survives_both_controls(tmp_path, telling, masked, items_apart):
    context = Context(PROBES, Hardware(), [], None, [*FUNCTION_WORDS, "very", "quite"])
    f1 = f1_of(reviewers(tmp_path / "groups", telling), "lexical", context)
    assert f1["tfidf", "by author"] > 0.8
    for control in ("tfidf-masked", "tfidf-function"):
        assert (f1[control, "by author"] > 0.7) == masked
        assert (f1[control, "by author and item"] > 0.7) == items_apart


@pytest.mark.parametrize("splits", [3, 8])
def test_a_probes_interval_covers_its_true_score_and_that_of_other_splits(splits, monkeypatch):
    """A nearest-mean classifier on simulated vectors, whose true score many new authors give."""
    monkeypatch.setattr("idiolect.experiments.probes.trials.SAMPLES", 200)
    texts = pd.DataFrame({"author": np.arange(360) // 3, "label": np.arange(360) // 3 % 2})
    random = np.random.default_rng(0)

    def vectors(texts):
        own = random.normal(0, 0.7, (len(texts) // 3, 30)).repeat(3, axis=0)
        return (
            own + random.normal(0, 0.7, own.shape) + 0.22 * (texts.label.to_numpy()[:, None] - 0.5)
        )

    def predicted(train, labels, test):
        low, high = (train[labels == label].mean(axis=0) for label in (0, 1))
        return ((test - (low + high) / 2) @ (high - low) > 0).astype(int)

    def measured(x, seed):
        trials = [draw_trial(texts, "by author", 0.25, seed, number) for number in range(splits)]
        outcomes = [
            Outcome(t.test // 3, truth, predicted(x[t.train], t.labels, x[t.test]))
            for t, truth in trials
        ]
        return mean_f1(outcomes, 120, seed)

    known, labels = texts[:270], texts.label.to_numpy()
    truth = np.mean(
        [predicted(vectors(known), labels[:270], vectors(texts)) == labels for _ in range(400)]
    )
    runs = [
        [measured(x, seed) for seed in (n, n + 99)] for n in range(1, 41) for x in [vectors(texts)]
    ]
    assert np.mean([run["f1_low"] < truth < run["f1_high"] for run, _ in runs]) >= 0.9
    assert np.mean([run["f1_low"] < other["f1"] < run["f1_high"] for run, other in runs]) >= 0.95
    assert np.mean([run["f1_high"] - run["f1_low"] for run, _ in runs]) < {3: 0.3, 8: 0.16}[splits]


def test_macro_f1_is_scikit_learns_and_its_interval_counts_authors():
    random = np.random.default_rng(0)
    outcome, weights = Outcome(np.arange(40), *random.choice([0, 2, 3], (2, 40))), random.random(40)
    expected = f1_score(*outcome[1:], average="macro", sample_weight=weights)
    assert macro_f1(outcome, weights) == pytest.approx(expected)
    once, repeated = (
        mean_f1(trials, 40, 0) for trials in ([outcome], [Outcome(*np.tile(outcome, 9))] * 2)
    )
    assert once["f1_low"] < once["f1"] < once["f1_high"]
    assert repeated.pop("f1_resamples") == once.pop("f1_resamples")
    assert repeated == pytest.approx(once)


def test_a_classifier_that_learnt_nothing_is_marked(planted, encoder_folder):
    context = Context(PROBES | {"seeds": 1, "epochs": 1}, Hardware(), [encoder_folder], SIAMESE)
    row = probe_rows(planted("ses", max_texts=80)[0], "finetuned", context, 0)[0]
    assert row["note"] == "shrunken: 1 of 2 layers; a trial predicted one group throughout"


@pytest.mark.parametrize("family", ["lexical", "stylometric", "finetuned"])
@pytest.mark.parametrize(("words", "found"), [(20, False), (31, True)])
def test_every_classifier_reads_the_same_words(
    tmp_path, encoder_folder, family, words, found, hardware
):
    """Only the words after the twentieth, which lie past `max_tokens`, tell the groups apart."""
    texts = ["the " * 20 + ("plot ", "cable! ")[number % 2] * 11 for number in range(48)]
    groups = pd.DataFrame({"author": range(48), "label": [0, 1] * 24, "text": texts})
    groups.to_parquet(path := tmp_path / "groups.parquet")
    settings = PROBES | {"seeds": 1, "words": words, "epochs": 12, "learning_rate": 3e-3}
    encoder = SIAMESE | {"max_tokens": 8}
    f1 = f1_of(path, family, Context(settings, hardware, [encoder_folder], encoder))
    best = f1.drop("random", errors="ignore").xs("by author", level="split").max()
    assert best == pytest.approx(1 if found else 1 / 3)


def f1_of(path, family, context):
    return pd.DataFrame(probe_rows(path, family, context, 0)).set_index(["classifier", "split"]).f1


def test_planted_ses_is_found_but_not_by_guessing_or_with_shuffled_prices(planted):
    f1 = f1_of(planted("ses")[0], "lexical", Context(PROBES | {"seeds": 6}, Hardware(), []))
    assert f1["tfidf", "by author"] > 0.85
    assert f1["tfidf", "shuffled"] == pytest.approx(0.5, abs=0.12)
    assert f1["random", "by author"] == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("family", ["stylometric", "finetuned", "frozen"])
def test_each_classifier_finds_the_planted_domain(planted, task, family):
    if family == "frozen":
        train_model(task, "siamese", SIAMESE | {"epochs": 1, "learning_rate": 1e-6})
    settings = PROBES | {"seeds": 1, "learning_rate": 3e-3, "batch_texts": 16, "epochs": 5}
    folder = [task.output] if family == "frozen" else task.pretrained
    path, _ = planted("domain", max_texts=80 if family == "stylometric" else 300)
    f1 = f1_of(path, family, Context(settings, Hardware(), folder, SIAMESE))
    assert f1.xs("by author", level="split").min() > 0.65
    assert f1.xs("shuffled", level="split").max() < 0.55
