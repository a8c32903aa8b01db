"""How a method is asked a benchmark's questions, and what its answers score.

Each function takes the method and the benchmark's texts, and yields rows. A row that has a `subset`
breaks down the one without.
"""

from collections.abc import Iterator
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.errors import Unsupported
from idiolect.evaluation.calibration import Truth, Values
from idiolect.evaluation.pan import pan_measures
from idiolect.evaluation.rows import Row, notes
from idiolect.evaluation.sides import side_vectors
from idiolect.experiments.benchmarks.declaration import KNOWN, QUESTIONED
from idiolect.forensic.batches import answer_problems
from idiolect.forensic.closed import ClosedSet
from idiolect.forensic.population import Population


def _problems(texts: pd.DataFrame) -> Iterator[tuple[str, list[str], list[str], bool]]:
    for name, problem in texts.groupby("owner", sort=False):
        known, questioned = (
            list(problem["text"][problem["role"] == r]) for r in (KNOWN, QUESTIONED)
        )
        yield name, known, questioned, bool(problem["same"].iloc[0])


def _pan_row(same: Truth, values: Values) -> Row:
    measures = pan_measures(same, values)
    return {
        "metric": "AUC \u00d7 c@1",
        "score": measures["auc"] * measures["c@1"],
        "total": len(values),
        "auc": measures["auc"],
        "c@1": measures["c@1"],
    }


def auc_times_c_at_1(method: Any, texts: pd.DataFrame) -> Iterator[Row]:
    """Over all sets' answers together, as PAN ranked its systems: not the mean of the sets'."""
    truths, answers, rows = [], [], []
    for subset, problems in texts.groupby("subset", sort=False):
        started = process_time()
        population = Population.of_problems(_problems(problems[problems["reference"]]))
        tested = list(_problems(problems[~problems["reference"]]))
        answers.append(answer_problems(method, population, [(a, b) for _, a, b, _ in tested]))
        truths.append(np.array([same for *_, same in tested]))
        spent = {"cpu_seconds": round(process_time() - started)}
        rows.append({"subset": subset} | _pan_row(truths[-1], np.asarray(answers[-1])) | spent)
    yield _pan_row(np.concatenate(truths), np.concatenate(answers))
    yield from rows


def _closed_set(method: Any, texts: pd.DataFrame) -> ClosedSet:
    known = texts[texts["role"] == KNOWN].groupby("owner")["text"]
    return ClosedSet(method, {author: [[text] for text in written] for author, written in known})


def _share(metric: str, correct: int, total: int, closed: ClosedSet) -> Row:
    counts = {"correct": correct, "total": total, "candidates": len(closed.names)}
    return {"metric": metric, "score": correct / total, **counts, "note": closed.choice}


def _attributed(closed: ClosedSet, texts: pd.DataFrame) -> Iterator[Row]:
    questioned = texts[texts["role"] == QUESTIONED]
    if questioned.empty:
        raise Unsupported("the source has no questioned texts")
    if unknown := {*questioned["owner"]} - {*closed.names}:
        raise Unsupported(f"the source has no known text by {min(unknown)}")
    best = closed.scores([[text] for text in questioned["text"]]).argmax(axis=1)
    is_right = questioned["owner"] == np.array(closed.names)[best]
    for subset, answers in is_right.groupby(questioned["subset"]):
        metric = f"accuracy, {subset}" if subset else "accuracy"
        yield _share(metric, int(answers.sum()), len(answers), closed)


def _validated(closed: ClosedSet, metric: str) -> Row:
    if not (validation := closed.validation):
        raise Unsupported("fewer than two authors have a second text to leave out")
    row = _share(metric, validation.correct, validation.total, closed)
    untested = f"{validation.untested} untested, as their authors have no other text"
    return row | {
        "note": notes(validation.scheme, untested if validation.untested else None, row["note"])
    }


def accuracy(method: Any, texts: pd.DataFrame) -> Iterator[Row]:
    yield from _attributed(_closed_set(method, texts), texts)


def leave_one_out(method: Any, texts: pd.DataFrame) -> Iterator[Row]:
    yield _validated(_closed_set(method, texts), "accuracy")


def under_disguise(method: Any, texts: pd.DataFrame) -> Iterator[Row]:
    """Cross-validation on the known texts shows what the method does without a disguise."""
    closed = _closed_set(method, texts)
    yield _validated(closed, "accuracy, ordinary style")
    yield from _attributed(closed, texts)


def stel_credits(vectors: NDArray[Any]) -> dict[str, Values]:
    """For each question 1 if it is answered rightly, and a half for a tie.

    A question is four unit vectors: two anchors, and the two sentences in the anchors' styles.
    """
    distances = 1 - vectors.astype(float) @ vectors.transpose(0, 2, 1)
    matched = np.hypot(distances[:, 0, 2], distances[:, 1, 3])
    crossed = np.hypot(distances[:, 0, 3], distances[:, 1, 2])
    # The second anchor has the first one's content, and the third sentence its style.
    margins = {
        "STEL": crossed - matched,
        "STEL-or-Content": distances[:, 0, 1] - distances[:, 0, 2],
    }
    # Rounded, as two sentences that a model reads alike may differ in the last digit.
    return {name: (np.sign(margin.round(6)) + 1) / 2 for name, margin in margins.items()}


def stel(method: Any, texts: pd.DataFrame) -> Iterator[Row]:
    vectors = side_vectors(method, [[text] for text in texts["text"]])
    subsets = texts["subset"].to_numpy()[::4]
    for metric, credits in stel_credits(vectors.reshape(len(subsets), 4, -1)).items():
        by_subset = pd.Series(credits).groupby(subsets, sort=False)
        yield {"metric": metric, "score": by_subset.mean().mean(), "total": len(credits)}
        for subset, part in by_subset:
            yield {"subset": subset, "metric": metric, "score": part.mean(), "total": len(part)}
