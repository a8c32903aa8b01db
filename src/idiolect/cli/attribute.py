"""`idiolect attribute`: which of the known authors wrote each questioned text."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from idiolect.api import MASK_ALONE, Model
from idiolect.cli.casework import reference_given
from idiolect.cli.output import aligned, show
from idiolect.errors import IdiolectError
from idiolect.evaluation.sides import Side
from idiolect.forensic.attribution import (
    Candidates,
    CandidatesOnReference,
    credited,
    without_copies,
)
from idiolect.forensic.candidates import KnownTexts
from idiolect.forensic.closed import ClosedSet
from idiolect.forensic.population import documents_by_author
from idiolect.forensic.reference import Reference
from idiolect.forensic.verdicts import NOT_GRADED, ratio, validation_in_words
from idiolect.frames import read_frame
from idiolect.workflow.opening import opened, read_texts

Answer = dict[str, Any]


def _ranking(answer: Answer) -> list[str]:
    columns: dict[str, tuple[str, Callable[[Any], str]]] = {
        "author": ("candidate", str),
        "score": ("score", "{:.3f}".format),
        "likelihood_ratio": ("ratio", ratio),
        "verbal": ("", lambda words: words.partition(",")[0]),
    }
    shown = {key: column for key, column in columns.items() if key in answer["candidates"][0]}
    rows = [[write(row[key]) for key, (_, write) in shown.items()] for row in answer["candidates"]]
    return aligned([[heading for heading, _ in shown.values()], *rows])


def _grounds(answer: Answer) -> Iterator[str]:
    if answer.get("false_accept_rate") is not None:
        yield (
            f"Someone else is taken for a candidate up to {answer['false_accept_rate']:.1%} "
            f"of the time, measured on {answer['measured_on']}."
        )
        if (missed := answer["false_reject_rate"]) is None:
            yield "How often a true author is turned away is unknown: no candidate has two texts."
        else:
            yield (
                f"A true author is turned away {missed:.1%} of the time, measured on "
                f"{answer['same_author_trials']:,} same-author trials."
            )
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
        if any(row.get("verbal") == NOT_GRADED for row in answer["candidates"]):
            yield warnings.pop(0).strip()
        nobody = "undecided" if answer.get("false_accept_rate") is None else "none of them"
        yield f"{answer['questioned']}: {answer['author'] or nobody}"
        yield from _ranking(answer)
        yield from (f"  {line}" for line in lines if line not in shared)
        yield from warnings
    yield from shared


def _with_ratios(closed: Answer, weighed: Answer) -> Answer:
    """The known texts choose, and the reference says how much speaks for each candidate."""
    rows = {row["author"]: row for row in weighed["candidates"]}
    return closed | {
        "candidates": [row | rows[row["author"]] for row in closed["candidates"]],
        "population": weighed["population"],
        "validation": weighed["validation"],
        "warnings": [
            *dict.fromkeys(
                w for w in weighed["warnings"] + closed["warnings"] if "--closed" not in w
            )
        ],
    }


def _answers(
    model: Model,
    reference: Reference | None,
    texts: pd.DataFrame,
    sides: Sequence[Side],
    given: Namespace,
) -> list[Answer]:
    documents = dict(sorted(documents_by_author(texts).items()))
    known = {
        name: [text for document in own for text in document] for name, own in documents.items()
    }
    rate, listed = given.false_accepts, given.top
    if not given.closed and (reference or not model.is_untrained):
        weigher = (
            CandidatesOnReference(reference, known)
            if reference
            else Candidates(model.network, model.calibrated(), known)
        )
        return [weigher.attribute(side, rate, listed) for side in sides]
    masking = reference.masking if reference else model.masking([*known.values()], given.mask)
    among = KnownTexts(ClosedSet(model.method, documents, masking), known)
    if not given.closed:
        return among.best_if_clear(sides, rate, listed)
    answers = among.best_of(sides, listed)
    if not reference:
        return answers
    weigher = CandidatesOnReference(reference, known)
    return [
        _with_ratios(a, weigher.attribute(side, rate, len(known)))
        for a, side in zip(answers, sides, strict=True)
    ]


def execute(given: Namespace) -> None:
    questioned = [read_texts([path], given.encoding) for path in given.questioned]
    model = Model(given.model, **dict(given.set))
    sides = [
        model.as_side(texts, str(path))
        for texts, path in zip(questioned, given.questioned, strict=True)
    ]
    reference = None
    if given.reference:
        # The flags describe --known, and so a reference only if it is a file of the same kind.
        reference = reference_given(
            model, given, given.reference.suffixes == given.known.suffixes != []
        )
    elif not given.closed and not model.is_untrained:
        if given.mask:
            raise IdiolectError(MASK_ALONE)
        model.calibrated()
    with opened(given.known, vars(given)) as corpus:
        corpus.funnel.require_authors(1, "to compare with")
        texts = read_frame(corpus.cleaned, columns=["author", "thread", "document", "text"])
    texts["text"] = model.prepared(texts["text"])
    known, holders = without_copies(texts.groupby("author")["text"].agg(list).to_dict(), sides)
    texts = texts[texts["text"].isin({text for own in known.values() for text in own})]
    answers = [
        {"questioned": str(path)} | credited(answer, filed)
        for path, answer, filed in zip(
            given.questioned, _answers(model, reference, texts, sides, given), holders, strict=True
        )
    ]
    show(answers, _lines(answers), given.json)
