"""`idiolect verify`."""

import json
import logging
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice

import numpy as np
from scipy.special import expit

from idiolect.api import Model, tidied
from idiolect.cli.inputs import read_texts
from idiolect.cli.output import aligned, ratio, show
from idiolect.errors import IdiolectError
from idiolect.evidence.comparing import compare, words_in
from idiolect.evidence.pan import ABSTAINS, read_pairs
from idiolect.evidence.verdicts import Verdict, model_warnings, population_warnings, side_warnings
from idiolect.files import atomically
from idiolect.progress import progress

log = logging.getLogger(__name__)

PAIRS_PER_ROUND, CHECKS = 256, 32
USAGE = "Give two sides (A.txt B.txt, or -a FILE... -b FILE...), or --pairs FILE with -o FILE."


def _lines(verdict: Verdict) -> Iterator[str]:
    if verdict.likelihood_ratio is not None:
        yield f"Likelihood ratio {ratio(verdict.likelihood_ratio)}: {verdict.verbal}"
    yield "Score {:.3f}, from {:,} and {:,} words".format(verdict.score, *verdict.words)
    if verdict.evidence:
        yield "What each word or mark adds to log10 of the ratio (+ speaks for one author):"
        rows = [
            (f"{own['log10_lr']:+.2f}", own["word"], *own["counts"]) for own in verdict.evidence
        ]
        yield from aligned([("", "", "in A", "in B"), *rows])
    yield from (f"Warning: {warning}" for warning in verdict.warnings)


def _answer_pairs(given: Namespace) -> None:
    model, pairs = Model(given.model), read_pairs(given.pairs)
    calibration, counts = model.calibrated(), {"pairs": 0, "doubtful": 0, "unanswered": 0}
    strangers: list[float] = []
    with (
        atomically(given.output) as partial,
        partial.open("w", encoding="utf-8") as answers,
        progress("Verifying", "pairs") as counter,
    ):
        while own := list(islice(pairs, PAIRS_PER_ROUND)):
            sides = [[text] for text in tidied(text for _, pair in own for text in pair)]
            rows = np.arange(len(sides)).reshape(-1, 2)
            # The sides of two different pairs are nearly always strangers: a check on the model.
            both = np.vstack([rows, np.stack([rows[:-1, 0], rows[::-1, 1][:-1]], axis=1)[:CHECKS]])
            words, line = np.array([*map(words_in, sides)])[both], calibration.line
            llr = line.bounded(line.unbounded(compare(model.network, sides, both), *words.T))
            strangers += llr[len(own) :].tolist()
            words, llr = words[: len(own)], llr[: len(own)]
            values = np.where(words.all(axis=1), expit(llr), ABSTAINS)
            for (id_, _), value in zip(own, values.tolist(), strict=True):
                print(json.dumps({"id": id_, "value": value}), file=answers)
            doubtful = np.array([any(side_warnings(side, "It", calibration)) for side in sides])
            counts["pairs"] += len(own)
            counts["doubtful"] += int(doubtful[rows].any(axis=1).sum())
            counts["unanswered"] += int((~words.all(axis=1)).sum())
            counter.update(len(own))
    for warning in [*model_warnings(calibration), *population_warnings(np.array(strangers))]:
        log.warning("Warning: %s", warning)
    summary = (
        "Wrote {pairs:,} answers. {doubtful:,} pairs have a text that is too short or unlike the "
        "training corpus, and {unanswered:,} an empty one, which gets 0.5."
    )
    show(counts | {"file": str(given.output)}, [summary.format(**counts)], given.json)


def execute(given: Namespace) -> None:
    sides = [[path] for path in given.sides] + [own for own in (given.a, given.b) if own]
    if given.pairs and given.output and not sides:
        if given.pairs.resolve() == given.output.resolve():
            raise IdiolectError(f"{given.output} holds the pairs. Choose another file to write.")
        _answer_pairs(given)
    elif len(sides) == 2 and not given.pairs and not given.output:
        a, b = (read_texts(paths, given.encoding) for paths in sides)
        verdict = Model(given.model).verify(a, b, given.explain)
        show(asdict(verdict), _lines(verdict), given.json)
    else:
        raise IdiolectError(USAGE)
