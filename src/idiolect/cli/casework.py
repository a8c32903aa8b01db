"""The commands that ask whether two sides have one author: `verify` and `evaluate`."""

import json
import logging
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from idiolect.api import Model, genre_pair
from idiolect.cli.arguments import reading_options
from idiolect.cli.output import aligned, show
from idiolect.config.checks import existing
from idiolect.errors import IdiolectError
from idiolect.evaluation.pan import ABSTAINS, evaluate_answers
from idiolect.evaluation.problems import read_problems
from idiolect.files import atomically
from idiolect.forensic.concordance import visible
from idiolect.forensic.evidence import Basis, Case, Evidence
from idiolect.forensic.reference import Reference
from idiolect.forensic.verdicts import Verdict, pan_value, ratio, validation_in_words
from idiolect.progress import progress
from idiolect.results import Result

log = logging.getLogger(__name__)

USAGE = "Give two sides (A.txt B.txt, or -a FILE... -b FILE...), or --pairs FILE with -o FILE."
EVIDENCE = {
    "style": "Style: what each function word, mark or construction adds to log10 of the ratio. It "
    "adds if both sides use it more than other writers do, or both less:",
    "topic": "Topic: these words move it too, and are no evidence of a writer (see --mask):",
}
PAIRS_PER_ROUND = 256
# What an answer for PAN calls each kind of caution about its own pair.
FLAWS = {
    **dict.fromkeys(["too_short", "hedged", "other_language", "other_register"], "doubtful"),
    **dict.fromkeys(["copies", "only_copies"], "sharing_a_passage"),
    "parties": "with_copies_in_reference",
}
ABOUT_ALL = ("few_writers", "uninformative", "register_unchecked")
COUNTS = {
    "doubtful": "are too short, or unlike that population",
    "sharing_a_passage": "have copied passages, which were left out",
    "with_copies_in_reference": "have a copy in the reference, which was left out for them",
    "unanswered": "cannot support a ratio, and get 0.5 with a `reason`",
    "too_close": "have a ratio too near 1 to call, and get 0.5",
}


def _verdict_lines(verdict: Verdict) -> Iterator[str]:
    if verdict.likelihood_ratio is None:
        yield f"No likelihood ratio can be given. {verdict.warnings[0]}"
        yield from (f"Warning: {warning}" for warning in verdict.warnings[1:])
        return
    interval = verdict.interval and " (95%: {} to {})".format(*map(ratio, verdict.interval))
    yield f"Likelihood ratio {ratio(verdict.likelihood_ratio)}{interval or ''}: {verdict.verbal}"
    yield verdict.population
    yield from [validation_in_words(verdict.validation)] if verdict.validation else []
    yield f"Score {verdict.score:.3f}, from {verdict.words[0]:,} and {verdict.words[1]:,} words"
    for kind, heading in EVIDENCE.items():
        effects = [effect for effect in verdict.evidence if effect["kind"] == kind]
        if rows := [(f"{e['log10_lr']:+.2f}", visible(e["word"]), *e["counts"]) for e in effects]:
            yield heading
            yield from aligned([("", "", "known", "questioned"), *rows])
    if rest := [(f"{part:+.2f}", name) for name, part in verdict.other_evidence.items()]:
        yield f"With these, the parts add up to {verdict.log10_lr:+.2f}:"
        yield from aligned(rest)
    yield from (f"Warning: {warning}" for warning in verdict.warnings)


def reference_given(model: Model, given: Namespace, with_flags: bool = True) -> Reference | None:
    if given.reference is None:
        return None
    options = reading_options(given) if with_flags else {}
    return model.reference(given.reference, given.mask, **options)


def _evidence(model: Model, given: Namespace) -> Evidence:
    reference = reference_given(model, given)
    return model.evidence(reference, None if reference else given.mask)


def _answer_pairs(given: Namespace) -> None:
    model = Model(given.model, **dict(given.set))
    problems, evidence = read_problems(given.pairs, given.encoding), _evidence(model, given)
    if not given.reference and not model.calibration:
        raise IdiolectError(f"The model in {model.folder} has no calibration. Give --reference.")
    counts = Counter(dict.fromkeys(["pairs", *COUNTS], 0))
    bases, warnings, genres = Counter[Basis](), dict[str, str](), genre_pair(given.genres)
    with (
        atomically(given.output) as partial,
        partial.open("w", encoding="utf-8") as answers,
        progress("Verifying", "pairs") as counter,
    ):
        while batch := list(islice(problems, PAIRS_PER_ROUND)):
            texts = iter(model.prepared(text for _, a, b in batch for text in (*a, *b)))
            cases = [
                Case([*islice(texts, len(a))], [*islice(texts, len(b))], genres)
                for _, a, b in batch
            ]
            for (id_, *_), weight in zip(batch, evidence.weigh(cases), strict=True):
                answer = {"id": id_, "value": pan_value(weight, model.method)}
                flaws = [*dict.fromkeys(FLAWS[c.kind] for c in weight.cautions if c.kind in FLAWS)]
                if weight.llr is None:
                    answer["reason"], flaws = str(weight.cautions[0]), [*flaws, "unanswered"]
                elif weight.basis:
                    bases[weight.basis] += 1
                    counts["too_close"] += answer["value"] == ABSTAINS
                print(json.dumps(answer | ({"warnings": flaws} if flaws else {})), file=answers)
                counts.update(flaws, pairs=1)
                warnings = {
                    c.kind: str(c) for c in weight.cautions if c.kind in ABOUT_ALL
                } | warnings
            counter.update(len(batch))
    for warning in warnings.values():
        log.warning("Warning: %s", warning)
    usual = max(bases, key=bases.__getitem__, default=None)  # that of the commonest lengths
    population, validation = (usual.population, usual.validation()) if usual else ("", None)
    lines = [f"Wrote {counts['pairs']:,} answers.", population]
    lines += [validation_in_words(validation)] if validation else []
    lines += [f"{counts[name]:,} pairs {what}." for name, what in COUNTS.items() if counts[name]]
    about = {"population": population, "validation": validation, "warnings": [*warnings.values()]}
    show({**counts, "file": str(given.output), **about}, filter(None, lines), given.json)


def write_report(result: Result, given: Namespace) -> None:
    if given.report:
        result.save(given.report, case_number=given.case_number, examiner=given.examiner)
        log.info("The report is in %s", given.report)


def _answer_case(given: Namespace, sides: list[list[Path]]) -> None:
    model, encoding = Model(given.model, **dict(given.set)), given.encoding
    for path in (path for side in sides for path in side):  # before a reference takes its time
        existing(str(path), "the text")
    reference = reference_given(model, given)
    mask = None if reference else given.mask
    a, b = sides
    verdict = model.verify(a, b, given.explain, reference, mask, given.genres, encoding=encoding)
    write_report(verdict, given)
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
