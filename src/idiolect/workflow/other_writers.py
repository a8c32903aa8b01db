"""Reading a reference population from a corpus, or from solved problems in PAN's layouts."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from idiolect.config.checks import existing
from idiolect.evaluation.problems import read_solved_problems
from idiolect.forensic.population import Population
from idiolect.frames import read_frame
from idiolect.workflow.opening import opened


def read_population(
    location: Path, options: Mapping[str, Any], prepare: Callable[[list[str]], list[str]]
) -> Population:
    """`options` say how to read a corpus, and `prepare` treats its texts as the case's are."""
    path = existing(str(location), "--reference")
    if problems := read_solved_problems(path):
        return Population.of_problems(problems).prepared(prepare)
    with opened(path, options) as corpus:
        texts = read_frame(corpus.cleaned, columns=["author", "thread", "document", "text"])
    return Population.of_corpus(texts).prepared(prepare)
