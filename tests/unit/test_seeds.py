"""Results over several seeds: their draws of pairs, their means, and their intervals."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from idiolect.corpus.pairs import write_pairs
from idiolect.evaluation.metrics import Run, by_row, measure, measure_seeds
from idiolect.evaluation.seeds import mean_over_seeds, seed_errors
from idiolect.experiments.partitions import redraw_pairs
from support.project import defaults


def test_the_error_of_a_mean_over_seeds_is_students_and_cancels_in_a_paired_difference():
    figures = np.array([0.70, 0.74, 0.75])
    errors = seed_errors(figures, 100_000, 0)
    reach = stats.t.ppf(0.975, 2) * stats.sem(figures)
    assert np.quantile(errors, [0.025, 0.975]) == pytest.approx([-reach, reach], rel=0.03)
    assert errors - seed_errors(figures - 0.1, 100_000, 0) == pytest.approx(0, abs=1e-9)
    assert not seed_errors([0.7], 10, 0).any()


def test_a_mean_over_seeds_by_hand():
    rows = [{"x": x, "x_low": x - 0.03, "x_high": x + 0.04, "n": 9} for x in (0.5, 0.51, 0.52)]
    between = 4.3027 * 0.01 / 3**0.5
    low, high = 0.51 - np.hypot(0.03, between), 0.51 + np.hypot(0.04, between)
    expected = {"x": 0.51, "x_low": low, "x_high": high, "n": 9, "seeds": 3}
    assert mean_over_seeds(rows, "x") == pytest.approx(expected, abs=1e-5)
    assert mean_over_seeds(rows[:1], "x") == rows[0]


def test_an_interval_over_seeds_covers_the_mean_of_all_seeds_where_one_seeds_does_not():
    """A seed's model separates the two kinds of pair by 1 on average, give or take 0.4."""
    random, authors = np.random.default_rng(0), np.arange(800) // 2
    same = np.arange(800) % 2 == 0
    pairs = pd.DataFrame({"author_a": authors, "author_b": (authors + ~same) % 400})
    pairs["same_author"], truth, covered = same, stats.norm.cdf(1 / np.sqrt(2 + 0.4**2)), []
    for run in range(60):
        noise = random.normal(size=800)
        seeds = [(noise + same * random.normal(1, 0.4), 0.5) for _ in range(3)]
        rows = measure_seeds(pairs, seeds, 200, run), measure_seeds(pairs, seeds[:1], 200, run)
        covered.append([row["auc_low"] < truth < row["auc_high"] for row in rows])
    several, one = np.mean(covered, axis=0)
    assert several >= 0.9
    assert one < 0.7
    each = [measure(pairs.assign(score=scores), 0.5, 20, 0)["auc"] for scores, _ in seeds]
    assert rows[0]["auc"] == pytest.approx(np.mean(each))


def test_further_seeds_join_the_row_of_the_first():
    runs = [Run("c", {}, "score", name, name, "c", int(name[1])) for name in ("a1", "a2", "b1")]
    assert by_row(runs) == [runs[:2], runs[2:]]


def test_a_further_seed_has_other_training_pairs_and_the_same_test_pairs(tmp_path):
    texts = pd.DataFrame({"text_id": range(600), "author": [f"a{n // 6}" for n in range(600)]})
    texts.assign(domain="d", thread=None, document=None).to_parquet(corpus := tmp_path / "corpus")
    splits, main, redrawn = (tmp_path / name for name in ("splits", "main", "redrawn"))
    write_pairs(corpus, splits, main, defaults("splits"), defaults("pairs"), 0)
    redraw_pairs(redrawn, splits, corpus, main, defaults("pairs"), 1)
    first, second = (
        {
            split: pairs.reset_index(drop=True)
            for split, pairs in pd.read_parquet(path).groupby("split")
        }
        for path in (main, redrawn)
    )
    authors = {split: {*pairs.author_a, *pairs.author_b} for split, pairs in second.items()}
    assert second["test"].equals(first["test"])
    assert [len(authors[split]) for split in ("train", "dev", "test")] == [40, 10, 50]
    assert len(set.union(*authors.values())) == 100
    assert authors["dev"] != set(first["dev"].author_a)
