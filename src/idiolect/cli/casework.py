"""The commands that ask who wrote a text: `verify`, `attribute` and `evaluate`."""

import json
import logging
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from idiolect.api import Model, as_side, tidied
from idiolect.cli.inputs import opened, read_texts
from idiolect.cli.output import aligned, ratio, show
from idiolect.errors import IdiolectError
from idiolect.evaluation.pan import ABSTAINS, evaluate_answers, read_pairs
from idiolect.evaluation.sides import compare, words_in
from idiolect.files import atomically
from idiolect.forensic.attribution import Candidates
from idiolect.forensic.verdicts import Verdict, model_warnings, population_warnings, side_warnings
from idiolect.progress import progress

log = logging.getLogger(__name__)

PAIRS_PER_ROUND, CHECKS = 256, 32
USAGE = "Give two sides (A.txt B.txt, or -a FILE... -b FILE...), or --pairs FILE with -o FILE."


def _verdict_lines(verdict: Verdict) -> Iterator[str]:
    if verdict.likelihood_ratio is not None:
        yield f"Likelihood ratio {ratio(verdict.likelihood_ratio)}: {verdict.verbal}"
    yield "Score {:.3f}, from {:,} and {:,} words".format(verdict.score, *verdict.words)
    if verdict.evidence:
        yield "What each word or mark adds to log10 of the ratio (+ speaks for one author):"
        rows = [
            (f"{effect['log10_lr']:+.2f}", effect["word"], *effect["counts"])
            for effect in verdict.evidence
        ]
        yield from aligned([("", "", "in A", "in B"), *rows])
    yield from (f"Warning: {warning}" for warning in verdict.warnings)


def _answer_pairs(given: Namespace) -> None:
    model, pairs = Model(given.model), read_pairs(given.pairs)
    calibration, counts = model.calibrated(), {"pairs": 0, "doubtful": 0, "unanswered": 0}
    non_targets: list[float] = []
    with (
        atomically(given.output) as partial,
        partial.open("w", encoding="utf-8") as answers,
        progress("Verifying", "pairs") as counter,
    ):
        while batch := list(islice(pairs, PAIRS_PER_ROUND)):
            sides = [[text] for text in tidied(text for _, pair in batch for text in pair)]
            rows = np.arange(len(sides)).reshape(-1, 2)
            # Sides of two different pairs nearly always have two authors, which checks the model.
            both = np.vstack([rows, np.stack([rows[:-1, 0], rows[::-1, 1][:-1]], axis=1)[:CHECKS]])
            words, line = np.array([*map(words_in, sides)])[both], calibration.line
            llr = line.bounded(line.unbounded(compare(model.network, sides, both), *words.T))
            non_targets += llr[len(batch) :].tolist()
            words, llr = words[: len(batch)], llr[: len(batch)]
            values = np.where(words.all(axis=1), expit(llr), ABSTAINS)
            for (id_, _), value in zip(batch, values.tolist(), strict=True):
                print(json.dumps({"id": id_, "value": value}), file=answers)
            doubtful = np.array([any(side_warnings(side, "It", calibration)) for side in sides])
            counts["pairs"] += len(batch)
            counts["doubtful"] += int(doubtful[rows].any(axis=1).sum())
            counts["unanswered"] += int((~words.all(axis=1)).sum())
            counter.update(len(batch))
    for warning in [*model_warnings(calibration), *population_warnings(np.array(non_targets))]:
        log.warning("Warning: %s", warning)
    summary = (
        "Wrote {pairs:,} answers. {doubtful:,} pairs have a text that is too short or unlike the "
        "training corpus, and {unanswered:,} an empty one, which gets 0.5."
    )
    show(counts | {"file": str(given.output)}, [summary.format(**counts)], given.json)


def verify(given: Namespace) -> None:
    sides = [[path] for path in given.sides] + [paths for paths in (given.a, given.b) if paths]
    if given.pairs and given.output and not sides:
        if given.pairs.resolve() == given.output.resolve():
            raise IdiolectError(f"{given.output} holds the pairs. Choose another file to write.")
        _answer_pairs(given)
    elif len(sides) == 2 and not given.pairs and not given.output:
        a, b = (read_texts(paths, given.encoding) for paths in sides)
        verdict = Model(given.model).verify(a, b, given.explain)
        show(asdict(verdict), _verdict_lines(verdict), given.json)
    else:
        raise IdiolectError(USAGE)


def _attribution_lines(answers: list[dict[str, Any]]) -> Iterator[str]:
    for answer in answers:
        yield f"{answer['questioned']}: {answer['author'] or 'none of them'}"
        rows = [
            (row["author"], ratio(row["likelihood_ratio"]), row["verbal"])
            for row in answer["candidates"]
        ]
        yield from aligned([("candidate", "ratio", ""), *rows])
        yield (
            f"  Someone else is taken for a candidate up to {answer['false_accept_rate']:.1%} "
            f"of the time, measured on {answer['measured_on']}."
        )
        yield from (f"  Warning: {warning}" for warning in answer["warnings"])


def attribute(given: Namespace) -> None:
    sides = [as_side(read_texts([path], given.encoding), str(path)) for path in given.questioned]
    model = Model(given.model)
    calibration = model.calibrated()
    with opened(given.known, given) as corpus:
        corpus.funnel.require_authors(1, "to compare with")
        texts = pd.read_parquet(corpus.cleaned, columns=["author", "text"])
    known = texts.groupby("author")["text"].agg(list).to_dict()
    candidates = Candidates(model.network, calibration, known)
    known_texts, answers = set(texts["text"]), []
    for path, side in zip(given.questioned, sides, strict=True):
        answer = candidates.attribute(side, given.false_accepts, given.top)
        if known_texts.intersection(side):
            answer["warnings"].append("The text is itself among the known texts.")
        answers.append({"questioned": str(path)} | answer)
    show(answers, _attribution_lines(answers), given.json)


def evaluate(given: Namespace) -> None:
    """The result is JSON, with or without --json."""
    measures, missing = evaluate_answers(given.answers, given.truth)
    if missing:
        log.warning("Warning: %d pairs have no answer, and count as abstentions", missing)
    show(measures, [], as_json=True)
