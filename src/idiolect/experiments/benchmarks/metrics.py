"""How a method is asked a benchmark's questions, and what its answers score.

Each function takes the method and the benchmark's texts, and yields rows. The row without a
`subset` is the result on the whole benchmark, and the others are those on its parts.
"""

import math
from collections.abc import Callable, Iterator
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import f1_score

from idiolect.errors import Unsupported
from idiolect.evaluation.calibration import Values
from idiolect.evaluation.metrics import WeightedMetrics
from idiolect.evaluation.pan import ABSTAINS, pan_measures
from idiolect.evaluation.rows import Row, notes
from idiolect.evaluation.sides import side_vectors
from idiolect.experiments.benchmarks.declaration import KNOWN, OUTSIDER, QUESTIONED
from idiolect.forensic.attribution import Candidates
from idiolect.forensic.boundaries import Solved
from idiolect.forensic.changes import ChangeFinder
from idiolect.forensic.copies import Copies
from idiolect.forensic.evidence import Case, Evidence
from idiolect.forensic.links import link
from idiolect.forensic.population import Document, Population
from idiolect.forensic.reference import Reference
from idiolect.forensic.scorers import AnyMethod
from idiolect.forensic.verdicts import TOO_CLOSE

FALSE_ACCEPTS = 0.2  # in an open set
RESAMPLES = 1000


def with_interval(
    measure: Callable[[Values], float], units: ArrayLike, sets: ArrayLike | None = None
) -> Row:
    """A score and its 95% bootstrap interval. `measure` takes a weight for each answer.

    `units` names what each answer belongs to, such as its author. Units are drawn whole and with
    replacement, within each of the `sets`. A single unit gives no interval.
    """
    answers = pd.DataFrame(
        {"unit": np.asarray(units), "set": 0 if sets is None else np.asarray(sets)}
    )
    codes = answers.groupby(["set", "unit"]).ngroup().to_numpy()
    sizes = answers.groupby("set")["unit"].nunique()
    row: Row = {"score": float(measure(np.ones(len(answers))))}
    if sizes.max() == 1:
        return row
    random = np.random.default_rng(0)  # every method meets the same resamples
    draws = np.hstack([random.multinomial(n, np.full(n, 1 / n), RESAMPLES) for n in sizes])
    low, high = np.nanquantile([measure(drawn[codes]) for drawn in draws], [0.025, 0.975])
    return row | {"score_low": float(low), "score_high": float(high)}


def _mean(values: ArrayLike, units: ArrayLike) -> Row:
    numbers = np.asarray(values, float)
    return with_interval(lambda weights: np.average(numbers, weights=weights), units)


def _problems(texts: pd.DataFrame) -> Iterator[tuple[str, list[str], list[str], bool]]:
    for name, problem in texts.groupby("owner", sort=False):
        known, questioned = (
            list(problem["text"][problem["role"] == r]) for r in (KNOWN, QUESTIONED)
        )
        yield name, known, questioned, bool(problem["same"].iloc[0])


def _pan_answer(llr: float | None) -> float:
    """The probability of one author. Every method, trained or not, abstains at a ratio near 1."""
    return ABSTAINS if llr is None or abs(llr) < math.log(TOO_CLOSE) else 1 / (1 + math.exp(-llr))


def _pan_row(answers: pd.DataFrame) -> Row:
    """Problems that share their questioned text are not independent, so they are drawn together."""
    same, values = answers["same"].to_numpy(), answers["value"].to_numpy()
    ranked, unanswered = WeightedMetrics(same, values, ABSTAINS), values == ABSTAINS
    correct = ~unanswered & ((values > ABSTAINS) == same)

    def product(weights: Values) -> float:
        right, left = (np.average(kind, weights=weights) for kind in (correct, unanswered))
        return float(ranked(weights)[2] * right * (1 + left))

    measures = pan_measures(same, values)
    return {
        "metric": "AUC \u00d7 c@1",
        **with_interval(product, answers["questioned"].factorize()[0], answers["subset"]),
        "total": len(values),
        "unanswered": int(unanswered.sum()),
        "auc": measures["auc"],
        "c@1": measures["c@1"],
    }


def _has_copies(case: Case, population: Population) -> bool:
    """Whether its two sides share a passage, or the reference has one of its texts."""
    texts, sides = [*case.a, *case.b], [0] * len(case.a) + [1] * len(case.b)
    return bool(population.parties(texts) or Copies(texts).shared_words(sides))


