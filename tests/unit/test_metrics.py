import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from idiolect.evaluation.metrics import WeightedMetrics, measure
from idiolect.text.datasets import equal_error_threshold


@pytest.mark.parametrize("seed", range(5))
def test_weighted_metrics_agree_with_scikit_learn_on_repeated_pairs(seed):
    random = np.random.default_rng(seed)
    same, scores = random.random(200) < 0.4, random.integers(11, size=200) / 10
    counts = random.integers(4, size=200)
    truth, repeated = same.repeat(counts), scores.repeat(counts)
    expected = [metric(truth, repeated > 0.5) for metric in (accuracy_score, f1_score)]
    expected.append(roc_auc_score(truth, repeated))
    assert WeightedMetrics(same, scores, 0.5)(counts.astype(float)) == pytest.approx(expected)


def simulate(random, authors=40, each=20):
    """Same-author scores are N(1, 1) and the others N(0, 1); most of the spread is the author's."""
    a = np.arange(authors).repeat(each)
    same = np.arange(len(a)) % 2 == 0
    b = np.where(same, a, (a + random.integers(1, authors, size=len(a))) % authors)
    ease = random.normal(size=authors)[a] * 0.9 + random.normal(size=len(a)) * 0.19**0.5
    scores = np.where(same, 1 + ease, random.normal(size=len(a)))
    return pd.DataFrame({"author_a": a, "author_b": b, "same_author": same, "score": scores})


def test_intervals_cover_the_truth_when_pairs_share_authors():
    true_auc = 0.7602  # Φ(1 / √2)
    random = np.random.default_rng(0)
    results = [measure(simulate(random), 0.5, 200, seed) for seed in range(80)]
    covered = np.mean([result["auc_low"] < true_auc < result["auc_high"] for result in results])
    width = np.mean([result["auc_high"] - result["auc_low"] for result in results])
    assert covered >= 0.88
    assert width < 1.4 * 3.92 * np.std([result["auc"] for result in results])


def test_the_equal_error_threshold():
    same = [False, False, True, False, True, True]
    assert equal_error_threshold(same, [1, 2, 3, 4, 5, 6]) == 3.5
    assert equal_error_threshold(same, [1] * 6) == 1
