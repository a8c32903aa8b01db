"""The probe on FVD's hand-made features, by logistic regression."""

from random import Random

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from idiolect.analysis.probing.trials import Classifier, Context, Trial
from idiolect.text.stylometry import TEXTS_TO_FIT, Stylometry
from idiolect.text.tagging import tag


def classifiers(texts: list[str], context: Context) -> list[Classifier]:
    tagged = list(tag(texts))

    def predict(trial: Trial) -> NDArray[np.int64]:
        train = [tagged[row] for row in trial.train]
        stylometry = Stylometry.fit(Random(trial.seed).sample(train, min(len(train), TEXTS_TO_FIT)))
        vectors = stylometry.vectors(tagged, len(tagged))
        model = make_pipeline(
            StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000)
        )
        return np.asarray(
            model.fit(vectors[trial.train], trial.labels).predict(vectors[trial.test])
        )

    return [Classifier(predict)]