def auc_times_c_at_1(method: AnyMethod, texts: pd.DataFrame) -> Iterator[Row]:
    """Over all sets' answers together, as PAN ranked its systems: not the mean of the sets'.

    The last row is on the problems without copies, if only some have any.
    """
    answers, rows = [], []
    for subset, problems in texts.groupby("subset", sort=False):
        started = process_time()
        population = Population.of_problems(_problems(problems[problems["reference"]]))
        tested = list(_problems(problems[~problems["reference"]]))
        cases = [Case(a, b) for _, a, b, _ in tested]
        weights = Evidence(Reference(method, population)).weigh(cases)
        columns = {
            "same": [same for *_, same in tested],
            "value": [_pan_answer(weight.llr) for weight in weights],
            "questioned": ["".join(case.b) for case in cases],
            "copies": [_has_copies(case, population) for case in cases],
        }
        answers.append(pd.DataFrame(columns).assign(subset=subset))
        spent = {"cpu_seconds": round(process_time() - started)}
        rows.append({"subset": subset} | _pan_row(answers[-1]) | spent)
    pooled = pd.concat(answers)
    yield _pan_row(pooled)
    yield from rows
    if pooled["copies"].any() and (rest := pooled[~pooled["copies"]])["same"].nunique() == 2:
        yield {"subset": "without copies"} | _pan_row(rest)


def _candidates(method: AnyMethod, texts: pd.DataFrame) -> Candidates:
    known = texts[texts["role"] == KNOWN].groupby("owner")["text"].agg(list).to_dict()
    return Candidates(method, known)


def _share(metric: str, is_right: pd.Series, authors: pd.Series, candidates: Candidates) -> Row:
    counts = {"correct": int(is_right.sum()), "total": len(is_right)}
    return {
        "metric": metric,
        **_mean(is_right, authors),
        **counts,
        "candidates": len(candidates.known),
    }


def _attributed(candidates: Candidates, texts: pd.DataFrame) -> Iterator[Row]:
    questioned = texts[texts["role"] == QUESTIONED]
    if questioned.empty:
        raise Unsupported("the source has no questioned texts")
    if unknown := {*questioned["owner"]} - {*candidates.known}:
        raise Unsupported(f"the source has no known text by {min(unknown)}")
    named = [answer.author for answer in candidates.attribute([[t] for t in questioned["text"]])]
    is_right = questioned["owner"] == named
    for subset, answers in is_right.groupby(questioned["subset"]):
        metric = f"accuracy, {subset}" if subset else "accuracy"
        yield _share(metric, answers, questioned["owner"][answers.index], candidates)


def _validated(candidates: Candidates, metric: str) -> Row:
    if not (validation := candidates.closed.validation):
        raise Unsupported("fewer than two authors have a second text to leave out")
    authors = validation.table["author"]
    row = _share(metric, authors == validation.table["predicted"], authors, candidates)
    untested = f"{validation.untested} untested, as their authors have no other text"
    return row | {"note": notes(validation.scheme, untested if validation.untested else None)}


def accuracy(method: AnyMethod, texts: pd.DataFrame) -> Iterator[Row]:
    yield from _attributed(_candidates(method, texts), texts)


def leave_one_out(method: AnyMethod, texts: pd.DataFrame) -> Iterator[Row]:
    yield _validated(_candidates(method, texts), "accuracy")


def under_disguise(method: AnyMethod, texts: pd.DataFrame) -> Iterator[Row]:
    """Cross-validation on the known texts shows what the method does without a disguise."""
    candidates = _candidates(method, texts)
    yield _validated(candidates, "accuracy, ordinary style")
    yield from _attributed(candidates, texts)


def macro_f1(method: AnyMethod, texts: pd.DataFrame) -> Iterator[Row]:
    """The mean over problems, as PAN scores them. A problem is an open set if it has texts by
    no candidate. Those are not a class: giving one to a candidate only lowers her precision."""
    rows = []
    for subset, problem in texts.groupby("subset", sort=False):
        candidates, asked = _candidates(method, problem), problem[problem["role"] == QUESTIONED]
        rate = FALSE_ACCEPTS if (asked["owner"] == OUTSIDER).any() else None
        answers = candidates.attribute([[text] for text in asked["text"]], false_accepts=rate)
        named, authors = [a.author or OUTSIDER for a in answers], {*asked["owner"]} - {OUTSIDER}
        score = f1_score(asked["owner"], named, labels=sorted(authors), average="macro")
        counts = {"total": len(asked), "candidates": len(candidates.known)}
        rows.append({"subset": subset, "metric": "macro-F1", "score": score, **counts})
    mean = _mean([row["score"] for row in rows], range(len(rows)))
    yield {"metric": "macro-F1", **mean, "total": sum(row["total"] for row in rows)}
    yield from rows


