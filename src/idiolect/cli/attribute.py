"""`idiolect attribute`: which of the known authors wrote each questioned text."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

from idiolect.api import Model
from idiolect.cli.arguments import reading_options
from idiolect.cli.casework import reference_given, write_report
from idiolect.cli.output import aligned, show
from idiolect.forensic.grounds import grounds
from idiolect.forensic.verdicts import ratio, validation_in_words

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
    yield from grounds(answer)
    yield from [validation_in_words(answer["validation"])] if answer.get("validation") else []


def _lines(answers: list[Answer]) -> Iterator[str]:
    """What is the same for every text is said once, at the end."""
    each = [[*_grounds(answer)] for answer in answers]
    shared = [line for line in each[0] if len(answers) > 1 and all(line in own for own in each)]
    for answer, lines in zip(answers, each, strict=True):
        warnings = [f"  Warning: {warning}" for warning in answer["warnings"]]
        nobody = "undecided" if answer["undecided"] else "none of them"
        yield f"{answer['questioned']}: {answer['author'] or nobody}"
        yield from [f"  {answer['warnings'][0]}"] if answer["undecided"] else []
        yield from _ranking(answer)
        yield from (f"  {line}" for line in lines if line not in shared)
        yield from warnings[answer["undecided"] :]
    yield from shared


def execute(given: Namespace) -> None:
    model = Model(given.model, **dict(given.set))
    # The flags describe --known, and so a reference only if it is a file of the same kind.
    alike = bool(given.reference) and given.reference.suffixes == given.known.suffixes != []
    found = model.attribute(
        given.known,
        given.questioned,
        reference := reference_given(model, given, alike),
        closed=given.closed,
        false_accepts=given.false_accepts,
        top=given.top,
        mask=None if reference else given.mask,
        genres=given.genres,
        **reading_options(given),
    )
    write_report(found, given)
    answers = [
        {"questioned": str(path)} | asdict(answer)
        for path, answer in zip(given.questioned, found, strict=True)
    ]
    show(answers, _lines(answers), given.json)
