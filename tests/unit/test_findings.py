"""The report's opening sentences, its paired comparisons, and how groups differ."""

from random import Random

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind
from sklearn.metrics import roc_auc_score

from idiolect.evaluation.metrics import measure
from idiolect.experiments import population
from idiolect.experiments.probes.differences import author_rates, effects, largest_effects
from idiolect.experiments.probes.groups import labels_of
from idiolect.methods.base import METHODS
from idiolect.report.claims import Estimate
from idiolect.report.contents import condensed
from idiolect.report.findings import Bar, Chart
from idiolect.report.glossary import RECIPES, describe_fingerprint, describe_model
from idiolect.report.typesetting import Presentation
from support.exhibits import FINDINGS
from support.project import defaults, planned


def estimate(scored, seed=0):
    row = measure(scored, 0, 200, seed)
    cells = {name: cell if "resamples" in name else str(cell) for name, cell in row.items()}
    return Estimate.of(cells | {"note": ""}, "auc")


@pytest.fixture
def scored():
    random, authors = np.random.default_rng(0), np.repeat(np.arange(30), 8)
    same = np.arange(240) % 2 == 0
    others = np.where(same, authors, (authors + random.integers(1, 30, 240)) % 30)
    columns = {"author_a": authors, "author_b": others, "same_author": same}
    return pd.DataFrame(columns | {"score": random.normal(same * random.normal(1, 1, 30)[authors])})


def test_a_paired_difference_is_that_of_each_resample(scored):
    better = scored.assign(score=scored.score + 0.2 * scored.same_author)
    random, gaps = np.random.default_rng(0), []
    for _ in range(200):
        drawn = np.bincount(random.integers(30, size=30), minlength=30)
        weights = drawn[scored.author_a] * np.where(scored.same_author, 1, drawn[scored.author_b])
        a, b = (
            roc_auc_score(t.same_author, t.score, sample_weight=weights) for t in (better, scored)
        )
        gaps.append(a - b)
    paired = estimate(better) - estimate(scored)
    assert [paired.low, paired.high] == pytest.approx(np.quantile(gaps, [0.025, 0.975]), abs=1e-5)
    assert paired.low > 0


def test_rows_that_met_other_resamples_are_not_paired(scored):
    assert (estimate(scored) - estimate(scored)).high == 0
    for other in (
        estimate(scored, seed=1),
        estimate(scored.query("author_a > 0 and author_b > 0")),
    ):
        assert (estimate(scored) - other).high > 0.05


def test_a_published_figure_goes_through_a_rules_arithmetic():
    row = {
        "note": "",
        "auc": "0.7",
        "auc_low": "0.6",
        "auc_high": "0.8",
        "published_auc": "near 0.9",
    }
    whole = Estimate.of(row, "auc")
    assert (whole - whole.scaled(0.5, 0.25)).published == pytest.approx(0.2)
    assert (whole - Estimate(0, 0, 0)).published is None


def test_an_axis_holds_the_intervals_the_published_figure_and_chance():
    chart = Chart("", [Bar("", Estimate(0.7, 0.6, 0.8, published=1))], line=0.5)
    assert [chart.place(value) for value in (0.5, 0.75, 1, np.inf)] == [4.5, 50, 95.5, 100]
    assert chart.ticks == pytest.approx([0.6, 0.8, 1])


def sentences(table, column, rows, **shared):
    records = [
        {"model": "m", "note": "", **shared, **labels, column: str(value)}
        | {f"{column}_low": str(value - 0.03), f"{column}_high": str(value + 0.03)}
        for labels, value in rows
    ]
    summary = next(summary for summary in FINDINGS if summary.table == table)
    return " ".join(finding.sentence for finding in summary.findings(records))


@pytest.mark.parametrize(
    ("auc", "said"),
    [(0.8, "is “b”. It scores"), (0.8, "80% of the time"), (0.52, "No model tells")],
)
def test_the_best_model_is_no_control_and_has_to_beat_guessing(auc, said):
    rows = [({"model": name}, value) for name, value in {"a": 0.5, "b": auc, "topic": 0.9}.items()]
    assert said in sentences("verification", "auc", rows, test_authors="40")


@pytest.mark.parametrize(
    ("function", "said"), [(0.8, "Function"), (0.6, "Content"), (0.72, "Neither")]
)
def test_a_kind_of_word_tells_more_only_beyond_the_interval(function, said):
    rows = {"all": 0.85, "function": function, "content": 0.7}
    assert sentences(
        "word_classes", "auc", [({"words": k}, v) for k, v in rows.items()]
    ).startswith(said)


