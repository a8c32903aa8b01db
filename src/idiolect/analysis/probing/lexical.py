"""The probes that need no model: a random guess, and logistic regression on word TF-IDF."""

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from idiolect.analysis.probing.trials import Classifier, Context, Trial


def classifiers(texts: list[str], context: Context) -> list[Classifier]:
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
