"""The methods that need no training, against hand-worked values and plain versions."""

import math
from collections import Counter
from random import Random

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import normalize

from idiolect.methods import auto, delta, impostors, lambdag, svm
from idiolect.methods.comparing import UNUSED, fusion_weights
from idiolect.methods.kernels import DampedCosine, Space
from idiolect.text import kneser_ney, ngrams
from idiolect.text.coded import CodedText, characters
from idiolect.text.kneser_ney import END, START, KneserNey
from idiolect.text.samples import Samples
from support.commands import text_by
from support.prose import random_texts

TEXTS = [text_by(author, f"{author}.{seed}") for author in range(4) for seed in range(3)]
WRITERS = np.arange(12) // 3
ASKED = [text_by(author, seed) for seed, author in enumerate((0, 1, 7, 7))]
PAIRS = np.array([[0, 1], [2, 3], [3, 0]])


def ranked(comparer, asked, known):
    return comparer.candidate_scorer(asked)(np.array(known), np.arange(len(asked)))


def dense(samples, features, asked):
    rows = samples.read(features, [*samples.texts, *asked])
    return np.split(rows[:, np.unique(rows.indices)].toarray().astype(float), [len(samples.texts)])


def s_norm(similarity, a, b, cohort):
    rivals = [np.array([similarity(side, other) for other in cohort]) for side in (a, b)]
    return np.mean([(similarity(a, b) - found.mean()) / found.std() for found in rivals])


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don't stop, 'Al'!", ["Don't", "stop", ",", "'", "Al", "'", "!"]),
        ("a  b\n\nc...", ["a", "  ", "b", "\n\n", "c", ".", ".", "."]),
        ("λόγια हिन्दी 3rd", ["λόγια", "हिन्दी", "3rd"]),
        ("我写字。", ["我", "写", "字", "。"]),
        ("", []),
    ],
)
def test_a_token_is_a_word_a_mark_or_unusual_spacing(text, tokens):
    alone = [CodedText.of(token).written.item() for token in tokens]
    assert CodedText.of(text).written.tolist() == alone
    assert len(set(alone)) == len(set(tokens))
    assert CodedText.of(text).lowered.tolist() == CodedText.of(text.lower()).written.tolist()


def test_masking_keeps_the_marks_and_the_case_of_hidden_words():
    def masked(text):
        return CodedText.of(text).masked(CodedText.of("the").words).tolist()

    assert masked("The cat, NASA and Bob: 12") == masked("The dog, BBC or Ann: 7")
    assert len({str(masked(f"the {word}")) for word in ("cat", "Cat", "CAT", "9", "the", "!")}) == 6


def test_n_grams_are_counted_as_a_counter_does():
    for text in random_texts(30):
        plain = Counter(text[n : n + k] for k in (1, 2, 3) for n in range(len(text) - k + 1))
        assert sorted(ngrams.counted(characters(text), 3)[1]) == sorted(plain.values())


@pytest.mark.parametrize(
    ("measure", "expected"),
    [("burrows", [0.57735, 0.86603, 1.44338]), ("cosine", [0.30662, 0.72265, 1.97073])],
)
def test_delta_by_hand(measure, expected):
    """Each word has the mean 1/3 and the deviation 0.231, so a known text's z-scores are 1.155 and
    twice -0.577. The questioned text's are 0.722, 0.289 and -1.010."""

    def text(*counts):
        return " ".join(word for word, n in zip("abc", counts, strict=True) for _ in range(n))

    samples = Samples([text(6, 2, 2), text(2, 6, 2), text(2, 2, 6).upper()])
    comparer = delta.comparer(samples, {"measure": measure, "words": 3})
    assert -ranked(comparer, [text(5, 4, 1)], [[0], [1], [2]])[0] == pytest.approx(
        expected, abs=1e-4
    )


def test_the_svm_is_a_ridge_classifier_on_centred_unit_vectors():
    samples, parts = Samples(TEXTS), []
    for features in ("words", "characters"):
        known, asked = dense(samples, features, ASKED)
        parts.append(normalize(np.vstack([known, asked]) - known.mean(axis=0)) / math.sqrt(2))
    known, asked = np.split(np.hstack(parts), [12])
    plain = RidgeClassifier(alpha=1 / 10).fit(known, WRITERS).decision_function(asked)
    found = ranked(svm.comparer(samples, {"cost": 10}), ASKED, np.arange(12).reshape(4, 3))
    assert found == pytest.approx(plain, abs=1e-3)
    assert found[:2].argmax(axis=1).tolist() == [0, 1]


def test_flattening_divides_by_the_most_that_a_sample_has():
    known, asked = dense(samples := Samples(TEXTS), "words", ASKED)
    most = known.max(axis=0)
    known, asked = (normalize(v / np.maximum(most, v).clip(1e-9)) for v in (known, asked))
    found = Space(samples, "words", flattened_without=[]).kernel(ASKED).asked
    assert found == pytest.approx(asked @ known.T, abs=1e-4)


def test_damping_by_products_is_damping_of_the_vectors():
    known, asked = dense(samples := Samples(TEXTS), "words", ASKED)
    topics = auto.within_writers(WRITERS)
    known, asked = known - known.mean(axis=0), asked - known.mean(axis=0)
    residuals = known - known.reshape(4, 3, -1).mean(axis=1).repeat(3, axis=0)
    scatter = residuals.T @ residuals
    metric = np.linalg.inv(np.eye(len(scatter)) + scatter / (2 * scatter.trace() / 8))

    def cosine(x, y):
        return x @ metric @ y / math.sqrt((x @ metric @ x) * (y @ metric @ y))

    found = DampedCosine(Space(samples, "words"), np.arange(12), topics, 2)(ASKED, PAIRS)
    assert found == pytest.approx([s_norm(cosine, *asked[p], known) for p in PAIRS], abs=1e-2)


