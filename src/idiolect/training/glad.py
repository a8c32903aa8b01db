"""Fitting GLAD's logistic regression."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from idiolect.files import write_json
from idiolect.models.folder import Description, write_description
from idiolect.models.glad import REGRESSION, Glad
from idiolect.text.glad_features import pair_features
from idiolect.training.task import Task
from idiolect.training.threshold import equal_error_threshold

if TYPE_CHECKING:
    from idiolect.methods.schemas import Baseline


def train(task: Task, settings: Baseline) -> None:
    train, dev = task.read_split("train", settings["max_pairs"]), task.read_pairs("dev")
    scaler = StandardScaler()
    features = scaler.fit_transform(pair_features(train, settings["max_tokens"]))
    regression = LogisticRegression(max_iter=1000).fit(features, train.same_author)
    model = Glad(
        settings["max_tokens"],
        scaler.mean_.tolist(),
        scaler.scale_.tolist(),
        regression.coef_[0].tolist(),
        float(regression.intercept_[0]),
    )
    threshold = equal_error_threshold(dev["same_author"], model.score(dev, task.corpus))
    write_json(task.output / REGRESSION, asdict(model))
    summary = "A pair scores the log odds that a regression gives its hand-made features."
    description = Description("glad", settings, threshold, train.size(), summary)
    write_description(task.output, description)
