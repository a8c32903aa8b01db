"""From a cleaned corpus to its pairs without Snakemake, with the seeds that a study would use."""

from pathlib import Path

from idiolect import machine
from idiolect.cli.inputs import Opened
from idiolect.corpus.database import Limits
from idiolect.corpus.filters import filter_corpus
from idiolect.corpus.pairs import write_pairs
from idiolect.seeds import derive_seed
from idiolect.workflow.plan import Study


def prepare(own: Opened, study: Study) -> list[Path]:
    """The eligible texts, the splits and the pairs, beside the cleaned corpus."""
    paths = [own.cleaned.with_stem(name) for name in ("eligible", "splits", "pairs")]
    corpus, limits = study.corpora[own.name], Limits(machine.cores())
    seed_name = study.seed_name(own.name)
    filtering, pairing = (derive_seed(study.seed, step, seed_name) for step in ("filters", "pairs"))
    filter_corpus(own.cleaned, paths[0], own.funnel, corpus.filters, filtering, limits)
    write_pairs(paths[0], paths[1], paths[2], corpus.splits, corpus.pairs, pairing)
    return paths
