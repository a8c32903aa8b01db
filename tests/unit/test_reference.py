"""The parts of a reference population, against plain versions."""

from random import Random

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import inv, sqrtm
from scipy.special import expit
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from idiolect.evaluation.calibration import PRIOR_VARIANCE, at_most, cllr, logistic
from idiolect.evaluation.register import HEDGE, fit_of, fit_register
from idiolect.evaluation.typicality import Neighbours
from idiolect.experiments.registers import FITTING, FOREIGN, fit_hedge
from idiolect.forensic.evidence import Case, Evidence
from idiolect.forensic.population import Population
from idiolect.forensic.reference import Reference
from idiolect.forensic.scorers import SHRINKAGE, Cohort, Effort
from idiolect.forensic.trials import Shape, draw_trials
from idiolect.forensic.verdicts import validation_in_words
from idiolect.methods.models import CosineModel
from support.commands import text_by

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
    writers, sides = RANDOM.normal(size=(3, 4, 8)), RANDOM.normal(size=(2, 8))
    residuals, others = np.vstack(writers - writers.mean(axis=1)[:, None]), np.vstack(writers)
    scatter = residuals.T @ residuals
    root = inv(sqrtm(scatter + SHRINKAGE * np.trace(scatter) / 8 * np.eye(8)))
    x, y, *rest = normalize((np.vstack([sides, others]) - others.mean(axis=0)) @ root)
    expected = np.mean([(x @ y - s.mean()) / s.std() for s in (rest @ x, rest @ y)])
    assert Cohort(writers).scores(sides, np.array([[0, 1]])) == pytest.approx([expected], abs=1e-4)


def test_a_cosine_is_set_against_the_nearest_neighbours():
    cohort, (a, b) = (normalize(RANDOM.normal(size=(n, 8))) for n in (60, 2))
    nearest = [np.sort(cohort @ side)[-10:] for side in (a, b)]
    expected = np.mean([(a @ b - cosines.mean()) / cosines.std() for cosines in nearest])
    scores = Neighbours.fit(cohort).scores(np.stack([a, b]), np.array([[0, 1]]))
    assert scores[0] == pytest.approx(expected, rel=0.02)


def test_no_thread_lies_on_both_sides_and_rivals_write_on_the_subject():
    rows = [(a, f"t{n % 4}", f"f{a % 2}", text(a, n)) for a in range(40) for n in range(12)]
    rows += [("b", "t0", "f0", "one"), ("b", "t0", "f0", "two")]
    table = pd.DataFrame(rows, columns=["author", "thread", "domain", "text"])
    population = Population.of_corpus(table)
    assert population.unused["with only one text, thread or document"] == 1
    trials = draw_trials(population, (Shape(150, 3), Shape(50, 1)), Effort(2, 3, 2))
    for a, b, same in trials[["a", "b", "same"]].to_numpy():
        (known, threads), (asked, thread) = (
            np.array([t.split()[:2] for t in s], int).T for s in (a, b)
        )
        assert (len(a), len(b), known[0] % 2, known[0] == asked[0]) == (3, 1, asked[0] % 2, same)
        assert not same or thread[0] % 4 not in threads % 4
    assert trials.groupby("same")["weight"].sum().tolist() == pytest.approx([80, 80])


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
    words = Random(f"{author} {number}").choices([f"w{n}" for n in range(60)], k=58)
    return f"{author} {number} {' '.join(words)}"


def evidence(signal, authors):
    rows = [(a, text(a, n)) for a in authors for n in range(6)]
    population = Population.of_corpus(pd.DataFrame(rows, columns=["author", "text"]))
    return Evidence(Reference(CosineModel(Planted(signal)), population))


CASES = [
    Case([text(a, n) for n in range(3)], [text(a + a % 2 * 900, 7)]) for a in range(5000, 5200)
]


