"""Likelihood ratios and their measures."""

import json
import math
from random import Random

import numpy as np
import pandas as pd
import pytest

from idiolect.evaluation.calibration import Line, cllr, cllr_min, equal_error_rate
from idiolect.evaluation.sides import compare, words_in
from idiolect.evaluation.trials import cross_calibrated, draw_trials
from idiolect.forensic.profiles import drift, profiles
from idiolect.forensic.verdicts import in_words
from support.commands import call, result_of


def test_the_measures_by_hand():
    same, llr = np.array([False, True, False, True]), np.log([1 / 3, 1 / 3, 1, 3])
    assert cllr(same, llr) == pytest.approx((2 * math.log2(4 / 3) + 2 + 1) / 4)
    assert cllr(same, np.zeros(4)) == 1
    # The best monotone fit says 1/3 for the first three and 1 for the last.
    assert cllr_min(same, llr) == pytest.approx((2 * math.log2(3 / 2) + math.log2(3)) / 4)
    assert equal_error_rate(same, np.arange(4.0)) == 0.5
    assert equal_error_rate(same, same * 1.0) == 0


def gaussian_trials(size):
    """Scores are N(±d/2, 1), whose true llr is d times the score. d grows with the words."""
    random = np.random.default_rng(0)
    words, same = random.choice([50, 100, 400], size), np.arange(size) % 2 == 0
    apart = 1 + np.log2(words / 100) / 2
    score = random.normal(size=size) + np.where(same, apart, -apart) / 2
    columns = {"words_a": words, "words_b": words, "same": same, "score": score}
    return pd.DataFrame(columns | {"fold": np.arange(size) // 2 % 2})


def test_calibration_recovers_known_ratios_for_each_amount_of_text():
    line = Line.fit(gaussian_trials(40_000), authors=100)
    words = np.array([50, 100, 400, 9000])
    assert line.unbounded(1.0, words, words) == pytest.approx([0.5, 1, 2, 2], abs=0.1)
    assert line.bounded([-9, 9]) == pytest.approx([-math.log(100), math.log(100)])


def test_a_fold_is_calibrated_without_its_own_answers():
    trials = gaussian_trials(400)
    flipped = trials.assign(same=trials.same ^ (trials.fold == 0))
    honest, changed = (cross_calibrated(given, 50).sort_index() for given in (trials, flipped))
    assert ((honest.llr == changed.llr) == (trials.fold == 0)).all()


def test_trials_keep_threads_apart_match_domains_and_stay_in_their_fold():
    random = Random(0)
    rows = [(f"a{n // 6}", f"t{n // 2}", f"d{n // 6 % 2}") for n in range(240)]
    texts = pd.DataFrame(rows, columns=["author", "thread", "domain"]).assign(document=None)
    texts["text"] = [f"{'/'.join(row)} " * random.randint(30, 90) for row in rows]
    sides, trials, authors = draw_trials(texts.reset_index(names="text_id"), 30, 0)
    assert (authors, trials.same.mean()) == (30, 0.5)
    folds = {}
    for trial in trials.itertuples():
        a, b = ([text.split()[0].split("/") for text in sides[row]] for row in (trial.a, trial.b))
        assert (words_in(sides[trial.a]), words_in(sides[trial.b])) == (
            trial.words_a,
            trial.words_b,
        )
        assert (a[0][0] == b[0][0], a[0][2]) == (trial.same, b[0][2])
        assert not {thread for _, thread, _ in a} & {thread for _, thread, _ in b}
        assert {folds.setdefault(side[0][0], trial.fold) for side in (a, b)} == {trial.fold}


def test_a_model_of_pairs_sees_every_window_of_a_long_text():
    class Marks:
        def score(self, pairs):
            return np.array([("!" in a) + ("!" in b) for a, b in pairs])

    sides = [["word " * 279 + "!"], ["short"], ["a!", "b"]]
    assert compare(Marks(), sides, np.array([[0, 1], [1, 2]])).tolist() == [0.25, 0.5]


@pytest.mark.parametrize(
    ("ratio", "words"),
    [
        (0.6, "no support either way"),
        (5, "weak support for the same author"),
        (1 / 300, "moderately strong support for different authors"),
        (1e5, "very strong support for the same author"),
    ],
)
def test_the_verbal_scale(ratio, words):
    assert in_words(math.log(ratio)) == words


def test_profiles_rank_a_loner_a_scatterer_and_a_drifter():
    random = np.random.default_rng(0)
    vectors = (random.normal(size=(30, 20)) / 20 + np.eye(20)[0]).astype(np.float32)
    vectors[:6] += 3 * np.eye(20)[1] - np.eye(20)[0]
    vectors[6:12] += np.eye(20)[2:8]
    times = pd.Series(pd.to_datetime(["2020-01-01"] * 3 + ["2021-01-01"] * 3))
    texts = pd.DataFrame({"author": np.repeat([*"abcde"], 6), "time": np.tile(times, 5)})
    found = profiles(texts.reset_index(names="text_id"), vectors, 0.5)
    assert (found["a"]["distinctiveness_percentile"], found["b"]["consistency_percentile"]) == (
        100,
        0,
    )
    assert found["c"]["nearest"][-1]["author"] == "a"
    moved = drift(times, vectors[3:9])
    assert moved["early_against_late"] == moved["years"][1]["like_first_year"] < 0.2
    assert moved["random_halves"] > 0.5


def write_lines(path, field, values):
    path.write_text("".join(json.dumps({"id": n, field: one}) + "\n" for n, one in values.items()))
    return path


def test_pans_measures_by_hand(tmp_path):
    truth = write_lines(tmp_path / "truth", "same", dict(enumerate(map(bool, [1, 1, 0, 0, 0, 1]))))
    answers = {0: 0.9, 1: 0.5, 3: [0.1], 4: 0.8, 5: 0.2}  # one is missing, and one is wrapped
    found = result_of("evaluate", write_lines(tmp_path / "answers", "value", answers), truth)
    expected = {"auc": 0.611, "c@1": 0.444, "f_05_u": 0.417, "F1": 0.5, "brier": 0.7}
    costs = -(math.log2(0.9) + math.log2(0.5) + math.log2(0.2)) / 3
    assert found == pytest.approx(expected | {"overall": 0.534, "cllr": costs}, abs=6e-4)
    for wrong, message in [({0: 1.5}, "line 1.*"), ({9: 0.5}, "are not in"), ({}, "no records")]:
        path = write_lines(tmp_path / "answers", "value", wrong)
        assert message.removesuffix(".*") in call("evaluate", path, truth, status=2)
