"""`idiolect attribute`: which of the known authors wrote each questioned text."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

from idiolect.api import Model
from idiolect.cli.arguments import reading_options
from idiolect.cli.casework import reference_given
from idiolect.cli.output import aligned, show
from idiolect.corpus.texts import read_texts
from idiolect.forensic.verdicts import rate_in_words, ratio, validation_in_words

Answer = dict[str, Any]


def _ranking(answer: Answer) -> list[str]:
    columns: dict[str, tuple[str, Callable[[Any], str]]] = {
        "author": ("candidate", str),
        "score": ("score", "{:.3f}".format),
        "likelihood_ratio": ("ratio", lambda value: ratio(value) if value else "none"),
        "verbal": ("", str),
    }
    weighed = any(row.get("likelihood_ratio") for row in answer["candidates"])
    shown = dict([*columns.items()][: 4 if weighed else 2])
    rows = [[write(row[key]) for key, (_, write) in shown.items()] for row in answer["candidates"]]
    return aligned([[heading for heading, _ in shown.values()], *rows]) if rows else []


def _grounds(answer: Answer) -> Iterator[str]:
    if answer.get("false_accept_rate") is not None:
        percent = f"{100 * answer['false_accept_rate']:g}"
        yield (
            f"Someone else is taken for a candidate about {percent}% of the time, judged by "
            f"{answer['measured_on']}."
        )
        if (missed := answer["false_reject_rate"]) is None:
            yield "How often a true author is turned away is unknown: no candidate has two texts."
        else:
            counts = answer["same_author_trials"], answer["false_reject_at_most"]
            yield f"A true author is turned away in {rate_in_words(missed, *counts)}"
    if found := answer.get("cross_validation"):
        yield (
            "The best candidate is the author of {correct:,} of {total:,} known documents when "
            "they are left out ({scheme}): {mean_over_candidates:.0%} for the average candidate, "
            "where chance gives {chance:.0%}.".format(**found)
        )
    yield from filter(None, [answer.get("choice"), answer.get("population")])
    yield from [validation_in_words(answer["validation"])] if answer.get("validation") else []


def _lines(answers: list[Answer]) -> Iterator[str]:
    """What is the same for every text is said once, at the end."""
    grounds = [[*_grounds(answer)] for answer in answers]
    shared = [line for line in grounds[0] if len(answers) > 1 and all(line in g for g in grounds)]
    for answer, lines in zip(answers, grounds, strict=True):
        warnings = [f"  Warning: {warning}" for warning in answer["warnings"]]
        nobody = "undecided" if answer["undecided"] else "none of them"
        yield f"{answer['questioned']}: {answer['author'] or nobody}"
        yield from [f"  {answer['warnings'][0]}"] if answer["undecided"] else []
        yield from _ranking(answer)
        yield from (f"  {line}" for line in lines if line not in shared)
        yield from warnings[answer["undecided"] :]
    yield from shared


def execute(given: Namespace) -> None:
    questioned = [read_texts([path], given.encoding) for path in given.questioned]
    model = Model(given.model, **dict(given.set))
    # The flags describe --known, and so a reference only if it is a file of the same kind.
    alike = bool(given.reference) and given.reference.suffixes == given.known.suffixes != []
    found = model.attribute(
        given.known,
        questioned,
        reference := reference_given(model, given, alike),
        closed=given.closed,
        false_accepts=given.false_accepts,
        top=given.top,
        mask=None if reference else given.mask,
        genres=given.genres,
        **reading_options(given),
    )
    answers = [
        {"questioned": str(path)} | asdict(answer)
        for path, answer in zip(given.questioned, found, strict=True)
    ]
    show(answers, _lines(answers), given.json)