def test_impostors_rank_the_partner_in_each_half_of_the_features():
    samples, settings = Samples(TEXTS), {"features": 400, "rounds": 6, "impostors": 12}
    slots = ngrams.commonest(samples.rows("characters"), 400)
    known, asked = (samples.read("characters", t)[:, slots].toarray() for t in (TEXTS, ASKED))
    known, asked, expected = known - known.mean(axis=0), asked - known.mean(axis=0), []
    for a, b in PAIRS:
        ranks = []
        for half in impostors.Halves(samples.rows("characters"), settings).halves:
            used = half[np.arange(400) % impostors.BLOCKS] > 0
            assert used.sum() == 200
            others, (x, y) = normalize(known[:, used]), normalize(asked[[a, b]][:, used])
            ranks += [1 + np.sum(others @ questioned >= x @ y) for questioned in (x, y)]
        expected.append(math.log(np.mean(1 / np.array(ranks))))
    found = impostors.comparer(samples, settings).pair_scorer(WRITERS)(ASKED, PAIRS)
    assert found[:, 0] == pytest.approx(expected)
    assert found.argmax() == 1


def sentences(random, count):
    tokens = [[*random.choices(range(2, 7), k=random.randint(1, 9)), END] for _ in range(count)]
    return np.concatenate(tokens).astype(np.uint32)


def n_grams(stream, order):
    history = (START,) * (order - 1)
    for token in stream.tolist():
        yield (*history, token)
        history = (START,) * (order - 1) if token == END else (*history, token)[1:]


def plain_kneser_ney(known, questioned, order, vocabulary):
    counts = {order: Counter(n_grams(known, order))}
    for n in range(order - 1, 0, -1):
        counts[n] = Counter(gram[1:] for gram in counts[n + 1])

    def probability(gram):
        if not gram:
            return 1 / vocabulary
        followers = [n for other, n in counts[len(gram)].items() if other[:-1] == gram[:-1]]
        shorter = probability(gram[1:])
        if not followers:
            return shorter
        kept = max(counts[len(gram)][gram] - 0.75, 0)
        return (kept + 0.75 * len(followers) * shorter) / sum(followers)

    return sum(math.log(probability(gram)) for gram in n_grams(questioned, order))


def test_kneser_ney_by_hand():
    """In `a b a .` the word a follows two different tokens and b one, so P(b) is
    0.25 / 4 + (0.75 * 3 / 4) / 3 = 1/4, and P(b | a) is 0.25 / 2 + 0.75 / 4 = 5/16."""
    model = KneserNey([np.array([2, 3, 2, END], np.uint32)], 2, 0.75, 3)
    found = model.log_probabilities(np.array([2, 3], np.uint32))
    assert np.exp(found[:, 0]) == pytest.approx([5 / 8, 5 / 16])


@pytest.mark.parametrize("order", [1, 3, 10])
def test_many_kneser_ney_models_at_once_are_each_the_plain_one(order, monkeypatch):
    monkeypatch.setattr(kneser_ney, "CELLS", 50)
    random = Random(order)
    known, asked = ([sentences(random, n) for n in sizes] for sizes in ([1, 8, 30], [2, 9]))
    plain = [[plain_kneser_ney(k, q, order, 7) for k in known] for q in asked]
    assert KneserNey(known, order, 0.75, 7).totals(asked) == pytest.approx(np.array(plain), 1e-4)


def test_lambda_g_is_the_log_ratio_to_references_of_the_known_texts_size():
    """The reference repeats one sentence, so every sample of it is known."""
    reference = np.tile(np.array([2, 3, 4, END], np.uint32), 64)
    known = np.tile(np.array([4, 2, 2, 3, 4, 3, 2, END], np.uint32), 4)
    asked = np.array([4, 2, 3, END, 2, 5, END], np.uint32)
    grammar = lambdag.ReferenceGrammar([reference], {"order": 3, "references": 5})
    expected = plain_kneser_ney(known, asked, 3, 5) - plain_kneser_ney(reference[:32], asked, 3, 5)
    assert grammar.log_ratios([known, asked], np.array([[0, 1]])) == pytest.approx([expected], 1e-4)


@pytest.mark.parametrize("method", [auto, delta, impostors, lambdag, svm])
def test_an_unused_sample_has_no_effect_and_the_order_of_a_pair_has_none(method):
    writers, found = np.r_[WRITERS, UNUSED], []
    for extra in (ASKED[2], ASKED[3][::-1]):
        samples = Samples([*TEXTS, extra], {"kept": Samples(TEXTS).kept})
        scorer = method.comparer(samples, method.METHOD.defaults).pair_scorer(writers)
        found += [scorer(ASKED, PAIRS), scorer(ASKED, PAIRS[:, ::-1])]
    assert np.ptp(found, axis=0) == pytest.approx(0, abs=1e-2)


def test_the_weights_leave_the_default_only_as_far_as_the_evidence_goes():
    random, same = np.random.default_rng(0), np.arange(2000) < 1000
    scores = np.c_[random.normal(3 * same), random.normal(size=2000), random.normal(-1 * same)]
    few, many = (
        fusion_weights(scores, same, np.full(3, 1 / 3), evidence) * scores.std(axis=0)
        for evidence in (1, 1000)
    )
    assert few == pytest.approx(1 / 3, abs=0.15)
    assert many[0] > 0.9
    assert many.min() >= 0
