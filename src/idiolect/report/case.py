"""The report of one case: a page that needs no other file, for the screen and for print."""

from __future__ import annotations

import platform
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from idiolect.corpus.words import WORD_OR_MARK
from idiolect.files import digest_of, files_under, sha256_of
from idiolect.forensic.evidence import Weight
from idiolect.forensic.verdicts import SUPPORT, Verdict, ratio, validation_in_words
from idiolect.methods.folder import Description
from idiolect.report.figures import COLOURS
from idiolect.report.pages import picture, write_page

LIBRARIES = ("idiolect", "numpy", "scikit-learn", "torch", "transformers", "ftfy")
KINDS = {False: ("different authors", COLOURS[1], "--"), True: ("same author", COLOURS[0], "-")}
FILES_LISTED = 20  # of one source; more get one checksum together


@dataclass(frozen=True)
class CaseReport:
    verdict: Verdict
    weight: Weight
    model: Description
    sources: Mapping[str, Sequence[Path]]
    mask: str | None

    def write(self, code: str, output: Path) -> None:
        """`code` names the version of this package."""
        _write(self, code, output)


def _distributions(axes: Axes, trials: pd.DataFrame) -> None:
    edges = np.histogram_bin_edges(trials["log10_lr"], 24)
    for same, (label, colour, dashes) in KINDS.items():
        counts = np.histogram(trials["log10_lr"][trials["same"] == same], edges)[0]
        axes.stairs(
            100 * counts / counts.sum(), edges, color=colour, ls=dashes, lw=1.5, label=label
        )
    axes.set(ylabel="Trials (%)", title="The case among the reference's trials")


def _tippett(axes: Axes, trials: pd.DataFrame) -> None:
    for same, (label, colour, dashes) in KINDS.items():
        ratios = trials["log10_lr"][trials["same"] == same]
        side = "at or below" if same else "at or above"
        axes.ecdf(ratios, complementary=not same, color=colour, ls=dashes, label=f"{label}, {side}")
    axes.set(ylabel="Share of trials", title="Tippett plot")


def _with_case(
    draw: Callable[..., None], trials: pd.DataFrame, log10_lr: float, axes: Axes
) -> None:
    draw(axes, trials.assign(log10_lr=trials["llr"] / np.log(10)))
    axes.axvline(log10_lr, color="black", linewidth=1.5, label="this case")
    axes.set_xlabel("log10 likelihood ratio")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), fontsize=8)


def _pictures(trials: pd.DataFrame, log10_lr: float) -> Iterator[str]:
    for draw in (_distributions, _tippett):
        yield picture(partial(_with_case, draw, trials, log10_lr), (4, 3.4))


def marked(text: str, evidence: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    """The whole text in runs, each with its mark: `same`, `different`, `topic` or none."""
    marks = {
        effect["word"]: "topic"
        if effect["kind"] == "topic"
        else "same"
        if effect["log10_lr"] > 0
        else "different"
        for effect in evidence
    }
    position = 0
    for word in WORD_OR_MARK.finditer(text):
        if word[0] in marks:
            yield from [(text[position : word.start()], ""), (word[0], marks[word[0]])]
            position = word.end()
    yield text[position:], ""


def _checksums(case: CaseReport) -> Iterator[list[str]]:
    for role, paths in case.sources.items():
        for path in paths:
            files = files_under(path)
            if len(files) > FILES_LISTED:
                together = digest_of([*map(sha256_of, files)])
                yield [
                    role,
                    f"{path.name} ({len(files):,} files)",
                    f"{together} (of their checksums)",
                ]
            else:
                yield from (
                    [role, str(file.relative_to(path.parent)), sha256_of(file)] for file in files
                )


def _versions() -> Iterator[str]:
    yield f"Python {platform.python_version()}"
    for name in LIBRARIES:
        with suppress(PackageNotFoundError):  # a checkout is not installed
            yield f"{name} {version(name)}"


def _write(case: CaseReport, code: str, output: Path) -> None:
    verdict, lower, steps = case.verdict, 1, []
    trials, log10_lr = case.weight.basis.trials if case.weight.basis else None, verdict.log10_lr
    for upper, strength in SUPPORT.items():
        steps.append((f"{lower:,} to {upper:,}", strength))
        lower = upper
    write_page(
        "case.html",
        output,
        verdict=verdict,
        ratio=ratio,
        validation=verdict.validation and validation_in_words(verdict.validation),
        pictures=[] if trials is None or log10_lr is None else [*_pictures(trials, log10_lr)],
        steps=[*steps, (f"above {lower:,}", "very strong")],
        sides={
            name: [[*marked(text, verdict.evidence)] for text in side]
            for name, side in zip("AB", case.weight.case[:2], strict=True)
        },
        model=case.model,
        mask=case.mask,
        checksums=[*_checksums(case)],
        versions=[code, *_versions()],
        today=date.today().isoformat(),
    )
