"""The commands that ask whether two sides have one author: `verify` and `evaluate`."""

import json
import logging
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path

import numpy as np

from idiolect.api import MASK_ALONE, Model
from idiolect.cli.output import aligned, show
from idiolect.corpus.texts import read_texts
from idiolect.errors import IdiolectError
from idiolect.evaluation.pan import ABSTAINS, evaluate_answers
from idiolect.evaluation.problems import read_problems
from idiolect.files import atomically
from idiolect.forensic.batches import PAIRS_PER_ROUND, ByCalibration, ByReference, pan_values
from idiolect.forensic.reference import Reference
from idiolect.forensic.verdicts import NOT_GRADED, Verdict, ratio, validation_in_words
from idiolect.methods.folder import DESCRIPTION
from idiolect.progress import progress

log = logging.getLogger(__name__)

USAGE = "Give two sides (A.txt B.txt, or -a FILE... -b FILE...), or --pairs FILE with -o FILE."
EVIDENCE = {
    "style": "Style: what a function word or mark adds to log10 of the ratio (+ for one author):",
    "topic": "Topic: these words move it too, and are no evidence of a writer (see --mask):",
}
COUNTS = {
    "doubtful": "are too short, or unlike that population",
    "sharing_a_passage": "share ten words in a row, which is copying and not style",
    "with_copies_in_reference": "have a copy in the reference, which was left out for them",
    "unanswered": "have an empty text or too little of the reference left, and get 0.5",
    "too_close": "have a ratio too near 1 to call, and get 0.5",
}


def _verdict_lines(verdict: Verdict) -> Iterator[str]:
    warnings = [f"Warning: {warning}" for warning in verdict.warnings]
    if verdict.verbal == NOT_GRADED:
        yield warnings.pop(0)
    if verdict.likelihood_ratio is not None:
        interval = verdict.interval and " (95%: {} to {})".format(*map(ratio, verdict.interval))
        stated = ratio(verdict.likelihood_ratio) + (interval or "")
        yield f"Likelihood ratio {stated}: {verdict.verbal}"
        yield verdict.population
    yield from [validation_in_words(verdict.validation)] if verdict.validation else []
    yield "Score {:.3f}, from {:,} and {:,} words".format(verdict.score, *verdict.words)
    for kind, heading in EVIDENCE.items():
        effects = [effect for effect in verdict.evidence if effect["kind"] == kind]
        if rows := [(f"{e['log10_lr']:+.2f}", e["word"], *e["counts"]) for e in effects]:
            yield heading
            yield from aligned([("", "", "in A", "in B"), *rows])
    yield from warnings


def reference_given(model: Model, given: Namespace, with_flags: bool = True) -> Reference | None:
    if given.reference is None:
        if given.mask:
            raise IdiolectError(MASK_ALONE)
        return None
    options = {
        name: value
        for name, value in vars(given).items()
        if with_flags and name not in ("mask", "reference")
    }
    return model.reference(given.reference, given.mask, **options)


def _answer_pairs(given: Namespace) -> None:
    model, problems = (
        Model(given.model, **dict(given.set)),
        read_problems(given.pairs, given.encoding),
    )
    reference = reference_given(model, given)
    weigher = (
        ByReference(reference) if reference else ByCalibration(model.network, model.calibrated())
    )
    counts = Counter(dict.fromkeys(["pairs", *COUNTS], 0))
    with (
        atomically(given.output) as partial,
        partial.open("w", encoding="utf-8") as answers,
        progress("Verifying", "pairs") as counter,
    ):
        while batch := list(islice(problems, PAIRS_PER_ROUND)):
            texts = iter(model.prepared(text for _, a, b in batch for text in (*a, *b)))
            cases = [([*islice(texts, len(a))], [*islice(texts, len(b))]) for _, a, b in batch]
            llr, flags = weigher.weigh(cases)
            values = pan_values(model.method, llr, flags)
            counts["too_close"] += int(np.sum((values == ABSTAINS) & ~flags["unanswered"]))
            for row, (id_, _, _) in enumerate(batch):
                warnings = [name for name, flagged in flags.items() if flagged[row]]
                answer = {"id": id_, "value": float(values[row])}
                print(
                    json.dumps(answer | ({"warnings": warnings} if warnings else {})), file=answers
                )
            counts.update(
                {name: int(flagged.sum()) for name, flagged in flags.items()}, pairs=len(batch)
            )
            counter.update(len(batch))
    about = weigher.summary()
    for warning in about["warnings"]:
        log.warning("Warning: %s", warning)
    lines = [f"Wrote {counts['pairs']:,} answers.", about["population"]]
    lines += [validation_in_words(about["validation"])] if about["validation"] else []
    lines += [f"{counts[name]:,} pairs {what}." for name, what in COUNTS.items() if counts[name]]
    show({**counts, "file": str(given.output), **about}, lines, given.json)


def _answer_case(given: Namespace, files: list[list[Path]]) -> None:
    if given.report and given.report.suffix.lower() not in (".html", ".htm"):
        raise IdiolectError(f"The report is a web page: name {given.report} *.html.")
    a, b = (read_texts(paths, given.encoding) for paths in files)
    model = Model(given.model, **dict(given.set))
    reference = reference_given(model, given)
    if given.report and not reference:
        model.calibrated()
    verdict = model.verify(a, b, given.explain or bool(given.report), reference)
    if given.report:
        from idiolect.report.case import Case, write_case_report  # matplotlib is slow to import
        from idiolect.workflow.digests import code_version
        from idiolect.workflow.installation import WORKFLOW

        sides = model.as_side(a, "A"), model.as_side(b, "B")
        trials = reference.for_case(*sides).validated if reference else None
        sources = {
            "A": files[0],
            "B": files[1],
            "Reference": [given.reference] if reference else [],
            "Model": [] if model.is_untrained else [model.folder / DESCRIPTION],
        }
        write_case_report(
            Case(verdict, sides, trials, model.description, sources, given.mask),
            code_version(WORKFLOW),
            given.report,
        )
        log.info("The report is in %s", given.report)
        verdict = verdict if given.explain else replace(verdict, evidence=[])
    show(asdict(verdict), _verdict_lines(verdict), given.json)


def verify(given: Namespace) -> None:
    sides = [[path] for path in given.sides] + [paths for paths in (given.a, given.b) if paths]
    if given.pairs and given.output and not sides:
        if given.report:
            raise IdiolectError("--report is for one case, and cannot go with --pairs.")
        _answer_pairs(given)
    elif len(sides) == 2 and not given.pairs and not given.output:
        _answer_case(given, sides)
    else:
        raise IdiolectError(USAGE)


def evaluate(given: Namespace) -> None:
    """The result is JSON, with or without --json."""
    measures, missing = evaluate_answers(given.answers, given.truth)
    if missing:
        log.warning("Warning: %d pairs have no answer, and count as abstentions", missing)
    show(measures, [], as_json=True)
