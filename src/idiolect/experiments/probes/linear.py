"""The classifiers that need no network: a guess, and regressions on words or on stylometry."""

from random import Random

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from idiolect.experiments.probes.trials import Classifier, Context, Trial
from idiolect.text.stylometry import TEXTS_PER_CHUNK, TEXTS_TO_FIT, Stylometry, tag


def lexical(texts: list[str], context: Context) -> list[Classifier]:
    def guess(trial: Trial) -> NDArray[np.int64]:
        return np.random.default_rng(trial.seed).choice(np.unique(trial.labels), len(trial.test))

    def tfidf(trial: Trial) -> NDArray[np.int64]:
        model = make_pipeline(
            TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", sublinear_tf=True),
            LogisticRegression(class_weight="balanced", max_iter=1000),
        )
        model.fit([texts[row] for row in trial.train], trial.labels)
        return np.asarray(model.predict([texts[row] for row in trial.test]))

    return [Classifier(guess), Classifier(tfidf)]


def stylometric(texts: list[str], context: Context) -> list[Classifier]:
    tagged = list(tag(texts))

    def predict(trial: Trial) -> NDArray[np.int64]:
        train = [tagged[row] for row in trial.train]
        stylometry = Stylometry.fit(Random(trial.seed).sample(train, min(len(train), TEXTS_TO_FIT)))
        vectors, scaler = stylometry.vectors(train, len(train)), StandardScaler(copy=False)
        # In chunks and in place: the vectors are the only large array, and are never copied.
        for start in range(0, len(vectors), TEXTS_PER_CHUNK):
            scaler.partial_fit(vectors[start : start + TEXTS_PER_CHUNK])
        regression = LogisticRegression(class_weight="balanced", max_iter=1000)
        regression.fit(scaler.transform(vectors), trial.labels)
        vectors = stylometry.vectors((tagged[row] for row in trial.test), len(trial.test))
        return np.asarray(regression.predict(scaler.transform(vectors)))

    return [Classifier(predict)]