@pytest.mark.parametrize(
    ("after", "said"),
    [
        (0.6, "Its AUC falls from 0.75 to 0.60."),
        (0.9, "Its AUC rises from 0.75 to 0.90."),
        (0.751, "Its AUC stays at 0.75."),
        (0.72, "too few test authors to be sure that the change is real."),
        (0.78, "too few test authors to be sure that the change is real."),
    ],
)
def test_a_change_in_auc_says_when_it_is_uncertain(after, said):
    rows = [({"removed": "nothing"}, 0.75), ({"removed": "wrapping"}, after)]
    assert sentences("layout", "auc", rows).endswith(said)


def test_a_mark_is_shown_or_has_its_everyday_name():
    rows = [({"uses_more": mark}, 1) for mark in "@,"]
    said = sentences("group_differences", "effect", rows, attribute="age", group="old", kind="mark")
    assert said.endswith("the group “old” uses more of the mark “@” and commas.")


def test_every_built_in_model_and_fingerprint_has_a_description():
    assert set(RECIPES) == set(METHODS.built_in())
    plan = planned({"study": "paper"}).corpora["blogs"].plan
    assert all(map(describe_fingerprint, population._methods(plan)))
    assert "transformer bert-base," in describe_model("siamese", {"encoder": "google/bert-base"})
    assert "mine" in describe_model("mine", {})


def test_the_page_leaves_out_rows_and_columns_that_say_nothing():
    rows = [("read", 9, 0, ""), ("bots", 9, 0, ""), ("short", 7, 2, ""), ("joined", 3, 0, "")]
    table = pd.DataFrame(
        [*rows, ("x", "", "", "not run: why")], columns=["step", "texts", "lost", "note"]
    )
    table = table.assign(corpus="posts", epochs=0).astype(str)
    layout = condensed(table, Presentation("Funnel.", counts=["lost"]))
    assert layout.rows == [["read", "9", "0"], ["short", "7", "2"], ["joined", "3", "0"]]
    assert layout.caption == "Funnel. Corpus: posts."
    assert condensed(table[-1:], Presentation("")) is None
    audit = pd.DataFrame({"check": ["a", "b"], "found": ["0", "3"], "note": ""})
    assert condensed(audit, Presentation("", counts=["found"])).rows == [["b", "3"]]


def test_rates_by_hand():
    rates = author_rates(["Don’t go... it is SOOO far, Al!"] * 5 + ["Rare"])[0].iloc[0] * 7 / 1000
    assert rates[("word", "don't")] == pytest.approx(1)
    assert rates[("mark", ".")] == pytest.approx(3)
    assert ("word", "rare") not in rates
    habits = {name: round(rate) for (kind, name), rate in rates.items() if kind == "habit"}
    assert habits == {
        "capitalised words": 2,
        "words in capitals": 1,
        "apostrophes within words": 1,
        "stretched letters, as in sooo": 1,
        "ellipses": 1,
        "sentence ends": 2,
        "sentences that start in lower case": 1,
    }


def test_an_effect_over_its_error_is_welchs_t():
    rates, members = np.random.default_rng(0).exponential(size=(30, 4)), np.arange(30) < 12
    effect, error = effects(rates, np.full(30, 1e9), members)
    welch = ttest_ind(rates[members], rates[~members], equal_var=False).statistic
    assert effect / error == pytest.approx(welch)
    assert effects(np.array([[1.0], [3], [5], [7]]), np.full(4, 1e9), np.array([0, 0, 1, 1]) > 0)[
        0
    ] == pytest.approx(8**0.5)


def clear_differences(seed, planted):
    """One group writes ten times as much, which must not count as a difference."""
    random, words = Random(seed), [f"w{a}{b}" for a in "abcdefghij" for b in "abcdefghij"]
    labels = pd.Series(["x", "y"] * 30)
    written = [
        " ".join(
            random.choices(words + planted * 8 * (group == "y"), k=300 if group == "y" else 3000)
        )
        for group in labels
    ]
    rows = largest_effects(*author_rates(written), labels)
    return [(row["group"], row["uses_more"]) for row in rows if row["effect_low"] > 0]


def test_a_planted_word_is_found_and_chance_differences_rarely_are():
    assert clear_differences(0, ["waa"])[-1:] == [("y", "waa")]
    assert sum(bool(clear_differences(seed, [])) for seed in range(20)) <= 3


def test_the_shuffled_control_keeps_the_groups_sizes_and_each_author_in_one(tmp_path):
    texts = pd.DataFrame({"author": np.arange(80) // 2, "item": np.arange(80), "domain": "d"})
    texts[["item", "domain"]].assign(price=texts.item).to_parquet(prices := tmp_path / "prices")
    settings = defaults("probed") | {"extremes": 0.25}
    real, shuffled = (
        labels_of(texts, name, [prices], settings, 0) for name in ("ses", "ses-shuffled")
    )
    assert sorted(real) == sorted(shuffled)
    assert shuffled.groupby(texts.author).nunique().max() == 1
    assert 0.2 < (real == shuffled).mean() < 0.8
