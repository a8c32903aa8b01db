"""`idiolect attribute`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import pandas as pd

from idiolect.api import Model, as_side
from idiolect.cli.inputs import opened, read_texts
from idiolect.cli.output import aligned, ratio, show
from idiolect.evidence.attribution import Candidates


def _lines(answers: list[dict[str, Any]]) -> Iterator[str]:
    for answer in answers:
        yield f"{answer['questioned']}: {answer['author'] or 'none of them'}"
        rows = [
            (own["author"], ratio(own["likelihood_ratio"]), own["verbal"])
            for own in answer["candidates"]
        ]
        yield from aligned([("candidate", "ratio", ""), *rows])
        yield (
            f"  A stranger is taken for a candidate up to {answer['false_accept_rate']:.1%} of "
            f"the time, measured on {answer['measured_on']}."
        )
        yield from (f"  Warning: {warning}" for warning in answer["warnings"])


def execute(given: Namespace) -> None:
    sides = [as_side(read_texts([path], given.encoding), str(path)) for path in given.questioned]
    model = Model(given.model)
    calibration = model.calibrated()
    with opened(given.known, given) as own:
        own.funnel.require_authors(1, "to compare with")
        texts = pd.read_parquet(own.cleaned, columns=["author", "text"])
    known = texts.groupby("author")["text"].agg(list).to_dict()
    candidates, theirs, answers = (
        Candidates(model.network, calibration, known),
        {*texts["text"]},
        [],
    )
    for path, side in zip(given.questioned, sides, strict=True):
        answer = candidates.attribute(side, given.false_accepts, given.top)
        if theirs.intersection(side):
            answer["warnings"].append("The text is itself among the known texts.")
        answers.append({"questioned": str(path)} | answer)
    show(answers, _lines(answers), given.json)
