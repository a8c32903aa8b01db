"""What the `preflight` study asks of the `paper` study: its addresses, and its work on GPUs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from idiolect.config import schema
from idiolect.config.checks import section
from idiolect.config.layers import stack
from idiolect.errors import IdiolectError
from idiolect.methods.planning import Model
from idiolect.workflow.plan import Corpus, Study, plan_study


@dataclass(frozen=True)
class Preflight:
    addresses: list[dict[str, Any]]
    encoders: list[tuple[str, str | None]]
    trainings: list[dict[str, Any]]


def _pairs(corpus: Corpus, model: Model, authors: int) -> dict[str, int]:
    """At most: an author with few texts gives fewer."""
    authors = min(authors, corpus.filters["max_authors"] or authors)
    train, dev, test = corpus.splits["train"], corpus.splits["dev"], corpus.splits["test"]
    if model.on_tercile:  # a tercile of the test authors, tested on the development authors
        held_out = corpus.settings["partitions"]["held_out"]
        train, dev, test = test / 3 * (1 - held_out), test / 3 * held_out, dev
    each = corpus.pairs["per_author"]
    training = round(2 * authors * train * (corpus.pairs["per_training_author"] or each))
    training = min(training, model.settings.get("max_pairs") or training)
    return {
        "train": training // 2 if model.method.same_author_only else training,
        "dev": round(2 * authors * dev * each),
        "test": round(2 * authors * test * each),
    }


def _trainings(paper: Study, authors: Mapping[str, int]) -> Iterator[dict[str, Any]]:
    for name, corpus in paper.corpora.items():
        if name not in authors:
            raise IdiolectError(f"'preflight.authors' should say how many authors {name} has.")
        runs = {row.run for rows in corpus.score_rows.values() for row in rows}
        for run in sorted(runs):
            if (model := paper.models[run]).needs.gpu and "epochs" in model.settings:
                size = {key: model.settings[key] for key in ("epochs", "max_tokens")}
                pairs = _pairs(corpus, model, authors[name])
                yield {"name": f"{name}.{run}", "recipe": model.recipe} | size | pairs


def plan_preflight(config: Mapping[str, Any], config_folder: Path) -> Preflight | None:
    if config["preflight"] is None:
        return None
    given = section(schema.Preflight, config["preflight"], "preflight")
    overrides = given["paper"] | {"study": "paper"}
    paper = plan_study(stack(config_folder, overrides, [], None), config_folder)
    addresses = {
        source.location: source.request()
        | {"corpus": name, "groups": source.groups and source.groups.location}
        | {"spare_parts": corpus.origin["max_missing_share"] * len(corpus.origin["parts"])}
        for name, corpus in paper.corpora.items()
        for source in chain(*corpus.prices.values(), *corpus.texts.values())
        if source.kind == "url"
    }
    encoders = dict.fromkeys(
        (encoder.name, encoder.revision) for encoder in paper.encoders().values()
    )
    return Preflight(
        [*addresses.values()], list(encoders), list(_trainings(paper, given["authors"]))
    )
