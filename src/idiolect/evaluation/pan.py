"""The files and the measures of PAN's authorship verification task (Kestemont et al., 2020)."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import scipy

from idiolect.corpus.decoding import TextLines, well_formed
from idiolect.errors import IdiolectError
from idiolect.evaluation.calibration import Truth, Values, cllr

ABSTAINS, SUREST = 0.5, 1e-6  # a wrong answer of 0 or 1 would make Cllr infinite
Value = TypeVar("Value")


def _from_line(line: str, field: str) -> dict[str, Any]:
    """PAN 2013 to 2015 have a problem's name and then its answer, which may be Y, N or `-`."""
    name, value = re.split(r"[\s,;]+(?=[^\s,;]+$)", line.strip())
    answers = {"Y": True, "N": False, "-": ABSTAINS}
    return {"id": name, field: answers[value.upper()] if value.upper() in answers else float(value)}


def _records(
    path: Path, field: str, convert: Callable[[Any], Value]
) -> Iterator[tuple[Any, Value]]:
    seen, plain = set(), None
    with path.open("rb") as stream:
        for number, line in enumerate(TextLines(stream, stream.peek(256), str(path), None), 1):
            if not line.strip():
                continue
            if plain is None:
                plain = field != "pair" and path.suffix != ".jsonl" and line.strip()[0] not in "{["
            try:
                record = _from_line(line, field) if plain else json.loads(line, strict=False)
                found = record["id"], convert(record[field])
            except (ValueError, KeyError, TypeError, RecursionError) as error:
                wanted = (
                    f"a problem's name and then {'Y or N' if field == 'same' else 'its answer'}"
                    if plain
                    else f"a JSON record with `id` and `{field}`: "
                    f"{'it lacks ' * isinstance(error, KeyError)}{error}"
                )
                raise IdiolectError(f"{path}, line {number}, should be {wanted}.") from None
            if str(found[0]) in seen:
                raise IdiolectError(f"{path}, line {number}, repeats the id {found[0]!r}.")
            seen.add(str(found[0]))
            yield found
    if not seen:
        raise IdiolectError(f"{path} holds no records.")


def _two_texts(value: Any) -> list[str]:
    if not isinstance(value, list) or [type(text) for text in value] != [str, str]:
        raise ValueError("a pair is a list of two texts")
    return [*map(well_formed, value)]


def _probability(value: Any) -> float:
    (number,) = value if isinstance(value, list) else [value]  # some systems wrap it
    if not 0 <= float(number) <= 1:
        raise ValueError(f"{number} is not between 0 and 1")
    return float(number)


def _flag(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError(f"{value!r} is neither true nor false")
    return bool(value)


def read_pairs(path: Path) -> Iterator[tuple[Any, list[str]]]:
    return _records(path, "pair", _two_texts)


def read_truth(path: Path) -> dict[str, bool]:
    return {str(id_): value for id_, value in _records(path, "same", _flag)}


def read_solved(pairs: Path, truth: Path) -> Iterator[tuple[str, list[str], bool]]:
    """Each pair's id, its two texts and its answer."""
    known = read_truth(truth)
    for id_, texts in read_pairs(pairs):
        if str(id_) not in known:
            raise IdiolectError(f"{truth} has no answer for the pair {id_!r} of {pairs}.")
        yield str(id_), texts, known[str(id_)]


def pan_measures(same: Truth, values: Values) -> dict[str, float]:
    size, unanswered = len(values), np.sum(values == ABSTAINS)
    hits, false = np.sum(same & (values > ABSTAINS)), np.sum(~same & (values > ABSTAINS))
    missed = np.sum(same & (values < ABSTAINS))
    correct = size - unanswered - false - missed
    from sklearn.metrics import roc_auc_score  # slow to import, and one case needs none

    measures = {
        "auc": roc_auc_score(same, values),
        "c@1": (correct + unanswered * correct / size) / size,
        "f_05_u": hits and 1.25 * hits / (1.25 * hits + 0.25 * (missed + unanswered) + false),
        "F1": hits and 2 * hits / (2 * hits + false + missed),
        "brier": 1 - np.mean((values - same) ** 2),
    }
    measures["overall"] = np.mean([*measures.values()])
    measures["cllr"] = cllr(same, scipy.special.logit(values.clip(SUREST, 1 - SUREST)))
    return {name: float(value) for name, value in measures.items()}


def evaluate_answers(answers: Path, truth: Path) -> tuple[dict[str, float], int]:
    """The measures, and how many pairs have no answer, which counts as abstaining."""
    given = {str(id_): value for id_, value in _records(answers, "value", _probability)}
    known = read_truth(truth)
    if unknown := given.keys() - known.keys():
        raise IdiolectError(
            f"{len(unknown)} answers, such as {min(unknown)!r}, are not in {truth}."
        )
    if len(set(known.values())) < 2:
        raise IdiolectError(f"{truth} needs pairs of both kinds: AUC is undefined without.")
    values = np.array([given.get(id_, ABSTAINS) for id_ in known])
    return pan_measures(np.array([*known.values()]), values), len(known) - len(given)