@pytest.mark.parametrize(("signal", "authors"), [(0, 10), (0, 60), (0.5, 10), (0.5, 60)])
def test_the_validation_is_what_new_cases_get(signal, authors):
    """A cohort that held a trial's own authors would make the trials easier than cases are."""
    stated, found = [], []
    for start in range(0, 4000, 1000):
        weights = evidence(signal, range(start, start + authors)).weigh(CASES)
        found.append(cllr(np.arange(200) % 2 == 0, np.array([w.llr or 0 for w in weights])))
        stated.append(weights[0].basis.validation()["cllr"])
    assert np.mean(found) == pytest.approx(np.mean(stated), abs=0.15)
    assert np.mean(found) < 0.8 if signal else 0.98 < np.mean(found) < 1.1


def test_the_interval_covers_what_other_references_give_and_rises_with_the_evidence():
    ratios, ends = [], []
    for start in range(0, 4000, 400):
        weights = evidence(0.5, range(start, start + 30)).weigh(CASES[:12])
        ratios.append([weight.llr for weight in weights])
        ends.append([weight.basis.interval(weight.case) for weight in weights])
    usual, (low, high) = np.median(ratios, axis=0), np.moveaxis(ends, 2, 0)
    assert np.mean((low <= usual) & (usual <= high)) >= 0.9
    assert np.mean(low[:, None] > high) < 0.005
    assert np.median(high - low) < 8 * np.median(np.std(ratios, axis=0))
    assert np.corrcoef(np.ravel(ratios), low.ravel())[0, 1] > 0.9


def test_a_ratio_comes_with_the_rate_of_the_error_that_it_could_be_and_a_bound():
    basis = evidence(0.3, range(60)).weigh(CASES[:1])[0].basis
    same, different = (basis.trials["llr"][basis.trials["same"] == kind] for kind in (True, False))
    against, towards = (validation_in_words(basis.validation(llr)) for llr in (-0.5, 99))
    assert f"this low in {sum(same <= -0.5)} of {len(same)} trials" in against
    assert f"in 0 of {len(different):,} trials. Counted by writer" in towards
    assert "up to 5%" in towards


def test_a_bound_counts_writers_and_holds():
    assert at_most(0, 19) == pytest.approx(1 - 0.05 ** (1 / 19))
    # At worst, all of a writer's trials err together.
    covered = [at_most(erring / 19, 19) >= 0.15 for erring in range(20)]
    assert 0.95 <= binom.pmf(range(20), 19, 0.15) @ covered < 0.99


def test_the_misfit_of_a_populations_own_writers_is_standard():
    def written(authors):
        return [[text_by(n, f"{n} {k}", 2) for k in range(4)] for n in authors]

    register = fit_register(written(range(100)), range(100))[0]
    fits = [fit_of(own[:3], own[3:], [register] * 2) for own in written(range(100, 300))]
    misfit, belonging = np.array(fits).T
    assert (misfit.mean(), belonging.mean()) == pytest.approx((0, 0), abs=0.3)
    assert 0.8 < misfit.std() < 1.4


def test_the_hedge_by_hand_and_refitted_from_cases_that_follow_it():
    even = -HEDGE.misfit_offset / HEDGE.misfit_slope
    assert HEDGE(np.log(9), even, np.nan) == pytest.approx(np.log(0.7 / 0.3))
    assert HEDGE(9, even, 0.5) == pytest.approx(np.log(2.5 / 0.5))
    assert HEDGE(2, -20, 0) == pytest.approx(2)
    foreign, random = np.arange(20_000) < 8000, np.random.default_rng(0)
    llr, belonging = random.normal(0, [[0.7], [0.1]], (2, 20_000))
    same = random.random(20_000) < expit(np.where(foreign, 5 * belonging, llr))
    cases = pd.DataFrame({"if_fitting": llr, "belonging": belonging, "same": same, "reference": 0})
    kinds, misfit = np.where(foreign, FOREIGN, FITTING), random.normal(2 * foreign)
    found = fit_hedge(cases.assign(kind=kinds, misfit=misfit))
    assert found == pytest.approx((2, -2 + np.log(0.4 / 0.6), 5, 0), abs=0.3, rel=0.2)