def b_cubed(truth: NDArray[Any], found: NDArray[Any]) -> float:
    """The harmonic mean of precision and recall, each averaged over the texts.

    A text's precision is the share of its group that is by its author, and its recall the share of
    its author's texts that are in its group.
    """
    same, grouped = truth == truth[:, None], found == found[:, None]
    precision, recall = (
        np.mean((same & grouped).sum(1) / pairs.sum(1)) for pairs in (grouped, same)
    )
    return float(2 * precision * recall / (precision + recall))


def clustering(method: AnyMethod, texts: pd.DataFrame) -> Iterator[Row]:
    """The means over problems. A true pair that is not listed counts as never found."""
    measured = []
    for _, problem in texts.groupby("subset", sort=False):
        owners, groups = problem["owner"].to_numpy(), np.arange(len(problem))
        found = link(method, {str(n): [Document(text)] for n, text in enumerate(problem["text"])})
        for group in found.groups:
            groups[[*map(int, group)]] = int(group[0])
        hits = np.equal(*owners[found.links[["a", "b"]].to_numpy(int).T]).astype(bool)
        true_pairs = (np.sum(owners == owners[:, None]) - len(owners)) / 2
        precisions = (hits.cumsum() / np.arange(1, len(hits) + 1))[hits]
        measured.append((b_cubed(owners, groups), precisions.sum() / max(1, true_pairs)))
    for metric, scores in zip(
        ["B-cubed F", "mean average precision"], np.transpose(measured), strict=True
    ):
        yield {"metric": metric, **_mean(scores, range(len(scores))), "total": len(scores)}


def _changes_f1(truth: ArrayLike, found: ArrayLike, documents: ArrayLike) -> Row:
    """The mean F1 of the two classes: a change, and no change."""
    cells = 2 * np.array(truth, int) + np.array(found, int)

    def measure(weights: Values) -> float:
        neither, false, missed, both = np.bincount(cells, weights, minlength=4)
        errors = false + missed
        return float(np.mean([2 * n / (2 * n + errors) for n in (neither, both) if n + errors]))

    return with_interval(measure, documents)


def style_changes(method: AnyMethod, texts: pd.DataFrame) -> Iterator[Row]:
    """Over all the boundaries of a level. A paragraph is `same` if no change precedes it."""
    for level, own in texts.groupby("subset", sort=False):
        documents = {
            role: [
                Solved([*rows["text"]], [not same for same in rows["same"][1:]], number)
                for number, (_, rows) in enumerate(some.groupby("owner", sort=False))
            ]
            for role, some in own.groupby("role")
        }
        finder, tested = ChangeFinder(method, documents[KNOWN]), documents[QUESTIONED]
        found = [
            change for document in tested for change in finder.find(document.paragraphs).changes
        ]
        truth = [change for document in tested for change in document.changes]
        numbers = [n for n, document in enumerate(tested) for _ in document.changes]
        yield {
            "metric": f"macro-F1, {level}",
            **_changes_f1(truth, found, numbers),
            "total": len(truth),
        }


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


def stel(method: AnyMethod, texts: pd.DataFrame) -> Iterator[Row]:
    vectors = side_vectors(method, [[text] for text in texts["text"]])
    subsets = texts["subset"].to_numpy()[::4]
    for metric, credits in stel_credits(vectors.reshape(len(subsets), 4, -1)).items():
        by_subset = pd.Series(credits).groupby(subsets, sort=False)
        # Each set weighs the same, whatever its number of questions.
        shares = credits / by_subset.transform("size").to_numpy() / len(by_subset)
        mean = with_interval(shares.dot, range(len(credits)), subsets)
        yield {"metric": metric, **mean, "total": len(credits)}
        for subset, part in by_subset:
            yield {
                "subset": subset,
                "metric": metric,
                **_mean(part, part.index),
                "total": len(part),
            }
