"""The parts of a reference population, against plain versions."""

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import inv, sqrtm
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from idiolect.evaluation.calibration import cllr
from idiolect.evaluation.typicality import Neighbours
from idiolect.forensic.population import CopyFinder, Population, Shape
from idiolect.forensic.reference import (
    PRIOR_VARIANCE,
    SHRINKAGE,
    Cohort,
    Reference,
    Whitening,
    logistic,
)
from idiolect.forensic.verdicts import validation_in_words
from idiolect.methods.models import CosineModel

RANDOM = np.random.default_rng(0)


def test_the_line_is_a_penalised_logistic_regression():
    same = np.arange(300) < 60
    scores = RANDOM.normal(2 * same - 1)
    weights = np.where(same, 40 / 60, 40 / 240)
    plain = LogisticRegression(C=PRIOR_VARIANCE, fit_intercept=False, tol=1e-8)
    plain.fit(np.c_[scores, np.ones(300)], same, weights)
    assert logistic(scores, same, np.ones(300), 40) == pytest.approx(plain.coef_[0], abs=1e-3)
    assert logistic(-scores, same, np.ones(300), 40).tolist() == [0, 0]


def test_scores_are_whitened_centred_and_standardised():
    residuals, longer, shorter, a, b = (RANDOM.normal(size=(n, 8)) for n in (5, 9, 9, 1, 1))
    scatter = residuals.T @ residuals
    root = inv(sqrtm(scatter + SHRINKAGE * np.trace(scatter) / 8 * np.eye(8)))
    (x, *xs), (y, *ys) = (
        normalize((np.vstack(sides) - sides[1].mean(axis=0)) @ root)
        for sides in ([a, longer], [b, shorter])
    )
    expected = np.mean([(x @ y - s.mean()) / s.std() for s in (ys @ x, xs @ y)])
    scores = Cohort(longer, shorter, Whitening(residuals)).scores(a, b)
    assert scores[0, 0] == pytest.approx(expected, abs=1e-4)


def test_a_cosine_is_set_against_the_nearest_neighbours():
    cohort, (a, b) = (normalize(RANDOM.normal(size=(n, 8))) for n in (60, 2))
    nearest = [np.sort(cohort @ side)[-10:] for side in (a, b)]
    expected = np.mean([(a @ b - cosines.mean()) / cosines.std() for cosines in nearest])
    scores = Neighbours.fit(cohort, centred=False).scores(np.stack([a, b]), np.array([[0, 1]]))
    assert scores[0] == pytest.approx(expected, rel=0.02)


def words(start, end):
    return " ".join(f"w{number}" for number in range(start, end))


def test_a_copy_is_found_whole_or_in_part_and_a_shared_phrase_is_none():
    texts = [words(0, 100), words(0, 500), words(20, 50), words(88, 200), "w1 w2"]
    assert sorted(CopyFinder(texts).copies_of(words(0, 100).upper().replace(" ", ",\n"))) == [
        0,
        1,
        2,
    ]


def test_no_thread_lies_on_both_sides_and_an_author_of_one_thread_is_counted():
    rows = [("a", f"t{n % 4}", f"t{n % 4} {words(n, 60 + n)}") for n in range(12)]
    rows += [("b", "t0", "one"), ("b", "t0", "two")]
    population = Population.of_corpus(pd.DataFrame(rows, columns=["author", "thread", "text"]))
    assert population.unused["with only one text, thread or document"] == 1
    for number in range(10):
        sides = population.members[0].draw(Shape(181, 3), Shape(64, 1), number)
        longer, shorter = ({text.split()[0] for text in side} for side in sides)
        assert (len(longer), len(shorter), longer & shorter) == (3, 1, set())


class Planted:
    """A text `author number` is the register's vector, the author's, and noise of its own."""

    def __init__(self, signal):
        self.signal = signal

    def embed(self, texts):
        def vector(seed):
            return np.random.default_rng(seed).normal(size=40)

        numbers = [[*map(int, text.split()[:2])] for text in texts]
        return [
            3 + self.signal * vector([author]) + vector([author, n + 1]) for author, n in numbers
        ]


def text(author, number):
    return f"{author} {number} " + f"{author}x{number} " * 60


@pytest.mark.parametrize(("signal", "authors"), [(0, 10), (0, 60), (0.5, 10), (0.5, 60)])
def test_the_validation_is_what_new_cases_get(signal, authors):
    """A cohort that held a trial's own authors would make the trials easier than cases are."""
    stated, found = [], []
    for start in range(0, 4000, 1000):
        rows = [(a, text(a, n)) for a in range(start, start + authors) for n in range(6)]
        population = Population.of_corpus(pd.DataFrame(rows, columns=["author", "text"]))
        known = [[text(a, n) for n in range(3)] for a in range(5000, 5200)]
        asked = [[text(a + a % 2 * 900, 7)] for a in range(5000, 5200)]
        scale = Reference(CosineModel(Planted(signal)), population).for_case(known[0], asked[0])
        llr = scale.bounded(scale.unbounded(scale.scores(known, asked)))
        found.append(cllr(np.arange(200) % 2 == 0, llr))
        stated.append(scale.validation()["cllr"])
    assert np.mean(found) == pytest.approx(np.mean(stated), abs=0.15)
    assert np.mean(found) < 0.7 if signal else 0.98 < np.mean(found) < 1.1


def test_a_ratio_comes_with_the_rate_of_the_error_that_it_could_be():
    rows = [(a, text(a, n)) for a in range(60) for n in range(6)]
    population = Population.of_corpus(pd.DataFrame(rows, columns=["author", "text"]))
    reference = Reference(CosineModel(Planted(0.3)), population)
    scale = reference.for_case([text(5000, n) for n in range(3)], [text(5000, 7)])
    trials = scale.validated
    same = sorted(trials["score"][trials["same"]])
    low, high = same[9], same[-10]
    assert -scale.bound < scale.unbounded(low) < 0 < scale.unbounded(high) < scale.bound
    against, towards = (validation_in_words(scale.validation(score)) for score in (low, high))
    assert against.endswith(f"comes up in {10 / len(same):.1%} of the same-author trials.")
    wrongly_high = (trials["score"][~trials["same"]] >= high).mean()
    assert towards.endswith(f"reach this ratio in {wrongly_high:.1%} of their trials.")
