"""The commands that ask whether two sides have one author: `verify` and `evaluate`."""

import json
import logging
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path

from idiolect.api import Model, genre_pair
from idiolect.cli.arguments import reading_options
from idiolect.cli.output import aligned, show
from idiolect.corpus.texts import read_texts
from idiolect.errors import IdiolectError
from idiolect.evaluation.pan import ABSTAINS, evaluate_answers
from idiolect.evaluation.problems import read_problems
from idiolect.files import atomically
from idiolect.forensic.evidence import Basis, Case, Evidence
from idiolect.forensic.reference import Reference
from idiolect.forensic.verdicts import Verdict, pan_value, ratio, validation_in_words
from idiolect.methods.folder import DESCRIPTION
from idiolect.progress import progress

log = logging.getLogger(__name__)

USAGE = "Give two sides (A.txt B.txt, or -a FILE... -b FILE...), or --pairs FILE with -o FILE."
EVIDENCE = {
    "style": "Style: what a function word or mark adds to log10 of the ratio (+ for one author):",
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
        if rows := [(f"{e['log10_lr']:+.2f}", e["word"], *e["counts"]) for e in effects]:
            yield heading
            yield from aligned([("", "", "in A", "in B"), *rows])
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


def _answer_case(given: Namespace, files: list[list[Path]]) -> None:
    a, b = (read_texts(paths, given.encoding) for paths in files)
    model = Model(given.model, **dict(given.set))
    weight = model.weigh(a, b, _evidence(model, given), given.genres)
    verdict = model.verdict(weight, given.explain or bool(given.report))
    if given.report:
        from idiolect.report.case import CaseReport  # matplotlib is slow to import
        from idiolect.workflow.digests import code_version
        from idiolect.workflow.installation import WORKFLOW

        sources = {
            "A": files[0],
            "B": files[1],
            "Reference": [given.reference] if given.reference else [],
            "Model": [] if model.is_untrained else [model.folder / DESCRIPTION],
        }
        report = CaseReport(verdict, weight, model.description, sources, given.mask)
        report.write(code_version(WORKFLOW), given.report)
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
